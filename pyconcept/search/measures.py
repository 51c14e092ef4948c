"""Performance measures. A rule gets p rows right and n wrong, of P in its class and N outside."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, Protocol

from pyconcept.errors import InputError, did_you_mean

Merit = Fraction | float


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


class Evidence(NamedTuple):
    """What a measure's imagined rows weigh, so that a costly row is no more evidence."""

    own: Fraction | int = 1  # a row of the rule's class
    each: Fraction | int = 2  # one row of each class
    mean: Fraction | int = 1  # a row of any class


class Totals(NamedTuple):
    """What a measure knows besides p and n."""

    P: int
    N: int
    m: Fraction
    evidence: Evidence


def _m_estimate(t: Totals) -> Ratio:
    (top, bottom), total = (t.m * t.evidence.mean).as_integer_ratio(), t.P + t.N
    return Ratio(bottom * total, 0, top * t.P, bottom * total, bottom * total, top * total)


def _laplace(t: Totals) -> Ratio:
    own, each, _ = t.evidence
    scale = math.lcm(own.denominator, each.denominator)
    return Ratio(scale, 0, int(own * scale), scale, scale, int(each * scale))


def _precision(_: Totals) -> Ratio:
    return Ratio(1, 0, 0, 1, 1, 0)


# A new built-in measure is one more entry. Entropy and FOIL's gain rank whole rules by precision.
MEASURES: dict[str, Callable[[Totals], Ratio]] = {
    "laplace": _laplace,
    "precision": _precision,
    "m-estimate": _m_estimate,
    "entropy": _precision,
    "wracc": lambda t: Ratio(t.N, -t.P, 0, 0, 0, (t.P + t.N) ** 2),
    "accuracy": lambda t: Ratio(1, -1, t.N, 0, 0, t.P + t.N),
    "f1": lambda t: Ratio(2, 0, 0, 1, 1, t.P),
    "foil": _precision,
}


_PLAIN = Evidence()


class Scorer:
    """A measure, fixed to one class of some examples."""

    def __init__(
        self, measure: str | Measure, P: int, N: int, m: float = 2, evidence: Evidence = _PLAIN
    ) -> None:
        self.name, self.P, self.N, self.evidence = _name(measure), P, N, evidence
        self.monotone = isinstance(measure, str | monotone)
        self.by_entropy = isinstance(measure, str) and self.name == "entropy"
        self.by_gain = isinstance(measure, str) and self.name == "foil"
        self.ratio: Ratio | None = None
        self.rough: Callable[[int, int], float]  # fast, for ranking candidates
        if isinstance(measure, str):
            if not isinstance(m, Real) or not 0 <= m < math.inf:
                raise InputError(f"m is {m!r}", "Give a number, 0 or more.")
            self.ratio = MEASURES[self.name](Totals(P, N, Fraction(str(m)), evidence))
            a, b, c, d, e, f = self.ratio
            self.rough = lambda p, n: (a * p + b * n + c) / (d * p + e * n + f)
        else:
            unit = evidence.mean
            self.rough = lambda p, n: _checked(measure(*(_rows(k, unit) for k in (p, n, P, N))))

    def exact(self, p: int, n: int) -> Merit:
        """The score, unrounded. For entropy it is precision, which ranks two classes alike."""
        if self.ratio is None:
            return self.rough(p, n)
        a, b, c, d, e, f = self.ratio
        return Fraction(a * p + b * n + c, d * p + e * n + f)


def _name(measure: str | Measure) -> str:
    """What to call a measure. An unknown name is refused."""
    if callable(measure):
        function = measure.function if isinstance(measure, monotone) else measure
        return str(getattr(function, "__name__", type(function).__name__))
    if (name := str(measure).lower().replace("_", "-")) not in MEASURES:
        raise InputError(
            f'"{measure}" is not a measure',
            f"{did_you_mean(name, MEASURES)}The measures are: {', '.join(MEASURES)}.",
        )
    return name


def negative_entropy(counts: Sequence[int]) -> float:
    """Minus the entropy of a class distribution, in bits."""
    total = sum(counts)
    return math.fsum(count / total * math.log2(count / total) for count in counts if count) + 0.0


def foil_gain(before: tuple[int, int], after: tuple[int, int], kept: float) -> float:
    """The bits that a refinement saves on each positive binding, times those that it keeps."""
    return kept * (math.log2(after[0] / sum(after)) - math.log2(before[0] / sum(before))) + 0.0


def _rows(weight: int, unit: Fraction | int) -> Any:
    """A weight in rows: a whole number, unless the rows have relative weights."""
    return weight if unit == 1 else weight / float(unit)


def _checked(score: float) -> float:
    if not isinstance(score, Real) or math.isnan(score):
        raise InputError(f"the measure returned {score!r}", "Return a number; higher is better.")
    return score
