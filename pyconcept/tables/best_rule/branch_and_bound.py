"""The best rule over a table: the presolve and clingo take turns, each round with more steps.

Rules of any length are tried beside iterative deepening, so a search that is cut short has still
proved that no rule up to some length is better.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

from pyconcept.search.dinkelbach import Proof
from pyconcept.search.language import Language
from pyconcept.search.learn_one_rule import seed
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.tables.best_rule.presolve import Lookahead
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.rule import Rule

# A step is one condition tried on `_ROWS_PER_STEP` rows, which takes about a microsecond.
_ROWS_PER_STEP = 8000
_FIRST_STEPS = 40_000  # which settle most tables of names
_STEPS = 200_000  # of the second round, for each of climbing, deepening and rules of any length
_GROWTH = 4  # of the steps, from one round to the next
_ROUNDS = 2  # the default effort after the first round; a limit on length asks for a proof,
_MORE_ROUNDS = 2  # and gets so many more
_DEEP = 5  # conditions; from here a proof for any length is near, and gets the steps
_SHORT = 3  # conditions; a proof that ends one short of this gets so many more steps:
_LAST_STEPS = 800_000
_STEPS_PER_CELL = 5  # what a cell costs clingo to ground
_MAX_CELLS = 400_000
_MAX_CHOICES = 1000  # clingo does badly on long chains of thresholds
_BEAM = 4  # candidates a level, for a bar that hill climbing can't set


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
        self.limit = catalog.data.bias.max_conditions
        self._deeper: list[Lookahead] = []  # the classes still open at the next length

    def run(self, goals: Sequence[Goal]) -> bool:
        """Say whether the ranking is proved."""
        pending = []
        for goal in sorted(goals, key=lambda goal: -goal.scorer.P):
            pending.append(Lookahead(goal, self.ranking, self.catalog, self.limit, self.effort))
            pending[-1].dive()
        pending = self._explored(pending, _FIRST_STEPS * min(len(pending), _GROWTH))
        climbs = self._climbs([look.goal for look in pending])
        rounds = self.effort.steps(_ROUNDS if self.limit is None else _ROUNDS + _MORE_ROUNDS)
        for round_ in islice(count(), rounds):
            if not pending:
                break
            steps, spent = _STEPS * _GROWTH**round_, 0
            if self.limit and not self.catalog.chains and round_ < _ROUNDS:
                pending = self._explored(pending, steps)  # short rules of names need no help
                continue
            while spent < _STEPS * 2**round_ and (cost := next(climbs, None)) is not None:
                self.effort.check()
                spent += cost
            is_last = round_ + 1 == rounds and self.limit is None
            if self.ranking.depth < _DEEP and self._deepened(pending, steps):
                pending = []
            elif self.ranking.depth >= _DEEP:
                pending = self._explored(pending, steps * (3 if is_last else 1))
            elif not (is_last and self.catalog.chains):
                pending = self._explored(pending, steps)
        is_close = self.limit is None and self.ranking.depth == _SHORT - 1
        if pending and is_close and self._deepened(pending, _LAST_STEPS, _SHORT):
            pending = []
        is_whole = self._outranks_those_set_aside(goals)
        if not is_whole:
            self.ranking.depth = 0
        return is_whole and not pending

    def _explored(self, looks: list[Lookahead], steps: int) -> list[Lookahead]:
        """Those that are still open after they have shared the steps, and clingo has tried."""
        self._share(looks, steps)
        return [look for look in looks if look.open and not self._decide(look, steps)]

    def _share(self, looks: Sequence[Lookahead], steps: int) -> int:
        """Explore each class with its share of the steps, and give back those left over."""
        scale = 1 + self.catalog.data.size // _ROWS_PER_STEP
        for waiting, look in zip(range(len(looks), 0, -1), looks, strict=True):
            share = max(0, steps) // scale // waiting
            look.explore(share)
            steps -= (share - look.steps) * scale
        return steps

    def _deepened(self, pending: Sequence[Lookahead], steps: int, most: int = _DEEP) -> bool:
        """Prove one length after another, and say whether that has left no rule out."""
        ranking = self.ranking
        while steps > 0 and ranking.depth < min(most, (self.limit or _DEEP + 1) - 1):
            looks = self._deeper or [look.limited(ranking.depth + 1) for look in pending]
            steps = self._share([look for look in looks if look.open], steps)
            if any(look.open for look in looks):
                self._deeper = looks
                break
            self._deeper, ranking.depth = [], ranking.depth + 1
            if not any(look.is_cut for look in looks):
                return True
        return False

    def _climbs(self, goals: Sequence[Goal]) -> Iterator[int]:
        """Look for a higher bar, in pieces that each give their cost in steps."""
        if self.catalog.constrained or goals[0].scorer.ratio is None or self.ranking.earlier:
            for goal in goals:
                seed(self.language, self.ranking, goal, _BEAM)
                yield _STEPS // len(goals)
        if goals[0].scorer.ratio is not None:
            from pyconcept.tables.best_rule.hill_climbing import HillClimber

            yield from HillClimber(self.catalog, self.ranking, self.effort).climbs(goals)

    def _outranks_those_set_aside(self, goals: Sequence[Goal]) -> bool:
        heaviest = sum(each for each, _ in self.language.examples.strata) or 1
        most, bar = self.catalog.set_aside * heaviest, self.ranking.bar
        return not most or all(bar and g.scorer.exact(most, 0) < bar.score for g in goals)

    def _decide(self, look: Lookahead, steps: int) -> bool:
        """Put what the presolve left of one class to clingo, if the steps pay for grounding it."""
        ranking, cells = self.ranking, min(_MAX_CELLS, steps // _STEPS_PER_CELL)
        choices = sum(len(bundle.numbers) for bundle in look.open)
        if choices > _MAX_CHOICES or choices * self.catalog.data.size > 500 * cells:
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
