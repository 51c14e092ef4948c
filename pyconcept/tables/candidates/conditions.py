"""The one maker of conditions on a table's columns, for every engine.

The bounds on an ordered column are many, so a `Scale` makes them on demand. Every other kind is in
`listed_choices`, and that is where a new kind goes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, floor

from pyconcept.core.text import Value
from pyconcept.core.thresholds import middle_day, midway
from pyconcept.errors import InputError
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.choice import Choice, Menu
from pyconcept.tables.condition import LOWER, PRESENCE, UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset

MAX_NEGATED_VALUES = 1000

NameCut = Callable[[Value, Value], Value]  # the number for the gap between two


def is_negatable(attribute: Attribute) -> bool:
    """Whether `!=` and sets can say something that `=` can't."""
    return attribute.kind == "nominal" and len(attribute.values) > 2


def operators(attribute: Attribute, bias: Bias) -> tuple[Op, ...]:
    """The operators that some engine may put on an attribute."""
    own: tuple[Op, ...] = ("=",)
    if attribute.ordered:
        own = ("<=", "<", ">=", ">") if attribute.has_cuts else ("<=", ">=")
    elif is_negatable(attribute):
        own = ("=", "!=", "in") if bias.sets else ("=", "!=")
    return own + PRESENCE


def rule_bias(data: Dataset, index: int) -> Bias:
    """The bias of a column in rules, which unlike hypotheses may test for gaps unasked.

    In a column with none, the one test holds for every row and the other for no row.
    """
    if data.bias.missing is not None:
        return data.bias
    return replace(data.bias, missing=bool(data.columns[index].missing))


def kinds_left_out(data: Dataset, *, in_rules: bool) -> list[str]:
    """For a claim: the kinds that could tell this table's rows apart, but were not on offer."""
    offered = in_rules if data.bias.missing is None else data.bias.missing
    has_gaps = not offered and any(column.missing for column in data.columns)
    return ["without IS MISSING and IS KNOWN"] if has_gaps else []


def plainest(body: Sequence[Condition], data: Dataset, rows: int) -> tuple[Condition, ...]:
    """With IS KNOWN for each `!=` that keeps out only gaps, among the rows that reach a rule."""
    conditions = list(body)
    for k, condition in enumerate(body if data.bias.missing is not False else ()):
        if condition.op == "!=" and (column := data.column(condition.attribute)).missing:
            others = rows & data.covered(conditions[:k] + conditions[k + 1 :])
            if others & column.missing and not others & column.known & ~condition.rows(column):
                conditions[k] = Condition(condition.on, "known")
    return tuple(conditions)


def pieces(condition: Condition) -> list[Condition]:
    """A stated condition as a rule holds it: on an ordered attribute, `=` is two bounds."""
    if condition.on.ordered and condition.op == "=":
        return [replace(condition, op=">="), replace(condition, op="<=")]
    return [condition]


def required_on(attribute: Attribute, bias: Bias) -> list[Condition]:
    """What the bias requires is always on offer, and is spelled as it was stated."""
    stated = (item for item in bias.required if isinstance(item, Condition))
    return [piece for item in stated if item.attribute == attribute.name for piece in pieces(item)]


def bounds_on(attribute: Attribute, stated: Iterable[object]) -> list[Condition]:
    """The bounds that some statements put on an attribute."""
    own = (c for c in stated if isinstance(c, Condition) and c.attribute == attribute.name)
    return [piece for condition in own for piece in pieces(condition) if piece.is_bound]


def listed_choices(
    attribute: Attribute, index: int, bias: Bias, values: Iterable[Value] | None = None
) -> list[Choice]:
    """A column's conditions, but for bounds. Of those that name a value, `values` picks some.

    Of rules that cover the same rows, the one with the earlier choices is given.
    """
    named = [] if attribute.ordered else _naming_values(attribute, index, bias, values)
    stated = {condition.op for condition in required_on(attribute, bias)}
    presence = [
        Choice(Condition(attribute, op), 2 * index)
        for op in PRESENCE
        if bias.missing or op in stated
    ]
    return sorted(named + presence, key=lambda choice: choice.condition.op == "!=")


def _naming_values(
    attribute: Attribute, index: int, bias: Bias, values: Iterable[Value] | None
) -> list[Choice]:
    """With sets, `=` and `!=` are sets like any other, and each choice drops one value."""
    named: Sequence[Value] = attribute.values
    if values is not None:
        named = list(dict.fromkeys(node for value in values for node in attribute.lineage(value)))
    equal = [Choice(Condition(attribute, "=", value), 2 * index) for value in named]
    if not is_negatable(attribute):
        return equal
    if not (bias.sets or bias.negation):
        return equal + [Choice(c, 2 * index) for c in required_on(attribute, bias) if c.op == "!="]
    if len(named) > MAX_NEGATED_VALUES:
        raise InputError(
            f"{attribute.name} has {len(named):,} values, and != and sets take at most "
            f"{MAX_NEGATED_VALUES:,}",
            "Leave the column out with --ignore, or do not allow negation and sets.",
        )
    unequal = [Choice(Condition(attribute, "!=", v), 2 * index, bias.sets) for v in named]
    return unequal if bias.sets else equal + unequal


