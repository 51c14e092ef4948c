"""The default method for an operating point: sweep the costs, and then fit the nearest lists.

The more a missed positive costs, the more rows a list flags. So bisection on that cost finds lists
on both sides of the operating point (`tables/operating_point.py`), as in Lagrangian relaxation.
Hill climbing then fits each of them to it exactly (`point_search.py`), and the best one is kept.

An *operating point* is a demand such as "find 80% of the frauds" or "flag at most 5% of the rows".
A row is *flagged* if it is predicted positive, which is class 0. A list's *merit* measures how well
it meets the demand, and is -inf if it fails to. Its *value* is its merit minus a penalty for each
condition. The steps and the state come from `cost_sensitive.py` and `default_method.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf, sqrt

import numpy as np

from pyconcept.core.weights import BALANCED, Weights
from pyconcept.search.job import Job
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList
from pyconcept.tables.lists.cost_sensitive import CostSensitiveMethod
from pyconcept.tables.lists.point_search import PointSearch
from pyconcept.tables.operating_point import OperatingPoint

# Raising any of the first three finds slightly better lists, more slowly.
_COSTS = 6  # that are tried
_FINALISTS = 3  # lists that may gain new conditions
_COST_FACTOR = 3  # between one cost and the next, until the operating point lies between two
# In standard errors of the positives' count. Raising it gives shorter lists, which do less well on
# the training rows and keep more of that on new ones.
_PENALTY_PER_BIT = 0.04

_FLAG_ALL, _FLAG_NONE = CodedList((), 0), CodedList((), 1)


class CostSweep(CostSensitiveMethod):
    """One run. Its `draft` always keeps the limits of the operating point."""

    def __init__(self, job: Job[Dataset], point: OperatingPoint) -> None:
        weights = Weights(BALANCED)  # so that a sample of a long table keeps the rare class
        super().__init__(replace(job, weights=weights), weights)
        self.point = point
        self._best: CodedList | None = None

    def draft(self) -> Draft | None:
        if (best := self._best) is None:
            return None
        default = self.sample.classes[best.default]
        return self._draft_of(best.rules)._replace(default=default, is_final=True)

    def run(self) -> None:
        """Collect lists for several costs, fit them to the operating point, and keep the best."""
        self._prepare()
        per_bit = _PENALTY_PER_BIT / sqrt(self.matrix.classes[0].bit_count())
        search = PointSearch(self.matrix, self.limits, self.point, per_bit)
        on_table = self._on_all_rows(search)  # the same object, unless the table is sampled
        self._keep_best(on_table, [_FLAG_ALL, _FLAG_NONE])
        is_noisy = self._costs_matter()
        assert self.coded is not None
        if not is_noisy and self.coded.rules and on_table.merit(self.coded) > -inf:
            self._best = self.coded  # it makes no mistake
            return
        lists = [self.start] if self.start else []
        if not self._has_given_up:  # if nothing beats chance, no new rule is made
            lists += [_FLAG_NONE, _FLAG_ALL]
            learned = self._swept(search) if is_noisy else [self.coded]
            for coded in learned:
                lists += [coded, *search.relabelled(coded)]
                self._keep_best(on_table, lists)
        self.job.progress("Fitting the operating point")
        lists = [search.climbed(coded, adds=False) for coded in dict.fromkeys(lists)]
        if not self._has_given_up:
            lists += [search.climbed(coded, adds=True) for coded in self._finalists(search, lists)]
        if on_table is not search:
            lists = [on_table.climbed(coded, adds=False) for coded in dict.fromkeys(lists)]
        self._keep_best(on_table, lists)

    def _swept(self, search: PointSearch) -> Iterator[CodedList]:
        """Yield the list for each cost of a missed positive, as a multiple of a false alarm's."""
        point = self.point
        low = 0.0
        high = inf
        cost = (point.rows - point.positives) / point.positives
        for _ in range(_COSTS):
            by_class = np.array([cost, 1]) * search.matrix.table_rows_by_class
            self._fit(by_class[self.all_columns.labels])
            assert self.coded is not None
            yield self.coded
            # Bisect on a logarithmic scale, but by no more than the factor while an end is open.
            if point.flags_too_few(*search.counts(self.coded)):
                low = cost
                cost = min(cost * _COST_FACTOR, sqrt(cost * high))
            else:
                high = cost
                cost = max(cost / _COST_FACTOR, sqrt(cost * low))

    def _finalists(self, search: PointSearch, lists: list[CodedList]) -> list[CodedList]:
        """Return the best few lists that keep the limits, and the few that just miss them."""
        point = self.point
        values = {coded: search.value(coded) for coded in lists}

        def factor_missed(coded: CodedList) -> float:
            found, flagged = search.counts(coded)
            return max(point.least_found / (found + 1), flagged / point.most_flagged)

        within = sorted((one for one in values if values[one] > -inf), key=values.__getitem__)
        beyond = sorted((one for one in values if values[one] == -inf), key=factor_missed)
        return [*within[-_FINALISTS:], *beyond[:_FINALISTS]]

    def _on_all_rows(self, search: PointSearch) -> PointSearch:
        """Return the same search on the whole table, which alone can tell if a limit is kept."""
        sample = self.sample
        if sample.table_over_limit <= 1:
            return search
        everyone = sample.taken(np.arange(sample.data.size), sample.codes)
        matrix = BitMatrix(everyone, self.offer.tests, (), self.job.effort)
        return PointSearch(matrix, self.limits, self.point, search.per_bit)

    def _keep_best(self, search: PointSearch, lists: list[CodedList]) -> None:
        """Keep the best list so far that is within the limits, and no worse than the start."""
        least = search.merit(self.start) if self.start else -inf
        known = [*lists, *filter(None, [self.start, self._best])]
        within = [one for one in known if (merit := search.merit(one)) > -inf and merit >= least]
        self._best = max(within, key=search.value, default=None)
