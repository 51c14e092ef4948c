"""Bias and extensions: what they are told about the conditions, and what they allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, cast

from pyconcept.core.text import Value, plain
from pyconcept.errors import InputError
from pyconcept.solver.facts import facts, string
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.candidates.conditions import (
    Scale,
    bounds_on,
    equivalents,
    is_negatable,
    pieces,
    scale_of,
)
from pyconcept.tables.candidates.refusals import VOCABULARY, check_bias, sorts_of
from pyconcept.tables.condition import LOWER, UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import tightness

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

MAX_WATCHED_POSITIONS = 20_000


def read_extension(extend: Extend, data: Dataset) -> Extension | None:
    """The user's extension, once it and the bias are known to say something that can apply."""
    check_bias(data)
    if extend is None:
        return None
    from pyconcept.solver.extension import Extension
    from pyconcept.solver.name_check import check_names

    extension = Extension.of(extend, VOCABULARY)
    check_names(extension, sorts_of(data))
    return extension


def named_conditions(data: Dataset, extension: Extension | None) -> list[str | Condition]:
    """The attributes and conditions that a rule may have to hold, so they must be on offer."""
    firsts = {use.arguments[0] for use in extension.uses if use.arguments} if extension else ()
    items: list[str | Condition] = (
        [name for name in data.names if string(name) in firsts] if firsts else []
    )
    for item in data.bias.required:
        items += [item] if isinstance(item, str) else pieces(item)
    return [*items, *_named_bounds(data, extension)]


def _named_bounds(data: Dataset, extension: Extension | None) -> Iterator[Condition]:
    """The bounds on numbers that the extension spells out."""
    if extension is None:
        return
    numeric = {string(a.name): a for a in data.attributes if a.numeric}
    for use in extension.uses:
        if (use.name, len(use.arguments)) == ("condition", 3) and use.arguments[0] in numeric:
            _, op, value = (text.strip('"') for text in use.arguments)
            attribute = numeric[use.arguments[0]]
            if op in LOWER + UPPER and (cut := attribute.printed(value)) is not None:
                yield Condition(attribute, cast(Op, op), cut)


def constrained(data: Dataset, extension: Extension | None) -> bool:
    """Whether anything is ruled out beyond whole attributes and long rules."""
    stated = any(isinstance(item, Condition) for item in data.bias.forbidden)
    return extension is not None or stated or bool(data.bias.required)


def reads_thresholds(extension: Extension | None, attribute: Attribute) -> bool:
    """Return whether an extension may look at the threshold of a bound on an attribute."""
    uses = extension.uses if extension else ()
    conditions = (u.arguments for u in uses if (u.name, len(u.arguments)) == ("condition", 3))
    return any(
        value != "_" and (name == string(attribute.name) or not name.startswith('"'))
        for name, _, value in conditions
    )


def watched_marks(scale: Scale, data: Dataset, extension: Extension | None) -> Sequence[int]:
    """The positions whose bounds a constraint could tell from their neighbours'."""
    if reads_thresholds(extension, scale.attribute):
        values = scale.last - scale.first + 1 if scale.is_range else len(scale.column.values)
        if values > MAX_WATCHED_POSITIONS:
            raise InputError(
                f"the extension looks at each bound on {scale.attribute.name}, and there are over "
                f"{MAX_WATCHED_POSITIONS:,}",
                "Name the attribute that each condition/3 is about, or round or narrow this one.",
            )
        return range(scale.first, scale.last + 1)
    items = (*data.bias.forbidden, *data.bias.required)
    edges = map(scale.edge, bounds_on(scale.attribute, items))
    return [edge + step for edge in edges for step in (-1, 0, 1)]


def constraint_programs(
    data: Dataset, extension: Extension | None, strategy: Strategy = SHIPPED
) -> list[str]:
    """Edited programs always get the vocabulary, since any of them may use it."""
    return ["vocabulary", "bias"] if constrained(data, extension) or not strategy.is_shipped else []


