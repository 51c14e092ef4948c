"""Branch and bound for every small set of terms whose union makes few mistakes.

This is the engine behind a version space of rule sets. `near_best.py` runs it, and `census.py`
counts what it finds. It sees only a `TermMatrix`, which says which *groups* of rows each *term*, or
single rule, covers. Class 0 of the matrix is the positive one.

A set covers the union of its terms. Give each group a net weight: that of its positive rows, less
that of its negative rows. A set's mistakes are then the weight of all the positives, less the net
weight that it covers. Adding a term to a set has a *gain*, from the newly covered groups whose net
weight is above zero, and a *loss*, from those whose net weight is below zero.

The search grows *prefixes*, which are sets that have room for more terms. To meet each set once, it
ranks the terms that may follow a prefix by their loss, and lets a term be followed only by terms of
lower rank. So the term with the largest loss comes first and is charged in full. The later ones can
at best add their gains at no loss, and that is the bound.

For example, let there be 100 positives, and let a set have two terms and at most 20 mistakes. A
first term with a gain of 50 and a loss of 10 leaves 60 mistakes. So it is pruned unless some term
of lower rank has a gain of 40 or more.

Prefixes are handled depth first in batches. Memory is therefore bounded, and one matrix product
tells what every term would do after every prefix of a batch. In the comments, an array that is
"prefixes by columns" has a line for each prefix and a column for each term that may follow.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.search.term_matrix import TermMatrix, batch_size, exact_floats

_STEPS_TO_RANK = 0.3  # what ranking one term after one prefix costs, as measured
_STEPS_TO_FILTER = 0.01  # the same, for deciding whether it may follow the prefix at all


@dataclass(frozen=True)
class SetTuning:
    """The tuned constants of the search for rule sets. None of them changes a count."""

    # Prefixes times terms in one batch. Raising it takes about 40 bytes a cell at each depth.
    batch_cells: int = 2**21
    # First terms in one piece of a search for three terms. Raising it makes fewer, longer pieces.
    piece_size: int = 64
    # Prefixes sampled at each depth to estimate the work. Raising it makes the estimate steadier.
    probes: int = 48
    # Estimated steps. A longer search is refused, unless the user gives a time limit.
    max_steps: int = 200 * STEPS_PER_SECOND
    # The factor by which an estimate may be wrong. Raising it stops fewer searches half way.
    estimate_error: int = 4
    # Estimated steps. A shorter search is not worth starting workers for.
    parallel_steps: int = STEPS_PER_SECOND
    # Bytes of found sets to keep. The others are searched for again when a question needs them.
    kept_bytes: int = 300_000_000


class SetBlock(NamedTuple):
    """Sets of one size, stored compactly: each is a shared prefix and a last term."""

    prefixes: Array  # a line of terms for each prefix
    prefix_of: Array  # for each set, its line in `prefixes`
    last: Array  # for each set, its last term; -1 in the set of no terms
    mistakes: Array  # for each set

    @classmethod
    def of(cls, sets: Sequence[Sequence[int]], mistakes: Sequence[int]) -> SetBlock:
        """Return the block of some sets, which must have the same size."""
        terms = np.array([own or [-1] for own in sets], np.int32)
        return cls(terms[:, :-1], np.arange(len(sets)), terms[:, -1], np.array(mistakes))

    @property
    def size(self) -> int:
        """The number of terms in each set."""
        return self.prefixes.shape[1] + 1 if self.last[0] >= 0 else 0

    def only(self, is_kept: Array) -> SetBlock:
        """Return the block of those sets at which a mask is true."""
        prefix_of = self.prefix_of[is_kept]
        is_used = np.bincount(prefix_of, minlength=len(self.prefixes)) > 0
        new_line = (np.cumsum(is_used) - 1).astype(prefix_of.dtype)
        kept = self.last[is_kept], self.mistakes[is_kept]
        return SetBlock(self.prefixes[is_used], new_line[prefix_of], *kept)

    def lines(self) -> Array:
        """Return a line with the terms of each set."""
        return np.column_stack([self.prefixes[self.prefix_of], self.last])[:, : self.size]

    def totals(self, amounts: Array) -> Array:
        """Return the sum of its terms' amounts for each set. The last amount is for the term -1."""
        return np.asarray(amounts[self.prefixes].sum(axis=1)[self.prefix_of] + amounts[self.last])

    def terms(self, index: int) -> tuple[int, ...]:
        """Return the terms of one set, in rising order."""
        terms = [*self.prefixes[self.prefix_of[index]].tolist(), int(self.last[index])]
        return tuple(sorted(terms[: self.size]))


