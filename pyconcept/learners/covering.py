"""The textbook's sequential covering: learn one rule, remove its rows, and go on."""

from __future__ import annotations

from typing import Any

from pyconcept.errors import check_count
from pyconcept.languages.table.search import RuleSearch
from pyconcept.learners.job import Draft, Job, if_any
from pyconcept.learners.rounding import rounded
from pyconcept.model.rule import Rule
from pyconcept.model.text import counted
from pyconcept.search.result import RuleResult

_RULES = 300  # the default effort


class Covering:
    """Of two classes it covers the positive one. Otherwise all but the commonest, rarest first."""

    def __init__(self, job: Job, beam: int = 5, trace: bool = False, **measure: Any) -> None:
        check_count("beam", beam, 1)
        self.job, self.beam, self.trace = job, beam, trace
        self.search = RuleSearch(job.data, job.effort, extension=job.extension, **measure)
        self.results: list[RuleResult] = []
        self.notes: list[str] = []
        self.done = False

    def draft(self) -> Draft | None:
        if not self.results and not self.done:
            return None
        rules = rounded([result.rule for result in self.results], self.job)
        return Draft(rules, self.notes, trace=self.results if self.trace else ())

    def run(self) -> None:
        data = self.job.data
        labels = sorted(data.classes, key=lambda label: data.rows_of(label).bit_count())
        rows = data.everyone
        for label in [data.positive] if data.positive and len(labels) == 2 else labels[:-1]:
            while rows & data.rows_of(label) and (rule := self._next(rows, label)):
                rows ^= rows & data.covered(rule.conditions)
                left = counted(rows.bit_count(), "row")
                self.job.progress(f"{counted(len(self.results), 'rule')}, {left} left")
        self.done = True

    def _next(self, rows: int, label: str) -> Rule | None:
        """One more rule, unless the best one is wrong as often as right."""
        if len(self.results) == self.job.data.bias.max_rules:
            return None
        if len(self.results) == self.job.effort.steps(_RULES):
            self.notes = [f"Cut at {_RULES} rules; a time limit lets it go on."]
            return None
        result = if_any(lambda: self.search.beam(self.beam, rows, [label], self.trace))
        self.job.effort.check()
        if result is None or (result.rule.correct or 0) <= (result.rule.wrong or 0):
            return None
        self.results.append(result)
        return result.rule
