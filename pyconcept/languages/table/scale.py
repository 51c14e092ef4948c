"""Conditions on ordered attributes: bounds on orders, integer ranges and numbers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pyconcept.languages.cuts import midway
from pyconcept.languages.table.choice import Choice, Menu
from pyconcept.model.attribute import Attribute
from pyconcept.model.column import Column
from pyconcept.model.condition import LOWER, UPPER, Condition, Op
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import Value


class Scale:
    """An ordered attribute as the whole numbers `first..last`, so that all three kinds are one.

    A range's positions are its values. Those of an order or a number count its values, and a
    bound on a number is the cut midway to the next value seen. A bound at the very end is `?`.
    """

    def __init__(self, attribute: Attribute, column: Column, index: int) -> None:
        self.attribute, self.column, self.index = attribute, column, index
        self.is_range = attribute.kind == "range"
        self.first = attribute.low if self.is_range else 0
        self.last = attribute.high if self.is_range else max(0, len(column.values) - 1)

    def position(self, code: int) -> int:
        """Where a cell that is not missing lies."""
        return int(self.column.values[code - 1]) if self.is_range else code - 1

    def value(self, position: int) -> Value:
        return position if self.is_range else self.column.values[position]

    def bound(self, op: Op, position: int) -> Condition:
        """The lower or upper bound that lets in `position` and nothing beyond it."""
        value = self.value(position)
        if self.attribute.kind == "number":
            below = position - (op in LOWER)
            low, high = self.column.values[below : below + 2]
            value = midway(low, high)
            if value == low and op == ">=":
                value = high  # no float lies between them
        return Condition(self.attribute, op, value)

    def choice(self, op: Op, start: int, end: int) -> Choice:
        """The bounds from `start` to `end` as one choice, whose condition is the weakest."""
        upper = op in UPPER
        condition = self.bound(op, end if upper else start)
        return Choice(condition, 2 * self.index + upper, span=(start, end))

    def rows(self, op: Op, position: int) -> int:
        """The rows that meet `bound(op, position)`."""
        edge = position + (op in UPPER)
        before = self.column.before(
            bisect_left(self.column.values, edge) if self.is_range else edge
        )
        return before if op in UPPER else self.column.known ^ before

    def edge(self, condition: Condition) -> int:
        """The outermost position that a bound lets in. Bounds with one edge make the same cut."""
        low, high = self.first, self.last + 1
        while low < high:
            middle = (low + high) // 2
            if condition.accepts(self.value(middle)) == (condition.op in LOWER):
                high = middle
            else:
                low = middle + 1
        return low - (condition.op in UPPER)

    def reach(self, value: Value | None) -> tuple[int, int]:
        """The highest lower bound and the lowest upper bound that a value meets."""
        if value is None or self.attribute.rank(value) is None or self.first == self.last:
            return self.first, self.last
        low = self.edge(Condition(self.attribute, "<=", value))
        high = self.edge(Condition(self.attribute, ">=", value))
        if self.attribute.kind == "number" and self.first <= low < high <= self.last:
            meets_low, meets_high = self.bound(">=", high), self.bound("<=", low)
            low, high = low + meets_low.accepts(value), high - meets_high.accepts(value)
        return max(low, self.first), min(high, self.last)

    def count_constraints(self) -> int:
        width = self.last - self.first + 1
        return width * (width + 1) // 2

    def segments(self, marks: Iterable[int]) -> list[tuple[int, int]]:
        """The scale in pieces: each mark and end alone, and each gap between them whole."""
        points = sorted({self.first, self.last, *(m for m in marks if self.first < m < self.last)})
        pieces = [(self.first, self.first)]
        for before, point in pairwise(points):
            if point - before > 1:
                pieces.append((before + 1, point - 1))
            pieces.append((point, point))
        return pieces


def usable_columns(data: Dataset) -> Iterator[tuple[int, Scale | None]]:
    """The position of each attribute that the bias allows, and its scale if it is ordered."""
    for index, attribute in enumerate(data.attributes):
        if attribute.name not in data.bias.forbidden:
            yield index, Scale(attribute, data.columns[index], index) if attribute.ordered else None


def add_bounds(menu: Menu, lowers: Sequence[Choice], uppers: Sequence[Choice]) -> range:
    """Add one attribute's bounds, each side weakest first, with what they imply."""
    low, high = ([menu.add(choice) for choice in side] for side in (lowers, uppers))
    for weaker, tighter in (*pairwise(low), *pairwise(high)):
        menu.weaker[tighter].append(weaker)
    starts = [choice.span[0] for choice in lowers]
    for k, upper in zip(high, uppers, strict=True):
        if (above := bisect_left(starts, upper.span[1] + 1)) < len(low):
            menu.clashes.append([low[above], k])
    return range(len(menu.choices) - len(low) - len(high), len(menu.choices))


def crossed(bound: Condition, opposite: Condition) -> bool:
    """Whether two bounds leave nothing between them. On a number, no value seen lies on a cut."""
    on_one_cut = bound.on.kind == "number" and bound.value == opposite.value
    return on_one_cut or not bound.accepts(opposite.values[0])
