"""What a list of rules costs: its mistakes, plus a price for each condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from pyconcept.effort import Effort
from pyconcept.learners.lists.grid import Grid
from pyconcept.learners.lists.guide import Guide

Body = tuple[int, ...]  # the numbers of tests, rising
Candidate = tuple[Body, int]  # with its class

_RATE = 0.7  # of what description length would ask, since many conditions are nearly alike
_MANY_MISTAKES = 200  # past this, chance alone mends more of them, so prices rise
_RISE = 0.3
_FLOOR = 0.45  # two conditions may mend one mistake
_TINY_TABLE = 40  # no condition costs more than this part of the rows


class Plan(NamedTuple):
    rules: tuple[Candidate, ...]
    default: int


class Prices:
    """A condition costs the mistakes that take as many bits to describe as it does.

    The more noise, the fewer bits a mistake takes, and so the more of them a condition must mend.
    """

    def __init__(
        self, grid: Grid, bits: Sequence[float], noise: float, discount: float = 1
    ) -> None:
        self.grid, observed = grid, grid.size / grid.unit
        # Only many rows can show that the labels are close to random.
        noise = min(max(noise, 1e-4), max(0.4, 0.5 - 4 / observed**0.5))
        others = max(1, sum(map(bool, grid.classes)) - 1)
        mistake = log2((1 - noise) / noise * others**0.5)
        rise = max(1, observed * noise / _MANY_MISTAKES) ** _RISE
        asked = np.array(bits) * (_RATE * rise / mistake)
        capped = np.minimum(asked, observed / _TINY_TABLE)
        # The trace of `asked` breaks ties in favour of the plainer condition.
        prices = (np.maximum(capped, _FLOOR) + asked / 1024) * (grid.unit * discount)
        self.each: list[float] = prices.tolist()
        self.counted = prices[: grid.counted].astype(np.float32)

    def of(self, body: Iterable[int]) -> float:
        return sum(map(self.each.__getitem__, body))

    def total(self, plan: Plan) -> float:
        return mistakes(self.grid, plan) + sum(self.of(body) for body, _ in plan.rules)


class Limits(NamedTuple):
    """What every rule and list has to keep to."""

    conditions: int
    rules: int
    guide: Guide | None
    effort: Effort

    def allow(self, body: Body) -> bool:
        fits = len(body) <= self.conditions
        return fits and (self.guide is None or self.guide.refusal(body) is None)


def put_first(grid: Grid, rule: Candidate, right: int) -> int:
    """The rows that a list gets right once a rule is put before it."""
    return right ^ (grid.cover(rule[0]) & (right ^ grid.classes[rule[1]]))


def rights(grid: Grid, plan: Plan) -> list[int]:
    """For each place in the list, the rows that the rules from there on would get right."""
    right = [grid.classes[plan.default]]
    for rule in reversed(plan.rules):
        right.append(put_first(grid, rule, right[-1]))
    return right[::-1]


def reaches(grid: Grid, rules: Iterable[Candidate]) -> list[int]:
    """For each place in the list, the rows that get there."""
    reach = [grid.everyone]
    for body, _ in rules:
        reach.append(reach[-1] ^ (reach[-1] & grid.cover(body)))
    return reach


def mistakes(grid: Grid, plan: Plan) -> int:
    return grid.size - rights(grid, plan)[0].bit_count()


def gain(grid: Grid, rule: Candidate, reach: int, right: int) -> int:
    """How many more rows are right with the rule, where `right` are so without it."""
    rows = grid.cover(rule[0]) & reach
    return (rows & grid.classes[rule[1]]).bit_count() - (rows & right).bit_count()


def with_default(grid: Grid, rules: Iterable[Candidate]) -> Plan:
    """The default is the commonest class of the rows left over."""
    rules = tuple(rules)
    left = reaches(grid, rules)[-1]
    counts = [((left & own).bit_count(), own.bit_count(), k) for k, own in enumerate(grid.classes)]
    return Plan(rules, max(counts)[2])
