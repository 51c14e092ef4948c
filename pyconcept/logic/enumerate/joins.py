"""Evaluate a body on all examples at once, by variable elimination over factors.

A factor is a table. It maps values of the variables outside the head to the set of examples in
which those values satisfy some literals. For the examples East(t1) and East(t2):

    HasCar(x, y)          Long(y)                their join            projected on no variable
    y = a: {t1}           y = a: {t1, t2}        y = a: {t1}           {t1}
    y = b: {t2}

So `HasCar(x, y) AND Long(y)` covers t1. The head's variables live in the sets of examples, which
are bitsets, so a table's length does not grow with the number of examples.

A row's key packs its values into one integer, in which each variable has a field of bits (see
`templates.py`). To project a key is therefore to mask it, and to join two keys is to OR them.
A set of examples that an operation leaves as it was stays the same Python object, because
allocating large integers is slow.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

from pyconcept.core.effort import Effort, TooWide
from pyconcept.core.row_sets import members

MAX_BYTES = 100_000_000  # of one factor; a larger join is skipped, and nothing is then proved
_MEMO_BYTES = 300_000_000  # of remembered results; raising it repeats fewer joins
_ROW_BYTES = 130  # of one row, besides its set of examples
_INDEX_BYTES = 60  # for each row, in an index
_SMALL = 300  # rows; raising it makes more joins at once, and compares more factors for sharing
_SPARSE = 10  # a product is made example by example if that is this many times less work
_LOPSIDED = 4  # a factor with this many times the rows of another is indexed, and not scanned

_STEPS_PER_OPERATION = 25
_STEPS_PER_LITERAL = 10  # in a batch
_EXAMPLES_PER_STEP = 8000  # an AND of two sets of this many examples takes one step


_KeysByPart = dict[int, list[int]]  # from a part of a key to the keys that have it


class Factor:
    """A table from keys to sets of examples, none of them empty.

    `scope` is the mask of its variables' fields. With no variables, the only key is 0.
    """

    __slots__ = ("indexes", "rows", "scope")

    def __init__(self, scope: int, rows: dict[int, int]) -> None:
        self.scope, self.rows = scope, rows
        self.indexes: dict[int, _KeysByPart] | None = None  # by the variables that are looked up


# A body's bindings are the join of several factors. That join is never made if it is large.
Factors = tuple[Factor, ...]


class FactorAlgebra:
    """The operations on factors. Each result is remembered for as long as memory allows."""

    def __init__(self, examples: int, effort: Effort) -> None:
        self._effort = effort
        self.everything = (1 << examples) - 1  # joins recognise this very object, and skip its AND
        self._steps_per_row = 1 + examples // _EXAMPLES_PER_STEP
        self._row_bytes = row_bytes = _ROW_BYTES + examples // 8
        self._max_rows = MAX_BYTES // row_bytes
        self._max_kept = _MEMO_BYTES // row_bytes
        self._memo: dict[Hashable, Any] = {}
        self._kept = 0  # rows in the memo

    def spend(self, rows: int) -> None:
        """Count the steps for an operation on so many sets of examples."""
        self._effort.spend(_STEPS_PER_OPERATION + rows * self._steps_per_row)

    def _keep(self, key: Hashable, result: Any, rows: int) -> Any:
        """Remember a result of so many rows, and return it. A full memo is emptied."""
        self._kept += rows + 2
        if self._kept > self._max_kept:
            self._memo.clear()
            self._kept = rows
        self._memo[key] = result
        return result

    def project(self, table: Factor, scope: int) -> Factor:
        """Return a factor over fewer variables. The others may have any value."""
        if scope == table.scope:
            return table
        result: Factor | None = self._memo.get((table, scope))
        if result is None:
            self.spend(2 * len(table.rows))
            rows: dict[int, int] = {}
            for key, examples in table.rows.items():
                key &= scope
                if key not in rows:
                    rows[key] = examples
                elif rows[key] is not examples:
                    rows[key] |= examples
            result = self._keep((table, scope), self._shared(scope, rows), len(rows))
        return result

    def _shared(self, scope: int, rows: dict[int, int]) -> Factor:
        """Return a factor of these rows. If an equal one exists, its results can be reused."""
        table = Factor(scope, rows)
        if len(rows) > _SMALL:
            return table
        known: Factor = self._memo.setdefault((scope, sum(map(hash, rows.items()))), table)
        return known if known is table or known.rows == rows else table

    def join(self, one: Factor, other: Factor) -> Factor:
        """Return the factor for the literals of both. Raises `TooWide` if it is too large."""
        result: Factor | None = self._memo.get((one, other))
        if result is None:
            result = Factor(one.scope | other.scope, self._joined(one, other))
            self._keep((one, other), result, len(result.rows))
        return result

    def _joined(self, one: Factor, other: Factor) -> dict[int, int]:
        """Return the rows of a join, by the cheapest method that applies."""
        shared = one.scope & other.scope
        if shared == one.scope and (shared != other.scope or len(one.rows) > len(other.rows)):
            one, other = other, one
        if shared == other.scope and len(one.rows) <= _LOPSIDED * len(other.rows):
            return self._semijoin(one, other)
        if not shared and (product := self._product_by_example(one, other)) is not None:
            return product
        return self._hash_join(one, other)

    def _semijoin(self, one: Factor, other: Factor) -> dict[int, int]:
        """Join with a factor that has no further variable, which can only remove examples."""
        self.spend(2 * len(one.rows))
        shared = other.scope
        everything = self.everything
        get = other.rows.get
        rows: dict[int, int] = {}
        for key, examples in one.rows.items():
            if (theirs := get(key & shared)) is everything or theirs is examples:
                rows[key] = examples
            elif theirs and (both := examples & theirs):
                rows[key] = examples if both == examples else both
        return rows

    def _hash_join(self, one: Factor, other: Factor) -> dict[int, int]:
        """Scan the shorter factor, and look its keys up in an index of the longer one."""
        if len(one.rows) > len(other.rows):
            one, other = other, one
        shared = one.scope & other.scope
        everything = self.everything
        rows: dict[int, int] = {}
        index = self._index(other, shared)
        their_rows = other.rows
        matches = [index.get(key & shared, ()) for key in one.rows]
        if (pairs := sum(map(len, matches))) > self._max_rows:
            raise TooWide
        self.spend(2 * (len(one.rows) + pairs))
        for (key, examples), found in zip(one.rows.items(), matches, strict=True):
            for more in found:
                if (theirs := their_rows[more]) is everything:
                    rows[key | more] = examples
                elif examples is everything:
                    rows[key | more] = theirs
                elif both := examples & theirs:
                    rows[key | more] = examples if both == examples else both
        return rows

    def _index(self, table: Factor, scope: int) -> _KeysByPart:
        """Return a factor's keys, grouped by their values for some variables."""
        if table.indexes is None:
            table.indexes = {}
        if scope not in table.indexes:
            self.spend(3 * len(table.rows))
            self._kept += len(table.rows) * _INDEX_BYTES // self._row_bytes
            index = table.indexes[scope] = defaultdict(list)
            for key in table.rows:
                index[key & scope].append(key)
        return table.indexes[scope]

    def _product_by_example(self, one: Factor, other: Factor) -> dict[int, int] | None:
        """Join factors that share no variable, or return None if a hash join is as quick.

        Where each value belongs to few examples, as a car does to one train, most pairs of rows
        have no example in common. Going through the examples meets only the pairs that do.
        """
        cells = sum(e.bit_count() for table in (one, other) for e in table.rows.values())
        if _SPARSE * cells > len(one.rows) * len(other.rows):
            return None
        index: dict[int, list[int]] = {}
        for key, examples in other.rows.items():
            for example in members(examples):
                index.setdefault(example, []).append(key)
        rows: dict[int, int] = {}
        for key, examples in one.rows.items():
            found = [more for example in members(examples) for more in index.get(example, ())]
            rows.update((key | more, examples & other.rows[more]) for more in found)
            self.spend(30 + 3 * len(found))
            if len(rows) > self._max_rows:
                raise TooWide
        return rows

    def _estimate(self, one: Factor, other: Factor) -> int:
        """Return about how many rows a join has, or 0 if it can only remove rows."""
        shared = one.scope & other.scope
        if shared in (one.scope, other.scope):
            return 0
        values = max(len(self.project(table, shared).rows) for table in (one, other))
        return len(one.rows) * len(other.rows) // max(1, values)

    def extended(self, body: Factors, table: Factor) -> Factors:
        """Return a body's factors with those of one more positive literal.

        Only small joins are made. So the other factors stay the same objects as in the parent
        body, and its other children can reuse what is computed from them.
        """
        for place, old in enumerate(body):
            if old.scope & table.scope and self._estimate(old, table) <= _SMALL:
                return self.extended(body[:place] + body[place + 1 :], self.join(old, table))
        return (*body, table)

    def without(self, body: Factors, table: Factor) -> Factors:
        """Return a body's factors with the negation of a literal, whose variables it all has."""
        inside = [old for old in body if not table.scope & ~old.scope][:1]
        touched = inside or [old for old in body if old.scope & table.scope]
        joint = reduce(self.join, touched)
        scope = table.scope
        get = table.rows.get
        self.spend(3 * len(joint.rows))
        rows = {k: left for k, e in joint.rows.items() if (left := e & ~get(k & scope, 0))}
        return (*(old for old in body if old not in touched), Factor(joint.scope, rows))

    def is_small(self, body: Factors, scope: int) -> bool:
        """Return whether a body's `marginal` over some variables is sure to be cheap."""
        if any(not scope & ~table.scope for table in body):
            return True
        bound = 1
        for table in body:
            if table.scope & scope:
                bound *= len(self.project(table, table.scope & scope).rows)
                scope &= ~table.scope
        return bound <= _SMALL

    def marginal(self, body: Factors, scope: int) -> Factor:
        """Return the join of a body's factors, projected on some variables.

        This is variable elimination: drop each variable that only one factor has, join the
        cheapest pair, and repeat. If `scope` has variables, factors that are not linked to them
        are left out, since the caller already knows which examples the whole body covers.
        """
        tables = list(body)
        covered = -1  # the examples that satisfy the factors with no variable left; -1 is all
        while True:
            self._effort.spend(_STEPS_PER_OPERATION * len(tables))
            seen = needed = scope
            for table in tables:
                needed |= seen & table.scope
                seen |= table.scope
            tables = [self.project(table, table.scope & needed) for table in tables]
            for table in tables:
                if not table.scope:
                    covered &= table.rows.get(0, 0)
            tables = [table for table in tables if table.scope]
            if not tables:
                return Factor(0, {0: covered} if covered else {})
            if len(tables) == 1:
                return self.project(tables[0], scope)
            one, other = min(combinations(tables, 2), key=self._join_cost)
            tables.remove(one)
            tables[tables.index(other)] = self.join(one, other)

    def _join_cost(self, pair: Sequence[Factor]) -> tuple[bool, int, int]:
        """Rank a join: products come last, and otherwise the smallest result comes first."""
        one, other = pair
        apart = not one.scope & other.scope
        return apart, self._estimate(one, other), len(one.rows) + len(other.rows)

    def satisfied(self, one: Factor, other: Factor, negated: bool) -> int:
        """Return the examples in which some row of a body's factor satisfies a literal.

        `other` is the literal's factor, over the same variables. This gives a child's coverage
        without making its factor, which most children never need.
        """
        if not negated:
            return self.satisfied_by_each(one, [other])[0]
        result: int | None = self._memo.get((one, other, negated))
        if result is None:
            tests, result = other.rows, 0
            for key, examples in one.rows.items():
                result |= examples & ~tests[key] if key in tests else examples
            self.spend(len(one.rows))
            self._keep((one, other, negated), result, 0)
        return result

    def satisfied_by_each(self, one: Factor, tables: Sequence[Factor]) -> list[int]:
        """Return what `satisfied` gives for each of several positive literals.

        The shorter table is scanned, so a relation of one constant takes a single look-up.
        """
        known: dict[Factor, int] = self._memo.get(one) or self._keep(one, {}, 0)
        found = []
        scanned = 0
        remembered = len(known)
        for table in tables:
            if (result := known.get(table)) is None:
                rows = one.rows
                tests = table.rows
                result = 0
                if len(rows) > len(tests):
                    rows, tests = tests, rows
                for key in rows:
                    if key in tests:
                        result |= rows[key] & tests[key]
                if len(rows) > 1:
                    known[table] = result
                scanned += len(rows)
            found.append(result)
        self._kept += len(known) - remembered
        self.spend(scanned + _STEPS_PER_LITERAL * len(tables))
        return found

    def removes_binding(self, one: Factor, other: Factor, negated: bool, examples: int) -> bool:
        """Return whether a literal removes a row of a body's factor in any of some examples."""
        if negated:
            return bool(self.satisfied(one, other, False) & examples)
        get, removes = other.rows.get, False
        for seen, (key, held) in enumerate(one.rows.items()):  # noqa: B007
            held &= examples
            if removes := held & get(key, 0) != held:
                break
        self.spend(2 * seen if one.rows else 0)
        return removes
