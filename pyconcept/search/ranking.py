"""The best rules that a search has found so far, in order.

Every search for single rules offers what it finds to a `Ranking`. Once that holds as many rules as
were asked for, its last rule is the one to beat, and branch and bound skips whatever can't. Scores
are recomputed exactly here, so a search may use rounded numbers as long as it errs on the side of
offering a rule.

A set of rows is an integer with one bit for each row. A rule's p and n are the weights of the rows
that it covers, in its own class and in the others. A *body* is the IF part of a rule.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from pyconcept.core.examples import Examples
from pyconcept.search.measures import Merit, Scorer

B = TypeVar("B", bound=Hashable)  # a rule's body, in the form that its language uses
B_contra = TypeVar("B_contra", bound=Hashable, contravariant=True)


class BodyTraits(Protocol[B_contra]):
    """The part of a `Language` that describes one body, which is enough to rank rules."""

    examples: Examples

    def covered(self, body: B_contra) -> int:
        """Return the row set of the examples that the body covers."""

    def size(self, body: B_contra) -> int:
        """Return the body's number of conditions."""

    def order(self, body: B_contra) -> tuple[Any, ...]:
        """Return the last tie-break between bodies, in which the lowest wins."""

    def allows(self, body: B_contra, *, exactly: bool = True) -> bool:
        """Return whether the body is allowed. Unless `exactly`, a refinement of it will do."""


class Goal(NamedTuple):
    """One class to predict, with the rows that count for and against a rule."""

    order: int  # the class's position; ties between classes go to the lowest
    label: str
    right: int  # the row set of the class
    wrong: int  # the row set of the other classes
    scorer: Scorer
    majority: bool = False  # whether a rule must get at least as much right as wrong


class RuleKey(NamedTuple):
    """What rules are sorted by, best first: the score, and then the tie-breaks."""

    minus_score: Merit
    minus_p: int
    size: int
    class_order: int
    body_order: tuple[Any, ...]


class Ranked(NamedTuple, Generic[B]):
    """A rule with its rows. `p` and `n` are the weights that it gets right and wrong."""

    key: RuleKey
    goal: Goal
    body: B
    rows: int
    p: int
    n: int

    @property
    def score(self) -> Merit:
        return -self.key.minus_score

    @property
    def size(self) -> int:
        return self.key.size


BY_KEY = attrgetter("key")  # sorts ranked rules, best first


