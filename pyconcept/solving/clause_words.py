"""The words that `clause.lp` offers to constraints, and the reading of a bias file over them."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from clingo import ast

from pyconcept.effort import Effort
from pyconcept.errors import InputError, Place
from pyconcept.solving.extension import Extension, Signature
from pyconcept.solving.question import Question
from pyconcept.solving.solver import Answer

CLAUSE_WORDS: frozenset[Signature] = frozenset(
    {
        ("clause", 1),
        ("head_literal", 4),
        ("body_literal", 4),
        ("negated_literal", 4),
        ("unequal", 3),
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

# As clingo prints `:- clause(C), #count{V : var_type(C,V,ex)} != 1.`
_TYPE_COUNT = re.compile(
    r"#false :- clause\(([A-Z]\w*)\); (?P<bound>\d+) (?P<op>!=|<) #count \{ (?!\1:)([A-Z]\w*): "
    r"(?:clause_var\(\1,\4\), )?var_type\(\1,\4,(?P<type>[a-z]\w*)\) \}\."
)


class TypeCount(NamedTuple):
    """A constraint that only counts the variables of one type."""

    type: str
    most: int
    exactly: bool


class BiasFile(NamedTuple):
    atoms: Answer  # what the file's facts and rules make true
    counts: list[TypeCount]
    constrains: bool  # it has other constraints too
    read: set[str]  # the predicates that its own rules read


def _is_constraint(statement: ast.AST) -> bool:
    return str(statement).startswith("#false")


class _Declarations(Extension):
    """A bias file without its constraints, which mean nothing until there is a rule."""

    @cached_property
    def statements(self) -> list[ast.AST]:
        whole = Extension(self.text, self.source, self.vocabulary)
        return [statement for statement in whole.statements if not _is_constraint(statement)]


def read_bias(text: str, source: str) -> BiasFile:
    """Run a bias file as ASP, under the guards that an extension has."""
    whole = Extension.of(Extension(text, source), CLAUSE_WORDS)
    declarations = _Declarations(text, source, CLAUSE_WORDS)
    atoms = Question([], "", (), declarations).ground(Effort()).first(conflicts=100_000)
    if atoms is None:
        raise InputError("the declarations contradict each other", "Check them.", Place(source))
    found = [_TYPE_COUNT.fullmatch(str(s)) for s in whole.statements if _is_constraint(s)]
    counts = [TypeCount(m["type"], int(m["bound"]), m["op"] == "!=") for m in found if m]
    return BiasFile(
        [(name.removeprefix("user_"), *arguments) for name, *arguments in atoms],
        counts,
        len(counts) < len(found) or any(use.name == "bad_body" for use in whole.uses),
        {use.name for use in whole.uses if not use.in_head},
    )
