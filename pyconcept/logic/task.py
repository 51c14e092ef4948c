"""A relational learning problem."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Task:
    """Facts, examples and bias."""

    notes: tuple[str, ...] = ()
