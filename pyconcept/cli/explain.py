"""The command `pyconcept explain`: whether a hypothesis is a member, and what rules it out."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from pyconcept.cli.spaces import add_limit, add_space_options, list_limit, open_space
from pyconcept.write import spaces as text
from pyconcept.write.report import Report

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.tables.dataset import Dataset


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own arguments."""
    parser.add_argument(
        "hypothesis",
        metavar="HYPOTHESIS",
        help="A hypothesis such as '<sunny, ?>', conditions such as 'Sky = sunny AND Wind = weak', "
        "or a rule. With --terms, put OR between several hypotheses.",
    )
    add_limit(parser)
    add_space_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Return the explanation. Its JSON lists every example, however many there are."""
    space = open_space(args, data)
    hypothesis = space._read_member(args.hypothesis)
    explanation = space.explain(hypothesis)
    lines = text.explanation_lines(space, hypothesis, explanation, list_limit(args, text.FEW))
    return Report(list(lines), explanation.to_json())
