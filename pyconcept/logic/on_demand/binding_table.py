"""Evaluate the literals of a guard on many bindings at once, a column at a time.

A rule is split into a *skeleton*, which computes its outputs, and a *guard*, which only tests (see
`guards.py`). An *instance* is one use of the skeleton in deriving an example, with a value for each
of its variables. The search has to know for which instances a guard holds.

A `BindingTable` starts with a row for each instance and a column for each variable. Say that there
are three instances, and the guard is `member(x, z) AND even(z)`. `extended` evaluates the first
literal, which brings the new variable z. It has two answers for the second instance and none for
the third, so the result is a new table with one row for each answer:

    instance  x                 instance  x       z
    0         [1]               0         [1]     1
    1         [2, 3]     ->     1         [2, 3]  2
    2         []                1         [2, 3]  3

`tested` then finds that `even(z)` holds only in the middle row, so the guard holds for instance 1.
If no row has several answers, as with `head(x, z)`, the new column is added to the same table.

A literal is described by two classes of `skeletons.py`. Its `Mode` names the relation, and says
which arguments are inputs. A `Subgoal` is a mode with the variables of its inputs and outputs.

A cell holds the number by which the Prolog session knows a term. Columns have numbers too. Many
literals compute equal columns, so those share a number, and with it all that is computed from them.

A set of rows is an integer with one byte, 0 or 1, for each row. That takes more room than a bit,
but `int.from_bytes` and `int.to_bytes` then convert whole columns of truth values in one call.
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
from pyconcept.logic.prolog.session import NO_TERM, PrologSession

_STEPS_PER_CALL = 30  # One call evaluates a relation on every row of a table.
_STEPS_PER_CONSTANT = 60
_STEPS_PER_THRESHOLD = 100

TermColumn = tuple[int, ...]  # one variable's term in each row
Terms = tuple[int, ...]  # the terms of some arguments in one row
ColumnNumbers = tuple[int, ...]  # positions in `BindingTable.cells`
RowAnswers = Sequence[Terms]  # the outputs of each answer that a relation gives for one row
# For each output of a literal, this has the column that it must match, or None for a new variable.
OutputColumns = tuple[int | None, ...]
GuardTest = tuple[Subgoal, int]  # a literal with no new variable, and the rows where it holds


class Extended(NamedTuple):
    """The result of a literal that brings new variables.

    Attributes
    ----------
    table
        The table that has the new columns. It is a new one only if some row has several answers.
    sources
        The old row from which each row of a new table comes, or None if the table is not new.
    columns
        The columns of the new variables.
    holding
        The set of the table's rows that have an answer.
    """

    table: BindingTable
    sources: Sequence[int] | None
    columns: ColumnNumbers
    holding: int


class BindingTable:
    """Bindings of a rule's variables, stored by column.

    Attributes
    ----------
    cells
        The columns, by their numbers.
    height
        The number of rows.
    owners
        The instance to which each row belongs, or None if row k is instance k.
    tested, extended
        The methods `_tested` and `_extended`, with their results cached.
    """

    def __init__(self, session: PrologSession, owners: Sequence[int] | None, height: int) -> None:
        self._session = session
        self.owners = owners
        self.height = height
        self.cells: list[TermColumn] = []
        self._numbers: dict[TermColumn, int] = {}
        self._answers: dict[tuple[Mode, ColumnNumbers], list[RowAnswers]] = {}
        self.tested, self.extended = cache(self._tested), cache(self._extended)

    def number(self, column: TermColumn) -> int:
        """Return the number of a column, and add it if it is new."""
        if (number := self._numbers.setdefault(column, len(self.cells))) == len(self.cells):
            self.cells.append(column)
        return number

    def _rows(self, columns: ColumnNumbers) -> Iterator[Terms]:
        """Return the terms that each row has in some columns."""
        if not columns:
            return repeat((), self.height)
        return zip(*map(self.cells.__getitem__, columns), strict=True)

    def _called(self, mode: Mode, inputs: ColumnNumbers) -> list[RowAnswers]:
        """Return each row's answers when a relation is called on some columns."""
        self._session.process.effort.spend(_STEPS_PER_CALL + self.height)
        if (mode, inputs) not in self._answers:
            answers = self._session.answers(mode.name, mode.inputs)
            calls = list(self._rows(inputs))
            answers.fetch(calls)
            self._answers[mode, inputs] = list(map(answers.__getitem__, calls))
        return self._answers[mode, inputs]

    def _tested(self, mode: Mode, inputs: ColumnNumbers, outputs: ColumnNumbers) -> int:
        """Return the set of rows on which a literal with no new variable holds."""
        return int.from_bytes(map(contains, self._called(mode, inputs), self._rows(outputs)))

    def matching(
        self, mode: Mode, inputs: ColumnNumbers, outputs: OutputColumns
    ) -> list[RowAnswers]:
        """Return each row's answers that agree with the outputs that already have columns."""
        found = self._called(mode, inputs)
        for place, column in enumerate(outputs):
            if column is not None:
                pairs = zip(found, self.cells[column], strict=True)
                found = [[row for row in rows if row[place] == cell] for rows, cell in pairs]
        return found

    def _extended(self, mode: Mode, inputs: ColumnNumbers, outputs: OutputColumns) -> Extended:
        """Evaluate a literal that brings new variables, and add a column for each of them.

        If no row has several answers, the columns are added to this table, with `NO_TERM` in the
        rows that have none. Otherwise they start a new table that has one row for each answer. The
        caller then copies the old columns that it needs, by `Extended.sources`.
        """
        found = self.matching(mode, inputs, outputs)
        table = self
        sources = None
        if max(map(len, found)) > 1:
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
    goal: Subgoal, first_new: int, found: Sequence[RowAnswers], session: PrologSession
) -> Iterator[GuardTest]:
    """Yield the tests that result when a literal's new variables are replaced by constants.

    If `head(x, z)` gives z = a in rows 0 and 2 and z = b in row 1, the tests are `head(x, a)`, with
    rows 0 and 2, and `head(x, b)`, with row 1.

    The new variables are numbered from `first_new`. `found` has each row's answers.
    """
    holding: dict[Terms, bytearray] = defaultdict(lambda: bytearray(len(found)))
    places = [place for place, variable in enumerate(goal.outputs) if variable >= first_new]
    for row, answers in enumerate(found):
        for outputs in answers:
            holding[tuple([outputs[place] for place in places])][row] = 1
    session.process.effort.spend(2 * len(found) + _STEPS_PER_CONSTANT * len(holding))
    names = session.constants(t for terms in holding for t in terms)
    literal = goal.literal
    for terms, rows in holding.items():
        arguments = (v if v < first_new else names[terms[v - first_new]] for v in literal.variables)
        yield _test(goal.mode, replace(literal, arguments=tuple(arguments))), int.from_bytes(rows)


