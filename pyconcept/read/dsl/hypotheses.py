"""A hypothesis, read from what it prints as."""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.core.text import Value, counted
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.dsl.statements import Constraint
from pyconcept.read.dsl.table_rules import placed_value
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import PRESENCE, Condition
from pyconcept.tables.hypothesis import Hypothesis


def parse_hypothesis(text: str, attributes: Sequence[Attribute]) -> Hypothesis:
    """The hypothesis of `<sunny, ?, {a, b}, !=c, 4..6>`."""
    from pyconcept.read.dsl.transformer import HYPOTHESIS, StatementBuilder

    cells = StatementBuilder(text.replace("\n", " ") + "\n", HYPOTHESIS).read("hypothesis")
    attributes = tuple(attributes)
    if len(cells) != len(attributes):
        raise InputError(
            f"the hypothesis has {counted(len(cells), 'constraint')}, not {len(attributes)}",
            f"Give one for each of: {listing(a.name for a in attributes)}.",
            Place(HYPOTHESIS, text=text),
        )
    conditions: list[Condition] = []
    empty = False
    for attribute, cell in zip(attributes, cells, strict=True):
        found = _constraint(attribute, cell)
        empty |= found is None
        conditions += found or ()
    return Hypothesis(attributes, None if empty else tuple(conditions))


def _constraint(attribute: Attribute, cell: Constraint) -> list[Condition] | None:
    """The conditions of one cell, or None when it accepts nothing."""
    op, words = cell
    if op == "=" and not words[0].quoted:
        mark = words[0].text
        nothing = mark in ("∅", "Ø", "ø", "ϕ", "φ") or (mark == "0" and not attribute.numeric)
        if nothing and mark not in attribute.index:
            return None
        if mark == "?":
            return []
        for test in (Condition(attribute, op) for op in PRESENCE):
            if mark.upper() == test.predicate() and mark not in attribute.index:
                return [test]
    values = [placed_value(attribute, word) for word in words]
    if op != "=" and attribute.ordered == (op in ("!=", "in")):
        cause = f"{attribute.name} has {'an' if attribute.ordered else 'no'} order"
        mend = "Write a value or low..high." if attribute.ordered else "Write v, !=v or {a, b}."
        raise InputError(cause, mend, words[0].place)
    if attribute.ordered:
        low = None if op == "<=" else values[0]
        return _interval(attribute, low, None if op == ">=" else values[-1])
    if len(set(values)) > 1:
        return [Condition(attribute, "in", tuple(dict.fromkeys(values)))]
    return [Condition(attribute, "!=" if op == "!=" else "=", values[0])]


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
    lower = [Condition(attribute, ">=", low)] if low is not None and start > least else []
    return lower + ([Condition(attribute, "<=", high)] if high is not None and end < most else [])
