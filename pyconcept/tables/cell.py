"""Cells: the raw contents of a table, before an attribute reads them as values.

A cell from a CSV file is text, whose meaning has to be guessed. A cell from a data frame, a
spreadsheet or a database may already be a number, a Boolean or a date.
"""

from __future__ import annotations

import datetime
import re
from numbers import Integral, Real

from pyconcept.core.numbers import Reading, read_number
from pyconcept.core.text import MISSING_NUMBERS, plainest_number, trimmed

# A `Reading` is a typed number with a unit, such as a spreadsheet's 25%. None is a missing cell.
Cell = str | bool | int | float | Reading | datetime.date | datetime.time | None

_PADDED = re.compile(r"[-+]?0[0-9]")


def to_cell(given: object) -> Cell:
    """Return the cell for a value that comes from Python, NumPy or a data frame library.

    Types are recognised by name, so that none of those libraries has to be imported.
    """
    if isinstance(given, bytes):
        given = given.decode(errors="backslashreplace")
    if isinstance(given, str):
        return trimmed(str(given))
    if given is None or (text := str(given)) in ("nan", "NaN", "NaT", "<NA>", "--"):
        return None
    kind = type(given).__name__
    if kind == "bool":
        return bool(given)
    if kind == "timedelta64":  # NumPy counts it among the integers
        return text
    if isinstance(given, Integral):
        return int(given)
    if kind == "Decimal" and (whole := re.fullmatch(r"(-?[0-9]{1,300})(?:\.0*)?", text)):
        return int(whole[1])  # it may have more digits than a float holds
    if isinstance(given, datetime.time):
        return given
    if kind == "Decimal" or (isinstance(given, Real) and "/" not in text):
        # By way of text, so that a 32-bit 0.1 is not 0.10000000149.
        return plainest_number(float(text))
    if isinstance(given, datetime.date) or kind == "datetime64":
        return _moment(text) or text
    return float(given) if isinstance(given, Real) else text


def _moment(text: str) -> datetime.date | None:
    """Return the day or the time that an ISO 8601 text names. Midnight counts as the day itself."""
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo or moment.time() != datetime.time() else moment.date()


def as_number(cell: Cell) -> Reading | None:
    """Return the ways to read a cell as a number, or None. A typed number has just one."""
    if isinstance(cell, str):
        return read_number(cell)
    if isinstance(cell, Reading):
        return cell
    return Reading(+cell, +cell) if isinstance(cell, int | float) else None


def lacks_number(cell: Cell) -> bool:
    """Return whether a cell counts as missing in a column of numbers, as "n/a" does."""
    return cell is None or (isinstance(cell, str) and cell.lower() in MISSING_NUMBERS)


def lacks_date(cell: Cell) -> bool:
    """Return whether a cell counts as missing in a column of dates."""
    return lacks_number(cell) or cell in ("NaT", "0000-00-00", "0000-00-00 00:00:00")


def worth(cell: Cell) -> object:
    """Return the number or the time that a cell stands for, however it is spelled, or None.

    So "1.50" and 1.5 have the same worth, and so do "true" and 1.
    """
    if reading := as_number(cell):
        return reading.under(".")
    if isinstance(cell, str):
        return _moment(cell) if cell[4:5] == "-" else {"false": 0, "true": 1}.get(cell.lower())
    return cell


def is_padded(cell: Cell) -> bool:
    """Return whether a cell is a text such as 007, which is a code and not just the number 7."""
    return isinstance(cell, str) and bool(_PADDED.match(cell))
