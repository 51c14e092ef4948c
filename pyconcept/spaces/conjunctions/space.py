"""The version space: every hypothesis that fits the examples, as an object to question."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.core.text import html_table
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.census import MAX_NODES
from pyconcept.spaces.conjunctions import algebra
from pyconcept.spaces.conjunctions.conflict import conflict, least_errors
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.problem import Batch
from pyconcept.spaces.conjunctions.trace import Trace
from pyconcept.tables.candidates.constraints import read_extension
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.strategy import Extend


def table_space(
    data: Dataset,
    extend: Extend,
    strategy: Strategy,
    time_limit: float | Effort | None,
    max_nodes: int | None,
) -> VersionSpace:
    """The space of a table whose bias holds its limits."""
    data = replace(data, positive=data.find_class())
    positives, extension = data.rows_of(data.find_class()), read_extension(extend, data)
    batches, nodes = (Batch(data.everyone),), max_nodes or MAX_NODES
    return VersionSpace(data, positives, batches, extension, time_limit, nodes, strategy)


class VersionSpace(ConjunctionEngine):
    """It is lazy, never changes, and pickles. Examples are numbered from 1."""

    def trace(self, limit: int = 50) -> Trace:
        """Candidate Elimination step by step. Each boundary is cut at `limit` (0: never)."""
        return Trace(self, limit)

    # When nothing fits

    def conflict(self) -> list[int]:
        """A minimal set of examples that nothing fits; none when the space is not empty."""
        return [row + 1 for row in members(conflict(self))] if self.is_empty else []

    def least_errors(self) -> int:
        """The fewest mistakes that any hypothesis makes."""
        return least_errors(self)

    # Algebra

    def add(self, instance: object, label: object = True) -> VersionSpace:
        """The space with one more example. The label is True, False or a class."""
        return algebra.added(self, self.row(instance), label)

    def retract(self, number: int) -> VersionSpace:
        """The space without one of its examples."""
        return algebra.retracted(self, number)

    def __and__(self, other: VersionSpace) -> VersionSpace:
        return (
            algebra.intersection(self, other) if isinstance(other, VersionSpace) else NotImplemented
        )

    def __le__(self, other: VersionSpace) -> bool:
        return algebra.is_subset(self, other) if isinstance(other, VersionSpace) else NotImplemented

    def __lt__(self, other: VersionSpace) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, VersionSpace) and {*self.data.names} == {*other.data.names}
        return alike and isinstance(other, VersionSpace) and self <= other <= self

    # Display

    def __repr__(self) -> str:
        return f"<VersionSpace: {self.size_text()}; S = {self.specific!r}; G = {self.general!r}>"

    def _repr_html_(self) -> str:
        rows: list[list[str]] = []
        for name, boundary in (("G", self.general), ("S", self.specific)):
            shown, complete = boundary.head(20)
            rows += [[name, *h.cells()] for h in shown] + ([] if complete else [[name, "… (cut)"]])
        why = f"; examples {self.conflict()} conflict" if self.is_empty else ""
        return html_table(rows, ["", *self.data.names], f"Version space: {self.size_text()}{why}")
