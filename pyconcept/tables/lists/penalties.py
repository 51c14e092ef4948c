"""What a list of rules costs: its mistakes, plus a price for each condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from pyconcept.core.effort import Effort
from pyconcept.tables.candidates.checker import TableChecker
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.offer import Offer

CodedBody = tuple[int, ...]  # the numbers of tests, rising
CodedRule = tuple[CodedBody, int]  # with its class

_RATE = 0.7  # of what description length would ask, since many conditions are nearly alike
_MANY_MISTAKES = 200  # past this, chance alone mends more of them, so prices rise
_RISE = 0.3
_FLOOR = 0.45  # two conditions may mend one mistake
_TINY_TABLE = 40  # no condition costs more than this part of the rows


class CodedList(NamedTuple):
    """A rule list whose conditions and classes are numbers."""

    rules: tuple[CodedRule, ...]
    default: int

    @property
    def size(self) -> int:
        return sum(len(body) for body, _ in self.rules)


class Prices:
    """A condition costs the mistakes that take as many bits to describe as it does.

    The more noise, the fewer bits a mistake takes, and so the more of them a condition must mend.
    """

    def __init__(
        self, matrix: BitMatrix, bits: Sequence[float], noise: float, discount: float = 1
    ) -> None:
        self.matrix, observed = matrix, matrix.size / matrix.unit
        # Only many rows can show that the labels are close to random.
        noise = min(max(noise, 1e-4), max(0.4, 0.5 - 4 / observed**0.5))
        others = max(1, sum(map(bool, matrix.classes)) - 1)
        mistake = log2((1 - noise) / noise * others**0.5)
        rise = max(1, observed * noise / _MANY_MISTAKES) ** _RISE
        asked = np.array(bits) * (_RATE * rise / mistake)
        capped = np.minimum(asked, observed / _TINY_TABLE)
        # The trace of `asked` breaks ties in favour of the plainer condition.
        prices = (np.maximum(capped, _FLOOR) + asked / 1024) * (matrix.unit * discount)
        self.each: list[float] = prices.tolist()
        self.counted = prices[: matrix.counted].astype(np.float32)

    def of(self, body: Iterable[int]) -> float:
        return sum(map(self.each.__getitem__, body))

    def total(self, plan: CodedList) -> float:
        return mistakes(self.matrix, plan) + sum(self.of(body) for body, _ in plan.rules)


class ListLimits(NamedTuple):
    """What every rule and list has to keep to."""

    conditions: int
    rules: int
    coverage: int  # the fewest rows of the table that a rule decides
    checker: TableChecker | None
    offer: Offer
    effort: Effort

    def allow(self, body: CodedBody) -> bool:
        if self.checker and not self.checker.allows_rule(self.offer.conditions(body)):
            return False
        return len(body) <= self.conditions

    def seem_enough(self, matrix: BitMatrix, decided: int) -> bool:
        """Whether a rule would have the coverage, as far as a sample can say."""
        return self.coverage <= 1 or matrix.observed(decided) >= self.coverage

    def covering_enough(self, rules: Sequence[CodedRule]) -> Sequence[CodedRule]:
        """Without the rules that decide too few rows of the whole table."""
        if self.coverage <= 1:
            return rules
        data, kept = self.offer.data, []
        left = data.everyone
        for rule in rules:
            decided = left & data.covered(self.offer.conditions(rule[0]))
            if decided.bit_count() >= self.coverage:
                kept.append(rule)
                left ^= decided
        return kept


def put_first(matrix: BitMatrix, rule: CodedRule, right: int) -> int:
    """The rows that a list gets right once a rule is put before it."""
    return right ^ (matrix.cover(rule[0]) & (right ^ matrix.classes[rule[1]]))


def rights(matrix: BitMatrix, plan: CodedList) -> list[int]:
    """For each place in the list, the rows that the rules from there on would get right."""
    right = [matrix.classes[plan.default]]
    for rule in reversed(plan.rules):
        right.append(put_first(matrix, rule, right[-1]))
    return right[::-1]


def reaches(matrix: BitMatrix, rules: Iterable[CodedRule]) -> list[int]:
    """For each place in the list, the rows that get there."""
    reach = [matrix.everyone]
    for body, _ in rules:
        reach.append(reach[-1] ^ (reach[-1] & matrix.cover(body)))
    return reach


def mistakes(matrix: BitMatrix, plan: CodedList) -> int:
    return matrix.size - rights(matrix, plan)[0].bit_count()


def gain(matrix: BitMatrix, rule: CodedRule, reach: int, right: int) -> int:
    """How many more rows are right with the rule, where `right` are so without it."""
    rows = matrix.cover(rule[0]) & reach
    return (rows & matrix.classes[rule[1]]).bit_count() - (rows & right).bit_count()


def with_default(matrix: BitMatrix, rules: Iterable[CodedRule]) -> CodedList:
    """The default is the commonest class of the rows left over, unless it is set."""
    rules = tuple(rules)
    if matrix.default is not None:
        return CodedList(rules, matrix.default)
    left = reaches(matrix, rules)[-1]
    counts = [
        ((left & own).bit_count(), own.bit_count(), k) for k, own in enumerate(matrix.classes)
    ]
    return CodedList(rules, max(counts)[2])
