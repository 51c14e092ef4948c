"""Literals. A variable is a number from 0 up, and a constant is a string (see `constants`)."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyconcept.core.text import quoted, show, show_name
from pyconcept.logic.builtins import BUILTINS, Builtin
from pyconcept.logic.builtins import UNEQUAL as UNEQUAL
from pyconcept.logic.constants import numeral

Term = int | str
Row = tuple[str, ...]
Signature = tuple[str, int]  # a relation's name and its number of arguments
Facts = Mapping[Signature, Sequence[Row]]

ANY = "\0_"  # the `_` of `NOT Edge(x, _)`: no variable, and no constant that data can have
_PRINTED_BARE = re.compile(r"-?[0-9]{1,9}(\.[0-9]+)?")
_LETTERS = "xyzwvuts"
PRINTED_VARIABLE = re.compile(f"[{_LETTERS}]|x[0-9]+")


def variable_name(variable: int) -> str:
    return _LETTERS[variable] if variable < len(_LETTERS) else f"x{variable + 1}"


def show_fact(relation: str, row: Row) -> str:
    """A fact or an example, where constants need no quotes."""
    return f"{show_name(relation)}({', '.join(map(show, row))})"


def _show_term(term: Term, computed: bool) -> str:
    if isinstance(term, int):
        return variable_name(term)
    if term == ANY:
        return "_"
    is_bare = numeral(term) == term and (computed or _PRINTED_BARE.fullmatch(term))
    return term if is_bare else quoted(term)


@dataclass(frozen=True, repr=False, slots=True)
class Literal:
    """`Mother(y, x)`, `NOT Edge(y, _)`, or a built-in such as `x != y` and `x > 500`."""

    relation: str
    arguments: tuple[Term, ...]
    negated: bool = False

    @property
    def signature(self) -> Signature:
        return self.relation, len(self.arguments)

    @property
    def variables(self) -> list[int]:
        return [term for term in self.arguments if isinstance(term, int)]

    @property
    def builtin(self) -> Builtin | None:
        found = BUILTINS.get(self.relation)
        return found if found and found.arity == len(self.arguments) else None

    @property
    def binds(self) -> bool:
        """Whether facts give its variables values. The other kinds test them, or compute one."""
        return not (self.negated or self.builtin)

    @property
    def result(self) -> Term | None:
        """The argument that a built-in computes from the others."""
        computes = self.builtin and self.builtin.computes and not self.negated
        return self.arguments[-1] if computes else None

    @property
    def inputs(self) -> list[int]:
        """The variables that must have values before a literal that doesn't bind is tried."""
        given = self.arguments if self.result is None else self.arguments[:-1]
        return [term for term in given if isinstance(term, int)]

    def renamed(self, mapping: Mapping[int, Term]) -> Literal:
        terms = tuple(mapping[t] if isinstance(t, int) else t for t in self.arguments)
        return Literal(self.relation, terms, self.negated)

    def __repr__(self) -> str:
        terms = [_show_term(term, self.builtin is not None) for term in self.arguments]
        sign = "NOT " if self.negated else ""
        if self.builtin:
            return sign + self.builtin.text.format(*terms)
        return f"{sign}{show_name(self.relation)}({', '.join(terms)})"


def in_order(body: Sequence[Literal]) -> tuple[list[Literal], set[int]]:
    """The literals that can be tried, each after those that it needs; and the variables valued."""
    order = [literal for literal in body if literal.binds]
    left = [literal for literal in body if not literal.binds]
    valued = {variable for literal in order for variable in literal.variables}
    while ready := [literal for literal in left if valued.issuperset(literal.inputs)]:
        order += ready
        left = [literal for literal in left if literal not in ready]
        valued.update(variable for literal in ready for variable in literal.variables)
    return order, valued
