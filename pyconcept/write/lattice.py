"""The members of a version space as a Hasse diagram, in Graphviz's DOT language.

S is at the top and G at the bottom, and each arrow leads to a member that is one step more general.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from pyconcept.core.row_sets import bitset, members
from pyconcept.core.text import counted
from pyconcept.errors import printable
from pyconcept.spaces.answers import readable
from pyconcept.spaces.conjunctions.space import VersionSpace, engine_of
from pyconcept.spaces.listing import Listing
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.write.spaces import heading, is_grouped

if TYPE_CHECKING:
    from pyconcept.write.spaces import AnySpace

# Raising any of these shows more, in a larger picture.
MAX_DRAWN = 64  # members; of a larger space only the boundaries are drawn
_MAX_BOUNDARY = 12  # members of each boundary, in that case
_MAX_LINES = 12  # of a node's label

_FILL = {"S": "#cfe6ff", "G": "#ffe2b8", "S = G": "#d5f0d0", "": "#f5f5f5"}


def lattice_dot(space: AnySpace) -> str:
    """Return the text of a space's lattice."""
    listed: Listing[Any] = space.members
    # On numbers these are not the midway hypotheses of `space.members`, which lack S and G.
    listed = engine_of(space).listing("members") if isinstance(space, VersionSpace) else listed
    nodes, whole = listed.head(MAX_DRAWN)
    specific, general = (
        boundary.head(0 if whole else _MAX_BOUNDARY) for boundary in (space.specific, space.general)
    )
    title, *limits = heading(space)
    caption = [*wrap(title, 90), *limits, space.size_text()]
    if whole and is_grouped(space):
        caption[-1] += ", drawn with bounds at the examples' values"
    if whole and not isinstance(space, VersionSpace):
        nodes = _without_equivalents(nodes)
        caption[-1] += "; of rules that mean the same, only the shortest is drawn"
    if not whole:
        nodes = list(dict.fromkeys([*specific.items, *general.items]))
        caption[-1] += ": too large to draw, so only the boundaries are shown"
        heads = {"S": specific, "G": general}
        partial = {name: len(head.items) for name, head in heads.items() if not head.complete}
        caption += [f"{name} is cut at {counted(n, 'member')}" for name, n in partial.items()]
    elif not nodes:
        caption[-1] = "The version space is empty"
    lines = [
        "digraph version_space {",
        f"  graph [label={dot_text(caption)}, labelloc=t, fontname=Helvetica, pad=0.2"
        + ("];" if whole else ", rankdir=LR];"),
        '  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11];',
        f'  edge [color="#777777", arrowsize=0.6, style={"solid" if whole else "dashed"}];',
    ]
    for k, node in enumerate(nodes):
        role = " = ".join(n for n, head in (("S", specific), ("G", general)) if node in head.items)
        label = dot_text(_label(node, f"{role}: " if role else ""))
        lines.append(f'  h{k} [label={label}, fillcolor="{_FILL[role]}"];')
    lines += [f"  h{tail} -> h{head};" for tail, head in _direct_steps(nodes)]
    return "\n".join([*lines, "}", ""])


def _without_equivalents(rules: Sequence[Any]) -> list[Any]:
    """Return only the first of any relational rules that subsume each other."""
    return [r for k, r in enumerate(rules) if not any(r >= one >= r for one in rules[:k])]


def _direct_steps(nodes: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """Yield the positions of each node and of a more general one with no other between them."""
    above = [
        bitset(j for j, one in enumerate(nodes) if one >= node and not node >= one)
        for node in nodes
    ]
    for k, all_above in enumerate(above):
        next_above = all_above
        for j in members(all_above):
            next_above &= ~above[j]
        yield from ((k, j) for j in members(next_above))


def _label(member: object, prefix: str) -> list[str]:
    """Return the lines of a node's label."""
    width = 60 if isinstance(member, Hypothesis) else 32  # relational rules are long
    return wrap(prefix + readable(member), width, max_lines=_MAX_LINES, placeholder=" … (cut)")


def dot_text(lines: list[str]) -> str:
    """Return a DOT string in which nothing is an escape or an entity."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'
