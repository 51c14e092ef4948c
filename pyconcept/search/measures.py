"""The measures that score a single rule, such as Laplace's estimate and weighted relative accuracy.

The letters are those of the literature. A rule predicts one class. It covers p rows of that class
and n rows of other classes, out of P rows in the class and N outside it. With costs, these four
are sums of whole weights instead of counts.

Every built-in measure is a ratio of two sums that are linear in p and n. So "the score reaches a
given value" is a linear inequality, which is what the exact searches and clingo test.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pyconcept.errors import InputError, did_you_mean, option

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array

Merit = Fraction | float  # a score: exact for a built-in measure, and a float for a user's own


class Measure(Protocol):
    """A user's own measure: any function of the four counts, where a higher score is better."""

    def __call__(self, p: int, n: int, P: int, N: int, /) -> float:
        """Return the score of a rule.

        Parameters
        ----------
        p, n : int
            The rows that the rule covers, of its own class and of other classes.
        P, N : int
            All the rows, of the rule's class and of other classes.
        """


@dataclass(frozen=True)
class monotone:
    """Declare that a measure never falls as p rises, and never rises as n rises.

    The search can then bound the scores of longer rules, and so prove its answer. Use this as a
    decorator.

    Parameters
    ----------
    function : callable
        The measure, a function of `p, n, P, N`.

    Examples
    --------
    >>> import pyconcept as pc
    >>> profit = pc.monotone(lambda p, n, P, N: 2 * p - 5 * n)
    >>> pc.best_rule(pc.parse("+ <sunny>\\n- <rainy>"), measure=profit).optimal
    True
    """

    function: Measure

    def __call__(self, p: int, n: int, P: int, N: int, /) -> float:
        """Return the function's score. The parameters are those of `Measure`."""
        return self.function(p, n, P, N)


class Inequality(NamedTuple):
    """The test `reward * p - penalty * n >= least`. Its left side is called the rule's gain."""

    reward: int
    penalty: int
    least: int


class Ratio(NamedTuple):
    """The score (a·p + b·n + c) / (d·p + e·n + f)."""

    a: int
    b: int
    c: int
    d: int
    e: int
    f: int

    def at_least(self, score: Merit) -> Inequality:
        """Return the inequality that holds exactly when a rule reaches a score."""
        top, bottom = score.as_integer_ratio()
        return Inequality(
            reward=self.a * bottom - self.d * top,
            penalty=self.e * top - self.b * bottom,
            least=self.f * top - self.c * bottom,
        )


class Evidence(NamedTuple):
    """The weights of the extra rows that Laplace and the m-estimate imagine.

    They weigh what real rows do, so that a costly row is no more evidence than a cheap one.
    """

    own: Fraction | int = 1  # one row of the rule's class
    each: Fraction | int = 2  # one row of each class, together
    mean: Fraction | int = 1  # an average row


class Totals(NamedTuple):
    """What a measure knows besides p and n."""

    P: int
    N: int
    m: Fraction
    evidence: Evidence


def _m_estimate(totals: Totals) -> Ratio:
    """Return (p + m·P/(P+N)) / (p + n + m), multiplied out to whole numbers."""
    m, scale = (totals.m * totals.evidence.mean).as_integer_ratio()
    everyone = totals.P + totals.N
    row = scale * everyone
    return Ratio(row, 0, m * totals.P, row, row, m * everyone)


def _laplace(totals: Totals) -> Ratio:
    """Return (p + one row of the class) / (p + n + one row of each class), in whole numbers."""
    own, each, _ = totals.evidence
    scale = math.lcm(own.denominator, each.denominator)
    return Ratio(scale, 0, int(own * scale), scale, scale, int(each * scale))


def _precision(_: Totals) -> Ratio:
    return Ratio(1, 0, 0, 1, 1, 0)


# A new built-in measure is one more entry. Entropy and FOIL's gain are no ratios, but among whole
# rules for one of two classes they agree with precision.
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

IMPACT = "impact"  # of a numeric target; `tables/best_rule/impact.py` turns it into accuracy

_UNWEIGHTED = Evidence()


def is_impact(measure: object) -> bool:
    """Return whether a measure, as the user gave it, is the one for a numeric target."""
    return isinstance(measure, str) and measure.lower() == IMPACT


