"""The coverage matrix on which the exact searches for rule sets and rule lists work.

Those searches combine short conjunctions, and spend nearly all their time asking how much weight
some set of rows shares with each conjunction. This module makes that one matrix product. Two
reductions keep the matrix small:

- Rows that no condition tells apart become one *group*, with a total weight for each class.
- Conjunctions that cover the same groups become one *term*, and are its *equivalent forms*.

Conditions are only row sets here, so nothing depends on whether they come from a table or from
relations.

For example, suppose that every red row is also big. Then `Red` and `Red AND Big` are two forms of
one term. If these are the only conditions, a million rows make at most three groups: red and big,
big only, and neither.

The searches grow a set of rules one term at a time, and a *prefix* is the terms chosen so far.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import mask_of, members, row_set, row_set_of_words, words_of
from pyconcept.errors import LimitError
from pyconcept.solver.facts import facts
from pyconcept.solver.solver import MAX_FACTS

Conjunction = tuple[int, ...]  # the positions of its conditions, in rising order

MAX_TOTAL_WEIGHT = 2**50  # floats add a few sums of this size with no rounding
MAX_MATRIX_BYTES = 200_000_000  # for terms by groups, at one bit each; more is refused
_MAX_FLOAT32_WEIGHT = 2**22  # the same as MAX_TOTAL_WEIGHT, for the faster 32-bit floats
_TILE = 1024  # terms, and groups, unpacked at once; more would not fit the processor's cache
_BATCH = 256  # prefixes at once; fewer waste the matrix product, and more keep more terms in it
_NARROW = 1024  # columns; a batch with fewer gets more prefixes, since each call has a fixed cost
_NARROWEST = 128  # columns; below this, a batch grows no further

# What `TermMatrix.overlaps` charges to the budget, as measured.
_PRODUCTS_PER_STEP = 4000  # multiplications
_SUMS_PER_STEP = 25  # results, counting what a search then does with each
_STEPS_PER_CALL = 1000
_UNPACKING_ROWS = 16  # unpacking the bits costs as much as this many more sets and terms


class TooLarge(LimitError):
    """A search is refused before it starts, because it would not fit in memory or not finish."""


@dataclass(frozen=True)
class TermMatrix:
    """Which groups each term covers, and what the groups weigh.

    A set of groups is a line of 64-bit words, as `row_sets.words_of` makes them.
    """

    covers: Array  # one set of groups for each term
    weights: Array  # groups by classes, in whole numbers

    @classmethod
    def of_rows(cls, terms: Sequence[int], weights: Array) -> TermMatrix:
        """Return the matrix of terms that are given as row sets. `weights` is rows by classes."""
        return cls.of_groups(*_merge_equal_rows(terms, weights))

    @classmethod
    def of_groups(cls, terms: Sequence[int], weights: Array) -> TermMatrix:
        """Return the matrix of terms that are given as sets of groups, each an integer."""
        return cls(words_of(terms, _words_for(len(weights))), weights)

    def __len__(self) -> int:
        return len(self.covers)

    def only(self, terms: Sequence[int] | Array) -> TermMatrix:
        """Return the matrix of some of the terms, which are numbered anew in the given order."""
        return TermMatrix(self.covers[np.asarray(terms, np.intp)], self.weights)

    def unweighted(self) -> TermMatrix:
        """Return the same matrix with 1 in place of each weight above 0."""
        return TermMatrix(self.covers, self.weights.clip(max=1))

    def unpacked(self) -> Array:
        """Return a Boolean matrix of terms by groups. It takes eight times the memory."""
        return _unpacked(self.covers, len(self.weights)).view(bool)

    def group_set(self, mask: Array) -> Array:
        """Return the groups at which a mask is true, as a batch that holds this one set."""
        return words_of([row_set(mask)], self.covers.shape[1])

    def all_groups(self) -> Array:
        """Return a batch that holds one set, of all the groups."""
        return self.group_set(np.ones(len(self.weights), bool))

    def facts(self) -> str:
        """Return the terms as `candidate/1` facts, and the groups of each as `covers/2` facts."""
        size = int(np.bitwise_count(self.covers).sum())
        if size > MAX_FACTS - 3 * self.weights.size:  # the caller adds facts about the weights
            raise TooLarge(f"clingo would need {size:,} facts, and the limit is {MAX_FACTS:,}")
        covers = (
            (term, group)
            for term, words in enumerate(self.covers)
            for group in members(row_set_of_words(words))
        )
        return facts("candidate", range(len(self))) + facts("covers", covers)

    def totals(self, sets: Array, weights: Array) -> Array:
        """Return the weight of each set. `weights` has a number, or a line, for each group."""
        return np.asarray(_unpacked(sets, len(weights)) @ weights)

    def overlaps(self, sets: Array, weights: Array, terms: Array, effort: Effort) -> Array:
        """Return the weight that each set shares with each of some terms, as sets by terms.

        `weights` has one float for each group, from `exact_floats`. This is the inner loop of the
        searches. It multiplies one tile at a time, and skips the groups that are in no set.
        """
        in_any_set = _unpacked(np.bitwise_or.reduce(sets), len(weights))
        groups = np.flatnonzero(in_any_set * weights)
        set_bytes = np.ascontiguousarray(sets.view(np.uint8).T)
        term_bytes = np.ascontiguousarray(self.covers[terms].view(np.uint8).T)
        sums = np.zeros((len(sets), len(terms)), weights.dtype)
        for first_group in range(0, len(groups), _TILE):
            tile = groups[first_group : first_group + _TILE]
            byte = tile // 8
            bit = (1 << tile % 8).astype(np.uint8)[:, None]
            # To save a shift, each bit is left in its place on both sides of the product, and the
            # weight is divided by it twice instead. Dividing by a power of two rounds nothing.
            weighted_sets = (set_bytes[byte] & bit) * (weights[tile, None] / bit / bit)
            for first_term in range(0, len(terms), _TILE):
                columns = slice(first_term, first_term + _TILE)
                covered = term_bytes[byte, columns] & bit
                sums[:, columns] += weighted_sets.T @ covered.astype(weights.dtype)
            effort.check()
        products = (len(sets) + _UNPACKING_ROWS) * (len(terms) + _UNPACKING_ROWS) * len(groups)
        effort.spend(products // _PRODUCTS_PER_STEP + sums.size // _SUMS_PER_STEP + _STEPS_PER_CALL)
        return sums


def exact_floats(weights: Array, also: int = 0) -> Array:
    """Return whole weights as the narrowest floats that add them, and `also`, with no rounding."""
    is_small = np.abs(weights).sum() + also < _MAX_FLOAT32_WEIGHT
    return weights.astype(np.float32 if is_small else np.float64)


def batch_size(columns: int, groups: int, max_cells: int) -> int:
    """Return how many prefixes a search should extend at once, by `columns` terms each."""
    width = max(columns, groups // 8, _NARROWEST)
    return max(1, min(_BATCH * max(1, _NARROW // width), max_cells // width))


def weights_by_class(examples: Examples, size: int) -> Array:
    """Return a matrix of rows by classes, which has each row's weight under its own class."""
    strata = examples.strata or ((1, examples.everyone),)
    weights = sum(np.int64(weight) * mask_of(rows, size) for weight, rows in strata)
    return np.column_stack([weights * mask_of(rows, size) for rows in examples.classes.values()])


