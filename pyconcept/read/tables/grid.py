"""A table as its source holds it: named raw columns, and where each row came from.

Every reader of tables returns a `Grid`. It also carries what the source declared and what the
reader had to guess. `datasets.py` turns a grid into a `Dataset`, and `instances.py` into rows to
classify.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, compress, groupby, islice
from typing import NamedTuple, cast

from pyconcept.core.storage import Storage, Trait
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.source import Source
from pyconcept.read.tables.cells import MARKER, meaning
from pyconcept.read.tables.raw_columns import RawColumn, TextColumn, unpacked
from pyconcept.tables.attribute import Attribute

MOST_COLUMNS = 100_000
_CHUNK_CELLS = 2**11  # cells that are turned from rows to columns at once; more leave the cache
_FEWEST_CHUNK_ROWS = 16  # in a wide table, fewer would make the work for each column dominate

Line = tuple[int, list[str]]  # a row's line number, and its cells


class LineBlock(NamedTuple):
    """The rows of consecutive lines, none of them empty, as one packed piece for each column."""

    lines: range
    columns: list[bytes]

    def rows(self) -> Iterator[Line]:
        """Yield the rows one by one."""
        table = zip(*map(unpacked, self.columns), strict=True)
        return zip(self.lines, map(list, table), strict=True)

    def split_off(self, rows: int) -> tuple[LineBlock, LineBlock]:
        """Return the block without its last `rows` rows, and those rows. It must have more."""
        ends = [len(packed.rsplit(b"\0", rows + 1)[0]) + 1 for packed in self.columns]
        pairs = list(zip(self.columns, ends, strict=True))
        return (
            LineBlock(self.lines[:-rows], [packed[:end] for packed, end in pairs]),
            LineBlock(self.lines[-rows:], [packed[end:] for packed, end in pairs]),
        )


def single_rows(rows: Iterable[Line | LineBlock]) -> Iterator[Line]:
    """Yield the rows one by one, also those that are in blocks."""
    return chain.from_iterable(row.rows() if isinstance(row, LineBlock) else (row,) for row in rows)


class Grid:
    """Named columns of raw cells.

    Attributes
    ----------
    header : bool or None
        Whether the names come from a header. It is None for the language's `<…>` rows.
    unnamed : set of int
        The columns that had no name, and were called A1, A2 and so on.
    lines : sequence of int
        For each row, its line in the source, or its number if the source has no lines.
    declared : dict
        The attributes that the file itself declares, by column name.
    targets, unused : list of str
        The columns that the file marks as the class, and those that it marks as not for learning.
    empty_lines : list of int
        The lines whose cells were all empty. They are not among the rows.
    guesses, notes : list of str
        Phrases for what the reader guessed, and sentences for anything else worth telling.
    """

    def __init__(
        self,
        source: Source,
        names: list[str],
        header: bool | None = None,
        unnamed: Iterable[int] = (),
    ) -> None:
        if len(names) > MOST_COLUMNS:
            cause = f"there are more than {MOST_COLUMNS:,} columns"
            raise InputError(cause, "Put each example on its own line.", Place(source.name))
        self.source = source
        self.names = names
        self.header = header
        self.unnamed = set(unnamed)
        self.columns: list[RawColumn] = [TextColumn() for _ in names]
        self.lines: Sequence[int] = range(0)
        self.separator: str | None = None
        self.declared: dict[str, Attribute] = {}
        self.targets: list[str] = []
        self.unused: list[str] = []
        self.empty_lines: list[int] = []
        self.guesses: list[str] = []
        self.notes: list[str] = []
        self._line_noun = "line"
        self._sources = [source]  # a grid may join several files
        self._first_rows = [0]  # the first row from each of them

    def set_columns(self, columns: Sequence[RawColumn], rows: int) -> None:
        """Take the columns of a source that stores them whole, such as a data frame."""
        for column, named in zip(columns, self.columns, strict=True):
            column.storage = named.storage.having(*column.storage.traits)
        self.columns = list(columns)
        self.lines = range(1, rows + 1)
        self._line_noun = "row"

    def add(self, rows: Iterable[Line | LineBlock], source: Source) -> None:
        """Append rows of text that have a cell for each column."""
        self._sources.append(source)
        self._first_rows.append(len(self.lines))
        columns = list(map(TextColumn.of, self.columns))
        lines = array("I", self.lines)
        self.columns = list(columns)
        self.lines = lines
        for kind, run in groupby(rows, type):
            if kind is LineBlock:
                for block in cast(Iterator[LineBlock], run):
                    lines.extend(block.lines)
                    for column, packed in zip(columns, block.columns, strict=True):
                        column.packed += packed
                continue
            chunk_rows = max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // max(1, len(columns)))
            while chunk := list(islice(cast(Iterator[Line], run), chunk_rows)):
                numbers, table = zip(*chunk, strict=True)
                lines.extend(numbers)
                for column, cells in zip(columns, zip(*table, strict=True), strict=True):
                    column.extend(cells)

    def rows(self) -> Iterator[Line]:
        """Yield each row as text."""
        return zip(self.lines, map(list, zip(*self.columns, strict=True)), strict=True)

    def keep(self, rows: bytes) -> None:
        """Drop the rows whose byte is 0."""
        for column in self.columns:
            column.keep(rows)
        self._first_rows = [sum(rows[:first]) for first in self._first_rows]
        self.lines = array("I", compress(self.lines, rows))

    def place(self, row: int, cell: str = "") -> Place:
        """Return the place of a row in its source, pointing at a cell if that can be found."""
        source = self._sources[bisect_right(self._first_rows, row) - 1]
        return source.place(self.lines[row], cell)

    def name_rows(self, rows: Iterable[int]) -> str:
        """Return a phrase such as `lines 3, 7` for some rows, which count from 0."""
        return on_lines([self.lines[row] for row in rows], self._line_noun)

    def name_columns(self, header: Sequence[str], are_exact: bool = False) -> None:
        """Name the columns from the cells of a header, and remember how those were written.

        A repeated name is numbered as pandas numbers it: Score, Score.1. With `are_exact`, spaces
        around a name belong to the stored name, as they do in Parquet but not in CSV.
        """
        given = [" ".join((meaning(cell) or "").splitlines()) for cell in header]
        taken, earlier = set(given), Counter[str]()
        self.names, numbered = [], []
        for name, default in zip(given, default_names(len(given)), strict=True):
            if name and earlier[name]:
                numbered.append(unused_name(f"{name}.{earlier[name]}", taken))
                self.names.append(numbered[-1])
            else:
                self.names.append(name or unused_name(default, taken))
            earlier[name] += 1
        self.unnamed = {k for k, name in enumerate(given) if not name}
        if numbered:
            self.notes.append(f"Numbered the names that repeat: {listing(numbered, 5)}.")
        stored = [
            name if cell.startswith(MARKER) or not name else cell if are_exact else cell.strip(" ")
            for cell, name in zip(header, given, strict=True)
        ]
        self.remember_names(stored)

    def remember_names(self, stored: Sequence[str]) -> None:
        """Give each column's `storage` the name under which a database would hold it."""
        earlier: set[str] = set()
        for column, name in zip(self.columns, stored, strict=True):
            column.storage = Storage(name)
            if name and name.lower() in earlier:  # a database gives such a column a new name
                column.storage = column.storage.having(Trait.REPEATED_NAME)
            earlier.add(name.lower())


def default_names(width: int) -> list[str]:
    """Return the names A1, A2 and so on, for columns that have none."""
    return [f"A{number}" for number in range(1, width + 1)]


def on_lines(lines: Sequence[int], noun: str = "line") -> str:
    """Return a phrase such as `line 3` or `lines 3, 7`."""
    return f"{noun if len(lines) == 1 else noun + 's'} {listing(lines, 5)}"


def unused_name(name: str, taken: Container[str]) -> str:
    """Return the name, with as many underscores added as it needs to be new."""
    while name in taken:
        name += "_"
    return name
