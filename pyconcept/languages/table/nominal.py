"""Conditions on unordered attributes: equality, taxonomy nodes, `!=` and value sets."""

from __future__ import annotations

from collections.abc import Iterable

from pyconcept.errors import InputError
from pyconcept.languages.table.choice import Choice, Menu
from pyconcept.model.attribute import Attribute
from pyconcept.model.bias import Bias
from pyconcept.model.condition import Condition

MAX_NEGATED_VALUES = 1000


def nominal_choices(attribute: Attribute, column: int, bias: Bias) -> list[Choice]:
    """Each constraint once. With sets, `=` and `!=` are sets like any other."""
    equalities = equality_choices(attribute, column, attribute.values)
    if attribute.kind == "taxonomy" or len(equalities) < 3 or not (bias.sets or bias.negation):
        return equalities
    if len(equalities) > MAX_NEGATED_VALUES:
        raise InputError(
            f"{attribute.name} has {len(equalities):,} values, and != and sets take at most "
            f"{MAX_NEGATED_VALUES:,}",
            "Leave the column out with --ignore, or do not allow negation and sets.",
        )
    others = [
        Choice(Condition(attribute, "!=", v), 2 * column, bias.sets) for v in attribute.values
    ]
    return others if bias.sets else equalities + others


def equality_choices(attribute: Attribute, column: int, values: Iterable[str]) -> list[Choice]:
    return [Choice(Condition(attribute, "=", value), 2 * column) for value in values]


def count_constraints(attribute: Attribute, bias: Bias) -> int:
    """How many constraints the attribute has, `?` included."""
    if not (bias.sets or bias.negation):
        return len(attribute.values) + 1
    choices = nominal_choices(attribute, 0, bias)
    return (1 << len(choices)) - 1 if choices and choices[0].part else len(choices) + 1


def add_nominal(menu: Menu, choices: Iterable[Choice]) -> range:
    """Add some of one attribute's choices to a menu, with what they imply."""
    start = len(menu.choices)
    numbers = {(c.condition.op, c.condition.value): menu.add(c) for c in choices}
    added = range(start, len(menu.choices))
    unequal = [k for (op, _), k in numbers.items() if op == "!="]
    parts = [k for k in unequal if menu.choices[k].part]
    for (op, value), k in numbers.items():
        if op == "=":
            above = (
                numbers.get(("=", v)) for v in menu.choices[k].condition.on.lineage(str(value))
            )
            menu.weaker[k] += [node for node in above if node is not None][1:2]
            menu.weaker[k] += [u for u in unequal if menu.choices[u].condition.value != value]
    if parts and len(parts) == len(menu.choices[start].condition.on.values):
        menu.clashes.append(parts)
    return added
