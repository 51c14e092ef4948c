"""The negatives of an unlisted world, as the searches for clauses see them.

The searches count examples by operations on row sets, but these negatives have no rows (see
`logic/unlisted.py`). `CountedWorld` counts those that a clause derives. `CountedRows` wraps such a
count so that it acts as a row set, and the searches that tables share can then use it unchanged.

A world of 10,000 people, for example, has 100 million pairs. If a rule covers 3 listed positives
and 5,000 unlisted pairs, its row set is an integer with 3 bits set, whose `bit_count` is 5,003.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import inf
from operator import methodcaller, or_

from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import derived_negatives
from pyconcept.logic.evaluate.elimination import CodedFacts
from pyconcept.logic.evaluate.world_counter import WorldCounter
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import Unlisted
from pyconcept.solver.question import Question

# Negatives that clingo derives to confirm a count. With more, it confirms a sample of the world.
_RECOUNTED = 150_000


class CountedWorld:
    """Counts the negatives of a task of plain facts, and remembers each count."""

    def __init__(self, task: Task, world: Unlisted, effort: Effort) -> None:
        self._task, self._world = task, world
        self.facts = CodedFacts(task.facts, effort)
        self.counter = WorldCounter(self.facts, world)
        self._sizes: dict[frozenset[Clause], int] = {frozenset(): world.size}

    def size(self, *clauses: Clause, most: float = inf) -> int:
        """Return how many negatives all the clauses derive. Counting may stop above `most`."""
        if (key := frozenset(clauses)) not in self._sizes:
            if (size := self.counter.count(sorted(key, key=str), most)) > most:
                return size
            self._sizes[key] = size
        return self._sizes[key]

    def confirm(self, clauses: Sequence[Clause]) -> None:
        """Raise `Rejected` unless clingo derives as many. It works after the budget has run out."""
        sizes = list(map(self.size, clauses))
        world = self._world
        if (step := 1 + sum(sizes) // _RECOUNTED) > 1:
            world = world.about(world.columns[0][::step])
            counter = WorldCounter(CodedFacts(self._task.facts, Effort()), world)
            sizes = [counter.count([clause]) for clause in clauses]
        if list(map(len, derived_negatives(self._task, world, clauses))) != sizes:
            raise Question(["clause_coverage"], "").rejection("the negatives of a rule")


class CountedRows(int):
    """A row set of listed examples, and with it the unlisted negatives that all `clauses` derive.

    The integer itself holds the listed examples. With no clauses, the set has every unlisted
    negative. Only the operators that the searches use are defined.
    """

    world: CountedWorld
    clauses: frozenset[Clause]

    @staticmethod
    def of(listed: int, world: CountedWorld, *clauses: Clause) -> CountedRows:
        rows = CountedRows(listed)
        rows.world, rows.clauses = world, frozenset(clauses)
        return rows

    def _with_listed(self, listed: int) -> int:
        return self.of(listed, self.world, *self.clauses)

    def __and__(self, other: int) -> int:
        listed = int(self) & int(other)
        if isinstance(other, CountedRows):
            return self.of(listed, self.world, *self.clauses, *other.clauses)
        # A negative integer is a complement, so it has every unlisted negative. Any other has none.
        return self._with_listed(listed) if other < 0 else listed

    def __or__(self, other: int) -> int:
        assert not isinstance(other, CountedRows)
        return self._with_listed(int(self) | other)

    def __xor__(self, other: int) -> int:
        assert not isinstance(other, CountedRows)
        return self._with_listed(int(self) ^ other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def bit_count(self) -> int:
        return int(self).bit_count() + unlisted_count(self)

    def __bool__(self) -> bool:
        return bool(int(self) or unlisted_count(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, int) or int(self) != int(other):
            return False
        size = unlisted_count(self)
        # Two sets of one size are equal if their intersection has that size too.
        return size == unlisted_count(other) and (not size or size == unlisted_count(self & other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


def unlisted_count(rows: int) -> int:
    """Return how many unlisted negatives a row set has."""
    return rows.world.size(*rows.clauses) if isinstance(rows, CountedRows) else 0


class CountedExamples(Examples):
    """Examples whose negative class is a `CountedRows`."""

    @cached_property
    def everyone(self) -> int:
        return reduce(or_, self.classes.values())

    @property
    def weight(self) -> Callable[[int], int]:
        return self._weight if self.strata else methodcaller("bit_count")
