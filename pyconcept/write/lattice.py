"""The lattice from S to G, in Graphviz's DOT language."""

from __future__ import annotations

from textwrap import wrap

from pyconcept.core.row_sets import bitset, members
from pyconcept.errors import printable
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.condition import conjunction
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.write.spaces import title

MAX_DRAWN = 64
_MAX_BOUNDARY = 12
_MAX_CELLS = 10  # with more attributes than this, a node lists its conditions instead
_MAX_LINES = 12
_FILL = {"S": "#cfe6ff", "G": "#ffe2b8", "S = G": "#d5f0d0", "": "#f5f5f5"}


def lattice_dot(space: VersionSpace) -> str:
    """S at the top and G at the bottom; an arrow points to the next more general member."""
    nodes, whole = space.members.head(MAX_DRAWN)
    specific, general = (
        b.head(0 if whole else _MAX_BOUNDARY) for b in (space.specific, space.general)
    )
    caption = [*wrap(title(space), 90), space.size_text()]
    if not whole:
        nodes = list(dict.fromkeys([*specific.items, *general.items]))
        caption[-1] += ": too large to draw, so only the boundaries are shown"
        cut = (name for name, head in (("S", specific), ("G", general)) if not head.complete)
        caption += [f"{name} is cut at {_MAX_BOUNDARY} members" for name in cut]
    elif not nodes:
        caption[-1] = "The version space is empty"
    lines = [
        "digraph version_space {",
        f"  graph [label={_text(caption)}, labelloc=t, fontname=Helvetica, pad=0.2"
        + ("];" if whole else ", rankdir=LR];"),
        '  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11];',
        f'  edge [color="#777777", arrowsize=0.6, style={"solid" if whole else "dashed"}];',
    ]
    for k, node in enumerate(nodes):
        role = " = ".join(n for n, head in (("S", specific), ("G", general)) if node in head.items)
        label = _text(_label(node, f"{role}: " if role else ""))
        lines.append(f'  h{k} [label={label}, fillcolor="{_FILL[role]}"];')
    above = [bitset(j for j, other in enumerate(nodes) if other > node) for node in nodes]
    for k, all_above in enumerate(above):
        next_above = all_above
        for j in members(all_above):
            next_above &= ~above[j]
        lines += [f"  h{k} -> h{j};" for j in members(next_above)]
    return "\n".join([*lines, "}", ""])


def _label(hypothesis: Hypothesis, prefix: str) -> list[str]:
    text = str(hypothesis)
    if len(hypothesis.attributes) > _MAX_CELLS and hypothesis.conditions is not None:
        text = conjunction(hypothesis.conditions)
    return wrap(prefix + text, 60, max_lines=_MAX_LINES, placeholder=" … (cut)")


def _text(lines: list[str]) -> str:
    """A DOT string in which nothing is an escape or an entity."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'
