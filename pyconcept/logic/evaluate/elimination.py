"""Evaluate one body over many facts, by variable elimination on NumPy arrays.

Each literal that binds is a table of its matching facts, and each other literal is a filter. The
evaluation applies the filters that it can, drops the variables that nothing needs any more, joins
the cheapest pair of tables, and repeats until one table is left. A join that would be large is made
in pieces, by splitting the values of one variable.

Unlike in `enumerate/joins.py`, the head's variables are columns like any other, so memory follows
the facts. This serves large graphs and worlds, through `coded_examples.py` and `world_counter.py`.

For example, to find the x with `Parent(x, y) AND Male(y) AND x != y`, it filters the table of
`Parent` by `x != y`, joins that with `Male`, and drops y. Constants are integer *codes* throughout
(see `arrays.py`).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
from pyconcept.core.effort import Effort, TooWide
from pyconcept.logic.clause import ANY, UNEQUAL, Facts, Literal, Signature, Term
from pyconcept.logic.evaluate.arrays import Codes, Index, Ints, joint_codes
from pyconcept.logic.evaluate.least_model import holds

# Raising either of these two takes more memory.
PIECE = 300_000  # rows of a join, above which it is made in pieces
MAX_ROWS = 10_000_000  # rows of a join that can't be split; a larger one raises `TooWide`

_STEPS_PER_OPERATION = 150
_STEPS_PER_BUILTIN = 25
_ROWS_PER_STEP = 8


class Assignments:
    """A table with a column of codes for each of some variables. `size` counts its rows."""

    def __init__(self, columns: Mapping[int, Ints], size: int | None = None) -> None:
        self.columns = columns
        self.size = len(next(iter(columns.values()))) if size is None else size
        self._counts: dict[int, Ints] = {}

    def take(self, rows: Ints | Mask) -> Assignments:
        """Return some rows, given by position or by a mask."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Assignments({v: column[rows] for v, column in self.columns.items()}, len(rows))

    def counts(self, variable: int) -> Ints:
        """Return how many rows have each code for a variable."""
        if variable not in self._counts:
            self._counts[variable] = np.bincount(self.columns[variable])
        return self._counts[variable]

    def project(self, variables: Collection[int]) -> Assignments:
        """Return the table over only some variables, with each row once."""
        kept = {v: column for v, column in self.columns.items() if v in variables}
        if len(kept) == len(self.columns):
            return self
        if not kept:
            return Assignments({}, min(1, self.size))
        if len(kept) == 1:
            return Assignments({v: np.flatnonzero(self.counts(v)) for v in kept})
        codes = joint_codes(list(kept.values()))
        rows = np.empty(codes.max(initial=-1) + 1, np.int64)
        rows[codes] = np.arange(self.size)  # one row for each code
        return Assignments(kept).take(rows)

    def among(self, other: Assignments) -> Mask:
        """Return which rows agree with some row of another table, which has no other variable."""
        found = np.full(self.size, other.size > 0)
        for v in other.columns:  # each column by itself rules out most rows cheaply
            found &= np.append(other.counts(v) > 0, False).take(self.columns[v], mode="clip")
        if len(other.columns) > 1 and found.any():
            mine, theirs = _keys(self.take(found), other, other.columns)
            found[found] = np.isin(mine, theirs, kind="table")
        return found

    def join(self, other: Assignments) -> Assignments:
        """Return the natural join."""
        if other.columns.keys() <= self.columns.keys():
            return self.take(self.among(other))
        if self.columns.keys() <= other.columns.keys():
            return other.join(self)
        mine, theirs = _keys(self, other, [v for v in self.columns if v in other.columns])
        if self.size < other.size:
            left, right = Index(mine).follow(theirs)[::-1]
        else:
            left, right = Index(theirs).follow(mine)
        return Assignments({**self.take(left).columns, **other.take(right).columns})

    def join_size(self, other: Assignments) -> int:
        """Return an upper bound on the rows of a join, or 0 if it can only remove rows."""
        shared = self.columns.keys() & other.columns.keys()
        if len(shared) in (len(self.columns), len(other.columns)):
            return 0
        sizes = [self.size * other.size]
        for mine, theirs in ((self.counts(v), other.counts(v)) for v in shared):
            sizes.append(int(mine[: len(theirs)] @ theirs[: len(mine)]))
        return min(sizes)


def _keys(one: Assignments, other: Assignments, variables: Iterable[int]) -> tuple[Ints, Ints]:
    """Return codes for the rows of two tables, equal where they agree on some variables."""
    both = [np.concatenate([one.columns[v], other.columns[v]]) for v in variables]
    codes = joint_codes(both) if both else np.zeros(one.size + other.size, np.int64)
    return codes[: one.size], codes[one.size :]


class Filter(NamedTuple):
    """A condition on variables that get their values elsewhere."""

    variables: frozenset[int]
    holds: Callable[[Assignments], Mask]


