"""Pieces of SQL that SQLite, DuckDB and PostgreSQL all read alike. Every SQL export uses them.

An export can't know which type a database gave a column. The same CSV column may be a number in
DuckDB, text in SQLite and a 32-bit `real` in PostgreSQL. So the expressions here work for each of
those: they look at a cell as text where its type could differ, and they repeat the readers'
cleaning as far as the column's `Storage` says that it was needed. If they can't, they raise
`InputError`.

A `cell` is the SQL for a column of one row, such as `x."price"`.
"""

from __future__ import annotations

import operator
import re
import struct
from collections.abc import Callable, Iterable, Sequence

from pyconcept.core.dates import day_number, numbered_day, time_zone
from pyconcept.core.numbers import read_number
from pyconcept.core.storage import Storage, Trait, boolean_or_time
from pyconcept.core.text import Value, plain, to_number
from pyconcept.errors import InputError, printable

DIGITS = "'0123456789'"
DOUBLE = "DOUBLE PRECISION"

_EXACT_DIGITS = 15  # past these, a decimal literal may not become the same double
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MINUS_SIGNS = "(−–"  # the marks in a number that stand for a minus; any other mark is dropped
_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_UNSUPPORTED = {
    Trait.DURATIONS: "holds durations, which each database writes in its own way",
    Trait.NESTED: "holds lists or records, which each database writes in its own way",
    Trait.PERCENTAGES: "holds percentages, which the spreadsheet shows as 12% and stores as 0.12",
    Trait.REPEATED_NAME: "has the name of an earlier column, so a database would rename it",
}


# Names, values and logic


def identifier(name: str) -> str:
    """Return the name of a table or a column, in quotes."""
    return _quoted(name, '"')


def literal(value: Value) -> str:
    """Return a string or a number."""
    if isinstance(value, str):
        return _quoted(value, "'")
    text = plain(value)
    is_long = "." in text and "e" not in text and len(text) > _EXACT_DIGITS
    return f"{text}e0" if is_long else text


def _quoted(text: str, quote: str) -> str:
    """Quote a text. SQL has no escapes, so a character that a terminal would obey is refused."""
    shown = text.replace("\n", " ").replace("\t", " ")
    if printable(shown) != shown:
        cause = f'"{text}" holds a control character, which SQL has no way to write'
        raise InputError(cause, "Remove it from the data and the rules.")
    return quote + text.replace(quote, quote * 2) + quote


def comment(text: str) -> str:
    """Return a comment that nothing in the text can end or nest. It works on one line, too."""
    return f"/* {printable(text).replace('*', '* ').replace('/*', '/ *')} */"


def among(subject: str, values: Iterable[Value], is_negated: bool = False) -> str:
    """Return the test that an expression is one of some values, or none of them."""
    literals = list(map(literal, dict.fromkeys(values)))
    if len(literals) == 1:
        return f"{subject} {'<>' if is_negated else '='} {literals[0]}"
    return f"{subject} {'NOT IN' if is_negated else 'IN'} ({', '.join(literals)})"


def any_of(tests: Sequence[str]) -> str:
    """Return the test that at least one of some tests holds, in brackets if it needs them."""
    return f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0] if tests else "1 = 0"


def fails(test: str) -> str:
    """Return the test that another is false or NULL. IS NOT TRUE could find a column True."""
    return f"NOT COALESCE({test}, 1 = 0)"


def refusal(name: str, why: str) -> InputError:
    """Return the error for a column on which a query could disagree with `predict`."""
    return InputError(
        f"the query could differ from predict, because {name} {why}",
        "Clean that column or leave it out, and learn again. If the database already holds a "
        "clean column, save the rules and remove its `stored` line.",
    )


def check_supported(name: str, storage: Storage) -> None:
    """Raise `InputError` if a column is stored in a way that no query can read reliably."""
    for trait, why in _UNSUPPORTED.items():
        if storage.has(trait):
            raise refusal(name, why)


# Text


def as_text(cell: str) -> str:
    """Return a cell of any type as text."""
    return f"CAST({cell} AS TEXT)"


def trimmed_text(cell: str) -> str:
    """Return a cell of any type as text, without outer spaces."""
    return f"TRIM({as_text(cell)})"


def could_be_typed(text: str) -> bool:
    """Return whether a database may have stored a text as a Boolean, a time or a padded integer.

    The cell then prints differently: `yes` as `true`, `10:30` as `10:30:00`, and `007` as `7`. But
    `cell = 'yes'` still finds it, because the database reads the literal as the cell's own type.
    """
    is_moment = re.fullmatch(rf"{_ISO_DAY}(?:[T ][0-9:.]{{5,}}(?:Z|[-+][0-9:]+)?)?", text)
    is_padded = re.fullmatch(r"0[0-9]{1,8}", text)
    return boolean_or_time(text) is not None or bool(is_moment or is_padded)


# Numbers


