"""A hypothesis, read from what it prints as."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyconcept.errors import InputError, Place, listing
from pyconcept.model.attribute import Attribute
from pyconcept.model.condition import Condition
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.text import Value, counted
from pyconcept.reading.language.grammar import parse_line, place_of, term
from pyconcept.reading.language.table_rules import read_value
from pyconcept.reading.source import blaming


def parse_hypothesis(text: str, attributes: Sequence[Attribute]) -> Hypothesis:
    """The hypothesis of `<sunny, ?, {a, b}, !=c, 4..6>`."""
    place = Place("<hypothesis>", text=text)
    cells = parse_line("rules", "hypothesis", place).children
    attributes = tuple(attributes)
    if len(cells) != len(attributes):
        raise InputError(
            f"the hypothesis has {counted(len(cells), 'constraint')}, not {len(attributes)}",
            f"Give one for each of: {listing(a.name for a in attributes)}.",
            place,
        )
    conditions: list[Condition] = []
    empty = False
    for attribute, cell in zip(attributes, cells, strict=True):
        found = _constraint(attribute, cell, place)
        empty |= found is None
        conditions += found or ()
    return Hypothesis(attributes, None if empty else tuple(conditions))


def _constraint(attribute: Attribute, cell: Any, place: Place) -> list[Condition] | None:
    """The conditions of one cell, or None when it accepts nothing."""
    tokens = cell.children[1:] if cell.data == "other" else cell.children
    if cell.data == "one":
        zero = tokens[0] == "0" and not attribute.numeric and "0" not in attribute.index
        if zero or (tokens[0] in ("∅", "Ø", "ø", "ϕ", "φ") and tokens[0] not in attribute.index):
            return None
        if tokens[0] == "?":
            return []
    values = []
    for token in tokens:
        with blaming(place_of(token, place)):
            values.append(read_value(attribute, term(token)))
    if cell.data != "one" and attribute.ordered == (cell.data in ("other", "one_of")):
        cause = f"{attribute.name} has {'an' if attribute.ordered else 'no'} order"
        mend = "Write a value or low..high." if attribute.ordered else "Write v, !=v or {a, b}."
        raise InputError(cause, mend, place_of(tokens[0], place))
    if attribute.ordered:
        low = None if cell.data == "at_most" else values[0]
        return _interval(attribute, low, None if cell.data == "at_least" else values[-1])
    if len(set(values)) > 1:
        return [Condition(attribute, "in", tuple(dict.fromkeys(values)))]
    return [Condition(attribute, "!=" if cell.data == "other" else "=", values[0])]


def _interval(
    attribute: Attribute, low: Value | None, high: Value | None
) -> list[Condition] | None:
    """The bounds, without one that lies at the end of a declared order or range."""
    least, most = {
        "order": (0, len(attribute.values) - 1),
        "range": (attribute.low, attribute.high),
    }.get(attribute.kind, (-float("inf"), float("inf")))
    start = least if low is None else attribute.rank(low) or 0
    end = most if high is None else attribute.rank(high) or 0
    if max(start, least) > min(end, most):
        return None
    lower = [Condition(attribute, ">=", low)] if start > least else []
    return lower + ([Condition(attribute, "<=", high)] if end < most else [])
