"""The conditions on one attribute that a member may still have, given the positive examples.

This is the first step of the presolve (`presolve.py`). A condition that misses more positives than
the allowed mistakes is in no member, so it is dropped. The remaining conditions on an attribute are
sorted into up to three groups, and each group is called an *axis*:

- its bounds, such as `X >= 4` (`Ordered`);
- its *parts*, each of which drops one value from a condition such as `Sky in {sunny, cloudy}`
  (`Unordered`);
- its other conditions, such as `Sky = sunny` (`Unordered`).

clingo sees a condition as a numbered *choice*, in a list that is called the `Menu`. An axis adds
its choices to the menu, and says which of them each example fails.

For example, let X range over 0..10, with positives at 4 and 6 and a negative at 1. The lower bounds
that are left run from `X >= 1` to `X >= 4`. No example tells the last three apart, so they become
one choice. Its *span* is the positions 2 to 4 of the attribute's `Scale`.

A cell of the table is given by its *code*: 0 if it is missing, and otherwise 1 more than the
position of its value in `Column.values`. A set of rows is an integer (`core/row_sets.py`).
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import groupby, pairwise
from operator import or_
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.hypothesis_space import HypothesisSpace
from pyconcept.tables.candidates.choice import Choice, Menu
from pyconcept.tables.candidates.conditions import Scale, add_bounds, add_listed
from pyconcept.tables.column import Column
from pyconcept.tables.condition import LOWER, Condition, Op

FailedChoices = tuple[int, ...]  # the numbers of the weakest choices that a cell fails
Span = tuple[int, int]  # the first and the last of a run of positions on a scale

EVERY_ROW = -1  # as a set of rows


class MissBudget(NamedTuple):
    """A set of positive rows, and how many of them a member may fail to cover."""

    positives: int
    misses: int


class ForcedExclusion(NamedTuple):
    """Some negatives of which every member must exclude one, and what it then excludes too."""

    negatives: int  # a set of rows
    excluded: int  # the set of rows that are excluded along with any one of those


class Unordered:
    """Conditions that are not bounds. Either all of them are parts of a set, or none is."""

    def __init__(self, index: int, column: Column, choices: list[Choice]) -> None:
        self.index = index
        self.column = column
        self.choices = choices
        self.numbers = range(0)  # of its choices in the menu, once they are added

    def __len__(self) -> int:
        return len(self.choices)

    def _value(self, code: int) -> Value | None:
        return self.column.values[code - 1] if code else None

    def excludable(self) -> int:
        """Return the set of rows that fail some condition of this axis."""
        rows = 0
        for choice in self.choices:
            rows |= ~choice.condition.rows(self.column)
        return rows

    def excluded_with(self, code: int) -> int:
        """Return the set of rows that fail every condition which the cell with a code fails."""
        rows = EVERY_ROW
        for choice in self.choices:
            if not choice.accepts(self._value(code)):
                rows &= ~choice.condition.rows(self.column)
        return rows

    def excludable_without(self, code: int) -> int:
        """Return the set of rows that fail some condition which the cell with a code meets."""
        met = (choice for choice in self.choices if choice.accepts(self._value(code)))
        return reduce(or_, (~choice.condition.rows(self.column) for choice in met), 0)

    def forced(self, negatives: int, slack: int) -> Iterator[ForcedExclusion]:
        """Yield what this axis must exclude if it may let in only `slack` of some negatives.

        If more than `slack` of them have the same value, then that value must be excluded.
        """
        for code, count in self.column.tally(negatives).items():
            if count > slack:
                alike = self.column.equal(code - 1) if code else self.column.missing
                yield ForcedExclusion(negatives & alike, self.excluded_with(code))

    def add_to(self, menu: Menu, rows: int) -> Callable[[int], FailedChoices]:
        """Add the choices to a menu, and return the function from a cell's code to its failures."""
        self.numbers = add_listed(menu, self.choices)
        numbered = list(zip(self.numbers, self.choices, strict=True))

        @cache
        def failed(code: int) -> FailedChoices:
            value = self._value(code)
            return menu.weakest(k for k, choice in numbered if not choice.accepts(value))

        return failed

    def failed_by(self, value: Value | None, *, weakest: bool) -> Iterator[int]:
        """Yield the number of each choice that a value fails."""
        numbered = zip(self.numbers, self.choices, strict=True)
        return (number for number, choice in numbered if not choice.accepts(value))

    def find(self, condition: Condition) -> list[int] | None:
        """Return the numbers of the choices that make up a condition, or None if one is absent."""
        offered = {c.condition: k for k, c in zip(self.numbers, self.choices, strict=True)}
        wanted = [condition]
        if self.choices[0].part:
            attribute = self.choices[0].condition.on
            if not condition.values or not attribute.index.keys() >= set(condition.values):
                return None
            dropped = (value for value in attribute.values if not condition.accepts(value))
            wanted = [Condition(attribute, "!=", value) for value in dropped]
        return [offered[c] for c in wanted] if wanted and offered.keys() >= set(wanted) else None


