"""Ask clingo what one file of constraints says of a rule, or of the start of one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from math import perm
from typing import TYPE_CHECKING

from pyconcept.languages.clauses.templates import Alphabet, View
from pyconcept.logic.clause import UNEQUAL, Literal
from pyconcept.solving.facts import facts, string
from pyconcept.solving.question import Question
from pyconcept.solving.solver import Assumptions, Atom

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Use = tuple[int, Sequence[int]]  # a view's number, and its variables if they are fixed

_ALL_AT_ONCE = 4000  # literals; a larger language is grounded as far as the questions need
_PER_QUESTION = 5000
_CONFLICTS = 100_000


class Judge:
    """`spell` writes the names of relations and types as the file expects them."""

    def __init__(
        self, extension: Extension, spell: Callable[[str], str], language: Alphabet
    ) -> None:
        self._extension, self._spell, self._language = extension, spell, language
        variables = language.task.bias.variables
        self.complete = sum(perm(variables, len(v.types)) for v in language.views) <= _ALL_AT_ONCE
        self._ground(range(len(language.views) if self.complete else 0))

    def allows(self, body: Sequence[Use], more: int | None) -> bool:
        """Whether an allowed rule has these literals and `more` others; None is any number.

        As in Popper, it is enough that one numbering of the variables is allowed.
        """
        finished = more == 0
        if not (finished or self.complete):
            return True
        if not self._views.issuperset(view for view, _ in body):
            self._ground([view for view, _ in body])
        atoms: list[Atom] = [] if more is None else [("size", len(body) + more)]
        for slot, (view, variables) in enumerate(body, 1):
            places = zip(self._language.views[view].places, variables, strict=False)
            atoms += [("asked", slot, view), *(("asked", slot, *place) for place in places)]
        given = [(atom, True) for atom in atoms]
        if finished:  # most rules are allowed as they are numbered, which is quick to see
            same = [(("renamed", v, v), True) for _, variables in body for v in variables]
            if self._holds(given + same, 1):
                return True
        return self._holds(given, 1 + len(body) // 2)

    def _holds(self, assumptions: Assumptions, difficulty: int) -> bool:
        self._language.effort.spend(_PER_QUESTION + 2 * self._size * difficulty)
        return self._solver.first(assumptions, self._language.effort.steps(_CONFLICTS)) is not None

    def _ground(self, views: Sequence[int]) -> None:
        language, spell = self._language, self._spell
        self._views, bias = set(views), language.task.bias
        head = (spell(language.head.relation), language.arity, _tuple(language.head))
        lines = [facts("head", [head]), *self._about(-1, language.head, language.head_types)]
        lines += [facts("variable", range(bias.variables)), f"slot(1..{bias.conditions})."]
        number = 0
        for form in sorted(self._views):
            view = language.views[form]
            name, arity = view.relation
            sign = "unequal" if name == UNEQUAL else "negated" if view.negated else "positive"
            lines.append(facts("form", [(form, sign, spell(name), arity)]))
            for literal in self._literals(view):
                number += 1
                language.effort.spend(300 * bias.conditions)
                lines.append(facts("literal", [(number, form, _tuple(literal))]))
                lines += self._about(number, literal, view.types)
        self._size = number * bias.conditions
        language.effort.spend(200_000)
        effort = language.effort
        self._solver = Question(["clause"], "".join(lines), (), self._extension).ground(effort)

    def _literals(self, view: View) -> Iterator[Literal]:
        fixed = self._language.head_types
        for variables in permutations(range(self._language.task.bias.variables), len(view.types)):
            self._language.effort.spend(10)
            if all(
                v >= len(fixed) or fixed[v] == t for v, t in zip(variables, view.types, strict=True)
            ):
                yield view.literal(variables)

    def _about(self, number: int, literal: Literal, types: Sequence[str]) -> list[str]:
        arguments = _tuple(literal)
        places = [(p, t) for p, t in enumerate(literal.arguments) if isinstance(t, int)]
        typed = zip(literal.variables, map(self._spell, types), strict=True)
        return [
            facts("vars", [(len(literal.arguments), arguments)]),
            facts("argument", [(arguments, *place) for place in places]),
            facts("typed", [(number, *pair) for pair in typed]),
        ]


def _tuple(literal: Literal) -> str:
    return f"({','.join(string(t) if isinstance(t, str) else str(t) for t in literal.arguments)},)"
