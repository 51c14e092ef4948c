"""Let clingo pick the cheapest rules of a pool, in which each rule is a set of examples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyconcept.effort import Effort
from pyconcept.learners.programs.duals import split
from pyconcept.solving.facts import facts
from pyconcept.solving.question import Question

# With minimal cores, these proofs take some thirty times fewer conflicts.
BY_CORES = ("--opt-strategy=usc", "--opt-usc-shrink=min")
FEW_CONFLICTS = 2000


def conflict_steps(conflicts: int, size: int) -> int:
    """What a solver call that ran out of conflicts costs. Each is dearer in a larger problem."""
    return conflicts * (400 + 3 * size)


class Selection(NamedTuple):
    picked: list[int] | None  # None when no set was found
    proved: bool


def cheapest_cover(
    covers: Sequence[int],
    sizes: Sequence[int],
    positives: int,
    negatives: int | None,
    max_rules: int | None,
    conflicts: int,
    effort: Effort,
) -> Selection:
    """Cover every positive or, when `negatives` are given, pay one literal for each mistake."""
    groups = split(positives | (negatives or 0), covers)
    effort.spend(10_000 + sum(len(covers) + 80 * len(rules) for _, rules in groups))
    numbered = list(enumerate(groups))
    text = facts("rule", enumerate(sizes))
    text += facts("covers", ((rule, group) for group, (_, rules) in numbered for rule in rules))
    text += facts("max_rules", [] if max_rules is None else [min(max_rules, len(sizes))])
    if negatives is None:
        text += facts("must", range(len(groups)))
    else:
        gains = [
            (k, 2 * (rows & positives).bit_count() - rows.bit_count()) for k, (rows, _) in numbered
        ]
        text += facts("missing", ((group, gain) for group, gain in gains if gain > 0))
        text += facts("covering", ((group, -gain) for group, gain in gains if gain < 0))
    answer, proved = Question(["select"], text, BY_CORES).optimum(effort, conflicts)
    if not proved:
        effort.spend(conflict_steps(conflicts, len(covers)))
    return Selection(None if answer is None else sorted(atom[1] for atom in answer), proved)
