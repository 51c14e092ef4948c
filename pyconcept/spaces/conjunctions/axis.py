"""A family of one attribute's conditions in a version space: those that the positives leave."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby

from pyconcept.core.text import Value
from pyconcept.tables.candidates.choice import Choice, Menu
from pyconcept.tables.candidates.conditions import Scale, add_bounds, add_listed, listed_choices
from pyconcept.tables.condition import Condition, Op
from pyconcept.tables.dataset import Dataset

MissBudget = tuple[int, int]  # a set of positive rows, and how many of them may be missed
FailedChoices = tuple[int, ...]  # the weakest choices that a value fails

EVERY_ROW = -1


def listed_axes(data: Dataset, index: int, allowances: Sequence[MissBudget]) -> list[Unordered]:
    """A column's listed choices: those of which a hypothesis takes one, and the parts of a set."""
    attribute, column, bias = data.attributes[index], data.columns[index], data.bias
    if attribute.ordered and not listed_choices(attribute, index, bias):
        return []
    tallies = [(column.tally(rows), errors) for rows, errors in allowances]
    binding = [
        (tally, least) for tally, errors in tallies if (least := sum(tally.values()) - errors) > 0
    ]
    common = None
    if binding and attribute.kind == "nominal" and not (bias.negation or bias.sets):
        # Only a value that most positives have can stay, which spares a scan of every value.
        counts, least = binding[0]
        common = [attribute.values[k - 1] for k in sorted(counts) if k and counts[k] >= least]
    choices, values = listed_choices(attribute, index, bias, common), (None, *column.values)
    for counts, errors in tallies:
        tally = [(values[code], n) for code, n in counts.items()]
        choices = [choice for choice in choices if _spares(choice.accepts, tally, errors)]
    return [Unordered(data, index, list(own)) for _, own in groupby(choices, lambda c: c.part)]


class Unordered:
    """Choices that are no bounds. Either all are parts of a set, or none is."""

    def __init__(self, data: Dataset, index: int, choices: list[Choice]) -> None:
        self.index, self.column, self.choices = index, data.columns[index], choices
        self.values = (None, *self.column.values)
        self.numbers = range(0)

    def __bool__(self) -> bool:
        return bool(self.choices)

    def excluded_with(self, code: int) -> int:
        """The rows that every condition excludes which excludes a cell."""
        rows = EVERY_ROW
        for choice in self.choices:
            if not choice.accepts(self.values[code]):
                rows &= ~choice.condition.rows(self.column)
        return rows

    def add_to(self, menu: Menu, rows: int) -> Callable[[int], FailedChoices]:
        """Add the choices, and give the function from a code to its cell."""
        self.numbers = add_listed(menu, self.choices)
        numbered = list(zip(self.numbers, self.choices, strict=True))
        values = self.values
        return cache(
            lambda code: menu.weakest(k for k, c in numbered if not c.accepts(values[code]))
        )

    def find(self, condition: Condition) -> list[int] | None:
        """The choices that make up a condition, if they are on offer."""
        offered = {c.condition: k for k, c in zip(self.numbers, self.choices, strict=True)}
        wanted = [condition]
        if self.choices[0].part:
            attribute = self.choices[0].condition.on
            if not condition.values or not attribute.index.keys() >= set(condition.values):
                return None
            wanted = [
                Condition(attribute, "!=", v) for v in attribute.values if not condition.accepts(v)
            ]
        return [offered[c] for c in wanted] if wanted and offered.keys() >= set(wanted) else None


def _spares(
    accepts: Callable[[Value | None], bool], tally: Iterable[tuple[Value | None, int]], errors: int
) -> bool:
    for value, count in tally:
        if not accepts(value) and (errors := errors - count) < 0:
            return False
    return True


class Ordered:
    """The bounds of a scale. Lower bounds reach up to `low`, upper ones down to `high`."""

    def __init__(
        self, scale: Scale, allowances: Sequence[MissBudget], marks: Sequence[int]
    ) -> None:
        self.scale, self.index, self.column, self._marks = scale, scale.index, scale.column, marks
        self.low = scale.first + self._reach(">=", scale.first, 1, allowances)
        self.high = scale.last - self._reach("<=", scale.last, -1, allowances)
        self.lowers: list[tuple[int, int]] = []  # each choice's span, weakest first
        self.uppers: list[tuple[int, int]] = []
        self.numbers = range(0)

    def _reach(self, op: Op, end: int, step: int, allowances: Sequence[MissBudget]) -> int:
        """How many steps a bound can take from its end before it misses too many positives."""
        fine, limit = 0, self.scale.last - self.scale.first
        while fine < limit:
            steps = (fine + limit + 1) // 2
            kept = self.scale.rows(op, end + step * steps)
            if all((rows ^ (rows & kept)).bit_count() <= errors for rows, errors in allowances):
                fine = steps
            else:
                limit = steps - 1
        return fine

    def __bool__(self) -> bool:
        return self.bounds > 0

    @property
    def bounds(self) -> int:
        return self.low - self.scale.first + self.scale.last - self.high

    def unfold(self) -> None:
        self._marks = [*range(self.scale.first, self.low), *range(self.high, self.scale.last)]

    def excluded_with(self, code: int) -> int:
        scale, rows = self.scale, EVERY_ROW
        if (below := scale.position(code) if code else scale.first) < self.low:
            rows &= ~scale.rows(">=", below + 1)
        if (above := scale.position(code) if code else scale.last) > self.high:
            rows &= ~scale.rows("<=", above - 1)
        return rows

    def add_to(self, menu: Menu, rows: int) -> Callable[[int], FailedChoices]:
        """Bounds that none of `rows` tells apart become one choice, however many they are."""
        scale = self.scale
        seen = (scale.position(code) for code in self.column.tally(rows) if code)
        segments = scale.segments([*seen, *self._marks, self.low, self.high])
        self.lowers = [span for span in segments[1:] if span[1] <= self.low]
        self.uppers = [span for span in segments[-2::-1] if span[0] >= self.high]
        self.numbers = add_bounds(
            menu,
            [scale.choice(">=", *span) for span in self.lowers],
            [scale.choice("<=", *span) for span in self.uppers],
        )
        return cache(self._cell)

    def _cell(self, code: int) -> FailedChoices:
        lower = upper = 0
        if code:
            position = self.scale.position(code)
            lower = bisect_right(self.lowers, position, key=lambda span: span[0])
            upper = bisect_right(self.uppers, -position, key=lambda span: -span[1])
        low, high = self.numbers[: len(self.lowers)], self.numbers[len(self.lowers) :]
        return (*low[lower : lower + 1], *high[upper : upper + 1])

    def find(self, condition: Condition) -> list[int] | None:
        edge = self.scale.edge(condition)
        if condition.op == ">=" and self.scale.first < edge <= self.low:
            return [self.numbers[bisect_left(self.lowers, edge, key=lambda span: span[1])]]
        if condition.op == "<=" and self.high <= edge < self.scale.last:
            upper = bisect_left(self.uppers, -edge, key=lambda span: -span[0])
            return [self.numbers[len(self.lowers) + upper]]
        return None


Axis = Unordered | Ordered
