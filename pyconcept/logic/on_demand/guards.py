"""The guards of a skeleton: the further literals that a rule can have, and what each set keeps.

A rule is split into a *skeleton*, which has its recursive calls and the literals that compute their
inputs and the head's outputs, and a *guard*, which has the rest and can only make it fail.
`search.py` asks here for a skeleton's guards of each length. A *subgoal* is a literal with its
inputs and outputs told apart.

An instance of a skeleton is one binding of its variables that takes part in some derivation. All
that matters about a guard is which instances it keeps. So of guards that keep the same ones, only
one of the shortest is given.

A guard has a stem, which is its literals that bring new variables, and tests on the variables that
it then has. `head(x, z) AND even(z)` has a stem of one literal and one test. Stems are evaluated on
a table of bindings (see `binding_table.py`). Each test is a set of that table's rows, so several
tests together cost only an AND.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.enumerate.prepare import MAX_ARITY
from pyconcept.logic.on_demand.binding_table import (
    BindingTable,
    ColumnNumbers,
    GuardTest,
    OutputColumns,
    comparisons,
    tests_with_constants,
)
from pyconcept.logic.on_demand.derivations import JoinPlan, TooManyBindings
from pyconcept.logic.on_demand.skeletons import Mode, Permits, Subgoal, placings
from pyconcept.logic.prolog.session import Numbers, PrologSession

CONSTANT_LIMITS = "constants only as the outputs of a condition that brings no variable"

_MOST_BYTES = 1 << 29  # for the guards of one length on one stem; beyond it they are skipped
_GUARD_BYTES = 100  # of one guard, besides its set of rows

_STEPS_PER_LITERAL = 8
_STEPS_PER_GUARD = 30


class Guard(NamedTuple):
    """The literals of a guard, and the instances that it keeps."""

    goals: tuple[Subgoal, ...]
    kept: bytes  # for each instance of the skeleton: 1 if the guard holds of it, or else 0


class _LiteralRank(NamedTuple):
    """A stem has its literals in rising rank, so that each set of them is made in one order."""

    newest_variable: int  # This is the highest of the literal's variables that are not new.
    relation: int
    goal: Subgoal  # Each new variable is replaced by -1 here.


class _StemLiteral(NamedTuple):
    """A literal that can extend a stem, and the types of all variables once it is added."""

    rank: _LiteralRank
    goal: Subgoal
    types: tuple[str, ...]


class _Stem(NamedTuple):
    """Some literals that bring new variables, evaluated on all the instances."""

    goals: tuple[Subgoal, ...]
    types: tuple[str, ...]  # Every variable has a type here, and the skeleton's come first.
    table: BindingTable
    columns: ColumnNumbers  # each variable's column in the table
    holding: int  # the set of the table's rows on which all the literals hold
    rank: _LiteralRank | tuple[()]  # This is the last literal's rank, or () in an empty stem.

    def columns_of(self, goal: Subgoal) -> tuple[ColumnNumbers, OutputColumns]:
        """Return the columns of a literal's inputs and of its outputs."""
        columns = self.columns
        outputs = [columns[v] if v < len(columns) else None for v in goal.outputs]
        return tuple([columns[v] for v in goal.inputs]), tuple(outputs)


class _UsefulTest(NamedTuple):
    """A literal that brings no variable, and the rows of a stem on which it holds."""

    goal: Subgoal
    rows: int
    may_be_idle: bool  # a rule may need it to be safe or allowed, even if it removes no row


