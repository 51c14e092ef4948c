"""From the lines of a `.concept` text to its statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from pyconcept.errors import InputError, Place, did_you_mean
from pyconcept.reading.language.declarations import declaration
from pyconcept.reading.language.grammar import terminal, unquote
from pyconcept.reading.language.statements import ExampleRow, Statement, TableRow
from pyconcept.reading.source import Source, pointing
from pyconcept.reading.tables.cells import exact

if TYPE_CHECKING:
    from pyconcept.reading.language.rule_syntax import FactReader

MOST_STATEMENT = 10**6  # characters
_DECLARATIONS = ("attribute", "target", "ignore", "data")
_RULES = ("if", "background", "else")
_OTHERS = ("forbid", "require", "only", "max", "allow", "disallow", "relation", "world")
_CLOSING = ">⟩\u232a\u3009›＞"
_FIRST_WORD = re.compile(r"\s*(\w*)")
_ANY_QUOTE = re.compile("[\"'“„”‘]")


def statements(source: Source) -> Iterator[Statement]:
    """Every statement, in order."""
    reader = _LineReader()
    rule: Place | None = None  # held back, since AND and THEN may start a line of their own
    for number, text in enumerate(source.lines(), 1):
        place = Place(source.name, number, 0, text.rstrip("\n").strip("\u200b\ufeff"))
        code = _without_comment(place.text)
        if not code.strip() or code.lstrip().startswith("```"):
            continue
        if rule and _first_word(code) in ("and", "then"):
            rule = _checked(rule._replace(text=f"{rule.text.rstrip()} {code.strip()}"))
            continue
        if rule:
            yield from _logic(rule)
            rule = None
        if found := reader.examples(code, place):
            yield from found
        elif (word := _first_word(code)) in _DECLARATIONS:
            yield declaration(_checked(place))
        elif word in _RULES:
            rule = _checked(place._replace(text=code))
        elif word in _OTHERS:
            yield from _logic(_checked(place))
        elif code.strip().strip("+-=:") or len(code.strip()) < 3:  # else a table's border
            raise _unknown(code, word, place)
    if rule:
        yield from _logic(rule)


class _LineReader:
    """Reads the lines that come in bulk: rows and facts."""

    @cached_property
    def _facts(self) -> FactReader:
        from pyconcept.reading.language.rule_syntax import FactReader

        return FactReader()

    def examples(self, code: str, place: Place) -> list[Statement]:
        if "|" in code and terminal("concept", "TABLE_ROW").match(code):
            return [TableRow(_cells(code.strip(), "|", place), place)]
        if row := example_row(code, place):
            return [row]
        if "(" in code and not re.match(r"(?i)\s*attribute\s+[^\s(]", code):
            return self._facts.read(code, place)
        return []


def example_row(code: str, place: Place) -> ExampleRow | None:
    """The row on a line without its comment, or None when it starts with something else."""
    start = terminal("concept", "ROW_START").match(code)
    if not start:
        return None
    body = code[start.end() :].rstrip().removesuffix(",").removesuffix(".")
    if not body or body[-1] not in _CLOSING:
        mend = "Write the sign first, as in + <sunny, warm>. Quote a value that holds #."
        cause = 'the row is not closed by a ">" at the end of the line'
        raise InputError(cause, mend, place._replace(column=len(code.rstrip())))
    if "<" in body and re.search(
        r"\w>[-+−,;\s]++<", re.sub(terminal("concept", "QUOTED"), "", body)
    ):
        raise InputError("this line holds more than one row", "Write one row a line.", place)
    cells = _cells(body[:-1], ",", place) if body[:-1].strip() else []
    return ExampleRow(start[1] in "+＋" if start[1] else None, cells, place)


def _cells(text: str, separator: str, place: Place) -> list[str]:
    if not _ANY_QUOTE.search(text):
        return text.split(separator)
    cell = terminal("concept", "BAR_CELL" if separator == "|" else "COMMA_CELL")
    found = cell.findall(separator + text)
    for _, bare in found:
        if bare.startswith(('"', "“")):
            mend = 'Put the whole value in quotes, and write a quote inside it as \\".'
            raise InputError("the quotes don't enclose the value", mend, pointing(place, bare))
    return [exact(unquote(quoted)) if quoted else bare for quoted, bare in found]


def _without_comment(text: str) -> str:
    if "#" not in text:
        return text
    if not _ANY_QUOTE.search(text):
        return text.partition("#")[0]
    code = terminal("concept", "CODE").match(text)
    return code[0] if code else ""


def _first_word(code: str) -> str:
    return _FIRST_WORD.match(code)[1].lower()  # type: ignore[index]


def _checked(place: Place) -> Place:
    if len(place.text) > MOST_STATEMENT:
        cause = f"the statement is longer than {MOST_STATEMENT:,} characters"
        raise InputError(cause, "An attribute with that many values can be declared: text", place)
    return place


def _logic(place: Place) -> Iterator[Statement]:
    from pyconcept.reading.language import rule_syntax

    return rule_syntax.statements(place)


def _unknown(code: str, word: str, place: Place) -> InputError:
    if "(" in code and ":" not in code and "=" not in code:
        mend = 'Write a fact as Mother(mary, ann). Put a value with marks in "quotes".'
    elif code.lstrip()[0] in "+-−" or ("<" in code and ">" in code):
        mend = "Write an example as + <sunny, warm> or as + Daughter(ann, mary)."
    elif suggestion := did_you_mean(word, (*_DECLARATIONS, *_RULES, *_OTHERS)):
        mend = suggestion.strip()
    else:
        mend = (
            "Start a comment with #, put a row in <…>, and bars between a table's cells. "
            'A CSV table goes in a file of its own: data "table.csv"'
        )
    return InputError("this line is not a statement", mend, place)
