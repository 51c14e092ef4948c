"""The SQL for one cell of a database, read as the rules read it. `sql.py` joins such cells.

A column that is stored just as the rules see it is used directly. For any other, the column's
`Storage` says what the reader did: it may have turned text into numbers or days, or matched keys
without regard to case. The expression that does the same becomes an extra column of a *cleaned
table*, which the query defines first:

    WITH "t cleaned" AS MATERIALIZED (SELECT "id", CASE … END AS "price as number" FROM "t")

That keeps the rest of the query readable, and lets SQLite index the cleaned keys for its joins.

A `Storage` has a set of `Trait`s (see `core/storage.py`), such as `NUMBERS` for text that was read
as numbers, `MIXED` for numbers among words, and `TEXT_FILE` for a table that came from a CSV file.
The query has to work in SQLite, DuckDB and PostgreSQL, and is refused if it could not agree with
`predict`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from pyconcept.core import sql
from pyconcept.core.storage import NULL_WORDS, Storage, Trait
from pyconcept.core.text import Value, show_name, trimmed
from pyconcept.errors import InputError
from pyconcept.logic.constants import number_of
from pyconcept.logic.days import AS_DAY, day_constant, latest_day
from pyconcept.logic.schema import KeyedTable

# How two cells are compared: as they are stored, by their texts, or by their numbers.
JoinForm = Literal["stored", "text", "number"]

_TEXT_TRAITS = (Trait.TEXT, Trait.TEXT_FILE, Trait.AS_TEXT, Trait.COLLATED)
# A day is a number such as 20140401. Each number in this range has a real day before it.
_DAYS = range(1_01_02, 9999_12_31)
# No year has these days, which are written as month and day.
_NO_DAYS = ("0230", "0231", "0431", "0631", "0931", "1131")


class CleanedTable:
    """A table as one query reads it: the stored columns that it uses, and the cleaned ones."""

    def __init__(self, table: KeyedTable) -> None:
        self.table = table
        self._names: dict[str, str] = {}  # each expression, with the name of its column
        self._has_cleaned_columns = False

    def stored(self, name: str) -> str:
        """Note that the query uses a stored column, and return its name in SQL."""
        return self._names.setdefault(sql.identifier(name), sql.identifier(name))

    def cleaned(self, expression: str, name: str) -> str:
        """Add a column for an expression unless there is one, and return its name in SQL."""
        self._has_cleaned_columns = True
        name = name[-40:]  # PostgreSQL would cut a long name short
        while expression not in self._names and sql.identifier(name) in self._names.values():
            name += "'"
        return self._names.setdefault(expression, sql.identifier(name))

    @property
    def name(self) -> str:
        """What the query calls the table. It is known only once all its columns are."""
        name = self.table.name
        return sql.identifier(f"{name[-50:]} cleaned" if self._has_cleaned_columns else name)

    def definition(self) -> list[str]:
        """Return the lines that define the cleaned table in a WITH, or none if it needs none."""
        if not self._has_cleaned_columns:
            return []
        columns = [f"{expression} AS {name}" for expression, name in self._names.items()]
        return [
            f"{self.name} AS MATERIALIZED (",
            "  SELECT",
            *(f"    {column}," for column in columns[:-1]),
            f"    {columns[-1]}",
            f"  FROM {sql.identifier(self.table.name)}",
            ")",
        ]


class SqlCell:
    """A column in the row of a table that a query calls `alias`."""

    def __init__(self, alias: str, source: CleanedTable, column: str) -> None:
        table = source.table
        self._alias = alias
        self._source = source
        self.storage = table.storage(column)
        self._column = column.removesuffix(AS_DAY)
        self.is_day = column.endswith(AS_DAY)
        self._name = show_name(f"{table.name}.{self._column}")
        self._stored_name = self.storage.name or self._column
        self._bare = sql.identifier(self._stored_name)  # This names the column without an alias.
        if column in table.untidy and column not in table.key:
            self.storage = self.storage.having(Trait.MIXED)
        self.is_in_key = column in table.key
        # A derived relation has no key, and no nulls.
        self.may_be_null = bool(table.key) and (not self.is_in_key or column in table.untidy)
        self.identity = (alias, column)

    # Values

    def stored(self) -> str:
        """Return the cell as the database holds it, or its day as a number such as 20140401."""
        if self.is_day:
            return self._cleaned("day", self._day_number())
        self._check()
        return f"{self._alias}.{self._source.stored(self._stored_name)}"

    def passed_on(self) -> str:
        """Return the cell for a derived relation, whose other rules may use other types."""
        self._refuse_instants()
        is_plain = self.is_day or not self.storage.has(*_TEXT_TRAITS)
        return self.stored() if is_plain else sql.as_text(self.stored())

    def number(self, op: str = "=", bounds: Sequence[Value] = ()) -> str:
        """Return the cell's number, or NULL if it holds a word.

        `op` and `bounds` describe the comparison in which the number will be used.
        """
        if self.is_day:
            self._refuse_instants()
            return self.stored()
        if self._holds_numbers:
            return self._cleaned("number", self._number(op, bounds))
        if self.storage.has(Trait.TEXT, Trait.AS_TEXT):
            raise sql.refusal(self._name, "holds codes or keys, and a rule compares it as a number")
        cell = self.stored()
        return sql.as_printed(cell, cell, op, bounds)

    def joined(self, form: JoinForm) -> str:
        """Return an expression that is equal for two cells just if their constants are."""
        self._refuse_instants()
        if form == "stored":
            return self.stored()
        if self.is_day:
            return sql.as_text(f"CAST({self.stored()} AS {sql.DOUBLE})")
        if form == "text":
            return self._cleaned("text", self._text())
        printed = sql.as_text(self._number())
        if not self.storage.has(Trait.NUMBERS):  # then words are constants too
            printed = f"COALESCE({printed}, {self._text()})"
        return self._cleaned("value", printed)

    def form_with(self, other: SqlCell) -> JoinForm:
        """Return how this cell and another must be compared."""
        cells = [cell for cell in (self, other) if not cell.is_day]
        if any(cell._holds_numbers and not cell.storage.has(Trait.AS_TEXT) for cell in cells):
            return "number"
        return "text" if any(cell.storage.has(*_TEXT_TRAITS) for cell in cells) else "stored"

    # Tests

    def nullable(self) -> str:
        """Return an expression that is NULL just where the cell gives no fact."""
        if self.is_day:
            return self.stored()
        if self.storage.has(Trait.NUMBERS):
            return self.number()
        return self.joined("text") if self.storage.has(Trait.TEXT_FILE) else self.stored()

    def equals(self, constant: str) -> str:
        """Return the test that the cell is a constant.

        A database may hold the constant as a number, as a text or as bytes, so each form that this
        column could have gets a test.
        """
        storage = self.storage
        number = number_of(constant)
        if isinstance(number, float) and number.is_integer() and abs(number) < 2**53:
            number = None  # the number 2 is never read as 2.0, so that constant is a text
        if self.is_day or storage.has(Trait.NUMBERS):
            return "1 = 0" if number is None else self.compared("=", number)
        tests = []
        if number is not None and storage.has(Trait.MIXED):
            tests.append(self.compared("=", number))
        elif storage.has(Trait.MIXED, *_TEXT_TRAITS):
            tests.append(sql.among(self.joined("text"), [storage.matching_text(constant)]))
        elif number is not None and not storage.has(Trait.BOOLEAN, Trait.BINARY):
            tests.append(self.compared("=", number))
        elif number is None and number_of(constant) is not None:
            # Only a column of text tells 2.0 from 2.00.
            as_text = sql.literal(constant)
            other = sql.literal(f"{constant}0")
            tests.append(f"({self.stored()} = {as_text} AND {self.stored()} <> {other})")
        else:
            tests.append(sql.among(self.stored(), [constant]))
        is_numeric_code = storage.has(Trait.TEXT) and number_of(constant) is not None
        could_be_typed = sql.could_be_typed(constant) or constant in ("0", "1") or is_numeric_code
        if storage.has(Trait.TEXT_FILE) and could_be_typed and not storage.has(Trait.AS_TEXT):
            tests.append(sql.among(self.stored(), [constant]))
        if storage.has(Trait.BINARY):
            tests += self._holds_bytes(constant)
        return sql.any_of(tests)

    def compared(self, op: str, bound: int | float) -> str:
        """Return the test that compares the cell's number with a bound.

        A time with an offset from UTC has no day that every database agrees on. Every comparison
        of its day is therefore built from tests of the form "is after this day, at that offset".
        """
        offset = self._utc_offset()
        if not offset or math.floor(bound) not in _DAYS:
            return f"{self.number(op, [bound])} {op} {sql.literal(bound)}"

        def is_after(number: int) -> str:
            digits = f"{latest_day(number):08}"
            day = f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"
            cell = f"{self._alias}.{self._source.stored(self._stored_name)}"
            return sql.compare_day_at(offset, cell, ">", day)

        over = is_after(math.floor(bound))
        at_least = is_after(math.ceil(bound) - 1)
        tests = {">": over, ">=": at_least, "<=": f"NOT {over}", "<": f"NOT {at_least}"}
        test = tests.get(op, f"{at_least} AND NOT {over}")
        return f"({self.stored()} IS NOT NULL AND {test})"

    def _holds_bytes(self, hexadecimal: str) -> list[str]:
        """Return the tests for a blob, by the text that each of the three databases makes of it."""
        try:
            data = bytes.fromhex(hexadecimal)
        except ValueError:
            return []
        is_shown = [32 <= byte < 127 and chr(byte) not in "\\'\"" for byte in data]
        pairs = zip(data, is_shown, strict=True)
        in_duckdb = "".join(chr(byte) if shown else f"\\x{byte:02X}" for byte, shown in pairs)
        text = sql.as_text(self.stored())
        in_sqlite = sql.as_text(f"X'{data.hex()}'")
        return [f"{text} = {in_sqlite}", sql.among(text, [in_duckdb, f"\\x{data.hex()}"])]

    # The cleaning

    @property
    def _holds_numbers(self) -> bool:
        """Whether the reader made numbers of some of the column's texts."""
        return self.storage.has(Trait.NUMBERS, Trait.MIXED)

    def _cleaned(self, form: str, expression: str) -> str:
        """Make an expression a column of the cleaned table, and return this row's cell of it."""
        self._check()
        return f"{self._alias}.{self._source.cleaned(expression, f'{self._column} as {form}')}"

    def _check(self) -> None:
        """Raise `InputError` if SQL can't read this column as the rules do."""
        sql.check_supported(self._name, self.storage)
        if self.storage.has(Trait.TEXT_FILE) and self.storage.has(Trait.BINARY):
            raise sql.refusal(self._name, "holds bytes, which each database writes in its own way")
        if self.storage.has(Trait.ROW_NUMBER) and not self.storage.name:
            cause = (
                f"{show_name(self._source.table.name)} has no key, so a query can't name its rows"
            )
            raise InputError(cause, "Give the table a key, and learn again.")

    def _number(self, op: str = "=", bounds: Sequence[Value] = ()) -> str:
        """Return the expression that converts the cell to a number, or to NULL if it is a word."""
        marks = self.storage if self.storage.has(Trait.NUMBERS) else Storage()
        cell = self._bare
        if self.storage.has(Trait.BOOLEAN):  # PostgreSQL has no cast from a Boolean to a number
            text = sql.as_text(cell)
            cell = f"CASE {text} WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE {text} END"
        return sql.number(self._name, cell, marks, op, bounds, has_words=True)

    def _text(self) -> str:
        """Return the expression for the cell's `Storage.matching_text`, or NULL for a null."""
        storage = self.storage
        if storage.has(Trait.IRREGULAR):
            raise sql.refusal(self._name, "spells its values in ways that SQL can't match")
        text = sql.as_text(self._bare)
        if storage.has(Trait.TEXT_FILE):
            text = f"TRIM({text})"
        result = f"LOWER({text})" if storage.has(Trait.IGNORING_CASE) else text
        if storage.has(Trait.IGNORING_SPACES):
            result = f"RTRIM({result})"
        if storage.has(Trait.IGNORING_ZEROS):
            short = f"RTRIM({result}, '0')"
            result = f"CASE WHEN {short} LIKE '%.' THEN RTRIM({short}, '.') ELSE {result} END"
        if storage.has(Trait.TEXT_FILE):
            cases = [f"WHEN {sql.among(text, NULL_WORDS)} THEN NULL"]
            spellings = () if storage.has(Trait.NUMBERS) else storage.spellings
            for spelling in spellings:
                meant = trimmed(spelling)
                value = "NULL" if meant is None or meant in NULL_WORDS else sql.literal(meant)
                # DuckDB's TRIM takes off every kind of space, and that of the others only one.
                cases.append(f"WHEN {sql.among(text, [spelling, spelling.strip()])} THEN {value}")
            return f"CASE {' '.join(cases)} ELSE {result} END"
        # SQLite keeps a column's collation through a cast, but not through an operator.
        return f"{result} || ''" if storage.has(Trait.COLLATED) else result

    def _day_number(self) -> str:
        """Return the expression for the cell's day, which is NULL unless the calendar has it."""
        is_iso = all(map(day_constant, self.storage.spellings))
        is_trimmed = self.storage.has(Trait.TEXT_FILE) or not is_iso
        text = sql.trimmed_text(self._bare) if is_trimmed else sql.as_text(self._bare)
        digits = f"REPLACE({sql.day(self._name, text, self.storage)}, '-', '')"
        year = "CAST(SUBSTR(d, 1, 4) AS INTEGER)"
        is_leap_year = f"{year} % 4 = 0 AND ({year} % 100 > 0 OR {year} % 400 = 0)"
        is_wrong = (
            f"LENGTH(d) <> 8 OR LTRIM(d, {sql.DIGITS}) <> '' OR d < '0001'"
            " OR SUBSTR(d, 5, 2) NOT BETWEEN '01' AND '12'"
            " OR SUBSTR(d, 7, 2) NOT BETWEEN '01' AND '31'"
            f" OR {sql.among('SUBSTR(d, 5, 4)', _NO_DAYS)}"
        )
        return (
            f"(SELECT CASE WHEN {is_wrong} THEN NULL"
            f" WHEN SUBSTR(d, 5, 4) <> '0229' OR {is_leap_year} THEN CAST(d AS INTEGER) END"
            f" FROM (SELECT {digits} AS d) AS digits)"
        )

    def _utc_offset(self) -> str:
        """Return the offset from UTC at which the column's days are to be compared, or ""."""
        if not self.is_day:
            return ""
        if self.storage.has(Trait.TEXT_FILE):
            return sql.utc_offset(self._name, self.storage)
        with suppress(InputError):  # SQLite itself holds the text, with any offset that it has
            return sql.utc_offset(self._name, self.storage)
        return ""

    def _refuse_instants(self) -> None:
        """Raise `InputError` if the cell's day depends on the time zone of a database's session."""
        if self.storage.has(Trait.TEXT_FILE) and self._utc_offset():
            why = (
                "has times with an offset from UTC, whose days SQL can compare only with a constant"
            )
            raise sql.refusal(self._name, why)


class TotalCell(SqlCell):
    """A count, a sum or a mean. With `is_optional`, a row that is missing stands for 0."""

    def __init__(self, alias: str, source: CleanedTable, column: str, is_optional: bool) -> None:
        super().__init__(alias, source, column)
        self._is_optional = is_optional

    def stored(self) -> str:
        return f"COALESCE({super().stored()}, 0)" if self._is_optional else super().stored()

    def number(self, op: str = "=", bounds: Sequence[Value] = ()) -> str:
        return self.stored()
