"""Days as the numbers YYYYMMDD, which is how relational rules compare a database's dates."""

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
    """The number of the ISO day with which a text starts. A time and its zone are dropped."""
    found = _ISO.match(cell) if isinstance(cell, str) else None
    return str(int(found[0].replace("-", ""))) if found and iso_day(found[0]) else None


def latest_day(number: int) -> int:
    """The last real day up to a number: 20221231 for 20230000."""
    from calendar import monthrange

    year, month, day = number // 10_000, number // 100 % 100, number % 100
    if month > 12:
        month, day = 12, 31
    elif day == 0:
        month, day = month - 1, 31
    if month < 1:
        year, month, day = year - 1, 12, 31
    return 10_000 * year + 100 * month + min(day, monthrange(year, month)[1])


def with_real_days(body: Sequence[Literal]) -> list[Literal]:
    """The body with each cut on a day named by a real one. It holds of the same days."""
    days = {t.arguments[-1] for t in body if t.binds and t.relation.endswith(AS_DAY)}

    def named(literal: Literal) -> Literal:
        if literal.builtin and literal.relation in (">", "<="):
            variable, cut = literal.arguments
            if variable in days and (whole := _NUMBERED.fullmatch(str(cut).partition(".")[0])):
                return replace(literal, arguments=(variable, str(latest_day(int(whole[0])))))
        return literal

    return list(map(named, body))
