"""The beam search of Learn-One-Rule as a tree, in Graphviz's DOT language.

Each column is one level of the search, with its best candidate at the top. An arrow leads from a
rule to a refinement of it, which has one more condition.
"""

from __future__ import annotations

import re
from textwrap import wrap
from typing import Any

from pyconcept.core.result import RuleResult, Scored
from pyconcept.core.text import counted
from pyconcept.write.lattice import dot_text

_MAX_DRAWN = 6  # candidates of a level, unless its beam is wider; raising it makes a larger picture
_LINE_WIDTH = 50  # characters
_RESULT, _IN_BEAM, _DROPPED = "#d5f0d0", "#cfe6ff", "#f5f5f5"


def search_tree_dot(result: RuleResult[Any]) -> str:
    """Return the text of the tree for a result that has a trace."""
    caption = [
        f"Learn-One-Rule, scored by {result.measure}",
        "Blue rules stay in the beam, grey ones are dropped, and the green one is the result.",
    ]
    lines = [
        "digraph search {",
        f"  graph [label={dot_text(caption)}, labelloc=t, fontname=Helvetica, pad=0.2];",
        "  graph [rankdir=LR, nodesep=0.12, ranksep=0.7];",
        '  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11];',
        '  edge [color="#777777", arrowsize=0.6];',
    ]
    for depth, level in enumerate(result.levels):
        drawn = [(k, one) for k, one in enumerate(level) if k < _MAX_DRAWN or one.kept]
        names = [f"r{depth}_{k}" for k, _ in drawn]
        for name, (_, one) in zip(names, drawn, strict=True):
            fill = _RESULT if one.rule == result.rule else _IN_BEAM if one.kept else _DROPPED
            lines.append(f'  {name} [label={dot_text(_label(one))}, fillcolor="{fill}"];')
            if one.parent is not None:
                lines.append(f"  r{depth - 1}_{one.parent}:e -> {name}:w;")
        if rest := len(level) - len(drawn):
            names.append(f"rest{depth}")
            label = dot_text([f"… and {counted(rest, 'more candidate')}"])
            lines.append(f'  {names[-1]} [label={label}, shape=plaintext, style=""];')
        if names:  # invisible arrows keep the level in one column, and in order
            lines.append(f"  {{rank=same; edge [style=invis]; {' -> '.join(names)};}}")
    return "\n".join([*lines, "}", ""])


def _label(one: Scored[Any]) -> list[str]:
    """Return the lines of a candidate's label: its rule, and then its counts and score."""
    rule = one.rule
    parts = re.split(r" (?=(?:AND|THEN) )", str(rule))  # each condition starts a line
    lines = [line for part in parts for line in wrap(part, _LINE_WIDTH)]
    counts = f"right on {rule.correct:,} of {rule.correct + rule.wrong:,}"
    return [*lines, f"{counts}; score {one.score:.3f}"]
