"""Which exact algorithms a problem needs.

Programs fall into three classes, and a proof has to rule out a cheaper one in each class that the
bias allows. The classes are searched side by side, so that each prunes by what the others find.

- Without recursion: `column_generation.py`, through `sampling.py` if the examples are many, or
  `description_length.py` if mistakes are allowed.
- With recursion: `recursion.py`. In a closed world `relaxation.py` adds a lower bound.
- With an invented relation: `invention.py`, which solves one of the above for each definition.

An algorithm is imported only when it is needed, which keeps start-up short.
"""

from __future__ import annotations

from itertools import chain

from pyconcept.logic import tuning
from pyconcept.logic.exact.column_generation import ColumnGeneration
from pyconcept.logic.exact.problem import ProgramProblem
from pyconcept.logic.scheduler import Pace, PausingSearch, Strand, take_turns
from pyconcept.logic.task import Task

_LONG_BITSETS = 5  # times `Tuning.many_examples`; beyond that, every AND of two sets is slow


def exact_search(problem: ProgramProblem) -> PausingSearch:
    """Return the search of all the programs that the problem's bias allows."""
    if not problem.task.bias.invention:
        return _without_invention(problem)
    from pyconcept.logic.exact.invention import InventionSearch

    searches = [_without_invention(problem), InventionSearch(problem, _without_invention).search()]
    return take_turns(list(map(Strand, searches)), problem.effort)


def _without_invention(problem: ProgramProblem) -> PausingSearch:
    """Return the search of the programs that have no invented relation.

    With recursion, the searches for recursive and for other programs take turns. If the world is
    closed and there are no constraints, a third search computes a lower bound. The best program is
    then proved as soon as its cost reaches that bound.
    """
    task, effort = problem.task, problem.effort
    if not task.bias.recursion:
        return _without_recursion(problem)
    from pyconcept.logic.exact.recursion import RecursionSearch
    from pyconcept.logic.exact.relaxation import Relaxation

    recursive = RecursionSearch(problem)
    exact = take_turns([Strand(_without_recursion(problem)), Strand(recursive.search())], effort)
    is_unconstrained = problem.checker.allows_all and not task.bias.invention
    if not (recursive.is_closed and is_unconstrained) or task.unlisted:
        return exact
    relaxation = Relaxation(problem, _without_recursion)
    ratio = tuning.current.relaxation_ratio
    # The exact search waits while the relaxation takes its first `relaxation_start` steps. After
    # that it gets `ratio` steps for each step of the relaxation.
    strands = [
        Strand(relaxation.search(), Pace(ratio=ratio), is_needed=False),
        Strand(exact, Pace(delay=ratio * tuning.current.relaxation_start)),
    ]
    return take_turns(
        strands, effort, is_proved=lambda: problem.best.cost <= relaxation.lower_bound
    )


def _without_recursion(problem: ProgramProblem) -> PausingSearch:
    """Return the search that suits programs with neither recursion nor invention."""
    task = problem.task
    if problem.noise:
        from pyconcept.logic.exact.description_length import description_length_search

        return description_length_search(problem)
    if task.unlisted or _is_worth_sampling(task):
        from pyconcept.logic.exact.sampling import SampleSearch

        return SampleSearch(problem).search()
    return ColumnGeneration(problem).search()


def _is_worth_sampling(task: Task) -> bool:
    """Return whether a search on a sample is enough faster to risk having to repeat it."""
    many = tuning.current.many_examples
    # A sample can't tell whether a rule covers enough of all the examples.
    if len(task) <= many or task.bias.min_coverage > 1:
        return False
    if len(task) > _LONG_BITSETS * many:
        return True
    # A table has a row for each constant, so it is no shorter if the examples share theirs.
    return len(set(chain(*task.positives, *task.negatives))) > many // 2
