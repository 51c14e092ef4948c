"""Dual bounds: prices on the positives that bound the size of every program that covers them.

If no consistent rule covers positives worth more than its size, no program is smaller than the
sum of all prices. And in a program that is at most `gap` larger than that sum, no rule is more
than `gap` larger than what it covers is worth. So only rules that cover much need be searched.
This is linear programming's duality; any prices are sound, and good ones make the search short.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members, partition

UNIT = 1 << 14  # the price of one literal
_ROUNDS = 60


class DualPrices:
    """A whole number for each positive, stored as one set of positives for each binary digit."""

    def __init__(self, groups: Sequence[tuple[int, int]]) -> None:
        self._groups = groups
        digits = [0] * max((price.bit_length() for _, price in groups), default=0)
        for rows, price in groups:
            for digit in members(price):
                digits[digit] |= rows
        self._digits = [(digit, rows) for digit, rows in enumerate(digits) if rows]
        self.total = self.of(-1)

    def of(self, rows: int) -> int:
        return sum([(rows & held).bit_count() << digit for digit, held in self._digits])

    def within(self, literals: float) -> DualPrices:
        """The prices, scaled down so that their sum is at most that."""
        if self.total <= literals * UNIT:
            return self
        return DualPrices(
            [(rows, int(p * literals * UNIT / self.total)) for rows, p in self._groups]
        )


def fair_prices(
    rows: int, covers: Sequence[int], sizes: Sequence[int], effort: Effort
) -> DualPrices:
    """Prices with nearly the greatest sum that keeps each of these rules within its size.

    By multiplicative weights: rules that are worth more than they cost gain weight, and their
    positives get cheaper. Even prices prune better than a corner of the same polytope would.
    """
    groups = [(group, list(members(rules))) for rules, group in partition(rows, covers).items()]
    inside: list[list[int]] = [[] for _ in covers]
    for group, (_, rules) in enumerate(groups):
        for rule in rules:
            inside[rule].append(group)
    effort.spend(len(groups) * len(covers) + _ROUNDS * (sum(map(len, inside)) + 20 * len(groups)))

    def loads(prices: list[float]) -> list[float]:
        get = prices.__getitem__
        return [sum(map(get, held)) / size for held, size in zip(inside, sizes, strict=True)]

    def filled(prices: list[float]) -> list[float]:
        get = loads(prices).__getitem__
        return [p / max(map(get, rules)) for p, (_, rules) in zip(prices, groups, strict=True)]

    prices = best = filled([float(group.bit_count()) for group, _ in groups])
    weights = [1 / max(len(rules) for _, rules in groups)] * len(covers)
    for turn in range(1, _ROUNDS + 1):
        load = loads(prices)
        weights = [weight * full + 1e-9 for weight, full in zip(weights, load, strict=True)]
        get = [weight * full for weight, full in zip(weights, load, strict=True)].__getitem__
        pairs = zip(prices, groups, strict=True)
        prices = [price / sum(map(get, rules)) ** 0.7 + 1e-9 for price, (_, rules) in pairs]
        if turn % 10 == 0:
            best = max(best, filled(filled(filled(prices))), key=sum)
    pairs = zip(best, groups, strict=True)
    return DualPrices([(g, int(price * UNIT / g.bit_count() - 1e-6)) for price, (g, _) in pairs])
