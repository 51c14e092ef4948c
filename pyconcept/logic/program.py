"""A set of relational rules."""

from __future__ import annotations

from dataclasses import dataclass

from pyconcept.logic.clause import Clause


@dataclass(frozen=True, repr=False)
class Program:
    """The model that is printed, saved and applied."""

    rules: tuple[Clause, ...]
    notes: tuple[str, ...] = ()
