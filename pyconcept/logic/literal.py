"""Literals: the heads and the conditions of relational rules.

A term is a variable or a constant. A variable is an integer from 0 up, and prints as x, y, z and so
on. A constant is a string (see `constants.py`). So `Color(x, "red")` is
`Literal("Color", (0, "red"))`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyconcept.core.text import quoted, show, show_name
from pyconcept.logic.builtins import BUILTINS, Builtin
from pyconcept.logic.builtins import UNEQUAL as UNEQUAL
from pyconcept.logic.constants import numeral

Term = int | str
Row = tuple[str, ...]  # the constants of one fact or example
Signature = tuple[str, int]  # a relation's name and its number of arguments
Facts = Mapping[Signature, Sequence[Row]]

ANY = "\0_"  # the `_` of `NOT Edge(x, _)`; it is no variable, and no constant that data can have
_PRINTED_BARE = re.compile(r"-?[0-9]{1,9}(\.[0-9]+)?")  # numbers that need no quotes in a rule
_LETTERS = "xyzwvuts"
PRINTED_VARIABLE = re.compile(f"[{_LETTERS}]|x[0-9]+")  # every name that `variable_name` gives


@dataclass(frozen=True, repr=False, slots=True)
class Literal:
    """A head or a condition, such as `Mother(y, x)`, `NOT Edge(y, _)`, `x != y` or `x > 500`.

    Parameters
    ----------
    relation : str
        The name of a relation, or the key of a built-in such as ``">"``.
    arguments : tuple of int or str
        An integer is a variable, with 0 for x and 1 for y. A string is a constant.
    negated : bool, default False
        Whether the literal is under `NOT`.

    Examples
    --------
    >>> from pyconcept import Literal
    >>> Literal("Color", (0, "red"), negated=True)
    NOT Color(x, "red")
    """

    relation: str
    arguments: tuple[Term, ...]
    negated: bool = False

    @property
    def signature(self) -> Signature:
        """The relation's name and its number of arguments."""
        return self.relation, len(self.arguments)

    @property
    def variables(self) -> list[int]:
        """The arguments that are variables, in order and with any repeats."""
        return [term for term in self.arguments if isinstance(term, int)]

    @property
    def builtin(self) -> Builtin | None:
        """The entry of `BUILTINS` that decides the literal, or None if facts do."""
        found = BUILTINS.get(self.relation)
        return found if found and found.arity == len(self.arguments) else None

    @property
    def binds(self) -> bool:
        """Whether facts give its variables their values. Negations and built-ins do not bind."""
        return not (self.negated or self.builtin)

    @property
    def result(self) -> Term | None:
        """The argument that a built-in computes from the others, or None if there is none."""
        computes = self.builtin and self.builtin.computes and not self.negated
        return self.arguments[-1] if computes else None

    @property
    def inputs(self) -> list[int]:
        """The variables that a negation or a built-in needs values for before it is evaluated."""
        given = self.arguments if self.result is None else self.arguments[:-1]
        return [term for term in given if isinstance(term, int)]

    def renamed(self, mapping: Mapping[int, Term]) -> Literal:
        """Apply a substitution.

        Parameters
        ----------
        mapping : dict
            The variable or constant that replaces each variable of the literal.

        Returns
        -------
        Literal
            The literal with its variables replaced.
        """
        terms = tuple(mapping[t] if isinstance(t, int) else t for t in self.arguments)
        return Literal(self.relation, terms, self.negated)

    def __repr__(self) -> str:
        terms = [_show_term(term, self.builtin is not None) for term in self.arguments]
        sign = "NOT " if self.negated else ""
        if self.builtin:
            return sign + self.builtin.text.format(*terms)
        return f"{sign}{show_name(self.relation)}({', '.join(terms)})"


def variable_name(variable: int) -> str:
    """Return the name under which a variable is printed."""
    return _LETTERS[variable] if variable < len(_LETTERS) else f"x{variable + 1}"


def show_fact(relation: str, row: Row) -> str:
    """Return the text of a fact or an example. It has no variables, so it needs few quotes."""
    return f"{show_name(relation)}({', '.join(map(show, row))})"


def _show_term(term: Term, in_builtin: bool) -> str:
    if isinstance(term, int):
        return variable_name(term)
    if term == ANY:
        return "_"
    is_bare = numeral(term) == term and (in_builtin or _PRINTED_BARE.fullmatch(term))
    return term if is_bare else quoted(term)


def evaluation_order(body: Sequence[Literal]) -> tuple[list[Literal], set[int]]:
    """Return the literals in an order that can be evaluated, and the variables that get values.

    Those that bind come first. A negation or a built-in follows once its inputs have values, and
    is left out if they never do.
    """
    order = [literal for literal in body if literal.binds]
    left = [literal for literal in body if not literal.binds]
    bound = {variable for literal in order for variable in literal.variables}
    while ready := [literal for literal in left if bound.issuperset(literal.inputs)]:
        order += ready
        left = [literal for literal in left if literal not in ready]
        bound.update(variable for literal in ready for variable in literal.variables)
    return order, bound
