"""Clauses as a language for a world whose negatives are too many to list.

The search runs on the listed examples, and each rule that may reach the bar has its other
negatives counted. No literal can be dropped for excluding no listed negative, so it isn't pruned.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pyconcept.core.effort import Effort
from pyconcept.core.result import BindingCounts
from pyconcept.core.weights import Weights
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.counted import (
    CountedExamples,
    CountedRows,
    CountedWorld,
    unlisted,
)
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.language import ClauseEncoding, ClauseLanguage
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import Unlisted
from pyconcept.search.language import Candidate, Rank
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.facts import INT_MAX
from pyconcept.solver.strategy import Extend

_HEAVIEST = INT_MAX // 4  # unlisted negatives in one question; fewer are in a rule's favour


@dataclass(frozen=True)
class WorldEncoding(ClauseEncoding):
    """The unlisted negatives are a few more examples, from number `first` on.

    Only their number matters, so they are lined up, and each clause covers as many as it derives,
    from the start of the line. An example is the stretch between two `ends`.
    """

    first: int = 0
    ends: Sequence[int] = ()
    only: int | None = None  # the rows of the clause, if there is one, to tell what others share

    def tally(self, rows: int) -> dict[int, int]:
        size = min(unlisted(rows), _HEAVIEST)
        sizes = [min(size, end) - start for start, end in pairwise(self.ends)]
        if self.only is not None:
            shared = min(unlisted(rows & self.only), _HEAVIEST)
            sizes = [shared, size - shared]
        counted = {k: size for k, size in enumerate(sizes, self.first) if size > 0}
        return super().tally(int(rows)) | counted


class WorldLanguage(ClauseLanguage):
    """Its row sets are `CountedRows`."""

    def __init__(
        self, task: Task, world: Unlisted, effort: Effort, extend: Extend, weights: Weights | None
    ) -> None:
        super().__init__(task.listed, effort, extend)
        self._world = CountedWorld(self._flat, world, effort)
        self._beyond = ~self.examples.everyone
        classes = dict(self.examples.classes)
        classes["negative"] = CountedRows.of(classes["negative"], self._world)
        self.examples = CountedExamples(classes).weighted(weights)
        self._covered[self.start] = self.examples.everyone

    def _rows(self, body: Clause, listed: int) -> int:
        return CountedRows.of(listed, self._world, body)

    def refinements(
        self, body: Clause, rows: int, rank: Rank[Clause]
    ) -> Iterator[Candidate[Clause]]:
        return super().refinements(body, int(rows) | self._beyond, rank)

    def bindings(
        self, parent: Clause, child: Clause, goal: Goal
    ) -> tuple[BindingCounts, BindingCounts]:
        listed = super().bindings(parent, child, goal._replace(wrong=int(goal.wrong)))
        was, now = (
            counts._replace(negative=counts.negative + self._world.counter.bindings(body))
            for counts, body in zip(listed, (parent, child), strict=True)
        )
        return was, now

    def _pruning(self) -> Iterator[bool]:
        yield False

    def _may_enter(
        self, rules: Rules, found: JoinedRule, goal: Goal, ranking: Ranking[Clause]
    ) -> bool:
        """Counting stops at the first negative that puts the rule below the bar."""
        if (bar := ranking.bar) is None:
            return True
        weight, total = self.examples.weight, goal.scorer.N
        p, n = (weight(found.covered & int(rows)) for rows in (goal.right, goal.wrong))
        wrong = range(n, total + 1, total // goal.wrong.bit_count())
        most = bisect_left(wrong, True, key=lambda n: goal.scorer.exact(p, n) < bar.score) - 1
        return most >= 0 and self._world.size(canonical(rules.clause(found)), most=most) <= most

    def rule(self, body: Clause, label: str, right: int, wrong: int) -> Clause:
        """Its cuts stay where they are: to move one could cover other negatives."""
        return replace(readable(body, self.task.bias.inputs), correct=right, wrong=wrong)

    def encoding(self, bodies: Sequence[Clause]) -> ClauseEncoding:
        self._world.facts.effort = Effort()  # the search is over, and its answer needs counts
        self._world.confirm(bodies)
        listed, sizes = super().encoding(bodies), [self._world.size(body) for body in bodies]
        assert listed.groups
        first, sizes = len(listed.groups.numbers), [min(size, _HEAVIEST) for size in sizes]
        ends = [0, *sorted(sizes), _HEAVIEST]
        stretches = list(enumerate(ends[1:], first))
        derived = (
            (n, k) for n, size in enumerate(sizes) for k, end in stretches[:-1] if end <= size
        )
        question = listed.question.given("derives", derived).given("example", dict(stretches))
        only = self.covered(bodies[0]) if len(bodies) == 1 else None
        return WorldEncoding(bodies, question, listed.groups, first, ends, only)
