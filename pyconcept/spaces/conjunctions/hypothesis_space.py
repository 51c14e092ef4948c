"""The hypothesis space of a table: the conditions that a conjunction may be made of.

This is what `engine.py` calls its `language`. It does not look at the examples' classes. The
conditions themselves come from `tables/candidates`, as they do for rules, and are of two sorts. The
few conditions such as `Sky = sunny` are `listed`. Bounds such as `Age > 30` are too many to list,
so each ordered attribute has a `Scale` that makes them when they are needed.

What is particular to a version space is where a bound on a number or a date may lie. `Thresholds`
says that, and `number_scales.py` explains it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import comb
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pyconcept.core.lazy import computed_once
from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.number_scales import ExactScale, MidwayScale, between
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.candidates.conditions import Scale, bounds_on, is_negatable, listed_choices
from pyconcept.tables.candidates.constraints import constrained, reads_thresholds, watched_marks
from pyconcept.tables.condition import Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.spaces.where.tree import Formula

Point = tuple[str, Value]  # the name of a number or date attribute, and a value on its line


class Thresholds(NamedTuple):
    """Which bounds a hypothesis may put on a number or a date.

    There are three kinds:

    - "exact" has the bounds just inside and just outside each of the examples' values, and of the
      further values in `points`. It gives the true S, G and verdicts.
    - "grouped" has one bound between each two values, so one hypothesis for each group that the
      examples can't tell apart. It gives the count.
    - "midway" has just the thresholds that the terms of a rule set have.

    An interval with no ends is `IS KNOWN`. It is a candidate where it can differ from `?`, and with
    `always_known` on every number and date.
    """

    kind: Literal["exact", "grouped", "midway"] = "midway"
    points: frozenset[Point] = frozenset()
    always_known: bool = False


@dataclass(frozen=True, eq=False)
class HypothesisSpace:
    """The candidate conditions for a dataset, whatever its labels are, and the constraints."""

    data: Dataset
    extension: Extension | None
    thresholds: Thresholds
    formula: Formula | None = None  # the query that filters the space

    @computed_once
    def scales(self) -> dict[int, Scale | None]:
        """For the position of each attribute that the bias allows, its scale if it is ordered."""
        return {
            index: self._scale(index, attribute) if attribute.ordered else None
            for index, attribute in enumerate(self.data.attributes)
            if attribute.name not in self.data.bias.forbidden
        }

    @computed_once
    def numbers(self) -> dict[int, Attribute]:
        """The number and date attributes that the bias allows, by position."""
        attributes = enumerate(self.data.attributes)
        forbidden = self.data.bias.forbidden
        return {k: a for k, a in attributes if a.has_cuts and a.name not in forbidden}

    def _scale(self, index: int, attribute: Attribute) -> Scale:
        """Return the scale of an ordered attribute, of the kind that `thresholds` asks for."""
        if not attribute.has_cuts or self.thresholds.kind == "midway":
            return Scale(self.data, index)
        if self.thresholds.kind == "grouped":
            return MidwayScale(self.data, index)
        added = (value for name, value in self.thresholds.points if name == attribute.name)
        return ExactScale(self.data, index, {*added, *self.stated_points(index)})

    def stated_points(self, index: int) -> set[Value]:
        """Return the values on an attribute's line at which the constraints can make a change."""
        attribute = self.data.attributes[index]
        points = {bound.values[0] for bound in bounds_on(attribute, self.data.bias.required)}
        if self.formula:
            from pyconcept.spaces.conjunctions.filters import named_values

            points |= named_values(self.formula, self.data, index)
        if self.extension and reads_thresholds(self.extension, attribute):
            # These are the numbers that the extension names, each between two quotes.
            quoted = map(attribute.printed, self.extension.text.split('"')[1::2])
            spelled = {value for value in quoted if value is not None}
            # The extension may allow the thresholds beside a number, and not the number itself.
            values: set[Any] = {*self.data.columns[index].values, *points, *spelled}
            beside = (pair for pair in pairwise(sorted(values)) if not spelled.isdisjoint(pair))
            points |= spelled | {between(attribute, *pair) for pair in beside}
        return points

    def marks(self, scale: Scale) -> Sequence[int]:
        """Return the positions whose bounds the constraints may tell from their neighbours'."""
        marks = watched_marks(scale, self.data, self.extension)
        if self.formula:
            from pyconcept.spaces.conjunctions.filters import query_marks

            marks = [*marks, *query_marks(self.formula, scale)]
        if isinstance(scale, ExactScale) and not reads_thresholds(self.extension, scale.attribute):
            # A statement is about all the bounds between two of the examples' values.
            seen = scale.seen
            nearest = (bisect_left(seen, mark) for mark in marks)
            return [*marks, *(place for k in nearest for place in seen[max(0, k - 1) : k + 1])]
        return marks

    def listed(self, index: int, values: Iterable[Value] | None = None) -> list[Choice]:
        """Return an attribute's conditions other than bounds; with `values`, just on those."""
        attribute = self.data.attributes[index]
        choices = listed_choices(attribute, index, self.data.bias, values)
        if self._needs_known(index) and all(c.condition.op != "known" for c in choices):
            choices.append(Choice(Condition(attribute, "known"), 2 * index))
        return choices

    def _needs_known(self, index: int) -> bool:
        """Return whether `IS KNOWN` is a candidate because it is the widest interval.

        Any bound rejects a missing value, and counts as a use of its attribute. Where that matters,
        no bound is the most general one, since each can be moved further out. Their limit is
        `IS KNOWN`, so without it there would be no G.
        """
        kind, _, always_known = self.thresholds
        attribute, bias = self.data.attributes[index], self.data.bias
        if not attribute.has_cuts or kind == "midway" or bias.missing is False:
            return False
        may_be_required = attribute.name in bias.required or (kind == "exact" and self.extension)
        return bool(always_known or may_be_required or self.data.columns[index].missing)

    def kinds_left_out(self) -> dict[str, str]:
        """Return the kinds of condition that could say more here, by the word that allows each."""
        data = self.data
        bias = self.data.bias
        kinds = {}
        negatable = (data.attributes[k] for k in self.scales if is_negatable(data.attributes[k]))
        most_values = max((len(attribute.values) for attribute in negatable), default=0)
        if most_values and not (bias.negation or bias.sets):
            kinds["negation"] = "!="
        # With 3 values, any set of 2 can be written with `!=`, so sets would add nothing to it.
        values_without_sets = 3 if bias.negation else 0
        if most_values > values_without_sets and not bias.sets:
            kinds["sets"] = "sets of values"
        with_missing = [] if bias.missing else [k for k in self.scales if data.columns[k].missing]
        if with_missing:
            has_known = all(map(self._needs_known, with_missing))
            kinds["missing"] = "IS MISSING" if has_known else "IS MISSING or IS KNOWN"
        return kinds

    @property
    def is_free(self) -> bool:
        """Whether any constraint on one attribute can go with any constraint on another."""
        return not self.is_constrained and self.data.bias.max_conditions is None

    @property
    def is_constrained(self) -> bool:
        """Whether anything is ruled out, besides whole attributes and long conjunctions."""
        return self.formula is not None or constrained(self.data, self.extension)

    @property
    def constrains_numbers(self) -> bool:
        """Whether the constraints may treat two equally good intervals differently."""
        bias = self.data.bias
        names = {attribute.name for attribute in self.numbers.values()}
        items = (*bias.forbidden, *bias.required)
        named = {item if isinstance(item, str) else item.attribute for item in items}
        lacks_widest = bias.missing is False and any(
            self.data.columns[index].missing for index in self.numbers
        )
        return bool(names) and bool(self.extension or self.formula or names & named or lacks_widest)

    def free_size(self, without: Iterable[int] = ()) -> int:
        """Return the number of hypotheses, the empty one included, if the space `is_free`.

        The attributes at the positions `without` are left out.
        """
        size = 1
        for index in self.scales.keys() - set(without):
            scale = self.scales[index]
            choices = self.listed(index)
            parts = sum(choice.part for choice in choices)
            # Each count includes `?`: the interval from end to end, or the set that drops nothing.
            intervals_or_sets = (
                comb(scale.last - scale.first + 2, 2) if scale else max(1, 2**parts - 1)
            )
            size *= intervals_or_sets + len(choices) - parts
        return 1 + size

    def other_conditions(self, taken: Iterable[Choice]) -> Iterator[Condition]:
        """Yield every condition except some. A set is given by the values it drops, as `!=`."""
        by_column: dict[int, list[Choice]] = {}
        for choice in taken:
            by_column.setdefault(choice.column, []).append(choice)
        for index, scale in self.scales.items():
            own = by_column.get(index, [])
            conditions = {choice.condition for choice in own}
            yield from (c.condition for c in self.listed(index) if c.condition not in conditions)
            if scale:
                bounds = [choice for choice in own if choice.condition.is_bound]
                # A lower bound has an even slot, and an upper bound an odd one.
                lower = [choice.span for choice in bounds if choice.slot % 2 == 0]
                upper = [choice.span for choice in bounds if choice.slot % 2 == 1]
                yield from _other_bounds(scale, ">=", scale.first + 1, scale.last, lower)
                yield from _other_bounds(scale, "<=", scale.first, scale.last - 1, upper)

    def excluding(self, row: TableRow) -> Iterator[Choice]:
        """Yield the conditions that a row fails; of the bounds on each side, only the weakest."""
        for index, scale in self.scales.items():
            yield from (choice for choice in self.listed(index) if not choice.accepts(row[index]))
            if not scale:
                continue
            low, high = scale.reach(row[index])
            if low < scale.last:
                yield scale.choice(">=", low + 1, low + 1)
            if high > scale.first:
                yield scale.choice("<=", high - 1, high - 1)


def _other_bounds(
    scale: Scale, op: Op, first: int, last: int, taken: Iterable[tuple[int, int]]
) -> Iterator[Condition]:
    """Yield the bounds at the positions from `first` to `last` that lie in no `taken` span."""
    start = first
    for taken_from, taken_to in [*sorted(taken), (last + 1, last + 1)]:
        yield from (scale.bound(op, position) for position in range(start, taken_from))
        start = taken_to + 1
