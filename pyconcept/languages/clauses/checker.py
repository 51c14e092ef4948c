"""Whether the constraints of a bias file and of an extension allow a rule."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from math import perm
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.languages.clauses.bodies import BodyNode, applied, waiting
from pyconcept.languages.clauses.grounding import ConstraintFile, GroundClauses, form_of, plausible
from pyconcept.languages.clauses.templates import Alphabet, View
from pyconcept.logic.clause import Literal
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.task import Task
from pyconcept.solving.programs import SHIPPED, Programs

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Extend: TypeAlias = "str | os.PathLike[str] | Extension | None"

_ALL_AT_ONCE = 4000  # literals; a larger language is grounded as far as the questions need


class ClauseChecker:
    """Asks `clause.lp` about rules and their beginnings, once for each file of constraints.

    It also keeps the directions of the head, which the search itself takes as all inputs.
    """

    def __init__(self, task: Task, extend: Extend, folder: Programs = SHIPPED) -> None:
        self.files = list(_constraint_files(task, extend, folder))
        self.is_open = not self.files and all(task.bias.inputs.get(task.head, ()))
        self.refusals = 0
        self._grounded: dict[Hashable, list[GroundClauses]] = {}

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
        whole = self._whole(language)
        inputs = language.task.bias.inputs.get(language.task.head, [True] * language.arity)
        given = sum(needed << variable for variable, needed in enumerate(inputs))
        partial: list[GroundClauses] = []

        def allows(parts: Sequence[BodyNode], more: int | None) -> bool:
            templates = applied(parts, language)
            body = [template.literal for template in templates]
            if not whole and more == 0:
                forms = dict.fromkeys(map(form_of, body))
                if not partial or forms.keys() - partial[0].forms.keys():
                    partial[:] = self._ground(language, forms)
            allowed = not (more == 0 and waiting(templates, given)) and all(
                ground.allows(body, more) for ground in (whole or partial if more == 0 else whole)
            )
            self.refusals += not allowed
            return allowed

        return allows

    def banned(self, language: Alphabet) -> list[View]:
        """The views that no allowed rule has, which any search can do without."""
        whole = self._whole(language)
        return [v for v in language.views if not all(g.can_use(_form(v)) for g in whole)]

    def _whole(self, language: Alphabet) -> list[GroundClauses]:
        """The groundings over all of a language, or none if it is too large."""
        views, task = language.views, language.task
        if sum(perm(task.bias.variables, len(view.types)) for view in views) > _ALL_AT_ONCE:
            return []
        key = (language.effort, language.head, language.head_types, *(view.form for view in views))
        if key not in self._grounded:
            self._grounded[key] = self._ground(language, dict.fromkeys(map(_form, views)))
        return self._grounded[key]

    def _ground(self, language: Alphabet, forms: Collection[Literal]) -> list[GroundClauses]:
        task, effort = language.task, language.effort
        return [GroundClauses(task, plausible(task, forms, effort), f, effort) for f in self.files]


def _form(view: View) -> Literal:
    return view.literal([0] * len(view.types))


def _constraint_files(task: Task, extend: Extend, folder: Programs) -> Iterator[ConstraintFile]:
    if extend is None and not task.bias.constraints:
        return
    from pyconcept.solving.clause_words import CLAUSE_WORDS
    from pyconcept.solving.extension import Extension

    if extend is not None:
        extension = Extension.of(extend, CLAUSE_WORDS)
        _check_names(extension, task)
        yield ConstraintFile(extension)
    if task.bias.constraints:
        text, source = task.bias.constraints
        bias = Extension(f"{text}\n{folder.text('bad_body')}", source, CLAUSE_WORDS)
        yield ConstraintFile(bias, AspWriter().constant)


def _check_names(extension: Extension, task: Task) -> None:
    from pyconcept.solving.spelling import Sort, check_names

    invented = re.findall(r'"(inv\d+)"', extension.text) if task.bias.invention else []
    relations = Sort("a relation of this data", sorted({*(n for n, _ in task.types), *invented}))
    types = Sort("a type of this data", sorted({t for own in task.types.values() for t in own}))
    sorts = {(f"{part}_literal", 4): {1: relations} for part in ("head", "body", "negated")}
    sorts |= {("uses", 1): {0: relations}, ("var_type", 3): {2: types}}
    check_names(extension, lambda use: sorts.get((use.name, len(use.arguments)), {}))
