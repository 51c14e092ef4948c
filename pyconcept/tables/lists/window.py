"""Rules that cover one class only, with every value of every column as a possible threshold."""

from __future__ import annotations

from operator import itemgetter

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.offer import CodeTest
from pyconcept.tables.lists.penalties import CodedBody, ListLimits
from pyconcept.tables.lists.sample import Sample

Box = frozenset[CodeTest]  # a rule's body

_LONGEST = 7  # conditions in a rule while it grows
_SHRINK = 0.95  # one more condition is worth this factor of the rows that a rule covers
_STEADY = 0.5  # the rows of other classes that a row of the rule's own is worth, at first


class Window:
    """A few rows of a table, sorted by class, with a line of ranks for each column.

    A box's tests are on those lines and ranks. A condition of another kind than a threshold, `=`
    or `!=` has a line of its own: 1 where it holds, and missing elsewhere.
    """

    def __init__(self, sample: Sample, limits: ListLimits) -> None:
        self.labels, self._limits, offer = sample.labels, limits, limits.offer
        self.default, attributes = sample.default, sample.data.attributes
        self._columns = [
            k for k in sample.codes if attributes[k].ordered or attributes[k].kind == "nominal"
        ]
        self._others = list(offer.spelled)
        lines = [sample.codes[k] for k in self._columns]
        lines += [(test := offer.tests[k]).passed(sample.codes[test.column]) for k in self._others]
        self._codes = np.array(lines, np.int64).reshape(len(lines), len(sample))
        order = self._codes.argsort(1)
        ranks = np.cumsum(np.diff(np.take_along_axis(self._codes, order, 1), prepend=0) > 0, 1)
        self._ranks = np.empty_like(ranks)
        np.put_along_axis(self._ranks, order, ranks, 1)
        self._width = max(2, int(ranks.max(initial=0)) + 1)
        self._bins = (self._ranks.T + self._width * np.arange(len(lines))).copy()
        self._ordered = np.zeros(len(lines), bool)
        self._ordered[: len(self._columns)] = [attributes[k].ordered for k in self._columns]
        negatable = np.zeros((len(lines), self._width), bool)
        for line, k in enumerate(self._columns):
            if k in offer.negatable:
                negatable[line, self._ranks[line]] = offer.negatable[k][self._codes[line]]
        self._negatable = negatable[:, 1:]
        is_cut = self._ordered[:, None] & (np.arange(1, self._width) < ranks[:, -1:])
        self._no_cut = np.where(is_cut, 0, -np.inf)
        self._passed: dict[CodeTest, Array] = {}
        self._largest: dict[bytes, Box | None] = {}
        self.sweeps = 0

    def body(self, box: Box) -> CodedBody:
        """A box as tests on the table's own columns and codes, which join the offer."""

        def number(test: CodeTest) -> int:
            if test.column >= len(self._columns):
                return self._others[test.column - len(self._columns)]
            code = self._codes[test.column, (self._ranks[test.column] == test.code).argmax()]
            own = test._replace(column=self._columns[test.column], code=int(code))
            return self._limits.offer.add(own, 0)

        return tuple(sorted(map(number, sorted(box))))

    def cover(self, box: Box, rows: Array) -> Array:
        for test in box:
            if test not in self._passed:
                self._passed[test] = test.passed(self._ranks[test.column])
            rows = rows & self._passed[test]
        return rows

    def outermost(self, rows: Array) -> tuple[Box, int] | None:
        """The rarest class that one threshold parts from all the others, with that threshold."""
        self._limits.effort.check()
        lines, labels = np.flatnonzero(self._ordered), self.labels[rows]
        ranks = self._ranks[lines][:, rows]
        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        sizes = np.diff(starts, append=len(labels))
        found = []
        for negated in (False, True):
            depth = np.where(ranks, self._width - ranks if negated else ranks, self._width)
            nearest, furthest = (f.reduceat(depth, starts, 1) for f in (np.minimum, np.maximum))
            rival = np.partition(nearest, 1, 1)[:, 1:2]
            for k, own in np.argwhere((furthest < rival) & (rival < self._width)).tolist():
                rank = self._width - 1 - furthest[k, own] if negated else furthest[k, own]
                test = CodeTest(int(lines[k]), "<=", int(rank), negated)
                if (label := int(labels[starts[own]])) != self.default:
                    found.append((sizes[own], negated, label, test))
        if not found:
            return None
        *_, label, test = min(found)
        return Box([test]), label

    def largest(self, wanted: Array, others: Array) -> Box | None:
        """A short rule for many of the `wanted` rows and none of the `others`, by local search."""
        if (key := wanted.tobytes() + others.tobytes()) in self._largest:
            return self._largest[key]

        def value(box: Box | None) -> float:
            if box is None or len(box) > self._limits.conditions:
                return 0
            return int(np.count_nonzero(self.cover(box, wanted))) * _SHRINK ** len(box)

        best, tried = self._grown(Box(), wanted, others), {Box()}
        while best:
            stems = (Box(t for t in best if t.column != k) for k in sorted(t.column for t in best))
            if (stem := next((stem for stem in stems if stem not in tried), None)) is None:
                break
            tried.add(stem)
            best = max(best, self._grown(stem, wanted, others), key=value)
        self._largest[key] = best
        return best

    def _grown(self, box: Box, wanted: Array, others: Array) -> Box | None:
        """Add the condition or band that parts the two best, until none of the others is left."""
        while (wrong := self.cover(box, others)).any():
            right = self.cover(box, wanted)
            even = np.count_nonzero(wrong) / np.count_nonzero(right)
            for worth in (_STEADY, even) if even < _STEADY else (even,):
                if added := self._step(right * worth - wrong):
                    break
            sides = {(t.column, t.negated) for t in added if t.kind == "<="}
            box = added.union(t for t in box if (t.column, t.negated) not in sides)
            if not added or len(box) > _LONGEST:
                return None
        return box

    def _step(self, worth: Array) -> Box:
        """The condition or band that keeps the most worth; none, if nothing beats keeping all.

        The best band is a maximum subarray, which Kadane's algorithm finds in one sweep.
        """
        self._limits.effort.check()
        self.sweeps += 1
        rows, columns = np.flatnonzero(worth), len(self._ranks)
        weights = worth[rows].repeat(columns)
        sums = np.bincount(self._bins[rows].ravel(), weights, columns * self._width)
        sums = sums.reshape(columns, -1)[:, 1:]
        floor = max(0.0, float(worth.sum()))
        options = [(0.0, Box())]

        def offer(kept: Array, kind: str, negated: bool) -> None:
            column, rank = divmod(int(kept.argmax()), self._width - 1)
            test = CodeTest(column, kind, rank + 1, negated)
            options.append((round(kept.item(column, rank) - floor, 6), Box([test])))

        if not self._ordered.all():
            offer(np.where(self._ordered[:, None], -np.inf, sums), "=", False)
            others = sums.sum(1, keepdims=True) - sums
            offer(np.where(self._negatable & (sums < 0), others, -np.inf), "=", True)
        if self._ordered.any():
            below = sums.cumsum(1)
            upper, start = below + self._no_cut, self._no_cut - below
            offer(upper, "<=", False)
            offer(start + below[:, -1:], "<=", True)
            bands = upper + np.maximum.accumulate(start, 1)
            column, end = divmod(int(bands.argmax()), self._width - 1)
            begin = int(start[column, : max(1, end)].argmax())
            band = Box([CodeTest(column, "<=", begin + 1, True), CodeTest(column, "<=", end + 1)])
            options.append((round((bands.item(column, end) - floor) * _SHRINK, 6), band))
        return max(options, key=itemgetter(0))[1]
