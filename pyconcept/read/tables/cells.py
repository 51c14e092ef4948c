"""A table's cells as typed, before anything is known of their meaning."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, compress, count, groupby, islice
from typing import Generic, NamedTuple, TypeVar, cast

from pyconcept.core.numbers import Reading
from pyconcept.core.text import plain, quoted, to_number
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.dsl.grammar import unquote
from pyconcept.read.source import Source
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import Cell, to_cell, trimmed

MOST_COLUMNS = 100_000
_CHUNK = 2**11  # cells that are turned from rows to columns at once; more leave the CPU's cache
_PIECE = 2**15  # bytes of one column
_EXACT = "\ufffe"  # a noncharacter, which marks a cell that is to be taken to the letter
_NUMBER, _FAULT = _EXACT + "=", _EXACT + "!"

Line = tuple[int, list[str]]  # a row's line number, and its cells


def exact(text: str) -> str:
    """A cell that stands for just this text, even if that is `?` or has outer spaces."""
    return text if meaning(text) == text and "\0" not in text else _EXACT + quoted(text)


def typed(value: object, unit: str = "") -> str:
    """A cell for a value whose type the file states. A number in it is never guessed at."""
    cell = to_cell(value)
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return _NUMBER + plain(cell) + unit
    return "" if cell is None else plain(cell).replace("\0", "")


def faulty(cause: str) -> str:
    """A cell that is an error, should its column be read."""
    return _FAULT + cause


def meaning(cell: str) -> str | None:
    """A cell's text without stray spaces and quotes, or None when it is missing."""
    if not cell.startswith(_EXACT):
        return trimmed(cell)
    return unquote(cell[1:]) if cell[1:2] == '"' else cell[2:]


def content(cell: str) -> Cell:
    """What a cell holds: its meaning, with the type that the file gave it."""
    if cell.startswith(_FAULT):
        mend = "Mend or recalculate it in a spreadsheet program and save, or --ignore its column."
        raise InputError(cell[2:], mend)
    if cell.startswith(_NUMBER) and (number := to_number(cell[2:].rstrip("%"))) is not None:
        return Reading(number, number, "%") if cell.endswith("%") else number
    return meaning(cell)


CellT = TypeVar("CellT")


class Spelled(NamedTuple, Generic[CellT]):
    """A column as its distinct spellings, in the order first seen, and each row's among them."""

    spellings: list[CellT]
    codes: array[int]


def spell(cells: Iterable[CellT]) -> Spelled[CellT]:
    positions: dict[CellT, int] = defaultdict(count().__next__)
    codes = array("I", map(positions.__getitem__, cells))
    return Spelled(list(positions), codes)


def _unpacked(packed: bytes | bytearray) -> list[str]:
    return packed.decode(errors="surrogatepass").split("\0")


class LineBlock(NamedTuple):
    """The rows of consecutive lines, none of them empty, by column and packed as `Cells` are."""

    lines: range
    columns: list[bytes]

    def rows(self) -> Iterator[Line]:
        table = zip(*(_unpacked(packed[:-1]) for packed in self.columns), strict=True)
        return zip(self.lines, map(list, table), strict=True)


def single_rows(rows: Iterable[Line | LineBlock]) -> Iterator[Line]:
    return chain.from_iterable(row.rows() if isinstance(row, LineBlock) else (row,) for row in rows)


class Cells:
    """One column, packed as UTF-8: a string for each cell would take ten times the memory."""

    def __init__(self) -> None:
        self.packed = bytearray()

    def extend(self, cells: Sequence[str]) -> None:
        self.packed += ("\0".join(cells) + "\0").encode(errors="surrogatepass")

    def pieces(self) -> Iterator[bytearray]:
        """Runs of cells, with NULs between them."""
        start = 0
        while start < len(self.packed):
            end = self.packed.index(0, min(start + _PIECE, len(self.packed) - 1))
            yield self.packed[start:end]
            start = end + 1

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_unpacked, self.pieces()))

    def keep(self, rows: bytes) -> None:
        """Drop the rows whose byte is 0."""
        kept = list(compress(self, rows))
        self.packed = bytearray()
        if kept:
            self.extend(kept)


class Grid:
    """Named columns of cells, with what the file said or showed about them."""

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
        self.source, self.names = source, names
        self.header = header  # whether the names are from a header; None when it is no table
        self.unnamed = set(unnamed)  # the columns that were given A1, A2, …
        self.separator: str | None = None
        self.declared: dict[str, Attribute] = {}
        self.targets: list[str] = []  # the columns that the file marks as the class
        self.unused: list[str] = []  # and those that it marks as no attributes
        self.empty_lines: list[int] = []
        self.guesses: list[str] = []
        self.notes: list[str] = []
        self.columns = [Cells() for _ in names]
        self.lines = array("I")
        self._sources: list[Source] = []
        self._starts: list[int] = []

    def add(self, rows: Iterable[Line | LineBlock], source: Source) -> None:
        """Append rows that have a cell for each column."""
        self._sources.append(source)
        self._starts.append(len(self.lines))
        for kind, run in groupby(rows, type):
            if kind is LineBlock:
                self._add_blocks(cast(Iterator[LineBlock], run))
            else:
                self._add_rows(cast(Iterator[Line], run))

    def _add_blocks(self, blocks: Iterator[LineBlock]) -> None:
        for block in blocks:
            self.lines.extend(block.lines)
            for column, packed in zip(self.columns, block.columns, strict=True):
                column.packed += packed

    def _add_rows(self, rows: Iterator[Line]) -> None:
        while chunk := list(islice(rows, max(16, _CHUNK // max(1, len(self.names))))):
            lines, table = zip(*chunk, strict=True)
            self.lines.extend(lines)
            for column, cells in zip(self.columns, zip(*table, strict=True), strict=True):
                column.extend(cells)

    def rows(self) -> Iterator[Line]:
        return zip(self.lines, map(list, zip(*self.columns, strict=True)), strict=True)

    def keep(self, rows: bytes) -> None:
        """Drop the rows whose byte is 0."""
        for column in self.columns:
            column.keep(rows)
        self._starts = [sum(rows[:start]) for start in self._starts]
        self.lines = array("I", compress(self.lines, rows))

    def place(self, row: int, cell: str = "") -> Place:
        return self._sources[bisect_right(self._starts, row) - 1].place(self.lines[row], cell)


def default_names(width: int) -> list[str]:
    return [f"A{number}" for number in range(1, width + 1)]


def on_lines(lines: Sequence[int], noun: str = "line") -> str:
    return f"{noun}{'s' * (len(lines) > 1)} {listing(lines, 5)}"


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
