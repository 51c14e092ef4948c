"""How an attribute's constraint is written in the variables of a decision diagram."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyconcept.conditions.choice import join
from pyconcept.model.condition import Condition
from pyconcept.model.text import Value
from pyconcept.space.axis import Axis, Ordered, Unordered

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager


class Counter:
    """A whole number in binary, the highest bit first."""

    def __init__(self, manager: BDDManager, variables: Sequence[int]) -> None:
        self.variables = variables
        self.bits = [manager.var(variable) for variable in variables]
        self._true = manager.true()

    def at_most(self, limit: int) -> BDDFunction:
        if limit < 0 or limit >> len(self.bits):
            return ~self._true if limit < 0 else self._true
        holds = self._true
        for place, bit in enumerate(reversed(self.bits)):
            holds = bit.imp(holds) if limit >> place & 1 else bit.imp_strict(holds)
        return holds

    def between(self, least: int, most: int) -> BDDFunction:
        return self.at_most(least - 1).imp_strict(self.at_most(most))

    def not_above(self, other: Counter) -> BDDFunction:
        holds = self._true
        for mine, theirs in zip(reversed(self.bits), reversed(other.bits), strict=True):
            holds = mine.ite(theirs & holds, theirs | holds)
        return holds

    def read(self, assignment: Sequence[bool]) -> int:
        return sum(assignment[v] << place for place, v in enumerate(reversed(self.variables)))


class UnorderedCoding:
    """One bit for each part of a set; otherwise the choice's number in binary, with 0 for `?`."""

    def __init__(self, axis: Unordered, manager: BDDManager) -> None:
        self.axis, self._true = axis, manager.true()
        size, self._is_set = len(axis.choices), axis.choices[0].part
        self._code = Counter(manager, manager.add_vars(size if self._is_set else size.bit_length()))
        if self._is_set or size == 1:
            self.valid, self.chosen = self._true, self._code.bits
        else:
            self.valid = self._code.at_most(size)
            self.chosen = [self._code.between(k + 1, k + 1) for k in range(size)]

    def accepting(self, value: Value | None) -> BDDFunction:
        holds = self._true
        for choice, chosen in zip(self.axis.choices, self.chosen, strict=True):
            if not choice.accepts(value):
                holds = chosen.imp_strict(holds)
        return holds

    def read(self, assignment: Sequence[bool]) -> Iterator[Condition]:
        choices, code = self.axis.choices, self._code
        if self._is_set:
            yield from join(
                c for c, v in zip(choices, code.variables, strict=True) if assignment[v]
            )
        elif number := code.read(assignment):
            yield choices[number - 1].condition


class OrderedCoding:
    """Both bounds' positions in binary, so a run of a million bounds costs twenty bits."""

    def __init__(self, axis: Ordered, manager: BDDManager) -> None:
        self.scale = axis.scale
        first, last = self.scale.first, self.scale.last
        variables = manager.add_vars(2 * (last - first).bit_length())
        self._low, self._high = Counter(manager, variables[::2]), Counter(manager, variables[1::2])
        self.valid = (
            self._low.at_most(axis.low - first)
            & self._high.between(axis.high - first, last - first)
            & self._low.not_above(self._high)
        )
        sides = ((self._low, axis.lowers), (self._high, axis.uppers))
        self.chosen = [
            side.between(a - first, b - first) for side, spans in sides for a, b in spans
        ]

    def accepting(self, value: Value | None) -> BDDFunction:
        low, high = (position - self.scale.first for position in self.scale.reach(value))
        return self._high.at_most(high - 1).imp_strict(self._low.at_most(low))

    def read(self, assignment: Sequence[bool]) -> Iterator[Condition]:
        scale = self.scale
        if (low := scale.first + self._low.read(assignment)) > scale.first:
            yield scale.bound(">=", low)
        if (high := scale.first + self._high.read(assignment)) < scale.last:
            yield scale.bound("<=", high)


def coding(axis: Axis, manager: BDDManager) -> UnorderedCoding | OrderedCoding:
    if isinstance(axis, Ordered):
        return OrderedCoding(axis, manager)
    return UnorderedCoding(axis, manager)
