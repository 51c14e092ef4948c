"""Version spaces of relational data."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.cli.reporting import reported
from pyconcept.errors import InputError
from pyconcept.output.report import Report

_OWN = ("max_conditions", "max_variables")
_TABLES_ONLY = ("trace", "errors", "terms", "stats", "sample", "seed", "plot", "plot_kind", "asp")


def add_options(command: str, parser: ArgumentParser) -> None:
    if command == "space":
        parser.add_argument("--max-variables", type=arguments.positive, metavar="N")
        parser.add_argument("--max-conditions", type=arguments.count, metavar="N")


def refuse_options(args: Namespace) -> None:
    for name in arguments.given(args, *_OWN):
        cause = f"--{name.replace('_', '-')} is for relational data, and this is a table"
        raise InputError(cause, "Leave it out.")


def run(args: Namespace, task: Any) -> Report:
    from pyconcept.output.tasks import space_report

    if args.command != "space":
        raise InputError(f"`{args.command}` is for tables, and this is relational", "Use `space`.")
    api.refuse(task, **arguments.given(args, *_TABLES_ONLY))
    limit = arguments.LIMIT if args.limit is None else args.limit
    return reported(
        lambda: api.version_space(task, **arguments.given(args, *_OWN, "extend", "time_limit")),
        lambda space: space_report(space, limit, args.all),
    )
