"""Some conditions and a table's rows, as the facts of `hypothesis.lp` and `coverage.lp`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import RowGroups, bitset, members
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer, Assumptions, Solver
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.choice import coverage_facts
from pyconcept.tables.candidates.constraints import constraint_facts, constraint_programs
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

Body = tuple[int, ...]  # the numbers of its conditions in the catalog, rising

_CELLS_PER_CHOICE = 10  # what a condition costs clingo, beside a cell


class TableEncoding:
    """Rows that meet the same conditions are one example. With `rows`, each of those is one.

    `instances` are further examples, after the table's own.
    """

    def __init__(
        self,
        catalog: Catalog,
        numbers: Sequence[int],
        extension: Extension | None,
        strategy: Strategy,
        rows: Sequence[int] | None = None,
        instances: Sequence[TableRow] = (),
    ) -> None:
        self.catalog, self.numbers = catalog, numbers
        self._extension, self._strategy = extension, strategy
        self.menu = catalog.menu(numbers)
        sets = list(map(catalog.rows, numbers))
        self._rows = range(catalog.data.size) if rows is None and not strategy.is_shipped else rows
        if self._rows is None:
            self._groups = RowGroups(catalog.data.everyone, sets)
            self._signatures = self._groups.signatures
        else:
            met, shown = dict.fromkeys(self._rows, 0), bitset(self._rows)
            for k, inside in enumerate(sets):
                for row in members(inside & shown):
                    met[row] |= 1 << k
            self._signatures = list(met.values())
        choices = list(enumerate(self.menu.choices))
        for cells in instances:
            self._signatures.append(bitset(k for k, c in choices if c.accepts(cells[c.column])))
        self._covered: dict[Body, int] = {}

    @property
    def size(self) -> int:
        """What it costs to ground, in cells."""
        columns = len({choice.column for choice in self.menu.choices})
        return len(self._signatures) * columns + _CELLS_PER_CHOICE * len(self.numbers)

    @cached_property
    def question(self) -> Question:
        data, menu, extension, strategy = (
            self.catalog.data,
            self.menu,
            self._extension,
            self._strategy,
        )
        text = (
            menu.facts(data.bias.max_conditions)
            + constraint_facts(menu.choices, data, extension, strategy)
            + coverage_facts(menu.cells(self._signatures))
        )
        programs = ["hypothesis", "coverage", *constraint_programs(data, extension, strategy)]
        return Question(programs, text, (), extension, strategy)

    def tally(self, rows: int) -> dict[int, int]:
        if self._rows is None:
            return self._groups.tally(rows)
        inside = set(members(rows))
        return {k: 1 for k, row in enumerate(self._rows) if row in inside}

    def body(self, answer: Answer) -> Body:
        return tuple(sorted(self.numbers[atom[-1]] for atom in answer if atom[0] == "chosen"))

    def stating(self, body: Body) -> Assumptions:
        return [(("chosen", k), number in body) for k, number in enumerate(self.numbers)]

    @cached_property
    def _solver(self) -> Solver:
        return self.question.loading("excluded").ground(Effort())

    def covered(self, body: Body) -> int:
        """The examples that the programs do not exclude, for a body that they allow."""
        if body not in self._covered:
            if (answer := self._solver.first(self.stating(body))) is None:
                raise self.question.rejection("a rule")
            excluded = bitset(atom[1] for atom in answer if atom[0] == "excluded")
            self._covered[body] = ((1 << len(self._signatures)) - 1) & ~excluded
        return self._covered[body]
