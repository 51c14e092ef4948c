"""Prolog's terms, as plain objects. A number is an `int` or a `float`."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias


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
