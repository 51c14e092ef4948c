"""Whether the columns say anything about the class, or a list only fits chance."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import log

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedList, reaches

_SHUFFLES = 32  # so labels that are random pass once in 33 times
_CERTAIN = log(10**4)  # a log-likelihood ratio that no shuffle needs to confirm


def beats_chance(matrix: BitMatrix, effort: Effort) -> bool:
    """Whether single tests tell the classes apart better than they do in any of some shuffles."""
    classes = [rows for rows in matrix.classes if rows]
    if len(classes) < 2 or not matrix.counted:
        return False
    classes = classes[:1] if len(classes) == 2 else classes
    if (real := _evidence(matrix, classes)) > _CERTAIN:
        return True
    random, masks = np.random.default_rng(0), list(map(matrix.mask, classes))
    for _ in range(_SHUFFLES):
        effort.check()
        order = random.permutation(matrix.size)
        if _evidence(matrix, [matrix.row_set(mask[order]) for mask in masks]) > real - 1e-9:
            return False
    return True


def compresses(plan: CodedList, matrix: BitMatrix, bits: Sequence[float]) -> bool:
    """Whether a list saves more in describing the classes than it takes to describe itself."""
    parts = [before ^ after for before, after in pairwise([*reaches(matrix, plan.rules), 0])]
    counts = np.array([[(part & own).bit_count() for own in matrix.classes] for part in parts])
    apart = _x_log_x(counts).sum() - _x_log_x(counts.sum(1)).sum()
    together = _x_log_x(counts.sum(0)).sum() - _x_log_x(counts.sum())
    rates = len(plan.rules) * (len(matrix.classes) - 1)  # each is free, and worth a nat
    length = log(2) * sum(bits[number] for body, _ in plan.rules for number in body)
    return bool(apart - together > length + rates)


def _evidence(matrix: BitMatrix, classes: list[int]) -> float:
    """The log of the mean likelihood ratio, over each test with each class against the rest."""
    counts = matrix.tally([matrix.everyone, *classes], matrix.in_class[-1:])[:, 0].astype(float)
    passed, hits = counts[0], counts[1:]
    totals = np.array([[rows.bit_count()] for rows in classes], float)
    split = _likelihood(hits, passed) + _likelihood(totals - hits, matrix.size - passed)
    ratios = split - _likelihood(totals, np.array(matrix.size))
    return float(ratios.max() + np.log(np.exp(ratios - ratios.max()).mean()))


def _likelihood(hits: Array, rows: Array) -> Array:
    """Of so many hits among so many rows, at their own rate, as a logarithm."""
    return np.asarray(_x_log_x(hits) + _x_log_x(rows - hits) - _x_log_x(rows))


def _x_log_x(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))
