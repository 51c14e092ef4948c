"""The best rule over a table: the presolve and clingo take turns, each round with more steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations, count

from pyconcept.languages.table.catalog import Catalog
from pyconcept.languages.table.encoding import Body, TableEncoding
from pyconcept.languages.table.lookahead import Lookahead
from pyconcept.model.rule import Rule
from pyconcept.search.language import Language
from pyconcept.search.measures import Scorer
from pyconcept.search.one_rule import seed
from pyconcept.search.proof import Proof
from pyconcept.search.ranking import Goal, Ranking

_FIRST_STEPS = 40_000  # a step is one condition tried on `_ROWS_PER_STEP` rows
_ROWS_PER_STEP = 8000
_GROWTH = 6  # of the steps, from one round to the next
_ROUNDS = 4  # the default effort
_STEPS_PER_CELL = 5  # what a cell costs clingo to ground
_MAX_CELLS = 400_000
_BEAM = 4  # candidates a level, when a beam looks for a higher bar
_PATIENCE = (16, 128)  # values of m: the higher, the longer a beam keeps its rules broad
_MAX_REGROWINGS = 60


class BranchAndBound:
    """Fills one ranking."""

    def __init__(
        self,
        language: Language[Body, Rule],
        catalog: Catalog,
        encoded: Callable[[Sequence[int]], TableEncoding],
        ranking: Ranking[Body],
    ) -> None:
        self.language, self.catalog, self.ranking = language, catalog, ranking
        self.effort, self._encoded = language.effort, encoded

    def run(self, goals: Sequence[Goal]) -> bool:
        """Say whether the ranking is proved."""
        pending = []
        for goal in sorted(goals, key=lambda goal: -goal.scorer.P):
            look = Lookahead(goal, self.ranking, self.catalog, self.effort)
            look.dive()
            look.explore(0)
            pending.append(look)
        rounds = self.effort.steps(_ROUNDS)
        for round_ in count() if rounds is None else range(rounds):
            steps = _FIRST_STEPS * _GROWTH**round_
            share = steps // (1 + self.catalog.data.size // _ROWS_PER_STEP)
            for look in pending:
                look.explore(share // len(pending) if round_ > 1 else share)
            self._raise_bar(round_, [look.goal for look in pending if look.open])
            pending = [look for look in pending if look.open and not self._decide(look, steps)]
            if not pending:
                return self._outranks_those_set_aside(goals)
        return False

    def _outranks_those_set_aside(self, goals: Sequence[Goal]) -> bool:
        heaviest = sum(each for each, _ in self.language.examples.strata) or 1
        most, bar = self.catalog.set_aside * heaviest, self.ranking.bar
        return not most or all(bar and g.scorer.exact(most, 0) < bar.score for g in goals)

    def _decide(self, look: Lookahead, steps: int) -> bool:
        """Put what the presolve left of one class to clingo, if the steps pay for grounding it."""
        ranking, cells = self.ranking, min(_MAX_CELLS, steps // _STEPS_PER_CELL)
        if sum(len(bundle.numbers) for bundle in look.open) * self.catalog.data.size > 500 * cells:
            return False
        numbers, proof = set(look.candidates()), None
        for place in range(ranking.top):
            if place > len(ranking.best):
                break
            listed = {number for rule in ranking.best[: place + 1] for number in rule.body}
            if proof is None or not listed <= numbers:
                numbers |= listed
                if (encoding := self._encoded(sorted(numbers))).size > cells:
                    return False
                proof = Proof(look.goal, encoding, ranking)
            if not proof.settle(place, self.effort, steps * 40 // (encoding.size + 2000)):
                return False
        return True

    def _raise_bar(self, round_: int, goals: Sequence[Goal]) -> None:
        """The longer a proof takes, the more a better bar is worth."""
        for goal in goals if round_ == 0 else ():
            seed(self.language, self.ranking, goal, _BEAM)
        for goal in goals if round_ == 1 else ():
            for m in _PATIENCE:
                seed(self.language, self.ranking, goal, _BEAM - 1, guide=self._patient(goal, m))
        if goals and round_ in (1, 3):
            self._regrow()

    def _patient(self, goal: Goal, m: int) -> Scorer:
        """Measures such as Laplace lure a beam into small pure corners; this one does not."""
        unit = self.language.examples.unit
        return Scorer("m-estimate", goal.scorer.P, goal.scorer.N, m=m, unit=unit)

    def _regrow(self) -> None:
        """Drop one or two conditions of the best rule and grow it again, while that helps."""
        tried: set[tuple[int, Body]] = set()
        while self.ranking.best and len(tried) < _MAX_REGROWINGS:
            _, goal, body, *_ = self.ranking.best[0]
            sizes = [size for size in (len(body) - 1, len(body) - 2) if size > 0]
            starts = ((goal.order, part) for size in sizes for part in combinations(body, size))
            if (start := next((s for s in starts if s not in tried), None)) is None:
                return
            tried.add(start)
            for guide in (None, self._patient(goal, _PATIENCE[0])):
                seed(self.language, self.ranking, goal, 1, start[1], guide)
