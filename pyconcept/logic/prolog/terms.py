"""Prolog's terms as plain Python objects, and their canonical text.

`parser.py` makes these from text. A number is an `int` or a `float`. Tasks hold no terms, but only
their canonical text: see `pyconcept/logic/constants.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from pyconcept.errors import InputError, printable

MAX_NESTING = 20  # levels in a constant; the functions that walk one are recursive


class Structure(NamedTuple):
    """A compound term, or with no arguments an atom. `X is 1` is the structure `is(X, 1)`."""

    name: str
    arguments: tuple[PrologTerm, ...] = ()
    position: int = 0  # of its name in the text


class PrologList(NamedTuple):
    """A list such as `[a, b]`, or with a tail, `[a, b | T]`."""

    items: tuple[PrologTerm, ...]
    tail: PrologTerm | None = None
    position: int = 0  # of its opening bracket in the text


class PrologVariable(NamedTuple):
    """A variable. Each one that is named `_` differs from all others."""

    name: str


class PrologString(NamedTuple):
    """Text in double quotes, which in SWI-Prolog is neither an atom nor a list."""

    text: str


PrologTerm: TypeAlias = Structure | PrologList | PrologVariable | PrologString | int | float


class NestedTooDeeply(InputError):
    """A term has more than `MAX_NESTING` levels."""


def conjuncts(term: PrologTerm) -> list[PrologTerm]:
    """Return the goals that commas join in a `term`, in order, however they are bracketed."""
    found, waiting = [], [term]
    while waiting:
        match waiting.pop():
            case Structure(",", (left, right)):
                waiting += [right, left]
            case other:
                found.append(other)
    return found


def subterms(term: PrologTerm) -> Iterator[PrologTerm]:
    """Yield a `term` and all the terms inside it, however deeply it is nested."""
    waiting = [term]
    while waiting:
        yield (part := waiting.pop())
        match part:
            case Structure(_, inside) | PrologList(inside, None):
                waiting += reversed(inside)
            case PrologList(items, tail) if tail is not None:
                waiting += [tail, *reversed(items)]


def written(term: PrologTerm, depth: int = 0) -> str:
    """Return the canonical text of a ground term: no operators, no spaces, and quotes if needed.

    Parameters
    ----------
    term
        The term. A variable in it raises `InputError`.
    depth
        How many levels lie above it.
    """
    if depth > MAX_NESTING:
        raise NestedTooDeeply(f"terms nest deeper than {MAX_NESTING}", "Use a flat name.")
    match term:
        case Structure(name, arguments):
            is_bare = name.isascii() and name.isidentifier() and name[0].islower()
            inside = ",".join([written(argument, depth + 1) for argument in arguments])
            return (name if is_bare else _quoted(name, "'")) + (f"({inside})" if arguments else "")
        case PrologList(items, tail):
            rest = "" if tail is None else f"|{written(tail, depth + 1)}"
            return f"[{','.join([written(item, depth + 1) for item in items])}{rest}]"
        case PrologString(text):
            return _quoted(text, '"')
        case PrologVariable(name):
            suggestion = "A nested term is read as one constant, so it can hold no variable."
            raise InputError(f"{name} inside a term is not Datalog", suggestion)
    digits = repr(term)
    return digits if "." in digits else digits.replace("e", ".0e")  # a float needs its point


def _quoted(text: str, quote: str) -> str:
    return quote + printable(text.replace("\\", "\\\\").replace(quote, f"\\{quote}")) + quote
