"""Explanations in a space of clauses: the bias that a rule breaks, and the examples that matter.

`spaces/explanations.py` has the algorithms that find a teaching set, or the examples that force a
verdict. They need an `Examiner`, which finds *intruders*: rules that fit a subset of the examples
but not all of them. Here an intruder takes one more search by `witness.py`. So these answers hold
for every rule that the bias allows, even if the members are too many to list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from pyconcept.core.row_sets import bitset
from pyconcept.core.text import show_name
from pyconcept.logic.clause import UNEQUAL, Clause
from pyconcept.logic.literal import ANY
from pyconcept.logic.task import Task
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.witness import find_member
from pyconcept.spaces.explanations import Examiner
from pyconcept.spaces.where.tree import Covers, Formula, Mistakes, Not


def bias_violations(engine: ClauseEngine, rule: Clause) -> list[str]:
    """Return the bias statements that a rule breaks, or else what in `clause.lp` refuses it."""
    if engine.allowed([rule]):
        return []
    if stated := list(dict.fromkeys(_broken_statements(engine.flat, rule))):
        return stated
    if engine.extend and replace(engine, extend=None).allowed([rule]):
        return ["the extension"]
    return [f"the form of a rule ({engine.limits})"]


def _broken_statements(task: Task, rule: Clause) -> Iterator[str]:
    """Yield each bias statement that a rule breaks, as the language would write it."""
    bias = task.bias
    used = [literal for literal in rule.body if not literal.builtin]
    signatures = [literal.signature for literal in used]
    yield from (f"forbid {show_name(key[0])}" for key in signatures if key not in bias.relations)
    yield from (f"require {show_name(key[0])}" for key in bias.required if key not in signatures)
    if len(rule.body) > bias.conditions:
        yield f"max conditions {bias.conditions}"
    if len(rule.variables) > bias.variables:
        yield f"max variables {bias.variables}"
    typed_terms = {
        (term, kind)
        for literal in (rule.head, *used)
        for term, kind in zip(literal.arguments, task.types[literal.signature], strict=True)
    }
    of_type = Counter(kind for term, kind in typed_terms if isinstance(term, int))
    for kind, most in bias.max_of_type.items():
        if of_type[kind] > most:
            yield f"max variables {most} of {show_name(kind)}"
    if not bias.negation and any(literal.negated for literal in used):
        yield "disallow negation"
    if not bias.inequality and any(literal.relation == UNEQUAL for literal in rule.body):
        yield "disallow inequality"
    constant_types = (kind for term, kind in typed_terms if isinstance(term, str) and term != ANY)
    if not all(map(bias.may_name, constant_types)):
        yield "disallow constants"


def searching_examiner(engine: ClauseEngine, unwanted: Formula | None) -> Examiner:
    """Return the examiner that searches for each intruder."""
    if unwanted is None and not engine.errors:
        return Examiner(
            partial(_intruders_by_example, engine, {}), 0, engine.effort(), engine.strategy
        )
    others = engine.filtered(unwanted or Mistakes(">", engine.errors))

    def intruders(subset: int) -> list[int]:
        rule = find_member(others, among=subset)
        return [] if rule is None else [bitset(engine.mistakes(rule))]

    return Examiner(intruders, engine.errors, engine.effort(), engine.strategy)


def _intruders_by_example(
    engine: ClauseEngine, forced_by: dict[int, int], subset: int
) -> list[int]:
    """Search, for each other example, for a rule that fits a subset and gets that example wrong.

    These searches prune far more than one for any mistake could. `forced_by` remembers, for an
    example, the last subset that left no such rule, since a larger subset can't leave one either.
    """
    task = engine.data
    found = []
    settled = subset
    for position, row in enumerate([*task.positives, *task.negatives]):
        is_forced = position in forced_by and not forced_by[position] & ~subset
        if settled >> position & 1 or is_forced:
            continue
        mistake = Not(Covers(row)) if position < len(task.positives) else Covers(row)
        if (rule := find_member(engine.filtered(mistake), among=subset)) is None:
            forced_by[position] = subset
        else:
            found.append(bitset(engine.mistakes(rule)))
            settled |= found[-1]
    return found


def listing_examiner(
    engine: ClauseEngine, unwanted: Formula | None, allowed_rules: Sequence[Clause]
) -> Examiner:
    """Return the examiner that goes through every rule of the bias, as edited programs need."""
    rules = engine.filtered(unwanted or Mistakes(">", engine.errors)).satisfying(allowed_rules)
    wrong_sets = sorted(set(engine.wrong_sets(rules)), key=int.bit_count)

    def intruders(subset: int) -> list[int]:
        return [own for own in wrong_sets if (own & subset).bit_count() <= engine.errors][:1]

    return Examiner(intruders, engine.errors, engine.effort(), engine.strategy)
