"""A fast path for long CSV files, which splits many plain lines into columns at once.

`csv.reader` makes a Python string of every cell. Here NumPy finds where each cell starts and ends
in the bytes of a passage, and copies each column's cells into one packed piece, as a `TextColumn`
holds them. Anything unusual makes `split_block` decline, and `delimited.py` then uses `csv.reader`.
Without this, long files load 1.8 times as slowly.
"""

from __future__ import annotations

import csv
from typing import Any

import numpy as np

from pyconcept.read.tables.grid import LineBlock

# Lines in a block, below which the array operations for each column cost more than they save.
_FEWEST_LINES = 100
# Copying pads each cell to its column's longest. This caps the result, in multiples of the block.
_MOST_PADDING = 16
# Spaces before a cell. Each one costs a pass over the block.
_MOST_SPACES = 32

_LINE_END, _SPACE = b"\n "
_START_OF_NO_BREAK_SPACE = "\u00a0".encode()[0]


def split_block(text: str, line: int, separator: str, quote: str) -> LineBlock | None:
    """Return the cells that `csv.reader` would find in some lines, or None unless they are plain.

    Plain lines have equally many cells, are not empty, and have quotes only around whole cells.
    `line` is the number of the first one.
    """
    if len(separator) > 1 or not separator.isascii() or separator in (" ", quote):
        return None
    raw = text.encode(errors="surrogatepass")
    data = np.frombuffer(raw if raw.endswith(b"\n") else raw + b"\n", np.uint8)
    is_line_end = data == _LINE_END
    lines = int(np.count_nonzero(is_line_end))

    # A cell ends at each separator or line end that is outside quotes.
    ends = np.flatnonzero(is_line_end | (data == ord(separator)))
    quotes = np.flatnonzero(data == ord(quote)) if quote in text else ends[:0]
    if len(quotes) % 2:
        return None
    ends = _outside_quotes(ends, quotes)
    width, left_over = divmod(len(ends), lines)
    if lines < _FEWEST_LINES or width < 2 or left_over:
        return None
    if not is_line_end[ends[width - 1 :: width]].all():  # some lines have more cells than others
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

    starts, sizes = starts.reshape(lines, width).T, sizes.reshape(lines, width).T  # by column
    if not _no_line_is_empty(data, starts, sizes):
        return None
    padded = np.append(data, np.zeros(longest, np.uint8))
    padded[ends] = 0  # now a NUL follows every cell
    columns = [_packed(padded, *column) for column in zip(starts, sizes, strict=True)]
    return LineBlock(range(line, line + lines), columns)


def _outside_quotes(marks: Any, quotes: Any) -> Any:
    """Return those of the positions `marks` that lie between no pair of quotes."""
    # For each pair, the first mark after its opening quote, and the first after its closing one.
    opened, closed = np.searchsorted(marks, quotes).reshape(-1, 2).T
    if (opened == closed).all():
        return marks
    size = len(marks) + 1
    depth = np.cumsum(np.bincount(opened, minlength=size) - np.bincount(closed, minlength=size))
    return marks[depth[:-1] == 0]


def _skip_spaces(data: Any, starts: Any) -> bool:
    """Move each start past the spaces before its cell. Return False if there are too many."""
    for _ in range(_MOST_SPACES):
        if not (is_at_space := data[starts] == _SPACE).any():
            return True
        starts += is_at_space
    return False


def _unquote(data: Any, starts: Any, ends: Any, quotes: Any) -> bool:
    """Narrow each quoted cell to what is inside its quotes.

    Return False if a quote stands anywhere else, or if a space follows an opening one, since
    `delimited.py` may take that for a stray space after a closing quote.
    """
    opening, closing = quotes[::2], quotes[1::2]
    cells = np.searchsorted(ends, opening)
    if (starts[cells] != opening).any() or (ends[cells] != closing + 1).any():
        return False
    starts[cells] += 1
    ends[cells] -= 1
    return not np.isin(data[starts[cells]], (_SPACE, _START_OF_NO_BREAK_SPACE)).any()


def _no_line_is_empty(data: Any, starts: Any, sizes: Any) -> bool:
    """Return whether each line has a cell that starts with a visible ASCII character."""
    is_filled = np.zeros(starts.shape[1], bool)
    for column_starts, column_sizes in zip(starts, sizes, strict=True):
        first = data[column_starts]
        is_filled |= (column_sizes > 0) & (first > _SPACE) & (first < 128)
        if is_filled.all():
            return True
    return False


def _packed(data: Any, starts: Any, sizes: Any) -> bytes:
    """Return one column's cells end to end, each with the NUL that follows it.

    It copies the same number of bytes from every start, and then masks out what is too much.
    """
    width = int(sizes.max()) + 1
    copied = _windows(data, width)[starts].view(np.uint8)
    # Window j of this array has `width - j` times True and then False: the mask for one size.
    masks = _windows(np.arange(2 * width) < width, width)
    return bytes(copied[masks.take(width - 1 - sizes).view(bool)])


def _windows(data: Any, width: int) -> Any:
    """View each run of `width` bytes as one item, which NumPy copies much faster than a row."""
    return np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
