"""One form for all the ways to write a clause, and an order in which it reads well."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, groupby, permutations, product

from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Literal, Signature, Term
from pyconcept.logic.days import with_real_days

Inputs = Mapping[Signature, Sequence[bool]]
_Key = tuple[str, bool, tuple[tuple[int, str], ...]]


def canonical(clause: Clause) -> Clause:
    """Equal for clauses that differ only in the order of the body and the names of variables.

    The head's variables must be numbered from 0.
    """
    arity = len(set(clause.head.variables))
    others = clause.variables[arity:]
    fixed = {variable: variable for variable in range(arity)}

    def role(variable: int) -> list[_Key]:
        mapping = {**dict.fromkeys(others, -2), **fixed, variable: -1}
        return sorted(_key(t, mapping) for t in clause.body if variable in t.arguments)

    # Only variables that play the same part need be tried in every order.
    alike = [list(group) for _, group in groupby(sorted(others, key=role), key=role)]
    orders = product(*map(permutations, alike))
    mappings = ({**fixed, **{v: n for n, v in enumerate(chain(*o), arity)}} for o in orders)
    least = min(sorted(_key(t, mapping) for t in clause.body) for mapping in mappings)
    body = [
        Literal(relation, tuple(text if number == -3 else number for number, text in terms), sign)
        for relation, sign, terms in least
    ]
    return Clause(clause.head, tuple(body))


def _key(literal: Literal, mapping: Mapping[int, int]) -> _Key:
    terms = [(mapping[t], "") if isinstance(t, int) else (-3, t) for t in literal.arguments]
    if literal.relation == UNEQUAL:
        terms.sort()
    return literal.relation, literal.negated, tuple(terms)


def is_linked_without_tests(clause: Clause) -> bool:
    """Whether positive literals alone lead from the head to every variable."""
    reached = set(clause.head.variables)
    for _ in clause.body:
        for literal in clause.body:
            if literal.binds and not reached.isdisjoint(literal.variables):
                reached.update(literal.variables)
    return reached.issuperset(clause.variables)


def is_plain(clause: Clause) -> bool:
    """Whether a `plain` bias has the clause."""
    literals = (clause.head, *clause.body)
    return len(clause.head.variables) == len(clause.head.arguments) and not any(
        (t.builtin and t.relation != UNEQUAL)
        or ANY in t.arguments
        or len(set(t.variables)) < len(t.variables)
        for t in literals
    )


def needs(literal: Literal, inputs: Inputs) -> set[Term]:
    """The variables that must have values before the literal is tried."""
    if not literal.binds:
        return set(literal.inputs)
    pairs = zip(literal.arguments, inputs.get(literal.signature, ()), strict=False)
    return {term for term, needed in pairs if needed and isinstance(term, int)}


def given(head: Literal, inputs: Inputs) -> set[Term]:
    """The head's variables that have values from the start: all, unless it has directions."""
    return needs(head, inputs) if head.signature in inputs else set(head.variables)


def readable(clause: Clause, inputs: Inputs) -> Clause:
    """The clause with each literal soon after those that give its variables their values.

    Its cuts on dates are real days.
    """
    left, body = with_real_days(clause.body), list[Literal]()
    seen: dict[int, int] = {}  # when each variable first came
    known = given(clause.head, inputs)
    head = clause.head.variables

    def lateness(literal: Literal) -> tuple[object, ...]:
        variables = literal.variables
        tests = all(variable in seen for variable in variables)
        return (
            not (needs(literal, inputs) <= known and (literal.binds or tests)),
            not tests,
            -max([seen.get(v, -1) for v in variables if v not in head], default=-1),
            min([v for v in variables if v in head], default=len(head)),
            literal.signature == clause.head.signature,
            -sum(variable in head for variable in variables),
            str(literal),
        )

    while left:
        body.append(min(left, key=lateness))
        left.remove(body[-1])
        known.update(body[-1].variables)
        for variable in body[-1].variables:
            seen.setdefault(variable, len(seen))
    return Clause.of(clause.head, body)


def in_running_order(clause: Clause, inputs: Inputs) -> Clause:
    """The readable clause, with each recursive call after all that can be tried before it."""
    tidy, body = readable(clause, inputs), list[Literal]()
    left = sorted(tidy.body, key=lambda literal: literal.signature == clause.head.signature)
    known = given(tidy.head, inputs)
    while left:
        body.append(next((t for t in left if needs(t, inputs) <= known), left[0]))
        left.remove(body[-1])
        known.update(body[-1].variables)
    return Clause.of(tidy.head, body)
