"""The budget of a search: counted steps by default, or the clock if the user gives a time limit.

Steps make a run repeatable, since the same input then gives the same output on any machine. Every
search counts in the same unit: one step is about 0.1 microseconds of one core's work, such as
looking up one tuple. A search calls `Effort.spend` as it goes, and that raises `LimitError` when
the budget is used up. `keeping` then lets it return the best answer that it has.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from time import monotonic

from pyconcept.errors import InputError, Interrupted, LimitError, option

STEPS_PER_SECOND = 10**7  # about, on one core


class OutOfTime(LimitError):
    """The user's time limit has passed."""

    def __init__(self, *_: object) -> None:
        super().__init__("the time limit was reached", f"Give a longer {option('time_limit')}.")


class TooWide(LimitError):
    """A join would produce more bindings than fit in memory."""

    def __init__(self, *_: object) -> None:
        super().__init__("a rule has too many bindings", f"Lower {option('max_variables')}.")


def tightest(*limits: int | None) -> int | None:
    """Return the least of the limits that are set, or None if none is."""
    return min((limit for limit in limits if limit is not None), default=None)


def out_of_steps() -> LimitError:
    """Return the error for a search that has used up its steps."""
    return LimitError("the search ran out of steps", f"Give it longer with {option('time_limit')}.")


class Effort:
    """The budget of one search: a deadline, a number of steps, both or neither."""

    def __init__(self, time_limit: float | None = None) -> None:
        given: object = time_limit
        if given is not None and not (isinstance(given, Real) and float(given) >= 0):
            raise InputError(f"the time limit is {time_limit!r}", "Give a number of seconds.")
        self.deadline: float | None = None if time_limit is None else monotonic() + time_limit
        self.limit: int | None = None  # on `spent`
        self.spent = 0

    @staticmethod
    def of(time_limit: float | Effort | None) -> Effort:
        """Return a new budget for a number of seconds, or else the budget that was given."""
        return time_limit if isinstance(time_limit, Effort) else Effort(time_limit)

    def allowing(self, steps: int) -> Effort:
        """Return a budget of so many steps, or of this one's time if it has a deadline."""
        part = Effort()
        part.deadline, part.limit = self.deadline, self.steps(steps)
        return part

    def capped(self, steps: int) -> Effort:
        """Return a budget for a side search, which has so many steps even with a deadline."""
        part = self.allowing(steps)
        part.limit = steps
        return part

    def spend(self, steps: int) -> None:
        """Count steps, and raise `LimitError` when they or the user's time run out."""
        self.spent += steps
        if self.deadline is not None:
            self.check()
        if self.limit is not None and self.spent > self.limit:
            raise out_of_steps()

    def steps(self, default: int) -> int | None:
        """Return the given number of steps, or None if a deadline replaces the count of steps."""
        return default if self.deadline is None else None

    def seconds_left(self) -> float | None:
        """Return the time until the deadline, or None if there is none."""
        return None if self.deadline is None else max(0.0, self.deadline - monotonic())

    def share(self, parts: int) -> float | None:
        """Return an equal part of the seconds that are left, or None if there is no deadline."""
        seconds = self.seconds_left()
        return None if seconds is None else seconds / parts

    def end(self) -> None:
        """Move the deadline to now, so that the search stops at its next check."""
        self.deadline = monotonic()

    def check(self) -> None:
        """Raise `OutOfTime` once the clock has run out. Call it in every long loop."""
        if self.deadline is not None and monotonic() >= self.deadline:
            raise OutOfTime


@contextmanager
def keeping(best: Callable[[], object], found: Callable[[], bool] | None = None) -> Iterator[None]:
    """Run a search so that stopping early does not lose its best answer.

    If the budget runs out and `best()` gives an answer, the `with` block simply ends; without an
    answer the `LimitError` is raised. Pass `found` if there is a cheaper way to tell whether there
    is one. On Ctrl-C, `Interrupted` is raised with `best()` in it.
    """
    try:
        yield
    except LimitError:
        if not (found() if found else best() is not None):
            raise
    except KeyboardInterrupt:
        raise Interrupted(best()) from None
