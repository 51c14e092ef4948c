"""The values from which the next instance to ask about is built, in a space of conjunctions.

The search in `spaces/queries.py` gives each attribute a value from its *domain*. Values that meet
the same conditions get the same votes, so a domain needs only one of each kind. For example, if the
only condition left on Sky is `Sky = sunny`, its domain is `sunny` and one other value.

The conditions that are left on an attribute come in axes (`axis.py`): `Ordered` for its bounds, and
`Unordered` for the rest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pyconcept.core.text import Value
from pyconcept.spaces.conjunctions.axis import Axis, Ordered, Unordered
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.queries import QueryDomain
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.candidates.conditions import Scale

# How many bounds on each side of a scale are all tried. Of more, a grid of this many is tried, and
# then the positions near the best. Raising it proves more queries optimal, and takes longer.
_GRID = 40


def query_domains(problem: SpaceProblem, *, with_missing: bool) -> list[QueryDomain]:
    """Return each attribute's domain. It has the missing value if a condition tests for that."""
    data = problem.data
    missing = [None] if with_missing or data.bias.missing else []
    domains = []
    for index, attribute in enumerate(data.attributes):
        axes = problem.columns.get(index, [])
        if not axes:
            domains.append(QueryDomain([_any_value(attribute, data.columns[index].values)]))
            continue
        values = [value for axis in reversed(axes) for value in _distinct_values(axis)]
        domain = QueryDomain(list(dict.fromkeys([*values, *missing])))
        if isinstance(bounds := axes[-1], Ordered) and _is_wide(bounds):
            scale = bounds.scale
            domain = QueryDomain(
                domain.values, partial(_shifted, scale), scale.last - scale.first + 1
            )
        domains.append(domain)
    return domains


def _grid_size(axis: Ordered) -> int:
    """Return how many positions are tried on each side of a scale."""
    # A number line has two positions for each value.
    return 2 * _GRID if axis.scale.attribute.has_cuts else _GRID


def _is_wide(axis: Ordered) -> bool:
    """Return whether an axis has too many bounds to try them all."""
    return max(axis.low - axis.scale.first, axis.scale.last - axis.high) > _grid_size(axis)


def _shifted(scale: Scale, value: Value, distance: int) -> Iterator[Value]:
    """Yield the values that lie so many positions below and above a value, on its scale."""
    here = scale.reach(value)[0]
    near = (here - distance, here + distance)
    return (scale.value(position) for position in near if scale.first <= position <= scale.last)


def _distinct_values(axis: Axis) -> list[Value | None]:
    """Return values that the conditions of an axis tell apart, the most accepted first."""
    if isinstance(axis, Unordered):
        return _one_of_each_kind(axis)
    positions = []
    for tightest, end in ((axis.low, axis.scale.first), (axis.high, axis.scale.last)):
        steps = min(_grid_size(axis), abs(end - tightest)) or 1
        positions += [tightest + (end - tightest) * k // steps for k in range(steps + 1)]
    return list(map(axis.scale.value, dict.fromkeys(positions)))


def _one_of_each_kind(axis: Unordered) -> list[Value | None]:
    """Return one value for each way in which the conditions of an axis can come out."""
    attribute = axis.choices[0].condition.on
    if attribute.ordered:  # its conditions here ask only whether there is a value
        return [_any_value(attribute, axis.column.values)]
    by_answers: dict[tuple[bool, ...], Value | None] = {}
    for value in list(_leaves(attribute, axis.column.values)) or [None]:
        by_answers.setdefault(tuple(choice.accepts(value) for choice in axis.choices), value)
    return [by_answers[answers] for answers in sorted(by_answers, key=sum, reverse=True)]


def _leaves(attribute: Attribute, values: Sequence[Value]) -> Iterator[Value | None]:
    """Yield a column's values, except the inner nodes of a taxonomy."""
    inner = set(attribute.parents)
    return (value for position, value in enumerate(values) if position not in inner)


def _any_value(attribute: Attribute, values: Sequence[Value]) -> Value | None:
    """Return a known value of an attribute, or None if it has none."""
    return next(_leaves(attribute, values), attribute.low if attribute.kind == "range" else None)
