"""An exact search for short rules on large or numeric tables, by cumulative histograms.

Take two columns, split each into bins, and count the rows in each pair of bins. Sums over that
histogram give the coverage of every pair of conditions on those columns at once. The same works
for three columns. One pass over the rows thus replaces thousands of nodes of branch and
bound, and weights cost nothing extra.

A bin of a numeric column holds many thresholds. So a cell of the grid stands for many rules, none
of which gets more right than the loosest, or less wrong than the tightest. Most cells can't reach
the rule to beat even so. Those that can are gathered into small boxes, and each box gets a finer
grid of its own, the most promising first, until a cell is a single rule.

Sums are floats here, and are rounded in each rule's favour. The ranking scores rules exactly.

A rule gets the weight p right and n wrong. Conditions are numbers in the table's `Catalog`, where
neighbouring thresholds have neighbouring numbers, so a box is one range of numbers for each
condition. `histograms.py` builds the grids, and `schedule.py` decides when this search runs.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array, Mask
from pyconcept.core.effort import Effort
from pyconcept.search.ranking import Goal, Ranked, Ranking, weight_needed
from pyconcept.tables.best_rule.histograms import SLACK, BoxGrid, Grids, RuleGrid
from pyconcept.tables.candidates.encoding import Body

_STEPS_PER_OFFER = 200  # on a short table


class _Target(NamedTuple):
    """What a rule needs to tie with the rule to beat, in floats that make it a little easier."""

    score: float
    p: float  # the least weight that it must get right, even if it gets nothing wrong
    # The `Inequality` for the score, with p and n in the histograms' unit.
    reward: float = 0
    penalty: float = 0
    least: float = 0

    @staticmethod
    def of(goal: Goal, to_beat: Ranked[Body] | None, unit: int) -> _Target:
        needed = weight_needed(goal, to_beat) / unit * (1 - SLACK)
        if to_beat is None or goal.scorer.ratio is None:
            return _Target(-sys.float_info.max, needed)
        reward, penalty, least = goal.scorer.ratio.at_least(to_beat.score)
        scale = max(reward, penalty, 1)
        least_gain = least / (scale * unit)
        return _Target(
            float(to_beat.score) - SLACK,
            needed,
            reward / scale * (1 + SLACK),
            penalty / scale * (1 - SLACK),
            least_gain - SLACK * abs(least_gain),
        )

    def is_reached(self, p: Array, n: Array) -> Mask:
        is_reached: Mask = (p >= self.p) & (self.reward * p - self.penalty * n >= self.least)
        return is_reached


class _RuleBox(NamedTuple):
    """The rules that take one condition from each of some ranges of the catalog."""

    minus_bound: float  # minus the best score that one of them could have
    arrival: int  # breaks ties in the heap
    goal: Goal
    ranges: tuple[range, ...]


class GridSearch:
    """Offers a ranking every rule of one length that may enter it."""

    def __init__(self, grids: Grids, ranking: Ranking[Body], effort: Effort) -> None:
        self.grids = grids
        self.ranking = ranking
        self.effort = effort
        self._boxes: list[_RuleBox] = []  # a heap, with the highest bound first
        self._arrivals = count()
        self._to_beat = ranking.to_beat
        self._targets: dict[int, _Target] = {}  # by the order of the goal

    def explore(self, goals: Sequence[Goal], length: int, bins: int) -> Iterator[None]:
        """Search the rules of exactly `length` conditions, and pause after each grid.

        The first grids split each column into about `bins` bins.
        """
        for grid in self.grids.whole(length, bins):
            for goal in goals:
                self._examine(goal, grid)
            yield
        while self._boxes:
            box = heappop(self._boxes)
            if -box.minus_bound < (target := self._target(box.goal)).score:
                return  # and the other boxes have lower bounds still
            grid = BoxGrid(self.grids, box.ranges)
            if grid.interval_bound(box.goal.right, target.reward, target.penalty) >= target.least:
                self._examine(box.goal, grid)
            yield

    def _examine(self, goal: Goal, grid: RuleGrid) -> None:
        """Offer the cells that are single rules, and keep boxes of the others that may win."""
        wrong, right = grid.histograms(goal.right, weighted=True)
        most_right = grid.loosest(right)
        least_wrong = grid.tightest(wrong)
        cells = np.flatnonzero(self._target(goal).is_reached(most_right, least_wrong))
        if not len(cells):
            return
        cells, is_allowed = self._within_limits(grid, cells)
        if not len(cells):
            return
        p = most_right[cells]
        least_n = least_wrong[cells]
        n = grid.loosest(wrong)[cells]
        # The loosest rule of each cell is a real rule, with the weights p and n.
        scores = np.where(is_allowed, goal.scorer.estimates(p, n, self.grids.unit), -np.inf)
        is_single = grid.is_single(cells)
        self._offer_best(goal, grid, cells, scores, is_single)
        is_left = ~is_single & self._target(goal).is_reached(p, least_n)
        if is_left.any():
            bounds = goal.scorer.estimates(p[is_left], least_n[is_left], self.grids.unit)
            for bound, ranges in grid.boxes(cells[is_left], bounds):
                heappush(self._boxes, _RuleBox(-bound, next(self._arrivals), goal, ranges))

    def _offer_best(
        self, goal: Goal, grid: RuleGrid, cells: Array, scores: Array, is_single: Mask
    ) -> None:
        """Offer each single rule that may enter, and the best other one, as a rule to beat."""
        is_wanted = is_single.copy()
        is_wanted[scores.argmax()] = True
        wanted = np.flatnonzero(is_wanted & (scores >= self._target(goal).score))
        for k in wanted[np.argsort(-scores[wanted], kind="stable")]:
            if scores[k] < self._target(goal).score:
                break
            self.ranking.offer(goal, grid.loosest_body(cells[k]))
            self.effort.spend(_STEPS_PER_OFFER + 10 * self.grids.steps_per_set)

    def _target(self, goal: Goal) -> _Target:
        """Return what a rule for a class must reach. It changes only with the rule to beat."""
        if self.ranking.to_beat is not self._to_beat:
            self._to_beat, self._targets = self.ranking.to_beat, {}
        if goal.order not in self._targets:
            self._targets[goal.order] = _Target.of(goal, self._to_beat, self.grids.unit)
        return self._targets[goal.order]

    def _within_limits(self, grid: RuleGrid, cells: Array) -> tuple[Array, Mask]:
        """Return the cells that may hold a rule that covers enough rows, and is no near copy.

        The second result says for each of them whether its loosest rule is such a rule.
        """
        is_allowed = np.ones(len(cells), bool)
        if self.ranking.min_coverage > 1:
            rows, _ = grid.histograms(0, weighted=False)
            cells = cells[grid.loosest(rows)[cells] >= self.ranking.min_coverage]
            is_allowed = is_allowed[: len(cells)]
        for earlier in self.ranking.earlier:
            if len(cells) and grid.may_copy(earlier):
                # A rule is distinct if 2 × the rows shared <= its other rows + the earlier rule's.
                outside, inside = grid.histograms(earlier, weighted=False)
                room = grid.loosest(outside)[cells] + earlier.bit_count()
                is_kept = 2 * grid.tightest(inside)[cells] <= room
                is_allowed &= 2 * grid.loosest(inside)[cells] <= room
                cells, is_allowed = cells[is_kept], is_allowed[is_kept]
        return cells, is_allowed
