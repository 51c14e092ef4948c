"""Literals: the heads and the conditions of relational rules.

A term is a variable or a constant. A variable is an integer from 0 up, and prints as x, y, z and so
on. A constant is a string (see `constants.py`). So `Color(x, "red")` is
`Literal("Color", (0, "red"))`.

An aggregate is a relation that gives a number, and its name holds its definition. The condition
`COUNT(y: Payment(y, x)) >= 3` is two literals: one of that relation, between x and a variable for
the count, and an ordinary comparison of that variable. They are only printed as one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from pyconcept.core.text import quoted, show, show_name
from pyconcept.logic.builtins import BUILTINS, COMPARISONS, Builtin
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
    def aggregate(self) -> Aggregate | None:
        """The aggregate whose value is the last argument, or None if the literal is no such."""
        return self.relation if isinstance(self.relation, Aggregate) else None

    @property
    def binds(self) -> bool:
        """Whether facts give its variables values: it is no negation, built-in or aggregate."""
        return not (self.negated or self.builtin or isinstance(self.relation, Aggregate))

    @property
    def result(self) -> Term | None:
        """The argument that a built-in or an aggregate computes from the others, if any."""
        computes = self.aggregate or (self.builtin and self.builtin.computes)
        return self.arguments[-1] if computes and not self.negated else None

    @property
    def inputs(self) -> list[int]:
        """The variables that must have values first, if the literal does not bind them."""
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
        if self.aggregate:
            return conditions([self])[0]
        terms = [_show_term(term, self.builtin is not None) for term in self.arguments]
        sign = "NOT " if self.negated else ""
        if self.builtin:
            return sign + self.builtin.text.format(*terms)
        return f"{sign}{show_name(self.relation)}({', '.join(terms)})"


class AggregateQuery(NamedTuple):
    """What stands in an aggregate's brackets.

    Attributes
    ----------
    terms : tuple of int
        The variables before the colon. The first is the value that is added up or compared.
    body : tuple of Literal
        The conditions after the colon.
    """

    terms: tuple[int, ...]
    body: tuple[Literal, ...]


class Aggregate(str):
    """The name of a relation between some inputs and a count, sum, mean, minimum or maximum.

    As a string it is the aggregate's text, so it serves wherever a relation's name does. Make one
    with `aggregate_literal`.

    Attributes
    ----------
    function : str
        A key of `builtins.AGGREGATES`.
    inputs : int
        How many variables it shares with the rest of a rule. In `query` they are numbered from 0.
    query : AggregateQuery
        The tuples that it ranges over.
    """

    function: str
    inputs: int
    query: AggregateQuery

    def __new__(cls, function: str, inputs: int, query: AggregateQuery) -> Aggregate:
        self = super().__new__(cls, _show_aggregate(function, query, range(inputs)))
        self.function = function
        self.inputs = inputs
        self.query = query
        return self

    def __reduce__(self) -> tuple[type[Aggregate], tuple[str, int, AggregateQuery]]:
        return Aggregate, (self.function, self.inputs, self.query)

    @property
    def signature(self) -> Signature:
        """The relation, whose arguments are the inputs and then the value."""
        return self, self.inputs + 1

    @property
    def lists_its_inputs(self) -> bool:
        """Whether its body gives all its variables values, without the rest of the rule."""
        return evaluation_order(self.query.body)[1].issuperset(variables_of(self.query.body))

    def query_for(self, arguments: Sequence[Term], fresh: Iterator[int]) -> AggregateQuery:
        """Return the query as it stands in one rule, with that rule's variables as its inputs.

        Parameters
        ----------
        arguments : sequence
            The arguments of the rule's literal. The first ones replace the query's inputs.
        fresh : iterator of int
            Variables that the rule does not use. They replace the query's other variables.
        """
        own = [v for v in variables_of(self.query.body) if v >= self.inputs]
        renumbered = dict(zip(sorted(own), fresh, strict=False))
        mapping = {**dict(enumerate(arguments[: self.inputs])), **renumbered}
        body = tuple(literal.renamed(mapping) for literal in self.query.body)
        return AggregateQuery(tuple(renumbered[term] for term in self.query.terms), body)


def aggregate_literal(
    function: str, query: AggregateQuery, outer: Collection[int], result: Term
) -> Literal:
    """Return the literal `result = FUNCTION(query)`, in a rule that has the variables `outer`."""
    used = variables_of(query.body)
    inputs = [variable for variable in used if variable in outer]
    order = dict.fromkeys([*inputs, *query.terms, *printed_first(query.body, query.terms)])
    numbers = dict(zip(order, count()))
    body = tuple(literal.renamed(numbers) for literal in query.body)
    own = AggregateQuery(tuple(numbers[term] for term in query.terms), body)
    return Literal(Aggregate(function, len(inputs), own), (*inputs, result))


def variables_of(literals: Iterable[Literal]) -> list[int]:
    """Return the different variables of some literals, in order of appearance."""
    return list(dict.fromkeys(v for literal in literals for v in literal.variables))


def unnested(body: Sequence[Literal], fresh: Iterator[int] | None = None) -> list[Literal]:
    """Return a body with the literals inside each aggregate in place of that aggregate.

    It does not mean the same, but it shows which relations are read and which variables are
    numbers. For the latter, each aggregate leaves an addition that computes its value.
    """
    fresh = fresh or count(max(variables_of(body), default=0) + 1)
    literals = []
    for literal in body:
        if aggregate := literal.aggregate:
            terms, inner = aggregate.query_for(literal.arguments, fresh)
            value = "1" if aggregate.function == "COUNT" else terms[0]
            literals += [*unnested(inner, fresh), Literal("+", (value, "0", literal.arguments[-1]))]
        else:
            literals.append(literal)
    return literals


# Printing


def inlined(body: Sequence[Literal], outside: Collection[int] = ()) -> dict[Term, Literal]:
    """Return the aggregates that are printed inside a comparison, by the variable of each value.

    Those are the ones whose value is used only there. `outside` has the head's variables.
    """
    aggregates = {t.arguments[-1]: t for t in body if isinstance(t.relation, Aggregate)}
    if not aggregates:
        return {}
    uses = Counter([*outside, *(v for literal in body for v in literal.variables)])
    compared = (v for t in body if t.relation in COMPARISONS and not t.negated for v in t.variables)
    return {v: aggregates[v] for v in compared if v in aggregates and uses[v] == 2}


def printed_first(body: Sequence[Literal], outside: Sequence[int]) -> list[int]:
    """Return all the variables in order of appearance, but with those that never print last."""
    order = dict.fromkeys([*outside, *variables_of(body)])
    hidden = inlined(body, outside)
    return sorted(order, key=hidden.__contains__) if hidden else list(order)


def conditions(body: Sequence[Literal], outside: Collection[int] = ()) -> list[str]:
    """Return the text of each condition of a body. `outside` has the other variables in use."""
    hidden = inlined(body, outside)
    shown = {*outside, *variables_of(body)} - hidden.keys()

    def call(literal: Literal) -> str:
        assert literal.aggregate
        query = literal.aggregate.query_for(literal.arguments, count(max(shown, default=-1) + 1))
        return _show_aggregate(literal.aggregate.function, query, shown)

    def text(literal: Literal) -> str:
        if literal.aggregate:
            return f"{_show_term(literal.arguments[-1], True)} = {call(literal)}"
        if hidden.keys().isdisjoint(literal.arguments):
            return str(literal)
        sides = (call(hidden[t]) if t in hidden else _show_term(t, True) for t in literal.arguments)
        return BUILTINS[literal.relation].text.format(*sides)

    return [text(literal) for literal in body if literal not in hidden.values()]


def _show_aggregate(function: str, query: AggregateQuery, outside: Collection[int]) -> str:
    body = " AND ".join(conditions(query.body, [*outside, *query.terms]))
    return f"{function}({', '.join(map(variable_name, query.terms))}: {body})"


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

    Those that bind come first. Each of the others follows once its inputs have values, and is left
    out if they never do.
    """
    order = [literal for literal in body if literal.binds]
    left = [literal for literal in body if not literal.binds]
    bound = {variable for literal in order for variable in literal.variables}
    while ready := [literal for literal in left if bound.issuperset(literal.inputs)]:
        order += ready
        left = [literal for literal in left if literal not in ready]
        bound.update(variable for literal in ready for variable in literal.variables)
    return order, bound
