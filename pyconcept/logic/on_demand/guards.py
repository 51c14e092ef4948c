"""The literals that a skeleton can take on, each set known by the instances that it keeps.

A set of instances is an integer with a byte for each, so that `bytes` builds and slices it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, compress, repeat
from operator import contains
from typing import NamedTuple

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.enumerate.prepare import MAX_ARITY
from pyconcept.logic.on_demand.derivations import MAX_BINDINGS, JoinPlan, TooMany
from pyconcept.logic.on_demand.skeletons import Mode, Permits, Subgoal, placings
from pyconcept.logic.on_demand.values import Test, comparing, naming
from pyconcept.logic.prolog.session import NO_TERM, Numbers, PrologSession

_PER_LITERAL = 8  # steps, to look one up or to try it with others
_BYTES = 1 << 29  # that the guards of one length on one stem may take; past it they are skipped
_PER_GUARD = 30  # steps


class Guard(NamedTuple):
    goals: tuple[Subgoal, ...]
    kept: bytes


class _BindingColumns:
    """Bindings, a column at a time. Equal columns share a number, and so all that is computed."""

    def __init__(self, session: PrologSession, owners: Sequence[int] | None, height: int) -> None:
        self._session, self.height = session, height
        self.owners = owners  # the instance that each row extends, unless there is one row for each
        self.cells: list[Numbers] = []
        self._numbers: dict[Numbers, int] = {}
        self._answers: dict[tuple[Mode, Numbers], list[Sequence[Numbers]]] = {}
        self.tested, self.extended = cache(self._tested), cache(self._extended)

    def number(self, column: Numbers) -> int:
        if (number := self._numbers.setdefault(column, len(self.cells))) == len(self.cells):
            self.cells.append(column)
        return number

    def _rows(self, columns: Numbers) -> Iterator[Numbers]:
        if not columns:
            return repeat((), self.height)
        return zip(*map(self.cells.__getitem__, columns), strict=True)

    def _called(self, mode: Mode, inputs: Numbers) -> list[Sequence[Numbers]]:
        self._session.process.effort.spend(30 + self.height)
        if (mode, inputs) not in self._answers:
            answers = self._session.answers(mode.name, mode.inputs)
            answers.fetch(calls := list(self._rows(inputs)))
            self._answers[mode, inputs] = list(map(answers.__getitem__, calls))
        return self._answers[mode, inputs]

    def _tested(self, mode: Mode, inputs: Numbers, outputs: Numbers) -> int:
        """The rows on which a literal with no new variable holds."""
        return int.from_bytes(map(contains, self._called(mode, inputs), self._rows(outputs)))

    def matching(
        self, mode: Mode, inputs: Numbers, outputs: tuple[int | None, ...]
    ) -> list[Sequence[Numbers]]:
        """Each row's answers that agree with the outputs that are already columns."""
        found = self._called(mode, inputs)
        for place, column in enumerate(outputs):
            if column is not None:
                pairs = zip(found, self.cells[column], strict=True)
                found = [[row for row in rows if row[place] == cell] for rows, cell in pairs]
        return found

    def _extended(
        self, mode: Mode, inputs: Numbers, outputs: tuple[int | None, ...]
    ) -> tuple[_BindingColumns, Sequence[int] | None, Numbers, int]:
        """A literal's new columns, and the rows on which it holds.

        With several answers for a row, they are in a new table, whose rows come from those listed.
        """
        found, table, sources = self.matching(mode, inputs, outputs), self, None
        if max(map(len, found)) > 1:
            sources = [source for source, rows in enumerate(found) for _ in rows]
            self._session.process.effort.spend(4 * len(sources))
            if len(sources) > MAX_BINDINGS:
                raise TooMany
            owners = sources if self.owners is None else [self.owners[row] for row in sources]
            table, found = (
                _BindingColumns(self._session, owners, len(sources)),
                [*zip(chain(*found))],
            )
        new = [
            table.number(tuple([rows[0][place] if rows else NO_TERM for rows in found]))
            for place, column in enumerate(outputs)
            if column is None
        ]
        return table, sources, tuple(new), int.from_bytes(map(bool, found))


class _Stem(NamedTuple):
    """The literals of a guard that bring new variables, with the column of each variable."""

    goals: tuple[Subgoal, ...]
    types: tuple[str, ...]
    table: _BindingColumns
    columns: Numbers
    alive: int
    rank: tuple[int, int, Subgoal] | tuple[()]  # of the last literal: they come in rising order

    def columns_of(self, goal: Subgoal) -> tuple[Numbers, tuple[int | None, ...]]:
        """Of a literal's inputs and outputs. A new variable has none."""
        columns = self.columns
        outputs = [columns[v] if v < len(columns) else None for v in goal.outputs]
        return tuple([columns[v] for v in goal.inputs]), tuple(outputs)


