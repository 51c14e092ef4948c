"""A single rule as a finding: its rate, and how far that is evidence."""

from __future__ import annotations

from typing import NamedTuple

from pyconcept.core.statistics import bonferroni, log_fisher, percent, wilson_interval
from pyconcept.core.text import Json

_LEVEL = 0.05  # the chance from which a rule is said to be no evidence


class Finding(NamedTuple):
    """A rule gets p rows right and n wrong, of P in its class and N outside. Rows, not weights."""

    p: int
    n: int
    P: int
    N: int
    rivals: int  # about how many rules are no longer than it

    @property
    def rate(self) -> float:
        return self.p / (self.p + self.n)

    @property
    def base_rate(self) -> float:
        return self.P / (self.P + self.N)

    @property
    def lift(self) -> float:
        return self.rate / self.base_rate

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the rate, which makes no allowance for the search."""
        return wilson_interval(self.p, self.p + self.n)

    @property
    def chance(self) -> float:
        """About the most often that shuffled classes would give some rival this strong a record."""
        return bonferroni(log_fisher(self.p, self.n, self.P, self.N), self.rivals)

    @property
    def by_chance(self) -> bool:
        return self.chance >= _LEVEL

    def __str__(self) -> str:
        rate = f"rate {percent(self.rate)} ({' to '.join(map(percent, self.interval))})"
        return f"{rate}, base rate {percent(self.base_rate)}, lift {self.lift:.2f}"

    def to_json(self) -> dict[str, Json]:
        names = ("rate", "base_rate", "lift", "chance", "by_chance")
        return {name: getattr(self, name) for name in names} | {"interval": list(self.interval)}
