"""The search behind a version space of rule sets over a table.

This module joins the parts. It settles the costs (`costs.py`) and the candidate conditions
(`candidates.py`), lists the terms (`families.py`), and has branch and bound (`near_best.py`) or
else clingo (`program.py`) combine them. It is also the one place that chooses between those two.
If the search would be too large, it works out smaller settings that would fit.

Mistakes are whole weights throughout; `Costs.shown` turns them into what the user sees.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyconcept.core.effort import STEPS_PER_SECOND
from pyconcept.core.lazy import computed_once
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, LimitError, NoAnswerError, option
from pyconcept.search.parallel import silent
from pyconcept.search.term_matrix import MAX_TOTAL_WEIGHT, TermMatrix, TooLarge
from pyconcept.solver.shortcuts import RULE_SET_PATTERNS, RULE_SET_SEARCH, RULE_SET_TERMS
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.rule_sets.candidates import CandidateChooser
from pyconcept.spaces.rule_sets.census import FoundSet, SetCensus
from pyconcept.spaces.rule_sets.costs import Costs
from pyconcept.spaces.rule_sets.families import Families, ListedFamilies, PatternFamilies
from pyconcept.spaces.rule_sets.near_best import NearBestSearch, TooSlow
from pyconcept.spaces.rule_sets.program import SetProgram
from pyconcept.tables.best_rule.language import stated_limits
from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS, THRESHOLDS, Shortlist
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.hypothesis import Hypothesis

# Conjunctions. Up to this many, listing the terms that fit exactly is quicker than asking clingo.
FEW_CONJUNCTIONS = 300_000
# Estimated steps of the longest search that a refusal suggests.
ADVISED_STEPS = 60 * STEPS_PER_SECOND
# Steps for the best set without one attribute, if the members fit exactly. Their terms may be of
# any length, so this search is often far longer than the one for the members.
EXACT_FIT_STEPS = 2 * STEPS_PER_SECOND
_MAX_CLINGO_WEIGHT = 2**28  # in total, so that clingo's 32-bit integers can add the weights
_MAX_ADVISED_TERMS = 8


@dataclass(frozen=True, eq=False)
class RuleSetSearch:
    """The sets of up to `max_terms` hypotheses of `space`, which holds the table and its bias."""

    space: ConjunctionEngine
    max_terms: int
    errors: int | str | None  # the option; None if the sets must fit exactly
    cuts: int | None = None
    weights: Weights | None = None
    may_balance: bool = False  # no cost was asked for
    jobs: int | None = None
    progress: Callable[[str], object] = silent

    def __getstate__(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return fields | {"progress": silent}

    # The costs and the language

    @property
    def in_python(self) -> bool:
        """Whether branch and bound combines the terms, and not clingo."""
        return self.space.strategy.allows(RULE_SET_SEARCH)

    @computed_once
    def _stated_costs(self) -> Costs:
        data = self.space.data
        data = replace(data, bias=replace(data.bias, max_rules=self.max_terms))
        weights = None if self.errors is None else self.weights
        return Costs.of(data, weights, MAX_TOTAL_WEIGHT if self.in_python else _MAX_CLINGO_WEIGHT)

    def _chooser(self, costs: Costs) -> CandidateChooser:
        return CandidateChooser(costs, self.space.extension, self.space.effort())

    @computed_once
    def costs(self) -> Costs:
        """The costs as they were stated, or balanced ones if the default learner turns to those.

        A fixed number of mistakes is a limit on rows, so it is never given another meaning.
        """
        stated, is_relative = self._stated_costs, Allowance.of(self.errors or 0, 0).above_least
        if self.may_balance and is_relative and self._chooser(stated).should_balance():
            return stated.balanced()
        return stated

    @computed_once
    def allowance(self) -> Allowance:
        """The option `errors`, in whole weights."""
        return Allowance.of(self.errors or 0, self.costs.total, self.costs.unit)

    @property
    def chooses_from_data(self) -> bool:
        """Whether the thresholds are chosen from the data, and not by the user's settings."""
        return self.errors is not None and self.cuts is None

    @computed_once
    def shortlist(self) -> Shortlist:
        """The candidate conditions."""
        space = self.space
        chosen = self._chooser(self.costs).conjunctions() if self.chooses_from_data else None
        setting = space.data, space.extension, space.effort()
        return Shortlist(*setting, for_hypotheses=True, cuts=self.cuts, chosen=chosen)

    def limits(self) -> list[str]:
        """Return which terms there are, in words that follow "rules"."""
        space = self.space
        limits = [*stated_limits(space.data.bias, space.extension), *space.strategy.limits]
        if self.costs.balanced_by_default:
            limits.append("with balanced costs")
        if self.costs.examples.rounded_to or not self.costs.balanced_by_default:
            limits += self.costs.examples.limits
        return limits + self.shortlist.limits()

    @computed_once
    def families(self) -> Families:
        """The terms to choose from."""
        space, shortlist = self.space, self.shortlist
        if self.errors is None and self.cuts is None and space.strategy.allows(RULE_SET_PATTERNS):
            conjunctions = shortlist.conjunction_count(space.data.bias.max_conditions)
            if conjunctions > FEW_CONJUNCTIONS or shortlist.set_aside:
                return PatternFamilies(space, self.costs.examples, self.max_terms)
        return ListedFamilies(self._listed_terms(pure=self.errors is None))

    def _listed_terms(self, *, pure: bool) -> TableTerms:
        space = self.space
        terms = TableTerms(self.shortlist, self.costs.examples, space.extension, space.strategy)
        if space.strategy.allows(RULE_SET_TERMS):
            terms.list_in_python(space.effort(), target=0, pure=pure)
        else:
            terms.list_by_programs(space.effort())
        return terms

    @property
    def _terms_by_programs(self) -> TableTerms | None:
        """The terms, if edited programs say which there are and what they cover."""
        if self.space.strategy.allows(RULE_SET_TERMS):
            return None
        assert isinstance(self.families, ListedFamilies)
        return self.families.terms

    def is_too_long(self, term: Hypothesis) -> bool:
        """Return whether a term is known to have more conditions than the limit."""
        limit = self.space.data.bias.max_conditions
        is_long = limit is not None and len(term.conditions or ()) > limit
        return is_long and self._terms_by_programs is None

    def rows_covered(self, term: Hypothesis) -> int:
        """Return the set of the examples that a term covers."""
        if term.conditions is None:
            return 0
        if (terms := self._terms_by_programs) is None:
            return self.space.data.covered(term.conditions)
        if (number := terms.find(term.conditions)) is None:
            raise InputError(f"your programs do not give the term {term}", "Give one that they do.")
        return terms.rows(number)

    # The members

    @computed_once
    def _near_best(self) -> NearBestSearch:
        families = self.families
        return NearBestSearch(families.matrix, families.form_counts, self.max_terms, self.jobs)

    @computed_once
    def program(self) -> SetProgram:
        """`terms.lp`, over the same terms."""
        return SetProgram(self.families.matrix, self.max_terms, self.space.strategy)

    def census(self) -> SetCensus:
        """Return every member. If Python found them, the programs have accepted the best one."""
        effort, (mistakes, above_least) = self.space.effort(), self.allowance
        if self.in_python:
            search = self._near_best.near_best if above_least else self._near_best.within
            try:
                census = search(mistakes, effort, self.progress)
            except TooLarge:
                if self.errors is not None:
                    raise
                # With no mistakes this is an exact cover problem, at which clingo may do better.
            else:
                no_terms = FoundSet((), self.costs.examples.weight(self.space.positives))
                self._confirm(next(self.best_first(census), no_terms))
                return census
        if above_least:
            mistakes += self.fewest_mistakes()
        blocks = self.program.blocks(mistakes, effort)
        return SetCensus.of(blocks, self.families.form_counts, mistakes)

    def best_first(self, census: SetCensus) -> Iterator[FoundSet]:
        """Yield the sets of a census by fewest mistakes, then terms, and then conditions."""
        families = self.families
        if not isinstance(families, ListedFamilies):
            return census.best_first()
        return census.best_first(
            lambda term: len(self.shortlist.slots(families.terms.bodies[term][0]))
        )

    def _confirm(self, found: FoundSet) -> None:
        matrix = self.families.confirmed(found.terms)
        SetProgram(matrix, self.max_terms, self.space.strategy).confirm(found.mistakes)

    def is_member(self, families: Sequence[int], census: Callable[[], SetCensus]) -> bool:
        """Return whether the terms of some families make a member.

        This needs the `census` only to know the best set's mistakes, or under an edited `terms.lp`.
        """
        if not self.in_python:
            return any(found.terms == tuple(sorted(families)) for found in census().best_first())
        matrix = self.families.matrix.only(families)
        covers = matrix.unpacked()
        positives, negatives = matrix.weights.T
        is_private_positive = (covers.sum(axis=0) == 1) & (positives > 0)
        is_irredundant = (covers & is_private_positive).any(axis=1).all()
        mistakes = np.where(covers.any(axis=0), negatives, positives).sum()
        limit = census().max_mistakes if self.allowance.above_least else self.allowance.mistakes
        return bool(len(families) <= self.max_terms and is_irredundant and mistakes <= limit)

    # The best set, and the best one without an attribute

    def fewest_mistakes(self) -> int:
        """Return the fewest mistakes of any set."""
        if not self.in_python:
            return self.program.fewest_mistakes(self.space.effort())
        return self._near_best.fewest_mistakes(self.space.effort(), self.progress)

    def fewest_mistakes_without(self, column: int) -> int | None:
        """Return the fewest mistakes of any set that has no condition on a column.

        Return None if that search is too long, or if edited programs allow no such set.
        """
        effort = self.space.effort()
        try:
            matrix = self._matrix_without(column)
            if not self.in_python:
                return SetProgram(matrix, self.max_terms, self.space.strategy).fewest_mistakes(
                    effort
                )
            search = NearBestSearch(matrix, [1] * len(matrix), self.max_terms, self.jobs)
            if self.errors is None:
                search = replace(search, tuning=replace(search.tuning, max_steps=EXACT_FIT_STEPS))
                effort = effort.allowing(EXACT_FIT_STEPS)
            return search.fewest_mistakes(effort, self.progress)
        except NoAnswerError:
            return None

    @computed_once
    def _terms_with_mistakes(self) -> TableTerms:
        """Every term, including those that cover negatives, which an exact fit has no use for."""
        if self.errors is not None and isinstance(self.families, ListedFamilies):
            return self.families.terms
        return self._listed_terms(pure=False)

    def _matrix_without(self, column: int) -> TermMatrix:
        """Return the matrix of the terms that have a form with no condition on a column."""
        terms, numbers = self._terms_with_mistakes, self.shortlist.numbers_on(column)
        is_kept = [any(map(numbers.isdisjoint, forms)) for forms in terms.bodies]
        return terms.matrix.only(np.flatnonzero(is_kept))

    # When the search is too large

    def refusal(self, error: LimitError) -> LimitError:
        """Return the same error. If the search was too large, it names settings that would fit."""
        if not isinstance(error, TooLarge):
            return error
        suggestion = (
            f"Lower {option('terms')}, {option('max_conditions')} or {option('cuts')}, or leave "
            f"out columns with {option('ignore')}."
        )
        for smaller in self._smaller() if self.in_python else ():
            if smaller._would_fit():
                suggestion = f"This would fit: {smaller._settings()}."
                break
        if isinstance(error, TooSlow):
            suggestion += (
                f" A longer search runs under {option('time_limit')}, and {option('jobs')} "
                "shares it."
            )
        return TooLarge(error.cause, suggestion)

    def _smaller(self) -> Iterator[RuleSetSearch]:
        """Yield ever smaller searches: first back to the defaults, and then with fewer terms."""
        search = replace(self, errors=self.errors or 0)
        has_many_thresholds = self.errors is None if self.cuts is None else self.cuts > THRESHOLDS
        if has_many_thresholds:
            yield (search := replace(search, cuts=THRESHOLDS))
        max_conditions = self.space.data.bias.max_conditions
        if max_conditions is None or max_conditions > MAX_CONDITIONS:
            yield (search := search.with_max_conditions(MAX_CONDITIONS))
        for max_terms in range(min(self.max_terms - 1, _MAX_ADVISED_TERMS), 1, -1):
            yield (search := replace(search, max_terms=max_terms))
        yield (search := search.with_max_conditions(1))
        yield replace(search, max_terms=1)

    def with_max_conditions(self, limit: int) -> RuleSetSearch:
        """Return the same search with another limit on the conditions in a term."""
        data = self.space.data
        data = replace(data, bias=replace(data.bias, max_conditions=limit))
        return replace(self, space=replace(self.space, data=data))

    def _would_fit(self) -> bool:
        effort, (mistakes, above_least) = self.space.effort(), self.allowance
        try:
            if above_least:
                mistakes += self._near_best.guess(effort)
            return self._near_best.estimated_steps(mistakes, effort) <= ADVISED_STEPS
        except TooLarge:
            return False

    def _settings(self) -> str:
        """Return the options that set the size of this search, as the user would type them."""
        settings = {
            "terms": self.max_terms,
            "max_conditions": self.space.data.bias.max_conditions,
            "cuts": self.cuts if self.shortlist.thinned else None,
        }
        return " ".join(
            option(name, value) for name, value in settings.items() if value is not None
        )
