"""Learn-One-Rule: the textbook's beam search over conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pyconcept.effort import Effort
from pyconcept.languages.table.catalog import Catalog, Chain
from pyconcept.search.beam import Level, beam_search
from pyconcept.search.measures import Score, negative_entropy
from pyconcept.search.ranking import Body, Goal

_GRID = 64  # a longer chain of thresholds is tried on a grid, then closer around the best


class Rank(NamedTuple):
    """How good a candidate is; the lowest is the best."""

    invalid: bool  # entropy scores only rules that predict their most frequent class
    loss: float
    minus_p: int
    size: int
    order: int
    body: Body
    n: int


class OneRule:
    """One search. A candidate predicts the most frequent of the goals' classes among its rows."""

    def __init__(
        self,
        catalog: Catalog,
        goals: Sequence[Goal],
        limit: int | None,
        min_coverage: int,
        effort: Effort,
    ) -> None:
        self.catalog, self.goals, self.effort = catalog, goals, effort
        self.limit, self.min_coverage = limit, min_coverage
        self.rows = goals[0].right | goals[0].wrong
        self.by_entropy = goals[0].scorer.name == "entropy" and goals[0].scorer.ratio is not None
        self._classes = [catalog.data.rows_of(label) for label in catalog.data.classes]
        self._by_order = {goal.order: goal for goal in goals}
        self.best: Rank | None = None

    def goal(self, rank: Rank) -> Goal:
        return self._by_order[rank.order]

    def score(self, rank: Rank) -> Score:
        exact = self.goal(rank).scorer.exact
        return -rank.loss + 0.0 if self.by_entropy else exact(-rank.minus_p, rank.n)

    def levels(
        self, width: int, *, textbook: bool, to_the_end: bool = False, start: Body = ()
    ) -> Iterator[Level[Body]]:
        """Search, keeping `best` up to date, until no later level can beat it.

        The textbook's beam holds the best candidates; otherwise only those that can improve.
        """
        catalog = self.catalog
        first = self._rank(start, catalog.covered(start, self.rows), len(catalog.slots(start)))
        if first is None:
            return
        self._consider([first])
        yield Level({start: first}, [start])

        def promising(body: Body, rank: Rank) -> bool:
            is_pure = not textbook and rank.n == 0 and self.goal(rank).scorer.monotone
            finished = is_pure and self.catalog.allows(body)
            return not finished and self.catalog.allows(body, exactly=False)

        for level in beam_search(start, self._specialise, width, self.effort, promising):
            self._consider(sorted(level.ranks.values()))
            yield level
            if not to_the_end and not any(self._may_win(level.ranks[body]) for body in level.beam):
                return

    def _consider(self, ranks: Sequence[Rank]) -> None:
        for rank in ranks:
            if rank.invalid or (self.best and rank >= self.best):
                return
            if self.catalog.allows(rank.body):
                self.best = rank

    def _may_win(self, rank: Rank) -> bool:
        if self.best is None or not self.goals[0].scorer.monotone:
            return True
        p = -rank.minus_p
        hope = 0.0 if self.by_entropy else max(g.scorer.rough(p, 0) for g in self.goals)
        return (-hope, -p) < self.best[1:3]

    def _rank(self, body: Body, rows: int, size: int = 0) -> Rank | None:
        covered = rows.bit_count()
        p, order = max(((rows & goal.right).bit_count(), -goal.order) for goal in self.goals)
        if not p or covered < self.min_coverage:
            return None
        n = covered - p
        if self.by_entropy:
            counts = [(rows & inside).bit_count() for inside in self._classes]
            invalid = p < max(counts)
            loss = n / covered if invalid else -negative_entropy(counts)
            return Rank(invalid, loss, -p, size, -order, body, n)
        return Rank(False, -self._by_order[-order].scorer.rough(p, n), -p, size, -order, body, n)

    def _specialise(self, body: Body) -> Iterator[tuple[Body, Rank]]:
        catalog = self.catalog
        rows = catalog.covered(body, self.rows)
        slots = catalog.slots(body)
        joinable = {c.slot for k in body if (c := catalog.singles.get(k)) and c.part}
        has_room = self.limit is None or len(slots) < self.limit

        def extended(number: int, size: int) -> Rank | None:
            kept = rows & catalog.rows(number)
            if kept == rows and not catalog.constrained:
                return None  # it says nothing new
            return self._rank(tuple(sorted((*body, number))), kept, size)

        ranks = []
        for number, choice in catalog.singles.items():
            if choice.part and choice.slot in joinable and number not in body:
                ranks.append(extended(number, len(slots)))
            elif has_room and choice.slot not in slots:
                ranks.append(extended(number, len(slots) + 1))
        for chain in catalog.chains if has_room else ():
            self.effort.check()
            if catalog.slot(chain.numbers.start) not in slots:
                ranks += _thresholds(chain, lambda number: extended(number, len(slots) + 1))
        return ((rank.body, rank) for rank in ranks if rank)


def _thresholds(chain: Chain, rank_of: Callable[[int], Rank | None]) -> list[Rank | None]:
    """The candidates that one chain gives, without those that only repeat a weaker one's cut."""
    ranks: dict[int, Rank] = {}
    numbers = chain.numbers
    while numbers:
        step = 1 if chain.watched else -(-len(numbers) // _GRID)
        ranks.update((k, rank) for k in numbers[::step] if (rank := rank_of(k)))
        if step == 1 or not ranks:
            break
        best = min(ranks, key=ranks.__getitem__)
        numbers = range(max(numbers.start, best - step + 1), min(numbers.stop, best + step))
    if chain.watched:
        return list(ranks.values())
    # The middle one of those that make the same cut is furthest from the rows on both sides.
    cuts: dict[int, list[Rank]] = {}
    for _, rank in sorted(ranks.items()):
        cuts.setdefault(rank.n - rank.minus_p, []).append(rank)
    return [alike[len(alike) // 2] for alike in cuts.values()]
