"""The classes and weights of some examples, which is all that a search knows about them.

`Weights` holds costs as the user gave them. Here they become whole numbers in the same ratios, so
that sums are exact, scores can be compared as fractions, and multiplying every cost by ten changes
nothing. The whole numbers may be far larger than 64 bits.

A search must weigh sets of rows very often, so the weights are stored as a few row sets, called
*strata*. For example, three rows with the weights 1, 2 and 3 have one stratum of weight 1 (the
first and third rows), and one of weight 2 (the second and third).
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import compress
from math import gcd, isclose, lcm
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.row_sets import LONG, bit_planes, flags, mask_of, members, words_of
from pyconcept.core.weights import BALANCED, Weights

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array

_DECIMAL_DIGITS = 15  # significant digits; a float keeps any decimal of this length exactly
_FEW_WEIGHTS = 32  # distinct weights; among more, simple ratios such as 1 : 3 are not looked for
_MAX_DENOMINATOR = 10**5  # of such a ratio
_FLOAT_NOISE = 1e-15  # the relative error that a few operations on floats can leave
_MAX_BALANCE_BITS = 1024  # bits; balanced factors that would need more are taken as floats
_FEW_STRATA = 4  # strata; on a long table, NumPy sums more of them faster than Python does


class Stratum(NamedTuple):
    """A set of rows, each of which gets this much weight from it."""

    weight: int
    rows: int


@dataclass(frozen=True)
class Examples:
    """The row set of each class, and a whole weight for each row.

    A row's weight is the sum over the `strata` that it is in. With no strata, each row weighs 1.
    There is one stratum for each class, for each distinct weight, or for each binary digit of the
    weights, so weighing a row set takes a few intersections and no loop over rows.
    """

    classes: Mapping[str, int]  # the positive class comes first
    strata: tuple[tuple[int, int], ...] = ()  # each is a `Stratum`
    units: Mapping[str, Fraction] = field(default_factory=dict)  # see `unit_of`
    rounded_to: int = 0  # if not 0, the weights were rounded to 1/rounded_to of their mean

    def weighted(self, weights: Weights | None, max_total: int | None = 2**28) -> Examples:
        """Return the same examples with the given costs as their weights.

        The weights are exact unless their sum would pass `max_total`. They are then rounded to
        fit, and `limits` says so.
        """
        if weights is None:
            return self
        classes = {label: rows for label, rows in self.classes.items() if rows}
        if weights.by_row is None:
            sizes = {label: rows.bit_count() for label, rows in classes.items()}
            factors = list(_class_factors(weights, sizes).values())
            factors, rounded_to = _rounded_to_fit(factors, list(sizes.values()), max_total)
            strata = tuple(map(Stratum, factors, classes.values()))
            units = dict(zip(classes, map(Fraction, factors), strict=True))
            return replace(self, strata=strata, units=units, rounded_to=rounded_to)
        each = whole_numbers(weights.by_row)
        totals = {label: sum(compress(each, flags(rows))) for label, rows in classes.items()}
        for label, factor in _class_factors(weights, totals).items():
            for row in members(classes[label]) if factor != 1 else ():
                each[row] *= factor
        each, rounded_to = _rounded_to_fit(each, [1] * len(each), max_total)
        units = {label: _kish_unit(each, rows) for label, rows in classes.items()}
        return replace(self, strata=_strata(each), units=units, rounded_to=rounded_to)

    @cached_property
    def everyone(self) -> int:
        """The set of all rows."""
        return sum(self.classes.values())

    @property
    def weight(self) -> Callable[[int], int]:
        """The function from a row set to its exact weight. Inner loops keep it in a variable."""
        if len(self.strata) > _FEW_STRATA and self.everyone.bit_length() >= LONG:
            return self._weight_by_numpy
        return self._weight if self.strata else int.bit_count

    def _weight(self, rows: int) -> int:
        return sum([each * (rows & inside).bit_count() for each, inside in self.strata])

    def _weight_by_numpy(self, rows: int) -> int:
        import numpy as np

        strata = self._strata_as_words
        counts = np.bitwise_count(strata & words_of([rows], strata.shape[1])).sum(1, np.uint32)
        return sum(map(mul, counts.tolist(), (each for each, _ in self.strata)))

    @cached_property
    def _strata_as_words(self) -> Array:
        return words_of([rows for _, rows in self.strata], self.everyone.bit_length() // 64 + 1)

    @cached_property
    def shares(self) -> Array:
        """Each row's share of the total weight, as floats, for searches that sum with NumPy."""
        import numpy as np

        size = self.everyone.bit_length()
        total = self.weight(self.everyone)
        shares = np.zeros(size)
        for each, rows in self.strata or [Stratum(1, self.everyone)]:
            shares += each / total * mask_of(rows, size)
        return shares

    def unit_of(self, label: str) -> Fraction | int:
        """Return the weight that counts as one row of evidence for a class.

        Measures such as Laplace imagine a few extra rows. They weigh this much, so that a costly
        row is no more evidence than a cheap one.
        """
        return self.units.get(label, 1)

    @cached_property
    def unit(self) -> Fraction | int:
        """The weight that counts as one row of evidence, averaged over all rows."""
        if not self.units:
            return 1
        summed = sum(self.unit_of(label) * rows.bit_count() for label, rows in self.classes.items())
        return Fraction(summed, self.everyone.bit_count())

    @property
    def limits(self) -> list[str]:
        """What a claim has to say about the weights."""
        if self.rounded_to:
            return [f"with weights rounded to 1/{self.rounded_to} of their mean"]
        return ["with the given costs"] if any(each > 1 for each, _ in self.strata) else []


