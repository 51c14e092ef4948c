"""How many mistakes a member may make: the option `errors`."""

from __future__ import annotations

import re
from fractions import Fraction
from numbers import Integral
from typing import NamedTuple

from pyconcept.errors import InputError
from pyconcept.options import ERRORS_FORMS

_FORMS = re.compile(ERRORS_FORMS)


class Allowance(NamedTuple):
    """So many mistakes, or so many more than the fewest possible."""

    mistakes: int
    above_least: bool = False

    @classmethod
    def of(cls, errors: object, rows: int, unit: Fraction | int = 1) -> Allowance:
        """Read `N`, `min`, `min+N`, or `min+P%` for P percent of the rows, rounded down.

        If mistakes have costs, `rows` is the total weight, and a weight of 1 costs `unit`.
        """
        text = str(errors).lower().replace(" ", "") if isinstance(errors, str | Integral) else ""
        if not (form := _FORMS.fullmatch(text)) or len(text) > 100:
            mend = "Give a whole number, 0 or more; or min, min+N or min+P%, as in min+1%."
            raise InputError(f"errors is {errors!r}", mend)
        if form["share"]:
            return cls(int(Fraction(form["share"]) * rows / 100), True)
        return cls(int(int(form["count"] or form["more"] or 0) // unit), not form["count"])
