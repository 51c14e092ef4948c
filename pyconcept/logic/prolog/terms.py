"""Prolog's terms, as plain objects. A number is an `int` or a `float`."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from pyconcept.errors import InputError, printable

MAX_NESTING = 20


class Structure(NamedTuple):
    """A compound term, or with no arguments an atom. `X is 1` is the structure `is(X, 1)`."""

    name: str
    arguments: tuple[PrologTerm, ...] = ()
    position: int = 0  # of its name in the text


class PrologList(NamedTuple):
    """`[a, b]`, or with a tail `[a, b | T]`."""

    items: tuple[PrologTerm, ...]
    tail: PrologTerm | None = None
    position: int = 0


class PrologVariable(NamedTuple):
    name: str


class PrologString(NamedTuple):
    text: str


PrologTerm: TypeAlias = Structure | PrologList | PrologVariable | PrologString | int | float


def conjuncts(term: PrologTerm) -> list[PrologTerm]:
    """The terms that commas join, in order, however they are bracketed."""
    found, waiting = [], [term]
    while waiting:
        match waiting.pop():
            case Structure(",", (left, right)):
                waiting += [right, left]
            case other:
                found.append(other)
    return found


def written(term: PrologTerm, depth: int = 0) -> str:
    """The one spelling of a ground term: with no operator or space, and quotes where needed."""
    if depth > MAX_NESTING:
        raise InputError(f"terms nest deeper than {MAX_NESTING}", "Use a flat name.")
    match term:
        case Structure(name, arguments):
            bare = name.isascii() and name.isidentifier() and name[0].islower()
            inside = ",".join([written(argument, depth + 1) for argument in arguments])
            return (name if bare else _quoted(name, "'")) + (f"({inside})" if arguments else "")
        case PrologList(items, tail):
            rest = "" if tail is None else f"|{written(tail, depth + 1)}"
            return f"[{','.join([written(item, depth + 1) for item in items])}{rest}]"
        case PrologString(text):
            return _quoted(text, '"')
        case PrologVariable(name):
            mend = "A nested term is read as one constant, so it can hold no variable."
            raise InputError(f"{name} inside a term is not Datalog", mend)
    digits = repr(term)
    return digits if "." in digits else digits.replace("e", ".0e")  # a float needs its point


def _quoted(text: str, quote: str) -> str:
    return quote + printable(text.replace("\\", "\\\\").replace(quote, f"\\{quote}")) + quote
