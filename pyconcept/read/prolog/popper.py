"""Read a task in Popper's format: a folder with bk.pl, exs.pl and bias.pl."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Row, Signature
from pyconcept.logic.prolog.terms import Structure
from pyconcept.logic.task import Task
from pyconcept.read.prolog.background import UNTYPED, with_background
from pyconcept.read.prolog.popper_bias import read_declarations
from pyconcept.read.prolog.reader import BackgroundReader
from pyconcept.read.prolog.text import FactRun, PrologText, example_row, misnamed

_EXAMPLES = "exs.pl"
_WHAT_A_FOLDER_IS = "A folder is read as a Popper task, with bk.pl, exs.pl and bias.pl."


def load_folder(
    path: str | os.PathLike[str], *, world: str | None = None, examples: str = _EXAMPLES
) -> Task:
    """Read a Popper folder. Without its bias.pl, rules can be applied to it but not learned.

    Parameters
    ----------
    path
        The folder.
    world
        With `closed`, the atoms that are not listed are negative. By default they are unlabelled.
    examples
        The name of the file of examples. Any other than exs.pl, such as test.pl, may also hold a
        background, which then replaces bk.pl.
    """
    folder, source = Path(path), os.fspath(path)
    if (folder / "bias.pl").exists():
        bias = _file(folder / "bias.pl")
        declared = read_declarations(bias.text, bias.source)
        task = Task({}, declared.target, types=declared.types, bias=declared.bias, source=source)
        task = replace(task, notes=tuple(declared.notes))
    else:
        task = Task({}, source=source, missing_bias=str(folder / "bias.pl"))

    background = None
    if (folder / examples).exists() or examples != _EXAMPLES or not task.missing_bias:
        listed = _PopperExamples(_file(folder / examples), task.target, examples != _EXAMPLES)
        task = listed.added_to(task)
        background = listed.file if listed.has_background else None
    reader = BackgroundReader(folder)
    reader.read(
        PrologText(background.text, background.source) if background else _file(folder / "bk.pl")
    )
    return with_background(task, reader, world)


def _file(path: Path) -> PrologText:
    return PrologText.of_file(path, _WHAT_A_FOLDER_IS)


class _PopperExamples:
    """The statements `pos(atom).` and `neg(atom).` of a file, which must all be of one relation."""

    def __init__(self, file: PrologText, target: Signature | None, may_have_more: bool) -> None:
        self._notes = []
        if file.text.startswith("#") or "\n#" in file.text:  # published files have lines like #T1
            self._notes.append(f"{file.source}: lines that start with # are taken as comments.")
            lines = ("" if line.startswith("#") else line for line in file.text.split("\n"))
            file = PrologText("\n".join(lines), file.source)
        self.file, self._target = file, target
        self._whose = "head_pred" if target else "the first one's relation"
        self._rows: dict[str, list[Row]] = defaultdict(list)  # by sign
        self.has_background = False
        for content, start in file.statements():
            match content:
                case FactRun(relation, rows, sign) if sign:
                    self._add(sign, relation, rows, start)
                case Structure("pos" | "neg" as sign, (Structure(name, (_, *_)) as atom,)):
                    self._add(sign, name, [example_row(atom, file, start)], start)
                case _ if may_have_more:
                    self.has_background = True
                case _:
                    suggestion = "Write pos(f(a)). or neg(f(b))."
                    raise InputError("this is not an example", suggestion, file.place(start))
        if file.syntax_errors:
            raise file.syntax_errors[0]

    def _add(self, sign: str, relation: str, rows: list[Row], start: int) -> None:
        key = relation, len(rows[0])
        name, arity = self._target = self._target or key
        if key != self._target or relation == "-":
            place: Place = self.file.place(start)
            cause = f"this example is of {relation}/{key[1]}, but {self._whose} is {name}/{arity}"
            raise misnamed(place) or InputError(cause, "Correct the one or the other.", place)
        self._rows[sign] += rows

    def added_to(self, task: Task) -> Task:
        """Return the task with these examples, and with their relation as its target."""
        if self._target is None:
            return task
        return replace(
            task,
            target=self._target,
            positives=list(dict.fromkeys(self._rows["pos"])),
            negatives=list(dict.fromkeys(self._rows["neg"])),
            types=task.types or {self._target: (UNTYPED,) * self._target[1]},
            notes=(*task.notes, *self._notes),
        )
