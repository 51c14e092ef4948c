"""A rule list as one SQL CASE expression, which gives each row the class that `predict` gives.

Each rule is one WHEN. A condition must hold of the same cells as in `predict`, although the
database has the cells as they were stored and may have given the column any type. `core/sql.py`
does that for numbers and dates. This module does it for nominal values, which `predict` finds under
several spellings (see `Attribute.find`). Only the test for a missing value is true of NULL.

For example, `Sky = sunny` is not simply `Sky = 'sunny'`, because `predict` also accepts the cell "
Sunny". So the test trims the cell and puts it in lower case. Likewise `Code = 1.50` has to hold in
a database that has stored the column as numbers, and prints 1.5.

Where no SQL test could agree with `predict`, the export is refused with the reason.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core import sql
from pyconcept.core.dates import iso_day, read_date
from pyconcept.core.storage import Storage, Trait, boolean_or_time
from pyconcept.core.text import fold, plain, show_name, to_number, trimmed
from pyconcept.errors import InputError, option
from pyconcept.tables.cell import is_padded, worth
from pyconcept.tables.condition import conjunction

if TYPE_CHECKING:
    from pyconcept.tables.attribute import Attribute
    from pyconcept.tables.condition import Condition
    from pyconcept.tables.rule import Rule
    from pyconcept.tables.training import Seen

_MISSING = ("", "?")


class DecisionList(NamedTuple):
    """What the export needs of a rule list. `seen` and `stored` say what training met."""

    rules: Sequence[Rule]
    default: str | None
    seen: Sequence[Seen]
    stored: Mapping[str, Storage]


def expression(model: DecisionList) -> list[str]:
    """Return the lines of the CASE expression."""
    seen = {summary.name: summary.values for summary in model.seen}

    def test(condition: Condition) -> str:
        name = condition.attribute
        values = list(map(str, seen.get(name, ())))
        return _SqlColumn(condition.on, model.stored.get(name, Storage()), values).test(condition)

    lines = []
    for rule in model.rules:
        body = "\n   AND ".join(map(test, rule.conditions)) or "1 = 1"
        lines.append(f"  {sql.comment(conjunction(rule.conditions))}")  # the tests are hard to read
        lines += [f"  WHEN {body}", f"    THEN {sql.literal(rule.label)}"]
    default = "NULL" if model.default is None else sql.literal(model.default)
    return ["CASE", *lines, f"  ELSE {default}" if lines else f"  WHEN 1 = 1 THEN {default}", "END"]


class _SqlColumn:
    """Writes the tests on one column. `seen` has its values in training, if those are known."""

    def __init__(self, attribute: Attribute, storage: Storage, seen: Sequence[str]) -> None:
        self._attribute = attribute
        self._storage = storage
        self._seen = seen
        self._name = show_name(attribute.name)
        self._cell = sql.identifier(storage.name or attribute.name)
        self._text = sql.trimmed_text(self._cell)
        sql.check_supported(self._name, storage)
        if storage.has(Trait.BINARY):
            raise sql.refusal(self._name, "holds bytes, which each database writes in its own way")
        if storage.has(Trait.PADDED_NAME):
            # SQLite would not even fail: it takes a quoted name that it can't find for a string.
            why = "has spaces around it in the header, which SQLite keeps and DuckDB removes"
            raise sql.refusal(self._name, why)

    def test(self, condition: Condition) -> str:
        """Return the test that is true of just the cells that satisfy a condition."""
        if self._attribute.kind == "date":
            return self._date_test(condition)
        if self._attribute.numeric:
            return self._number_test(condition)
        if condition.tests_presence:
            return self._presence_test(condition.op == "known")
        return self._nominal_test(condition)

    # Numbers and dates

    def _number_test(self, condition: Condition) -> str:
        storage = self._storage
        if self._attribute.commas and not storage.spellings:
            storage = storage.having(Trait.DECIMAL_COMMAS)
        if condition.tests_presence:
            is_number = sql.is_number(self._cell, storage)
            return is_number if condition.op == "known" else sql.fails(is_number)
        number = sql.number(self._name, self._cell, storage, condition.op, condition.values)
        return _compared(number, condition)

    def _date_test(self, condition: Condition) -> str:
        day = sql.day(self._name, self._text, self._storage)
        if condition.tests_presence or not (offset := sql.utc_offset(self._name, self._storage)):
            return _compared(day, condition)
        op = condition.op if condition.is_bound else "="
        tests = [sql.compare_day_at(offset, self._cell, op, str(v)) for v in condition.values]
        negation = "NOT " if condition.op == "!=" else ""
        return f"{day} IS NOT NULL AND {negation}{sql.any_of(tests)}"

    # Nominal values

    def _stored_as(self, value: str | None) -> list[str]:
        """Return the unusual spellings that training met for a value, or for a missing one."""
        found = []
        for spelling in self._storage.spellings:
            cell = spelling if spelling in self._attribute.index else trimmed(spelling)
            if cell is not None and (known := self._attribute.find(cell)):
                cell = known
            if cell == value:
                found += [spelling.strip(" "), spelling.strip()]  # DuckDB trims every kind of space
        return found

    def _missing_texts(self) -> list[str]:
        usual = [text for text in _MISSING if text not in self._attribute.index]
        return [*usual, *self._stored_as(None)]

    def _presence_test(self, is_known: bool) -> str:
        if not (missing := self._missing_texts()):
            return f"{self._cell} IS NOT NULL" if is_known else f"{self._cell} IS NULL"
        test = sql.among(self._text, missing, is_negated=is_known)
        return test if is_known else f"({self._cell} IS NULL OR {test})"

    def _nominal_test(self, condition: Condition) -> str:
        """Return the test that a cell is one of some values or, for `!=`, is any other value."""
        is_negated = condition.op == "!="
        listed = dict.fromkeys([*map(str, condition.values), *self._attribute.values])
        named = [value for value in listed if condition.accepts(value) != is_negated]
        self._refuse_ambiguous_types(named)
        matches = self._matches(named)
        lookalikes = self._lookalikes(named)
        missing = self._missing_texts() if is_negated else []
        if len(matches) == 1 and not lookalikes:
            ((subject, texts),) = matches.items()
            return sql.among(subject, [*texts, *missing], is_negated)
        test = sql.any_of([sql.among(subject, texts) for subject, texts in matches.items()])
        if lookalikes:
            test = f"({test} AND {sql.among(self._text, lookalikes, is_negated=True)})"
        return f"{self._presence_test(is_known=True)} AND NOT ({test})" if is_negated else test

    def _matches(self, named: Sequence[str]) -> dict[str, list[str]]:
        """Return the ways in which a cell can be one of some values.

        Each key is an SQL expression of the cell, and its list has the texts that it may equal. A
        cell may match exactly, in another case, as a decimal with more zeros, or as a typed value.
        """
        find = self._attribute.find
        # Of values that differ only in case, the first also gets all the other spellings.
        owners = {fold(value): value for value in reversed(self._attribute.values)}
        exact, any_case, without_zeros, typed = [], [], [], []
        for value in named:
            for text in (value, *self._printed_forms(value)):
                if _ignores_case(text) and owners.get(fold(text), value) == value:
                    any_case.append(text)
                else:
                    exact.append(text)
            exact += self._stored_as(value)
            if (digits := _with_point(worth(value))) and find(f"{digits}000000") == value:
                without_zeros.append(digits)
            if self._may_be_typed(value):
                typed.append(value)
        if any_case:  # a text that has no letters can share their test
            any_case += [text for text in exact if text.lower() == text.upper()]
            exact = [text for text in exact if text not in any_case]
        found = {
            _in_lower_case(self._text, any_case): [text.casefold() for text in any_case],
            self._text: exact,
            f"RTRIM({self._text}, '0')": without_zeros,  # a decimal column prints 9.9 as 9.90
            self._cell: typed,
        }
        return {subject: texts for subject, texts in found.items() if texts}

    def _printed_forms(self, value: str) -> list[str]:
        """Return the texts that a column of numbers or Booleans could print for a value."""
        number = worth(value)
        if not isinstance(number, int | float):
            return []
        forms = [plain(number), *(["true"] if number == 1 else ["false"] if number == 0 else [])]
        forms = [text for text in forms if self._attribute.find(text) == value]
        if forms and isinstance(number, float):
            forms.append(sql.printed_by_sqlite(number))
        return forms

    def _may_be_typed(self, value: str) -> bool:
        """Return whether the database itself should compare the cell with a value."""
        if not sql.could_be_typed(value) or value.lower() in ("true", "false"):
            return False
        if is_padded(value) and (number := to_number(value)) is not None:
            return self._attribute.find(number) == value
        # If the column could be one of numbers, comparing it with a word would be an error.
        return all(to_number(other) is None for other in self._seen)

    def _lookalikes(self, named: Sequence[str]) -> list[str]:
        """Return the other values that the tests for these would let through, as MPa for mPa."""
        keys = {key for value in named for key in (fold(value), worth(value))} - {None}
        others = (value for value in self._attribute.values if value not in named)
        return [value for value in others if fold(value) in keys or worth(value) in keys]

    def _refuse_ambiguous_types(self, named: Sequence[str]) -> None:
        """Raise `InputError` if a database's reader would change the column beyond recognition."""
        values = self._seen
        if values and all(to_number(v) is None and read_date(v) for v in values):
            unusual = (v for v in named if not (iso_day(v) or sql.could_be_typed(v)))
            if example := next(unusual, None):
                raise self._refusal(f'has dates such as "{example}", which a database may rewrite')
        for convert in (boolean_or_time, _as_stored_number):
            typed = {value: convert(value) for value in values}
            if None in typed.values():
                continue  # one other word keeps the whole column as text
            wanted = {typed[value]: value for value in named if value in typed}
            for value in values:
                if value not in named and typed[value] in wanted:
                    pair = f'"{wanted[typed[value]]}" and "{value}"'
                    raise self._refusal(f"has {pair}, which a database may store as one value")

    def _refusal(self, why: str) -> InputError:
        ignore = option("ignore", self._attribute.name)
        suggestion = f"Rewrite those values and learn again, or leave the column out: {ignore}"
        return InputError(sql.refusal(self._name, why).cause, suggestion)


