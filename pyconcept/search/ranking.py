"""The best rules found so far, and the bar that they set for the rest."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Hashable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from pyconcept.core.examples import Examples
from pyconcept.search.measures import Merit, Scorer

B = TypeVar("B", bound=Hashable)  # a rule's body, as its language holds it
B_contra = TypeVar("B_contra", bound=Hashable, contravariant=True)


class BodyTraits(Protocol[B_contra]):
    """What a language says of one body. That is enough to rank rules."""

    examples: Examples

    def covered(self, body: B_contra) -> int:
        """The set of examples that it covers."""

    def size(self, body: B_contra) -> int:
        """Its number of conditions."""

    def order(self, body: B_contra) -> tuple[Any, ...]:
        """The last tie-break: the lowest wins."""

    def allows(self, body: B_contra, *, exactly: bool = True) -> bool:
        """Whether it makes an allowed rule; or, unless `exactly`, whether a refinement may."""


class Goal(NamedTuple):
    """One class to predict, among the rows in play."""

    order: int  # ties go to the lowest
    label: str
    right: int  # the set of its rows
    wrong: int  # the set of the others
    scorer: Scorer
    majority: bool = False  # the rule must get at least as many right as wrong


class Ranked(NamedTuple, Generic[B]):
    """A rule with its rows. `p` and `n` are the weights that it gets right and wrong."""

    key: tuple[Any, ...]  # the lowest is the best
    goal: Goal
    body: B
    rows: int
    p: int
    n: int

    @property
    def score(self) -> Merit:
        score: Merit = -self.key[0]
        return score

    @property
    def size(self) -> int:
        return int(self.key[2])


class Ranking(Generic[B]):
    """The `top` best allowed rules, no two covering the same rows.

    None is a near copy of an `earlier` set of rows. A `trusting` ranking leaves that to the
    programs that its rules come from.
    """

    def __init__(
        self,
        language: BodyTraits[B],
        top: int,
        min_coverage: int,
        earlier: Sequence[int] = (),
        *,
        trusting: bool = False,
    ) -> None:
        self.language, self.top, self.min_coverage = language, top, min_coverage
        self.earlier, self._trusting = earlier, trusting
        self.best: list[Ranked[B]] = []
        self.depth = 0  # no rule of up to so many conditions would enter the list

    @property
    def bar(self) -> Ranked[B] | None:
        """The rule to beat, once the list is full."""
        return self.best[-1] if len(self.best) == self.top else None

    @property
    def takes_worse(self) -> bool:
        """Whether a rule may enter though another has more rows right and no more wrong."""
        return self.top > 1 or bool(self.earlier)

    def is_distinct(self, rows: int, most: int = 0) -> bool:
        """Whether these rows are no near copy; or may not be, with some of `most` added."""
        return self._trusting or not any(is_near_copy(rows, other, most) for other in self.earlier)

    def judge(self, goal: Goal, body: B, covered: int | None = None) -> Ranked[B] | None:
        """A rule with its exact record; None when it covers too little."""
        language = self.language
        rows = (goal.right | goal.wrong) & (language.covered(body) if covered is None else covered)
        if (record := self._record(goal, rows)) is None:
            return None
        p, n = record
        key = (-goal.scorer.exact(p, n), -p, language.size(body), goal.order, language.order(body))
        return Ranked(key, goal, body, rows, p, n)

    def admits(self, goal: Goal, rows: int, size: int) -> bool:
        """Whether a rule with these rows would do more than tie. It spares building its body."""
        if (record := self._record(goal, rows)) is None:
            return False
        return self._has_room((-goal.scorer.exact(*record), -record[0], size + 0.5), rows)

    def offer(self, goal: Goal, body: B, covered: int | None = None) -> bool:
        """Consider a rule, and say whether it entered the list."""
        new = self.judge(goal, body, covered)
        if new is None or not self._has_room(new.key, new.rows) or not self.language.allows(body):
            return False
        others = [old for old in self.best if old.rows != new.rows]
        insort(others, new, key=lambda one: one.key)
        self.best = others[: self.top]
        return True

    def _record(self, goal: Goal, rows: int) -> tuple[int, int] | None:
        weight = self.language.examples.weight
        p, n = weight(rows & goal.right), weight(rows & goal.wrong)
        enough = p and rows.bit_count() >= self.min_coverage and (p >= n or not goal.majority)
        return (p, n) if enough else None

    def _has_room(self, key: tuple[Any, ...], rows: int) -> bool:
        if (self.bar and key >= self.bar.key) or not self.is_distinct(rows):
            return False
        return not any(old.rows == rows and old.key <= key for old in self.best)


def is_near_copy(rows: int, other: int, most: int = 0) -> bool:
    """Whether Jaccard's index of two sets is over half, even if the first gains rows of `most`."""
    either = (rows | most).bit_count() + other.bit_count() - ((rows | most) & other).bit_count()
    return 2 * (rows & other).bit_count() > either


def weight_needed(goal: Goal, bar: Ranked[B] | None) -> int:
    """The least weight that a rule must get right to reach the bar, even with none wrong."""
    if bar is None:
        return 1
    scorer, reach = goal.scorer, (bar.score, bar.p)
    return 1 + bisect_left(range(1, scorer.P + 1), reach, key=lambda p: (scorer.exact(p, 0), p))
