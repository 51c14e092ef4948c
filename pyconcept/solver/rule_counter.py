"""Stopping a grounding that grows too large or takes too long.

clingo's grounder can't be interrupted. It does report each ground rule to an observer, and an
exception that the observer raises ends the grounding.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import clingo

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Place

BATCH = 1000  # ground rules between two calls; raising it delays a stop


class RuleCounter(clingo.Observer):
    """An observer that calls `counted` after every thousand ground rules."""

    def __init__(self, counted: Callable[[int], object]) -> None:
        self._counted, self._rules = counted, 0

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        """Count a rule. clingo calls this as it grounds."""
        self._rules += 1
        if self._rules % BATCH == 0:
            self._counted(BATCH)


def size_guard(what: str, most: int, effort: Effort, place: Place | None = None) -> RuleCounter:
    """Return an observer that ends the grounding at the time limit, or after `most` rules."""
    rules = 0

    def counted(more: int) -> None:
        nonlocal rules
        effort.check()
        if (rules := rules + more) > most:
            suggestion = "Look for a rule that counts without end, or that joins too many atoms."
            raise InputError(f"{what} grounds to more than {most:,} rules", suggestion, place)

    return RuleCounter(counted)
