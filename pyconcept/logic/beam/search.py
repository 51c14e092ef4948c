"""Sequential covering by a beam search over trees, followed by local search on the whole program.

Noise is kept out by minimum description length. A test's evidence is the log-likelihood ratio by
which it separates the classes, and its length is the logarithm of the number of tests like it (see
`Graph.size_of`). Both are in nats. A test is kept only if its evidence exceeds its length, so a
constant among hundreds needs more evidence than a flag.

Among the rules whose tests all have enough evidence, the search wants the fewest mistakes. A rule's
profit is the positives that it covers, less the negatives, less a small charge for its length.

Aggregates are tests like any other, but only a few are in the graph at a time. They are chosen
first on all the examples (see `aggregate_search.py`), and then again for each place in the best
program at which one could stand.

With costs, a rule may cover examples of very different risk. The finished program then gets some
refinements of its own rules. They derive nothing new, but their counts rank the examples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain
from math import isclose, log
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
from pyconcept.core.row_sets import mask_of, row_set
from pyconcept.core.weights import Weights
from pyconcept.errors import LimitError
from pyconcept.logic.beam.aggregate_search import AggregateFinder
from pyconcept.logic.beam.graph import SOME, Edge, Floats, Graph, Tree, evidence
from pyconcept.logic.beam.refinements import Refiner
from pyconcept.logic.bias import RuleQuality
from pyconcept.logic.evaluate.arrays import Ints
from pyconcept.logic.modes import keeps_modes
from pyconcept.search.covering import sequential_covering


class CoveringRound(NamedTuple):
    """The settings for one run of sequential covering."""

    caution: float  # what a covered negative costs, in positives
    links: int  # how many new links a refinement may follow before its test


# A cautious round comes first, so that one loose rule does not stand in, badly, for several.
QUICK = (CoveringRound(caution=1, links=1),)
THOROUGH = (CoveringRound(caution=8, links=3), CoveringRound(caution=1, links=3))

_WIDTH = 3  # trees that a beam keeps by each of its two measures; more is slower and more thorough
_MARGIN = 3.0  # nats of evidence that a rule needs beyond its length; more gives fewer false rules
# A test needs ln(n / this) nats beyond its length on n examples, if that is positive. Real tests
# gain evidence with the examples and chance ones don't, so this keeps out more of the latter.
_EXAMPLES_WITHOUT_MARGIN = 200
_WEAK_LEVELS = 2  # that may take tests with too little evidence; more finds more interactions
_WEAK_SHARE = 0.02  # of the needed evidence, that such a test must have; more tries fewer of them
_NATS_PER_MISTAKE = 3.0  # the length that is worth one mistake; more gives longer programs

# The full length guards against every rival test as if none were like another. On a few hundred
# examples that leaves out much that predicts, so cross-validation may choose a lower penalty.
_LOW_PENALTY = 0.35  # a share of the full length; more gives shorter programs
_FOLDS = 4  # more chooses the penalty more surely, and more slowly

# The search runs on a sample. Raising any of these is slower, and finds rarer rules.
_MOST_EXAMPLES = 20_000
_MOST_LINKED_ROWS = 150_000  # that link to the sample's examples; more makes the sample smaller
_FEWEST_EXAMPLES = 3_000  # that it keeps even then

# Raising either of these finds aggregates for more complex programs, and takes longer.
_REVISITED_RULES = 3  # of the best program, for whose conditions better aggregates are sought
_REVISIONS = 3  # times that the program is learned again with those

_LEAST_AUC_GAIN = 0.002  # for a rule that only ranks; more gives fewer such rules
_RANKING_STEPS = 20_000_000  # for those rules, if the search has used up its own

_STEPS_PER_FAMILY = 600  # to score one family of tests
_TOLERANCE = 1e-6  # for comparing sums of floats


class _ScoredTree(NamedTuple):
    tree: Tree
    right: float  # the weight of the positives that it covers
    wrong: float  # and of the negatives
    nats: float  # its length, times the penalty
    net_evidence: float  # that it covers more than its share of positives, less `nats`
    profit: float


class _Refinements(NamedTuple):
    """The best children of a tree, by whether their new test has enough evidence."""

    strong: list[_ScoredTree]
    weak: list[_ScoredTree]


class _RuleBeam:
    """The search for one rule, on the examples that no other rule covers."""

    def __init__(self, graph: Graph, refiner: Refiner, caution: float, penalty: float) -> None:
        self._graph = graph
        self._refiner = refiner
        self._caution = caution
        self._penalty = penalty
        self._min_coverage = max(_TOLERANCE, graph.task.bias.min_coverage)
        self._totals = refiner.coverage(())
        self._test_margin = penalty * log(max(1, sum(self._totals) / _EXAMPLES_WITHOUT_MARGIN))
        self._refinements = cache(self._find_refinements)
        self._scored = cache(self._evaluate)

    def _evaluate(self, tree: Tree) -> _ScoredTree:
        nats = self._penalty * self._graph.size(tree).nats
        return self._score(tree, *self._refiner.coverage(tree), nats)

    def _score(self, tree: Tree, right: float, wrong: float, nats: float) -> _ScoredTree:
        profit = right - self._caution * wrong - nats / _NATS_PER_MISTAKE
        if wrong and not self._graph.task.bias.quality.is_pure(right, wrong):
            profit = -wrong  # it is only a step on the way to a rule
        net_evidence = float(evidence(right, wrong, *self._totals)) - nats
        return _ScoredTree(tree, right, wrong, nats, net_evidence, profit)

    def _find_refinements(self, tree: Tree) -> _Refinements:
        """Take the test with the most evidence from each family, and the most profitable one."""
        parent, found = self._scored(tree), _Refinements([], [])
        if not parent.wrong:  # A rule that covers no negative needs no further test.
            return found
        for right, wrong, size, tree_at in self._refiner.tests(tree):
            self._graph.effort.spend(_STEPS_PER_FAMILY + len(right) // 2)
            evidences = evidence(right, wrong, parent.right, parent.wrong)
            evidences[right < self._min_coverage] = 0
            nats = self._penalty * size.nats
            needed = nats - parent.nats + self._test_margin
            is_strong = evidences > needed
            chosen = {int(np.argmax(evidences))}
            if is_strong.any():
                profits = np.where(is_strong, right - self._caution * wrong, -np.inf)
                chosen.add(int(np.argmax(profits)))
            for k in chosen:
                if evidences[k] > _WEAK_SHARE * needed:
                    child = self._score(tree_at(k), right[k], wrong[k], nats)
                    if self._is_allowed(child.tree):
                        (found.strong if is_strong[k] else found.weak).append(child)
        return found

    def _is_allowed(self, tree: Tree) -> bool:
        bias = self._graph.task.bias
        return not bias.limits_calls or keeps_modes(self._graph.clause(tree), bias)

    def best(self) -> _ScoredTree | None:
        """Return the most profitable rule that a beam search finds, if any.

        A test may show its worth only beside later ones. So if the beam has room, a few levels
        also take tests whose evidence is weak.
        """
        leaders = list[_ScoredTree]()
        beam = [self._scored(())]
        weak_levels = _WEAK_LEVELS
        while beam:
            strong, weak = zip(*(self._refinements(rule.tree) for rule in beam), strict=True)
            children = _distinct(chain(*strong))
            leaders = nlargest(2, [*leaders, *children], attrgetter("profit"))
            to_beat = max([0, *(rule.profit for rule in leaders)])
            beam = _most_promising(children, to_beat)
            if weak_levels and len(beam) < _WIDTH:
                weak_levels -= 1
                beam += _most_promising(_distinct(chain(*weak)), to_beat)
        polished = (self.polished(rule.tree) for rule in leaders)
        return max(polished, key=attrgetter("profit"), default=None)

    def polished(self, tree: Tree) -> _ScoredTree:
        """Climb by adding, dropping or exchanging one test. An exchange can move a threshold."""
        best = self._pruned(self._scored(tree))
        while True:
            parents = [self._scored(shorter) for shorter in self._shorter(best.tree)]
            moves = [m for rule in (best, *parents) for m in self._refinements(rule.tree).strong]
            better = self._pruned(max([best, *moves, *parents], key=attrgetter("profit")))
            if better.profit <= best.profit + _TOLERANCE:
                return best
            best = better

    def _pruned(self, rule: _ScoredTree) -> _ScoredTree:
        """Return the rule without each test that has too little evidence, given the others."""

        def surplus(parent: _ScoredTree) -> float:
            """Return the evidence for the test that `parent` lacks, less what it needs."""
            own = evidence(rule.right, rule.wrong, parent.right, parent.wrong)
            return float(own) - rule.nats + parent.nats - self._test_margin

        weakest = min(map(self._scored, self._shorter(rule.tree)), key=surplus, default=None)
        return rule if weakest is None or surplus(weakest) > 0 else self._pruned(weakest)

    def _shorter(self, tree: Tree) -> list[Tree]:
        """Return the tree without each test in turn, unless that leaves it unsafe."""
        graph = self._graph
        trees = _without_one_test(tree)
        return [shorter for shorter in trees if graph.binder or not shorter or graph.binds(shorter)]

    def surest_part(self, tree: Tree) -> tuple[float, Tree]:
        """Return the refinement that best splits a rule's examples into surer ones and the rest.

        The number is its gain: the pairs of a positive and a negative that it puts in the right
        order, less those that it puts in the wrong one.
        """
        whole = self._scored(tree)
        parts = self._refinements(tree).strong
        gains = [(part.right * whole.wrong - part.wrong * whole.right, part.tree) for part in parts]
        return max(gains, default=(0, tree))

    def is_worthwhile(self, rule: _ScoredTree) -> bool:
        task = self._graph.task
        if task.bias.quality != RuleQuality():  # it counts the examples of other rules too
            missed, wrong = self._graph.mistakes([rule.tree])
            if not task.bias.quality.accepts(len(task.positives) - missed, wrong):
                return False
        return rule.profit > task.bias.costs.price and rule.net_evidence > self._penalty * _MARGIN


def _distinct(rules: Iterable[_ScoredTree]) -> list[_ScoredTree]:
    """Keep only the shortest of the rules that have the same coverage counts."""
    longest_first = sorted(rules, key=attrgetter("nats"), reverse=True)
    return list({(rule.right, rule.wrong): rule for rule in longest_first}.values())


def _most_promising(rules: list[_ScoredTree], to_beat: float) -> list[_ScoredTree]:
    """Return the best rules by each measure, among those whose refinements could beat a profit."""
    viable = [rule for rule in rules if rule.right - rule.nats / _NATS_PER_MISTAKE > to_beat]
    tops = (nlargest(_WIDTH, viable, attrgetter(by)) for by in ("net_evidence", "profit"))
    return list(dict.fromkeys(chain(*tops)))


def _without_one_test(tree: Tree) -> Iterator[Tree]:
    """Yield the tree without each leaf in turn, and without the links that then lead nowhere."""
    for place, branch in enumerate(tree):
        rest = tree[:place] + tree[place + 1 :]
        if not branch.below:
            yield rest
        if branch.kind != SOME:
            continue
        for below in _without_one_test(branch.below):
            yield tuple(sorted({*rest, branch._replace(below=below)})) if below else rest


class TreeSearch:
    """The search for a whole program. `best` is the best one so far.

    Parameters
    ----------
    on_better
        It is called with each better program.
    penalty
        Every length is multiplied by this.
    held_out
        The positions in the sample that are not learned from.
    """

    def __init__(
        self,
        graph: Graph,
        weights: Weights,
        on_better: Callable[[list[Tree]], object] | None = None,
        penalty: float = 1.0,
        held_out: slice = slice(0),
    ) -> None:
        task = graph.task
        sample = _sample(graph)
        self._graph = graph
        self._on_better = on_better
        self._penalty = penalty
        self._codes = graph.examples[sample]
        each = np.array(weights.by_row or np.ones(len(task)), float)
        each = each[sample] / each.mean()
        # Each example's weight as a positive and as a negative. One of the two is 0.
        self._right = np.where(sample < len(task.positives), each, 0.0)
        self._wrong = each - self._right
        # Costs stay out of those weights, since an expensive row is no more evidence than another.
        costs = weights.factors({"positive": self._right.sum(), "negative": self._wrong.sum()})
        self._negative_cost = costs["negative"] / costs["positive"]
        self._is_training = np.ones(len(sample), bool)
        self._is_training[held_out] = False
        self._links = 0  # of the present round
        self._beams: dict[tuple[int, float, int], _RuleBeam] = {}
        self.best: list[Tree] = []
        self._finder = AggregateFinder(graph) if task.bias.aggregates else None
        self._aggregates: list[Edge] = []  # those that refinements may use
        self._proposed: dict[int, list[Edge]] = {}  # for each row set that has been asked about

    def run(self, rounds: Sequence[CoveringRound] = THOROUGH) -> None:
        """Learn a program from nothing in each round, and keep the best."""
        self._offer(self._graph.covering_everything())
        self._choose_aggregates()
        for caution, links in rounds:
            self._links = links
            self._improve(self._extended([], caution))
            has_new_aggregates = self._choose_aggregates()
        if not has_new_aggregates:
            return
        for _ in range(_REVISIONS):
            before = self._cost(self.best)
            self._improve(list(self.best))
            if len(self.best) > 1:  # several rules may have stood in for one aggregate
                self._improve(self._extended([]))
            if self._cost(self.best) > before - 1 or not self._choose_aggregates():
                break

    def _choose_aggregates(self) -> bool:
        """Choose aggregates that could improve the best program. Return whether any is new."""
        if self._finder is None:
            return False
        chosen = [edge for rule in self.best for edge in self._graph.aggregates_in(rule)]
        for rows, known in self._places_for_aggregates():
            if (key := row_set(rows := rows & self._is_training)) not in self._proposed:
                examples = (self._codes[rows], self._right[rows], self._wrong[rows])
                self._proposed[key] = self._finder.propose(*examples, known)
            chosen += self._proposed[key]
        if has_new := not set(chosen) <= set(self._aggregates):
            self._aggregates = list(dict.fromkeys(chosen))
            self._beams.clear()
        return has_new

    def _places_for_aggregates(self) -> Iterator[tuple[Mask, list[Edge]]]:
        """Yield the examples that an aggregate would have to split, with any that it would replace.

        It could start a new rule, be added to a rule, or take the place of one of its branches.
        """
        yield np.ones(len(self._codes), bool), []
        yield ~self._covered(self.best), []
        for rule in self.best[:_REVISITED_RULES]:
            left = ~self._covered([other for other in self.best if other != rule])
            yield left & self._covered([rule]), []
            for branch in rule:
                rest = tuple(other for other in rule if other != branch)
                yield left & self._covered([rest]), self._graph.aggregates_in((branch,))

    def run_and_rank(self) -> None:
        """Run the search, and add the rules that rank, even if it has used up its steps."""
        try:
            self.run()
        except LimitError:
            self._graph.effort = self._graph.effort.allowing(_RANKING_STEPS)
            self._add_ranking_rules()
            raise
        self._add_ranking_rules()

    def _add_ranking_rules(self) -> None:
        """With costs, split the examples of each rule by risk, while that raises the AUC enough."""
        bias = self._graph.task.bias
        rules = list(self.best)
        if isclose(self._negative_cost, 1) or bias.costs.price:
            return
        pairs = self._right.sum() * self._wrong.sum()
        # Each rule, with the examples that it decides.
        groups = [(r, self._covered([r]) & ~self._covered(rules[:k])) for k, r in enumerate(rules)]
        for rule, rows in groups:  # the list grows meanwhile
            gain, part = self._beam(row_set(rows)).surest_part(rule)
            if gain / (2 * pairs) >= _LEAST_AUC_GAIN and len(rules) != bias.max_rules:
                rules.append(part)
                surer = self._covered([part])
                groups += [(part, rows & surer), (rule, rows & ~surer)]
        if self._on_better and rules != self.best:
            self._on_better(rules)

    def held_out_losses(self) -> Floats:
        """Run a quick round, and return what its program loses on each held-out example."""
        self.run(QUICK)
        return self._losses(self.best)[~self._is_training]

    def _covered(self, rules: Sequence[Tree]) -> Mask:
        return self._graph.covered(rules, self._codes)

    def _losses(self, rules: Sequence[Tree]) -> Floats:
        covered = self._covered(rules)
        losses: Floats = np.where(covered, self._negative_cost * self._wrong, self._right)
        return losses

    def _cost(self, rules: Sequence[Tree]) -> float:
        nats = self._penalty * sum(self._graph.size(rule).nats for rule in rules)
        price = float(self._graph.task.bias.costs.price) * len(rules)
        return float(self._losses(rules) @ self._is_training) + price + nats / _NATS_PER_MISTAKE

    def _offer(self, rules: list[Tree]) -> None:
        if self._cost(rules) < self._cost(self.best):
            self.best = sorted(rules, key=lambda rule: -self._right @ self._covered([rule]))
            if self._on_better:
                self._on_better(self.best)

    def _beam(self, rows: int, caution: float = 1.0) -> _RuleBeam:
        """Return the search for one rule on a row set. It remembers what it has counted."""
        if (key := (rows, caution, self._links)) not in self._beams:
            left = mask_of(rows, len(self._codes)) & self._is_training
            examples = (self._codes[left], self._right[left], self._wrong[left])
            refiner = Refiner(self._graph, *examples, self._links, self._aggregates)
            caution *= self._negative_cost
            self._beams[key] = _RuleBeam(self._graph, refiner, caution, self._penalty)
        return self._beams[key]

    def _extended(self, start: list[Tree], caution: float = 1.0) -> list[Tree]:
        """Return a program with as many more rules as sequential covering finds worthwhile."""
        rules = list(start)

        def learn(rows: int) -> tuple[Tree, int] | None:
            beam = self._beam(rows, caution)
            rule = None if len(rules) == self._graph.task.bias.max_rules else beam.best()
            if rule is None or not beam.is_worthwhile(rule):
                return None
            return rule.tree, row_set(self._covered([rule.tree]))

        for rule in sequential_covering(row_set(~self._covered(rules)), learn):
            rules.append(rule)
            self._offer(rules)
        return rules

    def _improve(self, rules: list[Tree]) -> None:
        """Polish each rule on what the others leave and add rules, while that saves a mistake."""
        while True:
            before = self._cost(rules)
            for rule in list(rules):
                rules.remove(rule)
                beam = self._beam(row_set(~self._covered(rules)))
                if beam.is_worthwhile(polished := beam.polished(rule)):
                    rules.append(polished.tree)
                self._offer(rules)
            rules = self._extended(rules)
            if self._cost(rules) > before - 1:
                return


def search_with_validated_penalty(
    graph: Graph, weights: Weights, on_better: Callable[[list[Tree]], object]
) -> None:
    """Search at the low penalty, and then at the full one if that predicts clearly better.

    The full penalty must win the cross-validation by one standard error.
    """

    def losses(penalty: float) -> Floats:
        folds = (slice(fold, None, _FOLDS) for fold in range(_FOLDS))
        searches = (TreeSearch(graph, weights, None, penalty, held_out) for held_out in folds)
        return np.concatenate([search.held_out_losses() for search in searches])

    TreeSearch(graph, weights, on_better, _LOW_PENALTY).run(QUICK + THOROUGH)
    saved = losses(_LOW_PENALTY) - losses(1)
    if saved.sum() > np.linalg.norm(saved):
        full = TreeSearch(graph, weights)
        full.run(QUICK + THOROUGH)
        on_better(full.best)


def _sample(graph: Graph) -> Ints:
    """Return the positions of the examples to search: all, unless they or their rows are many."""
    total = len(graph.examples)
    linked = max((int(e.index.counts(graph.examples).sum()) for e in graph.root.edges), default=0)
    size = min(_MOST_EXAMPLES, max(_FEWEST_EXAMPLES, _MOST_LINKED_ROWS * total // max(1, linked)))
    if total <= size:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, size, replace=False))
