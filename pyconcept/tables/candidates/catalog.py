"""Every condition that a rule may use, numbered in column order and made only when needed."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.thresholds import midway
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.checker import TableChecker
from pyconcept.tables.candidates.choice import Choice, Menu, join
from pyconcept.tables.candidates.conditions import (
    NameCut,
    Scale,
    add_bounds,
    add_listed,
    link_kinds,
    listed_choices,
    required_on,
    rule_bias,
    usable_columns,
)
from pyconcept.tables.candidates.constraints import constrained, named_conditions, watched_marks
from pyconcept.tables.condition import Condition, Op
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

_CACHED_BITS = 2**31  # of row sets, in all
_FREQUENT_VALUES = 256  # on a large table, rarer values of one attribute are set aside


class Chain(NamedTuple):
    """One side's bounds on an attribute. They have the numbers `numbers`, weakest first."""

    scale: Scale
    op: Op
    positions: Sequence[int]
    numbers: range
    watched: bool  # a constraint can tell one of its bounds from another


class Catalog:
    """The language of rules over one dataset. A rule's body is a sorted tuple of numbers."""

    def __init__(
        self, data: Dataset, extension: Extension | None, effort: Effort, name_cut: NameCut = midway
    ) -> None:
        self.data = data
        self.singles: dict[int, Choice] = {}  # the conditions that are no bounds
        self.chains: list[Chain] = []
        self.set_aside = 0  # the most rows that a condition left out of the catalog covers
        self._size = 0
        self._rows: dict[int, int] = {}
        for index, scale in usable_columns(data, name_cut, named_conditions(data, extension)):
            effort.check()
            self._add_singles(index)
            if scale:
                self._add_chains(scale, watched_marks(scale, data, extension))
        self._starts = [chain.numbers.start for chain in self.chains]
        self._blocking = {k: c.blocked for k, c in self.singles.items() if c.blocked is not None}
        self.constrained = constrained(data, extension)
        if self.constrained:
            told_apart = (c.numbers if c.watched else c.numbers[:1] for c in self.chains)
            numbers = sorted([*self.singles, *(k for chain in told_apart for k in chain)])
            self._checker = TableChecker(self.menu(numbers), data, extension, effort)
            self._in_checker = {number: k for k, number in enumerate(numbers)}

    def _bias(self, index: int) -> Bias:
        return rule_bias(self.data, index)

    def _add_singles(self, index: int) -> None:
        attribute, column = self.data.attributes[index], self.data.columns[index]
        choices = listed_choices(attribute, index, self._bias(index))
        if choices and choices[-1].part:
            # Dropping one value at a time, a search would seldom get down to a single one.
            choices = listed_choices(attribute, index, Bias()) + choices
        elif attribute.kind == "nominal" and all(c.condition.op != "!=" for c in choices):
            most = max(_FREQUENT_VALUES, _CACHED_BITS // 64 // max(1, self.data.size))
            if len(attribute.values) > most and not required_on(attribute, self.data.bias):
                tally = column.tally(column.known)
                codes = sorted(tally, key=lambda code: -tally[code])
                self.set_aside = max([self.set_aside, *map(tally.__getitem__, codes[most:])])
                others = choices[len(attribute.values) :]
                choices = [choices[code - 1] for code in sorted(codes[:most])] + others
        self.singles.update(enumerate(choices, self._size))
        self._size += len(choices)

    def _add_chains(self, scale: Scale, marks: Sequence[int]) -> None:
        positions: Sequence[int] = range(scale.first, scale.last + 1)
        if scale.is_range:
            # Of the bounds that make one cut, the tightest stands for all.
            seen = {*map(int, scale.column.values), *marks}
            inner = (p for p in seen if scale.first < p < scale.last)
            positions = sorted({scale.first, *inner, scale.last})
        for upper, side in ((False, positions[1:]), (True, positions[-2::-1])):
            if side:
                numbers = range(self._size, self._size + len(side))
                self.chains.append(
                    Chain(scale, "<=" if upper else ">=", side, numbers, bool(marks))
                )
                self._size += len(side)

    def __len__(self) -> int:
        return self._size

    def chain(self, number: int) -> Chain:
        return self.chains[bisect_right(self._starts, number) - 1]

    def slot(self, number: int) -> int:
        if number in self.singles:
            return self.singles[number].slot
        chain = self.chain(number)
        return 2 * chain.scale.index + (chain.op == "<=")

    def choice(self, number: int) -> Choice:
        if number in self.singles:
            return self.singles[number]
        chain = self.chain(number)
        position = chain.positions[number - chain.numbers.start]
        condition = chain.scale.threshold(chain.op == "<=", position)
        return Choice(condition, self.slot(number), span=(position, position))

    def rows(self, number: int) -> int:
        """The set of rows that meet a condition."""
        if (rows := self._rows.get(number)) is not None:
            return rows
        if number in self.singles:
            choice = self.singles[number]
            rows = choice.condition.rows(self.data.columns[choice.column])
        else:
            chain = self.chain(number)
            rows = chain.scale.rows(chain.op, chain.positions[number - chain.numbers.start])
        if len(self._rows) * (self.data.size + 1000) < _CACHED_BITS:
            self._rows[number] = rows
        return rows

    def covered(self, body: Iterable[int], rows: int) -> int:
        for number in body:
            rows &= self.rows(number)
        return rows

    def slots(self, body: Iterable[int]) -> tuple[int, ...]:
        """The slots that a body fills; their number is its size."""
        return tuple(dict.fromkeys(map(self.slot, body)))

    def conditions(self, body: Iterable[int]) -> tuple[Condition, ...]:
        return join(map(self.choice, body))

    @property
    def allows_all(self) -> bool:
        """Whether any conditions of different slots make a body."""
        return not (self.constrained or self._blocking)

    def allows(self, body: Iterable[int], *, exactly: bool = True) -> bool:
        """Whether the constraints allow a body; or, unless `exactly`, it or a longer one."""
        if self._blocking:
            body = tuple(body)
            blocked = {self._blocking[k] for k in body if k in self._blocking}
            if blocked and not blocked.isdisjoint(map(self.slot, body)):
                return False
        if not self.constrained:
            return True
        known = self._in_checker
        asked = (known[k if k in known else self.chain(k).numbers.start] for k in body)
        return self._checker.allows(asked, exactly=exactly)

    def menu(self, numbers: Iterable[int]) -> Menu:
        """Some conditions, given in rising order, as a menu that lists them in that order."""
        menu = Menu()
        for _, group in groupby(map(self.choice, numbers), lambda choice: choice.column):
            choices = list(group)
            bounds = [c for c in choices if c.condition.is_bound]
            add_listed(menu, choices[: len(choices) - len(bounds)])
            add_bounds(menu, *([c for c in bounds if c.slot % 2 == side] for side in (0, 1)))
        link_kinds(menu)
        return menu
