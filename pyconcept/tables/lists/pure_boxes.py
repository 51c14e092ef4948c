"""Find a short rule that covers many rows of one class and no other row, in a small window.

Such a rule is called a *box*, and every value of every column is a possible threshold. It is grown
greedily, by the condition or the interval that best separates the wanted rows from the others, and
is then improved by regrowing it without each of its columns. `limited_discrepancy.py` builds lists
from these boxes.

A *window* is a few hundred rows of the table, chosen by `windowing.py`. While a box grows, each row
has a *worth*: positive for a wanted row, and -1 for a row of another class. The best condition is
the one that keeps the most worth. `Window.largest` is the entry point.
"""

from __future__ import annotations

from operator import itemgetter

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.thresholds import sweep
from pyconcept.tables.lists.coded_list import CodedBody, ListLimits
from pyconcept.tables.lists.offer import CodeTest, CodeTestKind
from pyconcept.tables.lists.sample import Sample

Box = frozenset[CodeTest]  # a rule's body, as tests on the window's own lines and ranks

_LONGEST = 7  # conditions while a box grows; raising it allows longer rules, and slows failures
_PER_CONDITION = 0.95  # a condition multiplies a box's value by this; raising it favours long ones
# How many rows of other classes a wanted row is worth, at least, on the first try to add a
# condition. Raising it keeps a box broad for longer.
_STEADY_WORTH = 0.5
_STEPS_PER_SWEEP = 1000  # of a typical window


