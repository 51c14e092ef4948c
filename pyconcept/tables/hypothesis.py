"""The hypothesis: a conjunction with one constraint for each attribute, such as `<sunny, ?, 4..6>`.

Hypotheses are the members of a table's version space. This module says what one covers, when one
is more general than another, and how one is printed. `read/hypotheses.py` reads them back.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, floor
from typing import NamedTuple

from pyconcept.core.text import Json, Value
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import LOWER, Condition
from pyconcept.tables.table import read_row

_UNSEEN = "\0unseen"  # stands for every nominal value that the data does not have

NO_TERMS = "(no terms)"  # how a disjunction of no hypotheses prints


class Hypothesis:
    """A conjunction of conditions. `h >= g` says that h is at least as general as g.

    A version space gives hypotheses, and `space.hypothesis(text)` reads one.

    Parameters
    ----------
    attributes : tuple of Attribute
        All the attributes of its table, in order.
    conditions : tuple of Condition, or None
        None makes the empty hypothesis, which covers nothing. An ordered attribute has at most one
        lower and one upper bound, and any other has at most one `=`, `!=` or `in`. Either may have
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
        """All the attributes of its table, in order."""
        return self._attributes

    @property
    def conditions(self) -> tuple[Condition, ...] | None:
        """The conditions in column order, or None if it is the empty hypothesis."""
        if self._conditions is None:
            return None
        return tuple(condition for own in self.constraints().values() for condition in own)

    def constraints(self) -> dict[str, list[Condition]]:
        """Return the conditions by attribute name, leaving out the attributes that are `?`."""
        grouped: dict[str, list[Condition]] = {}
        for condition in self._conditions or ():
            grouped.setdefault(condition.attribute, []).append(condition)
        return {a.name: grouped[a.name] for a in self._attributes if a.name in grouped}

    def covers(self, instance: object) -> bool:
        """Return whether an instance satisfies every condition.

        Parameters
        ----------
        instance : sequence, dict or Example
            A value for each attribute, or a dict by attribute.
        """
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
        """Return the text of each attribute's constraint."""
        if self._conditions is None:
            zero_is_a_value = any(a.numeric or "0" in a.index for a in self._attributes)
            return ["∅" if zero_is_a_value else "0"] * len(self._attributes)
        constraints = self.constraints()
        return [_cell(constraints.get(attribute.name, ())) for attribute in self._attributes]

    def __repr__(self) -> str:
        return "<" + ", ".join(self.cells()) + ">"

    def to_json(self) -> dict[str, Json] | None:
        """Return a dict from attribute to constraint, or None for the empty hypothesis."""
        if self._conditions is None:
            return None
        return {name: _json(conditions) for name, conditions in self.constraints().items()}


class Interval(NamedTuple):
    """The constraint on an ordered attribute. An end without a bound is None."""

    low: Condition | None
    high: Condition | None

    @staticmethod
    def of(bounds: Iterable[Condition]) -> Interval:
        """Return the interval in which all of some bounds hold."""
        tightest_last = sorted(bounds, key=tightness)
        by_side = {bound.op in LOWER: bound for bound in tightest_last}
        return Interval(by_side.get(True), by_side.get(False))

    @property
    def is_empty(self) -> bool:
        """Whether no value lies between its bounds."""
        if self.low is None or self.high is None:
            return False
        start, starts_open = tightness(self.low)
        negated_end, ends_open = tightness(self.high)
        return start > -negated_end or (start == -negated_end and (starts_open or ends_open))


def tightness(bound: Condition) -> tuple[float, bool]:
    """Return a sort key for the bounds on one side of an attribute. A tighter one sorts later.

    The key is the rank of the threshold, negated for an upper bound, and whether the bound is
    strict. Only numbers have values between any two others, so on every other kind of attribute a
    strict bound gets the key of the inclusive bound that means the same.
    """
    rank = bound.on.rank(bound.values[0]) or 0
    inward = rank if bound.op in LOWER else -rank
    if bound.on.kind == "number":
        return inward, _is_strict(bound)
    return (floor(inward) + 1 if _is_strict(bound) else ceil(inward)), False


def usual_form(bound: Condition) -> Condition:
    """Return a bound as a hypothesis states it: a strict one on a date moves to the next day."""
    if bound.on.kind != "date" or not _is_strict(bound):
        return bound
    day = int(tightness(bound)[0])
    is_lower = bound.op in LOWER
    moved = Condition(bound.on, ">=" if is_lower else "<=", bound.on.ranked(abs(day)))
    return bound if moved.value == bound.value else moved  # the calendar may have no next day


def _is_strict(bound: Condition) -> bool:
    return bound.op in ("<", ">")


def _implies(constraint: Sequence[Condition], condition: Condition) -> bool:
    """Return whether every value that meets a constraint, seen or not, meets a condition."""
    if condition.tests_presence or any(own.tests_presence for own in constraint):
        # Any condition on a value implies that the value is known.
        return any(
            (own.op if own.tests_presence else "known") == condition.op for own in constraint
        )
    if condition.on.ordered:
        same_side = (c for c in constraint if (c.op in LOWER) == (condition.op in LOWER))
        return any(tightness(bound) >= tightness(condition) for bound in same_side)
    if len(constraint) != 1:
        return any(_implies([own], condition) for own in constraint)
    (own,) = constraint
    values: Iterable[Value] = own.values
    if own.op == "!=":
        values = filter(own.accepts, (*own.on.values, *condition.values, _UNSEEN))
    return all(map(condition.accepts, values))


def _shares_a_slot(constraint: Sequence[Condition]) -> bool:
    """Return whether it is more than one condition or interval, as an edited program may allow."""
    sides = {condition.op in LOWER for condition in constraint if condition.is_bound}
    return len(constraint) > max(1, len(sides))


def _cell(constraint: Sequence[Condition]) -> str:
    """Return the text of one attribute's constraint."""
    if not constraint:
        return "?"
    if len(constraint) > 1 and all(condition.op == "!=" for condition in constraint):
        return "!={" + ", ".join(condition.operand() for condition in constraint) + "}"
    if _shares_a_slot(constraint):
        return " & ".join(_cell([condition]) for condition in constraint)
    first = constraint[0]
    if first.tests_presence:
        return first.predicate()
    if not first.on.ordered:
        return ("!=" if first.op == "!=" else "") + first.operand()
    low, high = Interval.of(constraint)
    if low and high and low.value == high.value:
        return low.operand()
    start = low.operand() + ("<" if _is_strict(low) else "") if low else ""
    end = ("<" if _is_strict(high) else "") + high.operand() if high else ""
    return f"{start}..{end}"


def _json(constraint: Sequence[Condition]) -> Json:
    """Return the JSON of one attribute's constraint."""
    if _shares_a_slot(constraint):
        return {"each": [_json([condition]) for condition in constraint]}
    first = constraint[0]
    if first.tests_presence:
        return {"op": first.op}
    if not first.on.ordered:
        return first.value if first.op == "=" else [v for v in first.on.values if first.accepts(v)]
    interval: dict[str, Json] = {}
    for side, bound in zip(("min", "max"), Interval.of(constraint), strict=True):
        if bound:
            interval[side] = bound.value
        if bound and _is_strict(bound):
            interval[f"{side}_exclusive"] = True
    return interval
