"""The coverage counts of a program, from which it estimates probabilities.

As in a rule list, an example is decided by the first rule that derives it, and an example that no
rule derives is left to ELSE. Its probability of being positive is Laplace's estimate from the
training examples that were decided in the same way.

A saved program ends with these counts. Rules may overlap, so where a rule covers more than it
decides, the counts of all that it covers follow in brackets:

    records 3fa2c1d0: positive, negative
    record 1: 50, 2
    record 2: 10, 3 (25, 4)
    record ELSE: 7, 161
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from pyconcept.logic.clause import Clause

CLASSES = ("positive", "negative")


class Counts(NamedTuple):
    """How many examples of each class a rule decides or covers."""

    positives: int
    negatives: int

    def probabilities(self) -> dict[str, float]:
        """Return Laplace's estimate for each class, which adds one example of each."""
        total = self.positives + self.negatives + len(CLASSES)
        return {label: (count + 1) / total for label, count in zip(CLASSES, self, strict=True)}


def decided_counts(derived: Sequence[int], positives: int, negatives: int) -> tuple[Counts, ...]:
    """Return the counts of each rule and last of ELSE, given how many examples there are.

    `derived` has the set of examples that each rule derives, in which the positives come first.
    """
    counts = []
    taken = 0
    all_positives = (1 << positives) - 1
    for rows in derived:
        decided, taken = rows & ~taken, taken | rows
        right = (decided & all_positives).bit_count()
        counts.append(Counts(right, decided.bit_count() - right))
        positives = positives - right
        negatives = negatives - counts[-1].negatives
    return (*counts, Counts(positives, negatives))


def fingerprint(clauses: Sequence[Clause]) -> str:
    """Return a checksum of a program's clauses, which shows whether they were edited."""
    text = "".join(f"{Clause.of(clause.head, clause.body)}\n" for clause in clauses)
    return f"{crc32(text.encode(errors='replace')):08x}"


def record_names(rules: int) -> list[str]:
    """Return the names of the `record` lines of a program with so many rules."""
    return [*map(str, range(1, rules + 1)), "ELSE"]


def record_lines(
    rules: Sequence[Clause], background: Sequence[Clause], decided: Sequence[Counts]
) -> Iterator[str]:
    """Yield the counts as statements of the language."""
    yield f"records {fingerprint([*rules, *background])}: {', '.join(CLASSES)}"
    covered = [*(Counts(rule.correct or 0, rule.wrong or 0) for rule in rules), decided[-1]]
    for name, own, whole in zip(record_names(len(rules)), decided, covered, strict=True):
        in_brackets = "" if own == whole else f" ({whole.positives}, {whole.negatives})"
        yield f"record {name}: {own.positives}, {own.negatives}{in_brackets}"