def _compared(subject: str, condition: Condition) -> str:
    """Return a condition's test on an expression that is NULL just where the cell is missing."""
    if condition.tests_presence:
        return f"{subject} IS NOT NULL" if condition.op == "known" else f"{subject} IS NULL"
    if condition.is_bound:
        return f"{subject} {condition.op} {sql.literal(condition.values[0])}"
    return sql.among(subject, condition.values, is_negated=condition.op == "!=")


def _as_stored_number(text: str) -> object:
    """Return the number that a database could store for a text, as far as SQLite prints it."""
    number = None if is_padded(text) else to_number(text)
    return float(sql.printed_by_sqlite(number)) if isinstance(number, float) else number


def _with_point(number: object) -> str:
    """Return a number with a point and no zeros at its end, as `7.` or `9.9`; "" for no number."""
    if not isinstance(number, int | float) or abs(number) >= 1e38:
        return ""
    digits = f"{Decimal(plain(number)):f}"
    return digits if "." in digits else f"{digits}."


def _ignores_case(text: str) -> bool:
    """Return whether a text has letters whose case doesn't count. In a short code it does."""
    return text.upper() != text.lower() and fold(text.upper()) == fold(text.lower()) == fold(text)


def _in_lower_case(text: str, values: Sequence[str]) -> str:
    """Return an expression in lower case. SQLite's LOWER knows only ASCII, so REPLACE helps it."""
    letters = {letter for value in values for letter in value + value.upper() + value.lower()}
    for letter in sorted(letters):
        if not letter.isascii() and letter.casefold() != letter:
            text = f"REPLACE({text}, {sql.literal(letter)}, {sql.literal(letter.casefold())})"
    return f"LOWER({text})"
