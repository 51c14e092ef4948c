"""An attribute: a name, a kind and a domain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pyconcept.errors import InputError, did_you_mean, listing
from pyconcept.model.text import (
    MISSING_NUMBERS,
    Value,
    fold,
    plain,
    show,
    show_name,
    tidy,
    to_number,
)

Kind = Literal["nominal", "order", "taxonomy", "range", "number"]


@dataclass(frozen=True)
class Attribute:
    """A column's meaning. It prints as its declaration."""

    name: str
    kind: Kind = "nominal"
    values: tuple[str, ...] = ()  # an order from least to greatest; a taxonomy in preorder
    parents: tuple[int, ...] = ()  # taxonomy: the index of each node's parent, or -1
    low: int = 0  # range
    high: int = 0
    declared: bool = field(default=False, compare=False)  # a declared domain refuses new values

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def numeric(self) -> bool:
        return self.kind in ("range", "number")

    @property
    def ordered(self) -> bool:
        return self.kind in ("order", "range", "number")

    @cached_property
    def index(self) -> dict[Value, int]:
        """Each listed value's position."""
        return {value: position for position, value in enumerate(self.values)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(value): value for value in reversed(self.values)}

    def rank(self, value: Value) -> float | None:
        """What an ordered value compares by; None for a value outside a declared order."""
        if self.kind == "order":
            return self.index.get(value)
        return None if isinstance(value, str) else value

    def lineage(self, value: Value) -> Iterator[Value]:
        """The value, then the taxonomy nodes above it."""
        yield value
        position = self.index.get(value, -1) if self.parents else -1
        while position >= 0 and (position := self.parents[position]) >= 0:
            yield self.values[position]

    @cached_property
    def _by_number(self) -> dict[int | float, str]:
        return {n: value for value in self.values if (n := _typed_number(value)) is not None}

    def spell_typed(self, text: str) -> str:
        """A typed number has no spelling of its own: 1 is the value "01" or "True"; True is 1."""
        if text in self.index or (number := _typed_number(text)) is None:
            return text
        return plain(number) if self.numeric else self._by_number.get(number, text)

    def read(self, cell: object, *, strict: bool = False) -> Value | None:
        """The value that a cell means here, or None when it is missing.

        A value outside the domain stays as typed, unless `strict` and the domain is declared.
        """
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return None
        text = tidy(plain(cell) if isinstance(cell, float) else str(cell))
        if not isinstance(cell, str):
            text = self.spell_typed(text)
        if text in self.index:
            return text
        if text in ("", "?") or (self.numeric and text.lower() in MISSING_NUMBERS):
            return None
        if self.numeric:
            return self._read_number(text, strict)
        known = self._spellings.get(fold(text))
        if known is None and strict and self.declared:
            raise InputError(
                f'"{text}" is not a value of {self.name}',
                f"{did_you_mean(text, self.values)}{self.name} has: {listing(self.values)}.",
            )
        return text if known is None else known

    def _read_number(self, text: str, strict: bool) -> Value:
        number = to_number(text)
        if number is None:
            raise InputError(
                f'"{text}" is not a number, and {self.name} holds numbers',
                "Correct it, or write ? for a missing value.",
            )
        fits = isinstance(number, int) and self.low <= number <= self.high
        if strict and self.kind == "range" and not fits:
            raise InputError(
                f"{text} is not a value of {self.name}",
                f"{self.name} holds the whole numbers {self.low}..{self.high}.",
            )
        return number

    def domain(self) -> str:
        """The part of the declaration after the colon."""
        if self.kind == "number":
            return "number"
        if self.kind == "range":
            return f"{self.low}..{self.high}"
        if self.kind == "taxonomy":
            children: dict[int, list[int]] = {}
            for node, parent in enumerate(self.parents):
                children.setdefault(parent, []).append(node)
            return self._branches(children, -1)
        if len(self.values) == 1:
            return show_name(self.values[0])
        return (" < " if self.kind == "order" else ", ").join(map(show, self.values)) or "text"

    def _branches(self, children: dict[int, list[int]], parent: int) -> str:
        return ", ".join(
            show(self.values[node])
            + (f"({self._branches(children, node)})" if node in children else "")
            for node in children[parent]
        )

    def __str__(self) -> str:
        return f"attribute {show_name(self.name)}: {self.domain()}"


def _typed_number(text: str) -> int | float | None:
    return {"false": 0, "true": 1}.get(text.lower(), to_number(text))
