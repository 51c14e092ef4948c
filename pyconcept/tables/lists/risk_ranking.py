"""Local search for a list that makes cheap mistakes and also sorts the rows by risk.

This is the default method for two noisy classes with costs (`cost_sensitive.py`). The list is
fitted to each row's estimated rate of the first class (`boosting.py`), and not to its label, so one
costly row can't pass for many.

The objective uses four terms. Say that a row has the rate 0.2, that missing a row of the first
class costs 10, and that a false alarm costs 1. Predicting the second class then has the expected
cost 2.0, and predicting the first has 0.8.

- The row's *stake* is the sum of the two, 2.8.
- Its *lead* is their difference, 1.2: how much cheaper it is to predict the first class.
- A list splits the rows into *parts*: those of each rule, and those of ELSE.
- If a part's leads sum to L and its stakes to S, its *merit* is |L| + L² / S. The first term is
  what predicting its cheaper class saves. The second is its gain in the Brier score, which rewards
  parts of different risk even if they predict the same class.

The search maximises the merit of all parts, minus a penalty for each condition. It chooses only the
bodies, and the classes are filled in afterwards. For speed, it works on a fixed number of *points*,
which are rows drawn in proportion to their stakes.

A *candidate* is a condition, by its position in the `Offer` (`offer.py`), and a *body* is a tuple
of candidates. A set of rows is an integer with one bit for each row of the `BitMatrix`. A *stem* is
a body that one more condition may be added to. `RiskRanking.improved` is the entry point.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import CodedBody, ListLimits, rows_decided, shortened
from pyconcept.tables.lists.sample import Sample, effective_rows, even_draw

# The objective. Raising the first two gives longer lists, and raising the third shorter ones.
_OWN_LABEL = 0.2  # the share of a row's own label in its rate
_BRIER_WEIGHT = 1.0  # of the Brier score beside the cost
_PENALTY_PER_BIT = 0.01  # in standard errors of the whole stake
# The search. Raising any of these finds slightly better lists, more slowly.
_POINTS = 4096  # rows that are drawn, in proportion to their stakes; a multiple of 64
_WIDTH = 3  # rules in the beam
_DEPTH = 3  # conditions that the beam adds; editing may add more
_EXTENSIONS = 12  # of one rule, that compete for the beam
_MAX_ADDED = 30  # rules

_STAKE = 1024  # of one point; whole numbers make the sums the same on any processor
_LEAD_LINE, _STAKE_LINE, _ROWS_LINE = range(3)  # what is summed over the points of a part

CodedBodies = tuple[CodedBody, ...]


class _Insertion(NamedTuple):
    """A rule, its best place in a list, and what it gains there after its penalty."""

    gain: float
    body: CodedBody
    place: int


class _ListParts(NamedTuple):
    """The points that each rule of a list decides, and last those of ELSE, with their sums."""

    points: list[int]
    sums: Array


class RiskRanking:
    """The search on one sample, given each row's rate and the cost of a mistake on it.

    An array of sums has three axes: the part of the list, the line (lead, stake, and perhaps rows),
    and the alternative, such as each candidate that might be added. A *line* is one of the
    quantities that are summed over the points. A *word* is 64 points, which the `BitMatrix` stores
    as the bits of one machine integer.
    """

    def __init__(self, sample: Sample, rates: Array, costs: Array, limits: ListLimits) -> None:
        self.limits = limits
        self.one_sided = sample.default is not None
        offer = limits.offer
        is_first = sample.labels == 0
        class_costs = np.array([costs[is_first].mean(), costs[~is_first].mean()])
        # Each row gets a rate that is mixed with its own label, and from that its stake.
        rates = ((1 - _OWN_LABEL) * rates + _OWN_LABEL * is_first).round(6)
        expected = class_costs[0] * rates + class_costs[1] * (1 - rates)
        stakes = expected * costs / class_costs[sample.labels]
        # Drawn by stake, all points have the same stake. Sorted by rate, the 64 points of a word
        # have about the same lead, so the matrix can sum leads by counting bits.
        order = np.argsort(rates, kind="stable")
        drawn = order[even_draw(stakes[order], _POINTS)]
        points = replace(sample.drawn(drawn), labels=np.zeros(_POINTS, int))
        self.matrix = BitMatrix(points, offer.tests, offer.blocks, limits.effort)
        # Each row's lead, as a share of its stake.
        leads = 2 * class_costs[0] * rates / expected - 1
        class_sizes = [sample.data.rows_of(label).bit_count() for label in sample.classes]
        table_rows = (class_sizes / np.bincount(sample.labels))[sample.labels]
        # For `min_coverage`: a row with a high stake is drawn often, so each draw counts for less.
        rows_per_point = table_rows / table_rows.mean() * stakes.mean() / stakes
        lines = np.array([leads, np.ones(len(sample)), rows_per_point])
        # Each line's mean over the 64 points of each word, as `BitMatrix.tally` takes it.
        worth = (lines[:, drawn].reshape(3, -1, 64).mean(2) * _STAKE).round().astype(np.float32)
        # The line of rows is needed only to enforce `min_coverage`.
        self._worth = worth if limits.coverage > 1 else worth[:_ROWS_LINE]
        self._least_rows = limits.coverage / sample.data.size * 64 * float(worth[_ROWS_LINE].sum())
        # A candidate's penalty is in proportion to the bits that it takes to describe it.
        per_bit = _PENALTY_PER_BIT * _POINTS * _STAKE / effective_rows(costs) ** 0.5
        self._penalties = (np.array(offer.bits) * per_bit).round().astype(np.float32)

    def improved(self, bodies: CodedBodies) -> Iterator[CodedBodies]:
        """Yield ever better lists. After every second rule that is added, all are edited."""
        bodies = self._all_edited(bodies)
        yield bodies
        for added in range(_MAX_ADDED):
            longer = self._with_one_more(bodies) if len(bodies) < self.limits.rules else bodies
            has_grown = longer != bodies
            is_time_to_edit = added % 2 == 1 or not has_grown
            new = self._all_edited(longer) if is_time_to_edit else longer
            # Editing alone must gain half the smallest penalty, or the search is over.
            least_gain = np.float32(0) if has_grown else self._penalties.min() / 2
            if self._value(new) <= self._value(bodies) + least_gain:
                return
            bodies = new
            yield bodies

    def pruned(self, bodies: CodedBodies) -> CodedBodies:
        """Return a list without the rules and conditions that don't pay."""
        while bodies:
            best = max([bodies, *filter(self._covers_enough, _smaller(bodies))], key=self._value)
            if best == bodies:
                break
            bodies = best
        return bodies

    # The objective

    def _value(self, bodies: CodedBodies) -> float:
        """Return a list's merit minus its penalties. Higher is better."""
        return float(self._merits(self._parts(bodies).sums).sum()) - sum(map(self._penalty, bodies))

    def _penalty(self, body: CodedBody) -> float:
        """Return the sum of the penalties of a rule's conditions."""
        return float(sum(map(self._penalties.item, body)))

    def _parts(self, bodies: CodedBodies) -> _ListParts:
        """Split the points among the rules of a list and its ELSE."""
        points = rows_decided(self.matrix, _as_rules(bodies))
        return _ListParts(points, self._sums(points))

    def _sums(self, sets: Sequence[int]) -> Array:
        """Return the sums of some sets of points, with a single alternative on the last axis."""
        return np.asarray(np.bitwise_count(self.matrix.words(sets)) @ self._worth.T)[:, :, None]

    def _merits(self, sums: Array, *, ends_with_else: bool = True) -> Array:
        """Return the merit of each part. A rule that decides too few rows gets a very low one."""
        rules = slice(-1) if ends_with_else else slice(None)  # the parts other than ELSE
        # In a one-sided list, rules must predict the first class and ELSE the second.
        savings = sums[:, _LEAD_LINE].copy() if self.one_sided else abs(sums[:, _LEAD_LINE])
        if self.one_sided and ends_with_else:
            savings[-1] *= -1
        # This is |L| + L² / S. Adding 1 to S avoids dividing by 0 for an empty part.
        merits: Array = savings * (1 + _BRIER_WEIGHT * abs(savings) / (sums[:, _STAKE_LINE] + 1))
        if self.limits.coverage > 1:
            merits[rules][sums[rules, _ROWS_LINE] < self._least_rows] = -_POINTS * _STAKE
        return merits

    def _gains(self, parts: _ListParts, taken: Array) -> Array:
        """Return the merit that new rules would add, by place in the list and by rule.

        `taken` holds the sums that each rule covers in each part, and is overwritten. At a place,
        a rule takes its points from the parts from there on, and they become its own part.
        """
        changes = self._merits(parts.sums - taken) - self._merits(parts.sums)
        for place in reversed(range(len(taken) - 1)):
            taken[place] += taken[place + 1]
            changes[place] += changes[place + 1]
        return np.asarray(changes + self._merits(taken, ends_with_else=False))

    def _covers_enough(self, bodies: CodedBodies) -> bool:
        """Return whether every rule decides at least `min_coverage` rows of the table."""
        return len(self.limits.covering_enough(_as_rules(bodies))) == len(bodies)

    # The moves

    def _inserted(self, parts: _ListParts, body: CodedBody) -> _Insertion:
        """Return a rule at its best place in the list that has the given parts."""
        covered = self.matrix.cover(body)
        gains = self._gains(parts, self._sums([covered & own for own in parts.points]))
        return _Insertion(float(gains.max()) - self._penalty(body), body, int(gains.argmax()))

    def _extensions(self, parts: _ListParts, stem: CodedBody, count: int) -> list[_Insertion]:
        """Return the `count` best rules that add one candidate to a stem."""
        if len(stem) >= self.limits.conditions:
            return []
        self.limits.effort.check()
        covered = self.matrix.cover(stem)
        taken = self.matrix.tally([covered & own for own in parts.points], self._worth)
        gains = self._gains(parts, taken)
        # `gains` is by place and candidate. Each candidate is judged at its best place.
        net = gains.max(0) - self._penalties[: self.matrix.counted] - self._penalty(stem)
        top = np.argsort(-net, kind="stable")[:count].tolist() if count > 1 else [int(net.argmax())]
        return [
            _Insertion(net.item(k), tuple(sorted((*stem, k))), int(gains[:, k].argmax()))
            for k in top
            if k not in stem
        ]

    def _with_one_more(self, bodies: CodedBodies) -> CodedBodies:
        """Add the best rule of a beam search, which starts from nothing and from each rule."""
        parts = self._parts(bodies)
        beam = [(), *bodies]
        tried: list[_Insertion] = []
        for _ in range(_DEPTH):
            level = [one for stem in beam for one in self._extensions(parts, stem, _EXTENSIONS)]
            tried += level
            # Rules that differ only in their thresholds add no variety, so the beam takes one.
            by_shape: dict[frozenset[object], CodedBody] = {}
            for one in sorted(level, reverse=True):
                tests = map(self.matrix.tests.__getitem__, one.body)
                shape = frozenset((test.column, test.negated) for test in tests)
                by_shape.setdefault(shape, one.body)
            beam = list(by_shape.values())[:_WIDTH]
        return self._with_best(bodies, tried)

    def _all_edited(self, bodies: CodedBodies) -> CodedBodies:
        """Take each rule out in turn, and put back its best edited form."""
        for body in bodies:
            bodies = self._with_edited(tuple(other for other in bodies if other != body), body)
        return bodies

    def _with_edited(self, others: CodedBodies, body: CodedBody) -> CodedBodies:
        """Drop, replace or add a rule's conditions while that gains, and put it back if it pays."""
        parts = self._parts(others)
        extended: set[CodedBody] = set()  # the stems whose best extension is already in `tried`
        best = self._inserted(parts, body)
        tried = [best]
        while True:
            # `shorter` has the body without each of its conditions in turn. Extending one of those
            # replaces a condition, and extending the body itself adds one.
            shorter = shortened(best.body)
            tried += [self._inserted(parts, stem) for stem in shorter if stem]
            for stem in {*shorter, best.body} - extended:
                extended.add(stem)
                tried += self._extensions(parts, stem, count=1)
            if max(tried).gain <= best.gain + 1:
                return self._with_best(others, tried)
            best = max(tried)

    def _with_best(self, bodies: CodedBodies, insertions: list[_Insertion]) -> CodedBodies:
        """Make the best insertion that gains, and that leaves each rule enough rows."""
        for gain, body, place in sorted(insertions, reverse=True):
            if gain <= 0:
                break
            longer = (*bodies[:place], body, *bodies[place:])
            if self._covers_enough(longer):
                return longer
        return bodies


def _as_rules(bodies: CodedBodies) -> list[tuple[CodedBody, int]]:
    """Give each body the class 0, for functions that take rules but only look at their bodies."""
    return [(body, 0) for body in bodies]


def _smaller(bodies: CodedBodies) -> Iterator[CodedBodies]:
    """Yield a list without each rule, and without each condition of a longer rule."""
    for place, body in enumerate(bodies):
        before, after = bodies[:place], bodies[place + 1 :]
        yield (*before, *after)
        yield from ((*before, stem, *after) for stem in shortened(body) if stem)
