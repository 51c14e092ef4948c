"""Reading the files that a command names, under the reading options that it was given."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyconcept.cli import arguments
from pyconcept.core.option import declared
from pyconcept.core.text import fold
from pyconcept.errors import InputError, Place, SeveralTargets
from pyconcept.options import ReadOptions
from pyconcept.read.files import load

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.logic.schema import Outcome
    from pyconcept.read.files import Loaded
    from pyconcept.tables.attribute import Attribute
    from pyconcept.tables.table import Table


def add_options(parser: argparse.ArgumentParser, described: bool) -> None:
    """Add the flags that say how to read DATA. Only one command's help has them `described`."""
    summary = "A COLUMN is a name, or a number from 1. COLUMNS have commas between them."
    if not described:
        summary = (
            "Options such as --target COLUMN, --positive CLASS and --ignore COLUMNS say how to "
            "read DATA. `pyconcept check --help` lists them all."
        )
    section = parser.add_argument_group("reading the data", summary)
    arguments.add_flags(section, declared(ReadOptions), described)


def options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the reading options that were given, as keywords."""
    return arguments.given(args, ReadOptions)


def words(args: argparse.Namespace) -> list[str]:
    """Return the reading options that were given, as words of a command line."""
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
    args: argparse.Namespace,
    path: str,
    attributes: Sequence[Attribute],
    classes: Attribute,
    key: str | None = None,
) -> Table:
    """Return a file's rows under known attributes. It needs no class column.

    The column `key`, if one is named, becomes the table's `ids`.
    """
    from pyconcept.read.instances import load_instances

    reading = options(args) | {"target": None}
    return load_instances(path, attributes, classes=classes, key=key, **reading)


def facts(args: argparse.Namespace, program: Program, **overrides: Any) -> Task:
    """Load DATA as the facts that a saved relational program is applied to."""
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
        suggestion = "Relational rules apply to facts such as Mother(mary, ann)."
        raise InputError("this file holds no facts", suggestion, Place(args.data))
    return data


def _check_outcome(args: argparse.Namespace, outcome: Outcome) -> None:
    """Refuse a --target or --positive that contradicts the one which the rules were learned for."""
    column = outcome.labels[0]
    same = fold(args.target or column) in (fold(column), fold(outcome.column))
    if not (same and outcome.is_class(args.positive or outcome.positive)):
        cause = f"the rules are for {column} = {outcome.positive}"
        raise InputError(cause, "Leave out --target and --positive.", Place(args.rules))
