"""Sets of rows as integers: bit i stands for row i."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

_FEW_GROUPS = 256
_FLAG_OF_DIGIT = bytes.maketrans(b"01", b"\0\1")


def members(rows: int) -> Iterator[int]:
    """The rows in a set, in order."""
    digits = bin(rows)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def flags(rows: int) -> bytes:
    """A 0 or 1 for each row up to the last in the set, as `itertools.compress` takes them."""
    return bin(rows)[:1:-1].encode().translate(_FLAG_OF_DIGIT)


def first(rows: int) -> int:
    """The lowest row of a set that is not empty."""
    return (rows & -rows).bit_length() - 1


def bitset(rows: Iterable[int]) -> int:
    """The set of the given rows."""
    packed = bytearray()
    for row in rows:
        if row >> 3 >= len(packed):
            packed.extend(bytes((row >> 3) + 1))
        packed[row >> 3] |= 1 << (row & 7)
    return int.from_bytes(packed, "little")


def partition(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """Partition refinement: maps each signature (bit k: they are in `sets[k]`) to its rows."""
    return reduce(_refined, enumerate(sets), {0: rows} if rows else {})


def _refined(groups: dict[int, int], numbered: tuple[int, int]) -> dict[int, int]:
    bit, inside = 1 << numbered[0], numbered[1]
    split = {}
    for signature, group in groups.items():
        if within := group & inside:
            split[signature | bit] = within
        if within != group:
            split[signature] = group ^ within
    return split


def group_rows(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """The number of rows in each part of `partition`, which is quicker to find."""
    groups = partition(rows, ())
    for numbered in enumerate(sets):
        if len(groups) > _FEW_GROUPS:
            return _group_by_transposing(rows, sets)
        groups = _refined(groups, numbered)
    return {signature: group.bit_count() for signature, group in groups.items()}


def _group_by_transposing(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """Linear in the rows, where splitting sets would be quadratic."""
    from collections import Counter

    import numpy as np

    size = (rows.bit_length() + 7) // 8

    def unpacked(bits: int) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
        packed = np.frombuffer((bits & rows).to_bytes(size, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little")

    wanted = np.flatnonzero(unpacked(rows))
    signatures = np.zeros(((len(sets) + 7) // 8, len(wanted)), np.uint8)
    for k, inside in enumerate(sets):
        signatures[k >> 3] |= unpacked(inside)[wanted] << (k & 7)
    counts = Counter(np.ascontiguousarray(signatures.T).view(f"V{len(signatures)}")[:, 0].tolist())
    return {int.from_bytes(signature, "little"): count for signature, count in counts.items()}


class RowGroups:
    """Rows that lie in the same sets, as numbered groups."""

    def __init__(self, rows: int, sets: Sequence[int]) -> None:
        self.sets, self.signatures = sets, list(group_rows(rows, sets))
        self.numbers = range(len(self.signatures))

    def tally(self, rows: int) -> dict[int, int]:
        """How many of some rows each group has."""
        counts = group_rows(rows, self.sets)
        return {k: counts[met] for k, met in enumerate(self.signatures) if met in counts}
