"""Conditions as clingo sees them: numbered choices, and the facts that describe them.

clingo is never told about attributes or values. A `Menu` gives it numbered conditions, the slot
that each one fills, and which imply or exclude each other (for `hypothesis.lp`). `coverage_facts`
says which conditions each example fails (for `coverage.lp`). So those two programs serve every kind
of condition, in version spaces and in rules.

A rule has at most one choice in each *slot*. A column has one slot, and an ordered column has a
second for its upper bound. A set such as `Colour IN {red, blue}` is made of *parts*, such as
`Colour != green`, which may share a slot.

For example, a menu with choice 0, `Age >= 30`, and choice 1, `Age >= 40`, has `implies(1, 0)`. An
example with Age 25 fails both. Only `fails(_, 0)` is written, and clingo derives the other.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from pyconcept.core.row_sets import members
from pyconcept.core.text import Value
from pyconcept.solver.facts import facts, string
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Condition


class Choice(NamedTuple):
    """A condition that a hypothesis or a rule may choose."""

    condition: Condition
    slot: int  # twice the attribute's position, plus one for an upper bound
    part: bool = False  # it drops one value from a set; a slot's parts join into one condition
    span: tuple[int, int] = (0, 0)  # a bound stands for those at these positions of its scale

    @property
    def column(self) -> int:
        """The position of its attribute."""
        return self.slot // 2

    @property
    def blocked(self) -> int | None:
        """A slot that must stay empty: `IS KNOWN` on an ordered attribute bars an upper bound."""
        return self.slot + 1 if self.condition.on.ordered and not self.condition.is_bound else None

    def accepts(self, value: Value | None) -> bool:
        """Return whether a value meets the choice. A set never lets in a value that is new."""
        unseen = self.part and value not in self.condition.on.index
        return not unseen and self.condition.accepts(value)


def join(choices: Iterable[Choice]) -> tuple[Condition, ...]:
    """Return some choices, given in slot order, as conditions. The parts of a set become one."""
    conditions = []
    for _, group in groupby(choices, lambda choice: choice.slot):
        one, *others = group
        if not one.part:
            conditions += [choice.condition for choice in (one, *others)]
            continue
        attribute = one.condition.on
        dropped = {c.condition.value for c in (one, *others)}
        conditions.append(value_set(attribute, [v for v in attribute.values if v not in dropped]))
    return tuple(conditions)


def value_set(attribute: Attribute, values: Sequence[Value]) -> Condition:
    """Return the condition that lets in just these values."""
    if len(values) == 1:
        return Condition(attribute, "=", values[0])
    return Condition(attribute, "in", tuple(values))


class Menu:
    """Numbered choices, with how they imply and exclude each other."""

    def __init__(self) -> None:
        self.choices: list[Choice] = []
        self.weaker: list[list[int]] = []  # for each choice, those that it implies directly
        self.clashes: list[list[int]] = []  # groups of choices that no value meets together

    def add(self, choice: Choice) -> int:
        """Add a choice, and return its number."""
        self.choices.append(choice)
        self.weaker.append([])
        return len(self.choices) - 1

    def facts(self, max_conditions: int | None = None) -> str:
        """Return the facts for `hypothesis.lp`."""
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
        """Return the facts for `legend.lp`, which give each choice its text."""
        return facts("label", ((k, string(str(c.condition))) for k, c in enumerate(self.choices)))

    def weakest(self, failed: Iterable[int]) -> tuple[int, ...]:
        """Return the failed choices that imply no other failed one. clingo derives the rest."""
        among = set(failed)
        return tuple(k for k in sorted(among) if among.isdisjoint(self.weaker[k]))

    def cells(self, signatures: Iterable[int]) -> list[list[tuple[int, ...]]]:
        """Describe examples for `coverage_facts`. Bit k of a signature says that choice k is met.

        An example becomes a list of cells, one for each column in which it fails some choice.
        """
        by_column: dict[int, int] = {}  # the bits of each column's choices
        for k, choice in enumerate(self.choices):
            by_column[choice.column] = by_column.get(choice.column, 0) | 1 << k
        cell = cache(lambda failed: self.weakest(members(failed)))
        return [
            [cell(failed) for own in by_column.values() if (failed := own & ~signature)]
            for signature in signatures
        ]


def coverage_facts(examples: Sequence[Iterable[tuple[int, ...]]]) -> str:
    """Return the facts for `coverage.lp`.

    Each example is a list of cells, and each cell is the weakest choices that it fails. Equal cells
    get one number, so the facts about a value are stated once, however many examples have it.
    """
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
