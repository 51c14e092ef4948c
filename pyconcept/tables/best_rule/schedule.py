"""The schedule of the search for a table's best rules: several searches take turns.

No one search is best on every table, and which is can't be told in advance. So they all share one
ranking, and the one that has had the fewest steps goes next:

- Branch and bound (`branch_and_bound.py`) searches rules of every allowed length. Now and then,
  clingo tries to finish what it has left open.
- Iterative deepening proves one length after another, by the grid search (`grid_search.py`) or by
  branch and bound with a limit. So a search that is stopped has still proved something.
- Hill climbing (`hill_climbing.py`) proves nothing, but the better the rule that it finds, the more
  the other two can skip.

Each search is a generator that spends steps from the `Effort` and yields when it can be paused.

A *step* is the unit of the budget, about 0.1 microseconds of work. A *goal* is one class to
predict. The *catalog* numbers the table's conditions, and has a *chain* of thresholds for each side
of an ordered column. The constants are in `tuning.py`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.search.dinkelbach import Proof
from pyconcept.search.learn_one_rule import seed
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.tables.best_rule.branch_and_bound import BranchAndBound
from pyconcept.tables.best_rule.tuning import StepShares
from pyconcept.tables.candidates.encoding import Body

if TYPE_CHECKING:
    from pyconcept.tables.best_rule.language import TableLanguage

# A question to clingo has a cell for each condition and each distinct row. This many rows are
# expected to merge into one. Raising it asks clingo more often.
_ROWS_PER_CELL = 500


@dataclass
class _Turns:
    """A search that can be paused, with its account of steps.

    When it pauses, it may yield a factor above 1 by which to lower its share for now.
    """

    search: Iterator[float | None]
    share: float = 1  # of the steps, relative to the other searches
    used: float = 0  # its steps so far, divided by its share; infinite once it has ended

    def take_one(self, effort: Effort, steps: int) -> None:
        """Run the search for a turn of at least so many steps, or to its end."""
        start = effort.spent
        for factor in self.search:
            if effort.spent - start >= steps:
                self.used += (effort.spent - start) * (factor or 1) / self.share
                return
        self.used = inf


class Schedule:
    """One run, which fills one ranking."""

    def __init__(
        self, language: TableLanguage, goals: Sequence[Goal], ranking: Ranking[Body]
    ) -> None:
        self.language, self.ranking = language, ranking
        self.catalog = language.catalog
        self.effort = language.effort
        self.tuning = language.tuning
        self.goals = sorted(goals, key=lambda goal: -goal.scorer.P)
        self.limit = self.catalog.data.bias.max_conditions
        tuning = self.tuning
        by_size = tuning.least_steps + tuning.steps_per_condition * len(self.catalog)
        has_limit = self.limit is not None
        self.budget = tuning.steps_with_limit if has_limit else min(by_size, tuning.most_steps)
        self._has_numbers = any(len(c.numbers) > tuning.bundles for c in self.catalog.chains)
        # The longer a numeric table, the less likely that the default effort proves a length that
        # the grids can't. So that search's share is divided by this, and more goes to climbing.
        self._deepening_divisor = 1.0
        if self._has_numbers and not has_limit and self.effort.deadline is None:
            self._deepening_divisor += self.catalog.data.size // tuning.long_table
        self._unfinished: list[BranchAndBound] = []  # for the classes that are not yet settled
        self._is_proved = False

    def run(self) -> bool:
        """Search until the ranking is proved or the effort is spent, and return which it was."""
        effort, tuning = self.effort, self.tuning
        for goal in self.goals:
            search = BranchAndBound(goal, self.ranking, self.catalog, effort, tuning)
            search.dive()
            self._unfinished.append(search)
        start = effort.spent
        head_start = tuning.head_start * min(len(self.goals), tuning.head_start_classes)
        every_length = _Turns(self._every_length(head_start))
        try:
            while every_length.used < head_start:
                every_length.take_one(effort, self.tuning.turn)
            if not self._is_proved:  # the head start was not enough, so the others join in
                shares = self._shares()
                searches = [
                    _Turns(every_length.search, shares.every_length),
                    _Turns(self._climbing(), shares.climbing),
                    # When deepening has ended, branch and bound gets its turns too.
                    _Turns(chain(self._deepening(), every_length.search), shares.deepening),
                ]
                while not self._is_proved and effort.spent - start < self._allowed_steps():
                    min(searches, key=attrgetter("used")).take_one(effort, self.tuning.turn)
        finally:
            if not (is_complete := self._beats_rare_values()):
                self.ranking.depth = 0
        return self._is_proved and is_complete

    def _allowed_steps(self) -> float:
        """Return the budget. It doubles when deepening is through, since a full proof is near."""
        is_near = self.ranking.depth >= self.tuning.deepest
        steps = self.effort.steps(self.budget * (2 if is_near else 1))
        return inf if steps is None else steps

    def _shares(self) -> StepShares:
        """Return how the searches share the steps, which depends on what could be proved."""
        tuning = self.tuning
        if self.limit is None:
            return tuning.shares_with_numbers if self._has_numbers else tuning.shares_otherwise
        return tuning.shares_with_grids if self._grid_bins(self.limit) else tuning.shares_with_limit

    def _beats_rare_values(self) -> bool:
        """Return whether no value that the catalog left out has enough rows for a better rule."""
        # A row's weight is a sum of some strata's weights. Without strata, every row weighs 1.
        heaviest_row = max(1, sum(each for each, _ in self.language.examples.strata))
        # `most` is the greatest weight that a rule with such a value could get right.
        most = self.catalog.set_aside * heaviest_row
        to_beat = self.ranking.to_beat
        return not most or all(
            to_beat and goal.scorer.exact(most, 0) < to_beat.score for goal in self.goals
        )

    # Rules of every length

    def _every_length(self, clingo_due: int) -> Iterator[None]:
        """Explore the classes in turn. Ask clingo after so many steps, then ever more rarely."""
        effort, spent = self.effort, 0
        turns = {search: _Turns(search.explore()) for search in self._unfinished}
        while self._unfinished and not self._is_proved:
            start = effort.spent
            search = min(self._unfinished, key=lambda one: turns[one].used)
            turns[search].take_one(effort, self.tuning.turn)
            spent += effort.spent - start
            if turns[search].used == inf:
                self._unfinished.remove(search)
            if self._unfinished and spent >= clingo_due:
                steps = spent // min(len(self._unfinished), self.tuning.head_start_classes)
                self._unfinished = [
                    s for s in self._unfinished if not self._settled_by_clingo(s, steps)
                ]
                clingo_due = 4 * spent
            self._is_proved = not self._unfinished
            yield

    def _settled_by_clingo(self, search: BranchAndBound, steps: int) -> bool:
        """Ask clingo to finish a class's search, and return whether it has.

        It gets the conditions that branch and bound has not ruled out. It is not asked if grounding
        them would take more than `steps`.
        """
        ranking, tuning = self.ranking, self.tuning
        most_cells = min(tuning.max_cells, steps // tuning.steps_per_cell)
        choices = sum(len(bundle.numbers) for bundle in search.open_bundles())
        likely_cells = choices * self.catalog.data.size // _ROWS_PER_CELL
        if choices > tuning.max_choices or likely_cells > most_cells:
            return False
        numbers = set(search.open_conditions())
        proof = None
        # The places of the ranking are settled from the first down, each by its own question.
        for place in range(ranking.top):
            if place > len(ranking.best):
                break
            ranked = {number for rule in ranking.best[: place + 1] for number in rule.body}
            if proof is None or not ranked <= numbers:  # clingo must know the rules to beat
                numbers |= ranked
                if (encoding := self.language.encoded(sorted(numbers))).size > most_cells:
                    return False
                proof = Proof(search.goal, encoding, ranking)
            self.effort.spend(encoding.size * tuning.steps_per_cell)
            per_conflict = (
                tuning.steps_per_conflict + encoding.size // tuning.cells_per_conflict_step
            )
            if not proof.settle(place, self.effort, steps // per_conflict):
                self.effort.spend(steps)
                return False
        return True

    # Iterative deepening

    def _deepening(self) -> Iterator[float | None]:
        """Prove one length after another, and keep the last in the ranking's `depth`."""
        longest = self.tuning.deepest
        if self.limit is not None:
            longest = min(longest, self.limit)
        for length in range(1, longest + 1):
            if bins := self._grid_bins(length):
                from pyconcept.tables.best_rule.grid_search import GridSearch

                goals = [search.goal for search in self._unfinished]
                grid_search = GridSearch(self.language.grids, self.ranking, self.effort)
                yield from grid_search.explore(goals, length, bins)
                is_last = length == self.limit
            elif length == self.limit:
                return  # that is just the search that `_every_length` is making
            else:
                searches = [search.limited(length) for search in self._unfinished]
                for search in searches:
                    yield from (self._deepening_divisor for _ in search.explore())
                is_last = not any(search.is_truncated for search in searches)
            self.ranking.depth = length
            if is_last:
                self._is_proved = True
                return

    def _grid_bins(self, length: int) -> int | None:
        """Return the most bins that the grid search can afford, or None not to use it."""
        catalog = self.catalog
        goal = self.goals[0]
        examples = self.language.examples
        is_plain = not (catalog.constrained or catalog.data.bias.sets)
        has_all_rows = goal.right | goal.wrong == examples.everyone
        is_short = 0 < length <= len(self.tuning.first_bins)
        is_large = catalog.data.size * max(1, len(examples.strata)) >= self.tuning.grid_rows
        if not (is_plain and has_all_rows and is_short and goal.scorer.ratio):
            return None
        if not (self._has_numbers or is_large):
            return None
        most = self.tuning.first_bins[length - 1]
        classes = len(self._unfinished)
        # A time limit asks for a proof, as a limit on length does.
        budget = self.effort.steps(self.budget) or self.tuning.steps_with_limit
        for bins in (most, most // 2, most // 4):
            if self.language.grids.steps_for(length, bins, classes) <= budget / 3:
                return bins
        return None

    # Better rules to beat

    def _climbing(self) -> Iterator[float | None]:
        """Look for better rules to beat, by hill climbing and then by beam search."""
        goals = [search.goal for search in self._unfinished]
        is_built_in = goals[0].scorer.ratio is not None
        beam_steps = self._beam_steps()
        # Hill climbing knows nothing of constraints or near copies, and a beam search does.
        needs_beam = self.catalog.constrained or self.ranking.earlier or not is_built_in
        if needs_beam and beam_steps <= self.budget / 4:
            for goal in goals:
                self.effort.spend(beam_steps)
                yield None  # a beam can't be paused, so it pays first, and lets the others catch up
                seed(self.language, self.ranking, goal, self.tuning.beam_width)
        if is_built_in:
            from pyconcept.tables.best_rule.hill_climbing import HillClimber

            climber = HillClimber(self.catalog, self.ranking, self.effort, self.tuning)
            to_beat, idle = self.ranking.to_beat, 0  # `idle` counts sweeps with no better rule
            for _ in climber.climbs(goals):
                idle = idle + 1 if self.ranking.to_beat is to_beat else 0
                to_beat = self.ranking.to_beat
                yield 1 + idle / self.tuning.idle_sweeps

    def _beam_steps(self) -> int:
        """Estimate the steps of one beam search."""
        catalog, tuning = self.catalog, self.tuning
        thresholds = sum(min(len(c.numbers), 2 * tuning.beam_thresholds) for c in catalog.chains)
        parents = 1 + tuning.beam_width * (min(self.limit or tuning.deepest, tuning.deepest) - 1)
        per_candidate = tuning.steps_per_candidate + catalog.data.size // tuning.rows_per_step
        return (len(catalog.singles) + thresholds) * parents * per_candidate
