"""Generate and test with a researcher's programs, and no shortcut that assumes what they mean."""

from __future__ import annotations

from collections.abc import Iterator

from pyconcept.core.row_sets import members
from pyconcept.errors import LimitError
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.exact.set_cover import (
    FEW_CONFLICTS,
    ExampleGroup,
    conflict_steps,
    program_question,
)
from pyconcept.solver.solver import MAX_FACTS


def optima(definition: ClauseDefinition, noise: bool) -> Iterator[list[Clause] | None]:
    """The best program of rules with up to 1, 2, … conditions, or None where there is none."""
    task, effort = definition.task, definition.effort
    signs = [(1, 0)] * len(task.positives) + [(0, 1)] * len(task.negatives)
    pool: dict[tuple[int, int], Clause] = {}  # by all that program.lp is told of a rule
    for conditions in range(1, task.bias.conditions + 1):
        clauses = definition.proposed(conditions)
        for clause, rows in zip(clauses, definition.derived(clauses), strict=True):
            pool.setdefault((clause.size, rows), clause)
        if sum(1 + rows.bit_count() for _, rows in pool) + len(signs) >= MAX_FACTS:
            cause = f"the candidates need more than {MAX_FACTS:,} facts"
            raise LimitError(cause, "Lower --max-conditions or --max-variables.")
        rules: list[list[int]] = [[] for _ in signs]
        for number, (_, rows) in enumerate(pool):
            for row in members(rows):
                rules[row].append(number)
        examples = [ExampleGroup(some, *sign) for some, sign in zip(rules, signs, strict=True)]
        sizes, candidates = [size for size, _ in pool], list(pool.values())
        question = program_question(task, sizes, examples, noise, definition.strategy)
        solver = question.given("min_coverage", [task.bias.min_coverage]).ground(effort)
        conflicts = FEW_CONFLICTS
        while not (outcome := solver.optimum(conflicts=conflicts)).proved:
            effort.spend(conflict_steps(conflicts, len(pool)))
            conflicts *= 2
        picked = sorted(atom[1] for atom in outcome.answer or () if atom[0] == "picked")
        yield None if outcome.answer is None else [candidates[number] for number in picked]
