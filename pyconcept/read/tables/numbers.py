"""Whether a column holds numbers, and which decimal mark it writes them with.

`core/numbers.py` gives the readings of one cell: `1,200` is 1200 or 1.2. This module looks at all
the cells of a column together. `columns.py` uses it to type a column, as it uses `dates.py`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from pyconcept.core.numbers import Reading, decimal_marks
from pyconcept.core.text import plain
from pyconcept.errors import InputError, option
from pyconcept.read.tables.raw_columns import Encoded
from pyconcept.tables.cell import Cell, as_number, lacks_number

FEWEST_NUMBERS = 3  # distinct ones that an undeclared column needs in order to get thresholds

_PLAIN_CHARACTERS = "0123456789+-.eE"


class CellError(InputError):
    """An error in one distinct cell. The reader of the column knows which row that is in."""

    def __init__(self, position: int, cause: str, suggestion: str) -> None:
        super().__init__(cause, suggestion)
        self.position = position


class NumberCells:
    """The distinct cells of a column, read as numbers. Cells go by their position among those."""

    def __init__(self, cells: Encoded[Cell]) -> None:
        self._cells, self._codes = cells

    @cached_property
    def readings(self) -> list[Reading | None]:
        """The ways to read each cell as a number, or None for a cell that is no number."""
        return list(map(as_number, self._cells))

    @cached_property
    def words(self) -> list[int]:
        """The cells that are neither numbers nor missing."""
        pairs = enumerate(zip(self._cells, self.readings, strict=True))
        return [k for k, (cell, reading) in pairs if not reading and not lacks_number(cell)]

    @cached_property
    def could_be_numbers(self) -> bool:
        """A quick first test, which spares parsing a column of words."""
        is_word = (
            isinstance(cell, bool) or (isinstance(cell, str) and cell[:1].isalpha())
            for cell in self._cells
            if cell
        )
        return len(self._cells) >= FEWEST_NUMBERS and not all(is_word)

    def are_numbers(self, word_share: float | None) -> bool:
        """Return whether the column is one of numbers, apart from a few words.

        `word_share` is the share of the distinct cells that may be words. If it is None, words may
        be in one row, or in under 1% of the rows.
        """
        if not self.could_be_numbers:
            return False
        numbers = [k for k, reading in enumerate(self.readings) if reading]
        if len({reading.under(None) for reading in self.readings if reading}) < FEWEST_NUMBERS:
            return False
        if not self.words:
            return True
        if word_share is not None:
            return len(self.words) <= word_share * (len(self.words) + len(numbers))
        rows = Counter(self._codes)
        with_words = sum(rows[k] for k in self.words)
        return with_words == 1 or with_words * 100 < with_words + sum(rows[k] for k in numbers)

    def decimal_mark(
        self,
        name: str,
        had_commas: bool,
        separator: str | None,
        table_marks: Callable[[], set[str]],
    ) -> str:
        """Return the column's decimal mark, or raise `CellError` if a cell could mean two numbers.

        The evidence is, in this order: the column's own cells; `table_marks`, the marks that the
        other columns show; and `had_commas`, which says that the rules were learned from a table
        with decimal commas. `separator` is what stands between the file's cells.
        """
        marks = decimal_marks(self.readings)
        ambiguous = {k: r for k, r in enumerate(self.readings) if r and _is_ambiguous(r)}
        if ambiguous and not marks:
            marks = table_marks() or ({","} if had_commas and separator == ";" else set())
        if len(marks) == 1 or not ambiguous:
            return "," if marks == {","} else "."
        # Without evidence, the point in 1.200 is a decimal point. But it could separate thousands
        # beside 980 in a file with semicolons, or if the rules' own table had decimal commas.
        if separator == ";":
            may_be_european = any(map(_is_in_the_hundreds, filter(None, self.readings)))
        else:
            may_be_european = had_commas and separator != ","
        for k, reading in ambiguous.items():
            text = str(self._cells[k])
            if "," in text or marks or may_be_european:
                cause = f'"{text}" in {name} could be {reading.point} or {reading.comma}'
                choices = f"{option('decimal', '.')} or {option('decimal', ',')}"
                raise CellError(k, cause, f"Name the decimal mark with {choices}")
        return "."

    def unit(self, name: str) -> str:
        """Return the unit, such as % or $, that every number but 0 has. It may be empty."""
        units = [(k, r.unit) for k, r in enumerate(self.readings) if r and r.under(None)]
        for k, unit in units:
            if unit != units[0][1]:
                pair = f"{plain(self._cells[units[0][0]])} and {plain(self._cells[k])}"
                raise CellError(k, f"{name} mixes units: {pair}", "Write them all alike.")
        return units[0][1] if units else ""

    def examples(self, spellings: Iterable[str | None], decimal: str) -> tuple[str, ...]:
        """Return one stored text for each way of writing a number that SQL could not simply cast.

        Two texts are written the same way if they have the same marks, and if the same decimal
        marks can read them.
        """
        found: dict[tuple[object, ...], str] = {}
        plain_characters = _PLAIN_CHARACTERS.replace(".", "" if decimal == "," else ".")
        for spelling, reading in zip(spellings, self.readings, strict=True):
            if reading and spelling and (text := spelling.strip(" ")).strip(plain_characters):
                marks = frozenset(text).difference("0123456789+-")
                found.setdefault((marks, reading.point is None, reading.comma is None), text)
        return tuple(found.values())


def _is_ambiguous(reading: Reading) -> bool:
    return reading.under(".") != reading.under(",")


def _is_in_the_hundreds(reading: Reading) -> bool:
    """Return whether a number is written without any mark, and has at least three digits."""
    return reading.point == reading.comma and abs(reading.point or 0) > 99
