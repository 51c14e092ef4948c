"""Read the files of a Prolog background, and collect the part of it that is Datalog.

Datalog is the fast path: it needs no SWI-Prolog, and every search can use it directly. A relation
counts as Datalog only if all its clauses translate and no directive could change them. For each
other relation the reason is kept, and `background.py` then decides whether the task needs
SWI-Prolog. The text is kept for that case, with consulted files put in their places.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Clause, Row, Signature
from pyconcept.logic.export.prolog import is_built_in
from pyconcept.logic.prolog.terms import (
    PrologList,
    PrologTerm,
    Structure,
    conjuncts,
    subterms,
)
from pyconcept.read.prolog.datalog import as_datalog, not_datalog
from pyconcept.read.prolog.text import CHANGING_FACTS, FactRun, PrologStatement, PrologText

DECLARING = ("discontiguous", "dynamic", "multifile", "table")
CONSULTING = ("consult", "reconsult", "ensure_loaded", "include", "compile")
CONDITIONAL = {"if": 1, "elif": 0, "else": 0, "endif": -1}  # with the change in depth

_DEEPEST_CONSULT = 50  # files; each takes several frames of Python's stack
_EXPANSIONS = ("term_expansion", "goal_expansion")


class BackgroundReader:
    """Collects a background from a Prolog file and the files that it consults.

    Parameters
    ----------
    folder
        The task's folder. No file outside it is consulted.

    Attributes
    ----------
    facts, rules
        The clauses that are Datalog. Each rule comes with its place.
    declared
        The relations that a directive such as `dynamic` names, which may have no clause.
    untranslated
        For each relation that has a clause which is not Datalog, the first such error.
    clauses
        For each relation, its clauses other than ground facts, as they were parsed.
    directives
        The directives that only SWI-Prolog could run, each with the error that says so.
    syntax_errors
        The statements that could not be parsed.
    reasons_for_prolog
        What may change the meaning of any relation, such as a new priority for an operator.
        With any of these, nothing that was translated can be trusted.
    files
        The text and the path of each part of the background, in the order of loading.
    notes
        What to tell the user if the Datalog is used.
    decimals
        The decimal numbers among the constants, which a written rule may spell otherwise.
    """

    def __init__(self, folder: Path) -> None:
        self.facts: dict[Signature, list[Row]] = defaultdict(list)
        self.rules: list[tuple[Clause, Place]] = []
        self.declared: set[Signature] = set()
        self.untranslated: dict[Signature, InputError] = {}
        self.clauses: dict[Signature, list[PrologTerm]] = defaultdict(list)
        self.directives: list[tuple[PrologTerm, InputError]] = []
        self.syntax_errors: list[InputError] = []
        self.reasons_for_prolog: list[InputError] = []
        self.files: list[tuple[str, str]] = []
        self.notes: list[str] = []
        self.decimals: set[str] = set()
        self._folder = folder.resolve()
        self._consulted: dict[Path, PrologText] = {}
        self._depth = 0  # of the file that is being read, below the main one
        self._open_conditions = 0  # how many `:- if` have had no `:- endif` yet

    def read(self, file: PrologText) -> None:
        """Read the task's main `file`."""
        self._read_file(file)
        self.facts = {key: list(dict.fromkeys(rows)) for key, rows in self.facts.items()}
        if self.directives and any(f.may_change_facts for f in self._consulted.values()):
            self.reasons_for_prolog += [e for goal, e in self.directives if self._may_assert(goal)]

    def _may_assert(self, directive: PrologTerm) -> bool:
        """Whether a directive names `assertz` or the like, or a rule that might call it."""
        own = {name for name, _ in self.clauses}
        names = {part.name for part in subterms(directive) if isinstance(part, Structure)}
        return any(name in own or name in CHANGING_FACTS for name in names)

    def _read_file(self, file: PrologText) -> None:
        self._consulted[Path(file.source).resolve()] = file
        rest = TextForProlog(file)
        for statement in file.statements():
            self._read_statement(statement, rest)
        self.files.append(rest.take(len(file.text)))
        self.syntax_errors += file.syntax_errors
        self.decimals |= file.decimals

    def _read_statement(self, statement: PrologStatement, rest: TextForProlog) -> None:
        content, start = statement
        match content:
            case FactRun():
                self._read_facts(content, rest.file, start)
            case Structure(":-" | "?-", (directive,)):
                goals = conjuncts(directive)
                dealt_with = [self._read_directive(goal, rest, start) for goal in goals]
                if all(dealt_with):
                    rest.leave_out(start, rest.file.end_of_statement(start))
            case _:
                self._read_clause(content, rest.file, start)

    def _read_facts(self, run: FactRun, file: PrologText, start: int) -> None:
        relation, rows = run.as_plain_facts()
        key = relation, len(rows[0])
        if key not in self.facts or self._open_conditions:
            self._check_definable(key, file, start)
        if run.list_at is not None and key not in self.untranslated:
            self.untranslated[key] = not_datalog("a list", file.place(run.list_at))
        self.facts[key] += rows

    def _read_clause(self, term: PrologTerm, file: PrologText, start: int) -> None:
        try:
            clause = as_datalog(term, file, start)
        except InputError as error:
            key = _defined_by(term)
            if key is None or key[0] in _EXPANSIONS:
                self.reasons_for_prolog.append(error)
            else:
                self.clauses[key].append(term)
                self.untranslated.setdefault(key, error)
            return
        key = clause.head.signature
        self._check_definable(key, file, start)
        if clause.body:
            self.clauses[key].append(term)
            self.rules.append((clause, file.place(start)))
        else:
            self.facts[key].append(tuple(map(str, clause.head.arguments)))

    def _check_definable(self, key: Signature, file: PrologText, start: int) -> None:
        """Leave a relation to SWI-Prolog if a clause for it at `start` might not be loaded."""
        if key[0] in _EXPANSIONS:
            self.reasons_for_prolog.append(not_datalog("an expansion", file.place(start)))
        elif key in self.untranslated:
            return
        elif self._open_conditions:
            self.untranslated[key] = not_datalog("a clause after `:- if`", file.place(start))
        elif is_built_in(key):
            cause = f"{key[0]}/{key[1]} is built into Prolog"
            self.untranslated[key] = InputError(cause, "Rename it.", file.place(start))

    def _read_directive(self, goal: PrologTerm, rest: TextForProlog, start: int) -> bool:
        """Take in one goal of a directive, and return whether SWI-Prolog should not see it."""
        file = rest.file
        place = file.place(start)
        match goal:
            case _ if names := _consulted_names(goal):
                if self._consult(names, rest, start):
                    return True
            case Structure(name) if name in CONDITIONAL:
                self._open_conditions = max(0, self._open_conditions + CONDITIONAL[name])
                return False
            case Structure(name, arguments) if name in (*DECLARING, "style_check"):
                if name in DECLARING:
                    for named in _items(arguments):
                        self._declare(named, file, start)
                self.notes.append(f"{place}: {name} has no effect here.")
                return False
            case Structure("op", (_, _, names)) if any(map(_is_operator, _items([names]))):
                self.reasons_for_prolog.append(not_datalog("a change to an operator", place))
            case Structure("set_prolog_flag", (Structure("double_quotes"), _)):
                self.reasons_for_prolog.append(not_datalog("the flag double_quotes", place))
        self.directives.append((goal, not_datalog("a directive", place)))
        return False

    def _declare(self, named: PrologTerm, file: PrologText, start: int) -> None:
        match named:
            case Structure("/" | "//" as slash, (Structure(name, ()), int(arity))):
                key = name, arity + 2 if slash == "//" else arity
                self.declared.add(key)
                self._check_definable(key, file, start)
            case Structure(name, modes) if name not in ("/", ":"):  # as in `table path(_,_,min)`
                error = not_datalog("mode-directed tabling", file.place(start))
                self.untranslated.setdefault((name, len(modes)), error)

    def _consult(self, names: list[str], rest: TextForProlog, start: int) -> bool:
        """Read the named files in the place of the directive. Return whether all are there."""
        try:
            paths = [self._path_of(name, rest.file) for name in names]
        except InputError:
            return False
        if not all(map(os.path.isfile, paths)):
            return False  # SWI-Prolog, too, would go on without them
        self._read_in_place([PrologText.of_file(path) for path in paths], rest, start)
        return True

    def _path_of(self, name: str, beside: PrologText) -> Path:
        """Return the path of a consulted file. Raise `InputError` if it leaves the folder."""
        path = Path(beside.source).parent / name
        if os.path.isfile(f"{path}.pl"):
            path = Path(f"{path}.pl")
        if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self._folder):
            raise InputError(f"{name} is outside the task's folder", "Copy it there.")
        return path

    def _read_in_place(self, files: list[PrologText], rest: TextForProlog, start: int) -> None:
        if self._depth == _DEEPEST_CONSULT:
            cause = f"files consult each other more than {_DEEPEST_CONSULT} deep"
            raise InputError(cause, "Consult them all from one file.", rest.file.place(start))
        self.files.append(rest.take(start))
        self._depth += 1
        for file in files:
            if Path(file.source).resolve() not in self._consulted:
                self._read_file(file)
        self._depth -= 1


