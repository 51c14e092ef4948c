"""Good rules found quickly. They set the bar for a proof, and are the answer when none comes."""

from __future__ import annotations

from heapq import nsmallest
from itertools import combinations

from pyconcept.effort import Effort
from pyconcept.languages.table.one_rule import OneRule
from pyconcept.search.measures import Scorer
from pyconcept.search.ranking import Body, Goal, Ranking

_PATIENCE = (16, 128)  # values of m: the higher, the longer a search keeps its rules broad
_MAX_REGROWINGS = 60


class Seeder:
    """Beam searches that offer a ranking what they meet."""

    def __init__(self, ranking: Ranking, limit: int | None, effort: Effort) -> None:
        self.ranking, self.limit, self.effort = ranking, limit, effort

    def beam(self, goal: Goal, width: int, start: Body = (), guide: Scorer | None = None) -> None:
        """One search, steered by the goal's own measure unless another guides it."""
        ranking, rough = self.ranking, goal.scorer.rough
        steered = goal._replace(scorer=guide or goal.scorer)
        search = OneRule(ranking.catalog, [steered], self.limit, ranking.min_coverage, self.effort)
        for level in search.levels(width, textbook=False, to_the_end=ranking.top > 1, start=start):
            scored = ((-rough(-r.minus_p, r.n), r.minus_p, r.body) for r in level.ranks.values())
            for *_, body in nsmallest(width + 4 * ranking.top, scored):
                ranking.offer(goal, body)

    def patient(self, goal: Goal) -> None:
        """Measures such as Laplace lure a beam into small pure corners; these do not."""
        for m in _PATIENCE:
            self.beam(goal, 3, guide=Scorer("m-estimate", goal.scorer.P, goal.scorer.N, m=m))

    def regrow(self) -> None:
        """Drop one or two conditions of the best rule and grow it again, while that helps."""
        tried: set[tuple[int, Body]] = set()
        while self.ranking.best and len(tried) < _MAX_REGROWINGS:
            best = self.ranking.best[0]
            sizes = [size for size in (len(best.body) - 1, len(best.body) - 2) if size > 0]
            starts = ((best.goal.order, part) for k in sizes for part in combinations(best.body, k))
            if (start := next((s for s in starts if s not in tried), None)) is None:
                return
            tried.add(start)
            scorer = best.goal.scorer
            self.beam(best.goal, 1, start[1])
            self.beam(
                best.goal, 1, start[1], Scorer("m-estimate", scorer.P, scorer.N, m=_PATIENCE[0])
            )
