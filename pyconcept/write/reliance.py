"""The picture of a space of rule sets: two bar charts side by side.

The first shows how many members make each number of mistakes. The second ranks the attributes by
their `increase`, which is how many more mistakes the best rule set makes without each one.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import InputError, printable
from pyconcept.spaces.rule_sets.reliance import amount, increase_text
from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
from pyconcept.write.charts import chart

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySetSpace

_MAX_ATTRIBUTES = 25  # that are drawn
_MAX_NAME_LENGTH = 32  # characters
_MAX_BARS = 40  # over a wider range of mistakes, each bar takes in several numbers
_LOGARITHMIC_RATIO = 100  # of the tallest bar to the shortest, from which the scale is logarithmic
_IN_ALL, _NOT_IN_ALL = "#b45309", "#2563eb"  # colours, by whether every member uses an attribute


def draw_reliance(space: AnySetSpace, file_format: str) -> bytes:
    """Return the picture as the bytes of a file."""
    if file_format == "dot":
        raise InputError("rule sets are drawn as a chart", "Name an .svg, .png or .pdf file.")
    attributes = min(len(space.reliance()), _MAX_ATTRIBUTES)
    return chart(partial(_draw, space), (10, max(3.8, 1.8 + 0.26 * attributes)), file_format)


def _draw(space: AnySetSpace, figure: Figure) -> None:
    """Draw the title and the two charts."""
    if isinstance(space, DisjunctiveSpace):
        concept = f"{show_name(space.data.target.name)} = {show(space.data.positive)}"
        examples = counted(space.data.size, "row")
        examples += " (balanced costs)" if space.balanced_by_default else ""
    else:
        concept = show_name(space.data.head[0])
        examples = counted(len(space.data), "example")
    limit = f"{space._mistakes_text(space.errors)} or less on {examples}"
    figure.suptitle(f"{_shortened(concept)}: {space.size_text()} with {limit}", wrap=True)
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    _members_by_mistakes(space, left)
    _increase_by_attribute(space, right)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)


def _members_by_mistakes(space: AnySetSpace, axes: Axes) -> None:
    """Draw the left chart: a histogram of the members' mistakes."""
    by_errors = space.by_errors
    unit = "cost" if space._has_costs else "mistakes"
    low, high = min(by_errors), max(by_errors)
    if all(isinstance(mistakes, int) for mistakes in by_errors):
        width = (high - low) // _MAX_BARS + 1
        edges = np.arange(low, high + width + 1, width) - 0.5
    else:
        edges = np.histogram_bin_edges([low, high], _MAX_BARS // 2)
    counts = [float(count) for count in by_errors.values()]
    heights, _ = np.histogram(list(by_errors), edges, weights=counts)
    is_steep = heights.max() >= _LOGARITHMIC_RATIO * heights[heights > 0].min()
    centres = (edges[:-1] + edges[1:]) / 2
    widths = 0.85 * np.diff(edges)
    axes.bar(centres, heights, widths, color=_NOT_IN_ALL, log=is_steep)
    axes.set(xlabel=unit, ylabel="members", title=f"Members by {unit}")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=isinstance(low, int), min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    if is_steep:
        axes.set_ylim(bottom=0.5)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    # The usual labels of a logarithmic axis are written as mathematics, which `chart` turns off.
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _increase_by_attribute(space: AnySetSpace, axes: Axes) -> None:
    """Draw the right chart: a bar for each attribute's increase."""
    every = space.reliance()
    slack = space.errors - (space.least or 0)
    names = list(every)[:_MAX_ATTRIBUTES]
    shown = [every[name] for name in names]
    # An increase that is not known is drawn at the least that it can be.
    lengths = [slack if own.increase is None else own.increase for own in shown]
    colours = [_IN_ALL if own.members == space.count() else _NOT_IN_ALL for own in shown]
    bars = axes.barh(range(len(shown)), lengths, color=colours)
    axes.bar_label(bars, [increase_text(own, slack) for own in shown], padding=3, fontsize=9)
    axes.set_yticks(range(len(shown)), map(_shortened, names))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=isinstance(slack, int)))
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    part = f" (the first {len(shown)} of {len(every)})" if len(shown) < len(every) else ""
    increase = "added cost" if space._has_costs else "more mistakes"
    axes.set(
        title=f"What each {space._noun} is worth{part}",
        xlabel=f"{increase} of the best rule set without it",
        xlim=(0, 1.2 * max([*lengths, slack]) or 1),  # with room for the longest bar's label
        ylim=(max(1, len(shown)) - 0.4, -0.6),
    )
    meanings = {_IN_ALL: "every member uses it", _NOT_IN_ALL: "some member does without it"}
    keys = [Patch(color=colour, label=meaning) for colour, meaning in meanings.items()]
    axes.figure.legend(handles=keys, loc="outside lower right", ncols=2, frameon=False)


def _tick(value: float, _: object) -> str:
    """Return the label of a tick on an axis."""
    if value >= 1e10:
        return f"{value:.3g}"
    return amount(int(value)) if value == int(value) else f"{value:,.6g}"


def _shortened(name: str) -> str:
    is_long = len(name) > _MAX_NAME_LENGTH
    return printable(name[: _MAX_NAME_LENGTH - 1] + "…" if is_long else name)
