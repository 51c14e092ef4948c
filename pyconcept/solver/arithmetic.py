"""Checked arithmetic for extensions, which are a user's own ASP constraints.

clingo's integers wrap silently at 32 bits, and one division can abort the process. So each
operation in a user's ASP, such as `X * Y`, is rewritten to a call, `@checked(site, X, Y)`. Python
computes that during grounding, and raises an error if the result does not fit. The *site* is a
number that stands for the operator and its place in the text, so that the error can point there.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

import clingo
from clingo import ast

from pyconcept.errors import InputError, Place
from pyconcept.solver.facts import INT_MAX

# `N + k` is not checked for a k up to this. A rule that counts in such small steps meets the limit
# on ground rules long before it can overflow.
_SMALL_STEP = 64


def _quotient(left: int, right: int) -> int:
    """Return the quotient rounded towards zero, as in clingo."""
    return int(left / right)  # a float is exact enough at 32 bits


def _power(base: int, exponent: int) -> int:
    """Return an integer power. A huge exponent is lowered, since the result overflows anyway."""
    capped = min(exponent, 32 + exponent % 2)  # its parity is kept, for a base of -1
    return int(base**capped) if exponent >= 0 else 0 // base


# The operations that clingo can solve for a variable, as in `p(X + 1)`.
_SOLVABLE: dict[int, Callable[[int, int], int]] = {
    ast.BinaryOperator.Plus: operator.add,
    ast.BinaryOperator.Minus: operator.sub,
    ast.BinaryOperator.Multiplication: operator.mul,
}
_OPERATIONS = _SOLVABLE | {
    ast.BinaryOperator.Division: _quotient,
    ast.BinaryOperator.Modulo: lambda left, right: left - right * _quotient(left, right),
    ast.BinaryOperator.Power: _power,
}


def too_large(place: Place) -> InputError:
    """Return the error for a number that does not fit in 32 bits."""
    cause = f"this number is beyond clingo's integers, which end at ±{INT_MAX:,}"
    return InputError(cause, "Use smaller numbers, or compute on ranks.", place)


class CheckedArithmetic(ast.Transformer):
    """Rewrites an extension's arithmetic, and then supplies the functions that it calls.

    `large` says that the text has a number near the limit, so that even `N + 1` has to be checked.
    """

    def __init__(self, place_of: Callable[[ast.AST], Place], *, large: bool) -> None:
        self._place_of, self._large = place_of, large
        self._sites: list[tuple[int, Place]] = []  # each has its operator and its place
        self._totals: Counter[int] = Counter()  # of the weights in each #sum
        self._elements: set[tuple[clingo.Symbol, ...]] = set()  # those already in a total

    def rewritten(self, statement: ast.AST) -> ast.AST:
        """Return the statement with its arithmetic checked.

        In an atom such as `p(X + 1)`, clingo finds X by solving the sum, which it can't do for a
        call. If the rewriting makes a variable unsafe in that way, sums and products are left as
        they are.
        """
        checked = self(statement, ())
        return checked if checked is statement or _is_safe(checked) else self(statement, _SOLVABLE)

    def visit_BinaryOperation(self, node: ast.AST, unchecked: Collection[int]) -> ast.AST:
        """Replace an operation by a call, unless its kind is `unchecked`."""
        kind = node.operator_type
        operands = [self.visit(node.left, unchecked), self.visit(node.right, unchecked)]
        is_harmless = kind not in _OPERATIONS or (_is_step(node) and not self._large)
        if kind in unchecked or is_harmless:
            return node.update(left=operands[0], right=operands[1])
        return ast.Function(node.location, "checked", [self._site(node, kind), *operands], True)

    def visit_BodyAggregate(self, node: ast.AST, unchecked: Collection[int]) -> ast.AST:
        """Pass each weight of a `#sum` through `weighed`."""
        node = node.update(**self.visit_children(node, unchecked))
        if node.function not in (ast.AggregateFunction.Sum, ast.AggregateFunction.SumPlus):
            return node
        site = self._site(node, ast.BinaryOperator.Plus)
        elements = []
        for element in node.elements:
            weight = ast.Function(node.location, "weighed", [site, *element.terms], True)
            terms = [weight, *list(element.terms)[1:]]
            elements.append(element.update(terms=terms) if element.terms else element)
        return node.update(elements=elements)

    def _site(self, node: ast.AST, kind: int) -> ast.AST:
        """Remember an operation and its place, and return their number as a term."""
        self._sites.append((kind, self._place_of(node)))
        return ast.SymbolicTerm(node.location, clingo.Number(len(self._sites) - 1))

    def weighed(self, site: clingo.Symbol, *terms: clingo.Symbol) -> clingo.Symbol:
        """Return a `#sum` element's weight, after checking that the total still fits."""
        if terms[0].type == clingo.SymbolType.Number and (site, *terms) not in self._elements:
            self._elements.add((site, *terms))
            self._totals[site.number] += abs(terms[0].number)
            if self._totals[site.number] > INT_MAX:
                raise too_large(self._sites[site.number][1])
        return terms[0]

    def checked(self, site: clingo.Symbol, left: clingo.Symbol, right: clingo.Symbol) -> Any:
        """Return the result of an operation, or raise `InputError` at its place."""
        kind, place = self._sites[site.number]
        try:
            result = _OPERATIONS[kind](left.number, right.number)
        except (RuntimeError, ZeroDivisionError):
            suggestion = "Values are strings; compute on ranks, and do not divide by 0."
            raise InputError("this arithmetic is undefined", suggestion, place) from None
        if abs(result) > INT_MAX:
            raise too_large(place)
        return clingo.Number(result)


def _is_step(node: ast.AST) -> bool:
    """Return whether an operation is like `N + 1`, which is too common to pay for a call."""
    adds = node.operator_type in (ast.BinaryOperator.Plus, ast.BinaryOperator.Minus)
    if not adds or node.left.ast_type != ast.ASTType.Variable:
        return False
    return str(node.right).isdigit() and int(str(node.right)) <= _SMALL_STEP


def _is_safe(statement: ast.AST) -> bool:
    """Return whether clingo can bind every variable of a statement."""
    control = clingo.Control(message_limit=0, logger=lambda *_: None)
    try:
        with ast.ProgramBuilder(control) as builder:
            builder.add(statement)
        control.ground([])
    except RuntimeError:
        return False
    return True
