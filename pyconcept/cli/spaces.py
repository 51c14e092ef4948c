"""What `space`, `classify`, `ask` and `explain` share: the options that define a version space."""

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
    from pyconcept.spaces.conjunctions.engine import ConjunctionEngine

# The most rule sets times rows in a search that is suggested. Such a search ends in minutes, even
# if nothing is pruned. Raising it suggests larger searches.
_SURE_PRODUCTS = 4 * 10**12
_FEWEST_ROWS = 4000  # a rule set costs at least as much as it does on this many rows


def add_space_options(parser: ArgumentParser) -> None:
    """Add the flags that define a version space."""
    arguments.add_group(parser, SpaceOptions)


def add_limit(parser: ArgumentParser) -> None:
    """Add `--limit`, the length at which lists are truncated."""
    summary = "Show at most this many items of each list; 0 shows them all."
    parser.add_argument("--limit", type=arguments.count, metavar="N", help=summary)


def list_limit(args: Namespace, default: int) -> int:
    """Return the most items that a list may show, or 0 for no limit."""
    return default if args.limit is None else int(args.limit)


def atoms_in(path: str) -> list[str]:
    """Return the atoms in a file that has one on each line."""
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except (OSError, ValueError):
        raise InputError(
            "the file can't be read", "Name a UTF-8 file of atoms.", Place(path)
        ) from None
    return [line.strip() for line in lines if line.partition("#")[0].strip()]


def open_space(args: Namespace, data: Dataset | Task, *, one_clock: bool = True) -> Any:
    """Return the space that the flags ask for.

    With `one_clock`, the time limit is for all its questions together, and otherwise for each.
    """
    time_limit = args.effort if one_clock else args.time_limit
    options = arguments.for_search(args, SpaceOptions) | {"time_limit": time_limit}
    if not args.terms:
        return api.version_space(data, **options)
    with progress() as show:
        space = api.version_space(data, progress=show, **options)
        bool(space)  # runs the search now, while its progress can be shown
        return space


def near_best_command(args: Namespace, engine: ConjunctionEngine) -> list[str]:
    """Return lines that suggest, for an empty space, a search for rule sets that is sure to end."""
    from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS, THRESHOLDS, Shortlist

    data = engine.data
    if engine.strategy.path:  # under edited programs nothing is sure to end
        return []
    # The settings are tried from the most generous down, and the first affordable one is kept.
    catalog = Shortlist(data, None, Effort(), for_hypotheses=True, cuts=THRESHOLDS)
    limit = tightest(data.bias.max_conditions, MAX_CONDITIONS) or 0
    short = min(1, limit)
    for terms, length in ((3, limit), (2, limit), (3, short), (2, short), (1, short)):
        sets = comb(catalog.conjunction_count(length) + terms - 1, terms)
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
