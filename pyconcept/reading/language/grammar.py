"""The parsers in grammars/, their terminals and their errors."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from pyconcept.errors import InputError, Place, listing
from pyconcept.model.text import tidy, to_number
from pyconcept.reading.language.statements import Term
from pyconcept.shipped import shipped_folder, shipped_text

if TYPE_CHECKING:
    from lark import Lark

QUOTES = "\"'“„”‘"
_STARTS = {"concept": ["declaration", "example"], "rules": ["statement", "facts", "hypothesis"]}
_DESCRIPTIONS = {
    "$END": "the end of the line",
    "QUOTED": "a name or value",
    "WORDS": "a name or value",
    "PHRASE": "a name or value",
    "EQUALS": "=",
    "UNEQUAL": "!=",
    "ORDER": "<, <=, >, >=",
    "COUNT": "a whole number",
    "SIZE": "conditions, rules, variables",
    "FEATURE": "negation, sets, constants, inequality, recursion, invention",
    "OPENNESS": "open, closed",
    "_OPEN": '"<"',
    "_CLOSE": '">"',
}


@cache
def _parser(grammar: str) -> Lark:
    from lark import Lark

    return Lark(
        shipped_text("grammars", f"{grammar}.lark"),
        source_path=str(shipped_folder("grammars") / f"{grammar}.lark"),
        parser="lalr",
        start=_STARTS[grammar],
    )


@cache
def terminal(grammar: str, name: str) -> re.Pattern[str]:
    """A terminal as a regular expression, for the lines that come in bulk."""
    return re.compile(_parser(grammar).get_terminal(name).pattern.to_regexp())


def parse_line(grammar: str, start: str, place: Place) -> Any:
    """The tree of the text at a place."""
    from lark import UnexpectedInput

    try:
        return _parser(grammar).parse(place.text, start=start)
    except UnexpectedInput as error:
        raise _syntax_error(_parser(grammar), error, place) from None


def _syntax_error(parser: Lark, error: Any, place: Place) -> InputError:
    ended = getattr(getattr(error, "token", None), "type", "") == "$END"
    start = error.token.end_pos or 0 if ended else error.pos_in_stream
    word = re.match(r"\w+|\S?", "" if ended else place.text[start:])[0]  # type: ignore[index]
    place = place._replace(column=start + 1, width=len(word))
    expected = {_describe(parser, name) for name in error.interactive_parser.accepts()}
    mend = f"Expected: {listing(sorted(expected))}."
    if ended:
        return InputError("the statement ends too soon", mend, place)
    if word in QUOTES and not terminal("concept", "QUOTED").match(place.text, start):
        return InputError("this quote is never closed", "Close it on the same line.", place)
    if word.lower() == "or":
        mend = "Write one rule for each case, or a set: Sky IN {sunny, cloudy}."
    elif re.search(r"(?i)\bnot\s+\w+\s*$", place.text[:start]):
        mend = "NOT stands before a relation. In a rule over a table, write: Sky != sunny"
    elif not word.isalnum():
        mend += " Put a name or value with such marks in double quotes."
    return InputError(f'"{word}" is not expected here', mend, place)


def _describe(parser: Lark, name: str) -> str:
    if name in _DESCRIPTIONS:
        return _DESCRIPTIONS[name]
    pattern = parser.get_terminal(name).pattern
    return f'"{pattern.value}"' if pattern.type == "str" else name.lstrip("_")


def unquote(text: str) -> str:
    """What a quoted text stands for."""
    if text[0] != '"' or "\\" not in text:
        return text[1:-1]
    return re.sub(
        r'\\(?:u([0-9a-fA-F]{4})|([\\"]))', lambda m: m[2] or chr(int(m[1], 16)), text[1:-1]
    )


def term(written: str) -> Term:
    """A name or value as it was written. What is quoted is kept exactly."""
    if written[0] in QUOTES and terminal("concept", "QUOTED").fullmatch(written):
        return Term(unquote(written), "quoted")
    text = tidy(" ".join(written.split()))
    return Term(text, "bare" if to_number(text) is None else "number")


def place_of(token: Any, line: Place) -> Place:
    return line._replace(column=token.start_pos + 1, width=len(token))
