"""Splitting rows into cells, and facts into arguments.

A file may have millions of such lines, which is too many for the parser. So the grammar makes one
token of a *run* of up to a thousand, and this module splits it with the grammar's own terminals.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from pyconcept.errors import InputError, Place
from pyconcept.read.dsl.grammar import QUOTES, terminal, unquote
from pyconcept.read.dsl.statements import ExampleRows, Fact, Predication, TableRows, Word
from pyconcept.read.dsl.syntax_errors import FACT_HINT, unclear_hash
from pyconcept.read.source import pointing
from pyconcept.read.tables.cells import exact

_ANY_QUOTE = re.compile(f"[{QUOTES}]")
_TOUCHING = re.compile(r"(?<=\w)#|#++\w")  # as in A#4 or #1


class ExampleRow(NamedTuple):
    """`+ <sunny, warm>`. `positive` is None when the row has no sign."""

    positive: bool | None
    cells: list[str]
    place: Place

    @property
    def width(self) -> int:
        """The number of its cells, counting a sign as one."""
        return len(self.cells) + (self.positive is not None)


def _lines(run: str, start: Place) -> Iterator[tuple[str, Place]]:
    """Yield each line that holds more than a comment, without the comment, and its place."""
    for number, text in enumerate(run.split("\n"), start.line):
        code = without_comment(text)
        if code.strip():
            yield code, Place(start.source, number, 0, text)


def without_comment(text: str) -> str:
    """Return a line up to its comment. A # in quotes, or that of C#, starts none."""
    if "#" not in text:
        return text
    before = text.partition("#")[0]
    if not before[-1:].strip() and not _ANY_QUOTE.search(before):
        return before
    code = terminal("CODE").match(text)
    return code[0] if code else ""


def table_rows(run: TableRows) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each line of a pipe table, and its cells, split at every bar."""
    for code, place in _lines(*run):
        if len(code) < len(place.text) and _TOUCHING.match(place.text, len(code)):
            raise unclear_hash(place._replace(column=len(code) + 1))
        yield place.line, _cells(code.strip(), "|", place)


def example_rows(run: ExampleRows, errors: list[InputError] | None = None) -> Iterator[ExampleRow]:
    """Yield the rows of a run. A faulty one raises, unless there is a list to add its error to."""
    for code, place in _lines(*run):
        try:
            if row := example_row(code, place):
                yield row
        except InputError as error:
            if errors is None:
                raise
            errors.append(error)


def example_row(code: str, place: Place) -> ExampleRow | None:
    """Return the row on a line that has no comment, or None if the line does not start a row."""
    if not (start := terminal("ROW_START").match(code)):
        return None
    end = terminal("ROW_END").search(code, start.end())
    if not end and not start[1]:
        end = terminal("ROW_CLASS").search(code, start.end())
    if not end:
        raise _unfinished(code, place, is_signed=bool(start[1]))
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
    if end.lastindex:  # the class follows the row
        cells += _cells(end[1].strip(), ",", place)
    return ExampleRow(_is_plus(start[1]), cells, place)


def _unfinished(code: str, place: Place, is_signed: bool) -> InputError:
    """Return the error for a row that does not end with its closing bracket."""
    suggestion = "Write the sign first, as in + <sunny, warm>. Quote a value that holds #."
    if after := re.search(r"\w>\s*+(\S)", code):
        cause = 'there is more text after the ">" that closes the row'
        if is_signed:
            suggestion = "A row has only a sign and values. Remove the rest, or start it with #."
        return InputError(cause, suggestion, place._replace(column=after.start(1) + 1))
    cause = 'the row is not closed by a ">" at the end of the line'
    return InputError(cause, suggestion, place._replace(column=len(code.rstrip())))


def _flattened(body: str) -> str:
    """Return a row without its inner brackets, if they pair up. If not, they are values: <5."""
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
            suggestion = 'Put the whole value in quotes, and write a quote inside it as \\".'
            raise InputError(
                "the quotes don't enclose the value", suggestion, pointing(place, bare)
            )
    return [exact(unquote(quoted)) if quoted else bare for quoted, bare in found]


def facts(
    run: str, start: Place, read_word: Callable[[str], Word], errors: list[InputError]
) -> Iterator[Fact]:
    """Yield the facts and the signed examples of a run. A faulty line adds to `errors`."""
    match, terms = terminal("FACT").match, terminal("TERM").findall
    for code, line in _lines(run, start):
        end = 0
        while fact := match(code, end):
            sign, name, arguments = fact.groups()
            place = Place(line.source, line.line, fact.start(2) + 1, line.text, len(name))
            atom = Predication(read_word(name).text, tuple(map(read_word, terms(arguments))), place)
            yield Fact(_is_plus(sign), atom, place)
            end = fact.end()
        if rest := code[end:].strip():
            errors.append(_not_a_fact(rest, line._replace(column=code.index(rest, end) + 1)))


def _not_a_fact(text: str, place: Place) -> InputError:
    if text.startswith(":-"):
        suggestion = "Write it as: background IF Mother(x, y) THEN Parent(x, y)"
        return InputError("a rule is written as in Prolog", suggestion, place)
    return InputError("this is not a fact", FACT_HINT, place)
