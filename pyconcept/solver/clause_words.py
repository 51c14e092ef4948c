"""The words that `clause.lp` offers to constraints, and the reading of a bias file over them."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from clingo import ast

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Place
from pyconcept.solver.bias_file import BiasFile, TypeCount, of_facts
from pyconcept.solver.extension import Extension, Predicate
from pyconcept.solver.question import Question
from pyconcept.solver.solver import decoded

CLAUSE_WORDS: frozenset[Predicate] = frozenset(
    {
        ("clause", 1),
        ("head_literal", 4),
        ("body_literal", 4),
        ("negated_literal", 4),
        ("unequal", 3),
        ("comparison", 3),
        ("uses", 1),
        ("body_size", 2),
        ("clause_var", 2),
        ("head_var", 2),
        ("body_var", 2),
        ("var_type", 3),
        ("vars", 2),
        ("var_member", 2),
        ("var_pos", 3),
    }
)


def _is_constraint(statement: ast.AST) -> bool:
    return statement.ast_type == ast.ASTType.Rule and _plain(statement.head) is False


class _BiasDeclarations(Extension):
    """A bias file without its constraints, which mean nothing until there is a rule."""

    @cached_property
    def statements(self) -> list[ast.AST]:
        whole = Extension(self.text, self.source, self.vocabulary)
        return [statement for statement in whole.statements if not _is_constraint(statement)]


def read_bias(text: str, source: str) -> BiasFile:
    """Run a bias file as ASP, under the guards that an extension has. Plain facts need no run."""
    facts = [_fact(statement) for statement in Extension(text, source).statements]
    if None not in facts:
        return of_facts(facts)
    whole = Extension.of(Extension(text, source), CLAUSE_WORDS)
    declarations = _BiasDeclarations(text, source, CLAUSE_WORDS)
    atoms = Question([], "", (), declarations).ground(Effort()).first(conflicts=100_000)
    if atoms is None:
        raise InputError("the declarations contradict each other", "Check them.", Place(source))
    counts = [_type_count(s) for s in whole.statements if _is_constraint(s)]
    return BiasFile(
        [(name.removeprefix("user_"), *arguments) for name, *arguments in atoms],
        [count for count in counts if count],
        None in counts or any(use.name == "bad_body" for use in whole.uses),
        {"bad_body", *(use.name for use in whole.uses if not use.in_head)},
    )


def _fact(statement: ast.AST) -> Any:
    is_fact = statement.ast_type == ast.ASTType.Rule and not statement.body
    return (_plain(statement.head) or None) if is_fact else None


def _plain(node: ast.AST, variables: bool = False) -> Any:
    """A positive literal or a term as `decoded` gives it, with a variable as its name, or None."""
    match node.ast_type:
        case ast.ASTType.SymbolicTerm:
            return decoded(node.symbol)
        case ast.ASTType.Function if not node.external:
            arguments = [_plain(argument, variables) for argument in node.arguments]
            return None if None in arguments else (node.name, *arguments)
        case ast.ASTType.Literal if node.sign == ast.Sign.NoSign:
            return _plain(node.atom, variables)
        case ast.ASTType.SymbolicAtom:
            return _plain(node.symbol, variables)
        case ast.ASTType.BooleanConstant:
            return bool(node.value)
        case ast.ASTType.Variable if variables:
            return node.name
    return None


def _type_count(constraint: ast.AST) -> TypeCount | None:
    """Recognise `:- clause(C), #count{V : var_type(C,V,ex)} != 1.`, and the same with `> 1`."""
    if len(constraint.body) != 2 or getattr(constraint.body[1], "sign", None) != ast.Sign.NoSign:
        return None
    count = getattr(constraint.body[1], "atom", None)
    if getattr(count, "function", None) != ast.AggregateFunction.Count or not count:
        return None
    if count.right_guard or not count.left_guard or len(count.elements) != 1:
        return None
    (element,), guard = count.elements, count.left_guard
    exactly = guard.comparison == ast.ComparisonOperator.NotEqual
    parts = [guard.term, constraint.body[0], *element.terms, *element.condition]
    match [_plain(part, variables=True) for part in parts]:
        case [int(most), ("clause", str(c)), str(v), *others, ("var_type", *counted, (str(kind),))]:
            is_bound = exactly or guard.comparison == ast.ComparisonOperator.LessThan
            if is_bound and c != v and counted == [c, v] and others in ([], [("clause_var", c, v)]):
                return TypeCount(kind, most, exactly)
    return None