def whole_numbers(numbers: Sequence[float]) -> list[int]:
    """Return the smallest whole numbers that are in the same ratios as some positive numbers.

    A float only comes close to the number that was meant. So the numbers are read as short
    decimals if they all are (0.1 and 0.25 give 2 and 5), or else as simple ratios (1/3 and 1/7
    give 7 and 3), and otherwise as the binary fractions that they are.
    """
    distinct = list(set(numbers))
    whole = _as_decimals(distinct) or _as_simple_ratios(distinct) or _as_fractions(distinct)
    common = gcd(*whole)
    of_number = {number: own // common for number, own in zip(distinct, whole, strict=True)}
    return list(map(of_number.__getitem__, numbers))


def on_one_scale(numbers: Sequence[float]) -> tuple[list[int], Fraction]:
    """Return numbers of any sign as whole numbers, and what a 1 among those stands for."""
    whole = _as_decimals(numbers) or _as_fractions(numbers)
    largest = max(range(len(whole)), key=lambda k: abs(whole[k]))
    return whole, Fraction(str(numbers[largest])) / (whole[largest] or 1)


def _as_decimals(numbers: Collection[float]) -> list[int] | None:
    """Return the numbers times the least power of ten that makes them whole, if there is one."""
    largest = max(map(abs, numbers))
    for places in range(_DECIMAL_DIGITS + 1):
        scale = 10**places
        if places and largest * scale >= 10**_DECIMAL_DIGITS:
            break
        if all(round(number * scale) / scale == number for number in numbers):
            return [round(number * scale) for number in numbers]
    return None


def _as_simple_ratios(numbers: Collection[float]) -> list[int] | None:
    """Return whole numbers for a few numbers whose ratios are simple fractions, but for noise."""
    if len(numbers) > _FEW_WEIGHTS:
        return None
    ratios = [number / min(numbers) for number in numbers]
    simple = [Fraction(ratio).limit_denominator(_MAX_DENOMINATOR) for ratio in ratios]
    is_close = (isclose(a, b, rel_tol=_FLOAT_NOISE) for a, b in zip(simple, ratios, strict=True))
    return _as_fractions(simple) if all(is_close) else None


def _as_fractions(numbers: Collection[float | Fraction]) -> list[int]:
    """Return the numbers times their least common denominator."""
    ratios = [number.as_integer_ratio() for number in numbers]
    scale = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (scale // denominator) for numerator, denominator in ratios]


def _class_factors(weights: Weights, totals: Mapping[str, int]) -> dict[str, int]:
    """Return a whole factor for each class, given the total weight of its rows."""
    if weights.by_class != BALANCED:
        factors = whole_numbers(list(weights.factors(totals).values()))
    elif (common := lcm(*totals.values())).bit_length() <= _MAX_BALANCE_BITS:
        factors = [common // total for total in totals.values()]
    else:
        factors = whole_numbers([min(totals.values()) / total for total in totals.values()])
    return dict(zip(totals, factors, strict=True))


def _rounded_to_fit(
    weights: list[int], rows: list[int], max_total: int | None
) -> tuple[list[int], int]:
    """Return weights whose total is about `max_total` at most, and their `rounded_to`.

    `rows[k]` is the number of rows that have `weights[k]`. No weight is rounded to zero.
    """
    if max_total is None or (total := sum(map(mul, weights, rows))) <= max_total:
        return weights, 0
    mean = max(1, max_total // sum(rows) - 1)
    new_total = mean * sum(rows)
    return [max(1, round(weight * new_total / total)) for weight in weights], mean


def _kish_unit(weights: Sequence[int], rows: int) -> Fraction:
    """Return Σw² / Σw over some rows: their weight divided by Kish's effective sample size."""
    own = list(compress(weights, flags(rows)))
    return Fraction(sum(map(mul, own, own)), sum(own))


def _strata(weights: Sequence[int]) -> tuple[Stratum, ...]:
    """Return one stratum for each binary digit, or for each distinct weight if that makes fewer."""
    distinct = sorted(set(weights))
    bits = distinct[-1].bit_length()
    if len(distinct) <= min(bits, 256):
        position = {weight: k for k, weight in enumerate(distinct)}
        positions = bytes(map(position.__getitem__, weights))
        # Translating the positions leaves a 1 in just the rows that have weight k.
        marked = (positions.translate(bytes(k) + b"\1" + bytes(255 - k)) for k in position.values())
        sets = [bit_planes(marks, 1, 1)[0] for marks in marked]
        return tuple(map(Stratum, distinct, sets))
    width = (bits + 7) // 8
    planes = bit_planes(b"".join([w.to_bytes(width, "little") for w in weights]), width, bits)
    return tuple(Stratum(1 << bit, rows) for bit, rows in enumerate(planes) if rows)
