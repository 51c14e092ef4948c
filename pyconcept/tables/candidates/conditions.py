"""Which conditions a table's columns get. Every engine takes its conditions from here.

There are two sorts. A column's few *listed* conditions, such as `=`, `!=` and `IS MISSING`, come
from `listed_choices`. A new kind of condition goes there, in `operators` and `kinds_left_out`, and
in `link_kinds` if it implies another kind. The *bounds* on an ordered column are too many to list,
so a `Scale` makes each one when it is needed.

The module also says how conditions imply and exclude each other, for clingo's `Menu`, and which of
several equivalent forms a learned rule is printed in.

A `Choice` (see `choice.py`) is a condition with its *slot*: twice its column's position, plus one
for an upper bound. A rule has at most one condition in each slot.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, floor

from pyconcept.core.text import Value
from pyconcept.core.thresholds import middle_day, midway, shortest
from pyconcept.errors import InputError, option
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.choice import Choice, Menu
from pyconcept.tables.condition import LOWER, PRESENCE, UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset

MAX_NEGATED_VALUES = 1000  # of one attribute; the facts about != grow as the square of its values

NameCut = Callable[[Value, Value], Value]  # chooses the threshold between two neighbouring values


# The kinds of condition


def is_negatable(attribute: Attribute) -> bool:
    """Return whether `!=` and sets can say something about an attribute that `=` can't."""
    return attribute.kind == "nominal" and len(attribute.values) > 2


def operators(attribute: Attribute, bias: Bias) -> tuple[Op, ...]:
    """Return the operators that some engine may put on an attribute."""
    own: tuple[Op, ...] = ("=",)
    if attribute.ordered:
        own = ("<=", "<", ">=", ">") if attribute.has_cuts else ("<=", ">=")
    elif is_negatable(attribute):
        own = ("=", "!=", "in") if bias.sets else ("=", "!=")
    return own + PRESENCE


def rule_bias(data: Dataset, index: int) -> Bias:
    """Return the bias for one column of a rule.

    Unlike a version space's hypotheses, rules may test for missing values without being told to.
    They do so only where some are missing, since elsewhere the tests would tell no rows apart.
    """
    if data.bias.missing is not None:
        return data.bias
    return replace(data.bias, missing=bool(data.columns[index].missing))


def kinds_left_out(data: Dataset, *, in_rules: bool) -> list[str]:
    """Return a claim's phrase for each kind of condition that is not used, but could matter.

    `in_rules` is False for the hypotheses of a version space.
    """
    bias, phrases = data.bias, []
    usable = [k for k, name in enumerate(data.names) if name not in bias.forbidden]
    negatable = (data.attributes[k] for k in usable if is_negatable(data.attributes[k]))
    most_values = max((len(attribute.values) for attribute in negatable), default=0)
    kinds = {data.attributes[k].kind for k in usable}
    if bias.negation or bias.sets:
        if kinds & {"taxonomy", "order", "range"}:
            phrases.append(f"with {'!= and sets' if bias.sets else '!='} only on nominal columns")
    elif most_values or "taxonomy" in kinds:
        phrases.append("without !=")
    if most_values > 3 and not bias.sets:  # of three values, every set is an = or a !=
        phrases.append("without sets of values")
    tests_missing = in_rules if bias.missing is None else bias.missing
    if not tests_missing and any(data.columns[k].missing for k in usable):
        phrases.append("without IS MISSING and IS KNOWN")
    return phrases


def pieces(condition: Condition) -> list[Condition]:
    """Return a stated condition as a rule holds it: on an ordered attribute, `=` is two bounds."""
    if condition.on.ordered and condition.op == "=":
        return [replace(condition, op=">="), replace(condition, op="<=")]
    return [condition]


def required_on(attribute: Attribute, bias: Bias) -> list[Condition]:
    """Return the conditions that the bias requires on an attribute. They are always candidates."""
    stated = (item for item in bias.required if isinstance(item, Condition))
    return [piece for item in stated if item.attribute == attribute.name for piece in pieces(item)]


def bounds_on(attribute: Attribute, stated: Iterable[object]) -> list[Condition]:
    """Return the bounds on an attribute among some stated conditions and attribute names."""
    own = (c for c in stated if isinstance(c, Condition) and c.attribute == attribute.name)
    return [piece for condition in own for piece in pieces(condition) if piece.is_bound]


