"""The instance that splits a version space most evenly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from math import prod
from operator import and_
from random import Random
from typing import Any

from pyconcept.core.effort import Effort, keeping, out_of_steps
from pyconcept.core.text import Value
from pyconcept.spaces.base import Query
from pyconcept.spaces.conjunctions.axis import Axis, Ordered
from pyconcept.spaces.conjunctions.masks import MaskCensus
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.table import TableRow

RowQuery = Query[dict[str, Value | None]]

_STEPS = 3_000_000
_STEPS_PER_COUNT = 20
_GRID = 40  # of a wider scale, this many positions are tried, and then those near the best


class QuerySearch:
    """A local search, then an exhaustive one for as long as the effort lasts."""

    def __init__(
        self, problem: SpaceProblem, census: MaskCensus, effort: Effort, missing: bool
    ) -> None:
        self.problem, self.census, self.effort = problem, census, effort
        self.columns, self.options = list(problem.columns), _options(problem, missing)
        self.complete = _is_narrow(problem)
        self.steps, self.cost = effort.steps(_STEPS), census.cost + _STEPS_PER_COUNT
        self.values = [values[0] for values in self.options]
        self.votes = self._count(self._suffixes()[0])
        self.optimal = False

    def run(self) -> RowQuery:
        with keeping(self._query):
            while not self._perfect and self._sweep():
                pass
            if not self._perfect:
                self._exhaust()
            self.optimal = self.complete
        return self._query()

    def _query(self) -> RowQuery:
        instance = dict(zip(self.problem.data.names, _row(self.problem, self.values), strict=True))
        return Query(
            instance, self.votes, self.census.total - self.votes, self.optimal or self._perfect
        )

    def _split(self, votes: int) -> int:
        return min(votes, self.census.total - votes)

    @property
    def _perfect(self) -> bool:
        return self._split(self.votes) == self.census.total // 2

    def _count(self, mask: Any) -> int:
        self.effort.check()
        if self.steps is not None:
            self.steps -= self.cost
            if self.steps < -self.cost:
                raise out_of_steps()
        return self.census.count(mask)

    def _mask(self, k: int, value: Value | None) -> Any:
        return self.census.accepting(self.columns[k], value)

    def _suffixes(self) -> list[Any]:
        masks = [self._mask(k, value) for k, value in enumerate(self.values)]
        return list(accumulate(reversed(masks), and_, initial=self.census.covering))[::-1]

    def _sweep(self) -> bool:
        """Give each attribute in turn its best value; say whether any changed."""
        before, after, start = self.census.covering, self._suffixes(), self.votes
        for k, (*_, axis) in enumerate(self.problem.columns.values()):
            others = before & after[k + 1]
            self._try(k, others, self.options[k])
            if isinstance(axis, Ordered) and _is_wide(axis):
                self._close_in(k, axis, others)
            if self._perfect:
                break
            before &= self._mask(k, self.values[k])
        return self.votes != start

    def _try(self, k: int, others: Any, values: Sequence[Value | None]) -> None:
        for value in values:
            if value != self.values[k]:
                votes = self._count(others & self._mask(k, value))
                if self._split(votes) > self._split(self.votes):
                    self.values[k], self.votes = value, votes

    def _close_in(self, k: int, axis: Ordered, others: Any) -> None:
        scale = axis.scale
        step = (scale.last - scale.first + 1) // 2
        while step and self.values[k] is not None:
            here = scale.reach(self.values[k])[0]
            near = (p for p in (here - step, here + step) if scale.first <= p <= scale.last)
            self._try(k, others, [scale.value(position) for position in near])
            step = step * 2 // 3

    def _exhaust(self) -> None:
        """Fixing one more attribute never adds votes, so a branch with too few is closed."""
        stack: list[tuple[Any, tuple[Value | None, ...]]] = [(self.census.covering, ())]
        while stack and not self._perfect:
            mask, values = stack.pop()
            if (votes := self._count(mask)) <= self._split(self.votes):
                continue
            if (k := len(values)) < len(self.options):
                stack += [(mask & self._mask(k, v), (*values, v)) for v in self.options[k][::-1]]
            elif self._split(votes) > self._split(self.votes):
                self.values, self.votes = list(values), votes


def _row(problem: SpaceProblem, values: Sequence[Value | None]) -> TableRow:
    """The instance with a value for each column that has an axis."""
    data = problem.data
    row = list(map(_any_value, data.attributes, (column.values for column in data.columns)))
    for column, value in zip(problem.columns, values, strict=True):
        row[column] = value
    return tuple(row)


def _is_narrow(problem: SpaceProblem) -> bool:
    return not any(isinstance(axis, Ordered) and _is_wide(axis) for axis in problem.axes)


def _is_wide(axis: Ordered) -> bool:
    return max(axis.low - axis.scale.first, axis.scale.last - axis.high) > _GRID


def _options(problem: SpaceProblem, missing: bool) -> list[list[Value | None]]:
    """For each column that has an axis, the values to try. A gap is one where it is tested for."""
    gap = [None] if missing or problem.data.bias.missing else []
    return [
        list(dict.fromkeys([*(v for axis in reversed(axes) for v in _values(axis)), *gap]))
        for axes in problem.columns.values()
    ]


def _values(axis: Axis) -> list[Value | None]:
    """Values that the conditions tell apart, the most accepted first."""
    if isinstance(axis, Ordered):
        scale = axis.scale
        sides = ((axis.low, scale.first), (axis.high, scale.last))
        steps = [min(_GRID, abs(end - start)) or 1 for start, end in sides]
        positions = (
            start + (end - start) * k // count
            for (start, end), count in zip(sides, steps, strict=True)
            for k in range(count + 1)
        )
        tried = list(dict.fromkeys(positions))
        # A number that lies on a cut meets the bounds on both its sides, as no value seen does.
        cuts = [scale.bound(">=", p) for p in tried if scale.attribute.has_cuts and p > scale.first]
        return list(dict.fromkeys([*map(scale.value, tried), *(cut.values[0] for cut in cuts)]))
    attribute = axis.choices[0].condition.on
    inner = set(attribute.parents)
    alike: dict[tuple[bool, ...], Value | None] = {}
    for position, value in enumerate(axis.column.values or [_any_value(attribute, ())]):
        if position not in inner:
            alike.setdefault(tuple(choice.accepts(value) for choice in axis.choices), value)
    return [alike[accepted] for accepted in sorted(alike, key=lambda accepted: -sum(accepted))]


def _any_value(attribute: Attribute, values: Sequence[Value]) -> Value | None:
    inner = set(attribute.parents)
    leaves = (value for position, value in enumerate(values) if position not in inner)
    return next(leaves, attribute.low if attribute.kind == "range" else None)


def instances(problem: SpaceProblem, most: int, missing: bool) -> tuple[Iterator[TableRow], bool]:
    """Every instance that conditions tell apart, or else `most` at random; and which of the two."""
    options = _options(problem, missing)
    if prod(map(len, options)) <= most:
        return (_row(problem, values) for values in product(*options)), _is_narrow(problem)
    random = Random(0)
    return (_row(problem, list(map(random.choice, options))) for _ in range(most)), False
