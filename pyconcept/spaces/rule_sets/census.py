"""The rule sets that a search found, in a form that can be counted without listing them.

The search finds sets of numbered *terms*. A term here stands for all the single rules that cover
the same examples, which are its *forms*. So a set of two terms with 3 and 4 forms stands for 12
members of the version space. Every count here is a sum of such products, which NumPy takes over
whole blocks of sets.

The same sums answer any question of the form "how many members have only terms with property P?",
given how many forms of each term have P. For example, if 2 of the 3 forms miss some row, and 1 of
the 4, then 2 of the 12 members miss it. Votes and the use of attributes are asked in that way.

The search comes in *pieces* (`branch_and_bound.py`). A piece whose sets did not fit in memory keeps
only its counts, and is searched again when its sets are needed. Like the search, this module knows
nothing about tables.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock

_EXACT_IN_FLOATS = 2**53  # larger counts are summed as Python's integers, which is slower
_SORTED = 1000  # sets at each level; raising it delays the first member


class FoundSet(NamedTuple):
    """One set of terms, and the mistakes that it makes."""

    terms: tuple[int, ...]
    mistakes: int


class SetLevel(NamedTuple):
    """What members are counted and sorted by."""

    mistakes: int
    size: int  # the number of terms


class Piece(NamedTuple):
    """What one piece of the search found."""

    counts: Counter[SetLevel]  # of members
    blocks: list[SetBlock] | None  # None if they were too many to keep in memory


@dataclass(frozen=True)
class SetCensus:
    """Every irredundant set of terms with at most `max_mistakes` mistakes."""

    form_counts: Sequence[int]  # how many equivalent forms each term has
    max_mistakes: int
    pieces: Sequence[Piece]
    search_again: Callable[[int], Iterable[SetBlock]] = lambda _: ()  # for a piece not kept

    @classmethod
    def of(cls, blocks: list[SetBlock], form_counts: Sequence[int], max_mistakes: int) -> SetCensus:
        """Return the census of some blocks that are all in memory."""
        counts = count_members(blocks, form_count_array(form_counts))
        return cls(form_counts, max_mistakes, [Piece(counts, blocks)])

    def within(self, max_mistakes: int) -> SetCensus:
        """Return the census of only those sets that make at most so many mistakes."""
        if max_mistakes >= self.max_mistakes:
            return self

        def narrowed(blocks: Iterable[SetBlock]) -> Iterator[SetBlock]:
            some_kept = (block for block in blocks if block.mistakes.min() <= max_mistakes)
            return (block.only(block.mistakes <= max_mistakes) for block in some_kept)

        pieces, search_again = [], self.search_again
        for counts, blocks in self.pieces:
            kept = {level: n for level, n in counts.items() if level.mistakes <= max_mistakes}
            pieces.append(Piece(Counter(kept), None if blocks is None else list(narrowed(blocks))))
        return SetCensus(
            self.form_counts, max_mistakes, pieces, lambda piece: narrowed(search_again(piece))
        )

    def with_form_counts(self, form_counts: Sequence[int]) -> SetCensus:
        """Return the census of the same sets, for terms with other numbers of forms."""
        as_array = form_count_array(form_counts)
        pieces = [
            piece._replace(counts=count_members(self._blocks_of(number), as_array))
            for number, piece in enumerate(self.pieces)
        ]
        return replace(self, form_counts=form_counts, pieces=pieces)

    def rewritten(
        self,
        rewrite: Callable[[SetBlock], Iterable[SetBlock]],
        form_counts: Sequence[int],
        kept_bytes: int,
        effort: Effort,
    ) -> SetCensus:
        """Return the census in which each block is replaced by some blocks over other terms."""

        def blocks_of(piece: int) -> Iterator[SetBlock]:
            old = self._blocks_of(piece) if self.pieces[piece].counts else ()
            return (new for block in old for new in rewrite(block))

        pieces = []
        as_array = form_count_array(form_counts)
        for number in range(len(self.pieces)):
            counts = Counter[SetLevel]()
            blocks = []
            for block in blocks_of(number):
                effort.check()
                counts.update(count_members([block], as_array))
                kept_bytes -= sum(array.nbytes for array in block)
                if kept_bytes >= 0:
                    blocks.append(block)
            pieces.append(Piece(counts, blocks if kept_bytes >= 0 else None))
        return SetCensus(form_counts, self.max_mistakes, pieces, blocks_of)

    # Counts

    @cached_property
    def by_mistakes(self) -> dict[int, int]:
        """The number of members with each number of mistakes, fewest mistakes first."""
        counts = Counter[int]()
        for piece in self.pieces:
            for level, count in piece.counts.items():
                counts[level.mistakes] += count
        return dict(sorted(counts.items()))

    @cached_property
    def count(self) -> int:
        """The number of members."""
        return sum(self.by_mistakes.values())

    @cached_property
    def used_terms(self) -> Array:
        """The terms that are in some set, in rising order."""
        is_used = np.zeros(len(self.form_counts) + 1, bool)  # the last entry takes the term -1
        for block in self._blocks():
            is_used[block.prefixes] = is_used[block.last] = True
        return np.flatnonzero(is_used[:-1])

    def count_having(self, forms_having: Array, effort: Effort) -> list[int]:
        """Return, for each of some properties, how many members have it in all of their terms.

        `forms_having` is `used_terms` by properties: how many forms of that term have the property.
        """
        use_floats = self.count < _EXACT_IN_FLOATS
        having, line_of = self._with_empty_set(forms_having.astype(float if use_floats else object))
        totals = np.zeros(having.shape[1], having.dtype)
        for block in self._blocks():
            effort.check()
            # Sum over the last terms of each prefix first, and then multiply by the prefix's terms.
            if use_floats:
                last_terms, column = np.unique(block.last, return_inverse=True)
                follows = np.zeros((len(block.prefixes), len(last_terms)))
                follows[block.prefix_of, column] = 1
                sums = follows @ having[line_of[last_terms]]
            else:
                sums = np.zeros((len(block.prefixes), len(totals)), object)
                np.add.at(sums, block.prefix_of, having[line_of[block.last]])
            for terms in block.prefixes.T:
                sums *= having[line_of[terms]]
            totals += sums.sum(axis=0)
        return list(map(int, totals))

    def fewest_mistakes_having(self, forms_having: Array, effort: Effort) -> list[int | None]:
        """Return the fewest mistakes among the members that `count_having` counts, or None."""
        having, line_of = self._with_empty_set(forms_having > 0)
        fewest = np.full(having.shape[1], max(self.by_mistakes, default=0) + 1)
        none_found = fewest.copy()
        for block in self._blocks():
            effort.check()
            for k in np.flatnonzero(fewest > block.mistakes.min()):
                term_has = having[line_of, k]
                prefix_has = term_has[block.prefixes].all(axis=1)
                set_has = prefix_has[block.prefix_of] & term_has[block.last]
                if set_has.any():
                    fewest[k] = min(fewest[k], block.mistakes[set_has].min())
        return [int(n) if n < none else None for n, none in zip(fewest, none_found, strict=True)]

    def _with_empty_set(self, by_used_term: Array) -> tuple[Array, Array]:
        """Add a line of ones for the term -1 of the empty set. Also return each term's line."""
        line_of = np.full(len(self.form_counts) + 1, len(self.used_terms))
        line_of[self.used_terms] = np.arange(len(self.used_terms))
        ones = np.ones((1, by_used_term.shape[1]), by_used_term.dtype)
        return np.vstack([by_used_term, ones]), line_of

    # The sets themselves

    def _blocks_of(self, piece: int) -> Iterable[SetBlock]:
        kept = self.pieces[piece].blocks
        return self.search_again(piece) if kept is None else kept

    def _blocks(self, level: SetLevel | None = None) -> Iterator[SetBlock]:
        """Yield every block, or those of the pieces that have a set at some level."""
        for number, piece in enumerate(self.pieces):
            if piece.counts and (level is None or level in piece.counts):
                yield from self._blocks_of(number)

    def best_first(self, length: Callable[[int], int] = lambda _: 0) -> Iterator[FoundSet]:
        """Yield each set: those with the fewest mistakes first, and then with the fewest terms.

        The first few at each level are also sorted by the total `length` of their terms.
        """
        for level in sorted({level for piece in self.pieces for level in piece.counts}):
            sets = self._sets_at(level)
            yield from sorted(islice(sets, _SORTED), key=lambda one: sum(map(length, one.terms)))
            yield from sets

    def _sets_at(self, level: SetLevel) -> Iterator[FoundSet]:
        for block in self._blocks(level):
            if block.size == level.size:
                for index in np.flatnonzero(block.mistakes == level.mistakes).tolist():
                    yield FoundSet(block.terms(index), level.mistakes)

    def smallest(self, sizes: Sequence[int], effort: Effort) -> FoundSet | None:
        """Return a set whose terms have the least total size, and of those the fewest mistakes.

        `sizes` has a number for each of `used_terms`.
        """
        by_term = np.zeros(len(self.form_counts) + 1, int)
        by_term[self.used_terms] = sizes
        best_of_blocks = []
        for block in self._blocks():
            effort.check()
            totals = block.totals(by_term)
            least = np.flatnonzero(totals == totals.min())
            index = int(least[block.mistakes[least].argmin()])
            found = FoundSet(block.terms(index), int(block.mistakes[index]))
            best_of_blocks.append((totals[index], found.mistakes, block.size, found))
        return min(best_of_blocks)[-1] if best_of_blocks else None

    def sample(self, size: int, random: Random) -> list[FoundSet]:
        """Return sets that are drawn in proportion to the members that they stand for.

        Each draw is the position of a member. One pass over the blocks then finds them all.
        """
        positions = [random.randrange(self.count) for _ in range(size)]
        waiting = sorted(range(size), key=positions.__getitem__, reverse=True)
        drawn = [FoundSet((), 0)] * size
        form_counts = form_count_array(self.form_counts)
        members_passed = 0
        for block in self._blocks():
            running_total = np.cumsum(_members_per_set(block, form_counts))
            while waiting and positions[waiting[-1]] - members_passed < running_total[-1]:
                draw = waiting.pop()
                position_in_block = positions[draw] - members_passed
                index = int(np.searchsorted(running_total, position_in_block, "right"))
                drawn[draw] = FoundSet(block.terms(index), int(block.mistakes[index]))
            members_passed += int(running_total[-1])
        return drawn


