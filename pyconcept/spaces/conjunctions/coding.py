"""How the conditions on an attribute are written in the Boolean variables of a decision diagram.

`diagram.py` counts the members of a space by counting assignments to Boolean variables, so each
conjunction must have exactly one assignment. For example, `?`, `Sky = sunny` and `Sky = rainy` are
the numbers 0, 1 and 2 in two bits. The number 3 means nothing, and so it is not valid.

Each axis, which is a group of conditions on one attribute (`axis.py`), gets a *coding* with four
parts:

- `valid` is true of the assignments that mean something.
- `chosen` has a function for each of the axis's conditions, which is true when it is used.
- `accepting(value)` is true when the conditions that are used accept a value.
- `read` turns an assignment back into conditions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.axis import Axis, Ordered, Unordered
from pyconcept.tables.candidates.choice import join
from pyconcept.tables.condition import Condition

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager

# In the library, `a.imp(b)` is "not a, or b", and `a.imp_strict(b)` is "not a, and b". Both save
# building the negation of a.


class BinaryNumber:
    """A whole number that is spelled by some variables, the highest bit first."""

    def __init__(self, manager: BDDManager, variables: Sequence[int]) -> None:
        self.variables = variables
        self.bits = [manager.var(variable) for variable in variables]
        self._true = manager.true()

    def at_most(self, limit: int) -> BDDFunction:
        """Return the function that is true when the number is at most `limit`."""
        if limit < 0:
            return ~self._true
        if limit >= 2 ** len(self.bits):
            return self._true
        # From the lowest bit up. Where the limit has a 1, a 0 settles it; where a 0, a 0 is needed.
        holds = self._true
        for place, bit in enumerate(reversed(self.bits)):
            holds = bit.imp(holds) if limit >> place & 1 else bit.imp_strict(holds)
        return holds

    def between(self, least: int, most: int) -> BDDFunction:
        """Return the function that is true when the number is from `least` to `most`."""
        return self.at_most(least - 1).imp_strict(self.at_most(most))

    def not_above(self, other: BinaryNumber) -> BDDFunction:
        """Return the function that is true when it is at most another number of as many bits."""
        holds = self._true
        for mine, theirs in zip(reversed(self.bits), reversed(other.bits), strict=True):
            holds = mine.ite(theirs & holds, theirs | holds)
        return holds

    def read(self, assignment: Sequence[bool]) -> int:
        """Return the number that an assignment spells."""
        return sum(assignment[v] << place for place, v in enumerate(reversed(self.variables)))


class UnorderedCoding:
    """The coding of conditions that are not bounds.

    A set of values has one bit for each value that it may drop. Of other conditions at most one is
    used, so they are numbered from 1, and 0 stands for `?`.
    """

    def __init__(self, axis: Unordered, manager: BDDManager) -> None:
        self._choices = axis.choices
        self._true = manager.true()
        size = len(axis.choices)
        self._is_set = axis.choices[0].part
        variables = manager.add_vars(size if self._is_set else size.bit_length())
        self._code = BinaryNumber(manager, variables)
        if self._is_set or size == 1:
            self.valid, self.chosen = self._true, self._code.bits
        else:
            self.valid = self._code.at_most(size)
            self.chosen = [self._code.between(number, number) for number in range(1, size + 1)]

    def accepting(self, value: Value | None) -> BDDFunction:
        """Return the function that is true when no choice that rejects a value is made."""
        holds = self._true
        for choice, chosen in zip(self._choices, self.chosen, strict=True):
            if not choice.accepts(value):
                holds = chosen.imp_strict(holds)
        return holds

    def read(self, assignment: Sequence[bool]) -> Iterator[Condition]:
        """Yield the condition that an assignment spells, if it spells one."""
        if self._is_set:
            parts = zip(self._choices, self._code.variables, strict=True)
            yield from join(choice for choice, variable in parts if assignment[variable])
        elif number := self._code.read(assignment):
            yield self._choices[number - 1].condition


class OrderedCoding:
    """The positions of both bounds in binary, so that a million bounds cost twenty bits."""

    def __init__(self, axis: Ordered, manager: BDDManager) -> None:
        self._scale = axis.scale
        first, last = axis.scale.first, axis.scale.last
        # The lower bound is counted from `first`, and the upper bound from `base`.
        self._base = base = first if axis.can_cross else axis.high
        if axis.can_cross:  # the comparison of two numbers is small only if their bits alternate
            variables = manager.add_vars(2 * (last - first).bit_length())
            low_bits, high_bits = variables[::2], variables[1::2]
        else:
            low_bits = manager.add_vars((axis.low - first).bit_length())
            high_bits = manager.add_vars((last - base).bit_length())
        self._low = BinaryNumber(manager, low_bits)
        self._high = BinaryNumber(manager, high_bits)
        self.valid = self._low.at_most(axis.low - first)
        self.valid &= self._high.between(axis.high - base, last - base)
        if axis.can_cross:
            self.valid &= self._low.not_above(self._high)
        self.chosen = [self._low.between(a - first, b - first) for a, b in axis.lowers]
        self.chosen += [self._high.between(a - base, b - base) for a, b in axis.uppers]

    def accepting(self, value: Value | None) -> BDDFunction:
        """Return the function that is true when a value lies within both bounds."""
        low, high = self._scale.reach(value)
        ends_too_soon = self._high.at_most(high - self._base - 1)
        return ends_too_soon.imp_strict(self._low.at_most(low - self._scale.first))

    def read(self, assignment: Sequence[bool]) -> Iterator[Condition]:
        """Yield the bounds that an assignment spells. One at the end of the scale is no bound."""
        scale = self._scale
        if (low := scale.first + self._low.read(assignment)) > scale.first:
            yield scale.bound(">=", low)
        if (high := self._base + self._high.read(assignment)) < scale.last:
            yield scale.bound("<=", high)


def coding(axis: Axis, manager: BDDManager) -> UnorderedCoding | OrderedCoding:
    """Add the variables of an axis to a diagram, below those that it has, and return its coding."""
    if isinstance(axis, Ordered):
        return OrderedCoding(axis, manager)
    return UnorderedCoding(axis, manager)
