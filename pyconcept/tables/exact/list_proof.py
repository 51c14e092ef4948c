"""The rule list with the least mistakes plus a price for each rule, or a bound on it.

A beam search sets the bar. Then lists of one rule, two rules and so on are searched in full
(iterative deepening), until the price of the rules alone reaches the best list's cost.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from math import ceil, floor

import numpy as np

from pyconcept.core.effort import Effort
from pyconcept.search.parallel import silent, spread, workers
from pyconcept.tables.exact.list_search import FoundList, ListSearch
from pyconcept.tables.exact.term_matrix import STEPS_A_SECOND, TermMatrix

MAX_STEPS = 30 * STEPS_A_SECOND  # as estimated; a longer proof needs a time limit
_OVERRUN = 8  # how many times too low, or too high, an estimate may be
_NARROW, _WIDE = 4, 100  # beams, before the proof and when it can't be finished
_BISECTIONS = 4  # to find the highest lower bound that can be proved


class ListProof:
    """A search that holds, at any moment, the best list so far and a proved lower bound.

    `price`, `cost` and `bound` are in the matrix's weights. Ties go to fewer rules.
    """

    def __init__(
        self,
        matrix: TermMatrix,
        price: Fraction,
        max_rules: int | None,
        effort: Effort,
        jobs: int | None = None,
        progress: Callable[[str], object] = silent,
        one_sided: bool = False,
    ) -> None:
        self.matrix, self.price, self.jobs, self.progress = matrix, price, jobs, progress
        self.max_rules = len(matrix.masses) if max_rules is None else max_rules
        self.effort = effort.allowing(MAX_STEPS * _OVERRUN)
        # A rule that gets no more right than its price is better left out.
        self.search = ListSearch(matrix, floor(price) + 1, self.effort, one_sided)
        self.best = self.search.no_rules
        self.searched = 0  # no list of up to so many rules is better
        self._floor = Fraction(0)  # nor does any cost less than this, if it is below `cost`
        self._planned = 0  # estimated steps, which unlike real ones don't depend on the jobs

    def _cost(self, found: FoundList) -> Fraction:
        return self.search.forced + found.mistakes + self.price * len(found.terms)

    @property
    def cost(self) -> Fraction:
        return self._cost(self.best)

    @property
    def bound(self) -> Fraction:
        if self.searched >= self.max_rules:
            return self.cost
        longer = self.search.forced + self.price * (self.searched + 1)
        return min(self.cost, max(longer, self._floor))

    def _bar(self, length: int, target: Fraction) -> int:
        """The most mistakes with which so many rules cost less than a target, or win a tie."""
        spare = min(target, self.cost) - self.search.forced - self.price * length
        ties_win = target >= self.cost and length < len(self.best.terms)
        return floor(spare) if ties_win else ceil(spare) - 1

    def _lengths(self, target: Fraction) -> Iterator[tuple[int, int]]:
        """The lengths that are left, each with its bar. Search each before taking the next."""
        for length in count(self.searched + 1):
            if length > self.max_rules or (bar := self._bar(length, target)) < 0:
                return
            yield length, bar
            if self.search.deepest < length - 2:
                return  # the bar only falls, so longer lists die out as early

    def run(self) -> None:
        self._beam(_NARROW)
        for length, bar in self._lengths(self.cost):
            steps = self.search.estimate(length, bar)
            if steps > self._affordable(_OVERRUN):
                self._beam(_WIDE)
                self._raise_bound()
                return
            self._planned += steps
            self._search(length, bar, shared=steps > STEPS_A_SECOND)
            self.searched = length
        self.searched = self.max_rules

    def _affordable(self, hope: float) -> float:
        seconds = self.effort.seconds_left()
        if seconds is None:
            return MAX_STEPS - self._planned
        return seconds * STEPS_A_SECOND * hope * workers(self.jobs)

    def _beam(self, width: int) -> None:
        for found in self.search.beam(width) if self.max_rules else ():
            if self._cost(found) < self.cost:
                self.best = found
            self.search.bar = self._bar(len(found.terms) + 1, self.cost)
            if self.search.bar < 0 or len(found.terms) >= self.max_rules:
                break

    def _search(self, length: int, bar: int, *, shared: bool) -> None:
        total = int(self.matrix.masses.sum())
        self.progress(
            f"Searching lists of {length} rules; the best costs {float(self.cost / total):.6f}, "
            f"and none under {float(self.bound / total):.6f}"
        )
        before, parts = self.best, workers(self.jobs) if shared else 1
        if parts == 1:
            for self.best in self.search.improvements(length, bar):  # noqa: B020
                pass
        else:
            rules = self.search.least_right, self.search.one_sided
            common = (self.matrix, *rules, length, bar, self.effort.seconds_left())
            tasks = [(*common, slice(k, None, parts)) for k in range(parts)]
            results = list(spread(_search_apart, tasks, self.jobs))
            self.best = min((found for found, _ in results if found), default=before)
            self.search.deepest = max(deepest for _, deepest in results)
        if shared and self.best is not before:
            # Which of several equal lists comes first must not depend on the jobs.
            self.best = next(self.search.improvements(length, self.best.mistakes))

    def _raise_bound(self) -> None:
        """Prove what can be afforded: a lower target prunes more."""
        low, high, affordable = self.bound, self.cost, self._affordable(1) / 3
        for _ in range(_BISECTIONS):
            middle, steps = (low + high) / 2, 0
            for length, bar in self._lengths(middle):
                if (steps := steps + self.search.estimate(length, bar)) > affordable:
                    break
            low, high = (low, middle) if steps > affordable else (middle, high)
        for length, bar in self._lengths(low):
            self._search(length, bar, shared=True)
        self._floor = low

    def classes(self) -> list[int]:
        """The class of each rule of the best list, and last that of the default."""
        if self.search.one_sided and self.best.terms:
            return [*[1] * len(self.best.terms), 0]
        left, classes = self.matrix.everything(), []
        for bits in (*self.matrix.bits[list(self.best.terms)], left[0]):
            classes.append(int(np.argmax(self.matrix.totals(left & bits, self.matrix.masses))))
            left = left & ~bits
        return classes


def _search_apart(
    matrix: TermMatrix,
    least_right: int,
    one_sided: bool,
    length: int,
    bar: int,
    seconds: float | None,
    part: slice,
) -> tuple[FoundList | None, int]:
    search = ListSearch(
        matrix, least_right, Effort(seconds).allowing(MAX_STEPS * _OVERRUN), one_sided
    )
    return min(search.improvements(length, bar, part), default=None), search.deepest
