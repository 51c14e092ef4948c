"""Access to `grammars/concept.lark`: its parser, its terminals, and its quoted and bare words.

`transformer.py` turns what the parser finds into statements, and `syntax_errors.py` words its
errors.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from pyconcept.core.shipped import shipped_parser
from pyconcept.core.text import tidy
from pyconcept.errors import Place
from pyconcept.read.dsl.statements import Word

if TYPE_CHECKING:
    from lark import Lark

_STARTS = ["file", "hypothesis", "rule_set", "piece", "sum"]
QUOTES = "\"'“„”‘"  # the marks that can open a quoted word


@cache
def parser() -> Lark:
    """Return the parser, which is built on first use."""
    return shipped_parser("concept.lark", start=_STARTS)


@cache
def terminal(name: str) -> re.Pattern[str]:
    """Return a terminal as a regular expression, for text that is matched without the parser."""
    return re.compile(parser().get_terminal(name).pattern.to_regexp())


def keywords_of(name: str) -> list[str]:
    """Return the keywords that a terminal matches, in lower case. Most terminals match none."""
    pattern = terminal(name)
    # The pattern of a keyword ends at a word boundary, and matches no other word.
    if not re.search(r"[a-z)]\\b", pattern.pattern) or pattern.match("fact(a)"):
        return []
    # A keyword's terminal is named after it, or else it lists several, as in (open|closed).
    candidates = [name.strip("_").lower(), *re.findall(r"(?<![\\a-z])[a-z]{2,}", pattern.pattern)]
    return [word for word in dict.fromkeys(candidates) if pattern.fullmatch(word)]


@cache
def statement_keywords() -> list[str]:
    """Return the keywords with which a statement can start."""
    reader: Any = parser().parse_interactive("", start="file")
    return keywords_among(reader.accepts())


def keywords_among(symbols: Iterable[str]) -> list[str]:
    """Return the keywords of the terminals among some symbols that the parser expects."""
    terminals = (name for name in sorted(symbols) if name.isupper() and name != "$END")
    return [word for name in terminals for word in keywords_of(name)]


def rule_continuation(text: str, line_end: int) -> re.Match[str] | None:
    """Return the AND or THEN that starts the next line of code after a position, if one does."""
    return terminal("_AND").match(text, line_end) or terminal("_THEN").match(text, line_end)


def continues_rule(line: str) -> bool:
    """Return whether a line starts with AND or THEN, and so belongs to the rule above it."""
    return bool(rule_continuation("\n" + line, 0))


def unquote(text: str) -> str:
    """Return what a quoted text stands for. Only straight double quotes have escapes."""
    if text[0] != '"' or "\\" not in text:
        return text[1:-1]
    return re.sub(
        r'\\(?:u([0-9a-fA-F]{4})|([\\"]))', lambda m: m[2] or chr(int(m[1], 16)), text[1:-1]
    )


def read_word(written: str, place: Place) -> Word:
    """Return a name or a value. A quoted one is kept exactly, and a bare one is tidied."""
    if written[0] in QUOTES and terminal("QUOTED").fullmatch(written):
        return Word(unquote(written), True, place)
    return Word(tidy(" ".join(written.split())), False, place)
