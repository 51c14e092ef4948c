"""From cells to a column of values: its kind, its domain and its codes."""

from __future__ import annotations

import sys
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from pyconcept.errors import InputError, Place
from pyconcept.model.attribute import Attribute
from pyconcept.model.column import Column, code_array
from pyconcept.model.text import MISSING_NUMBERS, Value, fold, plain, show
from pyconcept.reading.tables.cells import Cells, Grid, Spelled, meaning, spell
from pyconcept.reading.tables.numbers import Reading, decimal_marks, read_number

FEWEST_NUMBERS = 3  # different ones, for an undeclared column to be a number
_SAMPLE = 200
_BULK = 200_000  # bytes in a column, from which importing numpy pays
_AS_NAN = dict.fromkeys(("", " ", "?", " ?", "NA", "na", "N/A", "n/a"), "nan")

Typed = tuple[Attribute, Column]


class ColumnReader:
    """`strict` refuses values outside a declared domain; otherwise they are kept as typed."""

    def __init__(
        self, grid: Grid | None = None, decimal: str | None = None, strict: bool = True
    ) -> None:
        self.grid, self.decimal, self.strict = grid, decimal, strict
        self.respelled: dict[str, list[str]] = {}  # column names, by what was done to them
        self.merged: dict[str, tuple[str, str]] = {}  # by column, two spellings read as one
        self._heads = [cells.packed[: 4 * _SAMPLE] for cells in grid.columns] if grid else []

    @cached_property
    def _table_marks(self) -> set[str]:
        """The decimal marks that the top of the whole table shows."""
        marks = set()
        for head in self._heads:
            texts = map(meaning, head.decode(errors="replace").split("\0")[:-1])
            readings = [read_number(t) for t in texts if t and t.lower() not in MISSING_NUMBERS]
            marks |= decimal_marks(readings) if all(readings) else set()
        return marks

    def read(self, name: str, cells: Cells, attribute: Attribute | None) -> Typed:
        """A column under its attribute, or with none, under the one that its cells suggest."""
        if len(cells.packed) > _BULK and (attribute is None or attribute.kind == "number"):
            column = self._read_in_bulk(name, cells)
            if column:
                return attribute or Attribute(name, "number"), column
        return self.read_spelled(name, spell(cells), attribute)

    def read_spelled(self, name: str, spelled: Spelled, attribute: Attribute | None) -> Typed:
        texts = list(map(meaning, spelled.spellings))
        if attribute.numeric if attribute else _has_digits(texts):
            present = [t if t and t.lower() not in MISSING_NUMBERS else None for t in texts]
            readings = [read_number(text) if text else None for text in present]
            words = [k for k, text in enumerate(present) if text and not readings[k]]
            if attribute or _mostly_numbers(readings, words, spelled.codes):
                if words:
                    cause = f'"{texts[words[0]]}" is not a number, and {name} holds numbers'
                    mend = "Correct it, or write ? for a missing value."
                    mend += "" if attribute else f" If they are only codes: --nominal {show(name)}"
                    raise self._fault(InputError(cause, mend), spelled, words[0])
                return self._numbers(attribute or Attribute(name, "number"), spelled, readings)
        return self._names(attribute or Attribute(name), spelled, texts)

    def _names(self, attribute: Attribute, spelled: Spelled, texts: list[str | None]) -> Typed:
        values = list(attribute.values)
        code = {fold(value): k for k, value in reversed(list(enumerate(values, 1)))}
        table = []
        for k, text in enumerate(texts):
            if text is None or text in attribute.index:
                table.append(0 if text is None else attribute.index[text] + 1)
                continue
            if (key := fold(text)) not in code:
                if (self.strict and attribute.declared) or _unplaced(attribute):
                    raise self._fault(unknown_value(attribute, text), spelled, k)
                values.append(text)
                code[key] = len(values)
            elif (first := values[code[key] - 1]) != text and first.lower() == text.lower():
                self.merged.setdefault(attribute.name, (first, text))
            table.append(code[key])
        if self.strict:
            attribute = replace(attribute, values=tuple(values))
        return attribute, Column(tuple(values), recode(spelled.codes, table, len(values)))

    def _numbers(
        self, attribute: Attribute, spelled: Spelled, readings: list[Reading | None]
    ) -> Typed:
        decimal = self._decimal(attribute.name, spelled, readings)
        numbers = [reading.under(decimal) if reading else None for reading in readings]
        units = [(k, reading.unit) for k, reading in enumerate(readings) if reading and numbers[k]]
        for k, unit in units:
            if unit != units[0][1]:
                cause = f"{attribute.name} mixes units: {spelled.spellings[units[0][0]].strip()}"
                cause += f" and {spelled.spellings[k].strip()}"
                raise self._fault(InputError(cause, "Write them all alike."), spelled, k)
        if units and units[0][1]:
            self.respelled.setdefault(f"{units[0][1]} dropped", []).append(attribute.name)
        if attribute.kind == "range" and self.strict:
            for k, number in enumerate(numbers):
                try:
                    attribute.read(number, strict=True)
                except InputError as error:
                    raise self._fault(error, spelled, k) from None
        values = tuple(sorted({number for number in numbers if number is not None}))
        code: dict[Value | None, int] = {value: k for k, value in enumerate((None, *values))}
        table = list(map(code.__getitem__, numbers))
        return attribute, Column(values, recode(spelled.codes, table, len(values)))

    def _decimal(self, name: str, spelled: Spelled, readings: list[Reading | None]) -> str | None:
        """The decimal mark for texts such as 1,234, which could have either."""
        marks = {self.decimal} if self.decimal else decimal_marks(readings)
        doubtful = [(k, r) for k, r in enumerate(readings) if r and r.under(".") != r.under(",")]
        if doubtful and not marks:
            marks = self._table_marks
        if doubtful and len(marks) != 1:
            # A point is decimal, unless something says otherwise: 980 and 1.200 in a European file.
            european = self.grid and self.grid.separator == ";"
            hundreds = european and any(
                r and r.point == r.comma and abs(r.point or 0) > 99 for r in readings
            )
            for k, either in doubtful:
                if "," in (text := spelled.spellings[k].strip()) or marks or hundreds:
                    cause = f'"{text}" in {name} could be {either.point} or {either.comma}'
                    mend = "Name the decimal mark with --decimal . or --decimal ,"
                    raise self._fault(InputError(cause, mend), spelled, k)
        if "," in marks and not self.decimal:
            self.respelled.setdefault("decimal commas", []).append(name)
        return "," if marks == {","} else "."

    def _read_in_bulk(self, name: str, cells: Cells) -> Column | None:
        """A column of many different plain numbers, or None for any other."""
        head = {text for text in map(meaning, islice(cells, _SAMPLE)) if text}
        readings = list(map(read_number, head))
        if sum(map(bool, readings)) < _SAMPLE // 10:
            return None
        marks = decimal_marks(readings)
        commas = (self.decimal or ("," if marks == {","} else ".")) == ","
        packed = cells.packed
        if not packed.isascii() or b"_" in packed or (commas and b"." in packed):
            return None
        numbers = array("d")
        try:
            for piece in cells.pieces():
                texts = (piece.replace(",", ".") if commas else piece).split("\0")
                try:
                    numbers.fromlist(list(map(float, texts)))
                except ValueError:
                    numbers.fromlist(list(map(float, map(_AS_NAN.get, texts, texts))))
        except ValueError:
            return None
        column = number_column(numbers)
        if len(column.values) < FEWEST_NUMBERS or (not marks and b"." in packed):
            return None
        if max(-float(column.values[0]), float(column.values[-1])) >= 2**53:
            return None
        if commas and not self.decimal:
            self.respelled.setdefault("decimal commas", []).append(name)
        return column

    def _fault(self, error: InputError, spelled: Spelled, spelling: int) -> InputError:
        row, cell = spelled.codes.index(spelling), spelled.spellings[spelling]
        return error.at(self.grid.place(row, cell) if self.grid else Place(f"row {row + 1}"))


