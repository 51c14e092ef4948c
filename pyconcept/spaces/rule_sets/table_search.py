"""The terms of rule sets over a table, and what their mistakes cost.

A *term* is one rule of a set, which here is a conjunction. `search.py` combines terms into rule
sets, and its class `RuleSetSearch` documents the methods that are filled in here. This module
prepares that search in three steps:

1. It settles what each mistake costs (`costs.py`).
2. It chooses the candidate conditions, which are called the *shortlist* (`candidates.py`).
3. It lists the terms, in *families* that cover the same rows (`table_families.py`).

If the search would be too large, it works out smaller settings that would fit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND, Effort
from pyconcept.core.lazy import computed_once
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, LimitError, option
from pyconcept.search.term_matrix import MAX_TOTAL_WEIGHT, TermMatrix, TooLarge, weights_by_class
from pyconcept.solver.shortcuts import RULE_SET_PATTERNS, RULE_SET_TERMS
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.rule_sets.candidates import CandidateChooser
from pyconcept.spaces.rule_sets.costs import Costs
from pyconcept.spaces.rule_sets.near_best import TooSlow
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.rule_sets.table_families import PatternFamilies, TableFamilies
from pyconcept.spaces.where import tree
from pyconcept.tables.best_rule.language import stated_limits
from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS, THRESHOLDS, Shortlist
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis

# Conjunctions. Up to this many, listing the terms that fit exactly is quicker than asking clingo.
FEW_CONJUNCTIONS = 300_000
# Estimated steps of the longest search that a refusal suggests.
ADVISED_STEPS = 60 * STEPS_PER_SECOND
_MAX_CLINGO_WEIGHT = 2**28  # in total, so that clingo's 32-bit integers can add the weights
_MAX_ADVISED_TERMS = 8  # the most that a refusal suggests


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSetSearch(RuleSetSearch[Hypothesis]):
    """The sets of hypotheses of `space`, which holds the table and its bias."""

    space: ConjunctionEngine
    cuts: int | None = None
    weights: Weights | None = None
    may_balance: bool = False  # no cost was asked for

    @property
    def strategy(self) -> Strategy:
        return self.space.strategy

    def effort(self) -> Effort:
        return self.space.effort()

    @property
    def positives(self) -> int:
        return self.space.positives

    @property
    def names(self) -> Sequence[str]:
        return self.space.data.names

    # The costs

    @computed_once
    def _stated_costs(self) -> Costs:
        """The costs that the user gave. They don't matter if the fit must be exact."""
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
        stated = self._stated_costs
        is_relative = Allowance.of(self.errors or 0, 0).above_least
        if self.may_balance and is_relative and self._chooser(stated).should_balance():
            return stated.balanced()
        return stated

    @computed_once
    def allowance(self) -> Allowance:
        return Allowance.of(self.errors or 0, self.costs.total, self.costs.unit)

    @property
    def has_costs(self) -> bool:
        return self.costs.weights is not None

    def weight(self, examples: int) -> int:
        return self.costs.examples.weight(examples)

    def shown(self, weight: int) -> float:
        return self.costs.shown(weight)

    # The terms

    @property
    def chooses_from_data(self) -> bool:
        """Whether the thresholds are chosen from the data, and not by the user's settings."""
        return self.errors is not None and self.cuts is None

    @computed_once
    def shortlist(self) -> Shortlist:
        """The candidate conditions."""
        space = self.space
        chosen = self._chooser(self.costs).conjunctions() if self.chooses_from_data else None
        data = space.data
        extension = space.extension
        effort = space.effort()
        return Shortlist(
            data, extension, effort, for_hypotheses=True, cuts=self.cuts, chosen=chosen
        )

    def limits(self) -> list[str]:
        space = self.space
        limits = [*stated_limits(space.data.bias, space.extension), *space.strategy.limits]
        if self.costs.balanced_by_default:
            limits.append("with balanced costs")
        if self.costs.examples.rounded_to or not self.costs.balanced_by_default:
            limits += self.costs.examples.limits
        return limits + self.shortlist.limits()

    @computed_once
    def families(self) -> TableFamilies | PatternFamilies:
        """The terms, which are listed unless they are too many and the fit must be exact."""
        space, shortlist = self.space, self.shortlist
        if self.errors is None and self.cuts is None and space.strategy.allows(RULE_SET_PATTERNS):
            conjunctions = shortlist.conjunction_count(space.data.bias.max_conditions)
            if conjunctions > FEW_CONJUNCTIONS or shortlist.set_aside:
                return PatternFamilies.of(space, self.max_terms)
        return TableFamilies(self._listed_terms(pure=self.errors is None))

    @computed_once
    def matrix(self) -> TermMatrix:
        if isinstance(self.families, TableFamilies):
            return self.families.terms.matrix
        return TermMatrix.of_rows(self.families.patterns, self.example_weights)

    @property
    def example_weights(self) -> Array:
        return weights_by_class(self.costs.examples, self.space.data.size)

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        if isinstance(self.families, TableFamilies):
            return self.families.terms.confirmed(families)
        return self.matrix.only(families)  # clingo found the patterns in the first place

    def _listed_terms(self, *, pure: bool) -> TableTerms:
        """Return every conjunction of the shortlist or, if `pure`, those that cover no negative."""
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
        assert isinstance(self.families, TableFamilies)
        return self.families.terms

    def rows_covered(self, term: Hypothesis) -> int:
        if term.conditions is None:
            return 0
        if (terms := self._terms_by_programs) is None:
            return self.space.data.covered(term.conditions)
        if (number := terms.find(term.conditions)) is None:
            raise InputError(f"your programs do not give the term {term}", "Give one that they do.")
        return terms.rows(number)

    # Questions about given terms

    def size(self, term: Hypothesis) -> int:
        return len(term.conditions or ())

    def _is_too_long(self, term: Hypothesis) -> bool:
        limit = self.space.data.bias.max_conditions
        return limit is not None and self.size(term) > limit and self._terms_by_programs is None

    def find(self, term: Hypothesis) -> int | None:
        if term.conditions is None or self._is_too_long(term):
            return None
        if isinstance(self.families, TableFamilies):
            return self.families.terms.find(term.conditions)
        return self.families.find(term, self.rows_covered(term))

    def find_foreign(self, term: Hypothesis) -> int | None:
        from pyconcept.read.hypotheses import read_hypothesis

        return self.find(read_hypothesis(term, self.space.data))

    def check_comparable(self, other: TableSetSearch) -> None:
        mine, theirs = self.space.data, other.space.data
        if set(mine.names) != set(theirs.names) or mine.positive != theirs.positive:
            suggestion = "Give both the same attributes and the same positive class."
            raise InputError("the two spaces are about different things", suggestion)
        tried = other.shortlist.thresholds()
        for name, kept in self.shortlist.thresholds().items():
            if name not in tried or not set(tried[name]) <= set(kept):
                suggestion = "Narrow one space with where(), so that both have the same ones."
                raise InputError(f"the spaces tried different thresholds on {name}", suggestion)

    def untried(self, term: Hypothesis) -> str | None:
        bounds = [condition for condition in term.conditions or () if condition.is_bound]
        is_tried = not self.chooses_from_data or self.shortlist.body_of(bounds) is not None
        if is_tried or self._is_too_long(term):
            return None
        return f"a threshold that the search did not try ({self.shortlist.thresholds_text()})"

    def violations(self, term: Hypothesis) -> list[str]:
        from pyconcept.spaces.conjunctions.explanations import violations

        if self.find(term) is not None:
            return []
        if stated := list(violations(self.space, term)):
            return stated
        if self.shortlist.body_of(term.conditions or ()) is not None:
            return []  # it was left out only for the examples that it covers
        return [f"the conditions that were tried ({'; '.join(self.limits())})"]

    def outcomes(self, terms: Sequence[Hypothesis], test: tree.MemberTest) -> list[bool]:
        """Return, for each of the terms, whether it passes one test of a `where` query."""
        match test:
            case tree.Uses(name):
                return [name in term.constraints() for term in terms]
            case tree.Has(conditions):
                return [all(self._states(term, c) for c in conditions) for term in terms]
            case tree.Covers(row) if (listed := self._terms_by_programs) is not None:
                numbers = [family for family in map(self.find, terms) if family is not None]
                covered = listed.instances_covered(numbers, [row], self.effort())
                covering = {k for k, rows in zip(numbers, covered, strict=True) if rows}
                return [self.find(term) in covering for term in terms]
            case tree.Covers(row):
                return [term.covers(row) for term in terms]
            case tree.Generalizes(other):
                return [term >= other for term in terms]
        assert isinstance(test, tree.Specializes)
        return [test.hypothesis >= term for term in terms]

    def _states(self, term: Hypothesis, condition: Condition) -> bool:
        """Return whether a term has a condition, as a bias statement would mean it."""
        own = term.constraints().get(condition.attribute, [])
        if not own:
            return False
        if condition in own:
            return True
        # A threshold stands for all that split the examples alike, and `!=` for each set without v.
        is_loose = condition.is_bound or (condition.op == "!=" and self.space.data.bias.sets)
        wanted = self.shortlist.body_of([condition]) if is_loose else None
        if not wanted:
            return False
        stated = self.shortlist.body_of(own)
        return stated is not None and set(wanted) <= set(stated)

    # The terms that other questions need

    @computed_once
    def _terms_with_mistakes(self) -> TableTerms:
        """Every term, including those that cover negatives, which an exact fit has no use for."""
        if self.errors is not None and isinstance(self.families, TableFamilies):
            return self.families.terms
        return self._listed_terms(pure=False)

    def every_family(self, max_negatives: int) -> tuple[TableFamilies, Iterator[int]]:
        terms = self._terms_with_mistakes
        return TableFamilies(terms), map(terms.rows, range(len(terms.bodies)))

    def matrix_without(self, name: str) -> TermMatrix:
        terms = self._terms_with_mistakes
        numbers = self.shortlist.numbers_on(self.names.index(name))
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
        if self.in_python:
            for smaller in self._smaller():
                if smaller._would_fit():
                    suggestion = f"This would fit: {smaller._settings()}."
                    break
        if isinstance(error, TooSlow):
            suggestion += (
                f" A longer search runs under {option('time_limit')}, and {option('jobs')} "
                "shares it."
            )
        return TooLarge(error.cause, suggestion)

    def _smaller(self) -> Iterator[TableSetSearch]:
        """Yield ever smaller searches: first back to the defaults, and then with fewer terms."""
        search = replace(self, errors=self.errors or 0)
        tries_every_threshold = self.cuts is None and self.errors is None
        asks_for_many = self.cuts is not None and self.cuts > THRESHOLDS
        if tries_every_threshold or asks_for_many:
            yield (search := replace(search, cuts=THRESHOLDS))
        max_conditions = self.space.data.bias.max_conditions
        if max_conditions is None or max_conditions > MAX_CONDITIONS:
            yield (search := search.with_max_conditions(MAX_CONDITIONS))
        for max_terms in range(min(self.max_terms - 1, _MAX_ADVISED_TERMS), 1, -1):
            yield (search := replace(search, max_terms=max_terms))
        yield (search := search.with_max_conditions(1))
        yield replace(search, max_terms=1)

    def with_max_conditions(self, limit: int) -> TableSetSearch:
        """Return the same search with another limit on the conditions in a term."""
        data = self.space.data
        data = replace(data, bias=replace(data.bias, max_conditions=limit))
        return replace(self, space=replace(self.space, data=data))

    def _would_fit(self) -> bool:
        """Return whether this search is estimated to be short enough to suggest."""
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
