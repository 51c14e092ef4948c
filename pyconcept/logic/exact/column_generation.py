"""The smallest program without recursion that makes no mistake, by column generation.

Such a program is a weighted set cover. The sets are the rules that cover no negative, each weighs
its size, and together they must cover the positives. There are far too many rules to list, so the
search keeps a small pool of them and repeats three steps:

1. clingo selects the smallest program from the pool (`set_cover.py`).
2. Each positive gets a dual value, such that no rule of the pool covers positives that are worth
   more than its size (`duals.py`).
3. The enumerator looks for rules that are worth more than their size, and they join the pool. Such
   a rule must cover a lot, and a body can only lose positives as it grows, so this prunes hard.

For example, let the pool have a rule of size 3 for a and b, and one of size 4 for c. The selection
has size 7, and the values are 1.5, 1.5 and 4. A rule of size 5 that covers all three is worth 7, so
it joins the pool. Any body that covers only a is worth 1.5, so nothing below it is looked at.

The enumerator works in passes of rising level. When those get expensive, a local search runs
between them. It reaches long rules far sooner, but only the passes can show that none is left.

When no such rule is left, the sum of the dual values is a lower bound on the size of any program.
If the best program does not meet that bound, one last pass adds every rule that is near enough to
its worth to be in a smaller program, and clingo's selection among those is the proof.

If each rule has a price, then a rule's cost takes the place of its size throughout.
"""

from __future__ import annotations

from collections.abc import Generator
from heapq import nlargest
from typing import NamedTuple

from pyconcept.core.row_sets import members
from pyconcept.logic import tuning
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.bodies import SizeBound
from pyconcept.logic.enumerate.enumeration import FIRST_LEVEL, JoinedRule, Rules
from pyconcept.logic.exact.duals import UNIT, DualValues, even_dual_values
from pyconcept.logic.exact.problem import SMALLEST_RULE, UNBOUNDED, PartialCover, ProgramProblem
from pyconcept.logic.exact.set_cover import FIRST_CONFLICTS, cheapest_cover, greedy_cover
from pyconcept.logic.scheduler import PausingSearch

_MARGIN = 0.02  # literals by which the dual values' sum passes the next smaller size, for rounding
_LEAP = 3  # levels to rise at once when few bodies are left; raising it makes fewer, larger passes
_MORE_CONFLICTS = 4  # times as many for each further try at a selection

# Local search. Raising the first gives it more steps where the levels grow fastest. Raising the
# second speeds up proofs where it is of no use. Raising the third makes it select less often.
_MOST_GROWTH = 8  # times the steps of the last level, that the next one is expected to take
_BACK_OFF = 4  # its share is divided by this for each level that brings no better program
_LEAST_ROUND = 100_000  # steps for which it goes on after finding a rule

_STEPS_PER_RULE = 100
_STEPS_PER_BOUND = 40


class _Pricing(NamedTuple):
    """The dual values, and the bound that admits the rules that are worth more than their size."""

    duals: DualValues
    bound: SizeBound