class TextForProlog:
    """The part of a file that has yet to be passed on to SWI-Prolog, with its line numbers kept."""

    def __init__(self, file: PrologText) -> None:
        self.file = file
        self._pieces: list[str] = []
        self._position = 0  # up to which the text is in `_pieces`, or has been taken

    def leave_out(self, start: int, end: int) -> None:
        """Keep only the line breaks of the text from `start` to `end`."""
        text = self.file.text
        self._pieces += [text[self._position : start], " ", "\n" * text.count("\n", start, end)]
        self._position = end

    def take(self, end: int) -> tuple[str, str]:
        """Return the text up to `end` and the file's path. The next text follows on from there."""
        text = "".join([*self._pieces, self.file.text[self._position : end]])
        self._pieces = ["\n" * self.file.text.count("\n", 0, end)]
        self._position = end
        return text, self.file.source


def _defined_by(clause: PrologTerm) -> Signature | None:
    """Return the relation that SWI-Prolog would add a clause to, or None if that is not clear."""
    extra = 0  # arguments that a grammar rule adds
    while True:
        match clause:
            case Structure("-->", (clause, _)):
                extra = 2
            case Structure(":-" | "=>" | ",", (clause, _)) | Structure(":", (_, clause)):
                pass
            case Structure(name, arguments):
                return name, len(arguments) + extra
            case _:
                return None


