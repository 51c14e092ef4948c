"""Sequential covering: learn one rule, remove the rows that it settles, and repeat.

`sequential_covering` is the bare loop, which several learners share. `Covering` is the textbook's
method on top of it, with Learn-One-Rule, for tables and for relations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar, cast

from pyconcept.core.result import R, RuleResult
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.options import LearnOptions
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.language import Language
from pyconcept.search.ranking import B

T = TypeVar("T")
_MAX_RULES = 300  # rules, unless there is a time limit; raising it fits more noise, more slowly


class Covering(Generic[B, R]):
    """One run of the textbook's method.

    In an `ordered` list, a rule settles all the rows that it covers. In a set of rules, it settles
    only those of its own class.
    """

    def __init__(
        self, language: Language[B, R], options: LearnOptions, max_rules: int | None, ordered: bool
    ) -> None:
        self.language = language
        self.max_rules = max_rules
        self.ordered = ordered
        self.search = RuleSearch(
            language, options["measure"], options["m"], options["min_coverage"] or 1
        )
        self.beam, self.tracing = options["beam"], options["trace"]
        self.results: list[RuleResult[R]] = []
        self.notes: list[str] = []
        self._labels: list[str] = []  # the classes still to cover

    @property
    def trace(self) -> tuple[RuleResult[R], ...]:
        """The search for each rule, if a trace was asked for."""
        return tuple(self.results) if self.tracing else ()

    def rules(self, labels: Sequence[str]) -> Iterator[R]:
        """Yield rules that cover each of the classes in turn."""
        self._labels = list(labels)
        for result in sequential_covering(self.language.examples.everyone, self._next):
            self.results.append(result)
            yield result.rule

    def _next(self, rows: int) -> tuple[RuleResult[R], int] | None:
        """Return one more rule and the rows that it settles, or None when covering is over.

        A class is finished when its best rule is no longer right more often than wrong.
        """
        search = self.search
        examples = self.language.examples
        effort = self.language.effort
        while self._labels and len(self.results) != self.max_rules:
            if len(self.results) == effort.steps(_MAX_RULES):
                self.notes = [f"Stopped at {_MAX_RULES} rules; a time limit lets it go on."]
                break
            result = if_any(
                lambda: search.beam(search.goals(rows, self._labels[:1]), self.beam, self.tracing)
            )
            effort.spend(0)  # this raises if the beam was stopped early, so its rule is not kept
            covered = rows & self.language.covered(cast(B, result.bodies[0])) if result else 0
            right = covered & examples.classes.get(self._labels[0], 0)
            if result and 2 * examples.weight(right) > examples.weight(covered):
                return result, covered if self.ordered else right
            del self._labels[0]
        return None


def sequential_covering(rows: int, learn: Callable[[int], tuple[T, int] | None]) -> Iterator[T]:
    """Yield rules until no row is left, or until `learn` returns None.

    `learn` is given the rows that are left, and returns a rule with the rows that it settles.
    """
    while rows and (learned := learn(rows)) is not None:
        rule, settled = learned
        yield rule
        rows ^= rows & settled


def if_any(search: Callable[[], T]) -> T | None:
    """Return what a search finds, or None if no rule is allowed. Running out of effort raises."""
    try:
        return search()
    except LimitError:
        raise
    except NoAnswerError:
        return None