class _SetPrefixes(NamedTuple):
    """A batch of prefixes of one size."""

    terms: Array  # a line of terms for each prefix
    uncovered: Array  # the set of groups that each prefix leaves
    mistakes: Array  # of each prefix, taken as a set by itself
    columns: Array  # the terms that may follow any prefix of the batch
    allowed: Array  # prefixes by columns: whether that term may follow that prefix


class _Branches(NamedTuple):
    """The pairs of a prefix and a next term that the bound did not prune."""

    parents: _SetPrefixes
    # One entry for each branch:
    parent: Array  # its prefix, as a position in `parents`
    column: Array  # its next term, as a position in `parents.columns`
    mistakes: Array  # those of the longer prefix
    needed_gain: Array  # the least gain with which a further term can follow it
    # Prefixes by columns:
    gain: Array  # the gain of that term after that prefix; -1 if it may not follow
    rank: Array  # its rank after that prefix


class _Expansion(NamedTuple):
    """What adding one term to a batch of prefixes gives. Either part may be missing."""

    found: SetBlock | None
    branches: _Branches | None


class SetSearch:
    """Finds the irredundant sets of up to `max_terms` terms with at most `max_mistakes` mistakes.

    A set is irredundant if each of its terms covers a positive row that no other does. The caller
    may lower `max_mistakes` while the search runs.
    """

    def __init__(
        self,
        matrix: TermMatrix,
        max_terms: int,
        max_mistakes: int,
        effort: Effort,
        tuning: SetTuning,
    ) -> None:
        self.max_mistakes = max_mistakes
        self._matrix, self._max_terms = matrix, max_terms
        self._effort, self._tuning = effort, tuning
        # Each further term multiplies the work under a first term, so deeper searches get fewer.
        self._piece_size = max(1, tuning.piece_size // 4 ** max(0, max_terms - 3))
        positives, negatives = matrix.weights.T
        self._net = exact_floats(positives - negatives, also=positives.sum())
        self._gains, self._losses = np.maximum(self._net, 0), np.maximum(-self._net, 0)
        self._has_positive = exact_floats(positives > 0)
        self._positive_groups = matrix.group_set(positives > 0)
        self._root = _SetPrefixes(
            terms=np.zeros((1, 0), np.int32),
            uncovered=matrix.all_groups(),
            mistakes=np.array([positives.sum()], self._net.dtype),
            columns=np.arange(len(matrix), dtype=np.int32),
            allowed=np.full((1, len(matrix)), max_terms > 0),
        )

    # Walking the tree

    @cached_property
    def _first_terms(self) -> _Expansion:
        return self._expand(self._root)

    def piece_count(self) -> int:
        """Return into how many pieces the search falls. Each can be run, or run again, by itself.

        Piece 0 has the sets of no term and of one term. Each other piece has the longer sets that
        start with a few of the first terms.
        """
        branches = self._first_terms.branches
        return 1 + (ceil(len(branches.parent) / self._piece_size) if branches else 0)

    def blocks(self, piece: int) -> Iterator[SetBlock]:
        """Yield the sets of one piece. For a given `max_mistakes`, their order never varies."""
        single_terms, branches = self._first_terms
        if piece == 0:
            if self._root.mistakes[0] <= self.max_mistakes:
                yield SetBlock.of([()], [int(self._root.mistakes[0])])
            if single_terms:
                yield single_terms
        elif branches:
            start = (piece - 1) * self._piece_size
            end = min(start + self._piece_size, len(branches.parent))
            yield from self._sets_below(branches, np.arange(start, end))

    def _sets_below(self, branches: _Branches, chosen: Array) -> Iterator[SetBlock]:
        """Yield the sets that extend the `chosen` branches by one or more terms."""
        for batch in self._batches(branches, chosen):
            found, deeper = self._expand(self._longer_prefixes(branches, batch))
            if found:
                yield found
            if deeper:
                yield from self._sets_below(deeper, np.arange(len(deeper.parent)))

    def _batches(self, branches: _Branches, chosen: Array) -> Iterator[Array]:
        """Split the `chosen` branches into batches.

        Once a batch is a quarter full, it ends where the parent changes. The fewer parents it has,
        the fewer groups are uncovered in it, and only those enter the matrix product.
        """
        parent = branches.parent[chosen]
        size = self._batch_size(branches)
        start = 0
        while start < len(chosen):
            last_parent = parent[min(start + size // 4, len(chosen) - 1)]
            end = min(start + size, int(np.searchsorted(parent, last_parent, "right")))
            yield chosen[start:end]
            start = end

    def _batch_size(self, branches: _Branches) -> int:
        return batch_size(len(branches.parents.columns), len(self._net), self._tuning.batch_cells)

    def estimate(self) -> int:
        """Return about how many steps the whole search takes, by Knuth's sampling of its tree."""
        random = np.random.default_rng(0)
        branches = self._first_terms.branches
        steps = 0.0
        scale = 1.0  # how many prefixes of the real tree each sampled one stands for
        while branches:
            count = len(branches.parent)
            sample_size = min(count, self._tuning.probes, self._batch_size(branches))
            scale *= count / sample_size
            spent_before = self._effort.spent
            sample = np.sort(random.choice(count, sample_size, replace=False))
            branches = self._expand(self._longer_prefixes(branches, sample)).branches
            steps += scale * (self._effort.spent - spent_before)
        return int(steps)

    # One level of the tree

    def _longer_prefixes(self, branches: _Branches, chosen: Array) -> _SetPrefixes:
        """Return the `chosen` branches as a batch of prefixes, without the redundant ones."""
        parents = branches.parents
        next_terms = parents.columns[branches.column[chosen]]
        terms = np.column_stack([parents.terms[branches.parent[chosen]], next_terms])
        private = private_positives(self._matrix, terms, self._positive_groups)
        is_needed = [own.any(axis=1) for own in private]
        is_irredundant = np.logical_and.reduce(is_needed)
        chosen, terms = chosen[is_irredundant], terms[is_irredundant]
        columns, allowed = self._followers(branches, chosen)
        uncovered = parents.uncovered[branches.parent[chosen]] & ~self._matrix.covers[terms[:, -1]]
        return _SetPrefixes(terms, uncovered, branches.mistakes[chosen], columns, allowed)

    def _followers(self, branches: _Branches, chosen: Array) -> tuple[Array, Array]:
        """Return `columns` and `allowed` for the batch that the `chosen` branches make.

        A term may follow a branch if it has a lower rank, and the gain that the branch needs.
        """
        parent = branches.parent[chosen]
        own_rank = branches.rank[parent, branches.column[chosen]]
        needed_gain = branches.needed_gain[chosen]
        # A first, loose test for the whole batch leaves few columns for the test of each branch.
        parents = slice(parent.min(initial=len(branches.rank)), parent.max(initial=0) + 1)
        rank = branches.rank[parents]
        gain = branches.gain[parents]
        line = parent - parents.start
        passes = (rank < own_rank.max(initial=0)) & (gain >= needed_gain.min(initial=np.inf))
        likely = np.flatnonzero(passes.any(axis=0))
        allowed = rank.take(likely, 1)[line] < own_rank[:, None]
        allowed &= gain.take(likely, 1)[line] >= needed_gain[:, None]
        self._effort.spend(int(allowed.size * _STEPS_TO_FILTER))
        used = np.flatnonzero(allowed.any(axis=0))
        return branches.parents.columns[likely[used]], allowed.take(used, 1)

    def _expand(self, prefixes: _SetPrefixes) -> _Expansion:
        """Add each allowed term to each prefix."""
        if not prefixes.allowed.any():
            return _Expansion(None, None)

        def newly_covered(weights: Array) -> Array:
            uncovered, columns = prefixes.uncovered, prefixes.columns
            return self._matrix.overlaps(uncovered, weights, columns, self._effort)

        before = prefixes.mistakes[:, None]
        if prefixes.terms.shape[1] + 1 == self._max_terms:
            return _Expansion(self._found(prefixes, before - newly_covered(self._net)), None)
        gain = newly_covered(self._gains)
        loss = newly_covered(self._losses)
        found = self._found(prefixes, before - gain + loss)
        return _Expansion(found, self._branches(prefixes, gain, loss))

    def _found(self, prefixes: _SetPrefixes, mistakes: Array) -> SetBlock | None:
        """Return the irredundant sets with few enough `mistakes`, which is prefixes by columns."""
        is_found = (mistakes <= self.max_mistakes) & prefixes.allowed
        lines = np.flatnonzero(is_found.any(axis=1))
        if not len(lines):
            return None
        columns = np.flatnonzero(is_found.any(axis=0))
        is_found = is_found[lines].take(columns, 1)
        last = prefixes.columns[columns]

        def positive_groups_shared(sets: Array) -> Array:
            return self._matrix.overlaps(sets, self._has_positive, last, self._effort)

        # The last term must cover a new positive, and must leave each earlier term one of its own.
        is_found &= positive_groups_shared(prefixes.uncovered[lines]) > 0
        for private in private_positives(
            self._matrix, prefixes.terms[lines], self._positive_groups
        ):
            shared = positive_groups_shared(private)
            is_found &= shared < np.bitwise_count(private).sum(axis=1, dtype=shared.dtype)[:, None]
        has_a_set = is_found.any(axis=1)
        lines = lines[has_a_set]
        prefix_of, column = np.nonzero(is_found[has_a_set])
        self._effort.spend(int(len(prefix_of) * _STEPS_TO_RANK))
        if not len(prefix_of):
            return None
        # There may be a hundred million sets, so they are stored in the narrowest integers.
        whole = np.int32 if self.max_mistakes < 2**31 else np.int64
        own_mistakes = mistakes[lines[prefix_of], columns[column]].astype(whole)
        prefix_of = prefix_of.astype(np.int16)
        return SetBlock(prefixes.terms[lines], prefix_of, last[column], own_mistakes)

    def _branches(self, prefixes: _SetPrefixes, gain: Array, loss: Array) -> _Branches | None:
        """Apply the bound, and return the next terms after which further terms can still succeed.

        `gain` and `loss` are prefixes by columns.
        """
        # A loss is never undone, and a prefix has mistakes that would stay even after every gain.
        lasting = prefixes.mistakes - self._matrix.totals(prefixes.uncovered, self._gains)
        allowed = prefixes.allowed & (loss <= (self.max_mistakes - lasting)[:, None])
        used = np.flatnonzero(allowed.any(axis=0))
        if not len(used):
            return None
        allowed = allowed.take(used, 1)
        gain = gain.take(used, 1)
        loss = loss.take(used, 1)
        self._effort.spend(int(allowed.size * _STEPS_TO_RANK))
        mistakes = prefixes.mistakes[:, None] - gain + loss
        gain[~allowed] = -1

        # In the matrices below, each prefix's terms are in the order of their rank.
        cells = _cells_by_rank(allowed, gain, loss)
        room = min(self._max_terms - prefixes.terms.shape[1] - 1, len(used))
        best_gain, best_gain_with_one_fewer = _best_later_gains(gain.take(cells), room)
        excess = mistakes.take(cells) - self.max_mistakes
        kept = np.flatnonzero((excess <= best_gain) & allowed.take(cells))
        if not len(kept):
            return None
        if room == 1:
            # Branches with a like excess can be followed by the same few terms. Putting them in
            # one batch keeps its columns few.
            kept = kept[np.lexsort([excess.take(kept), kept // len(used)])]
        needed_gain = np.maximum(excess.take(kept) - best_gain_with_one_fewer.take(kept), 0)

        rank = np.empty(cells.shape, np.int32)
        rank.put(cells, np.arange(len(used), dtype=np.int32))  # `put` repeats it for each prefix
        kept_cells = cells.take(kept)
        parent, column = np.divmod(kept_cells, len(used))
        parents = prefixes._replace(columns=prefixes.columns[used])
        kept_mistakes = mistakes.take(kept_cells)
        return _Branches(parents, parent, column, kept_mistakes, needed_gain, gain, rank)


def private_positives(matrix: TermMatrix, sets: Array, positive_groups: Array) -> list[Array]:
    """Return, for each position in some sets, the positive groups that only its term covers."""
    covers = [matrix.covers[terms] for terms in sets.T]
    once = twice = np.zeros((), np.uint64)
    for cover in covers:
        once, twice = once | cover, twice | (once & cover)
    return [cover & ~twice & positive_groups for cover in covers]


def _cells_by_rank(allowed: Array, gain: Array, loss: Array) -> Array:
    """Return each line's cells by rising loss and then gain, as indexes into the flat matrix.

    Any order is sound. Only that of the first terms, where there is one line, has to be the same
    on every machine, because it decides the pieces.
    """
    key = np.where(allowed, loss + gain / (gain.max() + 1), -1)
    cells = np.argsort(key, axis=1, kind="stable" if len(key) == 1 else None)
    cells += np.arange(len(key))[:, None] * key.shape[1]
    return cells


def _best_later_gains(gains_by_rank: Array, room: int) -> tuple[Array, Array]:
    """Return, for each cell, the largest sum of `room` gains of lower rank, and of one fewer.

    By dynamic programming: the best choice of n gains is one gain, and the best n - 1 below it.
    """
    gains = np.maximum(gains_by_rank, 0)
    best = with_one_fewer = np.zeros_like(gains)
    for _ in range(room):
        with_one_fewer = best
        best = np.zeros_like(gains)
        np.maximum.accumulate((gains + with_one_fewer)[:, :-1], axis=1, out=best[:, 1:])
    return best, with_one_fewer