class TermPool(NamedTuple):
    """The terms that a search chooses from, and the equivalent forms of each, shortest first."""

    matrix: TermMatrix
    forms: Sequence[Sequence[Conjunction]]


def term_pool(
    conditions: Sequence[int],
    slots: Sequence[int],
    weights: Array,
    effort: Effort,
    *,
    max_conditions: int,
    allows: Callable[[Conjunction], bool] | None = None,
    target: int | None = None,
    pure: bool = False,
) -> TermPool:
    """Return every conjunction of some conditions, merged into terms. Short terms come first.

    Each condition is a row set, and has a slot. `slots` is in rising order, and a conjunction
    takes at most one condition from a slot. `weights` is rows by classes, in whole numbers.

    A conjunction is kept if `allows` accepts it and it covers some row. If a `target` class is
    given, that row must be of the class, and a `pure` conjunction covers no row of another.
    """
    group_sets, weights = _merge_equal_rows(conditions, weights)
    wanted = row_set(np.asarray(weights.any(axis=1) if target is None else weights[:, target] > 0))
    unwanted = row_set(weights.sum(axis=1) > weights[:, target]) if pure else 0
    bytes_per_term = 8 * _words_for(len(weights))
    forms: dict[int, list[Conjunction]] = {}  # by the set of groups that they cover
    every = _conjunctions(group_sets, slots, len(weights), wanted, max_conditions, effort)
    for conjunction, groups in every:
        if not groups & unwanted and (allows is None or allows(conjunction)):
            forms.setdefault(groups, []).append(conjunction)
            if len(forms) * bytes_per_term > MAX_MATRIX_BYTES:
                raise TooLarge(f"over {len(forms):,} conjunctions do not fit in memory")
    for equivalent in forms.values():
        equivalent.sort(key=len)
    terms = sorted(forms, key=lambda groups: len(forms[groups][0]))
    return TermPool(TermMatrix.of_groups(terms, weights), [forms[groups] for groups in terms])


