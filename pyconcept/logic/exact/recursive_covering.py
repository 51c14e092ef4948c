"""A first recursive program, by sequential covering. It proves nothing.

In a large world, grounding all the candidates of `recursion.py` is slow, and with no program to
beat there are very many. Covering adds one rule at a time instead. Each new rule reads the target
as the tuples that the rules so far derive. So the first rule is a base case, the next can call it,
and every table stays small. The program's size then bounds the exact search.

For paths in a graph, the first rule is `IF Edge(x, y) THEN Path(x, y)`. With its tuples as the
facts of Path, `IF Edge(x, z) AND Path(z, y) THEN Path(x, y)` covers the paths of two edges. The
least model of both rules has every path, so covering ends there.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from heapq import nsmallest
from random import Random

from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.enumeration import FIRST_LEVEL, Rules
from pyconcept.logic.evaluate.least_model import least_model
from pyconcept.logic.exact.problem import ProgramProblem, with_target_as_facts
from pyconcept.logic.scheduler import PausingSearch

# Raising any of these finds a good rule more surely, and more slowly.
_POSITIVES = 400  # in the sample on which a rule is searched for
_NEGATIVES = 1200
_TRIED = 5  # rules of one level whose least model is computed

_STEPS_PER_MODEL = 15_000
_STEPS_PER_FACT = 30
_STEPS_PER_TUPLE = 100


class RecursiveCovering:
    """The search for one problem, in which no mistake is allowed."""

    def __init__(self, problem: ProgramProblem) -> None:
        self._task = task = problem.task
        self._best = problem.best
        self._checker = problem.checker
        self._effort = problem.effort
        self._positives = set(task.positives)
        self._negatives = set(task.negatives)
        self._random = Random(0)

    def search(self) -> PausingSearch:
        """Add rules until they derive every positive, and offer them. This is never a proof."""
        rules: list[Clause] = []
        model: set[Row] = set()
        while not self._positives <= model:
            if (step := (yield from self._next_rule(rules, model))) is None:
                return False
            rule, model = step
            rules = [*rules, rule]
        # Later rules may have made earlier ones redundant. The longest are tried first.
        for rule in sorted(rules, key=lambda rule: -rule.size):
            rest = [other for other in rules if other is not rule]
            if rest and self._positives <= self._model(rest):
                rules = rest
            yield
        max_rules = self._task.bias.max_rules
        if not max_rules or len(rules) <= max_rules:
            self._best.offer(rules, self._task.bias.costs.of_rules(rules))
        return False

    def _next_rule(
        self, rules: list[Clause], model: set[Row]
    ) -> Generator[None, None, tuple[Clause, set[Row]] | None]:
        """Return the next rule and the least model with it, or None if there is no such rule.

        Of the shortest rules that derive no negative, it is the one that adds most positives.
        """
        task, sample = self._task, self._random.sample
        missed = [row for row in task.positives if row not in model]
        step = replace(
            with_target_as_facts(task, sorted(model)),
            positives=sample(missed, min(len(missed), _POSITIVES)),
            negatives=sample(task.negatives, min(len(task.negatives), _NEGATIVES)),
        )
        search = Rules(step, self._checker, self._effort, pruned=True, consistent=True)

        def bound(positives: int) -> int:
            return search.max_size if positives else 0

        for level in range(FIRST_LEVEL, search.top_level + FIRST_LEVEL):
            found = []
            for rule in search.search(level, bound):
                if rule and search.allows(rule):
                    found.append(rule)
                yield
            for rule in nsmallest(_TRIED, found, key=lambda r: (r.size, -r.covered.bit_count())):
                clause = search.clause(rule)
                wider = self._model([*rules, clause])
                if wider.isdisjoint(self._negatives):
                    return clause, wider
                yield
            if not search.has_more_levels:
                break
        return None

    def _model(self, rules: list[Clause]) -> set[Row]:
        """Return the tuples of the target that some rules derive."""
        task = self._task
        rows = least_model(rules, task.facts, self._effort)[task.head]
        steps = _STEPS_PER_FACT * sum(map(len, task.facts.values())) + _STEPS_PER_TUPLE * len(rows)
        self._effort.spend(_STEPS_PER_MODEL + steps)
        return set(rows)
