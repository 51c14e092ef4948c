"""The public entry points for reading: `load`, `parse` and `from_frame`.

Each checks its options and hands the input to the right reader: `prolog/` for a task in Prolog,
`databases/` for an SQLite file, `tables/frames.py` for a data frame, and `contents.py` for any
other file or text. The readers are imported only when needed, which keeps start-up short.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack

from pyconcept.core.option import changed, checked, takes
from pyconcept.errors import InputError, Place, option
from pyconcept.options import ClauseFeatures, FrameOptions, ReadOptions
from pyconcept.read.options import reading_options

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.tables.dataset import Dataset
    from pyconcept.tables.rule_list import RuleList

Loaded: TypeAlias = "Dataset | RuleList | Task | Program"
_SQLITE = b"SQLite format 3\0"  # how each of its files begins
_PROLOG_SUFFIXES = (".b", ".pl", ".las", ".lp")


@takes(ReadOptions)
def load(
    path: str | os.PathLike[str], *, rules: bool = False, **options: Unpack[ReadOptions]
) -> Loaded:
    """Read examples or rules from a file.

    Parameters
    ----------
    path : str or path
        A `.concept` file, a table, an RDF graph, an SQLite database, a folder in Popper's format,
        Aleph's `NAME.b` or single `.pl` file, or `-` for standard input.
    rules : bool, default False
        Whether to take the rules from a file that holds both examples and rules.
    {options}

    Returns
    -------
    Dataset, Task, RuleList or Program
        Whatever the file holds: a table of examples, relational examples, or saved rules.

    Examples
    --------
    >>> load("examples/enjoysport.concept", ignore="Water")
    <Dataset: 4 rows, 5 attributes, target EnjoySport>
    """
    chosen = reading_options(**options)
    return with_features(_load(path, chosen, rules), changed(ClauseFeatures, chosen))


def _load(path: str | os.PathLike[str], chosen: ReadOptions, rules: bool) -> Loaded:
    if _may_be_prolog_task(path, rules):
        from pyconcept.read.prolog.formats import load_task

        if (task := load_task(Path(path), chosen)) is not None:
            return task
    if chosen["triples"] and _is_sqlite(path):
        suggestion = "Give a file with a subject, a relation and an object on each line."
        cause = f"{option('triples')} is for a table of three columns"
        raise InputError(cause, suggestion, Place(os.fspath(path)))
    if _is_sqlite(path):
        from pyconcept.read.databases.database import load_database

        return load_database(os.fspath(path), chosen)
    from pyconcept.read.contents import read_source
    from pyconcept.read.source import Source

    return read_source(Source.at(path, chosen["encoding"]), chosen, rules)


def _may_be_prolog_task(path: object, rules: bool) -> bool:
    """Return whether a path is a folder, or a file whose name is like that of a task in Prolog."""
    if not isinstance(path, str | os.PathLike):
        return False
    return os.path.isdir(path) or (Path(path).suffix.lower() in _PROLOG_SUFFIXES and not rules)


@takes(ReadOptions)
def parse(
    text: str,
    *,
    source: str = "<text>",
    base: str | os.PathLike[str] | None = None,
    rules: bool = False,
    **options: Unpack[ReadOptions],
) -> Loaded:
    """Read examples or rules from a string, as `load` reads them from a file.

    Parameters
    ----------
    text : str
        A text in the language, or a table such as CSV.
    source : str, default "<text>"
        What error messages call the text.
    base : str or path, optional
        The folder whose files the text's `data` and `from` lines may name. Without it, the text
        may name no file.
    rules : bool, default False
        Whether to take the rules from a text that holds both examples and rules.
    {options}

    Returns
    -------
    Dataset, Task, RuleList or Program
        Whatever the text holds: a table of examples, relational examples, or rules.

    Examples
    --------
    >>> parse("IF Sky = sunny THEN Play = yes").predict([{"Sky": "sunny"}])
    ['yes']
    """
    if not isinstance(text, str):
        suggestion = "Give a string. A file's name goes to load, and a data frame to from_frame."
        raise InputError(f"a {type(text).__name__} is not text", suggestion)
    from pyconcept.read.contents import read_source
    from pyconcept.read.source import TextSource

    chosen = reading_options(**options)
    data = read_source(TextSource(source, text, base, chosen["encoding"]), chosen, rules)
    return with_features(data, changed(ClauseFeatures, chosen))


@takes(FrameOptions)
def from_frame(frame: object, **options: Unpack[FrameOptions]) -> Dataset:
    """Make a dataset from a table that is already in memory.

    Parameters
    ----------
    frame : data frame, dict or list
        A pandas, polars or Arrow frame, a dict of columns, or a list of rows.
    {options}

    Returns
    -------
    Dataset
        The examples, ready for `version_space`, `best_rule` or `learn_rules`.

    Examples
    --------
    >>> from_frame({"Sky": ["sunny", "rainy"], "Play": ["yes", "no"]}, target="Play")
    <Dataset: 2 rows, 1 attribute, target Play>
    """
    from pyconcept.read.tables.datasets import Plan, build_dataset
    from pyconcept.read.tables.frames import counting_from_zero, frame_grid

    chosen = reading_options(**checked(FrameOptions, options))
    grid = frame_grid(frame)
    if not grid.names:
        raise InputError("the frame has no columns", "Give it attributes and a class.")
    if hasattr(frame, "columns") and not grid.header:  # its labels are 0, 1, 2, …
        chosen = counting_from_zero(chosen, grid)
    return build_dataset(grid, Plan(), chosen)


def with_features(data: Loaded, features: Mapping[str, bool]) -> Loaded:
    """Return the data with some `ClauseFeatures`, such as `constants`, set in its bias."""
    if not features:
        return data
    from pyconcept.logic import Task
    from pyconcept.logic.features import allowing

    if not isinstance(data, Task):
        cause = f"{option(next(iter(features)))} is for relational data, which this is not"
        raise InputError(cause, "Leave it out.")
    return allowing(data, **features)


def _is_sqlite(path: object) -> bool:
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    return False
