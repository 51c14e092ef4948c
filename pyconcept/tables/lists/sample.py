"""The rows that the default method searches, as arrays of codes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.dataset import Dataset

MAX_ROWS = 100_000  # a longer table is searched on an even sample
_DRAWS = 2  # for each row, when rows are drawn by their cost
_MORE_DRAWS = 2000  # besides, so that the costs of a small table keep their ratios
_BLURRED_ROWS = 6000
_COPIES = 10
_BLUR = 0.3  # a number moves by this much of the distance between two rows of its class
_SWAP = 0.25  # how often a nominal cell is taken from another row of its class


@dataclass(frozen=True)
class Sample:
    """Rows of a table, by class. Their order in the file leaves no trace."""

    data: Dataset
    classes: list[str]
    default: int | None  # the class of ELSE, if rules may only name the other one
    rows: Array  # their positions in the table
    labels: Array  # positions in `classes`
    codes: dict[int, Array]  # by column
    unit: float  # how many of these rows are worth one that was observed
    distinct: Array  # the table's rows without repeats, by class; none, if two contradict

    @staticmethod
    def of(data: Dataset, one_sided: bool, keeps_rare: bool, effort: Effort) -> Sample:
        """Of a long table, a share of each class; or with `keeps_rare`, as many of each."""
        classes = sorted(data.classes, key=lambda label: (label != data.positive, label))
        labels = _labels(data, classes)
        barred = set(data.bias.forbidden)
        columns = [k for k, name in enumerate(data.names) if name not in barred]
        key = np.zeros(data.size, np.uint64)
        for k in columns:
            effort.check()
            codes = np.asarray(data.columns[k].codes)
            if not data.attributes[k].ordered:
                codes = _alphabetical(data.columns[k].values)[codes]
            key += codes
            key *= np.uint64(0x9E3779B97F4A7C15)
        order = np.lexsort((key, labels))
        chances = _chances(np.bincount(labels))[labels[order]] if keeps_rare else np.ones(data.size)
        rows = order[even_draw(chances, MAX_ROWS)] if data.size > MAX_ROWS else order
        cells = {k: np.asarray(data.columns[k].codes)[rows] for k in columns}
        repeats = (np.diff(key[order]) == 0) & (np.diff(labels[order]) == 0)
        distinct = order[np.append(True, ~repeats)]
        if not np.diff(np.sort(key[distinct])).all():
            distinct = distinct[:0]
        default = 1 if one_sided else None
        return Sample(data, classes, default, rows, labels[rows], cells, 1, distinct)

    def taken(self, rows: Array, columns: Iterable[int]) -> Sample:
        """Any rows and columns of the table, each once."""
        cells = {k: np.asarray(self.data.columns[k].codes)[rows] for k in columns}
        labels = _labels(self.data, self.classes)[rows]
        return replace(self, rows=rows, labels=labels, codes=cells, unit=1)

    def drawn(self, places: Array) -> Sample:
        """Some of its own rows, with repeats."""
        cells = {k: codes[places] for k, codes in self.codes.items()}
        return replace(self, rows=self.rows[places], labels=self.labels[places], codes=cells)

    def by_cost(self, costs: Array) -> Sample:
        """Each row as often as it is costly. Together they are no more evidence than before."""
        size = min(MAX_ROWS, _DRAWS * len(self) + _MORE_DRAWS)
        return replace(self.drawn(even_draw(costs, size)), unit=size / effective_rows(costs))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def can_blur(self) -> bool:
        return self.data.size <= _BLURRED_ROWS

    def blurred(self) -> Sample:
        """The rows, and copies that are moved a little within the spread of their class.

        A rule that fits a few rows by chance misses their copies, and a cut keeps its distance.
        """
        copies = min(_COPIES, max(1, _BLURRED_ROWS // len(self)))
        labels = np.tile(self.labels, copies)
        sizes = np.bincount(self.labels)
        random = np.random.default_rng(0)
        places = (random.random((2, len(labels))) * sizes[labels]).astype(int)
        one, other = places + (np.cumsum(sizes) - sizes)[labels]
        blurred = {}
        for k, codes in self.codes.items():
            moved, attribute = np.tile(codes, copies), self.data.attributes[k]
            if attribute.ordered:
                values = self.data.columns[k].values
                line = np.array(list(map(attribute.rank, values)), float) / 4
                at = np.append(np.nan, line)[codes]
                step = at[one] - at[other]
                goal = np.tile(at, copies) + _BLUR * step
                nearest = np.searchsorted((line[1:] + line[:-1]) / 2, goal) + 1
                moved = np.where(np.isnan(goal), moved, nearest.astype(codes.dtype))
            else:
                moved = np.where(random.random(len(labels)) < _SWAP, codes[one], moved)
            blurred[k] = np.concatenate([codes, moved])
        labels = np.concatenate([self.labels, labels])
        return replace(self, labels=labels, codes=blurred, unit=self.unit * (copies + 1))


def _labels(data: Dataset, classes: list[str]) -> Array:
    """Each row's class, as a position in `classes`."""
    position = {label: k for k, label in enumerate(classes)}
    labels: Array = np.array([0, *map(position.get, data.classes)])[np.asarray(data.labels.codes)]
    return labels


def _alphabetical(values: Sequence[Any]) -> Array:
    """For each code, the rank of its value."""
    ranks = np.zeros(len(values) + 1, np.uint64)
    ranks[[k + 1 for k in sorted(range(len(values)), key=values.__getitem__)]] = np.arange(
        1, len(values) + 1
    )
    return ranks


def _chances(sizes: Array) -> Array:
    """For each class, the share of its rows in a sample that cuts only the largest classes."""
    kept, room = np.zeros(len(sizes)), float(MAX_ROWS)
    for done, k in enumerate(np.argsort(sizes).tolist()):
        kept[k] = min(sizes[k], room / (len(sizes) - done))
        room -= kept[k]
    return np.asarray(kept / np.maximum(sizes, 1))


def effective_rows(weights: Array) -> float:
    """Kish's effective sample size: as many equal rows would give as steady a mean."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def even_draw(weights: Array, size: int) -> Array:
    """Systematic sampling: the positions at even steps through the total weight."""
    ends = np.cumsum(weights)
    return np.asarray(np.searchsorted(ends, (np.arange(size) + 0.5) * (ends[-1] / size)))
