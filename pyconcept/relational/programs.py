"""Run the searches that a task's bias calls for, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.program import Program, Score
from pyconcept.logic.task import Task
from pyconcept.relational.best_so_far import Incumbent, Search, in_turns
from pyconcept.relational.budget import Budget
from pyconcept.relational.gate import Gate
from pyconcept.relational.smallest import Smallest

_MANY_EXAMPLES = 3000
_SAMPLE = 400


class Programs:
    """`taken` has the names that an invented relation must avoid."""

    def __init__(
        self, gate: Gate, budget: Budget, noise: bool = False, taken: Sequence[str] = ()
    ) -> None:
        self._gate, self._budget, self._noise, self._taken = gate, budget, noise, taken

    def run(self, task: Task, best: Incumbent, any_will_do: bool = False) -> bool:
        """Search to the end, and say whether nothing cheaper than `best` is left."""
        searches = [self._without_invention(task, best)]
        if task.bias.invention:
            from pyconcept.relational.invention import Inventor

            solve = self._without_invention
            inventor = Inventor(task, best, self._gate, self._budget, solve, self._taken)
            searches.append(inventor.search())
        search = in_turns(searches, self._budget)
        try:
            while not (any_will_do and best.rules):
                next(search)
        except StopIteration as end:
            return bool(end.value)
        return False

    def _without_invention(self, task: Task, best: Incumbent) -> Search:
        if self._noise:
            from pyconcept.relational.noisy import Cheapest

            plain = Cheapest(task, best, self._gate, self._budget).search()
        elif len(task.positives) + len(task.negatives) > _MANY_EXAMPLES:
            plain = self._on_samples(task, best)
        else:
            plain = Smallest(task, best, self._gate, self._budget).search()
        if not task.bias.recursion:
            return plain
        from pyconcept.relational.recursive import Recursive

        recursive = Recursive(task, best, self._gate, self._budget, self._noise).search()
        return in_turns([plain, recursive], self._budget)

    def _on_samples(self, task: Task, best: Incumbent) -> Search:
        """What is smallest for some of the examples, and fits them all, is smallest for all."""
        budget, random = self._budget, Random(0)
        mistaken: list[tuple[Score, int]] = []

        def some(rows: Sequence[Row], many: int) -> list[Row]:
            return random.sample(rows, min(many, len(rows)))

        def improved(rules: Sequence[Clause], cost: int) -> None:
            budget.spend(100_000 + 5 * (len(task.positives) + len(task.negatives)))
            score = Program(tuple(rules)).score(task)
            mistaken[:] = [(score, 2 * budget.spent - start)] if score.mistakes else []
            if not score.mistakes:
                best.offer(rules, cost)

        positives, negatives = some(task.positives, _SAMPLE), some(task.negatives, 2 * _SAMPLE)
        while True:
            start, local = budget.spent, Incumbent(best.cost, improved)
            sample = replace(task, positives=positives, negatives=negatives)
            search = Smallest(sample, local, self._gate, budget).search()
            mistaken.clear()
            try:
                # A program that is wrong elsewhere gets as long again to be bettered.
                while not mistaken or budget.spent < mistaken[0][1]:
                    next(search)
                    best.uncovered, best.rivals = local.uncovered, local.rivals
                    yield
            except StopIteration as end:
                if not mistaken:
                    best.uncovered = local.uncovered
                    return bool(end.value)
            positives = positives + some(mistaken[0][0].missed, 1 + _SAMPLE // 8)
            negatives = negatives + some(mistaken[0][0].wrong, 1 + _SAMPLE // 8)
