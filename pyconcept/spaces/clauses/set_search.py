"""The terms of rule sets over relations: every clause that is worth combining with others.

A *term* is one rule of a rule set. The enumerator lists the clauses, and those that derive the same
examples become one *family*, of which each is a *form*. From there on the work is that of
`rule_sets/search.py`, just as for a table; its base classes document the methods here. No clause
may call the target, so a set of them derives whatever any one of them does.

The clauses multiply with each condition. So if the bias does not limit their length, the limit is
the greatest length that can be listed within the budget, and the claim states it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.lazy import computed_once
from pyconcept.core.row_sets import mask_of
from pyconcept.core.text import counted
from pyconcept.errors import InputError, LimitError, option
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate import prepare
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.task import Task
from pyconcept.search.term_matrix import TermMatrix, TooLarge
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.explanations import bias_violations
from pyconcept.spaces.clauses.filters import states
from pyconcept.spaces.clauses.members import written_rules
from pyconcept.spaces.clauses.task_space import has_threshold
from pyconcept.spaces.rule_sets.families import ListedFamilies
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.where.tree import MemberTest, Uses

MAX_NEGATIVES = 100_000  # of a closed world, which are all listed; raising it takes more memory
_LISTING_SHARE = 0.5  # of a time limit; the rest is kept for combining the clauses


class _ListedClauses(NamedTuple):
    """The clauses of up to `max_conditions` conditions, by the set of examples that they derive."""

    by_coverage: dict[int, list[Clause]]
    max_conditions: int


class ClauseFamilies(ListedFamilies[Clause, Clause, Row]):
    """Families of clauses, each of which is held in its canonical form."""

    def __init__(self, forms: Sequence[Sequence[Clause]], search: ClauseSetSearch) -> None:
        super().__init__(forms)
        self._engine, self._names = search.engine, search.names

    def term(self, form: Clause) -> Clause:
        return readable(form, self._engine.data.bias.inputs)

    def size(self, form: Clause) -> int:
        return len(form.body)

    def not_covering(self, used: Array, rows: Sequence[Row], effort: Effort) -> Iterator[Array]:
        covered = iter(self._engine.covered([f for k in used for f in self.forms[k]], rows))
        misses = np.zeros((len(used), len(rows)), np.int32)
        for line, family in enumerate(used):
            for _ in self.forms[family]:
                misses[line] += ~mask_of(next(covered), len(rows))
        yield misses

    def not_using(self, used: Array) -> Iterator[Array]:
        counts = np.zeros((len(used), len(self._names)), np.int32)
        for line, family in enumerate(used):
            for form in self.forms[family]:
                relations = {literal.relation for literal in form.body}
                counts[line] += [name not in relations for name in self._names]
        yield counts


@dataclass(frozen=True, eq=False, kw_only=True)
class ClauseSetSearch(RuleSetSearch[Clause]):
    """The sets of clauses that the bias of an engine's task allows."""

    engine: ClauseEngine

    @property
    def strategy(self) -> Strategy:
        return self.engine.strategy

    def effort(self) -> Effort:
        return self.engine.effort()

    @property
    def allowance(self) -> Allowance:
        return Allowance.of(self.errors or 0, len(self.engine.data))

    @property
    def positives(self) -> int:
        return (1 << len(self.engine.data.positives)) - 1

    @property
    def names(self) -> Sequence[str]:
        return list(dict.fromkeys(name for name, _ in self.engine.data.bias.relations))

    # The terms

    @computed_once
    def _listed(self) -> ClauseEngine:
        """The engine with every negative listed, since each needs a place in the matrix."""
        task = self.engine.data
        if not task.unlisted:
            return self.engine
        if len(task.negatives) > MAX_NEGATIVES:
            cause = f"the world has {len(task.negatives):,} negatives, too many for rule sets"
            raise LimitError(cause, f"List some, and use {option('world', 'open')}.")
        return replace(self.engine, data=replace(task, negatives=list(task.negatives)))

    def _listing_effort(self) -> Effort:
        """Return the part of the budget that is for listing clauses."""
        seconds = self.effort().seconds_left()
        return prepare.search_effort(self.engine.data, seconds and seconds * _LISTING_SHARE)

    def _is_useful(self, covered: int, max_negatives: int) -> bool:
        """Return whether a clause that derives some examples can be in a good enough set."""
        negatives = (covered & ~self.positives).bit_count()
        return bool(covered & self.positives) and negatives <= max_negatives

    def _by_length(
        self, task: Task, max_negatives: int, effort: Effort
    ) -> Iterator[dict[Clause, int]]:
        """Yield the useful clauses of one condition, then of two, with what each derives."""
        definition = self._listed.definition(effort)
        lengths = range(1, task.bias.conditions + 1)
        is_useful = partial(self._is_useful, max_negatives=max_negatives)
        if not self.engine.can_search:
            for clauses in map(definition.proposed, lengths):
                pairs = zip(clauses, definition.covered(clauses), strict=True)
                yield {clause: covered for clause, covered in pairs if is_useful(covered)}
            return
        rules = Rules(task, definition.checker, effort, pruned=False, consistent=not max_negatives)
        for length in lengths:
            found = written_rules(rules, length, bool, is_useful)
            yield {clause: rule.covered for clause, rule in found.items()}

    @computed_once
    def _terms(self) -> _ListedClauses:
        """The useful clauses, up to the greatest length that can be listed."""
        mistakes, above_least = self.allowance
        if above_least:  # the set of no clauses misses every positive, and the best is no worse
            mistakes += self.positives.bit_count()
        task = self._listed.explicit
        effort = self._listing_effort()
        is_default_length = task.bias.max_conditions is None
        by_coverage: dict[int, list[Clause]] = {}
        reach = spent_before = 0
        try:
            for clauses in self._by_length(task, mistakes, effort):
                for clause in sorted(clauses, key=str):
                    by_coverage.setdefault(clauses[clause], []).append(clause)
                reach += 1
                # The next length is taken to multiply the cost as much as this one did.
                forecast = effort.spent * effort.spent / (spent_before or effort.spent or 1)
                if is_default_length and forecast > prepare.STEPS:
                    break  # the next length would not be finished
                spent_before = effort.spent
        except LimitError as error:
            if not reach:
                raise
            if not is_default_length:
                raise LimitError(
                    f"only rules of up to {counted(reach, 'condition')} could all be listed",
                    f"Give {option('max_conditions', reach)}, or a longer {option('time_limit')}.",
                ) from error
        return _ListedClauses(by_coverage, reach)

    @property
    def max_conditions(self) -> int:
        """The most conditions in a clause."""
        return self._terms.max_conditions

    @property
    def is_shortened(self) -> bool:
        """Whether the bias allows longer clauses than were listed."""
        return self.max_conditions < self.engine.data.bias.conditions

    @computed_once
    def families(self) -> ClauseFamilies:
        return ClauseFamilies(list(self._terms.by_coverage.values()), self)

    @property
    def example_weights(self) -> Array:
        is_positive = mask_of(self.positives, len(self.engine.data))
        return np.column_stack([is_positive, ~is_positive]).astype(np.int64)

    def _matrix_of(self, coverage: Sequence[int]) -> TermMatrix:
        return TermMatrix.of_rows(coverage, self.example_weights)

    @computed_once
    def matrix(self) -> TermMatrix:
        return self._matrix_of(list(self._terms.by_coverage))

    def confirmed(self, families: Sequence[int]) -> TermMatrix:
        definition = self._listed.definition(Effort())
        clauses = [self.families.forms[family][0] for family in families]
        definition.check(clauses)
        return self._matrix_of(definition.covered(clauses))

    def _by_coverage(self, max_negatives: int) -> dict[int, list[Clause]]:
        """Return the clauses that derive at most so many negatives, by all that they derive."""
        each_length = self._by_length(self._listed.explicit, max_negatives, self._listing_effort())
        by_coverage = defaultdict(list)
        for clauses in islice(each_length, self.max_conditions):
            for clause, covered in clauses.items():
                by_coverage[covered].append(clause)
        return by_coverage

    @computed_once
    def _with_any_negatives(self) -> dict[int, list[Clause]]:
        return self._by_coverage(len(self.engine.data))

    def every_family(self, max_negatives: int) -> tuple[ClauseFamilies, Iterable[int]]:
        is_limited = max_negatives < len(self.engine.data.negatives)
        by_coverage = self._by_coverage(max_negatives) if is_limited else self._with_any_negatives
        return ClauseFamilies(list(by_coverage.values()), self), by_coverage

    def matrix_without(self, name: str) -> TermMatrix:
        coverage = self._best_coverage_without(name) if self.engine.can_search else None
        if coverage is None:
            coverage = {
                covered
                for covered, clauses in self._with_any_negatives.items()
                if not all(states(clause, Uses(name)) for clause in clauses)
            }
        # A clause with more negatives than there are positives is worse than no clause at all.
        max_negatives = self.positives.bit_count()
        return self._matrix_of([c for c in sorted(coverage) if self._is_useful(c, max_negatives)])

    def _best_coverage_without(self, name: str) -> set[int] | None:
        """Return what the clauses without a relation derive, skipping any that another one beats.

        It is None if that may have skipped too many, because a constraint forbids a better clause.
        """
        task = self._listed.explicit
        effort = self._listing_effort()
        kept = tuple(key for key in task.bias.relations if key[0] != name)
        if not set(task.bias.required) <= set(kept):
            return set()
        bias = replace(task.bias, relations=kept, max_conditions=self.max_conditions)
        checker = self._listed.definition(effort).checker
        rules = Rules(replace(task, bias=bias), checker, effort, pruned=True, consistent=False)
        found = rules.search(rules.top_level, lambda rows: rules.max_size if rows else 0)
        coverage = {rule.covered for rule in found if rule and rules.allows(rule)}
        return None if rules.skipped else coverage

    def limits(self) -> list[str]:
        task = self.engine.data
        bias = replace(task.bias, max_conditions=self.max_conditions, max_rules=None)
        shorter = replace(self.engine, data=replace(task, bias=bias))
        return [*f"with {shorter.limits}".split("; "), "no recursion"]

    def refusal(self, error: LimitError) -> LimitError:
        if not isinstance(error, TooLarge):
            return error
        suggestion = f"Lower {option('terms')}, {option('max_conditions')} or {option('errors')}."
        return TooLarge(error.cause, suggestion)

    # Questions about given terms

    @computed_once
    def _family_of(self) -> dict[Clause, int]:
        return {form: k for k, forms in enumerate(self.families.forms) for form in forms}

    def find(self, term: Clause) -> int | None:
        return self._family_of.get(canonical(term))

    def check_comparable(self, other: ClauseSetSearch) -> None:
        if self.engine.data.head != other.engine.data.head:
            raise InputError("the spaces have different targets", "Give spaces for one relation.")
        if self.is_shortened and self.max_conditions < other.max_conditions:
            suggestion = f"Give both {option('max_conditions', self.max_conditions)}."
            raise InputError("the spaces list rules of different lengths", suggestion)

    def size(self, term: Clause) -> int:
        return len(term.body)

    def rows_covered(self, term: Clause) -> int:
        return self._listed.definition(self.effort()).covered([term])[0]

    def outcomes(self, terms: Sequence[Clause], test: MemberTest) -> list[bool]:
        return self.engine.outcomes(terms, test) if terms else []

    def violations(self, term: Clause) -> list[str]:
        return bias_violations(self.engine, term)

    def untried(self, term: Clause) -> str | None:
        if self.find(term) is not None or not self.engine.allowed([term]):
            return None
        if len(term.body) <= self.max_conditions:
            return "a threshold that the search did not try" if has_threshold(term) else None
        return f"a rule of over {counted(self.max_conditions, 'condition')}, which were not listed"
