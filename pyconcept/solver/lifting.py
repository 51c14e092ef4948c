"""Programs about one rule, rewritten to hold for each of several: `p(X)` becomes `p(Rule, X)`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from clingo import ast

from pyconcept.solver.extension import Extension, derived_atoms

_RULE = "_Rule"


class _Lifter(ast.Transformer):
    """Gives some predicates a first argument, and each statement the condition `rule(_Rule)`."""

    def __init__(self, predicates: Collection[tuple[str, int]]) -> None:
        self.predicates = predicates

    def visit_Rule(self, node: ast.AST) -> ast.AST:
        rule = ast.Function(node.location, "rule", [ast.Variable(node.location, _RULE)], False)
        each = ast.Literal(node.location, ast.Sign.NoSign, ast.SymbolicAtom(rule))
        return node.update(head=self(node.head), body=[each, *map(self, node.body)])

    def visit_SymbolicAtom(self, node: ast.AST) -> ast.AST:
        atom = node.symbol
        if atom.ast_type != ast.ASTType.Function:
            return node
        if (atom.name, len(atom.arguments)) not in self.predicates:
            return node
        arguments = [ast.Variable(atom.location, _RULE), *atom.arguments]
        return node.update(symbol=atom.update(arguments=arguments))


def _unpooled(statements: Iterable[ast.AST]) -> list[ast.AST]:
    kept = (ast.ASTType.Rule, ast.ASTType.Definition, ast.ASTType.Defined)
    return [one for s in statements if s.ast_type in kept for one in s.unpool()]


def _derived(statements: Sequence[ast.AST]) -> frozenset[tuple[str, int]]:
    heads = (s.head for s in statements if s.ast_type == ast.ASTType.Rule)
    return frozenset((a.name, len(a.arguments)) for head in heads for a in derived_atoms(head))


@cache
def lifted(text: str) -> tuple[str, frozenset[tuple[str, int]]]:
    """A program for each `rule/1`, and the predicates that it derives, as they were before."""
    parsed: list[ast.AST] = []
    ast.parse_string(text, parsed.append)
    statements = _unpooled(parsed)
    lift = _Lifter(predicates := _derived(statements))
    lines = [f"{lift(statement)}\n" for statement in statements]
    inputs = {(s.name, s.arity) for s in statements if s.ast_type == ast.ASTType.Defined}
    for name, arity in sorted(inputs & predicates):  # the facts of an input that an edit adds to
        terms = [f"X{place}" for place in range(arity)]
        given, own = ",".join(terms), ",".join([_RULE, *terms])
        lines.append(f"{name}({own}) :- rule({_RULE}), {name}({given}).\n")
    return "".join(lines), predicates


@dataclass(frozen=True)
class LiftedExtension(Extension):
    """An extension that holds for each rule of a lifted program, which derives `predicates`."""

    predicates: frozenset[tuple[str, int]] = frozenset()

    def renamed(self) -> list[ast.AST]:
        statements = _unpooled(super().renamed())
        return list(map(_Lifter(self.predicates | _derived(statements)), statements))
