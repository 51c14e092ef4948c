"""The question that clingo decides: which is the best rule for a class, from a bar up?"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from typing import TYPE_CHECKING

from pyconcept.effort import Effort
from pyconcept.languages.table.choice import coverage_facts
from pyconcept.languages.table.constraints import constraint_facts, constraint_programs
from pyconcept.model.bits import group_rows
from pyconcept.search.ranking import Body, Found, Goal, Ranking, rows_needed
from pyconcept.solving.facts import INT_MAX, facts
from pyconcept.solving.question import Question
from pyconcept.solving.solver import Answer

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

_CELLS_PER_CHOICE = 10  # what a condition costs clingo, beside a cell


class Proof:
    """`best_rule.lp` for one class, over the conditions that the presolve left."""

    def __init__(
        self,
        goal: Goal,
        numbers: Sequence[int],
        ranking: Ranking,
        limit: int | None,
        extension: Extension | None,
    ) -> None:
        self.goal, self.numbers, self.ranking, self.extension = goal, numbers, ranking, extension
        catalog = ranking.catalog
        self.menu = catalog.menu(numbers)
        sets = [catalog.rows(number) for number in numbers]
        self._right, self._wrong = group_rows(goal.right, sets), group_rows(goal.wrong, sets)
        self._signatures = list({**self._right, **self._wrong})
        cells = len(self._signatures) * len({choice.column for choice in self.menu.choices})
        self.size = cells + _CELLS_PER_CHOICE * len(numbers)
        self._limit = limit
        self.programs = ["hypothesis", "coverage", "best_rule"]
        self.programs += constraint_programs(catalog.data, extension)

    def settle(self, place: int, effort: Effort, conflicts: int | None) -> bool:
        """Make the ranking's rule at `place` the best that this class offers; say if proved."""
        ranking, goal = self.ranking, self.goal
        beaten: list[tuple[int, int]] = []
        while True:
            bar = ranking.best[place] if place < len(ranking.best) else None
            text, exact = self.facts(bar, ranking.best[:place], beaten)
            solver = Question(self.programs, text, (), self.extension).ground(effort)
            answers: list[Answer] = []
            try:
                proved = solver.optimum(conflicts=conflicts, improved=answers.append).proved
            finally:
                for answer in answers[-1:]:
                    ranking.offer(goal, self._body(answer))
            if not proved or not answers:
                return proved
            rows = ranking.catalog.covered(body := self._body(answers[-1]), goal.right | goal.wrong)
            found = ranking.judge(goal, body)
            if exact and bar and found and found.score == bar.score:
                return True  # the highest gain is that of a tie
            beaten.append(((rows & goal.right).bit_count(), (rows & goal.wrong).bit_count()))

    def _body(self, answer: Answer) -> Body:
        return tuple(sorted(self.numbers[atom[1]] for atom in answer))

    def facts(
        self, bar: Found | None, taken: Sequence[Found] = (), beaten: Sequence[tuple[int, int]] = ()
    ) -> tuple[str, bool]:
        """The facts, and whether their weights are exact."""
        right, wrong, scorer = self._right, self._wrong, self.goal.scorer
        numbered = list(enumerate(self._signatures))
        (x, y, z), exact = (1, 1, -scorer.N), False  # with no line to go by, any rule will do
        if bar and scorer.ratio:
            line = scorer.ratio.at_least(Fraction(bar.score))
            (x, y, z), exact = _fitted(*line, scorer.P, scorer.N)
        elif self.goal.majority:
            z = 0
        gains = ((k, x * right.get(s, 0) - y * wrong.get(s, 0)) for k, s in numbered)
        least = self.ranking.min_coverage
        text = (
            self.menu.facts(self._limit)
            + constraint_facts(self.menu.choices, self.ranking.catalog.data, self.extension)
            + coverage_facts(self.menu.cells(self._signatures))
            + facts("right", ((k, right[s]) for k, s in numbered if s in right))
            + facts("wrong", ((k, wrong[s]) for k, s in numbered if s in wrong))
            + facts("gain", gains)
            + facts("bar", [z])
            + facts("min_right", [rows_needed(self.goal, bar)])
            + facts("min_coverage", [min(least, INT_MAX)] if least > 1 else [])
            + facts("beaten", beaten)
            + facts("taken", range(len(taken)))
        )
        for rule, found in enumerate(taken):
            mask = sum(1 << self.numbers.index(number) for number in found.body)
            text += facts("taken_covers", ((rule, k) for k, s in numbered if s & mask == mask))
        return text, exact


def _fitted(x: int, y: int, z: int, P: int, N: int) -> tuple[tuple[int, int, int], bool]:
    """x·p - y·n >= z within clingo's 32 bits. Any rounding is in the rule's favour."""
    common = gcd(x, y) or 1
    x, y, z = x // common, y // common, -(-z // common)
    total = abs(x) * P + abs(y) * N
    z = max(-total, min(z, total + 1))
    if total <= INT_MAX // 2:
        return (x, y, z), True
    scale = total // (INT_MAX // 4) + 1
    return (-(-x // scale), y // scale, z // scale), False
