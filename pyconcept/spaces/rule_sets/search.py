"""The search behind a version space of rule sets over a table, and what would make it smaller."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from pyconcept.core.examples import Examples
from pyconcept.errors import LimitError
from pyconcept.search.parallel import silent
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.rule_sets.families import Families, PatternFamilies, SpelledFamilies
from pyconcept.spaces.rule_sets.near_best import SetCensus, SetProblem
from pyconcept.spaces.rule_sets.program import SetProgram
from pyconcept.tables.candidates.quantiles import CUTS, MAX_CONDITIONS, QuantileCatalog
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.exact.term_matrix import STEPS_A_SECOND, TooLarge

_ADVISED_STEPS = 60 * STEPS_A_SECOND  # the longest search that a refusal suggests
_FEW_CONJUNCTIONS = 300_000  # up to this, listing terms that fit exactly beats asking clingo


@dataclass(frozen=True, eq=False)
class RuleSetSearch:
    """Sets of up to `terms` of the hypotheses of `space`. With no allowance, they fit exactly."""

    space: ConjunctionEngine
    terms: int
    allowance: Allowance | None
    cuts: int | None
    jobs: int | None = None
    progress: Callable[[str], object] = silent

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {
            "progress": silent
        }

    @cached_property
    def table(self) -> TableTerms:
        space, data = self.space, self.space.data
        catalog = QuantileCatalog(data, space.extension, space.effort(), self.cuts, inclusive=True)
        examples = Examples({"+": space.positives, "-": data.everyone ^ space.positives})
        return TableTerms(catalog, examples, space.extension, space.strategy)

    @cached_property
    def families(self) -> Families:
        catalog, space, exactly = self.table.catalog, self.space, self.allowance is None
        if exactly and self.cuts is None and space.strategy.is_shipped:
            many = catalog.conjunctions(space.data.bias.max_conditions) > _FEW_CONJUNCTIONS
            if many or catalog.set_aside:
                return PatternFamilies(space, self.terms)
        return SpelledFamilies(self.table, space.effort(), pure=exactly)

    @cached_property
    def _problem(self) -> SetProblem:
        return SetProblem(self.families.matrix, self.families.sizes, self.terms)

    @cached_property
    def program(self) -> SetProgram:
        return SetProgram(self.families.matrix, self.terms, self.space.strategy)

    def census(self) -> SetCensus:
        """Every member, with the best one put to the programs."""
        effort, (errors, above_least) = self.space.effort(), self.allowance or Allowance(0)
        if self.space.strategy.is_shipped:
            try:
                census = self._problem.within(
                    errors, effort, self.jobs, self.progress, above_least=above_least
                )
            except TooLarge:
                # With no mistakes this is exact cover, at which clingo may do better.
                if self.allowance is not None:
                    raise
            else:
                self.confirm(*next(census.best_first(), ((), self.space.positives.bit_count())))
                return census
        errors += self.least() if above_least else 0
        return SetCensus.of(self.program.blocks(errors, effort), self.families.sizes, errors)

    def least(self) -> int:
        """The fewest mistakes of any set."""
        if not self.space.strategy.is_shipped:
            return self.program.least(self.space.effort())
        return self._problem.least(self.space.effort(), self.jobs, self.progress)

    def confirm(self, families: tuple[int, ...], mistakes: int) -> None:
        """Put a set to the shipped programs: each term, what it covers, and the whole."""
        matrix = self.families.confirmed(families)
        SetProgram(matrix, self.terms, self.space.strategy).confirm(mistakes)

    def refusal(self, error: LimitError) -> LimitError:
        """The same error. If the search was too large, it names a setting that would fit."""
        if not isinstance(error, TooLarge):
            return error
        mend = "Use fewer --terms, --max-conditions or --cuts, or leave out columns with --ignore."
        for smaller in self._smaller() if self.space.strategy.is_shipped else ():
            if smaller._fits():
                mend = f"This would fit: {smaller._options()}."
                break
        if "would take" in error.cause:
            mend += " A --time-limit lets a longer search run, and --jobs shares it."
        return TooLarge(error.cause, mend)

    def _smaller(self) -> Iterator[RuleSetSearch]:
        """Ever smaller searches: first back to the defaults, and then with fewer terms."""
        search = replace(self, allowance=self.allowance or Allowance(0))
        if self.cuts is None or self.cuts > CUTS:
            yield (search := replace(search, cuts=CUTS))
        most = self.space.data.bias.max_conditions
        if most is None or most > MAX_CONDITIONS:
            yield (search := search._shorter(MAX_CONDITIONS))
        for terms in range(min(self.terms - 1, 8), 1, -1):
            yield (search := replace(search, terms=terms))
        yield (search := search._shorter(1))
        yield replace(search, terms=1)

    def _shorter(self, most: int) -> RuleSetSearch:
        data = self.space.data
        data = replace(data, bias=replace(data.bias, max_conditions=most))
        return replace(self, space=replace(self.space, data=data))

    def _fits(self) -> bool:
        effort, (errors, above_least) = self.space.effort(), self.allowance or Allowance(0)
        try:
            least = self._problem.guess(effort) if above_least else 0
            return self._problem.steps(least + errors, effort, self.jobs) <= _ADVISED_STEPS
        except TooLarge:
            return False

    def _options(self) -> str:
        options = f"--terms {self.terms}"
        if (most := self.space.data.bias.max_conditions) is not None:
            options += f" --max-conditions {most}"
        return options + (f" --cuts {self.cuts}" if self.table.catalog.thinned else "")
