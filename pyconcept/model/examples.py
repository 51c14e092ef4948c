"""The classes and weights of some examples, which is all that a search knows of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pyconcept.model.bits import bitset

_STEPS = 1024  # a weight that is no whole number is rounded to this part of the mean weight
_MOST = 2**28  # of all weights together, so that clingo can add them up


@dataclass(frozen=True)
class Examples:
    """Sets of rows by class. A row weighs the sum of the strata that it is in, or 1 with none."""

    classes: Mapping[str, int]  # the positive one first
    strata: tuple[tuple[int, int], ...] = ()  # a weight, and the rows that have it
    unit: int = 1  # the weight that counts as one row seen

    @cached_property
    def everyone(self) -> int:
        return sum(self.classes.values())

    @property
    def weight(self) -> Callable[[int], int]:
        """The function from a set of rows to its weight. Inner loops keep it in a variable."""
        return self._weight if self.strata else int.bit_count

    def _weight(self, rows: int) -> int:
        return sum([each * (rows & inside).bit_count() for each, inside in self.strata])

    def weighted(self, weights: Sequence[float] | None) -> Examples:
        """With a weight above 0 for each row. Whole weights are repeats, and others relative."""
        if weights is None:
            return self
        repeats = sum(weights) <= _MOST and all(weight % 1 == 0 for weight in weights)
        unit = 1 if repeats else min(_STEPS, _MOST // len(weights))
        scale = 1 if repeats else unit * len(weights) / sum(weights)
        whole = [max(1, round(weight * scale)) for weight in weights]
        planes = [1 << bit for bit in range(max(whole).bit_length())]
        # One stratum for each weight, or else for each binary digit: whichever makes fewer.
        if len(distinct := sorted(set(whole))) <= len(planes):
            strata = [(w, bitset(k for k, own in enumerate(whole) if own == w)) for w in distinct]
        else:
            strata = [(w, bitset(k for k, own in enumerate(whole) if own & w)) for w in planes]
        return replace(self, strata=tuple(strata), unit=unit)

    @property
    def limits(self) -> list[str]:
        """What a claim has to say of the weights."""
        return [f"with weights rounded to 1/{self.unit} of their mean"] if self.unit > 1 else []
