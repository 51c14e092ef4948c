"""Long columns of plain numbers, parsed and coded by NumPy."""

from __future__ import annotations

import struct
from array import array
from contextlib import suppress
from typing import Any

from pyconcept.read.tables.cells import Cells
from pyconcept.tables.column import Column, PackedNumbers, code_array

PLAIN_GAPS = ("", " ", "?", " ?", "NA", "na", "N/A", "n/a", "NaN", "nan")
_MANY_NUMBERS = 2**16  # different ones in a column, past which they stay packed
_LONG = 2**12  # rows, from which buckets and tagged numbers are quicker than an argsort
_CACHED = 2**14  # numbers that are worked on at once, within the processor's cache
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

    numbers = np.ascontiguousarray(numbers)
    distinct, found = _coded_by_buckets(numbers) or _coded_by_sorting(numbers)
    codes = code_array((), len(distinct))
    codes.frombytes(found.astype(codes.typecode).tobytes())
    if distinct.dtype.kind != "f":
        return Column(tuple(distinct.tolist()), codes)
    if len(distinct) > _MANY_NUMBERS:
        return Column(PackedNumbers(array("d", distinct.tobytes())), codes)
    values = distinct.tolist()
    for k in np.flatnonzero((distinct == np.floor(distinct)) & (abs(distinct) < 2**53)).tolist():
        values[k] = int(values[k])
    return Column(tuple(values), codes)


def _coded_by_buckets(numbers: Any) -> tuple[Any, Any] | None:
    """As by sorting, for numbers that lie whole steps apart, such as prices; None for others."""
    import numpy as np

    if len(numbers) < _LONG:
        return None
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if not 0 < high - low < np.inf:
        return None
    gaps = np.diff(np.sort(numbers[:_LONG].astype(float)))
    step = float(gaps[gaps > 0].min(initial=high - low))
    if (steps := (high - low) / step) > len(numbers) / 2:
        return None
    buckets = np.empty(len(numbers), np.intp)
    for start in range(0, len(numbers), _CACHED):
        places = (numbers[start : start + _CACHED].astype(float) - low) / step + 1.5
        buckets[start : start + _CACHED] = np.fmax(places, 0)  # NaN goes to the first
    held, is_used = np.empty(int(steps) + 3, numbers.dtype), np.zeros(int(steps) + 3, bool)
    held[buckets], is_used[buckets] = numbers, True
    if ((held.take(buckets) != numbers) & (buckets > 0)).any():  # two numbers share a bucket
        return None
    is_used[0] = False
    return held[is_used], np.cumsum(is_used, dtype=np.uint32).take(buckets)


def _coded_by_sorting(numbers: Any) -> tuple[Any, Any]:
    """The distinct numbers, rising, and each row's code."""
    import numpy as np

    order, rising = _sorted(numbers)
    known = int(np.searchsorted(rising, np.nan)) if rising.dtype.kind == "f" else len(rising)
    is_new = np.ones(known, bool)
    np.not_equal(rising[1:known], rising[:known][:-1], out=is_new[1:])
    codes = np.zeros(len(rising), np.uint32)
    codes[order[:known]] = np.cumsum(is_new, dtype=np.uint32)
    return rising[:known][is_new], codes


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
