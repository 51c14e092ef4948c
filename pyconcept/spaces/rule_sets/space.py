"""The version space of rule sets: up to K conjunctions, with none to spare and few mistakes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from random import Random

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, tightest
from pyconcept.core.text import Json, Value, counted, html_table, show_name
from pyconcept.errors import LimitError
from pyconcept.read.instances import to_table
from pyconcept.search.job import Job
from pyconcept.search.parallel import silent
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.base import Usage
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.listing import Listing, lazy_product
from pyconcept.spaces.queries import QUERY_STEPS, QueryDomain, QuerySearch, Split
from pyconcept.spaces.rule_sets.near_best import SetCensus
from pyconcept.spaces.rule_sets.questions import (
    RELIANCE_HEADINGS,
    Reliance,
    SetVotes,
    domains,
    reliance,
    usage,
)
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.table_space import TableSpace
from pyconcept.tables.candidates.quantiles import CUTS, MAX_CONDITIONS
from pyconcept.tables.condition import Condition, conjunction
from pyconcept.tables.draft import Draft
from pyconcept.tables.exact.term_matrix import TooLarge
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.learn import finished
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.table import TableRow

_SHOWN = 5  # members, in a notebook


@dataclass(frozen=True, repr=False)
class Disjunction:
    """A set of conjunctions. It covers what any of them covers."""

    terms: frozenset[Hypothesis]
    mistakes: int = field(default=0, compare=False)

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(sorted(self.terms, key=repr, reverse=True))

    def __len__(self) -> int:
        return len(self.terms)

    def covers(self, instance: object) -> bool:
        return any(term.covers(instance) for term in self.terms)

    def __repr__(self) -> str:
        return " OR ".join(map(repr, self)) or "(no terms)"

    def to_json(self) -> list[Json]:
        return [term.to_json() for term in self]


class DisjunctiveSpace(TableSpace[Disjunction]):
    """It is searched once, at the first question. No question builds the members."""

    _batch = 50_000

    def __init__(self, search: RuleSetSearch) -> None:
        self.search, self.space, self.terms = search, search.space, search.terms
        self.data = self.space.data

    def _effort(self) -> Effort:
        return self.space.effort()

    @classmethod
    def of(
        cls,
        space: ConjunctionEngine,
        terms: int,
        allowance: Allowance | None,
        cuts: int | None,
        jobs: int | None,
        progress: Callable[[str], object] | None,
    ) -> DisjunctiveSpace:
        """Sets of the hypotheses of a space. An allowance brings limits that let it finish."""
        bias = space.data.bias
        if allowance is not None and bias.max_conditions is None:
            data = replace(space.data, bias=replace(bias, max_conditions=MAX_CONDITIONS))
            space = replace(space, data=data)
        cuts = cuts if allowance is None else cuts or CUTS
        most = int(tightest(terms, bias.max_rules) or 0)
        return cls(RuleSetSearch(space, most, allowance, cuts, jobs, progress or silent))

    def __reduce__(self) -> tuple[type[DisjunctiveSpace], tuple[RuleSetSearch]]:
        return DisjunctiveSpace, (self.search,)

    @cached_property
    def _searched(self) -> SetCensus | LimitError:
        try:
            return self.search.census()
        except LimitError as error:
            return self.search.refusal(error.with_traceback(None))  # no later question waits again

    @property
    def _sets(self) -> SetCensus:
        if isinstance(self._searched, LimitError):
            raise LimitError(self._searched.cause, self._searched.mend)
        return self._searched

    @cached_property
    def _votes(self) -> SetVotes:
        sets, families = self._sets, self.search.families
        return SetVotes(families.counted(sets), families, self._effort)

    def _voters(self) -> SetVotes:
        return self._votes

    # How good the members are

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        errors, above_least = self.search.allowance or Allowance(0)
        return self._sets.errors if above_least else errors

    @cached_property
    def least(self) -> int | None:
        """The fewest mistakes of any set. It is None if none fits and no `errors` were given."""
        if self.search.allowance is None:
            return None if self.is_empty else 0
        if self._sets.by_errors:
            return min(self._sets.by_errors)
        try:
            return self.search.least()
        except TooLarge as error:
            raise self.search.refusal(error) from None

    @property
    def by_errors(self) -> dict[int, int]:
        """The exact number of members with each number of mistakes."""
        return dict(self._votes.sets.by_errors)

    @property
    def cuts(self) -> dict[str, list[Value]]:
        """Where each number is cut, unless it is cut everywhere."""
        return self.search.table.catalog.cut_values()

    @property
    def claim(self) -> Claim:
        """That `least` is the fewest mistakes, and within which limits."""
        length, *others = self.search.table.limits()
        limits = (f"of up to {counted(self.terms, 'rule')} {length}", *others)
        what = f"that {counted(self.least or 0, 'mistake')} is the fewest among sets"
        return Claim(what, limits, self.least is not None, "No rule set fits exactly")

    # Members

    def _members(self, budget: bool) -> Iterator[Disjunction]:
        search = self.search
        sets: Iterable[tuple[tuple[int, ...], int]]
        if search.allowance is None and isinstance(self._searched, LimitError):
            try:  # too many to count, but clingo can still give some
                sets = search.program.sets(0, self._effort(), budget=budget)
            except TooLarge:
                sets = self._sets.best_first()
        else:
            sets = self._sets.best_first()
        effort = self._effort()
        for families, mistakes in sets:
            spellings = [partial(search.families.hypotheses, family) for family in families]
            for terms in lazy_product(spellings):
                effort.check()
                yield Disjunction(frozenset(terms), mistakes)

    @property
    def members(self) -> Listing[Disjunction]:
        """Best first: fewest mistakes, then fewest terms."""
        tidy = self.search.allowance is None
        return Listing(self._members, (lambda one: (len(one), repr(one))) if tidy else None)

    def size_text(self) -> str:
        return counted(self.count(), "rule set")

    def _draw(self, n: int, random: Random) -> list[Disjunction]:
        draw = self.search.families.draw
        return [
            Disjunction(frozenset([draw(family, random) for family in families]), mistakes)
            for families, mistakes in self._votes.sets.sample(n, random)
        ]

    def rules(self, member: Disjunction | None = None) -> RuleList:
        """A member, or else the best one, as a model to print, save and apply."""
        self._need_members()
        data, positive = self.data, self.data.find_class()
        member = self.members[0] if member is None else member
        bodies = [term.conditions or () for term in member]
        bodies.sort(key=lambda body: -(data.covered(body) & self.space.positives).bit_count())
        rules = [Rule(body, data.target.name, positive) for body in bodies]
        others = [label for label in data.classes if label != positive]
        default = max(others, key=lambda c: data.rows_of(c).bit_count(), default=positive)
        job = Job(data)
        return finished(Draft(rules, default=default), job, "space")

    # Questions

    def disagreement(self, rows: object = None) -> float:
        """The share of some rows, or else of the examples, on which the members disagree."""
        self._need_members()
        table = self.data if rows is None else to_table(rows, self.data.attributes)
        votes = self._votes.votes(list(table.rows()))
        return sum(0 < some < self.count() for some in votes) / max(1, table.size)

    def _best_split(self) -> Split[TableRow]:
        data, effort = self.data, self._effort().allowing(2 * QUERY_STEPS)
        starts = map(data.row, range(0, data.size, 1 + data.size // 500))
        values = domains(self._votes, self.search.table.catalog)
        search = QuerySearch(self._votes, effort, self._batch, 1500)
        return search.anywhere(list(map(QueryDomain, values)), starts)

    def reliance(self) -> dict[str, Reliance]:
        """For each attribute, the members that use it and the fewest mistakes of the others."""
        self._need_members()
        return dict(self._reliance)

    @cached_property
    def _reliance(self) -> dict[str, Reliance]:
        return reliance(self._votes)

    def reliance_rows(self) -> list[list[str]]:
        """The same in words, the most relied on first."""
        ranked = sorted(self.reliance().items(), key=lambda pair: -pair[1].members)
        whole = self.count(), self.least or 0, self.errors
        return [[show_name(name), *own.cells(*whole)] for name, own in ranked]

    def conditions(self) -> Usage[Condition]:
        """Which conditions are in all members (`always`), in some (`sometimes`) or in none."""
        self._need_members()
        return usage(self._votes)

    def __repr__(self) -> str:
        return f"<DisjunctiveSpace: up to {counted(self.terms, 'term')}; {self.members!r}>"

    def _repr_html_(self) -> str:
        best = (
            [one.mistakes, " OR ".join(conjunction(term.conditions or ()) for term in one)]
            for one in self.members.head(_SHOWN).items
        )
        caption = f"{self.size_text()} with at most {counted(self.errors, 'mistake')}. {self.claim}"
        html = html_table(best, ["mistakes", "the best members"], caption)
        if self.is_empty:
            return html
        html += html_table(self.by_errors.items(), ["mistakes", "members"], "")
        with suppress(LimitError):
            html += html_table(self.reliance_rows(), ["attribute", *RELIANCE_HEADINGS], "")
        return html
