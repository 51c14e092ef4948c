"""Write two thresholds that leave one whole number as an equality: `w > 4 AND w <= 5` is `w = 5`.

The searches know only thresholds. This rewriting comes after them, and only where the data shows
that the variable holds whole numbers, so the rule covers just what it did. For the same reason,
a count that is over 2 is written as at least 3.
"""

from __future__ import annotations

from dataclasses import replace
from math import floor

from pyconcept.logic.builtins import EQUAL, exact
from pyconcept.logic.clause import Clause, Facts, Literal, Term


def with_equalities(rule: Clause, facts: Facts) -> Clause:
    """Return the rule with an equality in place of each such pair of thresholds."""
    body, uppers = list(rule.body), _thresholds(rule, "<=")
    for variable, (lower, below) in _thresholds(rule, ">").items():
        upper, most = uppers.get(variable, (None, None))
        if upper and most == below + 1 and _is_whole(variable, rule, facts):
            body[body.index(upper)] = Literal(EQUAL, (variable, str(most)))
            body.remove(lower)
        elif any(_is_count(literal, variable) for literal in body):
            body[body.index(lower)] = Literal(">=", (variable, str(below + 1)))
    if any(literal.aggregate for literal in body):  # its value may no longer need a variable
        numbered = Clause.of(rule.head, body)
        return replace(rule, head=numbered.head, body=numbered.body)
    return replace(rule, body=tuple(body))


def _is_count(literal: Literal, variable: Term) -> bool:
    aggregate = literal.aggregate
    return aggregate is not None and aggregate.function == "COUNT" and literal.result == variable


def _thresholds(rule: Clause, sign: str) -> dict[Term, tuple[Literal, int]]:
    """Return, by variable, its comparison with a number, and that number rounded down."""
    found = {}
    for literal in rule.body:
        if literal.relation == sign and literal.builtin and not literal.negated:
            variable, threshold = literal.arguments
            if isinstance(threshold, str) and (number := exact(threshold)) is not None:
                found[variable] = literal, floor(number)
    return found


def _is_whole(variable: Term, rule: Clause, facts: Facts) -> bool:
    """Return whether some literal gives the variable its values from a column of whole numbers."""
    for literal in (*rule.body, rule.head):
        if _is_count(literal, variable):
            return True
        if literal.binds and variable in literal.arguments and literal.signature in facts:
            place = literal.arguments.index(variable)
            numbers = map(exact, {row[place] for row in facts[literal.signature]})
            if all(number is None or number == floor(number) for number in numbers):
                return True
    return False
