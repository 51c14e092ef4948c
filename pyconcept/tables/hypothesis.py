"""A conjunction with one constraint for each attribute."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyconcept.core.text import Json, Value
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import LOWER, Condition
from pyconcept.tables.table import read_row

_UNSEEN = "\0unseen"


class Hypothesis:
    """`h >= g` says that h is more general than or equal to g.

    `conditions` is None for the empty hypothesis, which covers nothing. An ordered attribute has
    at most one `>=` and one `<=`; any other has at most one `=`, `!=` or `in`. Either may have
    `missing` or `known` instead.
    """

    # Not a dataclass: boundaries are listed by the hundred thousand, and this builds faster.
    __slots__ = ("_attributes", "_conditions")

    def __init__(
        self, attributes: tuple[Attribute, ...], conditions: tuple[Condition, ...] | None
    ) -> None:
        self._attributes = attributes
        self._conditions = conditions

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self._attributes

    @property
    def conditions(self) -> tuple[Condition, ...] | None:
        """The conditions, in column order."""
        if self._conditions is None:
            return None
        return tuple(condition for own in self.constraints().values() for condition in own)

    def constraints(self) -> dict[str, list[Condition]]:
        """The conditions by attribute name, without the `?` attributes."""
        grouped: dict[str, list[Condition]] = {}
        for condition in self._conditions or ():
            grouped.setdefault(condition.attribute, []).append(condition)
        return {a.name: grouped[a.name] for a in self._attributes if a.name in grouped}

    def covers(self, instance: object) -> bool:
        """Whether an instance (a list of values, a dict or an example) satisfies it."""
        row = read_row(instance, self._attributes)
        cells = dict(zip((attribute.name for attribute in self._attributes), row, strict=True))
        conditions = self._conditions
        return conditions is not None and all(c.accepts(cells[c.attribute]) for c in conditions)

    def _key(self) -> frozenset[Condition] | None:
        return None if self._conditions is None else frozenset(self._conditions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hypothesis) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __ge__(self, other: Hypothesis) -> bool:
        if not isinstance(other, Hypothesis):
            return NotImplemented
        if other._conditions is None or self._conditions is None:
            return other._conditions is None
        theirs = other.constraints()
        return all(_implies(theirs.get(c.attribute, ()), c) for c in self._conditions)

    def __gt__(self, other: Hypothesis) -> bool:
        return self >= other and not other >= self

    def cells(self) -> list[str]:
        """Each attribute's constraint in the language."""
        if self._conditions is None:
            zero = any(a.numeric or "0" in a.index for a in self._attributes)
            return ["∅" if zero else "0"] * len(self._attributes)
        constraints = self.constraints()
        return [_cell(constraints.get(attribute.name, ())) for attribute in self._attributes]

    def __repr__(self) -> str:
        return "<" + ", ".join(self.cells()) + ">"

    def to_json(self) -> dict[str, Json] | None:
        if self._conditions is None:
            return None
        return {name: _json(conditions) for name, conditions in self.constraints().items()}


class _Bounds(NamedTuple):
    low: Condition | None
    high: Condition | None


def _bounds(conditions: Iterable[Condition]) -> _Bounds:
    sides = {condition.op in LOWER: condition for condition in conditions}
    return _Bounds(sides.get(True), sides.get(False))


def _implies(constraint: Sequence[Condition], condition: Condition) -> bool:
    """Whether every value that meets the constraint, seen or not, meets the condition."""
    if condition.tests_presence or any(own.tests_presence for own in constraint):
        return any(
            (own.op if own.tests_presence else "known") == condition.op for own in constraint
        )
    if condition.on.ordered:
        same_side = [c for c in constraint if c.op == condition.op]
        return any(condition.accepts(c.values[0]) for c in same_side)
    if not constraint:
        return False
    if len(constraint) > 1:
        return any(_implies([own], condition) for own in constraint)
    (own,) = constraint
    values: Iterable[Value] = own.values
    if own.op == "!=":
        values = filter(own.accepts, (*own.on.values, *condition.values, _UNSEEN))
    return all(map(condition.accepts, values))


def _is_crowded(constraint: Sequence[Condition]) -> bool:
    """Whether a slot holds several conditions, as only an edited `hypothesis.lp` allows."""
    return len({c.op in LOWER for c in constraint if c.is_bound}) < len(constraint)


def _cell(constraint: Sequence[Condition]) -> str:
    if not constraint:
        return "?"
    if constraint[1:] and _is_crowded(constraint):
        return " & ".join(_cell([condition]) for condition in constraint)
    if constraint[0].tests_presence:
        return constraint[0].predicate()
    if not constraint[0].on.ordered:
        return ("!=" if constraint[0].op == "!=" else "") + constraint[0].operand()
    low, high = _bounds(constraint)
    if low and high and low.value == high.value:
        return low.operand()
    return f"{low.operand() if low else ''}..{high.operand() if high else ''}"


def _json(constraint: Sequence[Condition]) -> Json:
    if constraint[1:] and _is_crowded(constraint):
        return {"each": [_json([condition]) for condition in constraint]}
    one = constraint[0]
    if one.tests_presence:
        return {"op": one.op}
    if one.on.ordered:
        sides = zip(("min", "max"), _bounds(constraint), strict=True)
        return {side: bound.value for side, bound in sides if bound}
    return one.value if one.op == "=" else [v for v in one.on.values if one.accepts(v)]