def _has_digits(texts: list[str | None]) -> bool:
    return len(texts) >= FEWEST_NUMBERS and not all(text[0].isalpha() for text in texts if text)


def _mostly_numbers(readings: list[Reading | None], words: list[int], codes: array[int]) -> bool:
    """Whether these are numbers, with words in one cell or under 1% of the cells at most."""
    if len({reading.under(None) for reading in readings if reading}) < FEWEST_NUMBERS:
        return False
    if not words:
        return True
    counts = Counter(codes)
    stray = sum(counts[k] for k in words)
    return stray == 1 or stray * 100 < stray + sum(counts[k] for k, r in enumerate(readings) if r)


def _unplaced(attribute: Attribute) -> bool:
    """Whether it is an order known only from a rule, so that a new value has no place in it."""
    return attribute.kind == "order" and not attribute.declared


def unknown_value(attribute: Attribute, text: str) -> InputError:
    if _unplaced(attribute):
        cause = f'the rules compare {attribute.name}, but don\'t say where "{text}" is in its order'
        return InputError(cause, f"Declare it with them: attribute {attribute.name}: low < high")
    try:
        attribute.read(text, strict=True)
    except InputError as error:
        return error
    return InputError(f'"{text}" is not a value of {attribute.name}', "Declare it.")


def recode(codes: array[int], table: Sequence[int], values: int) -> array[int]:
    """Each code's entry in a table, in the narrowest array for that many values."""
    if len(table) < 256 > values:
        lowest = 0 if sys.byteorder == "little" else codes.itemsize - 1
        narrow = codes.tobytes()[lowest :: codes.itemsize]
        return array("B", narrow.translate(bytes(table).ljust(256, b"\0")))
    return code_array(map(table.__getitem__, codes), values)


def number_column(numbers: Any) -> Column:
    """A column from an array of numbers, in which NaN is missing."""
    import numpy as np

    distinct, positions = np.unique(np.asarray(numbers), return_inverse=True)
    codes = positions + 1
    values = distinct.tolist()
    if distinct.dtype.kind == "f":
        if values and np.isnan(distinct[-1]):
            codes[codes == len(values)] = 0
            distinct = distinct[: len(values) - 1]
            values.pop()
        for k in np.flatnonzero(
            (distinct == np.floor(distinct)) & (abs(distinct) < 2**53)
        ).tolist():
            values[k] = int(values[k])
    packed = code_array((), len(values))
    packed.frombytes(codes.astype(packed.typecode).tobytes())
    return Column(tuple(values), packed)


def spelled_numbers(column: Column) -> Spelled:
    """Numbers as the names that they are in a nominal column."""
    seen = spell(column.codes)  # type: ignore[arg-type]
    names = ("?", *map(plain, column.values))
    return Spelled([names[int(code)] for code in seen.spellings], seen.codes)
