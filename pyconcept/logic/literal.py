"""Literals. A variable is a number from 0 up, and a constant is a string (see `constants`)."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyconcept.logic.constants import numeral
from pyconcept.model.text import quoted, show, show_name

Term = int | str
Row = tuple[str, ...]
Signature = tuple[str, int]  # a relation's name and its number of arguments
Facts = Mapping[Signature, Sequence[Row]]

UNEQUAL = "!="
_PRINTED_BARE = re.compile(r"-?[0-9]{1,9}(\.[0-9]+)?")
_LETTERS = "xyzwvuts"
PRINTED_VARIABLE = re.compile(f"[{_LETTERS}]|x[0-9]+")


def variable_name(variable: int) -> str:
    return _LETTERS[variable] if variable < len(_LETTERS) else f"x{variable + 1}"


def show_fact(relation: str, row: Row) -> str:
    """A fact or an example, where constants need no quotes."""
    return f"{show_name(relation)}({', '.join(map(show, row))})"


def _show_term(term: Term) -> str:
    if isinstance(term, int):
        return variable_name(term)
    return term if _PRINTED_BARE.fullmatch(term) and numeral(term) == term else quoted(term)


@dataclass(frozen=True, repr=False, slots=True)
class Literal:
    """`Mother(y, x)`, `NOT Male(y)` or `x != y`."""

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
    def binds(self) -> bool:
        """Whether it gives its variables values, where the other kinds only test them."""
        return not self.negated and self.relation != UNEQUAL

    def renamed(self, mapping: Mapping[int, Term]) -> Literal:
        terms = tuple(mapping[t] if isinstance(t, int) else t for t in self.arguments)
        return Literal(self.relation, terms, self.negated)

    def __repr__(self) -> str:
        terms = map(_show_term, self.arguments)
        if self.relation == UNEQUAL:
            return " != ".join(terms)
        return f"{'NOT ' if self.negated else ''}{show_name(self.relation)}({', '.join(terms)})"
