"""What a mistake costs in a space of rule sets.

A rule set only tells the positive class from the rest, so the table is first reduced to those two
classes. The search then counts in whole numbers, which are called *whole weights*, so that its sums
are exact. The user sees the costs in the units that were given: the same ones that `score` prints.

For example, the costs 0.5 and 2 become the whole weights 1 and 4, and `unit` is 0.5. With no costs,
both measures are numbers of rows.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import flags
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset

_DIGITS = 13  # significant digits of a cost; a sum of floats is not right to many more


@dataclass(frozen=True)
class Costs:
    """The costs of mistakes on a table of two classes."""

    data: Dataset
    weights: Weights | None
    max_total: int  # of the whole numbers; they are rounded only if they would exceed it
    balanced_by_default: bool = False  # no cost was asked for

    @classmethod
    def of(cls, data: Dataset, weights: Weights | None, max_total: int) -> Costs:
        """Return the costs for a table of any classes. All but the positive one become one."""
        if len(data.classes) == 2:
            return cls(data, weights, max_total)
        if weights is not None and not isinstance(weights.by_class, str):
            by_row = weights.each({label: data.rows_of(label) for label in data.classes})
            weights = Weights(by_row=by_row)
        positive = data.find_class()
        target = Attribute(data.target.name, values=(positive, f"not {positive}"))
        is_positive = flags(data.rows_of(positive)).ljust(data.size, b"\0")[: data.size]
        labels = Column(target.values, code_array((1 if own else 2 for own in is_positive), 2))
        return cls(replace(data, target=target, labels=labels), weights, max_total)

    def balanced(self) -> Costs:
        """Return the costs under which the two classes weigh the same, as a default."""
        weights = replace(self.weights or Weights(), by_class=BALANCED)
        return replace(self, weights=weights, balanced_by_default=True)

    @cached_property
    def examples(self) -> Examples:
        """The rows of the two classes, the positive one first, with their whole weights."""
        labels = sorted(self.data.classes, key=lambda label: label != self.data.positive)
        classes = Examples({label: self.data.rows_of(label) for label in labels})
        return classes.weighted(self.weights if self.data.size else None, self.max_total)

    @cached_property
    def total(self) -> int:
        """The whole weight of all the rows."""
        return self.examples.weight(self.data.everyone)

    @cached_property
    def unit(self) -> Fraction:
        """What a whole weight of 1 costs, in the user's units."""
        if self.weights is None or not self.total:
            return Fraction(1)
        totals = {label: self.weights.total(rows) for label, rows in self.examples.classes.items()}
        factors = self.weights.factors(totals)
        cost = sum(factors[label] * total for label, total in totals.items())
        return Fraction(f"{cost:.{_DIGITS + 1}g}") / self.total

    def shown(self, weight: int) -> int | float:
        """Return a whole weight in the user's units. A whole cost is returned as an integer."""
        cost = weight * self.unit
        return int(cost) if cost.denominator == 1 else float(f"{float(cost):.{_DIGITS}g}")
