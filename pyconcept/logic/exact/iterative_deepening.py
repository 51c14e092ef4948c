"""Iterative deepening on a program's cost, so that a search that is cut short proves something."""

from __future__ import annotations

from itertools import count

from pyconcept.core.effort import Effort
from pyconcept.logic.exact.incumbent import Incumbent, PausingSearch
from pyconcept.logic.exact.portfolio import Portfolio
from pyconcept.logic.task import Task

_PER_ROUND = 20_000  # steps


def deepening(task: Task, best: Incumbent, portfolio: Portfolio, effort: Effort) -> PausingSearch:
    """Look for a program that costs 1, 2, … literals. Each failure raises `best.none_up_to`."""
    for literals in count(1):
        effort.spend(_PER_ROUND)
        bounded = Incumbent(min(best.cost, literals * task.bias.costs.literal + 1), best.offer)
        if not (yield from portfolio.search_all(task, bounded)):
            return False
        if bounded.cost >= best.cost:
            break
        best.none_up_to = literals
        yield
    return True
