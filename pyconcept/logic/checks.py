"""What given rules must satisfy to have one finite model."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence

from pyconcept.core.text import fold, quoted
from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Clause, Signature

MAX_LITERALS = 200


def needed(background: Sequence[Clause], rules: Iterable[Clause]) -> tuple[Clause, ...]:
    """The background rules on which some rules depend."""
    wanted = {literal.signature for rule in rules for literal in rule.body}
    while True:
        found = tuple(clause for clause in background if clause.head.signature in wanted)
        more = {literal.signature for clause in found for literal in clause.body}
        if more <= wanted:
            return found
        wanted |= more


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


def check_quotes(lone: Iterable[tuple[str, Place]], constants: Container[str]) -> None:
    """A variable that occurs once and is spelled like a (folded) constant was meant as that."""
    for name, place in lone:
        if fold(name) in constants:
            raise InputError(
                f"{name} is a variable here, but the data has a constant of that name",
                f"For the constant, write {quoted(name)} in quotes. For any value, write _.",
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
