"""Each row's probability of the first of two classes, by boosted stumps."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedBody

_ROUNDS = 12  # counts of every test; more fit the rows more closely
_STEPS = 10  # stumps in a round, each on another column
_RATE = 0.2  # of a Newton step
_RIDGE = 8.0  # added to a step's curvature, so that few rows move little
_WORTHWHILE = 3.0  # the least chi-square of a step
_BITS = 9  # of a probability, when it is summed for every test


def boosted_rates(matrix: BitMatrix, bodies: Iterable[CodedBody], effort: Effort) -> Array:
    """Newton boosting of the log-likelihood. A stump splits by a test, or by one of the `bodies`.

    Weights play no part: each row is one row of evidence.
    """
    passes = cache(lambda body: matrix.mask(matrix.cover(body)).astype(float))
    first, extra = matrix.mask(matrix.classes[0]), list(dict.fromkeys(bodies))
    hits, sizes = matrix.tally([matrix.everyone], matrix.in_class[[0, -1]])[0].astype(float)
    columns = np.array([test.column for test in matrix.tests[: matrix.counted]])
    odds = np.full(matrix.size, first.mean() / (1 - first.mean()))
    for _ in range(_ROUNDS):
        effort.check()
        rates = odds / (1 + odds)
        expected, shares = _sums(matrix, rates), sizes / matrix.size
        excess = hits - expected - shares * (first.sum() - rates.sum())
        inside = expected * (1 - expected / (sizes + 1)) + _RIDGE
        others = rates.sum() - expected
        outside = abs(others * (1 - others / (matrix.size - sizes + 1))) + _RIDGE
        order = np.argsort(-(excess**2) * (1 / inside + 1 / outside), kind="stable")
        best = order[np.sort(np.unique(columns[order], return_index=True)[1])[:_STEPS]]
        moved = [_step(odds, first, passes(b)) for b in [*((k,) for k in best.tolist()), *extra]]
        extra = [body for body, went in zip(extra, moved[len(best) :], strict=True) if went]
        if not any(moved):
            break
    return np.asarray(odds / (1 + odds))


def _sums(matrix: BitMatrix, rates: Array) -> Array:
    """The sum of the rates of the rows that pass each test, one binary digit at a time."""
    step = rates.max() / (2**_BITS - 1)
    digits = (rates / step).round().astype(np.uint16)
    planes = [matrix.row_set(digits & (1 << bit) > 0) for bit in range(_BITS)]
    counts = matrix.tally(planes, matrix.in_class[-1:])[:, 0]
    return np.asarray(2 ** np.arange(_BITS) @ counts.astype(np.int64) * step)


def _step(odds: Array, first: Array, passed: Array) -> bool:
    """Move the odds on both sides of one split, if that is worthwhile."""
    rates = odds / (1 + odds)
    residuals, variances = first - rates, rates * (1 - rates)
    slope, curve = residuals @ passed, variances @ passed
    slopes = np.array([slope, residuals.sum() - slope])
    steps = slopes / (np.array([curve, variances.sum() - curve]) + _RIDGE)
    if slopes @ steps < _WORTHWHILE:
        return False
    inside, outside = np.exp(_RATE * steps.clip(-4, 4))
    odds *= outside + (inside - outside) * passed
    return True
