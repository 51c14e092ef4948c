"""What `space`, `classify` and `ask` share: the options that define a version space."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments
from pyconcept.errors import InputError, Place
from pyconcept.model.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Task


def add_space_options(parser: ArgumentParser, *, terms: bool) -> None:
    add = parser.add_argument
    add("--errors", type=arguments.errors, metavar="N|min", help="allow this many mistakes")
    if terms:
        add("--terms", type=arguments.positive, metavar="K", help="disjunctions of up to K terms")
    add("--max-nodes", type=arguments.positive, metavar="N", help="the limit on counting")
    add("--max-variables", type=arguments.positive, metavar="N", help="on relations (default: 6)")
    add(
        "--max-conditions", type=arguments.count, metavar="N", help="in a member (on relations, 10)"
    )


def atoms_in(path: str) -> list[str]:
    """The atoms of a file, one a line."""
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except (OSError, ValueError):
        raise InputError(
            "the file can't be read", "Name a UTF-8 file of atoms.", Place(path)
        ) from None
    return [line.strip() for line in lines if line.partition("#")[0].strip()]


def open_space(args: Namespace, data: Dataset | Task) -> Any:
    """The space that the options ask for, with one clock for all its questions."""
    limits = ("max_nodes", "max_conditions", "max_variables")
    options = arguments.given(args, "positive", "errors", "terms", "extend", "asp", *limits)
    return api.version_space(data, time_limit=args.effort, **options)
