"""A column as its source holds it, before its type is known.

Every source hands its columns to `columns.ColumnReader` in this one form, whether they hold text
(CSV and other files) or typed values (data frames, Parquet and SQLite). The reader asks a column
for its dictionary encoding: its distinct cells, and for each row the position of its cell among
them. So the work of understanding a cell is done once, however many rows hold it.

`TextColumn` holds text and `ArrayColumn` a NumPy array. `arrow.py` adds one for Arrow's arrays.
"""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, islice
from numbers import Integral
from typing import Any, Generic, NamedTuple, TypeVar

from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import plain
from pyconcept.read.tables.bulk import BulkNumbers, number_column, parse_numbers
from pyconcept.read.tables.cells import MARKER, content, meaning, typed
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import Cell, to_cell
from pyconcept.tables.column import Column

_PIECE_BYTES = 2**15  # bytes of a column that are worked on at once; more leave the CPU's cache
_HEAD_CELLS = 200  # cells at the top of a column that show how its numbers are written
_NESTED_TYPES = {dict, list, set, tuple}
_LONG = 2**10  # rows, from which NumPy encodes an array of few values faster than a dict does

CellT = TypeVar("CellT")


class Encoded(NamedTuple, Generic[CellT]):
    """A column in dictionary encoding: row r holds `distinct[codes[r]]`.

    The distinct cells are in the order of their first rows.
    """

    distinct: list[CellT]
    codes: array[int]


def encode(cells: Iterable[CellT]) -> Encoded[CellT]:
    """Return the dictionary encoding of some cells."""
    positions: dict[CellT, int] = defaultdict(count().__next__)
    codes = array("I", map(positions.__getitem__, cells))
    return Encoded(list(positions), codes)


def encoded_from_array(dictionary: Sequence[CellT], positions: Any) -> Encoded[CellT]:
    """Return the encoding of `dictionary[positions]`, where `positions` is a NumPy array.

    The dictionary may be in any order, and may have entries that no row uses.
    """
    import numpy as np

    rows = len(positions)
    first_rows = np.full(len(dictionary), rows)
    np.minimum.at(first_rows, positions, np.arange(rows))
    order = np.argsort(first_rows)[: np.count_nonzero(first_rows < rows)]
    new_positions = np.zeros(len(dictionary), "I")
    new_positions[order] = np.arange(len(order))
    codes = array("I", new_positions.take(positions).tobytes())
    return Encoded([dictionary[k] for k in order.tolist()], codes)


class RawColumn(ABC):
    """One column of a source. A *stored* value is a cell exactly as the source holds it.

    Attributes
    ----------
    storage : Storage
        What is known of the stored form before any cell is read, such as the name in the header.
    suggested : Attribute or None
        What the source's type says the column is, as a categorical does. The user may overrule it.
    """

    storage = Storage()
    suggested: Attribute | None = None

    @abstractmethod
    def encoded(self) -> Encoded[Any]:
        """Return the stored values in dictionary encoding."""

    @abstractmethod
    def __iter__(self) -> Iterator[str]:
        """Yield each row's cell as text, in the form of `cells.py`."""

    @abstractmethod
    def keep(self, rows: bytes) -> None:
        """Drop the rows whose byte is 0."""

    def numbers(self, decimal: str | None) -> BulkNumbers | None:
        """Return the whole column as numbers if NumPy can do that at once, and else None."""
        return None

    def cell(self, stored: Any) -> Cell:
        """Return the cell that a stored value stands for."""
        return to_cell(stored)

    def spelling(self, stored: Any) -> str | None:
        """Return a stored value's text as a database would hold it, or None if it is no text."""
        return stored if isinstance(stored, str) else None

    def traits(self, distinct: Sequence[Any]) -> Iterator[Trait]:
        """Yield the traits that the types of the stored values show."""
        for kind, example in dict(zip(map(type, distinct), distinct, strict=True)).items():
            if issubclass(kind, bytes):
                yield Trait.BINARY
            elif issubclass(kind, datetime.timedelta) or kind.__name__ == "timedelta64":
                yield Trait.DURATIONS
            elif (zone := getattr(example, "tzinfo", None)) and zone.utcoffset(None) is None:
                yield Trait.NAMED_ZONE


