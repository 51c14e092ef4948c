"""What given rules must satisfy to have one finite model."""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Clause, Signature
from pyconcept.logic.program import needed

MAX_LITERALS = 200


def check_safe(clause: Clause, names: Sequence[str], place: Place) -> None:
    """`names` spells the variables as the file does."""
    if clause.size > MAX_LITERALS:
        raise InputError(f"the rule has more than {MAX_LITERALS} literals", "Split it.", place)
    if unbound := clause.unbound():
        raise InputError(
            f"nothing gives the variable {names[unbound[0]]} a value",
            "Use it in a condition that is not negated and is not an inequality.",
            place,
        )


def check_layers(clauses: Sequence[Clause], places: Sequence[Place]) -> None:
    """No relation may depend on its own negation."""
    for clause, place in zip(clauses, places, strict=True):
        negated = Clause(clause.head, tuple(literal for literal in clause.body if literal.negated))
        if negated.body and _reads(clauses, negated, clause.head.signature):
            cause = f"{clause.head.relation} depends on its own negation"
            raise InputError(cause, "Negate only what is defined without it.", place)


def check_independent(
    background: Sequence[Clause], places: Sequence[Place], target: Signature
) -> None:
    """Background knowledge may neither define nor read the relation to learn."""
    for clause, place in zip(background, places, strict=True):
        if any(literal.signature == target for literal in (clause.head, *clause.body)):
            cause = f"this background rule mentions {target[0]}, which is to be learned"
            raise InputError(cause, "Remove the rule, or give the relation another name.", place)


def _reads(clauses: Sequence[Clause], start: Clause, relation: Signature) -> bool:
    reached = (start, *needed(clauses, [start]))
    return any(literal.signature == relation for clause in reached for literal in clause.body)
