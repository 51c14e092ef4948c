"""Row sets: sets of rows stored as Python integers, in which bit i stands for row i.

For example, the rows 0 and 2 are 0b101. Every search counts rows this way, because `a & b`
intersects two sets and `a.bit_count()` counts one at machine speed.

This module is the one place that converts row sets to and from other forms: row numbers, bytes,
NumPy masks and matrices of 64-bit words. It also splits rows into the groups that some sets can't
tell apart. The functions that need NumPy import it when they are called, so that small runs never
load it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array, Mask

LONG = 2**14  # rows; from this many on, NumPy saves more time than its import takes
_FEW_GROUPS = 256  # groups; `group_rows` splits row sets until it has more, and then uses NumPy

_FLAG_OF_DIGIT = bytes.maketrans(b"01", b"\0\1")
# For each bit of a byte, a table for `bytes.translate` that gives that bit as the digit 0 or 1.
_DIGIT_OF_BIT = [(b"0" * (1 << bit) + b"1" * (1 << bit)) * (128 >> bit) for bit in range(8)]


# Row numbers and bytes


def members(rows: int) -> Iterator[int]:
    """Yield the numbers of the rows in a set, in rising order."""
    digits = bin(rows)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def first(rows: int) -> int:
    """Return the lowest row number in a set that is not empty."""
    return (rows & -rows).bit_length() - 1


def bitset(rows: Iterable[int]) -> int:
    """Return the set of the rows with the given numbers."""
    packed = bytearray()
    for row in rows:
        if row >> 3 >= len(packed):
            packed.extend(bytes((row >> 3) + 1))
        packed[row >> 3] |= 1 << (row & 7)
    return int.from_bytes(packed, "little")


def flags(rows: int) -> bytes:
    """Return a byte, 0 or 1, for each row up to the set's last, as `itertools.compress` wants."""
    return bin(rows)[:1:-1].encode().translate(_FLAG_OF_DIGIT)


def bit_planes(numbers: bytes, width: int, bits: int) -> list[int]:
    """Return, for each of the lowest `bits` bits, the set of rows whose number has that bit set.

    `numbers` holds one unsigned number for each row, in `width` bytes, lowest byte first.
    """
    planes = []
    for bit in range(bits):
        if bit % 8 == 0:
            byte_of_each_row = numbers[bit // 8 :: width]
        if len(byte_of_each_row) >= LONG:
            import numpy as np

            planes.append(row_set(np.frombuffer(byte_of_each_row, np.uint8) & (1 << bit % 8)))
        else:
            digits = byte_of_each_row.translate(_DIGIT_OF_BIT[bit % 8])
            planes.append(int(digits[::-1] or b"0", 2))
    return planes


# NumPy masks and words


def mask_of(rows: int, size: int) -> Mask:
    """Return a row set as a Boolean array over `size` rows."""
    import numpy as np

    packed = np.frombuffer(rows.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def row_set(mask: Array) -> int:
    """Return the set of the rows at which an array is true, or not zero."""
    import numpy as np

    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def words_of(sets: Sequence[int], width: int) -> Array:
    """Return a read-only matrix with a line of `width` 64-bit words for each row set.

    In this form NumPy intersects and counts many sets in one call, with `&` and `bitwise_count`.
    """
    import numpy as np

    packed = b"".join([rows.to_bytes(8 * width, "little") for rows in sets])
    return np.frombuffer(packed, np.uint64).reshape(len(sets), width)


def words_of_masks(masks: Array) -> Array:
    """Return the same for a Boolean matrix, whose lines must be a multiple of 64 rows long."""
    import numpy as np

    return np.packbits(masks, axis=-1, bitorder="little").view(np.uint64)


def row_set_of_words(words: Array) -> int:
    """Return one line of words as a row set."""
    return int.from_bytes(words.tobytes(), "little")


# Groups of rows that some sets can't tell apart


def partition(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """Split `rows` into groups that lie in the same `sets`, by partition refinement.

    The result maps each group's signature to its rows. Bit k of a signature says that the group
    is inside `sets[k]`.
    """
    groups = {0: rows} if rows else {}
    for number, inside in enumerate(sets):
        groups = _split(groups, number, inside)
    return groups


def group_rows(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """Map each signature of `partition` to its number of rows, which is quicker to find."""
    groups = partition(rows, ())
    for number, inside in enumerate(sets):
        if len(groups) > _FEW_GROUPS:
            return _count_signatures(rows, sets)
        groups = _split(groups, number, inside)
    return {signature: group.bit_count() for signature, group in groups.items()}


def _split(groups: dict[int, int], number: int, inside: int) -> dict[int, int]:
    """Return the groups, each split into its rows inside set `number` and its other rows."""
    bit = 1 << number
    split = {}
    for signature, group in groups.items():
        if within := group & inside:
            split[signature | bit] = within
        if within != group:
            split[signature] = group ^ within
    return split


def _count_signatures(rows: int, sets: Sequence[int]) -> dict[int, int]:
    """Work out each row's signature, and count the equal ones.

    This takes time linear in the rows, where splitting many groups would take quadratic time.
    """
    import numpy as np

    size = rows.bit_length()
    wanted = np.flatnonzero(mask_of(rows, size))
    signatures = np.zeros(((len(sets) + 7) // 8, len(wanted)), np.uint8)
    for number, inside in enumerate(sets):
        is_inside = mask_of(inside & rows, size)[wanted].view(np.uint8)
        signatures[number // 8] |= is_inside << (number % 8)
    as_bytes = np.ascontiguousarray(signatures.T).view(f"V{len(signatures)}")[:, 0].tolist()
    counts = Counter(as_bytes)
    return {int.from_bytes(signature, "little"): count for signature, count in counts.items()}


class RowGroups:
    """The groups of `partition`, numbered from 0, so that clingo can see each as one example."""

    def __init__(self, rows: int, sets: Sequence[int]) -> None:
        self.sets = sets
        self.signatures = list(group_rows(rows, sets))
        self.numbers = range(len(self.signatures))

    def tally(self, rows: int) -> dict[int, int]:
        """Map the number of each group that has some of `rows` to how many of them it has."""
        counts = group_rows(rows, self.sets)
        return {k: counts[met] for k, met in enumerate(self.signatures) if met in counts}
