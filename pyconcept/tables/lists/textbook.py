"""The textbook's sequential covering, with Learn-One-Rule. Under FOIL's gain it is FOIL."""

from __future__ import annotations

from pyconcept.core.text import counted
from pyconcept.core.thresholds import shortest
from pyconcept.search.covering import Covering
from pyconcept.search.job import Job
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft


class CoveredList:
    """Of two classes it covers the positive one. Otherwise all but the commonest, rarest first."""

    def __init__(self, job: Job[Dataset]) -> None:
        language = TableLanguage(
            job.data, job.effort, job.extension, weights=job.weights, name_cut=shortest
        )
        self.job, self.done = job, False
        self.covering = Covering(language, job.options, job.data.bias.max_rules, ordered=True)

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
