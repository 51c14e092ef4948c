"""A lower bound on recursive programs in a closed world, from a problem without recursion.

In a closed world the least model of a program that fits is exactly the positives, and each of them
is first derived from other positives. So the program still fits if its calls read the positives as
known facts, where no example may use itself. That is a problem without recursion, the one that
`allow observed` poses, and column generation solves it far sooner. No recursive program can be
smaller than its answer.

The converse can fail, since positives may support each other in a circle. If Link(a, b) and
Link(b, a) are both positive, `IF Link(y, x) THEN Link(x, y)` covers each by the other, but its
least model is empty. So the relaxed answer is evaluated as a recursive program too. Often it fits,
and then it is proved at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.exact.problem import (
    UNBOUNDED,
    Incumbent,
    ProgramProblem,
    ProgramSolver,
    with_target_as_facts,
)
from pyconcept.logic.exact.recursion import base_cases_first, calls_in, may_loop
from pyconcept.logic.scheduler import PausingSearch

_STEPS_PER_MODEL = 30_000


class Relaxation:
    """The relaxed search for one problem. `solve` searches a problem without recursion.

    No program is smaller than `lower_bound`, which is 0 until the search has ended.
    """

    def __init__(self, problem: ProgramProblem, solve: ProgramSolver) -> None:
        self._problem, self._solve = problem, solve
        self.lower_bound = 0

    def search(self) -> PausingSearch:
        """Solve the problem without recursion, and set `lower_bound` if that is proved.

        The result is always False. The caller has a proof when the best cost reaches the bound.
        """
        problem, task = self._problem, self._problem.task
        relaxed = with_target_as_facts(task, task.positives, observed=True, recursion=False)
        found = Incumbent(problem.best.cost)
        proved = yield from self._solve(replace(problem, task=relaxed, best=found))
        # If nothing fits at all, the exact search goes on, to find the positives at fault.
        if proved and found.cost < UNBOUNDED:
            self.lower_bound = found.cost
            if found.rules and found.cost < problem.best.cost:
                self._offer_if_it_fits(found.rules, found)
        return False

    def _offer_if_it_fits(self, rules: Sequence[Clause], found: Incumbent) -> None:
        if any(may_loop(call) for rule in rules for call in calls_in(rule)):
            return  # the exact search may find one as small that Prolog would not loop on
        problem = self._problem
        rules = base_cases_first(rules)
        problem.effort.spend(_STEPS_PER_MODEL)
        derived = derived_together(problem.task, rules, Effort())
        if reduce(or_, derived) == problem.positives:
            problem.best.offer(rules, found.cost, derived)
            problem.best.rivals = found.rivals
