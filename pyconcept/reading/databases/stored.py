"""A table as its source stores it, and its cells as constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pyconcept.errors import Place
from pyconcept.logic.schema import ColumnNames, Link
from pyconcept.logic.terms import written
from pyconcept.model.text import plain, show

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


def constant(cell: Stored) -> str | None:
    """1, 1.0 and the text 1 are one constant, as they are equal in SQLite's joins."""
    if isinstance(cell, float) and not (cell.is_integer() and abs(cell) < 2**53):
        return written(cell)
    if isinstance(cell, bytes):
        return cell.hex()
    return cell if cell is None else plain(cell)


def constants(
    cells: Sequence[Stored], spell: Callable[[Stored], str | None] = constant
) -> Constants:
    """Equal cells share one string."""
    spelled = {cell: spell(cell) for cell in set(cells)}
    return list(map(spelled.__getitem__, cells))
