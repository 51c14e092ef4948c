"""Count the negatives of an unlisted world that clauses derive, without listing them.

In a closed world, every tuple of the right types is negative, except for a few *holes*: the tuples
that have a label already (see `logic/unlisted.py`). There may be billions of negatives, so they are
counted, and not listed.

A body falls into parts that share no variable, and derives the product of the parts' tuples. With
3,000 men and 2,000 women, `IF Male(x) AND Female(y) THEN Wed(x, y)` derives 6,000,000 pairs. The
holes that every part matches are then subtracted: if 500 of those pairs are known to be wed, the
rule derives 5,999,500 negatives. Each part is evaluated by `elimination.py`, which gives its tuples
in *pieces* of limited size.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice
from math import inf
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import row_set
from pyconcept.logic.clause import Clause, Facts, Literal, Row
from pyconcept.logic.evaluate.elimination import PIECE, Assignments, CodedFacts, Filter
from pyconcept.logic.evaluate.least_model import firings
from pyconcept.logic.unlisted import Unlisted

MAX_NAMED = 100_000  # wrongly derived tuples that a scorecard lists

_NUMBER = -1  # a variable that no clause has, which numbers the rows of a table
_SAME = ""  # a relation that no data can have, which says that its two arguments are equal

Literals = tuple[Literal, ...]


class _ConnectedPart(NamedTuple):
    """Literals that are linked by variables, and the places of the head that they have."""

    places: tuple[int, ...]
    body: Literals


class WorldCounter:
    """Counts for one world. No negative is a known fact, so none can be derived from itself."""

    def __init__(self, facts: CodedFacts, world: Unlisted) -> None:
        self._facts = facts
        self._places = range(len(world.columns))
        self._domains = [facts.codes.of(column) for column in world.columns]
        holes = facts.codes.columns(list(world.holes), len(world.columns))
        self._holes = Assignments(dict(enumerate(holes)))
        self._parts: dict[_ConnectedPart, tuple[int, int]] = {}  # results of `_measured`

    def count(self, clauses: Sequence[Clause], most: float = inf) -> int:
        """Return how many negatives all the clauses derive. Counting may stop above `most`."""
        parts = self._split(self._conjoined(clauses))
        total = 1
        holes = (1 << self._holes.size) - 1
        for part in parts:
            if len(parts) == 1:
                size, met = self._measured(*part, most)
            elif part in self._parts:
                size, met = self._parts[part]
            else:
                size, met = self._parts[part] = self._measured(*part, inf)
            total, holes = total * size, holes & met
        return total - holes.bit_count()

    def count_any(self, clauses: Sequence[Clause]) -> int:
        """Return how many negatives at least one of the clauses derives.

        Large products are counted by inclusion and exclusion. The other clauses' tuples are listed.
        """
        products = [
            clause
            for clause in clauses
            if len(self._split(self._conjoined([clause]))) > 1 and self.count([clause]) > PIECE
        ]
        total = self._by_inclusion_exclusion([], products)
        earlier = list(products)
        for clause in (clause for clause in clauses if clause not in products):
            for piece in self._negatives(clause):
                for other in earlier:
                    piece = piece.take(~self._derives(other, piece))
                total += piece.size
            earlier.append(clause)
        return total

    def bindings(self, clause: Clause) -> int:
        """Return the number of bindings of all a clause's variables, over the negatives."""
        total = 1
        at_holes = np.ones(self._holes.size, object)
        holes = Assignments({_NUMBER: np.arange(self._holes.size), **self._holes.columns})
        for places, body in self._split(self._conjoined([clause])):
            every = list(dict.fromkeys([*places, *(v for t in body for v in t.variables)]))
            size = 0
            met = np.zeros(holes.size, np.int64)
            for piece in self._solutions(places, body, every):
                size += piece.size
                met += np.bincount(holes.join(piece).columns[_NUMBER], minlength=holes.size)
            total, at_holes = total * size, at_holes * met
        return total - int(at_holes.sum())

    def rows(self, clause: Clause) -> Iterator[Row]:
        """Yield the negatives that a clause derives."""
        for piece in self._negatives(clause):
            yield from self._facts.codes.rows([piece.columns[place] for place in self._places])

    def _by_inclusion_exclusion(self, every: list[Clause], some: list[Clause]) -> int:
        """Count the negatives that all of `every` derive, and at least one of `some`."""
        total = 0
        for place, clause in enumerate(some, 1):
            if both := self.count([*every, clause]):
                total += both - self._by_inclusion_exclusion([*every, clause], some[place:])
        return total

    def _negatives(self, clause: Clause) -> Iterator[Assignments]:
        for piece in self._solutions(self._places, self._conjoined([clause])):
            yield piece.take(~piece.among(self._holes))

    def _derives(self, clause: Clause, tuples: Assignments) -> Mask:
        """Return which of some tuples a clause derives."""
        found = np.zeros(tuples.size, np.bool_)
        numbered = Assignments({_NUMBER: np.arange(tuples.size), **tuples.columns})
        tables, filters = self._coded(self._conjoined([clause]))
        for piece in self._facts.solutions([numbered, *tables], filters, [_NUMBER]):
            found[piece.columns[_NUMBER]] = True
        return found

    def _measured(self, places: Sequence[int], body: Literals, most: float) -> tuple[int, int]:
        """Return how many tuples a part derives, and the row set of the holes that it matches."""
        size = 0
        met = np.zeros(self._holes.size, np.bool_)
        for piece in self._solutions(places, body):
            self._facts.spend(2 * (piece.size + self._holes.size))
            size += piece.size
            met |= self._holes.among(piece)
            if size - np.count_nonzero(met) > most:
                break
        return size, row_set(met)

    def _solutions(
        self, places: Sequence[int], body: Literals, kept: Sequence[int] = ()
    ) -> Iterator[Assignments]:
        """Yield a body's bindings of the `kept` variables, or by default of the head's places."""
        tables, filters = self._coded(body)
        domains = [Assignments({place: self._domains[place]}) for place in places]
        return self._facts.solutions([*domains, *tables], filters, kept or places)

    def _coded(self, body: Literals) -> tuple[list[Assignments], list[Filter]]:
        """Return a table for each literal that binds, and a filter for each other one."""
        facts, tables = self._facts, []
        for literal in body:
            if literal.relation == _SAME:
                domain = self._domains[literal.variables[0]]
                tables.append(facts.scan([domain, domain.copy()], literal.arguments))
            elif literal.binds:
                tables.append(facts.table(literal))
        return tables, [facts.filter(literal) for literal in body if not literal.binds]

    def _conjoined(self, clauses: Sequence[Clause]) -> Literals:
        """Return the bodies as one, in which variable k is argument k of the head.

        A constant or a repeated variable in a head becomes a condition.
        """
        body = []
        fresh = count(len(self._places))
        for clause in clauses:
            terms = clause.head.arguments
            names = {v: terms.index(v) if v in terms else next(fresh) for v in clause.variables}
            for place, term in enumerate(clause.head.renamed(names).arguments):
                if term != place:
                    body.append(Literal(_SAME, (place, term)))
            body += [literal.renamed(names) for literal in clause.body]
        return tuple(body)

    def _split(self, body: Literals) -> list[_ConnectedPart]:
        """Return a body's connected parts. They are renumbered, so that equal ones match."""
        parts: list[tuple[set[int], list[Literal]]] = [({place}, []) for place in self._places]
        for literal in body:
            linked = [part for part in parts if not part[0].isdisjoint(literal.variables)]
            variables = set(literal.variables).union(*(some for some, _ in linked))
            literals = [*(old for _, some in linked for old in some), literal]
            parts = [part for part in parts if part not in linked] + [(variables, literals)]
        head = Literal(_SAME, tuple(self._places))
        return [
            _ConnectedPart(
                tuple(p for p in self._places if p in variables), Clause.of(head, literals).body
            )
            for variables, literals in parts
        ]


class WrongTuples(NamedTuple):
    """The negatives that some rules derive."""

    of_rules: list[int]  # how many each rule derives
    total: int  # how many at least one does
    named: list[Row]  # all of them, unless they are too many


def wrong_tuples(rules: Sequence[Clause], model: Facts, world: Unlisted) -> WrongTuples:
    """Score rules on a world. `model` has every relation that they read, the target too."""
    facts, plain = dict(model), list(rules)
    for number, rule in enumerate(rules):
        if any(literal.result is not None for literal in rule.body):
            # Only clingo computes values, so its tuples take the place of the rule.
            derived = Literal(f"\0{number}", rule.head.arguments)
            (facts[derived.signature],) = firings(
                [rule], model, Effort(), None, rule.head.signature
            )
            plain[number] = Clause(rule.head, (derived,))
    counter = WorldCounter(CodedFacts(facts, Effort()), world)
    named: dict[Row, None] = {}
    for rule in plain:
        if len(named) < MAX_NAMED:
            named.update(dict.fromkeys(islice(counter.rows(rule), MAX_NAMED)))
    total = len(named) if len(named) < MAX_NAMED else counter.count_any(plain)
    return WrongTuples([counter.count([rule]) for rule in plain], total, list(named)[:MAX_NAMED])
