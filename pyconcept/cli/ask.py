"""`pyconcept ask`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyconcept.cli import inputs
from pyconcept.cli.reporting import reported
from pyconcept.cli.spaces import add_space_options, atoms_in, open_space
from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS, counted, digits, show, show_name
from pyconcept.errors import InputError, Interrupted
from pyconcept.spaces.base import Query, instance_text
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import Table
from pyconcept.write import spaces as text
from pyconcept.write.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
    from pyconcept.write.spaces import AnySpace


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("rows", nargs="?", metavar="ROWS", help="a file of unlabelled rows or atoms to choose from")
    add("--interactive", action="store_true", help="ask until one hypothesis is left")
    add_space_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    rows: Table | list[str] | None = None
    if args.rows and isinstance(data, Dataset):
        rows = inputs.unlabelled(args, args.rows, data.attributes, data.target)
    elif args.rows:
        rows = atoms_in(args.rows)
    if args.interactive and args.terms:
        raise InputError("--interactive is for spaces of conjunctions", "Leave out --terms.")
    space = open_space(args, data)
    if args.interactive:
        if "-" in (args.data, args.rows):
            raise InputError("--interactive reads its answers from standard input", "Name a file.")
        return _interview(replace(space, time_limit=args.time_limit), rows)
    return reported(lambda: space.next_query(rows), lambda query: _report(space, query))


def _report(space: AnySpace | DisjunctiveSpace, query: Query[Any]) -> Report:
    what, limits = "row", ""
    if not isinstance(space.data, Dataset):
        what, limits = "atom", " of known constants"
    elif query.row is None:
        leaves = any(attribute.kind == "taxonomy" for attribute in space.data.attributes)
        what, limits = (
            "instance",
            " of known values" + (" (leaves, in a taxonomy)" if leaves else ""),
        )
    if query.row is None and abs(query.votes_for - query.votes_against) > 1:
        what += limits
    lines = [
        text.title(space),
        ("" if query.row is None else f"Row {query.row + 1}: ") + instance_text(query.instance),
        f"Of {space.size_text()}, {digits(query.votes_for)} cover it and "
        f"{digits(query.votes_against)} do not.",
        f"No {what} splits them more evenly." if query.optimal else "The best found; not proved.",
    ]
    if isinstance(query.instance, dict) and None in query.instance.values():
        lines.append("A ? stands for a missing value, or one that the data does not have.")
    if not query.votes_for * query.votes_against and getattr(space.data, "closed", False):
        lines.append("In a closed world every atom has a label already; see --world open.")
    notes = text.reach_notes(space)
    return Report(lines, query.to_json() | ({"complete": False} if notes else {}), notes)


def _prompt(question: str) -> str | None:
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _label(space: AnySpace, query: Query[Any]) -> bool | None:
    """The user's answer, or None to stop."""
    premise, claim = "", f"{query.instance} true"
    if isinstance(space, VersionSpace):
        pairs = (f"{show_name(name)} = {show(value)}" for name, value in query.instance.items())
        premise = f" If {', '.join(pairs)}:"
        claim = f"{show_name(space.data.target.name)} = {show(space.data.positive)}"
    print(f"{space.size_text()} left.{premise}", file=sys.stderr)
    question = f"  is {claim}? [y/n, q to stop]"
    while (answer := _prompt(question)) is not None and answer.lower() not in ("q", "quit"):
        if answer.lower() in POSITIVE_WORDS | NEGATIVE_WORDS:
            return answer.lower() in POSITIVE_WORDS
    return None


def _interview(space: Any, rows: Table | list[str] | None) -> Report:
    stopped, asked = False, set()
    try:
        while not space.converged:
            query = space.next_query(rows)
            instance = instance_text(query.instance)
            if not query.votes_for or not query.votes_against or instance in asked:
                print("No new instance tells the remaining hypotheses apart.", file=sys.stderr)
                break
            if (label := _label(space, query)) is None:
                break
            space = space.add(query.instance, label)
            asked.add(instance)
    except KeyboardInterrupt:
        stopped = True
    specific, general = space.specific.head(20), space.general.head(20)
    answers = len(asked)
    lines = [*text.labelled("S:", specific), *text.labelled("G:", general)]
    lines.append(f"{space.size_text()} left after {counted(answers, 'answer')}.")
    result = {
        "specific": [h.to_json() for h in specific.items],
        "general": [h.to_json() for h in general.items],
        "complete": specific.complete and general.complete,
        "count": None if text.reach_notes(space) else space.count(),
        "answers": answers,
    }
    if stopped:
        raise Interrupted(Report(lines, result))
    if answers and isinstance(space, VersionSpace):
        print(lines[-1], file=sys.stderr)
        _offer_to_save(space.data)
    return Report(lines, result, text.reach_notes(space))


def _offer_to_save(data: Dataset) -> None:
    while path := _prompt("Save the examples with your answers as (a .concept file; Enter skips):"):
        if (
            os.path.exists(path)
            and (_prompt("It exists. Replace it? [y/n]") or "").lower() not in POSITIVE_WORDS
        ):
            continue
        try:
            write_whole(path, str(data))
        except InputError as error:
            print(error, file=sys.stderr)
        else:
            return
