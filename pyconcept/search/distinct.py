"""The option `distinct`: a list of rules in which none is a near copy of an earlier one.

The ten best rules of a table are often small variations of one rule. Two rules are *near copies* if
they share more than half of the rows that either covers. So the list is filled greedily: place 1
gets the best rule, place 2 the best that is no near copy of it, and so on. Each place takes one
exact search.

Quick beam searches also collect candidates for every place, which are called *drafts*. A draft
gives the exact search a rule to beat. If the budget runs out, the drafts fill the remaining places,
so that the user still gets a whole list.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from heapq import heappop, heappush
from operator import or_
from typing import Any, Generic

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import LONG
from pyconcept.errors import LimitError
from pyconcept.search.language import Language
from pyconcept.search.learn_one_rule import LearnOneRule
from pyconcept.search.ranking import B, Goal, Ranked, Ranking

_BEAM_WIDTH = 4  # candidates; raising it drafts better rules, more slowly
_KEPT_PER_LEVEL = 100  # candidates kept as drafts; raising it gives later places more choice
_DRAFTING_TIME = 1 / 3  # of a time limit, at most; raising it leaves less for the exact searches

# Fills a ranking with the best rules for some goals, and returns whether they are proved.
ExactSearch = Callable[[Sequence[Goal], Ranking[B]], bool]


class DistinctRules(Generic[B]):
    """The search for `top` distinct rules. Each place has a ranking of its own, with one rule.

    `by_programs` says that the user has edited the ASP programs. Those then decide what is
    distinct, and no beam search is used.
    """

    def __init__(
        self,
        language: Language[B, Any],
        goals: Sequence[Goal],
        top: int,
        min_coverage: int,
        *,
        by_programs: bool,
    ) -> None:
        self.language = language
        self.goals = goals
        self.top = top
        self.min_coverage = min_coverage
        self.proved = 0  # how many of the first places are proved
        self._by_programs = by_programs
        self._searched: list[Ranking[B]] = []  # the places that an exact search has begun on
        self._drafts: list[Ranked[B]] = []
        self._drafted: set[tuple[int, B]] = set()  # the class and body of each draft
        self._judge = Ranking(language, 1, min_coverage).judge
        self._avoided: set[int] = set()  # the row sets that a beam search has done without

    def add_draft(self, goal: Goal, body: B) -> None:
        """Keep a rule for any place that it may fill."""
        if (goal.order, body) not in self._drafted and (rule := self._judge(goal, body)):
            self._drafted.add((goal.order, body))
            self._drafts.append(rule)

    def run(self, search: ExactSearch[B], can_prove: bool) -> bool:
        """Search each place in turn, with the effort of one rule. Return whether all are proved.

        `can_prove` is false if `search` is a heuristic, as it is for most custom measures.
        """
        effort = self.language.effort
        seconds = effort.seconds_left()
        # On a long table the beams can take longer than the proofs, so they wait until a proof
        # fails. Under a time limit that would be too late.
        is_long = self.language.examples.everyone.bit_length() >= LONG
        drafts_can_wait = is_long and can_prove and seconds is None
        if not drafts_can_wait:
            with reserving(effort, (seconds or 0) * (1 - _DRAFTING_TIME)):
                self._draft()
        while len(self._searched) < self.top:
            ranking = self._new_ranking(self._searched)
            self._searched.append(ranking)
            self._enter_best(ranking, sorted(self._drafts))
            effort.spent = 0  # each place gets a whole budget of steps
            try:
                is_proved = search(self.goals, ranking) and self.proved == len(self._searched) - 1
            except LimitError:
                self._draft()
                raise
            if not ranking.best:
                return is_proved
            if is_proved:
                self.proved += 1
            elif can_prove:
                # This place should have had a proof, and has none. The list can't be proved now,
                # so the later places are filled from the quicker drafts.
                self._draft()
                return False
        return self.proved == self.top

    def places(self, *, drafting: bool = False) -> Iterator[Ranking[B]]:
        """Yield the ranking of each place that has a rule, from a search or else from the drafts.

        With `drafting`, a beam search first looks for more drafts for each place that is unsettled.
        """
        before = self._searched[:-1]
        yield from before
        queue: list[Ranked[B]] = []  # a heap of drafts, best first
        queued = 0  # how many of the drafts have been put in it
        while len(before) < self.top:
            is_searched = len(before) < len(self._searched)
            ranking = self._searched[-1] if is_searched else self._new_ranking(before)
            if drafting and len(before) >= self.proved:
                self._draft_on_uncovered_rows(before)
            for rule in self._drafts[queued:]:
                heappush(queue, rule)
            queued = len(self._drafts)
            self._enter_best(ranking, queue)
            if not ranking.best:
                return
            before.append(ranking)
            yield ranking

    def _new_ranking(self, before: Sequence[Ranking[B]]) -> Ranking[B]:
        """Return an empty ranking for the next place. It refuses near copies of earlier rules."""
        earlier = [ranking.best[0].rows for ranking in before]
        return Ranking(self.language, 1, self.min_coverage, earlier, trusting=self._by_programs)

    def _enter_best(self, ranking: Ranking[B], queue: list[Ranked[B]]) -> None:
        """Move drafts from a heap into a ranking, until none that is left beats the ranking's rule.

        A draft that the ranking refuses is a near copy or is forbidden. Later places would refuse
        it too, so it is not put back.
        """
        while queue and not (ranking.to_beat and ranking.to_beat.key <= queue[0].key):
            ranking.enter(heappop(queue))

    def _draft(self) -> None:
        """Draft rules for every unsettled place, for as long as the effort lasts."""
        if not self._by_programs:
            self.language.effort.spent = 0
            with suppress(LimitError):
                # Walking through the places is what runs their beam searches.
                for _ in self.places(drafting=True):
                    self.language.effort.check()

    def _draft_on_uncovered_rows(self, before: Sequence[Ranking[B]]) -> None:
        """Add the rules of a beam search over the rows that no earlier rule covers."""
        # `int` keeps just the listed rows of a row set that also counts unlisted negatives.
        avoided = reduce(or_, (int(ranking.best[0].rows) for ranking in before), 0)
        if avoided in self._avoided:
            return
        for goal in self.goals:
            rest = goal._replace(right=goal.right & ~avoided, wrong=goal.wrong & ~avoided)
            for level in LearnOneRule(self.language, [rest], 1).levels(_BEAM_WIDTH, textbook=False):
                for one in level.candidates[:_KEPT_PER_LEVEL]:
                    self.add_draft(goal, one.body)
        self._avoided.add(avoided)


@contextmanager
def reserving(effort: Effort, seconds: float) -> Iterator[None]:
    """Make a time limit end so many seconds early within a block, to leave time for later work."""
    if effort.deadline is not None:
        effort.deadline -= seconds
    try:
        yield
    finally:
        if effort.deadline is not None:
            effort.deadline += seconds
