"""Why a version space is empty: a minimal set of examples that no hypothesis fits.

For example, whatever covers `+ <sunny, warm>` and `+ <rainy, cold>` also covers `- <sunny, cold>`.
These three conflict, although any two of them can be fitted.

The set is found by QuickXplain (Junker, 2004), which asks the solver about halves of the examples.
In the textbook's case (`enumeration.is_convex`), a small conflict is first read off the data. It is
a negative that the most specific hypothesis covers, and a few positives, its *witnesses*, that rule
out each condition which would exclude it. QuickXplain then has few examples to start from, however
long the table is.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from pyconcept.core.row_sets import bitset, first, members
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.enumeration import is_convex

_NEGATIVES_TRIED = 8  # as the start of a conflict; raising it may find a smaller one
_MANY_VALUES = 64  # in a nominal column; one with more is taken to hold names


def conflict(engine: ConjunctionEngine) -> int:
    """Return a set of rows that nothing fits, though something does with any one left out."""
    engine = replace(engine, time_limit=engine.effort())  # one clock for all the solver calls
    rows = engine.data.everyone
    if engine.is_presolved and is_convex(engine.problem):
        # Then the positives have one most specific hypothesis, and it covers some negatives.
        specific = list(engine.among(engine.positives).listing("specific"))
        engine.confirm(len(specific) == 1, "the most specific hypothesis")
        covered = members(engine.covered_examples(specific[0]) & ~engine.positives)
        found = (_with_witnesses(engine, row) for row in islice(covered, _NEGATIVES_TRIED))
        rows = min(found, key=int.bit_count, default=0)
        engine.confirm(bool(rows) and not engine.among(rows), "the conflict")
    return _quickxplain(rows, lambda some: bool(engine.among(some)))


def _with_witnesses(engine: ConjunctionEngine, negative: int) -> int:
    """Return the set of a negative row and a few positives that rule out each way to exclude it."""
    engine.effort().check()
    data, positives = engine.data, engine.positives
    holds_names = [
        len(column.values) > _MANY_VALUES and not attribute.ordered
        for attribute, column in zip(data.attributes, data.columns, strict=True)
    ]
    # In a column of names, the first positive alone rules out nearly every condition.
    first_positive = data.row(first(positives))
    ways = [
        choice
        for choice in engine.language.excluding(data.row(negative))
        if not holds_names[choice.column] or choice.accepts(first_positive[choice.column])
    ]
    # Each way is ruled out by any positive that fails it. The empty hypothesis is one more way.
    obstacles = [positives & ~way.condition.rows(data.columns[way.column]) for way in ways]
    obstacles.append(1 << first(positives) if any(holds_names) else positives)
    rows = 1 << negative
    while obstacles:
        # Greedily pick a positive that rules out the first way, and as many others as it can.
        witnesses = obstacles[0]
        for other in obstacles:
            witnesses = witnesses & other or witnesses
        witness = witnesses & -witnesses  # the first of them
        rows |= witness
        obstacles = [failing for failing in obstacles if not failing & witness]
    return rows


def _quickxplain(rows: int, fits: Callable[[int], bool]) -> int:
    """Return a minimal subset of some rows for which `fits` is false."""

    def needed(given: int, candidates: Sequence[int], given_has_grown: bool) -> int:
        """Return a minimal set of the candidates that conflicts, together with the given rows."""
        if given_has_grown and not fits(given):
            return 0
        if len(candidates) < 2:
            return bitset(candidates)
        # Halving finds a few culprits among many rows in a logarithmic number of questions.
        front = candidates[: len(candidates) // 2]
        back = candidates[len(candidates) // 2 :]
        from_back = needed(given | bitset(front), back, True)
        return from_back | needed(given | from_back, front, bool(from_back))

    return needed(0, list(members(rows)), True)
