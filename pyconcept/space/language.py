"""The whole hypothesis space of a dataset, before any example is seen."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from pyconcept.languages.table.choice import Choice
from pyconcept.languages.table.nominal import count_constraints, nominal_choices
from pyconcept.languages.table.scale import usable_columns
from pyconcept.model.condition import Condition
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import Value


def free_size(data: Dataset) -> int:
    """The number of hypotheses, the empty one included, when nothing ties attributes together."""
    return 1 + prod(
        scale.count_constraints() if scale else count_constraints(data.attributes[k], data.bias)
        for k, scale in usable_columns(data)
    )


def every_condition(data: Dataset) -> Iterator[Condition]:
    """Each condition of the language. A set is told by the values that it drops, as `!=`."""
    for index, scale in usable_columns(data):
        if scale:
            yield from (scale.bound(">=", p) for p in range(scale.first + 1, scale.last + 1))
            yield from (scale.bound("<=", p) for p in range(scale.first, scale.last))
        else:
            yield from (
                c.condition for c in nominal_choices(data.attributes[index], index, data.bias)
            )


def excluding(data: Dataset, row: tuple[Value | None, ...]) -> Iterator[Choice]:
    """The conditions that a row fails; of the bounds on each side, only the weakest."""
    for index, scale in usable_columns(data):
        if not scale:
            choices = nominal_choices(data.attributes[index], index, data.bias)
            yield from (choice for choice in choices if not choice.accepts(row[index]))
            continue
        low, high = scale.reach(row[index])
        if low < scale.last:
            yield scale.choice(">=", low + 1, low + 1)
        if high > scale.first:
            yield scale.choice("<=", high - 1, high - 1)
