"""The candidate conditions of a sample as a matrix of bits, so that one pass counts them all.

The default method keeps asking: within these rows, how many of each class does each candidate
cover? `BitMatrix.tally` answers for all candidates with one AND, one population count and one
matrix product. For that, rows are laid out by class, and each class is padded to whole 64-bit
words. All the bits of a word are then of one class, so counting by word counts by class.

For example, 100 rows of one class take two words, and 10 rows of another take a third. If a test's
rows have the population counts (40, 20, 3), then the `worth` (1, 1, 0) counts its 60 rows of the
first class, and (1, 1, -1) gives the 57 by which that class leads.

A row set of this package refers to that layout, and not to the table's own order of rows.

A *test* is a candidate condition on a column's *codes*, which number its values from 1 and have 0
for a missing cell (see `offer.py`).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import mask_of, row_set, row_set_of_words, words_of, words_of_masks
from pyconcept.tables.lists.offer import Block, CodeTest
from pyconcept.tables.lists.sample import Sample

_CHUNK = 2**16  # words that are worked on at once; more would not fit the processor's cache


class BitMatrix:
    """The rows of a sample that pass each of some tests.

    `tally` counts the first `counted` tests, which are those of the `blocks`. The rows of any other
    test are worked out when they are first needed.
    """

    def __init__(
        self, sample: Sample, tests: Sequence[CodeTest], blocks: Sequence[Block], effort: Effort
    ) -> None:
        self.tests = tests
        self.unit = sample.unit
        self.size = len(sample)
        self.default = sample.default
        sizes = np.bincount(sample.labels, minlength=len(sample.classes))
        widths = -(-sizes // 64)  # the words that each class takes, rounded up
        self.width = int(widths.sum())  # words in a row set
        starts = 64 * (np.cumsum(widths) - widths)
        padding_before = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        self._bit_of_row = np.empty(self.size, int)
        by_class = np.argsort(sample.labels, kind="stable")
        self._bit_of_row[by_class] = np.arange(self.size) + padding_before
        self.codes: dict[int, Array] = {}  # by column and bit; the padding holds missing values
        for column, codes in sample.codes.items():
            self.codes[column] = np.zeros(64 * self.width, codes.dtype)
            self.codes[column][self._bit_of_row] = codes
        spans = zip(sizes.tolist(), starts.tolist(), strict=True)
        self.classes: list[int] = [((1 << size) - 1) << start for size, start in spans]
        self.everyone = sum(self.classes)

        # These are values of `worth` for `tally`. Each line says what a row of each word counts.
        class_of_word = np.repeat(np.arange(len(sizes)), widths)
        # Line k counts the rows of class k, and the last line counts all rows.
        self.in_class = np.ones((len(sizes) + 1, self.width), np.float32)
        self.in_class[:-1] = class_of_word == np.arange(len(sizes))[:, None]
        # Line k counts the rows of class k, minus the others.
        self.signs = 2 * self.in_class - 1
        in_table = [sample.data.rows_of(label).bit_count() for label in sample.classes]
        self.table_rows_by_class = in_table / np.maximum(sizes, 1)  # that one row here stands for
        self.table_rows = self.table_rows_by_class[class_of_word]

        self._rows: dict[int, int] = {}
        self._fill(blocks, effort)

    def _fill(self, blocks: Sequence[Block], effort: Effort) -> None:
        """Store each test as one line of bits minus another, which halves the work of `tally`.

        A plain test is its own line minus line 0, which is empty. A negated one is the line of its
        column's known values minus the line of the plain test.
        """
        lines = [np.zeros((1, self.width), np.uint64)]
        plus: list[int] = []
        minus: list[int] = []
        stored = 1
        for column, kind, codes, with_negations in blocks:
            effort.check()
            cells = self.codes[column]
            if kind == "in":
                passed = np.isin(cells, codes[0])[None]
            elif kind == "=":
                passed = cells == np.array(codes, cells.dtype)[:, None]
            else:  # subtracting 1 makes a missing value wrap around to the highest code
                passed = cells - 1 < np.array(codes, cells.dtype)[:, None]
            own = range(stored, stored + len(codes))
            known = stored + len(codes)
            lines.append(words_of_masks(passed))
            plus += own
            minus += [0] * len(own)
            stored = own.stop
            if with_negations:
                lines.append(words_of_masks(cells[None] > 0))
                plus += [known] * len(own)
                minus += own
                stored += 1
        self._lines = np.vstack(lines)
        self._by_word = np.ascontiguousarray(self._lines.T)
        self._plus = np.array(plus, int)
        self._minus = np.array(minus, int)
        self.counted = len(plus)

    def tally(self, sets: Sequence[int], worth: Array) -> Array:
        """Return the worth of the rows that pass, by row set, by line of `worth`, and by test."""
        words = self.words(sets)
        matrix = self._by_word
        if matrix.size <= _CHUNK // 2:
            sums = worth @ np.bitwise_count(words[:, :, None] & matrix).astype(np.float32)
        else:  # a chunk at a time, and only the words in which the set has rows
            sums = np.zeros((len(sets), len(worth), matrix.shape[1]), np.float32)
            step = max(1, _CHUNK // matrix.shape[1])
            for total, own in zip(sums, words, strict=True):
                filled = np.flatnonzero(own)
                for start in range(0, len(filled), step):
                    some = filled[start : start + step]
                    passed = matrix.take(some, 0)
                    passed &= own[some, None]
                    total += worth[:, some] @ np.bitwise_count(passed).astype(np.float32)
        counts: Array = sums.take(self._plus, -1) - sums.take(self._minus, -1)
        return counts

    def rows(self, candidate: int) -> int:
        """Return the set of rows that pass one test."""
        if (rows := self._rows.get(candidate)) is None:
            if candidate < self.counted:
                plus, minus = self._plus[candidate], self._minus[candidate]
                rows = row_set_of_words(self._lines[plus] ^ self._lines[minus])
            else:
                test = self.tests[candidate]
                rows = row_set(test.passed(self.codes[test.column]))
            self._rows[candidate] = rows
        return rows

    def cover(self, body: Iterable[int]) -> int:
        """Return the set of rows that pass all of some tests."""
        rows, known = self.everyone, self._rows
        for candidate in body:
            rows &= known.get(candidate) or self.rows(candidate)
        return rows

    def words(self, sets: Sequence[int]) -> Array:
        """Return some row sets as lines of words."""
        return words_of(sets, self.width)

    def in_table(self, rows: int) -> int:
        """Return about how many of the table's rows a row set stands for."""
        return round(float(np.bitwise_count(self.words([rows])[0]) @ self.table_rows))

    def cells(self, column: int, rows: int) -> Array:
        """Return a column's codes in the rows of a set."""
        return np.compress(mask_of(rows, 64 * self.width), self.codes[column])

    def mask(self, rows: int) -> Array:
        """Return, for each row in the sample's own order, whether it is in a set."""
        mask: Array = mask_of(rows, 64 * self.width)[self._bit_of_row]
        return mask

    def set_of(self, mask: Array) -> int:
        """Return the row set that has a given `mask`."""
        bits = np.zeros(64 * self.width, bool)
        bits[self._bit_of_row] = mask
        return row_set(bits)

    def positions(self, rows: int) -> Array:
        """Return where the rows of a set stand in the sample."""
        return np.flatnonzero(self.mask(rows))
