"""Link prediction: the facts that rules derive and a graph lacks, the surest first.

A rule's confidence is Laplace's estimate, (right + 1) / (right + wrong + 2), in the partial world:
a derived tuple counts as wrong only if its subject has some other known fact of the target.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pyconcept.logic.clause import Row


class MissingFact(NamedTuple):
    """A tuple, with the surest rule that derives it."""

    row: Row
    rule: int
    confidence: float


def missing_facts(derived: Mapping[int, Sequence[Row]], facts: Iterable[Row]) -> list[MissingFact]:
    """Rank the tuples that each numbered rule derives, leaving out the known facts.

    A tuple is as sure as its surest rule. A tie is decided by the next surest rule.
    """
    known = set(facts)
    subjects = {row[0] for row in known}

    def confidence(rows: Sequence[Row]) -> float:
        return (len(known.intersection(rows)) + 1) / (sum(row[0] in subjects for row in rows) + 2)

    confidences = {rule: confidence(rows) for rule, rows in derived.items()}
    rules: dict[Row, list[int]] = {}
    for rule in sorted(derived, key=lambda rule: -confidences[rule]):
        for row in derived[rule]:
            if row not in known:
                rules.setdefault(row, []).append(rule)

    def rank(row: Row) -> tuple[list[float], int, Row]:
        # The final 0 puts a tuple with one more rule before a tuple without it.
        return [*(-confidences[rule] for rule in rules[row]), 0], rules[row][0], row

    ranked = sorted(rules, key=rank)
    return [MissingFact(row, rules[row][0], confidences[rules[row][0]]) for row in ranked]
