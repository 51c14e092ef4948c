"""Learn-One-Rule: the textbook's general-to-specific beam search, in any `Language`.

The search starts from the most general rule. Each level adds one condition, in every possible way,
to each of the few best candidates of the level before. Besides `rule --beam` and sequential
covering, the exact searches use it to find a good rule to beat.

For example, with a beam of 1, level 1 scores every single condition and keeps `Humidity = Normal`.
Level 2 scores that together with each other condition, and keeps `Humidity = Normal AND Wind =
Weak`. This covers no row of another class, so no longer rule can beat it, and the search ends.

As in `measures.py`, a rule covers the weight p of its own class and n of the others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from itertools import islice
from typing import Any, Generic, NamedTuple

from pyconcept.search.language import Candidate, Language
from pyconcept.search.measures import foil_gain, in_rows, negative_entropy
from pyconcept.search.ranking import B, Goal, Ranking

# Candidates of each level that a ranking is offered for each of its places. There are several,
# since many cover the same rows. Raising it gives better rules to beat, more slowly.
OFFERS_PER_PLACE = 4


class Level(NamedTuple, Generic[B]):
    """The candidates that have one number of conditions."""

    candidates: list[Candidate[B]]  # best first
    beam: list[Candidate[B]]  # those that are refined further
    parents: dict[B, B]  # for each candidate's body, the body that it was refined from


class LearnOneRule(Generic[B]):
    """One search. Each candidate predicts whichever of the goals has most weight among its rows."""

    def __init__(
        self, language: Language[B, Any], goals: Sequence[Goal], min_coverage: int
    ) -> None:
        self.language, self.min_coverage = language, min_coverage
        self.goals = {goal.order: goal for goal in goals}
        self.rows = goals[0].right | goals[0].wrong
        self.best: Candidate[B] | None = None
        self._scorer, self._weight = goals[0].scorer, language.examples.weight

    def score(self, candidate: Candidate[B]) -> float:
        """Return a candidate's score, as it is shown."""
        scorer = self.goals[candidate.goal].scorer
        if scorer.by_entropy or scorer.by_gain:
            return -candidate.loss + 0.0  # adding 0.0 turns -0.0 into 0.0
        return float(scorer.exact(candidate.p, candidate.n))

    def levels(self, width: int, *, textbook: bool, to_the_end: bool = False) -> Iterator[Level[B]]:
        """Search with a beam of `width` candidates, yielding each level and updating `best`.

        The search stops when no longer rule can beat `best`, unless it is to go `to_the_end`. A
        `textbook` beam holds the best candidates. Otherwise it skips those that can't improve.
        """
        start = self.language.start
        first = self._candidate(None, start, self.language.covered(start) & self.rows)
        level = Level([first], [first], {}) if first else Level([], [], {})
        while level.candidates:
            self._update_best(level.candidates)
            yield level
            if not to_the_end and self._is_over(level):
                return
            found, parents = self._refined(level.beam)
            candidates = sorted(found)
            refinable = (one for one in candidates if self._is_refinable(one, textbook))
            level = Level(candidates, list(islice(refinable, width)), parents)

    def _refined(self, beam: Iterable[Candidate[B]]) -> tuple[Iterable[Candidate[B]], dict[B, B]]:
        """Return the next level, and the parent of each body in it.

        A body that two parents lead to counts once, at its best.
        """
        language = self.language
        found = dict[B, Candidate[B]]()
        parents = dict[B, B]()
        for parent in beam:
            language.effort.check()
            rows = language.covered(parent.body) & self.rows
            rank = partial(self._candidate, parent.body)
            for child in language.refinements(parent.body, rows, rank):
                if child.body not in found or child < found[child.body]:
                    found[child.body], parents[child.body] = child, parent.body
        return found.values(), parents

    def _candidate(self, parent: B | None, body: B, rows: int) -> Candidate[B] | None:
        """Return a body with its class and score, or None if it covers too little."""
        if self.min_coverage > 1 and rows.bit_count() < self.min_coverage:
            return None
        language, weight = self.language, self._weight
        p, minus_order = max((weight(rows & g.right), -g.order) for g in self.goals.values())
        if not p:
            return None
        goal = self.goals[-minus_order]
        n = weight(rows) - p
        invalid = False
        loss = -goal.scorer.rough(p, n)
        bindings = None
        if goal.scorer.by_entropy:
            counts = [weight(rows & inside) for inside in language.examples.classes.values()]
            # A rule must predict its commonest class. One that does not can't be the result, but
            # a refinement of it might be, so it stays in the beam and is ranked by its error rate.
            invalid = p < max(counts)
            loss = n / (p + n) if invalid else -negative_entropy(counts)
        elif goal.scorer.by_gain:
            before, bindings = language.bindings(body if parent is None else parent, body, goal)
            # FOIL's gain compares the positive and negative bindings before and after the step.
            # It is multiplied by the positive bindings that survive the step, which are `kept`.
            kept = in_rows(bindings.kept, goal.scorer.evidence.own)
            loss = -foil_gain(before[:2], bindings[:2], kept)
        size, order = language.size(body), language.order(body)
        return Candidate(invalid, loss, -p, size, goal.order, order, body, n, bindings)

    def _as_final_rule(self, one: Candidate[B]) -> tuple[Any, ...]:
        """Return the key by which candidates compete to be the result. The lowest wins.

        FOIL's gain scores a step and not a rule, so under it the most precise rule is the best.
        """
        loss = -one.p / (one.p + one.n) if self._scorer.by_gain else one.loss
        return loss, one.minus_p, one.size, one.goal, one.order

    def _update_best(self, candidates: Sequence[Candidate[B]]) -> None:
        """Make the best allowed candidate of a level `best`, if it beats the present one."""
        key = self._as_final_rule
        if self._scorer.by_gain:  # They come in order of gain, which does not rank finished rules.
            candidates = sorted(candidates, key=key)
        for one in candidates:
            if one.invalid or (self.best and key(one) >= key(self.best)):
                return
            if self.language.allows(one.body):
                self.best = one

    def _is_finished(self, one: Candidate[B]) -> bool:
        """Return whether a candidate is an allowed rule that no further condition can improve."""
        return not one.n and self._scorer.monotone and self.language.allows(one.body)

    def _is_refinable(self, one: Candidate[B], textbook: bool) -> bool:
        is_skipped = not textbook and self._is_finished(one)
        return not is_skipped and self.language.allows(one.body, exactly=False)

    def _is_over(self, level: Level[B]) -> bool:
        """Return whether no refinement of the beam can beat the best rule."""
        if self.best is None or not self._scorer.monotone:
            return False
        if self._scorer.by_gain:
            return any(map(self._is_finished, level.beam))
        to_beat = (self.best.loss, self.best.minus_p)
        return all(self._optimistic_bound(one.p) >= to_beat for one in level.beam)

    def _optimistic_bound(self, p: int) -> tuple[float, int]:
        """Return the loss and -p of a refinement that keeps its right rows and no wrong one."""
        if self._scorer.by_entropy:
            return 0.0, -p
        return -max(goal.scorer.rough(p, 0) for goal in self.goals.values()), -p


def seed(language: Language[B, Any], ranking: Ranking[B], goal: Goal, width: int) -> None:
    """Offer a ranking the best candidates of each level of one beam search."""
    search = LearnOneRule(language, [goal], ranking.min_coverage)
    for level in search.levels(width, textbook=False, to_the_end=ranking.takes_worse):
        scored = ((-goal.scorer.rough(one.p, one.n), one) for one in level.candidates)
        for _, one in nsmallest(width + OFFERS_PER_PLACE * ranking.top, scored):
            ranking.offer(goal, one.body)
            language.effort.check()
