"""Evaluating the AND, OR and NOT of a `--where` query, given the outcome of each of its tests.

For example, `uses Wind AND NOT size > 2` has two tests. Spaces of clauses and of rule sets work out
each test for a member themselves, and `Judge` then says whether that member passes.

Python does this, unless a researcher has edited `where.lp`. Then clingo is asked once for each
combination of outcomes that occurs.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import QUERY_CONNECTIVES
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.where.tree import Formula, MemberTest, evaluated, formula_facts, tests_in

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array


class Judge:
    """Gives the truth of a formula from the outcomes of its `tests`."""

    def __init__(self, formula: Formula, strategy: Strategy) -> None:
        self.tests = list(dict.fromkeys(tests_in(formula)))
        self._formula, self._strategy = formula, strategy
        self._in_python = strategy.allows(QUERY_CONNECTIVES)
        self._known: dict[frozenset[MemberTest], bool] = {}  # by the tests that are true

    def accepts(self, outcome: Callable[[MemberTest], bool]) -> bool:
        """Return whether one member satisfies the formula."""
        if self._in_python:
            return evaluated(self._formula, outcome, True)
        true = frozenset(filter(outcome, self.tests))
        if true not in self._known:
            text = formula_facts(
                self._formula, lambda node, test: facts("satisfied", [node] if test in true else [])
            )
            answers = Question(["where"], text, strategy=self._strategy).answers(Effort())
            self._known[true] = next(answers, None) is not None
        return self._known[true]

    def accepted(self, outcomes: Mapping[MemberTest, Array], members: int) -> Array:
        """Return which of some members satisfy the formula, given a mask of them for each test."""
        import numpy as np

        if self._in_python:
            return evaluated(self._formula, outcomes.__getitem__, np.ones(members, bool))
        each = ({test: bool(mask[k]) for test, mask in outcomes.items()} for k in range(members))
        return np.array([self.accepts(own.__getitem__) for own in each], bool)
