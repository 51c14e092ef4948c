"""Every conjunction up to a length, as one 0/1 matrix that exact searches multiply by.

Rows that no condition tells apart become one weighted group, and conjunctions that cover the
same groups become one term with several spellings. Nothing here knows what a condition says.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.solver.facts import facts
from pyconcept.solver.solver import MAX_FACTS

Spelling = tuple[int, ...]  # the numbers of a conjunction's conditions, rising

MAX_MATRIX_BYTES = 200_000_000  # of terms by groups, at one bit each
STEPS_A_SECOND = 10**9  # roughly, on one core
_TILE = 1024  # terms, and groups, unpacked at once: more would leave the processor's cache
_PRODUCTS_A_STEP = 40  # multiplications in a step
_STEPS_A_SUM = 4  # what a search then spends on each sum
_STEPS_A_CALL = 100_000


class TooLarge(LimitError):
    """A search would not fit in memory or would not finish, which is known before it starts."""


@dataclass(frozen=True)
class TermMatrix:
    """Which groups each term covers. A set of groups is a row of packed bits."""

    bits: Array  # terms by bytes
    masses: Array  # groups by classes: the weight of their rows

    @classmethod
    def of(cls, terms: Sequence[int], masses: Array) -> TermMatrix:
        """Of terms that are given as sets of rows. `masses` is rows by classes."""
        return cls._of_groups(*_grouped(terms, masses))

    @classmethod
    def _of_groups(cls, terms: Sequence[int], masses: Array) -> TermMatrix:
        width = (len(masses) + 7) // 8
        packed = np.frombuffer(b"".join([groups.to_bytes(width) for groups in terms]), np.uint8)
        return cls(packed.reshape(len(terms), width), masses)

    def facts(self) -> str:
        """The terms as `candidate/1`, and the groups that each covers as `covers/2`."""
        if (size := int(np.bitwise_count(self.bits).sum())) > MAX_FACTS - 3 * self.masses.size:
            raise TooLarge(f"clingo would need {size:,} facts, and the limit is {MAX_FACTS:,}")
        covers = (
            (term, group)
            for term, bits in enumerate(self.bits)
            for group in np.flatnonzero(np.unpackbits(bits)).tolist()
        )
        return facts("candidate", range(len(self))) + facts("covers", covers)

    def __len__(self) -> int:
        return len(self.bits)

    def everything(self) -> Array:
        """One set, of all the groups."""
        return np.packbits(np.ones((1, len(self.masses)), bool), axis=1)

    def totals(self, sets: Array, weights: Array) -> Array:
        """The weight of each set. `weights` has a row for each group."""
        return np.asarray(np.unpackbits(sets, axis=1, count=len(weights)) @ weights)

    def overlaps(self, sets: Array, weights: Array, terms: Array, effort: Effort) -> Array:
        """The weight that each set shares with each term: the inner loop of the searches."""
        in_any = np.unpackbits(np.bitwise_or.reduce(sets), count=len(weights))
        groups = np.flatnonzero(in_any * weights)
        sums = np.zeros((len(sets), len(terms)), weights.dtype)
        by_byte = [np.ascontiguousarray(bits.T) for bits in (sets, self.bits[terms])]
        for start in range(0, len(groups), _TILE):
            part = groups[start : start + _TILE]
            masks = (128 >> part % 8).astype(np.uint8)[:, None]
            # Each bit is left in its place. Dividing by a power of two rounds nothing.
            left = (by_byte[0][part // 8] & masks) * (weights[part, None] / masks / masks)
            for at in range(0, len(terms), _TILE):
                tile = by_byte[1][part // 8, at : at + _TILE] & masks
                sums[:, at : at + _TILE] += left.T @ tile.astype(weights.dtype)
            effort.check()
        products = (len(sets) + 16) * (len(terms) + 16) * len(groups)  # unpacking costs 16 rows
        effort.spend(products // _PRODUCTS_A_STEP + sums.size * _STEPS_A_SUM + _STEPS_A_CALL)
        return sums


def exact(weights: Array) -> Array:
    """Whole weights as the narrowest floats that add them with no rounding."""
    return weights.astype(np.float32 if np.abs(weights).sum() < 2**22 else np.float64)


@dataclass(frozen=True)
class TermPool:
    """The terms that a search chooses from, shortest spelling first."""

    matrix: TermMatrix
    spellings: Sequence[Sequence[Spelling]]  # of each term, shortest first

    @classmethod
    def of(
        cls,
        conditions: Sequence[int],
        slots: Sequence[int],
        masses: Array,
        effort: Effort,
        *,
        max_conditions: int,
        allows: Callable[[Spelling], bool] | None = None,
        target: int | None = None,
        pure: bool = False,
    ) -> TermPool:
        """The conjunctions of some conditions, which are sets of rows.

        `slots` rise with the conditions, and a conjunction has at most one condition of a slot.
        `masses` is rows by classes, in whole numbers. A term has to cover a row of the class
        `target`, if there is one, and when `pure` no row of another.
        """
        sets, masses = _grouped(conditions, masses)
        width = (len(masses) + 7) // 8
        wanted = masses.any(axis=1) if target is None else masses[:, target] > 0
        barred = _as_set(masses.sum(axis=1) > masses[:, target]) if pure else 0
        found: dict[int, list[Spelling]] = {}
        everything = _as_set(np.ones(len(masses), bool))
        for spelling, groups in _conjunctions(
            sets, slots, everything, _as_set(np.asarray(wanted)), max_conditions, effort
        ):
            if not groups & barred and (allows is None or allows(spelling)):
                found.setdefault(groups, []).append(spelling)
                if len(found) * width > MAX_MATRIX_BYTES:
                    raise TooLarge(f"over {len(found):,} conjunctions do not fit in memory")
        for spellings in found.values():
            spellings.sort(key=len)
        order = sorted(found, key=lambda groups: len(found[groups][0]))
        return cls(TermMatrix._of_groups(order, masses), [found[groups] for groups in order])


def row_flags(rows: int, size: int) -> Array:
    """A set of rows as a 0 or 1 for each row."""
    packed = np.frombuffer(rows.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little")


def class_masses(classes: Sequence[int], size: int) -> Array:
    """Rows by classes, for rows that each weigh 1."""
    return np.stack([row_flags(rows, size) for rows in classes], axis=1).astype(np.int64)


def _as_set(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags).tobytes())


def _grouped(conditions: Sequence[int], masses: Array) -> tuple[list[int], Array]:
    """Merge the rows that meet the same conditions: each one's set of groups, and their masses."""
    if not (size := len(masses)):
        return [0] * len(conditions), masses
    signatures = np.zeros((len(conditions) // 16 + 1, size), np.uint16)
    for k, rows in enumerate(conditions):
        signatures[k // 16] |= row_flags(rows, size).astype(np.uint16) << k % 16
    order = np.lexsort(signatures)
    signatures = signatures[:, order]
    differs = (signatures[:, 1:] != signatures[:, :-1]).any(axis=0)
    starts = np.flatnonzero(np.r_[True, differs])
    masses = np.add.reduceat(masses[order], starts)
    signatures = signatures[:, starts]
    return [_as_set(signatures[k // 16] >> k % 16 & 1) for k in range(len(conditions))], masses


def _conjunctions(
    sets: Sequence[int], slots: Sequence[int], start: int, wanted: int, most: int, effort: Effort
) -> Iterator[tuple[Spelling, int]]:
    """Each conjunction that covers a wanted group, with all that it covers, depth first."""
    stack: list[tuple[Spelling, int]] = [((), start)] if start & wanted else []
    while stack:
        spelling, groups = stack.pop()
        yield spelling, groups
        if len(spelling) < most:
            first = bisect_right(slots, slots[spelling[-1]]) if spelling else 0
            effort.check()
            for k in range(len(sets) - 1, first - 1, -1):
                if (inside := groups & sets[k]) & wanted:
                    stack.append(((*spelling, k), inside))
