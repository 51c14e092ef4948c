"""The catalog: every condition that a rule over one table may use, each with a number.

This is the one numbering of conditions. A rule's body is a sorted tuple of these numbers, which
follow the order of the columns. There are two sorts of entries:

- A *single* is a listed condition, such as `Sky = sunny` or `Age IS MISSING`.
- A *chain* is all the thresholds on one side of an ordered attribute, loosest first. There may be
  a million, so a threshold and its rows are made only when they are asked for.

Each condition goes in a *slot*, and a rule fills a slot at most once. An attribute has one slot,
and an ordered one has a second, for its upper bound.

For example, a column Sky with two values and a column Age with the numbers 20, 30 and 40 give:

    0  Sky = sunny   single, slot 0
    1  Sky = rainy   single, slot 0
    2  Age > 20      chain of lower bounds, slot 2
    3  Age > 30      chain of lower bounds, slot 2
    4  Age <= 30     chain of upper bounds, slot 3
    5  Age <= 20     chain of upper bounds, slot 3

A *position* is a value's place on its attribute's `Scale` (see `conditions.py`). A *code* is how a
`Column` stores a cell: 0 if it is missing, and otherwise the number of its value, from 1.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import mask_of
from pyconcept.core.thresholds import shortest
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
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.condition import Condition, Op
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.core.arrays import Array, Mask
    from pyconcept.solver.extension import Extension

_CACHED_BITS = 2**30  # of all the row sets that are kept; raising it trades memory for time
_BITS_PER_ENTRY = 1000  # what Python needs to keep a row set, besides a bit for each row
# Only the commonest values of a nominal attribute get conditions: as many as have this many bits of
# row sets, but at least `_FREQUENT_VALUES`. Raising either makes each node of a search slower.
_BITS_PER_COLUMN = 2**25
_FREQUENT_VALUES = 256


class Chain(NamedTuple):
    """The thresholds on one side of an ordered attribute, loosest first."""

    scale: Scale
    op: Op  # ">=" for the lower bounds, and "<=" for the upper ones
    positions: Sequence[int]  # for each threshold, the outermost position that it lets in
    numbers: range  # in the catalog
    watched: bool  # whether a constraint can tell one of its thresholds from another

    def number_at(self, position: int) -> int:
        """Return the number of the threshold whose outermost position is the given one."""
        sign = -1 if self.op == "<=" else 1
        return self.numbers[bisect_left(self.positions, sign * position, key=sign.__mul__)]

    def levels_of_codes(self) -> Array:
        """Return, for each code of the column, its *level*: how many of the thresholds it meets."""
        import numpy as np

        scale, own = self.scale, self.positions
        if scale.is_range:
            positions = np.array(scale.column.values, np.int64)
        else:
            positions = scale.position(1) + np.arange(len(scale.column.values))
        bounds = (
            np.arange(own.start, own.stop, own.step) if isinstance(own, range) else np.array(own)
        )
        sign = -1 if self.op == "<=" else 1
        levels = np.searchsorted(sign * bounds, sign * positions, "right")
        return np.append(0, levels).astype(np.int32)  # a missing value meets none


class Catalog:
    """The numbered conditions of one dataset, within its bias.

    `name_cut` chooses the number that is printed for a threshold between two values.
    """

    def __init__(
        self,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
        name_cut: NameCut = shortest,
    ) -> None:
        self.data = data
        self.singles: dict[int, Choice] = {}  # by number
        self.chains: list[Chain] = []
        self.set_aside = 0  # the most rows that a condition left out of the catalog covers
        self._size = 0
        self._rows: dict[int, int] = {}
        self._code_columns: dict[int, Column] = {}
        self._extension, self._effort = extension, effort
        for index, scale in usable_columns(data, name_cut, named_conditions(data, extension)):
            effort.check()
            self._add_column(index, scale)
        self._starts = [chain.numbers.start for chain in self.chains]
        # For each condition that forbids another slot, that slot. See `Choice.blocked`.
        self._blocking = {k: c.blocked for k, c in self.singles.items() if c.blocked is not None}
        self.constrained = constrained(data, extension)

    def _add_column(self, index: int, scale: Scale | None) -> None:
        self._add_singles(index)
        if scale:
            self._add_chains(scale, watched_marks(scale, self.data, self._extension))

    def _bias(self, index: int) -> Bias:
        """Return the bias that decides which kinds of condition a column gets."""
        return rule_bias(self.data, index)

    def _add_singles(self, index: int) -> None:
        choices = self._listed(index)
        self.singles.update(enumerate(choices, self._size))
        self._size += len(choices)

    def _listed(self, index: int) -> list[Choice]:
        """Return the singles of one column."""
        attribute, column = self.data.attributes[index], self.data.columns[index]
        choices = listed_choices(attribute, index, self._bias(index))
        if choices and choices[-1].part:
            # Dropping one value of a set at a time, a search would seldom get down to a single one.
            return listed_choices(attribute, index, Bias()) + choices
        most = max(_FREQUENT_VALUES, _BITS_PER_COLUMN // max(1, self.data.size))
        has_too_many = attribute.kind == "nominal" and len(attribute.values) > most
        is_negated = any(choice.condition.op == "!=" for choice in choices)
        if not has_too_many or is_negated or required_on(attribute, self.data.bias):
            return choices
        # Only the commonest values get conditions. `set_aside` lets a proof rule out the others.
        tally = column.tally(column.known)
        codes = sorted(tally, key=lambda code: -tally[code])
        self.set_aside = max([self.set_aside, *map(tally.__getitem__, codes[most:])])
        presence_tests = choices[len(attribute.values) :]
        return [choices[code - 1] for code in sorted(codes[:most])] + presence_tests

    def _add_chains(self, scale: Scale, marks: Sequence[int]) -> None:
        """Add the two chains of a scale. `marks` are the positions that constraints watch."""
        positions: Sequence[int] = range(scale.first, scale.last + 1)
        if scale.is_range:
            # Of the thresholds that split the rows in the same way, the tightest stands for all.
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

    # One condition

    def chain_index(self, number: int) -> int:
        """Return the position in `chains` of the chain that holds a threshold."""
        return bisect_right(self._starts, number) - 1

    def chain(self, number: int) -> Chain:
        """Return the chain that holds a threshold."""
        return self.chains[self.chain_index(number)]

    def slot(self, number: int) -> int:
        """Return a condition's slot: twice its column's position, plus 1 for an upper bound."""
        if number in self.singles:
            return self.singles[number].slot
        chain = self.chain(number)
        return 2 * chain.scale.index + (chain.op == "<=")

    def choice(self, number: int) -> Choice:
        """Return a condition with its slot."""
        if number in self.singles:
            return self.singles[number]
        chain = self.chain(number)
        position = chain.positions[number - chain.numbers.start]
        condition = chain.scale.threshold(chain.op == "<=", position)
        return Choice(condition, self.slot(number), span=(position, position))

    def rows(self, number: int) -> int:
        """Return the set of rows that meet a condition."""
        if (rows := self._rows.get(number)) is not None:
            return rows
        if number in self.singles:
            choice = self.singles[number]
            rows = choice.condition.rows(self.data.columns[choice.column])
        else:
            chain = self.chain(number)
            rows = chain.scale.rows(chain.op, chain.positions[number - chain.numbers.start])
        if len(self._rows) * (self.data.size + _BITS_PER_ENTRY) < _CACHED_BITS:
            self._rows[number] = rows
        return rows

    def accepted_codes(self, number: int) -> Mask:
        """Return, for each code of a condition's column, whether a cell with that code meets it."""
        choice = self.choice(number)
        each_once = self._each_code_once(choice.column)
        return mask_of(choice.condition.rows(each_once), len(each_once))

    def _each_code_once(self, index: int) -> Column:
        if index not in self._code_columns:
            values = self.data.columns[index].values
            self._code_columns[index] = Column(
                values, code_array(range(len(values) + 1), len(values))
            )
        return self._code_columns[index]

    @cached_property
    def levels(self) -> Array:
        """A matrix of rows by chains: how many of the chain's thresholds the row meets."""
        import numpy as np

        levels = np.empty((len(self.chains), self.data.size), np.int32)
        for line, chain in zip(levels, self.chains, strict=True):
            chain.levels_of_codes().take(np.asarray(chain.scale.column.codes), out=line)
        return levels.T

    # Bodies

    def covered(self, body: Iterable[int], rows: int) -> int:
        """Return those of `rows` that meet every condition of a body."""
        for number in body:
            rows &= self.rows(number)
        return rows

    def slots(self, body: Iterable[int]) -> tuple[int, ...]:
        """Return the slots that a body fills. Their number is the body's size."""
        return tuple(dict.fromkeys(map(self.slot, body)))

    def conditions(self, body: Iterable[int]) -> tuple[Condition, ...]:
        """Return the conditions that a body prints as."""
        return join(map(self.choice, body))

    @property
    def allows_all(self) -> bool:
        """Whether every choice of conditions from different slots is an allowed body."""
        return not (self.constrained or self._blocking)

    def allows(self, body: Iterable[int], *, exactly: bool = True) -> bool:
        """Return whether the constraints allow a body. Unless `exactly`, a longer one will do."""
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

    @cached_property
    def _in_checker(self) -> dict[int, int]:
        """The checker's own numbers. One threshold stands for its chain, unless that is watched."""
        told_apart = (c.numbers if c.watched else c.numbers[:1] for c in self.chains)
        numbers = sorted([*self.singles, *(k for chain in told_apart for k in chain)])
        return {number: k for k, number in enumerate(numbers)}

    @cached_property
    def _checker(self) -> TableChecker:
        return TableChecker(self.menu(self._in_checker), self.data, self._extension, self._effort)

    def menu(self, numbers: Iterable[int]) -> Menu:
        """Return some conditions, given in rising order, as a menu for clingo in that order."""
        menu = Menu()
        for _, group in groupby(map(self.choice, numbers), lambda choice: choice.column):
            choices = list(group)
            bounds = [c for c in choices if c.condition.is_bound]
            add_listed(menu, choices[: len(choices) - len(bounds)])
            add_bounds(menu, *([c for c in bounds if c.slot % 2 == side] for side in (0, 1)))
        link_kinds(menu)
        return menu
