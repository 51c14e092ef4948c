"""Read a task in Aleph's format.

Aleph has two layouts. In the first, NAME.b has the declarations and the background, and NAME.f and
NAME.n have the positive and the negative examples. In the second, one file has it all, with the
examples between `:- begin_in_pos.` and `:- end_in_pos.`, and likewise for `neg`.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pyconcept.errors import Faults, InputError, Place, listing, option
from pyconcept.logic.clause import Row, Signature
from pyconcept.logic.prolog.terms import PrologTerm, Structure
from pyconcept.logic.task import Task
from pyconcept.read.prolog.aleph_bias import DECLARATIONS, Declarations
from pyconcept.read.prolog.background import with_background
from pyconcept.read.prolog.reader import (
    CONDITIONAL,
    CONSULTING,
    DECLARING,
    BackgroundReader,
    TextForProlog,
)
from pyconcept.read.prolog.text import FactRun, PrologStatement, PrologText, example_row

_SUFFIXES = {"pos": ".f", "neg": ".n"}
_BEGIN = {"begin_in_pos": "pos", "begin_in_neg": "neg"}
# Directives that only set up Aleph or its notebook, or silence warnings.
_SETTING_UP = ("aleph", "begin_bg", "end_bg", "use_rendering", "style_check")
# Directives that are Prolog's and not Aleph's.
_PROLOGS = (*DECLARING, *CONSULTING, *CONDITIONAL, "op", "use_module", "set_prolog_flag")
# The predicates with which a task can steer Aleph's search.
_HOOKS = (
    *(("false", 0), ("aleph_false", 0), ("prune", 1), ("refine", 2)),
    *(("cost", 3), ("prove", 2), ("redundant", 2)),
)


def load_aleph(path: Path, target: str | int | None = None, world: str | None = None) -> Task:
    """Read an Aleph task. All the faults of its files are raised together, as `Faults`.

    Parameters
    ----------
    path
        NAME.b, or a file that holds the whole task.
    target
        The name of the relation to learn, if there are examples of several.
    world
        With `closed`, the atoms that are not listed are negative. By default they are unlabelled.
    """
    reader = _AlephReader(path.parent)
    reader.read(PrologText.of_file(path))
    if not reader.has_sections:
        for sign, suffix in _SUFFIXES.items():
            reader.read_examples(sign, path.with_suffix(suffix))
    positives, negatives = reader.examples["pos"], reader.examples["neg"]
    heads = [key for key in {**positives, **negatives} if target in (None, key[0])]
    if len(heads) != 1:
        where = f"in {path.stem}.f and {path.stem}.n"
        where = "after `:- begin_in_pos.`" if path.suffix != ".b" else where
        cause = f"the examples are of {listing(n for n, _ in heads) or target or 'no relation'}"
        suggestion = (
            f"List the examples of one relation {where}, or choose with {option('target')}."
        )
        no_target = InputError(cause, suggestion, Place(str(path)))
        raise Faults(*reader.faults, *reader.syntax_errors, no_target)
    head = heads[0]
    true, false = (list(dict.fromkeys(rows.get(head, ()))) for rows in (positives, negatives))
    task = reader.declarations.applied(Task({}, head, true, false, source=str(path)), reader)
    if reader.faults:
        raise Faults(*reader.faults, *reader.syntax_errors)
    notes = [*task.notes, *reader.not_run]
    if hooks := [f"{name}/{arity}" for name, arity in _HOOKS if (name, arity) in reader.clauses]:
        notes.append(f"{path}: hooks not run: {listing(hooks)}.")
    return with_background(replace(task, notes=tuple(notes)), reader, world)


class _AlephReader(BackgroundReader):
    """Reads a background, and takes Aleph's declarations and examples out of it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.faults: list[InputError] = []
        self.declarations = Declarations(self.faults)
        self.not_run: list[str] = []  # notes on directives
        self.examples: dict[str, dict[Signature, list[Row]]] = {
            sign: defaultdict(list) for sign in _SUFFIXES
        }
        self.has_sections = False
        self._section: str | None = None  # the sign of the examples that are being listed
        self._section_start = 0
        self._errors_before = 0  # how many syntax errors the file had when the section began

    def read_examples(self, sign: str, path: Path) -> None:
        """Read NAME.f or NAME.n. As in Aleph, a missing file is an empty one."""
        if not path.exists():
            return
        try:
            file = PrologText.of_file(path)
        except InputError as error:
            self.faults.append(error)
            return
        for statement in file.statements():
            self._add_example(sign, statement, file)
        self.faults += file.syntax_errors

    def _add_example(self, sign: str, statement: PrologStatement, file: PrologText) -> None:
        """Add a fact, or a run of facts, to the examples of a sign. Anything else is a fault."""
        content, start = statement
        match content:
            case FactRun():
                relation, rows = content.as_plain_facts()
                self.examples[sign][relation, len(rows[0])] += rows
            case Structure(name, (_, *_) as arguments) if name != ":-":
                try:
                    row = example_row(content, file, start)
                    self.examples[sign][name, len(arguments)].append(row)
                except InputError as error:
                    self.faults.append(error)
            case _:
                suggestion = "Write a fact with no variable, such as active(d1)."
                self.faults.append(
                    InputError("this is not an example", suggestion, file.place(start))
                )

    def _read_file(self, file: PrologText) -> None:
        super()._read_file(file)
        if self._section:
            cause = f"this list of examples has no `:- end_in_{self._section}.`"
            self.faults.append(InputError(cause, "Add it.", file.place(self._section_start)))
            self._section = None

    def _read_statement(self, statement: PrologStatement, rest: TextForProlog) -> None:
        """Read a statement as the start or end of a section, as an example, or as background.

        A *section* is a list of examples, such as the one that `:- begin_in_pos.` starts. `rest` is
        the text that SWI-Prolog may be given later, so each section is taken out of it.
        """
        file, (content, start) = rest.file, statement
        match content:
            case Structure(":-", (Structure(marker),)) if marker in _BEGIN and not self._section:
                self._check_unconditional(file.place(start))
                self.has_sections = True
                self._section, self._section_start = _BEGIN[marker], start
                self._errors_before = len(file.syntax_errors)
            case Structure(":-", (Structure(marker, ()),)) if marker == f"end_in_{self._section}":
                rest.leave_out(self._section_start, file.end_of_statement(start))
                self._section = None
                # SWI-Prolog won't see these lines, so it can't make up for an error in them.
                self.faults += file.syntax_errors[self._errors_before :]
                del file.syntax_errors[self._errors_before :]
            case _ if self._section:
                self._add_example(self._section, statement, file)
            case _:
                super()._read_statement(statement, rest)

    def _read_directive(self, goal: PrologTerm, rest: TextForProlog, start: int) -> bool:
        """Handle Aleph's own directives, and pass the others on to the reader of backgrounds."""
        place = rest.file.place(start)
        match goal:
            case Structure(name, arguments) if name in DECLARATIONS:
                self._check_unconditional(place)
                self.declarations.add(name, arguments, place)
            case Structure(name) if name in _SETTING_UP:
                pass
            case Structure("use_module", (Structure("library", (Structure("aleph"),)),)):
                pass
            case Structure(name) if name not in _PROLOGS and not rest.file.may_change_facts:
                self.not_run.append(f"{place}: this directive is not run: {name}.")
            case _:
                return super()._read_directive(goal, rest, start)
        return True

    def _check_unconditional(self, place: Place) -> None:
        """Note a fault if the reader is between `:- if` and `:- endif`."""
        if self._open_conditions:
            cause = "Aleph's declarations and examples can't depend on `:- if`"
            self.faults.append(InputError(cause, "Move this out of the condition.", place))

    def _consult(self, names: list[str], rest: TextForProlog, start: int) -> bool:
        """Read the named files. One that can't be read is a fault, since it may hold modes."""
        files = []
        for name in names:
            try:
                files.append(PrologText.of_file(self._path_of(name, rest.file)))
            except InputError as error:
                self.faults.append(error.at(rest.file.place(start)))
        self._read_in_place(files, rest, start)
        return True
