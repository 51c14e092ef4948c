"""The facts and Datalog rules of a Prolog file. Anything else raises `NotDatalog`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import repeat

from pyconcept.core.shipped import shipped_text
from pyconcept.errors import InputError, Place
from pyconcept.logic.checks import check_safe
from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Row, Signature, Term
from pyconcept.logic.constants import constant_of
from pyconcept.logic.prolog.terms import (
    PrologList,
    PrologTerm,
    PrologVariable,
    Structure,
    conjuncts,
)

HARMLESS = ("style_check", "discontiguous", "dynamic", "multifile", "table")
_BEYOND = {
    "!": "a cut",
    "=": "unification",
    **dict.fromkeys([";", "|", "->", "*->"], "a disjunction"),
    **dict.fromkeys(["is", "<", ">", "=<", ">=", "=:=", "=\\="], "arithmetic"),
    **dict.fromkeys([",", ":-", "-->", "=>", ":"], "this kind of clause"),
}
_PIECE = 30_000  # characters of a run that are cut up at once, so that memory is reused
_MOST_UNPARSED = 20  # syntax errors, after which a file is taken not to be Prolog
_STATEMENT = re.compile(r"(?>0'.|'[^'\n]*'|%.*|/\*[\s\S]*?\*/|[\s\S])*?(\.(?=\s|%)|\Z)")
# These take apart what the grammar's FACTS has matched.
_FACT = re.compile(r"(\w+)\(((?:'[^']*'|[^')])*)\)")
_NEXT_FACT = re.compile(r"\)\.\s+")
_CELL = re.compile(r"'[^']*'|\[[^]]*\]|[^, ]+")
_PADDED = re.compile(r"\.(?:[0-9]+0[,)]|0000)")
_DECIMAL = re.compile(r"(?<=[(,])-?[0-9]++\.(?:[0-9]+0|0000[0-9]+)(?=[,)])")
_LIST_FACTS = "Only facts and rules over constants and variables are read; list the facts."


class NotDatalog(InputError):
    """Prolog that only SWI-Prolog can answer."""


class NotParsed(NotDatalog):
    """A syntax error, unless the file has operators of its own or a rare form of SWI-Prolog's."""


