"""What the searches for a program share: the best one so far, and turns."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Row

# A search pauses by yielding, and returns whether it proved that it has nothing cheaper to offer.
PausingSearch = Generator[None, None, bool]

UNBOUNDED = 1 << 30
HOPES = (14, 42)
_FIRST_LEVEL = 4
_TURN = 20_000


class Incumbent:
    """Searches look only for programs that cost less than `cost`."""

    def __init__(
        self,
        cost: int = UNBOUNDED,
        improved: Callable[[Sequence[Clause], int], object] | None = None,
    ) -> None:
        self.cost = cost
        self.rules: Sequence[Clause] | None = None
        self.derived: Sequence[int] = ()  # each rule's examples, if clingo has evaluated them
        self.uncovered: Sequence[Row] = ()  # the positives for which no rule has been found
        self.rivals: Iterable[Clause] = ()  # rules among which the program was selected
        self.none_up_to = 0  # no program costs so many literals or fewer
        self._improved = improved

    def offer(self, rules: Sequence[Clause], cost: int, derived: Sequence[int] = ()) -> None:
        if cost < self.cost:
            if self._improved:
                self._improved(rules, cost)
            self.rules, self.cost, self.derived = rules, cost, derived


class Track:
    """Passes of rising level that look only for rules fit for a program of size `hope`."""

    def __init__(self, hope: int = UNBOUNDED) -> None:
        self.hope, self.level, self.open = hope, _FIRST_LEVEL, True
        self.spent = self._last = 0
        self.limit: Callable[[int], int] | None = None

    def advance(self, steps: int, settled: bool) -> None:
        """A level that cost little more than the last is a sign that few bodies are left."""
        self.level += 3 if settled and steps < 2 * self._last else 1
        self.spent += steps
        self._last = steps


def at_most(
    steps: float, search: PausingSearch, effort: Effort
) -> Generator[None, None, bool | None]:
    """Run a search until it ends, or has had so many steps of its own; then the result is None."""
    try:
        while steps > 0:
            start = effort.spent
            next(search)
            steps -= effort.spent - start
            yield
    except StopIteration as end:
        return bool(end.value)
    return None


def in_turns(searches: Iterable[PausingSearch], effort: Effort) -> PausingSearch:
    """Run searches side by side, always the one that has had the fewest steps."""
    spent = dict.fromkeys(searches, 0)
    proved = True
    while spent:
        search = min(spent, key=spent.__getitem__)
        start = effort.spent
        try:
            while effort.spent < start + _TURN:
                next(search)
            spent[search] += effort.spent - start
        except StopIteration as end:
            proved &= end.value
            del spent[search]
        yield
    return proved