def _words_for(groups: int) -> int:
    return max(1, (groups + 63) // 64)


def _unpacked(sets: Array, groups: int) -> Array:
    """Return sets of groups with a 0 or a 1 for each group."""
    return np.unpackbits(sets.view(np.uint8), axis=-1, count=groups, bitorder="little")


def _merge_equal_rows(conditions: Sequence[int], weights: Array) -> tuple[list[int], Array]:
    """Merge the rows that meet the same conditions into groups.

    Return each condition as a set of groups, and the groups' weights by class. A row's signature
    has one bit for each condition, in 16-bit parts. Sorting them puts equal rows together.
    """
    size = len(weights)
    if not size:
        return [0] * len(conditions), weights
    signatures = np.zeros((len(conditions) // 16 + 1, size), np.uint16)
    for k, rows in enumerate(conditions):
        signatures[k // 16] |= mask_of(rows, size).astype(np.uint16) << k % 16
    order = np.lexsort(signatures)
    signatures = signatures[:, order]
    differs_from_previous = (signatures[:, 1:] != signatures[:, :-1]).any(axis=0)
    group_starts = np.flatnonzero(np.r_[True, differs_from_previous])
    signatures = signatures[:, group_starts]
    group_sets = [row_set(signatures[k // 16] >> k % 16 & 1) for k in range(len(conditions))]
    return group_sets, np.add.reduceat(weights[order], group_starts)


def _conjunctions(
    conditions: Sequence[int],
    slots: Sequence[int],
    group_count: int,
    wanted: int,
    max_conditions: int,
    effort: Effort,
) -> Iterator[tuple[Conjunction, int]]:
    """Yield each conjunction that covers a `wanted` group, with all its groups, depth first."""
    stack: list[tuple[Conjunction, int]] = [((), (1 << group_count) - 1)] if wanted else []
    while stack:
        conjunction, groups = stack.pop()
        yield conjunction, groups
        if len(conjunction) < max_conditions:
            effort.check()
            in_later_slot = bisect_right(slots, slots[conjunction[-1]]) if conjunction else 0
            for k in reversed(range(in_later_slot, len(conditions))):
                if (narrower := groups & conditions[k]) & wanted:
                    stack.append(((*conjunction, k), narrower))
