"""Tests by rows as a matrix of 64-bit words, so that one pass counts for every test."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.lists.offer import Block, CodeTest
from pyconcept.tables.lists.sample import Sample

_CHUNK = 2**16  # words worked on at once: they fit the processor's cache


class BitMatrix:
    """Each class has words of its own, so counting bits by word counts rows by class.

    A set of rows is an integer, as everywhere; `words` turns some into an array.
    """

    def __init__(
        self, sample: Sample, tests: Sequence[CodeTest], blocks: Sequence[Block], effort: Effort
    ) -> None:
        self.tests, self.unit, self.size = tests, sample.unit, len(sample)
        self.default = sample.default
        sizes = np.bincount(sample.labels, minlength=len(sample.classes))
        widths = -(-sizes // 64)
        self.width = int(widths.sum())
        starts = 64 * (np.cumsum(widths) - widths)
        gaps = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        self._places = places = np.empty(self.size, int)
        places[np.argsort(sample.labels, kind="stable")] = np.arange(self.size) + gaps
        self.codes: dict[int, Array] = {}  # the gaps between classes hold missing cells
        for column in sample.codes:
            self.codes[column] = np.zeros(64 * self.width, sample.codes[column].dtype)
            self.codes[column][places] = sample.codes[column]
        spans = zip(sizes.tolist(), starts.tolist(), strict=True)
        self.classes: list[int] = [((1 << size) - 1) << start for size, start in spans]
        self.everyone = sum(self.classes)
        owners = np.repeat(np.arange(len(sizes)), widths)
        self.in_class = np.ones((len(sizes) + 1, self.width), np.float32)  # the last is for any
        self.in_class[:-1] = owners == np.arange(len(sizes))[:, None]
        self.signs = 2 * self.in_class - 1  # for each class: 1 on its words, -1 on the others
        in_table = [sample.data.rows_of(label).bit_count() for label in sample.classes]
        self.class_scales = in_table / np.maximum(sizes, 1)  # the table's rows for each of these
        self.stands_for = self.class_scales[owners]  # the same, by word
        self._rows: dict[int, int] = {}
        self._fill(blocks, effort)

    def _fill(self, blocks: Sequence[Block], effort: Effort) -> None:
        """Each test is one line less another, so a negation needs no line of its own."""
        lines = [np.zeros((1, 8 * self.width), np.uint8)]
        whole: list[int] = []
        less: list[int] = []
        known = 1
        for column, kind, codes, negated in blocks:
            effort.check()
            cells = self.codes[column]
            if kind == "in":
                passed = np.isin(cells, codes[0])[None]
            elif kind == "=":
                passed = cells == np.array(codes, cells.dtype)[:, None]
            else:  # a missing cell wraps around to the highest code
                passed = cells - 1 < np.array(codes, cells.dtype)[:, None]
            own = range(known + negated, known + negated + len(codes))
            whole += [*own, *[known] * (len(own) * negated)]
            less += [*[0] * len(own), *own[: len(own) * negated]]
            if negated:
                lines.append(np.packbits(cells[None] > 0, axis=1, bitorder="little"))
            lines.append(np.packbits(passed, axis=1, bitorder="little"))
            known = own.stop
        self._lines = np.vstack(lines).view(np.uint64)
        self._by_word = np.ascontiguousarray(self._lines.T)
        self._whole, self._less = np.array(whole, int), np.array(less, int)
        self.counted = len(whole)  # the tests that `tally` counts for

    def rows(self, number: int) -> int:
        """The set of rows that pass a test."""
        if (rows := self._rows.get(number)) is None:
            if number < self.counted:
                packed = self._lines[self._whole[number]] ^ self._lines[self._less[number]]
            else:
                test = self.tests[number]
                packed = np.packbits(test.passed(self.codes[test.column]), bitorder="little")
            rows = self._rows[number] = int.from_bytes(packed.tobytes(), "little")
        return rows

    def cover(self, body: Iterable[int]) -> int:
        rows, known = self.everyone, self._rows
        for number in body:
            rows &= known.get(number) or self.rows(number)
        return rows

    def words(self, sets: Sequence[int]) -> Array:
        packed = b"".join([rows.to_bytes(8 * self.width, "little") for rows in sets])
        return np.frombuffer(packed, np.uint64).reshape(len(sets), self.width)

    def observed(self, rows: int) -> int:
        """About how many of the table's rows some of these stand for."""
        return round(float(np.bitwise_count(self.words([rows])[0]) @ self.stands_for))

    def _flags(self, rows: int) -> Array:
        return np.unpackbits(self.words([rows]).view(np.uint8), bitorder="little").view(bool)

    def cells(self, column: int, rows: int) -> Array:
        """A column's codes in some rows."""
        return np.compress(self._flags(rows), self.codes[column])

    def mask(self, rows: int) -> Array:
        """For each row of the sample, whether it is in a set."""
        mask: Array = self._flags(rows)[self._places]
        return mask

    def row_set(self, mask: Array) -> int:
        """The inverse of `mask`."""
        flags = np.zeros(64 * self.width, bool)
        flags[self._places] = mask
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def positions(self, rows: int) -> Array:
        """Where some rows stand in the sample."""
        return np.flatnonzero(self.mask(rows))

    def tally(self, sets: Sequence[int], worth: Array) -> Array:
        """For each set of rows, each line of `worth` and each test: what passes, summed by word."""
        words, matrix = self.words(sets), self._by_word
        if matrix.size <= _CHUNK // 2:
            sums = worth @ np.bitwise_count(words[:, :, None] & matrix).astype(np.float32)
        else:
            sums = np.zeros((len(sets), len(worth), matrix.shape[1]), np.float32)
            step = max(1, _CHUNK // matrix.shape[1])
            for total, own in zip(sums, words, strict=True):
                filled = np.flatnonzero(own)
                for start in range(0, len(filled), step):
                    some = filled[start : start + step]
                    passed = matrix.take(some, 0)
                    passed &= own[some, None]
                    total += worth[:, some] @ np.bitwise_count(passed).astype(np.float32)
        counts: Array = sums.take(self._whole, -1) - sums.take(self._less, -1)
        return counts
