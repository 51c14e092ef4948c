"""Improve a list as a whole: each rule is judged by what the list would do without it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pyconcept.learners.lists.prices import (
    Body,
    Candidate,
    Limits,
    Plan,
    Prices,
    gain,
    put_first,
    reaches,
    rights,
    with_default,
)
from pyconcept.learners.lists.sample import Array

_SWEEPS = 4
_RELIST = 2  # sweeps for each shortlist
_SHORTLIST = 96
_POOL_WORDS = 2**22
_EPSILON = 1e-3


class Pool:
    """Candidate rules as a matrix, to find the one that gains most at a place in a list."""

    def __init__(self, prices: Prices, rules: Iterable[Candidate]) -> None:
        self.prices, self.grid = prices, prices.grid
        grid = prices.grid
        self.rules = list(dict.fromkeys(rules))[: _POOL_WORDS // grid.width]
        labels = [label for _, label in self.rules]
        self._covers = grid.words([grid.cover(body) for body, _ in self.rules])
        self._own, self._signs = grid.words(grid.classes)[labels], grid.signs[labels]
        self._costs = np.array([prices.of(body) for body, _ in self.rules])

    def gains(self, reach: int, right: int) -> Array:
        """What each rule would gain, less its price."""
        reached, settled = self.grid.words([reach, right])
        changed = np.bitwise_count((self._own ^ settled) & reached & self._covers)
        gains: Array = np.vecdot(changed.astype(np.float32), self._signs) - self._costs
        return gains

    def best(self, reach: int, right: int) -> tuple[float, Candidate]:
        gains = self.gains(reach, right)
        return float(gains[place := int(gains.argmax())]), self.rules[place]

    def shortlist(self, plan: Plan) -> Pool:
        """The rules that mend many of the list's mistakes and would do little harm somewhere."""
        grid, last = self.grid, len(plan.rules)
        reach, right = reaches(grid, plan.rules), rights(grid, plan)[0]
        places = {0, last // 3, 2 * last // 3, last}
        gains = np.max([self.gains(reach[place], right) for place in places], 0)
        mended = self.gains(grid.everyone ^ right, right) + self._costs
        top = np.argsort(-gains - mended / 2, kind="stable")[:_SHORTLIST]
        return Pool(self.prices, map(self.rules.__getitem__, top.tolist()))


class Polisher:
    def __init__(self, prices: Prices, limits: Limits) -> None:
        self.prices, self.grid, self.limits = prices, prices.grid, limits
        self._settled: set[tuple[Candidate, int]] = set()
        self.shortlist = Pool(prices, ())

    def pruned(self, plan: Plan) -> Plan:
        """Without the rules and conditions that don't pay, and within the limit on rules."""
        return self.polished(plan, None)

    def polished(self, plan: Plan, pool: Pool | None) -> Plan:
        """With a pool, rules are also edited, replaced, added and moved."""
        for sweep in range(_SWEEPS):
            if pool and sweep % _RELIST == 0:
                self.shortlist = pool.shortlist(plan)
            new = self._trimmed(self._swept(plan, pool and self.shortlist))
            new = self._reordered(new) if pool else new
            if new == plan:
                break
            plan = new
        return plan

    def _swept(self, plan: Plan, pool: Pool | None) -> Plan:
        """Go from the last rule to the first, so that what follows a rule is always known."""
        grid, reach = self.grid, reaches(self.grid, plan.rules)
        right = grid.classes[with_default(grid, plan.rules).default]
        kept: list[Candidate] = []
        for place in range(len(plan.rules), -1, -1):
            self.limits.effort.check()
            rows = reach[place]
            for own in plan.rules[place : place + 1]:
                value, rule = self._edited(own, rows, right, pool is not None)
                if pool and (other := pool.best(rows, right))[0] > value + _EPSILON:
                    value, rule = self._edited(other[1], rows, right, True)
                if value > 0:
                    kept.append(rule)
                    right = put_first(grid, rule, right)
            room = len(kept) + place < self.limits.rules
            if pool and room and (other := pool.best(rows, right))[0] > _EPSILON:
                kept.append(self._edited(other[1], rows, right, True)[1])
                right = put_first(grid, kept[-1], right)
        return with_default(grid, reversed(kept))

    def _edited(
        self, rule: Candidate, reach: int, right: int, freely: bool
    ) -> tuple[float, Candidate]:
        """Drop conditions while that pays; if `freely`, also replace or add the best one."""
        grid, prices, (body, label) = self.grid, self.prices, rule
        own = grid.classes[label]
        at_stake = reach & (right ^ own)

        def value(body: Body) -> float:
            rows = grid.cover(body) & at_stake
            return 2 * (rows & own).bit_count() - rows.bit_count() - prices.of(body)

        best = value(body)
        while True:
            shorter = [body[:k] + body[k + 1 :] for k in range(len(body))]
            options = [other for other in shorter if other]
            if freely and ((body, label), at_stake) not in self._settled:
                stems = [*shorter, body][: len(shorter) + (len(body) < self.limits.conditions)]
                sets = [grid.cover(stem) & at_stake for stem in stems]
                values = grid.tally(sets, grid.signs[label : label + 1])[:, 0] - prices.counted
                picks = zip(stems, values.argmax(1).tolist(), strict=True)
                options += [tuple(sorted({*stem, number})) for stem, number in picks]
            better = [(v, other) for other in options if (v := value(other)) > best + _EPSILON]
            allowed = (b for b in sorted(better, reverse=True) if self.limits.allow(b[1]))
            if (found := next(allowed, None)) is None:
                if freely:
                    self._settled.add(((body, label), at_stake))
                return best, (body, label)
            best, body = found

    def values(self, plan: Plan) -> list[float]:
        """What the list would lose without each rule."""
        places = zip(
            plan.rules, reaches(self.grid, plan.rules), rights(self.grid, plan)[1:], strict=False
        )
        return [gain(self.grid, *place) - self.prices.of(place[0][0]) for place in places]

    def _trimmed(self, plan: Plan) -> Plan:
        while len(plan.rules) > self.limits.rules:
            values = self.values(plan)
            worst = values.index(min(values))
            plan = plan._replace(rules=plan.rules[:worst] + plan.rules[worst + 1 :])
        return plan

    def _reordered(self, plan: Plan) -> Plan:
        """Move each rule to the place where the list gets most rows right."""
        classes = self.grid.classes
        covers = {rule: self.grid.cover(rule[0]) for rule in plan.rules}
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
        return Plan(tuple(rules), plan.default)