def form_count_array(form_counts: Sequence[int]) -> Array:
    """Return the terms' numbers of forms, and last a 1 for the term -1 of the empty set."""
    is_small = max(form_counts, default=0) < _EXACT_IN_FLOATS
    return np.array([*form_counts, 1], np.int64 if is_small else object)


def count_members(blocks: Iterable[SetBlock], form_counts: Array) -> Counter[SetLevel]:
    """Return how many members some blocks stand for, given a `form_count_array`."""
    counts = Counter[SetLevel]()
    for block in blocks:
        members = _members_per_set(block, form_counts)
        distinct_mistakes, position = np.unique(block.mistakes, return_inverse=True)
        sums = np.zeros(len(distinct_mistakes), members.dtype)
        np.add.at(sums, position, members)
        size = block.size
        for mistakes, count in zip(distinct_mistakes.tolist(), sums.tolist(), strict=True):
            counts[SetLevel(mistakes, size)] += count
    return counts


def _members_per_set(block: SetBlock, form_counts: Array) -> Array:
    """Return how many members each set stands for, in a type that also holds their sum."""
    largest_sum = len(block.last) * int(form_counts[block.last].max())
    for terms in block.prefixes.T:
        largest_sum *= int(form_counts[terms].max())
    kind = np.int64 if largest_sum < _EXACT_IN_FLOATS else object
    per_prefix = form_counts[block.prefixes].astype(kind).prod(axis=1)
    return np.asarray(per_prefix[block.prefix_of] * form_counts[block.last].astype(kind))
