"""Improve an expert's list by local search, changing it only where the data pays for the change.

The objective is the usual one (`penalties.py`), but the expert's conditions take no bits to name.
So a rule is edited or added only if that removes more mistakes than chance would, and a rule is
dropped only if it removes next to none. A list that was learned without it competes too, in
case the start is a poor one.

The expert's list is the option `start`. A *candidate* is a condition, by its position in the
`Offer` (`offer.py`), and a *body* is a tuple of candidates. A set of rows is an integer with one
bit for each row of the `BitMatrix`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import (
    CodedBody,
    CodedList,
    CodedRule,
    ListLimits,
    mistakes,
    right_with,
    rows_reaching,
)
from pyconcept.tables.lists.local_search import LocalSearch, RulePool
from pyconcept.tables.lists.penalties import Penalties
from pyconcept.tables.lists.threshold_placement import believed_noise, placed


class Reviser:
    """The revision of a starting list. `learned` is the list that was found without it."""

    def __init__(
        self, start: CodedList, learned: CodedList, matrix: BitMatrix, limits: ListLimits
    ) -> None:
        self.start = start
        self.learned = learned
        self.matrix = matrix
        self.limits = limits
        self._noise = min(mistakes(matrix, coded) for coded in (start, learned)) / matrix.size
        self._written = sorted({candidate for body, _ in start.rules for candidate in body})

    def revised(self, met: Sequence[CodedRule] | None) -> CodedList:
        """Return the best list that makes no more mistakes than the start.

        `met` are more rules to try. If it is None, the start is only pruned.
        """
        start, matrix = self.start, self.matrix
        lists = [start, self._pruned(start)]
        if met is not None:
            lists.append(self._nearer_to_start(self.learned))
            for origin in (start, self._placed(start), lists[-1]):
                search = self._search()
                pool = RulePool(
                    search.penalties, [*origin.rules, *start.rules, *self.learned.rules, *met]
                )
                improved = search.thinned(search.improved(origin, pool if pool.rules else None))
                lists += [improved, self._pruned(self._placed(improved))]
        no_worse = (coded for coded in lists if mistakes(matrix, coded) <= mistakes(matrix, start))
        return min(no_worse, key=self._search().objective)

    def _search(self) -> LocalSearch:
        """Return a new search, whose penalties include the candidates that were added by now."""
        return LocalSearch(Penalties(self.matrix, self.limits.offer.bits, self._noise), self.limits)

    def _pruned(self, coded: CodedList) -> CodedList:
        return self._search().pruned(coded)

    def _placed(self, coded: CodedList) -> CodedList:
        """Move the thresholds, and then move back those of the expert whose move does not pay."""
        noise = believed_noise(self._noise)
        return self._nearer_to_start(placed(coded, self.matrix, self.limits, noise))

    def _nearer_to_start(self, coded: CodedList) -> CodedList:
        """Put the expert's conditions in place of others, wherever that lowers the objective.

        Rules are taken from last to first, so that what the later rules get right is known.
        """
        matrix, penalties = self.matrix, self._search().penalties
        reach = rows_reaching(matrix, coded.rules)
        right = matrix.classes[coded.default]
        rules = list(coded.rules)
        for place in reversed(range(len(rules))):
            self.limits.effort.check()
            body, label = rules[place]
            for own in sorted(set(body).difference(self._written)):
                gains = {
                    new: (reach[place] & right_with(matrix, (new, label), right)).bit_count()
                    - penalties.of(new)
                    for new in (body, *self._with_written(body, own))
                }
                body = max(gains, key=gains.__getitem__)
            rules[place] = (body, label)
            right = right_with(matrix, rules[place], right)
        return CodedList(tuple(rules), coded.default)

    def _with_written(self, body: CodedBody, own: int) -> Iterator[CodedBody]:
        """Yield a body with one condition replaced by each of the expert's on the same column."""
        tests = self.limits.offer.tests
        for written in self._written:
            if tests[written].column == tests[own].column:
                new = tuple(sorted({*body, written} - {own}))
                if self.limits.allow(new):
                    yield new
