"""The sets of terms that are nearly as good as the best: counted, questioned and listed.

A term stands for all of its spellings, so a set of terms stands for the product of their numbers.
Every count here is a sum of such products, taken over blocks of sets that never become objects.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.search.parallel import silent, spread, workers
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock, SetSearch
from pyconcept.tables.exact.term_matrix import STEPS_A_SECOND, TermMatrix, TooLarge

MAX_STEPS = 200 * STEPS_A_SECOND  # as estimated; a longer search needs a time limit
_OVERRUN = 4  # how many times too low, or too high, an estimate may be
_KEPT_BYTES = 300_000_000  # of sets; the others are searched for again when a question needs them
_SHARED_STEPS = STEPS_A_SECOND  # a shorter search is not worth starting workers for
_CLOSE = 2  # mistakes by which a guess at the fewest may be too high, at no cost
_TASKS_A_JOB = 8
_WHOLE = 2**53  # floats hold every whole number up to this


class Piece(NamedTuple):
    """What one piece of the search found."""

    counts: Counter[tuple[int, int]]  # members by mistakes and size
    blocks: list[SetBlock] | None  # None if they were too many to keep


@dataclass(frozen=True)
class SetCensus:
    """Every set with at most `errors` mistakes."""

    sizes: Sequence[int]  # how many spellings each term has
    errors: int
    pieces: Sequence[Piece]
    again: Callable[[int], Iterable[SetBlock]] = lambda _: ()  # the blocks of a piece not kept

    @classmethod
    def of(cls, blocks: list[SetBlock], sizes: Sequence[int], errors: int) -> SetCensus:
        """Of sets that were found elsewhere."""
        return cls(sizes, errors, [Piece(_counts(blocks, _with_empty(sizes)), blocks)])

    def within(self, errors: int) -> SetCensus:
        """Only the sets with at most so many mistakes."""
        if errors >= self.errors:
            return self

        def fewer(blocks: Iterable[SetBlock]) -> Iterator[SetBlock]:
            return (block.within(errors) for block in blocks if block.mistakes.min() <= errors)

        pieces, again = [], self.again
        for counts, blocks in self.pieces:
            kept = Counter({kind: count for kind, count in counts.items() if kind[0] <= errors})
            pieces.append(Piece(kept, blocks and list(fewer(blocks))))
        return SetCensus(self.sizes, errors, pieces, lambda number: fewer(again(number)))

    def resized(self, sizes: Sequence[int]) -> SetCensus:
        """The same sets, of terms with other numbers of spellings."""
        spelled, pieces = _with_empty(sizes), []
        for number, piece in enumerate(self.pieces):
            blocks = self.again(number) if piece.blocks is None else piece.blocks
            pieces.append(piece._replace(counts=_counts(blocks, spelled)))
        return replace(self, sizes=sizes, pieces=pieces)

    @cached_property
    def by_errors(self) -> dict[int, int]:
        counts = Counter[int]()
        for piece in self.pieces:
            for (mistakes, _), count in piece.counts.items():
                counts[mistakes] += count
        return dict(sorted(counts.items()))

    @cached_property
    def count(self) -> int:
        return sum(self.by_errors.values())

    def _blocks(self, kind: tuple[int, int] | None = None) -> Iterator[SetBlock]:
        for number, piece in enumerate(self.pieces):
            if piece.counts and (kind is None or kind in piece.counts):
                yield from self.again(number) if piece.blocks is None else piece.blocks

    def best_first(self) -> Iterator[tuple[tuple[int, ...], int]]:
        """Each set and its mistakes: fewest mistakes first, and then fewest terms."""
        for mistakes, size in sorted({kind for piece in self.pieces for kind in piece.counts}):
            for block in self._blocks((mistakes, size)):
                if block.size == size:
                    for index in np.flatnonzero(block.mistakes == mistakes).tolist():
                        yield block.terms(index), mistakes

    @cached_property
    def used(self) -> Array:
        """The terms that are in some set, rising."""
        used = np.zeros(len(self.sizes) + 1, bool)
        for block in self._blocks():
            used[block.prefixes] = used[block.last] = True
        return np.flatnonzero(used[:-1])

    def _by_term(self, numbers: Array) -> tuple[Array, Array]:
        """Numbers for the used terms with a row for the empty set, and where each term is."""
        where = np.full(len(self.sizes) + 1, len(self.used))
        where[self.used] = np.arange(len(self.used))
        return np.vstack([numbers, np.ones((1, numbers.shape[1]), numbers.dtype)]), where

    def how_many(self, spellings: Array, effort: Effort) -> list[int]:
        """For each of some properties, the members all of whose terms have it.

        `spellings` is used terms by properties: how many spellings of the term have it.
        """
        exact_floats = self.count < _WHOLE
        spellings, where = self._by_term(spellings.astype(float if exact_floats else object))
        totals = np.zeros(spellings.shape[1], spellings.dtype)
        for block in self._blocks():
            effort.check()
            if exact_floats:
                lasts, column = np.unique(block.last, return_inverse=True)
                follows = np.zeros((len(block.prefixes), len(lasts)))
                follows[block.owner, column] = 1
                sums = follows @ spellings[where[lasts]]
            else:
                sums = np.zeros((len(block.prefixes), len(totals)), object)
                np.add.at(sums, block.owner, spellings[where[block.last]])
            for terms in block.prefixes.T:
                sums *= spellings[where[terms]]
            totals += sums.sum(axis=0)
        return list(map(int, totals))

    def fewest_mistakes(self, spellings: Array, effort: Effort) -> list[int | None]:
        """For each property, the fewest mistakes of a member all of whose terms have it."""
        having, where = self._by_term(spellings > 0)
        fewest = np.full(having.shape[1], self.errors + 1)
        for block in self._blocks():
            effort.check()
            for k in np.flatnonzero(fewest > block.mistakes.min()):
                has = having[where, k]
                members = has[block.prefixes].all(axis=1)[block.owner] & has[block.last]
                if members.any():
                    fewest[k] = min(fewest[k], block.mistakes[members].min())
        return [int(least) if least <= self.errors else None for least in fewest]

    def sample(self, count: int, random: Random) -> list[tuple[tuple[int, ...], int]]:
        """Sets and their mistakes, drawn in proportion to the members that they stand for."""
        draws = [random.randrange(self.count) for _ in range(count)]
        waiting = sorted(range(count), key=draws.__getitem__, reverse=True)
        drawn: list[tuple[tuple[int, ...], int]] = [((), 0)] * count
        spelled, passed = _with_empty(self.sizes), 0
        for block in self._blocks():
            totals = np.cumsum(_members(block, spelled))
            while waiting and draws[waiting[-1]] - passed < totals[-1]:
                k = waiting.pop()
                index = int(np.searchsorted(totals, draws[k] - passed, "right"))
                drawn[k] = block.terms(index), int(block.mistakes[index])
            passed += int(totals[-1])
        return drawn


@dataclass(frozen=True)
class SetProblem:
    """Sets of up to `most` terms of a matrix, whose class 0 is the positive one."""

    matrix: TermMatrix
    sizes: Sequence[int]
    most: int

    def search(self, bar: int, effort: Effort) -> SetSearch:
        return SetSearch(self.matrix, self.most, min(bar, int(self.matrix.masses.sum())), effort)

    def guess(self, effort: Effort) -> int:
        """The mistakes of a good set, which most often is the best."""
        return self.search(0, effort).good_set()

    def steps(self, bar: int, effort: Effort, jobs: int | None = None) -> int:
        """An estimate of the work. Raises `TooLarge` if it would not end in time."""
        steps, seconds = self.search(bar, effort).estimate(), effort.seconds_left()
        if seconds is None:
            most = float(MAX_STEPS)
        else:
            most = (seconds + 1) * STEPS_A_SECOND * _OVERRUN * workers(jobs)
        if steps > most:
            raise TooLarge(f"searching every rule set would take {_duration(steps)}")
        return steps

    def within(
        self,
        errors: int,
        effort: Effort,
        jobs: int | None = None,
        progress: Callable[[str], object] = silent,
        *,
        above_least: bool = False,
    ) -> SetCensus:
        """The sets with at most `errors` mistakes, or with so many more than the best set."""
        guess = self.guess(effort) if above_least else 0
        # If the guess is only a little too high, dropping some sets is cheaper than a new search.
        close = guess - max(_CLOSE, errors // 4) if errors else guess
        pieces, found = self._walk(guess + errors, close, effort, jobs, progress)
        if found < close:
            guess = found
            pieces, _ = self._walk(guess + errors, guess, effort, jobs, progress)
        bar = guess + errors
        census = SetCensus(self.sizes, bar, pieces, lambda k: self.search(bar, Effort()).blocks(k))
        return census.within(min(census.by_errors) + errors) if above_least else census

    def least(
        self, effort: Effort, jobs: int | None = None, progress: Callable[[str], object] = silent
    ) -> int:
        """The fewest mistakes of any set."""
        guess = self.guess(effort)
        return self._walk(guess - 1, guess, effort, jobs, progress)[1] if guess else 0

    def _walk(
        self,
        bar: int,
        least: int,
        effort: Effort,
        jobs: int | None,
        progress: Callable[[str], object],
    ) -> tuple[list[Piece], int]:
        """Every piece; or, if some set makes fewer mistakes than `least`, only the fewest."""
        steps, pieces = self.steps(bar, effort, jobs), self.search(bar, effort).pieces()
        tasks = min(pieces, _TASKS_A_JOB * workers(jobs))
        if workers(jobs) == 1 or steps < _SHARED_STEPS:
            part = effort.allowing(MAX_STEPS * _OVERRUN)
            return _walk(self, bar, least, range(pieces), part, _KEPT_BYTES, progress)
        shares = (
            (self, bar, least, range(k, pieces, tasks), effort.seconds_left(), _KEPT_BYTES // tasks)
            for k in range(tasks)
        )
        found = [Piece(Counter(), None)] * pieces
        for k, (own, fewest) in enumerate(spread(_walk_apart, shares, jobs)):
            progress(f"Searching rule sets: {(k + 1) / tasks:.0%}")
            found[k::tasks], least = own, min(least, fewest)
        return found, least


def _walk_apart(
    problem: SetProblem, bar: int, least: int, numbers: range, seconds: float | None, room: int
) -> tuple[list[Piece], int]:
    effort = Effort(seconds).allowing(MAX_STEPS * _OVERRUN)
    return _walk(problem, bar, least, numbers, effort, room, silent)


def _walk(
    problem: SetProblem,
    bar: int,
    least: int,
    numbers: range,
    effort: Effort,
    room: int,
    progress: Callable[[str], object],
) -> tuple[list[Piece], int]:
    search, spelled = problem.search(bar, effort), _with_empty(problem.sizes)
    pieces = []
    for done, number in enumerate(numbers):
        progress(
            f"Searching rule sets with at most {search.bar:,} mistakes: {done / len(numbers):.0%}"
        )
        counts, blocks = Counter[tuple[int, int]](), []
        for block in search.blocks(number):
            if (fewest := int(block.mistakes.min())) < least:
                least, search.bar = fewest, fewest - 1
            counts.update(_counts([block], spelled))
            if (room := room - sum(array.nbytes for array in block)) >= 0:
                blocks.append(block)
        pieces.append(Piece(counts, blocks if room >= 0 else None))
    return pieces, least


def _with_empty(sizes: Sequence[int]) -> Array:
    """The numbers of spellings, and last the 1 of the empty set."""
    return np.array([*sizes, 1], np.int64 if max(sizes, default=0) < _WHOLE else object)


def _members(block: SetBlock, sizes: Array) -> Array:
    """How many members each set stands for, in a type that also holds their sum."""
    most = len(block.last) * int(sizes[block.last].max())
    for terms in block.prefixes.T:
        most *= int(sizes[terms].max())
    kind = np.int64 if most < _WHOLE else object
    prefixes = sizes[block.prefixes].astype(kind).prod(axis=1)
    return np.asarray(prefixes[block.owner] * sizes[block.last].astype(kind))


def _counts(blocks: Iterable[SetBlock], sizes: Array) -> Counter[tuple[int, int]]:
    counts = Counter[tuple[int, int]]()
    for block in blocks:
        members = _members(block, sizes)
        levels, level = np.unique(block.mistakes, return_inverse=True)
        sums = np.zeros(len(levels), members.dtype)
        np.add.at(sums, level, members)
        counts.update({(int(m), block.size): int(n) for m, n in zip(levels, sums, strict=True)})
    return counts


def _duration(steps: int) -> str:
    seconds = steps / STEPS_A_SECOND
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"roughly {float(f'{seconds / length:.1g}'):,.0f} {unit}"
    return f"roughly {seconds:.0f} seconds"
