"""Whether the constraints of a bias file and of an extension allow a rule."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.logic.export import Writer
from pyconcept.logic.task import Task
from pyconcept.relational.bodies import Body, applied, waiting
from pyconcept.relational.judge import Judge
from pyconcept.relational.templates import Language, View
from pyconcept.solving.facts import program, string

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Extend: TypeAlias = "str | os.PathLike[str] | Extension | None"


class Gate:
    """It also keeps the directions of the head, which the search itself takes as all inputs."""

    def __init__(self, task: Task, extend: Extend) -> None:
        self._files: list[tuple[Extension, Callable[[str], str]]] = []
        self._judges: dict[Hashable, list[Judge]] = {}
        self.refusals = 0
        if extend is not None or task.bias.constraints:
            from pyconcept.solving.clause_words import CLAUSE_WORDS
            from pyconcept.solving.extension import Extension

            if extend is not None:
                self._files.append((Extension.of(extend, CLAUSE_WORDS), string))
            if task.bias.constraints:
                text, source = task.bias.constraints
                bias = Extension(f"{text}\n{program('bad_body')}", source, CLAUSE_WORDS)
                self._files.append((bias, Writer().constant))
        self.is_open = not self._files and all(task.bias.inputs.get(task.head, ()))

    def test(self, language: Language) -> Callable[[Sequence[Body], bool], bool]:
        """A test of a finished rule's parts or, if not finished, of whether one can have them."""
        if self.is_open:
            return lambda parts, finished: True
        judges = self._judges_of(language)
        numbers = {view: number for number, view in enumerate(language.views)}
        inputs = language.task.bias.inputs.get(language.task.head, [True] * language.arity)
        given = sum(needed << variable for variable, needed in enumerate(inputs))

        def allows(parts: Sequence[Body], finished: bool) -> bool:
            literals = applied(parts, language)
            body = [(numbers[literal.view], literal.arguments) for literal in literals]
            allowed = not (finished and waiting(literals, given)) and all(
                judge.allows(body, finished) for judge in judges
            )
            self.refusals += not allowed
            return allowed

        return allows

    def banned(self, language: Language) -> list[View]:
        """The views that no allowed rule has, which any search can do without."""
        judges = self._judges_of(language)
        return [
            view
            for number, view in enumerate(language.views)
            if not all(judge.allows([(number, ())], False) for judge in judges)
        ]

    def _judges_of(self, language: Language) -> list[Judge]:
        forms = [(v.relation, v.types, v.negated, *v.constants.items()) for v in language.views]
        key = (language.head, language.head_types, *forms)
        if key not in self._judges:
            self._judges[key] = [Judge(*file, language) for file in self._files]
        return self._judges[key]
