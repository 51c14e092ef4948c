"""The constraints on a table's conjunctions: the bias, and a user's extension in ASP.

clingo knows conditions only by number. A constraint speaks of attributes, operators and values
(`uses("Sky")`, `forbid Age <= 30`), so this module writes the facts that connect the two, for
`vocabulary.lp` and `bias.lp`. It also tells the searches which conditions the constraints name or
can tell apart, since those must not be skipped or merged.

For example, take the extension `:- uses("Sky"), uses("Wind").` If choice 3 is `Sky = sunny`, this
module writes `states(3, "Sky", "=", "sunny")`. From that, `vocabulary.lp` derives `uses("Sky")` for
each rule that has choice 3.

`extension.uses` lists the atoms that the extension's text mentions, with their arguments as
written: a quoted string, a variable or `_`. The atom `condition/3` has an attribute, an operator
and a value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, cast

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

MAX_WATCHED_POSITIONS = 20_000  # values of a column, if clingo must be given each of its bounds


def read_extension(extend: Extend, data: Dataset) -> Extension | None:
    """Return the user's extension, after checking that it and the bias can apply to the data."""
    check_bias(data)
    if extend is None:
        return None
    from pyconcept.solver.extension import Extension
    from pyconcept.solver.name_check import check_names

    extension = Extension.of(extend, VOCABULARY)
    check_names(extension, sorts_of(data))
    return extension


def named_conditions(data: Dataset, extension: Extension | None) -> list[str | Condition]:
    """Return the attributes and conditions that a rule may be required to have."""
    items: list[str | Condition] = []
    if extension:
        first_arguments = {use.arguments[0] for use in extension.uses if use.arguments}
        items += [name for name in data.names if string(name) in first_arguments]
    for item in data.bias.required:
        items += [item] if isinstance(item, str) else pieces(item)
    return [*items, *_named_bounds(data, extension)]


def _condition_atoms(extension: Extension | None) -> list[Sequence[str]]:
    """Return the arguments of each `condition(Attribute, Operator, Value)` in an extension."""
    uses = extension.uses if extension else ()
    return [use.arguments for use in uses if use.name == "condition" and len(use.arguments) == 3]


def _named_bounds(data: Dataset, extension: Extension | None) -> Iterator[Condition]:
    """Yield the bounds on numbers that the extension writes out in full."""
    if extension is None:
        return
    numeric = {string(a.name): a for a in data.attributes if a.numeric}
    for arguments in _condition_atoms(extension):
        if attribute := numeric.get(arguments[0]):
            _, op, value = (text.strip('"') for text in arguments)
            if op in LOWER + UPPER and (threshold := attribute.printed(value)) is not None:
                yield Condition(attribute, cast(Op, op), threshold)


def constrained(data: Dataset, extension: Extension | None) -> bool:
    """Return whether anything is ruled out, besides whole attributes and long rules."""
    stated = any(isinstance(item, Condition) for item in data.bias.forbidden)
    return extension is not None or stated or bool(data.bias.required)


def reads_thresholds(extension: Extension | None, attribute: Attribute) -> bool:
    """Return whether an extension may look at the threshold of a bound on an attribute."""
    return any(
        value != "_" and (name == string(attribute.name) or not name.startswith('"'))
        for name, _, value in _condition_atoms(extension)
    )


def watched_marks(scale: Scale, data: Dataset, extension: Extension | None) -> Sequence[int]:
    """Return the positions whose bounds a constraint could tell from their neighbours'."""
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
    """Return the programs that apply the constraints, if any are needed.

    They are always loaded if some program is edited, since the edit may use the vocabulary.
    """
    return ["vocabulary", "bias"] if constrained(data, extension) or strategy.edited else []


def constraint_facts(
    choices: Sequence[Choice],
    data: Dataset,
    extension: Extension | None,
    strategy: Strategy = SHIPPED,
    asked: Sequence[str | Condition] = (),
) -> str:
    """Return the facts for `vocabulary.lp` and `bias.lp`.

    `asked` are more items, neither forbidden nor required, whose presence a query tests.
    """
    if not asked and not constraint_programs(data, extension, strategy):
        return ""
    parts = [(k, c.condition) for k, c in enumerate(choices) if c.part]
    with_sets = dict.fromkeys(condition.on for _, condition in parts)
    return (
        facts("attribute", ((string(name),) for name in data.names))
        + facts("states", _states(choices, data, extension))
        + facts("drops", ((k, string(c.attribute), string(str(c.value))) for k, c in parts))
        + facts("value", ((string(a.name), string(v)) for a in with_sets for v in a.values))
        + (facts("rank", _ranks(choices, data, extension)) if extension else "")
        + _bias_facts(choices, data, asked)
    )


