"""Iterative deepening for the rule list of least cost: its mistakes plus a penalty for each rule.

A beam search finds a good list first. Then lists of one rule, of two rules and so on are searched
in full by `list_branch_and_bound.py`, until the penalties alone reach the best list's cost. The
work for each length is estimated beforehand. If it is too much, the rest of the budget goes to a
wider beam and to proving as high a lower bound as it can afford.

For example, say that the penalty is 6 and the best list so far costs 20. A list of two rules then
has to make fewer than 8 mistakes, and no list of four rules can win.

The search sees only a `TermMatrix`. Its *terms* are the candidate rule bodies, and its *groups* are
rows that no term tells apart. If a group has rows of several classes, some mistakes are *forced* on
every list. A *prefix* is the first rules of a list.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from math import ceil, floor

from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.core.text import counted
from pyconcept.search.parallel import silent, spread, workers
from pyconcept.search.term_matrix import TermMatrix
from pyconcept.tables.exact.list_branch_and_bound import FoundList, ListSearch, ListTuning

TUNING = ListTuning()
_BOUND_SHARE = 1 / 3  # of the remaining budget that is planned for a lower bound


@dataclass(frozen=True)
class ListProblem:
    """The lists to choose from, and what a rule costs. It is all that a worker needs."""

    matrix: TermMatrix
    penalty: Fraction  # for each rule, in the matrix's weights
    max_rules: int | None = None
    one_sided: bool = False  # see `ListSearch`
    tuning: ListTuning = field(default_factory=lambda: TUNING)

    def budget(self, effort: Effort) -> Effort:
        """Return the budget for real steps, which leaves room for estimates that were too low."""
        return effort.allowing(self.tuning.max_steps * self.tuning.estimate_error)

    def search(self, effort: Effort) -> ListSearch:
        """Return a new branch and bound over these lists."""
        # A rule that classifies no more weight correctly than its penalty is better left out.
        min_correct = floor(self.penalty) + 1
        return ListSearch(self.matrix, min_correct, self.one_sided, effort, self.tuning)

    def search_part(
        self, length: int, max_mistakes: int, seconds: float | None, part: slice
    ) -> tuple[FoundList | None, int]:
        """Run one worker's part of a search. Return its best list, and its longest prefix."""
        search = self.search(self.budget(Effort(seconds)))
        return min(search.improvements(length, max_mistakes, part), default=None), search.deepest