def comparisons(columns: dict[int, TermColumn], session: PrologSession) -> Iterator[GuardTest]:
    """Yield each threshold on some variables of one numeric type, and each comparison of two.

    `columns` has the column of each variable. A threshold is the roundest number between two
    neighbouring values. A row that has no number passes no test.
    """
    names = session.constants(t for column in columns.values() for t in column if t != NO_TERM)
    values = {v: [number_of(names.get(t, "")) for t in column] for v, column in columns.items()}
    for variable, column in values.items():
        rows_at: dict[float, int] = defaultdict(int)
        for row, value in enumerate(reversed(column)):  # the first row is the highest byte
            if value is not None:
                rows_at[value] |= 1 << (8 * row)
        session.process.effort.spend(10 * len(column) + _STEPS_PER_THRESHOLD * len(rows_at))
        below = 0
        with_number = sum(rows_at.values())
        for low, high in pairwise(sorted(rows_at)):
            below |= rows_at[low]
            threshold = spelled(Fraction(str(shortest(low, high))))
            yield _test(COMPARISON, Literal("<=", (variable, threshold))), below
            yield _test(COMPARISON, Literal(">", (variable, threshold))), with_number ^ below
    for pair in combinations(values, 2):
        for one, other in (pair, pair[::-1]):
            for sign, holds in (("<", lt), ("<=", le)):
                rows = zip(values[one], values[other], strict=True)
                found = (a is not None and b is not None and holds(a, b) for a, b in rows)
                yield _test(COMPARISON, Literal(sign, (one, other))), int.from_bytes(found)


def _test(mode: Mode, literal: Literal) -> Subgoal:
    """Return a literal as a subgoal that only reads its variables."""
    return Subgoal(mode, inputs=tuple(literal.variables), outputs=(), written=literal)