def listed_choices(
    attribute: Attribute, index: int, bias: Bias, values: Iterable[Value] | None = None
) -> list[Choice]:
    """Return the conditions on column `index`, other than bounds.

    With `values`, only those values and their ancestors in a taxonomy are named. The order matters,
    because of two rules that cover the same rows, the one with the earlier choices is printed. So
    `!=` comes last.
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
    """Return the conditions that name a value.

    With sets, each choice is a *part* that drops one value. `=` and `!=` are then just sets.
    """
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
            f"Leave the column out with {option('ignore')}, or do not allow negation and sets.",
        )
    unequal = [Choice(Condition(attribute, "!=", v), 2 * index, bias.sets) for v in named]
    return unequal if bias.sets else equal + unequal


# Bounds


class Scale:
    """An ordered attribute as the whole *positions* `first..last`, whatever its kind.

    In a range such as `1..10`, the positions are the values. In a declared order, they count the
    values from 0. For numbers and dates they count the values that occur, and a bound is a
    threshold between two of those. A bound is identified by its side and by the outermost position
    that it lets in. A bound at the very end lets in every value, and so is no condition.

    For example, a column with the numbers 2, 5 and 9 has the positions 0, 1 and 2. The lower bound
    at position 1 lets in 5 and 9, and its threshold is some number between 2 and 5.
    """

    def __init__(
        self, data: Dataset, index: int, name_cut: NameCut = midway, named: Iterable[object] = ()
    ) -> None:
        """A bound among `named`, or one that the bias requires, is printed as it was stated."""
        attribute, column = data.attributes[index], data.columns[index]
        self.attribute = attribute
        self.column = column
        self.index = index
        self._name_cut = middle_day if attribute.kind == "date" else name_cut
        self.is_range, self._values = attribute.kind == "range", column.values
        self._offset = 0  # how many values `_make_room` has put before those of the column
        stated = []
        if attribute.has_cuts:
            self._values = self._values or (attribute.ranked(0),)
            stated = bounds_on(attribute, named)
            for bound in bounds_on(attribute, data.bias.required):
                self._make_room(bound)
                stated.append(bound)
        self.first = attribute.low if self.is_range else 0
        self.last = attribute.high if self.is_range else max(0, len(self._values) - 1)
        # The bounds that are printed as the user wrote them, by side and position.
        self._stated = {(c.op in UPPER, self.edge(c)): c for c in stated}

    def _make_room(self, bound: Condition) -> None:
        """Add a value beyond a required bound that lies outside the data, to give it a position."""
        number = self.attribute.rank(bound.values[0]) or 0
        ranked = self.attribute.ranked
        if bound.accepts(self._values[0]) == (bound.op in LOWER):
            self._values, self._offset = (ranked(ceil(number) - 1), *self._values), self._offset + 1
        if bound.accepts(self._values[-1]) == (bound.op in UPPER):
            self._values = (*self._values, ranked(floor(number) + 1))

    def position(self, code: int) -> int:
        """Return the position of a cell's code. The cell must not be missing."""
        return int(self._values[code - 1]) if self.is_range else code - 1 + self._offset

    def value(self, position: int) -> Value:
        """Return the value at a position."""
        return position if self.is_range else self._values[position]

    def bound(self, op: Op, position: int) -> Condition:
        """Return the bound with operator `op` that lets in `position`, and nothing beyond."""
        value = self.value(position)
        if self.attribute.has_cuts:
            below = position - (op in LOWER)
            low, high = self._values[below : below + 2]
            stated = self._stated.get((op in UPPER, position))
            as_stated = stated and replace(stated, op=op)
            if as_stated and as_stated.accepts(low) != as_stated.accepts(high):
                return as_stated
            value = self._name_cut(low, high)
            if value == low and op == ">=":
                value = high  # no number lies between the two, and `>= low` would let in both
        return Condition(self.attribute, op, value)

    def threshold(self, upper: bool, position: int) -> Condition:
        """Return a bound as a rule prints it. On numbers, its lower bound has `>`, not `>=`."""
        op: Op = "<=" if upper else ">" if self.attribute.has_cuts else ">="
        return self._stated.get((upper, position)) or self.bound(op, position)

    def splits(self, bound: Condition) -> bool:
        """Return whether a bound lets in some positions, but not all."""
        return bound.accepts(self.value(self.first)) != bound.accepts(self.value(self.last))

    def choice(self, op: Op, start: int, end: int) -> Choice:
        """Return the bounds from `start` to `end` as one choice. Its condition is the loosest."""
        upper = op in UPPER
        condition = self.bound(op, end if upper else start)
        return Choice(condition, 2 * self.index + upper, span=(start, end))

    def rows(self, op: Op, position: int) -> int:
        """Return the set of rows that meet `bound(op, position)`."""
        edge = position + (op in UPPER)
        seen = bisect_left(self._values, edge) if self.is_range else edge - self._offset
        before = self.column.before(max(0, seen))
        return before if op in UPPER else self.column.known ^ before

    def edge(self, condition: Condition) -> int:
        """Return the outermost position that a bound lets in, by binary search."""
        low = self.first
        high = self.last + 1
        while low < high:
            middle = (low + high) // 2
            if condition.accepts(self.value(middle)) == (condition.op in LOWER):
                high = middle
            else:
                low = middle + 1
        return low - (condition.op in UPPER)

    def reach(self, value: Value | None) -> tuple[int, int]:
        """Return the positions of the tightest lower bound and upper bound that a value meets."""
        if value is None or self.attribute.rank(value) is None or self.first == self.last:
            return self.first, self.last
        low = self.edge(Condition(self.attribute, "<=", value))
        high = self.edge(Condition(self.attribute, ">=", value))
        if self.attribute.has_cuts and self.first <= low < high <= self.last:
            # The value is new, and lies on one side or the other of its interval's threshold.
            meets_low = self.bound(">=", high)
            meets_high = self.bound("<=", low)
            low = low + meets_low.accepts(value)
            high = high - meets_high.accepts(value)
        return max(low, self.first), min(high, self.last)

    def segments(self, marks: Iterable[int]) -> list[tuple[int, int]]:
        """Split the scale at some positions, and return each segment's first and last position.

        Each mark and each end is a segment by itself. So the mark 3 splits the scale 0..9 into
        (0, 0), (1, 2), (3, 3), (4, 8) and (9, 9).
        """
        points = sorted({self.first, self.last, *(m for m in marks if self.first < m < self.last)})
        segments = [(self.first, self.first)]
        for before, point in pairwise(points):
            if point - before > 1:
                segments.append((before + 1, point - 1))
            segments.append((point, point))
        return segments


