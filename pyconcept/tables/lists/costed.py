"""The default method, where some mistakes cost more than others."""

from __future__ import annotations

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.weights import Weights
from pyconcept.search.job import Job
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.lists.boosting import boosted_rates
from pyconcept.tables.lists.default import FIRST_NOISE, Best
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedList, mistakes, rights
from pyconcept.tables.lists.ranked import CodedBodies, RankedSearch

_CLEAN = 0.03  # mean share of a class that a list gets wrong; below it there is little to rank
_MOST_RULES = 20  # a longer list is too slow to rank


class CostedBest(Best):
    """The rows first say, each counted once, whether there is anything to find.

    Two noisy classes then get a list that ranks. Other tables are searched as without costs, on
    rows that are drawn by their cost and priced as the evidence that they really are.
    """

    def __init__(self, job: Job[Dataset], weights: Weights) -> None:
        super().__init__(job)
        costs = np.array(weights.each({c: job.data.rows_of(c) for c in job.data.classes}))
        # Rounded, so that scaling the weights leaves no trace even in the last digit.
        self._costs = np.maximum((costs / costs.max()).astype(np.float32), 1e-30, dtype=float)
        self._ranks = False

    def draft(self) -> Draft | None:
        draft = super().draft()
        return draft and draft._replace(ranks=self._ranks)

    def run(self) -> None:
        self._prepare()
        is_small = self.job.data.size <= TEXTBOOK_ROWS
        if telling := bool(self.matrix.counted) and self._is_telling():
            self.plan = self._rough(self.matrix)
        if self.plan is None or is_small or not mistakes(self.matrix, self.plan):
            self._search()
        assert self.plan is not None
        if self._make_exact() or not mistakes(self.matrix, self.plan):
            return  # no cost can better that
        if not (telling or self._is_convincing()):
            self._give_up()
            return
        costs = self._costs[self.sample.rows] * self.matrix.class_scales[self.sample.labels]
        if not is_small and self._suits_ranking(self.plan):
            if telling:  # balanced, covering finds broad rules, even if they are mostly wrong
                labels = self.sample.labels
                balanced = self.sample.by_cost(1 / np.bincount(labels)[labels])
                self.plan = self._rough(self._matrix_of(balanced))
            if len(self.plan.rules) <= _MOST_RULES:
                self._rank(self.plan, costs)
                return
        self.sample, self._met = self.sample.by_cost(costs), []
        self.matrix = self._matrix_of(self.sample)
        self._search()
        self._make_exact()

    def _rough(self, matrix: BitMatrix) -> CodedList:
        """One pass of covering, pruned at the noise that it shows."""
        polisher = self._polisher(matrix, FIRST_NOISE)
        plan = polisher.pruned(self._cover(polisher.prices, next(self._passes(matrix))))
        noise = polisher.prices.total(plan) / matrix.size
        return self._placed(matrix, self._polisher(matrix, noise).pruned(plan), noise)

    def _suits_ranking(self, plan: CodedList) -> bool:
        classes, right = self.matrix.classes, rights(self.matrix, plan)[0]
        if len(classes) != 2 or not all(classes) or self.limits.checker:
            return False
        wrong = sum((own & ~right).bit_count() / own.bit_count() for own in classes) / 2
        return wrong > _CLEAN and len(plan.rules) <= _MOST_RULES

    def _rank(self, rough: CodedList, costs: Array) -> None:
        self.job.progress("Ranking the rows")
        start = tuple(dict.fromkeys(body for body, _ in self.limits.covering_enough(rough.rules)))
        rates = boosted_rates(self.matrix, start, self.job.effort)
        self._ranks = True
        for bodies in RankedSearch(self.sample, rates, costs, self.limits).improved(start):
            self.plan = self._labelled(bodies, costs)
        # A rule may fit a quirk of the estimates, so it must also pay on the labels themselves.
        real = RankedSearch(self.sample, self.sample.labels == 0, costs, self.limits)
        self.plan = self._labelled(real.pruned(bodies), costs)

    def _labelled(self, bodies: CodedBodies, costs: Array) -> CodedList:
        """Each rule says the class that is cheaper on the rows that it really decides."""
        matrix, leads = self.matrix, np.where(self.sample.labels, -costs, costs)
        left, rules = matrix.everyone, []
        for body in bodies:
            decided = left & matrix.cover(body)
            label = int(leads[matrix.mask(decided)].sum() <= 0)
            if decided and label != matrix.default:
                rules.append((body, label))
                left ^= decided
        return CodedList(tuple(rules), 1)