def printed_by_sqlite(number: float) -> str:
    """Return the text that SQLite makes of a float. It has at most 15 digits, and a point."""
    digits, e, exponent = f"{number:.{_EXACT_DIGITS}g}".partition("e")
    return f"{digits}{'.0' if digits.lstrip('-').isdigit() else ''}{e}{exponent}"


def is_number(cell: str, storage: Storage) -> str:
    """Return the test that a cell starts with a digit, after any sign or unit.

    That is false of every word for a missing number, and also of NaN and infinity.
    """
    prefix = literal(" +-." + _marks(storage))
    return f"SUBSTR(LTRIM({as_text(cell)}, {prefix}), 1, 1) BETWEEN '0' AND '9'"


def number(
    name: str,
    cell: str,
    storage: Storage,
    op: str = "=",
    bounds: Sequence[Value] = (),
    has_words: bool = False,
) -> str:
    """Return the number in a cell of any type, or NULL if there is none.

    `op` and `bounds` are the comparison that it is for. `has_words` says that some cells may
    start with a digit and still be no numbers, as `5more` does.
    """
    _check_spellings(name, storage)
    plainly = _without_marks(cell, storage)
    test = is_number(cell, storage)
    if has_words:
        rest = f"LTRIM(LTRIM(LTRIM(TRIM({as_text(plainly)}), '+-'), {DIGITS}), '.')"
        test += f" AND LOWER(TRIM({rest}, {DIGITS})) IN ('', 'e', 'e+', 'e-')"
    whole_bounds = [abs(bound) for bound in bounds if isinstance(bound, int)]
    if max(whole_bounds, default=0) >= 2**63:
        cause = f"the rules compare {name} with a whole number that SQLite can't hold exactly"
        raise InputError(cause, "Subtract a constant from the column, and learn again.")
    if max(whole_bounds, default=0) >= 2**53:  # a double would round it
        return f"CASE WHEN {test} THEN CAST({plainly} AS DECIMAL(38, 0)) END"
    value = f"CAST({plainly} AS {DOUBLE})"
    if plainly == cell:
        value = as_printed(cell, value, op, bounds)
    return f"CASE WHEN {test} THEN {value} END"


def as_printed(cell: str, value: str, op: str, bounds: Sequence[Value]) -> str:
    """Return `value`, which is a cell's number, corrected for a column of 32-bit floats.

    There, the cell that prints as 0.3 is really 0.30000001192…, and so would be over 0.3. Only the
    32-bit float nearest to a bound can fall on its wrong side, so only that one is read from its
    printed form. SQLite prints too few digits for that to be done with every cell.
    """
    nearest = [_nearest_float32(bound) for bound in bounds if _is_misjudged(op, bound)]
    if not nearest:
        return value
    is_nearest = among(f"CAST({cell} AS {DOUBLE})", nearest)
    if any(abs(one - float(bound)) < 1e-14 * abs(one) for one in nearest for bound in bounds):
        # Even SQLite's 15 digits would be too few here. A 32-bit float prints with fewer still.
        is_nearest += f" AND LENGTH({as_text(cell)}) < {_EXACT_DIGITS}"
    return f"CASE WHEN {is_nearest} THEN CAST({as_text(cell)} AS {DOUBLE}) ELSE {value} END"


def _is_misjudged(op: str, bound: Value) -> bool:
    """Return whether some 32-bit float compares with a bound otherwise than its printed form."""
    if isinstance(bound, str) or not 1e-37 < abs(bound) < 1e38:
        return False
    nearest = _nearest_float32(bound)
    compare = _COMPARISONS.get(op, operator.eq)
    shortened = (float(f"{nearest:.{digits}g}") for digits in range(1, 10))
    printed = next(short for short in shortened if _nearest_float32(short) == nearest)
    # DuckDB rounds a decimal bound to 32 bits, so that it equals the nearest float.
    outcomes = {compare(printed, bound), compare(nearest, bound)}
    return len(outcomes | ({compare(0, 0)} if isinstance(bound, float) else set())) > 1


def _nearest_float32(value: Value) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def _marks(storage: Storage) -> str:
    """Return the characters in a column's numbers that SQL would not read as a part of one."""
    marks = set("".join(storage.spellings)).difference("0123456789+-.eE")
    return "".join(sorted(marks | ({","} if storage.has(Trait.DECIMAL_COMMAS) else set())))


def _without_marks(cell: str, storage: Storage) -> str:
    """Return a cell as something that can be cast to a number. `_check_spellings` mirrors it."""
    if not (marks := _marks(storage)):
        return cell
    text = as_text(cell)
    if storage.has(Trait.DECIMAL_COMMAS):
        # A cell with no comma is left alone, since the database may hold a number such as 1.5.
        with_point = f"REPLACE(REPLACE({text}, '.', ''), ',', '.')"
        text = f"CASE WHEN {text} LIKE '%,%' THEN {with_point} ELSE {text} END"
        marks = marks.replace(",", "")
    for mark in marks:
        text = f"REPLACE({text}, {literal(mark)}, {literal('-' if mark in _MINUS_SIGNS else '')})"
    return text


