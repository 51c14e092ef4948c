"""Aleph's NAME.b, with its examples in NAME.f and NAME.n."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pyconcept.errors import Faults, InputError, Place, listing
from pyconcept.logic.clause import Row, Signature
from pyconcept.logic.constants import constant_of
from pyconcept.logic.prolog.terms import PrologList, PrologTerm, Structure, conjuncts
from pyconcept.logic.task import Task
from pyconcept.read.prolog.aleph_bias import DECLARATIONS, Declarations
from pyconcept.read.prolog.datalog import HARMLESS, NotParsed, PrologFile, end_of_statement
from pyconcept.read.prolog.popper import read_text, with_background

_CONSULTS = ("consult", "reconsult", "ensure_loaded", "include", "compile")
_PROLOG_HONOURS = (*HARMLESS, *_CONSULTS, "op", "use_module")
_HOOKS = (("false", 0), ("prune", 1), ("refine", 2), ("cost", 3), ("prove", 2), ("redundant", 2))


def load_aleph(path: Path, target: str | int | None = None, world: str | None = None) -> Task:
    """The target is the relation of the examples. All the faults found are raised as one."""
    faults = list[InputError]()
    declared = Declarations(faults)
    knowledge = _Knowledge(_text(path), path, path.parent.resolve(), declared, {path.resolve()})
    positives, negatives = (_examples(path.with_suffix(end), faults) for end in (".f", ".n"))
    heads = [key for key in {**positives, **negatives} if target in (None, key[0])]
    if len(heads) != 1:
        cause = f"the examples are of {listing(n for n, _ in heads) or target or 'no relation'}"
        mend = f"List one relation's in {path.stem}.f and {path.stem}.n, or choose with --target."
        raise Faults(*faults, *knowledge.unparsed, InputError(cause, mend, Place(str(path))))
    task = Task({}, heads[0], positives.get(heads[0], []), negatives.get(heads[0], []))
    task = declared.applied(replace(task, source=str(path)), knowledge.facts)
    if faults:
        raise Faults(*faults, *knowledge.unparsed)
    defined = {*knowledge.beyond, *(clause.head.signature for clause, _ in knowledge.rules)}
    if hooks := [f"{name}/{arity}" for name, arity in _HOOKS if (name, arity) in defined]:
        task = replace(task, notes=(*task.notes, f"{path}: hooks not run: {listing(hooks)}."))
    try:
        return with_background(task, knowledge, knowledge.files, world)
    except NotParsed:
        raise Faults(*knowledge.unparsed) from None


class _Knowledge(PrologFile):
    """A file with those that it consults. `files` has their texts, less what is read here."""

    def __init__(
        self, text: str, path: Path, folder: Path, declared: Declarations, seen: set[Path]
    ) -> None:
        self._folder, self._declared, self._seen = folder, declared, seen
        self._taken: list[int] = []
        self._others: list[_Knowledge] = []
        super().__init__(text, str(path), partly=True)
        parts, end = [], 0
        for start in self._taken:
            parts.append(text[end:start])
            end = end_of_statement(text, start)
            parts.append(re.sub(".", " ", text[start:end]))
        self.files = [("".join(parts) + text[end:], str(path))]
        for other in self._others:
            self.files += other.files
            self.include(other)

    def _read_directive(self, directive: PrologTerm, start: int) -> None:
        goals = conjuncts(directive)
        others = [goal for goal in goals if not self._reads(goal, self.place(start))]
        if not others:
            self._taken.append(start)
        for goal in others:
            super()._read_directive(goal, start)

    def _reads(self, goal: PrologTerm, place: Place) -> bool:
        match goal:
            case Structure(name, (PrologList() as files,)) if name in _CONSULTS:
                return self._reads(files, place)
            case Structure(name, (file,)) if name in _CONSULTS:
                return self._reads(PrologList((file,)), place)
            case PrologList(files, None) if all(names := list(map(_file_name, files))):
                for name in names:
                    self._consult(name, place)
            case Structure(name, arguments) if name in DECLARATIONS:
                self._declared.add(name, arguments, place)
            case Structure("style_check"):
                pass
            case Structure(name) if name not in _PROLOG_HONOURS:
                self.notes.append(f"{place}: this directive is not run: {name}.")
            case _:
                return False
        return True

    def _consult(self, name: str, place: Place) -> None:
        path = Path(self.source).parent / name
        if os.path.isfile(f"{path}.pl"):
            path = Path(f"{path}.pl")
        try:
            if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self._folder):
                raise InputError(f"{name} is outside the task's folder", "Copy it there.")
            text = _text(path)
        except InputError as error:
            return self._declared.faults.append(error.at(place))
        if path.resolve() not in self._seen:
            self._seen.add(path.resolve())
            self._others.append(_Knowledge(text, path, self._folder, self._declared, self._seen))
        return None


def _file_name(term: PrologTerm) -> str:
    """The name that `data`, `'data.pl'` or `folder/data` spells, or else nothing."""
    match term:
        case Structure("/", (folder, file)):
            return f"{_file_name(folder)}/{_file_name(file)}"
        case Structure(name, ()):
            return name
    return getattr(term, "text", "")


class _ExampleFile(PrologFile):
    def _read_clause(self, head: PrologTerm, start: int) -> None:
        with suppress(InputError):
            if isinstance(head, Structure) and head.arguments and head.name != ":-":
                return self._file(head.name, [tuple(map(constant_of, head.arguments))], start)
        mend = "Write a fact with no variable, such as active(d1)."
        return self.unparsed.append(InputError("this is not an example", mend, self.place(start)))


def _examples(path: Path, faults: list[InputError]) -> dict[Signature, list[Row]]:
    """Like Aleph, it takes a missing file for an empty one."""
    try:
        file = _ExampleFile(_text(path) if path.exists() else "", str(path), partly=True)
    except InputError as error:
        faults.append(error)
        return {}
    faults += file.unparsed
    return file.facts


def _text(path: Path) -> str:
    return read_text(path, "Check its name and its encoding.")
