"""Typed constants. A constant is a string whose spelling gives its type.

Two constants are the same value exactly when they are equal strings, so rows hash cheaply, and a
rule keeps its types when it is printed and read back.

    1   -3   1.5   2.0      a number, spelled as `numeral` does
    bond(n,'C')   [1,2]     a ground term, in Prolog's canonical form
    "abc"                   a Prolog string, with its quotes
    '1'   'f(a)'            an atom that would otherwise pass for one of those
    ann   New York   007    any other text is the atom of that name
"""

from __future__ import annotations

import re

from pyconcept.model.text import fold, to_number

_WHOLE = re.compile(r"0|-?[1-9][0-9]*")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)\.[0-9]+(?:[eE][-+]?[0-9]+)?")


def spell_number(number: int | float) -> str:
    """The constant for a number. A float always has a point, as Prolog requires."""
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e")


def numeral(text: str) -> str | None:
    """The constant for the number that text spells: `1.50` is `1.5`. `007` and `1e3` are keys."""
    if _WHOLE.fullmatch(text):
        return text
    if _DECIMAL.fullmatch(text) and to_number(text) is not None:
        return spell_number(float(text))
    return None


def number_of(constant: str) -> int | float | None:
    """The value of a constant that is a number, to compare it with others."""
    return to_number(constant) if numeral(constant) == constant else None


def loose_key(text: str) -> str:
    """The key under which bare spellings are one constant: `Red` and `red`, `2.00` and `2`."""
    return fold(numeral(text) or text)
