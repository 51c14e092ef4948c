"""The search for every set of terms that is nearly as good as the best one (a Rashomon set).

`branch_and_bound.py` finds the sets within a given number of mistakes. This module decides that
number and runs it. A beam search first guesses the fewest mistakes, and is nearly always right. The
work is then estimated, so that a search which would not end is refused at once. If branch and bound
meets a set that is clearly better than the guess, it finishes looking for the best one only, and
then starts again from the true minimum.

The search comes in pieces, which workers can share. Like branch and bound, this module sees only a
`TermMatrix`, which says what each *term*, or single rule, covers. Its class 0 is the positive one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.search.parallel import silent, spread, workers
from pyconcept.search.term_matrix import TermMatrix, TooLarge, exact_floats
from pyconcept.spaces.rule_sets.branch_and_bound import SetSearch, SetTuning
from pyconcept.spaces.rule_sets.census import (
    Piece,
    SetCensus,
    SetLevel,
    count_members,
    form_count_array,
)

TUNING = SetTuning()
_TERMS_PER_BEAM_PLACE = 64  # the beam keeps one set for so many terms; raising it narrows the beam
_BEAM_WIDTHS = 8, 64  # sets; the narrowest beam and the widest
_SMALL_ERROR = 2  # mistakes by which the guess may always be too high without a second search
_TASKS_PER_WORKER = 8  # raising it balances the workers better, and repeats more of their set-up


class TooSlow(TooLarge):
    """A search would fit in memory, but is estimated to take too long."""


class _Run(NamedTuple):
    """The result of one run of branch and bound."""

    pieces: list[Piece]  # incomplete if a set made fewer mistakes than was expected
    fewest: int  # the fewest mistakes of any set, if that is below what was expected


@dataclass(frozen=True)
class NearBestSearch:
    """The irredundant sets of up to `max_terms` terms of a matrix."""

    matrix: TermMatrix
    form_counts: list[int]  # how many equivalent forms each term has
    max_terms: int
    jobs: int | None = None
    tuning: SetTuning = field(default_factory=lambda: TUNING)

    def within(
        self, max_mistakes: int, effort: Effort, progress: Callable[[str], object] = silent
    ) -> SetCensus:
        """Return the sets that make at most `max_mistakes` mistakes."""
        return self._census(max_mistakes, self._run(max_mistakes, 0, effort, progress))

    def near_best(
        self, slack: int, effort: Effort, progress: Callable[[str], object] = silent
    ) -> SetCensus:
        """Return the sets that make at most `slack` more mistakes than the best set."""
        guess = self.guess(effort)
        # If the guess is only a little too high, dropping some sets is cheaper than a new search.
        expected = guess - max(_SMALL_ERROR, slack // 4) if slack else guess
        run = self._run(guess + slack, expected, effort, progress)
        if run.fewest < expected:
            guess = run.fewest
            run = self._run(guess + slack, guess, effort, progress)
        census = self._census(guess + slack, run)
        return census.within(min(census.by_mistakes) + slack)

    def fewest_mistakes(self, effort: Effort, progress: Callable[[str], object] = silent) -> int:
        """Return the fewest mistakes of any set, by proving that none beats the best one met."""
        guess = self.guess(effort)
        return self._run(guess - 1, guess, effort, progress).fewest if guess else 0

    def guess(self, effort: Effort) -> int:
        """Return the mistakes of a good set, which most often is the best one."""
        return _BeamSearch(self.matrix, effort).fewest_mistakes(self.max_terms)

    def estimated_steps(self, max_mistakes: int, effort: Effort) -> int:
        """Return an estimate of a search's work. Raise `TooSlow` if it would not end in time."""
        steps = self._search(max_mistakes, effort).estimate()
        seconds = effort.seconds_left()
        affordable = float(self.tuning.max_steps)
        if seconds is not None:  # the user chose to wait, so only a hopeless search is refused
            affordable = (seconds + 1) * STEPS_PER_SECOND * workers(self.jobs)
            affordable *= self.tuning.estimate_error
        if steps > affordable:
            raise TooSlow(f"searching every rule set would take {_duration(steps)}")
        return steps

    def _search(self, max_mistakes: int, effort: Effort) -> SetSearch:
        max_mistakes = min(max_mistakes, int(self.matrix.weights.sum()))
        return SetSearch(self.matrix, self.max_terms, max_mistakes, effort, self.tuning)

    def _census(self, max_mistakes: int, run: _Run) -> SetCensus:
        """Return the census of a run, which can search again for the pieces that it dropped."""
        return SetCensus(
            self.form_counts,
            max_mistakes,
            run.pieces,
            search_again=lambda piece: self._search(max_mistakes, Effort()).blocks(piece),
        )

    def _run(
        self, max_mistakes: int, expected: int, effort: Effort, progress: Callable[[str], object]
    ) -> _Run:
        """Run every piece, here or on workers. No set is `expected` to make fewer mistakes."""
        steps = self.estimated_steps(max_mistakes, effort)
        pieces = self._search(max_mistakes, effort).piece_count()
        kept_bytes = self.tuning.kept_bytes
        limits = max_mistakes, expected
        if workers(self.jobs) == 1 or steps < self.tuning.parallel_steps:
            seconds = effort.seconds_left()
            return self._run_pieces(*limits, seconds, range(pieces), kept_bytes, progress)
        tasks = min(pieces, _TASKS_PER_WORKER * workers(self.jobs))
        # The time left is read as each task is handed out, since a task may wait for its turn.
        shares = (
            (*limits, effort.seconds_left(), range(k, pieces, tasks), kept_bytes // tasks)
            for k in range(tasks)
        )
        found = [Piece(Counter(), None)] * pieces
        fewest = expected
        for k, run in enumerate(spread(self._run_pieces, shares, self.jobs)):
            progress(f"Searching rule sets: {(k + 1) / tasks:.0%}")
            found[k::tasks], fewest = run.pieces, min(fewest, run.fewest)
        return _Run(found, fewest)

    def _run_pieces(
        self,
        max_mistakes: int,
        expected: int,
        seconds: float | None,
        numbers: range,
        kept_bytes: int,
        progress: Callable[[str], object] = silent,
    ) -> _Run:
        """Run some pieces. Once a set beats what was `expected`, look only for better ones."""
        effort = Effort(seconds).allowing(self.tuning.max_steps * self.tuning.estimate_error)
        search = self._search(max_mistakes, effort)
        form_counts = form_count_array(self.form_counts)
        pieces, fewest = [], expected
        for done, number in enumerate(numbers):
            progress(f"Searching rule sets: {done / len(numbers):.0%}")
            counts = Counter[SetLevel]()
            blocks = []
            for block in search.blocks(number):
                if block.mistakes.min() < fewest:
                    fewest = int(block.mistakes.min())
                    search.max_mistakes = fewest - 1
                counts.update(count_members([block], form_counts))
                kept_bytes -= sum(array.nbytes for array in block)
                if kept_bytes >= 0:
                    blocks.append(block)
            pieces.append(Piece(counts, blocks if kept_bytes >= 0 else None))
        return _Run(pieces, fewest)


class _BeamSearch:
    """Finds a good set by adding one term at a time, and then by swapping one term at a time."""

    def __init__(self, matrix: TermMatrix, effort: Effort) -> None:
        self._matrix, self._effort = matrix, effort
        positives, negatives = matrix.weights.T
        self._all_positives = int(positives.sum())
        self._net = exact_floats(positives - negatives, also=self._all_positives)
        self._width = int(np.clip(len(matrix) // _TERMS_PER_BEAM_PLACE, *_BEAM_WIDTHS))

    def fewest_mistakes(self, max_terms: int) -> int:
        """Return the mistakes of the best set that was met."""
        fewest = self._all_positives
        beam = np.zeros((1, 0), np.int32)
        terms_to_add = max_terms if len(self._matrix) else 0
        for _ in range(terms_to_add):
            longer, mistakes = self._best_extensions(beam)
            if mistakes >= fewest:
                break
            beam, fewest = longer, mistakes
        while beam.shape[1] > 1:
            shorter = [np.delete(beam, position, axis=1) for position in range(beam.shape[1])]
            beam, mistakes = self._best_extensions(np.concatenate(shorter))
            if mistakes >= fewest:
                break
            fewest = mistakes
        return fewest

    def _best_extensions(self, sets: Array) -> tuple[Array, int]:
        """Return the next beam, of sets with one more term, and the fewest mistakes in it."""
        matrix = self._matrix
        if len(sets) > 1:
            sets = np.unique(np.sort(sets, axis=1), axis=0)
        covered = np.bitwise_or.reduce(matrix.covers[sets], axis=1)
        before = self._all_positives - matrix.totals(covered, self._net)
        added = matrix.overlaps(~covered, self._net, np.arange(len(matrix)), self._effort)
        mistakes = before[:, None] - added
        if len(sets) == 1:  # one set fills the beam with its best few extensions
            last = np.argsort(mistakes[0], kind="stable")[: self._width]
            parents = np.zeros(len(last), np.intp)
        else:  # each set gives only its best one, which keeps the beam varied
            parents = np.argsort(mistakes.min(axis=1), kind="stable")[: self._width]
            last = mistakes.argmin(axis=1)[parents]
        return np.column_stack([sets[parents], last]), int(mistakes.min())


def _duration(steps: int) -> str:
    """Return the time that so many steps take, in words, to one significant digit."""
    seconds = steps / STEPS_PER_SECOND
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"roughly {float(f'{seconds / length:.1g}'):,.0f} {unit}"
    return f"roughly {seconds:.0f} seconds"
