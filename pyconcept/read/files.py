"""Reading a file, a text or a data frame, whatever it holds."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.errors import InputError, Place
from pyconcept.read.options import Columns, Options

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task
    from pyconcept.tables.dataset import Dataset
    from pyconcept.tables.rule_list import RuleList

Loaded: TypeAlias = "Dataset | RuleList | Task | Program"
_SQLITE = b"SQLite format 3\0"  # how each of its files begins


def load(
    path: str | os.PathLike[str],
    *,
    rules: bool = False,
    target: str | int | None = None,
    positive: object = None,
    ignore: Columns = (),
    nominal: Columns = (),
    keep: Columns = (),
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    skip: int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    world: str | None = None,
    triples: bool | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
) -> Loaded:
    """Read a `.concept` file, a table, an SQLite file, `-`, a Popper folder or Aleph's `NAME.b`.

    The keywords override guesses, as the command's options of the same names do. Of a file that
    holds both examples and rules, `rules=True` takes the rules.

    >>> load("examples/enjoysport.concept", ignore="Water")
    <Dataset: 4 rows, 5 attributes, target EnjoySport>
    """
    chosen = _options(locals())
    return with_features(_load(path, chosen, rules), chosen)


def _load(path: str | os.PathLike[str], chosen: Options, rules: bool) -> Loaded:
    is_folder = isinstance(path, str | os.PathLike) and (
        os.path.isdir(path) or _is_in_task(Path(path))
    )
    if chosen.triples and (is_folder or _is_sqlite(path)):
        mend = "Give a file with a subject, a relation and an object on each line."
        raise InputError("--triples is for a table of three columns", mend, Place(os.fspath(path)))
    if is_folder:
        from pyconcept.read.prolog.popper import load_folder

        chosen.refuse_for_relations(os.fspath(path))
        if os.path.isdir(path):
            return load_folder(Path(path), world=chosen.world)
        if not rules:
            return load_folder(Path(path).parent, world=chosen.world, examples=Path(path).name)
    if isinstance(path, str | os.PathLike) and Path(path).suffix == ".b" and not rules:
        from pyconcept.read.prolog.aleph import load_aleph

        chosen.refuse_for_relations(os.fspath(path))
        return load_aleph(Path(path), chosen.target, chosen.world)
    if _is_sqlite(path):
        from pyconcept.read.databases.task import load_database

        return load_database(os.fspath(path), chosen)
    from pyconcept.read.contents import read_source
    from pyconcept.read.source import Source

    return read_source(Source.at(path, chosen.encoding), chosen, rules)


def _is_in_task(path: Path) -> bool:
    """Whether it is Prolog beside a bias.pl, as Popper's test.pl is."""
    return path.suffix == ".pl" and path.with_name("bias.pl").is_file()


def parse(
    text: str,
    *,
    source: str = "<text>",
    base: str | os.PathLike[str] | None = None,
    rules: bool = False,
    target: str | int | None = None,
    positive: object = None,
    ignore: Columns = (),
    nominal: Columns = (),
    keep: Columns = (),
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    skip: int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    world: str | None = None,
    triples: bool | None = None,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
) -> Loaded:
    """Read a text as `load` reads a file. `source` is its name in messages.

    Its `data` and `from` lines may name only files inside the folder `base`, and without one, none.

    >>> parse("IF Sky = sunny THEN Play = yes").predict([{"Sky": "sunny"}])
    ['yes']
    """
    if not isinstance(text, str):
        mend = "Give a string. A file's name goes to load, and a data frame to from_frame."
        raise InputError(f"a {type(text).__name__} is not text", mend)
    from pyconcept.read.contents import read_source
    from pyconcept.read.text_source import TextSource

    chosen = _options(locals())
    return with_features(
        read_source(TextSource(source, text, base, encoding), chosen, rules), chosen
    )


def from_frame(
    frame: object,
    *,
    target: str | int | None = None,
    positive: object = None,
    ignore: Columns = (),
    nominal: Columns = (),
    keep: Columns = (),
    dates: str | None = None,
) -> Dataset:
    """A dataset from a pandas, polars or Arrow frame, a dict of columns, or a list of rows.

    >>> from_frame({"Sky": ["sunny", "rainy"], "Play": ["yes", "no"]}, target="Play")
    <Dataset: 2 rows, 1 attribute, target Play>
    """
    from pyconcept.read.tables.datasets import Plan, build_dataset
    from pyconcept.read.tables.frames import FrameColumns

    options = _options(locals())
    raw = FrameColumns(frame, dates=options.dates)
    if not raw.names:
        raise InputError("the frame has no columns", "Give it attributes and a class.")
    if hasattr(frame, "columns") and not raw.named:  # its labels are 0, 1, 2, …
        options = raw.from_zero(options)
    return build_dataset(raw, Plan(), options)


def with_features(data: Loaded, options: Options) -> Loaded:
    """The data with --constants and its like in its bias."""
    if not (features := options.features()):
        return data
    from pyconcept.logic import Task
    from pyconcept.logic.features import allowing

    if not isinstance(data, Task):
        cause = f"--{next(iter(features))} is for relational data, which this is not"
        raise InputError(cause, "Leave it out.")
    return allowing(data, **features)


def _is_sqlite(path: object) -> bool:
    if isinstance(path, str | os.PathLike) and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    return False


def _options(keywords: dict[str, object]) -> Options:
    """The reading options among an entry point's keywords."""
    return Options.of(**{name: keywords[name] for name in Options._fields if name in keywords})
