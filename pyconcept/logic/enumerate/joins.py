"""Evaluate a body on all examples at once, by variable elimination.

A table maps values of the variables outside the head to the set of examples under which they
satisfy some literals. Head variables live in those sets, so a table's length doesn't grow with
the examples. Each variable has a field of bits in a key: to project is to mask, to join is to OR.
A set that a step leaves as it was stays the same object, since fresh memory is slow to get.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

from pyconcept.core.effort import Effort
from pyconcept.core.effort import TooWide as TooWide
from pyconcept.core.row_sets import members

MAX_BYTES = 100_000_000  # of one table; a wider join is skipped, and nothing is then proved
_KEPT_BYTES = 300_000_000
_ROW_BYTES = 130
_SMALL = 300  # rows up to which a join is made at once, and equal tables are shared
_OVERHEAD = 25


class Factor:
    """`scope` has the fields of its variables. No set of examples in `rows` is empty."""

    __slots__ = ("rows", "scope")

    def __init__(self, scope: int, rows: dict[int, int]) -> None:
        self.scope, self.rows = scope, rows


Factors = tuple[Factor, ...]  # a body: the join of these, which is never made if it is large


class Algebra:
    """Operations on tables, each remembered while memory allows."""

    def __init__(self, examples: int, effort: Effort) -> None:
        self._effort = effort
        self.everything = (1 << examples) - 1  # this very object needs no AND
        self._weight = 1 + examples // 8000
        self._max_rows = MAX_BYTES // (_ROW_BYTES + examples // 8)
        self._max_kept = _KEPT_BYTES // (_ROW_BYTES + examples // 8)
        self._memo: dict[Hashable, Any] = {}
        self._kept = 0

    def spend(self, rows: int) -> None:
        self._effort.spend(_OVERHEAD + rows * self._weight)

    def _keep(self, key: Hashable, result: Any, rows: int) -> Any:
        self._kept += rows + 2
        if self._kept > self._max_kept:
            self._memo.clear()
            self._kept = rows
        self._memo[key] = result
        return result

    def project(self, table: Factor, scope: int) -> Factor:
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
        """A table of these rows. An equal one may already have results worth reusing."""
        table = Factor(scope, rows)
        if len(rows) > _SMALL:
            return table
        known: Factor = self._memo.setdefault((scope, sum(map(hash, rows.items()))), table)
        return known if known is table or known.rows == rows else table

    def join(self, one: Factor, other: Factor) -> Factor:
        result: Factor | None = self._memo.get((one, other))
        if result is None:
            result = Factor(one.scope | other.scope, self._joined(one, other))
            self._keep((one, other), result, len(result.rows))
        return result

    def _joined(self, one: Factor, other: Factor) -> dict[int, int]:
        shared, everything = one.scope & other.scope, self.everything
        rows: dict[int, int] = {}
        if shared == one.scope and (shared != other.scope or len(one.rows) > len(other.rows)):
            one, other = other, one
        if shared == other.scope:
            self.spend(2 * len(one.rows))
            get = other.rows.get
            for key, examples in one.rows.items():
                if (theirs := get(key & shared)) is everything or theirs is examples:
                    rows[key] = examples
                elif theirs and (both := examples & theirs):
                    rows[key] = examples if both == examples else both
            return rows
        if not shared and (sparse := self._paired_by_example(one, other)) is not None:
            return sparse
        index: dict[int, list[tuple[int, int]]] = {}
        for item in other.rows.items():
            index.setdefault(item[0] & shared, []).append(item)
        matches = [index.get(key & shared, ()) for key in one.rows]
        if (pairs := sum(map(len, matches))) > self._max_rows:
            raise TooWide
        self.spend(2 * (len(one.rows) + len(other.rows) + pairs))
        for (key, examples), found in zip(one.rows.items(), matches, strict=True):
            for more, theirs in found:
                if theirs is everything:
                    rows[key | more] = examples
                elif examples is everything:
                    rows[key | more] = theirs
                elif both := examples & theirs:
                    rows[key | more] = examples if both == examples else both
        return rows

    def _paired_by_example(self, one: Factor, other: Factor) -> dict[int, int] | None:
        """A product where values belong to few examples each, as cars do to trains."""
        cells = sum(e.bit_count() for table in (one, other) for e in table.rows.values())
        if 10 * cells > len(one.rows) * len(other.rows):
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
        """About how many rows their join has."""
        shared = one.scope & other.scope
        if shared in (one.scope, other.scope):
            return 0
        values = max(len(self.project(table, shared).rows) for table in (one, other))
        return len(one.rows) * len(other.rows) // max(1, values)

    def extended(self, body: Factors, table: Factor) -> Factors:
        """The body with one more literal. Only small joins are made, so siblings share the rest."""
        for place, old in enumerate(body):
            if old.scope & table.scope and self._estimate(old, table) <= _SMALL:
                return self.extended(body[:place] + body[place + 1 :], self.join(old, table))
        return (*body, table)

    def without(self, body: Factors, table: Factor) -> Factors:
        """The body with the negation of a literal, all of whose variables it has."""
        inside = [old for old in body if not table.scope & ~old.scope][:1]
        touched = inside or [old for old in body if old.scope & table.scope]
        joint, scope, get = reduce(self.join, touched), table.scope, table.rows.get
        self.spend(3 * len(joint.rows))
        rows = {k: left for k, e in joint.rows.items() if (left := e & ~get(k & scope, 0))}
        return (*(old for old in body if old not in touched), Factor(joint.scope, rows))

    def is_small(self, body: Factors, scope: int) -> bool:
        """Whether the body's table over some variables is sure to be cheap."""
        if any(not scope & ~table.scope for table in body):
            return True
        bound = 1
        for table in body:
            if table.scope & scope:
                bound *= len(self.project(table, table.scope & scope).rows)
                scope &= ~table.scope
        return bound <= _SMALL

    def marginal(self, body: Factors, scope: int) -> Factor:
        """The body's table over some variables.

        Parts that aren't linked to those variables are left out, unless there are no variables.
        """
        tables, closed = list(body), -1
        while True:
            self._effort.spend(_OVERHEAD * len(tables))
            once = shared = scope
            for table in tables:
                shared |= once & table.scope
                once |= table.scope
            tables = [self.project(table, table.scope & shared) for table in tables]
            for table in tables:
                if not table.scope:
                    closed &= table.rows.get(0, 0)
            tables = [table for table in tables if table.scope]
            if not tables:
                return Factor(0, {0: closed} if closed else {})
            if len(tables) == 1:
                return self.project(tables[0], scope)
            one, other = min(combinations(tables, 2), key=self._join_cost)
            tables.remove(one)
            tables[tables.index(other)] = self.join(one, other)

    def _join_cost(self, pair: Sequence[Factor]) -> tuple[bool, int, int]:
        one, other = pair
        apart = not one.scope & other.scope
        return apart, self._estimate(one, other), len(one.rows) + len(other.rows)

    def meet(self, one: Factor, other: Factor, negated: bool) -> int:
        """The examples with a row of one table that is, or is not, in another of its scope."""
        result: int | None = self._memo.get((one, other, negated))
        if result is None:
            rows, tests, result = one.rows, other.rows, 0
            if negated:
                for key, examples in rows.items():
                    result |= examples & ~tests[key] if key in tests else examples
            else:
                if len(rows) > len(tests):
                    rows, tests = tests, rows
                for key in rows:
                    if key in tests:
                        result |= rows[key] & tests[key]
            self.spend(len(rows))
            self._keep((one, other, negated), result, 0)
        return result

    def loses(self, one: Factor, other: Factor, negated: bool, examples: int) -> bool:
        """Whether a literal with the other table takes from the first a row of those examples."""
        if negated:
            return bool(self.meet(one, other, False) & examples)
        get, lost = other.rows.get, False
        for seen, (key, held) in enumerate(one.rows.items()):  # noqa: B007
            held &= examples
            if lost := held & get(key, 0) != held:
                break
        self.spend(2 * seen if one.rows else 0)
        return lost
