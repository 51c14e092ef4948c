"""Sequential covering: learn one rule, remove the rows that it settles, and go on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


def sequential_covering(rows: int, learn: Callable[[int], tuple[T, int] | None]) -> Iterator[T]:
    """The rules in order. `learn` gives a rule for the rows left, with the rows that it settles."""
    while rows and (learned := learn(rows)) is not None:
        rule, settled = learned
        yield rule
        rows ^= rows & settled
