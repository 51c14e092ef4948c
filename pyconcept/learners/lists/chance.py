"""Whether the columns say anything about the class, by a permutation test."""

from __future__ import annotations

from math import log

import numpy as np

from pyconcept.effort import Effort
from pyconcept.learners.lists.matrix import BitMatrix
from pyconcept.learners.lists.sample import Array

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
    hit, missed, both = (n * np.log(np.maximum(n, 1)) for n in (hits, rows - hits, rows))
    return np.asarray(hit + missed - both)
