"""Bias and extensions: what they are told about the conditions, and what they allow."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

from pyconcept.errors import InputError
from pyconcept.languages.table.choice import Choice
from pyconcept.languages.table.conditions import Scale
from pyconcept.model.attribute import Attribute
from pyconcept.model.condition import LOWER, UPPER, Condition, Op
from pyconcept.model.dataset import Dataset
from pyconcept.model.text import Value, plain, to_number
from pyconcept.solving.facts import facts, string

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension, Use

    Extend = str | os.PathLike[str] | Extension | None

VOCABULARY = (("uses", 1), ("condition", 3), ("rank", 3), ("attribute", 1))
MAX_WATCHED_POSITIONS = 20_000


def read_extension(extend: Extend, data: Dataset) -> Extension | None:
    """The user's constraints, checked: a misspelt name would otherwise just never match."""
    if extend is None:
        return None
    from pyconcept.solving.extension import Extension
    from pyconcept.solving.spelling import Sort, check_names

    attributes = {string(attribute.name): attribute for attribute in data.attributes}

    def sorts_of(use: Use) -> dict[int, Sort]:
        if (use.name, len(use.arguments)) not in VOCABULARY:
            return {}
        sorts = {0: Sort("an attribute", data.names)}
        if use.name == "condition":
            sorts[1] = Sort("an operator", get_args(Op))
        if (attribute := attributes.get(use.arguments[0])) and len(use.arguments) == 3:
            place = 2 if use.name == "condition" else 1
            number = to_number(use.arguments[place].strip('"'))
            known = attribute.values or ([] if number is None else [plain(number)])
            sorts[place] = Sort(f"a value of {attribute.name}", known)
        return sorts

    extension = Extension.of(extend, VOCABULARY)
    check_names(extension, sorts_of)
    return extension


def named_conditions(data: Dataset, extension: Extension | None) -> list[str | Condition]:
    """The attributes and bounds that a rule may have to hold, so they must be on offer."""
    items = [
        p
        for item in data.bias.required
        for p in ([item] if isinstance(item, str) else _pieces(item))
    ]
    attributes = {string(attribute.name): attribute for attribute in data.attributes}
    for use in extension.uses if extension else ():
        if use.arguments and (attribute := attributes.get(use.arguments[0])):
            items.append(attribute.name)
            op, value = (text.strip('"') for text in (*use.arguments[1:], "", "")[:2])
            number = to_number(value)
            if use.name == "condition" and op in LOWER + UPPER and attribute.numeric:
                items += [] if number is None else [Condition(attribute, cast(Op, op), number)]
    return items


def constrained(data: Dataset, extension: Extension | None) -> bool:
    """Whether anything is ruled out beyond whole attributes and long rules."""
    stated = any(isinstance(item, Condition) for item in data.bias.forbidden)
    return extension is not None or stated or bool(data.bias.required)


def watched_marks(scale: Scale, data: Dataset, extension: Extension | None) -> Sequence[int]:
    """The positions whose bounds a constraint could tell from their neighbours'."""
    name = string(scale.attribute.name)
    if extension and any(
        (use.name, len(use.arguments)) == ("condition", 3)
        and (use.arguments[0] == name or use.arguments[0][0] != '"')
        and use.arguments[2] != "_"
        for use in extension.uses
    ):
        if scale.last - scale.first >= MAX_WATCHED_POSITIONS:
            raise InputError(
                f"the extension looks at each bound on {scale.attribute.name}, and there are over "
                f"{MAX_WATCHED_POSITIONS:,}",
                "Name the attribute that each condition/3 is about, or round or narrow this one.",
            )
        return range(scale.first, scale.last + 1)
    items = (*data.bias.forbidden, *data.bias.required)
    stated = [c for c in items if isinstance(c, Condition) and c.attribute == scale.attribute.name]
    edges = [scale.edge(piece) for condition in stated for piece in _pieces(condition)]
    return [edge + step for edge in edges for step in (-1, 0, 1)]


def constraint_programs(data: Dataset, extension: Extension | None) -> list[str]:
    return ["vocabulary", "bias"] if constrained(data, extension) else []


def constraint_facts(choices: Sequence[Choice], data: Dataset, extension: Extension | None) -> str:
    """The facts for `vocabulary.lp` and `bias.lp`."""
    if not constrained(data, extension):
        return ""
    states = [(k, *s) for k, c in enumerate(choices) if not c.part for s in _spellings(c.condition)]
    parts = [(k, c.condition) for k, c in enumerate(choices) if c.part]
    with_sets = dict.fromkeys(condition.on for _, condition in parts)
    return (
        facts("attribute", ((string(name),) for name in data.names))
        + facts("states", states)
        + facts("drops", ((k, string(c.attribute), string(str(c.value))) for k, c in parts))
        + facts("value", ((string(a.name), string(v)) for a in with_sets for v in a.values))
        + (facts("rank", _ranks(choices, data, extension)) if extension else "")
        + _bias_facts(choices, data)
    )


def _spellings(condition: Condition) -> list[tuple[str, str, str]]:
    name, op = string(condition.attribute), string(condition.op)
    return [(name, op, string(plain(value))) for value in condition.values]


def _ranks(
    choices: Sequence[Choice], data: Dataset, extension: Extension
) -> Iterator[tuple[str, str, int]]:
    """Ranks for the bounds on offer, and for each number that the extension spells."""
    if not any(use.name == "rank" for use in extension.uses):
        return
    spelled = {n for text in extension.text.split('"') if (n := to_number(text)) is not None}
    bounds: dict[Attribute, set[Value]] = {a: set() for a in data.attributes if a.ordered}
    for choice in choices:
        bounds.get(choice.condition.on, set()).update(choice.condition.values)
    for attribute, offered in bounds.items():
        values = attribute.values or sorted(offered.union(spelled))
        for rank, value in enumerate(values):
            yield string(attribute.name), string(plain(value)), rank


def _pieces(condition: Condition) -> list[Condition]:
    if condition.on.ordered and condition.op == "=":
        return [replace(condition, op=">="), replace(condition, op="<=")]
    return [] if condition.on.ordered and condition.op not in LOWER + UPPER else [condition]


def _bias_facts(choices: Sequence[Choice], data: Dataset) -> str:
    items = (*data.bias.forbidden, *data.bias.required)
    text = facts("forbidden", range(len(data.bias.forbidden)))
    text += facts("required", range(len(data.bias.forbidden), len(items)))
    for k, item in enumerate(items):
        if isinstance(item, str):
            text += facts("names", [(k, string(item))])
            continue
        for n, alike in enumerate(_alike(item, choices, data)):
            text += facts("piece", [(k, n)])
            text += facts("spells", ((k, n, *s) for c in alike for s in _spellings(c)))
    return text


def _alike(item: Condition, choices: Sequence[Choice], data: Dataset) -> Iterator[list[Condition]]:
    """For each piece of a stated condition, the conditions on offer that make the same cut."""
    if not item.on.ordered:
        yield [item]
        return
    index = data.names.index(item.attribute)
    scale = Scale(data, index)
    offered = [c.condition for c in choices if c.condition.attribute == item.attribute]
    for piece in _pieces(item):
        side, end = (LOWER, scale.first) if piece.op in LOWER else (UPPER, scale.last)
        edge = scale.edge(piece)
        if item.op != "=" or edge != end:  # at the end of a scale, one bound says it all
            yield [c for c in offered if c.op in side and scale.edge(c) == edge]
