"""The textbook's sequential covering, with Learn-One-Rule. Under FOIL's gain it is FOIL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Generic, cast

from pyconcept.errors import check_count
from pyconcept.languages.cuts import shortest
from pyconcept.languages.table.language import TableLanguage
from pyconcept.learners.job import Draft, Job, if_any
from pyconcept.learners.settings import Settings
from pyconcept.model.result import R, RuleResult
from pyconcept.model.text import counted
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.covering import sequential_covering
from pyconcept.search.language import Language
from pyconcept.search.ranking import B

_RULES = 300  # the default effort
_BEAM = 5


class Covering(Generic[B, R]):
    """In an `ordered` list a rule settles all the rows that it covers; in a set, the positives."""

    def __init__(
        self, language: Language[B, R], settings: Settings, max_rules: int | None, ordered: bool
    ) -> None:
        self.language, self.max_rules, self.ordered = language, max_rules, ordered
        self.search = RuleSearch(language, **settings.pick("measure", "m", "min_coverage"))
        self.beam, self.tracing = settings.own.get("beam", _BEAM), "trace" in settings.own
        check_count("beam", self.beam, 1)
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


class CoveredList:
    """Of two classes it covers the positive one. Otherwise all but the commonest, rarest first."""

    def __init__(self, job: Job, settings: Settings) -> None:
        language = TableLanguage(
            job.data, job.effort, job.extension, weights=job.weights, name_cut=shortest
        )
        self.job, self.done = job, False
        self.covering = Covering(language, settings, job.data.bias.max_rules, ordered=True)

    def draft(self) -> Draft | None:
        covering = self.covering
        if not covering.results and not self.done:
            return None
        rules = [result.rule for result in covering.results]
        return Draft(rules, covering.notes, trace=covering.trace)

    def run(self) -> None:
        data, weight = self.job.data, self.covering.language.examples.weight
        labels = sorted(data.classes, key=lambda label: weight(data.rows_of(label)))
        labels = [data.positive] if data.positive and len(labels) == 2 else labels[:-1]
        for number, _ in enumerate(self.covering.rules(labels), 1):
            self.job.progress(f"Covering: {counted(number, 'rule')}")
        self.done = True
