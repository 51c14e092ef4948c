"""Whether a column holds dates, and in which order it writes day, month and year.

`core/dates.py` gives the readings of one cell: `01/04/2014` is in April or in January. This module
looks at all the cells of a column together. `columns.py` uses it to type a column, as it uses
`numbers.py`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from pyconcept.core.dates import ANY_ORDER, ORDERS, DayReadings, read_date, time_zone
from pyconcept.core.text import plain
from pyconcept.read.tables.raw_columns import Encoded
from pyconcept.tables.cell import Cell, as_number, lacks_date

# Distinct cells at the top of a column that show whether it is worth reading as dates.
_SAMPLE = 50
# Distinct days from which a word among them counts as a slip, and a time of day as a detail.
_FEWEST_DAYS = 3
# Ways of writing a date that are remembered for one column.
_MOST_EXAMPLES = 12

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_ISO_SHAPE = b"0000-00-00"


class DateCells:
    """The distinct cells of a column, read as dates. Cells go by their position among those."""

    def __init__(self, cells: Encoded[Cell]) -> None:
        self._cells, self._codes = cells

    @cached_property
    def texts(self) -> dict[int, str]:
        """The text of each cell that is not missing."""
        return {k: plain(cell) for k, cell in enumerate(self._cells) if not lacks_date(cell)}

    @cached_property
    def readings(self) -> dict[int, DayReadings]:
        """The ways to read each of those as a day. A word has none."""
        return {k: read_date(text) for k, text in self.texts.items()}

    @cached_property
    def first_cells(self) -> dict[DayReadings, int]:
        """The first cell with each set of readings. All the timestamps of one day share a set."""
        first: dict[DayReadings, int] = {}
        for k, readings in self.readings.items():
            first.setdefault(readings, k)
        return first

    def are_dates(self, word_share: float | None) -> bool:
        """Return whether the column is one of dates, apart from a few words.

        `word_share` is the share of the distinct cells that may be words. If it is None, words may
        be in one row, or in under 1% of the rows.
        """
        head = list(islice((cell for cell in self._cells if not lacks_date(cell)), _SAMPLE))
        dates_in_head = sum(not as_number(cell) and bool(read_date(plain(cell))) for cell in head)
        if 2 * dates_in_head <= len(head):
            return False
        days = sum(map(bool, self.first_cells))
        if days < _FEWEST_DAYS:
            # So few days are dates only if dropping the times of day would merge no two cells.
            return days == len(self.texts)
        words = [k for k, readings in self.readings.items() if not readings]
        if not words:
            return True
        if word_share is not None:
            return len(words) <= word_share * len(self.texts)
        rows = Counter(self._codes)
        with_words = sum(rows[k] for k in words)
        return with_words == 1 or with_words * 100 < sum(rows[k] for k in self.texts)

    @cached_property
    def fitting_orders(self) -> Counter[str]:
        """For each order of day, month and year, how many of the dates that need one fit it."""
        orders = (order for readings in self.first_cells for order, _ in readings)
        return Counter(order for order in orders if order != ANY_ORDER)

    def shown_order(self) -> str:
        """Return the order that more of the dates fit than any other, or else `ANY_ORDER`."""
        fitting = self.fitting_orders
        best, second, _ = sorted(ORDERS, key=lambda order: -fitting[order])
        return best if fitting[best] > fitting[second] else ANY_ORDER

    def examples(self, spellings: Sequence[str | None]) -> tuple[str, ...]:
        """Return the `date_examples` of the column, given each cell's stored text if it has one."""
        dated = (spellings[k] or text for k, text in self.texts.items() if self.readings[k])
        return date_examples(dated)


def date_examples(texts: Iterable[str]) -> tuple[str, ...]:
    """Return one of some dates for each layout and time zone, or none if all are plain ISO."""
    shapes: dict[bytes, str] = {}  # a text with its digits made alike, and an example of it
    endings: dict[str, str] = {}  # zones that differ only in their digits have one shape
    for text in texts:
        shapes.setdefault(text.encode().translate(_DIGITS_AS_ZERO), text)
        if "+" in text or "-" in text[10:]:
            endings.setdefault(text[-6:], text)
    found: dict[tuple[bytes, str], str] = {}
    for text in (text.strip(" ") for text in (*shapes.values(), *endings.values())):
        layout = text.encode().translate(_DIGITS_AS_ZERO)[: len(_ISO_SHAPE)]
        found.setdefault((layout, time_zone(text)), text)
    if found.keys() <= {(_ISO_SHAPE, "")}:
        return ()
    return tuple(islice(found.values(), _MOST_EXAMPLES))
