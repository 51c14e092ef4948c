"""A Prolog file as a sequence of statements, for the readers of backgrounds and examples.

Most published tasks are long runs of plain facts such as `has_car(t1, c1).`, on which a parser
would take seconds. So the grammar matches a whole run of one relation's facts as a single token,
which is split into rows here with string methods. The parser is built only if there is more.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from pyconcept.core.shipped import shipped_text
from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Row
from pyconcept.logic.constants import constant_of
from pyconcept.logic.prolog.terms import PrologTerm, PrologVariable, Structure, subterms
from pyconcept.read.source import refuse_if_output

_PIECE = 30_000  # characters of a run that are split at once; more raises the peak of memory
_MOST_SYNTAX_ERRORS = 20  # after so many, the rest of a file is not parsed

_TO_FULL_STOP = re.compile(
    r"""(?>0'.|'[^'\n]*'|"[^"\n]*"|%.*|/\*[\s\S]*?\*/|[\s\S])*?(\.(?=\s|%)|\Z)"""
)
# These take apart a run that the grammar's FACTS has matched, so they need not check it.
_FACT = re.compile(r"(\w+)\(((?:'[^']*'|[^')])*)\)")
_NEXT_FACT = re.compile(r"\)\.\s+")
_CELL = re.compile(r"'[^']*'|\[[^]]*\]|[^, ]+")
# Decimals that Python would write otherwise, such as 1.50 and 0.00001. The first is a quick test.
_MAY_HAVE_PADDED_DECIMAL = re.compile(r"\.(?:[0-9]+0[,)]|0000)")
_PADDED_DECIMAL = re.compile(r"(?<=[(,])-?[0-9]++\.(?:[0-9]+0|0000[0-9]+)(?=[,)])")
# A relation's name that starts with a capital or has a hyphen, with the bracket after it.
_BAD_NAME = re.compile(r"(?<![\w'-])(?:[A-Z]\w*(?:-\w+)*|[a-z]\w*(?:-\w+)+)(?=\()")

CHANGING_FACTS = ("assert", "asserta", "assertz", "retract", "retractall")
NAME_RULE = "a name must start with a small letter, and have only letters, digits and _"


class FactRun(NamedTuple):
    """Consecutive plain facts of one relation.

    If they are written `pos(f(a)).` or `neg(f(a)).`, then `sign` is `pos` or `neg`, and the
    relation and the rows are those inside it. `list_at` is the position of a list, if there is one.
    """

    relation: str
    rows: list[Row]
    sign: str = ""
    list_at: int | None = None

    def as_plain_facts(self) -> tuple[str, list[Row]]:
        """Return the relation and the rows where `pos(f(a))` is just a fact about a term."""
        if not self.sign:
            return self.relation, self.rows
        return self.sign, [(f"{self.relation}({','.join(row)})",) for row in self.rows]


class PrologStatement(NamedTuple):
    """A clause, a directive or a run of facts, with its position in the text."""

    content: PrologTerm | FactRun
    start: int


