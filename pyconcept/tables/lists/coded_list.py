"""A rule list as the default method holds it, what it gets right, and the limits that it must keep.

A body is a tuple of positions in the `Offer`, and a class is a position in the sample's classes.
The functions here evaluate a list on a `BitMatrix`. Two row sets say all that matters about a place
in a list: the rows that *reach* it, and the rows that the rules from there on would get *right*.
With those, a change at that place is scored without going through the list again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.tables.candidates.checker import TableChecker
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.offer import Offer

CodedBody = tuple[int, ...]  # positions in the offer, rising
CodedRule = tuple[CodedBody, int]  # a body, and the class that it predicts


class CodedList(NamedTuple):
    """Rules in order, and the class of ELSE."""

    rules: tuple[CodedRule, ...]
    default: int

    @property
    def size(self) -> int:
        """The number of conditions."""
        return sum(len(body) for body, _ in self.rules)


class ListLimits(NamedTuple):
    """What every rule and list has to keep to, and what is needed to check that."""

    conditions: int  # in a rule, at most
    rules: int  # in the list, at most
    coverage: int  # the fewest rows of the table that a rule decides
    checker: TableChecker | None  # for the bias and the extension, if they constrain rules
    offer: Offer
    effort: Effort

    def allow(self, body: CodedBody) -> bool:
        """Return whether a body is short enough, and meets the constraints."""
        if self.checker and not self.checker.allows_rule(self.offer.conditions(body)):
            return False
        return len(body) <= self.conditions

    def seem_enough(self, matrix: BitMatrix, decided: int) -> bool:
        """Return whether a rule decides enough rows, as far as a sample can tell."""
        return self.coverage <= 1 or matrix.in_table(decided) >= self.coverage

    def covering_enough(self, rules: Sequence[CodedRule]) -> Sequence[CodedRule]:
        """Return the rules without those that decide too few rows of the whole table."""
        if self.coverage <= 1:
            return rules
        left, kept = self.offer.data.everyone, []
        for rule in rules:
            decided = self.offer.covered(rule[0], left)
            if decided.bit_count() >= self.coverage:
                kept.append(rule)
                left ^= decided
        return kept


def shortened(body: CodedBody) -> list[CodedBody]:
    """Return a body without each of its conditions in turn."""
    return [body[:k] + body[k + 1 :] for k in range(len(body))]


def rows_reaching(matrix: BitMatrix, rules: Iterable[CodedRule]) -> list[int]:
    """Return the rows that reach each rule, and last those that reach ELSE."""
    reach = [matrix.everyone]
    for body, _ in rules:
        reach.append(reach[-1] ^ (reach[-1] & matrix.cover(body)))
    return reach


def rows_decided(matrix: BitMatrix, rules: Iterable[CodedRule]) -> list[int]:
    """Return the rows that each rule decides, and last those of ELSE."""
    return [before ^ after for before, after in pairwise([*rows_reaching(matrix, rules), 0])]


def right_with(matrix: BitMatrix, rule: CodedRule, right: int) -> int:
    """Return the rows that are right once a rule is put before a list that gets `right` right."""
    body, label = rule
    return right ^ (matrix.cover(body) & (right ^ matrix.classes[label]))


def rows_right(matrix: BitMatrix, coded: CodedList) -> list[int]:
    """Return, for each place in a list, the rows that the rules from there on would get right."""
    right = [matrix.classes[coded.default]]
    for rule in reversed(coded.rules):
        right.append(right_with(matrix, rule, right[-1]))
    return right[::-1]


def mistakes(matrix: BitMatrix, coded: CodedList) -> int:
    """Return how many of the matrix's rows a list gets wrong."""
    return matrix.size - rows_right(matrix, coded)[0].bit_count()


def with_default(matrix: BitMatrix, rules: Iterable[CodedRule]) -> CodedList:
    """Return the rules with an ELSE: the commonest class of the rows left, unless it is fixed."""
    rules = tuple(rules)
    if matrix.default is not None:
        return CodedList(rules, matrix.default)
    left = rows_reaching(matrix, rules)[-1]
    classes = matrix.classes

    def rows_of(label: int) -> tuple[int, ...]:
        return (left & classes[label]).bit_count(), classes[label].bit_count(), label

    return CodedList(rules, max(range(len(classes)), key=rows_of))
