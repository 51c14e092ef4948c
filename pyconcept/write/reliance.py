"""A space of rule sets as two charts: its members by mistakes, and the attributes they rely on."""

from __future__ import annotations

from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import InputError, printable
from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
from pyconcept.write.charts import chart

_MAX_ATTRIBUTES = 25
_NEEDED, _OPTIONAL = "#b45309", "#2563eb"
_LOGARITHMIC = 100  # the ratio of counts from which the scale is


def draw_reliance(space: DisjunctiveSpace, file_format: str) -> bytes:
    if file_format == "dot":
        raise InputError("rule sets are drawn as a chart", "Name an .svg, .png or .pdf file.")
    shown = min(len(space.reliance()), _MAX_ATTRIBUTES)
    return chart(partial(_draw, space), (10, max(3.6, 1.6 + 0.26 * shown)), file_format)


def _draw(space: DisjunctiveSpace, figure: Figure) -> None:
    data = space.data
    mistakes = f"at most {counted(space.errors, 'mistake')} on {counted(data.size, 'row')}"
    concept = f"{show_name(data.target.name)} = {show(data.positive)}"
    figure.suptitle(f"{concept}: {space.size_text()} with {mistakes}")
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    _by_mistakes(space, left)
    _by_attribute(space, right)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)


def _by_mistakes(space: DisjunctiveSpace, axes: Axes) -> None:
    counts = {mistakes: float(count) for mistakes, count in space.by_errors.items()}
    steep = max(counts.values()) >= _LOGARITHMIC * min(counts.values())
    width = 0.8 if max(counts) - min(counts) < 40 else 1
    axes.bar(list(counts), list(counts.values()), width, color=_OPTIONAL, log=steep)
    axes.set(xlabel="mistakes", ylabel="members", title="Members by mistakes")
    axes.set_xlim(min(counts) - 1, space.errors + 1 if space.errors < space.data.size else None)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if steep:
        axes.set_ylim(bottom=0.5)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))


def _by_attribute(space: DisjunctiveSpace, axes: Axes) -> None:
    every, total = (
        sorted(space.reliance().items(), key=lambda pair: -pair[1].members),
        space.count(),
    )
    shown = every[:_MAX_ATTRIBUTES]
    colours = [_NEEDED if own.least_without is None else _OPTIONAL for _, own in shown]
    bars = axes.barh(
        range(len(shown)), [100 * own.members / total for _, own in shown], color=colours
    )
    costs = [
        "in all" if own.least_without is None else f"+{own.least_without - (space.least or 0)}"
        for _, own in shown
    ]
    axes.bar_label(bars, costs, padding=3, fontsize=9)
    names = [printable(name if len(name) <= 32 else name[:31] + "…") for name, _ in shown]
    axes.set_yticks(range(len(shown)), names)
    axes.set_xticks(range(0, 101, 25))
    cut = f" (the first {len(shown)} of {len(every)})" if len(shown) < len(every) else ""
    label = "% of members that use it; +N: more mistakes without it"
    axes.set(xlim=(0, 112), ylim=(len(shown) - 0.4, -0.6), xlabel=label, title=f"Reliance{cut}")
