"""Thresholds on an ordered attribute: what each one covers, which to try, and how to print one.

A threshold lies in an interval between two neighbouring values. Interval k is the one between the
distinct values k and k + 1, counted from 0. Every threshold in an interval splits the rows the
same way, so searches work with intervals, and choose a number only when they print a rule.

- `sweep` scores every threshold of a column in one pass over the rows.
- `quantile_intervals` picks a few intervals, for searches that can't try them all.
- `shortest`, `midway` and `middle_day` choose the number. It is at least the lower value and less
  than the higher one, so `<=` and `>` always tell the two apart.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.dates import day_number, numbered_day
from pyconcept.core.text import Value, to_number

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array

_READABLE_DIGITS = 9  # significant digits; `midway` rounds a longer number
_FLOAT_DIGITS = 20  # more significant digits than any float has
_DENSE = 8  # possible codes for each row; with more, `occurring` sorts instead of counting


class Sweep(NamedTuple):
    """The weight of the rows at each code of a column, and on each side of each code.

    Codes run along the last axis. If several columns were swept, each has one line.
    """

    at: Array

    @property
    def at_most(self) -> Array:
        """For each code, the weight that `value <= code` covers."""
        return self.at.cumsum(-1)

    @property
    def above(self) -> Array:
        """For each code, the weight that `value > code` covers."""
        at_most = self.at_most
        above: Array = at_most[..., -1:] - at_most
        return above

    @property
    def known(self) -> Sweep:
        """The sweep without code 0, which in a table stands for a missing value."""
        return Sweep(self.at[..., 1:])


def sweep(codes: Array, size: int, weights: Array | None = None) -> Sweep:
    """Sum the rows' weights by code, which gives the coverage of every threshold at once.

    `codes` has a code below `size` for each row, in the order of the values that they stand for.
    It may also be a matrix of rows by columns, and then all the columns are swept in one call.
    Without `weights`, rows are counted.
    """
    import numpy as np

    if codes.ndim == 1:
        return Sweep(np.bincount(codes, weights, size))
    columns = codes.shape[1]
    bins = codes + size * np.arange(columns)
    each_cell = None if weights is None else weights.repeat(columns)
    return Sweep(np.bincount(bins.ravel(), each_cell, columns * size).reshape(columns, size))


def occurring(codes: Array, size: int) -> tuple[Array, Array]:
    """Return the distinct codes of some rows, rising, and each row's position among them.

    A sweep of those positions has one entry for each threshold that splits these rows differently.
    """
    import numpy as np

    if size > _DENSE * len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.zeros(size, bool)
    occurs[codes] = True
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def quantile_intervals(totals: Sequence[float], cuts: int) -> list[int]:
    """Return at most `cuts` intervals that split the rows evenly, or all if there are no more.

    `totals[k]` is the weight of the rows whose value is at most value k.
    """
    intervals = len(totals) - 1
    if intervals <= cuts:
        return list(range(intervals))
    step = totals[-1] / (cuts + 1)
    return sorted({bisect_left(totals, step * k, hi=intervals - 1) for k in range(1, cuts + 1)})


def shortest(low: Value, high: Value) -> Value:
    """Return the threshold with the fewest digits; of several, the nearest to the middle.

    Every learned rule prints its thresholds this way: 2 between 1.7 and 2.4, and 1 between 1 and 2.
    """
    middle = _middle(low, high)
    highest_power = max(abs(Decimal(str(end))) for end in (low, high)).adjusted() + 1
    for power in range(highest_power, highest_power - _FLOAT_DIGITS, -1):
        # These are the multiples of 10 ** power just below and just above the middle.
        multiples = [
            middle.scaleb(-power).to_integral_value(rounding).scaleb(power)
            for rounding in (ROUND_FLOOR, ROUND_CEILING)
        ]
        for multiple in sorted(multiples, key=lambda multiple: abs(multiple - middle)):
            if (threshold := _if_inside(multiple, low, high)) is not None:
                return threshold
    return low


def midway(low: Value, high: Value) -> Value:
    """Return the middle of an interval, in decimal: 0.15 between 0.1 and 0.2.

    A middle that is too long to read is rounded, by at most a twentieth of the interval. If no
    float lies between the two values, the result is `low`.
    """
    middle = _middle(low, high)
    if len(middle.normalize().as_tuple().digits) > _READABLE_DIGITS:
        slack = (Decimal(str(high)) - Decimal(str(low))) / 20
        powers = range(middle.adjusted(), slack.adjusted() - 1, -1)
        rounded = (middle.scaleb(-power).to_integral_value().scaleb(power) for power in powers)
        middle = next((near for near in rounded if abs(near - middle) <= slack), middle)
    threshold = _if_inside(middle, low, high)
    return low if threshold is None else threshold


def middle_day(low: Value, high: Value) -> Value:
    """Return the day in the middle of an interval between two days."""
    return numbered_day((day_number(str(low)) + day_number(str(high))) // 2)


def _middle(low: Value, high: Value) -> Decimal:
    return (Decimal(str(low)) + Decimal(str(high))) / 2


def _if_inside(threshold: Decimal, low: Value, high: Value) -> Value | None:
    """Return the threshold as a file would read it back, if that still lies in the interval."""
    number = to_number(str(threshold))
    return number if number is not None and low <= number < high else None  # type: ignore[operator]
