"""A list for two noisy classes that makes cheap mistakes and ranks the rows, by local search.

It is fitted to smoothed rates and not to the labels, so a costly row can't pass for many.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.penalties import CodedBody, ListLimits, reaches
from pyconcept.tables.lists.sample import Sample, effective_rows, even_draw

_POINTS = 4096  # rows drawn by what is at stake on them; a multiple of 64
_OWN = 0.2  # the share of a row's own label in its rate; more gives longer lists
_RANKING = 1.0  # what Brier's score counts beside the cost; more gives finer ranks and longer lists
_PRICE = 0.01  # of a bit of a condition, in standard errors of all that is at stake
_WIDTH = 3  # rules in the beam
_DEPTH = 3  # conditions that the beam adds; editing may add more
_LOOKED_AT = 12  # extensions of one rule that compete for the beam
_ADDED = 30  # rules, at most
_STAKE = 1024  # of a point, in whole numbers, so that sums are the same on any processor

CodedBodies = tuple[CodedBody, ...]


class _Insertion(NamedTuple):
    gain: float
    body: CodedBody
    place: int


class _DecidedPoints(NamedTuple):
    """A list, with the points that each rule decides and last those of ELSE, and their sums."""

    bodies: CodedBodies
    points: list[int]
    sums: Array


class RankedSearch:
    """The search for the most merit, less a price for each condition.

    An array of sums has three axes: the part of the list; the first class's lead in cost, the
    stake and the rows; and the candidate.
    """

    def __init__(self, sample: Sample, rates: Array, costs: Array, limits: ListLimits) -> None:
        """Each row has a rate of the first class, and the cost of a mistake on it."""
        self.limits, self.one_sided, offer = limits, sample.default is not None, limits.offer
        first = sample.labels == 0
        usual = np.array([costs[first].mean(), costs[~first].mean()])
        rates = ((1 - _OWN) * rates + _OWN * first).round(6)
        expected = usual[0] * rates + usual[1] * (1 - rates)
        stakes = expected * costs / usual[sample.labels]
        # In this order the 64 points of a word are alike, so one number can stand for them.
        order = np.argsort(rates, kind="stable")
        drawn = order[even_draw(stakes[order], _POINTS)]
        points = replace(sample.drawn(drawn), labels=np.zeros(_POINTS, int))
        self.matrix = BitMatrix(points, offer.tests, offer.blocks, limits.effort)
        leads = 2 * usual[0] * rates / expected - 1
        sizes = [sample.data.rows_of(label).bit_count() for label in sample.classes]
        rows = (sizes / np.bincount(sample.labels))[
            sample.labels
        ]  # of the table, for each of these
        lines = np.array([leads, np.ones(len(sample)), rows / rows.mean() * stakes.mean() / stakes])
        worth = (lines[:, drawn].reshape(3, -1, 64).mean(2) * _STAKE).round().astype(np.float32)
        self._worth = worth if limits.coverage > 1 else worth[:2]
        self._least = limits.coverage / sample.data.size * 64 * float(worth[2].sum())
        bit = _PRICE * _POINTS * _STAKE / effective_rows(costs) ** 0.5
        self._prices = (np.array(offer.bits) * bit).round().astype(np.float32)

    def improved(self, bodies: CodedBodies) -> Iterable[CodedBodies]:
        """Ever better lists. Rules are added one by one, and all are edited after every second."""
        yield (bodies := self._swept(bodies))
        for added in range(_ADDED):
            longer = self._longer(bodies) if len(bodies) < self.limits.rules else bodies
            swept = self._swept(longer) if added % 2 or longer == bodies else longer
            if self._value(swept) <= self._value(bodies) + self._prices.min() / 2 * (
                longer == bodies
            ):
                return
            yield (bodies := swept)

    def pruned(self, bodies: CodedBodies) -> CodedBodies:
        """Without the rules and conditions that don't pay."""
        while bodies:
            shorter = (
                (*bodies[:k], *rest, *bodies[k + 1 :])
                for k, body in enumerate(bodies)
                for rest in [(), *((stem,) for stem in _stems(body) if stem)]
            )
            allowed = (some for some in shorter if self._covers_enough(some))
            best = max([bodies, *allowed], key=self._value)
            if best == bodies:
                break
            bodies = best
        return bodies

    def _covers_enough(self, bodies: CodedBodies) -> bool:
        return len(self.limits.covering_enough([(body, 0) for body in bodies])) == len(bodies)

    def _merits(self, sums: Array, last: int | None = -1) -> Array:
        """Each part's saving in cost, plus its Brier score. `last` is the place of ELSE."""
        leads, stakes = sums[:, 0], sums[:, 1]
        leads = leads.copy() if self.one_sided else abs(leads)
        if self.one_sided and last is not None:
            leads[last] *= -1
        merits: Array = leads * (1 + _RANKING * abs(leads) / (stakes + 1))
        if self.limits.coverage > 1:
            merits[:last][sums[:last, 2] < self._least] = -_POINTS * _STAKE
        return merits

    def _price(self, body: CodedBody) -> float:
        return float(sum(map(self._prices.item, body)))

    def _sums(self, sets: Sequence[int]) -> Array:
        return np.asarray(np.bitwise_count(self.matrix.words(sets)) @ self._worth.T)[:, :, None]

    def _parts(self, bodies: CodedBodies) -> _DecidedPoints:
        reach = reaches(self.matrix, [(body, 0) for body in bodies])
        points = [before ^ after for before, after in pairwise([*reach, 0])]
        return _DecidedPoints(bodies, points, self._sums(points))

    def _value(self, bodies: CodedBodies) -> float:
        return float(self._merits(self._parts(bodies).sums).sum()) - sum(map(self._price, bodies))

    def _gains(self, parts: _DecidedPoints, taken: Array) -> Array:
        """For each place and each new rule, given what it would take from each part."""
        changes = self._merits(parts.sums - taken) - self._merits(parts.sums)
        for k in reversed(range(len(taken) - 1)):
            taken[k] += taken[k + 1]
            changes[k] += changes[k + 1]
        return np.asarray(changes + self._merits(taken, None))

    def _placed(self, parts: _DecidedPoints, body: CodedBody) -> _Insertion:
        """A rule at its best place."""
        covered = self.matrix.cover(body)
        gains = self._gains(parts, self._sums([covered & own for own in parts.points]))
        return _Insertion(float(gains.max()) - self._price(body), body, int(gains.argmax()))

    def _extended(self, parts: _DecidedPoints, stem: CodedBody, count: int) -> list[_Insertion]:
        """The best rules with one more test, each at its best place."""
        if len(stem) >= self.limits.conditions:
            return []
        self.limits.effort.check()
        covered = self.matrix.cover(stem)
        taken = self.matrix.tally([covered & own for own in parts.points], self._worth)
        gains = self._gains(parts, taken)
        net = gains.max(0) - self._prices[: self.matrix.counted] - self._price(stem)
        top = np.argsort(-net, kind="stable")[:count].tolist() if count > 1 else [int(net.argmax())]
        return [
            _Insertion(net.item(k), tuple(sorted((*stem, k))), int(gains[:, k].argmax()))
            for k in top
            if k not in stem
        ]

    def _longer(self, bodies: CodedBodies) -> CodedBodies:
        """With one more rule, by a beam search from nothing and from each rule of the list."""
        parts, beam, met = self._parts(bodies), [(), *bodies], list[_Insertion]()
        for _ in range(_DEPTH):
            level = [one for stem in beam for one in self._extended(parts, stem, _LOOKED_AT)]
            met += level
            shapes: dict[frozenset[object], CodedBody] = {}  # other cuts alone add no variety
            for one in sorted(level, reverse=True):
                tests = map(self.matrix.tests.__getitem__, one.body)
                shapes.setdefault(frozenset((t.column, t.negated) for t in tests), one.body)
            beam = list(shapes.values())[:_WIDTH]
        return self._with_best(bodies, met)

    def _swept(self, bodies: CodedBodies) -> CodedBodies:
        for body in bodies:
            bodies = self._edited(tuple(other for other in bodies if other != body), body)
        return bodies

    def _edited(self, others: CodedBodies, body: CodedBody) -> CodedBodies:
        """Drop, replace or add a condition while that pays, and keep the rule if it does."""
        parts, tried = self._parts(others), set[CodedBody]()
        met = [best := self._placed(parts, body)]
        while True:
            shorter = _stems(best.body)
            met += [self._placed(parts, stem) for stem in shorter if stem]
            for stem in {*shorter, best.body} - tried:
                tried.add(stem)
                met += self._extended(parts, stem, 1)
            if max(met).gain <= best.gain + 1:
                return self._with_best(others, met)
            best = max(met)

    def _with_best(self, bodies: CodedBodies, insertions: list[_Insertion]) -> CodedBodies:
        """With the best insertion that pays, and leaves each rule enough of the table's rows."""
        for gain, body, place in sorted(insertions, reverse=True):
            if gain <= 0:
                break
            longer = (*bodies[:place], body, *bodies[place:])
            if self._covers_enough(longer):
                return longer
        return bodies


def _stems(body: CodedBody) -> list[CodedBody]:
    """A body without each of its conditions in turn."""
    return [body[:k] + body[k + 1 :] for k in range(len(body))]
