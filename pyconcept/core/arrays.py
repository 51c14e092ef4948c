"""Row sets as NumPy arrays. Only modules that need NumPy anyway import this one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]


def mask_of(rows: int, size: int) -> Mask:
    """A row set as one flag for each of `size` rows."""
    packed = np.frombuffer(rows.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def row_set(mask: Mask) -> int:
    """The row set of some flags."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
