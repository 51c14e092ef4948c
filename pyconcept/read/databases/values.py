"""The constants of a column that is neither a key nor a link.

`ColumnReader` decides whether the column holds numbers or dates, as it does for a single table.
This module then turns the cells into constants, in one of three readings:

    TEXT      every cell is a constant as it is written, so 007 and 250.0 are codes
    MIXED     a plain number is that number, so 2.50 is 2.5; any other text is a word
    NUMBERS   numbers as people write them, such as 1,5 or 12%; any other text gives no fact

For example, these columns of text in SQLite get these readings:

    2.50   7      other     MIXED
    1,5    2,25   3         NUMBERS
    007    012    250       TEXT

A file has only text, so its numbers can't be told from codes by their type, as SQLite's can. A
*mark* is a part of a number that is not plain, such as the comma or the % above.

The reading is a trait of the column's `Storage`, which saved rules keep. New data is then read in
the same way (`ValueColumn.constants` with that storage), whatever its own cells would suggest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

from pyconcept.core.dates import read_date
from pyconcept.core.numbers import read_number
from pyconcept.core.storage import NULL_WORDS, Storage, Trait
from pyconcept.core.text import to_number, trimmed
from pyconcept.errors import InputError, Place
from pyconcept.logic.days import day_constant
from pyconcept.read.databases.stored import Constants, Stored, StoredColumn, constant, respellings
from pyconcept.read.tables.cells import typed
from pyconcept.read.tables.columns import ColumnReader, DistinctCells, Interpretation
from pyconcept.read.tables.dates import date_examples
from pyconcept.read.tables.numbers import FEWEST_NUMBERS
from pyconcept.read.tables.raw_columns import Encoded, RawColumn, TextColumn, encode
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.cell import Cell, is_padded, lacks_number

# The share of a column's distinct cells that may be words, if it is to hold numbers or dates.
WORD_SHARE = 0.2
# Unusual spellings in one column that saved rules list. With more, its SQL is refused.
_MOST_SPELLINGS = 100
# Distinct cells, spread over a column, that show whether it is mostly words.
_SAMPLE = 200

READINGS = (Trait.TEXT, Trait.MIXED, Trait.NUMBERS)


class Values(NamedTuple):
    """A column's constants or its days, one for each row, and how they were read.

    `are_compared` says that rules should compare them with thresholds. `words` are then the cells
    that are neither missing nor numbers or days.
    """

    constants: Constants
    storage: Storage
    are_compared: bool = False
    words: Sequence[str] = ()


class _SqliteColumn(RawColumn):
    """The cells of an SQLite column, in the form that `ColumnReader` takes."""

    def __init__(self, cells: Sequence[Stored]) -> None:
        self._encoded = encode(cells)

    def encoded(self) -> Encoded[Stored]:
        return self._encoded

    def cell(self, stored: Stored) -> Cell:
        if isinstance(stored, bytes):
            return "bytes"  # a word, whatever they would spell
        return trimmed(stored) if isinstance(stored, str) else stored

    def __iter__(self) -> Iterator[str]:
        return map(typed, map(self._encoded.distinct.__getitem__, self._encoded.codes))

    def keep(self, rows: bytes) -> None:
        distinct, codes = self._encoded
        self._encoded = encode(map(distinct.__getitem__, compress(codes, rows)))


class ValueColumn:
    """One column, which can be read in several ways. `name` is TABLE.COLUMN.

    Attributes
    ----------
    doubt : InputError or None
        Why the cells could not be read as the numbers or dates that they seem to be.
    """

    def __init__(self, name: str, column: StoredColumn, reader: ColumnReader) -> None:
        self.name = name
        self._reader = reader
        self._storage = column.storage
        self.is_from_file = column.raw is not None
        self._raw = TextColumn.of(column.raw) if column.raw else _SqliteColumn(column.cells)
        if column.raw and column.raw is not self._raw:  # as text, cells no longer show their types
            self._storage = self._storage.having(*column.raw.traits(column.raw.encoded().distinct))
        self.doubt: InputError | None = None

    def release(self) -> None:
        """Free what can be worked out again. The column is kept in case saved rules need it."""
        for name in ("_encoded", "_own_cells", "_distinct", "_interpretation"):
            vars(self).pop(name, None)

    @cached_property
    def has_text(self) -> bool:
        """Whether any cell is text. Other cells have only one reading."""
        return str in set(map(type, self._own_cells))

    def values(self, is_nominal: bool = False, allow_marks: bool = True) -> Values:
        """Return the constants under the reading that the cells themselves suggest.

        A nominal column's numbers are not compared. Without `allow_marks`, a text such as 6%
        stays a word, unless it is in a file's column that holds nothing but numbers.
        """
        storage = self._storage.having(*self._traits)
        if not self.has_text:
            return self._values_without_text(storage, is_nominal)

        # `numbers` is what `ColumnReader` makes of the cells, if it takes them for numbers.
        numbers = None if is_nominal else self._interpretation
        if numbers is None or numbers.attribute.kind != "number":
            return self._mixed_or_text(storage, words=[], may_compare=False)

        words = sorted(self._words(numbers.values))
        marks = numbers.storage.spellings
        wants_marks_read = bool(marks) and allow_marks
        if self.is_from_file:  # All its cells are text, so even 007 may be meant as a number.
            reads_numbers = wants_marks_read or not words
        else:  # Plain numbers need no more than MIXED, which also keeps the words.
            reads_numbers = wants_marks_read and not self._has_codes()
        if not reads_numbers:
            # A cell with marks now stays a word, so a comparison would silently miss it.
            return self._mixed_or_text(storage, words, may_compare=not marks)
        storage = storage.having(Trait.NUMBERS, *numbers.storage.traits)._replace(spellings=marks)
        return Values(self._numbers(numbers), storage, are_compared=True, words=words)

    def _values_without_text(self, storage: Storage, is_nominal: bool) -> Values:
        """Return the values of a column that holds only typed numbers, bytes and nulls."""
        cells = self._own_cells
        typed_numbers = sum(isinstance(cell, int | float) for cell in cells)
        blobs = [cell.hex() for cell in cells if isinstance(cell, bytes)]
        are_numbers = typed_numbers >= FEWEST_NUMBERS and len(blobs) <= WORD_SHARE * len(cells)
        return Values(self.constants(storage), storage, are_numbers and not is_nominal, blobs)

    def _mixed_or_text(self, storage: Storage, words: list[str], may_compare: bool) -> Values:
        """Return the values under MIXED if there are numbers but no codes, or else under TEXT."""
        cells = self._own_cells
        has_numbers = any(isinstance(cell, int | float) for cell in cells) or any(
            to_number(text.strip()) is not None for text in self._possible_numbers()
        )
        if has_numbers and not self._has_codes():
            storage = storage.having(Trait.MIXED)
            if self.is_from_file and {"0", "1", None}.issuperset(cells):
                storage = storage.having(Trait.BOOLEAN)  # A database may load it with that type.
        elif has_numbers or self.is_from_file:  # An SQLite column of only words needs no reading.
            storage = storage.having(Trait.TEXT)
        are_compared = may_compare and storage.has(Trait.MIXED)
        return Values(self.constants(storage), self._noted_for_sql(storage), are_compared, words)

    def _possible_numbers(self) -> Iterator[str]:
        """Yield the distinct text cells that do not start with a letter."""
        return (c for c in self._own_cells if isinstance(c, str) and not c[:1].isalpha())

    def _has_codes(self) -> bool:
        """Return whether some cell is padded with zeros, as 007 is."""
        return any(map(is_padded, self._possible_numbers()))

    def constants(self, storage: Storage) -> Constants:
        """Return the constants under the reading that a storage states."""
        if storage.has(Trait.NUMBERS):
            decimal = "," if storage.has(Trait.DECIMAL_COMMAS) else "."
            return self._numbers(self._read_as("number", decimal=decimal))
        cells = self._cleaned_cells if storage.has(Trait.TEXT_FILE) else self._own_cells
        if storage.has(Trait.MIXED):
            cells = [_as_plain_number(cell) if isinstance(cell, str) else cell for cell in cells]
        return self._by_row(list(map(constant, cells)))

    def days(self, stated: Storage | None = None) -> Values | None:
        """Return each row's day as a number, or None if the column has words and no day.

        A column with only nulls does get its days, since saved rules must find them in new rows.
        `stated` says how the dates are written. By default the cells themselves show that.
        """
        cells = self._own_cells
        if not self.has_text and cells not in ([], [None]):
            return None
        day_of = cache(day_constant)  # many timestamps start with the same day
        # ISO dates are tried first. They have a hyphen after the year, and take ten characters.
        days = [day_of(c[:10]) if isinstance(c, str) and c[4:5] == "-" else None for c in cells]
        storage = Storage(self._storage.name, self._storage.traits & {Trait.TEXT_FILE})
        found = None
        if stated and stated.spellings:
            found = self._read_as("date", dates=stated.date_order)
        elif any(self._words(days)):  # not all of them are ISO dates
            found = self._interpretation
        if found and found.attribute.kind == "date" and _has_other_layout(found.storage):
            days = [iso or day_of(day) for iso, day in zip(days, found.values, strict=True)]
            storage = storage.having(*found.storage.traits)
        if not any(days) and any(self._words(days)):
            return None
        words = sorted(self._words(days))
        dated = [str(cell) for cell, day in zip(cells, days, strict=True) if day]
        storage = storage.having(*self._traits)._replace(spellings=date_examples(dated))
        are_few_words = len(words) <= WORD_SHARE * (len(dated) + len(words))
        are_compared = are_few_words and len(set(days) - {None}) >= FEWEST_NUMBERS
        return Values(self._by_row(days), storage, are_compared, words)

    @cached_property
    def _encoded(self) -> Encoded[Any]:
        return self._raw.encoded()

    @cached_property
    def _own_cells(self) -> list[Stored]:
        """The distinct cells, cleaned if they are from a file."""
        return self._cleaned_cells if self.is_from_file else self._encoded.distinct

    @property
    def _cleaned_cells(self) -> list[Stored]:
        distinct = self._encoded.distinct
        texts = respellings([cell for cell in distinct if isinstance(cell, str)])
        return list(map(texts.get, distinct, distinct))

    @cached_property
    def _distinct(self) -> DistinctCells:
        return self._reader.distinct_cells(self._raw, self._encoded)

    @property
    def _traits(self) -> frozenset[Trait]:
        """The traits that the types of the cells show, such as being bytes."""
        return frozenset(self._raw.traits(self._encoded.distinct))

    @cached_property
    def _interpretation(self) -> Interpretation | None:
        """The column as numbers or dates, if it is that and if it is clear what they mean."""
        # Cleaning every cell of a long column of words would be wasted, so a few are tried first.
        spread = self._own_cells[:: 1 + len(self._own_cells) // _SAMPLE]
        if len(self._own_cells) > _SAMPLE and sum(map(_is_word, spread)) * 2 > len(spread):
            return None
        try:
            return self._reader.interpret(self.name, self._distinct, None)
        except InputError as error:
            self.doubt = error if self.is_from_file else InputError(error.cause, error.mend)
            return None

    def _read_as(self, kind: Any, decimal: str | None = None, dates: str = "") -> Interpretation:
        reader = ColumnReader(decimal=decimal, dates=dates, word_share=1)
        try:
            found = reader.interpret(self.name, self._distinct, Attribute(self.name, kind))
        except InputError as error:
            raise error.at(Place(f"{self.name}, {error.place}")) from None
        assert found is not None
        return found

    def _numbers(self, found: Interpretation) -> Constants:
        return self._by_row(list(map(constant, found.values)))

    def _words(self, values: Sequence[object]) -> Iterator[str]:
        """Yield the distinct cells that got none of these values, and are not missing either."""
        pairs = zip(self._own_cells, values, strict=True)
        others = (cell for cell, value in pairs if value is None and cell is not None)
        texts = (str(constant(cell)) for cell in others)
        return (text for text in texts if text and not lacks_number(text))

    def _noted_for_sql(self, storage: Storage) -> Storage:
        """Return the storage with what an exported SQL query must know about odd cells.

        The query trims each cell's spaces. If we clean a file's cell further, as when we drop a
        no-break space, then that cell is listed in `spellings`, so that the query can match it too.
        If no list would do, the column is marked as irregular, and the export is refused.
        """
        if not self.is_from_file:
            is_whole_float = (isinstance(c, float) and c.is_integer() for c in self._own_cells)
            # SQL prints the float 7 as 7.0, which here is also a code of its own.
            is_irregular = storage.has(Trait.TEXT) and any(is_whole_float)
            return storage.having(Trait.IRREGULAR) if is_irregular else storage
        unusual: list[str] = []
        for stored, text in zip(self._encoded.distinct, self._own_cells, strict=True):
            # `plainly` is what the query sees. Cleaning returns the very object if it did nothing.
            if stored is text:
                plainly = str(stored)
            else:
                plainly = (self._raw.spelling(stored) or "").strip(" ")
            if plainly == text or plainly in NULL_WORDS or to_number(plainly) is not None:
                continue
            if len(unusual) == _MOST_SPELLINGS or text not in (None, trimmed(plainly)):
                return storage.having(Trait.IRREGULAR)
            unusual.append(plainly)
        return storage._replace(spellings=tuple(unusual))

    def _by_row(self, by_distinct_cell: Sequence[str | None]) -> Constants:
        return list(map(by_distinct_cell.__getitem__, self._encoded.codes))


def _is_word(cell: Stored) -> bool:
    text = trimmed(cell) if isinstance(cell, str) else None
    return text is not None and not (read_number(text) or read_date(text))


def _as_plain_number(text: str) -> Stored:
    number = to_number(text.strip())
    return text if number is None else number


def _has_other_layout(storage: Storage) -> bool:
    """Return whether some of a column's dates do not start with an ISO day."""
    return not all(map(day_constant, storage.spellings))
