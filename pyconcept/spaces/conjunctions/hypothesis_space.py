"""The whole hypothesis space of a dataset, before any example is seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import comb

from pyconcept.core.text import Value
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.candidates.conditions import listed_choices, usable_columns
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset


def free_size(data: Dataset) -> int:
    """The number of hypotheses, the empty one included, when nothing ties attributes together."""
    size = 1
    for index, scale in usable_columns(data):
        choices = listed_choices(data.attributes[index], index, data.bias)
        parts = sum(choice.part for choice in choices)
        spans = comb(scale.last - scale.first + 2, 2) if scale else max(1, (1 << parts) - 1)
        size *= spans + len(choices) - parts
    return 1 + size


def other_conditions(data: Dataset, taken: Iterable[Choice]) -> Iterator[Condition]:
    """Each condition of the language but some. A set is told by the values it drops, as `!=`."""
    slots: dict[int, list[Choice]] = {}
    for choice in taken:
        slots.setdefault(choice.slot, []).append(choice)
    for index, scale in usable_columns(data):
        known = {choice.condition for choice in slots.get(2 * index, ())}
        choices = listed_choices(data.attributes[index], index, data.bias)
        yield from (c.condition for c in choices if c.condition not in known)
        if not scale:
            continue
        for upper, start, stop in (
            (0, scale.first + 1, scale.last + 1),
            (1, scale.first, scale.last),
        ):
            spans = sorted(c.span for c in slots.get(2 * index + upper, ()) if c.condition.is_bound)
            for (_, after), (before, _) in pairwise([(0, start - 1), *spans, (stop, 0)]):
                yield from (
                    scale.bound("<=" if upper else ">=", p) for p in range(after + 1, before)
                )


def excluding(data: Dataset, row: tuple[Value | None, ...]) -> Iterator[Choice]:
    """The conditions that a row fails; of the bounds on each side, only the weakest."""
    for index, scale in usable_columns(data):
        choices = listed_choices(data.attributes[index], index, data.bias)
        yield from (choice for choice in choices if not choice.accepts(row[index]))
        if not scale:
            continue
        low, high = scale.reach(row[index])
        if low < scale.last:
            yield scale.choice(">=", low + 1, low + 1)
        if high > scale.first:
            yield scale.choice("<=", high - 1, high - 1)
