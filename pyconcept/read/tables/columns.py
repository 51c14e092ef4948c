"""The one path that types a column, whatever its source.

`ColumnReader.read` takes a `RawColumn` of text or of typed values, and returns an `Attribute` with
a `Column` of values. If the caller gives no attribute, the cells decide between dates
(`dates.py`), numbers (`numbers.py`) and nominal values. The reader also notes in the column's
`Storage` how the cells were written, which is what an export to SQL needs.

Each distinct cell is read only once. These are the stages, for a CSV column with four rows that
hold `12.5`, `?`, `3.0` and `7`, where the first has a space before it:

    spelling  the text as stored          " 12.5"  "?"   "3.0"  "7"
    cell      that text, cleaned          "12.5"   None  "3.0"  "7"
    value     what the cell means         12.5     None  3      7
    code      the value's number, from 1  3        0     1      2

Between a cell and its value come its *readings*, the values that it could have: `1,200` is 1200 or
1.2, and `01/04/2014` is in April or in January. The column as a whole decides between them. The
resulting `Column` holds the values (3, 7, 12.5) and each row's code, which is 0 if it is missing.
Nominal values are not sorted: they are numbered as declared, and then as they first occur.
"""

from __future__ import annotations

import math
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pyconcept.core.dates import day_of
from pyconcept.core.numbers import decimal_marks, read_number
from pyconcept.core.storage import Storage, Trait
from pyconcept.core.text import Value, fold, plain
from pyconcept.errors import InputError, Place, listing, option
from pyconcept.read.tables.bulk import USUAL_MISSING
from pyconcept.read.tables.cells import meaning
from pyconcept.read.tables.dates import DateCells
from pyconcept.read.tables.grid import Grid
from pyconcept.read.tables.numbers import FEWEST_NUMBERS, CellError, NumberCells
from pyconcept.read.tables.raw_columns import Encoded, RawColumn, TextColumn, encode, unpacked
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import Cell, is_padded, lacks_number
from pyconcept.tables.column import Column, code_array

# Bytes of text in a table, from which importing NumPy to parse its numbers saves time.
_BULK = 200_000
# The most columns over which that is spread; a wider table needs no fewer bytes in each.
_BULK_COLUMNS = 100
# Bytes at the top of each column whose numbers show which decimal mark the table uses.
_HEAD_BYTES = 800


class TypedColumn(NamedTuple):
    """What a column means, and its values."""

    attribute: Attribute
    column: Column


class DistinctCells(NamedTuple):
    """A raw column after the first step of reading, with each list in the order of its encoding.

    `spellings` has the stored text of each distinct cell, or None if it was not stored as text.
    """

    cells: Encoded[Cell]
    spellings: list[str | None]
    storage: Storage


class Interpretation(NamedTuple):
    """A column read as numbers or dates: the value of each distinct cell, or None."""

    attribute: Attribute
    values: Sequence[Value | None]
    storage: Storage


