"""Hill climbing over a table's rules. What it finds sets the bar for a proof.

One sorted sweep gives the record of every threshold, so a step costs little more than reading the
rows that a rule covers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import combinations
from typing import Any

import numpy as np

from pyconcept.core.arrays import mask_of
from pyconcept.core.effort import Effort
from pyconcept.search.measures import Scorer
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.encoding import Body

_PATIENCE = (16, 128, 1024)  # values of m: the higher, the longer a climb keeps its rule broad
_LONGEST = 30  # steps of one climb
_SWEPT_CELLS = 1_500_000  # a sweep of more rows times chains takes an even sample of the rows
_CELLS_PER_STEP = 40
_PER_SWEEP = 200  # steps


class HillClimber:
    """Offers a ranking the rules that it meets. The measure must be a ratio."""

    def __init__(self, catalog: Catalog, ranking: Ranking[Body], effort: Effort) -> None:
        self.catalog, self.ranking, self.effort = catalog, ranking, effort
        self.limit = catalog.data.bias.max_conditions
        self._slots = np.array([catalog.slot(chain.numbers.start) for chain in catalog.chains], int)
        self._met = np.zeros((catalog.data.size, len(catalog.chains)), np.int32)
        for k, chain in enumerate(catalog.chains):
            effort.check()
            self._met[:, k] = _bounds_met(chain)
        self._tried: set[tuple[int, Body]] = set()
        self._steps = 0

    def climbs(self, goals: Sequence[Goal]) -> Iterator[int]:
        """From the top, and then from parts of the best rule. Each step gives its cost."""
        for m in _PATIENCE:
            for goal in goals:
                yield from self._climb(goal, (), m)
        while start := self._next_start():
            for m in _PATIENCE[:2]:
                yield from self._climb(*start, m)

    def _next_start(self) -> tuple[Goal, Body] | None:
        """The best rule without one or two of its conditions."""
        for _, goal, body, *_ in self.ranking.best[:1]:
            for size in range(len(body) - 1, max(0, len(body) - 3), -1):
                for part in combinations(body, size):
                    if (goal.order, part) not in self._tried:
                        self._tried.add((goal.order, part))
                        return goal, part
        return None

    def _climb(self, goal: Goal, body: Body, m: int) -> Iterator[int]:
        """Measures such as Laplace lure a climb into small pure corners, so patient ones lead."""
        P, N, evidence = goal.scorer.P, goal.scorer.N, goal.scorer.evidence
        guides = [Scorer("m-estimate", P, N, k, evidence) for k in _PATIENCE[::-1] if k <= m]
        for guide in (*guides, goal.scorer):
            score = self._score(goal, guide, body)
            for _ in range(_LONGEST):
                options = [self._improved(goal, guide, body)]
                if options[0][0] <= score:  # nothing more to add, so replace or drop a condition
                    shorter = [body[:k] + body[k + 1 :] for k in range(len(body))]
                    options = [(self._score(goal, guide, part) + 1e-12, part) for part in shorter]
                    options += [self._improved(goal, guide, part) for part in shorter]
                steps, self._steps = self._steps, 0
                yield steps
                if (best := max(options, default=(score, body)))[0] <= score:
                    break
                body = best[1]
                score = self._score(goal, guide, body)
                self.ranking.offer(goal, body)

    def _score(self, goal: Goal, guide: Scorer, body: Body) -> float:
        rows = self.catalog.covered(body, goal.right | goal.wrong)
        weight = self.ranking.language.examples.weight
        p, is_enough = weight(rows & goal.right), rows.bit_count() >= self.ranking.min_coverage
        return guide.rough(p, weight(rows) - p) if p and is_enough else -np.inf

    def _improved(self, goal: Goal, guide: Scorer, body: Body) -> tuple[float, Body]:
        """The best body with one more condition, or with one bound tighter, and its score."""
        catalog, weight = self.catalog, self.ranking.language.examples.weight
        rows, slots = catalog.covered(body, goal.right | goal.wrong), catalog.slots(body)
        has_room = self.limit is None or len(slots) < self.limit
        right, wrong, found = rows & goal.right, rows & goal.wrong, []
        for number, choice in catalog.singles.items() if has_room else ():
            if choice.slot not in slots and (kept := right & (inside := catalog.rows(number))):
                left = wrong & inside
                if (kept | left).bit_count() >= self.ranking.min_coverage:
                    found.append((guide.rough(weight(kept), weight(left)), number))
        self._steps += len(catalog.singles) * (1 + catalog.data.size // 4000)
        if catalog.chains and right:
            found += self._swept(goal, guide, rows, has_room | np.isin(self._slots, slots))
        bodies = []
        for _, number in nlargest(self.ranking.top if guide is goal.scorer else 1, found):
            others = (k for k in body if catalog.slot(k) != catalog.slot(number))
            bodies.append(tuple(sorted([*others, number])))
            self.ranking.offer(goal, bodies[-1])
        return (self._score(goal, guide, bodies[0]), bodies[0]) if bodies else (-np.inf, body)

    def _swept(self, goal: Goal, guide: Scorer, rows: int, usable: Any) -> list[tuple[float, int]]:
        """The best bounds of the usable chains, with their scores. A class's rows weigh alike."""
        size, chains = self.catalog.data.size, self.catalog.chains
        places = np.flatnonzero(mask_of(rows, size))
        places = places[:: (stride := 1 + len(places) * len(chains) // _SWEPT_CELLS)]
        # The class rides in the lowest bit, so that a plain sort orders both.
        keys = np.ascontiguousarray(-2 * self._met[places].T + mask_of(goal.right, size)[places])
        keys.sort(axis=1)
        self._steps += _PER_SWEEP + keys.size // _CELLS_PER_STEP
        met, right = -(keys >> 1), np.cumsum(keys & 1, axis=1, dtype=np.int32)
        chain, last = np.nonzero((met[:, :-1] > met[:, 1:]) & usable[:, None])
        p = right[chain, last] * stride
        n = (last + 1) * stride - p
        each = goal.scorer.P / goal.right.bit_count(), goal.scorer.N / (goal.wrong.bit_count() or 1)
        rough: Any = guide.rough  # a ratio, so it takes arrays too
        scores = rough(p * each[0], n * each[1])
        scores[(p == 0) | (p + n < self.ranking.min_coverage)] = -np.inf
        found = []
        for _ in range(min(self.ranking.top, len(scores))):
            k = int(scores.argmax())
            inner, outer = met[chain[k], last[k] : last[k] + 2].tolist()
            found.append((float(scores[k]), chains[chain[k]].numbers[(inner + outer - 1) // 2]))
            scores[k] = -np.inf
        return found


def _bounds_met(chain: Chain) -> Any:
    """For each row, how many of a chain's bounds it meets."""
    scale, sign = chain.scale, 1 if chain.op != "<=" else -1
    codes = range(1, len(scale.column.values) + 1)
    positions = np.array(list(map(scale.position, codes)), np.int64)
    bounds = chain.positions
    if isinstance(bounds, range):
        bounds = np.arange(bounds.start, bounds.stop, bounds.step)  # type: ignore[assignment]
    met = np.searchsorted(sign * np.asarray(bounds), sign * positions, "right")
    return np.append(0, met)[np.asarray(scale.column.codes)]
