"""Place each threshold among all of its column's values, once the rules are chosen."""

from __future__ import annotations

from math import log

import numpy as np

from pyconcept.learners.lists.matrix import BitMatrix
from pyconcept.learners.lists.prices import CodedList, ListLimits, put_first, reaches

_DRIFT = 0.1  # a threshold is expected within about this share of the rows from where it was


def placed(plan: CodedList, matrix: BitMatrix, limits: ListLimits, noise: float) -> CodedList:
    """Move each threshold to the median of its posterior, given how often a label is wrong.

    Without noise that is the middle of the best gap. With noise it is steadier than the best cut.
    """
    offer, sharpness = limits.offer, log((1 - noise) / noise) / matrix.unit
    reach, right = reaches(matrix, plan.rules), matrix.classes[plan.default]
    shares = {}  # by column, the share of the rows up to each cut
    rules = list(plan.rules)
    for place in reversed(range(len(rules))):
        body, label = list(rules[place][0]), rules[place][1]
        own = matrix.classes[label]
        for k, number in enumerate(body):
            column, kind, code, negated = offer.tests[number]
            if kind != "<=":
                continue
            size = len(offer.data.columns[column].values) + 1
            if column not in shares:
                counts = np.bincount(matrix.codes[column], minlength=size)
                shares[column] = np.cumsum(counts[1:-1]) / matrix.size
            rows = matrix.cover(body[:k] + body[k + 1 :]) & reach[place] & (right ^ own)
            won, lost = (
                np.bincount(matrix.cells(column, some), minlength=size)[1:-1]
                for some in (rows & own, rows & right)
            )
            gains = np.cumsum(lost - won if negated else won - lost)
            drift = (shares[column] - shares[column][code - 1]) / _DRIFT
            belief = sharpness * gains - drift**2 / 2
            mass = np.cumsum(np.exp(belief - belief.max()))
            median = int(np.searchsorted(mass, mass[-1] * 0.499999)) + 1
            if median != code:
                body[k] = offer.add(offer.tests[number]._replace(code=median), offer.bits[number])
                decided = matrix.cover(body) & reach[place]
                if not (limits.allow(tuple(body)) and limits.seem_enough(matrix, decided)):
                    body[k] = number
        rules[place] = (tuple(sorted(body)), label)
        right = put_first(matrix, rules[place], right)
    return CodedList(tuple(rules), plan.default)
