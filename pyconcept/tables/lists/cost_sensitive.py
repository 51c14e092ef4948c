"""The default method for rule lists, when some mistakes cost more than others.

Costs change which list is best, but a costly row is no more evidence than a cheap one. So the
method first ignores the costs, and asks whether there is anything to find:

- If a list makes no mistake, no cost can better it.
- If nothing beats chance, there is no rule.
- Two noisy classes get a list that also sorts the rows by risk (`risk_ranking.py`).
- Any other table is searched again as in `default_method.py`, on rows that are drawn in proportion
  to their cost.

This is a subclass of `DefaultMethod`, and uses its steps and its state: `sample` has the rows,
`matrix` their bits for each candidate condition, and `coded` the best list so far. `start` is a
list that the user gave to be revised.
"""

from __future__ import annotations

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.weights import Weights
from pyconcept.search.job import Job
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.boosting import boosted_rates
from pyconcept.tables.lists.coded_list import CodedList, mistakes, rows_right
from pyconcept.tables.lists.default_method import FIRST_NOISE, DefaultMethod
from pyconcept.tables.lists.risk_ranking import CodedBodies, RiskRanking

# The balanced error rate up to which there is little to rank. Raising it ranks fewer tables.
_CLEAN = 0.03
_MAX_RANKED_RULES = 20  # in a first list; raising it ranks more tables, slowly
_LEAST_COST = 1e-30  # as a part of the highest, so that no cost is rounded to zero


class CostSensitiveMethod(DefaultMethod):
    """One run of the default method, with a cost for a mistake on each row."""

    def __init__(self, job: Job[Dataset], weights: Weights) -> None:
        super().__init__(job)
        costs = np.array(weights.each({c: job.data.rows_of(c) for c in job.data.classes}))
        # They are rounded, so that scaling the weights leaves no trace even in the last digit.
        self._costs = np.maximum((costs / costs.max()).astype(np.float32), _LEAST_COST, dtype=float)
        self._ranks = False
        self._rates: Array | None = None  # of the first class in each row, if the rows are ranked

    def draft(self) -> Draft | None:
        draft = super().draft()
        return draft and draft._replace(ranks=self._ranks)

    def run(self) -> None:
        self._prepare()
        sample = self.sample
        costs = self._costs[sample.rows] * self.matrix.table_rows_by_class[sample.labels]
        if self._costs_matter():
            self._fit(costs)
        if self.start:
            self._ranks = False
            self._revise(self.start, self._matrix_of(sample.by_cost(costs)))

    def _costs_matter(self) -> bool:
        """Do all the work that needs no costs, and return whether a `_fit` has to follow."""
        is_small = self.job.data.size <= TEXTBOOK_ROWS
        is_informative = bool(self.matrix.counted) and self._has_informative_column()
        if is_informative:
            self.coded = self._rough_list(self.matrix)
        # A rough list is enough to tell that the table is noisy. Anything else takes a full search.
        if self.coded is None or is_small or not mistakes(self.matrix, self.coded):
            self._search()
        assert self.coded is not None
        if self._make_exact() or not mistakes(self.matrix, self.coded):
            return False
        if not (is_informative or self._is_convincing()):
            self._give_up()
            return False
        self._observed = self.sample
        if not is_small and self._suits_ranking(self.coded):
            if is_informative:  # on balanced rows, covering finds broad rules for a rare class
                labels = self.sample.labels
                balanced = self.sample.by_cost(1 / np.bincount(labels)[labels])
                self.coded = self._rough_list(self._matrix_of(balanced))
            if len(self.coded.rules) <= _MAX_RANKED_RULES:
                rules = self.limits.covering_enough(self.coded.rules)
                self._first_bodies = tuple(dict.fromkeys(body for body, _ in rules))
                self._rates = boosted_rates(self.matrix, self._first_bodies, self.job.effort)
        return True

    def _fit(self, costs: Array) -> None:
        """Learn the list for some costs of the sample's rows. It may be called again for others."""
        if self._rates is not None:
            self._rank(self._rates, costs)
            return
        self.sample = self._observed.by_cost(costs)
        self._met = []
        self.matrix = self._matrix_of(self.sample)
        self._search()
        self._make_exact()

    def _rough_list(self, matrix: BitMatrix) -> CodedList:
        """Return the list of one pass of covering, pruned for the noise that it shows."""
        search = self._local_search(matrix, FIRST_NOISE)
        coded = search.pruned(self._covered(search.penalties, next(self._passes(matrix))))
        noise = search.objective(coded) / matrix.size
        return self._placed(matrix, self._local_search(matrix, noise).pruned(coded), noise)

    def _suits_ranking(self, coded: CodedList) -> bool:
        """Return whether there are two noisy classes, no constraints, and a short first list."""
        classes = self.matrix.classes
        right = rows_right(self.matrix, coded)[0]
        if len(classes) != 2 or not all(classes) or self.limits.checker:
            return False
        error_rates = ((own & ~right).bit_count() / own.bit_count() for own in classes)
        return sum(error_rates) / 2 > _CLEAN and len(coded.rules) <= _MAX_RANKED_RULES

    def _rank(self, rates: Array, costs: Array) -> None:
        """Learn a list that sorts the rows by risk, given each row's estimated rate."""
        self.job.progress("Ranking the rows")
        self._ranks, ranking = True, RiskRanking(self.sample, rates, costs, self.limits)
        for bodies in ranking.improved(self._first_bodies):
            self.coded = self._labelled(bodies, costs)
        # A rule may fit a quirk of the estimates, so it must also pay on the labels themselves.
        on_labels = RiskRanking(self.sample, self.sample.labels == 0, costs, self.limits)
        self.coded = self._labelled(on_labels.pruned(bodies), costs)

    def _labelled(self, bodies: CodedBodies, costs: Array) -> CodedList:
        """Give each rule the class that is cheaper on the rows that it really decides.

        A one-sided list drops a rule for the other class. `learn.finished` chooses the ELSE.
        """
        matrix = self.matrix
        leads = np.where(self.sample.labels, -costs, costs)
        left, rules = matrix.everyone, []
        for body in bodies:
            decided = left & matrix.cover(body)
            label = 0 if leads[matrix.mask(decided)].sum() > 0 else 1
            if decided and label != matrix.default:
                rules.append((body, label))
                left ^= decided
        return CodedList(tuple(rules), 1)