class ColumnReader:
    """Types the columns of one table, and collects what it guessed on the way.

    Parameters
    ----------
    grid : Grid, optional
        The table, which gives places for errors, and evidence about the decimal mark.
    decimal, dates : str, optional
        The user's options of these names.
    strict : bool
        True for training data: a value outside a declared domain is an error, and an open domain
        gains the values that occur. False for rows to classify, whose new values stay as typed.
    word_share : float, optional
        For a database, the share of distinct cells in a column of numbers or dates that may be
        words. They then get no value. Otherwise such a word is an error.
    """

    def __init__(
        self,
        grid: Grid | None = None,
        *,
        decimal: str | None = None,
        dates: str | None = None,
        strict: bool = True,
        word_share: float | None = None,
    ) -> None:
        self._grid, self._decimal = grid, decimal
        self._date_order = dates.removesuffix("-first") if dates else ""
        self._strict, self._word_share = strict, word_share
        self._guesses: dict[str, list[str]] = {}  # for each guess, the columns that it is about
        self.merged: dict[str, tuple[str, str]] = {}  # by column, two spellings read as one value
        # A column's text is freed once it is read, so the top of each is kept for `_table_marks`.
        columns = grid.columns if grid and grid.header is not None else []
        texts = (column for column in columns if isinstance(column, TextColumn))
        self._heads = [piece for text in texts for piece in islice(text.pieces(_HEAD_BYTES), 1)]

    def guesses(self) -> list[str]:
        """Return a phrase for each guess about how numbers and dates are written."""
        return [f"{what} in {listing(names, 4)}" for what, names in self._guesses.items()]

    def read(self, name: str, raw: RawColumn, attribute: Attribute | None = None) -> TypedColumn:
        """Read a column under an attribute or, if none is given, under the one that it suggests."""
        if attribute is None and raw.suggested is not None:
            attribute = replace(raw.suggested, name=name)
        if found := self._read_in_bulk(name, raw, attribute):
            return found
        distinct = self.distinct_cells(raw)
        _refuse_infinity(name, distinct.cells.distinct)
        return self.read_cells(name, distinct, attribute)

    def distinct_cells(self, raw: RawColumn, encoded: Encoded[Any] | None = None) -> DistinctCells:
        """Clean each distinct cell of a raw column. Give its encoding if that is at hand."""
        stored, codes = raw.encoded() if encoded is None else encoded
        cells: list[Cell] = []
        try:
            for value in stored:
                cells.append(raw.cell(value))
        except InputError as error:
            first_row = codes.index(len(cells))  # the cell that failed is the next one to append
            raise error.at(self._place(first_row, text="")) from None
        storage = raw.storage.having(*raw.traits(stored))
        return DistinctCells(Encoded(cells, codes), list(map(raw.spelling, stored)), storage)

    def read_cells(
        self, name: str, distinct: DistinctCells, attribute: Attribute | None
    ) -> TypedColumn:
        """Do what `read` does, for a column whose cells are already cleaned."""
        if attribute is not None:  # an old file's `date` may declare a value, and not a type
            attribute = attribute.given(distinct.cells.distinct)
        numbers = NumberCells(distinct.cells)
        if found := self.interpret(name, distinct, attribute, numbers):
            return TypedColumn(found.attribute, self._ordered_column(distinct, found))
        # There may be too few numbers for thresholds, but 1.5 is still the same value as 1.50.
        has_only_numbers = attribute is None and numbers.could_be_numbers and not numbers.words
        key = _number_key if has_only_numbers else fold
        if attribute is None:
            attribute = Attribute(name)
        with self._placing_errors(distinct.cells):
            return self._nominal(attribute, distinct, key)

    def interpret(
        self,
        name: str,
        distinct: DistinctCells,
        attribute: Attribute | None,
        numbers: NumberCells | None = None,
    ) -> Interpretation | None:
        """Read the cells as dates or as numbers, or return None if the column is nominal."""
        dates = DateCells(distinct.cells)
        if numbers is None:
            numbers = NumberCells(distinct.cells)
        is_guessed = attribute is None
        with self._placing_errors(distinct.cells):
            if attribute is None:  # nothing declares the type, so the cells decide it
                if dates.are_dates(self._word_share):
                    attribute = Attribute(name, "date")
                elif numbers.are_numbers(self._word_share):
                    attribute = Attribute(name, "number")
                else:
                    return None
            if attribute.kind == "date":
                return self._dates(attribute, distinct, dates)
            if attribute.numeric:
                if numbers.words and self._word_share is None:
                    raise _not_a_number(name, distinct, numbers.words[0], guessed=is_guessed)
                return self._numbers(attribute, distinct, numbers)
        return None

    # Nominal columns

    def _nominal(
        self, attribute: Attribute, distinct: DistinctCells, key: Callable[[str], object]
    ) -> TypedColumn:
        """Read a column of listed values. New spellings with the same `key` become one value."""
        values = list(attribute.values)
        new_codes: dict[object, int] = {}

        def code_of(position: int, cell: Cell) -> int:
            """Return the code of a cell's value, and add that value to `values` if it is new."""
            if attribute.values and (known := attribute.find(cell)) is not None:
                return attribute.index[known] + 1
            text = plain(cell)
            code = new_codes.setdefault(key(text), len(values) + 1)
            if code > len(values):  # no earlier cell had this key
                if attribute.refuses_new(self._strict):
                    unknown = attribute.unknown(text)
                    raise CellError(position, unknown.cause, unknown.mend)
                values.append(text)
            elif (first := values[code - 1]) != text and first.lower() == text.lower():
                self.merged.setdefault(attribute.name, (first, text))
            return code

        cells, rows = distinct.cells  # `rows` has each row's position in `cells`
        codes = [0 if cell is None else code_of(k, cell) for k, cell in enumerate(cells)]
        # An export to SQL has to be told of the spellings that it would not match by itself.
        unusual = (
            spelling
            for spelling, code in zip(distinct.spellings, codes, strict=True)
            if spelling and not _is_usual_spelling(spelling, values[code - 1] if code else None)
        )
        storage = distinct.storage._replace(spellings=(*distinct.storage.spellings, *unusual))
        column = Column(tuple(values), recode(rows, codes, len(values)), storage=storage)
        if self._strict and attribute.kind != "free text":
            attribute = replace(attribute, values=tuple(values))
        return TypedColumn(attribute, column)

    # Dates and numbers

    def _dates(
        self, attribute: Attribute, distinct: DistinctCells, dates: DateCells
    ) -> Interpretation:
        """Read each distinct cell as a day, and note how the column writes its dates.

        The order of day, month and year comes from the user's option, or else from the attribute,
        or else it is guessed from the cells. A word is an error, unless `word_share` allows words.
        """
        stated_order = self._date_order or attribute.first
        order = stated_order or dates.shown_order()
        # Cells with the same readings are the same day, so only the first of them is parsed.
        days: dict[object, str] = {}
        for readings, k in dates.first_cells.items():
            if readings or self._word_share is None:
                try:
                    days[readings] = day_of(dates.texts[k], attribute.name, order)
                except InputError as error:
                    raise CellError(k, error.cause, error.mend) from None
        storage = distinct.storage._replace(spellings=dates.examples(distinct.spellings))
        if dates.fitting_orders:  # the order matters, so it is kept for rows that come later
            attribute = replace(attribute, first=order)
            if order:
                storage = storage.having(Trait(f"{order} first"))
        if order and not stated_order:
            self._guess(f"the {order} first", attribute)
        if any(":" in text for text in dates.texts.values()):
            self._guess("times of day dropped", attribute)
        values = [days.get(dates.readings.get(k)) for k in range(len(distinct.spellings))]
        return Interpretation(attribute, values, storage)

    def _numbers(
        self, attribute: Attribute, distinct: DistinctCells, numbers: NumberCells
    ) -> Interpretation:
        """Read each distinct cell as a number, and note how the column writes its numbers.

        The decimal mark is settled first, since it chooses between the readings of a cell such as
        `1,200`. A unit is dropped, and a cell with no reading gets no value. In training data, a
        value outside a declared range is an error.
        """
        name = attribute.name
        separator = self._grid.separator if self._grid else None
        decimal = self._stated_mark(name)
        if not decimal:
            # The marks of the other columns are passed as a function, as they are seldom needed.
            decimal = numbers.decimal_mark(
                name, attribute.commas, separator, lambda: self._table_marks
            )
        values = [reading.under(decimal) if reading else None for reading in numbers.readings]
        for cell, value in zip(distinct.cells.distinct, values, strict=True):
            if value is None and cell not in (None, *USUAL_MISSING) and lacks_number(cell):
                self._guess(f'"{cell}" is missing', attribute)
        if unit := numbers.unit(name):
            self._guess(f"{unit} dropped", attribute)
        if attribute.kind == "range" and self._strict:
            for k, value in enumerate(values):
                try:
                    attribute.read(value, strict=True)
                except InputError as error:
                    raise CellError(k, error.cause, error.mend) from None
        storage = distinct.storage._replace(spellings=numbers.examples(distinct.spellings, decimal))
        if decimal == ",":
            attribute = self._with_commas(attribute)
            storage = storage.having(Trait.DECIMAL_COMMAS)
        return Interpretation(attribute, values, storage)

    def _ordered_column(self, distinct: DistinctCells, found: Interpretation) -> Column:
        """Return the column of numbers or days, whose codes rise with its values."""
        cells, rows = distinct.cells
        values = tuple(sorted({value for value in found.values if value is not None}))
        code: dict[Value | None, int] = {value: k for k, value in enumerate((None, *values))}
        codes = recode(rows, list(map(code.__getitem__, found.values)), len(values))
        # A model that takes these cells as nominal codes will need 007 or 1.4.2014 as written.
        if found.attribute.kind == "date":
            pairs = zip(cells, found.values, strict=True)
            is_respelled = any(day is not None and day != plain(cell) for cell, day in pairs)
        else:
            is_respelled = any(map(is_padded, cells))
        written = None
        if self._strict and is_respelled:
            written = self._as_written(distinct)
        return Column(values, codes, written, found.storage)

    def _as_written(self, distinct: DistinctCells) -> Column:
        """Return the cells as a nominal column in which every different text is its own value."""
        undeclared = Attribute("")  # it lists no values, so it accepts any; its name is not needed
        return self._nominal(undeclared, distinct, key=str).column

    def _read_in_bulk(
        self, name: str, raw: RawColumn, attribute: Attribute | None
    ) -> TypedColumn | None:
        """Read a column of numbers with NumPy, or return None if it must be read cell by cell."""
        if isinstance(raw, TextColumn):
            width = min(len(self._grid.names), _BULK_COLUMNS) if self._grid else 1
            is_small_table = len(raw.packed) * width <= _BULK
            if is_small_table or (attribute and attribute.kind != "number"):
                return None
        elif attribute and attribute.kind not in ("number", "range"):
            return None
        if (numbers := raw.numbers(self._stated_mark(name))) is None:
            return None
        _refuse_infinity(name, numbers.column.extremes)
        if attribute is None and len(numbers.column.values) < FEWEST_NUMBERS:
            return None
        if attribute is None:
            attribute = Attribute(name, "number")
        storage = raw.storage
        if numbers.has_commas:
            attribute = self._with_commas(attribute)
            storage = storage.having(Trait.DECIMAL_COMMAS)
        return TypedColumn(attribute, replace(numbers.column, storage=storage))

    def _with_commas(self, attribute: Attribute) -> Attribute:
        """Return the attribute, which now remembers the decimal commas for rows that come later."""
        if attribute.kind != "number":
            return attribute
        if not self._decimal:
            self._guess("decimal commas", attribute)
        return replace(attribute, commas=True)

    def _stated_mark(self, name: str) -> str | None:
        """Return the decimal mark if it needs no guess. A file that declares numbers has points."""
        declared = self._grid.declared.get(name) if self._grid else None
        return "." if declared and declared.numeric else self._decimal

    @cached_property
    def _table_marks(self) -> set[str]:
        """The decimal marks that are proved by the top of any column that holds only numbers."""
        marks = set()
        for head in self._heads:
            texts = filter(None, map(meaning, unpacked(head)))
            readings = [read_number(text) for text in texts if not lacks_number(text)]
            if all(readings):
                marks |= decimal_marks(readings)
        return marks

    # Notes and errors

    def _guess(self, what: str, attribute: Attribute) -> None:
        """Note a guess about a column, for `guesses` to report."""
        self._guesses.setdefault(what, []).append(attribute.name)

    @contextmanager
    def _placing_errors(self, cells: Encoded[Cell]) -> Iterator[None]:
        """Give an error about a distinct cell the place of the first row that holds it."""
        try:
            yield
        except CellError as error:
            row = cells.codes.index(error.position)
            text = plain(cells.distinct[error.position])
            raise error.at(self._place(row, text)) from None

    def _place(self, row: int, text: str) -> Place:
        return self._grid.place(row, text) if self._grid else Place(f"row {row + 1}")


