"""Whether the constraints of a bias file and of an extension allow a rule."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from pyconcept.errors import InputError, did_you_mean, listing
from pyconcept.languages.clauses.bodies import Body, applied, waiting
from pyconcept.languages.clauses.judge import Judge
from pyconcept.languages.clauses.templates import Alphabet, View
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.task import Task
from pyconcept.solving.facts import string
from pyconcept.solving.programs import SHIPPED

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Extend: TypeAlias = "str | os.PathLike[str] | Extension | None"

# By word and arity: which argument is a name, and of what.
_NAMED = {
    ("uses", 1): (0, "relation"),
    ("head_literal", 4): (1, "relation"),
    ("body_literal", 4): (1, "relation"),
    ("negated_literal", 4): (1, "relation"),
    ("var_type", 3): (2, "type"),
}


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
                extension = Extension.of(extend, CLAUSE_WORDS)
                _check_names(extension, task)
                self._files.append((extension, string))
            if task.bias.constraints:
                text, source = task.bias.constraints
                bias = Extension(f"{text}\n{SHIPPED.text('bad_body')}", source, CLAUSE_WORDS)
                self._files.append((bias, AspWriter().constant))
        self.is_open = not self._files and all(task.bias.inputs.get(task.head, ()))

    def test(self, language: Alphabet) -> Callable[[Sequence[Body], int | None], bool]:
        """A test of whether a rule can have some parts and so many more literals (None: any)."""
        if self.is_open:
            return lambda parts, more: True
        judges = self._judges_of(language)
        numbers = {view: number for number, view in enumerate(language.views)}
        inputs = language.task.bias.inputs.get(language.task.head, [True] * language.arity)
        given = sum(needed << variable for variable, needed in enumerate(inputs))

        def allows(parts: Sequence[Body], more: int | None) -> bool:
            literals = applied(parts, language)
            body = [(numbers[literal.view], literal.arguments) for literal in literals]
            allowed = not (more == 0 and waiting(literals, given)) and all(
                judge.allows(body, more) for judge in judges
            )
            self.refusals += not allowed
            return allowed

        return allows

    def banned(self, language: Alphabet) -> list[View]:
        """The views that no allowed rule has, which any search can do without."""
        judges = self._judges_of(language)
        return [
            view
            for number, view in enumerate(language.views)
            if not all(judge.allows([(number, ())], None) for judge in judges)
        ]

    def _judges_of(self, language: Alphabet) -> list[Judge]:
        key = (language.head, language.head_types, *(view.form for view in language.views))
        if key not in self._judges:
            self._judges[key] = [Judge(*file, language) for file in self._files]
        return self._judges[key]


def _check_names(extension: Extension, task: Task) -> None:
    """A constraint on a misspelled name would never apply."""
    names = {
        "relation": sorted({name for name, _ in task.types}),
        "type": sorted({kind for kinds in task.types.values() for kind in kinds}),
    }
    defined = re.findall(r"#const\s+(\w+)", extension.text)
    for use in extension.uses:
        if (word := (use.name, len(use.arguments))) in _NAMED:
            place, what = _NAMED[word]
            text, known = use.arguments[place], names[what]
            constant = re.fullmatch(r'".*"|[a-z]\w*', text) and text not in defined
            invented = task.bias.invention and re.fullmatch(r'"inv\d+"', text)
            if constant and not invented and text not in map(string, known):
                mend = did_you_mean(text.strip('"'), known)
                mend += f"There are: {listing(known)}. Each is written in quotes."
                raise InputError(f"{text} is not a {what} of this data", mend, use.place)