class Window:
    """A few rows of a table, sorted by class. Sets of its rows are Boolean masks.

    Each ordered or nominal column becomes a *line* of ranks: 0 for a missing value, and from 1 for
    the values that occur in the window. A candidate of any other kind, such as `IS MISSING`, gets a
    line of its own, which is 1 where it holds and 0 elsewhere. For example, a column with the cells
    7.5, missing, 2.0 and 7.5 becomes the line 2, 0, 1, 2. In a box, a test's `column` is a line and
    its `code` is a rank.
    """

    def __init__(self, sample: Sample, limits: ListLimits) -> None:
        self.labels = sample.labels
        self.default = sample.default
        self._limits = limits
        self.effort = Effort(limits.effort.seconds_left())  # counts the steps of this window alone
        offer, attributes = limits.offer, sample.data.attributes
        self._columns = [
            k for k in sample.codes if attributes[k].ordered or attributes[k].kind == "nominal"
        ]
        others = {k: test for k, test in enumerate(offer.tests) if test.kind == "in"}
        self._other_candidates = list(others)
        lines = [sample.codes[k] for k in self._columns]
        lines += [test.passed(sample.codes[test.column]) for test in others.values()]
        self._codes = np.array(lines, np.int64).reshape(len(lines), len(sample))
        self._ranks = _dense_ranks(self._codes)
        self._ranks_by_row = self._ranks.T.copy()
        highest = self._ranks.max(1, initial=0, keepdims=True)
        self._width = max(2, int(highest.max(initial=0)) + 1)  # the ranks are below this
        self._is_ordered = np.zeros(len(lines), bool)
        self._is_ordered[: len(self._columns)] = [attributes[k].ordered for k in self._columns]
        # The next two have an entry for each line and each rank from 1.
        negatable = np.zeros((len(lines), self._width), bool)
        for line, k in enumerate(self._columns):
            if k in offer.negatable:
                negatable[line, self._ranks[line]] = offer.negatable[k][self._codes[line]]
        self._negatable = negatable[:, 1:]
        has_threshold = self._is_ordered[:, None] & (np.arange(1, self._width) < highest)
        # Adding this to some scores rules out the ranks that no threshold can follow.
        self._unless_threshold = np.where(has_threshold, 0, -np.inf)
        self._passed: dict[CodeTest, Array] = {}
        self._largest: dict[bytes, Box | None] = {}

    def body(self, box: Box) -> CodedBody:
        """Return a box as candidates on the table's own columns, which are added to the offer."""

        def candidate(test: CodeTest) -> int:
            line = test.column
            if line >= len(self._columns):
                return self._other_candidates[line - len(self._columns)]
            code = int(self._codes[line, (self._ranks[line] == test.code).argmax()])
            return self._limits.offer.add(test._replace(column=self._columns[line], code=code), 0)

        return tuple(sorted(map(candidate, sorted(box))))

    def cover(self, box: Box, rows: Array) -> Array:
        """Return those of some rows that are in a box."""
        for test in box:
            if test not in self._passed:
                self._passed[test] = test.passed(self._ranks[test.column])
            rows = rows & self._passed[test]
        return rows

    def outermost(self, rows: Array) -> tuple[Box, int] | None:
        """Return a threshold that separates one class from the other `rows`, with that class.

        Of several such classes, it is the rarest.
        """
        self.effort.check()
        lines = np.flatnonzero(self._is_ordered)
        labels = self.labels[rows]
        ranks = self._ranks[lines][:, rows]
        class_starts = np.flatnonzero(np.diff(labels, prepend=-1))
        sizes = np.diff(class_starts, append=len(labels))
        found = []
        for from_above in (False, True):
            # Each row's distance from one end of each line. A missing value is beyond them all.
            distance = np.where(ranks, self._width - ranks if from_above else ranks, self._width)
            nearest = np.minimum.reduceat(distance, class_starts, 1)
            furthest = np.maximum.reduceat(distance, class_starts, 1)
            # A class stands apart if all its rows are nearer than every row of the other classes.
            second_nearest = np.partition(nearest, 1, 1)[:, 1:2]
            is_apart = (furthest < second_nearest) & (second_nearest < self._width)
            for k, own in np.argwhere(is_apart).tolist():
                rank = self._width - 1 - furthest[k, own] if from_above else furthest[k, own]
                test = CodeTest(int(lines[k]), "<=", int(rank), from_above)
                if (label := int(labels[class_starts[own]])) != self.default:
                    found.append((sizes[own], from_above, label, test))
        if not found:
            return None
        *_, label, test = min(found)
        return Box([test]), label

    def largest(self, wanted: Array, others: Array) -> Box | None:
        """Return a short box with many of the `wanted` rows and none of the `others`, or None."""
        if (key := wanted.tobytes() + others.tobytes()) in self._largest:
            return self._largest[key]

        def value(box: Box | None) -> float:
            if box is None or len(box) > self._limits.conditions:
                return 0
            return int(np.count_nonzero(self.cover(box, wanted))) * _PER_CONDITION ** len(box)

        best = self._grown(Box(), wanted, others)
        tried = {Box()}
        while best:  # drop one of its columns, and see if growing the rest again does better
            lines = sorted(test.column for test in best)
            stems = (Box(test for test in best if test.column != line) for line in lines)
            if (stem := next((stem for stem in stems if stem not in tried), None)) is None:
                break
            tried.add(stem)
            best = max(best, self._grown(stem, wanted, others), key=value)
        self._largest[key] = best
        return best

    def _grown(self, box: Box, wanted: Array, others: Array) -> Box | None:
        """Add the best conditions to a box until it has none of the `others`, or return None."""
        while (wrong := self.cover(box, others)).any():
            right = self.cover(box, wanted)
            # Each of the others counts -1. At this worth, the wanted rows just make up for them.
            balanced = np.count_nonzero(wrong) / np.count_nonzero(right)
            worths = (_STEADY_WORTH, balanced) if balanced < _STEADY_WORTH else (balanced,)
            for worth in worths:
                if added := self._best_split(right * worth - wrong):
                    break
            # A new threshold replaces the old one on its side.
            sides = {(test.column, test.negated) for test in added if test.kind == "<="}
            box = added.union(test for test in box if (test.column, test.negated) not in sides)
            if not added or len(box) > _LONGEST:
                return None
        return box

    def _best_split(self, worth: Array) -> Box:
        """Return the condition or the interval that keeps the most worth, given each row's.

        The box is empty if nothing beats keeping all rows or none. The best interval is a maximum
        subarray, which Kadane's algorithm finds in one sweep.
        """
        self.effort.spend(_STEPS_PER_SWEEP)
        rows = np.flatnonzero(worth)
        swept = sweep(self._ranks_by_row[rows], self._width, worth[rows]).known
        worth_now = max(0.0, float(worth.sum()))
        options = [(0.0, Box())]  # gains are rounded, so that the earlier option wins a tie

        def consider(kept: Array, kind: CodeTestKind, negated: bool) -> None:
            """Add the best test of one kind, given the worth that is kept by line and rank."""
            line, rank = divmod(int(kept.argmax()), self._width - 1)
            test = CodeTest(line, kind, rank + 1, negated)
            options.append((round(kept.item(line, rank) - worth_now, 6), Box([test])))

        if not self._is_ordered.all():
            consider(np.where(self._is_ordered[:, None], -np.inf, swept.at), "=", False)
            elsewhere = swept.at.sum(1, keepdims=True) - swept.at
            consider(np.where(self._negatable & (swept.at < 0), elsewhere, -np.inf), "=", True)
        if self._is_ordered.any():
            at_most = swept.at_most
            # An interval keeps the worth up to its upper end, minus the worth up to its lower end.
            upper = at_most + self._unless_threshold
            lower = self._unless_threshold - at_most
            consider(upper, "<=", False)
            consider(lower + at_most[:, -1:], "<=", True)
            intervals = upper + np.maximum.accumulate(lower, 1)
            line, end = divmod(int(intervals.argmax()), self._width - 1)
            begin = int(lower[line, : max(1, end)].argmax())
            interval = Box([CodeTest(line, "<=", begin + 1, True), CodeTest(line, "<=", end + 1)])
            gain = (intervals.item(line, end) - worth_now) * _PER_CONDITION
            options.append((round(gain, 6), interval))
        return max(options, key=itemgetter(0))[1]


def _dense_ranks(codes: Array) -> Array:
    """Renumber each line's codes as 1, 2, ... in the same order. Code 0 stays 0."""
    order = codes.argsort(1)
    is_new = np.diff(np.take_along_axis(codes, order, 1), prepend=0) > 0
    ranks = np.empty_like(codes)
    np.put_along_axis(ranks, order, np.cumsum(is_new, 1), 1)
    return ranks
