"""Whether a column holds dates, and in which order it writes day, month and year."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import islice

from pyconcept.core.dates import ANY_ORDER, ORDERS, DayReadings, read_date
from pyconcept.core.text import plain
from pyconcept.read.tables.cells import Spelled
from pyconcept.tables.cell import Cell, as_number, lacks_date

_SAMPLE = 50  # different cells that show whether a column is worth reading as dates
_FEWEST = 3  # different days, for a word among them to be a slip, or a time of day a detail


class DateCells:
    """A column's cells that are not missing, read as dates. They go by their spellings' codes."""

    def __init__(self, spelled: Spelled[Cell]) -> None:
        self._spelled = spelled

    @cached_property
    def texts(self) -> dict[int, str]:
        cells = enumerate(self._spelled.spellings)
        return {k: plain(cell) for k, cell in cells if not lacks_date(cell)}

    @cached_property
    def readings(self) -> dict[int, DayReadings]:
        return {k: read_date(text) for k, text in self.texts.items()}

    @cached_property
    def distinct(self) -> dict[DayReadings, int]:
        """Each day or doubt, with the first cell that has it. Timestamps share them."""
        first: dict[DayReadings, int] = {}
        for k, readings in self.readings.items():
            first.setdefault(readings, k)
        return first

    def are_dates(self) -> bool:
        """Whether these are dates, with words in one cell or under 1% of the cells at most."""
        head = list(islice((c for c in self._spelled.spellings if not lacks_date(c)), _SAMPLE))
        if 2 * sum(not as_number(c) and bool(read_date(plain(c))) for c in head) <= len(head):
            return False
        days = sum(map(bool, self.distinct))
        if days < _FEWEST:  # with times of day, those would be all that tells the cells apart
            return days == len(self.texts)
        counts = Counter(self._spelled.codes)
        stray = sum(counts[k] for k, readings in self.readings.items() if not readings)
        return stray <= 1 or stray * 100 < sum(counts[k] for k in self.texts)

    @cached_property
    def fits(self) -> Counter[str]:
        """For each order, how many of the dates that need one fit it."""
        return Counter(order for own in self.distinct for order, _ in own if order != ANY_ORDER)

    def shown_order(self) -> str:
        """The order that more of the dates fit than any other, if there is one."""
        best, second, _ = sorted(ORDERS, key=lambda order: -self.fits[order])
        return best if self.fits[best] > self.fits[second] else ANY_ORDER
