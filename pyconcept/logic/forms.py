"""Equivalent forms of a clause: one to compare by, one to print, and one to run.

Reordering a body or renaming its variables does not change what a clause means. `canonical` picks
one form for all of those, so that searches can recognise a rule that they have met. `readable` and
`in_running_order` pick the forms that people read and that Prolog runs.

For example, `IF Parent(x, z) AND Male(z) THEN Proud(x)` and `IF Male(y) AND Parent(x, y) THEN
Proud(x)` have one canonical form. `inputs` are the modes: for each relation, which arguments need a
value before it is called.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain, groupby, permutations, product
from typing import NamedTuple

from pyconcept.logic.clause import UNEQUAL, Clause, Literal
from pyconcept.logic.days import with_real_days
from pyconcept.logic.modes import Inputs, given_variables, needed_variables

# A literal as a tuple that can be sorted: its relation, whether it is negated, and its terms. A
# variable is its number with "", and a constant is `_CONSTANT` with its text. It is a plain tuple
# because searches make very many.
_SortKey = tuple[str, bool, tuple[tuple[int, str], ...]]
_THIS_VARIABLE, _OTHER_VARIABLE, _CONSTANT = -1, -2, -3


def canonical(clause: Clause) -> Clause:
    """Return a form that is equal for clauses that differ only in order and in variable names.

    It is the numbering of the body's own variables under which the sorted body is least. The
    head's variables keep their numbers, which must run from 0.
    """
    arity = len(set(clause.head.variables))
    others = clause.variables[arity:]
    fixed = {variable: variable for variable in range(arity)}

    def role(variable: int) -> list[_SortKey]:
        """Return the literals that have a variable, in a form that no numbering changes."""
        mapping = {**dict.fromkeys(others, _OTHER_VARIABLE), **fixed, variable: _THIS_VARIABLE}
        return sorted(_sort_key(t, mapping) for t in clause.body if variable in t.arguments)

    # Variables are ordered by role, so only those with the same role are tried in every order.
    alike = [list(group) for _, group in groupby(sorted(others, key=role), key=role)]
    orders = (chain(*groups) for groups in product(*map(permutations, alike)))
    mappings = ({**fixed, **{v: n for n, v in enumerate(order, arity)}} for order in orders)
    least = min(sorted(_sort_key(t, mapping) for t in clause.body) for mapping in mappings)
    return Clause(clause.head, tuple(map(_literal_of, least)))


def _sort_key(literal: Literal, mapping: Mapping[int, int]) -> _SortKey:
    terms = [(mapping[t], "") if isinstance(t, int) else (_CONSTANT, t) for t in literal.arguments]
    if literal.relation == UNEQUAL:  # x != y is the same as y != x
        terms.sort()
    return literal.relation, literal.negated, tuple(terms)


def _literal_of(key: _SortKey) -> Literal:
    relation, negated, terms = key
    arguments = tuple(text if number == _CONSTANT else number for number, text in terms)
    return Literal(relation, arguments, negated)


class _ReadingOrder(NamedTuple):
    """Reasons to print a literal later, the strongest first. The least literal comes next."""

    lacks_inputs: bool
    brings_variables: bool
    distance_from_newest: int  # the conditions on the newest variable stay together
    first_head_variable: int
    is_recursive: bool
    minus_head_variables: int
    text: str


def readable(clause: Clause, inputs: Inputs) -> Clause:
    """Return the clause with each literal soon after those that give its variables their values.

    Its thresholds on dates become real days.
    """
    left, body = with_real_days(clause.body), list[Literal]()
    seen: dict[int, int] = {}  # the variables of the body so far, numbered in order of appearance
    known = given_variables(clause.head, inputs)
    head = clause.head.variables

    def order(literal: Literal) -> _ReadingOrder:
        variables = literal.variables
        only_tests = all(variable in seen for variable in variables)
        is_ready = needed_variables(literal, inputs) <= known and (literal.binds or only_tests)
        newest = max([seen.get(v, -1) for v in variables if v not in head], default=-1)
        of_head = [variable for variable in variables if variable in head]
        return _ReadingOrder(
            lacks_inputs=not is_ready,
            brings_variables=not only_tests,
            distance_from_newest=len(seen) - newest,
            first_head_variable=min(of_head, default=len(head)),
            is_recursive=literal.signature == clause.head.signature,
            minus_head_variables=-len(of_head),
            text=str(literal),
        )

    while left:
        body.append(min(left, key=order))
        left.remove(body[-1])
        known.update(body[-1].variables)
        for variable in body[-1].variables:
            seen.setdefault(variable, len(seen))
    return Clause.of(clause.head, body)


def in_running_order(clause: Clause, inputs: Inputs) -> Clause:
    """Return the readable clause, with each recursive call as late as the modes allow.

    Prolog runs a body from left to right, so every other literal can fail before a call recurses.
    """
    tidy, body = readable(clause, inputs), list[Literal]()
    left = sorted(tidy.body, key=lambda literal: literal.signature == clause.head.signature)
    known = given_variables(tidy.head, inputs)
    while left:
        ready = (literal for literal in left if needed_variables(literal, inputs) <= known)
        body.append(next(ready, left[0]))
        left.remove(body[-1])
        known.update(body[-1].variables)
    return Clause.of(tidy.head, body)
