"""Linked tables as their source stores them, and their cells as constants.

`sqlite.py` makes a `StoredTable` of each table in an SQLite file, and `file_table` makes one of a
CSV or other table file. The rest of this package works on those, whatever their source.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, cast

from pyconcept.core.storage import NULL_WORDS, Storage, Trait
from pyconcept.core.text import plain, show
from pyconcept.errors import Place
from pyconcept.logic.literal import Row
from pyconcept.logic.prolog.terms import written
from pyconcept.logic.schema import ColumnNames, Link
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.grid import Grid
from pyconcept.read.tables.raw_columns import RawColumn, encode

Stored = str | int | float | bytes | None  # a cell, of one of SQLite's five types
Constants = Sequence[str | None]  # one for each row; None is a null


@dataclass
class StoredColumn:
    """One column's cells, and what its source says about them.

    Attributes
    ----------
    cells : sequence
        A cell for each row. Those of a file are already cleaned, as `respellings` says.
    storage : Storage
        What the SQL export will need to know. The later steps of reading add to it.
    raw : RawColumn or None
        A file's column before it was cleaned.
    respelled : dict
        Each cell of a file that cleaning changed, with what it became.
    collation, has_numeric_affinity
        How SQLite compares the column's cells. With numeric affinity, the text 2.0 equals 2.
    is_generated : bool
        Whether SQLite computes the column from others.
    """

    cells: Sequence[Stored]
    storage: Storage = field(default_factory=Storage)
    raw: RawColumn | None = None
    respelled: dict[str, str | None] = field(default_factory=dict)
    collation: str = "BINARY"
    has_numeric_affinity: bool = False
    is_generated: bool = False


@dataclass
class StoredTable:
    """A table with its declared `key` and `links`, to which `keys.py` adds those that it guesses.

    `row_numbers` can stand in for a key, `place` locates a row for an error, and `grid` is the
    file that the table came from, if it is not from SQLite.
    """

    name: str
    columns: dict[str, StoredColumn]
    row_numbers: StoredColumn
    place: Callable[[int], Place]
    key: ColumnNames = ()
    links: list[Link] = field(default_factory=list)
    grid: Grid | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.row_numbers.cells)

    def constants(self, columns: ColumnNames) -> Constants:
        """Return each row's constant for some columns together. It is null if any of them is."""
        cells = [self.columns[column].cells for column in columns]
        is_text = self.grid is not None and self.columns[columns[0]] is not self.row_numbers
        parts = cast(list[Constants], cells) if is_text else list(map(as_constants, cells))
        if len(parts) == 1:
            return parts[0]
        rows = zip(*parts, strict=True)
        return [None if None in row else ", ".join(map(show, row)) for row in rows]


def file_table(name: str, grid: Grid) -> StoredTable:
    """Return the table in a CSV or other file, as yet without a key or links."""
    columns = {}
    for column, raw in zip(grid.names, grid.columns, strict=True):
        distinct, codes = encode(raw)
        respelled = respellings(distinct)
        texts = list(map(respelled.get, distinct, distinct))
        storage = raw.storage.having(Trait.TEXT_FILE)
        storage = storage._replace(name="") if storage.name == column else storage
        columns[column] = StoredColumn(list(map(texts.__getitem__, codes)), storage, raw, respelled)
    numbers = StoredColumn(range(1, len(grid.lines) + 1), Storage().having(Trait.ROW_NUMBER))
    notes = [f"{grid.source.name}: {note}" for note in grid.notes]
    return StoredTable(name, columns, numbers, grid.place, grid=grid, notes=notes)


def respellings(distinct: Sequence[str]) -> dict[str, str | None]:
    """Return the cells of a file's column that cleaning changes, each with its text or None."""
    # Most cells are plainly clean, and this test is much quicker than cleaning them.
    suspects = [c for c in distinct if not (c[:1].isalnum() and c[-1].isalnum() and c.isascii())]
    texts = {cell: meaning(cell) for cell in (*suspects, *set(NULL_WORDS).intersection(distinct))}
    texts = {cell: None if text in NULL_WORDS else text for cell, text in texts.items()}
    # A data frame writes the key 7 as 7.0 once its column has a null, so that is undone.
    if all(text is None or text.endswith(".0") for text in map(texts.get, distinct, distinct)):
        whole = zip(distinct, map(texts.get, distinct, distinct), strict=True)
        return {cell: text and text.removesuffix(".0") for cell, text in whole}
    return {cell: text for cell, text in texts.items() if text != cell}


def constant(cell: Stored) -> str | None:
    """Return a cell's constant. 1, 1.0 and the text 1 are one, and bytes are in hexadecimal."""
    if isinstance(cell, int | str):
        return str(cell)
    if isinstance(cell, float):
        return plain(cell) if cell.is_integer() and abs(cell) < 2**53 else written(cell)
    return None if cell is None else cell.hex()


def as_constants(cells: Sequence[Stored]) -> Constants:
    """Return each cell's constant. Equal cells share one string, which saves memory."""
    kinds = set(map(type, cells))
    if kinds == {int} and len(set(cells)) == len(cells):  # as in most keys
        return list(map(str, cells))
    distinct = set(cells) - {None}
    convert = str if kinds <= {int, str, type(None)} else constant  # `str` is much quicker
    return list(map(dict(zip(distinct, map(convert, distinct), strict=True)).get, cells))


@dataclass(frozen=True)
class ColumnFacts(Sequence[Row]):
    """A relation's facts, kept as columns, which takes a fifth of the memory of tuples."""

    columns: Sequence[Sequence[str]]

    @staticmethod
    def of(*columns: Constants) -> ColumnFacts:
        """Return the facts for the rows of some columns that have no null."""
        kept: Sequence[Any] = columns
        for position in range(len(columns)):
            if None in kept[position]:
                is_known = [cell is not None for cell in kept[position]]
                kept = [list(compress(column, is_known)) for column in kept]
        return ColumnFacts(kept)

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __getitem__(self, index: Any) -> Any:
        cells = [column[index] for column in self.columns]
        return ColumnFacts(cells) if isinstance(index, slice) else tuple(cells)
