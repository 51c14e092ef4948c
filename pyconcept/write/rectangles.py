"""Two ordered attributes as a plane: the examples, with the rectangles of S and G."""

from __future__ import annotations

from functools import partial
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pyconcept.core.dates import numbered_day
from pyconcept.errors import printable
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.write.charts import chart
from pyconcept.write.spaces import title

_MAX_BOUNDARY = 8
_GENERAL_COLOURS = ("#d97706", "#9333ea", "#0d9488", "#be185d")


def draw_rectangles(space: VersionSpace, file_format: str) -> bytes:
    return chart(partial(_draw, space), (7.5, 5), file_format)


def _draw(space: VersionSpace, figure: Figure) -> None:
    data, axes = space.data, figure.subplots()
    extents = list(map(_extent, data.attributes, data.columns))
    caption = [title(space), space.size_text()]
    for name, boundary in (("G", space.general), ("S", space.specific)):
        drawn, complete = boundary.head(_MAX_BOUNDARY)
        caption[-1] += "" if complete else f"; {name} is cut at {len(drawn)}"
        for k, member in enumerate(h for h in drawn if h.conditions is not None):
            # Each a little wider than the last, so that shared edges stay visible.
            margin = 0.012 + (0.005 * (k + 1) if name == "G" else 0)
            (left, right), (bottom, top) = (
                _sides(member, a, extent, margin)
                for a, extent in zip(data.attributes, extents, strict=True)
            )
            colour = "#2563eb" if name == "S" else _GENERAL_COLOURS[k % len(_GENERAL_COLOURS)]
            look: dict[str, Any] = {"edgecolor": colour, "facecolor": (colour, 0.08)}
            look |= {"linestyle": "-" if name == "S" else "--", "label": f"{name} {member}"}
            axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, **look))
    positive = data.find_class()
    for wanted, marker, colour in ((True, "+", "#15803d"), (False, "_", "#dc2626")):
        points = dict.fromkeys(
            tuple(a.rank(v) for a, v in zip(data.attributes, row, strict=True) if v is not None)
            for row, label in data
            if (label == positive) == wanted and None not in row
        )
        xs, ys = ([point[k] or 0 for point in points] for k in (0, 1))
        axes.scatter(xs, ys, marker=marker, c=colour, s=90, linewidths=2, zorder=3)
    for axis, attribute in zip((axes.xaxis, axes.yaxis), data.attributes, strict=True):
        axis.set_label_text(printable(attribute.name))
        if attribute.kind == "order":
            axis.set_ticks(range(len(attribute.values)), list(map(printable, attribute.values)))
        elif attribute.kind == "range":
            axis.set_major_locator(MaxNLocator(11, integer=True))
        elif attribute.kind == "date":
            axis.set_major_locator(MaxNLocator(4, integer=True))
            axis.set_major_formatter(lambda number, _: numbered_day(round(number)))
    xlim, ylim = ((a - 0.07 * (b - a), b + 0.07 * (b - a)) for a, b in extents)
    axes.set(xlim=xlim, ylim=ylim, title="\n".join(caption))
    axes.grid(alpha=0.2)
    if axes.patches:
        figure.legend(loc="outside right center", frameon=False)


def _extent(attribute: Attribute, column: Column) -> tuple[float, float]:
    ranks = [attribute.rank(v) or 0 for v in (*column.values[:1], *column.values[-1:])] or [0, 0]
    low, high = (attribute.low, attribute.high) if attribute.kind == "range" else ranks
    return low, high + (low == high)


def _sides(
    member: Hypothesis, attribute: Attribute, extent: tuple[float, float], margin: float
) -> tuple[float, float]:
    own_conditions = member.constraints().get(attribute.name, ())
    bounds = {c.op: attribute.rank(c.values[0]) or 0 for c in own_conditions if c.is_bound}
    room = margin * (extent[1] - extent[0])
    if any(c.op == "missing" for c in own_conditions):
        return extent[0] - 2 * room, extent[0] - room  # a strip beside all the values
    own = room - 0.012 * (extent[1] - extent[0]) * attribute.has_cuts  # a cut has room
    low = bounds[">="] - own if ">=" in bounds else extent[0] - room
    return low, bounds["<="] + own if "<=" in bounds else extent[1] + room
