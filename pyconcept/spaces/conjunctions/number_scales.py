"""The scales on which a version space bounds a number or a date.

A threshold can lie anywhere on the real line, so there are infinitely many hypotheses. But all the
thresholds between two neighbouring example values fit the examples equally well, and they range
between two extremes: `> 2` and `>= 60`, say, for the lower bounds between 2 and 60.

`ExactScale` has both extremes of each such interval. The hypotheses on it include S and G, and an
instance is covered by one of them exactly when it is covered by some real hypothesis that fits
equally well. So its boundaries and verdicts are true over the whole line. `MidwayScale` has one
threshold in the middle of each interval, and so one hypothesis for each group that the examples
can't tell apart. It serves for counting and listing.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from sys import float_info
from typing import Any

from pyconcept.core.text import Value
from pyconcept.core.thresholds import middle_day, midway, shortest
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.conditions import Scale, bounds_on
from pyconcept.tables.condition import UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import usual_form


def between(attribute: Attribute, low: Value, high: Value) -> Value:
    """Return the number or the day in the middle of two others."""
    return middle_day(low, high) if attribute.kind == "date" else midway(low, high)


class MidwayScale(Scale):
    """Thresholds midway between the values seen. A required bound stays where it is stated."""

    def __init__(self, data: Dataset, index: int) -> None:
        super().__init__(data, index)
        required = map(usual_form, bounds_on(self.attribute, data.bias.required))
        self._required = {(bound.op in UPPER, self.edge(bound)): bound for bound in required}

    def bound(self, op: Op, position: int) -> Condition:
        """Return the lower or upper bound that lets in `position` and nothing beyond it."""
        return self._required.get((op in UPPER, position)) or super().bound(op, position)


class ExactScale(Scale):
    """A scale with a position for each point, and one for each open interval beside a point.

    The points are the column's values and any `extra` ones. With the points 2 and 60, the positions
    0 to 4 stand for: below 2; 2; between 2 and 60; 60; and above 60. Two consecutive days have no
    interval between them.
    """

    def __init__(self, data: Dataset, index: int, extra: Collection[Value]) -> None:
        super().__init__(replace(data, bias=Bias()), index)  # stated bounds are among `extra`
        seen: Sequence[Any] = self.column.values
        self._points: Sequence[Any] = sorted({*seen, *extra}) if extra else seen
        self._places: Sequence[int] = range(1, 2 * len(self._points), 2)  # the points' positions
        if self.attribute.kind == "date" and self._points:
            days = (self.attribute.rank(point) or 0 for point in self._points)
            steps = (1 if later - earlier == 1 else 2 for earlier, later in pairwise(days))
            self._places = list(accumulate(steps, initial=1))
        self.first, self.last = 0, self._places[-1] + 1 if self._points else 0
        # The positions of the column's own values.
        self.seen: Sequence[int] = list(map(self.locate, seen)) if extra else self._places

    def locate(self, value: Value) -> int:
        """Return the position of a value: that of its point, or of the interval that holds it."""
        k = bisect_left(self._points, value)
        if k == len(self._points):
            return self.last
        return self._places[k] if self._points[k] == value else self._places[k] - 1

    def has_point(self, value: Value) -> bool:
        """Return whether a value is one of the points."""
        k = bisect_left(self._points, value)
        return k < len(self._points) and self._points[k] == value

    def position(self, code: int) -> int:
        """Return the position of a cell that is not missing."""
        return self.seen[code - 1]

    def value(self, position: int) -> Value:
        """Return a value at a position: the point itself, or a typical one in the interval."""
        points = self._points
        k = bisect_left(self._places, position)
        if not points:
            return self.attribute.ranked(0)
        if position in (self.first, self.last):
            return self._beyond(is_above=position == self.last)
        point: Value = points[k]
        if self._places[k] == position:
            return point
        return between(self.attribute, points[k - 1], point)

    def _beyond(self, *, is_above: bool) -> Value:
        """Return a round value outside all the points, about one typical spacing away."""
        attribute, points = self.attribute, self._points
        lowest, highest = (attribute.rank(point) or 0 for point in (points[0], points[-1]))
        spacing = (highest - lowest) / max(1, len(points) - 1) or 1
        if attribute.kind == "date":
            return attribute.ranked(int(highest + spacing if is_above else lowest - spacing))
        # `shortest` may give its first argument but never its second, so the point goes second.
        # Above the points, the line is mirrored for that.
        end = -highest if is_above else lowest
        below: Any = shortest(max(end - spacing, -float_info.max), end)
        number: Value = -below if is_above else below
        return number

    def bound(self, op: Op, position: int) -> Condition:
        """Return the bound that lets in `position` and nothing beyond it.

        The bound of a point is inclusive. That of an interval is strict, at the point beyond it.
        """
        if op in UPPER:
            k = bisect_left(self._places, position)
            op = "<=" if self._places[k] == position else "<"
        else:
            k = bisect_right(self._places, position) - 1
            op = ">=" if self._places[k] == position else ">"
        return usual_form(Condition(self.attribute, op, self._points[k]))

    def rows(self, op: Op, position: int) -> int:
        """Return the set of rows that meet `bound(op, position)`."""
        if op in UPPER:
            return self.column.before(bisect_right(self.seen, position))
        return self.column.known ^ self.column.before(bisect_left(self.seen, position))

    def edge(self, condition: Condition) -> int:
        """Return the outermost position of which a bound lets in some value."""
        threshold = condition.values[0]
        inward = {">": 1, "<": -1}.get(condition.op, 0) if self.has_point(threshold) else 0
        return self.locate(threshold) + inward

    def reach(self, value: Value | None) -> tuple[int, int]:
        """Return the positions of the tightest lower and upper bound that a value meets."""
        if value is None:
            return self.first, self.last
        position = self.locate(value)
        return position, position
