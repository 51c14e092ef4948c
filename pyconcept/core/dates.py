"""Reading dates as people write them. A date is held as ISO 8601 text, which sorts in date order.

A text such as 01/04/2014 names different days, depending on whether the day or the month comes
first. So `read_date` gives a *reading* for each order that fits: here, 2014-04-01 for "day" and
2014-01-04 for "month". The column's other cells, or the option `dates`, then decide the order, and
`day_of` applies it. Times of day are dropped.
"""

from __future__ import annotations

import datetime
import re
from contextlib import suppress
from functools import lru_cache

from pyconcept.errors import InputError, option

# Which of a date's three numbers comes first, and `strptime`'s codes for them.
ORDERS = {"day": "%d %m %Y", "month": "%m %d %Y", "year": "%Y %m %d"}
ANY_ORDER = ""  # the order of a reading that holds whichever order its column has

DayReadings = tuple[tuple[str, str], ...]  # each order that a text fits, with the day it then names

# The parts of a date. A field is a number or a month's name, and a mark stands between two fields.
_FIELD = r"([0-9]{1,4}|[a-z]{3,9}+)(?:st|nd|rd|th|(?<=[a-z])\.)?"
_MARK = r"(?:[-/]|[.,]? |\.)"
_TIME = r"(?:[t ]|, )[0-9]{1,2}:[0-9]{2}[0-9:.,]*+(?: ?[ap]m)?(?: ?[a-z]{1,5})?(?: ?[-+][0-9:]+)?"
_ZONE = (
    r"[t ][0-9]+:[0-9:.,]++(?: ?[ap]m)?+ ?([a-z]*) ?(?:([-+])([0-9]{1,2}):?([0-9]{2})?[0-9:]*)?$"
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+,? "
_DATE = f"(?:{_WEEKDAY})?{_FIELD}{_MARK}{_FIELD}{_MARK}{_FIELD}(?:{_TIME})?"
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})")
_VERSION = re.compile(r"(?!..\...\...$)[0-9]+\.[0-9]+\.[0-9]{2}")  # 1.2.10, but not 01.02.10
_UNCLEAR_YEARS = range(2050, 2069)  # what `strptime` makes of the years 50 to 68
_CACHED_DAYS = 2**16


def time_zone(text: str) -> str:
    """Return a timestamp's offset from UTC as in `+09:00`, or else its zone's name, or ""."""
    found = re.search(_ZONE, text.lower().strip())
    if not found or not any(found.groups()):
        return ""
    name, sign, hours, minutes = found.groups()
    if sign:
        return f"{sign}{int(hours):02}:{minutes or '00'}"
    return "+00:00" if name in ("z", "utc", "gmt") else name


def read_date(text: str) -> DayReadings:
    """Return each order that a text fits, with the day that it then names; () if no date."""
    found = re.fullmatch(_DATE, text.lower()) or _COMPACT.fullmatch(text)
    return _readings(*found.groups()) if found and not _VERSION.fullmatch(text) else ()


@lru_cache(_CACHED_DAYS)
def _readings(*fields: str) -> DayReadings:
    """Return the readings of a date's three fields. The day is "" if its century is unclear."""
    text = " ".join(fields).replace("sept ", "sep ")
    days = {}
    for order, codes in _formats(text.split()).items():
        with suppress(ValueError):
            day = datetime.datetime.strptime(text, codes).date()
            days[order] = "" if "%y" in codes and day.year in _UNCLEAR_YEARS else day.isoformat()
    return tuple(days.items())


def _formats(fields: list[str]) -> dict[str, str]:
    """Return the `strptime` format of each order that the fields could be in.

    A leading year of four digits, or a month given by name, leaves only one, under `ANY_ORDER`.
    """
    month = next((field for field in fields if field.isalpha()), "")
    formats = ORDERS
    if len(fields[0]) == 4 and fields[0] != month:
        formats = {ANY_ORDER: ORDERS["year"]}
    elif month:
        formats = {ANY_ORDER: ORDERS["month" if fields[0] == month else "day"]}
    year = "%Y" if any(len(field) == 4 and field != month for field in fields) else "%y"
    name = "%B" if len(month) > 3 else "%b" if month else "%m"
    return {
        order: codes.replace("%Y", year).replace("%m", name) for order, codes in formats.items()
    }


def day_of(text: str, name: str, first: str) -> str:
    """Return the day that a text in the column `name` means, or raise `InputError`.

    `first` is "day", "month" or "year" if the column's order is known, and otherwise empty.
    """
    readings = dict(read_date(text))
    if not readings:
        suggestion = "Write it as 2014-04-01, or write ? for a missing value."
        raise InputError(f'"{text}" is not a date, and {name} holds dates', suggestion)
    fitting = {
        order: day for order, day in readings.items() if order in (first or order, ANY_ORDER)
    }
    options = " or ".join(option("dates", f"{order}-first") for order in readings)
    if not fitting:
        cause = f'"{text}" does not have the {first} first, as other dates in {name} have'
        raise InputError(cause, f"Correct it. If they are all like this one, say {options}")
    if len(days := dict.fromkeys(filter(None, fitting.values()))) > 1:
        raise InputError(
            f'"{text}" in {name} could be {" or ".join(days)}',
            f"Say which with {options}, or write dates as 2014-04-01. "
            f"For codes: {option('nominal')}",
        )
    if not days:
        suggestion = (
            f"Write the years with four digits. If they are only codes: {option('nominal')}"
        )
        raise InputError(f'the century of "{text}" in {name} is not clear', suggestion)
    return next(iter(days))


def iso_day(text: str) -> str | None:
    """Return the text if it is a day written as 2014-04-01, and otherwise None."""
    return text if (ANY_ORDER, text) in read_date(text) else None


def day_number(day: str) -> int:
    """Return a number for a day, such that the next day has the next number."""
    return datetime.date.fromisoformat(day).toordinal()


def numbered_day(number: int) -> str:
    """Return the day with a given `day_number`, or the nearest one in the calendar."""
    return datetime.date.fromordinal(min(max(1, number), datetime.date.max.toordinal())).isoformat()
