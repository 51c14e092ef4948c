"""Whether the constraints of a bias file and of an extension allow a rule."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from math import perm
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import BodyNode, applied, waiting
from pyconcept.logic.enumerate.grounding import ConstraintFile, GroundClauses, plausible
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.enumerate.views import View, form_of
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.modes import keeps_modes
from pyconcept.logic.task import Task
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension


_ALL_AT_ONCE = 4000  # literals; a larger language is grounded as far as the questions need


class ClauseChecker:
    """Asks `clause.lp` about rules and their beginnings, once for each file of constraints.

    It also keeps the directions of the head, which the search itself takes as all inputs.
    """

    def __init__(self, task: Task, extend: Extend, strategy: Strategy = SHIPPED) -> None:
        self.files = list(_constraint_files(task, extend, strategy))
        is_limited = self.files or task.bias.limits_calls
        self.is_open = not is_limited and all(task.bias.inputs.get(task.head, ()))
        self.refusals = 0
        self._grounded: dict[Hashable, list[GroundClauses]] = {}
        self._of_language = WeakKeyDictionary[Alphabet, list[GroundClauses]]()

    def passes(self) -> Iterator[bool]:
        """Whether each pass of a search may prune: yes, then no if that pass met a refusal.

        Pruning drops a rule for a better one, which the constraints may turn out to forbid.
        """
        refusals = self.refusals
        yield True
        if self.refusals > refusals:
            yield False

    def test(self, language: Alphabet) -> Callable[[Sequence[BodyNode], int | None], bool]:
        """A test of whether a rule can have some parts and so many more literals (None: any)."""
        if self.is_open:
            return lambda parts, more: True
        inputs = language.task.bias.inputs.get(language.task.head, [True] * language.arity)
        partials: dict[Literal, list[GroundClauses]] = {}

        def allows(parts: Sequence[BodyNode], more: int | None) -> bool:
            templates, head = applied(parts, language), parts[0].head
            clause = Clause.of(head, [template.literal for template in templates])
            grounds = self._whole(language) if head == language.head else []
            if not grounds and more == 0:
                forms, grounds = dict.fromkeys(map(form_of, clause.body)), partials.get(head, [])
                if not grounds or forms.keys() - grounds[0].forms.keys():
                    grounds = partials[head] = self._ground(language, clause.head, forms)
            given = {term for term, needed in zip(head.arguments, inputs, strict=True) if needed}
            valued = sum(1 << variable for variable in given if isinstance(variable, int))
            allowed = not (more == 0 and waiting(templates, valued)) and all(
                ground.allows(clause.body, more) for ground in grounds
            )
            allowed = allowed and (more != 0 or keeps_modes(clause, language.task.bias))
            self.refusals += not allowed
            return allowed

        return allows

    def banned(self, language: Alphabet) -> list[View]:
        """The views that no allowed rule with the plain head has."""
        whole = self._whole(language)
        return [view for view in language.views if not all(g.can_use(view.form) for g in whole)]

    def _whole(self, language: Alphabet) -> list[GroundClauses]:
        """The groundings over all of a language, or none if it is too large."""
        if language not in self._of_language:
            views, task, head = language.views, language.task, language.head
            forms = dict.fromkeys(view.form for view in views)
            key = (language.effort, head, language.head_types, *((v.form, v.types) for v in views))
            size = sum(perm(task.bias.variables, len(view.types)) for view in views)
            if size <= _ALL_AT_ONCE and key not in self._grounded:
                self._grounded[key] = self._ground(language, head, forms)
            self._of_language[language] = self._grounded.get(key, [])
        return self._of_language[language]

    def _ground(
        self, language: Alphabet, head: Literal, forms: Collection[Literal]
    ) -> list[GroundClauses]:
        task, effort = language.task, language.effort
        return [
            GroundClauses(task, head, plausible(task, head, forms, effort), file, effort)
            for file in self.files
        ]


def _constraint_files(task: Task, extend: Extend, strategy: Strategy) -> Iterator[ConstraintFile]:
    if extend is None and not task.bias.constraints:
        return
    from pyconcept.solver.clause_words import CLAUSE_WORDS
    from pyconcept.solver.extension import Extension

    if extend is not None:
        extension = Extension.of(extend, CLAUSE_WORDS)
        _check_names(extension, task)
        yield ConstraintFile(extension)
    if task.bias.constraints:
        text, source = task.bias.constraints
        bias = Extension(f"{text}\n{strategy.text('bad_body')}", source, CLAUSE_WORDS)
        yield ConstraintFile(bias, AspWriter().constant)


def _check_names(extension: Extension, task: Task) -> None:
    from pyconcept.solver.name_check import Sort, check_names

    invented = re.findall(r'"(inv\d+)"', extension.text) if task.bias.invention else []
    relations = Sort("a relation of this data", sorted({*(n for n, _ in task.types), *invented}))
    types = Sort("a type of this data", sorted({t for own in task.types.values() for t in own}))
    sorts = {(f"{part}_literal", 4): {1: relations} for part in ("head", "body", "negated")}
    sorts |= {("uses", 1): {0: relations}, ("var_type", 3): {2: types}}
    check_names(extension, lambda use: sorts.get((use.name, len(use.arguments)), {}))
