"""One column of cells, stored as small codes and queried as sets of rows."""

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

_FEW_VALUES = 32
_LONG = 2**14  # rows, from which NumPy finds the known cells sooner than their planes do


def code_array(codes: Iterable[int], values: int) -> array[int]:
    """Codes in the narrowest array that holds them."""
    if values < 2**8:
        return array("B", bytes(codes))
    return array("H" if values < 2**16 else "I", codes)


class PackedNumbers(Sequence[Value]):
    """It stands for a tuple of numbers, in a fifth of the memory. Whole ones are integers."""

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
    """Code 0 is a missing cell, and code k is `values[k - 1]`.

    `values` are the attribute's own where it lists them, and else the numbers or days seen, rising.
    """

    values: Sequence[Value]
    codes: array[int]
    # Dates, and numbers such as 007, as they were written, for a model that takes them as codes.
    written: Column | None = field(default=None, compare=False, repr=False)
    storage: Storage = field(default=Storage(), compare=False, repr=False)  # in its source

    @staticmethod
    def of(attribute: Attribute, cells: Iterable[Value | None]) -> Column:
        """A column of values already read. Values outside the domain follow its own."""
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
        """The first value and the last, or none."""
        return (*self.values[:1], *self.values[-1:])

    @cached_property
    def _planes(self) -> list[int]:
        """Bit b of every code as one set of rows, so any test on codes takes a few operations."""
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
        """The rows that hold `values[position]`."""
        rows = self.known
        for bit, plane in enumerate(self._planes):
            rows = rows & plane if (position + 1) >> bit & 1 else rows ^ (rows & plane)
        return rows

    def before(self, position: int) -> int:
        """The rows that hold one of `values[:position]`."""
        if position >= len(self.values):
            return self.known
        later = 0
        for bit, plane in enumerate(self._planes):
            later = later & plane if position >> bit & 1 else later | plane
        return self.known ^ later

    def tally(self, rows: int) -> dict[int, int]:
        """How many of some rows hold each code that occurs among them."""
        if len(self.values) > _FEW_VALUES:
            return Counter(compress(self.codes, flags(rows)))
        sets = [rows ^ (rows & self.known), *map(self.equal, range(len(self.values)))]
        counts = enumerate((rows & inside).bit_count() for inside in sets)
        return {code: count for code, count in counts if count}
