"""A type check for extensions, which catches constraints that would silently never apply.

`:- uses("Skyy").` is valid ASP, and so is comparing a string with a number, but neither does what
its writer meant. So each argument of the atoms that an extension may read has a type, which is
called its *sort*, such as "an attribute". A constant there is checked against the sort. A variable
there takes the sort, and carries it to the comparisons in its rule. So `:- uses(A), A = "Skyy".` is
caught too.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from clingo import ast

from pyconcept.core.text import to_number
from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.solver.extension import Extension, Use
from pyconcept.solver.facts import string

_EQUALITIES = (ast.ComparisonOperator.Equal, ast.ComparisonOperator.NotEqual)
_BY_RANK = 'Values are strings, so compare their ranks: rank(A, V, R), rank(A, "6", S), R < S.'


class Sort(NamedTuple):
    """What an argument of the vocabulary holds: strings and, if `names` is given, only those."""

    what: str
    names: Sequence[str] | None = None


INTEGER = Sort("an integer")


def check_names(extension: Extension, sorts_of: Callable[[Use], Mapping[int, Sort]]) -> None:
    """Raise `InputError` for a constant or a comparison that does not fit its sort.

    `sorts_of` gives the sorts of an atom's arguments by position. A predicate of the user's own
    that has a single rule passes on the sorts of its head's variables.
    """
    definitions = (s for s in extension.statements if s.ast_type == ast.ASTType.Definition)
    constants = {definition.name: str(definition.value) for definition in definitions}

    def resolved(text: str) -> str:
        """Return a term's text or, if it is a `#const`, its value."""
        for _ in constants:  # one may stand for another
            text = constants.get(text, text)
        return text

    # First, each use of an atom is put with the statement that it is in.
    starts = [(s.location.begin.line, s.location.begin.column) for s in extension.statements]
    rules: list[tuple[ast.AST, list[Use]]] = [(rule, []) for rule in extension.statements]
    for use in extension.uses:
        _, uses = rules[bisect_right(starts, (use.place.line, use.place.column)) - 1]
        uses.append(use._replace(arguments=tuple(map(resolved, use.arguments))))
    heads = Counter(use.name for use in extension.uses if use.in_head)
    passed_on: dict[tuple[str, int], dict[int, Sort]] = {}  # by the user's own predicates
    for _ in range(2):  # a predicate may be defined after its use
        for rule, uses in rules:
            # Check the constants in the rule's atoms, and give each variable its sort.
            variables: dict[str, Sort] = {}
            for use in uses:
                for position, sort in sorts_of(use).items():
                    _check(use.arguments[position], sort, use.place)
                known = sorts_of(use) or passed_on.get((use.name, len(use.arguments)), {})
                variables |= {use.arguments[position]: sort for position, sort in known.items()}
            variables = {name: sort for name, sort in variables.items() if name[0].isupper()}
            # A predicate that only this rule defines takes the sorts of its head's variables.
            for use in uses:
                if use.in_head and heads[use.name] == 1:
                    own = {k: variables[a] for k, a in enumerate(use.arguments) if a in variables}
                    passed_on[use.name, len(use.arguments)] = own
            # Check each comparison that has a variable of a known sort on either side.
            for left, operator, right in _Comparisons(rule).found:
                sides = resolved(str(left)), resolved(str(right))
                place = extension.place(left.location.begin.line, left.location.begin.column)
                for one, other in (sides, sides[::-1]):
                    if one in variables:
                        _compare(variables[one], operator, variables.get(other, other), place)


def _check(text: str, sort: Sort, place: Place) -> None:
    """Refuse a constant that is not of the given sort. A variable passes."""
    is_integer, is_string = text.lstrip("-").isdigit(), text[0] == '"'
    if sort is INTEGER:
        if is_string:
            raise InputError(f"{text} is not an integer", _BY_RANK, place)
    elif is_integer or is_string or text[0].islower():
        names = sort.names or ()
        if not is_string or (sort.names is not None and text not in map(string, names)):
            suggestion = did_you_mean(text.strip('"'), names)
            suggestion += f"There are: {listing(names)}. " if names else ""
            suggestion += "Each is written in quotes."
            raise InputError(f"{text} is not {sort.what}", suggestion, place)


def _compare(sort: Sort, operator: int, other: Sort | str, place: Place) -> None:
    """Refuse to compare a string as a number: clingo puts integers first, and "10" before "6"."""
    if isinstance(other, Sort):
        is_wrong = other is INTEGER
    else:
        is_wrong = operator not in _EQUALITIES and to_number(other.strip('"')) is not None
    if is_wrong and sort is not INTEGER:
        raise InputError(f"this compares {sort.what} as a number", _BY_RANK, place)
    if isinstance(other, str) and (operator in _EQUALITIES or sort is INTEGER):
        _check(other, sort, place)


class _Comparison(NamedTuple):
    """Two terms of a statement, and the operator that compares them."""

    left: ast.AST
    operator: int
    right: ast.AST


class _Comparisons(ast.Transformer):
    """Collects each pair of terms that a statement compares, with the operator."""

    def __init__(self, statement: ast.AST) -> None:
        self.found: list[_Comparison] = []
        self(statement)

    def visit_Comparison(self, node: ast.AST) -> ast.AST:
        """Collect a comparison. A chain such as `A < B < C` gives one for each operator."""
        lefts = [node.term, *(guard.term for guard in node.guards)]
        for left, guard in zip(lefts, node.guards, strict=False):
            self.found.append(_Comparison(left, guard.comparison, guard.term))
        return node
