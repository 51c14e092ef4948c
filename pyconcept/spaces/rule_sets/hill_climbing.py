"""Hill climbing on a rule set, which may use every threshold of every column.

The exact search can try only a few thresholds, and `candidates.py` uses this search to choose them.
A step replaces one rule of the set, a *term*, by the best one that it can grow for the rows that
the other terms leave. Growing is greedy, from the term with one condition dropped or from a fresh
first condition. A term is scored by its *net weight*: that of the positives that it covers, less
that of the negatives.

This search proves nothing and ignores constraints, so its result is only a source of thresholds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array, Mask
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import mask_of
from pyconcept.core.text import Value
from pyconcept.core.thresholds import sweep
from pyconcept.errors import LimitError
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.exact.discretisation import Conditions

_STEPS = 3_000_000  # for one climb; raising it lets a climb on a long table go on for longer
_FRESH_STARTS = 3  # first conditions that each new term tries; raising it finds a few better sets
_NEGATIVE_FACTORS = 1.5, 4  # on the negatives' weight; each gives `narrow_sets` one more set
_CELLS_PER_STEP = 15  # rows times columns that a sweep handles in one step, as measured
_STEPS_PER_SWEEP = 500  # the fixed cost of a sweep


class _ColumnTests(NamedTuple):
    """One kind of condition: those with one operator on one column. Each accepts a range."""

    attribute: Attribute
    values: Sequence[Value]  # those of its column
    op: Op
    named: Array  # the position of the value that each condition names
    starts: Array  # the first position that each accepts
    ends: Array  # and the first one after that which it does not


class _Sweeper:
    """Scores every bound and every `=` on a table's usable columns, in one sweep over the rows.

    All the columns' values are numbered in one sequence, so each such condition accepts one range
    of numbers. The weight that it covers is then the difference of two running totals.
    """

    def __init__(self, data: Dataset) -> None:
        self._kinds: list[_ColumnTests] = []
        numbers = []
        starts = []
        ends = []
        self._number_count = 0
        for index, (name, column) in enumerate(zip(data.names, data.columns, strict=True)):
            if name not in data.bias.forbidden:
                # The column's first number stands for a missing value, which no condition accepts.
                numbers.append(np.asarray(column.codes, np.intp) + self._number_count)
                for kind in _kinds_on(data, index):
                    self._kinds.append(kind)
                    starts.append(self._number_count + kind.starts)
                    ends.append(self._number_count + kind.ends)
                self._number_count += len(column.values) + 1
        self.is_empty = not self._kinds
        if self._kinds:
            self._numbers = np.column_stack(numbers)
            self._starts = np.concatenate(starts)
            self._ends = np.concatenate(ends)
            self._first_of_kind = np.cumsum([0, *map(len, starts)])

    def scores(self, weights: Array, without: str | None, effort: Effort) -> Array:
        """Return the weight that each condition covers; minus infinity for those on `without`."""
        rows = np.flatnonzero(weights)
        numbers = self._numbers[rows]
        effort.spend((numbers.size + len(self._ends)) // _CELLS_PER_STEP + _STEPS_PER_SWEEP)
        each_cell = weights[rows].repeat(numbers.shape[1])
        running_total = sweep(numbers.ravel(), self._number_count, each_cell).at_most
        scores: Array = (running_total[self._ends] - running_total[self._starts]).astype(float)
        for k, kind in enumerate(self._kinds):
            if kind.attribute.name == without:
                scores[self._first_of_kind[k] : self._first_of_kind[k + 1]] = -np.inf
        return scores

    def best(self, scores: Array, count: int = 1) -> Iterator[Condition]:
        """Yield the best condition of each of the `count` kinds whose scores are highest."""
        best_of_kind = np.maximum.reduceat(scores, self._first_of_kind[:-1])
        for k in np.argsort(-best_of_kind, kind="stable")[:count]:
            if np.isfinite(best_of_kind[k]):
                kind = self._kinds[k]
                own = scores[self._first_of_kind[k] : self._first_of_kind[k + 1]]
                yield Condition(kind.attribute, kind.op, kind.values[int(kind.named[own.argmax()])])


class SetClimber:
    """Improves sets of terms over one table, whose bias has the limits on terms and conditions.

    `net_weights` has each positive row's weight, and minus each negative row's.
    """

    def __init__(self, data: Dataset, net_weights: Array, effort: Effort) -> None:
        self._data = data
        self._net = net_weights.astype(float)
        self._clock = effort
        self._max_terms = data.bias.max_rules or 0
        self._max_conditions = data.bias.max_conditions or 0
        self._sweeper = _Sweeper(data)
        self._masks: dict[Condition, Mask] = {}
        # These two are set for each climb.
        self._effort = effort
        self._without: str | None = None

    def improved(self, terms: Sequence[Conditions], without: str | None) -> list[Conditions]:
        """Return a set that is no worse than `terms`, and adds no condition on `without`."""
        return self._climb(list(terms), self._net, without)

    def narrow_sets(self, without: str | None) -> Iterator[list[Conditions]]:
        """Yield sets that were built as if negatives cost more, as other places to start from.

        A climb tends to stop at one broad term, where a few narrow ones would do better.
        """
        for factor in _NEGATIVE_FACTORS:
            yield self._climb([], np.where(self._net < 0, factor * self._net, self._net), without)

    def _climb(self, terms: list[Conditions], net: Array, without: str | None) -> list[Conditions]:
        """Try to improve each term in turn, until none can be improved or the steps run out."""
        self._effort = self._clock.capped(_STEPS)
        self._without = without
        if self._sweeper.is_empty:
            return terms
        with suppress(LimitError):  # the best set so far will do
            position = failures = 0
            # A position after the last term is a chance to add one.
            while failures < (positions := min(len(terms) + 1, self._max_terms)):
                position %= positions
                better = self._with_better_term(terms, position, net)
                terms, failures = (terms, failures + 1) if better is None else (better, 0)
                position += 1
        return terms

    def _with_better_term(
        self, terms: list[Conditions], position: int, net: Array
    ) -> list[Conditions] | None:
        """Return the set with a better term at a position, or None if none was found."""
        before, after = terms[:position], terms[position + 1 :]
        for other in (*before, *after):
            net = net * ~self._rows(other)
        current = terms[position] if position < len(terms) else None
        gain = 0.0 if current is None else float(net[self._rows(current)].sum())
        best = [*before, *after] if current is not None and gain <= 0 else None
        for start in dict.fromkeys(self._starts(current, net)):
            term, own_gain = self._grown(start, net)
            if own_gain > max(gain, 0):
                best, gain = [*before, term, *after], own_gain
        return best

    def _starts(self, current: Conditions | None, net: Array) -> Iterator[Conditions]:
        """Yield the conjunctions from which to grow a term."""
        if current is not None:
            yield current
            yield from (current[:k] + current[k + 1 :] for k in range(len(current)))
        yield ()
        if self._max_conditions > 1 and net.any():
            # A good first condition may still cover more negatives than positives, so these are
            # scored against the base rate instead (weighted relative accuracy).
            relative = net - np.abs(net) * net.sum() / np.abs(net).sum()
            scores = self._sweeper.scores(relative, self._without, self._effort)
            yield from ((condition,) for condition in self._sweeper.best(scores, _FRESH_STARTS))

    def _grown(self, term: Conditions, net: Array) -> tuple[Conditions, float]:
        """Add the best condition for as long as that helps. Return the term and its net weight."""
        net = net * self._rows(term)
        while len(term) < self._max_conditions:
            scores = self._sweeper.scores(net, self._without, self._effort)
            if scores.max() <= net.sum():
                break
            term = (*term, *self._sweeper.best(scores))
            net = net * self._rows(term[-1:])
        return term, float(net.sum())

    def _rows(self, term: Conditions) -> Mask:
        rows = np.ones(self._data.size, bool)
        for condition in term:
            if condition not in self._masks:
                self._masks[condition] = mask_of(self._data.covered([condition]), self._data.size)
            rows &= self._masks[condition]
        return rows


def _kinds_on(data: Dataset, index: int) -> Iterator[_ColumnTests]:
    """Yield a column's lower and upper bounds if it is ordered, and otherwise its `=`."""
    attribute, values = data.attributes[index], data.columns[index].values
    count, positions = len(values), np.arange(len(values))
    if not attribute.ordered and count:
        yield _ColumnTests(attribute, values, "=", positions, positions, positions + 1)
    elif count > 1:
        yield _ColumnTests(
            attribute, values, ">=", positions[1:], positions[1:], np.full(count - 1, count)
        )
        yield _ColumnTests(
            attribute, values, "<=", positions[:-1], np.zeros(count - 1, int), positions[1:]
        )
