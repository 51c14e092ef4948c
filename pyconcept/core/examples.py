"""The classes and weights of some examples, which is all that a search knows of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import isclose, lcm

from pyconcept.core.row_sets import bitset, members
from pyconcept.core.weights import Weights

_STEPS = 1024  # weights that can't be made whole are rounded to this part of their mean
_MOST = 2**28  # of all weights together, so that clingo can add them up
_FEW = 32  # different weights, for which exact ratios are looked for
_DENOMINATOR = 10**5  # the greatest of such a ratio

Strata = tuple[tuple[int, int], ...]  # a weight, and the rows that have it


@dataclass(frozen=True)
class Examples:
    """Sets of rows by class. A row weighs the sum of the strata that it is in, or 1 with none."""

    classes: Mapping[str, int]  # the positive one first
    strata: Strata = ()
    units: Mapping[str, Fraction] = field(default_factory=dict)  # see `unit_of`
    rounded_to: int = 0  # the part of their mean, if the weights are not exact

    @cached_property
    def everyone(self) -> int:
        return sum(self.classes.values())

    @property
    def weight(self) -> Callable[[int], int]:
        """The function from a set of rows to its weight. Inner loops keep it in a variable."""
        return self._weight if self.strata else int.bit_count

    def _weight(self, rows: int) -> int:
        return sum([each * (rows & inside).bit_count() for each, inside in self.strata])

    def unit_of(self, label: str) -> Fraction | int:
        """The weight that is one row of evidence for a class: Σw² / Σw, after Kish."""
        return self.units.get(label, 1)

    @cached_property
    def unit(self) -> Fraction | int:
        """The same for a row of any class."""
        if not self.units:
            return 1
        summed = sum(self.unit_of(label) * rows.bit_count() for label, rows in self.classes.items())
        return Fraction(summed, self.everyone.bit_count())

    def weighted(self, weights: Weights | None) -> Examples:
        """With whole weights in the same ratios, so that their scale leaves no trace."""
        if weights is None:
            return self
        if weights.by_row is None:
            return self._weighted_by_class(weights)
        costs = weights.each(self.classes)
        whole, rounded_to = _whole(Counter(costs))
        each, distinct = [whole[cost] for cost in costs], sorted(set(whole.values()))
        planes = [1 << bit for bit in range(distinct[-1].bit_length())]
        # One stratum for each weight, or else for each binary digit: whichever makes fewer.
        if len(distinct) <= len(planes):
            strata = [(w, bitset(k for k, own in enumerate(each) if own == w)) for w in distinct]
        else:
            strata = [(w, bitset(k for k, own in enumerate(each) if own & w)) for w in planes]
        by_class = {label: [each[k] for k in members(rows)] for label, rows in self.classes.items()}
        units = {
            c: Fraction(sum(w * w for w in own), sum(own)) for c, own in by_class.items() if own
        }
        units = {c: unit.limit_denominator(_FEW) for c, unit in units.items()}
        return replace(self, strata=tuple(strata), units=units, rounded_to=rounded_to)

    def _weighted_by_class(self, weights: Weights) -> Examples:
        sizes = {label: rows.bit_count() for label, rows in self.classes.items() if rows}
        factors, counts = weights.factors(sizes), Counter[float]()
        for label, size in sizes.items():
            counts[factors[label]] += size
        whole, rounded_to = _whole(counts)
        strata = tuple((whole[factors[label]], self.classes[label]) for label in sizes)
        units = {label: Fraction(whole[factors[label]]) for label in sizes}
        return replace(self, strata=strata, units=units, rounded_to=rounded_to)

    @property
    def limits(self) -> list[str]:
        """What a claim has to say of the weights."""
        if self.rounded_to:
            return [f"with weights rounded to 1/{self.rounded_to} of their mean"]
        return ["with the given costs"] if any(each > 1 for each, _ in self.strata) else []


def _whole(counts: Counter[float]) -> tuple[dict[float, int], int]:
    """A whole number for each weight, given its rows; and to what part of the mean they round."""
    if len(counts) <= _FEW:
        least = min(counts)
        ratios = {w: Fraction(w / least).limit_denominator(_DENOMINATOR) for w in counts}
        scale = lcm(*(ratio.denominator for ratio in ratios.values()))
        whole = {w: int(ratio * scale) for w, ratio in ratios.items()}
        is_exact = all(isclose(ratio, w / least, rel_tol=1e-13) for w, ratio in ratios.items())
        if is_exact and sum(whole[w] * rows for w, rows in counts.items()) <= _MOST:
            return whole, 0
    steps = max(1, min(_STEPS, _MOST // counts.total()))
    step = sum(w * rows for w, rows in counts.items()) / counts.total() / steps
    return {w: max(1, round(w / step)) for w in counts}, steps
