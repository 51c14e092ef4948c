"""A table as its source stores it, and its cells as constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

from pyconcept.core.text import plain, show
from pyconcept.errors import Place
from pyconcept.logic.literal import Row
from pyconcept.logic.prolog.terms import written
from pyconcept.logic.schema import ColumnNames, Link

Stored = str | int | float | bytes | None
Constants = Sequence[str | None]  # one for each row; None is a null
ROW_NUMBER = "rowid"  # the key of a table that has none


@dataclass
class StoredTable:
    """`key` and `links` are those that are declared. Reading adds the ones that it guesses."""

    name: str
    columns: dict[str, Sequence[Stored]]
    row_numbers: Sequence[Stored]
    place: Callable[[int], Place]  # of a row
    key: ColumnNames = ()
    links: list[Link] = field(default_factory=list)
    # For a file of text: a column's numbers, if it holds any, however they are written.
    numbers: Callable[[str], Sequence[Stored] | None] | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.row_numbers)

    def keys(self, columns: ColumnNames) -> Constants:
        """Each row's constant for some columns together. It is null if any of them is."""
        parts = [constants(self.columns[column]) for column in columns]
        if len(parts) == 1:
            return parts[0]
        rows = zip(*parts, strict=True)
        return [None if None in row else ", ".join(map(show, row)) for row in rows]


@dataclass(frozen=True)
class ColumnFacts(Sequence[Row]):
    """Facts kept as columns, which takes a fifth of the memory of tuples."""

    columns: Sequence[Sequence[str]]

    @staticmethod
    def of(*columns: Constants) -> ColumnFacts:
        """The rows that have no null."""
        kept: Sequence[Any] = columns
        for place in range(len(columns)):
            if None in kept[place]:
                known = [cell is not None for cell in kept[place]]
                kept = [list(compress(column, known)) for column in kept]
        return ColumnFacts(kept)

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __getitem__(self, index: Any) -> Any:
        cells = [column[index] for column in self.columns]
        return ColumnFacts(cells) if isinstance(index, slice) else tuple(cells)


def constant(cell: Stored) -> str | None:
    """1, 1.0 and the text 1 are one constant, as they are equal in SQLite's joins."""
    if isinstance(cell, int | str):
        return str(cell)
    if isinstance(cell, float):
        return plain(cell) if cell.is_integer() and abs(cell) < 2**53 else written(cell)
    return None if cell is None else cell.hex()


def constants(
    cells: Sequence[Stored], spell: Callable[[Stored], str | None] = constant
) -> Constants:
    """Equal cells share one string."""
    spelled = {cell: spell(cell) for cell in set(cells)}
    return list(map(spelled.__getitem__, cells))
