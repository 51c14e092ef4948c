"""Weighted set cover by `program.lp`: the cheapest rules of a pool, each a set of examples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members, partition
from pyconcept.logic.task import Task
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question
from pyconcept.solver.strategy import SHIPPED, Strategy

# With minimal cores, these proofs take some thirty times fewer conflicts.
BY_CORES = ("--opt-strategy=usc", "--opt-usc-shrink=min")
FEW_CONFLICTS = 2000


class ExampleGroup(NamedTuple):
    """Examples that the same rules derive, counted."""

    rules: Sequence[int]
    positives: int
    negatives: int


def conflict_steps(conflicts: int, size: int) -> int:
    """What a solver call that ran out of conflicts costs. Each is dearer in a larger problem."""
    return conflicts * (400 + 3 * size)


def grouped(task: Task, derived: Sequence[int], rows: int) -> list[ExampleGroup]:
    """Some of the task's examples, by the rules that derive them."""
    positives = (1 << len(task.positives)) - 1
    return [
        ExampleGroup(
            list(members(rules)), (group & positives).bit_count(), (group & ~positives).bit_count()
        )
        for rules, group in partition(rows, derived).items()
    ]


def program_question(
    task: Task,
    sizes: Sequence[int],
    groups: Sequence[ExampleGroup],
    noise: bool,
    strategy: Strategy = SHIPPED,
) -> Question:
    """Which of the rules, known by their sizes and what they derive, make the cheapest program."""
    numbered, most = list(enumerate(groups)), task.bias.max_rules
    text = facts("rule", enumerate(sizes))
    text += facts("derives", ((rule, k) for k, group in numbered for rule in group.rules))
    text += facts("positive", ((k, group.positives) for k, group in numbered if group.positives))
    text += facts("negative", ((k, group.negatives) for k, group in numbered if group.negatives))
    text += facts("max_rules", [] if most is None else [min(most, len(sizes))])
    text += "noise.\n" if noise else ""
    text += task.bias.costs.facts()
    return Question(["clause_coverage", "program"], text, BY_CORES, strategy=strategy)


def cheapest_cover(
    task: Task,
    covers: Sequence[int],
    sizes: Sequence[int],
    noise: bool,
    conflicts: int,
    effort: Effort,
) -> tuple[list[int] | None, bool]:
    """The rules picked, if any set was found, and whether no set is cheaper."""
    examples = len(task.positives) + (len(task.negatives) if noise else 0)
    groups = grouped(task, covers, (1 << examples) - 1)
    effort.spend(10_000 + sum(len(covers) + 80 * len(group.rules) for group in groups))
    if task.bias.costs.missed == task.bias.costs.wrong:
        # A positive and a negative of one group cost one mistake in any program.
        groups = [ExampleGroup(rules, max(0, p - n), max(0, n - p)) for rules, p, n in groups]
    answer, proved = program_question(task, sizes, groups, noise).optimum(effort, conflicts)
    if not proved:
        effort.spend(conflict_steps(conflicts, len(covers)))
    return None if answer is None else sorted(atom[1] for atom in answer), proved
