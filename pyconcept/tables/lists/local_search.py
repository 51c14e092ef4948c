"""Local search over whole rule lists, for the fewest mistakes plus penalties.

Covering judges a rule on the rows that are left, without knowing what will follow it. Here a rule
is judged by its *gain*: how many more rows the whole list gets right with it than without it, minus
its penalty. A sweep goes from the last rule to the first, and edits, replaces, drops or inserts a
rule wherever that gains. Between sweeps, rules are moved to better places.

Throughout, `reach` is the set of rows that get as far as some place in the list, and `right` is the
set of rows that the rules after that place would get right.

A *candidate* is a condition, by its position in the `Offer` (`offer.py`), and a *body* is a tuple
of candidates. A set of rows is an integer with one bit for each row of the `BitMatrix`. Covering
has met many good rules, and those make the *pool* that new rules are taken from.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.tables.lists.coded_list import (
    CodedBody,
    CodedList,
    CodedRule,
    ListLimits,
    right_with,
    rows_reaching,
    rows_right,
    shortened,
    with_default,
)
from pyconcept.tables.lists.penalties import Penalties

# Raising any of these finds slightly better lists, more slowly.
_MAX_SWEEPS = 4  # over the list
_SHORTLIST = 96  # rules of the pool that a sweep tries at each place
_DOUBTED = 2  # weak rules that `thinned` tries to do without
_POOL_WORDS = 2**22  # 64-bit words that the row sets of the pool may take

_SWEEPS_PER_SHORTLIST = 2  # raising it saves time, with a shortlist that is more out of date
_EPSILON = 1e-3  # mistakes; a smaller gain is only rounding


class _Gain(NamedTuple):
    """A rule, and what it gains at some place."""

    gain: float
    rule: CodedRule


class RulePool:
    """Candidate rules as a matrix of bits, to find the one that gains most at a place in a list."""

    def __init__(self, penalties: Penalties, rules: Iterable[CodedRule]) -> None:
        self.penalties = penalties
        self.matrix = matrix = penalties.matrix
        self.rules = list(dict.fromkeys(rules))[: _POOL_WORDS // matrix.width]
        labels = [label for _, label in self.rules]
        self._covers = matrix.words([matrix.cover(body) for body, _ in self.rules])
        self._own_class = matrix.words(matrix.classes)[labels]
        self._signs = matrix.signs[labels]
        self._penalties = np.array([penalties.of(body) for body, _ in self.rules])

    def gains(self, reach: int, right: int) -> Array:
        """Return what each rule would gain at a place.

        A rule changes the outcome for rows of its own class that are wrong now, which count +1, and
        for rows of other classes that are right now, which count -1.
        """
        reached, right_now = self.matrix.words([reach, right])
        changed = np.bitwise_count((self._own_class ^ right_now) & reached & self._covers)
        gains: Array = np.vecdot(changed.astype(np.float32), self._signs) - self._penalties
        return gains

    def best(self, reach: int, right: int) -> _Gain:
        """Return the rule that would gain most at a place."""
        gains = self.gains(reach, right)
        best = int(gains.argmax())
        return _Gain(float(gains[best]), self.rules[best])

    def shortlist(self, coded: CodedList) -> RulePool:
        """Return the rules that fix many of a list's mistakes, and do little harm at some place."""
        matrix = self.matrix
        last = len(coded.rules)
        reach = rows_reaching(matrix, coded.rules)
        right = rows_right(matrix, coded)[0]
        places = {0, last // 3, 2 * last // 3, last}
        gains = np.max([self.gains(reach[place], right) for place in places], 0)
        fixed = self.gains(matrix.everyone ^ right, right) + self._penalties
        top = np.argsort(-gains - fixed / 2, kind="stable")[:_SHORTLIST]
        return RulePool(self.penalties, map(self.rules.__getitem__, top.tolist()))


class LocalSearch:
    """Improves lists on one matrix, under one set of penalties."""

    def __init__(self, penalties: Penalties, limits: ListLimits) -> None:
        self.penalties = penalties
        self.matrix = penalties.matrix
        self.limits = limits
        self.objective = penalties.objective
        # Each rule that no edit improves, with the rows that were at stake when that was found.
        self._settled: set[tuple[CodedRule, int]] = set()

    def pruned(self, coded: CodedList) -> CodedList:
        """Return a list without the rules and conditions that don't pay, and within the limits."""
        return self.improved(coded, None)

    def improved(self, coded: CodedList, pool: RulePool | None) -> CodedList:
        """Prune a list. With a pool, also edit, replace, insert and move its rules."""
        shortlist = None
        for sweep in range(_MAX_SWEEPS):
            if pool and sweep % _SWEEPS_PER_SHORTLIST == 0:
                shortlist = pool.shortlist(coded)
            new = self._swept(coded, shortlist)
            while len(new.rules) > self.limits.rules:
                new = next(self._without_one(new))
            new = self._reordered(new) if pool else new
            if new == coded:
                break
            coded = new
        return coded

    def thinned(self, coded: CodedList) -> CodedList:
        """Try dropping a weak rule and pruning again, since some rules only prop up others."""
        shorter = islice(self._without_one(coded), _DOUBTED)
        return min([coded, *map(self.pruned, shorter)], key=self.objective)

    def _swept(self, coded: CodedList, pool: RulePool | None) -> CodedList:
        """Rebuild a list from its end, so that what follows a rule is always known."""
        matrix = self.matrix
        reach = rows_reaching(self.matrix, coded.rules)
        right = matrix.classes[with_default(matrix, coded.rules).default]
        kept: list[CodedRule] = []  # last rule first
        for place in range(len(coded.rules), -1, -1):
            self.limits.effort.check()
            rows = reach[place]
            if place < len(coded.rules):  # edit the rule, or replace it by one from the pool
                best = self._edited(coded.rules[place], rows, right, may_add=pool is not None)
                if pool and (rival := pool.best(rows, right)).gain > best.gain + _EPSILON:
                    best = max(best, self._edited(rival.rule, rows, right, may_add=True))
                if best.gain > 0:
                    kept.append(best.rule)
                    right = right_with(matrix, best.rule, right)
            has_room = len(kept) + place < self.limits.rules
            if pool and has_room and (new := pool.best(rows, right)).gain > _EPSILON:
                new = self._edited(new.rule, rows, right, may_add=True)
                if new.gain > 0:
                    kept.append(new.rule)
                    right = right_with(matrix, new.rule, right)
        return with_default(matrix, reversed(kept))

    def _edited(self, rule: CodedRule, reach: int, right: int, *, may_add: bool) -> _Gain:
        """Drop conditions from a rule while that gains. If it `may_add`, also add or swap them."""
        matrix, penalties, (body, label) = self.matrix, self.penalties, rule
        own_class = matrix.classes[label]
        at_stake = reach & (right ^ own_class)  # the rows whose outcome the rule would change

        def gain_of(body: CodedBody) -> float:
            covered = matrix.cover(body)
            if not self.limits.seem_enough(matrix, covered & reach):
                return -np.inf
            changed = covered & at_stake
            fixed = (changed & own_class).bit_count()
            spoilt = changed.bit_count() - fixed
            return fixed - spoilt - penalties.of(body)

        gain = gain_of(body)
        while True:
            edits = [other for other in shortened(body) if other]
            if may_add and ((body, label), at_stake) not in self._settled:
                edits += self._best_additions(body, label, at_stake)
            better = [(new, edit) for edit in edits if (new := gain_of(edit)) > gain + _EPSILON]
            best_first = sorted(better, reverse=True)
            found = next(((new, edit) for new, edit in best_first if self.limits.allow(edit)), None)
            if found is None:
                if may_add:
                    self._settled.add(((body, label), at_stake))
                return _Gain(gain, (body, label))
            gain, body = found

    def _best_additions(self, body: CodedBody, label: int, at_stake: int) -> list[CodedBody]:
        """Return a body with the best candidate in place of each condition, and with one more."""
        matrix = self.matrix
        stems = shortened(body)
        if len(body) < self.limits.conditions:
            stems.append(body)
        sets = [matrix.cover(stem) & at_stake for stem in stems]
        gains = matrix.tally(sets, matrix.signs[label : label + 1])[:, 0] - self.penalties.counted
        best = zip(stems, gains.argmax(1).tolist(), strict=True)
        return [tuple(sorted({*stem, candidate})) for stem, candidate in best]

    def _without_one(self, coded: CodedList) -> Iterator[CodedList]:
        """Yield a list without each of its rules in turn, from the one that gains least."""
        matrix, rules = self.matrix, coded.rules
        reach = rows_reaching(matrix, rules)
        right = rows_right(matrix, coded)

        def gain(place: int) -> float:
            body, label = rules[place]
            decided = matrix.cover(body) & reach[place]
            right_with_it = (decided & matrix.classes[label]).bit_count()
            return (
                right_with_it - (decided & right[place + 1]).bit_count() - self.penalties.of(body)
            )

        for place in sorted(range(len(rules)), key=gain):
            yield coded._replace(rules=rules[:place] + rules[place + 1 :])

    def _reordered(self, coded: CodedList) -> CodedList:
        """Move each rule in turn to the place where the list gets most rows right."""
        classes = self.matrix.classes
        covers = {rule: self.matrix.cover(rule[0]) for rule in coded.rules}
        rules = list(covers)
        for rule, rows in covers.items():
            self.limits.effort.check()
            place = rules.index(rule)
            del rules[place]
            gains = [0]  # at each place, compared with the first
            for other in rules:  # moving past another rule hands it the rows that the two share
                change = 0
                if shared := rows & covers[other]:
                    rows ^= shared
                    change = (shared & classes[other[1]]).bit_count()
                    change -= (shared & classes[rule[1]]).bit_count()
                gains.append(gains[-1] + change)
            rules.insert(place if gains[place] == max(gains) else gains.index(max(gains)), rule)
        return CodedList(tuple(rules), coded.default)
