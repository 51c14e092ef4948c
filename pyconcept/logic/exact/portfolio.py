"""Run the searches that a task's bias calls for, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress, islice
from math import inf
from operator import or_

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import flags
from pyconcept.errors import LimitError
from pyconcept.logic.clause import Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.exact.column_generation import SmallestProgram
from pyconcept.logic.exact.incumbent import (
    UNBOUNDED,
    Incumbent,
    PausingSearch,
    at_most,
    in_turns,
)
from pyconcept.logic.forms import is_linked_without_tests
from pyconcept.logic.task import Task

_MANY_EXAMPLES = 800
_GLANCE = 4_000_000  # steps for a first search of all rules, where there are tests
_SAMPLE = 100  # positives; four times as many negatives
_DRAWN_FROM = 20_000  # of the unlisted negatives that one rule derives


class Portfolio:
    """`taken` has the names that an invented relation must avoid."""

    def __init__(
        self, checker: ClauseChecker, effort: Effort, noise: bool = False, taken: Sequence[str] = ()
    ) -> None:
        self._checker, self._effort, self._noise, self._taken = checker, effort, noise, taken
        self.narrowed = False

    def run(self, task: Task, best: Incumbent, any_will_do: bool = False) -> bool:
        """Search to the end, and say whether nothing cheaper than `best` is left."""
        search = self.search(task, best)
        try:
            while not (any_will_do and best.rules):
                next(search)
        except StopIteration as end:
            return bool(end.value)
        return False

    def search(self, task: Task, best: Incumbent) -> PausingSearch:
        return self._in_stages(task, best) if task.bias.has_tests else self.search_all(task, best)

    def _in_stages(self, task: Task, best: Incumbent) -> PausingSearch:
        """Rules that only a test links are dear to try, so they must not starve the others.

        If they can't all be tried, the proof is about the others, and `narrowed` says so.
        """
        effort = self._effort
        if (yield from at_most(_GLANCE, self.search_all(task, best), effort)):
            return True
        narrow = replace(task, bias=replace(task.bias, tests_link=False))
        if not (yield from self.search_all(narrow, best)):
            return False
        if not all(map(is_linked_without_tests, best.rules or ())):
            return (yield from self.search_all(task, best))
        fallback, uncovered = best.rules, best.uncovered
        steps = None if fallback is None else effort.steps(2 * _GLANCE)
        search = self.search_all(task, best)
        try:
            proved = yield from at_most(steps or inf, search, effort)
        except LimitError:
            if best.rules is not fallback:
                raise
            proved = False
        if proved or best.rules is not fallback:
            return (yield from search) if proved is None else proved
        best.uncovered, self.narrowed = uncovered, True
        return True

    def search_all(self, task: Task, best: Incumbent) -> PausingSearch:
        """A search whose proof is never `narrowed`."""
        searches = [self._without_invention(task, best)]
        if task.bias.invention:
            from pyconcept.logic.exact.invention import Inventor

            solve = self._without_invention
            inventor = Inventor(task, best, self._checker, self._effort, solve, self._taken)
            searches.append(inventor.search())
        return in_turns(searches, self._effort)

    def _without_invention(self, task: Task, best: Incumbent) -> PausingSearch:
        is_large = len(task) > _MANY_EXAMPLES and task.bias.min_coverage < 2
        if self._noise and task.unlisted:
            from pyconcept.logic.exact.unlisted import CheapestInWorld

            plain = CheapestInWorld(task, task.unlisted, best, self._checker, self._effort).search()
        elif self._noise:
            from pyconcept.logic.exact.noisy import Cheapest

            plain = Cheapest(task, best, self._checker, self._effort).search()
        elif is_large or task.unlisted:
            plain = self._on_samples(task, best)
        else:
            plain = SmallestProgram(task, best, self._checker, self._effort).search()
        if not task.bias.recursion:
            return plain
        from pyconcept.logic.exact.recursive import Recursive
        from pyconcept.logic.exact.relaxation import Relaxation

        recursive = Recursive(task, best, self._checker, self._effort, self._noise)
        exact = in_turns([plain, recursive.search()], self._effort)
        is_simple = self._checker.is_open and not (task.unlisted or task.bias.invention)
        if recursive.is_closed and is_simple:
            return Relaxation(task, best, self._effort, self._without_invention).beside(exact)
        return exact

    def _on_samples(self, task: Task, best: Incumbent) -> PausingSearch:
        """What is smallest for some of the examples, and fits them all, is smallest for all."""
        from random import Random

        effort, random, listed = self._effort, Random(0), task.listed
        price = 30 * sum(map(len, task.facts.values())) + 5 * len(listed.negatives)
        world = counted_world(task, effort)

        def some(rows: Sequence[Row], many: int) -> list[Row]:
            return random.sample(rows, min(many, len(rows)))

        def mistakes(local: Incumbent) -> tuple[list[Row], list[Row]] | None:
            """What the sample's program misses and wrongly derives. If nothing, it is offered."""
            if local.rules is not None and local.cost < best.cost:
                effort.spend(50_000 + price)
                derived = derived_together(listed, local.rules, Effort())
                errors = reduce(or_, derived, 0) ^ (1 << len(task.positives)) - 1
                wrong = sorted(compress(listed.negatives, flags(errors >> len(task.positives))))
                for rule in local.rules:
                    wrong += islice(world.counter.rows(rule), _DRAWN_FROM) if world else ()
                if errors or wrong:
                    return list(compress(task.positives, flags(errors))), wrong
                best.offer(local.rules, local.cost, derived)
                best.rivals = local.rivals
            return None

        few = _SAMPLE if task.bias.min_coverage < 2 else len(task.positives)
        positives, negatives = some(task.positives, few), some(task.negatives, 4 * _SAMPLE)
        while True:
            start, local, errors = effort.spent, Incumbent(best.cost), None
            sample = replace(task, positives=positives, negatives=negatives)
            search = SmallestProgram(sample, local, self._checker, effort).search()
            try:
                while not errors:  # a program is tested once it has stood for a while
                    cost, due = local.cost, effort.spent + (effort.spent - start) // 2 + price
                    while effort.spent < due and local.cost == cost:
                        next(search)
                        best.uncovered = local.uncovered
                        yield
                    errors = mistakes(local) if local.cost == cost else None
            except StopIteration as end:
                best.uncovered = local.uncovered
                failed = best.cost == UNBOUNDED and local.uncovered and not task.bias.recursion
                if failed and len(positives) < len(task.positives):
                    positives = list(task.positives)  # so that all the uncovered ones are named
                    continue
                if not (errors := mistakes(local)):
                    return bool(end.value)
            # To start again is dear, so a sample that has misled once grows a lot.
            missed, wrong = errors
            if missed:
                more = some(missed, 4 * _SAMPLE) + some(task.positives, 15 * _SAMPLE)
                positives = list(dict.fromkeys(positives + more))
            if wrong:
                more = some(wrong, 4 * _SAMPLE) + some(task.negatives, 4 * _SAMPLE)
                negatives = list(dict.fromkeys(negatives + more))
