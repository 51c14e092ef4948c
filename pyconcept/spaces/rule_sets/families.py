"""The terms of rule sets over a table, as families of hypotheses that cover the same rows.

The engine in `near_best.py` and `census.py` counts sets of numbered terms. A *family* is what one
such number stands for on a table: the term's equivalent forms, as hypotheses. This module turns
questions about hypotheses and instances into the numbers of forms that the census multiplies.

Usually the forms are few enough to list (`ListedFamilies`). When rule sets must fit exactly and
terms may be of any length, they are too many, and each family is held as a version space of
conjunctions instead (`PatternFamilies`).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Protocol

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import mask_of
from pyconcept.core.text import Value
from pyconcept.search.term_matrix import TermMatrix, TooLarge, weights_by_class
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.problem import Batch
from pyconcept.spaces.rule_sets.census import SetCensus
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

MAX_PATTERNS = 20_000
_CELLS = 2**23  # forms times properties at once; each cell takes about 20 bytes


class Families(Protocol):
    """Numbered families. Family k is term k of `matrix`, whose class 0 is the positive one."""

    matrix: TermMatrix

    @property
    def form_counts(self) -> list[int]:
        """How many hypotheses each family has, unless `counted` has to correct that later."""

    def counted(self, census: SetCensus) -> SetCensus:
        """Return a census of these families with their true sizes."""

    def hypotheses(self, family: int) -> Iterator[Hypothesis]:
        """Yield the hypotheses of a family."""

    def draw(self, family: int, random: Random) -> Hypothesis:
        """Return one hypothesis of a family, drawn uniformly."""

    def find(self, hypothesis: Hypothesis) -> int | None:
        """Return the family that has a hypothesis, or None if none does."""

    def not_covering(
        self, used: Array, rows: Sequence[TableRow], effort: Effort
    ) -> Iterator[Array]:
        """Yield how many hypotheses of each `used` family miss each row, some rows at a time."""

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        """Return the matrix of some families, as the programs see the first hypothesis of each."""


class ListedFamilies:
    """Families whose hypotheses are all listed, as bodies of a shortlist's conditions."""

    def __init__(self, terms: TableTerms) -> None:
        self.terms, self.shortlist = terms, terms.shortlist
        self.matrix, self._bodies = terms.matrix, terms.bodies

    @cached_property
    def form_counts(self) -> list[int]:
        return list(map(len, self._bodies))

    def counted(self, census: SetCensus) -> SetCensus:
        return census

    def _hypothesis(self, body: Body) -> Hypothesis:
        return Hypothesis(self.shortlist.data.attributes, self.shortlist.conditions(body))

    def hypotheses(self, family: int) -> Iterator[Hypothesis]:
        return map(self._hypothesis, self._bodies[family])

    def draw(self, family: int, random: Random) -> Hypothesis:
        return self._hypothesis(random.choice(self._bodies[family]))

    def find(self, hypothesis: Hypothesis) -> int | None:
        conditions = hypothesis.conditions
        return None if conditions is None else self.terms.find(conditions)

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        return self.terms.confirmed(families)

    def not_covering(
        self, used: Array, rows: Sequence[TableRow], effort: Effort
    ) -> Iterator[Array]:
        if self.terms.is_by_programs:
            covered = self.terms.instances_covered(used, rows, effort)
            misses = [~mask_of(instances, len(rows)) for instances in covered]
            return iter([np.array(misses, np.int32).reshape(len(used), len(rows))])
        return self.lacking(used, self.conditions_met(used, rows, Choice.accepts, effort))

    def conditions(self, used: Array) -> list[int]:
        """Return the numbers of the conditions that some families have, in rising order."""
        return sorted({k for family in used for body in self._bodies[family] for k in body})

    def conditions_met(
        self,
        used: Array,
        rows: Sequence[TableRow],
        meets: Callable[[Choice, Value | None], bool],
        effort: Effort,
    ) -> Array:
        """Return, as `conditions(used)` by rows, whether the row's value `meets` the condition."""
        numbers = self.conditions(used)
        is_met = np.zeros((len(numbers), len(rows)), bool)
        for line, choice in enumerate(map(self.shortlist.choice, numbers)):
            effort.check()
            cells = [row[choice.column] for row in rows]
            accepted = {value for value in set(cells) if meets(choice, value)}
            is_met[line] = [cell in accepted for cell in cells]
        return is_met

    def having(
        self, used: Array, flags: Array, min_lengths: Array | None = None
    ) -> Iterator[Array]:
        """Yield how many hypotheses of each `used` family have only flagged conditions.

        `flags` has a line for each of `conditions(used)`, and a column for each property. With
        `min_lengths`, a hypothesis must also have that many conditions to have the property.
        Each result is `used` by some of the properties, in order.
        """
        line_of = {number: line for line, number in enumerate(self.conditions(used))}
        bodies = [body for family in used for body in self._bodies[family]]
        longest = max(map(len, bodies), default=0)
        # Short bodies are padded with -1, which is an added line that has every property.
        padded = [[line_of[k] for k in body] + [-1] * (longest - len(body)) for body in bodies]
        lines = np.array(padded, np.intp).reshape(len(bodies), longest)
        flags = np.vstack([flags, np.ones(flags.shape[1], bool)])
        family_starts = np.cumsum([0, *(self.form_counts[family] for family in used)])[:-1]
        step = max(1, _CELLS // max(1, len(bodies)))
        for start in range(0, flags.shape[1], step):
            properties = slice(start, start + step)
            has = flags[np.full(len(bodies), -1), properties]
            for position in lines.T:
                has &= flags[position, properties]
            if min_lengths is not None:
                lengths = np.array([len(self.shortlist.slots(body)) for body in bodies])
                has &= lengths[:, None] >= min_lengths[properties]
            yield np.add.reduceat(has, family_starts, dtype=np.int32)

    def lacking(
        self, used: Array, flags: Array, min_lengths: Array | None = None
    ) -> Iterator[Array]:
        """Yield how many hypotheses of each `used` family are not counted by `having`."""
        sizes = np.array(self.form_counts, np.int32)[used, None]
        return (sizes - having for having in self.having(used, flags, min_lengths))


class PatternFamilies:
    """Families of hypotheses that cover no negative row, when those are too many to list.

    A *pattern* is a set of positive rows that some such hypothesis covers. The hypotheses that
    cover just that pattern are a version space, in which every other row is a negative example.
    """

    def __init__(self, space: ConjunctionEngine, examples: Examples, max_terms: int) -> None:
        # A single term has to cover all the positives, so there is no other pattern to look for.
        found = _patterns(space) if max_terms > 1 else {space.positives} if space else set()
        self._data = space.data
        self._patterns = sorted(found, key=lambda rows: (-rows.bit_count(), rows))
        self._spaces = [replace(space, positives=pattern) for pattern in self._patterns]
        self._weights = weights_by_class(examples, space.data.size)
        self.matrix = TermMatrix.of_rows(self._patterns, self._weights)

    @property
    def form_counts(self) -> list[int]:
        return [1] * len(self._spaces)  # counting is slow, so it waits to see which are used

    def counted(self, census: SetCensus) -> SetCensus:
        used = set(census.used_terms.tolist())
        counts = [space.count() if k in used else 1 for k, space in enumerate(self._spaces)]
        return census.with_form_counts(counts)

    def hypotheses(self, family: int) -> Iterator[Hypothesis]:
        return iter(self._spaces[family])

    def draw(self, family: int, random: Random) -> Hypothesis:
        return self._spaces[family].census.draw(random)

    def find(self, hypothesis: Hypothesis) -> int | None:
        conditions = hypothesis.conditions
        pattern = 0 if conditions is None else self._data.covered(conditions)
        if pattern not in self._patterns:
            return None
        family = self._patterns.index(pattern)
        return family if self._spaces[family].contains(hypothesis) else None

    def not_covering(
        self, used: Array, rows: Sequence[TableRow], effort: Effort
    ) -> Iterator[Array]:
        censuses = (self._spaces[family].census for family in used)
        misses = [[census.total - votes for votes in census.votes(rows)] for census in censuses]
        yield np.array(misses, object).reshape(len(used), len(rows))

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        return self.matrix.only(families)  # clingo found the patterns in the first place


def _patterns(space: ConjunctionEngine) -> set[int]:
    """Return every pattern, by asking `patterns.lp` for one hypothesis that covers each."""
    data, patterns = space.data, set[int]()
    if not space.positives:
        return patterns
    negatives = Batch(data.everyone ^ space.positives)
    at_least_one_positive = Batch(space.positives, errors=space.positives.bit_count() - 1)
    problem = replace(space, batches=(negatives, at_least_one_positive)).problem
    effort = space.effort()
    solver = problem.solver(effort, "patterns", options=["--project"])
    for answer in solver.answers(conflicts=problem.conflicts(effort)):
        patterns.add(data.covered(join(problem.menu.choices[k] for _, k in sorted(answer))))
        if len(patterns) > MAX_PATTERNS:
            raise TooLarge(f"terms cover over {MAX_PATTERNS:,} different sets of positives")
    return patterns
