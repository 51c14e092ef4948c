"""Weighted set cover by `program.lp`: select the cheapest program from a pool of rules.

clingo is told only each rule's size and the examples that it derives. Examples that the same rules
derive are merged into one that stands for them all, which keeps the problem small. If rule 0 of
size 3 derives 80 positives, and rule 1 of size 4 derives those and 20 more, the facts are:

    rule(0, 3). rule(1, 4).
    positive(0, 80). derives(0, 0). derives(1, 0).
    positive(1, 20). derives(1, 1).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyconcept.core.row_sets import members, partition
from pyconcept.logic.exact.problem import ProgramProblem
from pyconcept.logic.task import Task
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question
from pyconcept.solver.strategy import SHIPPED, Strategy

# Options for core-guided optimisation. With minimal cores, a proof takes 30 times fewer conflicts.
BY_CORES = ("--opt-strategy=usc", "--opt-usc-shrink=min")
FIRST_CONFLICTS = 2000  # for a first try at a selection; raising it makes a search pause less often

_STEPS_PER_SELECTION = 10_000
_STEPS_PER_FACT = 80
_STEPS_PER_CONFLICT = 400
_STEPS_PER_CONFLICT_AND_RULE = 3


class ExampleGroup(NamedTuple):
    """Examples that the same rules derive: the numbers of those rules, and counts by sign."""

    rules: Sequence[int]
    positives: int
    negatives: int


def conflict_steps(conflicts: int, rules: int) -> int:
    """Return the steps of a solver call that ran out of conflicts, in a problem of some size."""
    return conflicts * (_STEPS_PER_CONFLICT + _STEPS_PER_CONFLICT_AND_RULE * rules)


def grouped(task: Task, derived: Sequence[int], rows: int) -> list[ExampleGroup]:
    """Group the examples in `rows`, given the set of examples that each rule derives."""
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
    """Return the question whose optimum picks the cheapest program from rules of these sizes."""
    numbered = list(enumerate(groups))
    most = task.bias.max_rules
    text = facts("rule", enumerate(sizes))
    text += facts("derives", ((rule, k) for k, group in numbered for rule in group.rules))
    text += facts("positive", ((k, group.positives) for k, group in numbered if group.positives))
    text += facts("negative", ((k, group.negatives) for k, group in numbered if group.negatives))
    text += facts("max_rules", [] if most is None else [min(most, len(sizes))])
    text += "noise.\n" if noise else ""
    text += task.bias.costs.facts()
    return Question(["clause_coverage", "program"], text, BY_CORES, strategy=strategy)


def cheapest_cover(
    problem: ProgramProblem, covers: Sequence[int], sizes: Sequence[int], conflicts: int
) -> tuple[list[int] | None, bool]:
    """Return the numbers of the rules picked, or None, and whether no other set is cheaper.

    Without noise the rules must cover no negative, so only the positives are given to clingo.
    """
    task = problem.task
    noise = problem.noise
    effort = problem.effort
    groups = grouped(task, covers, (1 << len(task)) - 1 if noise else problem.positives)
    steps = sum(len(covers) + _STEPS_PER_FACT * len(group.rules) for group in groups)
    effort.spend(_STEPS_PER_SELECTION + steps)
    if task.bias.costs.missed == task.bias.costs.wrong:
        # A positive and a negative of one group cost one mistake in any program, so they cancel.
        groups = [ExampleGroup(rules, max(0, p - n), max(0, n - p)) for rules, p, n in groups]
    answer, proved = program_question(task, sizes, groups, noise).optimum(effort, conflicts)
    if not proved:
        effort.spend(conflict_steps(conflicts, len(covers)))
    return None if answer is None else sorted(atom[1] for atom in answer), proved


def greedy_cover(positives: int, covers: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """Return a cover that always takes the rule that covers most of the rest for its size."""
    from pyconcept.search.covering import sequential_covering  # seldom needed, and slow to import

    def best(left: int) -> tuple[int, int]:
        rule = max(range(len(covers)), key=lambda k: (covers[k] & left).bit_count() / sizes[k])
        return rule, covers[rule]

    return list(sequential_covering(positives, best))
