"""The smallest program for many examples, by solving a sample and adding its counterexamples.

Every program that fits all the examples fits a sample of them. So if the smallest program for a
sample happens to fit all the examples, it is the smallest for them too. If it does not, some of the
examples that it gets wrong join the sample, and column generation starts again.

For example, a sample of 100 positives and 400 negatives may have a program of size 6. If that
derives 30 of the other 100,000 negatives, those 30 are added, and the next program must avoid them.

This also serves worlds whose negatives are too many to list, since only the sample is listed.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress, islice
from operator import or_
from random import Random
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import flags
from pyconcept.logic import tuning
from pyconcept.logic.clause import Row
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.enumerate.needs import NearMissIndex
from pyconcept.logic.exact.column_generation import ColumnGeneration
from pyconcept.logic.exact.problem import UNBOUNDED, Incumbent, ProgramProblem
from pyconcept.logic.scheduler import PausingSearch

# In multiples of `Tuning.sample`. Starting again is expensive, so a sample that has misled once
# grows a lot. Raising these makes fewer and slower rounds.
_NEGATIVES = 4  # in the first sample, and added at random after a wrong negative
_COUNTEREXAMPLES = 4  # of each sign, that are added
_MORE_POSITIVES = 15  # added at random after a missed positive

_DRAWN_FROM = 20_000  # of the unlisted negatives that one rule derives, the first so many are used

# To test a program on all the examples.
_STEPS_PER_TEST = 50_000
_STEPS_PER_FACT = 30
_STEPS_PER_NEGATIVE = 5


class _Counterexamples(NamedTuple):
    missed: list[Row]
    wrong: list[Row]


class SampleSearch:
    """The search for the smallest program without recursion, on growing samples."""

    def __init__(self, problem: ProgramProblem) -> None:
        self._problem = problem
        self._random = Random(0)
        task = problem.task
        self._world = counted_world(task, problem.effort)
        places = range(task.head[1])
        listed = task.listed.negatives
        self._near_misses = [NearMissIndex(listed, place) for place in places]
        problem.effort.spend(len(places) * len(listed))
        self._test_steps = _STEPS_PER_FACT * sum(map(len, task.facts.values()))
        self._test_steps += _STEPS_PER_NEGATIVE * len(task.listed.negatives)

    def search(self) -> PausingSearch:
        """Solve ever larger samples, and return whether the best program is proved.

        After each sample whose program fails, some of the examples that it gets wrong are added,
        together with more examples of the same sign.
        """
        task = self._problem.task
        best = self._problem.best
        unit = tuning.current.sample
        # To count a rule's coverage, every positive has to be there.
        first = unit if task.bias.min_coverage < 2 else len(task.positives)
        positives = self._drawn(task.positives, first)
        negatives = self._drawn(task.negatives, _NEGATIVES * unit)
        while True:
            negatives = self._with_near_misses(positives, negatives)
            local = Incumbent(best.cost)
            outcome = yield from self._solve(positives, negatives, local)
            if isinstance(outcome, bool):  # The sample's search has ended with no counterexample.
                has_failed = best.cost == UNBOUNDED and local.uncovered and not task.bias.recursion
                if not (has_failed and len(positives) < len(task.positives)):
                    return outcome
                positives = list(task.positives)  # so that the error names every uncovered one
                continue
            if outcome.missed:
                more = self._drawn(outcome.missed, _COUNTEREXAMPLES * unit)
                more += self._drawn(task.positives, _MORE_POSITIVES * unit)
                positives = list(dict.fromkeys(positives + more))
            if outcome.wrong:
                more = self._drawn(outcome.wrong, _COUNTEREXAMPLES * unit)
                more += self._drawn(task.negatives, _NEGATIVES * unit)
                negatives = list(dict.fromkeys(negatives + more))

    def _with_near_misses(self, positives: list[Row], negatives: list[Row]) -> list[Row]:
        """Add a near miss of each positive in each argument, which prunes far more than others."""
        found = [near_miss.of(row) for near_miss in self._near_misses for row in positives]
        return list(dict.fromkeys([*negatives, *filter(None, found)]))

    def _drawn(self, rows: Sequence[Row], many: int) -> list[Row]:
        return self._random.sample(rows, min(many, len(rows)))

    def _solve(
        self, positives: list[Row], negatives: list[Row], local: Incumbent
    ) -> Generator[None, None, _Counterexamples | bool]:
        """Search one sample. Return counterexamples to its program, or else whether it is proved.

        A test is expensive, and a better program often follows soon. So a program is tested only
        when it has stood for as long as a test takes, plus half of the time so far.
        """
        problem = self._problem
        effort = self._problem.effort
        start = self._problem.effort.spent
        sample = replace(problem.task, positives=positives, negatives=negatives)
        search = ColumnGeneration(replace(problem, task=sample, best=local)).search()
        while True:
            cost = local.cost
            due = effort.spent + (effort.spent - start) // 2 + self._test_steps
            while effort.spent < due and local.cost == cost:
                try:
                    next(search)
                except StopIteration as end:
                    return self._test(local) or bool(end.value)
                finally:
                    problem.best.uncovered, problem.best.partial = local.uncovered, local.partial
                yield
            if local.cost == cost and (counterexamples := self._test(local)):
                return counterexamples

    def _test(self, local: Incumbent) -> _Counterexamples | None:
        """Return what a sample's program gets wrong. If that is nothing, offer the program."""
        problem, task = self._problem, self._problem.task.listed
        if local.rules is None or local.cost >= problem.best.cost:
            return None
        problem.effort.spend(_STEPS_PER_TEST + self._test_steps)
        derived = derived_together(task, local.rules, Effort())
        mistakes = reduce(or_, derived, 0) ^ problem.positives
        wrong = sorted(compress(task.negatives, flags(mistakes >> len(task.positives))))
        if self._world:
            for rule in local.rules:
                wrong += islice(self._world.counter.rows(rule), _DRAWN_FROM)
        if mistakes or wrong:
            return _Counterexamples(list(compress(task.positives, flags(mistakes))), wrong)
        problem.best.offer(local.rules, local.cost, derived)
        problem.best.rivals = local.rivals
        return None
