"""`ClauseLanguage` for a world whose negatives are too many to list.

The enumerator runs on the listed examples, which are mostly positives. Each rule that could still
enter the ranking then has its other negatives counted (see `counted.py`). There is no pruning,
since a literal that excludes no listed negative may exclude many unlisted ones.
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
    unlisted_count,
)
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.language import ClauseEncoding, ClauseLanguage
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import Unlisted
from pyconcept.search.language import Candidate, MakeCandidate
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.facts import INT_MAX
from pyconcept.solver.strategy import Extend, Strategy

# The most unlisted negatives that clingo is told of, so that its sums fit in 32 bits. A rule with
# more looks better to clingo than it is, never worse.
_HEAVIEST = INT_MAX // 4


@dataclass(frozen=True)
class WorldEncoding(ClauseEncoding):
    """An encoding in which a few more examples stand for all the unlisted negatives.

    A rule's score depends only on how many of them it derives. So they are thought of as standing
    in a line, and each rule covers its number of them from the start of the line. For rules that
    derive 10 and 25, one example stands for the first 10, one for the next 15, one for the rest.
    """

    first: int = 0  # the number of the first of those examples
    ends: Sequence[int] = ()  # the places in the line between which they lie
    only: int | None = None  # with a single rule, its rows; overlaps with it are then exact

    def tally(self, rows: int) -> dict[int, int]:
        """Count a row set's unlisted negatives too, under the examples that stand for them."""
        size = min(unlisted_count(rows), _HEAVIEST)
        sizes = [min(size, end) - start for start, end in pairwise(self.ends)]
        if self.only is not None:
            shared = min(unlisted_count(rows & self.only), _HEAVIEST)
            sizes = [shared, size - shared]
        counted = {k: size for k, size in enumerate(sizes, self.first) if size > 0}
        return super().tally(int(rows)) | counted


class WorldLanguage(ClauseLanguage):
    """Its row sets are `CountedRows`, so they include the unlisted negatives."""

    def __init__(
        self,
        task: Task,
        world: Unlisted,
        effort: Effort,
        extend: Extend,
        strategy: Strategy,
        weights: Weights | None,
    ) -> None:
        super().__init__(task.listed, effort, extend, strategy)
        self._world = CountedWorld(self._flat, world, effort)
        self._beyond = ~self.examples.everyone  # a complement, so it has every unlisted negative
        classes = dict(self.examples.classes)
        classes["negative"] = CountedRows.of(classes["negative"], self._world)
        self.examples = CountedExamples(classes).weighted(weights)
        self._covered[self.start] = self.examples.everyone

    def _rows(self, body: Clause, listed: int) -> int:
        return CountedRows.of(listed, self._world, body)

    def refinements(
        self, body: Clause, rows: int, rank: MakeCandidate[Clause]
    ) -> Iterator[Candidate[Clause]]:
        """The rows are widened so that each refinement keeps all its unlisted negatives."""
        return super().refinements(body, int(rows) | self._beyond, rank)

    def bindings(
        self, parent: Clause, child: Clause, goal: Goal
    ) -> tuple[BindingCounts, BindingCounts]:
        """Add the bindings of the unlisted negatives to those of the listed examples."""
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
        """Count the rule's negatives, but only until they put it below the score to beat."""
        if (to_beat := ranking.to_beat) is None:
            return True
        weight, total = self.examples.weight, goal.scorer.N
        p, n = (weight(found.covered & int(rows)) for rows in (goal.right, goal.wrong))
        # The weight of its negatives with 0, 1, 2, … unlisted ones. The score falls as that rises.
        wrong = range(n, total + 1, total // goal.wrong.bit_count())
        most = bisect_left(wrong, True, key=lambda n: goal.scorer.exact(p, n) < to_beat.score) - 1
        return most >= 0 and self._world.size(canonical(rules.clause(found)), most=most) <= most

    def rule(self, body: Clause, label: str, right: int, wrong: int) -> Clause:
        """Thresholds stay where they are, since moving one could cover other negatives."""
        return replace(readable(body, self.task.bias.inputs), correct=right, wrong=wrong)

    def encoding(self, bodies: Sequence[Clause]) -> ClauseEncoding:
        """Add the examples of a `WorldEncoding` to the encoding of the listed ones."""
        self._world.facts.effort = Effort()  # the search is over, and its answer needs counts
        self._world.confirm(bodies)
        listed = super().encoding(bodies)
        sizes = [self._world.size(body) for body in bodies]
        assert listed.groups
        first = len(listed.groups.numbers)
        sizes = [min(size, _HEAVIEST) for size in sizes]
        ends = [0, *sorted(sizes), _HEAVIEST]
        stretches = list(enumerate(ends[1:], first))  # each example, with the end of its stretch
        derived = (
            (n, k) for n, size in enumerate(sizes) for k, end in stretches[:-1] if end <= size
        )
        question = listed.question.given("derives", derived).given("example", dict(stretches))
        only = self.covered(bodies[0]) if len(bodies) == 1 else None
        return WorldEncoding(bodies, question, listed.groups, first, ends, only)
