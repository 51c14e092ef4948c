"""Counting the votes of conjunctions by intersecting sets of members.

A *census* holds all the members of a space in a form that can be counted. A conjunction covers a
row when it accepts each cell. So the members that cover `<sunny, warm>` are those that accept
`sunny` in the first column, intersected with those that accept `warm` in the second. Such a set of
members is called a *mask*. In a short list of members it is a set of bits (`BitCensus`), and in a
large space it is a Boolean function (`diagram.py`).
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, TypeVar

from pyconcept.core.row_sets import bitset
from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

T = TypeVar("T")

_CACHED_MASKS = 4096  # each for one value of one column; raising it takes more memory
_MEMBERS_PER_STEP = 50  # how many bits one step intersects and counts
_ANY = "\0any"  # stands for a cell that is not chosen yet, which every member accepts


class MaskCensus(ABC):
    """The members of a presolved space, which masks pick out. Masks intersect with `&`."""

    total: int
    covering: Any  # the mask of all the members except the empty hypothesis
    columns: Sequence[int]  # those on which some member may have a condition

    @property
    @abstractmethod
    def cost(self) -> int:
        """The steps that it takes to count the members in a mask."""

    @abstractmethod
    def accepting(self, column: int, value: Value | None) -> Any:
        """Return the mask of the members that accept a value in a column."""

    @abstractmethod
    def count(self, mask: Any) -> int:
        """Return the number of members in a mask."""

    @abstractmethod
    def draw(self, random: Random) -> Hypothesis:
        """Return one member, drawn uniformly."""

    def run(self, job: Callable[[], T]) -> T:
        """Return the result of a job that works on masks."""
        return job()

    def votes(self, instances: Sequence[TableRow]) -> Iterator[int]:
        """Yield the number of members that cover each instance."""
        return VoteCounter(self).votes(instances)


class VoteCounter:
    """Counts the votes for one row after another. Only one thread may use it.

    The columns' masks are intersected in a binary tree, each node of which remembers its last
    result. So a row that differs from the one before in one cell takes only a few intersections.
    """

    def __init__(self, census: MaskCensus) -> None:
        self.total, self._census = census.total, census
        self._accepting = lru_cache(_CACHED_MASKS)(census.accepting)
        self._last: dict[tuple[int, int], tuple[TableRow, Any]] = {}

    def votes(self, instances: Sequence[TableRow]) -> Iterator[int]:
        """Yield the number of members that cover each instance."""
        return map(self.most_votes, instances)

    def most_votes(self, prefix: TableRow) -> int:
        """Return the number of members that accept the first cells of a row, or all its cells."""
        census = self._census
        cells = tuple(prefix[column] if column < len(prefix) else _ANY for column in census.columns)
        return census.run(lambda: census.count(self._mask(cells, 0) & census.covering))

    def _mask(self, cells: TableRow, start: int) -> Any:
        """Return the mask of the members that accept some cells, from `columns[start]` on."""
        if not cells or cells == (_ANY,):
            return self._census.covering
        if len(cells) == 1:
            return self._accepting(self._census.columns[start], cells[0])
        last_cells, mask = self._last.get((start, len(cells)), (None, None))
        if cells != last_cells:
            half = len(cells) // 2
            mask = self._mask(cells[:half], start) & self._mask(cells[half:], start + half)
            self._last[start, len(cells)] = cells, mask
        return mask


class BitCensus(MaskCensus):
    """A list of members. Bit k of a mask stands for member k."""

    def __init__(self, problem: SpaceProblem, members: list[Hypothesis]) -> None:
        self._names = problem.data.names
        self.columns = list(problem.columns)
        self._members = members
        self.total = len(members)
        self.covering = bitset(k for k, h in enumerate(members) if h.conditions is not None)
        holders: dict[Condition, list[int]] = {}
        for k, member in enumerate(members):
            for condition in member.conditions or ():
                holders.setdefault(condition, []).append(k)
        # For each attribute, its conditions with the mask of the members that have each.
        self._holders: dict[str, list[tuple[Condition, int]]] = {}
        for condition, numbers in holders.items():
            self._holders.setdefault(condition.attribute, []).append((condition, bitset(numbers)))

    @property
    def cost(self) -> int:
        return self.total // _MEMBERS_PER_STEP

    def accepting(self, column: int, value: Value | None) -> int:
        mask: int = self.covering
        for condition, holders in self._holders.get(self._names[column], ()):
            if not condition.accepts(value):
                mask &= ~holders
        return mask

    def count(self, mask: int) -> int:
        return mask.bit_count()

    def draw(self, random: Random) -> Hypothesis:
        return random.choice(self._members)
