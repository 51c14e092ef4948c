"""How many mistakes a member of a version space may make, read from the option `errors`.

With `min`, the number depends on the fewest mistakes possible, which each kind of space finds.
"""

from __future__ import annotations

import re
from fractions import Fraction
from numbers import Integral
from typing import NamedTuple

from pyconcept.errors import InputError
from pyconcept.options import ERRORS_FORMS

_FORMS = re.compile(ERRORS_FORMS)


class Allowance(NamedTuple):
    """A number of mistakes. With `above_least`, it is added to the fewest that are possible."""

    mistakes: int
    above_least: bool = False

    @classmethod
    def of(cls, errors: object, rows: int, unit: Fraction | int = 1) -> Allowance:
        """Read `N`, `min`, `min+N`, or `min+P%` for P percent of the rows, rounded down.

        If mistakes have costs, `rows` is the total weight, and a weight of 1 costs `unit`.
        """
        text = str(errors).lower().replace(" ", "") if isinstance(errors, str | Integral) else ""
        if not (form := _FORMS.fullmatch(text)) or len(text) > 100:
            suggestion = "Give a whole number, 0 or more; or min, min+N or min+P%, as in min+1%."
            raise InputError(f"errors is {errors!r}", suggestion)
        if form["share"]:
            return cls(int(Fraction(form["share"]) * rows / 100), True)
        amount = int(form["count"] or form["more"] or 0)
        return cls(int(amount // unit), above_least=not form["count"])
