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
from collections.abc import Collection
from contextlib import suppress

from pyconcept.core.text import fold, to_number
from pyconcept.errors import InputError
from pyconcept.logic.prolog.terms import PrologTerm, Structure, written

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,4000}")  # Python converts no more digits
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)\.[0-9]+(?:[eE][-+]?[0-9]+)?")


def numeral(text: str) -> str | None:
    """Return the constant for the number that a text spells, or None if it spells none.

    `1.50` gives `1.5`. Texts such as `007` and `1e3` are taken for keys, and not for numbers.
    """
    if _WHOLE.fullmatch(text):
        return text
    if _DECIMAL.fullmatch(text) and to_number(text) is not None:
        return written(float(text))
    return None


def number_of(constant: str) -> int | float | None:
    """Return the value of a constant that is a number, and None for any other constant."""
    if numeral(constant) != constant:
        return None
    return float(constant) if "." in constant else int(constant)


def sorted_rows(rows: Collection[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Return rows sorted as people expect: numbers first, by value, and then text."""

    def sort_key(constant: str) -> tuple[bool, float, str]:
        number = number_of(constant)
        return number is None, number or 0, constant

    constants = sorted({constant for row in rows for constant in row}, key=sort_key)
    rank = {constant: place for place, constant in enumerate(constants)}
    return sorted(rows, key=lambda row: [rank[constant] for constant in row])


def constant_of(term: PrologTerm) -> str:
    """Return the constant for a ground Prolog term. An atom keeps its name if that is safe."""
    if isinstance(term, Structure) and not term.arguments:
        name = term.name
        if not numeral(name) and term_of(name) == Structure(name):
            return name
    return written(term)


def term_of(constant: str) -> PrologTerm:
    """Return the ground Prolog term that a constant stands for. It inverts `constant_of`."""
    if (number := number_of(constant)) is not None:
        return number
    if constant.endswith((")", "]", "'", '"')):
        from pyconcept.logic.prolog.parser import PrologSyntaxError, parse_prolog

        with suppress(PrologSyntaxError, InputError):
            for term, _ in parse_prolog(f"{constant} ."):
                if not isinstance(term, str) and constant_of(term) == constant:
                    return term
    return Structure(constant)


def loose_key(text: str) -> str:
    """Return a key that is equal for unquoted spellings of one constant, like `Red` and `red`."""
    return fold(numeral(text) or text)
