"""Look for a short list that makes no mistake on any row, by Quinlan's windowing.

The default method searches a few thresholds, and perhaps only a sample and some of the columns. A
table that follows a noise-free policy may then keep a few mistakes. So if few are left, this search
fits a small *window* of rows exactly, with every column and threshold (`limited_discrepancy.py`).
It checks that list on all rows, adds some of its mistakes to the window, and repeats.

A *policy* is a short rule list that gave the table its labels, such as a bank's rules for approving
loans. Lists are *coded* as in `coded_list.py`.
"""

from __future__ import annotations

from math import sqrt

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList, ListLimits, rows_decided, rows_right
from pyconcept.tables.lists.limited_discrepancy import shortest_list
from pyconcept.tables.lists.pure_boxes import Window
from pyconcept.tables.lists.sample import Sample
from pyconcept.tables.lists.threshold_placement import placed

# When to try. Raising any of the first three tries on more tables, mostly in vain.
_POLICY_CONDITIONS = 8  # in the longest policy that is looked for, besides one for each class
_MISSED_PER_THRESHOLD = 0.015  # of the rows: the mistakes that one coarse threshold can explain
_MISSED_IF_FINE = 0.005  # of the rows: the mistakes that need not be noise, if nothing was coarse
# A list of k conditions needs this many times k² rows, or else it may fit them by chance.
_ROWS_PER_SQUARE = 9
# The window. Raising any of these finds rarer exceptions, more slowly.
_WINDOW = 400  # rows at first, and at most so many more in each round
_HANDFUL = 8  # rows of each rule, and at least of each class, in the first window
_ROUNDS = 16

_NO_NOISE = 1e-30  # the share of wrong labels by which thresholds are placed


def exact_list(
    coded: CodedList, sample: Sample, limits: ListLimits, wrong: int
) -> CodedList | None:
    """Return a list with no mistake that is better than `coded`, or None if none is found.

    `coded` gets `wrong` rows of the sample wrong. The new list may spend one more condition for
    each mistake that it removes, and for each class that it adds.
    """
    classes = int(np.count_nonzero(np.bincount(sample.labels)))
    rows = len(sample) / sample.unit
    # The most conditions that so many rows can support, and the most that are looked for.
    supported = max(2, classes - 1, int(sqrt(rows / _ROWS_PER_SQUARE)))
    longest = min(_POLICY_CONDITIONS + classes, supported)
    is_noisy = _seems_noisy(coded, wrong, rows, classes, longest, limits.offer.is_coarse)
    if is_noisy or sample.has_contradiction or not sample.codes:
        return None
    matrix = _whole_table(coded, sample, limits)
    wrong = max(wrong, len(_missed(matrix, coded)))
    predicted = {coded.default, *(label for _, label in coded.rules)}
    absent = sum(bool(own) for label, own in enumerate(matrix.classes) if label not in predicted)
    if not wrong and coded.size < len(predicted):
        return None  # it has one condition for each class but ELSE's, and no list is shorter
    # An exact list may add a condition for each mistake, and for each class never predicted.
    most = min(longest, coded.size + wrong + absent)
    exact = _by_windowing(_first_window(matrix, coded), sample, limits, most)
    if exact is None:
        return None
    is_shorter = (exact.size, len(exact.rules)) < (coded.size, len(coded.rules))
    return exact if wrong or is_shorter else None


def _seems_noisy(
    coded: CodedList, wrong: int, rows: float, classes: int, longest: int, is_coarse: bool
) -> bool:
    """Return whether a list makes too many mistakes for the table to follow a short exact policy.

    If the search `is_coarse`, it tried only some thresholds, and that explains some mistakes.
    """
    if is_coarse:
        thresholds = max(2 * classes, longest - coded.size)  # that may be misplaced or lacking
        return wrong > max(2, _MISSED_PER_THRESHOLD * rows * thresholds)
    return wrong > max(2, _MISSED_IF_FINE * rows) or coded.size > 2 * longest


def _first_window(matrix: BitMatrix, coded: CodedList) -> Array:
    """Return the positions of some rows of each class, of each rule, and of the list's mistakes."""
    per_class = max(_HANDFUL, _WINDOW // len(matrix.classes))
    parts = [_some(matrix.positions(rows), per_class) for rows in matrix.classes]
    by_rule = rows_decided(matrix, coded.rules)[:-1]
    parts += [_some(matrix.positions(rows), _HANDFUL) for rows in by_rule]
    return np.unique(np.concatenate([*parts, _some(_missed(matrix, coded), _WINDOW // 8)]))


def _by_windowing(shown: Array, sample: Sample, limits: ListLimits, most: int) -> CodedList | None:
    """Return an exact list of up to `most` conditions, starting from a window of the rows `shown`.

    The first lists are greedy, so that noise shows before any time goes into shortening one. Once a
    list fits every row, the search becomes `thorough`.
    """
    best = None
    thorough = False
    window = None
    for _ in range(_ROUNDS):
        if window is None:
            window = Window(sample.taken(sample.distinct[shown], sample.codes), limits)
        if (rough := shortest_list(window, most, thorough)) is None:
            break
        matrix = _whole_table(rough, sample, limits)
        # The window fixes each threshold only roughly, so place them on all the rows.
        unlimited = limits._replace(checker=None, conditions=rough.size, coverage=0)
        coded = placed(rough, matrix, unlimited, _NO_NOISE)
        if len(_missed(matrix, coded)):  # add some of the mistakes to the window, and start again
            missed = (_some(_missed(matrix, one), _WINDOW // 2) for one in (rough, coded))
            shown = np.unique(np.concatenate([shown, *missed]))
            window = None
            continue
        is_short = coded.size <= most and len(coded.rules) <= limits.rules
        covers_enough = len(limits.covering_enough(coded.rules)) == len(coded.rules)
        if is_short and covers_enough and all(limits.allow(body) for body, _ in coded.rules):
            best, most = coded, coded.size
        if thorough:
            break
        thorough = True
    return best


def _whole_table(coded: CodedList, sample: Sample, limits: ListLimits) -> BitMatrix:
    """Return a matrix of all the table's distinct rows, in the columns that a list uses."""
    tests = limits.offer.tests
    columns = {tests[candidate].column for body, _ in coded.rules for candidate in body}
    return BitMatrix(sample.taken(sample.distinct, columns), tests, (), limits.effort)


def _missed(matrix: BitMatrix, coded: CodedList) -> Array:
    """Return the positions of the rows that a list gets wrong."""
    return matrix.positions(matrix.everyone ^ rows_right(matrix, coded)[0])


def _some(rows: Array, count: int) -> Array:
    """Return at most `count` of some rows, evenly spread."""
    return rows[:: max(1, -(-len(rows) // count))]
