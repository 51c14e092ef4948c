"""Search the whole language and its plain part side by side, so that neither starves the other.

Comparisons, `_`, constants in heads and repeated variables can make a proof far dearer. If they
can't all be tried, the proof is about plain rules, and says so.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.prepare import goes_beyond_plain
from pyconcept.logic.exact.incumbent import Incumbent, PausingSearch
from pyconcept.logic.exact.iterative_deepening import deepening
from pyconcept.logic.exact.portfolio import Portfolio
from pyconcept.logic.forms import is_plain
from pyconcept.logic.task import Task

# A heuristic that offers programs, with their size plus mistakes.
Seed = Callable[[Task, Incumbent, Effort], object]

# In steps.
_SEED_AFTER = 2_000_000  # without an end, after which a heuristic is worth its start-up
_HEAD_START = 10_000_000  # that the whole language gets first; small tasks end within it
_PATIENCE = 15_000_000  # that a search gets once the other has the better answer
_DEEPENING_AFTER = 500_000  # after which deepening takes turns under a clock; else it comes last
_DEEPENING_SHARE = 10  # of the whole language, to each that deepening gets


class _Stage:
    """One search, with a budget of its own. It has `ended` with a proof, or without one."""

    def __init__(
        self,
        task: Task,
        best: Incumbent,
        portfolio: Portfolio,
        effort: Effort,
        search: Callable[[Task, Incumbent, Portfolio, Effort], PausingSearch] | None = None,
    ) -> None:
        self.best, self.effort, self._task, self._portfolio = best, effort, task, portfolio
        self._search = (
            search(task, best, portfolio, effort) if search else portfolio.search(task, best)
        )
        self.ended = self.proved = False
        self.limit: LimitError | None = None

    def step(self) -> None:
        try:
            next(self._search)
        except StopIteration as end:
            self.ended, self.proved = True, bool(end.value)
        except LimitError as limit:
            self.ended, self.limit = True, limit

    @property
    def bias(self) -> ClauseBias:
        """What its proof is about."""
        bias = self._task.bias
        return replace(bias, tests_link=False) if self._portfolio.narrowed else bias


def proved_within(
    task: Task,
    best: Incumbent,
    checker: ClauseChecker,
    effort: Effort,
    noise: bool,
    taken: Sequence[str],
    seed: Seed | None = None,
) -> ClauseBias | None:
    """The bias under which nothing is cheaper than `best`, or None if some rules were skipped."""

    def stage(task: Task, best: Incumbent, effort: Effort) -> _Stage:
        return _Stage(task, best, Portfolio(copy(checker), effort, noise, taken), effort)

    def offer(rules: Sequence[Clause], cost: int) -> None:
        if noise or cost == sum(rule.size for rule in rules):
            best.offer(rules, cost)

    whole = stage(task, best, effort)
    spare = effort.allowing((effort.limit or 0) // _DEEPENING_SHARE)
    bound = _Stage(task, best, Portfolio(copy(checker), spare, noise, taken), spare, deepening)
    plain = None
    if goes_beyond_plain(task):
        narrow = replace(task, bias=replace(task.bias, plain=True))
        found = Incumbent(improved=best.offer)
        plain = stage(narrow, found, copy(effort))
    while not whole.proved and (turn := _next(whole, plain)):
        turn.step()
        if effort.deadline and not bound.ended and _is_behind(bound, whole):
            bound.step()
            if bound.proved:
                return task.bias
        # An exact fit by plain rules comes sooner from the exact search, if at all.
        is_due = (noise or plain) and effort.spent > _SEED_AFTER
        if seed and not whole.proved and (is_due or (whole.ended and (noise or not best.rules))):
            seed(task, Incumbent(improved=offer), effort)
            seed = None
    cost = best.cost
    # A proof that left out rules linked by a test may have missed a plain one.
    while whole.proved and whole.bias != task.bias and plain and not plain.ended:
        plain.step()
    if whole.proved and best.cost == cost:
        return whole.bias
    if plain and plain.proved and plain.best.rules is not None and plain.best.cost == best.cost:
        best.rules, best.derived = plain.best.rules, plain.best.derived
        best.rivals = plain.best.rivals
        return plain.bias
    while not bound.ended:
        bound.step()
    if bound.proved:
        return task.bias
    if limit := whole.limit or (plain and plain.limit):
        raise limit
    return None


def _is_behind(bound: _Stage, whole: _Stage) -> bool:
    return _DEEPENING_SHARE * bound.effort.spent < whole.effort.spent - _DEEPENING_AFTER


def _next(whole: _Stage, plain: _Stage | None) -> _Stage | None:
    """The search whose turn it is, or None when neither is worth another."""
    if plain is None or (whole.effort.spent < _HEAD_START and not whole.ended):
        return None if whole.ended else whole
    is_beaten = whole.best.cost < plain.best.cost and not all(map(is_plain, whole.best.rules or ()))
    if plain.ended or (is_beaten and plain.effort.spent > _PATIENCE):
        is_settled = plain.proved and plain.best.rules is not None and not is_beaten
        return None if whole.ended or (is_settled and whole.effort.spent > _PATIENCE) else whole
    return plain if whole.ended or plain.effort.spent < whole.effort.spent else whole