class Ranking(Generic[B]):
    """The `top` best allowed rules, of which no two cover the same rows.

    For distinct rules, `earlier` holds the rows of the rules that are already chosen, and a near
    copy of one of those is refused. A `trusting` ranking does not test that, because its rules come
    from edited programs, which may define near copies in their own way.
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
        self.language = language
        self.top = top
        self.min_coverage = min_coverage
        self.earlier, self._trusting = earlier, trusting
        self.best: list[Ranked[B]] = []
        self.depth = 0  # it is proved that no other rule of up to so many conditions would enter
        self._by_rows: dict[int, Ranked[B]] = {}

    @property
    def to_beat(self) -> Ranked[B] | None:
        """The rule to beat: the last one, once the ranking is full."""
        return self.best[-1] if len(self.best) == self.top else None

    @property
    def takes_worse(self) -> bool:
        """Whether a rule may enter although another gets more rows right and no more wrong."""
        return self.top > 1 or bool(self.earlier)

    def is_distinct(self, rows: int, most: int = 0) -> bool:
        """Return whether `rows` is no near copy of an earlier rule's rows.

        With `most`, return whether that may hold once some of those further rows are added.
        """
        return self._trusting or not any(is_near_copy(rows, other, most) for other in self.earlier)

    def judge(self, goal: Goal, body: B, covered: int | None = None) -> Ranked[B] | None:
        """Return the rule with its exact score, or None if it covers too little to be a rule."""
        language = self.language
        rows = (goal.right | goal.wrong) & (language.covered(body) if covered is None else covered)
        if (counts := self._right_and_wrong(goal, rows)) is None:
            return None
        p, n = counts
        score = goal.scorer.exact(p, n)
        key = RuleKey(-score, -p, language.size(body), goal.order, language.order(body))
        return Ranked(key, goal, body, rows, p, n)

    def admits(self, goal: Goal, rows: int, size: int) -> bool:
        """Return whether a rule with these rows would enter the ranking, before its body is built.

        The last tie-breaks need the body, so they are taken to be lost: the rule has to beat any
        rule of up to `size` conditions by its score or by its p.
        """
        if (counts := self._right_and_wrong(goal, rows)) is None:
            return False
        p, n = counts
        after_equal_sizes = (-goal.scorer.exact(p, n), -p, size + 0.5)
        return self._has_room(after_equal_sizes, rows)

    def offer(self, goal: Goal, body: B, covered: int | None = None) -> bool:
        """Consider a rule, and return whether it entered the ranking."""
        new = self.judge(goal, body, covered)
        return new is not None and self.enter(new)

    def enter(self, new: Ranked[B]) -> bool:
        """Consider a rule that `judge` has scored, and return whether it entered the ranking."""
        if not self._has_room(new.key, new.rows) or not self.language.allows(new.body):
            return False
        if (same_rows := self._by_rows.get(new.rows)) is not None:
            del self.best[bisect_left(self.best, same_rows.key, key=BY_KEY)]
        insort(self.best, new, key=BY_KEY)
        self._by_rows[new.rows] = new
        if len(self.best) > self.top:
            del self._by_rows[self.best.pop().rows]
        return True

    def clear(self) -> None:
        """Forget the rules, and what was proved about them."""
        self.best = []
        self._by_rows = {}
        self.depth = 0

    def _right_and_wrong(self, goal: Goal, rows: int) -> tuple[int, int] | None:
        """Return p and n, or None if a rule with these rows covers too little for the goal."""
        weight = self.language.examples.weight
        p, n = weight(rows & goal.right), weight(rows & goal.wrong)
        covers_enough = p > 0 and (self.min_coverage <= 1 or rows.bit_count() >= self.min_coverage)
        return (p, n) if covers_enough and (p >= n or not goal.majority) else None

    def _has_room(self, key: tuple[Any, ...], rows: int) -> bool:
        """Return whether a rule beats the last one and any with its rows, and is no near copy."""
        if (self.to_beat and key >= self.to_beat.key) or not self.is_distinct(rows):
            return False
        same_rows = self._by_rows.get(rows)
        return same_rows is None or key < same_rows.key


def is_near_copy(rows: int, other: int, most: int = 0) -> bool:
    """Return whether two row sets share more than half of their union (Jaccard's index).

    With `most`, return whether that holds whichever of those rows are added to `rows`.
    """
    widest = rows | most
    union = widest.bit_count() + other.bit_count() - (widest & other).bit_count()
    return 2 * (rows & other).bit_count() > union


def weight_needed(goal: Goal, to_beat: Ranked[B] | None) -> int:
    """Return the least p with which a rule that gets nothing wrong ties with `to_beat`, or wins.

    Adding conditions never raises p, so a rule below this has no refinement worth trying. The
    result is P + 1 if no rule for the class can do it.
    """
    if to_beat is None:
        return 1
    scorer, target = goal.scorer, (to_beat.score, to_beat.p)
    low = 1
    high = scorer.P + 1
    if scorer.ratio is not None:  # the inequality leaves at most two values, unless all p tie
        reward, _, least = scorer.ratio.at_least(to_beat.score)
        if reward > 0:
            low = min(high, max(low, -(-least // reward)))
            high = min(high, low + 1)
    while low < high:  # a binary search of our own, since weights can be too large for `bisect`
        middle = (low + high) // 2
        if (scorer.exact(middle, 0), middle) < target:
            low = middle + 1
        else:
            high = middle
    return low
