"""Which of many examples a clause covers, computed on NumPy arrays.

The examples become one more table, with a column for each argument of the head and one for the
example's number. Joining it with the body (see `elimination.py`) and projecting on that number
gives the covered examples. Memory then follows the facts, and not examples times constants.

Constants are replaced by integer *codes* (see `arrays.py`). The *observed* case is for graphs: a
rule such as `IF Friend(y, x) THEN Friend(x, y)` reads the target's known facts, but must not derive
an example from that very example.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from pyconcept.core.row_sets import mask_of, row_set
from pyconcept.logic.clause import UNEQUAL, Clause, Literal, Row, Signature
from pyconcept.logic.evaluate.arrays import Ints, joint_codes
from pyconcept.logic.evaluate.elimination import Assignments, CodedFacts

# Variables that no clause has: an example's number, and a code that identifies its tuple.
_EXAMPLE, _TUPLE = -1, -2


class CodedExamples:
    """Some tuples of a target, as arrays.

    If `observed`, the target in a body stands for its known facts, but an example may never be
    derived from itself. So each tuple has a code, and those two codes must differ.
    """

    def __init__(
        self, facts: CodedFacts, rows: Sequence[Row], target: Signature, observed: bool
    ) -> None:
        self._facts = facts
        self._size = len(rows)
        self._observed = target if observed else None
        columns = facts.codes.columns(rows, target[1])
        known = facts.columns(target) if observed else [column[:0] for column in columns]
        tuples = joint_codes([np.concatenate(pair) for pair in zip(columns, known, strict=True)])
        self._columns = [np.arange(len(rows)), tuples[: len(rows)], *columns]
        self._known = [*known, tuples[len(rows) :]]
        self._no_tuple = tuples.max(initial=0) + 1

    def covered(self, clause: Clause, among: int) -> int:
        """Return the examples of a row set that a clause covers. The clause need not be safe."""
        found = np.zeros(self._size, np.bool_)
        for examples, *_ in self.values(clause, among):
            found[examples] = True
        return row_set(found)

    def values(self, clause: Clause, among: int, *variables: int) -> Iterator[list[Ints]]:
        """Yield the bindings of some variables for the examples of a row set, in pieces.

        Each piece is a column of examples' numbers, followed by a column for each variable.
        """
        facts, kept = self._facts, [_EXAMPLE, *variables]
        rows = np.flatnonzero(mask_of(among, self._size))
        terms = (_EXAMPLE, _TUPLE, *clause.head.arguments)
        tables = [facts.scan([column[rows] for column in self._columns], terms)]
        literals = (clause.head, *clause.body)
        bound = {v for literal in literals if literal.binds for v in literal.variables}
        filters = [facts.filter(literal, bound) for literal in clause.body if not literal.binds]
        uses = Counter(v for literal in literals for v in set(literal.variables))
        needed = {*variables, *(v for v, times in uses.items() if times > 1)}
        for fact_variable, literal in zip(count(_TUPLE - 1, -1), clause.body):
            if literal.binds and literal.signature == self._observed:
                tables.append(self._known_facts(literal, fact_variable, needed))
                filters.append(facts.filter(Literal(UNEQUAL, (fact_variable, _TUPLE))))
            elif literal.binds:
                tables.append(facts.table(literal))
        for piece in facts.solutions(tables, filters, kept):
            yield [piece.columns[variable] for variable in kept]

    def constants(self, codes: Ints) -> list[str]:
        """Return the constants that some codes stand for."""
        return [constant for (constant,) in self._facts.codes.rows([codes])]

    def _known_facts(self, literal: Literal, fact_variable: int, needed: set[int]) -> Assignments:
        """Return the known facts that match a literal, with each one's code in `fact_variable`.

        If several facts agree on the `needed` variables, at least one is not the example. They
        become one row with a code that no example has, which keeps the join small.
        """
        table = self._facts.scan(self._known, (*literal.arguments, fact_variable))
        kept = {v: column for v, column in table.columns.items() if v in needed}
        if not 0 < len(kept) < len(table.columns) - 1:
            return table
        groups = joint_codes(list(kept.values()))
        has_twin = np.bincount(groups)[groups] > 1
        codes = np.where(has_twin, self._no_tuple, table.columns[fact_variable])
        return Assignments({**table.columns, fact_variable: codes}).project({*kept, fact_variable})