class Scorer:
    """A measure for one class of some examples, so that a score depends on p and n alone.

    `rough(p, n)` is the score as a float, which is quick enough to rank a beam's candidates.
    `ratio` is None for a user's own measure.
    """

    def __init__(
        self, measure: str | Measure, P: int, N: int, m: float = 2, evidence: Evidence = _UNWEIGHTED
    ) -> None:
        self.name = _name(measure)
        self.P = P
        self.N = N
        self.evidence = evidence
        self.monotone = isinstance(measure, str | monotone)
        self.by_entropy = isinstance(measure, str) and self.name == "entropy"
        self.by_gain = isinstance(measure, str) and self.name == "foil"
        self.ratio: Ratio | None = None
        self.rough: Callable[[int, int], float]
        if isinstance(measure, str):
            if not isinstance(m, Real) or not 0 <= m < math.inf:
                raise InputError(f"m is {m!r}", "Give a number, 0 or more.")
            self.ratio = MEASURES[self.name](Totals(P, N, Fraction(str(m)), evidence))
            a, b, c, d, e, f = self.ratio
            self.rough = lambda p, n: (a * p + b * n + c) / (d * p + e * n + f)
        else:
            unit = evidence.mean
            self.rough = lambda p, n: _checked(measure(*(in_rows(k, unit) for k in (p, n, P, N))))

    def exact(self, p: int, n: int) -> Merit:
        """Return the exact score. For entropy it is precision, which ranks two classes alike."""
        if self.ratio is None:
            return self.rough(p, n)
        a, b, c, d, e, f = self.ratio
        return Fraction(a * p + b * n + c, d * p + e * n + f)

    def estimates(self, p: Array, n: Array, unit: int) -> Array:
        """Return the scores of a built-in measure for arrays of p and n, in multiples of `unit`."""
        assert self.ratio is not None
        a, b, c, d, e, f = self.ratio
        exact = (a * unit, b * unit, c, d * unit, e * unit, f)
        largest = max(map(abs, exact))  # dividing by it keeps each number within a float's range
        floats = Ratio._make(number / largest for number in exact)
        numerators = floats.a * p + floats.b * n + floats.c
        scores: Array = numerators / (floats.d * p + floats.e * n + floats.f)
        return scores


def _name(measure: str | Measure) -> str:
    """Return what to call a measure. An unknown name is refused."""
    if callable(measure):
        function = measure.function if isinstance(measure, monotone) else measure
        return str(getattr(function, "__name__", type(function).__name__))
    if is_impact(measure):
        suggestion = f"Ask for the best rule with no {option('beam')}, or choose another measure."
        raise InputError("only the exact search for the best rule has impact", suggestion)
    if (name := str(measure).lower().replace("_", "-")) not in MEASURES:
        raise InputError(
            f'"{measure}" is not a measure',
            f"{did_you_mean(name, [*MEASURES, IMPACT])}The measures are: {', '.join(MEASURES)}, "
            f"and {IMPACT} for a numeric target.",
        )
    return name


def negative_entropy(counts: Sequence[int]) -> float:
    """Return minus the entropy of a class distribution, in bits."""
    total = sum(counts)
    shares = (count / total for count in counts)
    # Adding 0.0 turns -0.0, which would print with its sign, into 0.0.
    return math.fsum(share * math.log2(share) for share in shares if share) + 0.0


def foil_gain(before: tuple[int, int], after: tuple[int, int], kept: float) -> float:
    """Return the bits that a refinement saves on each positive binding, times those that it keeps.

    `before` and `after` each count the positive and the negative bindings.
    """
    return kept * (math.log2(after[0] / sum(after)) - math.log2(before[0] / sum(before))) + 0.0


def in_rows(weight: int, unit: Fraction | int) -> Any:
    """Return a weight as a number of rows that weigh `unit`. Without costs, it stays whole."""
    return weight if unit == 1 else weight * unit.denominator / unit.numerator


def _checked(score: float) -> float:
    if not isinstance(score, Real) or math.isnan(score):
        raise InputError(f"the measure returned {score!r}", "Return a number; higher is better.")
    return score
