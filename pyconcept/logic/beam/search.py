"""Sequential covering by a beam search over trees, and local search on the rules that it finds.

A test is kept only if its evidence, a log-likelihood ratio, exceeds the length of its description.
Among such rules, the program with the fewest mistakes wins.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask, mask_of, row_set
from pyconcept.core.weights import Weights
from pyconcept.logic.beam.graph import SOME, Floats, Graph, Tree
from pyconcept.logic.beam.refinements import Refiner
from pyconcept.logic.modes import keeps_modes
from pyconcept.search.covering import sequential_covering

_STEPS_A_FAMILY = 600  # of an `Effort`, to score one family of tests
_WIDTH = 3  # trees that a beam keeps by each of its two measures
_MARGIN = 3.0  # nats of evidence that a whole rule needs beyond its length: odds of 20 to 1
_GUESSES = 2  # levels of a beam that may take tests with too little evidence
_HUNCH = 0.02  # the share of the needed evidence that those have
_NATS_A_MISTAKE = 3.0  # lower gives shorter programs
# Each round of covering: what a covered negative costs, in positives, and new links before a test.
QUICK, THOROUGH = ((1.0, 1),), ((8.0, 3), (1.0, 3))
_MOST_EXAMPLES = 20_000  # in the sample that is searched
_FEWEST_EXAMPLES = 3_000  # in a sample that is cut for the rows that link to it
_MOST_LINKED = 150_000  # of those rows


class _ScoredTree(NamedTuple):
    tree: Tree
    right: float
    wrong: float
    nats: float
    evidence: float  # that it covers more than its share of positives, less its length
    profit: float  # the mistakes that it mends, less its length in mistakes


def evidence(right: Any, wrong: Any, all_right: float, all_wrong: float) -> Any:
    """The log-likelihood ratio of a part's having more positives than the rest, or else 0."""

    def entropy(one: Any, other: Any) -> Any:
        return _x_log_x(one + other) - _x_log_x(one) - _x_log_x(other)

    apart = entropy(right, wrong) + entropy(all_right - right, all_wrong - wrong)
    return (entropy(all_right, all_wrong) - apart) * (right * all_wrong > wrong * all_right)


def _x_log_x(x: Any) -> Any:
    return x * np.log(np.maximum(x, 1e-9))


