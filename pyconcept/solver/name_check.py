"""A type check for extensions, which catches constraints that would silently never apply.

`:- uses("Skyy").` is valid ASP, and so is comparing a string with a number, but neither does what
its writer meant. So each argument of the atoms that an extension may read has a type, which is
called its *sort*, such as "an attribute". A constant there is checked against the sort. A variable
there takes the sort, and carries it to the comparisons in its rule. So `:- uses(A), A = "Skyy".` is
caught too.

A `Use` (`extension.py`) is one occurrence of an atom in the extension. For `uses(A)`, it has the
name `uses`, the arguments `("A",)` as text, its place in the file, and whether it is in a head.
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
    checker = _SortChecker(extension, sorts_of)
    statements = checker.statements_with_uses()
    # A predicate may be defined after a rule that uses it. The first pass finds the sorts of such
    # predicates, so that the second can check the earlier rules with them.
    for _pass in ("first", "second"):
        for statement, uses in statements:
            variables = checker.check_atoms(uses)
            checker.note_head_sorts(uses, variables)
            checker.check_comparisons(statement, variables)


class _SortChecker:
    """The steps of `check_names`, and the sorts that they have found for the user's predicates."""

    def __init__(self, extension: Extension, sorts_of: Callable[[Use], Mapping[int, Sort]]) -> None:
        self._extension, self._sorts_of = extension, sorts_of
        definitions = (s for s in extension.statements if s.ast_type == ast.ASTType.Definition)
        self._constants = {definition.name: str(definition.value) for definition in definitions}
        self._times_in_head = Counter(use.name for use in extension.uses if use.in_head)
        # For each of the user's predicates, by name and arity, the sort at each argument position.
        self._inferred: dict[tuple[str, int], dict[int, Sort]] = {}

    def statements_with_uses(self) -> list[tuple[ast.AST, list[Use]]]:
        """Pair each statement with the atoms in it, with each `#const` replaced by its value."""
        statements = self._extension.statements
        starts = [(s.location.begin.line, s.location.begin.column) for s in statements]
        uses: list[list[Use]] = [[] for _ in statements]
        for use in self._extension.uses:
            # An atom belongs to the last statement that starts at or before it.
            owner = bisect_right(starts, (use.place.line, use.place.column)) - 1
            arguments = tuple(map(self._resolved, use.arguments))
            uses[owner].append(use._replace(arguments=arguments))
        return list(zip(statements, uses, strict=True))

    def check_atoms(self, uses: Sequence[Use]) -> dict[str, Sort]:
        """Check the constants in one statement's atoms, and return the sorts of its variables."""
        terms: dict[str, Sort] = {}
        for use in uses:
            sorts = self._sorts_of(use)
            for position, sort in sorts.items():
                _check(use.arguments[position], sort, use.place)
            if not sorts:  # it may be one of the user's own predicates
                sorts = self._inferred.get((use.name, len(use.arguments)), {})
            terms |= {use.arguments[position]: sort for position, sort in sorts.items()}
        # In ASP, a term that starts with a capital letter is a variable.
        return {term: sort for term, sort in terms.items() if term[0].isupper()}

    def note_head_sorts(self, uses: Sequence[Use], variables: Mapping[str, Sort]) -> None:
        """Give a predicate that only this statement defines the sorts of its head's variables."""
        for use in uses:
            if use.in_head and self._times_in_head[use.name] == 1:
                arguments = enumerate(use.arguments)
                sorts = {k: variables[term] for k, term in arguments if term in variables}
                self._inferred[use.name, len(use.arguments)] = sorts

    def check_comparisons(self, statement: ast.AST, variables: Mapping[str, Sort]) -> None:
        """Check each comparison that has a variable of a known sort on either side."""
        for left, operator, right in _Comparisons(statement).found:
            left_text = self._resolved(str(left))
            right_text = self._resolved(str(right))
            place = self._extension.place(left.location.begin.line, left.location.begin.column)
            for one, other in ((left_text, right_text), (right_text, left_text)):
                if one in variables:
                    _compare(variables[one], operator, variables.get(other, other), place)

    def _resolved(self, text: str) -> str:
        """Return a term's text or, if it is a `#const`, its value."""
        # One constant may stand for another, but no chain is longer than the number of constants.
        for _ in self._constants:
            text = self._constants.get(text, text)
        return text


def _check(text: str, sort: Sort, place: Place) -> None:
    """Refuse a constant that is not of the given sort. A variable passes."""
    is_integer = text.lstrip("-").isdigit()
    is_string = text[0] == '"'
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
    """Refuse to compare a string as a number: clingo puts integers first, and "10" before "6".

    One side is a variable of the given `sort`. `other` is the sort of the other side if that is
    known, and otherwise its text.
    """
    if isinstance(other, Sort):
        is_wrong = other is INTEGER
    else:
        is_wrong = operator not in _EQUALITIES and to_number(other.strip('"')) is not None
    if is_wrong and sort is not INTEGER:
        raise InputError(f"this compares {sort.what} as a number", _BY_RANK, place)
    if isinstance(other, str) and (operator in _EQUALITIES or sort is INTEGER):
        _check(other, sort, place)


class _ComparedTerms(NamedTuple):
    """Two terms of a statement, and the operator that compares them."""

    left: ast.AST
    operator: int
    right: ast.AST


class _Comparisons(ast.Transformer):
    """Collects each pair of terms that a statement compares, with the operator."""

    def __init__(self, statement: ast.AST) -> None:
        self.found: list[_ComparedTerms] = []
        self(statement)

    def visit_Comparison(self, node: ast.AST) -> ast.AST:
        """Collect a comparison. A chain such as `A < B < C` gives one for each operator."""
        lefts = [node.term, *(guard.term for guard in node.guards)]
        for left, guard in zip(lefts, node.guards, strict=False):
            self.found.append(_ComparedTerms(left, guard.comparison, guard.term))
        return node
