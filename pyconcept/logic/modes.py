"""Modes: which arguments of a literal must have values before it is called, and related limits.

Popper's bias files call them directions. Aleph's modes add a recall, a depth, and which relations
may be negated. `clause.lp` defines them all. This module checks them in Python, for searches that
try many rules.

For example, with the mode `tail(in, out)`, the literal `tail(x, z)` may come only once x has a
value, and it gives z one. With a *recall* of 1, a rule may not have both `tail(x, z)` and `tail(x,
w)`. With a *depth* of 1, it may not go on to `tail(z, w)`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.clause import Clause, Literal, Signature, Term
from pyconcept.logic.task import Task

Inputs = Mapping[Signature, Sequence[bool]]  # for each argument of a relation: is it an input?


def needed_variables(literal: Literal, inputs: Inputs) -> set[Term]:
    """Return the variables that must have values before the literal is called."""
    if not literal.binds:
        return set(literal.inputs)
    pairs = zip(literal.arguments, inputs.get(literal.signature, ()), strict=False)
    return {term for term, is_input in pairs if is_input and isinstance(term, int)}


def given_variables(head: Literal, inputs: Inputs) -> set[Term]:
    """Return the head's variables that have values from the start: all, unless it has a mode."""
    return needed_variables(head, inputs) if head.signature in inputs else set(head.variables)


def given_places(task: Task) -> list[int]:
    """Return the places of the head whose variables need no positive literal in the body.

    A head's only variable is in such a literal anyway, unless the rule can do nothing but test it.
    """
    bias, types = task.bias, task.types[task.head]
    could_be_unsafe = len(types) > 1 or bias.has_tests or types[0] in bias.numbers
    if not (bias.unsafe and could_be_unsafe):
        return []
    inputs = compress(range(len(types)), bias.inputs.get(task.head, [True] * len(types)))
    return [place for place in inputs if place not in bias.always_bound]


def keeps_modes(clause: Clause, bias: ClauseBias) -> bool:
    """Return whether the rule is within the bias's signs, recall and depth."""
    keeps_signs = all(bias.allows_sign(t.signature, t.negated) for t in clause.body)
    return keeps_signs and _keeps_recall(clause, bias) and _keeps_depth(clause, bias)


def _keeps_recall(clause: Clause, bias: ClauseBias) -> bool:
    """A relation's recall is the most literals of it that may have the same inputs."""
    calls = Counter(
        (t.signature, tuple(compress(t.arguments, bias.inputs.get(t.signature, ()))))
        for t in clause.body
        if t.binds and t.signature in bias.recall
    )
    return all(times <= bias.recall[relation] for (relation, _), times in calls.items())


def _keeps_depth(clause: Clause, bias: ClauseBias) -> bool:
    """The depth is the most layers of literals, where each needs only the layers before it."""
    if bias.depth is None:
        return True
    known = given_variables(clause.head, bias.inputs)
    left = set(clause.body)

    def is_ready(literal: Literal) -> bool:
        if literal.binds:
            return known >= needed_variables(literal, bias.inputs)
        return known.issuperset(literal.inputs)

    for _ in range(min(bias.depth, len(left))):
        layer = set(filter(is_ready, left))
        known |= {variable for literal in layer for variable in literal.variables}
        left -= layer
    return not left
