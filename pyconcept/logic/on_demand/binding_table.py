"""Evaluate the literals of a guard on many bindings at once, a column at a time.

A binding gives each variable of a rule a Prolog term, which is known by its number in the session.
A table has a row for each binding and a column for each variable. Many literals compute equal
columns, so equal columns share a number, and with it everything that is computed from them.

A set of rows is an integer with one byte, 0 or 1, for each row. That takes more room than a bit,
but `int.from_bytes` and `int.to_bytes` then convert whole columns of truth values in one call.

A *guard* is the part of a rule that only tests (see `guards.py`). Say that x has the column `[1],
[2,3], []` and the guard is `head(x, z) AND even(z)`. `extended` adds the column `1, 2, none` for z,
and `tested` then finds that only the second row passes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, pairwise, repeat
from operator import contains, le, lt
from typing import NamedTuple

from pyconcept.core.thresholds import shortest
from pyconcept.logic.builtins import spelled
from pyconcept.logic.clause import Literal
from pyconcept.logic.constants import number_of
from pyconcept.logic.on_demand.derivations import MAX_BINDINGS, TooManyBindings
from pyconcept.logic.on_demand.skeletons import COMPARISON, Mode, Subgoal
from pyconcept.logic.prolog.session import NO_TERM, Numbers, PrologSession

_STEPS_PER_CALL = 30  # of a relation on a whole column
_STEPS_PER_CONSTANT = 60
_STEPS_PER_THRESHOLD = 100

# For each output of a literal: the column that it must match, or None for a new variable.
OutputColumns = tuple[int | None, ...]
GuardTest = tuple[Subgoal, int]  # a literal with no new variable, and the rows where it holds


class Extended(NamedTuple):
    """The result of a literal that brings new variables."""

    table: BindingTable  # the same one, unless some row has several answers
    sources: Sequence[int] | None  # in that case, the old row that each new row comes from
    columns: Numbers  # of the new variables
    holding: int  # the set of rows that have an answer


class BindingTable:
    """Columns of one height. `cells` has the terms of each column.

    `owners` gives the rule instance that each row extends. It is None if row k is instance k.
    """

    def __init__(self, session: PrologSession, owners: Sequence[int] | None, height: int) -> None:
        self._session, self.owners, self.height = session, owners, height
        self.cells: list[Numbers] = []
        self._numbers: dict[Numbers, int] = {}
        self._answers: dict[tuple[Mode, Numbers], list[Sequence[Numbers]]] = {}
        self.tested, self.extended = cache(self._tested), cache(self._extended)

    def number(self, column: Numbers) -> int:
        """Return the number of a column, and add it if it is new."""
        if (number := self._numbers.setdefault(column, len(self.cells))) == len(self.cells):
            self.cells.append(column)
        return number

    def _rows(self, columns: Numbers) -> Iterator[Numbers]:
        if not columns:
            return repeat((), self.height)
        return zip(*map(self.cells.__getitem__, columns), strict=True)

    def _called(self, mode: Mode, inputs: Numbers) -> list[Sequence[Numbers]]:
        """Return each row's answers when a relation is called on some columns."""
        self._session.process.effort.spend(_STEPS_PER_CALL + self.height)
        if (mode, inputs) not in self._answers:
            answers, calls = self._session.answers(mode.name, mode.inputs), list(self._rows(inputs))
            answers.fetch(calls)
            self._answers[mode, inputs] = list(map(answers.__getitem__, calls))
        return self._answers[mode, inputs]

    def _tested(self, mode: Mode, inputs: Numbers, outputs: Numbers) -> int:
        """Return the set of rows on which a literal with no new variable holds."""
        return int.from_bytes(map(contains, self._called(mode, inputs), self._rows(outputs)))

    def matching(
        self, mode: Mode, inputs: Numbers, outputs: OutputColumns
    ) -> list[Sequence[Numbers]]:
        """Return each row's answers that agree with the outputs that already have columns."""
        found = self._called(mode, inputs)
        for place, column in enumerate(outputs):
            if column is not None:
                pairs = zip(found, self.cells[column], strict=True)
                found = [[row for row in rows if row[place] == cell] for rows, cell in pairs]
        return found

    def _extended(self, mode: Mode, inputs: Numbers, outputs: OutputColumns) -> Extended:
        found, table, sources = self.matching(mode, inputs, outputs), self, None
        if max(map(len, found)) > 1:  # a new table gets one row for each answer
            sources = [source for source, answers in enumerate(found) for _ in answers]
            self._session.process.effort.spend(4 * len(sources))
            if len(sources) > MAX_BINDINGS:
                raise TooManyBindings
            owners = sources if self.owners is None else [self.owners[row] for row in sources]
            table = BindingTable(self._session, owners, len(sources))
            found = [(answer,) for answer in chain.from_iterable(found)]
        columns = [
            table.number(tuple([answers[0][place] if answers else NO_TERM for answers in found]))
            for place, column in enumerate(outputs)
            if column is None
        ]
        return Extended(table, sources, tuple(columns), int.from_bytes(map(bool, found)))