def usable_columns(
    data: Dataset, name_cut: NameCut = midway, named: Sequence[object] = ()
) -> Iterator[tuple[int, Scale | None]]:
    """Yield the index of each attribute that the bias allows, with its scale if it is ordered."""
    for index, attribute in enumerate(data.attributes):
        if attribute.name not in data.bias.forbidden:
            yield index, Scale(data, index, name_cut, named) if attribute.ordered else None


# How conditions imply and exclude each other


def add_listed(menu: Menu, choices: Iterable[Choice]) -> range:
    """Add some of one attribute's listed choices to a menu, and return their numbers there.

    `A = v` implies `A = u` for its nearest ancestor u in the menu, and `A != w` for any other value
    w. The parts of a set clash if together they drop every value.
    """
    start = len(menu.choices)
    # Each choice's number, by a key such as ("=", "sunny") or ("missing",).
    numbers = {(c.condition.op, *c.condition.values): menu.add(c) for c in choices}
    unequal = {key[1]: k for key, k in numbers.items() if key[0] == "!="}
    parts = [k for k in unequal.values() if menu.choices[k].part]
    for k in (k for key, k in numbers.items() if key[0] == "="):
        attribute, value = menu.choices[k].condition.on, menu.choices[k].condition.values[0]
        lineage = (numbers.get(("=", v)) for v in attribute.lineage(value))
        _itself, *ancestors = (node for node in lineage if node is not None)
        menu.weaker[k] += ancestors[:1]
        menu.weaker[k] += [number for other, number in unequal.items() if other != value]
    if parts and len(parts) == len(menu.choices[start].condition.on.values):
        menu.clashes.append(parts)
    return range(start, len(menu.choices))


def link_kinds(menu: Menu) -> None:
    """Complete a menu with the implications between kinds: any value implies `IS KNOWN`."""
    known = {c.column: k for k, c in enumerate(menu.choices) if c.condition.op == "known"}
    if not known:
        return
    for choice, weaker in zip(menu.choices, menu.weaker, strict=True):
        if choice.column in known and not weaker and not choice.condition.tests_presence:
            weaker.append(known[choice.column])


def add_bounds(menu: Menu, lowers: Sequence[Choice], uppers: Sequence[Choice]) -> range:
    """Add one attribute's bounds to a menu, each side loosest first, and return their numbers.

    A bound implies the one before it. An upper bound clashes with the first lower bound above it.
    """
    low, high = ([menu.add(choice) for choice in side] for side in (lowers, uppers))
    for weaker, tighter in (*pairwise(low), *pairwise(high)):
        menu.weaker[tighter].append(weaker)
    starts = [choice.span[0] for choice in lowers]
    for k, upper in zip(high, uppers, strict=True):
        if (above := bisect_left(starts, upper.span[1] + 1)) < len(low):
            menu.clashes.append([low[above], k])
    return range(len(menu.choices) - len(low) - len(high), len(menu.choices))


def scale_of(data: Dataset, condition: Condition) -> Scale:
    """Return the scale of a condition's attribute."""
    return Scale(data, data.names.index(condition.attribute))


def crossed(data: Dataset, bounds: Sequence[Condition]) -> bool:
    """Return whether a lower and an upper bound leave no position between them."""
    scale = scale_of(data, bounds[0])
    edges = {bound.op in UPPER: scale.edge(bound) for bound in bounds}
    return edges[False] > edges[True]


