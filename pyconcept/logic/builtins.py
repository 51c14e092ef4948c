"""Built-in relations: comparisons and exact arithmetic. The functions of aggregates are here too.

Each is defined once, as an entry of `BUILTINS`. The parser, the evaluators, the searches and the
exports all read that table, so a user adds a built-in by adding an entry. Numbers are integers or
fractions, so `0.1 + 0.2 = 0.3` holds.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pyconcept.errors import InputError, LimitError
from pyconcept.logic.constants import number_of
from pyconcept.logic.prolog.terms import written

UNEQUAL = "!="
EQUAL = "="
COMPARISONS = (UNEQUAL, EQUAL, "<", "<=", ">", ">=")
MAX_BITS = 1000  # of a computed number's numerator or denominator
_RATIO = re.compile(r"(-?[0-9]{1,400})r([1-9][0-9]{0,400})")

Exact = int | Fraction
# The shipped functions that are exact on plain integers, and so need no `Whole`.
_EXACT_ON_INTEGERS = tuple(
    getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne", "add", "sub", "mul")
)


def _staying_whole(name: str) -> Callable[..., Any]:
    """Return a method of `int`, changed so that an integer result is a `Whole` again."""
    method = getattr(int, name)

    def staying_whole(*operands: object) -> Any:
        result = method(*operands)
        return Whole(result) if isinstance(result, int) else result

    return staying_whole


class Whole(int):
    """An integer that divides exactly, as a built-in's function is given it.

    A `Fraction` would be refused by functions such as `math.gcd`. A plain `int` would make
    `(a + b) / 3` a rounded float. A `Whole` works in both.
    """

    __add__ = _staying_whole("__add__")
    __radd__ = _staying_whole("__radd__")
    __sub__ = _staying_whole("__sub__")
    __rsub__ = _staying_whole("__rsub__")
    __mul__ = _staying_whole("__mul__")
    __rmul__ = _staying_whole("__rmul__")
    __mod__ = _staying_whole("__mod__")
    __rmod__ = _staying_whole("__rmod__")
    __floordiv__ = _staying_whole("__floordiv__")
    __rfloordiv__ = _staying_whole("__rfloordiv__")
    __neg__ = _staying_whole("__neg__")
    __abs__ = _staying_whole("__abs__")

    def __truediv__(self, other: Any) -> Any:
        return Fraction(self) / other

    def __rtruediv__(self, other: Any) -> Any:
        return other / Fraction(self)

    def __pow__(self, other: Any, modulus: Any = None) -> Any:
        if modulus is not None:
            return Whole(pow(int(self), other, modulus))
        return _as_argument(Fraction(self) ** other)

    def __rpow__(self, other: Any, modulus: Any = None) -> Any:
        return _as_argument(other ** Fraction(self))


def _as_argument(number: Any) -> Any:
    """Return a whole number as a `Whole`, and any other number as it is."""
    is_whole = isinstance(number, int | Fraction) and number.denominator == 1
    return Whole(number) if is_whole else number


class Builtin(NamedTuple):
    """A relation that a Python function defines.

    Attributes
    ----------
    arity : int
        The number of arguments.
    function : callable
        It is given the arguments, and returns whether the relation holds. With `computes`, it is
        given all but the last, and returns the value of that one. A whole number is given as an
        `int` on which ``/`` is exact, and any other number as a `Fraction`.
    text, asp, prolog : str
        How a literal is written in a rule, in ASP and in Prolog. Each is a format in which
        ``{0}`` stands for the first argument. With `computes`, `prolog` is only the formula.
        `text` must be the built-in's name followed by its arguments in order, such as
        ``Divides({0}, {1})``, so that a saved rule can be read back.
        An export to ASP is refused if `asp` disagrees with the function on small whole numbers.
    computes : bool, default False
        Whether the function computes the last argument.
    learned : bool, default False
        Whether searches try the relation, on numeric variables of one type. With `computes`, a
        learned rule may also compare the value, or put it in its head.
    """

    arity: int
    function: Callable[..., Exact | bool]
    text: str
    asp: str
    prolog: str
    computes: bool = False
    learned: bool = False

    def holds(self, *numbers: Exact | None) -> bool:
        """Test the relation. It is false if the function divides by zero.

        Parameters
        ----------
        *numbers : int or Fraction
            All its arguments, with the computed one.

        Returns
        -------
        bool
            Whether the relation is true of them.
        """
        try:
            if self.computes:
                return bool(applied(self, numbers[:-1]) == numbers[-1])
            return bool(applied(self, numbers))
        except ZeroDivisionError:
            return False


def applied(builtin: Builtin, numbers: Sequence[Exact | None]) -> Exact | bool:
    """Call a built-in's function, with each whole number as a `Whole`."""
    if builtin.function in _EXACT_ON_INTEGERS:
        return builtin.function(*numbers)
    return builtin.function(*map(_as_argument, numbers))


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


