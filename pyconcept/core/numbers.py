"""Reading numbers as people write them: with decimal commas, thousands marks and units.

A text such as "1,200" means 1200 or 1.2, depending on the decimal mark. So a cell is first read
both ways, and its column's other cells then show which mark is in use.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pyconcept.core.text import plain, to_number

_LONGEST = 400  # characters; a longer text is not taken for a number
# The groups are: a sign, a unit before the digits, the digits, and a unit after them.
_WITH_UNIT = r"([-+]?)([$€£¥₹]?) ?([-+]?[0-9.,][-+0-9.,'’ eE]*?) ?([%$€£¥₹]?)"
# Digits in groups of three. The marks that may stand between the groups go in place of %s.
_GROUPED = r"[-+]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+(?![0-9])"


class Reading(NamedTuple):
    """The value of a text if the decimal mark is a point, and if it is a comma.

    Either one is None if the text is not a number under that mark. `unit` is a sign such as % or $.
    """

    point: int | float | None
    comma: int | float | None
    unit: str = ""

    def under(self, decimal: str | None) -> int | float | None:
        """Return the value under a decimal mark, which matters only if the text is ambiguous."""
        if self.point is None or self.comma is None:
            return self.comma if self.point is None else self.point
        return self.comma if decimal == "," else self.point

    def __str__(self) -> str:
        return plain(self.under(".")) + self.unit


def read_number(text: str) -> Reading | None:
    """Return the ways to read a text as a number, or None if it is not a number.

    Accountants' brackets, as in "(5)", mean a negative number.
    """
    if text[:1].isalpha() or len(text) > _LONGEST:
        return None
    if (number := to_number(text)) is not None:
        if "." not in text:
            return Reading(number, number)
        may_be_thousands = text[-4:-3] == "."  # as in 1.200
        return Reading(number, _ungrouped(text, ".", ",") if may_be_thousands else None)
    if text[:1] + text[-1:] == "()":
        text = "-" + text[1:-1]
    if not (found := re.fullmatch(_WITH_UNIT, text.replace("–", "-", 1).replace("\u2009", " "))):
        return None
    digits = found[1] + found[3]
    point = _ungrouped(digits, ",", ".")
    comma = _ungrouped(digits, ".", ",")
    return None if point is None and comma is None else Reading(point, comma, found[2] + found[4])


def _ungrouped(text: str, thousands: str, decimal: str) -> int | float | None:
    """Return the number that a text spells under the given marks, or None."""
    if grouped := re.match(_GROUPED % f"[{thousands}'’ ]", text):
        text = re.sub(r"[^-+0-9]", "", grouped[0]) + text[grouped.end() :]
    return None if thousands in text else to_number(text.replace(decimal, "."))


def decimal_marks(readings: Iterable[Reading | None]) -> set[str]:
    """Return the decimal marks that are proved by readings which fit only one mark."""
    return {
        "," if reading.point is None else "."
        for reading in readings
        if reading and (reading.point is None or reading.comma is None)
    }
