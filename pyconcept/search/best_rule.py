"""Find one rule in any language: by Learn-One-Rule, or the best of all with a proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, product, starmap
from typing import Generic

from pyconcept.core.claim import ANY_LENGTH, Claim
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.finding import Finding
from pyconcept.core.result import R, RuleResult, Scored
from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, LimitError, NoAnswerError
from pyconcept.search.dinkelbach import Proof
from pyconcept.search.distinct import DistinctRules
from pyconcept.search.language import Candidate, Language
from pyconcept.search.learn_one_rule import LearnOneRule, seed
from pyconcept.search.measures import Evidence, Measure, Scorer, negative_entropy
from pyconcept.search.ranking import B, Goal, Ranked, Ranking, is_near_copy

_WIDE_BEAM = 32  # candidates a level, for a measure that can't be bounded
_COMPARED = 50  # rules at the head of a list, in looking for near copies
_LOWER = "A lower --max-conditions makes a proof shorter."
_BEAM = 5  # candidates kept at each level, unless the user says otherwise
_CONFLICTS = 2_000_000  # of one question to edited programs


class RuleSearch(Generic[B, R]):
    """The searches for one language and one measure. They can run on any of its examples.

    `starts` finds bodies by other means, for the exact search to beat.
    """

    def __init__(
        self,
        language: Language[B, R],
        measure: str | Measure = "laplace",
        m: float = 2,
        min_coverage: int = 1,
        starts: Callable[[], Sequence[B]] = tuple,
    ) -> None:
        self.language, self.measure, self.m, self.min_coverage = language, measure, m, min_coverage
        self.scorer = Scorer(measure, 1, 1, m=m)  # what does not depend on the class
        self._starts = starts
        self._is_linear = not self.scorer.by_entropy or len(language.examples.classes) < 3

    def goals(self, rows: int | None = None, labels: Sequence[str] | None = None) -> list[Goal]:
        """One for each of some classes that some rows have; by default, all of both."""
        examples, goals = self.language.examples, []
        rows = examples.everyone if rows is None else rows
        each = sum(map(examples.unit_of, examples.classes))
        for order, (label, inside) in enumerate(examples.classes.items()):
            if label in (labels or self.language.labels) and (right := rows & inside):
                P, N = examples.weight(right), examples.weight(rows ^ right)
                evidence = Evidence(examples.unit_of(label), each, examples.unit)
                scorer = Scorer(self.measure, P, N, self.m, evidence)
                goals.append(Goal(order, label, right, rows ^ right, scorer, scorer.by_entropy))
        if not goals:
            raise NoAnswerError("there is no example of a class to predict", "Add some examples.")
        return goals

    def beam(self, goals: Sequence[Goal], k: int | None, trace: bool = False) -> RuleResult[R]:
        """Learn-One-Rule with a beam of `k` candidates."""
        k = k or _BEAM
        self._need_shortcuts("a beam search")
        search = LearnOneRule(self.language, goals, self.min_coverage)
        levels: list[list[Scored[R]]] = []
        how = f"Found by Learn-One-Rule with a beam of {k}; not proved"
        claim = Claim(limits=self._limits(goals), otherwise=how)

        def scored(one: Candidate[B], kept: bool = False) -> Scored[R]:
            rule = self._rule(search.goals[one.goal], one.body)
            return Scored(rule, search.score(one), kept, one.bindings)

        def result() -> RuleResult[R] | None:
            if (best := search.best) is None:
                return None
            chosen = [(search.goals[best.goal], best.body)]
            return self._result([scored(best)], chosen, goals, claim, levels)

        with keeping(result):
            for candidates, beam in search.levels(k, textbook=True):
                if trace:
                    levels.append([scored(c, c in beam) for c in candidates if not c.invalid])
        return result() or self._nothing(goals, proved=False)

    def best(self, goals: Sequence[Goal], top: int = 1, distinct: bool = False) -> RuleResult[R]:
        """The `top` best rules, proved unless the effort runs out."""
        ranking, proved = Ranking(self.language, top, self.min_coverage), False
        apart = DistinctRules(self.language, goals, top, self.min_coverage)
        distinct, advice = distinct and top > 1, f"For a proof, try a longer --time-limit. {_LOWER}"

        def rankings() -> list[Ranking[B]]:
            return apart.rankings() if distinct else [ranking] if ranking.best else []

        def result() -> RuleResult[R] | None:
            if not (places := rankings()):
                return None
            for place in places:
                self._confirm(place, proved)
            best = [rule for place in places for rule in place.best]
            ranked = [Scored(self._rule(r.goal, r.body), self._score(r)) for r in best]
            claim = self._claim(goals, proved, ranking.depth, advice)
            claim = _of_distinct(claim, apart.proved) if distinct else claim
            found = self._result(ranked, [(rule.goal, rule.body) for rule in best], goals, claim)
            pairs = () if distinct else combinations((rule.rows for rule in best[:_COMPARED]), 2)
            return replace(found, distinct=distinct, near_copies=any(starmap(is_near_copy, pairs)))

        with keeping(result, lambda: bool(rankings())):
            try:
                for goal, body in product(goals, () if self.scorer.by_gain else self._starts()):
                    (apart.meet if distinct else ranking.offer)(goal, body)
                can_prove = self.scorer.monotone and self._is_linear
                proved = apart.run(self.rank, can_prove) if distinct else self.rank(goals, ranking)
            except LimitError as limit:
                advice = f"There is no proof, because {limit.cause}. {limit.mend} {_LOWER}"
                raise
        return result() or self._nothing(goals, proved)

    def rank(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """Fill the ranking, and say whether it is proved."""
        if self.scorer.by_gain:
            raise InputError("FOIL's gain scores a step, not a rule", "Use it with --beam K.")
        if not (self.scorer.monotone and self._is_linear):
            self._need_shortcuts("this measure")
        if not self.scorer.monotone:
            for goal in goals:
                seed(self.language, ranking, goal, _WIDE_BEAM)
            return False
        if not self.language.strategy.is_shipped:
            return self._rank_by_programs(goals, ranking)
        proved = self.language.branch_and_bound(goals, ranking)
        if self._is_linear or (proved and ranking.bar and ranking.bar.n == 0):
            return proved
        self._rank_by_entropy(goals, ranking)
        return False

    def _rank_by_programs(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """With no shortcut: every body goes to the programs, and they decide."""
        effort = self.language.effort
        for depth, encoding in self.language.encodings():
            proofs = [Proof(goal, encoding, ranking) for goal in goals]
            for place in range(ranking.top):
                if place > len(ranking.best):
                    break
                if not all(p.settle(place, effort, effort.steps(_CONFLICTS)) for p in proofs):
                    return False
            ranking.depth = depth
        return True

    def _rank_by_entropy(self, goals: Sequence[Goal], ranking: Ranking[B]) -> None:
        """Entropy over three or more classes is not linear, so a beam looks for impure rules."""
        search = LearnOneRule(self.language, goals, self.min_coverage)
        met, ranking.depth = [(rule.goal, rule.body) for rule in ranking.best], 0
        try:
            for level in search.levels(_WIDE_BEAM, textbook=False, to_the_end=ranking.top > 1):
                valid = [one for one in level.candidates if not one.invalid]
                met += [(search.goals[one.goal], one.body) for one in valid[: 4 * ranking.top]]
        finally:
            judged = (ranking.judge(goal._replace(majority=False), body) for goal, body in met)
            rules = [r._replace(key=(-self._score(r), *r.key[1:])) for r in judged if r]
            distinct: dict[int, Ranked[B]] = {}
            for rule in sorted(rules, key=lambda rule: rule.key):
                has_room = len(distinct) < ranking.top and ranking.is_distinct(rule.rows)
                if has_room and self.language.allows(rule.body):
                    distinct.setdefault(rule.rows, rule)
            ranking.best = list(distinct.values())

    def _confirm(self, ranking: Ranking[B], proved: bool) -> None:
        """Put what Python found to the shipped programs. Edited ones gave the rules themselves."""
        orders = {rule.goal.order for rule in ranking.best if self.language.strategy.is_shipped}
        for order in sorted(orders):
            rules = [rule for rule in ranking.best if rule.goal.order == order]
            encoding = self.language.encoding([rule.body for rule in rules])
            Proof(rules[0].goal, encoding, ranking).confirm(rules, Effort(), proved)

    def _need_shortcuts(self, what: str) -> None:
        if not self.language.strategy.is_shipped:
            raise InputError(f"no program defines {what}, so --asp can't apply", "Leave out one.")

    def _rule(self, goal: Goal, body: B) -> R:
        rows = self.language.covered(body)
        record = (rows & goal.right).bit_count(), (rows & goal.wrong).bit_count()
        return self.language.rule(body, goal.label, *record)

    def _score(self, rule: Ranked[B]) -> float:
        if not self.scorer.by_entropy:
            return float(rule.score)
        examples = self.language.examples
        return negative_entropy([examples.weight(rule.rows & c) for c in examples.classes.values()])

    def _result(
        self,
        ranked: Sequence[Scored[R]],
        chosen: Sequence[tuple[Goal, B]],
        goals: Sequence[Goal],
        claim: Claim,
        levels: Sequence[Sequence[Scored[R]]] = (),
    ) -> RuleResult[R]:
        context = self.language.context([scored.rule for scored in ranked])
        trace, bodies = tuple(map(tuple, levels)), tuple(body for _, body in chosen)
        findings = tuple(self._finding(goal, body, len(goals)) for goal, body in chosen)
        return RuleResult(tuple(ranked), self.scorer.name, claim, context, bodies, trace, findings)

    def _finding(self, goal: Goal, body: B, classes: int) -> Finding:
        rows = self.language.covered(body)
        sets = (rows & goal.right, rows & goal.wrong, goal.right, goal.wrong)
        p, n, P, N = (some.bit_count() for some in sets)
        return Finding(p, n, P, N, classes * self.language.rivals(body))

    def _limits(self, goals: Sequence[Goal]) -> tuple[str, ...]:
        limits = [*self.language.limits(), *self.language.examples.limits]
        if len(goals) < len(self.language.labels):
            limits.append(f"for {show(goals[0].label)}")
        if self.min_coverage > 1:
            limits.append(f"covering at least {counted(self.min_coverage, 'example')}")
        return (*limits, *self.language.strategy.limits)

    def _claim(self, goals: Sequence[Goal], proved: bool, depth: int, advice: str) -> Claim:
        limits, otherwise = self._limits(goals), "The best found; not proved"
        if depth:
            otherwise += f", but no rule of up to {counted(depth, 'condition')} is better"
            others = "; ".join(limit for limit in limits if limit != ANY_LENGTH)
            otherwise += f" (among those {others})" if others else ""
        if not self._is_linear:
            advice = "With three or more classes, entropy can be proved only of pure rules."
        elif not self.scorer.monotone:
            advice = "A measure of your own is proved only if it is declared monotone."
        return Claim("optimal among all rules", limits, proved, otherwise, advice, depth)

    def _nothing(self, goals: Sequence[Goal], proved: bool) -> RuleResult[R]:
        verb = "is" if proved else "was found that is"
        raise NoAnswerError(
            f"no rule {verb} within the limits ({'; '.join(self._limits(goals))})",
            "Loosen --min-coverage, --max-conditions, the bias or the extension.",
        )


def _of_distinct(claim: Claim, proved: int) -> Claim:
    """`proved` is the number of places that are."""
    limit = "each sharing at most half of its rows with any above it"
    otherwise = claim.otherwise + (f" beyond rule {proved}" if proved else "")
    return replace(claim, limits=(*claim.limits, limit), otherwise=otherwise)
