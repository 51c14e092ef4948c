"""The parser of grammars/concept.lark, its terminals and its errors."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from pyconcept.core.shipped import shipped_parser
from pyconcept.core.text import tidy
from pyconcept.errors import InputError, Place, did_you_mean, listing
from pyconcept.read.dsl.statements import Word

if TYPE_CHECKING:
    from lark import Lark

_STARTS = ["file", "hypothesis", "rule_set", "piece", "sum"]
QUOTES = "\"'“„”‘"
_DESCRIPTIONS = {
    **dict.fromkeys(("$END", "_NEWLINE"), "the end of the line"),
    **dict.fromkeys(("QUOTED", "WORD", "WORDS", "PHRASE", "FORMULA", "TESTED"), "a name or value"),
    "EQUALS": "=",
    "PRESENCE": "IS MISSING, IS KNOWN",
    "UNEQUAL": "!=",
    "ORDER": "<, <=, >, >=",
    "COUNT": "a whole number",
    "_OPEN": '"<"',
    "_CLOSE": '">"',
}


@cache
def parser() -> Lark:
    return shipped_parser("concept.lark", start=_STARTS)


@cache
def terminal(name: str) -> re.Pattern[str]:
    """A terminal as a regular expression, for the lines that come in bulk."""
    return re.compile(parser().get_terminal(name).pattern.to_regexp())


def syntax_error(error: Any, place: Place) -> InputError:
    """Lark's `UnexpectedInput` at a place, with its cause and mend."""
    before, rest = place.text[: place.column - 1], place.text[place.column - 1 :]
    expected = error.interactive_parser.accepts()
    if rest.startswith("#"):
        return unclear_hash(place)
    if "FACTS" in expected:
        return _not_a_statement(rest, expected, place._replace(column=0))
    mend = f"Expected: {listing(sorted(set(map(_describe, expected))))}."
    if not rest:
        return InputError("the statement ends too soon", mend, place)
    found = re.findall(r"\w+|\S", rest)[0]
    if found in QUOTES and not terminal("QUOTED").match(place.text, len(before)):
        return InputError("this quote is never closed", "Close it on the same line.", place)
    if found.lower() == "or":
        mend = "Write one rule for each case, or a set: Sky IN {sunny, cloudy}."
    elif re.search(r"(?i)\bnot\s+\w+\s*$", before):
        mend = "NOT stands before a relation. In a rule over a table, write: Sky != sunny"
    elif not found.isalnum():
        mend += " Put a name or value with such marks in double quotes."
    return InputError(f'"{found}" is not expected here', mend, place._replace(width=len(found)))


def unclear_hash(place: Place) -> InputError:
    mend = "For a comment, put a space on each side of it. For a value, put the value in quotes."
    return InputError("this # could start a comment, or belong to a value", mend, place)


def _describe(name: str) -> str:
    if name in _DESCRIPTIONS:
        return _DESCRIPTIONS[name]
    pattern = parser().get_terminal(name).pattern
    if pattern.type == "str":
        return f'"{pattern.value}"'
    choices = re.match(r"\(([a-z?|]+)\)", pattern.value)  # a choice of keywords
    return choices[1].replace("?", "").replace("|", ", ") if choices else name.lstrip("_")


def _not_a_statement(text: str, expected: set[str], place: Place) -> InputError:
    names = {name.strip("_").lower(): name for name in expected - {"$END"}}
    keywords = [keyword for keyword, name in names.items() if terminal(name).match(keyword)]
    if "(" in text and ":" not in text and "=" not in text:
        mend = 'Write a fact as Mother(mary, ann). Put a value with marks in "quotes".'
    elif text[0] in "+-−" or ("<" in text and ">" in text):
        mend = "Write an example as + <sunny, warm> or as + Daughter(ann, mary)."
    else:
        mend = did_you_mean(re.split(r"\W", text)[0], keywords).strip() or (
            "Start a comment with #, put a row in <…>, and bars between a table's cells. "
            'A CSV table goes in a file of its own: data "table.csv"'
        )
    return InputError("this line is not a statement", mend, place)


def unquote(text: str) -> str:
    """What a quoted text stands for."""
    if text[0] != '"' or "\\" not in text:
        return text[1:-1]
    return re.sub(
        r'\\(?:u([0-9a-fA-F]{4})|([\\"]))', lambda m: m[2] or chr(int(m[1], 16)), text[1:-1]
    )


def read_word(written: str, place: Place) -> Word:
    """A name or value as it was written. What is quoted is kept exactly."""
    if written[0] in QUOTES and terminal("QUOTED").fullmatch(written):
        return Word(unquote(written), True, place)
    return Word(tidy(" ".join(written.split())), False, place)
