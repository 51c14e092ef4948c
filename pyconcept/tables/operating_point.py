"""An operating point for two classes: the least recall, or the most rows that may be flagged.

A row is *flagged* if it is predicted positive. This module checks the options `min_recall` and
`max_flagged`, and says how good a list is under them. `lists/cost_sweep.py` looks for the list.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import InputError, option
from pyconcept.search.job import Job
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array
    from pyconcept.tables.rule_list import RuleList

_TIE_BREAK = 1e-12  # for each row; too small to outweigh a difference in precision or recall


class OperatingPoint(NamedTuple):
    """What the user asks of a list on one table. A limit that was not given is None."""

    min_recall: float | None
    max_flagged: float | None
    label: str  # the positive class
    positives: int
    rows: int

    @staticmethod
    def of(job: Job[Dataset]) -> OperatingPoint | None:
        """Return the job's operating point, if it has one. An impossible one is refused."""
        data, options = job.data, job.options
        recall, flagged = options["min_recall"], options["max_flagged"]
        if recall is None and flagged is None:
            return None
        name = option("max_flagged" if recall is None else "min_recall")
        if len(data.classes) != 2:
            classes = counted(len(data.classes), "class", "classes")
            cause = f"{name} is for two classes, and {show_name(data.target.name)} has {classes}"
            raise InputError(cause, "Make a column that tells one class from all the others.")
        if options["cost"] is not None and job.weights:
            raise InputError(f"{name} chooses the costs by itself", "Leave out the costs.")
        if job.weights:
            raise InputError(f"{name} counts rows, and not their weights", "Leave out the weights.")
        label = data.find_class()
        if not (positives := data.rows_of(label).bit_count()):
            raise InputError(f"no row has the class {show(label)}", "Add some, to learn from.")
        point = OperatingPoint(recall, flagged, label, positives, data.size)
        if max(1, point.least_found) > point.most_flagged:
            raise InputError(
                f"{option('max_flagged', flagged)} allows {counted(point.most_flagged, 'row')}, "
                f"and at least {max(1, point.least_found):,} must be flagged",
                "Raise it." if recall is None else f"Raise it, or lower {option('min_recall')}.",
            )
        return point

    @property
    def least_found(self) -> int:
        """The fewest positive rows that a list must flag."""
        return ceil(Fraction(str(self.min_recall or 0)) * self.positives)

    @property
    def most_flagged(self) -> int:
        """The most rows that a list may flag."""
        return floor(Fraction(str(self.max_flagged or 1)) * self.rows)

    def flags_too_few(self, found: float, flagged: float) -> bool:
        """Return whether a list should flag more rows, to keep a limit or to make use of it."""
        return flagged <= self.most_flagged if self.min_recall is None else found < self.least_found

    def merits(self, found: Array, flagged: Array) -> Array:
        """Return how good some lists are, given the positives and all the rows that each flags.

        That is the logarithm of its precision or, with no least recall, of the positives found. It
        is -inf for a list that breaks a limit.
        """
        import numpy as np

        if self.min_recall is None:
            merits = np.log(np.maximum(found, 0.5)) - _TIE_BREAK * flagged
        else:
            merits = np.log(np.maximum(found, 1) / np.maximum(flagged, 1)) + _TIE_BREAK * found
        is_within = (found >= self.least_found) & (flagged <= self.most_flagged)
        return np.where(is_within, merits, -np.inf)

    def __str__(self) -> str:
        recall, flagged = self.min_recall, self.max_flagged
        limits = [] if recall is None else [f"a recall of at least {100 * recall:.6g}%"]
        limits += [] if flagged is None else [f"at most {100 * flagged:.6g}% of the rows flagged"]
        return " and ".join(limits)

    def achieved(self, rules: RuleList) -> str:
        """Return a sentence on what a list does on its training rows."""
        assert rules._records is not None
        flagging = (k for k, label in enumerate(rules._labels) if label == self.label)
        counts = [rules._records.record(k, self.label) for k in flagging]
        found = sum(hits for hits, _ in counts)
        flagged = sum(map(sum, counts))
        precision = f", precision {found / flagged:.1%}" if flagged else ""
        return (
            f"For {self}: it flags {counted(flagged, 'row')} ({flagged / self.rows:.1%}), "
            f"and finds {found:,} of the {self.positives:,} that are {show(self.label)} "
            f"(recall {found / self.positives:.1%}{precision})."
        )