# The functions of aggregates. Each is given the number that comes first in each of its tuples, and
# the count of the tuples. It returns None if it has no value, as for the mean of nothing.
AGGREGATES: dict[str, Callable[[Sequence[Exact], int], Exact | None]] = {
    "COUNT": lambda numbers, tuples: tuples,
    "SUM": lambda numbers, tuples: sum(numbers),
    "MEAN": lambda numbers, tuples: Fraction(sum(numbers), len(numbers)) if numbers else None,
    "MIN": lambda numbers, tuples: min(numbers, default=None),
    "MAX": lambda numbers, tuples: max(numbers, default=None),
}


def learned_builtins() -> dict[str, Builtin]:
    """Return the built-ins that searches try."""
    return {name: builtin for name, builtin in BUILTINS.items() if builtin.learned}


def check_text_format(name: str, builtin: Builtin) -> None:
    """Refuse a built-in whose text would not be read back as that built-in from a saved rule."""
    if not name.isidentifier():  # an operator such as `<` has its own syntax in the grammar
        return
    placeholders = ", ".join("{" + str(place) + "}" for place in range(builtin.arity))
    call = f"{name}({placeholders})"
    if builtin.text.replace(" ", "") != call.replace(" ", ""):
        cause = (
            f'a rule with the text "{builtin.text}" could not be read back as the built-in {name}'
        )
        raise InputError(cause, f'Give BUILTINS["{name}"] the text "{call}".')


def added_builtins() -> list[str]:
    """Return the names of the learned built-ins other than the comparisons."""
    return [name for name in learned_builtins() if name not in COMPARISONS]


def exact(constant: str) -> Exact | None:
    """Return the exact value of a number, so that 0.1 is a tenth, or None if it is no number."""
    if (number := number_of(constant)) is None:
        ratio = _RATIO.fullmatch(constant)
        return Fraction(int(ratio[1]), int(ratio[2])) if ratio else None
    return number if isinstance(number, int) else Fraction(constant)


def spelled(value: Exact | float) -> str:
    """Return the constant for a number. If no decimal spells it, it is a ratio such as `1r3`."""
    value = Fraction(repr(value) if isinstance(value, float) else value)
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        raise LimitError("a rule computes a number of over 300 digits", "Bound it by a comparison.")
    if value.denominator == 1:
        return str(value.numerator)
    decimal = written(float(value))
    return decimal if Fraction(decimal) == value else f"{value.numerator}r{value.denominator}"


def outcome(name: str, inputs: Sequence[str]) -> Exact | bool | None:
    """Apply a built-in to constants. Return None if one is no number, or on division by zero."""
    if name == UNEQUAL or (name == EQUAL and inputs[0] == inputs[1]):  # these apply to text too
        return BUILTINS[name].function(*inputs)
    values = [value for value in map(exact, inputs) if value is not None]
    try:
        return applied(BUILTINS[name], values) if len(values) == len(inputs) else None
    except ZeroDivisionError:
        return None
