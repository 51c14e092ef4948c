"""Built-in relations: comparisons and exact arithmetic. Each is defined once, in `BUILTINS`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from pyconcept.errors import LimitError
from pyconcept.logic.constants import number_of
from pyconcept.logic.prolog.terms import written

UNEQUAL = "!="
EQUAL = "="
MAX_BITS = 1000  # of a computed number's numerator or denominator
_RATIO = re.compile(r"(-?[0-9]{1,400})r([1-9][0-9]{0,400})")

Exact = int | Fraction


class Builtin(NamedTuple):
    """A relation that a function of exact numbers decides, or whose last argument it `computes`.

    `text`, `asp` and `prolog` are formats for its arguments. If it computes, `prolog` is only
    the formula. A search may use one that is `learned`, between numeric variables of one type.
    """

    arity: int
    function: Callable[..., Exact | bool]
    text: str
    asp: str
    prolog: str
    computes: bool = False
    learned: bool = False


def _comparison(sign: str, function: Callable[..., bool], prolog: str, *, learned: bool) -> Builtin:
    text = f"{{0}} {sign} {{1}}"
    return Builtin(2, function, text, text, f"{{0}} {prolog} {{1}}", learned=learned)


def _arithmetic(sign: str, function: Callable[..., Exact], prolog: str) -> Builtin:
    text = f"{{2}} = {{0}} {sign} {{1}}"
    return Builtin(3, function, text, text, f"{{0}} {prolog} {{1}}", computes=True)


BUILTINS: dict[str, Builtin] = {
    UNEQUAL: _comparison("!=", operator.ne, "\\==", learned=False),
    EQUAL: _comparison("=", operator.eq, "=:=", learned=False),
    "<": _comparison("<", operator.lt, "<", learned=True),
    "<=": _comparison("<=", operator.le, "=<", learned=True),
    ">": _comparison(">", operator.gt, ">", learned=False),
    ">=": _comparison(">=", operator.ge, ">=", learned=False),
    "+": _arithmetic("+", operator.add, "+"),
    "-": _arithmetic("-", operator.sub, "-"),
    "*": _arithmetic("*", operator.mul, "*"),
    "/": _arithmetic("/", operator.truediv, "rdiv"),
}


def exact(constant: str) -> Exact | None:
    """The value of a number, as its digits say: 0.1 is a tenth. None for any other constant."""
    if (number := number_of(constant)) is None:
        ratio = _RATIO.fullmatch(constant)
        return Fraction(int(ratio[1]), int(ratio[2])) if ratio else None
    return number if isinstance(number, int) else Fraction(constant)


def spelled(value: Exact | float) -> str:
    """The constant for a number. One that no decimal spells is a ratio: a third is `1r3`."""
    value = Fraction(repr(value) if isinstance(value, float) else value)
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        raise LimitError("a rule computes a number of over 300 digits", "Bound it by a comparison.")
    if value.denominator == 1:
        return str(value.numerator)
    decimal = written(float(value))
    return decimal if Fraction(decimal) == value else f"{value.numerator}r{value.denominator}"


def outcome(name: str, inputs: Sequence[str]) -> Exact | bool | None:
    """A built-in's verdict or result. None for what isn't a number, or is divided by zero."""
    if name == UNEQUAL or (name == EQUAL and inputs[0] == inputs[1]):  # of any constants
        return BUILTINS[name].function(*inputs)
    values = [Fraction(value) for value in map(exact, inputs) if value is not None]
    try:
        return BUILTINS[name].function(*values) if len(values) == len(inputs) else None
    except ZeroDivisionError:
        return None
