"""Learn-One-Rule: the textbook's general-to-specific beam search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from itertools import islice
from typing import Any, Generic, NamedTuple

from pyconcept.search.language import Candidate, Language
from pyconcept.search.measures import Scorer, foil_gain, negative_entropy
from pyconcept.search.ranking import B, Goal, Ranking


class Level(NamedTuple, Generic[B]):
    """The candidates with one number of conditions."""

    candidates: list[Candidate[B]]  # best first
    beam: list[Candidate[B]]  # those that are refined further


class LearnOneRule(Generic[B]):
    """One search. A candidate predicts the most frequent of the goals' classes among its rows."""

    def __init__(self, language: Language[B, Any], goals: Sequence[Goal], least: int) -> None:
        self.language, self.min_coverage = language, least
        self.goals = {goal.order: goal for goal in goals}
        self.rows = goals[0].right | goals[0].wrong
        self._scorer, self._weight = goals[0].scorer, language.examples.weight
        self.best: Candidate[B] | None = None
        self._bar: tuple[Any, ...] = ()

    def score(self, candidate: Candidate[B]) -> float:
        scorer = self.goals[candidate.goal].scorer
        if scorer.by_entropy or scorer.by_gain:
            return -candidate.loss + 0.0
        return float(scorer.exact(candidate.p, candidate.n))

    def levels(
        self, width: int, *, textbook: bool, to_the_end: bool = False, start: B | None = None
    ) -> Iterator[Level[B]]:
        """Search, keeping `best` up to date, until no later level can beat it.

        The textbook's beam holds the best candidates; otherwise only those that can improve.
        """
        language = self.language
        start = language.start if start is None else start
        first = self._rank(None, start, language.covered(start) & self.rows)
        level = Level([first], [first]) if first else Level([], [])
        while level.candidates:
            self._consider(level.candidates)
            yield level
            if not to_the_end and self._is_over(level):
                return
            candidates = sorted(self._refined(level.beam))
            hopeful = (one for one in candidates if self._is_open(one, textbook))
            level = Level(candidates, list(islice(hopeful, width)))

    def _refined(self, beam: Iterable[Candidate[B]]) -> Iterable[Candidate[B]]:
        """The next level. A body that two parents lead to counts once, at its best."""
        language, found = self.language, dict[B, Candidate[B]]()
        for parent in beam:
            language.effort.check()
            rows, rank = language.covered(parent.body) & self.rows, partial(self._rank, parent.body)
            for child in language.refinements(parent.body, rows, rank):
                found[child.body] = min(child, found.get(child.body, child))
        return found.values()

    def _rank(self, parent: B | None, body: B, rows: int) -> Candidate[B] | None:
        if rows.bit_count() < self.min_coverage:
            return None
        language, weight = self.language, self._weight
        p, earliest = max((weight(rows & goal.right), -goal.order) for goal in self.goals.values())
        if not p:
            return None
        goal, n = self.goals[-earliest], weight(rows) - p
        invalid, loss, bindings = False, -goal.scorer.rough(p, n), None
        if goal.scorer.by_entropy:
            counts = [weight(rows & inside) for inside in language.examples.classes.values()]
            invalid = p < max(counts)
            loss = n / (p + n) if invalid else -negative_entropy(counts)
        elif goal.scorer.by_gain:
            before, bindings = language.bindings(body if parent is None else parent, body, goal)
            kept = bindings.kept / float(goal.scorer.evidence.own)
            loss = -foil_gain(before[:2], bindings[:2], kept)
        size, order = language.size(body), language.order(body)
        return Candidate(invalid, loss, -p, size, goal.order, order, body, n, bindings)

    def _standing(self, one: Candidate[B]) -> tuple[Any, ...]:
        """A gain scores a step and not a rule, so under it the most precise rule is the best."""
        return (False, -one.p / (one.p + one.n), *one[2:6]) if self._scorer.by_gain else one[:6]

    def _consider(self, candidates: Sequence[Candidate[B]]) -> None:
        for one in sorted(candidates, key=self._standing) if self._scorer.by_gain else candidates:
            if one.invalid or (self.best and self._standing(one) >= self._bar):
                return
            if self.language.allows(one.body):
                self.best, self._bar = one, self._standing(one)

    def _is_finished(self, one: Candidate[B]) -> bool:
        return not one.n and self._scorer.monotone and self.language.allows(one.body)

    def _is_open(self, one: Candidate[B], textbook: bool) -> bool:
        finished = not textbook and self._is_finished(one)
        return not finished and self.language.allows(one.body, exactly=False)

    def _is_over(self, level: Level[B]) -> bool:
        if self.best is None or not self._scorer.monotone:
            return False
        if self._scorer.by_gain:
            return any(map(self._is_finished, level.beam))
        return not any(self._hope(one.p) < self._bar[1:3] for one in level.beam)

    def _hope(self, p: int) -> tuple[float, int]:
        """How a refinement would stand that loses only the wrong rows."""
        scores = (goal.scorer.rough(p, 0) for goal in self.goals.values())
        return 0.0 if self._scorer.by_entropy else -max(scores), -p


def seed(
    language: Language[B, Any],
    ranking: Ranking[B],
    goal: Goal,
    width: int,
    start: B | None = None,
    guide: Scorer | None = None,
) -> None:
    """Offer a ranking what one beam meets. The goal's measure steers, unless another guides it."""
    steered = goal._replace(scorer=guide or goal.scorer)
    search = LearnOneRule(language, [steered], ranking.min_coverage)
    for level in search.levels(width, textbook=False, to_the_end=ranking.takes_worse, start=start):
        scored = ((-goal.scorer.rough(one.p, one.n), one) for one in level.candidates)
        for _, one in nsmallest(width + 4 * ranking.top, scored):
            ranking.offer(goal, one.body)
