"""The command `pyconcept classify`: the verdict of a version space on each of some instances."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyconcept.cli import inputs
from pyconcept.cli.spaces import add_space_options, atoms_in, open_space
from pyconcept.core.text import counted
from pyconcept.errors import Interrupted, LimitError
from pyconcept.read.instances import parse_instance
from pyconcept.spaces.base import Verdict
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow, show_row
from pyconcept.write.report import Report, aligned

if TYPE_CHECKING:
    from pyconcept.logic import Task


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own arguments."""
    summary = "an instance such as '<sunny, warm>' or 'Daughter(ann, mary)', or a file of them"
    parser.add_argument("instances", nargs="+", metavar="INSTANCE", help=summary)
    add_space_options(parser)


def _is_value(text: str, attribute: Attribute) -> bool:
    """Return whether a word is a value. Any other is more likely the name of a missing file."""
    if attribute.numeric:
        return attribute.printed(text) is not None
    return attribute.read(text) in attribute.index


def _instances(args: Namespace, data: Dataset | Task) -> Iterator[TableRow | str]:
    """Yield the instances that the arguments spell, or that the files which they name hold."""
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
    """Return the verdicts. If a limit or Ctrl-C stops the work, those that are done are given."""
    rows, space = list(_instances(args, data)), open_space(args, data)
    names = [row if isinstance(row, str) else show_row(row) for row in rows]
    # The notes of a space of clauses are about its lists, on which verdicts do not depend.
    notes = space.notes if isinstance(data, Dataset) else []
    verdicts: list[Verdict] = []
    try:
        for verdict in space.verdicts(rows):
            verdicts.append(verdict)
            args.effort.check()
    except LimitError as error:
        if not verdicts:
            raise
        notes.append(f"Stopped: {error.cause}. {error.mend}")
    except KeyboardInterrupt:
        raise Interrupted(_report(args, names, verdicts, notes) if verdicts else None) from None
    return _report(args, names, verdicts, notes)


def _report(args: Namespace, names: list[str], verdicts: list[Verdict], notes: list[str]) -> Report:
    """Return the report on the first instances, for which there are verdicts."""
    if len(verdicts) < len(names):
        notes.append(f"The list is cut: {len(verdicts):,} of {len(names):,} were classified.")
    if any(verdict.votes_for is None for verdict in verdicts):
        notes.append("The members were too many to count, so there are verdicts but no votes.")
    lines = aligned(zip(names, map(str, verdicts), strict=False), "")
    results: dict[str, object] = {
        "results": [verdict.to_json() for verdict in verdicts],
        "complete": len(verdicts) == len(names),
    }
    if args.terms and verdicts:
        split = sum(verdict.verdict == "undecided" for verdict in verdicts)
        results["disagreement"] = share = split / len(verdicts)
        rows_seen = f"{split:,} of {counted(len(verdicts), 'row')} ({share:.1%})"
        lines += [f"The members disagree on {rows_seen}."] if len(names) > 1 else []
    return Report(lines, results, notes)
