"""A short list that makes no mistake on any row, if the table has one.

This is Quinlan's windowing: fit a few rows, check on them all, take in the mistakes, and repeat.
So neither bins, nor the sample, nor the choice of columns can hide a clean policy.
"""

from __future__ import annotations

from itertools import pairwise
from math import sqrt

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.limited_discrepancy import shortest_list
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedList, ListLimits, reaches, rights
from pyconcept.tables.lists.sample import Sample
from pyconcept.tables.lists.thresholds import placed
from pyconcept.tables.lists.window import Window

_FEW = 8  # conditions in a policy, besides one for each class
_EVIDENCE = 9  # rows for each condition, squared; on fewer, a list may fit by chance
_BLIND_SHARE = 0.015  # of the rows: the mistakes that bins can cause for each cut. More are noise
_PLAIN_SHARE = 0.005  # of the rows: the mistakes that need not be noise, where nothing was binned
_WINDOW = 400  # rows at first, and at most that many more in each round
_HANDFUL = 8  # rows of each rule, and at least of each class, in the first window
_ROUNDS = 16  # windows, at most
_NO_NOISE = 1e-30  # the share of wrong labels by which thresholds are placed


def exact_list(plan: CodedList, sample: Sample, limits: ListLimits, wrong: int) -> CodedList | None:
    """A list with no mistake that is better than `plan`, which gets `wrong` sampled rows wrong.

    It may spend one more condition for each mistake that it mends, and each class that it adds.
    """
    classes, rows = int(np.count_nonzero(np.bincount(sample.labels))), len(sample) / sample.unit
    few = min(_FEW + classes, max(2, classes - 1, int(sqrt(rows / _EVIDENCE))))
    if limits.offer.is_coarse:
        noisy = wrong > max(2, _BLIND_SHARE * rows * max(2 * classes, few - plan.size))
    else:
        noisy = wrong > max(2, _PLAIN_SHARE * rows) or plan.size > 2 * few
    if noisy or not len(sample.distinct) or not sample.codes:
        return None
    matrix = _matrix(plan, sample, limits)
    wrong = max(wrong, len(_missed(matrix, plan)))
    said = {plan.default, *(label for _, label in plan.rules)}
    unsaid = sum(bool(own) for label, own in enumerate(matrix.classes) if label not in said)
    if not wrong and plan.size < len(said):
        return None  # no list is shorter
    most = min(few, plan.size + wrong + unsaid)
    exact = _by_windowing(_first_rows(matrix, plan), sample, limits, most)
    if exact is None:
        return None
    is_shorter = (exact.size, len(exact.rules)) < (plan.size, len(plan.rules))
    return exact if wrong or is_shorter else None


def _first_rows(matrix: BitMatrix, plan: CodedList) -> Array:
    """Some rows of each class, of each rule, and of the list's mistakes."""
    each = max(_HANDFUL, _WINDOW // len(matrix.classes))
    decided = (before ^ after for before, after in pairwise(reaches(matrix, plan.rules)))
    parts = [_some(matrix.positions(rows), each) for rows in matrix.classes]
    parts += [_some(matrix.positions(rows), _HANDFUL) for rows in decided]
    return np.unique(np.concatenate([*parts, _some(_missed(matrix, plan), _WINDOW // 8)]))


def _by_windowing(shown: Array, sample: Sample, limits: ListLimits, most: int) -> CodedList | None:
    """Greedy lists come first, so that noise shows before time goes into shortening one."""
    best, thorough, window = None, False, None
    for _ in range(_ROUNDS):
        window = window or Window(sample.taken(sample.distinct[shown], sample.codes), limits)
        if (rough := shortest_list(window, most, thorough)) is None:
            break
        matrix = _matrix(rough, sample, limits)
        unlimited = limits._replace(checker=None, conditions=rough.size, coverage=0)
        plan = placed(rough, matrix, unlimited, _NO_NOISE)
        if len(_missed(matrix, plan)):
            missed = (_some(_missed(matrix, one), _WINDOW // 2) for one in (rough, plan))
            shown, window = np.unique(np.concatenate([shown, *missed])), None
            continue
        fits = plan.size <= most and len(plan.rules) <= limits.rules
        fits = fits and len(limits.covering_enough(plan.rules)) == len(plan.rules)
        if fits and all(limits.allow(body) for body, _ in plan.rules):
            best, most = plan, plan.size
        if thorough:
            break
        thorough = True
    return best


def _matrix(plan: CodedList, sample: Sample, limits: ListLimits) -> BitMatrix:
    """All of the table's distinct rows, in the columns that a list uses."""
    columns = {limits.offer.tests[number].column for body, _ in plan.rules for number in body}
    return BitMatrix(sample.taken(sample.distinct, columns), limits.offer.tests, (), limits.effort)


def _missed(matrix: BitMatrix, plan: CodedList) -> Array:
    return matrix.positions(matrix.everyone ^ rights(matrix, plan)[0])


def _some(rows: Array, count: int) -> Array:
    return rows[:: max(1, -(-len(rows) // count))]
