"""The lines that come in bulk: a run of rows or facts, cut into cells and arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, starmap
from typing import NamedTuple

from pyconcept.errors import InputError, Place
from pyconcept.read.dsl.grammar import QUOTES, terminal, unclear_hash, unquote
from pyconcept.read.dsl.statements import ExampleRows, Fact, Predication, TableRows, Word
from pyconcept.read.source import pointing
from pyconcept.read.tables.cells import exact

_ANY_QUOTE = re.compile(f"[{QUOTES}]")
_TOUCHING = re.compile(r"(?<=\w)#|#++\w")  # as in A#4 or #1


class ExampleRow(NamedTuple):
    """`+ <sunny, warm>`. `positive` is None when the row has no sign."""

    positive: bool | None
    cells: list[str]
    place: Place


def _lines(run: str, start: Place) -> Iterator[tuple[str, Place]]:
    """Each line that holds more than a comment: what precedes the comment, and its place."""
    for number, text in enumerate(run.split("\n"), start.line):
        code = text
        if "#" in text:
            code = _without_comment(text)
        if code.strip():
            yield code, Place(start.source, number, 0, text)


def _without_comment(text: str) -> str:
    before = text.partition("#")[0]
    if not before[-1:].strip() and not _ANY_QUOTE.search(before):
        return before
    code = terminal("CODE").match(text)
    return code[0] if code else ""


def table_rows(run: TableRows) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, split at every bar."""
    for code, place in _lines(*run):
        if len(code) < len(place.text) and _TOUCHING.match(place.text, len(code)):
            raise unclear_hash(place._replace(column=len(code) + 1))
        yield place.line, _cells(code.strip(), "|", place)


def example_rows(run: ExampleRows) -> Iterator[ExampleRow]:
    return filter(None, starmap(example_row, _lines(*run)))


def example_row(code: str, place: Place) -> ExampleRow | None:
    """The row on a line without its comment, or None when it starts with something else."""
    if not (start := terminal("ROW_START").match(code)):
        return None
    if not (end := terminal("ROW_END").search(code, start.end())):
        mend = "Write the sign first, as in + <sunny, warm>. Quote a value that holds #."
        cause = 'the row is not closed by a ">" at the end of the line'
        raise InputError(cause, mend, place._replace(column=len(code.rstrip())))
    body = code[start.end() : end.start()]
    if "<" in body or "⟨" in body:
        body = _flattened(body)
    if "<" in body and re.search(r"\w>[-+−,;\s]++<", terminal("QUOTED").sub("", body)):
        raise InputError(
            "this line holds more than one row",
            "Write one row a line, with commas between its values.",
            place,
        )
    cells = _cells(body, ",", place) if body.strip() else []
    return ExampleRow(_is_plus(start[1]), cells, place)


def _flattened(body: str) -> str:
    """A row's cells without inner brackets, if those pair up. Otherwise they are values: <5."""
    bracket = terminal("BRACKET")
    steps = (bool(opens) - bool(closes) for opens, closes in bracket.findall(body))
    depths = list(accumulate(steps, initial=0))
    if min(depths) < 0 or depths[-1]:
        return body
    return bracket.sub(lambda found: "" if found.lastindex else found[0], body)


def _is_plus(sign: str) -> bool | None:
    return sign in "+＋" if sign else None


def _cells(text: str, separator: str, place: Place) -> list[str]:
    if not _ANY_QUOTE.search(text):
        return text.split(separator)
    found = terminal("BAR_CELL" if separator == "|" else "COMMA_CELL").findall(separator + text)
    for _, bare in found:
        if bare.startswith(('"', "“")):
            mend = 'Put the whole value in quotes, and write a quote inside it as \\".'
            raise InputError("the quotes don't enclose the value", mend, pointing(place, bare))
    return [exact(unquote(quoted)) if quoted else bare for quoted, bare in found]


def facts(run: str, start: Place, word: Callable[[str], Word]) -> Iterator[Fact]:
    """The facts and signed atoms of a run. `word` reads a name or an argument."""
    match, terms = terminal("FACT").match, terminal("TERM").findall
    for code, line in _lines(run, start):
        end = 0
        while fact := match(code, end):
            sign, name, arguments = fact.groups()
            place = Place(line.source, line.line, fact.start(2) + 1, line.text, len(name))
            atom = Predication(word(name).text, tuple(map(word, terms(arguments))), place)
            yield Fact(_is_plus(sign), atom, place)
            end = fact.end()
        if rest := code[end:].strip():
            place = line._replace(column=code.index(rest, end) + 1)
            if rest.startswith(":-"):
                mend = "Write it as: background IF Mother(x, y) THEN Parent(x, y)"
                raise InputError("a rule is written as in Prolog", mend, place)
            raise InputError("this is not a fact", "Write facts as: Mother(mary, ann).", place)
