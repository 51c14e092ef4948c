"""Prolog text as terms, by grammars/prolog.lark."""

from __future__ import annotations

import math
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

_ESCAPES = dict(zip("abefnrstv\\'\"`", "\a\b\x1b\f\n\r \t\v\\'\"`", strict=True)) | {"\n": ""}


class PrologSyntaxError(ValueError):
    def __init__(self, cause: str, position: int | None) -> None:
        super().__init__(cause)
        self.position = position or 0


def parse_prolog(text: str) -> list[tuple[PrologTerm | str, int]]:
    """Each clause, or the text of each run of plain facts, with its position."""
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise PrologSyntaxError("this statement has no full stop", token.start_pos) from None
        found = (token or text[error.pos_in_stream or 0]).splitlines()[0][:20]
        raise PrologSyntaxError(f"{found} can't stand here", error.pos_in_stream) from None


@v_args(inline=True)
class _Terms(Transformer[Token, PrologTerm]):
    def text(self, *parts: Token | tuple[PrologTerm, int]) -> list[tuple[PrologTerm | str, int]]:
        return [(str(p), p.start_pos or 0) if isinstance(p, Token) else p for p in parts]

    def sentence(self, term: PrologTerm, end: Token) -> tuple[PrologTerm, int]:
        first = term
        while isinstance(first, Structure) and first.name == ":-" and first.arguments[1:]:
            first = first.arguments[0]
        return term, getattr(first, "position", end.start_pos or 0)

    def compound(self, name: Token, arguments: tuple[PrologTerm, ...] = ()) -> Structure:
        spelled = _unquoted(name) if name[0] == "'" else str(name)
        return Structure(spelled, arguments, name.start_pos or 0)

    atom = compound

    def infix(self, left: PrologTerm, operator: Token, right: PrologTerm) -> Structure:
        return self.compound(operator, (left, right))

    def prefix(self, operator: Token, operand: PrologTerm) -> Structure:
        return self.compound(operator, (operand,))

    def braces(self, brace: Token, inside: PrologTerm | None) -> Structure:
        return Structure("{}", () if inside is None else (inside,), brace.start_pos or 0)

    def arguments(self, *parts: PrologTerm) -> tuple[PrologTerm, ...]:
        return parts[::2]

    def items(
        self, bracket: Token, items: tuple[PrologTerm, ...] | None, tail: PrologTerm | None
    ) -> PrologList:
        if items and isinstance(tail, PrologList):
            items, tail = items + tail.items, tail.tail
        return PrologList(items or (), tail, bracket.start_pos or 0)

    def variable(self, token: Token) -> PrologVariable:
        return PrologVariable(str(token))

    def string(self, token: Token) -> PrologString:
        return PrologString(_unquoted(token))

    def codes(self, token: Token) -> PrologList:
        return self.items(token, tuple(map(ord, _unquoted(token))), None)

    def character(self, token: Token) -> int:
        return ord(_unquoted(token.update(value=token[1:] + "'")))

    def number(self, token: Token) -> int | float:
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
    """Quoted text without its quotes, and with each escape as the character that it stands for."""
    quote, inside, read = token[0], token[1:-1], []
    at = 0
    try:
        while at < len(inside):
            letter, start = inside[at], at + 1
            at += 2 if letter in (quote, "\\") else 1
            if letter != "\\":
                read.append(letter)
            elif (kind := inside[start]) in "uU":
                at += 4 if kind == "u" else 8
                read.append(chr(int(inside[start + 1 : at], 16)))
            elif kind in "x01234567":
                digits = "0123456789abcdefABCDEF" if kind == "x" else "01234567"
                at = len(inside) - len(inside[at:].lstrip(digits))
                read.append(chr(int("0" + inside[start:at], 16 if kind == "x" else 8)))
                at += inside.startswith("\\", at)
            else:
                read.append(_ESCAPES[kind])
    except (ValueError, LookupError, OverflowError):
        raise PrologSyntaxError("this text has an unknown escape", token.start_pos) from None
    return "".join(read)


@cache
def _parser() -> Lark:
    return shipped_parser("prolog.lark", start="text", transformer=_Terms())
