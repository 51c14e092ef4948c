"""A first recursive program for a large world, by covering. It proves nothing.

Each new rule reads the target as what the rules so far derive, so every table stays small.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from heapq import nsmallest
from random import Random

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.evaluate.least_model import least_model
from pyconcept.logic.exact.incumbent import Incumbent, PausingSearch
from pyconcept.logic.task import Task

_SAMPLE = 400  # positives; three times as many negatives
_TRIED = 5  # rules of one level whose least model is computed
_FIRST_LEVEL = 4


class Greedy:
    """Sequential covering that pauses, so that the exact searches get their turns."""

    def __init__(self, task: Task, best: Incumbent, checker: ClauseChecker, effort: Effort) -> None:
        self._task, self._best, self._checker, self._effort = task, best, checker, effort
        self._positives, self._negatives = set(task.positives), set(task.negatives)
        self._random = Random(0)

    def search(self) -> PausingSearch:
        rules: list[Clause] = []
        model: set[Row] = set()
        while not self._positives <= model:
            if (step := (yield from self._next(rules, model))) is None:
                return False
            rules, model = [*rules, step[0]], step[1]
        for rule in sorted(rules, key=lambda rule: -rule.size):
            rest = [other for other in rules if other is not rule]
            if rest and self._positives <= self._model(rest):
                rules = rest
            yield
        if len(rules) <= (self._task.bias.max_rules or len(rules)):
            self._best.offer(rules, sum(rule.size for rule in rules))
        return False

    def _next(
        self, rules: list[Clause], model: set[Row]
    ) -> Generator[None, None, tuple[Clause, set[Row]] | None]:
        """Of the shortest rules that derive no negative, the one that adds most."""
        task, sample = self._task, self._random.sample
        missed = [row for row in task.positives if row not in model]
        step = replace(
            task,
            facts={**task.facts, task.head: sorted(model)},
            positives=sample(missed, min(len(missed), _SAMPLE)),
            negatives=sample(task.negatives, min(len(task.negatives), 3 * _SAMPLE)),
            bias=replace(task.bias, relations=(*task.bias.relations, task.head)),
        )
        search = Rules(step, self._checker, self._effort, pruned=True, consistent=True)

        def limit(positives: int) -> int:
            return search.most if positives else 0

        for level in range(_FIRST_LEVEL, search.top_level + _FIRST_LEVEL):
            found = []
            for rule in search.search(level, limit):
                found += [rule] if rule and search.allows(rule) else []
                yield
            for rule in nsmallest(_TRIED, found, key=lambda r: (r.size, -r.covered.bit_count())):
                wider = self._model([*rules, clause := search.clause(rule)])
                if wider.isdisjoint(self._negatives):
                    return clause, wider
                yield
            if not search.cut:
                break
        return None

    def _model(self, rules: list[Clause]) -> set[Row]:
        task = self._task
        rows = least_model(rules, task.facts, self._effort)[task.head]
        self._effort.spend(15_000 + 30 * sum(map(len, task.facts.values())) + 100 * len(rows))
        return set(rows)
