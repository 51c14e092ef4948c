"""The searches for single rules, in any `Language`: the best rules with a proof, or Learn-One-Rule.

`api.best_rule` and `api.learn_one_rule` come here. The best rules are found by the language's own
branch and bound, and are then put to `best_rule.lp`, which must accept each with its rows. If a
researcher has edited the programs, clingo finds the rules by itself (`dinkelbach.py`). Either way,
the result carries a `Claim` that says what was proved.

A *body* is the IF part of a rule, and a *goal* is one class to predict. A set of rows is an integer
with one bit for each row. `RuleSearch.best` has these steps:

- It makes an empty `Ranking` (`ranking.py`), which keeps the best rules that it is offered.
- `rank` fills the ranking, by the search that suits the measure.
- `_confirmed` has clingo check each rule, and `_claim` words what was proved.

| Measure                        | Search                                 | Can it be proved?      |
|--------------------------------|----------------------------------------|------------------------|
| a built-in one, such as `f1`   | branch and bound                       | yes                    |
| `entropy`, two classes         | branch and bound, by precision         | yes                    |
| `entropy`, more classes        | the same, and then a wide beam search  | if every rule is pure  |
| the user's, declared monotone  | branch and bound                       | yes                    |
| any other of the user's        | a wide beam search                     | no                     |
| `foil`                         | only `RuleSearch.beam`                 | no                     |

A *monotone* measure never falls when a rule covers more rows of its class (p), or fewer others (n).
Branch and bound needs that, in order to bound the scores of a rule's refinements.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product, starmap
from typing import Generic

from pyconcept.core.claim import ANY_LENGTH, Claim
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.finding import Finding
from pyconcept.core.result import R, RuleResult, Scored
from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, LimitError, NoAnswerError, option
from pyconcept.search.dinkelbach import Proof
from pyconcept.search.distinct import DistinctRules, reserving
from pyconcept.search.language import Candidate, Language
from pyconcept.search.learn_one_rule import OFFERS_PER_PLACE, LearnOneRule, seed
from pyconcept.search.measures import Evidence, Measure, Scorer, negative_entropy
from pyconcept.search.ranking import BY_KEY, B, Goal, Ranked, Ranking, is_near_copy
from pyconcept.solver.shortcuts import RULE_RANKING

# Learn-One-Rule keeps so many candidates at each level, unless the user says otherwise.
_DEFAULT_BEAM = 5
# It keeps so many for a measure that can't be bounded. More finds better rules, and is slower.
_WIDE_BEAM = 32
# One search by edited programs may take so many conflicts. Raising it proves more.
_CONFLICTS = 2_000_000
# Near copies are looked for among so many of the first rules. The work grows as its square.
_COMPARED = 50
# So many rules are confirmed in one grounding. A time limit is checked only between groundings.
_CONFIRMED_TOGETHER = 32
# So much of a time limit is set aside to confirm and describe each rule that was asked for.
_SECONDS_PER_RULE = 0.003
# The weight of Laplace's imagined rows is rounded to a fraction with at most this denominator.
# Only hundreds of weighted classes reach it.
_MAX_DENOMINATOR = 2**256
# A claim puts limits of up to so many characters in brackets. Longer ones get lines of their own.
_LONGEST_ASIDE = 60


class RuleSearch(Generic[B, R]):
    """The searches for one language and one measure. They can run on any subset of its examples.

    `starts` gives bodies that were found by other means, for the exact search to beat.
    """

    def __init__(
        self,
        language: Language[B, R],
        measure: str | Measure = "laplace",
        m: float = 2,
        min_coverage: int = 1,
        starts: Callable[[], Sequence[B]] = tuple,
    ) -> None:
        self.language = language
        self.measure = measure
        self.m = m
        self.min_coverage = min_coverage
        # Each goal has its own scorer. This one is only asked about the measure itself, such as its
        # name, so the class sizes P and N are placeholders.
        self.scorer = Scorer(measure, P=1, N=1, m=m)
        self._starts = starts
        # Entropy over three or more classes depends on more than p and n.
        self._scores_by_p_and_n = not self.scorer.by_entropy or len(language.examples.classes) < 3
        self._can_prove = self.scorer.monotone and self._scores_by_p_and_n
        # If the ASP programs are edited, Python's searches may be wrong, so clingo does the search.
        self._by_programs = not all(
            map(language.strategy.allows, (language.shortcut, RULE_RANKING))
        )

    def goals(self, rows: int | None = None, labels: Sequence[str] | None = None) -> list[Goal]:
        """Return a goal for each of `labels` that occurs among `rows`. Both default to all."""
        examples, goals = self.language.examples, []
        rows = examples.everyone if rows is None else rows
        # Laplace's estimate imagines one extra row of each class. This is their total weight.
        one_of_each = sum(map(examples.unit_of, examples.classes))
        if not isinstance(one_of_each, int):
            one_of_each = one_of_each.limit_denominator(_MAX_DENOMINATOR)
        for order, (label, inside) in enumerate(examples.classes.items()):
            if label in (labels or self.language.labels) and (right := rows & inside):
                P = examples.weight(right)
                N = examples.weight(rows ^ right)
                evidence = Evidence(examples.unit_of(label), one_of_each, examples.unit)
                scorer = Scorer(self.measure, P, N, self.m, evidence)
                # Entropy is as good for a rule that is always wrong as for one that is always
                # right, so with it a rule must predict the majority of its rows.
                wrong = rows ^ right
                goals.append(Goal(order, label, right, wrong, scorer, majority=scorer.by_entropy))
        if not goals:
            raise NoAnswerError("there is no example of a class to predict", "Add some examples.")
        return goals

    # Learn-One-Rule

    def beam(self, goals: Sequence[Goal], k: int | None, trace: bool = False) -> RuleResult[R]:
        """Return the rule that Learn-One-Rule finds with a beam of `k` candidates."""
        k = k or _DEFAULT_BEAM
        self._refuse_edited_programs("a beam search")
        search = LearnOneRule(self.language, goals, self.min_coverage)
        levels: list[tuple[Scored[R], ...]] = []
        how = f"Found by Learn-One-Rule with a beam of {k}; not proved"
        claim = Claim(limits=self._limits(goals), otherwise=how)

        def scored(one: Candidate[B], kept: bool = False, parent: int | None = None) -> Scored[R]:
            rule = self._rule(search.goals[one.goal], one.body)
            return Scored(rule, search.score(one), kept, one.bindings, parent)

        def result() -> RuleResult[R] | None:
            if (best := search.best) is None:
                return None
            finding = self._finding(search.goals[best.goal], best.body, goals)
            found = self._result([scored(best)], [best.body], [finding], claim)
            return replace(found, levels=tuple(levels))

        # If the budget runs out once there is a result, `keeping` ends the block with no error.
        with keeping(result):
            positions: dict[B | None, int] = {}  # Each body of the level before has its index here.
            for candidates, beam, parents in search.levels(k, textbook=True):
                if trace:
                    shown = [c for c in candidates if not c.invalid]
                    above = (positions.get(parents.get(c.body)) for c in shown)
                    levels.append(tuple(map(scored, shown, (c in beam for c in shown), above)))
                    positions = {c.body: position for position, c in enumerate(shown)}
        return result() or self._nothing_found(goals, proved=False)

    # The best rules

    def best(self, goals: Sequence[Goal], top: int = 1, distinct: bool = False) -> RuleResult[R]:
        """Return the `top` best rules, which are proved unless the effort runs out.

        With `distinct`, no rule may share most of its rows with a better one. Each rule then has a
        search and a ranking of its own (see `distinct.py`).
        """
        language = self.language
        distinct = distinct and top > 1
        proved = False
        ranking = Ranking(language, top, self.min_coverage)
        distinct_rules = DistinctRules(
            language, goals, top, self.min_coverage, by_programs=self._by_programs
        )
        shorter = f"A lower {option('max_conditions')} makes a proof shorter."
        advice = f"For a proof, try a longer {option('time_limit')}. {shorter}"

        def found() -> Iterator[tuple[Ranking[B], Ranked[B]]]:
            """Return the rules so far, best first, each with the ranking that holds it."""
            rankings = distinct_rules.places() if distinct else [ranking]
            return ((holder, rule) for holder in rankings for rule in holder.best)

        def result() -> RuleResult[R] | None:
            claim = self._claim(goals, proved, ranking.depth, advice)
            claim = _of_distinct(claim, distinct_rules.proved) if distinct else claim
            return self._confirmed(found(), goals, claim, distinct)

        seconds = language.effort.seconds_left() or 0
        set_aside = min(seconds / 2, (top - 1) * _SECONDS_PER_RULE)
        offer = distinct_rules.add_draft if distinct else ranking.offer
        # If the budget runs out once a rule is found, `keeping` ends the block with no error.
        # `reserving` brings the deadline forward within it, which leaves time to confirm the rules.
        with keeping(result, found=lambda: any(found())), reserving(language.effort, set_aside):
            try:
                starts = () if self.scorer.by_gain else self._starts()
                for goal, body in product(goals, starts):
                    offer(goal, body)
                if distinct:
                    proved = distinct_rules.run(self.rank, self._can_prove)
                else:
                    proved = self.rank(goals, ranking)
            except LimitError as limit:
                advice = f"There is no proof, because {limit.cause}. {limit.mend} {shorter}"
                raise
        return result() or self._nothing_found(goals, proved)

    def rank(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """Fill the ranking with the best rules, and return whether they are proved."""
        if self.scorer.by_gain:
            suggestion = f"Use it with {option('beam', placeholder='K')}."
            raise InputError("FOIL's gain scores a step, not a rule", suggestion)
        if not self._can_prove:
            self._refuse_edited_programs("this measure")
        if not self.scorer.monotone:  # There is no bound, so `seed` runs a beam search instead.
            for goal in goals:
                seed(self.language, ranking, goal, _WIDE_BEAM)
            return False
        if self._by_programs:
            return self._rank_by_programs(goals, ranking)
        proved = self.language.branch_and_bound(goals, ranking)
        # A pure rule has the best entropy that there is, however many classes there are.
        are_all_pure = ranking.to_beat is not None and ranking.to_beat.n == 0
        if self._scores_by_p_and_n or (proved and are_all_pure):
            return proved
        self._rank_by_entropy(goals, ranking)
        return False

    def _rank_by_programs(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """Let clingo find the best rule, then the second best, and so on, with no shortcut."""
        effort = self.language.effort
        for depth, encoding in self.language.encodings():
            proofs = [Proof(goal, encoding, ranking, is_edited=True) for goal in goals]
            for index in range(ranking.top):
                if index > len(ranking.best):  # The previous index got no rule, so none is left.
                    break
                if not all(p.settle(index, effort, effort.steps(_CONFLICTS)) for p in proofs):
                    return False
            ranking.depth = depth
        return True

    def _rank_by_entropy(self, goals: Sequence[Goal], ranking: Ranking[B]) -> None:
        """Rank the rules anew by their entropy, together with those that a wide beam search meets.

        So far they are ranked by precision, which differs with three or more classes. The new
        ranking is made even if the budget stops the beam search, since the caller reports whatever
        the ranking then holds.
        """
        search = LearnOneRule(self.language, goals, self.min_coverage)
        met = [(rule.goal, rule.body) for rule in ranking.best]
        try:
            for level in search.levels(_WIDE_BEAM, textbook=False, to_the_end=ranking.top > 1):
                valid = (one for one in level.candidates if not one.invalid)
                kept = islice(valid, OFFERS_PER_PLACE * ranking.top)
                met += [(search.goals[one.goal], one.body) for one in kept]
        finally:
            # Among three classes, a rule's commonest class may have less than half of its rows.
            # So the demand for a majority is lifted.
            judged = (ranking.judge(goal._replace(majority=False), body) for goal, body in met)
            rules = [self._keyed_by_entropy(rule) for rule in judged if rule]
            ranking.clear()
            for rule in sorted(rules, key=BY_KEY):
                ranking.enter(rule)

    def _keyed_by_entropy(self, rule: Ranked[B]) -> Ranked[B]:
        """Return the rule with its entropy instead of its precision in the key that sorts it."""
        return rule._replace(key=rule.key._replace(minus_score=-self._score(rule)))

    def _refuse_edited_programs(self, what: str) -> None:
        """Raise `InputError` if the ASP programs are edited, since `what` would ignore them."""
        if self._by_programs:
            cause = f"no program defines {what}, so {option('asp')} can't apply"
            raise InputError(cause, "Leave out one.")

    # Results and claims

    def _confirmed(
        self,
        found: Iterable[tuple[Ranking[B], Ranked[B]]],
        goals: Sequence[Goal],
        claim: Claim,
        distinct: bool,
    ) -> RuleResult[R] | None:
        """Return the rules that were found, once the programs have accepted them.

        That takes time for each rule. So a long list is truncated at the time limit, and says so.
        """
        best: list[Ranked[B]] = []
        scored = []
        findings = []
        waiting = iter(found)
        while batch := list(islice(waiting, _CONFIRMED_TOGETHER)):
            if best and self.language.effort.seconds_left() == 0:
                claim = _of_truncated(claim, len(best))
                break
            if not self._by_programs:  # otherwise the programs gave the rules themselves
                self._confirm(batch, claim.proved)
            for _, rule in batch:
                best.append(rule)
                scored.append(Scored(self._rule(rule.goal, rule.body), self._score(rule)))
                findings.append(self._finding(rule.goal, rule.body, goals))
        if not best:
            return None
        result = self._result(scored, [rule.body for rule in best], findings, claim)
        pairs = () if distinct else combinations((rule.rows for rule in best[:_COMPARED]), 2)
        return replace(result, distinct=distinct, near_copies=any(starmap(is_near_copy, pairs)))

    def _confirm(self, found: Sequence[tuple[Ranking[B], Ranked[B]]], proved: bool) -> None:
        """Put rules to the programs, in one question for each ranking and class."""
        groups: dict[tuple[Ranking[B], int], list[Ranked[B]]] = {}
        for ranking, rule in found:
            groups.setdefault((ranking, rule.goal.order), []).append(rule)
        for (ranking, _), rules in groups.items():
            encoding = self.language.encoding([rule.body for rule in rules])
            Proof(rules[0].goal, encoding, ranking).confirm(rules, Effort(), proved)

    def _rule(self, goal: Goal, body: B) -> R:
        """Return a body as the rule that the user sees, with its coverage counts."""
        rows = self.language.covered(body)
        right = (rows & goal.right).bit_count()
        wrong = (rows & goal.wrong).bit_count()
        return self.language.rule(body, goal.label, right, wrong)

    def _score(self, rule: Ranked[B]) -> float:
        """Return the score to report. Entropy is computed here, from the rows of every class."""
        if not self.scorer.by_entropy:
            return float(rule.score)
        examples = self.language.examples
        return negative_entropy([examples.weight(rule.rows & c) for c in examples.classes.values()])

    def _finding(self, goal: Goal, body: B, goals: Sequence[Goal]) -> Finding:
        """Return the counts from which a rule's lift and significance are computed."""
        rows = self.language.covered(body)
        sets = (rows & goal.right, rows & goal.wrong, goal.right, goal.wrong)
        p, n, P, N = (some.bit_count() for some in sets)
        return Finding(p, n, P, N, len(goals) * self.language.rivals(body))

    def _result(
        self,
        ranked: Sequence[Scored[R]],
        bodies: Sequence[B],
        findings: Sequence[Finding],
        claim: Claim,
    ) -> RuleResult[R]:
        """Return some rules as a result, with the declarations that are needed to read them."""
        context = self.language.context([scored.rule for scored in ranked])
        name = self.scorer.name
        return RuleResult(
            tuple(ranked), name, claim, context, bodies=tuple(bodies), findings=tuple(findings)
        )

    def _limits(self, goals: Sequence[Goal]) -> tuple[str, ...]:
        """Return every limit of the search, in words."""
        limits = [*self.language.limits(), *self.language.examples.limits]
        if len(goals) < len(self.language.labels):
            limits.append(f"for {show(goals[0].label)}")
        if self.min_coverage > 1:
            limits.append(f"covering at least {counted(self.min_coverage, 'example')}")
        return (*limits, *self.language.strategy.limits)

    def _claim(self, goals: Sequence[Goal], proved: bool, depth: int, advice: str) -> Claim:
        """Return the claim. Without a proof, it holds for rules of up to `depth` conditions."""
        limits = self._limits(goals)
        otherwise = "The best found; not proved"
        others = "; ".join(limit for limit in limits if limit != ANY_LENGTH) if depth else ""
        is_long = len(others) > _LONGEST_ASIDE
        if depth:
            otherwise += f", but no rule of up to {counted(depth, 'condition')} is better"
            otherwise += f" (among those {others})" if others and not is_long else ""
        if not self._scores_by_p_and_n:
            advice = "With three or more classes, entropy can be proved only of pure rules."
        elif not self.scorer.monotone:
            advice = "A measure of your own is proved only if it is declared monotone."
        return Claim(
            what="optimal among all rules",
            limits=limits,
            proved=proved,
            otherwise=otherwise,
            advice=advice,
            up_to=depth,
            lists_limits=is_long,
        )

    def _nothing_found(self, goals: Sequence[Goal], proved: bool) -> RuleResult[R]:
        """Raise the error that says that the search ended without a rule."""
        verb = "is" if proved else "was found that is"
        raise NoAnswerError(
            f"no rule {verb} within the limits ({'; '.join(self._limits(goals))})",
            f"Loosen {option('min_coverage')}, {option('max_conditions')}, the bias or the "
            "extension.",
        )


def _of_distinct(claim: Claim, proved_rules: int) -> Claim:
    """Return the claim for distinct rules, of which the first `proved_rules` are proved."""
    limit = "with an overlap of at most 0.5 (Jaccard's index) between any two of them"
    otherwise = claim.otherwise + (f" beyond rule {proved_rules}" if proved_rules else "")
    return replace(claim, limits=(*claim.limits, limit), otherwise=otherwise)


def _of_truncated(claim: Claim, rules: int) -> Claim:
    """Return the claim for the first rules of a list that the time limit has truncated."""
    otherwise = f"The first {rules:,} of the rules found; not proved: the time limit ended the list"
    advice = f"For more, give a longer {option('time_limit')}, or lower {option('top')}."
    return replace(claim, proved=False, otherwise=otherwise, advice=advice, up_to=0)
