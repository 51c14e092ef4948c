"""The command `pyconcept ask`: the instance whose label would teach a version space the most.

With `--interactive` it asks the user for that label, adds the example, and goes on.
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any, cast

from pyconcept.cli import inputs
from pyconcept.cli.reporting import reported
from pyconcept.cli.spaces import add_space_options, atoms_in, open_space
from pyconcept.core.text import NEGATIVE_WORDS, POSITIVE_WORDS, counted, show, show_name
from pyconcept.errors import InputError, Interrupted
from pyconcept.spaces.answers import Query, instance_text, labelled
from pyconcept.spaces.conjunctions.space import VersionSpace
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import Table
from pyconcept.write import spaces as text
from pyconcept.write.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.spaces.clauses.space import ClauseSpace
    from pyconcept.spaces.rule_sets.space import DisjunctiveSpace
    from pyconcept.write.spaces import AnySpace


_SHOWN = 20  # members of each boundary, at the end of an interview


def add_options(parser: ArgumentParser) -> None:
    """Add the command's own arguments."""
    add = parser.add_argument
    summary = "A file of unlabelled rows or atoms to choose from. By default, any may be chosen."
    add("rows", nargs="?", metavar="ROWS", help=summary)
    add("--interactive", action="store_true", help="Ask for labels until one hypothesis is left.")
    add_space_options(parser)


def run(args: Namespace, data: Dataset | Task) -> Report:
    """Return the best query or, after an interview, the space that is left."""
    rows: Table | list[str] | None = None
    if args.rows and isinstance(data, Dataset):
        rows = inputs.unlabelled(args, args.rows, data.attributes, data.target)
    elif args.rows:
        rows = atoms_in(args.rows)
    if args.interactive and args.terms:
        raise InputError("--interactive is for spaces of conjunctions", "Leave out --terms.")
    if args.interactive and "-" in (args.data, args.rows):
        raise InputError("--interactive reads its answers from standard input", "Name a file.")
    space = open_space(args, data, one_clock=not args.interactive)
    if args.interactive:
        return _interview(space, rows)
    return reported(lambda: space.next_query(rows), lambda query: _report(space, query))


def _report(space: AnySpace | DisjunctiveSpace, query: Query[Any]) -> Report:
    """Return the report on one query."""
    if isinstance(space.data, Dataset):
        voters = space.size_text()
        is_complete = True
        notes = space.notes
    else:  # on relations, only the shorter members may have voted
        voters, is_complete, notes = space._voters_summary()
    if isinstance(space, VersionSpace) and text.is_grouped(space):
        total = counted(query.votes_for + query.votes_against, "hypothesis", "hypotheses")
        voters = f"{total} with bounds at the examples' values"
    proof = f"No {_rivals(space, query)} splits them more evenly."
    lines = [
        *text.heading(space),
        ("" if query.row is None else f"Row {query.row + 1}: ") + instance_text(query.instance),
        f"Of {voters}, {counted(query.votes_for, 'covers', 'cover')} it and "
        f"{counted(query.votes_against, 'does', 'do')} not.",
        proof if query.optimal else "The best found; not proved.",
    ]
    if isinstance(query.instance, dict) and None in query.instance.values():
        lines.append("A ? stands for a missing value, or one that the data does not have.")
    if not _splits(query) and getattr(space.data, "world", "") == "closed":
        lines.append("In a closed world every atom has a label already; see --world open.")
    truncated = {} if is_complete else {"complete": False}
    return Report(lines, query.to_json() | truncated, notes)


def _rivals(space: AnySpace | DisjunctiveSpace, query: Query[Any]) -> str:
    """Return the words for what a query was compared with."""
    if query.row is not None:
        return "row" if isinstance(space.data, Dataset) else "atom"
    halves = abs(query.votes_for - query.votes_against) <= 1  # then nothing at all can beat it
    if not isinstance(space.data, Dataset):
        return "atom" if halves else "atom of known constants"
    if halves:
        return "instance"
    has_taxonomy = any(attribute.kind == "taxonomy" for attribute in space.data.attributes)
    return "instance of known values" + (" (leaves, in a taxonomy)" if has_taxonomy else "")


def _splits(query: Query[Any]) -> bool:
    """Return whether the members disagree on a query, so that its label would teach something."""
    return query.votes_for > 0 and query.votes_against > 0


def _is_complete(space: object) -> bool:
    """Return False only for a space of clauses whose members are too many to list."""
    return bool(getattr(space, "complete", True))


def _prompt(question: str) -> str | None:
    """Return the user's answer to a question, or None at the end of the input."""
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _label(space: AnySpace, query: Query[Any]) -> bool | None:
    """Return the label that the user gives to a query, or None if they want to stop."""
    premise, claim = "", f"{query.instance} true"
    if isinstance(space, VersionSpace):
        pairs = (f"{show_name(name)} = {show(value)}" for name, value in query.instance.items())
        premise = f" If {', '.join(pairs)}:"
        claim = f"{show_name(space.data.target.name)} = {show(space.data.positive)}"
    left = space.size_text() if premise else cast("ClauseSpace", space)._voters_summary().size_text
    print(f"{left} left.{premise}", file=sys.stderr)
    question = f"  is {claim}? [y/n, q to stop]"
    while (answer := _prompt(question)) is not None and answer.lower() not in ("q", "quit"):
        if answer.lower() in POSITIVE_WORDS | NEGATIVE_WORDS:
            return answer.lower() in POSITIVE_WORDS
    return None


def _interview(space: Any, rows: Table | list[str] | None) -> Report:
    """Ask until one hypothesis is left or the user stops, and return the report on what is left."""
    stopped = False
    asked = set()
    try:
        while not space.converged:
            query = space.next_query(rows)
            instance = instance_text(query.instance)
            if not _splits(query) or instance in asked:
                print("No new instance tells the remaining hypotheses apart.", file=sys.stderr)
                break
            if (label := _label(space, query)) is None:
                break
            space = space.add(query.instance, label)
            asked.add(instance)
    except KeyboardInterrupt:
        stopped = True
    specific = space.specific.head(_SHOWN)
    general = space.general.head(_SHOWN)
    answers = len(asked)
    lines = [*labelled("S:", specific), *labelled("G:", general)]
    lines.append(f"{space.size_text()} left after {counted(answers, 'answer')}.")
    result = {
        "specific": [h.to_json() for h in specific.items],
        "general": [h.to_json() for h in general.items],
        "complete": specific.complete and general.complete,
        "count": space.count() if _is_complete(space) else None,
        "answers": answers,
    }
    if stopped:
        raise Interrupted(Report(lines, result))
    if answers and isinstance(space, VersionSpace):
        print(lines[-1], file=sys.stderr)
        _offer_to_save(space.data)
    return Report(lines, result, space.notes)


def _offer_to_save(data: Dataset) -> None:
    """Ask for a file name until the examples are saved, or the user declines."""
    while path := _prompt("Save the examples with your answers as (a .concept file; Enter skips):"):
        if os.path.exists(path):
            answer = _prompt("It exists. Replace it? [y/n]") or ""
            if answer.lower() not in POSITIVE_WORDS:
                continue
        try:
            write_whole(path, str(data))
        except InputError as error:
            print(error, file=sys.stderr)
        else:
            return