class TextColumn(RawColumn):
    """Cells of text, packed as UTF-8: a string for each cell would take ten times the memory.

    In `packed`, a NUL byte follows every cell.
    """

    def __init__(self) -> None:
        self.packed = bytearray()

    @staticmethod
    def of(column: RawColumn) -> TextColumn:
        """Return any column as a column of text, to which rows can be added."""
        if isinstance(column, TextColumn):
            return column
        text = TextColumn()
        text.extend(list(column))
        text.storage, text.suggested = column.storage, column.suggested
        return text

    def extend(self, cells: Sequence[str]) -> None:
        """Append some cells."""
        if cells:
            self.packed += ("\0".join(cells) + "\0").encode(errors="surrogatepass")

    def pieces(self, size: int = _PIECE_BYTES) -> Iterator[bytearray]:
        """Yield the packed cells in runs of about `size` bytes."""
        start = 0
        while start < len(self.packed):
            end = self.packed.index(0, min(start + size, len(self.packed) - 1)) + 1
            yield self.packed[start:end]
            start = end

    @property
    def is_blank(self) -> bool:
        """Whether no cell holds anything but spaces."""
        return not self.packed.replace(b"\0", b"").decode(errors="surrogatepass").strip()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(unpacked, self.pieces()))

    def encoded(self) -> Encoded[str]:
        return encode(self)

    def keep(self, rows: bytes) -> None:
        kept, self.packed = list(compress(self, rows)), bytearray()
        self.extend(kept)

    def numbers(self, decimal: str | None) -> BulkNumbers | None:
        head = dict.fromkeys(filter(None, map(meaning, islice(self, _HEAD_CELLS))))
        return parse_numbers(self.pieces(), list(head), decimal)

    def cell(self, stored: str) -> Cell:
        return content(stored)

    def spelling(self, stored: str) -> str | None:
        if not stored.startswith(MARKER):
            return stored
        return cell if isinstance(cell := content(stored), str) else None

    def traits(self, distinct: Sequence[str]) -> Iterator[Trait]:
        marked = (cell for cell in distinct if cell.startswith(MARKER))
        if any(cell.endswith("%") for cell in marked):
            yield Trait.PERCENTAGES


def unpacked(packed: bytes | bytearray) -> list[str]:
    """Return the cells that are packed as in a `TextColumn`."""
    return packed[:-1].decode(errors="surrogatepass").split("\0")


class ArrayColumn(RawColumn):
    """A one-dimensional NumPy array. If its type is `object`, each cell has a type of its own."""

    def __init__(self, cells: Any) -> None:
        self.array = cells
        if cells.dtype == object and not _NESTED_TYPES.isdisjoint(map(type, cells)):
            self.suggested = Attribute("")  # (5) would otherwise be read as the number -5
            self.storage = self.storage.having(Trait.NESTED)

    @cached_property
    def _numbers(self) -> Column | None:
        numbers = _as_numbers(self.array)
        return None if numbers is None else number_column(numbers)

    def numbers(self, decimal: str | None) -> BulkNumbers | None:
        return None if self._numbers is None else BulkNumbers(self._numbers)

    def encoded(self) -> Encoded[Any]:
        import numpy as np

        if self._numbers is not None:
            return encoded_from_array(
                (None, *self._numbers.values), np.asarray(self._numbers.codes)
            )
        if self.array.dtype == bool and len(self.array) >= _LONG:
            return encoded_from_array((False, True), self.array.astype(np.intp))
        return encode_array(self.array)

    def __iter__(self) -> Iterator[str]:
        return map(typed, self.array)

    def keep(self, rows: bytes) -> None:
        import numpy as np

        self.array = self.array[np.frombuffer(rows, bool)]
        vars(self).pop("_numbers", None)


def categorical(ordered_categories: Iterable[object]) -> Attribute:
    """Return the attribute for a categorical column: an order if it has one, or else nominal."""
    order = tuple(dict.fromkeys(map(exact_text, ordered_categories)))
    return Attribute("", "order" if len(order) > 1 else "nominal", order, declared=bool(order))


def _as_numbers(cells: Any) -> Any:
    """Return the cells as an array of numbers, or None unless each is a number or missing."""
    import numpy as np

    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of text, so that a 32-bit 0.1 is 0.1 and not 0.10000000149.
        distinct, positions = np.unique(cells, return_inverse=True)
        return distinct.astype(str).astype(float)[positions]
    if cells.dtype.kind in "iuf":
        return cells.astype(float, copy=False) if cells.dtype.kind == "f" else cells
    if cells.dtype.kind != "O" or not len(cells) or isinstance(cells[0], str):
        return None
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds or bool in kinds or not all(issubclass(kind, Integral | float) for kind in kinds):
        return None
    try:
        numbers = cells.astype(float)
    except OverflowError:
        return None
    is_inexact = np.isfinite(numbers) & (abs(numbers) >= 2**53)  # a float would round these
    return None if is_inexact.any() else numbers


def encode_array(cells: Any) -> Encoded[object]:
    """Return the dictionary encoding of a NumPy array of any type."""
    keeps_types = cells.dtype.kind in "Mm" or cells.dtype == "float32"  # `tolist` would alter them
    listed = list(cells) if keeps_types else cells.tolist()
    try:
        return encode(listed)
    except TypeError:  # a cell that can't be hashed, such as a list
        return encode(map(to_cell, listed))


def exact_text(given: object) -> str:
    """Return a label or a category as text, untrimmed. A missing one is the empty text."""
    cell = str(given) if isinstance(given, str) else to_cell(given)
    return "" if cell is None else plain(cell)
