"""The command `pyconcept classify`: the verdict of a version space on each of some instances.

A few short instances that were typed are printed beside their verdicts. The rows of a file, or of a
wide table, are printed as a table of verdicts, with a summary of how far the members disagree.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept import api
from pyconcept.cli import inputs
from pyconcept.cli.spaces import add_limit, add_space_options, atoms_in, open_space
from pyconcept.core.text import Json, counted, digits
from pyconcept.errors import InputError, Interrupted, LimitError, printable
from pyconcept.read.instances import parse_instance
from pyconcept.spaces.answers import MAX_CELLS, ExplainedVerdict, Verdict
from pyconcept.spaces.listing import and_more
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow, show_row
from pyconcept.write.report import Report, aligned

if TYPE_CHECKING:
    from pyconcept.logic import Task

_REAL_DISSENT = 0.1  # a split is real if more than this share of the votes is on the smaller side


class _Instance(NamedTuple):
    """An instance to classify."""

    values: TableRow | str  # a row, or the text of an atom
    is_typed: bool  # whether it was on the command line, and not in a file
    identifier: str = ""  # its cell in the column that --id names


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own arguments."""
    add = parser.add_argument
    summary = "An instance such as '<sunny, warm>' or 'Daughter(ann, mary)', or a file of them."
    add("instances", nargs="+", metavar="INSTANCE", help=summary)
    summary = "Show a simplest member on each side, and the examples that force a verdict."
    add("--why", action="store_true", help=summary)
    add("--id", metavar="COLUMN", help="Copy this column of the instances' file into the output.")
    add_limit(parser)
    add_space_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Return the verdicts. If a limit or Ctrl-C stops the work, those that are done are given."""
    instances = list(_instances(args, data))
    space = open_space(args, data)
    # The notes of a space of clauses are about its lists, on which verdicts do not depend.
    notes = space.notes if isinstance(data, Dataset) else []
    verdicts: list[Verdict] = []
    try:
        for verdict in space.verdicts([one.values for one in instances], why=args.why):
            verdicts.append(verdict)
            args.effort.check()
    except LimitError as error:
        if not verdicts:
            raise
        notes.append(f"Stopped: {error.cause}. {error.mend}")
    except KeyboardInterrupt:
        raise Interrupted(_report(args, instances, verdicts, notes) if verdicts else None) from None
    return _report(args, instances, verdicts, notes)


def _instances(args: Namespace, data: Dataset | Task) -> Iterator[_Instance]:
    """Yield the instances that the arguments spell, or that the files which they name hold."""
    if not isinstance(data, Dataset):
        api.refuse(data, id=args.id)
        for given in args.instances:
            if os.path.isfile(given):
                yield from (_Instance(atom, False) for atom in atoms_in(given))
            else:
                yield _Instance(given, True)
        return
    for given in args.instances:
        if not _is_typed(given, data.attributes):
            table = inputs.unlabelled(args, given, data.attributes, data.target, key=args.id)
            identifiers = table.ids[1] if table.ids else [""] * table.size
            for row, identifier in zip(table.rows(), identifiers, strict=True):
                yield _Instance(row, False, identifier)
        elif args.id:
            raise InputError("--id names a column of a file", "Leave it out, or name a file.")
        else:
            yield _Instance(parse_instance(given, data.attributes), True)


def _is_typed(given: str, attributes: Sequence[Attribute]) -> bool:
    """Return whether an argument spells an instance. Any other is taken for the name of a file."""
    if os.path.exists(given):
        return False
    if "," in given or given.lstrip().startswith(("<", "⟨", "〈")):
        return True
    if len(attributes) != 1:
        return False
    (only,) = attributes
    return only.printed(given) is not None if only.numeric else only.read(given) in only.index


def _report(
    args: Namespace, instances: list[_Instance], verdicts: list[Verdict], notes: list[str]
) -> Report:
    """Return the report on the first instances, for which there are verdicts."""
    is_complete = len(verdicts) == len(instances)
    if not is_complete:
        notes.append(f"Only {len(verdicts):,} of the {len(instances):,} instances were classified.")
    if any(verdict.votes_for is None for verdict in verdicts):
        notes.append("The members were too many to count, so there are verdicts but no votes.")
    results = [verdict.to_json() for verdict in verdicts]
    if args.id:
        pairs = zip(instances, results, strict=False)
        results = [{"id": instance.identifier} | result for instance, result in pairs]
    shares = _disagreement(verdicts)
    answer = {"results": results, "complete": is_complete} | shares
    if args.json:
        return Report([], answer, notes)

    shown = verdicts[: args.limit or None]
    is_table = any(map(_needs_table, instances))
    lines = list(_table(args.id, instances, shown) if is_table else _list(instances, shown))
    if len(shown) < len(verdicts):
        lines.append(and_more(len(verdicts) - len(shown)))
    if len(verdicts) > 1 and (args.terms or not all(one.is_typed for one in instances)):
        lines += _summary(verdicts, "atom" if isinstance(instances[0].values, str) else "row")
    return Report(lines, answer, notes)


def _needs_table(instance: _Instance) -> bool:
    """Return whether an instance is a row from a file, or too wide to print beside a verdict."""
    is_row = not isinstance(instance.values, str)
    return is_row and (not instance.is_typed or len(instance.values) > MAX_CELLS)


def _list(instances: list[_Instance], verdicts: list[Verdict]) -> Iterator[str]:
    """Yield each instance beside its verdict."""
    names = (row if isinstance(row, str) else show_row(row) for row, _, _ in instances)
    first_lines = (str(verdict).partition("\n")[0] for verdict in verdicts)  # without the reasons
    return _with_reasons(aligned(zip(names, first_lines, strict=False), ""), verdicts)


def _table(id_name: str | None, instances: list[_Instance], verdicts: list[Verdict]) -> list[str]:
    """Return a table with a row for each verdict. A remark on a verdict becomes a footnote."""
    rows = [["Row", *([printable(id_name)] if id_name else []), "Verdict", "For", "Against"]]
    marks: dict[Json, str] = {}
    for number, (instance, verdict) in enumerate(zip(instances, verdicts, strict=False), 1):
        remark = verdict.to_json().get("remark")
        mark = marks.setdefault(remark, " " + "*" * (len(marks) + 1)) if remark else ""
        votes = ["?" if count is None else digits(count) for count in verdict[1:]]
        identifier = [printable(instance.identifier)] if id_name else []
        rows.append([str(number), *identifier, verdict.verdict + mark, *votes])
    header, *lines = aligned(rows, "")
    footnotes = (f"{mark.strip()} {remark}" for remark, mark in marks.items())
    return [header, *_with_reasons(lines, verdicts), *footnotes]


def _with_reasons(lines: list[str], verdicts: list[Verdict]) -> Iterator[str]:
    """Yield each verdict's line, with any reasons below it."""
    for line, verdict in zip(lines, verdicts, strict=True):
        yield line
        if isinstance(verdict, ExplainedVerdict):
            yield from (f"  {reason}" for reason in verdict.reasons())


