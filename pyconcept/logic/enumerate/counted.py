"""The negatives of an unlisted world, as the searches for clauses see them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import inf
from operator import methodcaller, or_

from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import derived_negatives
from pyconcept.logic.evaluate.coverage import WorldCounter
from pyconcept.logic.evaluate.elimination import CodedFacts
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import Unlisted
from pyconcept.solver.question import Question

_RECOUNTED = 150_000  # negatives that clingo derives again; past that, it takes a part of the world


class CountedWorld:
    """Counts negatives for a `flattened` task, once for each set of clauses."""

    def __init__(self, task: Task, world: Unlisted, effort: Effort) -> None:
        self._task, self._world = task, world
        self.facts = CodedFacts(task.facts, effort)
        self.counter = WorldCounter(self.facts, world)
        self._sizes: dict[frozenset[Clause], int] = {frozenset(): world.size}

    def size(self, *clauses: Clause, most: float = inf) -> int:
        """How many negatives all the clauses derive. A number above `most` may be too low."""
        if (key := frozenset(clauses)) not in self._sizes:
            if (size := self.counter.count(sorted(key, key=str), most)) > most:
                return size
            self._sizes[key] = size
        return self._sizes[key]

    def confirm(self, clauses: Sequence[Clause]) -> None:
        """Raise unless clingo derives as many. It works after the budget has run out."""
        sizes, world = list(map(self.size, clauses)), self._world
        if (step := 1 + sum(sizes) // _RECOUNTED) > 1:
            world = world.about(world.columns[0][::step])
            counter = WorldCounter(CodedFacts(self._task.facts, Effort()), world)
            sizes = [counter.count([clause]) for clause in clauses]
        if list(map(len, derived_negatives(self._task, world, clauses))) != sizes:
            raise Question(["clause_coverage"], "").rejection("the negatives of a rule")


class CountedRows(int):
    """A row set of listed examples, and with it the unlisted negatives that all `clauses` derive.

    It has as much of an integer's algebra as the searches use.
    """

    world: CountedWorld
    clauses: frozenset[Clause]

    @staticmethod
    def of(listed: int, world: CountedWorld, *clauses: Clause) -> CountedRows:
        rows = CountedRows(listed)
        rows.world, rows.clauses = world, frozenset(clauses)
        return rows

    def _with(self, listed: int) -> int:
        return self.of(listed, self.world, *self.clauses)

    def __and__(self, other: int) -> int:
        listed = int(self) & int(other)
        if isinstance(other, CountedRows):
            return self.of(listed, self.world, *self.clauses, *other.clauses)
        return self._with(listed) if other < 0 else listed  # a complement has every negative

    def __or__(self, other: int) -> int:
        assert not isinstance(other, CountedRows)
        return self._with(int(self) | other)

    def __xor__(self, other: int) -> int:
        assert not isinstance(other, CountedRows)
        return self._with(int(self) ^ other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def bit_count(self) -> int:
        return int(self).bit_count() + unlisted(self)

    def __bool__(self) -> bool:
        return bool(int(self) or unlisted(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, int) or int(self) != int(other):
            return False
        size = unlisted(self)
        return size == unlisted(other) and (not size or size == unlisted(self & other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


def unlisted(rows: int) -> int:
    """How many unlisted negatives a row set has."""
    return rows.world.size(*rows.clauses) if isinstance(rows, CountedRows) else 0


class CountedExamples(Examples):
    """Examples whose negative class is a `CountedRows`."""

    @cached_property
    def everyone(self) -> int:
        return reduce(or_, self.classes.values())

    @property
    def weight(self) -> Callable[[int], int]:
        return self._weight if self.strata else methodcaller("bit_count")
