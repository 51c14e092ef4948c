"""Refuse a bias or an extension that says something which could never apply to a table.

A misspelt value or an impossible requirement would otherwise be ignored in silence, or leave no
rule at all. `constraints.read_extension` runs these checks before any search.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import TYPE_CHECKING, get_args

from pyconcept.core.text import plain
from pyconcept.errors import InputError
from pyconcept.solver.facts import string
from pyconcept.tables.candidates.conditions import operators, pieces, scale_of
from pyconcept.tables.condition import UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.extension import Use
    from pyconcept.solver.name_check import Sort

# The predicates, with their arities, by which an extension speaks of a rule. See `vocabulary.lp`.
VOCABULARY = (("uses", 1), ("condition", 3), ("rank", 3), ("attribute", 1))


def check_bias(data: Dataset) -> None:
    """Raise `InputError` if a `forbid` or `require` statement can never apply.

    Only the declarations decide this, so adding or removing examples never changes the verdict.
    """
    bias = data.bias
    for verb, items in (("forbid", bias.forbidden), ("require", bias.required)):
        for item in items:
            if isinstance(item, Condition) and (fault := _fault(item, verb, data)):
                cause, suggestion = fault
                raise InputError(f"{verb} {item} can never apply: {cause}", suggestion)
    required = [p for item in bias.required if isinstance(item, Condition) for p in pieces(item)]
    for one, other in combinations(required, 2):
        is_interval = one.is_bound and other.is_bound and (one.op in UPPER) != (other.op in UPPER)
        if one.on == other.on and not is_interval:
            raise InputError(f"no rule holds both {one} and {other}", "Require only one of them.")


def _fault(item: Condition, verb: str, data: Dataset) -> tuple[str, str] | None:
    """Return why no rule can hold a condition, and a suggestion; or None if one can."""
    on = item.on
    if item.op == "!=" and on.kind != "nominal":
        suggestion = "Use a bound: <= or >=." if on.ordered else "Name a node with =."
        return f"no rule has != on {on.name}", suggestion
    if item.tests_presence and verb == "require" and data.bias.missing is False:
        return "missing is disallowed", "Allow missing, or drop this."
    if item.op == "!=" and verb == "require" and data.bias.negation is False and not data.bias.sets:
        return "negation is disallowed", "Allow negation, or drop this."
    if on.kind in ("order", "range") and item.is_bound and not scale_of(data, item).splits(item):
        return f"it does not split the values {on.domain()}", "Move the bound inside, or drop this."
    return None


def sorts_of(data: Dataset) -> Callable[[Use], dict[int, Sort]]:
    """Return a function that says what each argument of an atom in an extension may be.

    For `condition("Sky", Op, Value)`, those are the operators and the values of Sky.
    """
    from pyconcept.solver.name_check import INTEGER, Sort

    attributes = {string(attribute.name): attribute for attribute in data.attributes}

    def sorts(use: Use) -> dict[int, Sort]:
        if (use.name, len(use.arguments)) not in VOCABULARY:
            return {}
        name = Sort("an attribute", data.names)
        if len(use.arguments) == 1:
            return {0: name}
        op, value = Sort("an operator", get_args(Op)), Sort("a value")
        if attribute := attributes.get(use.arguments[0]):
            text = use.arguments[2 if use.name == "condition" else 1]
            # On a numeric attribute, any number will do if it is written as a rule prints it.
            allowed: list[str] | None = [] if text.startswith('"') else None
            if (number := attribute.printed(text.strip('"'))) is not None:
                allowed = [plain(number)]
            op = Sort(f"an operator on {attribute.name}", operators(attribute, data.bias))
            value = Sort(f"a value of {attribute.name}", attribute.values or allowed)
        if use.name == "condition":
            value = Sort("a value") if use.arguments[2] == '""' else value  # as in IS MISSING
            return {0: name, 1: op, 2: value}
        ordered = Sort("an ordered attribute", [a.name for a in data.attributes if a.ordered])
        return {0: ordered, 1: value, 2: INTEGER}

    return sorts