class Scale:
    """An ordered attribute as the whole numbers `first..last`, so that all the kinds are one.

    A range's positions are its values. Those of the others count their values, and a bound on a
    number or a date is a cut between two values seen. A bound at the very end is `?`.
    """

    def __init__(
        self, data: Dataset, index: int, name_cut: NameCut = midway, named: Iterable[object] = ()
    ) -> None:
        """The bounds among `named` are spelled as they are there."""
        attribute, column = data.attributes[index], data.columns[index]
        self.attribute, self.column, self.index = attribute, column, index
        self._name_cut = middle_day if attribute.kind == "date" else name_cut
        self.is_range, self._values, self._offset = attribute.kind == "range", column.values, 0
        stated = []
        if attribute.has_cuts:
            self._values = self._values or (attribute.ranked(0),)
            stated = bounds_on(attribute, named)
            for bound in bounds_on(attribute, data.bias.required):
                self._make_room(bound)
                stated.append(bound)
        self.first = attribute.low if self.is_range else 0
        self.last = attribute.high if self.is_range else max(0, len(self._values) - 1)
        self._spelled = {(c.op in UPPER, self.edge(c)): c for c in stated}

    def _make_room(self, bound: Condition) -> None:
        """A required bound beyond the numbers seen gets one on its far side, so it makes a cut."""
        number, ranked = self.attribute.rank(bound.values[0]) or 0, self.attribute.ranked
        if bound.accepts(self._values[0]) == (bound.op in LOWER):
            self._values, self._offset = (ranked(ceil(number) - 1), *self._values), self._offset + 1
        if bound.accepts(self._values[-1]) == (bound.op in UPPER):
            self._values = (*self._values, ranked(floor(number) + 1))

    def position(self, code: int) -> int:
        """Where a cell that is not missing lies."""
        return int(self._values[code - 1]) if self.is_range else code - 1 + self._offset

    def value(self, position: int) -> Value:
        return position if self.is_range else self._values[position]

    def bound(self, op: Op, position: int) -> Condition:
        """The lower or upper bound that lets in `position` and nothing beyond it."""
        value = self.value(position)
        if self.attribute.has_cuts:
            below = position - (op in LOWER)
            low, high = self._values[below : below + 2]
            stated = self._spelled.get((op in UPPER, position))
            spelled = stated and replace(stated, op=op)
            if spelled and spelled.accepts(low) != spelled.accepts(high):
                return spelled
            value = self._name_cut(low, high)
            if value == low and op == ">=":
                value = high  # nothing lies between them
        return Condition(self.attribute, op, value)

    def threshold(self, upper: bool, position: int) -> Condition:
        """The same bound as a rule writes it. Unlike a hypothesis, it may leave its number out."""
        op: Op = "<=" if upper else ">" if self.attribute.has_cuts else ">="
        return self._spelled.get((upper, position)) or self.bound(op, position)

    def makes_cut(self, bound: Condition) -> bool:
        return bound.accepts(self.value(self.first)) != bound.accepts(self.value(self.last))

    def choice(self, op: Op, start: int, end: int) -> Choice:
        """The bounds from `start` to `end` as one choice, whose condition is the weakest."""
        upper = op in UPPER
        condition = self.bound(op, end if upper else start)
        return Choice(condition, 2 * self.index + upper, span=(start, end))

    def rows(self, op: Op, position: int) -> int:
        """The rows that meet `bound(op, position)`."""
        edge = position + (op in UPPER)
        seen = bisect_left(self._values, edge) if self.is_range else edge - self._offset
        before = self.column.before(max(0, seen))
        return before if op in UPPER else self.column.known ^ before

    def edge(self, condition: Condition) -> int:
        """The outermost position that a bound lets in. Bounds with one edge make the same cut."""
        low, high = self.first, self.last + 1
        while low < high:
            middle = (low + high) // 2
            if condition.accepts(self.value(middle)) == (condition.op in LOWER):
                high = middle
            else:
                low = middle + 1
        return low - (condition.op in UPPER)

    def reach(self, value: Value | None) -> tuple[int, int]:
        """The highest lower bound and the lowest upper bound that a value meets."""
        if value is None or self.attribute.rank(value) is None or self.first == self.last:
            return self.first, self.last
        low = self.edge(Condition(self.attribute, "<=", value))
        high = self.edge(Condition(self.attribute, ">=", value))
        if self.attribute.has_cuts and self.first <= low < high <= self.last:
            meets_low, meets_high = self.bound(">=", high), self.bound("<=", low)
            low, high = low + meets_low.accepts(value), high - meets_high.accepts(value)
        return max(low, self.first), min(high, self.last)

    def segments(self, marks: Iterable[int]) -> list[tuple[int, int]]:
        """The scale in pieces: each mark and end alone, and each gap between them whole."""
        points = sorted({self.first, self.last, *(m for m in marks if self.first < m < self.last)})
        pieces = [(self.first, self.first)]
        for before, point in pairwise(points):
            if point - before > 1:
                pieces.append((before + 1, point - 1))
            pieces.append((point, point))
        return pieces


