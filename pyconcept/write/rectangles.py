"""A version space over two ordered attributes, drawn in the plane.

The examples are points, and each member of S and G is a rectangle. An edge is drawn a little
outside an inclusive bound and a little inside a strict one. So a point is inside a rectangle just
when that hypothesis covers it, and a side without a bound runs off the edge of the picture.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis as PlotAxis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pyconcept.core.dates import numbered_day
from pyconcept.errors import printable
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis, Interval
from pyconcept.write.charts import chart
from pyconcept.write.spaces import heading

_MAX_BOUNDARY = 8  # members of each boundary; raising it crowds the picture
_SPECIFIC_COLOUR = "#2563eb"
_GENERAL_COLOURS = ("#d97706", "#9333ea", "#0d9488", "#be185d")

# Distances, as shares of the range of an attribute's values.
_PADDING = 0.07  # around the values
_OFFSET = 0.012  # of an edge from its bound
_STAGGER = 0.005  # between the edges of two members of G, so that shared ones stay visible


class _Extent(NamedTuple):
    """The ranks of an attribute's least and greatest value."""

    low: float
    high: float

    def share(self, part: float) -> float:
        return part * (self.high - self.low)


def draw_rectangles(space: VersionSpace, file_format: str) -> bytes:
    """Return the picture as the bytes of a file."""
    return chart(partial(_draw, space), (7.5, 5), file_format)


def _draw(space: VersionSpace, figure: Figure) -> None:
    """Draw G, then S, and then the examples on top of them."""
    data = space.data
    axes = figure.subplots()
    extents = list(map(_extent, data.attributes, data.columns))
    caption = [*heading(space), space.size_text()]
    for name, boundary in (("G", space.general), ("S", space.specific)):
        drawn, complete = boundary.head(_MAX_BOUNDARY)
        caption[-1] += "" if complete else f"; only {len(drawn)} of {name} are drawn"
        for k, member in enumerate(h for h in drawn if h.conditions is not None):
            axes.add_patch(_rectangle(member, name, k, extents))
    _draw_examples(axes, data)
    for axis, attribute in zip((axes.xaxis, axes.yaxis), data.attributes, strict=True):
        _label_axis(axis, attribute)
    xlim, ylim = ((e.low - e.share(_PADDING), e.high + e.share(_PADDING)) for e in extents)
    axes.set(xlim=xlim, ylim=ylim, title="\n".join(caption))
    axes.grid(alpha=0.2)
    if axes.patches:
        figure.legend(loc="outside right center", frameon=False)


def _extent(attribute: Attribute, column: Column) -> _Extent:
    ranks = [attribute.rank(value) or 0 for value in column.extremes] or [0, 0]
    low, high = (attribute.low, attribute.high) if attribute.kind == "range" else ranks
    return _Extent(low, high if high > low else low + 1)


def _rectangle(member: Hypothesis, boundary: str, number: int, extents: list[_Extent]) -> Rectangle:
    """Return the rectangle of a member, which has some number within its boundary."""
    stagger = _STAGGER * (number + 1) if boundary == "G" else 0
    (left, right), (bottom, top) = (
        _sides(member.constraints().get(attribute.name, []), extent, stagger)
        for attribute, extent in zip(member.attributes, extents, strict=True)
    )
    colour = (
        _SPECIFIC_COLOUR if boundary == "S" else _GENERAL_COLOURS[number % len(_GENERAL_COLOURS)]
    )
    look: dict[str, Any] = {"edgecolor": colour, "facecolor": (colour, 0.08)}
    look |= {"linestyle": "-" if boundary == "S" else "--", "label": f"{boundary} {member}"}
    return Rectangle((left, bottom), right - left, top - bottom, **look)


def _sides(constraint: list[Condition], extent: _Extent, stagger: float) -> tuple[float, float]:
    """Return where a constraint's two edges are drawn, the lower one first."""
    if any(condition.op == "missing" for condition in constraint):
        width = extent.share(_OFFSET + stagger)
        return extent.low - 2 * width, extent.low - width  # a strip beside all the values

    def edge(bound: Condition, outward: int) -> float:
        # A strict edge keeps close to its bound, since a positive may lie just inside it.
        offset = -stagger / 2 if bound.op in ("<", ">") else _OFFSET + stagger
        return (bound.on.rank(bound.values[0]) or 0) + outward * extent.share(offset)

    low, high = Interval.of(condition for condition in constraint if condition.is_bound)
    beyond = extent.share(2 * _PADDING)
    return (
        edge(low, -1) if low else extent.low - beyond,
        edge(high, 1) if high else extent.high + beyond,
    )


def _draw_examples(axes: Axes, data: Dataset) -> None:
    """Draw + for each positive and - for each negative, except those with a missing value."""
    positive = data.find_class()
    for is_positive, marker, colour in ((True, "+", "#15803d"), (False, "_", "#dc2626")):
        points = dict.fromkeys(
            tuple(a.rank(v) for a, v in zip(data.attributes, row, strict=True) if v is not None)
            for row, label in data
            if (label == positive) == is_positive and None not in row
        )
        xs, ys = ([point[k] or 0 for point in points] for k in (0, 1))
        axes.scatter(xs, ys, marker=marker, c=colour, s=90, linewidths=2, zorder=3)


def _label_axis(axis: PlotAxis, attribute: Attribute) -> None:
    """Name an axis, and put its ticks at values that the attribute can have."""
    axis.set_label_text(printable(attribute.name))
    if attribute.kind == "order":
        axis.set_ticks(range(len(attribute.values)), list(map(printable, attribute.values)))
    elif attribute.kind == "range":
        axis.set_major_locator(MaxNLocator(11, integer=True))
    elif attribute.kind == "date":
        axis.set_major_locator(MaxNLocator(4, integer=True))
        axis.set_major_formatter(lambda number, _: numbered_day(round(number)))
