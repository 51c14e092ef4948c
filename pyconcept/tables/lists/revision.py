"""Improve an expert's list by local search, changing it only where the data pays for the change.

The objective is the usual one (`penalties.py`), but the expert's conditions take no bits to name.
So a rule is edited or added only if that removes more mistakes than chance would, and a rule is
dropped only if it removes next to none. The list that was learned from nothing competes too, in
case the start is a poor one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedList, CodedRule, ListLimits, mistakes
from pyconcept.tables.lists.local_search import LocalSearch, RulePool
from pyconcept.tables.lists.penalties import Penalties
from pyconcept.tables.lists.threshold_placement import placed

_NOISE = (0.01, 0.35)  # the least and the most share of wrong labels by which thresholds are placed


class Reviser:
    """The revision of one starting list on one matrix, given the list learned from nothing."""

    def __init__(
        self, start: CodedList, learned: CodedList, matrix: BitMatrix, limits: ListLimits
    ) -> None:
        self.start, self.learned, self.matrix, self.limits = start, learned, matrix, limits
        self._noise = min(mistakes(matrix, coded) for coded in (start, learned)) / matrix.size
        self._written = sorted({candidate for body, _ in start.rules for candidate in body})

    def revised(self, met: Sequence[CodedRule] | None) -> CodedList:
        """Return the best list that makes no more mistakes than the start.

        `met` are more rules to try. If it is None, the start is only pruned.
        """
        start, matrix = self.start, self.matrix
        lists = [start, self._search().pruned(start)]
        if met is not None:
            lists.append(self._nearer_to_start(self.learned))
            for origin in (start, self._placed(start), lists[-1]):
                search = self._search()
                pool = RulePool(
                    search.penalties, [*origin.rules, *start.rules, *self.learned.rules, *met]
                )
                improved = search.thinned(search.improved(origin, pool if pool.rules else None))
                lists += [improved, self._search().pruned(self._placed(improved))]
        no_worse = (coded for coded in lists if mistakes(matrix, coded) <= mistakes(matrix, start))
        return min(no_worse, key=self._search().objective)

    def _search(self) -> LocalSearch:
        """Return a new search, whose penalties include the candidates that were added by now."""
        return LocalSearch(Penalties(self.matrix, self.limits.offer.bits, self._noise), self.limits)

    def _placed(self, coded: CodedList) -> CodedList:
        """Move the thresholds, and then move back those of the expert whose move does not pay."""
        least, most = _NOISE
        noise = min(max(self._noise, least), most)
        return self._nearer_to_start(placed(coded, self.matrix, self.limits, noise))

    def _nearer_to_start(self, coded: CodedList) -> CodedList:
        """Put the expert's conditions in place of others, while that lowers the objective."""
        objective = self._search().objective
        while (best := min([coded, *self._with_written(coded)], key=objective)) != coded:
            self.limits.effort.check()
            coded = best
        return coded

    def _with_written(self, coded: CodedList) -> Iterator[CodedList]:
        """Yield a list with one condition replaced by one of the expert's on the same column."""
        tests, rules = self.limits.offer.tests, coded.rules
        for place, (body, label) in enumerate(rules):
            for own in set(body).difference(self._written):
                for written in self._written:
                    new = tuple(sorted({*body, written} - {own}))
                    if tests[written].column == tests[own].column and self.limits.allow(new):
                        yield coded._replace(
                            rules=(*rules[:place], (new, label), *rules[place + 1 :])
                        )
