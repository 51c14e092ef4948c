"""Two tests of whether a list has found something, or only fits chance.

A search can fit some rules even to random labels. So the default method gives a list that makes
mistakes only if it passes one of these:

- `beats_chance` is a permutation test of the single conditions.
- `compresses` is a description length test of the list itself. It is for columns that say nothing
  alone, but something together.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList, rows_decided

_SHUFFLES = 32  # so random labels pass once in 33 times; raising it makes the test stricter
_CERTAIN = log(10**4)  # evidence that needs no shuffles; raising it makes more tables take them
_ROUNDING = 1e-9


def beats_chance(matrix: BitMatrix, effort: Effort) -> bool:
    """Return whether the candidates say more about the real labels than about any shuffled ones."""
    classes = [rows for rows in matrix.classes if rows]
    if len(classes) < 2 or not matrix.counted:
        return False
    classes = classes[:1] if len(classes) == 2 else classes  # of two, one says it all
    if (real := _evidence(matrix, classes)) > _CERTAIN:
        return True
    random = np.random.default_rng(0)
    masks = list(map(matrix.mask, classes))
    for _ in range(_SHUFFLES):
        effort.check()
        order = random.permutation(matrix.size)
        if _evidence(matrix, [matrix.set_of(mask[order]) for mask in masks]) > real - _ROUNDING:
            return False
    return True


def compresses(coded: CodedList, matrix: BitMatrix, bits: Sequence[float]) -> bool:
    """Return whether a list saves more in describing the labels than it takes to describe itself.

    The saving is the log-likelihood with class rates for each rule, less that with one set of rates
    for the whole table. It is in nats, and each further rate is charged one.
    """
    parts = rows_decided(matrix, coded.rules)
    counts = np.array([[(part & own).bit_count() for own in matrix.classes] for part in parts])
    by_rule = _x_log_x(counts).sum() - _x_log_x(counts.sum(1)).sum()
    overall = _x_log_x(counts.sum(0)).sum() - _x_log_x(counts.sum())
    rates = len(coded.rules) * (len(matrix.classes) - 1)
    conditions = log(2) * sum(bits[candidate] for body, _ in coded.rules for candidate in body)
    return bool(by_rule - overall > conditions + rates)


def _evidence(matrix: BitMatrix, classes: list[int]) -> float:
    """Return the log of the mean likelihood ratio, over every pair of a candidate and a class.

    A ratio compares two rates of the class, inside and outside the candidate's rows, with one rate.
    """
    counts = matrix.tally([matrix.everyone, *classes], matrix.in_class[-1:])[:, 0].astype(float)
    covered, hits = counts[0], counts[1:]
    sizes = np.array([[rows.bit_count()] for rows in classes], float)
    split = _log_likelihood(hits, covered) + _log_likelihood(sizes - hits, matrix.size - covered)
    ratios = split - _log_likelihood(sizes, np.array(matrix.size))
    return float(ratios.max() + np.log(np.exp(ratios - ratios.max()).mean()))


def _log_likelihood(hits: Array, rows: Array) -> Array:
    """Return the log-likelihood of so many hits among so many rows, at the rate `hits / rows`."""
    return np.asarray(_x_log_x(hits) + _x_log_x(rows - hits) - _x_log_x(rows))


def _x_log_x(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))
