"""Days as the numbers YYYYMMDD, which is how relational rules compare a database's dates.

These numbers sort as days do, so the searches treat them like any others. A search may then choose
a threshold that is no day, such as 20230000, and `with_real_days` replaces it before it is printed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pyconcept.core.dates import iso_day
from pyconcept.logic.literal import Literal

AS_DAY = ".yyyymmdd"  # after a column's relation, it names the relation of that column's days
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NUMBERED = re.compile(r"[0-9]{5,8}")


def day_constant(cell: object) -> str | None:
    """Return the number of the ISO day that starts a text, or None. Any time is dropped."""
    found = _ISO.match(cell) if isinstance(cell, str) else None
    return str(int(found[0].replace("-", ""))) if found and iso_day(found[0]) else None


def latest_day(number: int) -> int:
    """Return the last real day up to a number: 20221231 for 20230000."""
    from calendar import monthrange

    year = number // 10_000
    month = number // 100 % 100
    day = number % 100
    if month > 12:
        month, day = 12, 31
    elif day == 0:
        month = month - 1
        day = 31
    if month < 1:
        year = year - 1
        month = 12
        day = 31
    return 10_000 * year + 100 * month + min(day, monthrange(year, month)[1])


def gives_days(literal: Literal) -> bool:
    """Return whether a literal's last argument is a day, or the first or the last of some days."""
    if (aggregate := literal.aggregate) and aggregate.function in ("MIN", "MAX"):
        terms, body = aggregate.query
        return any(gives_days(inner) and inner.arguments[-1] == terms[0] for inner in body)
    return literal.binds and literal.relation.endswith(AS_DAY)


def with_real_days(body: Sequence[Literal]) -> list[Literal]:
    """Return the body with each threshold on a day moved to a real day. It covers the same."""
    days = {literal.arguments[-1] for literal in body if gives_days(literal)}

    def named(literal: Literal) -> Literal:
        if literal.builtin and literal.relation in (">", "<="):
            variable, threshold = literal.arguments
            whole = _NUMBERED.fullmatch(str(threshold).partition(".")[0])
            if variable in days and whole:
                return replace(literal, arguments=(variable, str(latest_day(int(whole[0])))))
        return literal

    return list(map(named, body))