class Guards:
    """Of guards that keep the same instances, only one of the shortest is given."""

    def __init__(
        self,
        plan: JoinPlan,
        bindings: Sequence[Numbers],
        modes: Sequence[Mode],
        bias: ClauseBias,
        session: PrologSession,
        permits: Permits | None,
    ) -> None:
        self._skeleton, self._modes, self._bias = plan.skeleton, tuple(modes), bias
        self._session = session
        self._permits, self._spend = permits, session.process.effort.spend
        self._height, self._loose = len(bindings), plan.skeleton.loose()
        self.skipped = False  # whether some guard had too many bindings to try
        table, cells = (
            _BindingColumns(session, None, len(bindings)),
            list(zip(*bindings, strict=True)),
        )
        columns = tuple(table.number(cells[place]) for _, place in sorted(plan.places.items()))
        everything = int.from_bytes(b"\1" * len(bindings))
        self._stems = [[_Stem((), plan.skeleton.types, table, columns, everything, ())]]
        self._levels: list[list[Guard]] = []
        self._seen: set[bytes] = set()

    def of_length(self, length: int) -> list[Guard]:
        if len(self._skeleton.body) + length > self._bias.conditions:
            return []
        while (next_length := len(self._levels)) <= length:
            if next_length:
                self._stems.append([new for stem in self._stems[-1] for new in self._grown(stem)])
            stems = chain.from_iterable(self._stems)
            self._levels.append([g for stem in stems for g in self._guards(stem, next_length)])
        return self._levels[length]

    def _grown(self, stem: _Stem) -> Iterator[_Stem]:
        columns = stem.columns
        for rank, goal, types in _literals(self._modes, stem.types, self._bias.variables)[1]:
            self._spend(_PER_LITERAL)
            if rank < stem.rank:
                continue
            try:
                table, sources, new, alive = stem.table.extended(goal.mode, *stem.columns_of(goal))
            except TooMany:
                self.skipped = True
                continue
            kept = columns
            if sources is None:
                alive &= stem.alive
            else:
                self._spend(len(sources) * len(columns))
                cells = map(stem.table.cells.__getitem__, columns)
                kept = tuple(table.number(tuple(map(c.__getitem__, sources))) for c in cells)
                alive = int.from_bytes(
                    map(stem.alive.to_bytes(stem.table.height).__getitem__, sources)
                )
            goals = (*stem.goals, goal)
            if alive and (not self._permits or self._permits(self._skeleton, goals, None)):
                yield _Stem(goals, types, table, kept + new, alive, rank)

    def _plain_tests(self, stem: _Stem) -> Iterator[Test]:
        goals = _literals(self._modes, stem.types, self._bias.variables)[0]
        self._spend(_PER_LITERAL * len(goals))
        return ((goal, stem.table.tested(goal.mode, *stem.columns_of(goal))) for goal in goals)

    def _value_tests(self, stem: _Stem) -> Iterator[Test]:
        bias, table, old = self._bias, stem.table, len(stem.types)
        if bias.constants:  # a constant is no variable, so their limit doesn't bind it
            for _, goal, types in _literals(self._modes, stem.types, old + MAX_ARITY)[1]:
                if all(map(bias.may_name, types[old:])):
                    found = table.matching(goal.mode, *stem.columns_of(goal))
                    yield from naming(goal, old, found, self._session)
        for kind in bias.numbers:
            alike = (variable for variable, own in enumerate(stem.types) if own == kind)
            yield from comparing({v: table.cells[stem.columns[v]] for v in alike}, self._session)

    def _tests(self, stem: _Stem) -> list[tuple[Subgoal, int, bool]]:
        """Each literal with no new variable, its rows, and whether it may be of use if idle."""
        tests: dict[object, tuple[Subgoal, int, bool]] = {}
        for goal, holding in chain(self._plain_tests(stem), self._value_tests(stem)):
            if rows := stem.alive & holding:
                if self._permits or not self._loose.isdisjoint(goal.inputs + goal.outputs):
                    if goal not in self._skeleton.body and goal not in stem.goals:
                        tests[goal] = goal, rows, True
                elif rows != stem.alive:
                    tests.setdefault(rows, (goal, rows, False))
        return list(tests.values())

    def _guards(self, stem: _Stem, length: int) -> Iterator[Guard]:
        partial = [(stem.goals, stem.alive, 0)]
        tests = self._tests(stem) if length > len(stem.goals) else []
        for _ in range(length - len(stem.goals)):
            if len(tests) * len(partial) * (100 + stem.table.height) > _BYTES:
                self.skipped = True
                return
            self._spend(2 * len(tests) * len(partial))
            partial = [
                ((*goals, goal), both, after)
                for goals, alive, start in partial
                for after, (goal, rows, may_idle) in enumerate(tests[start:], start + 1)
                if (both := alive & rows) and (may_idle or both != alive)
            ]
        owners, height = stem.table.owners, stem.table.height
        self._spend(len(partial) * (4 if owners is None else 4 + height // 4))
        for goals, alive, _ in partial:
            kept = alive.to_bytes(height)
            if owners is not None:
                kept = bytes(map(set(compress(owners, kept)).__contains__, range(self._height)))
            if kept not in self._seen and self._is_allowed(goals):
                self._seen.add(kept)
                yield Guard(goals, kept)

    def _is_allowed(self, goals: tuple[Subgoal, ...]) -> bool:
        self._spend(_PER_GUARD)
        if len(set(goals)) < len(goals) or self._skeleton.loose(goals):
            return False
        return not self._permits or self._permits(self._skeleton, goals, 0)


@lru_cache(1 << 12)
def _literals(
    modes: tuple[Mode, ...], types: tuple[str, ...], most: int
) -> tuple[list[Subgoal], list[tuple[tuple[int, int, Subgoal], Subgoal, tuple[str, ...]]]]:
    """Over variables of these types: the literals that only test, and those that add variables."""
    tests, others = [], []
    for number, mode in enumerate(modes):
        for goal, wide in placings(mode, types, most, False):
            if wide == types:
                tests.append(goal)
            else:
                newest = max((v for v in goal.inputs + goal.outputs if v < len(types)), default=-1)
                outputs = tuple(v if v < len(types) else -1 for v in goal.outputs)
                others.append(((newest, number, goal._replace(outputs=outputs)), goal, wide))
    return tests, others
