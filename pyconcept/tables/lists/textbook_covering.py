"""The method `covering` on a table: the textbook's sequential covering, with Learn-One-Rule.

The algorithm is in `search/covering.py`, and this module chooses the classes to cover. Under FOIL's
gain it is FOIL. It does not prune, so it fits noise.
"""

from __future__ import annotations

from pyconcept.core.text import counted
from pyconcept.search.covering import Covering
from pyconcept.search.job import Job
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft


class TextbookCovering:
    """One run."""

    def __init__(self, job: Job[Dataset]) -> None:
        language = TableLanguage(job.data, job.effort, job.extension, weights=job.weights)
        self.job, self._is_done = job, False
        self.covering = Covering(language, job.options, job.data.bias.max_rules, ordered=True)

    def draft(self) -> Draft | None:
        """Return the rules so far."""
        covering = self.covering
        if not covering.results and not self._is_done:
            return None
        rules = [result.rule for result in covering.results]
        return Draft(rules, covering.notes, trace=covering.trace)

    def run(self) -> None:
        """Cover the positive one of two classes, or else all but the heaviest, lightest first."""
        data, weight = self.job.data, self.covering.language.examples.weight
        labels = sorted(data.classes, key=lambda label: weight(data.rows_of(label)))
        labels = [data.positive] if data.positive and len(labels) == 2 else labels[:-1]
        for number, _ in enumerate(self.covering.rules(labels), 1):
            self.job.progress(f"Covering: {counted(number, 'rule')}")
        self._is_done = True
