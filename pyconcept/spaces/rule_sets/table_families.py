"""The families of terms over a table: the conjunctions that cover the same rows.

Each rule of a rule set is a *term*. The search combines whole families of terms (`families.py`),
and this module says which conjunctions each family holds.

Usually they are few enough to list (`TableFamilies`). Each is then a `Body`, which is a tuple of
the numbers of its conditions. When rule sets must fit exactly and terms may be of any length, they
are too many. Each family is then held as a version space of conjunctions instead
(`PatternFamilies`).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import mask_of
from pyconcept.core.text import Value
from pyconcept.search.term_matrix import TooLarge
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.explanations import simplest
from pyconcept.spaces.conjunctions.presolve import Batch
from pyconcept.spaces.rule_sets.census import SetCensus
from pyconcept.spaces.rule_sets.families import Families, ListedFamilies, too_many_to_list
from pyconcept.spaces.rule_sets.filters import Profile, SetFilter
from pyconcept.spaces.where.tree import Not, Size
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

MAX_PATTERNS = 20_000  # families in `PatternFamilies`; a search with more is refused
_CELLS = 2**23  # forms times properties at once; each cell takes about 20 bytes


class TableFamilies(ListedFamilies[Hypothesis, Body, TableRow]):
    """Families whose hypotheses are all listed, as bodies of a shortlist's conditions."""

    def __init__(self, terms: TableTerms) -> None:
        super().__init__(terms.bodies)
        self.terms, self.shortlist = terms, terms.shortlist

    def term(self, form: Body) -> Hypothesis:
        return Hypothesis(self.shortlist.data.attributes, self.shortlist.conditions(form))

    def size(self, form: Body) -> int:
        return len(self.shortlist.slots(form))

    def not_using(self, used: Array) -> Iterator[Array]:
        columns = [self.shortlist.choice(number).column for number in self.conditions(used)]
        is_elsewhere = np.array(columns, int)[:, None] != np.arange(len(self.shortlist.data.names))
        return self.having(used, is_elsewhere)

    def not_covering(
        self, used: Array, rows: Sequence[TableRow], effort: Effort
    ) -> Iterator[Array]:
        if self.terms.is_by_programs:
            covered = self.terms.instances_covered(map(self.origin, used), rows, effort)
            misses = [~mask_of(instances, len(rows)) for instances in covered]
            return iter([np.array(misses, np.int32).reshape(len(used), len(rows))])
        return self.lacking(used, self.conditions_met(used, rows, Choice.accepts, effort))

    def conditions(self, used: Array) -> list[int]:
        """Return the numbers of the conditions that some families have, in rising order."""
        return sorted({k for family in used for body in self.forms[family] for k in body})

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
        bodies = [body for family in used for body in self.forms[family]]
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
                lengths = np.array(list(map(self.size, bodies)))
                has &= lengths[:, None] >= min_lengths[properties]
            yield np.add.reduceat(has, family_starts, dtype=np.int32)

    def lacking(
        self, used: Array, flags: Array, min_lengths: Array | None = None
    ) -> Iterator[Array]:
        """Yield how many hypotheses of each `used` family are not counted by `having`."""
        sizes = np.array(self.form_counts, np.int32)[used, None]
        return (sizes - having for having in self.having(used, flags, min_lengths))


class PatternFamilies(Families[Hypothesis, TableRow]):
    """Families of hypotheses that cover no negative row, when those are too many to list.

    A *pattern* is a set of positive rows that some such hypothesis covers. The hypotheses that
    cover just that pattern are a version space, in which every other row is a negative example.
    """

    def __init__(self, spaces: Sequence[ConjunctionEngine], *, are_counted: bool = False) -> None:
        self._spaces, self._are_counted = spaces, are_counted
        self.patterns = [space.positives for space in spaces]

    @classmethod
    def of(cls, space: ConjunctionEngine, max_terms: int) -> PatternFamilies:
        """Return a family for each pattern that a set of so many terms can use."""
        # A single term has to cover all the positives, so there is no other pattern to look for.
        found = _patterns(space) if max_terms > 1 else {space.positives} if space else set()
        largest_first = sorted(found, key=lambda rows: (-rows.bit_count(), rows))
        return cls([replace(space, positives=pattern) for pattern in largest_first])

    @property
    def form_counts(self) -> list[int]:
        # Counting is slow, so it waits until the search has shown which families are used.
        return [space.count() if self._are_counted else 1 for space in self._spaces]

    def counted(self, census: SetCensus) -> SetCensus:
        used = set(census.used_terms.tolist())
        counts = [space.count() if k in used else 1 for k, space in enumerate(self._spaces)]
        return census.with_form_counts(counts)

    def terms_of(self, family: int) -> Iterator[Hypothesis]:
        return iter(self._spaces[family])

    def shortest(self, family: int) -> Hypothesis:
        found = simplest(self._spaces[family])
        assert found is not None
        return found

    def draw(self, family: int, random: Random) -> Hypothesis:
        return self._spaces[family].census.draw(random)

    def find(self, term: Hypothesis, pattern: int) -> int | None:
        """Return the family of a term that covers a set of rows, or None if none has it."""
        if pattern not in self.patterns:
            return None
        family = self.patterns.index(pattern)
        return family if self._spaces[family].contains(term) else None

    def not_covering(
        self, used: Array, rows: Sequence[TableRow], effort: Effort
    ) -> Iterator[Array]:
        censuses = (self._spaces[family].census for family in used)
        misses = [[census.total - votes for votes in census.votes(rows)] for census in censuses]
        yield np.array(misses, object).reshape(len(used), len(rows))

    def split(
        self, used: Array, query: SetFilter, effort: Effort
    ) -> tuple[PatternFamilies, list[list[Profile]]]:
        if query.other_searches:
            raise too_many_to_list()
        parts = [list(_parts(self._spaces[family], query, effort)) for family in used]
        families = PatternFamilies([space for own in parts for space, _ in own], are_counted=True)
        return families, [[profile for _, profile in own] for own in parts]


def _parts(
    space: ConjunctionEngine, query: SetFilter, effort: Effort, truths: tuple[bool, ...] = ()
) -> Iterator[tuple[ConjunctionEngine, Profile]]:
    """Yield the parts into which a query splits one family, each with its profile.

    It splits on each of the query's tests in turn, and last on the size. `truths` has the outcomes
    of the tests that it has split on so far.
    """
    effort.check()
    if len(truths) < len(query.term_formulas):
        formula = query.term_formulas[len(truths)]
        for truth, side in ((True, formula), (False, Not(formula))):
            if part := space.filtered(side):
                yield from _parts(part, query, effort, (*truths, truth))
        return
    for size in range(query.size_cap):
        if part := space.filtered(Size("=", size)):
            yield part, Profile(truths, size)
        if not space.filtered(Size(">", size)):
            return
    longer = space.filtered(Size(">=", query.size_cap)) if query.size_cap else space
    yield longer, Profile(truths, query.size_cap)


def _patterns(space: ConjunctionEngine) -> set[int]:
    """Return every pattern, by asking `patterns.lp` for one hypothesis that covers each."""
    data = space.data
    patterns = set[int]()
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
