"""Questions that take one or two solver calls, whatever the size of the space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyconcept.core.effort import Effort
from pyconcept.errors import InputError
from pyconcept.solver.solver import Answer, Assumptions, Solver
from pyconcept.spaces.conjunctions.answers import covered_in
from pyconcept.spaces.conjunctions.axis import Ordered
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.candidates.conditions import crossed
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow


class Oracle:
    """One ground problem, asked under assumptions."""

    def __init__(self, problem: SpaceProblem) -> None:
        self.problem = problem
        self._idle: list[Solver] = []

    def member(self, effort: Effort, assume: Assumptions = ()) -> Answer | None:
        # A solver that was stopped may still be at work, so only one that answers is used again.
        try:
            solver = self._idle.pop()
        except IndexError:
            probe = ["probe"] if self.problem.strategy.is_shipped else []
            solver = self.problem.solver(effort, *probe, options=["--models=1"])
        solver.effort = effort
        answer = solver.first(assume, self.problem.conflicts(effort))
        self._idle.append(solver)
        return answer

    def contains(self, hypothesis: Hypothesis, effort: Effort) -> bool:
        pairs = (own for own in hypothesis.constraints().values() if len(own) == 2)
        if self.problem.strategy.is_shipped and any(
            crossed(self.problem.data, pair) for pair in pairs
        ):
            return False  # both bounds may lie in one run, which the program can't see into
        assume = self.problem.assumed(hypothesis)
        return assume is not None and self.member(effort, assume) is not None

    def covered(self, hypothesis: Hypothesis, rows: Sequence[TableRow], effort: Effort) -> int:
        """The set of the rows that a hypothesis covers, by a researcher's programs."""
        question, assume = self.problem.about(rows), self.problem.assumed(hypothesis)
        programs = [name for name in question.programs if name != "consistent"]
        solver = replace(question, programs=programs).ground(effort)
        if assume is None or (answer := solver.first(assume)) is None:
            raise InputError(f"the programs do not allow {hypothesis}", "Give one that they do.")
        return covered_in(answer)

    def some(self, row: TableRow, effort: Effort, *, covers: bool) -> bool:
        """Whether some member covers a row; or else, whether some member does not."""
        if not (problem := self.problem).strategy.is_shipped:
            wanted = [(("excluded", len(problem.examples)), not covers)]
            solver = problem.about([row]).ground(effort)
            return solver.first(wanted, problem.conflicts(effort)) is not None
        failed = set(self._failed(row, weakest=covers))
        assume = [(("probed", k), k in failed) for k in range(len(self.problem.menu.choices))]
        return self.member(effort, [*assume, (("refused",), not covers)]) is not None

    def _failed(self, row: TableRow, weakest: bool) -> Iterator[int]:
        """The choices that a row fails, with each run of bounds at its weakest or its tightest."""
        for axis in self.problem.axes:
            if isinstance(axis, Ordered):
                low, high = axis.scale.reach(row[axis.index])
                fails = [span[not weakest] > low for span in axis.lowers]
                fails += [span[weakest] < high for span in axis.uppers]
            else:
                fails = [not choice.accepts(row[axis.index]) for choice in axis.choices]
            yield from (k for k, failing in zip(axis.numbers, fails, strict=True) if failing)
