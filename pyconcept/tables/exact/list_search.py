"""Branch and bound for the rule list of a given length that makes the fewest mistakes.

All that matters of a prefix is the groups that it leaves and the mistakes that it has made, so
prefixes that leave the same groups merge, as in dynamic programming. Mistakes that equal rows
force are left out of every count (CORELS's equivalent points bound). Prefixes go depth first in
batches, so memory is bounded and each batch is one matrix product for each class.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.tables.exact.term_matrix import TermMatrix, exact

_BATCH = 256  # prefixes at once; fewer waste the matrix product, more blunt the bound on columns
_BATCH_CELLS = 2**21  # prefixes by terms by classes at once; each takes about 40 bytes a level
_MEMORY_BYTES = 400_000_000  # for the prefixes seen, which are forgotten when it is full
_BYTES_AN_ENTRY = 150
_RIVALS = 1000  # recent prefixes of each length that a new one is compared with
_RIVAL_BYTES = 10_000_000  # and the most that they may take
_PROBES = 48  # prefixes sampled at each length to estimate the work
_MERGED = 2  # about how many prefixes merge into one with each further rule
_STEPS_TO_MERGE = 400  # for each prefix


class ListPrefixes(NamedTuple):
    """Beginnings of lists, of one length."""

    terms: Array  # prefixes by their length
    left: Array  # the groups that each leaves
    made: Array  # its mistakes on the others
    columns: Array  # the terms that may follow any of them

    def only(self, kept: Array) -> ListPrefixes:
        return ListPrefixes(self.terms[kept], self.left[kept], self.made[kept], self.columns)


class NextRules(NamedTuple):
    """What each term would do after each prefix, as matrices of prefixes by columns."""

    right: Array  # the weight of the class that it would predict
    made: Array  # the mistakes of the longer prefix
    total: Array  # those of the list that ends there
    sums: list[Array]  # the weight of each class that it would decide


class NextWays(NamedTuple):
    """The next rules that the bounds leave, in the order to try them."""

    cells: Array  # of the matrices in `NextRules`
    # When only one more rule can follow: what an earlier rule would have to get right for each
    # term to end a good list. The earlier rule's `kind` picks one of these matrices.
    lacking: Array | None = None
    kind: Array | None = None


class FoundList(NamedTuple):
    mistakes: int  # beyond those that are forced
    terms: tuple[int, ...]


class ListSearch:
    """Searches among lists in which each rule gets a weight of at least `least_right` right.

    In a `one_sided` list, rules predict the second of two classes and the default the first.
    """

    def __init__(
        self, matrix: TermMatrix, least_right: int, effort: Effort, one_sided: bool = False
    ) -> None:
        self.one_sided = one_sided
        self.matrix, self.least_right, self.effort = matrix, least_right, effort
        masses = matrix.masses
        self.forced = int(masses.sum() - masses.max(axis=1).sum())
        # What every class of a group shares can't favour any of them.
        self.masses = exact(masses - masses.min(axis=1, keepdims=True))
        self.top = self.masses.max(axis=1)
        self.mixed = self.masses.sum(axis=1) - self.top
        self.root = ListPrefixes(
            np.zeros((1, 0), np.int32),
            matrix.everything(),
            np.zeros(1, self.top.dtype),
            np.arange(len(matrix), dtype=np.int32),
        )
        self.no_rules = FoundList(int(self.top.sum() - self.masses.sum(axis=0).max()), ())
        self.bar = 0  # the most mistakes that are still of interest
        self.deepest = 0  # the longest prefix that the last search reached
        self._seen: dict[bytes, tuple[float, int]] = {}
        self._rivals: dict[int, tuple[Array, Array]] = {}

    def improvements(self, length: int, bar: int, part: slice = slice(None)) -> Iterator[FoundList]:
        """Ever better lists of `length` rules with at most `bar` mistakes; the last is the best.

        It assumes that no shorter list is as good, prices counted. `part` picks first rules.
        """
        self.bar, self.deepest, self._seen, self._rivals = bar, 0, {}, {}
        return self._below(self.root, length, part)

    def _below(self, prefixes: ListPrefixes, length: int, part: slice) -> Iterator[FoundList]:
        if not len(prefixes.terms) or not len(prefixes.columns):
            return
        depth = prefixes.terms.shape[1]
        self.deepest = max(self.deepest, depth)
        if depth + 1 == length:
            total = self._totals(prefixes, self._class_sums(prefixes))
            owner, column = divmod(int(total.argmin()), total.shape[1])
            if (mistakes := int(total[owner, column])) <= self.bar:
                self.bar = mistakes - 1
                terms = (*prefixes.terms[owner].tolist(), int(prefixes.columns[column]))
                yield FoundList(mistakes, terms)
            return
        rules = self._next_rules(prefixes)
        ways = self._last_ways(prefixes, rules) if depth + 2 == length else self._ways(rules)
        cells, size = ways.cells[part], self._batch(prefixes)
        for start in range(0, len(cells), size):
            batch = ways._replace(cells=cells[start : start + size])
            longer = self._unseen(self._grown(prefixes, rules, batch))
            if depth + 2 < length:  # nearer the end, searching a prefix costs no more than this
                longer = self._undominated(longer)
            yield from self._below(longer, length, slice(None))

    def _batch(self, prefixes: ListPrefixes) -> int:
        widest = max(len(prefixes.columns) * self.masses.shape[1] // 2, len(self.top) // 8, 128)
        return max(1, min(_BATCH * max(1, 1024 // widest), _BATCH_CELLS // widest))

    def _overlaps(self, prefixes: ListPrefixes, weights: Array) -> Array:
        return self.matrix.overlaps(prefixes.left, weights, prefixes.columns, self.effort)

    def _class_sums(self, prefixes: ListPrefixes) -> list[Array]:
        return [self._overlaps(prefixes, weights) for weights in self.masses.T]

    def _right(self, sums: list[Array]) -> Array:
        return sums[1] if self.one_sided else reduce(np.maximum, sums)

    def _totals(self, prefixes: ListPrefixes, sums: list[Array]) -> Array:
        left = self.matrix.totals(prefixes.left, np.column_stack([self.masses, self.top]))
        defaults = enumerate(sums[:1] if self.one_sided else sums)
        by_default = reduce(np.maximum, (left[:, k, None] - own for k, own in defaults))
        by_default += self._right(sums)
        return np.asarray((prefixes.made + left[:, -1])[:, None] - by_default)

    def _next_rules(self, prefixes: ListPrefixes) -> NextRules:
        sums = self._class_sums(prefixes)
        right = self._right(sums)
        made = reduce(np.add, sums) - right + prefixes.made[:, None]
        if self.mixed.any():
            made -= self._overlaps(prefixes, self.mixed)
        return NextRules(right, made, self._totals(prefixes, sums), sums)

    def _hopeful(self, rules: NextRules) -> Array:
        return np.flatnonzero((rules.made <= self.bar) & (rules.right >= self.least_right))

    def _ways(self, rules: NextRules) -> NextWays:
        """Cheapest first, so that a set of groups is seldom searched twice."""
        cells = self._hopeful(rules)
        return NextWays(cells[np.lexsort([-rules.right.take(cells), rules.made.take(cells)])])

    def _last_ways(self, prefixes: ListPrefixes, rules: NextRules) -> NextWays:
        """The last rules but one. Put before another, a rule mends only what it gets right."""
        cells = self._hopeful(rules)
        owner, right = cells // len(prefixes.columns), rules.right.take(cells)
        kind = np.zeros(rules.right.shape, np.int8)
        lacking, hopeful = (rules.total - self.bar)[None], np.ones(len(cells), bool)
        if len(rules.sums) == 2:
            kind = (self.one_sided | (rules.sums[1] > rules.sums[0])).view(np.int8)
            lacking, missed = self._lacking_by_class(prefixes, rules.sums)
            hopeful = right - rules.made.take(cells) >= missed[kind.take(cells), owner]
        hopeful &= right >= lacking.min(axis=2)[kind.take(cells), owner]
        cells, right = cells[hopeful], right[hopeful]
        return NextWays(cells[np.lexsort([-right, kind.take(cells)])], lacking, kind)

    def _lacking_by_class(self, prefixes: ListPrefixes, sums: list[Array]) -> tuple[Array, Array]:
        """With two classes, a rule for one can't mend the last rule's mistakes on the other.

        For a rule of each class: `NextWays.lacking`, and the least that it must get right beyond
        all the mistakes so far.
        """
        left = self.matrix.totals(prefixes.left, self.masses)
        spare = (self.bar - prefixes.made)[:, None]
        lacking, missed = [], []
        for own, other in ((0, 1), (1, 0)):
            # The last rule is for this class and the default for the other, or the other way.
            lasting = (sums[other], left[:, other, None] - sums[other])
            mendable = (
                np.where(lasting[0] <= spare, left[:, own, None] - sums[own], np.inf),
                np.where(lasting[1] <= spare, sums[own], np.inf),
            )
            lacking.append(np.minimum(mendable[0] + lasting[0], mendable[1] + lasting[1]) - spare)
            missed.append(np.minimum(*mendable).min(axis=1) - self.bar)
        return np.array(lacking), np.array(missed)

    def _grown(self, prefixes: ListPrefixes, rules: NextRules, ways: NextWays) -> ListPrefixes:
        cells = ways.cells[rules.made.take(ways.cells) <= self.bar]
        owner, column = np.divmod(cells, len(prefixes.columns))
        if ways.lacking is None or ways.kind is None:
            useful = rules.right[np.unique(owner)] >= self.least_right
        else:
            mended = np.full(ways.lacking.shape[:2], -np.inf, rules.right.dtype)
            np.maximum.at(mended, (ways.kind.take(cells), owner), rules.right.take(cells))
            kinds, parents = np.nonzero(mended >= 0)
            useful = ways.lacking[kinds, parents] <= mended[kinds, parents, None]
            useful &= rules.right[parents] >= self.least_right
        terms = prefixes.columns[column]
        return ListPrefixes(
            np.column_stack([prefixes.terms[owner], terms]),
            prefixes.left[owner] & ~self.matrix.bits[terms],
            rules.made.take(cells),
            prefixes.columns[useful.any(axis=0)],
        )

    def _unseen(self, prefixes: ListPrefixes) -> ListPrefixes:
        """Those that leave other groups than any prefix before, or leave them more cheaply."""
        seen, length, width = self._seen, prefixes.terms.shape[1], prefixes.left.shape[1]
        if len(seen) * (width + _BYTES_AN_ENTRY) > _MEMORY_BYTES:
            seen.clear()
        keys = np.ascontiguousarray(prefixes.left).view(f"V{width}").ravel().tolist()
        kept = []
        for k, (key, made) in enumerate(zip(keys, prefixes.made.tolist(), strict=True)):
            before = seen.get(key)
            if before is None or made < before[0] or length < before[1]:
                seen[key] = made, length
                kept.append(k)
        self.effort.spend(len(keys) * _STEPS_TO_MERGE)
        return prefixes.only(np.array(kept, np.intp))

    def _undominated(self, prefixes: ListPrefixes) -> ListPrefixes:
        """Without those that an earlier prefix matches even if it fails on all else it leaves."""
        count, length = prefixes.terms.shape
        if not count:
            return prefixes
        old_left, old_made = self._rivals.get(length, (prefixes.left[:0], prefixes.made[:0]))
        left, made = np.concatenate([old_left, prefixes.left]), np.r_[old_made, prefixes.made]
        rivals = TermMatrix(left, self.masses)
        at_worst = rivals.overlaps(~prefixes.left, self.top, np.arange(len(left)), self.effort)
        matched = at_worst + made <= prefixes.made[:, None]
        matched[:, -count:] &= np.tri(count, k=-1, dtype=bool)
        kept = ~matched.any(axis=1)
        most = min(_RIVALS, _RIVAL_BYTES // left.shape[1] + 1)
        recent = np.flatnonzero(np.r_[np.ones(len(old_made), bool), kept])[-most:]
        self._rivals[length] = left[recent], made[recent]
        return prefixes.only(kept)

    def estimate(self, length: int, bar: int) -> int:
        """About how many steps `improvements` takes, by Knuth's sampling."""
        random = np.random.default_rng(0)
        self.bar, prefixes = bar, self.root
        steps, stands_for = 0.0, 1.0
        for depth in range(length):
            if not len(prefixes.terms) or not len(prefixes.columns):
                break
            spent = self.effort.spent
            self.deepest, rules = depth, self._next_rules(prefixes)
            steps += stands_for * (self.effort.spent - spent)
            ways = self._last_ways(prefixes, rules) if depth + 2 == length else self._ways(rules)
            count = min(len(ways.cells), _PROBES, self._batch(prefixes))
            stands_for *= len(ways.cells) / max(1, count) / (_MERGED if depth else 1)
            sample = ways._replace(cells=random.choice(ways.cells, count, replace=False))
            prefixes = self._grown(prefixes, rules, sample)
        return int(steps)

    def beam(self, width: int) -> Iterator[FoundList]:
        """A good list of each length from 1 up, by beam search. Lower `bar` to narrow it."""
        prefixes, self._seen = self.root, {}
        while len(prefixes.terms) and len(prefixes.columns):
            rules = self._next_rules(prefixes)
            owner, column = divmod(int(rules.total.argmin()), len(prefixes.columns))
            terms = (*prefixes.terms[owner].tolist(), int(prefixes.columns[column]))
            yield FoundList(int(rules.total[owner, column]), terms)
            ways = self._hopeful(rules)
            made, total = rules.made.take(ways), rules.total.take(ways)
            # Some are best if the list ends here. Others have made few mistakes for what they
            # settle, which is how a rule for the default's own class comes to be tried.
            left = self.matrix.totals(prefixes.left, self.top)[ways // len(prefixes.columns)]
            scores = [total, total + made, total + 2 * made + (left - rules.right.take(ways)) / 4]
            count = min(width, self._batch(prefixes))
            best = np.unique([np.argsort(score, kind="stable")[:count] for score in scores])
            prefixes = self._unseen(self._grown(prefixes, rules, NextWays(ways[best])))
