"""What `space`, `classify` and `ask` share: the options that define a version space."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyconcept import api
from pyconcept.cli import arguments, inputs
from pyconcept.cli.progress import progress
from pyconcept.core.effort import Effort, tightest
from pyconcept.errors import InputError, Place, printable
from pyconcept.options import SpaceOptions
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.logic import Task
    from pyconcept.spaces.conjunctions.space import VersionSpace

_SURE_PRODUCTS = 4 * 10**12  # rule sets times rows that end in minutes, even with no pruning
_FEWEST_ROWS = 4000  # a rule set costs at least as much as so many


def add_space_options(parser: ArgumentParser) -> None:
    arguments.add_group(parser, SpaceOptions)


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
    options = arguments.for_search(args, SpaceOptions) | {"time_limit": args.effort}
    if not args.terms:
        return api.version_space(data, **options)
    with progress() as show:
        space = api.version_space(data, progress=show, **options)
        bool(space)  # the search, while its progress can be shown
        return space


def near_best_command(args: Namespace, space: VersionSpace) -> list[str]:
    """For an empty space: a command whose space is not, and that is sure to finish."""
    from pyconcept.tables.candidates.quantiles import CUTS, MAX_CONDITIONS, QuantileCatalog

    data = space.data
    if not space.strategy.is_shipped:
        return []
    catalog = QuantileCatalog(data, None, Effort(), CUTS, inclusive=True)
    limit = tightest(data.bias.max_conditions, MAX_CONDITIONS) or 0
    short = min(1, limit)
    for terms, length in ((3, limit), (2, limit), (3, short), (2, short), (1, short)):
        sets = comb(catalog.conjunctions(length) + terms - 1, terms)
        if sets * max(data.size, _FEWEST_ROWS) <= _SURE_PRODUCTS:
            break
    words = ["pyconcept", "space", args.data, *inputs.words(args)]
    words += ["--extend", args.extend] if args.extend else []
    words += ["--terms", str(terms), "--errors", "min+1%"]
    if length != MAX_CONDITIONS or data.bias.max_conditions not in (None, length):
        words += ["--max-conditions", str(length)]
    return [
        "For every small rule set that is nearly the best:",
        f"  {printable(shlex.join(words))}",
    ]
