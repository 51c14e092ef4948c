"""The instance that splits a version space most evenly."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import and_
from typing import Any, NamedTuple

from pyconcept.effort import Effort, keeping, out_of_steps
from pyconcept.errors import NoAnswerError
from pyconcept.model.attribute import Attribute
from pyconcept.model.table import Row, show_row
from pyconcept.model.text import Value
from pyconcept.space.axis import Axis, Ordered
from pyconcept.space.census import Census
from pyconcept.space.problem import Problem

_STEPS = 3_000_000
_STEPS_PER_COUNT = 20
_GRID = 40  # of a wider scale, this many positions are tried, and then those near the best


class Query(NamedTuple):
    """`optimal` says that no instance of known values splits the members more evenly."""

    instance: dict[str, Value | None]
    votes_for: int
    votes_against: int
    optimal: bool
    row: int | None = None  # among candidates: its position, from 0

    def __repr__(self) -> str:
        votes = f"{self.votes_for} for, {self.votes_against} against"
        return f"{show_row(self.instance.values())}  {votes}"

    def to_json(self) -> dict[str, Any]:
        votes = {"for": self.votes_for, "against": self.votes_against}
        row = {} if self.row is None else {"row": self.row + 1}
        return {"instance": self.instance, **votes, "optimal": self.optimal, **row}


def votes_for(problem: Problem, census: Census, row: Row) -> int:
    """How many members cover a row."""
    mask = census.covering
    for axis in reversed(problem.axes):
        mask &= census.accepting(axis.index, row[axis.index])
    return census.count(mask)


class QuerySearch:
    """A local search, then an exhaustive one for as long as the effort lasts."""

    def __init__(self, problem: Problem, census: Census, effort: Effort, missing: bool) -> None:
        self.problem, self.census, self.effort = problem, census, effort
        self.options = [_values(axis) + [None] * missing for axis in problem.axes]
        self.complete = not any(isinstance(a, Ordered) and _is_wide(a) for a in problem.axes)
        self.steps, self.cost = effort.steps(_STEPS), census.cost + _STEPS_PER_COUNT
        self.values = [values[0] for values in self.options]
        self.votes = self._count(self._suffixes()[0])
        self.optimal = False

    def run(self) -> Query:
        with keeping(self._query):
            while not self._perfect and self._sweep():
                pass
            if not self._perfect:
                self._exhaust()
            self.optimal = self.complete
        return self._query()

    def _query(self) -> Query:
        data = self.problem.data
        row = [
            _any_value(a, column.values)
            for a, column in zip(data.attributes, data.columns, strict=True)
        ]
        for axis, value in zip(self.problem.axes, self.values, strict=True):
            row[axis.index] = value
        instance = dict(zip(data.names, row, strict=True))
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
        return self.census.accepting(self.problem.axes[k].index, value)

    def _suffixes(self) -> list[Any]:
        masks = [self._mask(k, value) for k, value in enumerate(self.values)]
        return list(accumulate(reversed(masks), and_, initial=self.census.covering))[::-1]

    def _sweep(self) -> bool:
        """Give each attribute in turn its best value; say whether any changed."""
        before, after, start = self.census.covering, self._suffixes(), self.votes
        for k, axis in enumerate(self.problem.axes):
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


def _is_wide(axis: Ordered) -> bool:
    return max(axis.low - axis.scale.first, axis.scale.last - axis.high) > _GRID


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
        is_number = scale.attribute.kind == "number"
        cuts = [scale.bound(">=", p) for p in tried if is_number and p > scale.first]
        return list(dict.fromkeys([*map(scale.value, tried), *(cut.values[0] for cut in cuts)]))
    attribute = axis.choices[0].condition.on
    inner = set(attribute.parents)
    alike: dict[tuple[bool, ...], Value] = {}
    for position, value in enumerate(attribute.values):
        if position not in inner:
            alike.setdefault(tuple(choice.accepts(value) for choice in axis.choices), value)
    return [alike[accepted] for accepted in sorted(alike, key=lambda accepted: -sum(accepted))]


def _any_value(attribute: Attribute, values: Sequence[Value]) -> Value | None:
    inner = set(attribute.parents)
    leaves = (value for position, value in enumerate(values) if position not in inner)
    return next(leaves, attribute.low if attribute.kind == "range" else None)


def best_query(problem: Problem, census: Census, effort: Effort, candidates: object) -> Query:
    if census.total == 1:
        raise NoAnswerError("one hypothesis is left, so there is nothing to ask", "See `space`.")
    if candidates is not None:
        return _best_row(problem, census, effort, candidates)
    query = QuerySearch(problem, census, effort, missing=False).run()
    if not query.votes_for or not query.votes_against:
        # Members such as `strong` and `?`, with no other value known, differ only on a missing one.
        query = QuerySearch(problem, census, effort, missing=True).run()
    return query


def _best_row(problem: Problem, census: Census, effort: Effort, candidates: object) -> Query:
    from pyconcept.reading.instances import to_table

    rows: dict[Row, int] = {}
    for number, row in enumerate(to_table(candidates, problem.data.attributes).rows()):
        rows.setdefault(row, number)
    if not rows:
        raise NoAnswerError("there are no candidate rows", "Give at least one.")
    best: list[Query] = []
    with keeping(lambda: best[-1] if best else None):
        for row, number in rows.items():
            effort.check()
            votes = votes_for(problem, census, row)
            if not best or min(votes, census.total - votes) > min(best[-1][1:3]):
                instance = dict(zip(problem.data.names, row, strict=True))
                best.append(Query(instance, votes, census.total - votes, False, number))
        return best[-1]._replace(optimal=True)
    return best[-1]
