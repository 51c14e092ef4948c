"""Branch and bound for the rule list of a given length that makes the fewest mistakes.

This is the inner search of the method `optimal`; `iterative_deepening.py` calls it once for each
length. It sees only a `TermMatrix`, whose *terms* are the candidate rule bodies, and whose *groups*
are rows that no term tells apart. A list is a sequence of terms. A rule *decides* the groups that
it covers and no earlier rule does, and predicts their heaviest class. "Mistakes" always means their
total weight.

The search grows *prefixes*, the beginnings of lists, and prunes them in four ways:

- If a group has rows of several classes, every list gets some of them wrong. Those *forced*
  mistakes are left out of every count. This is the equivalent points bound of CORELS.
- A rule must classify enough weight correctly to pay for its penalty.
- All that matters about a prefix is the groups that it leaves and the mistakes that it has made. So
  of prefixes that leave the same groups only the best is kept, as in dynamic programming, and a
  prefix is dropped if another one dominates it.
- Most of the work is in the last two rules, so the second-to-last has a bound of its own.

Prefixes are handled depth first in batches, so memory is bounded. One matrix product for each class
tells what every term would do after every prefix of a batch. Most arrays here are such a table: a
line for each prefix, and a *column* for each term that may follow. A *cell* is a flat index into
it, and so stands for one prefix with one next rule.

To read the search, start at `improvements` and `_lists_below`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.search.term_matrix import TermMatrix, batch_size, exact_floats

# What was measured, for the budget and for estimates.
_STEPS_TO_LOOK_UP = 4  # one prefix among those seen before
_BYTES_PER_SEEN = 150  # for one prefix seen, besides its set of groups
_MERGE_FACTOR = 2  # with each further rule, about this many prefixes merge into one


@dataclass(frozen=True)
class ListTuning:
    """The tuned constants of the search for an optimal list. None changes a proved objective."""

    # Prefixes times terms times classes in one batch. Each takes about 40 bytes at each depth.
    batch_cells: int = 2**21
    # Bytes for the prefixes seen, which are forgotten when they fill it. Raising it merges more.
    seen_bytes: int = 400_000_000
    # Recent prefixes of each length that may dominate a new one, and the most bytes that they may
    # take. Raising them prunes more, at a higher cost for each prefix.
    rivals: int = 1000
    rival_bytes: int = 10_000_000
    # Prefixes sampled at each length to estimate the work. Raising it makes the estimate steadier.
    probes: int = 48
    # Estimated steps for the whole proof. A longer one is tried only under a time limit.
    max_steps: int = 30 * STEPS_PER_SECOND
    # The factor by which an estimate may be wrong. Raising it stops fewer searches half way.
    estimate_error: int = 8
    # Estimated steps. A shorter search is not worth starting workers for.
    parallel_steps: int = STEPS_PER_SECOND
    # Beam widths, before the proof and once it is given up. Raising them finds better lists.
    first_beam: int = 4
    last_beam: int = 100
    # Halvings of the range in which the lower bound lies. Raising it tightens the bound a little.
    bisections: int = 4


class FoundList(NamedTuple):
    """The terms of a list in order, and its mistakes beyond those that are forced."""

    mistakes: int
    terms: tuple[int, ...]


class _ListPrefixes(NamedTuple):
    """A batch of prefixes of one length."""

    terms: Array  # a line of terms for each prefix
    undecided: Array  # the set of groups that each prefix leaves
    mistakes: Array  # each prefix's mistakes on the groups that it decides
    columns: Array  # the terms that may follow any prefix of the batch

    @property
    def is_dead_end(self) -> bool:
        return not len(self.terms) or not len(self.columns)

    def only(self, kept: Array) -> _ListPrefixes:
        return _ListPrefixes(
            self.terms[kept], self.undecided[kept], self.mistakes[kept], self.columns
        )


class _Extensions(NamedTuple):
    """What each term would do as the next rule after each prefix, as prefixes by columns."""

    by_class: list[Array]  # the weight of each class that the rule would decide
    correct: Array  # the weight of the class that it would predict
    prefix_mistakes: Array  # the mistakes of the prefix with this rule added
    list_mistakes: Array  # the mistakes of the list that ends with this rule and ELSE


class _Candidates(NamedTuple):
    """The next rules that the bounds did not prune, in the order in which to try them.

    `excess` and `kind` are given only for second-to-last rules, where they limit which last rules
    can follow. With two classes, a rule's *kind* is the class that it predicts. Otherwise it is 0.
    """

    cells: Array  # flat indexes into the matrices of `_Extensions`
    # `excess[kind, prefix, column]` is how many mistakes a candidate of that kind must remove, for
    # the term in that column to end a list that is within the limit.
    excess: Array | None = None
    kind: Array | None = None  # `kind[prefix, column]` is the kind of that next rule


class ListSearch:
    """Searches the lists in which each rule classifies a weight of `min_correct` or more correctly.

    In a `one_sided` list there are two classes. Every rule predicts class 1, and ELSE class 0.
    """

    def __init__(
        self,
        matrix: TermMatrix,
        min_correct: int,
        one_sided: bool,
        effort: Effort,
        tuning: ListTuning,
    ) -> None:
        self._matrix = matrix
        self._min_correct = min_correct
        self._one_sided = one_sided
        self._effort, self._tuning = effort, tuning
        weights = matrix.weights
        self.forced_mistakes = int(weights.sum() - weights.max(axis=1).sum())
        # Weight that every class of a group has can't favour any of them.
        self._weights = exact_floats(weights - weights.min(axis=1, keepdims=True))
        # For each group, these are the weight that its best prediction gets right, and the rest.
        # With two classes the rest is 0, because of the subtraction above.
        self._majority = self._weights.max(axis=1)
        self._minority = self._weights.sum(axis=1) - self._majority
        self._root = _ListPrefixes(
            terms=np.zeros((1, 0), np.int32),
            undecided=matrix.all_groups(),
            mistakes=np.zeros(1, self._majority.dtype),
            columns=np.arange(len(matrix), dtype=np.int32),
        )
        self.max_mistakes = 0  # lists with more are pruned; it falls as better ones are found
        self.deepest = 0  # the length of the longest prefix that the last search reached
        self._seen: dict[bytes, tuple[float, int]] = {}  # mistakes and length, by undecided groups
        self._rivals: dict[int, tuple[Array, Array]] = {}  # undecided groups, mistakes; by length

    def labelled(self, terms: tuple[int, ...]) -> tuple[FoundList, list[int]]:
        """Return the list of some terms, and the best class for each rule and last for ELSE."""
        matrix = self._matrix
        undecided = self._matrix.all_groups()
        classes, correct = [], 0
        for position, covered in enumerate([*matrix.covers[list(terms)], undecided]):
            by_class = matrix.totals(undecided & covered, matrix.weights)[0]
            if self._one_sided and terms:
                is_else = position == len(terms)
                classes.append(0 if is_else else 1)
            else:
                classes.append(int(by_class.argmax()))
            correct += int(by_class[classes[-1]])
            undecided = undecided & ~covered
        mistakes = int(matrix.weights.sum()) - correct - self.forced_mistakes
        return FoundList(mistakes, terms), classes

    # The three ways to walk the tree

    def improvements(
        self, length: int, max_mistakes: int, part: slice = slice(None)
    ) -> Iterator[FoundList]:
        """Yield ever better lists of `length` rules within `max_mistakes`. The last is the best.

        The caller must already know that no shorter list is as good, with the penalties counted.
        `part` picks some of the first rules, so that workers can share the search.
        """
        self.max_mistakes = max_mistakes
        self.deepest = 0
        self._seen = {}
        self._rivals = {}
        return self._lists_below(self._root, length, part)

    def _lists_below(
        self, prefixes: _ListPrefixes, length: int, part: slice
    ) -> Iterator[FoundList]:
        """Yield ever better lists of `length` rules that begin with one of the prefixes."""
        if prefixes.is_dead_end:
            return
        depth = prefixes.terms.shape[1]
        self.deepest = max(self.deepest, depth)
        if depth + 1 == length:
            best = _best_list(prefixes, self._list_mistakes(prefixes, self._by_class(prefixes)))
            if best.mistakes <= self.max_mistakes:
                self.max_mistakes = best.mistakes - 1
                yield best
            return
        extensions = self._extensions(prefixes)
        candidates = self._candidates(prefixes, extensions, length)
        cells = candidates.cells[part]
        size = self._batch_size(prefixes)
        for start in range(0, len(cells), size):
            batch = candidates._replace(cells=cells[start : start + size])
            longer = self._unseen(self._longer_prefixes(prefixes, extensions, batch))
            # If only one rule is left to add, searching a prefix is as cheap as testing dominance.
            if depth + 2 < length:
                longer = self._undominated(longer)
            yield from self._lists_below(longer, length, part=slice(None))

    def estimate(self, length: int, max_mistakes: int) -> int:
        """Return about how many steps `improvements` takes, by Knuth's sampling of its tree."""
        random = np.random.default_rng(0)
        self.max_mistakes, prefixes, steps = max_mistakes, self._root, 0.0
        scale = 1.0  # how many prefixes of the real tree each sampled one stands for
        for depth in range(length):
            if prefixes.is_dead_end:
                break
            spent_before = self._effort.spent
            self.deepest, extensions = depth, self._extensions(prefixes)
            steps += scale * (self._effort.spent - spent_before)
            candidates = self._candidates(prefixes, extensions, length)
            count = len(candidates.cells)
            sample_size = min(count, self._tuning.probes, self._batch_size(prefixes))
            scale *= count / max(1, sample_size) / (_MERGE_FACTOR if depth else 1)
            sample = random.choice(candidates.cells, sample_size, replace=False)
            prefixes = self._longer_prefixes(
                prefixes, extensions, candidates._replace(cells=sample)
            )
        return int(steps)

    def beam(self, width: int) -> Iterator[FoundList]:
        """Yield a good list of each length from 1 up, by beam search.

        The caller sets `max_mistakes` after each one, for the lists that are one rule longer.
        """
        prefixes, self._seen = self._root, {}
        while not prefixes.is_dead_end:
            extensions = self._extensions(prefixes)
            yield _best_list(prefixes, extensions.list_mistakes)
            cells = self._useful_cells(extensions)
            so_far = extensions.prefix_mistakes.take(cells)
            if_ended = extensions.list_mistakes.take(cells)
            undecided = self._matrix.totals(prefixes.undecided, self._majority)
            still_undecided = undecided[cells // len(prefixes.columns)]
            still_undecided -= extensions.correct.take(cells)
            # The first score favours prefixes that are best if the list ends here. The others
            # favour those that made few mistakes for what they decide, which is how a rule that
            # predicts the same class as ELSE comes to be tried.
            scores = [if_ended, if_ended + so_far, if_ended + 2 * so_far + still_undecided / 4]
            count = min(width, self._batch_size(prefixes))
            best = np.unique([np.argsort(score, kind="stable")[:count] for score in scores])
            longer = self._longer_prefixes(prefixes, extensions, _Candidates(cells[best]))
            prefixes = self._unseen(longer)

    def _batch_size(self, prefixes: _ListPrefixes) -> int:
        """Return how many longer prefixes to handle at once."""
        groups, classes = self._weights.shape
        return batch_size(len(prefixes.columns) * classes // 2, groups, self._tuning.batch_cells)

    # What each next rule would do

    def _decided(self, prefixes: _ListPrefixes, weights: Array) -> Array:
        """Return the weight that each term would decide after each prefix."""
        return self._matrix.overlaps(prefixes.undecided, weights, prefixes.columns, self._effort)

    def _by_class(self, prefixes: _ListPrefixes) -> list[Array]:
        """Return, for each class, the weight that each term would decide after each prefix."""
        return [self._decided(prefixes, weights) for weights in self._weights.T]

    def _correct(self, by_class: list[Array]) -> Array:
        """Return the weight of the class that each next rule would predict."""
        return by_class[1] if self._one_sided else reduce(np.maximum, by_class)

    def _list_mistakes(self, prefixes: _ListPrefixes, by_class: list[Array]) -> Array:
        """Return the mistakes of each list that ends with one more rule and ELSE."""
        totals = np.column_stack([self._weights, self._majority])
        # Each prefix gets its undecided weight in each class, and last its undecided majority.
        undecided = self._matrix.totals(prefixes.undecided, totals)
        else_classes = [0] if self._one_sided else range(len(by_class))
        # ELSE gets right its best class among what the rule leaves. The rule's own part is added.
        correct = reduce(np.maximum, (undecided[:, k, None] - by_class[k] for k in else_classes))
        correct += self._correct(by_class)
        at_best = undecided[:, -1]
        return np.asarray((prefixes.mistakes + at_best)[:, None] - correct)

    def _extensions(self, prefixes: _ListPrefixes) -> _Extensions:
        """Return what each term would do as the next rule after each prefix."""
        by_class = self._by_class(prefixes)
        correct = self._correct(by_class)
        prefix_mistakes = reduce(np.add, by_class) - correct + prefixes.mistakes[:, None]
        if self._minority.any():  # mistakes on a group's minority are forced, so they don't count
            prefix_mistakes -= self._decided(prefixes, self._minority)
        list_mistakes = self._list_mistakes(prefixes, by_class)
        return _Extensions(by_class, correct, prefix_mistakes, list_mistakes)

    # Which next rules to try

    def _useful_cells(self, extensions: _Extensions) -> Array:
        """Return the next rules that stay within the limit and could pay for their penalty."""
        is_within_limit = extensions.prefix_mistakes <= self.max_mistakes
        return np.flatnonzero(is_within_limit & (extensions.correct >= self._min_correct))

    def _candidates(
        self, prefixes: _ListPrefixes, extensions: _Extensions, length: int
    ) -> _Candidates:
        """Return the next rules to try on the way to lists of `length` rules."""
        if prefixes.terms.shape[1] + 2 == length:
            return self._second_to_last_candidates(prefixes, extensions)
        # Those with the fewest mistakes come first, so a set of groups is seldom searched twice.
        cells = self._useful_cells(extensions)
        order = np.lexsort(
            [-extensions.correct.take(cells), extensions.prefix_mistakes.take(cells)]
        )
        return _Candidates(cells[order])

    def _second_to_last_candidates(
        self, prefixes: _ListPrefixes, extensions: _Extensions
    ) -> _Candidates:
        """Return the candidates for the second-to-last rule that can still lead to a good list.

        Take a list that ends one rule after the prefix, and its excess of mistakes over the limit.
        Putting rule r before its last rule removes at most as many mistakes as r classifies
        correctly. So r is pruned if that weight is below the excess of every last rule.
        """
        cells = self._useful_cells(extensions)
        parent = cells // len(prefixes.columns)
        correct = extensions.correct.take(cells)
        if len(extensions.by_class) == 2:
            predicts_second = self._one_sided | (extensions.by_class[1] > extensions.by_class[0])
            kind = predicts_second.view(np.int8)
            excess, least_fixable = self._excess_by_class(prefixes, extensions.by_class)
            # The rule's own mistakes count too, besides the fixable ones that it leaves.
            left_unfixed = least_fixable[kind.take(cells), parent] - correct
            is_kept = extensions.prefix_mistakes.take(cells) + left_unfixed <= self.max_mistakes
        else:
            kind = np.zeros(extensions.correct.shape, np.int8)
            excess = (extensions.list_mistakes - self.max_mistakes)[None]
            is_kept = np.ones(len(cells), bool)
        is_kept &= correct >= excess.min(axis=2)[kind.take(cells), parent]
        cells, correct = cells[is_kept], correct[is_kept]
        # Like rules go into one batch, since the same few last rules can follow them.
        return _Candidates(cells[np.lexsort([-correct, kind.take(cells)])], excess, kind)

    def _excess_by_class(
        self, prefixes: _ListPrefixes, by_class: list[Array]
    ) -> tuple[Array, Array]:
        """Return a tighter `_Candidates.excess` for two classes, and the fewest fixable mistakes.

        An earlier rule can fix only mistakes on rows of the class that it predicts. Mistakes on
        the other class are lasting, so an ending that has too many of those is ruled out. Both
        results are indexed first by the class of the earlier rule, and then by the prefix.
        """
        undecided = self._matrix.totals(prefixes.undecided, self._weights)
        allowed = (self.max_mistakes - prefixes.mistakes)[:, None]
        excess, least_fixable = [], []
        for own, other in ((0, 1), (1, 0)):
            # A list has two possible endings, so `lasting` and `fixable` are pairs. In ending 0 the
            # last rule predicts `own` and ELSE `other`. In ending 1 it is the other way round.
            lasting = by_class[other], undecided[:, other, None] - by_class[other]
            fixable = (
                np.where(lasting[0] <= allowed, undecided[:, own, None] - by_class[own], np.inf),
                np.where(lasting[1] <= allowed, by_class[own], np.inf),
            )
            excess.append(np.minimum(fixable[0] + lasting[0], fixable[1] + lasting[1]) - allowed)
            least_fixable.append(np.minimum(*fixable).min(axis=1))
        return np.array(excess), np.array(least_fixable)

    # The next batch of prefixes

    def _longer_prefixes(
        self, prefixes: _ListPrefixes, extensions: _Extensions, candidates: _Candidates
    ) -> _ListPrefixes:
        """Return the candidates as a batch of prefixes, with the terms that can follow them."""
        # The limit may have fallen since the candidates were chosen.
        is_within_limit = extensions.prefix_mistakes.take(candidates.cells) <= self.max_mistakes
        cells = candidates.cells[is_within_limit]
        parent, column = np.divmod(cells, len(prefixes.columns))
        # A term decides no more after a longer prefix than it did after the parent.
        if candidates.excess is None or candidates.kind is None:
            can_follow = extensions.correct[np.unique(parent)] >= self._min_correct
        else:
            # For each kind and parent, the most mistakes that any of these candidates removes.
            removed = np.full(candidates.excess.shape[:2], -np.inf, extensions.correct.dtype)
            places = candidates.kind.take(cells), parent
            np.maximum.at(removed, places, extensions.correct.take(cells))
            kinds, parents = np.nonzero(removed >= 0)  # the pairs that have some candidate
            can_follow = candidates.excess[kinds, parents] <= removed[kinds, parents, None]
            can_follow &= extensions.correct[parents] >= self._min_correct
        terms = prefixes.columns[column]
        return _ListPrefixes(
            terms=np.column_stack([prefixes.terms[parent], terms]),
            undecided=prefixes.undecided[parent] & ~self._matrix.covers[terms],
            mistakes=extensions.prefix_mistakes.take(cells),
            columns=prefixes.columns[can_follow.any(axis=0)],
        )

    def _unseen(self, prefixes: _ListPrefixes) -> _ListPrefixes:
        """Keep the prefixes that leave a new set of groups, or leave a known one more cheaply."""
        seen, length = self._seen, prefixes.terms.shape[1]
        key_bytes = prefixes.undecided.shape[1] * prefixes.undecided.itemsize
        if len(seen) * (key_bytes + _BYTES_PER_SEEN) > self._tuning.seen_bytes:
            seen.clear()
        # Each prefix's set of undecided groups becomes one `bytes` object, to serve as a key.
        keys = np.ascontiguousarray(prefixes.undecided).view(f"V{key_bytes}").ravel().tolist()
        kept = []
        for k, (key, mistakes) in enumerate(zip(keys, prefixes.mistakes.tolist(), strict=True)):
            before = seen.get(key)
            if before is None or mistakes < before[0] or length < before[1]:
                seen[key] = mistakes, length
                kept.append(k)
        self._effort.spend(len(keys) * _STEPS_TO_LOOK_UP)
        return prefixes.only(np.array(kept, np.intp))

    def _undominated(self, prefixes: _ListPrefixes) -> _ListPrefixes:
        """Drop the prefixes that an earlier one of the same length dominates.

        A rival dominates a prefix if it would make no more mistakes even by getting wrong every
        group that it leaves and the prefix decides. Any ending is then as good after the rival.
        """
        count, length = prefixes.terms.shape
        if not count:
            return prefixes
        old_undecided, old_mistakes = self._rivals.get(
            length, (prefixes.undecided[:0], prefixes.mistakes[:0])
        )
        undecided = np.concatenate([old_undecided, prefixes.undecided])
        mistakes = np.concatenate([old_mistakes, prefixes.mistakes])
        # Each rival's undecided groups are treated as a term, so that one matrix product gives
        # `at_risk[prefix, rival]`: the weight that the rival leaves and the prefix decides.
        rivals = TermMatrix(undecided, self._weights)
        every_rival = np.arange(len(undecided))
        at_risk = rivals.overlaps(~prefixes.undecided, self._majority, every_rival, self._effort)
        dominated_by = mistakes + at_risk <= prefixes.mistakes[:, None]
        # Within this batch only an earlier prefix may dominate, or equal ones would all be dropped.
        dominated_by[:, -count:] &= np.tri(count, k=-1, dtype=bool)
        is_kept = ~dominated_by.any(axis=1)
        # The newest of the old rivals and the kept prefixes become the rivals of the next batch.
        most = min(self._tuning.rivals, self._tuning.rival_bytes // undecided[0].nbytes + 1)
        recent = np.flatnonzero(np.r_[np.ones(len(old_mistakes), bool), is_kept])[-most:]
        self._rivals[length] = undecided[recent], mistakes[recent]
        return prefixes.only(is_kept)


def _best_list(prefixes: _ListPrefixes, list_mistakes: Array) -> FoundList:
    """Return the best of the lists that end one rule after some prefixes."""
    parent, column = divmod(int(list_mistakes.argmin()), len(prefixes.columns))
    terms = (*prefixes.terms[parent].tolist(), int(prefixes.columns[column]))
    return FoundList(int(list_mistakes[parent, column]), terms)
