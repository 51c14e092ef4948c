"""The smallest program without recursion that covers every positive and no negative."""

from __future__ import annotations

from functools import reduce
from heapq import nlargest
from operator import attrgetter, or_

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.bodies import SizeBound, applied
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.exact.duals import UNIT, DualPrices, fair_prices
from pyconcept.logic.exact.incumbent import (
    HOPES,
    UNBOUNDED,
    Incumbent,
    PausingSearch,
    Track,
    at_most,
)
from pyconcept.logic.exact.padding import Padding
from pyconcept.logic.exact.set_cover import FEW_CONFLICTS, cheapest_cover
from pyconcept.logic.task import Task
from pyconcept.search.covering import sequential_covering

_KEPT = 60  # rules that stay in the pool while the level still rises
_CROWDED = 300  # rules in the pool, past which a first program comes before a small one
_PADDING = 12_000_000  # steps after which padding gives up


class SmallestProgram:
    """Column generation: price the positives, find the rules that beat the prices, select."""

    def __init__(self, task: Task, best: Incumbent, checker: ClauseChecker, effort: Effort) -> None:
        self._task, self._best, self._checker, self._effort = task, best, checker, effort
        self._positives = (1 << len(task.positives)) - 1
        self._pool: dict[int, Clause] = {}  # by the positives that each covers
        self._uncovered = self._positives  # by any rule of the pool
        self._picked: list[int] = []
        self._forbidden: dict[int, tuple[Alphabet, JoinedRule]] = {}  # by their positives too
        self._settled = True  # no set of the pool's rules is cheaper than the best program

    def search(self) -> PausingSearch:
        for pruned in self._checker.passes():
            if not pruned and self._best.cost == UNBOUNDED:
                yield from at_most(_PADDING, self._pad(), self._effort)
                yield from self._select(prove=False)
            proved = yield from self._search(pruned)
        return proved

    def _pad(self) -> PausingSearch:
        """Look for a first program among the forbidden rules with more literals."""
        padding = Padding(self._task, self._checker, self._effort)
        missed = self._positives & ~reduce(or_, self._pool, 0)
        for covered in nlargest(_KEPT, self._forbidden, key=int.bit_count):
            language, found = self._forbidden[covered]
            if covered & missed and (
                clause := (yield from padding.allowed(applied(found.parts, language)))
            ):
                self._add(covered, clause)
                missed &= ~covered
        return False

    def _search(self, pruned: bool) -> PausingSearch:
        rules = Rules(self._task, self._checker, self._effort, pruned=pruned, consistent=True)
        prices = self._prices()
        *hopes, thorough = tracks = [Track(hope) for hope in (*HOPES, UNBOUNDED)]
        while True:
            hopeful = [t for t in hopes if t.open and 3 * t.hope * UNIT < 2 * prices.total]
            track = min([*hopeful, thorough], key=attrgetter("spent"))
            start = self._effort.spent
            track.limit = track.limit or self._limit(rules.most, prices.within(track.hope), -1)
            beaten = yield from self._pass(rules, track.level, track.limit)
            if beaten:
                yield from self._select(prove=False)
                if rules.cut:
                    self._trim()
                prices = self._prices()
                for other in tracks:
                    other.open, other.limit = True, None
            elif not rules.cut:
                if track is thorough:
                    break
                track.open = False
            # Until every positive has a rule, the thorough track has no prices to prune by.
            blind = track is thorough and bool(self._best.uncovered)
            settled = not (beaten or self._best.uncovered)
            track.advance((self._effort.spent - start) * (1 + 2 * blind), settled)
        if self._best.uncovered or rules.refused:
            return not rules.skipped
        gap = min(UNBOUNDED, (self._best.cost - 1) * UNIT - prices.total)
        if gap >= 0:
            yield from self._pass(rules, rules.top_level, self._limit(rules.most, prices, gap))
            yield from self._select(prove=True)
        return not rules.skipped

    def _prices(self) -> DualPrices:
        uncovered = self._uncovered
        self._best.uncovered = [self._task.positives[row] for row in members(uncovered)]
        if uncovered:
            # If no rule beats these, a positive has no rule or no program is small enough.
            enough = (self._best.cost - 1) * UNIT // uncovered.bit_count() + 1
            return DualPrices([(uncovered, min(enough, (self._task.bias.conditions + 2) * UNIT))])
        sizes = [rule.size for rule in self._pool.values()]
        prices = fair_prices(self._positives, list(self._pool), sizes, self._effort)
        # A sum just above the next smaller size is enough for a proof, and prunes more.
        return prices.within(self._best.cost - 0.98)

    def _pass(self, rules: Rules, level: int, limit: SizeBound) -> PausingSearch:
        """Add to the pool the rules within the limit. Says if there were any."""
        added = False
        for found in rules.search(level, limit):
            if found and found.size <= limit(found.covered):
                self._effort.spend(100 + len(self._pool))
                known = self._pool.items()
                if any(r.size <= found.size and not found.covered & ~c for c, r in known):
                    continue
                if rules.allows(found):
                    self._add(found.covered, rules.clause(found))
                    added = True
                elif rules.language.pruned and found.parts[0].head == rules.language.head:
                    self._forbidden.setdefault(found.covered, (rules.language, found))
            yield
        return added

    def _limit(self, most: int, prices: DualPrices, gap: int) -> SizeBound:
        """Admits the rules that are at most `gap` above their worth."""
        limits: dict[int, int] = {}
        best, everything, spend = self._best, self._positives, self._effort.spend
        bias = self._task.bias
        least = max(bias.min_coverage, everything.bit_count() if bias.max_rules == 1 else 1)
        # A pass that has added rules is followed by another, so it may skip some.
        crowded = max(_CROWDED, len(self._pool)) if self._uncovered else UNBOUNDED

        def limit(positives: int) -> int:
            if len(self._pool) > crowded and not positives & self._uncovered:
                return 0
            size = limits.get(positives)
            if size is None:
                spend(40)
                size = min(most, (prices.of(positives) + gap) // UNIT)
                if positives.bit_count() < least:
                    size = 0
                if size > 1 and gap >= 0:
                    spend(len(self._pool))
                    wider = [
                        r.size - 1 for c, r in self._pool.items() if positives & c == positives
                    ]
                    size = min([size, *wider])
                limits[positives] = size
            if size < best.cost - 2:
                return size
            # Unless it covers all, another rule takes two literals at least.
            return min(size, best.cost - (1 if positives == everything else 3))

        return limit

    def _add(self, covered: int, clause: Clause) -> None:
        pool = self._pool.items()
        for other in [c for c, r in pool if r.size >= clause.size and not c & ~covered]:
            del self._pool[other]
        self._pool[covered] = clause
        self._uncovered &= ~covered
        self._settled = False
        if covered == self._positives:
            self._best.offer([clause], clause.size)

    def _trim(self) -> None:
        """Keep the rules that cover most for their size. The others can be found again."""
        if len(self._pool) > _KEPT:
            pool = self._pool
            ranked = nlargest(len(pool), pool, key=lambda c: c.bit_count() / pool[c].size)
            kept, covered = ranked[:_KEPT] + [c for c in self._picked if c in pool], 0
            for rows in ranked:
                if rows & ~covered:
                    kept.append(rows)
                    covered |= rows
            self._pool = {rows: pool[rows] for rows in kept}

    def _select(self, prove: bool) -> PausingSearch:
        covers, clauses = list(self._pool), list(self._pool.values())
        sizes, most = [clause.size for clause in clauses], self._task.bias.max_rules
        conflicts = FEW_CONFLICTS
        while not self._settled and reduce(or_, covers) == self._positives:
            problem = (self._task, covers, sizes, False)
            picked, self._settled = cheapest_cover(*problem, conflicts, self._effort)
            if not self._settled and most is None:
                picked = _greedy(self._positives, covers, sizes)
            if picked is not None:
                picked.sort(key=lambda rule: -covers[rule].bit_count())
                self._picked, self._best.rivals = [covers[rule] for rule in picked], clauses
                self._best.offer([clauses[k] for k in picked], sum(sizes[k] for k in picked))
            if not prove:
                break
            conflicts *= 4
            yield
        return self._settled


def _greedy(positives: int, covers: list[int], sizes: list[int]) -> list[int]:
    """Greedy set cover: always the rule that covers most of what is left, for its size."""

    def best(left: int) -> tuple[int, int]:
        rule = max(range(len(covers)), key=lambda k: (covers[k] & left).bit_count() / sizes[k])
        return rule, covers[rule]

    return list(sequential_covering(positives, best))
