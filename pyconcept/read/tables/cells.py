"""Cells as text, which is how the readers of files pass them on.

Most cells are simply the characters between two separators. But some formats say more about a
cell: a spreadsheet knows that it holds a number or an error, and quotes in the language mean that
`"?"` is a value. Such a cell starts with a marker, so that it can still be handled as a string:

    ordinary text       " sunny "            trimmed; "" and "?" are missing
    exact text          MARKER + '"?"'       taken letter for letter
    typed number        MARKER + "=1.125"    never taken for 1125; it may end in %
    faulty cell         MARKER + "!cause"    an error, but only if its column is read

`exact`, `typed` and `faulty` make these strings, and `meaning` and `content` read them.
"""

from __future__ import annotations

from pyconcept.core.numbers import Reading
from pyconcept.core.text import plain, quoted, to_number, trimmed
from pyconcept.errors import InputError, option
from pyconcept.read.dsl.grammar import unquote
from pyconcept.tables.cell import Cell, to_cell

MARKER = "\ufffe"  # Unicode reserves this character for a program's own use
_NUMBER, _FAULT = MARKER + "=", MARKER + "!"


def exact(text: str) -> str:
    """Return a cell that stands for just this text, even if that is `?` or has outer spaces."""
    return text if meaning(text) == text and "\0" not in text else MARKER + quoted(text)


def typed(value: object, unit: str = "") -> str:
    """Return the cell for a value whose type the source states."""
    cell = value if isinstance(value, str) else to_cell(value)
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return _NUMBER + plain(cell) + unit
    return "" if cell is None else plain(cell).replace("\0", "")


def faulty(cause: str) -> str:
    """Return a cell that raises an error with this cause if its column is read."""
    return _FAULT + cause


def meaning(cell: str) -> str | None:
    """Return a cell's text without stray spaces and quotes, or None if it is missing."""
    if not cell.startswith(MARKER):
        return trimmed(cell)
    return unquote(cell[1:]) if cell[1:2] == '"' else cell[2:]


def content(cell: str) -> Cell:
    """Return what a cell holds: its `meaning`, or its number if the source said that it is one."""
    if not cell.startswith(MARKER):
        return trimmed(cell)
    if cell.startswith(_FAULT):
        suggestion = (
            "Correct or recalculate it in a spreadsheet program and save, "
            f"or leave its column out with {option('ignore', placeholder='COLUMN')}."
        )
        raise InputError(cell[2:], suggestion)
    if cell.startswith(_NUMBER) and (number := to_number(cell[2:].rstrip("%"))) is not None:
        return Reading(number, number, "%") if cell.endswith("%") else number
    return meaning(cell)
