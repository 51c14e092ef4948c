"""Many plain lines of a CSV file, cut into columns at once."""

from __future__ import annotations

import csv
from typing import Any

import numpy as np

from pyconcept.read.tables.cells import LineBlock

_FEWEST_LINES = 100  # in a block, for a few array operations on each column to pay
_MOST_PADDING = 16  # a column's cells, each as long as its longest, over the block's bytes
_MOST_SPACES = 32  # before a cell; each costs a pass over the block
_LINE_END, _SPACE = b"\n "


def split_block(text: str, line: int, separator: str, quote: str) -> LineBlock | None:
    """The cells that `csv.reader` finds in some lines, or None unless the lines are plain.

    Plain lines have equally many cells, are not empty, and have quotes only around whole cells.
    """
    if len(separator) > 1 or not separator.isascii() or separator in (" ", quote):
        return None
    raw = text.encode(errors="surrogatepass")
    data = np.frombuffer(raw if raw.endswith(b"\n") else raw + b"\n", np.uint8)
    is_end = data == _LINE_END
    lines = int(np.count_nonzero(is_end))
    ends = np.flatnonzero(is_end | (data == ord(separator)))
    quotes = np.flatnonzero(data == ord(quote)) if quote in text else ends[:0]
    if len(quotes) % 2:
        return None
    ends = _outside(ends, quotes)
    width, spare = divmod(len(ends), lines)
    if lines < _FEWEST_LINES or width < 2 or spare or not is_end[ends[width - 1 :: width]].all():
        return None
    starts: Any = np.append(0, ends[:-1] + 1)
    if " " in text and not _skip_spaces(data, starts):
        return None
    if len(quotes) and not _unquote(data, starts, ends, quotes):
        return None
    sizes = ends - starts
    longest = int(sizes.max())
    if longest > csv.field_size_limit() or longest * lines > _MOST_PADDING * len(data):
        return None
    starts, sizes = starts.reshape(lines, width).T, sizes.reshape(lines, width).T
    if not _are_filled(data, starts, sizes):
        return None
    padded = np.append(data, np.zeros(longest, np.uint8))
    padded[ends] = 0
    columns = [_gathered(padded, *spans) for spans in zip(starts, sizes, strict=True)]
    return LineBlock(range(line, line + lines), columns)


def _outside(marks: Any, quotes: Any) -> Any:
    """The positions that lie between no pair of quotes."""
    opened, closed = np.searchsorted(marks, quotes).reshape(-1, 2).T
    if (opened == closed).all():
        return marks
    size = len(marks) + 1
    depth = np.cumsum(np.bincount(opened, minlength=size) - np.bincount(closed, minlength=size))
    return marks[depth[:-1] == 0]


def _skip_spaces(data: Any, starts: Any) -> bool:
    """Move each start past its spaces, unless there are too many."""
    for _ in range(_MOST_SPACES):
        if not (spaced := data[starts] == _SPACE).any():
            return True
        starts += spaced
    return False


def _unquote(data: Any, starts: Any, ends: Any, quotes: Any) -> bool:
    """Narrow the cells that are in quotes, unless a quote stands elsewhere or before a space."""
    cells = np.searchsorted(ends, quotes[::2])
    if (starts[cells] != quotes[::2]).any() or (ends[cells] != quotes[1::2] + 1).any():
        return False
    starts[cells] += 1
    ends[cells] -= 1
    return not np.isin(data[starts[cells]], (_SPACE, "\u00a0".encode()[0])).any()


def _are_filled(data: Any, starts: Any, sizes: Any) -> bool:
    """Whether each line has a cell that starts with a visible ASCII character."""
    filled = np.zeros(starts.shape[1], bool)
    for start, size in zip(starts, sizes, strict=True):
        first = data[start]
        filled |= (size > 0) & (first > _SPACE) & (first < 128)
        if filled.all():
            return True
    return False


def _gathered(data: Any, starts: Any, sizes: Any) -> bytes:
    """Some cells end to end, each with the byte that follows it."""
    width = int(sizes.max()) + 1
    cells = _windows(data, width)[starts].view(np.uint8)
    inside = _windows(np.arange(2 * width) < width, width).take(width - 1 - sizes).view(bool)
    return bytes(cells[inside])


def _windows(data: Any, width: int) -> Any:
    """Each run of `width` bytes as one item, which NumPy copies much faster than a row."""
    return np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
