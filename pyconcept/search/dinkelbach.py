"""Ask clingo for the best rule of a class, by Dinkelbach's method for maximising a ratio.

clingo optimises sums, but a measure is a ratio. However, "the score is at least that of the best
rule so far" is a linear inequality. Say that a rule covers p rows of its class and n others, and
that the best precision so far is 3/4. Then p / (p + n) >= 3/4 is the same as p - 3n >= 0.

The left side of that inequality is called the *gain*, and `best_rule.lp` maximises it. If the
answer is a better rule, that becomes the rule to beat, and the question is asked again. When the
highest gain is that of a tie, the rule is proved the best.

clingo's integers have 32 bits. Larger weights are rounded in the favour of each rule, so no better
rule is lost. A rule that only seems better is found out when it is scored exactly, and is ruled out
in the next question.

`Proof.settle` is that loop. `Proof.confirm` uses the same program to check rules that Python found.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import gcd
from typing import Generic

from pyconcept.core.effort import Effort
from pyconcept.search.language import Encoding
from pyconcept.search.measures import Inequality
from pyconcept.search.ranking import B, Goal, Ranked, Ranking, weight_needed
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer


class Proof(Generic[B]):
    """The questions to `best_rule.lp` about one class, and the bodies of an `Encoding`.

    `is_edited` says that the programs are a researcher's own, whose objective may differ.
    """

    def __init__(
        self, goal: Goal, encoding: Encoding[B], ranking: Ranking[B], *, is_edited: bool = False
    ) -> None:
        self.goal = goal
        self.encoding = encoding
        self.ranking = ranking
        self._is_edited = is_edited
        self._right, self._wrong = self._weights(goal.right), self._weights(goal.wrong)
        self._examples = list(self._right | self._wrong)
        # Weights are divided by this for clingo. Only if it is 1 are the coverage counts exact.
        self._divisor = _divisor(goal.scorer.P + goal.scorer.N)

    def _weights(self, rows: int) -> Counter[int]:
        """Return the weight of the given rows that each of the encoding's examples stands for."""
        weights: Counter[int] = Counter()
        # A stratum is a set of rows with a weight that each of them has. Unweighted rows weigh 1.
        for weight, stratum in self.ranking.language.examples.strata or [(1, rows)]:
            counts = self.encoding.tally(rows & stratum)
            weights.update({example: weight * count for example, count in counts.items()})
        return weights

    def settle(self, place: int, effort: Effort, conflicts: int | None) -> bool:
        """Find the class's best rule for one place of the ranking, and return whether it is proved.

        Place 0 is the best rule, place 1 the second best, and so on. The places before this one
        must be settled already. `conflicts` limits each of clingo's searches.
        """
        ranking = self.ranking
        goal = self.goal
        weight = self.ranking.language.examples.weight
        beaten: list[tuple[int, int]] = []  # the p and n of the answers so far
        seen: list[int] = []  # their rows instead, if clingo does not have the exact weights
        while True:
            to_beat = ranking.best[place] if place < len(ranking.best) else None
            taken = [rule.rows for rule in ranking.best[:place]]
            question, is_exact = self.question(to_beat, [*taken, *seen], beaten)
            answers: list[Answer] = []
            try:
                proved = question.ground(effort).optimum((), conflicts, answers.append).proved
            finally:  # a search that is stopped still gives its best answer
                if answers:
                    ranking.offer(goal, self.encoding.body(answers[-1]))
            if not proved or not answers:
                return proved
            body = self.encoding.body(answers[-1])
            found = ranking.judge(goal, body)
            rows = ranking.language.covered(body)
            if is_exact and to_beat and found and found.score == to_beat.score:
                return True  # the highest gain is that of a tie
            took_the_place = found != to_beat and found in ranking.best[place : place + 1]
            if took_the_place and self._is_edited:
                continue  # an edited objective may prefer this rule when it is the one to beat, too
            counts = (weight(rows & goal.right), weight(rows & goal.wrong))
            if counts in beaten or rows in seen:
                return True  # edited programs may repeat an answer, if they have no other
            if self._divisor == 1:
                beaten.append(counts)
            else:
                seen.append(rows)

    def confirm(self, rules: Sequence[Ranked[B]], effort: Effort, proved: bool) -> None:
        """Raise `Rejected` unless the programs allow each rule, and give it the same rows.

        Proved rules must also reach the score of the last of them.
        """
        question, _ = self.question(rules[-1] if proved else None, any_gain=not proved)
        solver = replace(question, options=["--opt-mode=ignore"]).ground(effort)
        for rule in rules:
            covered = self.encoding.tally(rule.rows)
            rows = [(("covered", k), k in covered) for k in self._examples]
            if solver.first([*self.encoding.stating(rule.body), *rows]) is None:
                raise question.rejection("a rule")

    def question(
        self,
        to_beat: Ranked[B] | None,
        taken: Sequence[int] = (),
        beaten: Sequence[tuple[int, int]] = (),
        any_gain: bool = False,
    ) -> tuple[Question, bool]:
        """Return the question for a rule that reaches `to_beat`, and whether its numbers are exact.

        The rule must not cover just the rows of a set in `taken`, and must get more right or less
        wrong than each pair in `beaten`. With `any_gain`, it need not predict its majority class.
        """
        goal, tally = self.goal, self.encoding.tally
        is_linear = to_beat is not None and goal.scorer.ratio is not None
        if to_beat and goal.scorer.ratio:
            test = goal.scorer.ratio.at_least(to_beat.score)
        else:  # there is no inequality to go by, so any rule will do
            test = Inequality(1, 1, 0 if goal.majority and not any_gain else -goal.scorer.N)
        gains, least_gain, are_gains_exact = self._gains(test)
        text = (
            facts("right", _rounded_up(self._right, self._divisor).items())
            + facts("wrong", _rounded_up(self._wrong, self._divisor).items())
            + facts("gain", gains.items())
            + facts("bar", [least_gain])
            + facts("min_right", [_ceil_div(weight_needed(goal, to_beat), self._divisor)])
            + facts("beaten", beaten)
            + facts("taken", range(len(taken)))
            + facts("taken_covers", ((n, k) for n, rows in enumerate(taken) for k in tally(rows)))
            + self._facts_about_rows()
        )
        base = self.encoding.question
        question = replace(base, programs=[*base.programs, "best_rule"], facts=base.facts + text)
        return question, is_linear and are_gains_exact and self._divisor == 1

    def _gains(self, test: Inequality) -> tuple[dict[int, int], int, bool]:
        """Return the examples' gains and the least sum, in 32 bits, and whether they are exact."""
        common = gcd(test.reward, test.penalty) or 1
        reward, penalty = test.reward // common, test.penalty // common
        gains = {k: reward * self._right[k] - penalty * self._wrong[k] for k in self._examples}
        most = sum(map(abs, gains.values()))
        least = max(-most, min(_ceil_div(test.least, common), most + 1))
        divisor = _divisor(most)
        return _rounded_up(gains, divisor), _ceil_div(least, divisor), divisor == 1

    def _facts_about_rows(self) -> str:
        """Return the facts for the least coverage and for distinct rules, which ignore weights."""
        ranking = self.ranking
        tally = self.encoding.tally
        text = ""
        if ranking.min_coverage > 1 or ranking.earlier:
            text += facts("rows", tally(self.goal.right | self.goal.wrong).items())
        for number, shared in enumerate(map(tally, ranking.earlier)):
            text += facts("earlier", [(number, sum(shared.values()))])
            text += facts("shares", ((number, k, rows) for k, rows in shared.items()))
        if ranking.min_coverage > 1:
            text += facts("min_coverage", [min(ranking.min_coverage, INT_MAX)])
        return text


def _divisor(total: int) -> int:
    """Return what to divide numbers by, so that a sum of up to `total` fits clingo's integers."""
    return 1 if total <= INT_MAX // 2 else total // (INT_MAX // 4) + 1


def _rounded_up(numbers: Mapping[int, int], divisor: int) -> dict[int, int]:
    return {key: _ceil_div(number, divisor) for key, number in numbers.items()}


def _ceil_div(number: int, divisor: int) -> int:
    """Divide and round up. Floats would lose digits of large weights."""
    return -(-number // divisor)
