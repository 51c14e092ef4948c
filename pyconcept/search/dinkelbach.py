"""The question that clingo decides: which is the best rule for a class, from a bar up?

A ratio is linear only against a bar, so the bar rises to each answer's score until none beats it.
That is Dinkelbach's method.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd
from typing import Generic

from pyconcept.core.effort import Effort
from pyconcept.search.language import Encoding
from pyconcept.search.ranking import B, Goal, Ranked, Ranking, weight_needed
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer


class Proof(Generic[B]):
    """`best_rule.lp` for one class, over some encoded bodies."""

    def __init__(self, goal: Goal, encoding: Encoding[B], ranking: Ranking[B]) -> None:
        self.goal, self.encoding, self.ranking = goal, encoding, ranking
        self._right, self._wrong = self._weights(goal.right), self._weights(goal.wrong)

    def _weights(self, rows: int) -> Counter[int]:
        """The weight that each example stands for among some rows."""
        weights: Counter[int] = Counter()
        for each, inside in self.ranking.language.examples.strata or [(1, rows)]:
            weights.update({k: each * n for k, n in self.encoding.tally(rows & inside).items()})
        return weights

    def settle(self, place: int, effort: Effort, conflicts: int | None) -> bool:
        """Make the ranking's rule at `place` the best that this class offers; say if proved."""
        ranking, goal, weight = self.ranking, self.goal, self.ranking.language.examples.weight
        beaten: list[tuple[int, int]] = []
        while True:
            bar = ranking.best[place] if place < len(ranking.best) else None
            question, exact = self.question(bar, ranking.best[:place], beaten)
            answers: list[Answer] = []
            try:
                proved = question.ground(effort).optimum((), conflicts, answers.append).proved
            finally:
                for answer in answers[-1:]:
                    ranking.offer(goal, self.encoding.body(answer))
            if not proved or not answers:
                return proved
            body = self.encoding.body(answers[-1])
            found, rows = ranking.judge(goal, body), ranking.language.covered(body)
            if exact and bar and found and found.score == bar.score:
                return True  # the highest gain is that of a tie
            has_risen = found != bar and found in ranking.best[place : place + 1]
            if has_risen and not question.strategy.is_shipped:
                continue  # an edited objective may prefer this rule at its own bar too
            if (record := (weight(rows & goal.right), weight(rows & goal.wrong))) in beaten:
                return True  # edited programs may give a beaten record again, as their last word
            beaten.append(record)

    def confirm(self, rules: Sequence[Ranked[B]], effort: Effort, proved: bool) -> None:
        """Raise `Rejected` unless the programs allow each rule, and give it the same rows."""
        question, _ = self.question(rules[-1] if proved else None, any_gain=not proved)
        solver = replace(question, options=["--opt-mode=ignore"]).ground(effort)
        for rule in rules:
            covered = self.encoding.tally(rule.rows)
            rows = [(("covered", k), k in covered) for k in self._right + self._wrong]
            if solver.first([*self.encoding.stating(rule.body), *rows]) is None:
                raise question.rejection("a rule")

    def question(
        self,
        bar: Ranked[B] | None,
        taken: Sequence[Ranked[B]] = (),
        beaten: Sequence[tuple[int, int]] = (),
        any_gain: bool = False,
    ) -> tuple[Question, bool]:
        """The question, and whether its weights are exact."""
        goal, right, wrong, tally = self.goal, self._right, self._wrong, self.encoding.tally
        (x, y, z), exact = (1, 1, -goal.scorer.N), False  # with no line to go by, any rule will do
        if bar and goal.scorer.ratio:
            line = goal.scorer.ratio.at_least(Fraction(bar.score))
            (x, y, z), exact = _fitted(*line, goal.scorer.P, goal.scorer.N)
        elif goal.majority and not any_gain:
            z = 0
        text = (
            facts("right", right.items())
            + facts("wrong", wrong.items())
            + facts("gain", ((k, x * right[k] - y * wrong[k]) for k in right + wrong))
            + facts("bar", [z])
            + facts("min_right", [weight_needed(goal, bar)])
            + facts("beaten", beaten)
            + facts("taken", range(len(taken)))
            + facts("taken_covers", ((n, k) for n, r in enumerate(taken) for k in tally(r.rows)))
        )
        least, earlier = self.ranking.min_coverage, list(map(tally, self.ranking.earlier))
        if least > 1 or earlier:
            text += facts("rows", tally(goal.right | goal.wrong).items())
        for number, shared in enumerate(earlier):
            text += facts("earlier", [(number, sum(shared.values()))])
            text += facts("shares", ((number, k, rows) for k, rows in shared.items()))
        if least > 1:
            text += facts("min_coverage", [min(least, INT_MAX)])
        base = self.encoding.question
        return replace(base, programs=[*base.programs, "best_rule"], facts=base.facts + text), exact


def _fitted(x: int, y: int, z: int, P: int, N: int) -> tuple[tuple[int, int, int], bool]:
    """x·p - y·n >= z within clingo's 32 bits. Any rounding is in the rule's favour."""
    common = gcd(x, y) or 1
    x, y, z = x // common, y // common, -(-z // common)
    total = abs(x) * P + abs(y) * N
    z = max(-total, min(z, total + 1))
    if total <= INT_MAX // 2:
        return (x, y, z), True
    scale = total // (INT_MAX // 4) + 1
    return (-(-x // scale), y // scale, z // scale), False