def _splits(verdicts: list[Verdict]) -> tuple[int, int | None]:
    """Return how many verdicts are undecided, and how many are real splits, if that is known."""
    undecided = [verdict.dissent for verdict in verdicts if verdict.verdict == "undecided"]
    known = [dissent for dissent in undecided if dissent is not None]
    real = sum(dissent > _REAL_DISSENT for dissent in known)
    return len(undecided), real if len(known) == len(undecided) else None


def _disagreement(verdicts: list[Verdict]) -> dict[str, Json]:
    """Return the JSON for the shares of the verdicts that are undecided, and are real splits."""
    (undecided, real), total = _splits(verdicts), max(1, len(verdicts))
    return {"disagreement": undecided / total, "real_split": real and real / total}


def _summary(verdicts: list[Verdict], noun: str) -> list[str]:
    """Return sentences that say how often, and how evenly, the members disagree."""
    (undecided, real), total = _splits(verdicts), len(verdicts)
    share = f"{undecided:,} of {counted(total, noun)} ({undecided / total:.1%})"
    lines = [f"The members disagree on {share}."]
    if undecided and real is not None:
        share = f"{counted(real, noun)} ({real / total:.1%})"
        lines.append(f"Over {_REAL_DISSENT:.0%} of the members dissent on {share}.")
    return lines
