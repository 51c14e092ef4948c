"""The program without recursion whose size plus mistakes is least: minimum description length.

A rule is worth having only if it covers more positives than it has literals, since the program
would otherwise be no worse without it. A rule of size 4 that covers 3 positives, for example, costs
4 and saves at most 3. That bounds the length of a rule by its positives, so the enumerator can list
every such rule into a pool.

After each level, adding, dropping and swapping rules finds a good program in the pool, and its cost
tightens the bound. At the end, the rules that others can replace are dropped, and clingo's
selection among the rest is the proof.

That bound is weak, so the levels rise slowly. To find long rules sooner, some passes go ahead with
a guess. In a program of 14 literals, a typical rule covers a fourteenth of the positives for each
of its literals. Demanding that much prunes far more. Only the passes with no guess are the proof.

Literals, rules and the two kinds of mistake may have different costs (see `ProgramCosts`).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from heapq import nsmallest
from itertools import count
from operator import attrgetter, or_

from pyconcept.core.effort import TooWide
from pyconcept.core.row_sets import bitset
from pyconcept.logic import tuning
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.clause import Row
from pyconcept.logic.enumerate.bodies import BodyNode, SizeBound
from pyconcept.logic.enumerate.enumeration import FIRST_LEVEL, JoinedRule, Rules
from pyconcept.logic.exact.problem import UNBOUNDED, ProgramProblem
from pyconcept.logic.exact.set_cover import FIRST_CONFLICTS, cheapest_cover
from pyconcept.logic.forms import canonical
from pyconcept.logic.scheduler import PausingSearch
from pyconcept.logic.unlisted import Unlisted

_MORE_CONFLICTS = 3  # times as many for each further try at the last selection
_STEPS_PER_NEGATIVE = 6  # to list one of an unlisted world


def description_length_search(problem: ProgramProblem) -> PausingSearch:
    """Return the search that suits the problem's negatives."""
    world = problem.task.unlisted
    return (_InUnlistedWorld(problem, world) if world else _DescriptionLength(problem)).search()


@dataclass
class _Track:
    """A series of passes of rising level under one bound, with the steps that it has had."""

    bound: SizeBound
    level: int = FIRST_LEVEL
    spent: int = 0


