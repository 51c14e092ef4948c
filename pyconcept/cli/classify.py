"""`pyconcept classify`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyconcept.cli import inputs
from pyconcept.cli.spaces import add_space_options, atoms_in, open_space
from pyconcept.core.effort import keeping
from pyconcept.core.text import counted
from pyconcept.read.instances import parse_instance
from pyconcept.spaces.base import Verdict
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow, show_row
from pyconcept.write.report import Report, aligned
from pyconcept.write.spaces import reach_notes

if TYPE_CHECKING:
    from pyconcept.logic import Task


def add_options(parser: ArgumentParser) -> None:
    summary = "an instance such as '<sunny, warm>' or 'Daughter(ann, mary)', or a file of them"
    parser.add_argument("instances", nargs="+", metavar="INSTANCE", help=summary)
    add_space_options(parser)


def _is_value(text: str, attribute: Attribute) -> bool:
    """Other words are more likely the name of a file that is not there."""
    if attribute.numeric:
        return attribute.printed(text) is not None
    return attribute.read(text) in attribute.index


def _instances(args: Namespace, data: Dataset | Task) -> Iterator[TableRow | str]:
    for given in args.instances:
        if not isinstance(data, Dataset):
            yield from atoms_in(given) if os.path.isfile(given) else [given]
            continue
        is_text = "," in given or given.lstrip().startswith(("<", "⟨", "〈"))
        is_text |= len(data.attributes) == 1 and _is_value(given, data.attributes[0])
        if is_text and not os.path.exists(given):
            yield parse_instance(given, data.attributes)
        else:
            yield from inputs.unlabelled(args, given, data.attributes, data.target).rows()


def run(args: Namespace, data: Dataset | Task) -> Report:
    rows, space = list(_instances(args, data)), open_space(args, data)
    names = [row if isinstance(row, str) else show_row(row) for row in rows]
    verdicts: list[Verdict] = []

    def report() -> Report | None:
        notes = reach_notes(space)
        if len(verdicts) < len(rows):
            notes.append(f"The list is cut: {len(verdicts):,} of {len(rows):,} were classified.")
        if any(verdict.votes_for is None for verdict in verdicts):
            notes.append("The members were too many to count, so there are verdicts but no votes.")
        lines = aligned(zip(names, map(str, verdicts), strict=False), "")
        results: dict[str, object] = {
            "results": [v.to_json() for v in verdicts],
            "complete": len(verdicts) == len(rows) and not reach_notes(space),
        }
        if args.terms and verdicts:
            split = sum(verdict.verdict == "undecided" for verdict in verdicts)
            results["disagreement"] = share = split / len(verdicts)
            rows_seen = f"{split:,} of {counted(len(verdicts), 'row')} ({share:.1%})"
            lines += [f"The members disagree on {rows_seen}."] if rows[1:] else []
        return Report(lines, results, notes) if verdicts or not rows else None

    with keeping(report):
        for verdict in space.verdicts(rows):
            verdicts.append(verdict)
            args.effort.check()
    finished = report()
    assert finished is not None
    return finished
