"""Cuts among sorted numbers: which gaps to cut, and which number names a cut.

Gap k lies between the distinct values k and k + 1, counted from 0. Both ways to name a cut give a
number from `low` up to but not `high`, so `<=` and `>` always split the two.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from pyconcept.core.dates import day_number, numbered_day
from pyconcept.core.text import Value, to_number

_READABLE = 9  # significant digits


def quantile_gaps(totals: Sequence[float], cuts: int) -> list[int]:
    """At most `cuts` gaps that split the rows evenly; every gap, if there are no more than that.

    `totals[k]` is the weight of the rows up to and with value k: `accumulate(counts)`.
    """
    gaps = len(totals) - 1
    if gaps <= cuts:
        return list(range(gaps))
    step = totals[-1] / (cuts + 1)
    return sorted({bisect_left(totals, step * k, hi=gaps - 1) for k in range(1, cuts + 1)})


def midway(low: Value, high: Value) -> Value:
    """The middle of a gap, in decimal: 0.15 between 0.1 and 0.2. `low` if no float lies inside.

    A middle that is too long to read is rounded, by at most a twentieth of the gap.
    """
    middle = _middle(low, high)
    if len(middle.normalize().as_tuple().digits) > _READABLE:
        slack = (Decimal(str(high)) - Decimal(str(low))) / 20
        places = range(middle.adjusted(), slack.adjusted() - 1, -1)
        rounded = (middle.scaleb(-place).to_integral_value().scaleb(place) for place in places)
        middle = next((near for near in rounded if abs(near - middle) <= slack), middle)
    cut = _inside(middle, low, high)
    return low if cut is None else cut


def shortest(low: Value, high: Value) -> Value:
    """The number in a gap with the fewest digits; of several, the nearest to its middle."""
    middle = _middle(low, high)
    place = max(abs(Decimal(str(end))) for end in (low, high)).adjusted() + 1
    for power in range(place, place - 20, -1):
        steps = (middle.scaleb(-power).to_integral_value(r) for r in (ROUND_FLOOR, ROUND_CEILING))
        for near in sorted((s.scaleb(power) for s in steps), key=lambda near: abs(near - middle)):
            if (number := _inside(near, low, high)) is not None:
                return number
    return low


def middle_day(low: Value, high: Value) -> Value:
    """The same for a gap between two days."""
    return numbered_day((day_number(str(low)) + day_number(str(high))) // 2)


def _middle(low: Value, high: Value) -> Decimal:
    return (Decimal(str(low)) + Decimal(str(high))) / 2


def _inside(cut: Decimal, low: Value, high: Value) -> Value | None:
    number = to_number(str(cut))
    return number if number is not None and low <= number < high else None  # type: ignore[operator]
