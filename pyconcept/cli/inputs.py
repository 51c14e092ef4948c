"""The options of every command that reads data."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.cli.arguments import count
from pyconcept.core.text import fold
from pyconcept.errors import InputError, Place, SeveralTargets
from pyconcept.read.files import load
from pyconcept.read.options import DATE_ORDERS, WORLDS, Options

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.logic.schema import Outcome
    from pyconcept.read.files import Loaded
    from pyconcept.tables.attribute import Attribute
    from pyconcept.tables.table import Table


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading the data", "A COLUMN is a name, or a number from 1. COLUMNS have commas between."
    ).add_argument
    add(
        "--target",
        metavar="COLUMN",
        help="the classes (default: the last; a database: TABLE.COLUMN)",
    )
    add("--positive", metavar="CLASS", help="the positive class (default: yes, true, +, 1, …)")
    lists = {
        "--ignore": "leave these columns out",
        "--nominal": "their numbers are only codes; `all` for every column",
        "--keep": "use them as they stand: identifiers, and values that differ in case",
    }
    for name, meaning in lists.items():
        add(name, metavar="COLUMNS", action="append", help=meaning)
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the columns")
    add("--skip", metavar="N", type=count, help="pass over N lines above the table")
    add("--separator", metavar="MARK", help="a character, or comma, semicolon, tab, bar or space")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark: . or ,")
    add("--dates", choices=DATE_ORDERS, help="how to read a date such as 01/04/2014")
    add("--sheet", metavar="NAME", help="the sheet of an .xlsx file (default: the first)")
    add("--encoding", metavar="NAME", help="the file's encoding (default: UTF-8)")
    add("--triples", action="store_true", default=None, help="a graph: subject, relation, object")
    add("--world", choices=WORLDS, help="negative: no unlisted atom, all, or a known subject's")
    features = {
        "--constants": "name constants",
        "--inequality": "say x != y",
        "--numbers": "compare numbers",
        "--observed": "use the target's known facts",
    }
    for name, meaning in features.items():
        add(name, action=argparse.BooleanOptionalAction, help=f"relations: let rules {meaning}")


def options(args: argparse.Namespace) -> dict[str, Any]:
    """The reading options that were given, as keywords."""
    given = {name: getattr(args, name) for name in Options._fields}
    return {name: value for name, value in given.items() if value is not None}


def words(args: argparse.Namespace) -> list[str]:
    """The same options, as they are typed."""
    typed = []
    for name, given in options(args).items():
        flag = name.replace("_", "-")
        if isinstance(given, bool):
            typed.append(f"--{flag}" if given else f"--no-{flag}")
            continue
        for value in map(str, given if isinstance(given, list) else [given]):
            typed += [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]
    return typed


def read(args: argparse.Namespace, path: str) -> Loaded:
    """Load a file. The options describe DATA, so they don't apply to a file of RULES."""
    if path is getattr(args, "rules", None):
        return load(path, rules=True)
    return load(path, **options(args))


def unlabelled(
    args: argparse.Namespace, path: str, attributes: Sequence[Attribute], classes: Attribute
) -> Table:
    """A file's rows under known attributes. It needs no class column, whatever --target says."""
    from pyconcept.read.instances import load_instances

    return load_instances(path, attributes, classes=classes, **options(args) | {"target": None})


def facts(args: argparse.Namespace, program: Program, **overrides: Any) -> Task:
    """The data that a saved program is applied to."""
    from pyconcept.logic import Task

    if program.schema.outcome:  # the rules know their column, and new rows may have no class yet
        _check_outcome(args, program.schema.outcome)
        overrides |= {"target": "", "positive": None}
    if program.observed:
        overrides["observed"] = True
    try:
        data = load(args.data, **options(args) | overrides)
    except SeveralTargets:
        if program.target is None or args.data == "-":  # standard input can be read only once
            raise
        overrides["target"] = program.target[0]
        data = load(args.data, **options(args) | overrides)
    if not isinstance(data, Task):
        mend = "Relational rules apply to facts such as Mother(mary, ann)."
        raise InputError("this file holds no facts", mend, Place(args.data))
    return data


def _check_outcome(args: argparse.Namespace, outcome: Outcome) -> None:
    column = outcome.labels[0]
    same = fold(args.target or column) in (fold(column), fold(outcome.column))
    if not (same and outcome.is_class(args.positive or outcome.positive)):
        cause = f"the rules are for {column} = {outcome.positive}"
        raise InputError(cause, "Leave out --target and --positive.", Place(args.rules))
