"""From cells to a column of values: its kind, its domain and its codes."""

from __future__ import annotations

import sys
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from pyconcept.core.dates import day_of
from pyconcept.core.numbers import Reading, decimal_marks, read_number
from pyconcept.core.text import Value, fold, plain, show
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.tables.bulk import PLAIN_GAPS, number_column, plain_numbers
from pyconcept.read.tables.cells import Cells, Grid, Spelled, content, meaning, spell
from pyconcept.read.tables.dates import DateCells
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import Cell, as_number, is_padded, lacks_number
from pyconcept.tables.column import Column, code_array

FEWEST_NUMBERS = 3  # different ones, for an undeclared column to be a number
_SAMPLE = 200
_BULK = 200_000  # bytes in a table, from which importing numpy pays

Typed = tuple[Attribute, Column]


class ColumnReader:
    """`strict` refuses values outside a declared domain; otherwise they are kept as typed."""

    def __init__(
        self,
        grid: Grid | None = None,
        decimal: str | None = None,
        strict: bool = True,
        dates: str | None = None,
    ) -> None:
        self.first = dates and dates.removesuffix("-first")
        self.grid, self.decimal, self.strict = grid, decimal, strict
        self.respelled: dict[str, list[str]] = {}  # column names, by what was done to them
        self.merged: dict[str, tuple[str, str]] = {}  # by column, two spellings read as one
        is_table = grid and grid.header is not None
        self._heads = [c.packed[: 4 * _SAMPLE] for c in grid.columns] if grid and is_table else []

    @cached_property
    def _table_marks(self) -> set[str]:
        """The decimal marks that the top of the whole table shows."""
        marks = set()
        for head in self._heads:
            cells = head.decode(errors="replace").split("\0")[:-1]
            texts = filter(None, map(meaning, cells))
            readings = [read_number(text) for text in texts if not lacks_number(text)]
            marks |= decimal_marks(readings) if all(readings) else set()
        return marks

    def guesses(self) -> list[str]:
        """What was done to the spellings of numbers and dates."""
        return [f"{what} in {listing(names, 4)}" for what, names in self.respelled.items()]

    def read(self, name: str, cells: Cells, attribute: Attribute | None) -> Typed:
        """A column under its attribute, or with none, under the one that its cells suggest."""
        columns = len(self.grid.names) if self.grid else 1
        is_long = len(cells.packed) > max(_BULK // columns, _BULK // 100)
        if is_long and (attribute is None or attribute.kind == "number"):
            found = self._read_in_bulk(attribute or Attribute(name, "number"), cells)
            if found:
                return found
        spelled = spell(cells)
        contents: list[Cell] = []
        try:
            for cell in spelled.spellings:
                contents.append(content(cell))
        except InputError as error:
            raise self._fault(
                error, Spelled([*contents, ""], spelled.codes), len(contents)
            ) from None
        return self.read_spelled(name, Spelled(contents, spelled.codes), attribute)

    def read_spelled(self, name: str, spelled: Spelled[Cell], attribute: Attribute | None) -> Typed:
        cells = spelled.spellings
        attribute = attribute and attribute.given(cells)
        dates = DateCells(spelled)
        if attribute.kind == "date" if attribute else dates.are_dates():
            return self._dates(attribute or Attribute(name, "date"), spelled, dates)
        if attribute.numeric if attribute else _has_digits(cells):
            readings = list(map(as_number, cells))
            words = [k for k, c in enumerate(cells) if not readings[k] and not lacks_number(c)]
            if attribute or _mostly_numbers(readings, words, spelled.codes):
                if words:
                    cause = f'"{cells[words[0]]}" is not a number, and {name} holds numbers'
                    mend = "Correct it, or write ? for a missing value."
                    mend += "" if attribute else f" If they are only codes: --nominal {show(name)}"
                    raise self._fault(InputError(cause, mend), spelled, words[0])
                return self._numbers(attribute or Attribute(name, "number"), spelled, readings)
            if not words:  # too few numbers for thresholds, but 1.5 is still 1.50
                return self._names(Attribute(name), spelled, _number_key)
        return self._names(attribute or Attribute(name), spelled, fold)

    def _names(
        self, attribute: Attribute, spelled: Spelled[Cell], key: Callable[[str], object]
    ) -> Typed:
        """A column of listed values. New spellings with the same `key` are one value."""
        values = list(attribute.values)
        added: dict[object, int] = {}
        table = []
        for k, cell in enumerate(spelled.spellings):
            known = None if cell is None or not attribute.values else attribute.find(cell)
            if cell is None or known is not None:
                table.append(0 if known is None else attribute.index[known] + 1)
                continue
            text = plain(cell)
            if (code := added.setdefault(key(text), len(values) + 1)) > len(values):
                if attribute.refuses_new(self.strict):
                    raise self._fault(attribute.unknown(text), spelled, k)
                values.append(text)
            elif (first := values[code - 1]) != text and first.lower() == text.lower():
                self.merged.setdefault(attribute.name, (first, text))
            table.append(code)
        if self.strict and attribute.kind != "free text":
            attribute = replace(attribute, values=tuple(values))
        return attribute, Column(tuple(values), recode(spelled.codes, table, len(values)))

    def _dates(self, attribute: Attribute, spelled: Spelled[Cell], cells: DateCells) -> Typed:
        name, stated, day = attribute.name, self.first or attribute.first, {}
        first = stated or cells.shown_order()
        for readings, k in cells.distinct.items():
            try:
                day[readings] = day_of(cells.texts[k], name, first)
            except InputError as error:
                raise self._fault(error, spelled, k) from None
        if cells.fits:
            attribute = replace(attribute, first=first)
        if first and not stated:
            self.respelled.setdefault(f"the {first} first", []).append(name)
        if any(":" in text for text in cells.texts.values()):
            self.respelled.setdefault("times of day dropped", []).append(name)
        days = [day.get(cells.readings.get(k, ())) for k in range(len(spelled.spellings))]
        is_respelled = any(days[k] != text for k, text in cells.texts.items())
        return attribute, self._sorted(spelled, days, is_respelled)

    def _sorted(
        self, spelled: Spelled[Cell], meant: Sequence[Value | None], is_respelled: bool
    ) -> Column:
        """A column of numbers or days, from what each spelling means."""
        values = tuple(sorted({value for value in meant if value is not None}))
        code: dict[Value | None, int] = {value: k for k, value in enumerate((None, *values))}
        table = list(map(code.__getitem__, meant))
        written = None
        if self.strict and is_respelled:
            written = self._names(Attribute(""), spelled, str)[1]
        return Column(values, recode(spelled.codes, table, len(values)), written)

    def _numbers(
        self, attribute: Attribute, spelled: Spelled[Cell], readings: list[Reading | None]
    ) -> Typed:
        cells = spelled.spellings
        decimal = self._decimal(attribute, spelled, readings)
        numbers = [reading.under(decimal) if reading else None for reading in readings]
        for cell, reading in zip(cells, readings, strict=True):
            if not reading and cell not in PLAIN_GAPS and cell is not None:
                self.respelled.setdefault(f'"{cell}" is missing', []).append(attribute.name)
        units = [(k, reading.unit) for k, reading in enumerate(readings) if reading and numbers[k]]
        for k, unit in units:
            if unit != units[0][1]:
                cause = f"{attribute.name} mixes units: {cells[units[0][0]]} and {cells[k]}"
                raise self._fault(InputError(cause, "Write them all alike."), spelled, k)
        if units and units[0][1]:
            self.respelled.setdefault(f"{units[0][1]} dropped", []).append(attribute.name)
        if attribute.kind == "range" and self.strict:
            for k, number in enumerate(numbers):
                try:
                    attribute.read(number, strict=True)
                except InputError as error:
                    raise self._fault(error, spelled, k) from None
        column = self._sorted(spelled, numbers, any(map(is_padded, cells)))
        return self._with_mark(attribute, decimal), column

    def _with_mark(self, attribute: Attribute, decimal: str) -> Attribute:
        """The attribute, remembering decimal commas for the rows that come later."""
        if decimal != "," or attribute.kind != "number":
            return attribute
        if not self.decimal:
            self.respelled.setdefault("decimal commas", []).append(attribute.name)
        return replace(attribute, commas=True)

    def _stated_mark(self, name: str) -> str | None:
        """The decimal mark that needs no guess: a format that declares numbers has points."""
        declared = self.grid and self.grid.declared.get(name)
        return "." if declared and declared.numeric else self.decimal

    def _decimal(
        self, attribute: Attribute, spelled: Spelled[Cell], readings: list[Reading | None]
    ) -> str:
        """The decimal mark for texts such as 1,234, which could have either."""
        if stated := self._stated_mark(attribute.name):
            return stated
        separator = self.grid and self.grid.separator
        marks = decimal_marks(readings)
        doubtful = [(k, r) for k, r in enumerate(readings) if r and r.under(".") != r.under(",")]
        if doubtful and not marks:
            marks = self._table_marks or ({","} if attribute.commas and separator == ";" else set())
        if doubtful and len(marks) != 1:
            # A point is decimal, unless something says otherwise: 980 and 1.200 in a European file,
            # or the commas of the table that the rules were learned from.
            hundreds = any(r and r.point == r.comma and abs(r.point or 0) > 99 for r in readings)
            european = hundreds if separator == ";" else attribute.commas and separator != ","
            for k, either in doubtful:
                if "," in (text := str(spelled.spellings[k])) or marks or european:
                    cause = (
                        f'"{text}" in {attribute.name} could be {either.point} or {either.comma}'
                    )
                    mend = "Name the decimal mark with --decimal . or --decimal ,"
                    raise self._fault(InputError(cause, mend), spelled, k)
        return "," if marks == {","} else "."

    def _read_in_bulk(self, attribute: Attribute, cells: Cells) -> Typed | None:
        """A column of many different plain numbers, or None for any other."""
        head = {text for text in map(meaning, islice(cells, _SAMPLE)) if text}
        readings = list(map(read_number, head))
        if sum(map(bool, readings)) < _SAMPLE // 10 or any(map(is_padded, head)):
            return None
        marks = decimal_marks(readings)
        decimal = self._stated_mark(attribute.name) or ("," if marks == {","} else ".")
        commas = decimal == ","
        packed = cells.packed
        if (b"." if commas else b",") in packed or (numbers := plain_numbers(cells)) is None:
            return None
        column = number_column(numbers)
        if len(column.values) < FEWEST_NUMBERS or (not marks and b"." in packed):
            return None
        if max(-float(column.values[0]), float(column.values[-1])) >= 2**53:
            return None
        return self._with_mark(attribute, decimal), column

    def _fault(self, error: InputError, spelled: Spelled[Cell], spelling: int) -> InputError:
        row, cell = spelled.codes.index(spelling), plain(spelled.spellings[spelling])
        return error.at(self.grid.place(row, cell) if self.grid else Place(f"row {row + 1}"))


def _has_digits(cells: list[Cell]) -> bool:
    words = (isinstance(c, bool) or (isinstance(c, str) and c[:1].isalpha()) for c in cells if c)
    return len(cells) >= FEWEST_NUMBERS and not all(words)


def _number_key(text: str) -> object:
    reading = None if is_padded(text) else read_number(text)
    return (reading.under("."), reading.unit) if reading else fold(text)


def _mostly_numbers(readings: list[Reading | None], words: list[int], codes: array[int]) -> bool:
    """Whether these are numbers, with words in one cell or under 1% of the cells at most."""
    if len({reading.under(None) for reading in readings if reading}) < FEWEST_NUMBERS:
        return False
    if not words:
        return True
    counts = Counter(codes)
    stray = sum(counts[k] for k in words)
    return stray == 1 or stray * 100 < stray + sum(counts[k] for k, r in enumerate(readings) if r)


def recode(codes: array[int], table: Sequence[int], values: int) -> array[int]:
    """Each code's entry in a table, in the narrowest array for that many values."""
    if len(table) < 256 > values:
        lowest = 0 if sys.byteorder == "little" else codes.itemsize - 1
        narrow = codes.tobytes()[lowest :: codes.itemsize]
        return array("B", narrow.translate(bytes(table).ljust(256, b"\0")))
    return code_array(map(table.__getitem__, codes), values)


def spelled_values(column: Column) -> Spelled[Cell]:
    """A column's values as cells, to be read under another attribute."""
    seen, cells = spell(column.codes), (None, *column.values)
    return Spelled([cells[code] for code in seen.spellings], seen.codes)
