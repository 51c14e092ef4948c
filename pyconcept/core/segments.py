"""The result of a search for rules on a numeric target: segments of rows, and their means.

`tables/best_rule/impact.py` finds them. They print like any other `RuleResult`, with means in place
of the rates of a class.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pyconcept.core.finding import SIGNIFICANCE_LEVEL
from pyconcept.core.result import PrintedRule, R_co, RuleResult
from pyconcept.core.statistics import TEXTBOOK_ROWS, percent
from pyconcept.core.text import Json, counted

_DIGITS = 4  # significant digits that are printed, at least
_MOST_DIGITS = 15


class Segment(NamedTuple):
    """The rows that one rule covers, and how their target differs from that of all rows.

    Attributes
    ----------
    rows, all_rows : int
        How many rows the rule covers, and how many the table has.
    mean, overall_mean : float
        The target's mean in those rows, and in all rows.
    impact : float
        The rows times the difference of the two means. It is negative for a low mean.
    share : float
        The impact as a share of the total excess, which is what all the rows above the overall
        mean exceed it by. It is 1 for a rule that covers exactly those rows, or those below it.
    chance : float
        An upper estimate of how often a shuffled target would give some rule this impact.
    """

    rows: int
    all_rows: int
    mean: float
    overall_mean: float
    impact: float
    share: float
    chance: float

    @property
    def by_chance(self) -> bool:
        """Whether `chance` is at least 5%, so that the rule is no evidence of anything."""
        return self.chance >= SIGNIFICANCE_LEVEL

    def _coverage(self) -> str:
        """Return the rows and the two means, with enough digits to tell the means apart."""
        for digits in range(_DIGITS, _MOST_DIGITS + 1):
            own = _amount(self.mean, digits)
            overall = _amount(self.overall_mean, digits)
            if own != overall:
                break
        return f"covers {counted(self.rows, 'row')}; mean {own}, against {overall} overall"

    def _impact(self) -> str:
        total = "excess" if self.impact > 0 else "shortfall"
        return f"impact {_amount(self.impact)}, {percent(self.share)} of the total {total}"

    def __str__(self) -> str:
        return f"{self._coverage()}; {self._impact()}"

    def to_json(self) -> dict[str, Json]:
        """Return the statistics as a dict, with the keys that the command prints."""
        names = ("rows", "mean", "overall_mean", "share", "chance", "by_chance")
        return {name: getattr(self, name) for name in names}


def _amount(number: float, digits: int = _DIGITS) -> str:
    """Return a number with so many significant digits, or with all those before its point."""
    is_long = 10 ** (digits - 1) <= abs(number) < 10**_MOST_DIGITS
    return f"{number:,.0f}" if is_long else f"{number:,.{digits}g}"


@dataclass(frozen=True, repr=False)
class ImpactResult(RuleResult[R_co]):
    """What `best_rule` returns for a numeric target. Each rule's score is its impact.

    It has the attributes of `RuleResult`, with `segments` in place of `findings`.

    Attributes
    ----------
    segments : tuple of Segment
        For each rule, its rows, its mean and its share of the total excess.
    """

    segments: tuple[Segment, ...] = field(default=(), compare=False)

    def _due_to_chance(self) -> Sequence[bool]:
        return [one.by_chance and one.all_rows > TEXTBOOK_ROWS for one in self.segments]

    def _described(self) -> Iterator[PrintedRule]:
        for rule, segment in zip(self.rules, self.segments, strict=True):
            yield PrintedRule(str(rule), segment._coverage(), segment._impact())

    def _statistics(self) -> Sequence[dict[str, Json]]:
        return [segment.to_json() for segment in self.segments]
