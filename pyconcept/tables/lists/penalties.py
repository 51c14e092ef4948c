"""The objective of the default method: a list's mistakes, plus a penalty for each condition.

The penalty follows the minimum description length principle. Naming a condition takes some bits
(`offer.py`), and so does naming a row that the list gets wrong. A condition is worth having if the
mistakes that it removes would take more bits than it does. The noisier the labels, the fewer bits a
mistake takes, and so the more mistakes a condition must remove.

For example, with two classes and 10% noise, a mistake takes log2(0.9 / 0.1) = 3.2 bits. A condition
of 8 bits, of which 70% are charged, then has to remove about 1.8 mistakes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log2

import numpy as np

from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList, mistakes

# Raising any of the first four gives shorter lists.
_SHARE_OF_BITS = 0.7  # that is charged, since many conditions are nearly alike
_GROWTH = 0.3  # past `_MANY_MISTAKES`, penalties grow as this power of the mistakes
_LEAST_PENALTY = 0.45  # mistakes; so two conditions may be spent on removing one
_MOST_NOISE = 0.4  # the share of wrong labels that is believed, unless many rows show more
_MANY_MISTAKES = 200  # past this many, chance alone removes more; raising it gives longer lists
_SMALL_TABLE = 40  # no penalty is over 1/this of the rows; raising it lets tiny tables have rules
_LEAST_NOISE = 1e-4
_TIE_BREAK = 1 / 1024  # of a penalty before its limits, so that the plainer condition wins a tie


class Penalties:
    """Each candidate's penalty, in rows of one matrix.

    `noise` is the share of labels that a good list gets wrong. `discount` multiplies all penalties.
    """

    def __init__(
        self, matrix: BitMatrix, bits: Sequence[float], noise: float, discount: float = 1
    ) -> None:
        self.matrix, observed = matrix, matrix.size / matrix.unit  # rows, without any copies
        # Noise near one half would make a mistake take no bits, and every penalty infinite.
        noise = min(max(noise, _LEAST_NOISE), max(_MOST_NOISE, 0.5 - 4 / observed**0.5))
        other_classes = max(1, sum(map(bool, matrix.classes)) - 1)
        bits_per_mistake = log2((1 - noise) / noise * other_classes**0.5)
        growth = max(1, observed * noise / _MANY_MISTAKES) ** _GROWTH
        unlimited = np.array(bits) * (_SHARE_OF_BITS * growth / bits_per_mistake)
        limited = np.maximum(np.minimum(unlimited, observed / _SMALL_TABLE), _LEAST_PENALTY)
        penalties = (limited + unlimited * _TIE_BREAK) * (matrix.unit * discount)
        self.each: list[float] = penalties.tolist()
        self.counted = penalties[: matrix.counted].astype(np.float32)  # to go with a `tally`

    def of(self, body: Iterable[int]) -> float:
        """Return the penalty of a rule."""
        return sum(map(self.each.__getitem__, body))

    def objective(self, coded: CodedList) -> float:
        """Return a list's mistakes plus its penalties. Lower is better."""
        return mistakes(self.matrix, coded) + sum(self.of(body) for body, _ in coded.rules)
