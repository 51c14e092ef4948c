"""Every short conjunction over a table, for the searches and programs that combine several."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import bitset
from pyconcept.errors import InputError, NoAnswerError
from pyconcept.solver.extension import Extension
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.best_rule.language import stated_limits
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.candidates.quantiles import QuantileCatalog
from pyconcept.tables.exact.term_matrix import Spelling, TermMatrix, TermPool, TooLarge, row_flags
from pyconcept.tables.table import TableRow

MAX_CONJUNCTIONS = 1_000_000  # tried; each that is kept takes about 200 bytes
MAX_LISTED = 20_000  # that a researcher's programs may give


class TableTerms:
    """The conjunctions of a catalog that the bias and the extension allow."""

    def __init__(
        self,
        catalog: QuantileCatalog,
        examples: Examples,
        extension: Extension | None,
        strategy: Strategy,
    ) -> None:
        self.catalog, self.examples, self.data = catalog, examples, catalog.data
        self.extension, self.strategy = extension, strategy
        self.rows_by_programs: dict[Body, int] = {}  # once they are `listed`

    def limits(self) -> list[str]:
        """Which conjunctions there are, in words that follow "rules"."""
        stated = stated_limits(self.data.bias, self.extension)
        return [*stated, *self.strategy.limits, *self.examples.limits, *self.catalog.limits()]

    @cached_property
    def _slots(self) -> list[list[Body]]:
        return list(self.catalog.fillings())

    @cached_property
    def fillings(self) -> list[Body]:
        """The conditions as they print, which the numbers of a spelling stand for."""
        return [filling for slot in self._slots for filling in slot]

    def body(self, spelling: Spelling) -> Body:
        return tuple(sorted(number for k in spelling for number in self.fillings[k]))

    def pool(self, effort: Effort, *, target: int | None = None, pure: bool = False) -> TermPool:
        """The conjunctions, merged by what they cover."""
        catalog, most = self.catalog, self.data.bias.max_conditions
        if catalog.conjunctions(most) > MAX_CONJUNCTIONS:
            raise TooLarge(f"there are over {MAX_CONJUNCTIONS:,} conjunctions to choose from")
        slots = [] if most == 0 else self._slots
        sets = [catalog.covered(body, self.data.everyone) for slot in slots for body in slot]
        return TermPool.of(
            sets,
            [number for number, slot in enumerate(slots) for _ in slot],
            self._masses,
            effort,
            max_conditions=len(slots) if most is None else most,
            allows=None if catalog.allows_all else lambda s: catalog.allows(self.body(s)),
            target=target,
            pure=pure,
        )

    @cached_property
    def _masses(self) -> Array:
        size, examples = self.data.size, self.examples
        strata = examples.strata or ((1, examples.everyone),)
        weights = sum(np.int64(weight) * row_flags(rows, size) for weight, rows in strata)
        return np.column_stack(
            [weights * row_flags(rows, size) for rows in examples.classes.values()]
        )

    # What the programs say

    def confirmed(self, bodies: Sequence[Body]) -> TermMatrix:
        """What some bodies cover by the shipped programs, which raise `Rejected` at a bad one."""
        numbers = sorted({number for body in bodies for number in body})
        encoding = TableEncoding(self.catalog, numbers, self.extension, self.strategy)
        masses = np.zeros((len(encoding.tally(self.data.everyone)), self._masses.shape[1]), int)
        for k, rows in enumerate(self.examples.classes.values()):
            for weight, inside in self.examples.strata or ((1, rows),):
                for example, count in encoding.tally(rows & inside).items():
                    masses[example, k] += weight * count
        return TermMatrix.of(list(map(encoding.covered, bodies)), masses)

    def listed(self, effort: Effort) -> tuple[list[Body], TermMatrix]:
        """Every body that a researcher's programs give, and what they say that each covers."""
        self.rows_by_programs = covered = self._covered((), effort)
        if not covered and not self.catalog.constrained:
            raise NoAnswerError("your programs allow no conjunction at all", "Loosen them.")
        longest_first = sorted(covered, key=lambda body: (len(body), body), reverse=True)
        printed = {self.catalog.conditions(body): body for body in longest_first}
        bodies = list(reversed(printed.values()))
        return bodies, TermMatrix.of([covered[body] for body in bodies], self._masses)

    def covered_by_programs(
        self, bodies: Sequence[Body], instances: Sequence[TableRow], effort: Effort
    ) -> list[int]:
        """The set of some instances that a researcher's programs say each body covers."""
        covered = self._covered(instances, effort)
        if not all(body in covered for body in bodies):
            mend = "Let no constraint on one conjunction count example/1."
            raise InputError("an instance with no sign changes the programs' members", mend)
        return [covered[body] >> self.data.size for body in bodies]

    def _covered(self, instances: Sequence[TableRow], effort: Effort) -> dict[Body, int]:
        if len(self.catalog) > MAX_LISTED:
            raise TooLarge(f"your programs would be given over {MAX_LISTED:,} conditions")
        numbers, everyone = range(len(self.catalog)), (1 << self.data.size + len(instances)) - 1
        encoding = TableEncoding(
            self.catalog, numbers, self.extension, self.strategy, None, instances
        )
        covered = {}
        for count, answer in enumerate(encoding.question.loading("excluded").answers(effort)):
            if count == MAX_LISTED:
                raise TooLarge(f"your programs give over {MAX_LISTED:,} conjunctions")
            excluded = bitset(atom[1] for atom in answer if atom[0] == "excluded")
            covered[encoding.body(answer)] = everyone & ~excluded
        return covered
