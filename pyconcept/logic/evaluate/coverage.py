"""Which of many examples a clause covers, and how many negatives of an unlisted world."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from math import inf

import numpy as np

from pyconcept.core.arrays import Mask, mask_of, row_set
from pyconcept.logic.clause import Clause, Literal, Row, Signature
from pyconcept.logic.evaluate.arrays import Ints, joint_codes
from pyconcept.logic.evaluate.elimination import PIECE, Assignments, CodedFacts, Filter
from pyconcept.logic.unlisted import Unlisted

# Variables that no clause has: an example's number, and a code for its tuple.
_EXAMPLE, _OWN = -1, -2
_SAME = ""  # a relation that no data can have: its two arguments are one constant

Literals = tuple[Literal, ...]


class CodedExamples:
    """Tuples of a target. In a body, `observed` is its known facts other than the tuple itself."""

    def __init__(
        self, facts: CodedFacts, rows: Sequence[Row], target: Signature, observed: bool
    ) -> None:
        self._facts, self._size = facts, len(rows)
        self._observed = target if observed else None
        columns = facts.codes.columns(rows, target[1])
        known = facts.columns(target) if observed else [column[:0] for column in columns]
        own = joint_codes([np.concatenate(pair) for pair in zip(columns, known, strict=True)])
        self._columns = [np.arange(len(rows)), own[: len(rows)], *columns]
        self._known, self._nobody = [*known, own[len(rows) :]], own.max(initial=0) + 1

    def covered(self, clause: Clause, among: int) -> int:
        """The row set of those among some examples that the clause covers. It need not be safe."""
        found = np.zeros(self._size, np.bool_)
        for examples, *_ in self.values(clause, among):
            found[examples] = True
        return row_set(found)

    def values(self, clause: Clause, among: int, *variables: int) -> Iterator[list[Ints]]:
        """The covered examples, with the codes that some variables can take, in pieces."""
        facts, kept = self._facts, [_EXAMPLE, *variables]
        rows = np.flatnonzero(mask_of(among, self._size))
        terms = (_EXAMPLE, _OWN, *clause.head.arguments)
        tables = [facts.scan([column[rows] for column in self._columns], terms)]
        bound = {v for t in (clause.head, *clause.body) if t.binds for v in t.variables}
        filters = [facts.filter(literal, bound) for literal in clause.body if not literal.binds]
        uses = Counter(v for t in (clause.head, *clause.body) for v in set(t.variables))
        wanted = {*variables, *(v for v, times in uses.items() if times > 1)}
        for fact, literal in zip(count(_OWN - 1, -1), clause.body):
            if literal.binds and literal.signature == self._observed:
                tables.append(self._with_own(literal, fact, wanted))
                filters.append(facts.filter(Literal("!=", (fact, _OWN))))
            elif literal.binds:
                tables.append(facts.table(literal))
        for piece in facts.solutions(tables, filters, kept):
            yield [piece.columns[variable] for variable in kept]

    def named(self, codes: Ints) -> list[Row]:
        return self._facts.codes.rows([codes])

    def _with_own(self, literal: Literal, fact: int, wanted: set[int]) -> Assignments:
        """Known facts, with the tuple that may not use each. Of two alike, one is always left."""
        table = self._facts.scan(self._known, (*literal.arguments, fact))
        shown = {v: column for v, column in table.columns.items() if v in wanted}
        if 0 < len(shown) < len(table.columns) - 1:
            codes = joint_codes(list(shown.values()))
            own = np.where(np.bincount(codes)[codes] > 1, self._nobody, table.columns[fact])
            return Assignments({**table.columns, fact: own}).project({*shown, fact})
        return table


class WorldCounter:
    """Counts the unlisted negatives that clauses derive. None of them is a known fact.

    A body falls into parts that share no variable. It derives the product of their tuples, so it
    is counted without being listed.
    """

    def __init__(self, facts: CodedFacts, world: Unlisted) -> None:
        self._facts, self._places = facts, range(len(world.columns))
        self._domains = [facts.codes.of(column) for column in world.columns]
        holes = facts.codes.columns(list(world.holes), len(world.columns))
        self._holes = Assignments(dict(enumerate(holes)))
        self._parts: dict[tuple[tuple[int, ...], Literals], tuple[int, int]] = {}

    def count(self, clauses: Sequence[Clause], most: float = inf) -> int:
        """How many negatives all of some clauses derive; above `most`, it may stop counting."""
        parts = self._split(self._conjoined(clauses))
        total, holes = 1, (1 << self._holes.size) - 1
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
        """How many negatives at least one of some clauses derives."""
        wide = [
            clause
            for clause in clauses
            if len(self._split(self._conjoined([clause]))) > 1 and self.count([clause]) > PIECE
        ]
        total, earlier = self._by_inclusion_exclusion([], wide), list(wide)
        for clause in (clause for clause in clauses if clause not in wide):
            for piece in self._negatives(clause):
                for other in earlier:
                    piece = piece.take(~self._derives(other, piece))
                total += piece.size
            earlier.append(clause)
        return total

    def bindings(self, clause: Clause) -> int:
        """The ways to give all of a clause's variables values, over the negatives."""
        total, at_holes = 1, np.ones(self._holes.size, object)
        holes = Assignments({_EXAMPLE: np.arange(self._holes.size), **self._holes.columns})
        for places, body in self._split(self._conjoined([clause])):
            every = list(dict.fromkeys([*places, *(v for t in body for v in t.variables)]))
            size, met = 0, np.zeros(holes.size, np.int64)
            for piece in self._solutions(places, body, every):
                size += piece.size
                met += np.bincount(holes.join(piece).columns[_EXAMPLE], minlength=holes.size)
            total, at_holes = total * size, at_holes * met
        return total - int(at_holes.sum())

    def rows(self, clause: Clause) -> Iterator[Row]:
        """The negatives that a clause derives."""
        for piece in self._negatives(clause):
            yield from self._facts.codes.rows([piece.columns[place] for place in self._places])

    def _by_inclusion_exclusion(self, every: list[Clause], some: list[Clause]) -> int:
        total = 0
        for place, clause in enumerate(some, 1):
            if both := self.count([*every, clause]):
                total += both - self._by_inclusion_exclusion([*every, clause], some[place:])
        return total

    def _negatives(self, clause: Clause) -> Iterator[Assignments]:
        for piece in self._solutions(self._places, self._conjoined([clause])):
            yield piece.take(~piece.among(self._holes))

    def _derives(self, clause: Clause, tuples: Assignments) -> Mask:
        found = np.zeros(tuples.size, np.bool_)
        numbered = Assignments({_EXAMPLE: np.arange(tuples.size), **tuples.columns})
        tables, filters = self._coded(self._conjoined([clause]))
        for piece in self._facts.solutions([numbered, *tables], filters, [_EXAMPLE]):
            found[piece.columns[_EXAMPLE]] = True
        return found

    def _measured(self, places: Sequence[int], body: Literals, most: float) -> tuple[int, int]:
        """The number of tuples that a part derives, and the row set of the holes that have one."""
        size, met = 0, np.zeros(self._holes.size, np.bool_)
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
        tables, filters = self._coded(body)
        domains = [Assignments({place: self._domains[place]}) for place in places]
        return self._facts.solutions([*domains, *tables], filters, kept or places)

    def _coded(self, body: Literals) -> tuple[list[Assignments], list[Filter]]:
        facts, tables = self._facts, []
        for literal in body:
            if literal.relation == _SAME:
                domain = self._domains[literal.variables[0]]
                tables.append(facts.scan([domain, domain.copy()], literal.arguments))
            elif literal.binds:
                tables.append(facts.table(literal))
        return tables, [facts.filter(literal) for literal in body if not literal.binds]

    def _conjoined(self, clauses: Sequence[Clause]) -> Literals:
        """The bodies as one, in which variable k is the head's argument k."""
        body, fresh = [], count(len(self._places))
        for clause in clauses:
            terms = clause.head.arguments
            names = {v: terms.index(v) if v in terms else next(fresh) for v in clause.variables}
            for place, term in enumerate(clause.head.renamed(names).arguments):
                body += [] if term == place else [Literal(_SAME, (place, term))]
            body += [literal.renamed(names) for literal in clause.body]
        return tuple(body)

    def _split(self, body: Literals) -> list[tuple[tuple[int, ...], Literals]]:
        """The connected parts of a body, each with the head's places that it has."""
        parts: list[tuple[set[int], list[Literal]]] = [({place}, []) for place in self._places]
        for literal in body:
            linked = [part for part in parts if not part[0].isdisjoint(literal.variables)]
            variables = set(literal.variables).union(*(some for some, _ in linked))
            literals = [*(old for _, some in linked for old in some), literal]
            parts = [part for part in parts if part not in linked] + [(variables, literals)]
        head = Literal(_SAME, tuple(self._places))
        return [
            (tuple(p for p in self._places if p in variables), Clause.of(head, literals).body)
            for variables, literals in parts
        ]
