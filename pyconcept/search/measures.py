"""Performance measures. A rule gets p rows right and n wrong, of P in its class and N outside."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import NamedTuple, Protocol

from pyconcept.errors import InputError, did_you_mean

Score = Fraction | float
NAMES = ("laplace", "precision", "m-estimate", "entropy", "wracc", "accuracy", "f1")


class Measure(Protocol):
    """A user's own measure: any function of the four counts, where higher is better."""

    def __call__(self, p: int, n: int, P: int, N: int, /) -> float: ...


@dataclass(frozen=True)
class monotone:
    """Declare that a measure never falls as p rises, nor rises with n, so it can be proved."""

    function: Measure

    def __call__(self, p: int, n: int, P: int, N: int, /) -> float:
        return self.function(p, n, P, N)


class Ratio(NamedTuple):
    """The score (a·p + b·n + c) / (d·p + e·n + f), which covers every built-in measure."""

    a: int
    b: int
    c: int
    d: int
    e: int
    f: int

    def at_least(self, bar: Fraction) -> tuple[int, int, int]:
        """(x, y, z) such that the score reaches `bar` just when x·p - y·n >= z."""
        top, bottom = bar.numerator, bar.denominator
        x, y = self.a * bottom - self.d * top, self.e * top - self.b * bottom
        return x, y, self.f * top - self.c * bottom


class Scorer:
    """A measure, fixed to one class of one dataset."""

    def __init__(
        self, measure: str | Measure, P: int, N: int, classes: int = 2, m: float = 2
    ) -> None:
        self.name = measure_name(measure)
        self.P, self.N = P, N
        self.ratio = _ratio(self.name, P, N, classes, m) if isinstance(measure, str) else None
        self.monotone = isinstance(measure, str | monotone)
        self.rough: Callable[[int, int], float]  # fast, for ranking candidates
        if isinstance(measure, str):
            assert self.ratio is not None
            a, b, c, d, e, f = self.ratio
            self.rough = lambda p, n: (a * p + b * n + c) / (d * p + e * n + f)
        else:
            self.rough = lambda p, n: _checked(measure(p, n, P, N))

    def exact(self, p: int, n: int) -> Score:
        """The score, unrounded. For entropy it is precision, which ranks two classes alike."""
        if self.ratio is None:
            return self.rough(p, n)
        a, b, c, d, e, f = self.ratio
        return Fraction(a * p + b * n + c, d * p + e * n + f)


def measure_name(measure: str | Measure) -> str:
    """What to call a measure. An unknown name is refused."""
    if callable(measure):
        function = measure.function if isinstance(measure, monotone) else measure
        return str(getattr(function, "__name__", type(function).__name__))
    if (name := str(measure).lower().replace("_", "-")) not in NAMES:
        raise InputError(
            f'"{measure}" is not a measure',
            f"{did_you_mean(name, NAMES)}The measures are: {', '.join(NAMES)}.",
        )
    return name


def negative_entropy(counts: Sequence[int]) -> float:
    """Minus the entropy of a class distribution, in bits."""
    total = sum(counts)
    return math.fsum(count / total * math.log2(count / total) for count in counts if count) + 0.0


def _ratio(name: str, P: int, N: int, classes: int, m: float) -> Ratio:
    total = P + N
    if name == "m-estimate":
        if not isinstance(m, Real) or not 0 <= m < math.inf:
            raise InputError(f"m is {m!r}", "Give a number, 0 or more.")
        top, bottom = Fraction(str(m)).as_integer_ratio()
        return Ratio(bottom * total, 0, top * P, bottom * total, bottom * total, top * total)
    return {
        "precision": Ratio(1, 0, 0, 1, 1, 0),
        "entropy": Ratio(1, 0, 0, 1, 1, 0),
        "laplace": Ratio(1, 0, 1, 1, 1, classes),
        "wracc": Ratio(N, -P, 0, 0, 0, total * total),
        "accuracy": Ratio(1, -1, N, 0, 0, total),
        "f1": Ratio(2, 0, 0, 1, 1, P),
    }[name]


def _checked(score: float) -> float:
    if not isinstance(score, Real) or math.isnan(score):
        raise InputError(f"the measure returned {score!r}", "Return a number; higher is better.")
    return score
