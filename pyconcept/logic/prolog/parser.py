"""Parse Prolog text into the terms of `terms.py`, with Lark and `grammars/prolog.lark`.

The grammar has SWI-Prolog's standard operators, and not those that a file declares. It lets a task
of facts and simple rules be read without SWI-Prolog, which gets any file that fails to parse here.
"""

from __future__ import annotations

import math
import re
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from pyconcept.core.shipped import shipped_parser
from pyconcept.logic.prolog.terms import (
    PrologList,
    PrologString,
    PrologTerm,
    PrologVariable,
    Structure,
)

# What follows a backslash in quoted text: a character's code, or a key of `_ESCAPES`.
_ESCAPE = (
    r"\\(?:x(?P<hex>[0-9a-fA-F]+)\\?|(?P<octal>[0-7]+)\\?"
    r"|(?P<unicode>u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(?P<letter>[\s\S]))"
)
_ESCAPES = {
    **dict(zip("abefnrstv", "\a\b\x1b\f\n\r \t\v", strict=True)),
    **{sign: sign for sign in "\\'\"`"},
    "\n": "",  # the text goes on in the next line
}


class PrologSyntaxError(ValueError):
    """Text that the grammar does not accept, with the `position` of the fault in it."""

    def __init__(self, cause: str, position: int | None) -> None:
        super().__init__(cause)
        self.position = position or 0


def parse_prolog(text: str) -> list[tuple[PrologTerm | str, int]]:
    """Return each statement of a `text`, with its position.

    A run of plain facts is returned as its text, for the caller to split.
    """
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise PrologSyntaxError("this statement has no full stop", token.start_pos) from None
        found = (token or text[error.pos_in_stream or 0]).splitlines()[0][:20]
        raise PrologSyntaxError(f"{found} can't stand here", error.pos_in_stream) from None


@v_args(inline=True)
class _TermBuilder(Transformer[Token, PrologTerm]):
    """Builds terms while the parser runs. Each method is named after a rule of the grammar."""

    def text(self, *parts: Token | tuple[PrologTerm, int]) -> list[tuple[PrologTerm | str, int]]:
        return [(str(p), p.start_pos or 0) if isinstance(p, Token) else p for p in parts]

    def sentence(self, term: PrologTerm, end: Token) -> tuple[PrologTerm, int]:
        """A rule stands where its head does, and a number or a variable at its full stop."""
        first = term
        while isinstance(first, Structure) and first.name == ":-" and len(first.arguments) == 2:
            first = first.arguments[0]
        return term, getattr(first, "position", end.start_pos or 0)

    def compound(self, name: Token, arguments: tuple[PrologTerm, ...] = ()) -> Structure:
        if name[0].isupper():
            raise PrologSyntaxError(f"{name} is a variable, and can't be a name", name.start_pos)
        spelled = _unquoted(name) if name[0] == "'" else str(name)
        return Structure(spelled, arguments, name.start_pos or 0)

    def atom(self, name: Token) -> Structure | PrologVariable:
        """The grammar knows only ASCII's capitals, but any capital starts a variable."""
        return self.variable(name) if name[0].isupper() else self.compound(name)

    def infix(self, left: PrologTerm, operator: Token, right: PrologTerm) -> Structure:
        return self.compound(operator, (left, right))

    def prefix(self, operator: Token, operand: PrologTerm) -> Structure:
        return self.compound(operator, (operand,))

    def braces(self, brace: Token, inside: PrologTerm | None) -> Structure:
        return Structure("{}", () if inside is None else (inside,), brace.start_pos or 0)

    def arguments(self, *parts: PrologTerm) -> tuple[PrologTerm, ...]:
        return parts[::2]  # without the commas between them

    def items(
        self, bracket: Token, items: tuple[PrologTerm, ...] | None, tail: PrologTerm | None
    ) -> PrologList:
        if items and isinstance(tail, PrologList):
            items = items + tail.items
            tail = tail.tail
        return PrologList(items or (), tail, bracket.start_pos or 0)

    def variable(self, token: Token) -> PrologVariable:
        return PrologVariable(str(token))

    def string(self, token: Token) -> PrologString:
        return PrologString(_unquoted(token))

    def codes(self, token: Token) -> PrologList:
        return self.items(token, tuple(map(ord, _unquoted(token))), None)

    def character(self, token: Token) -> int:
        """`0'a` is the code of the quoted text `'a'`."""
        return ord(_unquoted(token.update(value=token[1:] + "'")))

    def number(self, token: Token) -> int | float:
        """Besides decimals there are `0xff`, `0o17`, `0b11`, `16'ff` and `1_000`."""
        base, _, digits = token.lstrip("-").rpartition("'")
        try:
            if base or digits[:2] in ("0x", "0o", "0b"):
                return int(digits, int(base or 0)) * (-1 if token[0] == "-" else 1)
            if digits.replace("_", "").isdigit():
                return int(token)
            if math.isfinite(number := float(token)):
                return number
        except ValueError:
            pass
        raise PrologSyntaxError("this number can't be read", token.start_pos)


def _unquoted(token: Token) -> str:
    """Return quoted text without its quotes, and with each escape replaced by its character."""
    quote = token[0]

    def character(found: re.Match[str]) -> str:
        if found["hex"] or found["unicode"]:
            return chr(int(found["hex"] or found["unicode"][1:], 16))
        if found["octal"]:
            return chr(int(found["octal"], 8))
        return quote if found["letter"] is None else _ESCAPES[found["letter"]]

    try:
        return re.sub(f"{quote}{quote}|{_ESCAPE}", character, token[1:-1])
    except (ValueError, LookupError, OverflowError):
        raise PrologSyntaxError("this text has an unknown escape", token.start_pos) from None


@cache
def _parser() -> Lark:
    return shipped_parser("prolog.lark", start="text", transformer=_TermBuilder())