class PrologFile:
    """With `signed`, statements are `pos(atom).` and `neg(atom).`, filed under `pos(name`.

    If the file may be `mixed`, other statements only set `has_background`. If it may be Datalog
    only `partly`, what is not goes in `beyond`, and what has a syntax error in `unparsed`.
    """

    def __init__(
        self,
        text: str,
        source: str,
        *,
        signed: bool = False,
        mixed: bool = False,
        partly: bool = False,
    ) -> None:
        self.text, self.source, self.signed, self._mixed = text, source, signed, mixed
        self.has_background, self._partly = False, partly
        self.rules: list[tuple[Clause, Place]] = []
        self.notes: list[str] = []
        self.declared: set[str] = set()
        # Why a relation's clauses are not all here. Under None: a directive, or a grammar rule.
        self.beyond: dict[Signature | None, NotDatalog] = {}
        self.floats: set[str] = set()
        self.positions: dict[Signature, int] = {}  # of each relation's first fact
        self._rows: dict[Signature, list[Row]] = defaultdict(list)
        self._constants: dict[str, str] = {}
        self.unparsed: list[InputError] = []
        self._line, self._counted = 1, 0
        for statement, start in self._statements(partly):
            try:
                if isinstance(statement, str):
                    self._read_run(statement, start)
                else:
                    self._read_clause(statement, start)
            except InputError as error:
                place = error.place or self.place(start)
                if signed:
                    raise error.at(place) from None
                refusal = NotDatalog(error.cause, error.mend, place)
                if not partly:
                    raise refusal from None
                self.beyond.setdefault(_defined_by(statement), refusal)
        self.facts = {key: list(dict.fromkeys(rows)) for key, rows in self._rows.items()}

    def include(self, other: PrologFile) -> None:
        """Add what another file has."""
        for key, rows in other.facts.items():
            self.facts[key] = list(dict.fromkeys([*self.facts.get(key, ()), *rows]))
        self.rules += other.rules
        self.notes += other.notes
        self.unparsed += other.unparsed
        self.declared |= other.declared
        self.floats |= other.floats
        self.beyond = other.beyond | self.beyond

    def place(self, position: int) -> Place:
        if position < self._counted:
            self._line, self._counted = 1, 0
        self._line += self.text.count("\n", self._counted, position)
        self._counted = position
        start, end = self.text.rfind("\n", 0, position) + 1, self.text.find("\n", position)
        line = self.text[start : end if end >= 0 else None]
        return Place(self.source, self._line, position - start + 1, line)

    def _statements(self, goes_on: bool) -> Iterator[tuple[PrologTerm | str, int]]:
        """Clauses and runs of facts. The parser is built only if there is more than the latter."""
        position, facts, layout = 0, _terminal("FACTS"), _terminal("LAYOUT")
        while token := layout(self.text, position) or facts(self.text, position):
            if token.lastgroup:
                yield token[0], position
            position = token.end()
        while position < len(self.text) and len(self.unparsed) < _MOST_UNPARSED:
            from pyconcept.logic.prolog.parser import PrologSyntaxError, parse_prolog

            try:
                yield from parse_prolog(" " * position + self.text[position:])
                return
            except PrologSyntaxError as error:
                kind = InputError if self.signed else NotParsed
                self.unparsed.append(kind(str(error), "Correct it.", self.place(error.position)))
                if not goes_on:
                    raise self.unparsed[0] from None
                start = end = position
                while end <= error.position and end < len(self.text):
                    start, end = end, end_of_statement(self.text, end)
                with suppress(PrologSyntaxError):
                    yield from parse_prolog(" " * position + self.text[position:start])
                position = max(end, position + 1)

    def _read_run(self, run: str, start: int) -> None:
        if "'" in run or "[" in run:
            return self._read_mixed_run(run, start)
        at = 0
        while at < len(run):
            following = _NEXT_FACT.search(run, at + _PIECE)
            end = following.end() if following else len(run)
            self._read_plain_run(run[at:end], start + at)
            at = end
        return None

    def _read_plain_run(self, run: str, start: int) -> None:
        facts = "".join(run.split())
        if _PADDED.search(facts):
            spelled = cache(self._decimal)
            facts = _DECIMAL.sub(lambda found: spelled(found[0]), facts)
        nested = facts.endswith(")).")
        if self.signed and not nested:
            return self._not_an_example()
        depth = 2 if self.signed else 1
        opening, closing = "(".join(facts.split("(", depth)[:depth]), ")" * depth + "."
        cells = facts[len(opening) + 1 : -len(closing)].split(f"{closing}{opening}(")
        if nested and not self.signed:
            return self._file(opening, list(zip(cells)), start)
        if len(commas := set(map(str.count, cells, repeat(",")))) == 1:
            # One string for each constant spares memory, and makes later look-ups quick.
            flat = ",".join(cells).split(",")
            shared = map(self._constants.setdefault, flat, flat)
            rows = list(zip(*[shared] * (commas.pop() + 1), strict=True))
            return self._file(opening, rows, start)
        rows = [tuple(cell.split(",")) for cell in cells]
        for row, written in zip(rows, run.split(")."), strict=False):
            self._file(opening, [row], start + len(written) - len(written.lstrip()))
            start += len(written) + 2
        return None

    def _read_mixed_run(self, run: str, start: int) -> None:
        if self.signed:
            return self._not_an_example()
        for fact in _FACT.finditer(run):
            cells = _CELL.findall(fact[2])
            key = fact[1], len(cells)
            if key not in self.beyond and any(cell[0] == "[" for cell in cells):
                place = self.place(start + run.index("[", fact.start()))
                self.beyond[key] = NotDatalog("a list is not Datalog", _LIST_FACTS, place)
                if not self._partly:
                    raise self.beyond[key]
            row = (
                constant_of(Structure(cell[1:-1])) if cell[0] == "'" else self._decimal(cell)
                for cell in cells
            )
            self._file(fact[1], [tuple(row)], start + fact.start())
        return None

    def _decimal(self, cell: str) -> str:
        """A cell in its one spelling, if it is a decimal."""
        if "." in cell:
            self.floats.add(cell := constant_of(float(cell)))
        return cell

    def _file(self, relation: str, rows: list[Row], start: int) -> None:
        self.positions.setdefault((relation, len(rows[0])), start)
        self._rows[relation, len(rows[0])] += rows

    def _read_clause(self, head: PrologTerm, start: int) -> None:
        sign, body = "", list[PrologTerm]()
        match head:
            case Structure(":-" | "?-", (directive,)) if not self._mixed:
                return self._read_directive(directive, start)
            case Structure("pos" | "neg" as word, (head,)) if self.signed:
                sign = f"{word}("
            case _ if self.signed:
                return self._not_an_example()
            case Structure(":-", (head, goals)):
                body = conjuncts(goals)
        names: list[str] = []
        first = self._atom(head, names)
        clause = Clause(first, tuple(self._literal(goal, names) for goal in body))
        if not (body or names):
            return self._file(sign + first.relation, [tuple(map(str, first.arguments))], start)
        check_safe(clause, names, self.place(start))
        return self.rules.append((clause, self.place(start)))

    def _read_directive(self, directive: PrologTerm, start: int) -> None:
        if not (isinstance(directive, Structure) and directive.name in HARMLESS):
            mend = "Directives are not run. Remove it, and list the facts that it would give."
            raise InputError("a directive is not Datalog", mend)
        for named in (part for given in directive.arguments for part in conjuncts(given)):
            match named:
                case Structure("/", (Structure(name), _)):
                    self.declared.add(name)
                case _ if directive.name != "style_check":
                    raise InputError("this directive is not Datalog", "Name only name/arity.")
        self.notes.append(f"{self.place(start)}: {directive.name} has no effect here.")

    def _literal(self, goal: PrologTerm, names: list[str]) -> Literal:
        match goal:
            case Structure("\\=" | "\\==", (_, _) as sides):
                return Literal(UNEQUAL, tuple(self._argument(side, names) for side in sides))
            case Structure("\\+" | "not", (denied,)):
                atom = self._atom(denied, names)
                return Literal(atom.relation, atom.arguments, negated=True)
        return self._atom(goal, names)

    def _atom(self, goal: PrologTerm, names: list[str]) -> Literal:
        if not isinstance(goal, Structure):
            raise InputError("this is not a fact or a goal", "Write it like p(a, X).")
        name, arguments, position = goal
        if name in _BEYOND or name in ("\\+", "not", "\\=", "\\==", UNEQUAL):
            cause = f"{_BEYOND.get(name, f'{name} in this place')} is not Datalog"
            raise InputError(cause, _LIST_FACTS, self.place(position))
        if not arguments:
            raise InputError(f"{name} has no arguments", "Give each relation at least one.")
        return Literal(name, tuple([self._argument(term, names) for term in arguments]))

    def _argument(self, term: PrologTerm, names: list[str]) -> Term:
        if not isinstance(term, PrologVariable):
            return self._constant(term)
        if term.name == "_" or term.name not in names:
            names.append(term.name)
            return len(names) - 1
        return names.index(term.name)

    def _constant(self, term: PrologTerm) -> str:
        parts = [] if self.signed else [term]
        for part in parts:
            if isinstance(part, PrologList):
                raise InputError("a list is not Datalog", _LIST_FACTS, self.place(part.position))
            parts += part.arguments if isinstance(part, Structure) else ()
        constant = constant_of(term)
        if isinstance(term, float):
            self.floats.add(constant)
        return constant

    def _not_an_example(self) -> None:
        if not self._mixed:
            raise InputError("this is not an example", "Write pos(f(a)). or neg(f(b)).")
        self.has_background = True


def end_of_statement(text: str, start: int) -> int:
    """The position after the next full stop, in text that need not parse."""
    found = _STATEMENT.match(text, start)
    return found.end() if found else len(text)


def _defined_by(statement: PrologTerm | str) -> Signature | None:
    match statement:
        case Structure(":-", (Structure() as head, _)):
            return _defined_by(head)
        case Structure(name, arguments) if name not in (":-", "?-", *_BEYOND):
            return name, len(arguments)
    return None


@cache
def _terminal(name: str) -> Callable[[str, int], re.Match[str] | None]:
    """The matcher of one of the grammar's two terminals that need no parser."""
    definition = shipped_text("grammars", "prolog.lark").partition(f"\n{name}.")[2]
    return re.compile(definition[definition.index("/") + 1 : definition.index("\n/x")], re.X).match