# Equivalent forms


def equivalents(data: Dataset, stated: Condition, choices: Sequence[Choice]) -> Iterator[int]:
    """Yield the index of each choice that lets in the same values as a stated condition."""
    attribute = stated.on
    values: Sequence[Value] = attribute.values
    if stated.is_bound:  # two bounds that differ at all differ at the ends, or near either's edge
        scale = scale_of(data, stated)
        edge = scale.edge(stated)
        near = range(max(scale.first, edge - 1), min(scale.last, edge + 1) + 1)
        values = list(map(scale.value, (scale.first, *near, scale.last)))
    for number, (offered, _, part, _) in enumerate(choices):
        if part or offered.attribute != attribute.name:
            continue
        agrees = (offered.accepts(value) == stated.accepts(value) for value in values)
        if offered == stated or (_may_agree(offered, stated) and all(agrees)):
            yield number


def _may_agree(offered: Condition, stated: Condition) -> bool:
    """Return whether two different conditions on an attribute could let in the same values."""
    if offered.tests_presence or stated.tests_presence:
        return False
    if stated.is_bound and (offered.op in UPPER) != (stated.op in UPPER):
        return False
    # On a nominal attribute they can agree only if one is a set, or if there are just two values,
    # so that `= a` means `!= b`.
    return stated.on.ordered or len(stated.on.values) == 2 or offered.op == "in"


def plainest(body: Sequence[Condition], data: Dataset, rows: int) -> tuple[Condition, ...]:
    """Return a body with `A IS KNOWN` for each `A != v` that excludes only rows where A is missing.

    `rows` are the rows that reach the rule. It covers the same ones of them as before.
    """
    if data.bias.missing is False:  # the user has forbidden `IS KNOWN`
        return tuple(body)
    conditions = list(body)
    for k, condition in enumerate(body):
        if condition.op == "!=" and (column := data.column(condition.attribute)).missing:
            others = rows & data.covered(conditions[:k] + conditions[k + 1 :])
            if others & column.missing and not others & column.known & ~condition.rows(column):
                conditions[k] = Condition(condition.on, "known")
    return tuple(conditions)


def centred(body: Sequence[Condition], data: Dataset, rows: int) -> tuple[Condition, ...]:
    """Return a body with each threshold in the middle of those that cover the same `rows`.

    Beside other conditions, many thresholds may cover the same rows, and each search ends on one of
    its own. So all the bounds are first tightened as far as they go, and then each in turn is
    loosened half way. The result depends only on the rows covered, and not on the search.
    """
    bounds = {k: _MovableBound(one, data) for k, one in enumerate(body) if one.is_bound}
    bounds = {k: bound for k, bound in bounds.items() if bound.splits_the_values}
    if not bounds or not (covered := rows & data.covered(body)):
        return tuple(body)
    rows &= data.covered([one for k, one in enumerate(body) if k not in bounds])
    # The tightest place of each bound that still lets in every covered row.
    places = {k: bound.first_without(covered, all_of_them=False) - 1 for k, bound in bounds.items()}
    for k, bound in bounds.items():
        excluded = rows ^ covered  # narrowed below to the rows that only this bound keeps out
        for other in bounds.keys() - {k}:
            excluded &= bounds[other].rows(places[other])
        loosest = bound.first_without(excluded, all_of_them=True)
        places[k] = (loosest + places[k] + 1) // 2
    return tuple(bounds[k].condition(places[k]) if k in bounds else c for k, c in enumerate(body))


class _MovableBound:
    """The thresholds on one bound's side, at the places 0, 1, ... from loosest to tightest."""

    def __init__(self, bound: Condition, data: Dataset) -> None:
        self._scale = Scale(data, data.names.index(bound.attribute), shortest)
        self._is_upper, values = bound.op in UPPER, self._scale.column.values
        # At each place, this is the outermost code that is let in.
        self._codes = range(len(values) - 1, 0, -1) if self._is_upper else range(2, len(values) + 1)
        self.splits_the_values = bound.accepts(values[0]) != bound.accepts(values[-1])

    def rows(self, place: int) -> int:
        position = self._scale.position(self._codes[place])
        return self._scale.rows("<=" if self._is_upper else ">=", position)

    def condition(self, place: int) -> Condition:
        return self._scale.threshold(self._is_upper, self._scale.position(self._codes[place]))

    def first_without(self, rows: int, *, all_of_them: bool) -> int:
        """Return the loosest place that excludes one of some rows, or all of them."""

        def excludes(place: int) -> bool:
            kept = rows & self.rows(place)
            return not kept if all_of_them else kept != rows

        return bisect_left(range(len(self._codes)), True, key=excludes)
