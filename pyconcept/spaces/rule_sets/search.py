"""The search behind a version space of rule sets, be they over a table or over relations.

Each rule of a set is a *term*, and the terms that cover the same examples are one *family*. A set
is *irredundant* if each of its terms covers a positive that no other does.

A subclass lists the terms and says what they cover: `table_search.py` for tables, and
`clauses/set_search.py` for relations. Branch and bound (`near_best.py`) then combines them or,
under an edited `terms.lp`, clingo does (`program.py`). This module is the one place that chooses
between those two. The result is a *census*, which holds the sets in a form that can be counted.

Mistakes are counted in whole weights throughout (`costs.py`). `shown` turns them into the user's
units.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, Generic, Self

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.core.lazy import PicklesOnlyFields, computed_once
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.search.parallel import silent
from pyconcept.search.term_matrix import TermMatrix, TooLarge
from pyconcept.solver.shortcuts import RULE_SET_SEARCH
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.rule_sets.branch_and_bound import private_positives
from pyconcept.spaces.rule_sets.census import FoundSet, SetCensus
from pyconcept.spaces.rule_sets.families import Families, ListedFamilies, T, X
from pyconcept.spaces.rule_sets.filters import FamilyParts, SetFilter
from pyconcept.spaces.rule_sets.near_best import TUNING, NearBestSearch
from pyconcept.spaces.rule_sets.program import SetProgram
from pyconcept.spaces.where.tree import Formula, MemberTest

# Steps for the best set without one attribute, if the members fit exactly. Their terms may be of
# any length, so this search is often far longer than the one for the members.
EXACT_FIT_STEPS = 2 * STEPS_PER_SECOND
_ASSESSED_CELLS = 2**22  # sets times groups at once; each cell takes about 10 bytes


class SetVoters(Generic[T, X]):
    """All the members, ready to vote. `effort` gives the budget for one question.

    A rule set rejects an instance when every one of its terms does. So the census can count the
    votes against it from the number of forms of each term that miss it.
    """

    def __init__(
        self, census: SetCensus, families: Families[T, X], effort: Callable[[], Effort]
    ) -> None:
        self.census = census
        self.families = families
        self.effort = effort
        self.total = census.count

    def votes(self, instances: Sequence[X]) -> list[int]:
        """Return how many members cover each instance."""
        missing = self.families.not_covering(self.census.used_terms, instances, self.effort())
        return [self.total - against for against in self.count_having(missing)]

    def count_having(self, parts: Iterable[Array]) -> list[int]:
        """Return `SetCensus.count_having` for properties that come a few at a time."""
        effort = self.effort()
        return [count for part in parts for count in self.census.count_having(part, effort)]


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleSetSearch(PicklesOnlyFields, ABC, Generic[T]):
    """The irredundant sets of up to `max_terms` terms that make few enough mistakes."""

    max_terms: int
    errors: int | str | None  # the option; None if the sets must fit exactly
    jobs: int | None = None
    progress: Callable[[str], object] = silent

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"progress": silent}

    # What a subclass supplies

    @property
    @abstractmethod
    def strategy(self) -> Strategy:
        """The programs, and the shortcuts that they allow."""

    @abstractmethod
    def effort(self) -> Effort:
        """Return the budget for one question."""

    @property
    @abstractmethod
    def allowance(self) -> Allowance:
        """The option `errors`, in whole weights."""

    @property
    @abstractmethod
    def positives(self) -> int:
        """The set of the positive examples."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """The attributes or relations, in the order of `Families.not_using`."""

    @property
    @abstractmethod
    def families(self) -> Families[T, Any]:
        """The terms to choose from."""

    @property
    @abstractmethod
    def matrix(self) -> TermMatrix:
        """What each family covers. Its class 0 is the positive one."""

    @abstractmethod
    def every_family(self, max_negatives: int) -> tuple[ListedFamilies[T, Any, Any], Iterable[int]]:
        """Return the families of at least the terms whose negatives have up to some weight.

        With them comes the set of the examples that each one covers.
        """

    @property
    @abstractmethod
    def example_weights(self) -> Array:
        """Examples by classes, with each one's whole weight under its own class."""

    @abstractmethod
    def matrix_without(self, name: str) -> TermMatrix:
        """Return the matrix of the terms that do without an attribute or a relation."""

    @abstractmethod
    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        """Return the matrix of some families, as the programs see the first form of each."""

    @abstractmethod
    def limits(self) -> list[str]:
        """Return which terms there are, in words that follow "rules"."""

    @abstractmethod
    def refusal(self, error: LimitError) -> LimitError:
        """Return the same error. If the search was too large, it says how to make it smaller."""

    @abstractmethod
    def find(self, term: T) -> int | None:
        """Return the family that has a term, or None if none does."""

    def find_foreign(self, term: T) -> int | None:
        """Return what `find` does, for a term of another search."""
        return self.find(term)

    @abstractmethod
    def size(self, term: T) -> int:
        """Return the number of conditions in a term."""

    @abstractmethod
    def rows_covered(self, term: T) -> int:
        """Return the set of the examples that a term covers."""

    @abstractmethod
    def outcomes(self, terms: Sequence[T], test: MemberTest) -> list[bool]:
        """Return whether each term, taken as a single rule, passes one test of a query."""

    @abstractmethod
    def violations(self, term: T) -> list[str]:
        """Return the bias statements that a term breaks."""

    @abstractmethod
    def untried(self, term: T) -> str | None:
        """Return what the search left out by its own choice, if that is why it lacks a term."""

    @abstractmethod
    def check_comparable(self, other: Self) -> None:
        """Raise `InputError` unless the members of another search can be looked up in this one."""

    @property
    def has_costs(self) -> bool:
        """Whether some mistakes cost more than others."""
        return False

    def weight(self, examples: int) -> int:
        """Return the whole weight of a set of examples."""
        return examples.bit_count()

    def shown(self, weight: int) -> float:
        """Return a whole weight in the user's units."""
        return weight

    # The members

    @property
    def in_python(self) -> bool:
        """Whether branch and bound combines the terms, and not clingo."""
        return self.strategy.allows(RULE_SET_SEARCH)

    @computed_once
    def _near_best(self) -> NearBestSearch:
        return NearBestSearch(self.matrix, self.families.form_counts, self.max_terms, self.jobs)

    @computed_once
    def program(self) -> SetProgram:
        """`terms.lp`, over the same terms."""
        return SetProgram(self.matrix, self.max_terms, self.strategy)

    @computed_once
    def outcome(self) -> SetCensus | LimitError:
        """The result of the search. An error is kept too, so that it is not waited for twice."""
        try:
            return self._searched()
        except LimitError as error:
            return self.refusal(error.with_traceback(None))

    @property
    def census(self) -> SetCensus:
        """Every member. If Python found them, the programs have accepted the best one."""
        if isinstance(self.outcome, LimitError):
            raise LimitError(self.outcome.cause, self.outcome.mend)
        return self.outcome

    def _searched(self) -> SetCensus:
        """Run the search: by branch and bound if it may and can, and otherwise by clingo."""
        effort, (mistakes, above_least) = self.effort(), self.allowance
        if self.in_python:
            search = self._near_best.near_best if above_least else self._near_best.within
            try:
                census = search(mistakes, effort, self.progress)
            except TooLarge:
                if self.errors is not None:
                    raise
                # With no mistakes this is an exact cover problem, at which clingo may do better.
            else:
                no_terms = FoundSet((), self.weight(self.positives))
                best = next(census.best_first(self.families.sort_key), no_terms)
                program = SetProgram(self.confirmed(best.terms), self.max_terms, self.strategy)
                program.confirm(best.mistakes)
                return census
        if above_least:
            mistakes += self.fewest_mistakes()
        blocks = self.program.blocks(mistakes, effort)
        return SetCensus.of(blocks, self.families.form_counts, mistakes)

    @property
    def max_mistakes(self) -> int:
        """The most mistakes that a member may make."""
        mistakes, above_least = self.allowance
        return self.census.max_mistakes if above_least else mistakes

    @computed_once
    def voters(self) -> SetVoters[T, Any]:
        """Every member, counted."""
        census = self.census  # first, since it explains a refusal
        return SetVoters(self.families.counted(census), self.families, self.effort)

    def filtered(self, formula: Formula) -> SetVoters[T, Any]:
        """Return the members that satisfy a formula."""
        census = self.census
        query = SetFilter(formula, self)
        effort = self.effort()
        families, profiles = self.families.split(census.used_terms, query, effort)
        parts = FamilyParts.of(query, len(census.form_counts), census.used_terms, profiles)
        kept = census.rewritten(parts.selected, families.form_counts, TUNING.kept_bytes, effort)
        return SetVoters(kept, families, self.effort)

    # Given sets

    def wrong_rows(self, terms: Iterable[T]) -> int:
        """Return the set of the examples that a rule set gets wrong."""
        return reduce(or_, map(self.rows_covered, terms), 0) ^ self.positives

    def redundant_terms(self, terms: Sequence[T]) -> Iterator[T]:
        """Yield each term of a rule set that covers no positive example of its own."""
        covered = list(map(self.rows_covered, terms))
        for k, term in enumerate(terms):
            by_others = reduce(or_, [*covered[:k], *covered[k + 1 :]], 0)
            if not covered[k] & self.positives & ~by_others:
                yield term

    def assessed(self, sets: Array) -> tuple[Array, Array]:
        """Return whether `terms.lp` allows each line of families as a set, and its mistakes.

        Under an edited program, this is right only for sets that are good enough to be members.
        """
        if not self.in_python:
            members = dict(self.census.best_first())
            listed = np.array([members.get(tuple(sorted(line)), -1) for line in sets.tolist()], int)
            return listed >= 0, listed
        matrix = self.matrix
        effort = self.effort()
        positives, negatives = matrix.weights.T
        is_allowed = np.full(len(sets), sets.shape[1] <= self.max_terms)
        mistakes = np.zeros(len(sets), np.int64)
        step = max(1, _ASSESSED_CELLS // max(1, len(positives)))
        for lines in (slice(start, start + step) for start in range(0, len(sets), step)):
            effort.check()
            for private in private_positives(matrix, sets[lines], matrix.group_set(positives > 0)):
                is_allowed[lines] &= private.any(axis=1)
            covered = np.bitwise_or.reduce(matrix.covers[sets[lines]], axis=1)
            mistakes[lines] = positives.sum() - matrix.totals(covered, positives - negatives)
        return is_allowed, mistakes

    # The best set, and the best one without an attribute

    def fewest_mistakes(self) -> int:
        """Return the fewest mistakes of any set."""
        if not self.in_python:
            return self.program.fewest_mistakes(self.effort())
        return self._near_best.fewest_mistakes(self.effort(), self.progress)

    def fewest_mistakes_without(self, name: str) -> int | None:
        """Return the fewest mistakes of any set that does without an attribute or a relation.

        Return None if that search is too long, or if edited programs allow no such set.
        """
        effort = self.effort()
        try:
            matrix = self.matrix_without(name)
            if not self.in_python:
                return SetProgram(matrix, self.max_terms, self.strategy).fewest_mistakes(effort)
            search = NearBestSearch(matrix, [1] * len(matrix), self.max_terms, self.jobs)
            if self.errors is None:
                search = replace(search, tuning=replace(search.tuning, max_steps=EXACT_FIT_STEPS))
                effort = effort.allowing(EXACT_FIT_STEPS)
            return search.fewest_mistakes(effort, self.progress)
        except NoAnswerError:
            return None
