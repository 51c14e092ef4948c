"""Branch and bound for every small set of terms whose union makes few mistakes.

A group's weight is its positives less its negatives, so a set's mistakes are all the positives
less the weight that it covers. The terms that may follow a prefix are put in falling order of
the negative weight that they add. The first of a set then pays for all of its negatives, and
the later ones can at best add their positives for free, which is the bound. Prefixes go depth
first in batches, so memory is bounded and each batch is one matrix product.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.exact.term_matrix import TermMatrix, exact

_BATCH = 256  # prefixes at once; fewer waste the matrix product, more blunt the bound on columns
_BATCH_CELLS = 2**21  # prefixes by terms, or by groups, at once; each takes about 40 bytes a level
_PIECE = 64  # first terms in one piece of a search for three terms; fewer in a deeper one
_TERMS_A_BEAM = 64  # the search that sets the bar keeps one set of each size for so many terms
_PROBES = 48  # prefixes sampled at each size to estimate the work
_STEPS_TO_RANK = 30  # for each prefix and term


class Prefixes(NamedTuple):
    """Sets of one size that may grow."""

    terms: Array  # prefixes by their size
    left: Array  # the groups that each leaves
    mistakes: Array
    columns: Array  # the terms that may follow any of them
    allowed: Array  # prefixes by columns


class SetBlock(NamedTuple):
    """Sets of one size, each a prefix and a last term, in the order of their prefixes."""

    prefixes: Array
    owner: Array  # the row of `prefixes` that each set starts with
    last: Array  # -1 in the empty set
    mistakes: Array

    @classmethod
    def of(cls, sets: Sequence[Sequence[int]], mistakes: Sequence[int]) -> SetBlock:
        terms = np.array([own or [-1] for own in sets], np.int32)
        return cls(terms[:, :-1], np.arange(len(sets)), terms[:, -1], np.array(mistakes))

    @property
    def size(self) -> int:
        return int(self.prefixes.shape[1] + (self.last[0] >= 0))

    def within(self, errors: int) -> SetBlock:
        """Those with at most so many mistakes."""
        kept = self.mistakes <= errors
        rows, owner = np.unique(self.owner[kept], return_inverse=True)
        owner = owner.astype(self.owner.dtype)
        return SetBlock(self.prefixes[rows], owner, self.last[kept], self.mistakes[kept])

    def terms(self, index: int) -> tuple[int, ...]:
        """One of the sets."""
        terms = [*self.prefixes[self.owner[index]].tolist(), int(self.last[index])]
        return tuple(sorted(terms[: self.size]))


class Branches(NamedTuple):
    """The ways to grow some prefixes that the bound leaves. Matrices are prefixes by columns."""

    parents: Prefixes
    owner: Array  # for each way, its prefix
    column: Array  # and its next term
    mistakes: Array  # of the longer prefix
    least_gain: Array  # the positive weight that a term needs to follow it
    gain: Array  # the positive weight that each term adds; -1 if it may not follow
    rank: Array  # a term can only be followed by those of lower rank


class SetSearch:
    """The sets of up to `most` terms with at most `bar` mistakes, and no term to spare.

    Class 0 of the matrix is the positive one. The bar may be lowered while the search runs.
    """

    def __init__(self, matrix: TermMatrix, most: int, bar: int, effort: Effort) -> None:
        self.matrix, self.most, self.bar, self.effort = matrix, most, bar, effort
        self._piece = max(1, _PIECE // 4 ** max(0, most - 3))
        positives, negatives = matrix.masses.T
        self.net = exact(np.r_[positives - negatives, positives.sum()])[:-1]
        self.gains, self.losses = np.maximum(self.net, 0), np.maximum(-self.net, 0)
        self.positive = exact(positives > 0)
        self.root = Prefixes(
            np.zeros((1, 0), np.int32),
            matrix.everything(),
            np.array([positives.sum()], self.net.dtype),
            np.arange(len(matrix), dtype=np.int32),
            np.full((1, len(matrix)), most > 0),
        )

    @cached_property
    def _first(self) -> tuple[SetBlock | None, Branches | None]:
        return self._expand(self.root)

    def pieces(self) -> int:
        """Into how many pieces the search falls. Piece 0 is the sets of no term and of one."""
        _, branches = self._first
        return 1 + (ceil(len(branches.owner) / self._piece) if branches else 0)

    def blocks(self, piece: int) -> Iterator[SetBlock]:
        """The sets in one piece of the search. With one bar, they always come in one order."""
        singles, branches = self._first
        if piece == 0:
            if self.root.mistakes[0] <= self.bar:
                yield SetBlock.of([()], [int(self.root.mistakes[0])])
            if singles:
                yield singles
        elif branches:
            ways = np.arange(len(branches.owner))[(piece - 1) * self._piece :][: self._piece]
            yield from self._below(branches, ways)

    def _below(self, branches: Branches, ways: Array) -> Iterator[SetBlock]:
        for batch in self._batches(branches, ways):
            block, deeper = self._expand(self._grown(branches, batch))
            if block:
                yield block
            if deeper:
                yield from self._below(deeper, np.arange(len(deeper.owner)))

    def _batches(self, branches: Branches, ways: Array) -> Iterator[Array]:
        """Where one prefix has enough ways to fill a batch, only its groups enter the product."""
        owner, size, start = branches.owner[ways], self._batch(branches), 0
        while start < len(ways):
            enough = owner[min(start + size // 4, len(ways) - 1)]
            end = min(start + size, int(np.searchsorted(owner, enough, "right")))
            yield ways[start:end]
            start = end

    def _batch(self, branches: Branches) -> int:
        widest = max(len(branches.parents.columns), len(self.net) // 8, 128)
        return max(1, min(_BATCH * max(1, 1024 // widest), _BATCH_CELLS // widest))

    def _grown(self, branches: Branches, ways: Array) -> Prefixes:
        """The longer prefixes, but for those with a term to spare."""
        parents = branches.parents
        owner, column = branches.owner[ways], branches.column[ways]
        terms = np.column_stack([parents.terms[owner], parents.columns[column]])
        kept = np.logical_and.reduce([own.any(axis=1) for own in self._private(terms)])
        ways, owner, column, terms = ways[kept], owner[kept], column[kept], terms[kept]
        own_rank, least_gain = branches.rank[owner, column], branches.least_gain[ways]
        among = slice(owner.min(initial=len(parents.terms)), owner.max(initial=0) + 1)
        rank, gain = branches.rank[among], branches.gain[among]
        near = (rank < own_rank.max(initial=0)) & (gain >= least_gain.min(initial=np.inf))
        near, row = np.flatnonzero(near.any(axis=0)), owner - among.start
        allowed = rank.take(near, 1)[row] < own_rank[:, None]
        allowed &= gain.take(near, 1)[row] >= least_gain[:, None]
        used = np.flatnonzero(allowed.any(axis=0))
        self.effort.spend(allowed.size)
        left = parents.left[owner] & ~self.matrix.bits[terms[:, -1]]
        columns = parents.columns[near[used]]
        return Prefixes(terms, left, branches.mistakes[ways], columns, allowed.take(used, 1))

    def _private(self, terms: Array) -> list[Array]:
        """For each position in some sets, the positive groups that only its term covers."""
        covers = [self.matrix.bits[column] for column in terms.T]
        once = twice = np.zeros((), np.uint8)
        for cover in covers:
            once, twice = once | cover, twice | (once & cover)
        return [cover & ~twice & np.packbits(self.positive > 0) for cover in covers]

    def _expand(self, prefixes: Prefixes) -> tuple[SetBlock | None, Branches | None]:
        """The sets that one more term makes of some prefixes, and the ways to go on."""
        if not prefixes.allowed.any():
            return None, None
        before = prefixes.mistakes[:, None]
        room = self.most - prefixes.terms.shape[1] - 1
        if not room:
            return self._found(prefixes, before - self._overlaps(prefixes, self.net)), None
        gain = self._overlaps(prefixes, self.gains)
        loss = self._overlaps(prefixes, self.losses)
        after = before - gain + loss
        return self._found(prefixes, after), self._branches(prefixes, gain, loss, after, room)

    def _overlaps(self, prefixes: Prefixes, weights: Array) -> Array:
        return self.matrix.overlaps(prefixes.left, weights, prefixes.columns, self.effort)

    def _found(self, prefixes: Prefixes, mistakes: Array) -> SetBlock | None:
        hits = (mistakes <= self.bar) & prefixes.allowed
        rows = np.flatnonzero(hits.any(axis=1))
        if not len(rows):
            return None
        columns = np.flatnonzero(hits.any(axis=0))
        hits, last = hits[rows].take(columns, 1), prefixes.columns[columns]
        hits &= self.matrix.overlaps(prefixes.left[rows], self.positive, last, self.effort) > 0
        for own in self._private(prefixes.terms[rows]):
            shared = self.matrix.overlaps(own, self.positive, last, self.effort)
            hits &= shared < np.bitwise_count(own).sum(axis=1, dtype=shared.dtype)[:, None]
        kept = hits.any(axis=1)
        rows, (owner, column) = rows[kept], np.nonzero(hits[kept])
        self.effort.spend(len(owner) * _STEPS_TO_RANK)
        if not len(owner):
            return None
        counts = mistakes[rows[owner], columns[column]].astype(np.int32)
        return SetBlock(prefixes.terms[rows], owner.astype(np.int16), last[column], counts)

    def _branches(
        self, prefixes: Prefixes, gain: Array, loss: Array, after: Array, room: int
    ) -> Branches | None:
        certain = prefixes.mistakes - self.matrix.totals(prefixes.left, self.gains)
        allowed = prefixes.allowed & (loss <= (self.bar - certain)[:, None])
        used = np.flatnonzero(allowed.any(axis=0))
        if not len(used):
            return None
        allowed, gain, loss, after = (m.take(used, 1) for m in (allowed, gain, loss, after))
        self.effort.spend(allowed.size * _STEPS_TO_RANK)
        gain[~allowed] = -1
        # Any order is sound. Only the first terms' has to be the same on every machine.
        key = np.where(allowed, loss + gain / (gain.max() + 1), -1)
        order = np.argsort(key, axis=1, kind="stable" if len(key) == 1 else None)
        order += np.arange(len(key))[:, None] * len(used)
        ranked = np.maximum(gain.take(order), 0)
        # The most that so many terms of lower rank gain, by dynamic programming.
        best = fewer = np.zeros_like(ranked)
        for _ in range(min(room, len(used))):
            fewer, best = best, np.zeros_like(ranked)
            np.maximum.accumulate((ranked + fewer)[:, :-1], axis=1, out=best[:, 1:])
        short = after.take(order) - self.bar
        ways = np.flatnonzero((short <= best) & allowed.take(order))
        if not len(ways):
            return None
        if room == 1:  # prefixes that fall equally short can be followed by the same few terms
            ways = ways[np.lexsort([short.take(ways), ways // len(used)])]
        rank = np.empty(order.shape, np.int32)
        rank.put(order, np.arange(len(used), dtype=np.int32))
        cells = order.take(ways)
        owner, column = np.divmod(cells, len(used))
        least_gain = np.maximum(short.take(ways) - fewer.take(ways), 0)
        parents = prefixes._replace(columns=prefixes.columns[used])
        return Branches(parents, owner, column, after.take(cells), least_gain, gain, rank)

    def good_set(self) -> int:
        """The mistakes of a good set, by beam search and then by swapping one term at a time."""
        best = int(self.root.mistakes[0])
        if not len(self.matrix):
            return best
        sets = self.root.terms
        for _ in range(self.most):
            longer, mistakes = self._best_extensions(sets)
            if mistakes >= best:
                break
            sets, best = longer, mistakes
        while sets.shape[1] > 1:
            fewer = [np.delete(sets, k, axis=1) for k in range(sets.shape[1])]
            sets, mistakes = self._best_extensions(np.concatenate(fewer))
            if mistakes >= best:
                break
            best = mistakes
        return best

    def _best_extensions(self, sets: Array) -> tuple[Array, int]:
        if len(sets) > 1:
            sets = np.unique(np.sort(sets, axis=1), axis=0)
        covered = np.bitwise_or.reduce(self.matrix.bits[sets], axis=1)
        before = self.root.mistakes - self.matrix.totals(covered, self.net)
        gains = self.matrix.overlaps(~covered, self.net, self.root.columns, self.effort)
        after = before[:, None] - gains
        last, width = after.argmin(axis=1), min(max(8, len(self.matrix) // _TERMS_A_BEAM), 64)
        if len(sets) == 1:
            owner = np.zeros(min(width, after.size), np.intp)
            last = np.argsort(after[0], kind="stable")[:width]
        else:
            owner = np.argsort(after.min(axis=1), kind="stable")[:width]
            last = last[owner]
        return np.column_stack([sets[owner], last]), int(after.min())

    def estimate(self) -> int:
        """About how many steps the search takes, by Knuth's sampling of its tree."""
        random = np.random.default_rng(0)
        _, branches = self._first
        steps, stands_for = 0.0, 1.0
        while branches:
            ways = len(branches.owner)
            count = min(ways, _PROBES, self._batch(branches))
            stands_for *= ways / count
            spent = self.effort.spent
            sample = np.sort(random.choice(ways, count, replace=False))
            _, branches = self._expand(self._grown(branches, sample))
            steps += stands_for * (self.effort.spent - spent)
        return int(steps)
