"""Distinct rules: each is the best one that is no near copy of a rule before it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import Any, Generic

from pyconcept.errors import LimitError
from pyconcept.search.language import Language
from pyconcept.search.learn_one_rule import LearnOneRule
from pyconcept.search.ranking import B, Goal, Ranked, Ranking

_BEAM = 4  # candidates a level, when a beam drafts a place
_KEPT = 100  # of each level's candidates, for the places to come


class DistinctRules(Generic[B]):
    """One ranking for each place. Beams draft them, so a search that stops still has a list."""

    def __init__(
        self, language: Language[B, Any], goals: Sequence[Goal], top: int, min_coverage: int
    ) -> None:
        self.language, self.goals, self.top, self.min_coverage = language, goals, top, min_coverage
        self.proved = 0  # places
        self._searched: list[Ranking[B]] = []
        self._met: dict[tuple[int, B], Ranked[B]] = {}  # by class and body
        self._judge = Ranking(language, 1, min_coverage).judge
        self._avoided: set[int] = set()  # the sets of rows that a beam has done without

    def meet(self, goal: Goal, body: B) -> None:
        """Keep a rule for any place that it may fill."""
        if (goal.order, body) not in self._met and (rule := self._judge(goal, body)):
            self._met[goal.order, body] = rule

    def run(self, rank: Callable[[Sequence[Goal], Ranking[B]], bool], can_prove: bool) -> bool:
        """Search each place in turn, with the effort of one rule. Say whether all are proved."""
        self._draft()
        while len(self._searched) < self.top:
            self._searched.append(ranking := self._place(self._searched))
            self.language.effort.spent = 0
            is_proved = rank(self.goals, ranking)
            if not ranking.best:
                return is_proved and self.proved == len(self._searched) - 1
            if is_proved and self.proved == len(self._searched) - 1:
                self.proved += 1
            elif can_prove:  # more effort would no longer prove the list
                self._draft()
                return False
        return self.proved == self.top

    def rankings(self, beams: bool = False) -> list[Ranking[B]]:
        """The places that were searched, and then the best of the rules met for the others."""
        places = [ranking for ranking in self._searched if ranking.best]
        while len(places) < self.top:
            if beams:
                self._explore(places)
            if not (ranking := self._place(places)).best:
                break
            places.append(ranking)
        return places

    def _draft(self) -> None:
        if self.language.strategy.is_shipped:
            self.language.effort.spent = 0
            with suppress(LimitError):
                self.rankings(beams=True)

    def _place(self, before: Sequence[Ranking[B]]) -> Ranking[B]:
        earlier = [ranking.best[0].rows for ranking in before]
        is_defined = not self.language.strategy.is_shipped
        ranking = Ranking(self.language, 1, self.min_coverage, earlier, trusting=is_defined)
        for rule in sorted(self._met.values(), key=lambda rule: rule.key):
            if ranking.is_distinct(rule.rows) and ranking.offer(rule.goal, rule.body, rule.rows):
                break
        return ranking

    def _explore(self, before: Sequence[Ranking[B]]) -> None:
        """Meet the rules of a beam over the rows that no earlier rule covers."""
        avoided = reduce(or_, (int(ranking.best[0].rows) for ranking in before), 0)  # as listed
        if avoided in self._avoided:
            return
        self._avoided.add(avoided)
        for goal in self.goals:
            rest = goal._replace(right=goal.right & ~avoided, wrong=goal.wrong & ~avoided)
            for level in LearnOneRule(self.language, [rest], 1).levels(_BEAM, textbook=False):
                for one in level.candidates[:_KEPT]:
                    self.meet(goal, one.body)
