"""How an attribute's constraint is written in the variables of a decision diagram."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.axis import Axis, Ordered, Unordered
from pyconcept.tables.candidates.choice import join
from pyconcept.tables.condition import Condition

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager


class BinaryNumber:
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

    def not_above(self, other: BinaryNumber) -> BDDFunction:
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
        self._code = BinaryNumber(
            manager, manager.add_vars(size if self._is_set else size.bit_length())
        )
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
        can_cross = axis.low > axis.high
        self._base = base = first if can_cross else axis.high  # upper bounds count from here
        if can_cross:  # comparing two numbers stays small only when their bits alternate
            variables = manager.add_vars(2 * (last - first).bit_length())
            lows, highs = variables[::2], variables[1::2]
        else:
            lows, highs = (
                manager.add_vars(n.bit_length()) for n in (axis.low - first, last - base)
            )
        self._low, self._high = BinaryNumber(manager, lows), BinaryNumber(manager, highs)
        self.valid = self._low.at_most(axis.low - first)
        self.valid &= self._high.between(axis.high - base, last - base)
        if can_cross:
            self.valid &= self._low.not_above(self._high)
        self.chosen = [self._low.between(a - first, b - first) for a, b in axis.lowers]
        self.chosen += [self._high.between(a - base, b - base) for a, b in axis.uppers]

    def accepting(self, value: Value | None) -> BDDFunction:
        low, high = self.scale.reach(value)
        too_low = self._high.at_most(high - self._base - 1)
        return too_low.imp_strict(self._low.at_most(low - self.scale.first))

    def read(self, assignment: Sequence[bool]) -> Iterator[Condition]:
        scale = self.scale
        if (low := scale.first + self._low.read(assignment)) > scale.first:
            yield scale.bound(">=", low)
        if (high := self._base + self._high.read(assignment)) < scale.last:
            yield scale.bound("<=", high)


def coding(axis: Axis, manager: BDDManager) -> UnorderedCoding | OrderedCoding:
    if isinstance(axis, Ordered):
        return OrderedCoding(axis, manager)
    return UnorderedCoding(axis, manager)
