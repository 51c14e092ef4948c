"""One test on one attribute."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from pyconcept.core.text import Json, Value, show, show_name
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.column import Column

Op = Literal["=", "!=", "<=", "<", ">=", ">", "in", "missing", "known"]

LOWER = (">=", ">")
UPPER = ("<=", "<")
PRESENCE: tuple[Op, ...] = ("missing", "known")
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True, eq=False, repr=False)
class Condition:
    """`attribute op value`. A missing value satisfies only `missing`.

    The value of `in` is a tuple, and `missing` and `known` have the empty one.
    """

    on: Attribute
    op: Op
    value: Value | tuple[Value, ...] = ()

    @property
    def attribute(self) -> str:
        return self.on.name

    @property
    def values(self) -> tuple[Value, ...]:
        """Every value that the condition names."""
        return self.value if isinstance(self.value, tuple) else (self.value,)

    @property
    def is_bound(self) -> bool:
        return self.op in _COMPARE

    @property
    def tests_presence(self) -> bool:
        return self.op in PRESENCE

    @property
    def is_self_evident(self) -> bool:
        """Whether its text means the same without the declaration of its attribute."""
        on = self.on
        if on.numeric:
            return self.is_bound and not on.spelling()
        groups = on.parents and not {on.index.get(v, -2) for v in self.values}.isdisjoint(
            on.parents
        )
        return not (groups or self.op in _COMPARE or on.has_lookalikes)

    def _key(self) -> tuple[object, ...]:
        return self.on.name, self.op, frozenset(self.values) if self.op == "in" else self.value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def accepts(self, value: Value | None) -> bool:
        if value is None or self.op in PRESENCE:
            return self.op == ("missing" if value is None else "known")
        if self.op in _COMPARE:
            rank, bound = self.on.rank(value), self.on.rank(self.values[0])
            return rank is not None and bound is not None and _COMPARE[self.op](rank, bound)
        if self.op != "in" and not self.on.parents:
            return bool(value == self.value) == (self.op == "=")
        named = any(node in self.values for node in self.on.lineage(value))
        return named != (self.op == "!=")

    def rows(self, column: Column) -> int:
        """The set of rows that satisfy the condition."""
        if self.tests_presence:
            return column.known if self.op == "known" else column.missing
        if self.on.numeric and self.op in _COMPARE:
            find = bisect_right if self.op in ("<=", ">") else bisect_left
            below = column.before(find(column.values, self.value))
            return below if self.op in UPPER else column.known ^ below
        on, named = self.on, self.op in ("=", "!=") and not self.on.ordered
        start = on.index.get(self.values[0], -1) if named else -1
        end = start + 1
        while start >= 0 and end < len(on.parents) and on.parents[end] >= start:
            end += 1  # in preorder, a node's descendants follow it
        if start >= 0 and column.values[start:end] == on.values[start:end]:
            # A shortcut past a scan of every value.
            rows = column.before(end) ^ column.before(start) if on.parents else column.equal(start)
        else:
            rows = 0
            for position, value in enumerate(column.values):
                if self.accepts(value) != (self.op == "!="):
                    rows |= column.equal(position)
        return column.known ^ rows if self.op == "!=" else rows

    def operand(self) -> str:
        """The value in the language."""
        listed = ", ".join(map(show, self.values))
        return "{" + listed + "}" if self.op == "in" else listed

    def predicate(self) -> str:
        """All that follows the attribute's name."""
        op = self.op.upper()
        return f"IS {op}" if self.tests_presence else f"{op} {self.operand()}"

    def __repr__(self) -> str:
        return f"{show_name(self.attribute)} {self.predicate()}"

    def to_json(self) -> dict[str, Json]:
        value = list(self.values) if self.op == "in" else next(iter(self.values), None)
        return {"attribute": self.attribute, "op": self.op, "value": value}


def conjunction(conditions: Iterable[Condition]) -> str:
    """Conditions as a rule's body; a lower bound and the upper bound after it read as one range."""
    return " AND ".join(_phrases(list(conditions))) or "TRUE"


def _phrases(conditions: list[Condition]) -> Iterator[str]:
    while conditions:
        one = conditions.pop(0)
        after = conditions[0] if conditions else one
        if one.op in LOWER and after.op in UPPER and after.attribute == one.attribute:
            yield f"{one.operand()} {one.op.replace('>', '<')} {conditions.pop(0)}"
        else:
            yield str(one)
