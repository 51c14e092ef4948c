"""Lifting: rewrite an ASP program about one rule, so that it holds for each of several rules.

`hypothesis.lp` and `coverage.lp` describe a single conjunction. A set of rules needs a copy of them
for each rule, and a researcher's edit must reach every copy. So the programs are rewritten, instead
of being written twice. Each derived predicate gets the rule as a first argument:

    excluded(E) :- has(E, C), rejected(C).
    excluded(_Rule, E) :- rule(_Rule), has(E, C), rejected(_Rule, C).

Predicates that only the data gives, like `has`, stay as they are. `Question.for_each_rule` calls
this.
"""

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
    """Return the statements that matter, with each pool such as `p(1; 2)` written out."""
    kept = (ast.ASTType.Rule, ast.ASTType.Definition, ast.ASTType.Defined)
    return [one for s in statements if s.ast_type in kept for one in s.unpool()]


def _derived(statements: Sequence[ast.AST]) -> frozenset[tuple[str, int]]:
    """Return the name and the arity of each predicate in a head."""
    heads = (s.head for s in statements if s.ast_type == ast.ASTType.Rule)
    return frozenset((a.name, len(a.arguments)) for head in heads for a in derived_atoms(head))


@cache
def lifted(text: str) -> tuple[str, frozenset[tuple[str, int]]]:
    """Return the lifted program, and the predicates that the given one derives."""
    parsed: list[ast.AST] = []
    ast.parse_string(text, parsed.append)
    statements = _unpooled(parsed)
    predicates = _derived(statements)
    lift = _Lifter(predicates)
    lines = [f"{lift(statement)}\n" for statement in statements]
    inputs = {(s.name, s.arity) for s in statements if s.ast_type == ast.ASTType.Defined}
    # An edit may derive more atoms of an input. Each rule then needs a copy of the given ones.
    for name, arity in sorted(inputs & predicates):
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
