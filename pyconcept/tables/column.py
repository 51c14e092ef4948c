"""One column of a table, stored so that the rows which satisfy a condition are quick to find.

Each cell is stored as a small integer code (dictionary encoding). For queries, the column keeps one
row set for each bit of the codes (a bit-sliced index). An equality or a threshold then takes one
AND or OR for each bit, on integers that hold all the rows, and small runs never have to import
NumPy.

For example, the cells `red, missing, blue, red` have the codes 1, 0, 2, 1. The *plane* for bit 0 is
the set of rows 0 and 3, and that for bit 1 is row 2. The rows with `red` are those in the first
plane and not in the second. A set of rows is an integer with one bit for each row.
"""

from __future__ import annotations

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import overload

from pyconcept.core.row_sets import bit_planes, flags, row_set
from pyconcept.core.storage import Storage
from pyconcept.core.text import Value, plainest_number
from pyconcept.tables.attribute import Attribute

_FEW_VALUES = 32  # up to this many values, `tally` counts with row sets and not row by row
_LONG = 2**14  # from this many rows, NumPy finds the known cells faster than the index does


def code_array(codes: Iterable[int], values: int) -> array[int]:
    """Return the codes in the smallest type of array that can hold a code for each value."""
    if values < 2**8:
        return array("B", bytes(codes))
    return array("H" if values < 2**16 else "I", codes)


class PackedNumbers(Sequence[Value]):
    """A sequence of numbers that acts like a tuple, but takes a fifth of the memory.

    The numbers are stored as floats, and whole ones are given back as integers.
    """

    def __init__(self, floats: array[float]) -> None:
        self._floats = floats

    def __len__(self) -> int:
        return len(self._floats)

    @overload
    def __getitem__(self, index: int) -> Value: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Value, ...]: ...
    def __getitem__(self, index: int | slice) -> Value | tuple[Value, ...]:
        if isinstance(index, slice):
            return tuple(map(plainest_number, self._floats[index]))
        return plainest_number(self._floats[index])

    def __iter__(self) -> Iterator[Value]:
        return map(plainest_number, self._floats)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackedNumbers | tuple) and tuple(self) == tuple(other)


@dataclass(frozen=True)
class Column:
    """The cells of one attribute. Indexing or iterating gives their values, with None for missing.

    Code 0 stands for a missing cell, and code k for `values[k - 1]`. If the attribute lists its
    values, `values` starts with those. For numbers and dates, it has the ones that occur, in
    increasing order, so a threshold on the values is also a threshold on the codes.
    """

    values: Sequence[Value]
    codes: array[int]
    # The cells as they were written, if reading changed them (007 becomes 7). Saved rules that
    # treat the column as nominal compare these.
    written: Column | None = field(default=None, compare=False, repr=False)
    storage: Storage = field(default=Storage(), compare=False, repr=False)  # its type in the source

    @staticmethod
    def of(attribute: Attribute, cells: Iterable[Value | None]) -> Column:
        """Return a column that holds the given values.

        Parameters
        ----------
        attribute : Attribute
            The column's attribute. Values outside its domain get the codes after its own.
        cells : iterable
            A value for each row, already read, or None where it is missing.
        """
        cells = list(cells)
        seen = [value for value in dict.fromkeys(cells) if value is not None]
        if attribute.numeric:
            values = tuple(sorted(seen))
        else:
            values = (*attribute.values, *(v for v in seen if v not in attribute.index))
        code = {value: k for k, value in enumerate((None, *values))}
        return Column(values, code_array(map(code.__getitem__, cells), len(values)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Value | None:
        code = self.codes[row]
        return self.values[code - 1] if code else None

    def __iter__(self) -> Iterator[Value | None]:
        return map((None, *self.values).__getitem__, self.codes)

    @property
    def extremes(self) -> tuple[Value, ...]:
        """The first and the last of `values`, or () if there are none."""
        return (*self.values[:1], *self.values[-1:])

    @cached_property
    def _planes(self) -> list[int]:
        """The bit-sliced index: item b is the set of rows whose code has bit b set."""
        codes = self.codes
        if sys.byteorder == "big":
            codes = codes[:]
            codes.byteswap()
        return bit_planes(codes.tobytes(), codes.itemsize, len(self.values).bit_length())

    @cached_property
    def known(self) -> int:
        """The rows whose cell is not missing."""
        if len(self.codes) >= _LONG:
            import numpy as np

            return row_set(np.asarray(self.codes) != 0)
        rows = 0
        for plane in self._planes:
            rows |= plane
        return rows

    @property
    def missing(self) -> int:
        """The rows whose cell is missing."""
        return ((1 << len(self.codes)) - 1) ^ self.known

    def equal(self, position: int) -> int:
        """Return the set of rows that hold `values[position]`.

        Parameters
        ----------
        position : int
            A position in `values`.
        """
        rows = self.known
        for bit, plane in enumerate(self._planes):
            rows = rows & plane if (position + 1) >> bit & 1 else rows ^ (rows & plane)
        return rows

    def before(self, position: int) -> int:
        """Return the set of rows that hold one of `values[:position]`.

        Parameters
        ----------
        position : int
            A position in `values`.
        """
        if position >= len(self.values):
            return self.known
        later = 0  # the rows whose code exceeds `position`, judged by the bits seen so far
        for bit, plane in enumerate(self._planes):
            later = later & plane if position >> bit & 1 else later | plane
        return self.known ^ later

    def tally(self, rows: int) -> dict[int, int]:
        """Return how many of some rows hold each code that occurs among them.

        Parameters
        ----------
        rows : int
            A set of rows, as an integer with a bit for each row.
        """
        if len(self.values) > _FEW_VALUES:
            return Counter(compress(self.codes, flags(rows)))
        sets = [rows ^ (rows & self.known), *map(self.equal, range(len(self.values)))]
        counts = enumerate((rows & inside).bit_count() for inside in sets)
        return {code: count for code, count in counts if count}
