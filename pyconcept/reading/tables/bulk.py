"""Long columns of plain numbers, parsed and coded by NumPy."""

from __future__ import annotations

import struct
from array import array
from contextlib import suppress
from typing import Any

from pyconcept.model.column import Column, PackedNumbers, code_array
from pyconcept.reading.tables.cells import Cells

PLAIN_GAPS = ("", " ", "?", " ?", "NA", "na", "N/A", "n/a", "NaN", "nan")
_MANY_NUMBERS = 2**16  # different ones in a column, past which they stay packed
_LONG = 2**12  # rows, from which sorting tagged numbers is quicker than an argsort
_AS_LIST = bytes.maketrans(b",\0", b".,")


def plain_numbers(cells: Cells) -> Any:
    """Plain numbers as an array, with NaN for a missing one, or None if any cell is something else.

    They are read as JSON, since orjson does that exactly, in a quarter of NumPy's time.
    """
    import numpy as np

    if any(mark in cells.packed for mark in b'"[{tfu'):  # JSON's other values
        return None
    try:
        return np.concatenate([_parsed(piece.translate(_AS_LIST)) for piece in cells.pieces()])
    except ValueError:
        return None


def _parsed(listed: bytearray) -> Any:
    import numpy as np
    import orjson

    text = b"[0," + listed + b",0]"
    with suppress(ValueError):
        numbers = orjson.loads(text)
        if b"." not in text:
            with suppress(struct.error):
                return _packed(numbers, "q").astype(float)[1:-1]
        return _packed(numbers, "d")[1:-1]
    for gap in map(str.encode, PLAIN_GAPS):
        if gap[-1:] in listed:
            cell = b"," + gap + b","
            text = text.replace(cell, b",null,").replace(cell, b",null,")  # neighbours overlap
    try:
        numbers = orjson.loads(text)
    except ValueError:
        numbers = orjson.loads(
            text.replace(b",+", b",").replace(b",.", b",0.").replace(b"-.", b"-0.")
        )
    return np.fromiter(numbers, float, len(numbers))[1:-1]


def _packed(numbers: list[Any], kind: str) -> Any:
    """As an array, in half the time that NumPy takes over a list."""
    import numpy as np

    return np.frombuffer(struct.Struct(f"{len(numbers)}{kind}").pack(*numbers), kind)


def number_column(numbers: Any) -> Column:
    """A column from an array of numbers, in which NaN is missing."""
    import numpy as np

    order, rising = _sorted(np.ascontiguousarray(numbers))
    known = int(np.searchsorted(rising, np.nan)) if rising.dtype.kind == "f" else len(rising)
    is_new = np.ones(known, bool)
    np.not_equal(rising[1:known], rising[:known][:-1], out=is_new[1:])
    distinct = rising[:known][is_new]
    codes = code_array((0,), len(distinct)) * len(rising)
    np.asarray(codes)[order[:known]] = np.cumsum(is_new, dtype=codes.typecode)
    if distinct.dtype.kind != "f":
        return Column(tuple(distinct.tolist()), codes)
    if len(distinct) > _MANY_NUMBERS:
        return Column(PackedNumbers(array("d", distinct.tobytes())), codes)
    values = distinct.tolist()
    for k in np.flatnonzero((distinct == np.floor(distinct)) & (abs(distinct) < 2**53)).tolist():
        values[k] = int(values[k])
    return Column(tuple(values), codes)


def _sorted(numbers: Any) -> tuple[Any, Any]:
    """The rows in the order of their numbers, with NaN last, and the numbers in that order."""
    import numpy as np

    if len(numbers) < _LONG:
        order = np.argsort(numbers)
        return order, numbers[order]
    # A sort is several times as quick as an argsort, so each row rides in its number's last bits.
    last_bits = (1 << len(numbers).bit_length()) - 1
    bits = numbers.astype(float, copy=False).view(np.int64)
    order = bits >> 63
    order &= 2**63 - 1
    order ^= bits  # as integers, these rise as the numbers do
    order &= ~last_bits
    order |= np.arange(len(numbers))
    order.sort()
    order &= last_bits
    rising = numbers.take(order)
    if np.isnan(rising[0]) or (rising[1:] < rising[:-1]).any():  # the lost bits told some apart
        mended = np.argsort(rising, kind="stable")
        return order.take(mended), rising.take(mended)
    return order, rising