def _check_spellings(name: str, storage: Storage) -> None:
    """Raise `InputError` unless `_without_marks` gives each example the value that we read."""
    has_commas = storage.has(Trait.DECIMAL_COMMAS)
    marks = _marks(storage)
    for spelling in storage.spellings:
        text = spelling
        if has_commas and "," in text:
            text = text.replace(".", "").replace(",", ".")
        text = "".join(("-" if c in _MINUS_SIGNS else "") if c in marks else c for c in text)
        reading = read_number(spelling.replace("\u2212", "-").replace("\u00a0", " ").strip())
        if reading and to_number(text) != reading.under("," if has_commas else "."):
            why = f'has numbers such as "{spelling}", which a database may read as another number'
            raise refusal(name, why)


# Dates


def day(name: str, text: str, storage: Storage) -> str:
    """Return the day that is written in a cell's text, in the layout 2014-04-01.

    It is NULL if the text has neither that layout nor one of the column's own.
    """
    # Each layout becomes a pattern for LIKE, in which _ matches any one character.
    cases = {"____-__-__": f"NULLIF(SUBSTR({text}, 1, 10), '0000-00-00')"}
    for pattern in _date_patterns(name, storage):
        year, month, day_ = (_date_field(text, pattern, letter) for letter in "ymd")
        cases[re.sub("[ymd]", "_", pattern)] = f"{year} || '-' || {month} || '-' || {day_}"
    whens = (f"WHEN {text} LIKE '{like}%' THEN {value}" for like, value in cases.items())
    return f"CASE {' '.join(whens)} END"


def _date_patterns(name: str, storage: Storage) -> list[str]:
    """Return the layouts of a column's dates besides ISO's, in a form such as dd/mm/yyyy."""
    patterns: list[str] = []
    for spelling in storage.spellings:
        year_last = re.match(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2[0-9]{4}(?![0-9])", spelling)
        year_first = re.match(r"[0-9]{4}([/.]?)[0-9]{2}\1[0-9]{2}(?![0-9])", spelling)
        if year_last and storage.date_order in ("day", "month"):
            first, second = "dm" if storage.date_order == "day" else "md"
            mark = year_last[2]
            is_padded = len(year_last[1] + year_last[3]) == 4
            widths = [(2, 2)] if is_padded else [(2, 2), (2, 1), (1, 2), (1, 1)]
            patterns += [f"{first * one}{mark}{second * two}{mark}yyyy" for one, two in widths]
        elif year_first:
            patterns.append(year_first[1].join(["yyyy", "mm", "dd"]))
        elif not re.match(_ISO_DAY, spelling):
            raise refusal(name, f'has dates such as "{spelling}", which SQL has no way to read')
    return patterns


def _date_field(text: str, pattern: str, letter: str) -> str:
    """Return the SQL for the year, month or day of a text with some layout, padded with 0."""
    field = f"SUBSTR({text}, {pattern.index(letter) + 1}, {pattern.count(letter)})"
    return field if pattern.count(letter) > 1 else f"'0' || {field}"


def utc_offset(name: str, storage: Storage) -> str:
    """Return the one offset from UTC that a column's timestamps have, or "" if they have none.

    A database that stores them as instants forgets their offsets, and with those the days that
    were written. So several offsets are refused.
    """
    zones = set(map(time_zone, storage.spellings))
    if zones <= {""} and not storage.has(Trait.NAMED_ZONE):
        return ""
    zone = zones.pop() if len(zones) == 1 and not storage.has(Trait.NAMED_ZONE) else ""
    if not (zone.startswith(("+", "-")) and all(re.match(_ISO_DAY, s) for s in storage.spellings)):
        why = "has times whose offset from UTC may vary, and a database doesn't keep the offsets"
        raise refusal(name, why)
    return zone


def compare_day_at(offset: str, cell: str, op: str, iso_day: str) -> str:
    """Return the test that compares a timestamp's day, at an offset from UTC, with a day.

    An instant prints in the time zone of the database's session, so it is compared with the end of
    the day instead. The end is written so that ISO text and plain dates compare rightly too.
    """

    def is_after(earlier_day: str) -> str:
        end, last = (literal(f"{earlier_day}T{t}{offset}") for t in ("24:00:00", "23:59:59.999999"))
        return f"({cell} >= {end} AND {cell} > {last})"

    later = is_after(iso_day)
    not_earlier = is_after(numbered_day(day_number(iso_day) - 1))
    return {
        ">": later,
        "<=": f"NOT {later}",
        ">=": not_earlier,
        "<": f"NOT {not_earlier}",
        "=": f"({not_earlier} AND NOT {later})",
    }[op]
