"""Whether the constraints of a bias file and of an extension allow a rule."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Term
from pyconcept.logic.export import Writer
from pyconcept.logic.forms import given, needs
from pyconcept.logic.task import Task, Types
from pyconcept.relational.budget import Budget
from pyconcept.solving.facts import facts, program, string
from pyconcept.solving.solver import Solver

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Extend: TypeAlias = "str | os.PathLike[str] | Extension | None"

_PER_QUESTION = 3000
_PER_LITERAL = 3000
_CONFLICTS = 100_000
_NUMBERS_MATTER = re.compile(r"[<>+\-*/\\|]|\b[1-9]")
_COUNTS = re.compile(
    r'%[^\n]*|"(?:\\.|[^"\\])*"|:-|#defined[^.]*\.|\}\s*[<>=!]+\s*\d+|^(?:\w+\([^\n:]*\)\.\s*)+$',
    re.M,
)


class Gate:
    """It also keeps the directions of the head, which the search itself takes as all inputs."""

    def __init__(self, task: Task, extend: Extend, budget: Budget) -> None:
        self._task, self._budget = task, budget
        self._judges: list[_Judge] = []
        self._verdicts: dict[Clause, bool] = {}
        self.refusals = 0
        if extend is None and task.bias.constraints is None:
            return
        from pyconcept.solving.clause_words import CLAUSE_WORDS
        from pyconcept.solving.extension import Extension

        if extend is not None:
            self._judges.append(_Judge(Extension.of(extend, CLAUSE_WORDS), string, budget))
            self.allows(Clause(Literal(task.head[0], tuple(range(task.head[1]))), ()), task.types)
            self.refusals = 0  # that question only brought out the extension's errors early
        if task.bias.constraints:
            text, source = task.bias.constraints
            bias = Extension(f"{text}\n{program('bad_body')}", source, CLAUSE_WORDS)
            self._judges.append(_Judge(bias, Writer().constant, budget))

    @property
    def is_open(self) -> bool:
        return not self._judges and all(self._task.bias.inputs.get(self._task.head, ()))

    def allows(self, clause: Clause, types: Types) -> bool:
        if self.is_open:
            return True
        if clause not in self._verdicts:
            self._verdicts[clause] = self._is_directed(clause) and all(
                judge.allows(clause, types) for judge in self._judges
            )
        self.refusals += not self._verdicts[clause]
        return self._verdicts[clause]

    def _is_directed(self, clause: Clause) -> bool:
        inputs = self._task.bias.inputs
        known, left = given(clause.head, inputs), list(clause.body)
        while ready := [literal for literal in left if needs(literal, inputs) <= known]:
            known.update(variable for literal in ready for variable in literal.variables)
            left = [literal for literal in left if literal not in ready]
        return not left


class _Judge:
    """One file of constraints, grounded over the literals that it has been asked about."""

    def __init__(self, extension: Extension, spell: Callable[[str], str], budget: Budget) -> None:
        self._extension, self._spell, self._budget = extension, spell, budget
        self._any_numbering = bool(_NUMBERS_MATTER.search(_COUNTS.sub(" ", extension.text)))
        self._literals: dict[tuple[Literal, tuple[str, ...]], int] = {}
        self._grounded: tuple[Literal, tuple[str, ...], int, Solver] | None = None

    def allows(self, clause: Clause, types: Types) -> bool:
        """As in Popper, it is enough that one numbering of the variables is allowed."""
        kinds = {
            term: kind
            for literal in (clause.head, *clause.body)
            if literal.relation != UNEQUAL
            for term, kind in zip(literal.arguments, types[literal.signature], strict=True)
        }
        bodies = [
            [(t.renamed(mapping), tuple(kinds[v] for v in t.variables)) for t in clause.body]
            for mapping in self._numberings(clause)
        ]
        known = len(self._literals)
        numbered = [[self._literals.setdefault(t, len(self._literals)) for t in b] for b in bodies]
        head = (clause.head, types[clause.head.signature])
        stale = self._grounded is None or self._grounded[:2] != head
        if (
            self._grounded is None
            or stale
            or known < len(self._literals)
            or self._grounded[2] < len(clause.body)
        ):
            longest = max(10, len(clause.body))
            self._grounded = (*head, longest, self._ground(head, longest))
        recursive = any(literal.signature == clause.head.signature for literal in clause.body)
        about = [("clause", int(recursive)), ("size", len(clause.body))]
        for numbers in numbered:
            self._budget.spend(_PER_QUESTION)
            atoms = [*about, *(("in_body", number) for number in numbers)]
            if self._grounded[3].first([(atom, True) for atom in atoms], _CONFLICTS) is not None:
                return True
        return False

    def _numberings(self, clause: Clause) -> Iterator[dict[int, Term]]:
        arity = len(clause.head.arguments)
        others = clause.variables[arity:]
        for order in permutations(others) if self._any_numbering else [tuple(others)]:
            self._budget.spend(100)
            yield dict(enumerate([*range(arity), *order]))

    def _ground(self, head: tuple[Literal, tuple[str, ...]], longest: int) -> Solver:
        self._budget.spend(200_000 + _PER_LITERAL * len(self._literals))
        lines = [facts("max_conditions", [longest])]
        for (literal, kinds), number in [(head, -1), *self._literals.items()]:
            terms = [string(t) if isinstance(t, str) else str(t) for t in literal.arguments]
            arguments = f"({','.join(terms)},)"
            atom = (self._spell(literal.relation), len(terms), arguments)
            kind = "positive" if literal.binds else "negated" if literal.negated else "unequal"
            places = [(p, t) for p, t in enumerate(literal.arguments) if isinstance(t, int)]
            typed = zip(literal.variables, map(self._spell, kinds), strict=True)
            lines += [
                facts("head", [atom]) if number < 0 else facts("literal", [(number, kind, *atom)]),
                facts("arguments", [atom[1:]]),
                facts("argument", [(arguments, *place) for place in places]),
                facts("typed", [(number, *pair) for pair in typed]),
            ]
        return Solver(["clause"], "".join(lines), self._budget.effort, extension=self._extension)