class Ordered:
    """The bounds on an ordered attribute that miss few enough positives.

    The lower bounds go up to position `low` of the scale, and the upper ones down to `high`.
    Neighbouring bounds that no example tells apart become one choice, which stands for a whole span
    of positions. So a range of a billion numbers costs only what its examples need. `marks` are
    further positions at which a span must end, because a bias statement or a query names them.
    """

    def __init__(self, scale: Scale, budgets: Sequence[MissBudget], marks: Sequence[int]) -> None:
        self.scale = scale
        self.index = scale.index
        self.column = scale.column
        self._marks = marks
        self.low = scale.first + self._reach(">=", scale.first, 1, budgets)
        self.high = scale.last - self._reach("<=", scale.last, -1, budgets)
        self.lowers: list[Span] = []  # the span of each choice, the weakest first
        self.uppers: list[Span] = []
        self.numbers = range(0)  # of its choices in the menu, once they are added

    def _reach(self, op: Op, end: int, direction: int, budgets: Sequence[MissBudget]) -> int:
        """Return how far a bound can move in from its end before it misses too many positives."""

        def misses_too_many(distance: int) -> bool:
            kept = self.scale.rows(op, end + direction * distance)
            return any((rows ^ (rows & kept)).bit_count() > most for rows, most in budgets)

        distances = range(1, self.scale.last - self.scale.first + 1)
        return bisect_left(distances, True, key=misses_too_many)

    def __len__(self) -> int:
        return self.low - self.scale.first + self.scale.last - self.high

    @property
    def can_cross(self) -> bool:
        """Whether some lower bound lies above some upper one."""
        return self.low > self.high

    def keep_bounds_apart(self) -> None:
        """Make each bound a choice of its own."""
        self._marks = [*range(self.scale.first, self.low), *range(self.high, self.scale.last)]

    def _failing(self, op: Op, position: int) -> int:
        """Return the set of rows that fail a bound. At the very end of the scale there is none."""
        is_end = position == (self.scale.first if op in LOWER else self.scale.last)
        return 0 if is_end else ~self.scale.rows(op, position)

    def excludable(self) -> int:
        """Return the set of rows that fail some bound of this axis."""
        return self._failing(">=", self.low) | self._failing("<=", self.high)

    def excluded_with(self, code: int) -> int:
        """Return the set of rows that fail every bound which the cell with a code fails."""
        scale, rows = self.scale, EVERY_ROW
        # A missing cell fails every bound, as if it lay at both ends.
        below = scale.position(code) if code else scale.first
        above = scale.position(code) if code else scale.last
        if below < self.low:
            rows &= ~scale.rows(">=", below + 1)
        if above > self.high:
            rows &= ~scale.rows("<=", above - 1)
        return rows

    def excludable_without(self, code: int) -> int:
        """Return the set of rows that fail some bound which the cell with a code meets."""
        if not code:
            return 0
        at = self.scale.position(code)
        return self._failing(">=", min(at, self.low)) | self._failing("<=", max(at, self.high))

    def forced(self, negatives: int, slack: int) -> Iterator[ForcedExclusion]:
        """Yield what the bounds must exclude if they may let in only `slack` of some negatives.

        For example, let the positives start at 10, with negatives at 3, 5 and 8, and let `slack` be
        1. Then the lower bound may let in 8, but it must exclude 5, and with it everything below 5.
        """
        below = self._failing(">=", self.low)
        above = self._failing("<=", self.high)
        known = negatives & self.column.known
        lower = range(self.low, self.scale.first, -1)
        upper = range(self.high, self.scale.last)
        if found := self._forced_on_one_side(">=", lower, known & below & ~above, slack):
            yield found
        if found := self._forced_on_one_side("<=", upper, known & above & ~below, slack):
            yield found

    def _forced_on_one_side(
        self, op: Op, outward: range, negatives: int, slack: int
    ) -> ForcedExclusion | None:
        """Return what one side's bounds must exclude. `outward` has them from tight to weak."""
        if negatives.bit_count() <= slack:
            return None

        def let_in(position: int) -> int:
            return negatives & ~self._failing(op, position)

        first_too_weak = bisect_left(outward, True, key=lambda p: let_in(p).bit_count() > slack)
        weakest = outward[first_too_weak - 1]
        return ForcedExclusion(let_in(weakest + outward.step), self._failing(op, weakest))

    def add_to(self, menu: Menu, rows: int) -> Callable[[int], FailedChoices]:
        """Add a choice for each span that `rows` tell apart, as `Unordered.add_to` does."""
        scale = self.scale
        seen = self.column.tally(rows & self.excludable())
        marks = {*(scale.position(code) for code in seen if code), *self._marks}
        if self.can_cross:
            # Both sides get the same spans, so that two spans either coincide or don't meet.
            spans = scale.segments([*marks, self.low, self.high])
            self.lowers = [span for span in spans[1:] if span[1] <= self.low]
            self.uppers = [span for span in spans[-2::-1] if span[0] >= self.high]
        else:
            # A lower bound rejects a mark once it lies above it, and an upper bound once below.
            ends = {scale.first, self.low, *(m for m in marks if scale.first < m < self.low)}
            starts = {self.high, scale.last, *(m for m in marks if self.high < m < scale.last)}
            self.lowers = [(before + 1, end) for before, end in pairwise(sorted(ends))]
            self.uppers = [(start, after - 1) for start, after in pairwise(sorted(starts))][::-1]
        self.numbers = add_bounds(
            menu,
            [scale.choice(">=", *span) for span in self.lowers],
            [scale.choice("<=", *span) for span in self.uppers],
        )
        return cache(self._weakest_failed)

    def _weakest_failed(self, code: int) -> FailedChoices:
        """Return the weakest lower bound and the weakest upper bound that a cell fails, if any."""
        lowers_met = uppers_met = 0
        if code:
            position = self.scale.position(code)
            lowers_met = bisect_right(self.lowers, position, key=lambda span: span[0])
            uppers_met = bisect_right(self.uppers, -position, key=lambda span: -span[1])
        lower = self.numbers[: len(self.lowers)]
        upper = self.numbers[len(self.lowers) :]
        return (*lower[lowers_met:][:1], *upper[uppers_met:][:1])

    def failed_by(self, value: Value | None, *, weakest: bool) -> Iterator[int]:
        """Yield the number of each choice whose weakest, or else tightest, bound a value fails."""
        low, high = self.scale.reach(value)
        fails = [(start if weakest else end) > low for start, end in self.lowers]
        fails += [(end if weakest else start) < high for start, end in self.uppers]
        return (number for number, failed in zip(self.numbers, fails, strict=True) if failed)

    def find(self, condition: Condition) -> list[int] | None:
        """Return the number of the choice that stands for a bound, or None if there is none."""
        if not condition.is_bound:
            return None
        edge = self.scale.edge(condition)
        if condition.op in LOWER and self.scale.first < edge <= self.low:
            return [self.numbers[bisect_left(self.lowers, edge, key=lambda span: span[1])]]
        if condition.op not in LOWER and self.high <= edge < self.scale.last:
            upper = bisect_left(self.uppers, -edge, key=lambda span: -span[0])
            return [self.numbers[len(self.lowers) + upper]]
        return None


