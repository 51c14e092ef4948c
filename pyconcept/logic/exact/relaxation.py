"""A lower bound on recursive programs in a closed world, from a problem without recursion.

There the least model must be just the positives, and each is first derived from other positives.
So a program that fits also fits when its calls read the known facts, as with `allow observed`.
The smallest program of that kind is far easier to find, and is often the answer too.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import or_

from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.exact.incumbent import UNBOUNDED, Incumbent, PausingSearch
from pyconcept.logic.task import Task

# In steps.
_HEAD_START = 1_000_000  # that the relaxation gets first
_SHARE = 3  # of the exact search, to each that the relaxation gets after that
_PER_MODEL = 30_000


class Relaxation:
    """`solve` searches a task without recursion."""

    def __init__(
        self,
        task: Task,
        best: Incumbent,
        effort: Effort,
        solve: Callable[[Task, Incumbent], PausingSearch],
    ) -> None:
        self._task, self._best, self._effort, self._solve = task, best, effort, solve
        self._least = 0  # no program is smaller
        self._spent = 0

    def beside(self, exact: PausingSearch) -> PausingSearch:
        """Run the exact search until it ends, or its best program meets the bound."""
        effort, relaxed, start = self._effort, self._bound(), self._effort.spent
        is_open = True
        while self._best.cost > self._least:
            before = effort.spent
            if is_open and (self._spent - _HEAD_START) * _SHARE < before - start - self._spent:
                is_open = next(relaxed, False) is None
                self._spent += effort.spent - before
            else:
                try:
                    next(exact)
                except StopIteration as end:
                    return bool(end.value)
            yield
        return True

    def _bound(self) -> PausingSearch:
        task, found = self._task, Incumbent(self._best.cost)
        relations = (*task.bias.relations, task.head)
        bias = replace(task.bias, relations=relations, observed=True, recursion=False)
        relaxed = replace(task, facts={**task.facts, task.head: task.positives}, bias=bias)
        if (yield from self._solve(relaxed, found)):
            self._least = found.cost if found.cost < UNBOUNDED else 0  # else find out why
            self._try(found)
        return False

    def _try(self, found: Incumbent) -> None:
        """Offer the program if it fits. One that Prolog would loop on may have a better twin."""
        task, rules = self._task, list(found.rules or ())
        calls = [t for rule in rules for t in rule.body if t.signature == task.head]
        if not rules or found.cost >= self._best.cost or any(t.arguments[0] == 0 for t in calls):
            return
        self._effort.spend(_PER_MODEL)
        rules.sort(key=lambda rule: (any(t in calls for t in rule.body), rule.size))
        derived = derived_together(task, rules, Effort())
        if reduce(or_, derived) == (1 << len(task.positives)) - 1:
            self._best.offer(rules, found.cost, derived)
            self._best.rivals = found.rivals