class _DescriptionLength:
    """The search on listed examples. The pool has the shortest rule for each set of examples."""

    def __init__(self, problem: ProgramProblem) -> None:
        self._problem, self._best = problem, problem.best
        self._positives, self._bias = problem.positives, problem.task.bias
        self._costs = self._bias.costs
        self._has_unit_costs = self._costs == ProgramCosts()  # which is the case to make fast
        self._pool: dict[int, JoinedRule] = {}
        self._picked: list[JoinedRule] = []  # the best program that this search has found
        self._rules: Rules

    def search(self) -> PausingSearch:
        self._best.offer([], self._cost([]))  # The empty program is the first one to beat.
        for rules in self._enumerations():
            self._rules = rules
            yield from self._collect()
        candidates = yield from self._irreplaceable()
        self._best.rivals = map(self._rules.clause, candidates)
        conflicts = FIRST_CONFLICTS  # A try that gives no proof is followed by a longer one.
        while not self._select(candidates, conflicts):
            conflicts *= _MORE_CONFLICTS
            yield
        return not self._rules.skipped

    # Collecting the rules

    def _enumerations(self) -> Iterator[Rules]:
        task = self._problem.task
        checker = self._problem.checker
        effort = self._problem.effort
        exact = self._bias.min_coverage > 1  # a rule may then need its negatives to cover enough
        consistent = self._problem.is_consistent and not exact
        for pruned in checker.passes():
            yield Rules(task, checker, effort, pruned=pruned, consistent=consistent, exact=exact)

    def _completed(self, found: JoinedRule) -> JoinedRule | None:
        """Return the rule with all the examples that it covers, or None to leave it out."""
        return found

    def _collect(self) -> Iterator[None]:
        """Fill the pool. The next pass always goes to the track that has had the fewest steps."""
        effort = self._problem.effort
        positives = len(self._problem.task.positives)
        # A guess prunes nothing unless it asks for clearly more than one positive a literal.
        guesses = [size for size in tuning.current.expected_sizes if 3 * size < 2 * positives]
        tracks = [_Track(self._size_bound(size)) for size in (*guesses, UNBOUNDED)]
        complete = tracks[-1]
        while True:
            track = min(tracks, key=attrgetter("spent"))
            start = effort.spent
            if (yield from self._add_rules(track.level, track.bound)):
                self._improve()
            track.level += 1
            track.spent += effort.spent - start
            if not self._rules.has_more_levels:
                if track is complete:
                    return
                tracks.remove(track)

    def _size_bound(self, expected_size: int) -> SizeBound:
        """Return the bound on the rules that can be of use in a program of the expected size.

        A rule must cost less than missing its positives does, and less than the best program. It
        must also cover its share of the positives.
        """
        costs = self._costs
        best = self._best
        total = len(self._problem.task.positives)
        max_size = self._rules.max_size

        @cache
        def longest(positives: int, best_cost: int) -> int:
            affordable = costs.longest(min(positives * costs.missed, best_cost) - 1)
            return min(max_size, affordable, positives * expected_size // total)

        return lambda positives: longest(positives.bit_count(), best.cost)

    def _add_rules(self, level: int, bound: SizeBound) -> PausingSearch:
        """Add the rules of one pass to the pool, and return whether there were any."""
        has_added = False
        for met in self._rules.search(level, bound):
            found = met and self._completed(met)
            if found and self._is_useful(found) and self._rules.allows(found):
                self._pool[found.covered] = found
                has_added = True
            yield
        return has_added

    def _is_useful(self, found: JoinedRule) -> bool:
        if found.covered in self._pool and self._pool[found.covered].size <= found.size:
            return False
        wrong = (found.covered & ~self._positives).bit_count()
        total = found.covered.bit_count()
        if total < self._bias.min_coverage or not self._bias.quality.accepts(total - wrong, wrong):
            return False
        return self._costs.of(found.size, wrong=wrong) < self._best.cost

    # Costs

    def _cost(self, rules: Sequence[JoinedRule]) -> int:
        covered = reduce(or_, [rule.covered for rule in rules], 0)
        size = sum(rule.size for rule in rules)
        return self._cost_of(size, covered ^ self._positives, len(rules))

    def _cost_of(self, size: int, mistakes: int, rules: int = 1) -> int:
        """Return the cost of some literals and rules, and of a set of mistakes."""
        costs = self._costs
        total = mistakes.bit_count()
        if self._has_unit_costs:
            return size + total
        missed = (mistakes & self._positives).bit_count()
        return costs.of(size, missed, total - missed, rules)

    def _offer(self, rules: list[JoinedRule]) -> bool:
        """Take a program if it beats this search's own best, and return whether it did."""
        if self._cost(rules) >= self._cost(self._picked):
            return False
        self._picked = sorted(rules, key=lambda rule: -(rule.covered & self._positives).bit_count())
        self._best.offer(list(map(self._rules.clause, self._picked)), self._cost(rules))
        return True

    # Selecting a program

    def _improve(self) -> None:
        """Add, drop and swap rules while that helps, and then let clingo try the runners-up."""
        pool = list(self._pool.values())
        while True:
            cost = self._cost(self._picked)
            runners_up = self._local_moves(pool)
            if self._cost(self._picked) == cost:
                self._select(list(dict.fromkeys(self._picked + runners_up)), FIRST_CONFLICTS)
            if self._cost(self._picked) == cost:
                return

    def _local_moves(self, pool: list[JoinedRule]) -> list[JoinedRule]:
        """Try adding rules, and then dropping or replacing each one. Return the rules tried."""
        tried, most = [], self._bias.max_rules
        for left_out in [None, *self._picked]:
            kept = [rule for rule in self._picked if rule is not left_out]
            self._offer(kept)
            if most is not None and len(kept) >= most:
                continue
            additions = self._best_additions(
                kept, pool, 1 + tuning.current.shortlist // (1 + len(kept))
            )
            tried += additions
            has_helped = self._offer(kept + additions[:1])
            while left_out is None and has_helped and len(self._picked) != most:
                has_helped = self._offer(self._picked + self._best_additions(self._picked, pool, 1))
        return tried

    def _best_additions(
        self, kept: list[JoinedRule], pool: list[JoinedRule], many: int
    ) -> list[JoinedRule]:
        """Return the rules of the pool that give the cheapest programs together with `kept`."""
        covered = reduce(or_, [rule.covered for rule in kept], 0)
        wanted = self._positives
        self._rules.alphabet.algebra.spend(3 * len(pool))
        return nsmallest(
            many, pool, key=lambda rule: self._cost_of(rule.size, (rule.covered | covered) ^ wanted)
        )

    def _select(self, rules: list[JoinedRule], conflicts: int) -> bool:
        """Offer clingo's selection among some rules, and return whether it is the cheapest."""
        covers = [rule.covered for rule in rules]
        sizes = [rule.size for rule in rules]
        picked, proved = cheapest_cover(self._problem, covers, sizes, conflicts)
        self._offer([rules[number] for number in picked or ()])
        return proved

    def _irreplaceable(self) -> Generator[None, None, list[JoinedRule]]:
        """Return the pool without the rules that another can replace in any program.

        Putting rule B in the place of rule A adds, at worst, the mistakes that B makes and A does
        not. If B with those costs no more than A itself, A is never needed.
        """
        kept: list[tuple[int, JoinedRule]] = []  # each rule after the set of its mistakes
        for rule in sorted(self._pool.values(), key=lambda rule: self._cost([rule])):
            mistakes = rule.covered ^ self._positives
            right = ~mistakes
            own_cost = self._costs.of(rule.size)
            self._rules.alphabet.algebra.spend(2 * len(kept))
            if self._has_unit_costs:  # as `_cost_of` has it, without a call for each pair
                costs = (other.size + (theirs & right).bit_count() for theirs, other in kept)
            else:
                costs = (self._cost_of(other.size, theirs & right) for theirs, other in kept)
            if not any(map(own_cost.__ge__, costs)):
                kept.append((mistakes, rule))
            yield
        return [rule for _, rule in kept]


class _InUnlistedWorld(_DescriptionLength):
    """The same search where the negatives are too many to list.

    A rule of a cheaper program derives fewer negatives than the best program costs. So each rule's
    negatives are counted first, and only those of the rules that may be of use get listed.
    """

    def __init__(self, problem: ProgramProblem, world: Unlisted) -> None:
        from pyconcept.logic.enumerate.counted import CountedWorld

        self._negatives = list(world.stated)  # this list grows, and with it the task's examples
        super().__init__(replace(problem, task=replace(problem.task, negatives=self._negatives)))
        self._listed = problem.task.listed
        self._world = CountedWorld(problem.task, world, problem.effort)
        self._numbers: dict[Row, int] = defaultdict(count(len(self._listed)).__next__)
        self._covered: dict[tuple[BodyNode, ...], int] = {}
        self._least_left_out = UNBOUNDED  # the least cost of a program with a rule that is left out

    def search(self) -> PausingSearch:
        proved = yield from super().search()
        return proved and self._least_left_out >= self._best.cost

    def _enumerations(self) -> Iterator[Rules]:
        """There is no pruning, since a literal may exclude unlisted negatives and no others."""
        checker, effort = self._problem.checker, self._problem.effort
        yield Rules(self._listed, checker, effort, pruned=False, consistent=False)

    def _completed(self, found: JoinedRule) -> JoinedRule | None:
        if found.parts not in self._covered:
            self._covered[found.parts] = self._with_negatives(found)
        covered = self._covered[found.parts]
        return found._replace(covered=covered) if covered else None

    def _with_negatives(self, found: JoinedRule) -> int:
        """Return all the examples that a rule covers, or 0 if it is left out."""
        clause = canonical(self._rules.clause(found))
        costs = self._costs
        saving = costs.missed * (found.covered & self._positives).bit_count() - costs.of(found.size)
        if saving <= 0:
            return 0
        affordable = (self._best.cost - costs.of(found.size) - 1) // costs.wrong
        # Rules may share their negatives. But once many are listed, each must pay for its own.
        room = tuning.current.listed_negatives - len(self._negatives)
        most = min(affordable, max(room, (saving - 1) // costs.wrong))
        try:
            wrong = self._world.size(clause, most=most)
        except TooWide:
            self._least_left_out = 0
            return 0
        if wrong > most:
            self._least_left_out = min(self._least_left_out, costs.of(found.size, wrong=wrong))
            return 0
        self._problem.effort.spend(_STEPS_PER_NEGATIVE * wrong)
        rows = list(self._world.counter.rows(clause)) if wrong else []
        self._negatives += [row for row in rows if row not in self._numbers]
        return found.covered | bitset(map(self._numbers.__getitem__, rows))
