"""Some of a catalog's conditions, with the table's rows, as a question for clingo.

Each answer set of the question is one body made of those conditions (`hypothesis.lp`), with the
examples that it excludes (`coverage.lp`). A search then adds its own program, such as
`best_rule.lp`. This implements `Encoding` of `search/language.py`.

A *body* is a rule's conditions, as their numbers in the `Catalog`. To keep the question small, rows
that meet the same conditions become one *example*. With two conditions, a table of any length has
at most four.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import RowGroups, bitset, members
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import TABLE_CONJUNCTIONS
from pyconcept.solver.solver import Answer, Assumptions, Solver
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.choice import coverage_facts
from pyconcept.tables.candidates.constraints import constraint_facts, constraint_programs
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

Body = tuple[int, ...]  # a rule's conditions, as their numbers in the catalog, rising

_CELLS_PER_CHOICE = 10  # grounding a condition takes as long as this many cells


class TableEncoding:
    """The bodies that the conditions `numbers` can make.

    Rows that meet the same conditions are merged into one example. If `rows` are given, each of
    those is an example instead. `instances` are further examples, numbered after the table's own.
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
        is_edited = not strategy.allows(TABLE_CONJUNCTIONS)  # and then it may tell equal rows apart
        self._rows = range(catalog.data.size) if rows is None and is_edited else rows
        # An example's signature has bit k set if it meets the encoding's condition k.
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
        """What it costs to ground, in cells: about its examples times its columns."""
        columns = len({choice.column for choice in self.menu.choices})
        return len(self._signatures) * columns + _CELLS_PER_CHOICE * len(self.numbers)

    @cached_property
    def question(self) -> Question:
        """The programs and facts, with the bias and the extension."""
        data, menu = self.catalog.data, self.menu
        extension, strategy = self._extension, self._strategy
        text = (
            menu.facts(data.bias.max_conditions)
            + constraint_facts(menu.choices, data, extension, strategy)
            + coverage_facts(menu.cells(self._signatures))
        )
        programs = ["hypothesis", "coverage", *constraint_programs(data, extension, strategy)]
        return Question(programs, text, (), extension, strategy)

    def tally(self, rows: int) -> dict[int, int]:
        """Map each example that stands for some of `rows` to how many of them it stands for."""
        if self._rows is None:
            return self._groups.tally(rows)
        inside = set(members(rows))
        return {k: 1 for k, row in enumerate(self._rows) if row in inside}

    def body(self, answer: Answer) -> Body:
        """Return the body that an answer set chose."""
        return tuple(sorted(self.numbers[atom[-1]] for atom in answer if atom[0] == "chosen"))

    def stating(self, body: Body) -> Assumptions:
        """Return assumptions that hold only in the answer set of this body."""
        return [(("chosen", k), number in body) for k, number in enumerate(self.numbers)]

    @cached_property
    def _solver(self) -> Solver:
        return self.question.loading("excluded").ground(Effort())

    def covered(self, body: Body) -> int:
        """Return the set of examples that the programs say a body covers. They must allow it."""
        if body not in self._covered:
            if (answer := self._solver.first(self.stating(body))) is None:
                raise self.question.rejection("a rule")
            excluded = bitset(atom[1] for atom in answer if atom[0] == "excluded")
            self._covered[body] = ((1 << len(self._signatures)) - 1) & ~excluded
        return self._covered[body]