class _BiasStatement(NamedTuple):
    """A fact `states/4`: one way in which a constraint can refer to a choice."""

    choice: int
    attribute: str
    op: str
    value: str


def _states(
    choices: Sequence[Choice], data: Dataset, extension: Extension | None
) -> Iterator[_BiasStatement]:
    """Yield each choice as it prints, and in any equivalent form that the extension uses.

    If no value lies between 30 and 31, then `Age <= 30` and `Age < 31` cover the same rows. A
    constraint that names either must apply to that choice.
    """
    stated = [(k, choice.condition) for k, choice in enumerate(choices) if not choice.part]
    named_bounds = dict.fromkeys(_named_bounds(data, extension))
    for named in named_bounds:
        if named.on.has_cuts:
            stated += [(k, named) for k in equivalents(data, named, choices)]
    written = _written_operators(extension)
    for number, condition in stated:
        name = string(condition.attribute)
        ops = [string(condition.op)]
        if extension and condition.on.has_cuts and condition.is_bound:
            # If 5 occurs in the data, `> 5` must not answer to the extension's `>= 5`.
            same_side = [
                string(op)
                for op in cast("tuple[Op, Op]", UPPER if condition.op in UPPER else LOWER)
                if op == condition.op or replace(condition, op=op) not in named_bounds
            ]
            # Use the operators that the extension puts on this attribute. The bound's own one is
            # added if there is none, or if the extension mentions it somewhere.
            asked = [op for op in same_side if {(name, op), (None, op)} & written]
            ops = asked + [op for op in ops if not asked or op in extension.text]
        for op, value in product(ops, condition.values or [""]):
            yield _BiasStatement(number, name, op, string(plain(value)))


def _written_operators(extension: Extension | None) -> set[tuple[str | None, str]]:
    """Return the attribute and operator of each `condition/3`. A variable attribute is None."""
    atoms = _condition_atoms(extension)
    return {(name if name.startswith('"') else None, op) for name, op, _ in atoms}


def _ranks(
    choices: Sequence[Choice], data: Dataset, extension: Extension
) -> Iterator[tuple[str, str, int]]:
    """Yield the facts `rank/3`, by which an extension compares values: attribute, value and rank.

    For numbers, they rank the thresholds of the choices, and each number that the extension quotes.
    """
    if not any(use.name == "rank" for use in extension.uses):
        return
    texts = extension.text.split('"')
    bounds: dict[Attribute, set[Value]] = {a: set() for a in data.attributes if a.ordered}
    for choice in choices:
        bounds.get(choice.condition.on, set()).update(choice.condition.values)
    for attribute, offered in bounds.items():
        quoted = (number for number in map(attribute.printed, texts) if number is not None)
        values = attribute.values or sorted(offered.union(quoted))
        for rank, value in enumerate(values):
            yield string(attribute.name), string(plain(value)), rank


def _bias_facts(choices: Sequence[Choice], data: Dataset, asked: Sequence[str | Condition]) -> str:
    """Return the facts for `bias.lp`: each numbered statement, and the choices that it means."""
    items = (*data.bias.forbidden, *data.bias.required)
    text = facts("forbidden", range(len(data.bias.forbidden)))
    text += facts("required", range(len(data.bias.forbidden), len(items)))
    for k, item in enumerate((*items, *asked)):
        if isinstance(item, str):
            text += facts("names", [(k, string(item))])
            continue
        for n, piece in enumerate(_needed_pieces(item, data)):
            text += facts("piece", [(k, n)])
            meant = list(equivalents(data, piece, choices))
            if k < len(items) and item in data.bias.required and piece.is_bound:
                # Of the bounds that cover the same rows, a required one stands only for itself.
                exact = [c for c in meant if tightness(choices[c].condition) == tightness(piece)]
                meant = exact or meant
            text += facts("means", ((k, n, c) for c in meant))
        if data.bias.sets and is_negatable(item.on):
            kept = filter(item.accepts, item.on.values)
            text += facts("keeps", ((k, string(item.attribute), string(value)) for value in kept))
    return text


def _needed_pieces(item: Condition, data: Dataset) -> list[Condition]:
    """Return the bounds that make up a stated condition. At a scale's end, `X = 5` needs one."""
    both = pieces(item)
    if len(both) == 1:
        return both
    scale = scale_of(data, item)
    return [p for p in both if scale.splits(p) or not p.accepts(scale.value(scale.first))]