class ListProof:
    """A search that holds, at any moment, the `best` list so far and a proved lower `bound`.

    Costs are in the matrix's weights. Of two lists that cost the same, the shorter one wins.
    """

    def __init__(
        self,
        problem: ListProblem,
        effort: Effort,
        jobs: int | None = None,
        progress: Callable[[str], object] = silent,
    ) -> None:
        self._problem = problem
        self._jobs = jobs
        self._progress = progress
        self._tuning = problem.tuning
        self._effort = problem.budget(effort)
        self._search = problem.search(self._effort)
        groups = len(problem.matrix.weights)  # each useful rule decides at least one
        self._max_rules = groups if problem.max_rules is None else problem.max_rules
        self.best, _ = self._search.labelled(())
        self._searched_length = 0  # no list of up to so many rules is better than `best`
        self._proved_cost = Fraction(0)  # nor does any other list cost less than this
        self._planned_steps = 0  # as estimated; unlike real steps, they don't depend on the jobs

    @property
    def cost(self) -> Fraction:
        """The cost of the best list so far."""
        return self._cost(self.best)

    @property
    def bound(self) -> Fraction:
        """A cost that no list is below. It equals `cost` once the best list is proved optimal."""
        if self._searched_length >= self._max_rules:
            return self.cost
        penalties = self._problem.penalty * (self._searched_length + 1)
        return min(self.cost, max(self._search.forced_mistakes + penalties, self._proved_cost))

    def classes(self) -> list[int]:
        """Return the class of each rule of the best list, and last that of ELSE."""
        return self._search.labelled(self.best.terms)[1]

    def consider(self, terms: tuple[int, ...]) -> None:
        """Take a list that was found elsewhere as the best so far, if it costs less."""
        found, _ = self._search.labelled(terms)
        if self._cost(found) < self.cost:
            self.best = found

    def run(self, before_long_search: Callable[[], object] = lambda: None) -> None:
        """Search until the best list is proved optimal, or until the budget allows no more.

        `before_long_search` is called whenever the next step is long or can't be afforded. It is
        the moment to `consider` a list that was not worth finding for a quick proof.
        """
        self._beam(self._tuning.first_beam)
        for length, max_mistakes in self._lengths(self.cost):
            steps = self._search.estimate(length, max_mistakes)
            is_long = steps > self._tuning.parallel_steps
            is_too_long = steps > self._affordable_steps(self._tuning.estimate_error)
            if is_long or is_too_long:
                before_long_search()
            if is_too_long:
                self._beam(self._tuning.last_beam)
                self._raise_bound()
                return
            self._planned_steps += steps
            self._search_length(length, self._max_mistakes(length, self.cost), in_parallel=is_long)
            self._searched_length = length
        self._searched_length = self._max_rules

    def _cost(self, found: FoundList) -> Fraction:
        mistakes = self._search.forced_mistakes + found.mistakes
        return mistakes + self._problem.penalty * len(found.terms)

    def _max_mistakes(self, length: int, target: Fraction) -> int:
        """Return the most mistakes with which so many rules beat both `target` and the best."""
        fixed_cost = self._search.forced_mistakes + self._problem.penalty * length
        room = min(target, self.cost) - fixed_cost
        wins_a_tie = target >= self.cost and length < len(self.best.terms)
        return floor(room) if wins_a_tie else ceil(room) - 1

    def _lengths(self, target: Fraction) -> Iterator[tuple[int, int]]:
        """Yield each length at which a list could still beat `target`, with its `_max_mistakes`.

        The caller must search or estimate each length before it takes the next.
        """
        for length in count(self._searched_length + 1):
            max_mistakes = self._max_mistakes(length, target)
            if length > self._max_rules or max_mistakes < 0:
                return
            yield length, max_mistakes
            if self._search.deepest < length - 2:
                return  # every prefix was pruned early, and longer lists have a tighter limit still

    def _affordable_steps(self, optimism: float) -> float:
        """Return the estimated steps that are left. Under a clock, `optimism` multiplies them."""
        seconds = self._effort.seconds_left()
        if seconds is None:
            return self._tuning.max_steps - self._planned_steps
        return seconds * STEPS_PER_SECOND * optimism * workers(self._jobs)

    def _beam(self, width: int) -> None:
        """Run a beam search, and keep any list that is better than the best so far."""
        if not (width and self._max_rules):
            return
        for found in self._search.beam(width):
            if self._cost(found) < self.cost:
                self.best = found
            self._search.max_mistakes = self._max_mistakes(len(found.terms) + 1, self.cost)
            if self._search.max_mistakes < 0 or len(found.terms) >= self._max_rules:
                break

    def _search_length(self, length: int, max_mistakes: int, *, in_parallel: bool) -> None:
        """Make `best` the best list of `length` rules within `max_mistakes`, if there is one."""
        total = int(self._problem.matrix.weights.sum())
        self._progress(
            f"Searching lists of {counted(length, 'rule')}; the best costs "
            f"{float(self.cost / total):.6f}, and none under {float(self.bound / total):.6f}"
        )
        before = self.best
        parts = workers(self._jobs) if in_parallel else 1
        if parts == 1:
            for found in self._search.improvements(length, max_mistakes):
                self.best = found
        else:
            seconds = self._effort.seconds_left()
            tasks = [(length, max_mistakes, seconds, slice(k, None, parts)) for k in range(parts)]
            results = list(spread(self._problem.search_part, tasks, self._jobs))
            self.best = min((found for found, _ in results if found), default=before)
            self._search.deepest = max(deepest for _, deepest in results)
        if in_parallel and self.best is not before:
            # Which of several equally good lists is given must not depend on the number of jobs.
            self.best = next(self._search.improvements(length, self.best.mistakes))

    def _raise_bound(self) -> None:
        """Prove the highest lower bound that the budget allows, which is found by bisection.

        Showing that no list is below a low target prunes more than looking for the best one does.
        """
        low, high = self.bound, self.cost
        affordable = self._affordable_steps(optimism=1) * _BOUND_SHARE
        for _ in range(self._tuning.bisections):
            middle = (low + high) / 2
            steps = 0
            for length, max_mistakes in self._lengths(middle):
                steps += self._search.estimate(length, max_mistakes)
                if steps > affordable:
                    break
            low, high = (low, middle) if steps > affordable else (middle, high)
        for length, max_mistakes in self._lengths(low):
            self._search_length(length, max_mistakes, in_parallel=True)
        self._proved_cost = low
