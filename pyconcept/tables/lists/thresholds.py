"""Place each threshold among all of its column's values, once the rules are chosen."""

from __future__ import annotations

from math import log
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedList, ListLimits, put_first, reaches

_DRIFT = 0.1  # a threshold is expected within about this share of the rows from where it was
_HOPELESS = -100  # log odds. Less counts as this much, since an underflow in `exp` is slow


class _Runs(NamedTuple):
    """A column's cuts, in runs that no row of the sample tells apart."""

    starts: Array  # the code that each run's first cut follows, and then the highest code
    of_code: Array  # each code's place in `starts`, from 1
    shares: Array  # of the rows, up to each run

    def tally(self, codes: Array) -> Array:
        return np.bincount(self.of_code[codes], minlength=len(self.starts) + 1)[1:-1]

    def median(self, belief: Array) -> int:
        """The code before the median cut, from the logarithm of the odds of a cut in each run."""
        each = np.exp(np.maximum(belief - belief.max(), _HOPELESS))
        mass = np.append(0, np.cumsum(each * np.diff(self.starts)))
        half = mass[-1] * 0.499999
        run = int(np.searchsorted(mass, half)) - 1
        inside = self.starts[run] + int((half - mass[run]) / each[run])
        return int(min(inside, self.starts[run + 1] - 1))


def _runs(matrix: BitMatrix, column: int, values: int) -> _Runs:
    is_start = np.zeros(values + 1, bool)
    is_start[matrix.codes[column]] = True
    is_start[[0, 1, values]] = False, True, True
    runs = _Runs(np.flatnonzero(is_start), np.cumsum(is_start), np.zeros(0))
    return runs._replace(shares=np.cumsum(runs.tally(matrix.codes[column])) / matrix.size)


def placed(plan: CodedList, matrix: BitMatrix, limits: ListLimits, noise: float) -> CodedList:
    """Move each threshold to the median of its posterior, given how often a label is wrong.

    Without noise that is the middle of the best gap. With noise it is steadier than the best cut.
    """
    offer, sharpness = limits.offer, log((1 - noise) / noise) / matrix.unit
    reach, right = reaches(matrix, plan.rules), matrix.classes[plan.default]
    by_column: dict[int, _Runs] = {}
    rules = list(plan.rules)
    for place in reversed(range(len(rules))):
        body, label = list(rules[place][0]), rules[place][1]
        own = matrix.classes[label]
        for k, number in enumerate(body):
            column, kind, code, negated = offer.tests[number]
            if kind != "<=":
                continue
            if column not in by_column:
                by_column[column] = _runs(matrix, column, len(offer.data.columns[column].values))
            runs = by_column[column]
            rows = matrix.cover(body[:k] + body[k + 1 :]) & reach[place] & (right ^ own)
            won, lost = (runs.tally(matrix.cells(column, rows & some)) for some in (own, right))
            gains = np.cumsum(lost - won if negated else won - lost)
            drift = (runs.shares - runs.shares[runs.of_code[code] - 1]) / _DRIFT
            median = runs.median(sharpness * gains - drift**2 / 2)
            if median != code:
                body[k] = offer.add(offer.tests[number]._replace(code=median), offer.bits[number])
                decided = matrix.cover(body) & reach[place]
                if not (limits.allow(tuple(body)) and limits.seem_enough(matrix, decided)):
                    body[k] = number
        rules[place] = (tuple(sorted(body)), label)
        right = put_first(matrix, rules[place], right)
    return CodedList(tuple(rules), plan.default)
