"""Sequential covering: learn one rule, remove the rows that it settles, and go on."""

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
_RULES = 300  # the default effort


class Covering(Generic[B, R]):
    """In an `ordered` list a rule settles all the rows that it covers; in a set, the positives."""

    def __init__(
        self, language: Language[B, R], options: LearnOptions, max_rules: int | None, ordered: bool
    ) -> None:
        self.language, self.max_rules, self.ordered = language, max_rules, ordered
        self.search = RuleSearch(
            language, options["measure"], options["m"], options["min_coverage"] or 1
        )
        self.beam, self.tracing = options["beam"], options["trace"]
        self.results: list[RuleResult[R]] = []
        self.notes: list[str] = []
        self._labels: list[str] = []  # the classes still to cover

    @property
    def trace(self) -> tuple[RuleResult[R], ...]:
        return tuple(self.results) if self.tracing else ()

    def rules(self, labels: Sequence[str]) -> Iterator[R]:
        """Cover each class in turn."""
        self._labels = list(labels)
        for result in sequential_covering(self.language.examples.everyone, self._next):
            self.results.append(result)
            yield result.rule

    def _next(self, rows: int) -> tuple[RuleResult[R], int] | None:
        """One more rule, for the first class whose best one is right more often than wrong."""
        search, examples, effort = self.search, self.language.examples, self.language.effort
        while self._labels and len(self.results) != self.max_rules:
            if len(self.results) == effort.steps(_RULES):
                self.notes = [f"Cut at {_RULES} rules; a time limit lets it go on."]
                break
            result = if_any(
                lambda: search.beam(search.goals(rows, self._labels[:1]), self.beam, self.tracing)
            )
            effort.spend(0)  # a beam that was cut short gives no rule to keep
            covered = rows & self.language.covered(cast(B, result.bodies[0])) if result else 0
            right = covered & examples.classes.get(self._labels[0], 0)
            if result and 2 * examples.weight(right) > examples.weight(covered):
                return result, covered if self.ordered else right
            del self._labels[0]
        return None


def sequential_covering(rows: int, learn: Callable[[int], tuple[T, int] | None]) -> Iterator[T]:
    """The rules in order. `learn` gives a rule for the rows left, with the rows that it settles."""
    while rows and (learned := learn(rows)) is not None:
        rule, settled = learned
        yield rule
        rows ^= rows & settled


def if_any(search: Callable[[], T]) -> T | None:
    """What a search finds, or None when the constraints leave it nothing."""
    try:
        return search()
    except LimitError:
        raise
    except NoAnswerError:
        return None
