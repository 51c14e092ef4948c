"""Some of a catalog's conditions, with the table's rows, as a question for clingo.

Each answer set of the question is one body made of those conditions (`hypothesis.lp`), with the
examples that it excludes (`coverage.lp`). A search then adds its own program, such as
`best_rule.lp`. This implements `Encoding` of `search/language.py`.

A *body* is a rule's conditions, as their numbers in the `Catalog`. To keep the question small, rows
that meet the same conditions become one *example*. With two conditions, a table of any length has
at most four. An example's *signature* is an integer whose bit k is set if the example meets the
k-th of the encoded conditions.

The facts are written by `choice.py`, which has three more terms:

- A *choice* is a condition that clingo may put in the body. It is numbered from 0 within this
  encoding, so choice k is the catalog's condition `numbers[k]`.
- The *menu* is the list of the choices, with which of them imply or exclude each other.
- A *cell* is one example's value in one column, which clingo knows by the choices that it fails.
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

    Rows are never merged if the user has edited the ASP programs, because an edited program may
    treat two rows differently even though they meet the same conditions.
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
        row_sets = list(map(catalog.rows, numbers))
        programs_are_edited = not strategy.allows(TABLE_CONJUNCTIONS)
        self._merges_rows = rows is None and not programs_are_edited
        # Unless rows are merged, example k is the table's row `_rows[k]`.
        self._rows = range(catalog.data.size) if rows is None else rows
        if self._merges_rows:
            self._groups = RowGroups(catalog.data.everyone, row_sets)
            self._signatures = self._groups.signatures
        else:
            self._signatures = _signatures_of(self._rows, row_sets)
        choices = list(enumerate(self.menu.choices))
        for instance in instances:
            met = (k for k, choice in choices if choice.accepts(instance[choice.column]))
            self._signatures.append(bitset(met))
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
        return Question(programs, text, extension=extension, strategy=strategy)

    def tally(self, rows: int) -> dict[int, int]:
        """Map each example that stands for some of `rows` to how many of them it stands for."""
        if self._merges_rows:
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
        """A solver that also shows `excluded(E)` for each example E that the body misses."""
        return self.question.loading("excluded").ground(Effort())

    def covered(self, body: Body) -> int:
        """Return the set of examples that the programs say a body covers. They must allow it."""
        if body not in self._covered:
            if (answer := self._solver.first(self.stating(body))) is None:
                raise self.question.rejection("a rule")
            excluded = bitset(atom[1] for atom in answer if atom[0] == "excluded")
            self._covered[body] = ((1 << len(self._signatures)) - 1) & ~excluded
        return self._covered[body]


def _signatures_of(rows: Sequence[int], row_sets: Sequence[int]) -> list[int]:
    """Return the signature of each of some rows, given the row set that meets each condition."""
    signatures, wanted = dict.fromkeys(rows, 0), bitset(rows)
    for k, row_set in enumerate(row_sets):
        for row in members(row_set & wanted):
            signatures[row] |= 1 << k
    return list(signatures.values())
