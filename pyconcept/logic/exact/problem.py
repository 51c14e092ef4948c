"""What every exact algorithm is given: a `ProgramProblem`, with the best program so far in it.

An algorithm is a pausing search (see `logic/scheduler.py`). It offers each cheaper program that it
finds to the incumbent, and prunes by the incumbent's cost, which other searches may lower whenever
it pauses. It returns True if it has proved that it has no cheaper program to offer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.bias import FORBIDDEN, ProgramCosts
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.scheduler import PausingSearch
from pyconcept.logic.task import Task
from pyconcept.search.job import Job

UNBOUNDED = 1 << 30  # the cost of having no program
SMALLEST_RULE = 2  # literals: a head and one condition


class PartialCover(NamedTuple):
    """Some rules, with those that cover most first, and how many positives they leave out."""

    rules: Sequence[Clause] = ()
    missed: int = UNBOUNDED


class Incumbent:
    """The cheapest program so far. Searches look only for programs that cost less than `cost`.

    One that starts with a cost but no rules acts as a bound. `on_better` is called with the
    arguments of each offer that is accepted, just before it is stored.

    Attributes
    ----------
    rules
        The program, or None if there is none yet.
    derived
        The set of examples that each rule derives, if the search has had them evaluated.
    uncovered
        The positives for which no rule has been found, to explain a failure with.
    partial
        It returns rules that together cover what the search can cover so far.
    rivals
        The rules among which the program was selected, for `pyconcept facts`.
    """

    def __init__(
        self,
        cost: int = UNBOUNDED,
        on_better: Callable[[Sequence[Clause], int, Sequence[int]], object] | None = None,
    ) -> None:
        self.cost = cost
        self.rules: Sequence[Clause] | None = None
        self.derived: Sequence[int] = ()
        self.uncovered: Sequence[Row] = ()
        self.partial: Callable[[], PartialCover] = PartialCover
        self.rivals: Iterable[Clause] = ()
        self._on_better = on_better

    def offer(self, rules: Sequence[Clause], cost: int, derived: Sequence[int] = ()) -> None:
        """Take a program if it is cheaper."""
        if cost < self.cost:
            if self._on_better:
                self._on_better(rules, cost, derived)
            self.store(rules, cost, derived)

    def store(self, rules: Sequence[Clause], cost: int, derived: Sequence[int] = ()) -> None:
        """Take a program without telling anyone."""
        self.rules = rules
        self.cost = cost
        self.derived = derived


@dataclass(frozen=True)
class ProgramProblem:
    """Find a program for `task` that is cheaper than `best`.

    A program's cost is its size, plus any price for each rule, plus its mistakes if `noise` allows
    those. Sets of examples are bitsets in which the positives come first.
    """

    task: Task  # its background is plain facts
    best: Incumbent
    effort: Effort
    checker: ClauseChecker
    noise: bool
    names: Sequence[str]  # of all the data's relations, which an invented one must avoid

    @staticmethod
    def of(
        job: Job[Task], task: Task, best: Incumbent, effort: Effort, checker: ClauseChecker
    ) -> ProgramProblem:
        """Return the problem for `task`, which is the job's own in some language."""
        names = [name for name, _ in (job.data.head, *job.data.facts, *job.data.types)]
        return ProgramProblem(task, best, effort, checker, job.options["noise"], names)

    @property
    def positives(self) -> int:
        """The set of all the positives."""
        return (1 << len(self.task.positives)) - 1

    @property
    def costs(self) -> ProgramCosts:
        """What literals, rules and mistakes cost."""
        return self.task.bias.costs

    @property
    def is_consistent(self) -> bool:
        """Whether no negative may be derived."""
        return not self.noise or self.costs.wrong == FORBIDDEN


# One algorithm can use another to solve a related problem.
ProgramSolver = Callable[[ProgramProblem], PausingSearch]


def with_target_as_facts(task: Task, rows: Sequence[Row], **bias: Any) -> Task:
    """Return a task in which a body may use the target, as a relation that has these rows.

    The enumerator can then list recursive rules as it does any others. `bias` has further changes.
    """
    relations = (*task.bias.relations, task.head)
    facts = {**task.facts, task.head: rows}
    return replace(task, facts=facts, bias=replace(task.bias, relations=relations, **bias))


def cost_of(task: Task, rules: Sequence[Clause], derived: Iterable[int]) -> int:
    """Return the cost of a program, given the set of examples that each of its rules derives."""
    positives = (1 << len(task.positives)) - 1
    covered = reduce(or_, derived, 0)
    missed, wrong = positives & ~covered, covered & ~positives
    return task.bias.costs.of_rules(rules, missed.bit_count(), wrong.bit_count())
