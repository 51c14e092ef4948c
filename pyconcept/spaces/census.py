"""All the members in a form that can be counted: a short list, or else a decision diagram."""

from __future__ import annotations

from itertools import islice
from math import prod
from typing import TYPE_CHECKING, Any

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset
from pyconcept.core.text import Value
from pyconcept.errors import LimitError
from pyconcept.spaces.base import Listed
from pyconcept.spaces.conjunctions.answers import column_order, hypotheses
from pyconcept.spaces.conjunctions.axis import Axis, Ordered
from pyconcept.spaces.conjunctions.masks import MaskCensus
from pyconcept.spaces.conjunctions.oracle import Oracle
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.candidates.constraints import constrained
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.spaces.conjunctions.diagram import Diagram

MAX_NODES = 6_000_000
MAX_LISTED = 50_000
_FEW = 128  # listing this many takes less time than importing the diagram library


class BitCensus(MaskCensus, Listed[Hypothesis, TableRow]):
    """Listed members whose masks are sets of bits."""

    def __init__(self, problem: SpaceProblem, members: list[Hypothesis]) -> None:
        self._names, self.columns = problem.data.names, [axis.index for axis in problem.axes]
        self.members, self.total = members, len(members)
        self.covering = bitset(k for k, h in enumerate(members) if h.conditions is not None)
        holders: dict[Any, list[int]] = {}
        for k, member in enumerate(members):
            for condition in member.conditions or ():
                holders.setdefault(condition, []).append(k)
        self._holders: dict[str, list[tuple[Any, int]]] = {}
        for condition, numbers in holders.items():
            self._holders.setdefault(condition.attribute, []).append((condition, bitset(numbers)))

    def accepting(self, column: int, value: Value | None) -> int:
        mask: int = self.covering
        for condition, holders in self._holders.get(self._names[column], ()):
            if not condition.accepts(value):
                mask &= ~holders
        return mask

    def count(self, mask: int) -> int:
        return mask.bit_count()


def take_census(oracle: Oracle, effort: Effort, max_nodes: int) -> BitCensus | Diagram:
    """Raises `LimitError` when the space is too intricate to count."""
    problem = oracle.problem

    def listed(most: int) -> BitCensus | None:
        members = None if _surely_more(oracle, effort, most) else few_members(problem, effort, most)
        return None if members is None else BitCensus(problem, members)

    # With errors allowed, a space of few members can still need a huge diagram on the way.
    if (problem.loose or prod(map(_most_constraints, problem.axes)) <= _FEW) and (
        few := listed(_FEW + 1)
    ):
        return few
    from pyconcept.spaces.conjunctions.diagram import build_diagram

    try:
        return build_diagram(problem, effort, max_nodes)
    except LimitError:
        if census := listed(min(MAX_LISTED, max_nodes)):
            return census
        raise


def _surely_more(oracle: Oracle, effort: Effort, most: int) -> bool:
    """Whether one member shows that there are more than `most`, as it does in a wide table.

    One attribute for each row keeps out all that the member does. Any of the others can be dropped.
    """
    problem = oracle.problem
    enough = problem.data.size + most.bit_length()
    if len(problem.columns) < enough or constrained(problem.data, problem.extension):
        return False
    chosen = (atom[1] for atom in oracle.member(effort) or () if atom[0] == "chosen")
    return len({problem.menu.choices[k].column for k in chosen}) >= enough


def few_members(problem: SpaceProblem, effort: Effort, most: int) -> list[Hypothesis] | None:
    """The members in order, unless there are more than `most`."""
    members = list(islice(hypotheses(problem, "members", effort, True), most + 1))
    return sorted(members, key=column_order(problem.data.names)) if len(members) <= most else None


def _most_constraints(axis: Axis) -> int:
    if isinstance(axis, Ordered):
        return (axis.low - axis.scale.first + 1) * (axis.scale.last - axis.high + 1)
    return 1 << len(axis.choices) if axis.choices[0].part else len(axis.choices) + 1
