"""The tests of a guard that name a value or compare numbers, from the values that are there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise
from operator import le, lt

from pyconcept.core.thresholds import shortest
from pyconcept.logic.builtins import spelled
from pyconcept.logic.clause import Literal
from pyconcept.logic.constants import number_of
from pyconcept.logic.on_demand.skeletons import Mode, Subgoal
from pyconcept.logic.prolog.session import NO_TERM, Numbers, PrologSession

CONSTANT_LIMITS = "constants only as the outputs of a condition that brings no variable"
_COMPARISON = Mode("", (), ())

Test = tuple[Subgoal, int]  # with the rows on which it holds, a byte for each


def _test(mode: Mode, literal: Literal) -> Subgoal:
    return Subgoal(mode, tuple(literal.variables), (), literal)


def naming(
    goal: Subgoal, old: int, found: Sequence[Sequence[Numbers]], session: PrologSession
) -> Iterator[Test]:
    """A literal with constants for its variables from `old` up. `found` has each row's answers."""
    holding: dict[Numbers, bytearray] = defaultdict(lambda: bytearray(len(found)))
    places = [place for place, variable in enumerate(goal.outputs) if variable >= old]
    for row, answers in enumerate(found):
        for outputs in answers:
            holding[tuple([outputs[place] for place in places])][row] = 1
    session.process.effort.spend(2 * len(found) + 60 * len(holding))
    names, literal = session.constants(t for terms in holding for t in terms), goal.literal
    for terms, rows in holding.items():
        given = (t if int(t) < old else names[terms[int(t) - old]] for t in literal.arguments)
        yield _test(goal.mode, replace(literal, arguments=tuple(given))), int.from_bytes(rows)


def comparing(columns: dict[int, Numbers], session: PrologSession) -> Iterator[Test]:
    """Each cut on the variables of one numeric type, and each comparison of two of them."""
    names = session.constants(t for column in columns.values() for t in column if t != NO_TERM)
    values = {v: [number_of(names.get(t, "")) for t in column] for v, column in columns.items()}
    for variable, column in values.items():
        holding: dict[float, int] = defaultdict(int)
        for row, value in enumerate(reversed(column)):
            if value is not None:
                holding[value] |= 1 << 8 * row
        session.process.effort.spend(10 * len(column) + 100 * len(holding))
        below, known = 0, sum(holding.values())
        for low, high in pairwise(sorted(holding)):
            below, cut = below | holding[low], spelled(Fraction(str(shortest(low, high))))
            yield _test(_COMPARISON, Literal("<=", (variable, cut))), below
            yield _test(_COMPARISON, Literal(">", (variable, cut))), known ^ below
    for pair in combinations(values, 2):
        for one, other in (pair, pair[::-1]):
            for sign, holds in (("<", lt), ("<=", le)):
                rows = zip(values[one], values[other], strict=True)
                found = (a is not None and b is not None and holds(a, b) for a, b in rows)
                yield _test(_COMPARISON, Literal(sign, (one, other))), int.from_bytes(found)