def constraint_facts(
    choices: Sequence[Choice],
    data: Dataset,
    extension: Extension | None,
    strategy: Strategy = SHIPPED,
) -> str:
    """The facts for `vocabulary.lp` and `bias.lp`."""
    if not constraint_programs(data, extension, strategy):
        return ""
    parts = [(k, c.condition) for k, c in enumerate(choices) if c.part]
    with_sets = dict.fromkeys(condition.on for _, condition in parts)
    return (
        facts("attribute", ((string(name),) for name in data.names))
        + facts("states", _states(choices, data, extension))
        + facts("drops", ((k, string(c.attribute), string(str(c.value))) for k, c in parts))
        + facts("value", ((string(a.name), string(v)) for a in with_sets for v in a.values))
        + (facts("rank", _ranks(choices, data, extension)) if extension else "")
        + _bias_facts(choices, data)
    )


def _states(
    choices: Sequence[Choice], data: Dataset, extension: Extension | None
) -> Iterator[tuple[int, str, str, str]]:
    """Each condition as it prints. A cut on a number also answers to the extension's spelling."""
    uses = [u.arguments for u in extension.uses if u.name == "condition"] if extension else []
    written = {(use[0] if use[0][0] == '"' else None, use[1]) for use in uses if len(use) == 3}
    stated = [(k, choice.condition) for k, choice in enumerate(choices) if not choice.part]
    named_bounds = dict.fromkeys(_named_bounds(data, extension))
    for named in named_bounds:
        if named.on.has_cuts:
            stated += [(k, named) for k in equivalents(data, named, choices)]
    for number, condition in stated:
        name, ops = string(condition.attribute), [string(condition.op)]
        if extension and condition.on.has_cuts and condition.is_bound:
            # If 5 occurs in the data, `> 5` must not answer to the extension's `>= 5`.
            side = [
                string(op)
                for op in cast("tuple[Op, Op]", UPPER if condition.op in UPPER else LOWER)
                if op == condition.op or replace(condition, op=op) not in named_bounds
            ]
            asked = [op for op in side if {(name, op), (None, op)} & written]
            ops = asked + [op for op in ops if not asked or op in extension.text]
        for op, value in product(ops, condition.values or [""]):
            yield number, name, op, string(plain(value))


def _ranks(
    choices: Sequence[Choice], data: Dataset, extension: Extension
) -> Iterator[tuple[str, str, int]]:
    """Ranks for the bounds on offer, and for each number that the extension spells."""
    if not any(use.name == "rank" for use in extension.uses):
        return
    texts = extension.text.split('"')
    bounds: dict[Attribute, set[Value]] = {a: set() for a in data.attributes if a.ordered}
    for choice in choices:
        bounds.get(choice.condition.on, set()).update(choice.condition.values)
    for attribute, offered in bounds.items():
        spelled = (cut for cut in map(attribute.printed, texts) if cut is not None)
        values = attribute.values or sorted(offered.union(spelled))
        for rank, value in enumerate(values):
            yield string(attribute.name), string(plain(value)), rank


def _bias_facts(choices: Sequence[Choice], data: Dataset) -> str:
    items = (*data.bias.forbidden, *data.bias.required)
    text = facts("forbidden", range(len(data.bias.forbidden)))
    text += facts("required", range(len(data.bias.forbidden), len(items)))
    for k, item in enumerate(items):
        if isinstance(item, str):
            text += facts("names", [(k, string(item))])
            continue
        for n, piece in enumerate(_telling_pieces(item, data)):
            text += facts("piece", [(k, n)])
            meant = list(equivalents(data, piece, choices))
            if item in data.bias.required and piece.is_bound:
                # Of the bounds that make one cut, a required one stands only for itself.
                exact = [c for c in meant if tightness(choices[c].condition) == tightness(piece)]
                meant = exact or meant
            text += facts("means", ((k, n, c) for c in meant))
        if data.bias.sets and is_negatable(item.on):
            kept = filter(item.accepts, item.on.values)
            text += facts("keeps", ((k, string(item.attribute), string(value)) for value in kept))
    return text


def _telling_pieces(item: Condition, data: Dataset) -> list[Condition]:
    """At the end of a scale, one bound of `X = 5` says it all."""
    both = pieces(item)
    if len(both) == 1:
        return both
    scale = scale_of(data, item)
    return [p for p in both if scale.makes_cut(p) or not p.accepts(scale.value(scale.first))]
