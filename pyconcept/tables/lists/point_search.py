"""Hill climbing that fits a list to an operating point, for `cost_sweep.py`.

A list that was learned for some cost flags too many rows or too few, since its rules come whole.
The moves here correct that. They move a threshold, drop a rule or a condition, swap or add a
condition, or add a rule of one condition. A move is made if the list then keeps the limits, and
its merit rises by more than the penalties of any new conditions.

Class 0 is the positive one, and a row is *flagged* if it gets that class. A list's *merit* is the
logarithm of its precision, or of its recall if there is no `min_recall` (`OperatingPoint.merits`).

An *operating point* is a demand such as "find 80% of the positives". A *candidate* is a condition,
by its position in the `Offer` (`offer.py`), and a *body* is a tuple of candidates. A set of rows is
an integer with one bit for each row of the `BitMatrix`. A *stem* is a body that one more condition
may be added to.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.thresholds import sweep
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import (
    CodedBody,
    CodedList,
    CodedRule,
    ListLimits,
    rows_decided,
    rows_reaching,
    shortened,
)
from pyconcept.tables.operating_point import OperatingPoint

# The length of one climb. Raising either lets a long list be pruned further, more slowly.
_MAX_MOVES = 30
_MAX_WORDS = 1_500_000  # of row sets: each move reads one set for each condition of the list
_OVERHEAD_WORDS = 400  # what trying one condition costs besides its row set
_LEAST_GAIN = 1e-14  # in merit; a smaller one is only rounding


class _Opening(NamedTuple):
    """A place in a list for a rule of one class, with what the list flags without that rule."""

    others: CodedList
    place: int
    label: int
    removed: CodedBody  # the body that stood there, or () if the place is new
    at_stake: int  # the rows whose class a rule there would change, if it covered them
    flagged: Array  # the rows of each class that the others flag

    def filled(self, body: CodedBody) -> CodedList:
        """Return the list with a rule in this place. An empty body leaves the place empty."""
        if not body:
            return self.others
        rules, place = self.others.rules, self.place
        rule = (tuple(sorted(set(body))), self.label)
        return self.others._replace(rules=(*rules[:place], rule, *rules[place:]))


_Move = tuple[_Opening, CodedBody]  # a place, and the body to put there


class PointSearch:
    """The search on one matrix. `per_bit` is the penalty, in merit, for each bit of a condition."""

    def __init__(
        self, matrix: BitMatrix, limits: ListLimits, point: OperatingPoint, per_bit: float
    ) -> None:
        self.matrix = matrix
        self.limits = limits
        self.point = point
        self.per_bit = per_bit
        self._bits = limits.offer.bits

    def counts(self, coded: CodedList) -> tuple[float, float]:
        """Return how many of the table's positives a list flags, and how many of all its rows."""
        found, false_alarms = self._by_class(self._flagged(coded)) * self.matrix.table_rows_by_class
        return found, found + false_alarms

    def merit(self, coded: CodedList) -> float:
        """Return the operating point's merit of a list, or -inf if it breaks any limit."""
        matrix, limits = self.matrix, self.limits
        decided = rows_decided(matrix, coded.rules)[:-1] if limits.coverage > 1 else ()
        if not all(limits.seem_enough(matrix, rows) for rows in decided):
            return -inf
        return float(self._merits(self._by_class(self._flagged(coded))))

    def value(self, coded: CodedList) -> float:
        """Return a list's merit minus its penalties. Higher is better."""
        return self.merit(coded) - sum(self._penalty(body) for body, _ in coded.rules)

    def relabelled(self, coded: CodedList) -> list[CodedList]:
        """Return the two ways to give the rules classes that come nearest to the operating point.

        The rules with the highest rates of positives are flagged: one way flags too few rows, and
        the other one rule more. A one-sided list drops the rules that are not flagged.
        """
        parts = [self._by_class(rows) for rows in rows_decided(self.matrix, coded.rules)]
        order = sorted(range(len(parts)), key=lambda k: -parts[k][0] / (parts[k].sum() + 1))
        ways: list[CodedList] = []
        for size in range(len(order) + 1):
            labels = [0 if k in order[:size] else 1 for k in range(len(parts))]
            rules = [(body, label) for (body, _), label in zip(coded.rules, labels, strict=False)]
            if self.matrix.default is None:
                ways.append(CodedList(tuple(rules), labels[-1]))
            else:
                ways.append(CodedList(tuple(rule for rule in rules if rule[1] == 0), 1))
            if not self.point.flags_too_few(*self.counts(ways[-1])):
                break
        return ways[-2:]

    def climbed(self, coded: CodedList, *, adds: bool) -> CodedList:
        """Make the best move while one gains. Unless it `adds`, no new condition is tried."""
        words_per_move = (coded.size + 1) * (self.matrix.width + _OVERHEAD_WORDS)
        for _ in range(min(_MAX_MOVES, 1 + _MAX_WORDS // words_per_move)):
            moves = [*self._smaller(coded), *self._with_threshold_moved(coded)]
            moves += self._with_new_condition(coded) if adds and self.matrix.counted else ()
            if (better := self._best_allowed(coded, moves)) is None:
                break
            coded = better
        return coded

    def _best_allowed(self, coded: CodedList, moves: list[_Move]) -> CodedList | None:
        """Return the list after the best move that gains and keeps the limits, if there is one."""
        to_beat = self.value(coded) + _LEAST_GAIN
        all_penalties = sum(self._penalty(body) for body, _ in coded.rules)
        flagged = np.array([self._flagged_after(*move) for move in moves]).reshape(-1, 2)
        added = [self._penalty(body) - self._penalty(opening.removed) for opening, body in moves]
        values = self._merits(flagged.T) - all_penalties - np.array(added)
        for k in map(int, np.argsort(-values, kind="stable")):
            if values[k] <= to_beat:
                break
            self.limits.effort.check()
            opening, body = moves[k]
            new = opening.filled(body)
            is_allowed = not body or self.limits.allow(new.rules[opening.place][0])
            if is_allowed and self.value(new) > to_beat:
                return new
        return None

    def _flagged_after(self, opening: _Opening, body: CodedBody) -> Array:
        """Return how many rows of each class the list flags after a move."""
        changed = self._by_class(opening.at_stake & self.matrix.cover(body) if body else 0)
        return np.asarray(opening.flagged + (-changed if opening.label else changed))

    def _penalty(self, body: CodedBody) -> float:
        return self.per_bit * sum(self._bits[candidate] + 1 for candidate in set(body))

    def _flagged(self, coded: CodedList) -> int:
        """Return the set of rows that a list flags."""
        return self._flagged_from(coded)[0]

    def _flagged_from(self, coded: CodedList) -> list[int]:
        """Return, for each place in a list, the rows that the rules from there on would flag."""
        sets = [self.matrix.everyone if coded.default == 0 else 0]
        for body, label in reversed(coded.rules):
            covered = self.matrix.cover(body)
            sets.append(sets[-1] | covered if label == 0 else sets[-1] & ~covered)
        return sets[::-1]

    def _by_class(self, rows: int) -> Array:
        return np.array([(rows & own).bit_count() for own in self.matrix.classes], float)

    def _merits(self, flagged: Array) -> Array:
        """Return the merits for some counts of flagged rows, whose first axis is the class."""
        found, false_alarms = (flagged.T * self.matrix.table_rows_by_class).T
        return self.point.merits(found, found + false_alarms)

    # The moves

    def _opening(
        self, others: CodedList, place: int, rule: CodedRule, flagged: int, reach: int
    ) -> _Opening:
        """Return a rule's place, given the rows that the others flag, and those that reach it."""
        body, label = rule
        at_stake = reach & (~flagged if label == 0 else flagged)
        return _Opening(others, place, label, body, at_stake, self._by_class(flagged))

    def _each_rule(self, coded: CodedList) -> Iterator[tuple[CodedBody, _Opening]]:
        """Yield each rule's body, with the place that the rule would leave open."""
        reach = rows_reaching(self.matrix, coded.rules)
        flagged_from = self._flagged_from(coded)
        for place, rule in enumerate(coded.rules):
            self.limits.effort.check()
            others = coded._replace(rules=coded.rules[:place] + coded.rules[place + 1 :])
            flagged = flagged_from[0] & ~reach[place] | flagged_from[place + 1] & reach[place]
            yield rule[0], self._opening(others, place, rule, flagged, reach[place])

    def _merits_with(self, opening: _Opening, covered: Array) -> Array:
        """Return the merits of some rules, given the rows at stake that each covers by class."""
        return self._merits(opening.flagged[:, None] + (-covered if opening.label else covered))

    def _smaller(self, coded: CodedList) -> Iterator[_Move]:
        """Yield the moves that drop a rule, or one of its conditions."""
        for body, opening in self._each_rule(coded):
            yield opening, ()
            yield from ((opening, stem) for stem in shortened(body) if stem)

    def _with_threshold_moved(self, coded: CodedList) -> Iterator[_Move]:
        """Yield the moves that put one threshold at its best place among all the values."""
        matrix, offer = self.matrix, self.limits.offer
        for body, opening in self._each_rule(coded):
            for candidate, stem in zip(body, shortened(body), strict=True):
                if (test := offer.tests[candidate]).kind != "<=":
                    continue
                rows = opening.at_stake & matrix.cover(stem)
                size = len(offer.data.columns[test.column].values) + 1
                cells = (matrix.cells(test.column, rows & own) for own in matrix.classes)
                sweeps = [sweep(codes, size).known for codes in cells]
                covered = np.array([one.above if test.negated else one.at_most for one in sweeps])
                merits = self._merits_with(opening, covered[:, :-1])  # entry k is for code k + 1
                if merits.max() > merits[test.code - 1]:
                    best = np.flatnonzero(merits == merits.max())
                    code = int(best[len(best) // 2]) + 1
                    yield opening, (*stem, offer.moved(candidate, code))

    def _with_new_condition(self, coded: CodedList) -> Iterator[_Move]:
        """Yield the moves that put the best candidate in each place that could take one."""
        matrix, longest = self.matrix, self.limits.conditions
        stems = [
            (stem, opening)
            for body, opening in self._each_rule(coded)
            for stem in (*shortened(body), body)
        ]
        if len(coded.rules) < self.limits.rules and matrix.default in (None, coded.default):
            labels = [label for label in (0, 1) if label != matrix.default]
            flagged = self._flagged(coded)
            reach = rows_reaching(matrix, coded.rules)
            for place, label in product(sorted({0, len(coded.rules)}), labels):
                stems.append(((), self._opening(coded, place, ((), label), flagged, reach[place])))
        penalties = self.per_bit * np.array(self._bits[: matrix.counted])
        for stem, opening in stems:
            if len(stem) < longest:
                covered = matrix.tally([opening.at_stake & matrix.cover(stem)], matrix.in_class[:2])
                values = self._merits_with(opening, covered[0]) - penalties
                yield opening, (*stem, int(values.argmax()))
