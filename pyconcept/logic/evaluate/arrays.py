"""Constants as NumPy arrays of small integers, and an index for joining such arrays.

Both NumPy evaluators build on this: `elimination.py` for any body, and `beam/graph.py` for trees.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class Codes:
    """Gives each constant a code, counting from 0 in the order in which constants are met."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self._names: list[str] = []

    def of(self, constants: Iterable[str]) -> Ints:
        """Return the code of each constant."""
        return np.fromiter(map(self.numbers.__getitem__, constants), np.int64)

    def columns(self, rows: Sequence[Sequence[str]], arity: int) -> list[Ints]:
        """Return rows of constants as one array of codes for each argument."""
        return [self.of(map(itemgetter(place), rows)) for place in range(arity)]

    def rows(self, columns: Sequence[Ints]) -> list[tuple[str, ...]]:
        """Return the rows of constants that some columns of codes stand for."""
        if len(self._names) < len(self.numbers):
            self._names = list(self.numbers)
        named = (map(self._names.__getitem__, column.tolist()) for column in columns)
        return list(zip(*named, strict=True))


class Index:
    """The rows of a column by their code, in compressed sparse row form."""

    def __init__(self, column: Ints) -> None:
        self._rows = np.argsort(column)
        self._counts = np.append(np.bincount(column), 0)  # the last stands for all higher codes
        self._starts = np.cumsum(self._counts) - self._counts

    def counts(self, sources: Ints) -> Ints:
        """Return how many rows have each of some codes."""
        return self._counts.take(sources, mode="clip")

    def follow(self, sources: Ints) -> tuple[Ints, Ints]:
        """Join `sources` with the column: return each pair of positions whose codes are equal.

        For the column [7, 5, 7] and the sources [7, 9], the positions are [0, 0] and [0, 2].
        """
        counts = self.counts(sources)
        positions = np.repeat(np.arange(len(sources)), counts)
        # A source's matches are one run of the output, and one run of the sorted rows.
        shifts = self._starts.take(sources, mode="clip") - (np.cumsum(counts) - counts)
        return positions, self._rows[shifts[positions] + np.arange(len(positions))]


def run_starts(codes: Ints) -> Ints:
    """Return the position at which each run of equal codes starts: [0, 2] for [5, 5, 7]."""
    is_start = np.ones(len(codes), bool)
    is_start[1:] = codes[1:] != codes[:-1]
    return is_start.nonzero()[0]


def joint_codes(columns: Sequence[Ints]) -> Ints:
    """Return one code for each row of some columns, so that only equal rows have equal codes."""
    codes = columns[0]
    for column in columns[1:]:
        _, codes = np.unique(codes * (column.max(initial=0) + 1) + column, return_inverse=True)
    return codes
