"""Version spaces combined and compared, over the values and cuts that both have seen."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from pyconcept.core.text import fold
from pyconcept.errors import InputError, check_count
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.merge import joined, with_row, without_row
from pyconcept.spaces.conjunctions.problem import Batch
from pyconcept.tables.table import TableRow

S = TypeVar("S", bound=ConjunctionEngine)


def added(space: S, row: TableRow, label: object) -> S:
    data = space.data
    positive = data.find_class()
    if isinstance(label, bool) or label in ("+", "-"):
        negative = next((c for c in data.classes if c != positive), f"not {positive}")
        data = replace(data, target=replace(data.target, declared=False))
        name = positive if label in (True, "+") else negative
    else:
        name = data.find_class(label)
    new = 1 << data.size
    return replace(
        space,
        data=with_row(data, row, name),
        positives=space.positives | (new if name == positive else 0),
        batches=tuple(batch._replace(rows=batch.rows | new) for batch in space.batches),
    )


def retracted(space: S, number: int) -> S:
    check_count("the example's number", number, 1)
    if number > space.data.size:
        raise InputError(f"there is no example {number}", f"There are {space.data.size}.")

    def closed_up(rows: int) -> int:
        return rows & ((1 << number - 1) - 1) | rows >> number << number - 1

    return replace(
        space,
        data=without_row(space.data, number - 1),
        positives=closed_up(space.positives),
        batches=tuple(batch._replace(rows=closed_up(batch.rows)) for batch in space.batches),
    )


def intersection(one: S, other: ConjunctionEngine) -> S:
    """Each side keeps its own allowance of errors."""
    if fold(one.data.find_class()) != fold(other.data.find_class()):
        raise InputError(
            f'one space is for "{one.data.positive}" and the other for "{other.data.positive}"',
            "Give both the same positive class.",
        )
    if one.strategy.texts != other.strategy.texts:
        raise InputError("the two spaces have different programs", "Give both the same `asp`.")
    if one.extension and other.extension and one.extension.text != other.extension.text:
        raise InputError("the two spaces have different extensions", "Put both in one file.")
    return replace(
        one,
        data=joined(one.data, other.data),
        positives=one.positives | other.positives << one.data.size,
        batches=(*one.batches, *_shifted(other, one.data.size)),
        extension=one.extension or other.extension,
    )


def _shifted(space: ConjunctionEngine, by: int) -> list[Batch]:
    return [batch._replace(rows=batch.rows << by) for batch in space.batches]


def is_subset(one: ConjunctionEngine, other: ConjunctionEngine) -> bool:
    both = intersection(one, other)
    data = replace(both.data, bias=one.data.bias)
    mine = replace(both, data=data, batches=one.batches, extension=one.extension)
    if both.data.bias != data.bias or both.extension is not one.extension or one.strategy.texts:
        return mine.count() == both.count()  # a constraint can't be negated, but it can be counted
    return not any(
        replace(mine, batches=(*one.batches, batch._replace(breach=True)))
        for batch in _shifted(other, one.data.size)
    )
