"""The clauses of one length that fit the examples, with the mistakes that they are allowed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyconcept.errors import LimitError
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.forms import canonical
from pyconcept.solver.question import Question

if TYPE_CHECKING:
    from pyconcept.logic.enumerate.counted import CountedWorld

_PER_LITERAL = 250  # steps to write out a literal of a rule
_BATCH = 500  # rules that are put to `clause.lp` between two looks at the clock


def defined(
    definition: ClauseDefinition, length: int, errors: int, least: bool
) -> tuple[int, list[Clause]]:
    """`clause.lp` proposes, and `consistent.lp` chooses. With `least`, `errors` may fall."""
    clauses = definition.proposed(length)
    question = definition.question(clauses, "consistent")

    def accepted(allowed: int) -> list[Clause]:
        return _accepted(definition, question, clauses, allowed)

    if least:
        errors = bisect_left(range(errors), True, key=lambda n: bool(accepted(n)))
    return errors, accepted(errors)


def enumerated(
    definition: ClauseDefinition,
    rules: Rules,
    world: CountedWorld | None,
    length: int,
    errors: int,
    least: bool,
) -> tuple[int, list[Clause]]:
    """What `defined` gives with the shipped programs, found faster and then put to them.

    `world` counts the negatives that are not listed.
    """
    effort, everyone, size = definition.effort, rules.language.positives, length + 1

    def bound(positives: int) -> int:
        return size if (positives ^ everyone).bit_count() <= errors else 0

    forms: dict[Clause, JoinedRule] = {}
    for found in rules.search(rules.top_level, bound):
        if found and found.size == size and (found.covered ^ everyone).bit_count() <= errors:
            effort.spend(_PER_LITERAL * size)
            forms[canonical(rules.clause(found))] = found
    if rules.skipped:
        raise LimitError("some rules have too many bindings", "Lower --max-variables.")
    effort.spend(_PER_LITERAL * size * len(forms))
    mistakes = {c: (f.covered ^ everyone).bit_count() for c, f in forms.items() if rules.allows(f)}
    allowed = errors
    for clause in sorted(mistakes, key=mistakes.__getitem__):
        if world and mistakes[clause] <= allowed:
            mistakes[clause] += world.size(clause, most=allowed - mistakes[clause])
        allowed = min(allowed, mistakes[clause]) if least else allowed
    if clauses := [clause for clause, n in mistakes.items() if n <= allowed]:
        for start in range(0, len(clauses), _BATCH):
            effort.check()
            definition.check(clauses[start : start + _BATCH])
            if world:
                world.confirm(clauses[start : start + _BATCH])
        question = definition.question(clauses, "consistent")
        if _accepted(definition, question, clauses, allowed) != clauses:
            raise question.rejection("a member")
    return allowed, clauses


def _accepted(
    definition: ClauseDefinition, question: Question, clauses: Sequence[Clause], errors: int
) -> list[Clause]:
    split = len(definition.task.positives)
    signs = {"positive": range(split), "negative": range(split, len(definition.examples))}
    for sign, examples in signs.items():
        if errors:
            question = question.given(f"{sign}s", ((0, example, 1) for example in examples))
        else:
            question = question.given(sign, examples)
    question = question.given(
        "tolerance", [(0, min(errors, len(definition.examples)))] if errors else []
    )
    answers = question.answers(definition.effort)
    picked = {atom[1] for answer in answers for atom in answer if atom[0] == "picked"}
    return [clauses[k] for k in sorted(picked)]