Axis = Unordered | Ordered


def axes_within(
    language: HypothesisSpace, budgets: Sequence[MissBudget], effort: Effort
) -> list[Axis]:
    """Return the axes of the conditions that keep to every budget. Empty axes are left out."""
    budgets = [budget for budget in budgets if budget.positives.bit_count() > budget.misses]
    axes: list[Axis] = []
    for index, scale in language.scales.items():
        effort.check()
        choices = _listed_within(language, index, budgets)
        column = language.data.columns[index]
        axes += [Unordered(index, column, list(own)) for _, own in groupby(choices, _is_part)]
        if scale and (bounds := Ordered(scale, budgets, language.marks(scale))):
            axes.append(bounds)
    return axes


def _is_part(choice: Choice) -> bool:
    return choice.part


def _listed_within(
    language: HypothesisSpace, index: int, budgets: Sequence[MissBudget]
) -> list[Choice]:
    """Return an attribute's conditions, other than bounds, that keep to every budget."""
    data = language.data
    attribute, column = data.attributes[index], data.columns[index]
    if attribute.ordered and not language.listed(index):
        return []
    tallies = [(column.tally(positives), misses) for positives, misses in budgets]
    common = None
    if tallies and attribute.kind == "nominal" and not (data.bias.negation or data.bias.sets):
        # Only a value that most positives have can stay, which saves a scan of every value.
        tally, misses = tallies[0]
        needed = sum(tally.values()) - misses
        common = [attribute.values[k - 1] for k in sorted(tally) if k and tally[k] >= needed]
    choices = language.listed(index, common)
    for tally, misses in tallies:
        counts = [(column.values[code - 1] if code else None, n) for code, n in tally.items()]
        choices = [choice for choice in choices if _misses_at_most(misses, choice, counts)]
    return choices


def _misses_at_most(most: int, choice: Choice, counts: Iterable[tuple[Value | None, int]]) -> bool:
    """Return whether a choice rejects at most `most` rows, given the count of each value."""
    missed = 0
    for value, count in counts:
        missed += 0 if choice.accepts(value) else count
        if missed > most:
            return False
    return True
