"""Let clingo pick the cheapest rules of a pool, in which each rule is a set of examples."""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.model.bits import bitset
from pyconcept.relational.budget import Budget
from pyconcept.relational.prices import split
from pyconcept.rules.select import Selection, selection_facts
from pyconcept.solving.solver import Solver

# With minimal cores, these proofs take some thirty times fewer conflicts.
BY_CORES = ("--opt-strategy=usc", "--opt-usc-shrink=min")
FEW_CONFLICTS = 2000


def cheapest_cover(
    covers: Sequence[int],
    sizes: Sequence[int],
    positives: int,
    negatives: int | None,
    max_rules: int | None,
    conflicts: int,
    budget: Budget,
) -> Selection:
    """Cover every positive or, when `negatives` are given, pay one literal for each mistake."""
    groups = split(positives | (negatives or 0), covers)
    budget.spend(10_000 + sum(len(covers) + 80 * len(rules) for _, rules in groups))
    gains = {
        bitset(rules): 2 * (rows & positives).bit_count() - rows.bit_count()
        for rows, rules in groups
    }
    must, priced = (gains, {}) if negatives is None else ({}, gains)
    text = selection_facts(sizes, must, priced, max_rules)
    answer, proved = Solver(["select"], text, budget.effort, options=BY_CORES).optimum(
        (), conflicts
    )
    if not proved:
        budget.conflicts(conflicts, len(covers))
    return Selection(None if answer is None else sorted(atom[1] for atom in answer), proved)
