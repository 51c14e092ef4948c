"""The steps that one relational search may take."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from pyconcept.effort import Effort, out_of_steps

# A step is about the work of looking up one row of a table.
STEPS = 60_000_000
_PER_CONFLICT = 400


class Budget:
    """Counts steps, and raises `LimitError` when they or the user's time run out."""

    def __init__(self, effort: Effort, steps: int = STEPS) -> None:
        self.effort = effort
        self.limit = effort.steps(steps)
        self.spent = 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.limit is None:
            self.effort.check()
        elif self.spent > self.limit:
            raise out_of_steps()

    def conflicts(self, conflicts: int, size: int) -> None:
        """Pay for a solver call that ran out of conflicts, each dearer in a larger problem."""
        self.spend(conflicts * (_PER_CONFLICT + 3 * size))


@contextmanager
def rare_collections() -> Iterator[None]:
    """A search keeps most of what it makes, so looking for garbage often only costs time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