def usable_columns(
    data: Dataset, name_cut: NameCut = midway, named: Sequence[object] = ()
) -> Iterator[tuple[int, Scale | None]]:
    """The position of each attribute that the bias allows, and its scale if it is ordered."""
    for index, attribute in enumerate(data.attributes):
        if attribute.name not in data.bias.forbidden:
            yield index, Scale(data, index, name_cut, named) if attribute.ordered else None


def add_listed(menu: Menu, choices: Iterable[Choice]) -> range:
    """Add some of one attribute's listed choices to a menu, with what they imply."""
    start = len(menu.choices)
    numbers = {(c.condition.op, *c.condition.values): menu.add(c) for c in choices}
    unequal = {key[1]: k for key, k in numbers.items() if key[0] == "!="}
    parts = [k for k in unequal.values() if menu.choices[k].part]
    for k in (k for key, k in numbers.items() if key[0] == "="):
        attribute, value = menu.choices[k].condition.on, menu.choices[k].condition.values[0]
        above = (numbers.get(("=", v)) for v in attribute.lineage(value))
        menu.weaker[k] += [node for node in above if node is not None][1:2]
        menu.weaker[k] += [number for other, number in unequal.items() if other != value]
    if parts and len(parts) == len(menu.choices[start].condition.on.values):
        menu.clashes.append(parts)
    return range(start, len(menu.choices))


def link_kinds(menu: Menu) -> None:
    """Once a menu is whole, add what its kinds imply of each other: a value is a known one."""
    known = {c.column: k for k, c in enumerate(menu.choices) if c.condition.op == "known"}
    for choice, weaker in zip(menu.choices, menu.weaker, strict=True) if known else ():
        if choice.column in known and not weaker and not choice.condition.tests_presence:
            weaker.append(known[choice.column])


def add_bounds(menu: Menu, lowers: Sequence[Choice], uppers: Sequence[Choice]) -> range:
    """Add one attribute's bounds, each side weakest first, with what they imply."""
    low, high = ([menu.add(choice) for choice in side] for side in (lowers, uppers))
    for weaker, tighter in (*pairwise(low), *pairwise(high)):
        menu.weaker[tighter].append(weaker)
    starts = [choice.span[0] for choice in lowers]
    for k, upper in zip(high, uppers, strict=True):
        if (above := bisect_left(starts, upper.span[1] + 1)) < len(low):
            menu.clashes.append([low[above], k])
    return range(len(menu.choices) - len(low) - len(high), len(menu.choices))


def scale_of(data: Dataset, condition: Condition) -> Scale:
    return Scale(data, data.names.index(condition.attribute))


def crossed(data: Dataset, bounds: Sequence[Condition]) -> bool:
    """Whether a lower and an upper bound leave no position between them."""
    scale = scale_of(data, bounds[0])
    edges = {bound.op in UPPER: scale.edge(bound) for bound in bounds}
    return edges[False] > edges[True]


def equivalents(data: Dataset, stated: Condition, choices: Sequence[Choice]) -> Iterator[int]:
    """The positions of the choices that let in the same values as a stated condition."""
    attribute = stated.on
    values: Sequence[Value] = attribute.values
    if stated.is_bound:
        scale = scale_of(data, stated)
        edge = scale.edge(stated)
        near = range(max(scale.first, edge - 1), min(scale.last, edge + 1) + 1)
        values = list(map(scale.value, (scale.first, *near, scale.last)))
    for number, (offered, _, part, _) in enumerate(choices):
        if part or offered.attribute != attribute.name:
            continue
        # Two conditions on many values differ at once, unless one of them is a set.
        may_agree = attribute.ordered or len(values) == 2 or offered.op == "in"
        may_agree &= not (offered.tests_presence or stated.tests_presence)
        may_agree &= not stated.is_bound or (offered.op in UPPER) == (stated.op in UPPER)
        if offered == stated or (
            may_agree and all(offered.accepts(v) == stated.accepts(v) for v in values)
        ):
            yield number
