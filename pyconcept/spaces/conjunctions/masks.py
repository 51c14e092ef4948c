"""A census of conjunctions in which a set of members is a mask, and masks intersect with `&`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from pyconcept.core.text import Value
from pyconcept.tables.table import TableRow


class MaskCensus(ABC):
    """It relies on the shipped coverage: a member covers a row when it accepts each cell."""

    total: int
    covering: Any  # the mask of the members that cover anything at all
    columns: Sequence[int]  # those that some member may constrain

    @property
    def cost(self) -> int:
        """The steps that one count takes."""
        return self.total // 500

    @abstractmethod
    def accepting(self, column: int, value: Value | None) -> Any: ...

    @abstractmethod
    def count(self, mask: Any) -> int: ...

    def votes(self, instances: Sequence[TableRow]) -> Iterator[int]:
        for row in instances:
            mask = self.covering
            for column in reversed(self.columns):
                mask &= self.accepting(column, row[column])
            yield self.count(mask)
