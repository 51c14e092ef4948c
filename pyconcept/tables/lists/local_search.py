"""Improve a list as a whole: each rule is judged by what the list would do without it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.penalties import (
    CodedBody,
    CodedList,
    CodedRule,
    ListLimits,
    Prices,
    gain,
    put_first,
    reaches,
    rights,
    with_default,
)

_SWEEPS = 4  # passes over the list, at most
_RELIST = 2  # sweeps for each shortlist
_SHORTLIST = 96  # rules of the pool that a sweep tries at each place
_DOUBTED = 2  # weak rules that `thinned` tries to do without
_POOL_WORDS = 2**22  # the most 64-bit words that the pool's rows take
_EPSILON = 1e-3  # a smaller gain, in mistakes, is rounding


class RulePool:
    """Candidate rules as a matrix, to find the one that gains most at a place in a list."""

    def __init__(self, prices: Prices, rules: Iterable[CodedRule]) -> None:
        self.prices, self.matrix = prices, prices.matrix
        matrix = prices.matrix
        self.rules = list(dict.fromkeys(rules))[: _POOL_WORDS // matrix.width]
        labels = [label for _, label in self.rules]
        self._covers = matrix.words([matrix.cover(body) for body, _ in self.rules])
        self._own, self._signs = matrix.words(matrix.classes)[labels], matrix.signs[labels]
        self._costs = np.array([prices.of(body) for body, _ in self.rules])

    def gains(self, reach: int, right: int) -> Array:
        """What each rule would gain, less its price."""
        reached, settled = self.matrix.words([reach, right])
        changed = np.bitwise_count((self._own ^ settled) & reached & self._covers)
        gains: Array = np.vecdot(changed.astype(np.float32), self._signs) - self._costs
        return gains

    def best(self, reach: int, right: int) -> tuple[float, CodedRule]:
        gains = self.gains(reach, right)
        return float(gains[place := int(gains.argmax())]), self.rules[place]

    def shortlist(self, plan: CodedList) -> RulePool:
        """The rules that mend many of the list's mistakes and would do little harm somewhere."""
        matrix, last = self.matrix, len(plan.rules)
        reach, right = reaches(matrix, plan.rules), rights(matrix, plan)[0]
        places = {0, last // 3, 2 * last // 3, last}
        gains = np.max([self.gains(reach[place], right) for place in places], 0)
        mended = self.gains(matrix.everyone ^ right, right) + self._costs
        top = np.argsort(-gains - mended / 2, kind="stable")[:_SHORTLIST]
        return RulePool(self.prices, map(self.rules.__getitem__, top.tolist()))


class Polisher:
    """Local search over rule lists, for the least total price."""

    def __init__(self, prices: Prices, limits: ListLimits) -> None:
        self.prices, self.matrix, self.limits = prices, prices.matrix, limits
        self._settled: set[tuple[CodedRule, int]] = set()

    def pruned(self, plan: CodedList) -> CodedList:
        """Without the rules and conditions that don't pay, and within the limit on rules."""
        return self.polished(plan, None)

    def polished(self, plan: CodedList, pool: RulePool | None) -> CodedList:
        """With a pool, rules are also edited, replaced, added and moved."""
        shortlist = None
        for sweep in range(_SWEEPS):
            if pool and sweep % _RELIST == 0:
                shortlist = pool.shortlist(plan)
            new = self._swept(plan, shortlist)
            while len(new.rules) > self.limits.rules:
                new = next(self._without_one(new))
            new = self._reordered(new) if pool else new
            if new == plan:
                break
            plan = new
        return plan

    def _swept(self, plan: CodedList, pool: RulePool | None) -> CodedList:
        """Go from the last rule to the first, so that what follows a rule is always known."""
        matrix, reach = self.matrix, reaches(self.matrix, plan.rules)
        right = matrix.classes[with_default(matrix, plan.rules).default]
        kept: list[CodedRule] = []
        for place in range(len(plan.rules), -1, -1):
            self.limits.effort.check()
            rows = reach[place]
            for own in plan.rules[place : place + 1]:
                value, rule = self._edited(own, rows, right, pool is not None)
                if pool and (other := pool.best(rows, right))[0] > value + _EPSILON:
                    rival = self._edited(other[1], rows, right, True)
                    value, rule = max((value, rule), rival)
                if value > 0:
                    kept.append(rule)
                    right = put_first(matrix, rule, right)
            room = len(kept) + place < self.limits.rules
            if pool and room and (other := pool.best(rows, right))[0] > _EPSILON:
                value, rule = self._edited(other[1], rows, right, True)
                if value > 0:
                    kept.append(rule)
                    right = put_first(matrix, rule, right)
        return with_default(matrix, reversed(kept))

    def _edited(
        self, rule: CodedRule, reach: int, right: int, freely: bool
    ) -> tuple[float, CodedRule]:
        """Drop conditions while that pays; if `freely`, also replace or add the best one."""
        matrix, prices, (body, label) = self.matrix, self.prices, rule
        own = matrix.classes[label]
        at_stake = reach & (right ^ own)

        def value(body: CodedBody) -> float:
            covered = matrix.cover(body)
            if not self.limits.seem_enough(matrix, covered & reach):
                return -np.inf
            rows = covered & at_stake
            return 2 * (rows & own).bit_count() - rows.bit_count() - prices.of(body)

        best = value(body)
        while True:
            shorter = [body[:k] + body[k + 1 :] for k in range(len(body))]
            options = [other for other in shorter if other]
            if freely and ((body, label), at_stake) not in self._settled:
                stems = [*shorter, body][: len(shorter) + (len(body) < self.limits.conditions)]
                sets = [matrix.cover(stem) & at_stake for stem in stems]
                values = matrix.tally(sets, matrix.signs[label : label + 1])[:, 0] - prices.counted
                picks = zip(stems, values.argmax(1).tolist(), strict=True)
                options += [tuple(sorted({*stem, number})) for stem, number in picks]
            better = [(v, other) for other in options if (v := value(other)) > best + _EPSILON]
            allowed = (b for b in sorted(better, reverse=True) if self.limits.allow(b[1]))
            if (found := next(allowed, None)) is None:
                if freely:
                    self._settled.add(((body, label), at_stake))
                return best, (body, label)
            best, body = found

    def thinned(self, plan: CodedList) -> CodedList:
        """Drop a weak rule and prune again, since some rules pay only by propping up others."""
        rests = islice(self._without_one(plan), _DOUBTED)
        return min([plan, *map(self.pruned, rests)], key=self.prices.total)

    def _without_one(self, plan: CodedList) -> Iterator[CodedList]:
        """The list less each rule in turn, beginning with the one that it misses least."""
        matrix, rules = self.matrix, plan.rules
        places = zip(rules, reaches(matrix, rules), rights(matrix, plan)[1:], strict=False)
        values = [gain(matrix, *place) - self.prices.of(place[0][0]) for place in places]
        for k in sorted(range(len(rules)), key=values.__getitem__):
            yield plan._replace(rules=rules[:k] + rules[k + 1 :])

    def _reordered(self, plan: CodedList) -> CodedList:
        """Move each rule to the place where the list gets most rows right."""
        classes = self.matrix.classes
        covers = {rule: self.matrix.cover(rule[0]) for rule in plan.rules}
        rules = list(covers)
        for rule, rows in covers.items():
            self.limits.effort.check()
            place = rules.index(rule)
            del rules[place]
            gains = [0]
            for other in rules:
                change = 0
                if shared := rows & covers[other]:
                    rows ^= shared
                    change = (shared & classes[other[1]]).bit_count()
                    change -= (shared & classes[rule[1]]).bit_count()
                gains.append(gains[-1] + change)
            rules.insert(place if gains[place] == max(gains) else gains.index(max(gains)), rule)
        return CodedList(tuple(rules), plan.default)
