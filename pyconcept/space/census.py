"""All the members in a form that can be counted: a short list, or else a decision diagram."""

from __future__ import annotations

from itertools import islice
from math import prod
from typing import TYPE_CHECKING, Any, Protocol

from pyconcept.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.model.bits import bitset
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.text import Value
from pyconcept.space.axis import Axis, Ordered
from pyconcept.space.listing import column_order, hypotheses
from pyconcept.space.problem import Problem

if TYPE_CHECKING:
    from random import Random

MAX_NODES = 6_000_000
MAX_LISTED = 50_000
_FEW = 128  # listing this many takes less time than importing the diagram library


class Census(Protocol):
    """A set of members is a mask, and masks intersect with `&`."""

    total: int
    covering: Any  # the mask of the members that cover anything at all

    @property
    def cost(self) -> int: ...  # of one count, in steps
    def accepting(self, column: int, value: Value | None) -> Any: ...
    def count(self, mask: Any) -> int: ...
    def draw(self, random: Random) -> Hypothesis: ...


class Listed:
    """The members one by one."""

    def __init__(self, problem: Problem, members: list[Hypothesis]) -> None:
        self._names = problem.data.names
        self._members = members
        self.total, self.cost = len(members), len(members) // 500
        self.covering = bitset(k for k, h in enumerate(members) if h.conditions is not None)
        holders: dict[Any, list[int]] = {}
        for k, member in enumerate(members):
            for condition in member.conditions or ():
                holders.setdefault(condition, []).append(k)
        self._holders: dict[str, list[tuple[Any, int]]] = {}
        for condition, numbers in holders.items():
            self._holders.setdefault(condition.attribute, []).append((condition, bitset(numbers)))
        self._sorted: list[Hypothesis] = []

    def accepting(self, column: int, value: Value | None) -> int:
        mask = self.covering
        for condition, holders in self._holders.get(self._names[column], ()):
            if not condition.accepts(value):
                mask &= ~holders
        return mask

    def count(self, mask: int) -> int:
        return mask.bit_count()

    def draw(self, random: Random) -> Hypothesis:
        self._sorted = self._sorted or sorted(self._members, key=column_order(self._names))
        return random.choice(self._sorted)


def take_census(problem: Problem, effort: Effort, max_nodes: int) -> Census:
    """Raises `LimitError` when the space is too intricate to count."""

    def listed(most: int) -> Listed | None:
        members = list(islice(hypotheses(problem, "members", effort, True), most + 1))
        return Listed(problem, members) if len(members) <= most else None

    # With errors allowed, a space of few members can still need a huge diagram on the way.
    if (problem.loose or prod(map(_most_constraints, problem.axes)) <= _FEW) and (
        few := listed(_FEW + 1)
    ):
        return few
    from pyconcept.space.diagram import build_diagram

    try:
        return build_diagram(problem, effort, max_nodes)
    except LimitError:
        if census := listed(min(MAX_LISTED, max_nodes)):
            return census
        raise


def _most_constraints(axis: Axis) -> int:
    if isinstance(axis, Ordered):
        return (axis.low - axis.scale.first + 1) * (axis.scale.last - axis.high + 1)
    return 1 << len(axis.choices) if axis.choices[0].part else len(axis.choices) + 1
