"""The rows that the default method searches, as NumPy arrays of codes.

A `Sample` is the whole table, or an even part of a very long one. The method also searches samples
that are derived from it: rows drawn in proportion to their cost, and rows with jittered copies.
Those have more rows than were observed, so each sample says how many of its rows count as one.

A *code* is how a column stores a cell: 0 if it is missing, and otherwise the number of its value,
from 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.dataset import Dataset

MAX_ROWS = 100_000  # a longer table is searched on a sample; raising it finds rarer rules, slowly
# A sample by cost has this many draws for each row, and some more so that the costs of a small
# table keep their ratios. Raising either follows the costs more closely, more slowly.
_DRAWS_PER_ROW = 2
_EXTRA_DRAWS = 2000
# Jitter. Raising any of these gives shorter and smoother rules, which may miss fine detail.
_JITTERED_ROWS = 6000  # rows; longer tables get no copies, and shorter ones about this many
_MAX_COPIES = 10  # of each row
_JITTER = 0.3  # a number moves by this part of the distance between two rows of its class
_SWAP_RATE = 0.25  # the chance that a nominal cell is taken from another row of its class

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # of Fibonacci hashing


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, with their classes and their codes.

    `Sample.of` sorts the rows by class, and `by_cost` keeps that order. `taken` and `drawn` give
    them in the caller's order. `rows`, `labels` and each array of `codes` have one entry for each
    row, except in the result of `jittered`.
    """

    data: Dataset
    classes: list[str]  # the positive one first
    default: int | None  # the class of ELSE, if rules may only predict the other one
    rows: Array  # each row's position in the table
    labels: Array  # each row's class, as a position in `classes`
    codes: dict[int, Array]  # for each column that may be used, each row's code
    unit: float  # how many of these rows are as much evidence as one that was observed
    # The last two fields describe the whole table, so every derived sample has the same ones.
    distinct: Array  # the positions of the table's rows without repeats, sorted by class
    has_contradiction: bool  # whether two equal rows differ in class, so that every list errs

    @staticmethod
    def of(data: Dataset, one_sided: bool, keeps_rare: bool, effort: Effort) -> Sample:
        """Return the rows to search.

        Of a long table, that is the same share of each class, or with `keeps_rare` as many rows of
        each as it can have. Rows are sorted by a hash of their cells, so that their order in the
        file leaves no trace.
        """
        classes = sorted(data.classes, key=lambda label: (label != data.positive, label))
        labels = _labels(data, classes)
        forbidden = set(data.bias.forbidden)
        columns = [k for k, name in enumerate(data.names) if name not in forbidden]
        hashes = _row_hashes(data, columns, effort)
        rows = order = np.lexsort((hashes, labels))
        if data.size > MAX_ROWS:
            rates = (
                _rates_keeping_rare(np.bincount(labels)) if keeps_rare else np.ones(len(classes))
            )
            rows = order[even_draw(rates[labels[order]], MAX_ROWS)]
        cells = {k: np.asarray(data.columns[k].codes)[rows] for k in columns}
        is_repeat = (np.diff(hashes[order]) == 0) & (np.diff(labels[order]) == 0)
        distinct = order[np.append(True, ~is_repeat)]
        # Repeats within a class are gone, so a hash that still occurs twice is in two classes.
        has_contradiction = not np.diff(np.sort(hashes[distinct])).all()
        return Sample(
            data,
            classes,
            default=1 if one_sided else None,
            rows=rows,
            labels=labels[rows],
            codes=cells,
            unit=1,
            distinct=distinct,
            has_contradiction=has_contradiction,
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def table_over_limit(self) -> float:
        """The table's rows divided by `MAX_ROWS`. Above 1, only a part of them is searched."""
        return self.data.size / MAX_ROWS

    def taken(self, rows: Array, columns: Iterable[int]) -> Sample:
        """Return a sample of any rows and columns of the table, with each row once."""
        cells = {k: np.asarray(self.data.columns[k].codes)[rows] for k in columns}
        labels = _labels(self.data, self.classes)[rows]
        return replace(self, rows=rows, labels=labels, codes=cells, unit=1)

    def drawn(self, places: Array) -> Sample:
        """Return the rows at some places of this sample, which may repeat."""
        cells = {k: codes[places] for k, codes in self.codes.items()}
        return replace(self, rows=self.rows[places], labels=self.labels[places], codes=cells)

    def by_cost(self, costs: Array) -> Sample:
        """Return a sample that has each row in proportion to its cost.

        Counting its rows then sums costs. Its `unit` keeps the repeats from passing for evidence.
        """
        size = min(MAX_ROWS, _DRAWS_PER_ROW * len(self) + _EXTRA_DRAWS)
        return replace(self.drawn(even_draw(costs, size)), unit=size / effective_rows(costs))

    @property
    def can_jitter(self) -> bool:
        """Whether the table is short enough for `jittered`."""
        return self.data.size <= _JITTERED_ROWS

    def jittered(self) -> Sample:
        """Return the rows, with copies that are moved a little within the spread of their class.

        A rule that fits a few rows by chance misses their copies, and a threshold is pushed away
        from the rows on both sides. So this works against overfitting.

        This sample must be sorted by class. The result is not: its `labels` and `codes` have the
        original rows first, and then each round of copies. The copies are not rows of the table,
        so `rows` still lists only the originals, and `drawn` can't be used on the result.
        """
        copies = min(_MAX_COPIES, max(1, _JITTERED_ROWS // len(self)))
        labels = np.tile(self.labels, copies)
        sizes = np.bincount(self.labels)
        random = np.random.default_rng(0)
        # For each copy, `one` and `other` are two random rows of its class.
        class_starts = np.cumsum(sizes) - sizes  # the position of each class's first row
        places_in_class = (random.random((2, len(labels))) * sizes[labels]).astype(int)
        one, other = class_starts[labels] + places_in_class
        cells = {}
        for k, codes in self.codes.items():
            copied = np.tile(codes, copies)
            attribute = self.data.attributes[k]
            if attribute.ordered:
                # Dividing by 4 keeps sums and differences of the largest floats finite.
                values = np.array(list(map(attribute.rank, self.data.columns[k].values)), float) / 4
                of_row = np.append(np.nan, values)[codes]  # each row's value, or NaN if missing
                moved = np.tile(of_row, copies) + _JITTER * (of_row[one] - of_row[other])
                # A copy gets the code of the value nearest to where it moved. It stays unchanged
                # if any of the three rows has a missing value.
                midpoints = (values[1:] + values[:-1]) / 2
                nearest = np.searchsorted(midpoints, moved) + 1
                copied = np.where(np.isnan(moved), copied, nearest.astype(codes.dtype))
            else:
                copied = np.where(random.random(len(labels)) < _SWAP_RATE, codes[one], copied)
            cells[k] = np.concatenate([codes, copied])
        labels = np.concatenate([self.labels, labels])
        return replace(self, labels=labels, codes=cells, unit=self.unit * (copies + 1))


def _labels(data: Dataset, classes: list[str]) -> Array:
    """Return each row's class, as a position in `classes`."""
    position = {label: k for k, label in enumerate(classes)}
    labels: Array = np.array([0, *map(position.get, data.classes)])[np.asarray(data.labels.codes)]
    return labels


def _row_hashes(data: Dataset, columns: Iterable[int], effort: Effort) -> Array:
    """Return a hash of each row's values in some columns."""
    hashes = np.zeros(data.size, np.uint64)
    for k in columns:
        effort.check()
        codes = np.asarray(data.columns[k].codes)
        if not data.attributes[k].ordered:  # these codes depend on which value came first
            codes = _alphabetical_ranks(data.columns[k].values)[codes]
        hashes += codes
        hashes *= _HASH_FACTOR
    return hashes


def _alphabetical_ranks(values: Sequence[Any]) -> Array:
    """Return, for each code, the rank of its value from 1. A missing value has 0."""
    ranks = np.zeros(len(values) + 1, np.uint64)
    codes = [k + 1 for k in sorted(range(len(values)), key=values.__getitem__)]
    ranks[codes] = np.arange(1, len(values) + 1)
    return ranks


def _rates_keeping_rare(sizes: Array) -> Array:
    """Return the share of each class to sample, so that only the largest classes lose rows."""
    kept, room = np.zeros(len(sizes)), float(MAX_ROWS)
    for done, k in enumerate(np.argsort(sizes).tolist()):
        kept[k] = min(sizes[k], room / (len(sizes) - done))
        room -= kept[k]
    return np.asarray(kept / np.maximum(sizes, 1))


def effective_rows(weights: Array) -> float:
    """Return Kish's effective sample size: so many equal rows would give as steady a mean."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def even_draw(weights: Array, size: int) -> Array:
    """Draw `size` positions at even steps through the total weight (systematic sampling)."""
    ends = np.cumsum(weights)
    return np.asarray(np.searchsorted(ends, (np.arange(size) + 0.5) * (ends[-1] / size)))
