"""The program without recursion that has the least size plus mistakes."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import cache, reduce
from heapq import nsmallest
from operator import attrgetter, or_

from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.exact.incumbent import HOPES, Incumbent, PausingSearch, Track
from pyconcept.logic.exact.set_cover import FEW_CONFLICTS, cheapest_cover
from pyconcept.logic.task import Task

_SHORTLIST = 60


class Cheapest:
    """Collect every rule that covers more positives than it has literals, and select."""

    def __init__(self, task: Task, best: Incumbent, checker: ClauseChecker, effort: Effort) -> None:
        self._task, self._best, self._checker, self._effort = task, best, checker, effort
        self._positives = (1 << len(task.positives)) - 1
        self._negatives = ~self._positives
        self._costs = task.bias.costs
        self._pool: dict[int, JoinedRule] = {}
        self._picked: list[JoinedRule] = []
        self._rules: Rules

    def search(self) -> PausingSearch:
        self._best.offer([], self._cost([]))
        for pruned in self._pruning():
            proved = yield from self._collect(pruned)
        return (yield from self._prove()) and proved

    def _pruning(self) -> Iterator[bool]:
        return self._checker.passes()

    def _enumeration(self, pruned: bool) -> Rules:
        exact = self._task.bias.min_coverage > 1  # then a rule may need its negatives
        return Rules(
            self._task, self._checker, self._effort, pruned=pruned, consistent=False, exact=exact
        )

    def _whole(self, found: JoinedRule) -> JoinedRule | None:
        """The rule with any negatives that the enumeration lacks, unless it is left out."""
        return found

    def _collect(self, pruned: bool) -> PausingSearch:
        self._rules = rules = self._enumeration(pruned)
        tracks = [Track(hope) for hope in HOPES if 3 * hope < 2 * len(self._task.positives)]
        tracks.append(thorough := Track())
        while thorough.open:
            track = min((t for t in tracks if t.open), key=attrgetter("spent"))
            start = self._effort.spent
            if (yield from self._pass(track)):
                self._improve()
            track.open = rules.cut
            track.advance(self._effort.spent - start, False)
        return not rules.skipped

    def _pass(self, track: Track) -> PausingSearch:
        rules, best, pool, total = self._rules, self._best, self._pool, len(self._task.positives)
        most, hope, costs = rules.most, track.hope, self._costs

        @cache
        def longest(right: int, cost: int) -> int:
            affordable = (min(right * costs.missed, cost) - 1) // costs.literal
            return min(most, affordable, right * hope // total)

        def limit(positives: int) -> int:
            return longest(positives.bit_count(), best.cost)

        track.limit = track.limit or limit
        added = False
        for met in rules.search(track.level, track.limit):
            found = met and self._whole(met)
            if found and (found.covered not in pool or found.size < pool[found.covered].size):
                wrong = (found.covered & self._negatives).bit_count()
                enough = found.covered.bit_count() >= self._task.bias.min_coverage
                if enough and costs.of(found.size, wrong=wrong) < best.cost and rules.allows(found):
                    pool[found.covered] = found
                    added = True
            yield
        return added

    def _cost(self, rules: list[JoinedRule]) -> int:
        covered = reduce(or_, [rule.covered for rule in rules], 0)
        return self._priced(sum(rule.size for rule in rules), covered ^ self._positives)

    def _priced(self, size: int, mistakes: int) -> int:
        """The cost of some literals, and of a set of examples that are got wrong."""
        costs, count = self._costs, mistakes.bit_count()
        if costs.literal == 1:  # then so does any mistake
            return size + count
        missed = (mistakes & self._positives).bit_count()
        return costs.of(size, missed, count - missed)

    def _offer(self, rules: list[JoinedRule]) -> bool:
        if self._cost(rules) >= self._cost(self._picked):
            return False
        self._picked = sorted(rules, key=lambda rule: -(rule.covered & self._positives).bit_count())
        self._best.offer(list(map(self._rules.clause, self._picked)), self._cost(rules))
        return True

    def _best_additions(
        self, kept: list[JoinedRule], pool: list[JoinedRule], many: int
    ) -> list[JoinedRule]:
        covered, wanted = reduce(or_, [rule.covered for rule in kept], 0), self._positives
        self._rules.language.algebra.spend(3 * len(pool))
        return nsmallest(
            many, pool, key=lambda r: self._priced(r.size, (r.covered | covered) ^ wanted)
        )

    def _improve(self) -> None:
        """Add, drop and swap rules greedily; then let clingo choose among the near misses."""
        pool, most = list(self._pool.values()), self._task.bias.max_rules
        changed = True
        while changed:
            changed, near = False, []
            for left_out in [None, *self._picked]:
                kept = [rule for rule in self._picked if rule is not left_out]
                changed |= self._offer(kept)
                if most is None or len(kept) < most:
                    near += (
                        some := self._best_additions(kept, pool, 1 + _SHORTLIST // (1 + len(kept)))
                    )
                    changed |= self._offer(kept + some[:1])
                    while left_out is None and changed and len(self._picked) != most:
                        if not self._offer(
                            self._picked + self._best_additions(self._picked, pool, 1)
                        ):
                            break
            if not changed:
                cost = self._cost(self._picked)
                self._select(list(dict.fromkeys(self._picked + near)), FEW_CONFLICTS)
                changed = self._cost(self._picked) < cost

    def _select(self, rules: list[JoinedRule], conflicts: int) -> bool:
        covers, sizes = [rule.covered for rule in rules], [rule.size for rule in rules]
        picked, proved = cheapest_cover(self._task, covers, sizes, True, conflicts, self._effort)
        self._offer([rules[number] for number in picked or ()])
        return proved

    def _prove(self) -> PausingSearch:
        rules = yield from self._irreplaceable()
        self._best.rivals = map(self._rules.clause, rules)
        conflicts = FEW_CONFLICTS
        while not self._select(rules, conflicts):
            conflicts *= 3
            yield
        return True

    def _irreplaceable(self) -> Generator[None, None, list[JoinedRule]]:
        """Drop each rule for which another can stand in, at no more cost, in any program."""
        positives = self._positives
        kept: list[tuple[int, JoinedRule]] = []
        for rule in sorted(self._pool.values(), key=lambda rule: self._cost([rule])):
            mistakes = rule.covered ^ positives
            right, price = ~mistakes, self._costs.of(rule.size)
            self._rules.language.algebra.spend(2 * len(kept))
            if self._costs.literal == 1:  # as `_priced` has it, without a call for each pair
                fits = (r.size + (theirs & right).bit_count() <= price for theirs, r in kept)
            else:
                fits = (self._priced(r.size, theirs & right) <= price for theirs, r in kept)
            if not any(fits):
                kept.append((mistakes, rule))
            yield
        return [rule for _, rule in kept]