class _OneTree:
    """The search for one rule, on the examples that no other rule covers."""

    def __init__(self, graph: Graph, refiner: Refiner, caution: float, price: float) -> None:
        self._graph, self._refiner, self._caution, self._price = graph, refiner, caution, price
        self._least = max(1e-6, graph.task.bias.min_coverage)
        self._totals = refiner.record(())
        self.refinements = cache(self._refinements)
        self.scored = cache(self._scored)

    def _scored(self, tree: Tree) -> _ScoredTree:
        nats = self._price * self._graph.size(tree).nats
        return self._score(tree, *self._refiner.record(tree), nats)

    def _score(self, tree: Tree, right: float, wrong: float, nats: float) -> _ScoredTree:
        profit = right - self._caution * wrong - nats / _NATS_A_MISTAKE
        support = float(evidence(right, wrong, *self._totals)) - nats
        return _ScoredTree(tree, right, wrong, nats, support, profit)

    def _refinements(self, tree: Tree) -> tuple[list[_ScoredTree], list[_ScoredTree]]:
        """The best of each family of tests by each measure: those with evidence, and hunches."""
        parent, sure, hunches = self.scored(tree), list[_ScoredTree](), list[_ScoredTree]()
        for right, wrong, size, refined in self._refiner.tests(tree) if parent.wrong else ():
            self._graph.effort.spend(_STEPS_A_FAMILY + len(right) // 2)
            own = evidence(right, wrong, parent.right, parent.wrong) * (right >= self._least)
            nats = self._price * size.nats
            enough = own > nats - parent.nats
            profits = np.where(enough, right - self._caution * wrong, -np.inf)
            for k in {int(np.argmax(by)) for by in ([own, profits] if enough.any() else [own])}:
                if own[k] > _HUNCH * (nats - parent.nats):
                    child = self._score(refined(k), right[k], wrong[k], nats)
                    if self._is_allowed(child.tree):
                        (sure if enough[k] else hunches).append(child)
        return sure, hunches

    def _is_allowed(self, tree: Tree) -> bool:
        bias = self._graph.task.bias
        return not bias.limits_calls or keeps_modes(self._graph.clause(tree), bias)

    def beam(self) -> _ScoredTree | None:
        """A test may show its worth only beside later ones, so a few steps may follow hunches."""
        best, trees, guesses = list[_ScoredTree](), [self.scored(())], _GUESSES
        while trees:
            sure, hunches = zip(*(self.refinements(rule.tree) for rule in trees), strict=True)
            children = _distinct(chain(*sure))
            best = nlargest(2, [*best, *children], attrgetter("profit"))
            bar = max([0, *(rule.profit for rule in best)])
            trees = _most_hopeful(children, bar)
            if guesses and len(trees) < _WIDTH:
                guesses -= 1
                trees += _most_hopeful(_distinct(chain(*hunches)), bar)
        polished = (self.polished(rule.tree) for rule in best)
        return max(polished, key=attrgetter("profit"), default=None)

    def polished(self, tree: Tree) -> _ScoredTree:
        """Hill climbing: add a test, drop one, or exchange one, which also moves a cut."""
        best = self._pruned(self.scored(tree))
        while True:
            parents = [self.scored(shorter) for shorter in _without_a_test(best.tree)]
            moves = [m for parent in (best, *parents) for m in self.refinements(parent.tree)[0]]
            better = self._pruned(max([best, *moves, *parents], key=attrgetter("profit")))
            if better.profit <= best.profit + 1e-6:
                return best
            best = better

    def _pruned(self, rule: _ScoredTree) -> _ScoredTree:
        """The rule without each test that lacks evidence, given the others."""

        def support(parent: _ScoredTree) -> float:
            own = evidence(rule.right, rule.wrong, parent.right, parent.wrong)
            return float(own) - rule.nats + parent.nats

        weakest = min(map(self.scored, _without_a_test(rule.tree)), key=support, default=None)
        return rule if weakest is None or support(weakest) > 0 else self._pruned(weakest)

    def is_worthwhile(self, rule: _ScoredTree) -> bool:
        return rule.profit > 0 and rule.evidence > self._price * _MARGIN


def _distinct(rules: Iterable[_ScoredTree]) -> list[_ScoredTree]:
    """Of rules with the same record, the shortest."""
    ordered = sorted(rules, key=attrgetter("nats"), reverse=True)
    return list({(rule.right, rule.wrong): rule for rule in ordered}.values())


def _most_hopeful(rules: list[_ScoredTree], bar: float) -> list[_ScoredTree]:
    """The best by each measure, of those whose refinements could be more profitable than a bar."""
    hopeful = [rule for rule in rules if rule.right - rule.nats / _NATS_A_MISTAKE > bar]
    tops = (nlargest(_WIDTH, hopeful, attrgetter(by)) for by in ("evidence", "profit"))
    return list(dict.fromkeys(chain(*tops)))


def _without_a_test(tree: Tree) -> Iterator[Tree]:
    """The tree without one leaf, and without the links that then lead to nothing."""
    for place, branch in enumerate(tree):
        rest = tree[:place] + tree[place + 1 :]
        if not branch.below:
            yield rest
        for below in _without_a_test(branch.below) if branch.kind == SOME else ():
            yield tuple(sorted({*rest, branch._replace(below=below)})) if below else rest


class TreeSearch:
    """`best` is the best program so far. `improved` is told of each better one.

    Descriptions cost their length times `price`. The examples `held` out are not learned from.
    """

    def __init__(
        self,
        graph: Graph,
        weights: Weights,
        improved: Callable[[list[Tree]], object],
        price: float = 1.0,
        held: slice = slice(0),
    ) -> None:
        task = graph.task
        self._graph, self._improved, self._most = graph, improved, task.bias.max_rules
        sample, each = _sample(graph), np.array(weights.by_row or np.ones(len(task)), float)
        self._right = each[sample] / each.mean() * (sample < len(task.positives))
        self._wrong = each[sample] / each.mean() - self._right
        costs = weights.factors({"positive": self._right.sum(), "negative": self._wrong.sum()})
        self._ratio = costs["negative"] / costs["positive"]  # a costly row is no more evidence
        self._codes, self._price, self._links = graph.examples[sample], price, 0
        self._kept = np.ones(len(sample), bool)
        self._kept[held] = False
        self._searches: dict[tuple[int, float, int], _OneTree] = {}
        self.best: list[Tree] = []

    def run(self, rounds: Sequence[tuple[float, int]] = THOROUGH) -> None:
        """Caution keeps a first rule from standing in, badly, for several."""
        self._offer(self._graph.everything())
        for caution, self._links in rounds:
            self._settle(self._extended([], caution))

    def _covered(self, rules: Sequence[Tree]) -> Mask:
        return self._graph.covered(rules, self._codes)

    def _cost(self, rules: Sequence[Tree]) -> float:
        nats = self._price * sum(self._graph.size(rule).nats for rule in rules)
        return float(self._losses(rules) @ self._kept) + nats / _NATS_A_MISTAKE

    def _losses(self, rules: Sequence[Tree]) -> Floats:
        covered = self._covered(rules)
        losses: Floats = np.where(covered, self._ratio * self._wrong, self._right)
        return losses

    def held_out_losses(self) -> Floats:
        """What the program of a quick round loses on each example that it has not seen."""
        self.run(QUICK)
        return self._losses(self.best)[~self._kept]

    def _offer(self, rules: list[Tree]) -> None:
        if self._cost(rules) < self._cost(self.best):
            self.best = sorted(rules, key=lambda rule: -self._right @ self._covered([rule]))
            self._improved(self.best)

    def _search(self, rows: int, caution: float = 1.0) -> _OneTree:
        if (key := (rows, caution, self._links)) not in self._searches:
            left = mask_of(rows, len(self._codes)) & self._kept
            examples = (self._codes[left], self._right[left], self._wrong[left])
            refiner = Refiner(self._graph, *examples, self._links)
            self._searches[key] = _OneTree(self._graph, refiner, caution * self._ratio, self._price)
        return self._searches[key]

    def _extended(self, start: list[Tree], caution: float = 1.0) -> list[Tree]:
        rules = list(start)

        def learn(rows: int) -> tuple[Tree, int] | None:
            search = self._search(rows, caution)
            rule = None if len(rules) == self._most else search.beam()
            if rule is None or not search.is_worthwhile(rule):
                return None
            return rule.tree, row_set(self._covered([rule.tree]))

        for rule in sequential_covering(row_set(~self._covered(rules)), learn):
            rules.append(rule)
            self._offer(rules)
        return rules

    def _settle(self, rules: list[Tree]) -> None:
        """Polish each rule on what the others leave, and add rules, until nothing is gained."""
        while True:
            before = self._cost(rules)
            for rule in list(rules):
                rules.remove(rule)
                search = self._search(row_set(~self._covered(rules)))
                if search.is_worthwhile(polished := search.polished(rule)):
                    rules.append(polished.tree)
                self._offer(rules)
            rules = self._extended(rules)
            if self._cost(rules) > before - 1:
                return


def _sample(graph: Graph) -> Any:
    """The positions of the examples to search on: all, unless they or their rows are many."""
    total = len(graph.examples)
    linked = max((int(e.index.counts(graph.examples).sum()) for e in graph.root.edges), default=0)
    size = min(_MOST_EXAMPLES, max(_FEWEST_EXAMPLES, _MOST_LINKED * total // max(1, linked)))
    if total <= size:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, size, replace=False))
