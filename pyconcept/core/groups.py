"""A model's results on each group of examples, such as each region or each sex: `score --by`.

Groups are often small, so each rate comes with Wilson's 95% interval.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pyconcept.core.statistics import percent, wilson_interval
from pyconcept.core.text import Json, show_name
from pyconcept.errors import InputError, option

MOST_GROUPS = 1000  # values of a column that `by` takes
NO_VALUE = "?"  # the group of the examples that lack a value


class Rate(NamedTuple):
    """So many `hits` among so many `rows`. It prints as a percentage with its interval."""

    hits: int
    rows: int

    @property
    def share(self) -> float | None:
        """The hits divided by the rows, or None if there are no rows."""
        return self.hits / self.rows if self.rows else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the share, or None if there are no rows."""
        return wilson_interval(self.hits, self.rows) if self.rows else None

    def __str__(self) -> str:
        if not (interval := self.interval):
            return "undefined"
        return f"{percent(self.hits / self.rows)} ({' to '.join(map(percent, interval))})"


@dataclass(frozen=True)
class GroupScore:
    """How a model did on one group of examples. All counts are examples, not weights.

    Attributes
    ----------
    total : int
        The number of examples in the group.
    correct : int
        How many of them get the right class.
    flagged : int or None
        How many are predicted to be positive; None if no class is the positive one.
    positives : int or None
        How many are positive.
    found : int or None
        How many are both flagged and positive.
    """

    total: int
    correct: int
    flagged: int | None = None
    positives: int | None = None
    found: int | None = None

    @staticmethod
    def _of(confusion: Mapping[tuple[str, str | None], int], positive: str | None) -> GroupScore:
        """Count from the number of examples for each pair of actual and predicted class."""
        cells = confusion.items()
        total = sum(confusion.values())
        correct = sum(count for (actual, said), count in cells if actual == said)
        if positive is None:
            return GroupScore(total, correct)
        flagged = sum(count for (_, said), count in cells if said == positive)
        positives = sum(count for (actual, _), count in cells if actual == positive)
        return GroupScore(
            total, correct, flagged, positives, confusion.get((positive, positive), 0)
        )

    @property
    def _rates(self) -> dict[str, Rate]:
        """Each rate that applies, by its key in the JSON."""
        accuracy = {"accuracy": Rate(self.correct, self.total)}
        if self.flagged is None or self.positives is None or self.found is None:
            return accuracy
        return {
            "flag_rate": Rate(self.flagged, self.total),
            "recall": Rate(self.found, self.positives),
            "precision": Rate(self.found, self.flagged),
        } | accuracy

    def _share(self, name: str) -> float | None:
        return self._rates.get(name, Rate(0, 0)).share

    @property
    def accuracy(self) -> float:
        """The share of the group that gets the right class."""
        return self.correct / self.total

    @property
    def flag_rate(self) -> float | None:
        """The share of the group that is flagged; None if undefined."""
        return self._share("flag_rate")

    @property
    def recall(self) -> float | None:
        """The share of the group's positives that are flagged; None if undefined."""
        return self._share("recall")

    @property
    def precision(self) -> float | None:
        """The share of the group's flagged examples that are positive; None if undefined."""
        return self._share("precision")

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each of those four shares that is defined, by its name."""
        return {name: span for name, rate in self._rates.items() if (span := rate.interval)}

    def to_json(self) -> dict[str, Json]:
        """Return the results as a dict, with the keys that the command prints."""
        names = ("total", "flagged", "positives", "flag_rate", "accuracy", "recall", "precision")
        intervals = {name: list(span) for name, span in self.intervals.items()}
        return {name: getattr(self, name) for name in names} | {"intervals": intervals}


def check_group_count(column: str, count: int) -> None:
    """Raise `InputError` if a column has too many values to group by."""
    if count > MOST_GROUPS:
        raise InputError(
            f"{show_name(column)} has {count:,} values, and {option('by')} takes {MOST_GROUPS:,}",
            "Add a column that puts them into bands, and group by that.",
        )
