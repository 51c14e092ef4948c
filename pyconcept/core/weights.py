"""What a mistake costs, as the user states it: a factor for each class and a weight for each row.

This module reads and checks the options `cost`, `weight` and `weights`. Exact searches then turn
the result into whole numbers, with `Examples.weighted`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import fsum, inf
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from pyconcept.core.row_sets import flags, members
from pyconcept.core.text import fold, show, show_name, to_number
from pyconcept.errors import InputError

if TYPE_CHECKING:
    from pyconcept.tables.table import Table

Cost: TypeAlias = "str | Mapping[Any, float]"

BALANCED, EQUAL = "balanced", "equal"
# Costs and weights lie between 1 / _LARGEST and _LARGEST, so that products and sums stay finite.
_LARGEST = 1e100


@dataclass(frozen=True)
class Weights:
    """A mistake costs its class's factor times its row's weight. Only their ratios matter."""

    by_class: Mapping[str, float] | str = EQUAL  # or BALANCED; a class left out costs 1
    by_row: Sequence[float] | None = None

    @staticmethod
    def of(
        cost: Cost | None, by_row: Sequence[float] | None, find_class: Callable[[str], str]
    ) -> Weights | None:
        """Return the costs for the option `cost` and checked row weights, or None if all are 1.

        `find_class` turns a class as the user typed it into the class as the data spells it.
        """
        by_class = _read_cost(EQUAL if cost is None else cost, find_class)
        return None if by_class == EQUAL and by_row is None else Weights(by_class, by_row)

    def take(self, rows: Sequence[int]) -> Weights:
        """Return the costs of some of the rows, which are numbered from 0."""
        return replace(self, by_row=self.by_row and [self.by_row[row] for row in rows])

    def is_even(self, classes: Iterable[str]) -> bool:
        """Return whether every mistake costs the same, whatever the sizes of the classes."""
        factors = set(self.factors(dict.fromkeys(classes, 1)).values())
        return self.by_class != BALANCED and len(factors) == len(set(self.by_row or [1])) == 1

    def total(self, rows: int) -> float:
        """Return the weight of a row set, without the factors of the classes."""
        return rows.bit_count() if self.by_row is None else fsum(compress(self.by_row, flags(rows)))

    def factors(self, totals: Mapping[str, float]) -> dict[str, float]:
        """Return each class's factor, given the `total` of each class.

        Balanced factors give every class that has rows an equal share of the whole weight.
        """
        if self.by_class == BALANCED:
            share = sum(totals.values()) / sum(map(bool, totals.values()))
            return {label: share / (total or share) for label, total in totals.items()}
        stated = {} if isinstance(self.by_class, str) else self.by_class
        return {label: stated.get(label, 1) for label in totals}

    def each(self, classes: Mapping[str, int]) -> list[float]:
        """Return the cost of a mistake on each row, given the row set of each class."""
        factors = self.factors({label: self.total(rows) for label, rows in classes.items()})
        costs = list(self.by_row or [1] * sum(classes.values()).bit_length())
        for label, rows in classes.items():
            for row in members(rows) if factors[label] != 1 else ():
                costs[row] *= factors[label]
        return costs


def _read_cost(cost: Cost, find_class: Callable[[str], str]) -> Mapping[str, float] | str:
    """Return BALANCED, EQUAL or a factor by class, from a mapping or from text such as `yes=10`."""
    suggestion = "Give balanced, equal, or a class and a number above 0, such as yes=10."
    pairs: Iterable[tuple[Any, object]]
    if isinstance(cost, Mapping):
        pairs = cost.items()
    elif isinstance(cost, str) and fold(cost) in (BALANCED, EQUAL):
        return fold(cost)
    elif isinstance(cost, str) and re.fullmatch(r".+=[^=,]+", cost):
        named = re.findall(r"(.+?)=([^=,]+)(?:,|$)", cost)
        pairs = [(label.strip(), to_number(number.strip()) or number) for label, number in named]
    else:
        raise InputError(f"the cost is {cost!r}", suggestion)
    stated: dict[str, float] = {}
    for given, number in pairs:
        if not isinstance(number, Real) or not 1 / _LARGEST <= float(number) <= _LARGEST:
            raise InputError(f"the cost of {show(str(given))} is {number}", suggestion)
        if (label := find_class(given)) in stated:
            raise InputError(f"{show(label)} has two costs", "Give each class one.")
        stated[label] = float(number)
    return stated


def checked_weights(given: Any, rows: int) -> list[float]:
    """Return the given weights as one float for each row. Negligible ones become 0."""
    try:
        weights = [float(w) for w in (given.tolist() if hasattr(given, "tolist") else given)]
    except (TypeError, ValueError):
        weights = [inf]
    if len(weights) != rows or not all(0 <= weight <= _LARGEST for weight in weights):
        suggestion = f"Give {rows:,} numbers, each 0 or more."
        raise InputError("the weights are not one number for each row", suggestion)
    weights = [weight if weight >= 1 / _LARGEST else 0 for weight in weights]
    if not any(weights):
        raise InputError("all weights are zero", "Give at least one row a weight above zero.")
    return weights


def row_weights(table: Table, name: str | None, given: Any) -> list[float] | None:
    """Return the weights in the column `name`, or else the `given` ones, or else None."""
    if name is None:
        return None if given is None else checked_weights(given, table.size)
    if given is not None or not isinstance(name, str):
        raise InputError("weight names a column, and weights lists numbers", "Give one of them.")
    cells = table.column(name)
    numbers = [to_number(cell) if isinstance(cell, str) else cell for cell in cells]
    for row, number in enumerate(numbers):
        if number is None or number < 0:
            found = "missing" if cells[row] is None else show(cells[row])
            cause = f"the weight {show_name(name)} is {found} in row {row + 1:,}"
            raise InputError(cause, "Give each row a number, 0 or more.")
    return checked_weights(numbers, table.size)
