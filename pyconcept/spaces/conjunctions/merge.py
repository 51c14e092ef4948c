"""Datasets joined and parted, with the domains and cuts that their rows then give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from pyconcept.core.effort import tightest
from pyconcept.core.text import Value, fold
from pyconcept.errors import InputError, listing
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.column import Column
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow

_DECLARE = "Give both the same declarations."


def joined(one: Dataset, other: Dataset) -> Dataset:
    """The rows of one, then those of the other, under the bias of both."""
    if set(one.names) != set(other.names):
        differing = listing(sorted(set(one.names) ^ set(other.names)))
        raise InputError(f"only one of the two spaces has {differing}", _DECLARE)
    theirs = dict(zip(other.names, zip(other.attributes, other.columns, strict=True), strict=True))
    parts = [
        _stacked(_common(a, theirs[a.name][0]), column, theirs[a.name][1])
        for a, column in zip(one.attributes, one.columns, strict=True)
    ]
    labels = _stacked(replace(one.target, declared=False), one.labels, other.labels)
    return _rebuilt(replace(one, bias=_both(one.bias, other.bias)), parts, labels)


def with_row(data: Dataset, row: TableRow, label: str) -> Dataset:
    parts = map(_stacked, data.attributes, data.columns, ([value] for value in row))
    return _rebuilt(data, list(parts), _stacked(data.target, data.labels, [label]))


def without_row(data: Dataset, row: int) -> Dataset:
    rest = data.take([k for k in range(data.size) if k != row])
    forgotten = (
        a if a.declared or a.kind != "nominal" else replace(a, values=()) for a in rest.attributes
    )
    return _rebuilt(rest, list(map(_stacked, forgotten, rest.columns)), (rest.target, rest.labels))


def _rebuilt(
    data: Dataset, parts: Sequence[tuple[Attribute, Column]], labels: tuple[Attribute, Column]
) -> Dataset:
    attributes, columns = tuple(a for a, _ in parts), tuple(column for _, column in parts)
    target, classes = labels
    return replace(
        data,
        attributes=attributes,
        columns=columns,
        size=len(classes),
        target=target,
        labels=classes,
        filled={},
    )


def _stacked(attribute: Attribute, *parts: Iterable[Value | None]) -> tuple[Attribute, Column]:
    """One column from several. New spellings of a value become the first one seen."""
    cells = list(chain(*parts))
    first: dict[str, Value] = {}
    meaning: dict[Value | None, Value | None] = {None: None}
    for cell in dict.fromkeys(cells):
        value = None if cell is None else attribute.read(cell, strict=True)
        meaning[cell] = first.setdefault(fold(value), value) if isinstance(value, str) else value
    if attribute.kind == "nominal":
        attribute = replace(
            attribute, values=tuple(dict.fromkeys((*attribute.values, *map(str, first.values()))))
        )
    return attribute, Column.of(attribute, map(meaning.__getitem__, cells))


def _common(one: Attribute, other: Attribute) -> Attribute:
    """A part with few distinct numbers reads them as names, so the other part's kind wins."""
    for loose, firm in ((other, one), (one, other)):
        if loose.kind == "nominal" and not loose.declared:
            numbers = all(firm.printed(value) is not None for value in loose.values)
            if firm.kind == "nominal" and not firm.declared:
                return replace(
                    one,
                    values=(
                        *one.values,
                        *(v for v in other.values if one.read(v) not in one.index),
                    ),
                )
            if numbers or not firm.numeric:
                return firm
    if one != other and not (
        one.kind == other.kind == "nominal" and {*one.values} == {*other.values}
    ):
        raise InputError(f"the two spaces disagree on what {one.name} is", _DECLARE)
    return one


def _both(one: Bias, other: Bias) -> Bias:
    if len({(bool(b.negation), b.sets, bool(b.missing)) for b in (one, other)}) > 1:
        raise InputError("the two spaces allow different kinds of condition", _DECLARE)
    return replace(
        one,
        forbidden=tuple(dict.fromkeys((*one.forbidden, *other.forbidden))),
        required=tuple(dict.fromkeys((*one.required, *other.required))),
        max_conditions=tightest(one.max_conditions, other.max_conditions),
    )
