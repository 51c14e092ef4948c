"""The report's charts: one horizontal bar in each row of a table, against an overall value.

They are inline SVG with positions in percent, so they need no plotting library and fit any width.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import ceil, floor, log10
from typing import NamedTuple

from pyconcept.write.html.markup import Html, tag

_MOST_STEPS = 5  # between the ticks of an axis


class Bar(NamedTuple):
    """A value, the overall value that it is compared with, and any interval around it."""

    value: float
    overall: float | None
    interval: tuple[float, float] | None = None


class BarChart:
    """An axis with round ticks that holds zero and some bars. `label` gives a tick's text."""

    def __init__(self, bars: Iterable[Bar | None], label: Callable[[float], str]) -> None:
        values = [0.0]
        for bar in filter(None, bars):
            values += [bar.value, bar.overall or 0, *(bar.interval or ())]
        low = min(values)
        high = max(values) if any(values) else 1
        unit = 10 ** floor(log10((high - low) / _MOST_STEPS))
        step = next(k * unit for k in (1, 2, 5, 10) if high - low <= k * unit * _MOST_STEPS)
        first = floor(round(low / step, 9))
        last = ceil(round(high / step, 9))
        self._ticks: list[float] = [k * step for k in range(first, last + 1)]
        self._label = label

    def _share(self, value: float) -> float:
        """Return how far along the axis a value is, from 0 to 1."""
        return (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])

    def _x(self, value: float) -> str:
        return f"{self._share(value):.2%}"

    def _upright(self, value: float, kind: str, top: str = "0%", bottom: str = "100%") -> Html:
        """Return a vertical line at a value. `kind` is its class in the style sheet."""
        return tag("line", x1=self._x(value), x2=self._x(value), y1=top, y2=bottom, kind=kind)

    def axis(self) -> Html:
        """Return the ticks' labels, for the head of the column."""
        labels = (tag("text", self._label(tick), x=self._x(tick), y="11") for tick in self._ticks)
        return tag("svg", *labels, kind="axis")

    def draw(self, bar: Bar | None) -> Html:
        """Return one bar, or only the grid if there is none."""
        shapes = [self._upright(tick, "grid") for tick in self._ticks]
        if bar is not None:
            left = min(bar.value, 0)
            width = abs(self._share(bar.value) - self._share(0))
            kind = "above" if bar.overall is None or bar.value > bar.overall else "below"
            size = {"x": self._x(left), "width": f"{width:.2%}", "y": "25%", "height": "50%"}
            shapes.append(tag("rect", kind=kind, **size))
            if bar.interval:
                low, high = map(self._x, bar.interval)
                shapes.append(tag("line", x1=low, x2=high, y1="50%", y2="50%", kind="interval"))
                shapes += [self._upright(end, "interval", "36%", "64%") for end in bar.interval]
            if bar.overall is not None:
                shapes.append(self._upright(bar.overall, "overall"))
        return tag("svg", *shapes, kind="bar")


def as_percent(share: float) -> str:
    """Return the label of a tick that is a share."""
    return f"{share * 100:g}%"