class CodedFacts:
    """Facts whose relations become arrays when they are first read."""

    def __init__(self, facts: Facts, effort: Effort) -> None:
        self.facts = facts
        self.effort = effort
        self.codes = Codes()
        self._columns: dict[Signature, list[Ints]] = {}

    def spend(self, rows: int) -> None:
        """Count the steps for one operation on so many rows."""
        self.effort.spend(_STEPS_PER_OPERATION + rows // _ROWS_PER_STEP)

    def columns(self, key: Signature) -> list[Ints]:
        if key not in self._columns:
            self._columns[key] = self.codes.columns(self.facts.get(key, ()), key[1])
        return self._columns[key]

    def scan(self, columns: Sequence[Ints], terms: Sequence[Term]) -> Assignments:
        """Return the rows that match some terms, which may be constants or repeat a variable."""
        values: dict[int, Ints] = {}
        equal = []
        for term, column in zip(terms, columns, strict=True):
            if isinstance(term, str):
                if term != ANY:
                    equal.append(column == self.codes.numbers[term])
            elif values.setdefault(term, column) is not column:
                equal.append(column == values[term])
        table = Assignments(values, len(columns[0]))
        return table.take(np.logical_and.reduce(equal)) if equal else table

    def table(self, literal: Literal) -> Assignments:
        """Return the facts that match a literal, ignoring any `NOT`."""
        return self.scan(self.columns(literal.signature), literal.arguments)

    def filter(self, literal: Literal, bound: Collection[int] | None = None) -> Filter:
        """Return the filter for a built-in or a negation. Variables not `bound` are like `_`."""
        variables = frozenset(v for v in literal.variables if bound is None or v in bound)
        if literal.builtin:
            return Filter(variables, partial(self._holds, literal))
        rows = self.table(literal).project(variables)
        return Filter(variables, lambda table: ~table.among(rows))

    def _holds(self, builtin: Literal, table: Assignments) -> Mask:
        """Return where a built-in holds. Its function is called once for each distinct row."""
        columns = [
            table.columns[t] if isinstance(t, int) else np.full(table.size, self.codes.numbers[t])
            for t in builtin.arguments
        ]
        if builtin.relation == UNEQUAL:
            differ: Mask = columns[0] != columns[1]
            return ~differ if builtin.negated else differ
        _, firsts, codes = np.unique(joint_codes(columns), return_index=True, return_inverse=True)
        self.effort.spend(_STEPS_PER_BUILTIN * len(firsts))
        rows = self.codes.rows([column[firsts] for column in columns])
        return np.array([holds(builtin, row) for row in rows], np.bool_)[codes]

    def solutions(
        self, tables: Sequence[Assignments], filters: Sequence[Filter], kept: Sequence[int]
    ) -> Iterator[Assignments]:
        """Yield each binding of the `kept` variables once, in pieces.

        No two pieces share a value of the first kept variable.
        """
        tables, filters = list(tables), list(filters)
        while True:
            self.spend(sum(_STEPS_PER_OPERATION + table.size for table in tables))
            for place, table in enumerate(tables):
                for test in [test for test in filters if test.variables <= table.columns.keys()]:
                    tables[place] = tables[place].take(test.holds(tables[place]))
                    filters.remove(test)
            if not all(table.size for table in tables):
                return
            uses = Counter(v for table in tables for v in table.columns)
            wanted = {*kept, *(v for test in filters for v in test.variables)}
            wanted.update(v for v, times in uses.items() if times > 1)
            tables = [table.project(wanted) for table in tables]
            if len(tables) == 1:
                yield tables[0]
                return
            size, one, other = _cheapest(tables, kept[:1])
            if size > PIECE and kept and len(halves := _halves(tables, kept[0])) > 1:
                for half in halves:
                    yield from self.solutions([*tables, half], filters, kept)
                return
            if size > MAX_ROWS:
                raise TooWide
            self.spend(3 * size)
            tables = [t for t in tables if t is not one and t is not other] + [one.join(other)]


def _cheapest(
    tables: Sequence[Assignments], pivot: Sequence[int]
) -> tuple[int, Assignments, Assignments]:
    """Return the size of the next join, and its two tables.

    Of large joins it prefers one that has the pivot variable, since only that can be split.
    """

    def cost(join: tuple[int, Assignments, Assignments]) -> tuple[bool, bool, int, int]:
        size, one, other = join
        is_product = size > 0 and one.columns.keys().isdisjoint(other.columns)
        cannot_split = size > PIECE and not any(
            v in one.columns or v in other.columns for v in pivot
        )
        return cannot_split, is_product, size, one.size + other.size

    return min(((a.join_size(b), a, b) for a, b in combinations(tables, 2)), key=cost)


def _halves(tables: Sequence[Assignments], variable: int) -> list[Assignments]:
    """Return the values of a variable in two tables, or in one if there is only one value."""
    table = min((t for t in tables if variable in t.columns), key=lambda t: t.size)
    values = np.flatnonzero(table.counts(variable))
    return [Assignments({variable: half}) for half in np.array_split(values, 2) if len(half)]