class PrologText:
    """The text of one Prolog file.

    Parameters
    ----------
    text
        The whole text.
    source
        What messages call it.

    Attributes
    ----------
    syntax_errors
        The statements that `statements` has had to skip. SWI-Prolog may still be able to read
        them, since it knows a file's own operators and some rare forms.
    decimals
        The decimal numbers that it has spelled anew, as `1.50` becomes `1.5`.
    """

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.syntax_errors: list[InputError] = []
        self.decimals: set[str] = set()
        self._constants: dict[str, str] = {}
        self._line, self._counted_to = 1, 0  # the line at a position, so that `place` goes on

    @staticmethod
    def of_file(path: Path, suggestion: str = "Check its name and its encoding.") -> PrologText:
        """Read the file at `path`, or raise an `InputError` that ends with the `suggestion`."""
        refuse_if_output(path)
        try:
            return PrologText(path.read_text("utf-8-sig"), str(path))
        except (OSError, ValueError) as error:
            cause = f"the file can't be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}"
            raise InputError(cause, suggestion, Place(str(path))) from None

    @cached_property
    def may_change_facts(self) -> bool:
        """Whether the text names a predicate that adds or removes facts."""
        return re.search(rf"\b(?:{'|'.join(CHANGING_FACTS)})\b", self.text) is not None

    def place(self, position: int) -> Place:
        """Return the line and the column of a `position` in the text."""
        if position < self._counted_to:
            self._line, self._counted_to = 1, 0
        self._line += self.text.count("\n", self._counted_to, position)
        self._counted_to = position
        start = self.text.rfind("\n", 0, position) + 1
        end = self.text.find("\n", position)
        line = self.text[start : end if end >= 0 else None]
        return Place(self.source, self._line, position - start + 1, line)

    def end_of_statement(self, start: int) -> int:
        """Return the position after the first full stop from `start`. The text need not parse."""
        found = _TO_FULL_STOP.match(self.text, start)
        return found.end() if found else len(self.text)

    def statements(self) -> Iterator[PrologStatement]:
        """Yield the statements in order, up to `end_of_file.` if the text has that."""
        for content, start in self._parsed():
            match content:
                case str():
                    yield from self._fact_runs(content, start)
                case Structure("end_of_file", ()):
                    return
                case _:
                    yield PrologStatement(content, start)

    def _parsed(self) -> Iterator[tuple[PrologTerm | str, int]]:
        """Yield each clause, and the text of each run of facts. Go on after a syntax error."""
        position = 0
        facts = _terminal("FACTS")
        layout = _terminal("LAYOUT")
        while token := layout(self.text, position) or facts(self.text, position):
            if token.lastgroup:  # only FACTS has named groups
                yield token[0], position
            position = token.end()
        while position < len(self.text) and len(self.syntax_errors) < _MOST_SYNTAX_ERRORS:
            from pyconcept.logic.prolog.parser import PrologSyntaxError, parse_prolog

            padding = " " * position  # keeps the positions those of the whole text
            try:
                yield from parse_prolog(padding + self.text[position:])
                return
            except PrologSyntaxError as error:
                start = end = position  # of the statement that has the error
                while end <= error.position and end < len(self.text):
                    start = end
                    end = self.end_of_statement(end)
                with suppress(PrologSyntaxError):
                    yield from parse_prolog(padding + self.text[position:start])
                place = self.place(error.position)
                self.syntax_errors.append(
                    misnamed(place, capital=True) or InputError(str(error), "Correct it.", place)
                )
                position = max(end, position + 1)

    def _fact_runs(self, run: str, start: int) -> Iterator[PrologStatement]:
        if "'" in run or "[" in run:
            yield from self._quoted_facts(run, start)
            return
        at = 0
        while at < len(run):
            following = _NEXT_FACT.search(run, at + _PIECE)
            end = following.end() if following else len(run)
            yield from self._plain_facts(run[at:end], start + at)
            at = end

    def _plain_facts(self, run: str, start: int) -> Iterator[PrologStatement]:
        """Split facts that hold only names and numbers, all at once."""
        facts = "".join(run.split())
        if _MAY_HAVE_PADDED_DECIMAL.search(facts):
            spelled = cache(self._cell)
            facts = _PADDED_DECIMAL.sub(lambda found: spelled(found[0]), facts)
        if facts.endswith("))."):
            sign, relation, _ = facts.split("(", 2)
            opening, closing = f"{sign}({relation}(", "))."
        else:
            sign = ""
            relation = facts[: facts.index("(")]
            opening, closing = f"{relation}(", ")."
        arguments = facts[len(opening) : -len(closing)].split(closing + opening)
        commas = set(map(str.count, arguments, repeat(",")))
        if len(commas) == 1:
            # One string for each constant spares memory, and makes later look-ups quick.
            cells = ",".join(arguments).split(",")
            shared = map(self._constants.setdefault, cells, cells)
            rows = list(zip(*[shared] * (commas.pop() + 1), strict=True))
            yield PrologStatement(FactRun(relation, rows, sign), start)
            return
        # The name has several arities, so each fact is a run of its own.
        for joined, typed in zip(arguments, run.split(")."), strict=False):
            indent = len(typed) - len(typed.lstrip())
            fact = FactRun(relation, [tuple(joined.split(","))], sign)
            yield PrologStatement(fact, start + indent)
            start += len(typed) + len(").")

    def _quoted_facts(self, run: str, start: int) -> Iterator[PrologStatement]:
        """Split facts that have quoted atoms or lists of names, one at a time."""
        for fact in _FACT.finditer(run):
            cells = _CELL.findall(fact[2])
            has_list = "[" in fact[2] and any(cell[0] == "[" for cell in cells)
            list_at = start + run.index("[", fact.start()) if has_list else None
            row = tuple(map(self._cell, cells))
            yield PrologStatement(FactRun(fact[1], [row], "", list_at), start + fact.start())

    def _cell(self, cell: str) -> str:
        """Return the constant for one argument of a plain fact."""
        if cell[0] == "'":
            return constant_of(Structure(cell[1:-1]))
        if "." in cell:
            self.decimals.add(cell := constant_of(float(cell)))
        return cell


def example_row(atom: Structure, file: PrologText, start: int) -> Row:
    """Return the arguments of an example's `atom`, which is at `start` in the `file`."""
    for part in subterms(atom):
        if isinstance(part, PrologVariable):
            cause = f"this is not an example, because {part.name} is a variable"
            suggestion = f"Write a constant with a small first letter, or in quotes: '{part.name}'."
            raise InputError(cause, suggestion, file.place(start))
    try:
        return tuple(map(constant_of, atom.arguments))
    except InputError as error:
        raise error.at(file.place(start)) from None


def as_name(word: str) -> str:
    """Return the Prolog name that a `word` such as `IsTram` or `leaf-form` was meant as."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|-", "_", word).lower()


def misnamed(place: Place, *, capital: bool = False) -> InputError | None:
    """Return an error with the corrected line, if a relation there has a name that can't be one.

    Parameters
    ----------
    place
        The line to look at.
    capital
        Whether to look only for a capital, which is always wrong. A hyphen may be a minus sign.
    """
    names = [name for name in _BAD_NAME.findall(place.text) if name[0].isupper() or not capital]
    if not names:
        return None
    line = _BAD_NAME.sub(lambda m: as_name(m[0]) if m[0] in names else m[0], place.text).strip()
    return InputError(
        f"{names[0]} can't name a relation: {NAME_RULE}", f"Write: {line[:200]}", place
    )


@cache
def _terminal(name: str) -> Callable[[str, int], re.Match[str] | None]:
    """Return the matcher for FACTS or LAYOUT, the terminals of the grammar that need no parser."""
    definition = shipped_text("grammars", "prolog.lark").partition(f"\n{name}.")[2]
    pattern = definition[definition.index("/") + 1 : definition.index("\n/x")]
    return re.compile(pattern, re.VERBOSE).match
