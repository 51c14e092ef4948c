"""Checks on rules that a user wrote, which the readers make.

Rules that are safe and stratified have exactly one least model, so evaluating them gives a single
answer. Each check raises `InputError` at the place of the faulty rule.

A rule is *safe* if its positive conditions give every variable a value. Rules are *stratified* if
no relation depends on its own negation, or on an aggregate over itself.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence

from pyconcept.core.text import fold, quoted
from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Clause, Literal, Signature, relations_read, unbound_variables

MAX_LITERALS = 200  # in one written rule
EXAMPLES = "\0examples"  # a relation that no data can have, for the examples' own tuples


def needed(background: Sequence[Clause], rules: Iterable[Clause]) -> tuple[Clause, ...]:
    """Return the background rules on which some rules depend, directly or through others."""
    wanted = set(relations_read(rules))
    while True:
        found = tuple(clause for clause in background if clause.head.signature in wanted)
        more = set(relations_read(found))
        if more <= wanted:
            return found
        wanted |= more


def on_examples(rule: Clause) -> Clause:
    """Return a rule that is safe. An unsafe one is made to apply only to the `EXAMPLES`."""
    if not unbound_variables(rule):
        return rule
    return Clause(rule.head, (Literal(EXAMPLES, rule.head.arguments), *rule.body))


def check_safe(clause: Clause, names: Sequence[str], place: Place) -> None:
    """Check that the body gives every variable a value. `names` has the file's variable names."""
    if clause.size > MAX_LITERALS:
        raise InputError(f"the rule has more than {MAX_LITERALS} literals", "Split it.", place)
    if unbound := unbound_variables(clause):
        raise InputError(
            f"nothing gives the variable {names[unbound[0]]} a value",
            "Use it in a condition that is not negated, is no comparison, and is in no aggregate.",
            place,
        )


def check_quotes(lone: Iterable[tuple[str, Place]], constants: Container[str]) -> None:
    """Refuse a variable that was probably meant as a constant, and so lacks its quotes.

    `lone` has the variables that occur only once in their rule. `constants` has the data's
    constants, case-folded.
    """
    for name, place in lone:
        if fold(name) in constants:
            raise InputError(
                f"{name} is a variable here, but the data has a constant of that name",
                f"For the constant, write {quoted(name)} in quotes. For any value, write _.",
                place,
            )


def check_layers(clauses: Sequence[Clause], places: Sequence[Place]) -> None:
    """Check that the rules are stratified: no relation depends on its own negation or count."""
    for clause, place in zip(clauses, places, strict=True):
        negated = Clause(clause.head, tuple(literal for literal in clause.body if literal.negated))
        if negated.body and _reads(clauses, negated, clause.head.signature):
            cause = f"{clause.head.relation} depends on its own negation"
            raise InputError(cause, "Negate only what is defined without it.", place)
        for literal in (literal for literal in clause.body if literal.aggregate):
            if _reads(clauses, Clause(clause.head, (literal,)), clause.head.signature):
                cause = f"{clause.head.relation} depends on an aggregate over itself"
                raise InputError(cause, "Aggregate only what is defined without it.", place)


def check_independent(
    background: Sequence[Clause], places: Sequence[Place], target: Signature
) -> None:
    """Check that the background rules neither define nor read the relation to learn."""
    for clause, place in zip(background, places, strict=True):
        if target in (clause.head.signature, *relations_read([clause])):
            cause = f"this background rule mentions {target[0]}, which is to be learned"
            raise InputError(cause, "Remove the rule, or give the relation another name.", place)


def _reads(clauses: Sequence[Clause], start: Clause, relation: Signature) -> bool:
    """Return whether `start` reads a relation, directly or through the other clauses."""
    return relation in relations_read([start, *needed(clauses, [start])])
