"""Place each threshold of a list among all its column's values, once the rules are chosen.

The search saw only about two dozen thresholds of each column. Here each one is moved, with the rest
of the list fixed, to the median of its posterior distribution. If a label is wrong with a given
probability, each row that a threshold gets right multiplies its likelihood by the same factor. The
prior is a normal distribution around where the threshold was.

Without noise, that median is the middle of the best interval. With noise, it varies less from
sample to sample than the threshold with the fewest mistakes does.

A *code* is the number of a value among its column's sorted values. `reach` is the set of rows that
get as far as a rule, and `right` those that the later rules would get right.
"""

from __future__ import annotations

from math import log

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.thresholds import Sweep, sweep
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList, ListLimits, right_with, rows_reaching

_PRIOR_WIDTH = 0.1  # of the rows; a standard deviation. Raising it lets thresholds move further.
_NOISE = (0.01, 0.35)  # the least and the greatest share of wrong labels that is believed
_LEAST_LOG_ODDS = -100  # lower ones count as this, since an underflow in `exp` is slow
_HALF = 0.499999  # so that of two equally likely thresholds, the lower one is the median


class _Stretches:
    """A column's thresholds, in stretches that no row of the sample tells apart.

    A threshold is named by the code that it follows. Only a sample of a long table has stretches of
    more than one.
    """

    def __init__(self, matrix: BitMatrix, column: int, values: int) -> None:
        is_start = np.zeros(values + 1, bool)
        is_start[matrix.codes[column]] = True
        is_start[[0, 1, values]] = False, True, True
        self.starts = np.flatnonzero(is_start)  # of each stretch, and then the highest code
        self.of_code = np.cumsum(is_start)  # each code's stretch, from 1
        self.quantiles = self.swept(matrix.codes[column]).at_most / matrix.size

    def swept(self, codes: Array) -> Sweep:
        """Return how many of some cells lie at the start of each stretch."""
        return Sweep(sweep(self.of_code[codes], len(self.starts) + 1).known.at[:-1])

    def median(self, log_odds: Array) -> int:
        """Return the median threshold, given the log odds of one threshold of each stretch."""
        each = np.exp(np.maximum(log_odds - log_odds.max(), _LEAST_LOG_ODDS))
        mass_before = np.append(0, np.cumsum(each * np.diff(self.starts)))
        half = mass_before[-1] * _HALF
        k = int(np.searchsorted(mass_before, half)) - 1
        median = self.starts[k] + int((half - mass_before[k]) / each[k])
        return int(min(median, self.starts[k + 1] - 1))


def believed_noise(measured: float) -> float:
    """Return the share of wrong labels to place thresholds by, given the measured share."""
    least, most = _NOISE
    return min(max(measured, least), most)


def placed(coded: CodedList, matrix: BitMatrix, limits: ListLimits, noise: float) -> CodedList:
    """Return a list with its thresholds moved, if `noise` is the share of labels that are wrong.

    Rules are taken from last to first, so that the rows which the later rules get right are known.
    """
    offer = limits.offer
    log_odds_per_row = log((1 - noise) / noise) / matrix.unit
    reach = rows_reaching(matrix, coded.rules)
    right = matrix.classes[coded.default]
    by_column: dict[int, _Stretches] = {}
    rules = list(coded.rules)
    for place in reversed(range(len(rules))):
        body = list(rules[place][0])
        label = rules[place][1]
        own_class = matrix.classes[label]
        for k, candidate in enumerate(body):
            column, kind, code, is_lower_bound = offer.tests[candidate]
            if kind != "<=":
                continue
            if column not in by_column:
                by_column[column] = _Stretches(
                    matrix, column, len(offer.data.columns[column].values)
                )
            stretches = by_column[column]
            # Covering one of these rows either fixes a mistake of the later rules, or makes one.
            at_stake = matrix.cover(body[:k] + body[k + 1 :]) & reach[place] & (right ^ own_class)
            fixed = stretches.swept(matrix.cells(column, at_stake & own_class))
            spoilt = stretches.swept(matrix.cells(column, at_stake & right))
            gains = Sweep(spoilt.at - fixed.at if is_lower_bound else fixed.at - spoilt.at).at_most
            quantiles = stretches.quantiles
            distances = (quantiles - quantiles[stretches.of_code[code] - 1]) / _PRIOR_WIDTH
            median = stretches.median(log_odds_per_row * gains - distances**2 / 2)
            if median != code:
                body[k] = offer.moved(candidate, median)
                decided = matrix.cover(body) & reach[place]
                if not (limits.allow(tuple(body)) and limits.seem_enough(matrix, decided)):
                    body[k] = candidate
        rules[place] = (tuple(sorted(body)), label)
        right = right_with(matrix, rules[place], right)
    return CodedList(tuple(rules), coded.default)