class ColumnGeneration:
    """The search for one problem. The pool has each rule under the set of positives it covers."""

    def __init__(self, problem: ProgramProblem) -> None:
        self._problem = problem
        self._task = problem.task
        self._best = problem.best
        self._effort, self._positives = problem.effort, problem.positives
        self._costs = problem.costs
        self._pool: dict[int, Clause] = {}
        self._uncovered = self._positives  # by every rule of the pool
        self._selected: list[int] = []  # the keys of the rules that were selected last
        self._is_settled = True  # no set of the pool's rules is cheaper than the best program

    def search(self) -> PausingSearch:
        checker, self._best.partial = self._problem.checker, self._partial_cover
        for pruned in checker.passes():
            rules = Rules(self._task, checker, self._effort, pruned=pruned, consistent=True)
            duals = yield from self._generate(rules)
            if not (self._uncovered or rules.refused):
                yield from self._close_gap(rules, duals)
        return not rules.skipped

    def _generate(self, rules: Rules) -> Generator[None, None, DualValues]:
        """Add rules until none is worth more than its size, and return the last dual values."""
        pricing = self._pricing(rules)
        level = FIRST_LEVEL
        last_steps = 0
        idle_levels = 0
        while True:
            start, cost = self._effort.spent, self._best.cost
            has_added = yield from self._add_rules(rules, level, pricing.bound)
            if has_added:
                pricing = yield from self._select_and_price(rules)
            elif not rules.has_more_levels:
                return pricing.duals
            steps = self._effort.spent - start
            growth = min(steps / last_steps, _MOST_GROWTH) if last_steps else 0

            if rules.has_more_levels and steps * growth > tuning.current.local_start:
                share = tuning.current.local_share / _BACK_OFF**idle_levels
                pricing = yield from self._search_locally(rules, pricing, share * steps * growth)
            # Levels in a row have not improved the program, which is a sign that it is the best.
            idle_levels = idle_levels + 1 if self._best.cost == cost < UNBOUNDED else 0

            # A level that cost little more than the last is a sign that few bodies are left.
            is_nearly_done = not (has_added or self._uncovered) and 0 < growth < 2
            level = level + (_LEAP if is_nearly_done else 1)
            last_steps = steps

    def _search_locally(
        self, rules: Rules, pricing: _Pricing, steps: float
    ) -> Generator[None, None, _Pricing]:
        """Add the rules that local search finds in so many steps, and return the new pricing.

        A new rule changes what the others are worth, so the search then starts again. It first
        goes on for as long as it took to find that rule, since a better one is often near.
        """
        effort = self._effort
        end = self._effort.spent + steps
        has_added = True
        while has_added and effort.spent < end:
            start = effort.spent
            stop = end
            has_added = False
            for found in rules.search_locally(pricing.bound, pricing.duals.worth):
                if found and self._is_new(found):
                    self._add(found.covered, rules.clause(found))
                    stop = min(stop, 2 * effort.spent - start + _LEAST_ROUND)
                    has_added = True
                if effort.spent > stop:
                    break
                yield
            if has_added:
                pricing = yield from self._select_and_price(rules)
        return pricing

    def _select_and_price(self, rules: Rules) -> Generator[None, None, _Pricing]:
        """Select a program from a pool that has grown, and say which rules are wanted next."""
        yield from self._select(until_proved=False)
        if rules.has_more_levels:
            self._trim_pool()
        return self._pricing(rules)

    def _pricing(self, rules: Rules) -> _Pricing:
        duals = self._dual_values()
        return _Pricing(duals, self._size_bound(rules, duals, slack=-1))

    def _close_gap(self, rules: Rules, duals: DualValues) -> PausingSearch:
        """Add every rule that could be in a smaller program, and select among them."""
        slack = min(UNBOUNDED, (self._best.cost - 1) * UNIT - duals.total)
        if slack >= 0:
            bound = self._size_bound(rules, duals, slack)
            yield from self._add_rules(rules, rules.top_level, bound)
            yield from self._select(until_proved=True)
        return True

    def _dual_values(self) -> DualValues:
        """Return the positives' values, at which no rule of the pool is worth over its size."""
        uncovered, best = self._uncovered, self._best
        best.uncovered = [self._task.positives[row] for row in members(uncovered)]
        if uncovered:
            # Only these get a value. If no rule beats it, then either some positive has no rule,
            # or covering these alone takes as many literals as the best program has.
            share = (best.cost - 1) * UNIT // uncovered.bit_count() + 1
            more_than_any_rule = self._costs.of(self._task.bias.conditions + 2) * UNIT
            return DualValues([(uncovered, min(share, more_than_any_rule))])
        costs = [self._costs.of(rule.size) for rule in self._pool.values()]
        duals = even_dual_values(self._positives, list(self._pool), costs, self._effort)
        # A sum just above the next smaller size is enough for a proof, and lower values prune more.
        return duals.scaled_down(best.cost - (1 - _MARGIN))

    def _size_bound(self, rules: Rules, duals: DualValues, slack: int) -> SizeBound:
        """Return the bound that admits the rules whose size is at most their worth plus `slack`.

        `slack` is in the units of the dual values, so -1 asks for rules worth more than their size.
        """
        known: dict[int, int] = {}
        best = self._best
        everything = self._positives
        bias = self._task.bias
        longest = self._costs.longest
        another_rule = self._costs.of(SMALLEST_RULE)
        per_literal = self._costs.literal
        beside_another = self._costs.rule + another_rule
        least_coverage = max(
            bias.min_coverage, everything.bit_count() if bias.max_rules == 1 else 1
        )
        # Until there is a program, a crowded pool takes only rules for uncovered positives. That
        # loses nothing, because a pass that has added rules is always followed by another.
        most_rules = max(tuning.current.crowded_pool, len(self._pool))
        crowded = most_rules if self._uncovered else UNBOUNDED

        def by_worth(positives: int) -> int:
            """Return the largest size that the dual values allow for these positives."""
            self._effort.spend(_STEPS_PER_BOUND)
            if positives.bit_count() < least_coverage:
                return 0
            size = min(rules.max_size, longest((duals.worth(positives) + slack) // UNIT))
            if size < SMALLEST_RULE or slack < 0:
                return size
            # A new rule must also be shorter than each rule of the pool that covers its positives.
            self._effort.spend(len(self._pool))
            wider = [rule for rows, rule in self._pool.items() if positives & rows == positives]
            return min([size, *(rule.size - 1 for rule in wider)])

        def bound(positives: int) -> int:
            """Tighten that by the best program, which may improve while the bound is in use."""
            if len(self._pool) > crowded and not positives & self._uncovered:
                return 0
            if (size := known.get(positives)) is None:
                size = known[positives] = by_worth(positives)
            if size * per_literal + beside_another < best.cost:
                return size
            # The program must be smaller than the best, with another rule unless this covers all.
            other_rules = 0 if positives == everything else another_rule
            return min(size, longest(best.cost - 1 - other_rules))

        return bound

    def _add_rules(self, rules: Rules, level: int, bound: SizeBound) -> PausingSearch:
        """Add the rules of one pass to the pool, and return whether there were any."""
        has_added = False
        for found in rules.search(level, bound):
            is_wanted = found and found.size <= bound(found.covered) and self._is_new(found)
            if found and is_wanted and rules.allows(found):
                self._add(found.covered, rules.clause(found))
                has_added = True
            yield
        return has_added

    def _is_new(self, found: JoinedRule) -> bool:
        """Return whether no rule of the pool is as short as this one and covers as much."""
        self._effort.spend(_STEPS_PER_RULE + len(self._pool))
        return not any(
            rule.size <= found.size and not found.covered & ~rows
            for rows, rule in self._pool.items()
        )

    def _add(self, covered: int, clause: Clause) -> None:
        """Put a rule in the pool, in place of those that are no shorter and cover no more."""
        for rows, rule in list(self._pool.items()):
            if rule.size >= clause.size and not rows & ~covered:
                del self._pool[rows]
        self._pool[covered] = clause
        self._uncovered &= ~covered
        self._is_settled = False
        if covered == self._positives:
            self._best.offer([clause], self._costs.of(clause.size))

    def _trim_pool(self) -> None:
        """Keep the rules that cover most for their size. The others can be found again."""
        pool = self._pool
        most = tuning.current.kept_rules
        cost = self._costs.of
        if len(pool) <= most:
            return
        ranked = nlargest(
            len(pool), pool, key=lambda rows: rows.bit_count() / cost(pool[rows].size)
        )
        kept = ranked[:most] + [rows for rows in self._selected if rows in pool]
        covered = 0
        for rows in ranked:  # no positive may lose its last rule
            if rows & ~covered:
                kept.append(rows)
                covered |= rows
        self._pool = {rows: pool[rows] for rows in kept}

    def _partial_cover(self) -> PartialCover:
        """Return rules that cover all that the pool covers, for a search that has no program."""
        clauses = list(self._pool.values())
        costs = [self._costs.of(clause.size) for clause in clauses]
        picked = greedy_cover(self._positives & ~self._uncovered, list(self._pool), costs)
        return PartialCover([clauses[rule] for rule in picked], self._uncovered.bit_count())

    def _select(self, until_proved: bool) -> PausingSearch:
        """Offer the smallest program that the pool holds, or a good one if that is hard to find."""
        covers, clauses = list(self._pool), list(self._pool.values())
        sizes = [clause.size for clause in clauses]
        conflicts = FIRST_CONFLICTS
        while not (self._is_settled or self._uncovered):
            picked, self._is_settled = cheapest_cover(self._problem, covers, sizes, conflicts)
            if not self._is_settled and self._task.bias.max_rules is None:
                picked = greedy_cover(self._positives, covers, list(map(self._costs.of, sizes)))
            if picked is not None:
                picked.sort(key=lambda rule: -covers[rule].bit_count())
                self._selected, self._best.rivals = [covers[rule] for rule in picked], clauses
                program = [clauses[rule] for rule in picked]
                self._best.offer(program, self._costs.of_rules(program))
            if not until_proved:
                break
            conflicts *= _MORE_CONFLICTS
            yield
        return self._is_settled
