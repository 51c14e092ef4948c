"""A watch on grounding, which nothing but an observer can stop."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import clingo

_BATCH = 1000


class RuleCounter(clingo.Observer):
    """Tells `counted` about each thousand ground rules. It may raise to end the grounding."""

    def __init__(self, counted: Callable[[int], object]) -> None:
        self._counted, self._rules = counted, 0

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._rules += 1
        if self._rules % _BATCH == 0:
            self._counted(_BATCH)