def cells_of(column: Column) -> DistinctCells:
    """Return the values of a typed column as cells, so that another attribute can read them."""
    used_codes, rows = encode(column.codes)
    values: tuple[Cell, ...] = (None, *column.values)
    cells = [values[code] for code in used_codes]
    spellings = [cell if isinstance(cell, str) else None for cell in cells]
    return DistinctCells(Encoded(cells, rows), spellings, column.storage)


def recode(codes: array[int], table: Sequence[int], values: int) -> array[int]:
    """Return `table[code]` for each code, in the narrowest array that holds that many values."""
    if len(table) < 256 and values < 256:  # then `translate` can do it, on each code's lowest byte
        lowest = 0 if sys.byteorder == "little" else codes.itemsize - 1
        narrow = codes.tobytes()[lowest :: codes.itemsize]
        return array("B", narrow.translate(bytes(table).ljust(256, b"\0")))
    return code_array(map(table.__getitem__, codes), values)


def _number_key(text: str) -> object:
    """Return a key that is equal for the spellings of one number. 007 is a code, and not 7."""
    reading = None if is_padded(text) else read_number(text)
    return (reading.under("."), reading.unit) if reading else fold(text)


def _is_usual_spelling(spelling: str, value: str | None) -> bool:
    """Return whether a stored text differs from its value only as every export expects."""
    text = spelling.strip(" ")
    if value is None:
        return text in ("", "?")
    return text == value or (text.isascii() and text.lower() == value.lower())


def _not_a_number(name: str, distinct: DistinctCells, position: int, guessed: bool) -> CellError:
    cause = f'"{distinct.cells.distinct[position]}" is not a number, and {name} holds numbers'
    suggestion = "Correct it, or write ? for a missing value."
    if guessed:
        suggestion += f" If they are only codes: {option('nominal', name)}"
    return CellError(position, cause, suggestion)


def _refuse_infinity(name: str, cells: Sequence[Cell]) -> None:
    if math.inf in cells or -math.inf in cells:
        suggestion = "Replace it with a large number, or with NaN for a missing value."
        raise InputError(f"{name} holds infinity (inf), which no threshold can pass", suggestion)
