"""Hill climbing over a table's rules, to give the exact searches a good rule to beat.

A move adds, tightens, replaces or drops one condition. One sweep over the rows that a rule covers
scores every threshold of every column, so a move costs little more than reading those rows. Climbs
start from the empty rule, and then from parts of the best rule so far.

A precise measure such as Laplace would lead the climb into a tiny pure rule at once. So a climb is
first led by a *guide*: the m-estimate with a large m, which favours broad rules. Then m falls, and
the user's own measure leads the last stage.

A body is a sorted tuple of numbers in the table's `Catalog`. A *chain* is the lower or the upper
bounds on one column, and a row's *level* is how many of those it meets. Other conditions are
*singles*. A rule has at most one condition in each *slot*, which is a column or one of its sides.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import combinations
from math import inf
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array, Mask
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import mask_of
from pyconcept.core.thresholds import occurring, sweep
from pyconcept.search.measures import Scorer
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.tables.best_rule.tuning import RuleTuning
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.encoding import Body

_STEPS_PER_SWEEP = 500  # besides its cells
_CELLS_PER_STEP = 12
_PREFER_SHORTER = 1e-12  # added to a score, so that a condition that changes nothing is dropped


class _ScoredBody(NamedTuple):
    score: float
    body: Body


class HillClimber:
    """Offers a ranking the rules that it meets. The measure must be a built-in one."""

    def __init__(
        self, catalog: Catalog, ranking: Ranking[Body], effort: Effort, tuning: RuleTuning
    ) -> None:
        self.catalog = catalog
        self.ranking = ranking
        self.effort = effort
        self.tuning = tuning
        self._examples = examples = ranking.language.examples
        self._slots = np.array([catalog.slot(chain.numbers.start) for chain in catalog.chains], int)
        self._total_weight = examples.weight(examples.everyone)
        row_steps = catalog.data.size * max(1, len(examples.strata)) // tuning.rows_per_step
        self._steps_per_try = 2 * tuning.steps_per_try + row_steps
        self._tried: set[tuple[int, Body]] = set()  # the class and body of each start

    def climbs(self, goals: Sequence[Goal]) -> Iterator[None]:
        """Climb until no new start is left, and pause after each sweep."""
        for m in self.tuning.guide_ms:
            for goal in goals:
                yield from self._climb(goal, (), m)
        while start := self._next_start():
            for m in self.tuning.guide_ms[:2]:
                yield from self._climb(*start, m)

    def _next_start(self) -> tuple[Goal, Body] | None:
        """Return the best rule without one or two of its conditions, if that is a new start."""
        for best in self.ranking.best[:1]:
            goal, body = best.goal, best.body
            for size in range(len(body) - 1, max(0, len(body) - 3), -1):
                for part in combinations(body, size):
                    if (goal.order, part) not in self._tried:
                        self._tried.add((goal.order, part))
                        return goal, part
        return None

    def _climb(self, goal: Goal, body: Body, m: int) -> Iterator[None]:
        """Climb from a body, led by m-estimates that fall from `m`, then by the real measure."""
        P = goal.scorer.P
        N = goal.scorer.N
        evidence = goal.scorer.evidence
        falling = (k for k in reversed(self.tuning.guide_ms) if k <= m)
        for guide in (*(Scorer("m-estimate", P, N, k, evidence) for k in falling), goal.scorer):
            score = self._score(goal, guide, body)
            for _ in range(self.tuning.moves):
                move = self._best_addition(goal, guide, body)
                yield
                if move.score <= score:  # nothing is left to add, so drop or replace a condition
                    for k in range(len(body)):
                        shorter = body[:k] + body[k + 1 :]
                        without = self._score(goal, guide, shorter) + _PREFER_SHORTER
                        replaced = self._best_addition(goal, guide, shorter)
                        move = max(move, _ScoredBody(without, shorter), replaced)
                        yield
                if move.score <= score:
                    break
                body = move.body
                score = self._score(goal, guide, move.body)
                self.ranking.offer(goal, body)

    def _score(self, goal: Goal, guide: Scorer, body: Body) -> float:
        """Return a body's score under the guide, or -inf if it covers too little."""
        rows = self.catalog.covered(body, goal.right | goal.wrong)
        weight = self._examples.weight
        p = weight(rows & goal.right)
        is_enough = rows.bit_count() >= self.ranking.min_coverage
        return guide.rough(p, weight(rows) - p) if p and is_enough else -inf

    def _best_addition(self, goal: Goal, guide: Scorer, body: Body) -> _ScoredBody:
        """Return the best body that has one more condition, or one threshold tighter."""
        catalog, limit = self.catalog, self.catalog.data.bias.max_conditions
        rows = catalog.covered(body, goal.right | goal.wrong)
        slots = catalog.slots(body)
        has_room = limit is None or len(slots) < limit
        scored = list(self._scored_singles(goal, guide, rows, slots)) if has_room else []
        if catalog.chains and rows & goal.right:
            usable = has_room | np.isin(self._slots, slots)
            scored += self._best_thresholds(goal, guide, rows, usable)
        bodies = []
        # Only scores by the goal's own measure say which runners-up might enter the ranking.
        to_offer = self.ranking.top if guide is goal.scorer else 1
        for _, number in nlargest(to_offer, scored):
            others = (k for k in body if catalog.slot(k) != catalog.slot(number))
            bodies.append(tuple(sorted([*others, number])))
            self.ranking.offer(goal, bodies[-1])
            self.effort.spend(20 * self._steps_per_try)
        if not bodies:
            return _ScoredBody(-inf, body)
        return _ScoredBody(self._score(goal, guide, bodies[0]), bodies[0])

    def _scored_singles(
        self, goal: Goal, guide: Scorer, rows: int, slots: Sequence[int]
    ) -> Iterator[tuple[float, int]]:
        """Yield the score and number of each condition that is no threshold and has a free slot."""
        right = rows & goal.right
        wrong = rows & goal.wrong
        weight = self._examples.weight
        min_coverage = self.ranking.min_coverage
        self.effort.spend(len(self.catalog.singles) * self._steps_per_try)
        for number, choice in self.catalog.singles.items():
            if choice.slot in slots or not right & (inside := self.catalog.rows(number)):
                continue
            if min_coverage <= 1 or (rows & inside).bit_count() >= min_coverage:
                yield guide.rough(weight(right & inside), weight(wrong & inside)), number

    def _best_thresholds(
        self, goal: Goal, guide: Scorer, rows: int, usable: Mask
    ) -> Iterator[tuple[float, int]]:
        """Yield the scores and numbers of the best thresholds of the most promising chains.

        All the usable chains are swept together in coarse bins. Only the best few are then swept
        threshold by threshold, which would be several times slower for all.
        """
        chains = self.catalog.chains
        size = self.catalog.data.size
        tuning = self.tuning
        covered = np.flatnonzero(mask_of(rows, size))
        stride = 1 + len(covered) * len(chains) // tuning.swept_cells
        shares = self._examples.shares[covered]
        is_right = mask_of(goal.right, size)[covered]
        weights = np.array([shares * is_right, shares * ~is_right, np.ones(len(covered))])
        bins = self._coarse_levels[covered[::stride]]
        coarse = self._scores(guide, bins, tuning.coarse_bins, weights[:, ::stride] * stride).max(1)
        best_first = np.argsort(-coarse, kind="stable")
        for k in best_first[usable[best_first]][: tuning.exact_sweeps].tolist():
            levels = self.catalog.levels[:, k][covered]
            seen, positions = occurring(levels, len(chains[k].numbers) + 1)
            scores = self._scores(guide, positions, len(seen), weights)
            self.effort.spend(len(covered) // 4)
            top = self.ranking.top
            best = np.argsort(-scores, kind="stable")[:top] if top > 1 else [scores.argmax()]
            for at in best:
                if scores[at] > -inf:  # take the middle one of the thresholds that split alike
                    yield scores.item(at), chains[k].numbers[(seen[at] + seen[at + 1] - 1) // 2]

    def _scores(self, guide: Scorer, codes: Array, size: int, weights: Array) -> Array:
        """Return the score of keeping the rows above each code, or -inf if that is no rule.

        `weights` has three lines: each row's weight if it is right, if it is wrong, and in rows.
        """
        p, n = (sweep(codes, size, line).above for line in weights[:2])
        self.effort.spend(_STEPS_PER_SWEEP + (codes.size + 4 * p.size) // _CELLS_PER_STEP)
        is_rule = p > 0
        if self.ranking.min_coverage > 1:
            is_rule &= sweep(codes, size, weights[2]).above >= self.ranking.min_coverage
        scores = np.full(p.shape, -inf)
        scores[is_rule] = guide.estimates(p[is_rule], n[is_rule], self._total_weight)
        return scores

    @cached_property
    def _coarse_levels(self) -> Array:
        """The catalog's matrix of levels, with each chain's levels put in a few even bins."""
        self.effort.spend(self.catalog.levels.size // _CELLS_PER_STEP)
        widths = [
            len(chain.numbers) // self.tuning.coarse_bins + 1 for chain in self.catalog.chains
        ]
        return (self.catalog.levels // np.array(widths, np.int32)).astype(np.uint8, order="C")
