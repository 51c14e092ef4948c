"""The terms of rule sets over a table. Those that cover the same rows are one family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Protocol

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.problem import Batch
from pyconcept.spaces.rule_sets.near_best import SetCensus
from pyconcept.tables.candidates.choice import join
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.exact.term_matrix import TermMatrix, TooLarge, class_masses, row_flags
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

MAX_PATTERNS = 20_000
_CELLS = 2**23  # spellings times instances at once; each takes about 20 bytes


class Families(Protocol):
    """Numbered families, each a term of the matrix, whose class 0 is the positive one."""

    matrix: TermMatrix

    @property
    def sizes(self) -> Sequence[int]: ...

    def hypotheses(self, family: int) -> Iterator[Hypothesis]: ...

    def draw(self, family: int, random: Random) -> Hypothesis: ...

    def missing(self, used: Array, rows: Sequence[TableRow], effort: Effort) -> Iterator[Array]:
        """How many of each used family do not cover each row, for some rows at a time."""

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        """What the first of each family covers, by the programs."""

    def counted(self, census: SetCensus) -> SetCensus:
        """A census with the true sizes, if `sizes` has put off counting them."""


class SpelledFamilies:
    """Families that are short enough to list."""

    def __init__(self, terms: TableTerms, effort: Effort, *, pure: bool) -> None:
        self.terms, self.catalog = terms, terms.catalog
        if terms.strategy.is_shipped:
            pool = terms.pool(effort, target=0, pure=pure)
            self.matrix = pool.matrix
            self.bodies = [list(map(terms.body, spellings)) for spellings in pool.spellings]
        else:
            bodies, self.matrix = terms.listed(effort)
            self.bodies = [[body] for body in bodies]

    @cached_property
    def sizes(self) -> Sequence[int]:
        return list(map(len, self.bodies))

    def _hypothesis(self, body: Body) -> Hypothesis:
        return Hypothesis(self.catalog.data.attributes, self.catalog.conditions(body))

    def hypotheses(self, family: int) -> Iterator[Hypothesis]:
        return map(self._hypothesis, self.bodies[family])

    def draw(self, family: int, random: Random) -> Hypothesis:
        return self._hypothesis(random.choice(self.bodies[family]))

    def conditions(self, used: Array) -> list[int]:
        """The numbers of the conditions that some families have."""
        return sorted({k for family in used for body in self.bodies[family] for k in body})

    def having(self, used: Array, flags: Array) -> Iterator[Array]:
        """How many of each family have only flagged conditions, for some columns at a time.

        `flags` has a row for each of `conditions(used)`.
        """
        row = {number: k for k, number in enumerate(self.conditions(used))}
        bodies = [body for family in used for body in self.bodies[family]]
        longest = max(map(len, bodies), default=0)
        padded = [[*map(row.__getitem__, body), *[-1] * (longest - len(body))] for body in bodies]
        places = np.array(padded, np.intp).reshape(len(bodies), longest)
        starts = np.cumsum([0, *(self.sizes[family] for family in used)])[:-1]
        flags = np.vstack([flags, np.ones(flags.shape[1], bool)])
        step = max(1, _CELLS // max(1, len(bodies)))
        for start in range(0, flags.shape[1], step):
            part = flags[:, start : start + step]
            flagged = np.ones((len(bodies), part.shape[1]), bool)
            for place in places.T:
                flagged &= part[place]
            yield np.add.reduceat(flagged, starts, dtype=np.int32)

    def missing(self, used: Array, rows: Sequence[TableRow], effort: Effort) -> Iterator[Array]:
        if not self.terms.strategy.is_shipped:
            covered = self.terms.covered_by_programs(
                [self.bodies[k][0] for k in used], rows, effort
            )
            flags = [1 - row_flags(some, len(rows)) for some in covered]
            return iter([np.array(flags, np.int32).reshape(len(used), len(rows))])
        numbers = self.conditions(used)
        met = np.zeros((len(numbers), len(rows)), bool)
        for k, choice in enumerate(map(self.catalog.choice, numbers)):
            effort.check()
            cells = [row[choice.column] for row in rows]
            accepted = set(filter(choice.accepts, set(cells)))
            met[k] = [cell in accepted for cell in cells]
        sizes = np.array(self.sizes, np.int32)[used, None]
        return (sizes - covering for covering in self.having(used, met))

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        return self.terms.confirmed([self.bodies[family][0] for family in families])

    def counted(self, census: SetCensus) -> SetCensus:
        return census


class PatternFamilies:
    """Terms that cover no negative, when they are too many to list.

    Those that cover just one set of positives, a pattern, are a version space of their own.
    """

    def __init__(self, space: ConjunctionEngine, most: int) -> None:
        data, positives = space.data, space.positives
        found = self._patterns(space) if most > 1 else {positives} if space else set()
        self._rows = sorted(found, key=lambda rows: (-rows.bit_count(), rows))
        self._spaces = [replace(space, positives=pattern) for pattern in self._rows]
        self._masses = class_masses([positives, data.everyone ^ positives], data.size)
        self.matrix = TermMatrix.of(self._rows, self._masses)

    @property
    def sizes(self) -> Sequence[int]:
        return [1] * len(self._spaces)

    def counted(self, census: SetCensus) -> SetCensus:
        used = set(census.used.tolist())
        return census.resized([s.count() if k in used else 1 for k, s in enumerate(self._spaces)])

    def hypotheses(self, family: int) -> Iterator[Hypothesis]:
        return iter(self._spaces[family])

    def draw(self, family: int, random: Random) -> Hypothesis:
        return self._spaces[family].census.draw(random)

    def missing(self, used: Array, rows: Sequence[TableRow], effort: Effort) -> Iterator[Array]:
        counts = (self._spaces[family].census for family in used)
        missing = [[census.total - votes for votes in census.votes(rows)] for census in counts]
        yield np.array(missing, object).reshape(len(used), len(rows))

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        return TermMatrix.of([self._rows[family] for family in families], self._masses)

    @staticmethod
    def _patterns(space: ConjunctionEngine) -> set[int]:
        data, patterns = space.data, set[int]()
        if not space.positives:
            return patterns
        some = Batch(space.positives, space.positives.bit_count() - 1)
        problem = replace(space, batches=(Batch(data.everyone ^ space.positives), some)).problem
        effort = space.effort()
        solver = problem.solver(effort, "patterns", options=["--project"])
        for answer in solver.answers(conflicts=problem.conflicts(effort)):
            patterns.add(data.covered(join(problem.menu.choices[k] for _, k in sorted(answer))))
            if len(patterns) > MAX_PATTERNS:
                raise TooLarge(f"terms cover over {MAX_PATTERNS:,} different sets of positives")
        return patterns
