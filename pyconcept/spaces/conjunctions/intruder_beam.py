"""A quick guess at intruders, by beam search, for a space that allows mistakes.

An intruder is a hypothesis that a subset of the examples lets in, although the whole set rules it
out (`spaces/explanations.py`). With many mistakes allowed, clingo takes long to ground each subset.
So this search is tried first, and clingo is asked only when it finds nothing. It tries only short
conjunctions without bounds, so it can't prove that there is no intruder.
"""

from __future__ import annotations

from heapq import nsmallest
from typing import NamedTuple

from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.where import tree

# Raising any of these finds more intruders in a round, and makes each round longer.
_WIDTH = 40  # conjunctions that are refined at each level
_DEPTH = 5  # conditions in a conjunction
_RETURNED = 24  # intruders


class _BeamEntry(NamedTuple):
    """A conjunction, as far as the search needs to know it."""

    covered: int  # the set of the rows that it covers
    columns: int  # the set of the columns on which it has a condition


class IntruderBeam:
    """The search for one space. Its bias must let any condition go with any other.

    `unwanted` is None, `covers X` or `NOT covers X`. Only hypotheses that satisfy it are intruders.
    """

    def __init__(self, engine: ConjunctionEngine, unwanted: tree.Formula | None) -> None:
        self._engine = engine
        data, language = engine.data, engine.language
        choices = [c for index in language.scales for c in language.listed(index) if not c.part]
        singles = [
            _BeamEntry(c.condition.rows(data.columns[c.column]), 1 << c.column) for c in choices
        ]
        self._starts = [_BeamEntry(data.everyone, 0)]
        self._conditions = singles
        for test in tree.tests_in(unwanted):
            assert isinstance(test, tree.Covers)
            accepts = [choice.accepts(test.instance[choice.column]) for choice in choices]
            if isinstance(unwanted, tree.Not):  # some condition must reject the instance
                self._starts = [one for one, ok in zip(singles, accepts, strict=True) if not ok]
            else:  # every condition must accept it
                self._conditions = [one for one, ok in zip(singles, accepts, strict=True) if ok]

    def wrong_sets(self, subset: int) -> list[int]:
        """Return the set of the rows that each of some intruders gets wrong. It may return none."""
        positives, errors = self._engine.positives, self._engine.errors

        def mistakes(one: _BeamEntry) -> int:
            """Return its mistakes on the subset."""
            return ((one.covered ^ positives) & subset).bit_count()

        def may_fit(one: _BeamEntry) -> bool:
            """Return whether it misses few enough positives. More conditions only miss more."""
            return (positives & subset & ~one.covered).bit_count() <= errors

        let_in: dict[int, int] = {}  # from each wrong set to its mistakes on the subset
        level = self._starts
        for _ in range(_DEPTH):
            self._engine.effort().check()
            level = list(filter(may_fit, level))
            let_in |= {
                one.covered ^ positives: n for one in level if (n := mistakes(one)) <= errors
            }
            level = self._refinements(nsmallest(_WIDTH, level, key=mistakes))
        intruders = (wrong for wrong in let_in if wrong.bit_count() > errors)
        return nsmallest(_RETURNED, intruders, key=let_in.__getitem__)

    def _refinements(self, beam: list[_BeamEntry]) -> list[_BeamEntry]:
        """Return the conjunctions with one more condition. One is kept of any that are alike."""
        columns_by_rows = {
            parent.covered & condition.covered: parent.columns | condition.columns
            for parent in beam
            for condition in self._conditions
            if not parent.columns & condition.columns
        }
        return [_BeamEntry(*pair) for pair in columns_by_rows.items()]
