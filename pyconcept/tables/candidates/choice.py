"""A condition on offer, and the facts that describe a set of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from pyconcept.core.row_sets import members
from pyconcept.core.text import Value
from pyconcept.solver.facts import facts, string
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Condition


class Choice(NamedTuple):
    """A condition that a hypothesis may choose."""

    condition: Condition
    slot: int  # twice the attribute's position, plus one for an upper bound
    part: bool = False  # it drops one value from a set; a slot's parts join into one condition
    span: tuple[int, int] = (0, 0)  # a bound stands for those at these positions of its scale

    @property
    def column(self) -> int:
        return self.slot // 2

    @property
    def blocked(self) -> int | None:
        """The slot that it keeps empty: on an ordered attribute, only bounds go in pairs."""
        return self.slot + 1 if self.condition.on.ordered and not self.condition.is_bound else None

    def accepts(self, value: Value | None) -> bool:
        unseen = self.part and value not in self.condition.on.index
        return not unseen and self.condition.accepts(value)


def join(choices: Iterable[Choice]) -> tuple[Condition, ...]:
    """The conditions that some choices, in slot order, print as."""
    conditions = []
    for _, group in groupby(choices, lambda choice: choice.slot):
        one, *others = group
        if not one.part:
            conditions += [choice.condition for choice in (one, *others)]
            continue
        attribute, dropped = one.condition.on, {c.condition.value for c in (one, *others)}
        conditions.append(value_set(attribute, [v for v in attribute.values if v not in dropped]))
    return tuple(conditions)


def value_set(attribute: Attribute, values: Sequence[Value]) -> Condition:
    """The condition that lets in just these values."""
    if len(values) == 1:
        return Condition(attribute, "=", values[0])
    return Condition(attribute, "in", tuple(values))


class Menu:
    """Numbered choices, with how they imply and exclude each other."""

    def __init__(self) -> None:
        self.choices: list[Choice] = []
        self.weaker: list[list[int]] = []  # for each choice, those that it implies directly
        self.clashes: list[list[int]] = []

    def add(self, choice: Choice) -> int:
        self.choices.append(choice)
        self.weaker.append([])
        return len(self.choices) - 1

    def facts(self, max_conditions: int | None = None) -> str:
        """The facts for `hypothesis.lp`."""
        numbered = list(enumerate(self.choices))
        limit = [] if max_conditions is None else [min(max_conditions, len(numbered))]
        return (
            facts("choice", ((k, choice.slot) for k, choice in numbered))
            + facts("part", (k for k, choice in numbered if choice.part))
            + facts("blocks", ((k, c.blocked) for k, c in numbered if c.blocked is not None))
            + facts("implies", ((k, w) for k, weaker in enumerate(self.weaker) for w in weaker))
            + facts("clash", ((n, k) for n, clash in enumerate(self.clashes) for k in clash))
            + facts("max_conditions", limit)
        )

    def legend(self) -> str:
        """The facts for `legend.lp`."""
        return facts("label", ((k, string(str(c.condition))) for k, c in enumerate(self.choices)))

    def weakest(self, failed: Iterable[int]) -> tuple[int, ...]:
        """Of the choices that a value fails, those that imply no other."""
        among = set(failed)
        return tuple(k for k in sorted(among) if among.isdisjoint(self.weaker[k]))

    def cells(self, signatures: Iterable[int]) -> list[list[tuple[int, ...]]]:
        """The cells of examples given as signatures, where bit k says that choice k is met."""
        masks: dict[int, int] = {}
        for k, choice in enumerate(self.choices):
            masks[choice.column] = masks.get(choice.column, 0) | 1 << k
        known: dict[int, tuple[int, ...]] = {}
        return [
            [
                known.get(failed) or known.setdefault(failed, self.weakest(members(failed)))
                for mask in masks.values()
                if (failed := mask & ~signature)
            ]
            for signature in signatures
        ]


def coverage_facts(examples: Sequence[Iterable[tuple[int, ...]]]) -> str:
    """The facts for `coverage.lp`. A cell is given as the weakest choices that it fails."""
    cells: dict[tuple[int, ...], int] = {}
    has = [
        f"has({example},{cells.setdefault(cell, len(cells))}).\n"
        for example, row in enumerate(examples)
        for cell in row
        if cell
    ]
    return (
        facts("example", range(len(examples)))
        + "".join(has)
        + facts("fails", ((number, k) for cell, number in cells.items() for k in cell))
    )
