"""The cheapest program in a world whose negatives are too many to list.

A rule of a program that costs less than the best so far derives fewer negatives than that, so
only those are listed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from pyconcept.core.effort import Effort, TooWide
from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Row
from pyconcept.logic.enumerate.bodies import BodyNode
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.counted import CountedWorld
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.exact.incumbent import UNBOUNDED, Incumbent, PausingSearch
from pyconcept.logic.exact.noisy import Cheapest
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import Unlisted

_SHARED = 30_000  # negatives listed, past which a rule must pay for its own
_PER_NEGATIVE = 6  # steps


class CheapestInWorld(Cheapest):
    """Its task gains each negative that some candidate derives."""

    def __init__(
        self, task: Task, world: Unlisted, best: Incumbent, checker: ClauseChecker, effort: Effort
    ) -> None:
        self._met = list(world.stated)
        super().__init__(replace(task, negatives=self._met), best, checker, effort)
        self._listed, self._world = task.listed, CountedWorld(task, world, effort)
        self._numbers: dict[Row, int] = defaultdict(count(len(self._listed)).__next__)
        self._covered: dict[tuple[BodyNode, ...], int] = {}
        self._least_left_out = UNBOUNDED  # what a program costs at least with such a rule

    def search(self) -> PausingSearch:
        proved = yield from super().search()
        return proved and self._least_left_out >= self._best.cost

    def _pruning(self) -> Iterator[bool]:
        yield False

    def _enumeration(self, pruned: bool) -> Rules:
        return Rules(self._listed, self._checker, self._effort, pruned=pruned, consistent=False)

    def _whole(self, found: JoinedRule) -> JoinedRule | None:
        if found.parts not in self._covered:
            self._covered[found.parts] = self._with_negatives(found)
        covered = self._covered[found.parts]
        return found._replace(covered=covered) if covered else None

    def _with_negatives(self, found: JoinedRule) -> int:
        """All that a rule covers, or 0 if it is left out."""
        clause, costs = canonical(self._rules.clause(found)), self._costs
        gain = costs.of(-found.size, missed=(found.covered & self._positives).bit_count())
        if gain <= 0:
            return 0
        most = (self._best.cost - costs.of(found.size) - 1) // costs.wrong
        most = min(most, max((gain - 1) // costs.wrong, _SHARED - len(self._met)))
        try:
            wrong = self._world.size(clause, most=most)
        except TooWide:
            self._least_left_out = 0
            return 0
        if wrong > most:
            self._least_left_out = min(self._least_left_out, costs.of(found.size, wrong=wrong))
            return 0
        self._effort.spend(_PER_NEGATIVE * wrong)
        rows = list(self._world.counter.rows(clause)) if wrong else []
        self._met += [row for row in rows if row not in self._numbers]
        return found.covered | bitset(map(self._numbers.__getitem__, rows))
