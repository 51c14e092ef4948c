"""Estimate each row's probability of the first of two classes, by boosted decision stumps.

`risk_ranking.py` fits its rules to these estimates, which are far less noisy than the labels. This
is Newton boosting of the logistic loss. Each round scores every candidate condition at once, and
then takes a small step on the best one of each of several columns. Costs play no part: each row is
one row of evidence.

A *candidate* is a condition whose rows the `BitMatrix` holds, and a *body* is a conjunction of
candidates. A *rate* is a row's estimated probability.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedBody

# Raising any of these fits the labels more closely.
_ROUNDS = 12
_STUMPS_PER_ROUND = 10  # each on another column
_LEARNING_RATE = 0.2  # the part of a Newton step that is taken
_MAX_STEP = 4  # in log odds, before the learning rate
_RATE_BITS = 9  # binary digits of each probability, when they are summed for every candidate
# Raising either of these smooths more.
_RIDGE = 8.0  # added to a step's curvature, so that a few rows move little
_LEAST_CHI_SQUARE = 3.0  # of a step that is taken


def boosted_rates(matrix: BitMatrix, bodies: Iterable[CodedBody], effort: Effort) -> Array:
    """Return a probability for each row of the sample.

    A stump splits the rows by one candidate, or by one of the `bodies`. Those bring in what the
    columns say only together, and each is used for as long as it helps.
    """
    covers = cache(lambda body: matrix.mask(matrix.cover(body)).astype(float))
    is_first = matrix.mask(matrix.classes[0])
    helpful = list(dict.fromkeys(bodies))
    # For each candidate: its rows of the first class, and all its rows.
    hits, sizes = matrix.tally([matrix.everyone], matrix.in_class[[0, -1]])[0].astype(float)
    columns = np.array([test.column for test in matrix.tests[: matrix.counted]])
    odds = np.full(matrix.size, is_first.mean() / (1 - is_first.mean()))
    for _ in range(_ROUNDS):
        effort.check()
        chi_squares = _chi_squares(matrix, odds / (1 + odds), hits, sizes)
        order = np.argsort(-chi_squares, kind="stable")
        first_of_each_column = np.sort(np.unique(columns[order], return_index=True)[1])
        best = order[first_of_each_column[:_STUMPS_PER_ROUND]].tolist()
        stumps_taken = [_step(odds, is_first, covers((candidate,))) for candidate in best]
        helpful = [body for body in helpful if _step(odds, is_first, covers(body))]
        if not (any(stumps_taken) or helpful):
            break
    return np.asarray(odds / (1 + odds))


def _chi_squares(matrix: BitMatrix, rates: Array, hits: Array, sizes: Array) -> Array:
    """Return, for each candidate, how badly the present rates predict its `hits`.

    That is the squared difference from the expected number of hits, divided by its variance, summed
    over the rows inside and outside the candidate.
    """
    expected = _sums_by_candidate(matrix, rates)
    shares = sizes / matrix.size
    excess = hits - expected - shares * (matrix.classes[0].bit_count() - rates.sum())
    variance_inside = expected * (1 - expected / (sizes + 1)) + _RIDGE
    outside = rates.sum() - expected
    variance_outside = abs(outside * (1 - outside / (matrix.size - sizes + 1))) + _RIDGE
    return np.asarray(excess**2 * (1 / variance_inside + 1 / variance_outside))


def _sums_by_candidate(matrix: BitMatrix, rates: Array) -> Array:
    """Return the sum of the rates of each candidate's rows.

    The matrix can only count, so the rates are rounded, and counted one binary digit at a time.
    """
    unit = rates.max() / (2**_RATE_BITS - 1)
    whole = (rates / unit).round().astype(np.uint16)
    planes = [matrix.set_of(whole & (1 << bit) > 0) for bit in range(_RATE_BITS)]
    counts = matrix.tally(planes, matrix.in_class[-1:])[:, 0]
    return np.asarray(2 ** np.arange(_RATE_BITS) @ counts.astype(np.int64) * unit)


def _step(odds: Array, is_first: Array, covered: Array) -> bool:
    """Update the odds in place on both sides of one split. Return whether that was worth doing."""
    rates = odds / (1 + odds)
    residuals, variances = is_first - rates, rates * (1 - rates)
    gradient, curvature = residuals @ covered, variances @ covered
    gradients = np.array([gradient, residuals.sum() - gradient])
    steps = gradients / (np.array([curvature, variances.sum() - curvature]) + _RIDGE)
    if gradients @ steps < _LEAST_CHI_SQUARE:
        return False
    inside, outside = np.exp(_LEARNING_RATE * steps.clip(-_MAX_STEP, _MAX_STEP))
    odds *= outside + (inside - outside) * covered
    return True
