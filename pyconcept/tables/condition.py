"""Conditions: the tests on one attribute, such as `Sky = sunny`, that rules are made of.

This module says what each operator means, both for one value and for a whole column.
"""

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
    """A test on one attribute. A missing value satisfies only `IS MISSING`.

    Parameters
    ----------
    on : Attribute
        The attribute that is tested.
    op : str
        One of `=`, `!=`, `<=`, `<`, `>=`, `>`, `in`, `missing` and `known`.
    value : str, number or tuple
        What the attribute is compared with: a tuple for `in`, and () for `missing` and `known`.
    """

    on: Attribute
    op: Op
    value: Value | tuple[Value, ...] = ()

    @property
    def attribute(self) -> str:
        """The name of the attribute that is tested."""
        return self.on.name

    @property
    def values(self) -> tuple[Value, ...]:
        """Every value that the condition names."""
        return self.value if isinstance(self.value, tuple) else (self.value,)

    @property
    def is_bound(self) -> bool:
        """Whether it compares with a threshold."""
        return self.op in _COMPARE

    @property
    def tests_presence(self) -> bool:
        """Whether it is `IS MISSING` or `IS KNOWN`."""
        return self.op in PRESENCE

    @property
    def is_self_evident(self) -> bool:
        """Whether its text means the same without its attribute's declaration."""
        on = self.on
        if on.numeric:
            return self.is_bound and not on.spelling()
        names_a_group = any(on.index.get(value) in on.parents for value in self.values)
        return not (names_a_group or self.is_bound or on.has_lookalikes)

    def _key(self) -> tuple[object, ...]:
        return self.on.name, self.op, frozenset(self.values) if self.op == "in" else self.value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def accepts(self, value: Value | None) -> bool:
        """Return whether a value satisfies the condition.

        Parameters
        ----------
        value : str, number or None
            A value of the attribute; None stands for a missing one.
        """
        if value is None or self.op in PRESENCE:
            return self.op == ("missing" if value is None else "known")
        if self.op in _COMPARE:
            rank = self.on.rank(value)
            bound = self.on.rank(self.values[0])
            return rank is not None and bound is not None and _COMPARE[self.op](rank, bound)
        if self.op != "in" and not self.on.parents:
            return bool(value == self.value) == (self.op == "=")
        named = any(node in self.values for node in self.on.lineage(value))
        return named != (self.op == "!=")

    def rows(self, column: Column) -> int:
        """Return the rows that satisfy the condition, as an integer with a bit for each row.

        Parameters
        ----------
        column : Column
            The attribute's column, from `Dataset.column`.
        """
        if self.tests_presence:
            return column.known if self.op == "known" else column.missing
        if self.on.numeric and self.op in _COMPARE:
            find = bisect_right if self.op in ("<=", ">") else bisect_left
            below = column.before(find(column.values, self.value))
            return below if self.op in UPPER else column.known ^ below
        matching = self._rows_named(column)
        return column.known ^ matching if self.op == "!=" else matching

    def _rows_named(self, column: Column) -> int:
        """Return the rows that satisfy the condition or, for `!=`, the opposite one."""
        on = self.on
        if self.op in ("=", "!=") and not on.ordered and self.values[0] in on.index:
            # The value and its descendants are one run of codes, so no other value needs a look.
            start = on.index[self.values[0]]
            end = start + 1
            while end < len(on.parents) and on.parents[end] >= start:
                end += 1
            if column.values[start:end] == on.values[start:end]:
                return (
                    column.before(end) ^ column.before(start) if on.parents else column.equal(start)
                )
        rows = 0
        for position, value in enumerate(column.values):
            if self.accepts(value) != (self.op == "!="):
                rows |= column.equal(position)
        return rows

    def operand(self) -> str:
        """Return the value, as the language writes it."""
        listed = ", ".join(map(show, self.values))
        return "{" + listed + "}" if self.op == "in" else listed

    def predicate(self) -> str:
        """Return the part of its text that follows the attribute's name."""
        op = self.op.upper()
        return f"IS {op}" if self.tests_presence else f"{op} {self.operand()}"

    def __repr__(self) -> str:
        return f"{show_name(self.attribute)} {self.predicate()}"

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys `attribute`, `op` and `value`."""
        value = list(self.values) if self.op == "in" else next(iter(self.values), None)
        return {"attribute": self.attribute, "op": self.op, "value": value}


def conjunction(conditions: Iterable[Condition]) -> str:
    """Return conditions as the text of a rule's body. Two bounds read as `2 < X <= 5`."""
    return " AND ".join(_phrases(list(conditions))) or "TRUE"


def _phrases(conditions: list[Condition]) -> Iterator[str]:
    while conditions:
        one = conditions.pop(0)
        after = conditions[0] if conditions else one
        if one.op in LOWER and after.op in UPPER and after.attribute == one.attribute:
            yield f"{one.operand()} {one.op.replace('>', '<')} {conditions.pop(0)}"
        else:
            yield str(one)
