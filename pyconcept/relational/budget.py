"""The steps that one relational search may take."""

from __future__ import annotations

from pyconcept.effort import Effort, out_of_steps

# A step is about the work of looking up one row of a table.
STEPS = 130_000_000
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

    def conflicts(self, wanted: int) -> int:
        """Pay in advance for a solver call that didn't end within a few conflicts."""
        self.spend(wanted * _PER_CONFLICT)
        return wanted
