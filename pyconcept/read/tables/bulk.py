"""Whole columns of numbers at once, with NumPy.

Reading cell by cell costs about a microsecond for each distinct cell, which is too slow for a
million different measurements. `parse_numbers` parses a column of plain numbers in one go, and
declines any other, which is then read cell by cell. `number_column` turns an array of numbers,
from there or from a data frame, into a `Column`.
"""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pyconcept.core.numbers import decimal_marks, read_number
from pyconcept.tables.cell import is_padded
from pyconcept.tables.column import Column, PackedNumbers, code_array

# The spellings of a missing number that are so usual that they get no note.
USUAL_MISSING = ("", " ", "?", " ?", "NA", "na", "N/A", "n/a", "NaN", "nan")

# Distinct numbers at the top of a column, below which reading cell by cell is just as quick.
_FEWEST_IN_HEAD = 20
# Distinct numbers in a column, above which they are kept packed and not as Python objects.
_MANY_NUMBERS = 2**16

_LARGEST_EXACT = 2**53  # from here on, a float can't hold every whole number
_STARTS_OF_OTHER_JSON = b'"[{tfu'  # strings, lists, objects, true, false and null


class BulkNumbers(NamedTuple):
    """A column of numbers, and whether its source wrote them with decimal commas."""

    column: Column
    has_commas: bool = False


def parse_numbers(
    pieces: Iterable[bytearray], head: Sequence[str], decimal: str | None
) -> BulkNumbers | None:
    """Return a packed column as numbers, or None unless each cell is a plain number or missing.

    `head` has the distinct cells at its top, and `decimal` is the decimal mark if that is stated.
    """
    import numpy as np

    readings = list(map(read_number, head))
    if sum(map(bool, readings)) < _FEWEST_IN_HEAD or any(map(is_padded, head)):
        return None
    shown_marks = decimal_marks(readings)
    has_commas = decimal == "," if decimal else shown_marks == {","}
    # A point is no decimal point unless some cell shows that: 1.200 could be 1200.
    as_json = _json_translation(b"," if has_commas else b"." if shown_marks else b"")
    try:
        parts = [_parsed(piece.translate(as_json)) for piece in pieces]
        column = number_column(np.concatenate(parts))
    except ValueError:
        return None
    if any(abs(float(number)) >= _LARGEST_EXACT for number in column.extremes):
        return None
    return BulkNumbers(column, has_commas)


def _json_translation(mark: bytes) -> bytes:
    """Return a table for `bytes.translate` that turns packed cells into the items of a JSON list.

    The NUL after each cell becomes a comma, and the decimal `mark`, if any, becomes a point. Any
    other mark, and the start of any JSON value that is no number, becomes an x. That is a syntax
    error, so such a column is declined.
    """
    spoiled = _STARTS_OF_OTHER_JSON + b".,".replace(mark, b"")
    return bytes.maketrans(b"\0" + mark + spoiled, b"," + b"." * len(mark) + b"x" * len(spoiled))


def _parsed(listed: bytearray) -> Any:
    """Return cells that each end in a comma as an array with NaN, or raise `ValueError`.

    They are read as a JSON list, since orjson does that exactly, in a quarter of NumPy's time.
    """
    import numpy as np
    import orjson

    text = b"[0," + listed + b"0]"  # so every cell is between commas
    # The quickest cases come first: whole numbers, then any numbers, then some missing ones.
    with suppress(ValueError):
        numbers = orjson.loads(text)
        if b"." not in text:
            with suppress(struct.error):
                return _as_array(numbers, "q").astype(float)[1:-1]
        return _as_array(numbers, "d")[1:-1]
    for missing in map(str.encode, USUAL_MISSING):
        if missing[-1:] in listed:
            cell = b"," + missing + b","
            text = text.replace(cell, b",null,").replace(cell, b",null,")  # neighbours overlap
    try:
        numbers = orjson.loads(text)
    except ValueError:  # JSON allows neither +1 nor .5
        text = text.replace(b",+", b",").replace(b",.", b",0.").replace(b"-.", b"-0.")
        numbers = orjson.loads(text)
    return np.fromiter(numbers, float, len(numbers))[1:-1]


def _as_array(numbers: list[Any], kind: str) -> Any:
    """Return a list as an array of a `struct` kind, in half the time that NumPy takes."""
    import numpy as np

    return np.frombuffer(struct.Struct(f"{len(numbers)}{kind}").pack(*numbers), kind)


def number_column(numbers: Any) -> Column:
    """Return the column for an array of numbers, in which NaN is a missing value."""
    import numpy as np

    numbers = np.ascontiguousarray(numbers)
    is_missing = np.isnan(numbers)
    if is_missing.any():  # NumPy sorts several times as fast without them
        rows = np.flatnonzero(~is_missing)
        order = rows.take(np.argsort(numbers.take(rows)))
    else:
        order = np.argsort(numbers)
    rising = numbers.take(order)
    is_new = np.ones(len(rising), bool)
    np.not_equal(rising[1:], rising[:-1], out=is_new[1:])
    distinct = rising.compress(is_new)
    # A row's code is the number of distinct values up to its own. A missing value keeps code 0.
    codes = code_array([0], len(distinct)) * len(numbers)
    np.asarray(codes)[order] = np.cumsum(is_new, dtype=codes.typecode)
    return Column(_as_values(distinct), codes)


def _as_values(distinct: Any) -> Sequence[Any]:
    """Return an array's numbers as a column holds them, with the whole ones as integers."""
    import numpy as np

    if distinct.dtype.kind != "f":
        return tuple(distinct.tolist())
    if len(distinct) > _MANY_NUMBERS:
        return PackedNumbers(array("d", distinct.tobytes()))
    values = distinct.tolist()
    is_whole = (distinct == np.floor(distinct)) & (abs(distinct) < _LARGEST_EXACT)
    for k in np.flatnonzero(is_whole).tolist():
        values[k] = int(values[k])
    return tuple(values)