def tests_with_constants(
    goal: Subgoal, first_new: int, found: Sequence[Sequence[Numbers]], session: PrologSession
) -> Iterator[GuardTest]:
    """Yield a literal with each answer that occurs as constants, in place of its new variables.

    The new variables are numbered from `first_new`. `found` has each row's answers.
    """
    holding: dict[Numbers, bytearray] = defaultdict(lambda: bytearray(len(found)))
    places = [place for place, variable in enumerate(goal.outputs) if variable >= first_new]
    for row, answers in enumerate(found):
        for outputs in answers:
            holding[tuple([outputs[place] for place in places])][row] = 1
    session.process.effort.spend(2 * len(found) + _STEPS_PER_CONSTANT * len(holding))
    names, literal = session.constants(t for terms in holding for t in terms), goal.literal
    for terms, rows in holding.items():
        arguments = (v if v < first_new else names[terms[v - first_new]] for v in literal.variables)
        yield _test(goal.mode, replace(literal, arguments=tuple(arguments))), int.from_bytes(rows)


def comparisons(columns: dict[int, Numbers], session: PrologSession) -> Iterator[GuardTest]:
    """Yield each threshold on some variables of one numeric type, and each comparison of two."""
    names = session.constants(t for column in columns.values() for t in column if t != NO_TERM)
    values = {v: [number_of(names.get(t, "")) for t in column] for v, column in columns.items()}
    for variable, column in values.items():
        rows_at: dict[float, int] = defaultdict(int)
        for row, value in enumerate(reversed(column)):  # the first row is the highest byte
            if value is not None:
                rows_at[value] |= 1 << (8 * row)
        session.process.effort.spend(10 * len(column) + _STEPS_PER_THRESHOLD * len(rows_at))
        below, numbers = 0, sum(rows_at.values())
        for low, high in pairwise(sorted(rows_at)):
            below |= rows_at[low]
            threshold = spelled(Fraction(str(shortest(low, high))))
            yield _test(COMPARISON, Literal("<=", (variable, threshold))), below
            yield _test(COMPARISON, Literal(">", (variable, threshold))), numbers ^ below
    for pair in combinations(values, 2):
        for one, other in (pair, pair[::-1]):
            for sign, holds in (("<", lt), ("<=", le)):
                rows = zip(values[one], values[other], strict=True)
                found = (a is not None and b is not None and holds(a, b) for a, b in rows)
                yield _test(COMPARISON, Literal(sign, (one, other))), int.from_bytes(found)


def _test(mode: Mode, literal: Literal) -> Subgoal:
    """Return a literal as a subgoal that only reads its variables."""
    return Subgoal(mode, tuple(literal.variables), (), literal)
