"""Statistics on a single rule: its rate, and whether chance alone could explain it.

A search tries very many rules, so the best of them looks good even on random labels. Fisher's exact
test with Bonferroni's correction for the number of rules says how often that would happen.
"""

from __future__ import annotations

from typing import NamedTuple

from pyconcept.core.statistics import bonferroni, log_fisher, percent, wilson_interval
from pyconcept.core.text import Json

SIGNIFICANCE_LEVEL = 0.05  # the chance from which a rule is said to be no evidence


class Finding(NamedTuple):
    """The evidence for one rule. All counts are rows, not weights.

    Attributes
    ----------
    p, n : int
        The rows that the rule covers inside its class, and outside it.
    P, N : int
        All the rows inside its class, and outside it.
    rivals : int
        About how many rules are no longer than this one, and so competed with it.
    """

    p: int
    n: int
    P: int
    N: int
    rivals: int

    @property
    def rate(self) -> float:
        """The share of the covered rows that have the rule's class."""
        return self.p / (self.p + self.n)

    @property
    def base_rate(self) -> float:
        """The share of all rows that have the rule's class."""
        return self.P / (self.P + self.N)

    @property
    def lift(self) -> float:
        """The rate divided by the base rate."""
        return self.rate / self.base_rate

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the rate, which makes no allowance for the search."""
        return wilson_interval(self.p, self.p + self.n)

    @property
    def chance(self) -> float:
        """An upper estimate of how often shuffled classes would give some rule this good."""
        return bonferroni(log_fisher(self.p, self.n, self.P, self.N), self.rivals)

    @property
    def by_chance(self) -> bool:
        """Whether `chance` is at least 5%, so that the rule is no evidence of anything."""
        return self.chance >= SIGNIFICANCE_LEVEL

    def __str__(self) -> str:
        return f"lift {self.lift:.2f}, 95% interval {' to '.join(map(percent, self.interval))}"

    def to_json(self) -> dict[str, Json]:
        """Return the statistics as a dict, with the keys that the command prints."""
        names = ("rate", "base_rate", "lift", "chance", "by_chance")
        return {name: getattr(self, name) for name in names} | {"interval": list(self.interval)}
