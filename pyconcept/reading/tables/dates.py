"""Whether a column holds dates, and in which order it writes day, month and year."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pyconcept.model.cell import Cell, as_number, lacks_date
from pyconcept.model.dates import ANY_ORDER, ORDERS, read_date
from pyconcept.model.text import plain
from pyconcept.reading.tables.cells import Spelled

_SAMPLE = 50  # different cells that show whether a column is worth reading as dates
_FEWEST = 3  # different days, for a word among them to be a slip, or a time of day a detail


def are_dates(spelled: Spelled[Cell]) -> bool:
    """Whether these are dates, with words in one cell or under 1% of the cells at most."""
    cells = {k: cell for k, cell in enumerate(spelled.spellings) if not lacks_date(cell)}
    head = [cell for _, cell in zip(range(_SAMPLE), cells.values(), strict=False)]
    if 2 * sum(not as_number(cell) and bool(read_date(plain(cell))) for cell in head) <= len(head):
        return False
    readings = {k: read_date(plain(cell)) for k, cell in cells.items()}
    words = [k for k, reading in readings.items() if not reading]
    days = len({tuple(reading.values()) for reading in readings.values() if reading})
    if days < _FEWEST:  # with times of day, these would be all that tells the cells apart
        return days == len(cells)
    counts = Counter(spelled.codes)
    stray = sum(counts[k] for k in words)
    return stray <= 1 or stray * 100 < sum(counts[k] for k in cells)


def shown_order(texts: Sequence[str]) -> str:
    """The order that more of the texts fit than any other, if they show one."""
    fits = Counter(order for text in texts for order in read_date(text) if order != ANY_ORDER)
    best, second, _ = sorted(ORDERS, key=lambda order: -fits[order])
    return best if fits[best] > fits[second] else ANY_ORDER
