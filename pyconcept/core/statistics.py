"""The standard statistics that are printed beside rules: intervals, significance tests and AUC.

They are written out here because SciPy is large and slow to import.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import exp, lgamma, log, sqrt

TEXTBOOK_ROWS = 30  # up to so many, the counts are easy to read, so no rates are printed
_Z = 1.959964  # standard deviations either side that hold 95% of a normal distribution


def percent(share: float) -> str:
    """Return a share as whole percents, with more digits near 0% and 100% to keep it visible."""
    edge = min(share, 1 - share)
    digits = 0 if edge >= 0.1 or not edge else 1 if edge >= 0.001 else -int(log(edge, 10))
    return f"{share:.{digits}%}"


def wilson_interval(hits: int, rows: int) -> tuple[float, float]:
    """Return Wilson's 95% score interval for the rate `hits / rows`."""
    centre = hits + _Z**2 / 2
    spread = _Z * sqrt(hits * (rows - hits) / rows + _Z**2 / 4)
    low, high = ((centre + side) / (rows + _Z**2) for side in (-spread, spread))
    return low if hits else 0.0, high if hits < rows else 1.0


def log_fisher(p: int, n: int, P: int, N: int) -> float:
    """Return the logarithm of the p-value of Fisher's exact test, one-sided.

    The p-value is the chance that p + n rows, drawn at random from P positives and N negatives,
    include at least p positives. If p is no more than expected, it is taken to be 1. Otherwise the
    hypergeometric tail is summed, each term from the one before, until the terms are negligible.
    """
    if p * N <= n * P:
        return 0.0
    first = _log_choose(P, p) + _log_choose(N, n) - _log_choose(P + N, p + n)
    total = term = 1.0
    while term > 1e-12 * total:
        term *= (P - p) * n / ((p + 1) * (N - n + 1))
        total = total + term
        p = p + 1
        n = n - 1
    return min(0.0, first + log(total))


def bonferroni(log_p: float, tests: int) -> float:
    """Return a bound on the chance that any of so many tests gives this p-value or less."""
    return exp(min(0.0, log_p + log(max(1, tests))))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def area_under_curve(groups: Iterable[tuple[float, int, int]]) -> float | None:
    """Return the area under the ROC curve, or None if a class is absent.

    Each group is a score, with the numbers of positives and negatives that get it. The area is the
    share of positive-negative pairs that are ranked in the right order, with ties counting half.
    """
    tied: dict[float, tuple[int, int]] = {}
    for score, p, n in groups:
        before = tied.get(score, (0, 0))
        tied[score] = before[0] + p, before[1] + n
    pairs = 0.0
    P = 0
    N = 0
    for _, (p, n) in sorted(tied.items()):
        pairs = pairs + p * (N + n / 2)
        P = P + p
        N = N + n
    return pairs / (P * N) if P and N else None
