"""Reading a hypothesis from the text that it prints as, such as `<sunny, ?, {a, b}, !=c, 4..6>`.

The grammar's rule `hypothesis` splits the text into cells. This module turns each cell into
conditions on its attribute, and puts them in the normal form that a version space uses.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pyconcept.core.text import counted
from pyconcept.errors import InputError, Place, listing
from pyconcept.read.dsl.statements import Constraint
from pyconcept.read.dsl.table_rules import placed_value
from pyconcept.read.dsl.transformer import HYPOTHESIS, StatementBuilder
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import LOWER, PRESENCE, Condition
from pyconcept.tables.hypothesis import Hypothesis, Interval, tightness, usual_form

_EMPTY_MARKS = ("∅", "Ø", "ø", "ϕ", "φ")


def parse_hypothesis(text: str, attributes: Sequence[Attribute]) -> Hypothesis:
    """Return the hypothesis that a text spells, with one cell for each attribute."""
    return _hypothesis(_parsed(text, "hypothesis"), text, attributes)


def parse_terms(text: str, attributes: Sequence[Attribute]) -> list[Hypothesis]:
    """Return the terms of a rule set that is written as hypotheses with OR between them."""
    return [_hypothesis(cells, text, attributes) for cells in _parsed(text, "rule_set")]


def _parsed(text: str, start: str) -> Any:
    return StatementBuilder(text.replace("\n", " ") + "\n", HYPOTHESIS).read(start)


def _hypothesis(
    cells: Sequence[Constraint], text: str, attributes: Sequence[Attribute]
) -> Hypothesis:
    if len(cells) != len(attributes):
        raise InputError(
            f"the hypothesis has {counted(len(cells), 'constraint')}, not {len(attributes)}",
            f"Give one for each of: {listing(a.name for a in attributes)}.",
            Place(HYPOTHESIS, text=text),
        )
    constraints = list(map(_conditions_of, attributes, cells))
    if None in constraints:
        return Hypothesis(tuple(attributes), None)
    return normal_form([c for own in constraints for c in own or ()], attributes)


def _conditions_of(attribute: Attribute, cell: Constraint) -> list[Condition] | None:
    """Return the conditions of one cell, or None if it is the mark for "no value"."""
    op, word = cell.parts[0]
    if op == "=" and not word.quoted:
        mark, is_value = word.text, word.text in attribute.index
        if mark == "?":
            return []
        if not is_value and (mark in _EMPTY_MARKS or (mark == "0" and not attribute.numeric)):
            return None
        for test in (Condition(attribute, presence) for presence in PRESENCE):
            # A value that is spelled like the test prints in quotes, so capitals mean the test.
            if (mark if is_value else mark.upper()) == test.predicate():
                return [test]
    conditions = [Condition(attribute, op, placed_value(attribute, w)) for op, w in cell.parts]
    if op == "in":
        conditions = [Condition(attribute, op, tuple(c.values[0] for c in conditions))]
    check_operator(conditions[0], word.place)
    return conditions


def check_operator(condition: Condition, place: Place | None = None) -> None:
    """Refuse a bound on an unordered attribute, and `!=` or a set on an ordered one."""
    attribute = condition.on
    if attribute.ordered and condition.op in ("!=", "in"):
        raise InputError(f"{attribute.name} has an order", "Write a value or low..high.", place)
    if not attribute.ordered and condition.is_bound:
        raise InputError(f"{attribute.name} has no order", "Write v, !=v or {a, b}.", place)


def normal_form(conditions: Iterable[Condition], attributes: Sequence[Attribute]) -> Hypothesis:
    """Return the hypothesis that means the same as some conditions on these attributes.

    Redundant conditions are dropped, and contradictory ones give the empty hypothesis.
    """
    stated = Hypothesis(tuple(attributes), tuple(dict.fromkeys(conditions)))
    kept: list[Condition] = []
    for own in stated.constraints().values():
        if (constraint := _simplified(own)) is None:
            return Hypothesis(stated.attributes, None)
        kept += constraint
    return Hypothesis(stated.attributes, tuple(kept))


def _simplified(conditions: list[Condition]) -> list[Condition] | None:
    """Return one attribute's conditions in normal form, or None if no value meets them all."""
    if any(condition.op == "missing" for condition in conditions):
        return conditions if len(conditions) == 1 else None
    attribute = conditions[0].on
    on_values = [condition for condition in conditions if condition.op != "known"]
    if not on_values:
        return conditions
    if attribute.ordered:
        return _interval(attribute, on_values)
    named = dict.fromkeys(v for c in on_values if c.op != "!=" for v in c.values)
    if not named:
        return on_values
    values = tuple(value for value in named if all(c.accepts(value) for c in on_values))
    if len(values) > 1:
        return [Condition(attribute, "in", values)]
    return [Condition(attribute, "=", values[0])] if values else None


def _interval(attribute: Attribute, conditions: list[Condition]) -> list[Condition] | None:
    """Return the tightest bound on each side, or None if no value lies between them."""
    bounds = [condition for condition in conditions if condition.is_bound]
    for equality in (condition for condition in conditions if condition.op == "="):
        bounds += [replace(equality, op=">="), replace(equality, op="<=")]
    if attribute.has_cuts:
        interval = Interval.of(bounds)
        return None if interval.is_empty else [usual_form(bound) for bound in interval if bound]
    # An order or a range has ends, at which a bound is no bound, and its bounds are inclusive.
    values = attribute.values
    least, most = (0, len(values) - 1) if values else (attribute.low, attribute.high)
    start = max([least, *(int(tightness(b)[0]) for b in bounds if b.op in LOWER)])
    end = min([most, *(-int(tightness(b)[0]) for b in bounds if b.op not in LOWER)])
    if start > end:
        return None
    lower = Condition(attribute, ">=", values[start] if values else start)
    upper = Condition(attribute, "<=", values[end] if values else end)
    return ([lower] if start > least else []) + ([upper] if end < most else [])
