"""Splitting a line into the pieces that get a colour, for the lexer and for the language server.

The pieces are the tokens of the real parser, so a word is a keyword exactly where the grammar makes
it one. Each line is parsed alone, and whatever follows a syntax error stays plain.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from lark import Token, UnexpectedInput

from pyconcept.core.text import to_number
from pyconcept.read.dsl.grammar import continues_rule, keywords_of, parser, terminal
from pyconcept.read.dsl.lines import without_comment
from pyconcept.tables.attribute import OPEN_DOMAINS

Role = Literal[
    "keyword", "kind", "attribute", "value", "relation", "variable",
    "number", "string", "operator", "punctuation", "comment",
]  # fmt: skip

_LONGEST = 10_000  # characters in a line that is coloured
_RULE_START = "IF a = b "  # put before a line that continues a rule, so that it parses
_WORDS = ("WORDS", "WORD", "PHRASE", "TESTED", "QUOTED", "FORMULA", "COUNT")  # terminals
_OPERATORS = ("EQUALS", "UNEQUAL", "ORDER")
_BEFORE_ATTRIBUTE = ("_ATTRIBUTE", "_TARGET", "_SEEN", "_STORED")
_LISTS_OF_ATTRIBUTES = ("_IGNORE", "FORBID", "REQUIRE", "ONLY")
_AFTER_ATTRIBUTE = (*_OPERATORS, "_IN", "PRESENCE")


class Highlight(NamedTuple):
    """Some characters of a line, from `start` up to `end`, and what they are."""

    start: int
    end: int
    role: Role


@lru_cache(maxsize=50_000)  # an editor asks for every line again after each change
def pieces(line: str) -> tuple[Highlight, ...]:
    """Return the pieces of a line, in order. Spaces and unreadable text are in none of them."""
    if len(line) > _LONGEST:
        return ()
    code = without_comment(line)
    comment = [Highlight(len(code), len(line), "comment")] if len(code) < len(line) else []
    if terminal("TABLE_ROWS").match(code):
        found = _cells(code, 0, "|")
    elif terminal("ROW_START").match(code):
        found = _row(code)
    elif terminal("FACT").match(code):
        found = _facts(code)
    else:
        found = _statement(code)
    return (*(piece for piece in found if piece.start < piece.end), *comment)


def _value(text: str, start: int, role: Role = "value") -> Highlight:
    """Return the piece for a name or value, without the spaces around it."""
    word = text.strip()
    start += len(text) - len(text.lstrip())
    if word == "?":
        role = "kind"
    elif to_number(word) is not None:
        role = "number"
    elif role in ("value", "variable") and terminal("QUOTED").fullmatch(word):
        role = "string"
    return Highlight(start, start + len(word), role)


def _row(code: str) -> Iterator[Highlight]:
    """Yield the pieces of a row such as `+ <sunny, warm>`, which may not be closed yet."""
    start = terminal("ROW_START").match(code)
    assert start
    end = terminal("ROW_END").search(code, start.end()) or terminal("ROW_CLASS").search(code)
    close = max(end.start(), start.end()) if end else len(code)
    yield Highlight(*start.span(1), "operator")
    yield Highlight(start.end() - 1, start.end(), "punctuation")
    yield from _cells(code[start.end() : close], start.end(), ",")
    if end:
        yield Highlight(close, close + 1, "punctuation")
        if end.lastindex:  # the class follows the row
            yield _value(end[1], end.start(1))


def _cells(text: str, offset: int, separator: str) -> Iterator[Highlight]:
    """Yield the cells and separators of a text that starts at `offset` in its line."""
    cell = terminal("BAR_CELL" if separator == "|" else "COMMA_CELL")
    offset -= 1  # the terminal needs a separator before the first cell too
    for found in cell.finditer(separator + text):
        if found.start():
            yield Highlight(offset + found.start(), offset + found.start() + 1, "punctuation")
        content = found[0][1:]
        start = offset + found.start() + 1
        is_divider = re.fullmatch(r"\s*:?--+:?\s*", content)  # the --- under a table's header
        yield _value(content, start, "punctuation" if is_divider else "value")


def _facts(code: str) -> Iterator[Highlight]:
    end = 0
    while fact := terminal("FACT").match(code, end):
        yield Highlight(*fact.span(1), "operator")
        yield Highlight(*fact.span(2), "relation")
        for argument in terminal("TERM").finditer(code, *fact.span(3)):
            yield _value(argument[0], argument.start())
        end = fact.end()


class LineTokens(NamedTuple):
    """The tokens of a line, up to its end or its first error."""

    tokens: list[Token]
    expected: set[str]  # the terminals that could follow them
    shift: int  # the amount by which their positions exceed those in the line


def line_tokens(code: str) -> LineTokens:
    """Parse as much of a line as is right."""
    prefix = _RULE_START if continues_rule(code.lstrip()) else ""
    reader: Any = parser().parse_interactive(prefix + code + "\n", start="file")
    tokens: list[Token] = []
    with suppress(UnexpectedInput):
        for token in reader.lexer_thread.lex(reader.parser_state):
            if token.type == "_NEWLINE":
                break
            reader.feed_token(token)
            tokens.append(token)
    own = [token for token in tokens if (token.end_pos or 0) > len(prefix)]
    return LineTokens(own, set(reader.choices()), len(prefix))


def _statement(code: str) -> Iterator[Highlight]:
    """Yield the pieces of a declaration, a rule or a bias statement."""
    tokens, _, shift = line_tokens(code)
    types = [token.type for token in tokens]
    is_rule = shift > 0 or "IF" in types
    depth = 0  # of round brackets
    for position, token in enumerate(tokens):
        start = (token.start_pos or 0) - shift
        depth += (token == "(") - (token == ")")
        if token.type in _WORDS:
            role = _role_of_word(token, position, types, is_in_atom=is_rule and depth != 0)
            yield _value(token, start, role)
        else:
            start += len(token) - len(token.lstrip())  # AND and THEN include the space before them
            yield Highlight(start, start + len(token.strip()), _role_of_mark(token))


def _role_of_word(word: str, position: int, types: list[str], is_in_atom: bool) -> Role:
    """Return the role of a name or a value, which shows in the `types` of the tokens around it."""
    keyword = types[0]
    before = types[position - 1] if position > 0 else ""
    after = types[position + 1] if position + 1 < len(types) else ""
    is_listed = keyword in _LISTS_OF_ATTRIBUTES and before not in _OPERATORS
    if before in _BEFORE_ATTRIBUTE or after in _AFTER_ATTRIBUTE or is_listed:
        return "attribute"
    if keyword == "_ATTRIBUTE":
        is_whole_domain = before == "COLON" and not after
        return "kind" if is_whole_domain and word.lower() in OPEN_DOMAINS else "value"
    if after == "LPAR":
        return "relation"
    return "variable" if is_in_atom and before in ("LPAR", "COMMA") else "value"


def _role_of_mark(token: Token) -> Role:
    """Return the role of a token that is not a name or a value."""
    if _is_keyword(token.type) or token.strip().isalpha():
        return "keyword"
    return "operator" if token.type in _OPERATORS else "punctuation"


@cache
def _is_keyword(name: str) -> bool:
    return name == "PRESENCE" or bool(keywords_of(name))