class Guards:
    """The guards of one skeleton, whose instances are `bindings`.

    `skipped` says that some guard had too many bindings to try.
    """

    def __init__(
        self,
        plan: JoinPlan,
        bindings: Sequence[Numbers],
        modes: Sequence[Mode],
        bias: ClauseBias,
        session: PrologSession,
        permits: Permits | None,
    ) -> None:
        self._skeleton = plan.skeleton
        self._modes = tuple(modes)
        self._bias = bias
        self._session = session
        self._permits = permits
        self._spend = session.process.effort.spend
        self._instances = len(bindings)
        self._loose = plan.skeleton.loose_variables()
        self.skipped = False
        table = BindingTable(session, owners=None, height=len(bindings))
        cells = list(zip(*bindings, strict=True))
        columns = tuple(table.number(cells[place]) for _, place in sorted(plan.places.items()))
        every_row = int.from_bytes(b"\1" * len(bindings))
        # Item k of these two lists has the stems, or the guards, of k literals.
        self._stems = [[_Stem((), plan.skeleton.types, table, columns, every_row, rank=())]]
        self._guards: list[list[Guard]] = []
        self._seen: set[bytes] = set()

    def of_length(self, length: int) -> list[Guard]:
        """Return the guards of so many literals that keep other instances than any shorter one."""
        if len(self._skeleton.body) + length > self._bias.conditions:
            return []
        for next_length in range(len(self._guards), length + 1):
            if next_length:
                self._stems.append([new for stem in self._stems[-1] for new in self._grown(stem)])
            stems = chain.from_iterable(self._stems)
            self._guards.append([g for stem in stems for g in self._with_tests(stem, next_length)])
        return self._guards[length]

    def _grown(self, stem: _Stem) -> Iterator[_Stem]:
        """Yield the stem with each further literal that brings a variable."""
        for rank, goal, types in _stem_literals(self._modes, stem.types, self._bias.variables):
            self._spend(_STEPS_PER_LITERAL)
            if rank < stem.rank:
                continue
            try:
                table, sources, new, holding = stem.table.extended(
                    goal.mode, *stem.columns_of(goal)
                )
            except TooManyBindings:
                self.skipped = True
                continue
            if sources is None:
                old = stem.columns
                holding = holding & stem.holding
            else:  # the old columns are copied into the new table
                self._spend(len(sources) * len(stem.columns))
                cells = map(stem.table.cells.__getitem__, stem.columns)
                old = tuple(table.number(tuple(map(c.__getitem__, sources))) for c in cells)
                held = stem.holding.to_bytes(stem.table.height)
                holding = int.from_bytes(map(held.__getitem__, sources))
            goals = (*stem.goals, goal)
            if holding and (not self._permits or self._permits(self._skeleton, goals, None)):
                yield _Stem(goals, types, table, old + new, holding, rank)

    def _all_tests(self, stem: _Stem) -> Iterator[GuardTest]:
        """Yield every literal on the stem's variables that brings no new one."""
        bias = self._bias
        table = stem.table
        first_new = len(stem.types)
        goals = _test_literals(self._modes, stem.types)
        self._spend(_STEPS_PER_LITERAL * len(goals))
        for goal in goals:
            yield goal, table.tested(goal.mode, *stem.columns_of(goal))
        if bias.constants:  # they take the place of new variables, so the limit on those is lifted
            for _, goal, types in _stem_literals(self._modes, stem.types, first_new + MAX_ARITY):
                if all(map(bias.may_name, types[first_new:])):
                    found = table.matching(goal.mode, *stem.columns_of(goal))
                    yield from tests_with_constants(goal, first_new, found, self._session)
        for kind in bias.numbers:
            alike = (variable for variable, own in enumerate(stem.types) if own == kind)
            yield from comparisons({v: table.cells[stem.columns[v]] for v in alike}, self._session)

    def _useful_tests(self, stem: _Stem) -> list[_UsefulTest]:
        """Return one test for each set of rows, and all those that a rule may need regardless."""
        tests: dict[object, _UsefulTest] = {}
        for goal, holding in self._all_tests(stem):
            if not (rows := stem.holding & holding):
                continue
            if self._permits or not self._loose.isdisjoint(goal.inputs + goal.outputs):
                if goal not in self._skeleton.body and goal not in stem.goals:
                    tests[goal] = _UsefulTest(goal, rows, may_be_idle=True)
            elif rows != stem.holding:
                tests.setdefault(rows, _UsefulTest(goal, rows, may_be_idle=False))
        return list(tests.values())

    def _with_tests(self, stem: _Stem, length: int) -> Iterator[Guard]:
        """Yield the new guards that are the stem and enough tests to reach a length."""
        tests = self._useful_tests(stem) if length > len(stem.goals) else []
        owners, height = stem.table.owners, stem.table.height
        # A partial guard has its literals, its rows, and the position of the first test that may
        # still be added. Tests are added in order, so that each set of them is made once.
        partial = [(stem.goals, stem.holding, 0)]
        for _ in range(length - len(stem.goals)):
            if len(tests) * len(partial) * (_GUARD_BYTES + height) > _MOST_BYTES:
                self.skipped = True
                return
            self._spend(2 * len(tests) * len(partial))
            partial = [
                ((*goals, goal), both, after)
                for goals, holding, start in partial
                for after, (goal, rows, may_be_idle) in enumerate(tests[start:], start + 1)
                if (both := holding & rows) and (may_be_idle or both != holding)
            ]
        self._spend(len(partial) * (4 if owners is None else 4 + height // 4))
        for goals, holding, _ in partial:
            kept = holding.to_bytes(height)
            if owners is not None:  # an instance is kept if any of its rows is
                kept = bytes(map(set(compress(owners, kept)).__contains__, range(self._instances)))
            if kept not in self._seen and self._is_allowed(goals):
                self._seen.add(kept)
                yield Guard(goals, kept)

    def _is_allowed(self, goals: tuple[Subgoal, ...]) -> bool:
        """Return whether a finished guard makes a safe, allowed rule that repeats no literal."""
        self._spend(_STEPS_PER_GUARD)
        if len(set(goals)) < len(goals) or self._skeleton.loose_variables(goals):
            return False
        return not self._permits or self._permits(self._skeleton, goals, 0)


@lru_cache(1 << 12)
def _test_literals(modes: tuple[Mode, ...], types: tuple[str, ...]) -> list[Subgoal]:
    """Return the literals over variables of these types that bring no new variable."""
    return [
        goal for mode in modes for goal, _ in placings(mode, types, len(types), new_inputs=False)
    ]


@lru_cache(1 << 12)
def _stem_literals(
    modes: tuple[Mode, ...], types: tuple[str, ...], most: int
) -> list[_StemLiteral]:
    """Return the literals that bring new variables, up to `most` variables in all."""
    literals = []
    for number, mode in enumerate(modes):
        for goal, wider in placings(mode, types, most, new_inputs=False):
            if wider != types:
                newest = max((v for v in goal.inputs + goal.outputs if v < len(types)), default=-1)
                outputs = tuple(v if v < len(types) else -1 for v in goal.outputs)
                rank = _LiteralRank(newest, number, goal._replace(outputs=outputs))
                literals.append(_StemLiteral(rank, goal, wider))
    return literals
