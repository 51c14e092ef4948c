"""Read a Popper bias file, and define the words in which users constrain relational rules.

A bias file is an ASP program. Its facts declare the bias, such as `max_vars(4)`, and its rules may
generate more of them. Its constraints forbid clauses, by reading predicates such as `body_literal`
that `clause.lp` derives. Those predicates, `CLAUSE_WORDS`, are also the vocabulary of `extend`.

`read_bias` runs the declarations, and `read/prolog/popper_bias.py` turns them into a bias.

Most constraints must be put to clingo for each clause. But one common kind only limits the
variables of a type, and `_type_count` recognises it, so that the search can keep to it by itself.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from clingo import ast

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Place
from pyconcept.solver.extension import Extension, Predicate
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer, decoded

CLAUSE_WORDS: frozenset[Predicate] = frozenset(
    {
        ("clause", 1),
        ("head_literal", 4),
        ("body_literal", 4),
        ("negated_literal", 4),
        ("unequal", 3),
        ("comparison", 3),
        ("aggregate", 3),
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


_CONFLICTS = 100_000  # for running the declarations, which should need no search at all


class TypeCount(NamedTuple):
    """A constraint that only limits how many variables of one type a rule has."""

    type: str
    most: int
    exactly: bool


class BiasFile(NamedTuple):
    """What a bias file says."""

    atoms: Answer  # what its facts and rules make true
    counts: list[TypeCount]  # the enumerator keeps to these by itself, which is much faster
    constrains: bool  # it has other constraints too, about which clingo must be asked
    read: set[str]  # the predicates that its own rules read, and that are therefore not misspelled


def _is_constraint(statement: ast.AST) -> bool:
    """Return whether a statement is a rule with an empty head, as in `:- body.`"""
    if statement.ast_type != ast.ASTType.Rule or statement.head.ast_type != ast.ASTType.Literal:
        return False
    is_truth_value = statement.head.atom.ast_type == ast.ASTType.BooleanConstant
    return is_truth_value and _as_python(statement.head) is False


class _BiasDeclarations(Extension):
    """A bias file without its constraints, which mean nothing until there is a rule."""

    @cached_property
    def statements(self) -> list[ast.AST]:
        whole = Extension(self.text, self.source, self.vocabulary)
        return [statement for statement in whole.statements if not _is_constraint(statement)]


def read_bias(text: str, source: str) -> BiasFile:
    """Return what a bias file says. It runs under the same guards as an extension does."""
    statements = Extension(text, source).statements
    has_rules = ":-" in text and any(getattr(statement, "body", ()) for statement in statements)
    if not has_rules and None not in (facts := list(map(_fact, statements))):  # only plain facts
        has_bans = any(fact[0] == "bad_body" for fact in facts)
        return BiasFile(list(dict.fromkeys(facts)), [], has_bans, {"bad_body"})
    whole = Extension.of(Extension(text, source), CLAUSE_WORDS)
    declarations = _BiasDeclarations(text, source, CLAUSE_WORDS)
    atoms = Question([], "", (), declarations).ground(Effort()).first(conflicts=_CONFLICTS)
    if atoms is None:
        raise InputError("the declarations contradict each other", "Check them.", Place(source))
    counts = [_type_count(s) for s in whole.statements if _is_constraint(s)]
    return BiasFile(
        atoms=[(name.removeprefix("user_"), *arguments) for name, *arguments in atoms],
        counts=[count for count in counts if count],
        constrains=None in counts or any(use.name == "bad_body" for use in whole.uses),
        read={"bad_body", *(use.name for use in whole.uses if not use.in_head)},
    )


def _fact(statement: ast.AST) -> Any:
    """Return the atom of a statement that is a plain fact, and None for any other."""
    is_fact = statement.ast_type == ast.ASTType.Rule and not statement.body
    return (_as_python(statement.head) or None) if is_fact else None


def _as_python(node: ast.AST, variables: bool = False) -> Any:
    """Return a positive literal or a term in the form that `decoded` gives, or None if it has none.

    With `variables`, a variable is given as its name. An empty head is False.
    """
    match node.ast_type:
        case ast.ASTType.SymbolicTerm:
            return decoded(node.symbol)
        case ast.ASTType.Function if not node.external:
            arguments = [_as_python(argument, variables) for argument in node.arguments]
            return None if None in arguments else (node.name, *arguments)
        case ast.ASTType.Literal if node.sign == ast.Sign.NoSign:
            return _as_python(node.atom, variables)
        case ast.ASTType.SymbolicAtom:
            return _as_python(node.symbol, variables)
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
    if not count or getattr(count, "function", None) != ast.AggregateFunction.Count:
        return None
    if count.right_guard or not count.left_guard or len(count.elements) != 1:
        return None
    # clingo's parser moves the number to the left, so `… > 1` has become `1 < …`.
    (element,), guard = count.elements, count.left_guard
    exactly = guard.comparison == ast.ComparisonOperator.NotEqual
    if not (exactly or guard.comparison == ast.ComparisonOperator.LessThan):
        return None
    parts = [guard.term, constraint.body[0], *element.terms, *element.condition]
    match [_as_python(part, variables=True) for part in parts]:
        case [int(most), ("clause", str(c)), str(v), *others, ("var_type", *counted, (str(kind),))]:
            counts_variables = c != v and counted == [c, v]
            if counts_variables and others in ([], [("clause_var", c, v)]):
                return TypeCount(kind, most, exactly)
    return None
