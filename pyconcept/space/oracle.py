"""Questions that take one or two solver calls, whatever the size of the space."""

from __future__ import annotations

from collections.abc import Iterator

from pyconcept.effort import Effort
from pyconcept.languages.table.scale import crossed
from pyconcept.model.condition import Condition
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.table import Row
from pyconcept.solving.solver import Answer, Assumptions, Solver
from pyconcept.space.axis import Ordered
from pyconcept.space.problem import Problem


class Oracle:
    """One ground problem, asked under assumptions."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._idle: list[Solver] = []
        self._axes = {problem.data.attributes[axis.index].name: axis for axis in problem.axes}

    def member(self, effort: Effort, assume: Assumptions = ()) -> Answer | None:
        # A solver that was stopped may still be at work, so only one that answers is used again.
        try:
            solver = self._idle.pop()
        except IndexError:
            solver = self.problem.solver(effort, "probe", options=["--models=1"])
        solver.effort = effort
        answer = solver.first(assume, self.problem.conflicts(effort))
        self._idle.append(solver)
        return answer

    def numbers(self, condition: Condition) -> list[int] | None:
        """The choices that make up a condition; None when the examples have ruled it out."""
        axis = self._axes.get(condition.attribute)
        return axis.find(condition) if axis else None

    def contains(self, hypothesis: Hypothesis, effort: Effort) -> bool:
        chosen: set[int] = set()
        for condition in hypothesis.conditions or ():
            if (numbers := self.numbers(condition)) is None:
                return False
            chosen.update(numbers)
        if any(len(c) == 2 and crossed(*c) for c in hypothesis.constraints().values()):
            return False
        assume = [(("chosen", k), k in chosen) for k in range(len(self.problem.menu.choices))]
        is_empty = hypothesis.conditions is None
        return self.member(effort, [*assume, (("empty",), is_empty)]) is not None

    def some(self, row: Row, effort: Effort, *, covers: bool) -> bool:
        """Whether some member covers a row; or else, whether some member does not."""
        failed = set(self._failed(row, weakest=covers))
        assume = [(("probed", k), k in failed) for k in range(len(self.problem.menu.choices))]
        return self.member(effort, [*assume, (("refused",), not covers)]) is not None

    def _failed(self, row: Row, weakest: bool) -> Iterator[int]:
        """The choices that a row fails, with each run of bounds at its weakest or its tightest."""
        for axis in self.problem.axes:
            if isinstance(axis, Ordered):
                low, high = axis.scale.reach(row[axis.index])
                fails = [span[not weakest] > low for span in axis.lowers]
                fails += [span[weakest] < high for span in axis.uppers]
            else:
                fails = [not choice.accepts(row[axis.index]) for choice in axis.choices]
            yield from (k for k, failing in zip(axis.numbers, fails, strict=True) if failing)
