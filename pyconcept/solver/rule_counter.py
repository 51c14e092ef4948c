"""A watch on grounding, which nothing but an observer can stop."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import clingo

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Place

BATCH = 1000


class RuleCounter(clingo.Observer):
    """Tells `counted` about each thousand ground rules. It may raise to end the grounding."""

    def __init__(self, counted: Callable[[int], object]) -> None:
        self._counted, self._rules = counted, 0

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._rules += 1
        if self._rules % BATCH == 0:
            self._counted(BATCH)


def size_guard(what: str, most: int, effort: Effort, place: Place | None = None) -> RuleCounter:
    """A counter that ends the grounding at the time limit, or past `most` rules."""
    rules = 0

    def counted(more: int) -> None:
        nonlocal rules
        effort.check()
        if (rules := rules + more) > most:
            mend = "Look for a rule that counts without end, or that joins too many atoms."
            raise InputError(f"{what} grounds to more than {most:,} rules", mend, place)

    return RuleCounter(counted)
