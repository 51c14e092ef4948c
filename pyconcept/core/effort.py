"""How long a search may go on: counted steps by default, a clock on request."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from time import monotonic

from pyconcept.errors import InputError, Interrupted, LimitError, option


class OutOfTime(LimitError):
    """The user's time limit has passed."""

    def __init__(self, *_: object) -> None:
        super().__init__("the time limit was reached", f"Give a longer {option('time_limit')}.")


class TooWide(LimitError):
    """A join would not fit in memory."""

    def __init__(self, *_: object) -> None:
        super().__init__("a rule has too many bindings", f"Lower {option('max_variables')}.")


def tightest(*limits: int | None) -> int | None:
    """The least of the limits that are set."""
    return min((limit for limit in limits if limit is not None), default=None)


def out_of_steps() -> LimitError:
    return LimitError("the search ran out of steps", f"Give it longer with {option('time_limit')}.")


class Effort:
    """One run's budget. Steps make the same input give the same output on any machine."""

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
        """A budget of so many steps for one search, unless this one's clock replaces them."""
        part = Effort()
        part.deadline, part.limit = self.deadline, self.steps(steps)
        return part

    def capped(self, steps: int) -> Effort:
        """A budget for a side search, which ends after so many steps even under a clock."""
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
        """The budget for a search, or None when the clock replaces it."""
        return default if self.deadline is None else None

    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0.0, self.deadline - monotonic())

    def share(self, parts: int) -> float | None:
        """An equal part of the seconds that are left, under a time limit."""
        seconds = self.seconds_left()
        return None if seconds is None else seconds / parts

    def end(self) -> None:
        """Let the clock run out now."""
        self.deadline = monotonic()

    def check(self) -> None:
        """Raise `OutOfTime` once the clock has run out. Call it in every long loop."""
        if self.deadline is not None and monotonic() >= self.deadline:
            raise OutOfTime


@contextmanager
def keeping(best: Callable[[], object], found: Callable[[], bool] | None = None) -> Iterator[None]:
    """Run a search that can stop early.

    At a limit the block just ends, unless `best()` is None; `found` may tell that at less cost.
    Ctrl-C carries `best()` out.
    """
    try:
        yield
    except LimitError:
        if not (found() if found else best() is not None):
            raise
    except KeyboardInterrupt:
        raise Interrupted(best()) from None
