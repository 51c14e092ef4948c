"""Find one rule: by Learn-One-Rule, or the best of all with clingo's proof."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from pyconcept.effort import Effort, keeping
from pyconcept.errors import NoAnswerError, check_count
from pyconcept.languages.table.catalog import Catalog
from pyconcept.languages.table.lookahead import Lookahead
from pyconcept.languages.table.one_rule import OneRule, Rank
from pyconcept.languages.table.proof import Proof
from pyconcept.languages.table.seeding import Seeder
from pyconcept.model.bias import tightest
from pyconcept.model.dataset import Dataset
from pyconcept.model.rule import Rule
from pyconcept.search.measures import Measure, Score, Scorer, measure_name, negative_entropy
from pyconcept.search.ranking import Body, Found, Goal, Ranking
from pyconcept.search.result import RuleResult, Scored

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

# The presolve and clingo take turns, each round with more steps. A step is one condition tried
# on a few thousand rows.
_FIRST_STEPS = 40_000
_GROWTH = 6
_ROUNDS = 4
_ROWS_PER_STEP = 8000
_STEPS_PER_CELL = 40  # what a cell costs clingo to ground
_MAX_CELLS = 400_000
_BEAM = 8


class RuleSearch:
    """The searches for one dataset and one measure. They can be run on any subset of its rows."""

    def __init__(
        self,
        data: Dataset,
        effort: Effort,
        *,
        measure: str | Measure = "laplace",
        m: float = 2,
        max_conditions: int | None = None,
        min_coverage: int = 1,
        extension: Extension | None = None,
    ) -> None:
        check_count("max_conditions", max_conditions)
        check_count("min_coverage", min_coverage)
        self.data, self.effort, self.extension = data, effort, extension
        self.measure, self.m, self.name = measure, m, measure_name(measure)
        self.by_entropy = isinstance(measure, str) and self.name == "entropy"
        self.limit = tightest(max_conditions, data.bias.max_conditions)
        self.min_coverage = min_coverage
        self.catalog = Catalog(data, extension, effort)
        self._classes = {c: rows for c in data.classes if (rows := data.rows_of(c))}

    def goals(self, rows: int | None, labels: Sequence[str] | None) -> list[Goal]:
        rows = self.data.everyone if rows is None else rows
        goals = []
        for order, label in enumerate(sorted(self._classes, key=lambda c: c != self.data.positive)):
            if (labels is None or label in labels) and (right := rows & self._classes[label]):
                P, N = right.bit_count(), (rows ^ right).bit_count()
                scorer = Scorer(self.measure, P, N, len(self._classes), self.m)
                goals.append(Goal(order, label, right, rows ^ right, scorer, self.by_entropy))
        if not goals:
            raise NoAnswerError("there is no example of a class to predict", "Add some examples.")
        return goals

    def beam(
        self,
        k: int,
        rows: int | None = None,
        labels: Sequence[str] | None = None,
        trace: bool = False,
    ) -> RuleResult:
        """Learn-One-Rule with a beam of `k` candidates."""
        check_count("the beam's width", k, 1)
        search = self._one_rule(self.goals(rows, labels))
        levels: list[tuple[Scored, ...]] = []

        def scored(rank: Rank, kept: bool = False) -> Scored:
            rule = self._rule(search.goal(rank), rank.body, -rank.minus_p, rank.n)
            return Scored(rule, float(search.score(rank)), kept)

        def result() -> RuleResult | None:
            best = search.best
            return best and RuleResult((scored(best),), self.name, False, tuple(levels))

        with keeping(result):
            for ranks, beam in search.levels(k, textbook=True):
                if trace:
                    valid = (rank for rank in sorted(ranks.values()) if not rank.invalid)
                    levels.append(tuple(scored(rank, rank.body in beam) for rank in valid))
        return result() or self._nothing(proved=False)

    def best(
        self, rows: int | None = None, labels: Sequence[str] | None = None, top: int = 1
    ) -> RuleResult:
        """The `top` best rules, proved unless the effort runs out."""
        check_count("top", top, 1)
        goals = self.goals(rows, labels)
        ranking = Ranking(self.catalog, top, self.min_coverage)
        proved = False

        def result() -> RuleResult | None:
            ranked = tuple(map(self._scored, ranking.best))
            return RuleResult(ranked, self.name, proved) if ranked else None

        with keeping(result):
            proved = self.rank(goals, ranking)
        return result() or self._nothing(proved)

    def rank(self, goals: Sequence[Goal], ranking: Ranking) -> bool:
        """Fill the ranking, and say whether it is proved."""
        if not goals[0].scorer.monotone:
            for goal in goals:
                Seeder(ranking, self.limit, self.effort).beam(goal, 4 * _BEAM)
            return False
        if self.by_entropy and len(self._classes) > 2:
            return self._rank_by_entropy(goals, ranking)
        return self._prove(goals, ranking)

    def _prove(self, goals: Sequence[Goal], ranking: Ranking) -> bool:
        pending = []
        for goal in sorted(goals, key=lambda goal: -goal.scorer.P):
            look = Lookahead(goal, ranking, self.limit, self.effort)
            look.dive()
            look.explore(0)
            pending.append(look)
        rounds = self.effort.steps(_ROUNDS)
        for round_ in count() if rounds is None else range(rounds):
            steps = _FIRST_STEPS * _GROWTH**round_
            share = steps // (1 + self.data.size // _ROWS_PER_STEP)
            for look in pending:
                look.explore(share // len(pending) if round_ > 1 else share)
            self._raise_bar(round_, [look.goal for look in pending if look.open], ranking)
            pending = [look for look in pending if not self._decide(look, ranking, steps)]
            if not pending:
                bar = ranking.bar
                return not self.catalog.set_aside or (
                    bar is not None
                    and all(g.scorer.exact(self.catalog.set_aside, 0) < bar.score for g in goals)
                )
        return False

    def _raise_bar(self, round_: int, goals: Sequence[Goal], ranking: Ranking) -> None:
        """The longer a proof takes, the more a better bar is worth."""
        seeder = Seeder(ranking, self.limit, self.effort)
        for goal in goals if round_ < 2 else ():
            seeder.patient(goal) if round_ else seeder.beam(goal, _BEAM // 2)
        if goals and round_ in (1, 3):
            seeder.regrow()

    def _decide(self, look: Lookahead, ranking: Ranking, steps: int) -> bool:
        """Put what the presolve left of one class to clingo, if the steps pay for grounding it."""
        if not look.open and all(found.goal is not look.goal for found in ranking.best):
            return True  # no rule of this class reaches the bar
        cells = min(_MAX_CELLS, steps // _STEPS_PER_CELL * 8)
        if sum(len(bundle.numbers) for bundle in look.open) * self.data.size > 500 * cells:
            return False
        numbers = set(look.candidates())
        places = range(ranking.top) if look.open else range(1)
        proof = None
        for place in places:
            if place > len(ranking.best):
                break
            listed = {number for found in ranking.best[: place + 1] for number in found.body}
            if proof is None or not listed <= numbers:
                numbers |= listed
                proof = Proof(look.goal, sorted(numbers), ranking, self.limit, self.extension)
            if look.open and proof.size > cells:
                return False
            conflicts = steps * 40 // (proof.size + 2000) if look.open else None
            if not proof.settle(place, self.effort, conflicts):
                return False
        return True

    def _rank_by_entropy(self, goals: Sequence[Goal], ranking: Ranking) -> bool:
        """Entropy over three or more classes is not linear. Only pure rules can be proved."""
        if self._prove(goals, ranking) and ranking.bar and ranking.bar.n == 0:
            return True
        search = self._one_rule(goals)
        met = [(found.goal, found.body) for found in ranking.best]
        try:
            for level in search.levels(4 * _BEAM, textbook=False, to_the_end=ranking.top > 1):
                ranks = sorted(rank for rank in level.ranks.values() if not rank.invalid)
                met += [(search.goal(rank), rank.body) for rank in ranks[: 4 * ranking.top]]
        finally:
            judged = (ranking.judge(goal._replace(majority=False), body) for goal, body in met)
            found = [f._replace(key=(-self._score(f), *f.key[1:])) for f in judged if f]
            distinct: dict[int, Found] = {}
            for one in sorted(found, key=lambda f: f.key):
                if len(distinct) < ranking.top and self.catalog.allows(one.body):
                    distinct.setdefault(one.rows, one)
            ranking.best = list(distinct.values())
        return False

    def _one_rule(self, goals: Sequence[Goal]) -> OneRule:
        return OneRule(self.catalog, goals, self.limit, self.min_coverage, self.effort)

    def _rule(self, goal: Goal, body: Body, p: int, n: int) -> Rule:
        return Rule(self.catalog.conditions(body), self.data.target.name, goal.label, p, n)

    def _score(self, found: Found) -> Score:
        if not self.by_entropy:
            return found.score
        return negative_entropy([(found.rows & c).bit_count() for c in self._classes.values()])

    def _scored(self, found: Found) -> Scored:
        rule = self._rule(found.goal, found.body, found.p, found.n)
        return Scored(rule, float(self._score(found)))

    def _nothing(self, proved: bool) -> RuleResult:
        raise NoAnswerError(
            "no rule " + ("is" if proved else "was found that is") + " within the limits",
            "Loosen --min-coverage, --max-conditions, the bias or the extension.",
        )