def _items(terms: list[PrologTerm] | tuple[PrologTerm, ...]) -> Iterator[PrologTerm]:
    """Yield what a directive lists, with commas or in a list, and without options after `as`."""
    waiting = list(reversed(terms))
    while waiting:
        match waiting.pop():
            case Structure(",", parts) | PrologList(parts):
                waiting += reversed(parts)
            case Structure("as", (listed, _)) | Structure(":", (Structure("user"), listed)):
                waiting.append(listed)
            case item:
                yield item


def _is_operator(name: PrologTerm) -> bool:
    """Whether it is an infix operator of the grammar, by which the file has been parsed."""
    from pyconcept.logic.prolog.parser import PrologSyntaxError, parse_prolog

    try:
        return isinstance(name, Structure) and bool(parse_prolog(f"a {name.name} b."))
    except PrologSyntaxError:
        return False


def _consulted_names(goal: PrologTerm) -> list[str]:
    """Return the files that a goal such as `[data]` or `consult('data.pl')` names, if any."""
    match goal:
        case Structure(name, (files,)) if name in CONSULTING:
            names = [_file_name(file) for file in _items([files])]
        case PrologList(files, None):
            names = [_file_name(file) for file in files]
        case _:
            return []
    return names if all(names) else []


def _file_name(term: PrologTerm) -> str:
    """Return the name that `data`, `'data.pl'` or `folder/data` spells, or else nothing."""
    parts = []
    while isinstance(term, Structure) and term.name == "/" and len(term.arguments) == 2:
        term, last = term.arguments
        parts.append(last)
    names = [
        part.name
        if isinstance(part, Structure) and not part.arguments
        else getattr(part, "text", "")
        for part in (term, *reversed(parts))
    ]
    return "/".join(names) if all(names) else ""
