"""The version space of rule sets, and the types of its members and verdicts.

This is the public face of the package. `search.py` finds the members, `votes.py` and `reliance.py`
answer questions about them, and `spaces/base.py` has the questions that every space shares.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_
from random import Random
from typing import Any, ClassVar, cast

from pyconcept.core import row_sets
from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, tightest
from pyconcept.core.lazy import computed_once
from pyconcept.core.text import Json, Value, counted, html_table
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, LimitError, NoAnswerError, option
from pyconcept.options import SpaceOptions
from pyconcept.search.parallel import silent
from pyconcept.search.term_matrix import TooLarge
from pyconcept.spaces.answers import Usage, Verdict
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.listing import Listing, lazy_product
from pyconcept.spaces.queries import QUERY_STEPS, QuerySearch, Split
from pyconcept.spaces.rule_sets.census import FoundSet, SetCensus
from pyconcept.spaces.rule_sets.families import ListedFamilies
from pyconcept.spaces.rule_sets.reliance import (
    Reliance,
    amount,
    attribute_reliance,
    condition_usage,
    reliance_table,
)
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.rule_sets.votes import SetVoters, ThresholdPlay, continuous_columns
from pyconcept.spaces.table_space import TableSpace
from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS
from pyconcept.tables.condition import Condition, conjunction
from pyconcept.tables.hypothesis import NO_TERMS, Hypothesis
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.table import TableRow

_SHOWN = 5  # members, in a notebook
_STEPS_PER_INSTANCE = 1500  # charged to a query; lowering it tries more instances exhaustively
_QUERY_STARTS = 500  # examples, from the best of which the search for a query climbs


@dataclass(frozen=True, repr=False)
class Disjunction:
    """A rule set: a few conjunctions, which covers whatever any of them covers.

    It is a member of a `DisjunctiveSpace`. Iterating over it gives its terms.

    Attributes
    ----------
    terms : frozenset of Hypothesis
        The conjunctions. With none, it covers nothing.
    mistakes : int or float
        How many examples it gets wrong or, if mistakes have costs, what those examples cost.
    """

    terms: frozenset[Hypothesis]
    mistakes: float = field(default=0, compare=False)

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(sorted(self.terms, key=repr, reverse=True))

    def __len__(self) -> int:
        return len(self.terms)

    def __contains__(self, term: object) -> bool:
        if not isinstance(term, Hypothesis):
            suggestion = "Give one of its terms. To test an instance, use covers."
            raise InputError(f"a {type(term).__name__} is not a Hypothesis", suggestion)
        return term in self.terms

    def covers(self, instance: object) -> bool:
        """Return whether some term covers an instance.

        Parameters
        ----------
        instance : sequence, dict or Example
            A value for each attribute, or a dict by attribute.
        """
        return any(term.covers(instance) for term in self.terms)

    def __repr__(self) -> str:
        return " OR ".join(map(repr, self)) or NO_TERMS

    def to_json(self) -> list[Json]:
        """Return a list with the JSON of each term."""
        return [term.to_json() for term in self]


class _RemarkedVerdict(Verdict):
    """A verdict that prints with a remark, which its JSON has too."""

    remark: ClassVar[str]

    def __repr__(self) -> str:
        return f"{super().__repr__().removesuffix(')')}; {self.remark})"

    def to_json(self) -> dict[str, Json]:
        return super().to_json() | {"remark": self.remark}


class _AtTriedThresholds(_RemarkedVerdict):
    """A unanimous verdict, which a rule set with other thresholds might not share."""

    remark = "over the thresholds tried"


class _ThresholdCouldMove(_RemarkedVerdict):
    """An undecided verdict, although the votes at the printed thresholds are unanimous."""

    remark = "a threshold could lie on either side"


class DisjunctiveSpace(TableSpace[Disjunction]):
    """Every small rule set that fits the examples, or that is nearly as good as the best one.

    `version_space` makes one when it is given `terms`. A member is a `Disjunction` of up to that
    many conjunctions, each of which covers a positive example that no other does. The space is
    searched once, at the first question, and no question needs to list the members.

    If mistakes have costs, then every number of mistakes here is their total cost.

    Attributes
    ----------
    data : Dataset
        The examples, without any that have the weight 0.
    terms : int
        The most conjunctions that a member may have.
    """

    _batch = 50_000

    def __init__(self, search: RuleSetSearch) -> None:
        self._search = search
        self.data, self.terms = search.space.data, search.max_terms

    @classmethod
    def _of(
        cls, space: ConjunctionEngine, options: SpaceOptions, weights: Weights | None
    ) -> DisjunctiveSpace:
        """Return the space for checked options. `space` has the table and the strategy."""
        bias = space.data.bias
        search = RuleSetSearch(
            space,
            max_terms=tightest(options["terms"], bias.max_rules) or 0,
            errors=options["errors"],
            cuts=options["cuts"],
            weights=weights,
            may_balance=options["cost"] is None,
            jobs=options["jobs"],
            progress=cast("Callable[[str], object]", options["progress"] or silent),
        )
        if options["errors"] is not None and bias.max_conditions is None:
            search = search.with_max_conditions(MAX_CONDITIONS)  # or else it would never finish
        return cls(search)

    def __reduce__(self) -> tuple[type[DisjunctiveSpace], tuple[RuleSetSearch]]:
        return DisjunctiveSpace, (self._search,)

    def _effort(self) -> Effort:
        return self._search.space.effort()

    @computed_once
    def _outcome(self) -> SetCensus | LimitError:
        """The result of the search. An error is kept too, so that it is not waited for twice."""
        try:
            return self._search.census()
        except LimitError as error:
            return self._search.refusal(error.with_traceback(None))

    def _census(self) -> SetCensus:
        if isinstance(self._outcome, LimitError):
            raise LimitError(self._outcome.cause, self._outcome.mend)
        return self._outcome

    @computed_once
    def _counted(self) -> SetVoters:
        census = self._census()
        families = self._search.families
        return SetVoters(families.counted(census), families, self._effort)

    def _voters(self) -> SetVoters:
        return self._counted

    # How good the members are

    @property
    def errors(self) -> float:
        """The most mistakes that a member may make."""
        search = self._search
        if isinstance(search.errors, int):
            return search.errors
        mistakes, above_least = search.allowance
        return search.costs.shown(self._census().max_mistakes if above_least else mistakes)

    @computed_once
    def least(self) -> float | None:
        """The fewest mistakes of any rule set. Without `errors`, it is None if none fits."""
        search = self._search
        if search.errors is None:
            return None if self.is_empty else 0
        try:
            by_mistakes = self._census().by_mistakes
            return search.costs.shown(min(by_mistakes) if by_mistakes else search.fewest_mistakes())
        except TooLarge as error:
            raise search.refusal(error) from None

    @property
    def by_errors(self) -> dict[float, int]:
        """The exact number of members with each number of mistakes, the fewest first."""
        counts: dict[float, int] = {}
        for weight, count in self._voters().census.by_mistakes.items():
            mistakes = self._search.costs.shown(weight)
            counts[mistakes] = counts.get(mistakes, 0) + count
        return counts

    @property
    def cuts(self) -> dict[str, list[Value]]:
        """The thresholds that were tried on each numeric column, unless all of its were."""
        return self._search.shortlist.thresholds()

    @property
    def balanced_by_default(self) -> bool:
        """Whether the two classes were given equal weight although no cost was asked for."""
        return self._search.costs.balanced_by_default

    @property
    def claim(self) -> Claim:
        """The statement that `least` is the fewest mistakes, with every limit of the search."""
        length, *others = self._search.limits()
        limits = (f"of up to {counted(self.terms, 'rule')} {length}", *others)
        best = "lowest" if self._has_costs else "fewest"
        what = f"that {self._mistakes_text(self.least or 0)} is the {best} among sets"
        return Claim(what, limits, self.least is not None, "No rule set fits exactly")

    @property
    def notes(self) -> list[str]:
        """Sentences on the costs that were chosen, and on what the verdicts hold for."""
        if not self._depends_on_tried_thresholds:
            return self._cost_notes
        tried = self._search.shortlist.thresholds_text() or "one between each two values seen"
        return [*self._cost_notes, f"The votes are over the thresholds tried ({tried})."]

    @property
    def _cost_notes(self) -> list[str]:
        if not self.balanced_by_default:
            return []
        return [
            "The rules with the fewest mistakes predict only one class, so this space is for "
            f"{option('cost', 'balanced')}. To count each mistake as 1: {option('cost', 'equal')}"
        ]

    @property
    def _has_costs(self) -> bool:
        return self._search.costs.weights is not None

    def _mistakes_text(self, mistakes: float) -> str:
        """Return "3 mistakes", or "a cost of 3"."""
        if self._has_costs:
            return f"a cost of {amount(mistakes)}"
        return counted(int(mistakes), "mistake")

    # The members

    @property
    def members(self) -> Listing[Disjunction]:
        """The members, found as they are read: fewest mistakes first, and then fewest terms."""
        fits_exactly = self._search.errors is None
        return Listing(self._members, (lambda one: (len(one), repr(one))) if fits_exactly else None)

    def _members(self, budget: bool) -> Iterator[Disjunction]:
        search, sets = self._search, self._sets(budget)
        effort = self._effort()
        for families, weight in sets:
            mistakes = search.costs.shown(weight)
            for terms in lazy_product([partial(search.families.hypotheses, k) for k in families]):
                effort.check()
                yield Disjunction(frozenset(terms), mistakes)

    def _sets(self, budget: bool) -> Iterable[FoundSet]:
        if self._search.errors is None and isinstance(self._outcome, LimitError):
            with suppress(TooLarge):  # they are too many to count, but clingo can still give some
                return self._search.program.sets(0, self._effort(), budget=budget)
        return self._search.best_first(self._census())

    def _draw(self, n: int, random: Random) -> list[Disjunction]:
        families, costs = self._search.families, self._search.costs
        return [
            Disjunction(frozenset([families.draw(k, random) for k in terms]), costs.shown(weight))
            for terms, weight in self._voters().census.sample(n, random)
        ]

    def size_text(self) -> str:
        """Return the size in words, such as "22 rule sets"."""
        return counted(self.count(), "rule set")

    def rules(self, member: object = None) -> RuleList:
        """Return a rule set as a model that can be printed, saved and applied.

        Parameters
        ----------
        member : Disjunction, str or list, optional
            The rule set, in any form that `mistakes` takes. By default it is the best member.

        Returns
        -------
        RuleList
            A rule for the positive class for each term, with its counts on the examples.
        """
        if member is None:
            self._need_members()
            member = self.members[0]
        data, positive = self.data, self.data.find_class()
        bodies = [c for term in self._read(member) if (c := term.conditions) is not None]
        bodies.sort(key=lambda body: -(data.covered(body) & data.rows_of(positive)).bit_count())
        rules = tuple(Rule(body, data.target.name, positive) for body in bodies)
        others = [label for label in data.classes if label != positive]
        default = max(others, key=lambda label: data.rows_of(label).bit_count(), default=positive)
        model = RuleList(rules, data.target.name, default, data.attributes)
        classes = {label: data.rows_of(label) for label in (positive, *others)}
        return model._trained(data, classes, model._decided(data))

    # Questions about one rule set

    def _read(self, given: object) -> list[Hypothesis]:
        from pyconcept.read.hypotheses import read_rule_set

        return read_rule_set(list(given) if isinstance(given, Disjunction) else given, self.data)

    def mistakes(self, rule_set: object) -> list[int]:
        """Return the examples that a rule set gets wrong, numbered from 1.

        Parameters
        ----------
        rule_set : Disjunction, RuleList, str or list
            A member, its text or its JSON; rules for the positive class, or their text; or a list
            of hypotheses or of such rules. It need not be a member. `in` takes the same forms.
        """
        return [row + 1 for row in row_sets.members(self._wrong_rows(self._read(rule_set)))]

    def _wrong_rows(self, terms: Sequence[Hypothesis]) -> int:
        covered = reduce(or_, map(self._search.rows_covered, terms), 0)
        return covered ^ self._search.space.positives

    def __contains__(self, rule_set: object) -> bool:
        search, terms = self._search, self._read(rule_set)
        if any(map(search.is_too_long, terms)):
            return False
        families = [family for family in map(search.families.find, terms) if family is not None]
        if len(families) == len(terms):
            return search.is_member(families, self._census)
        if self._may_lack_thresholds_of(terms):
            raise NoAnswerError(
                "this rule set is good enough to be a member, but it has a threshold that the "
                "search did not try",
                "The attribute cuts has the thresholds that were tried, and mistakes() gives the "
                "mistakes of any rule set.",
            )
        return False

    def _may_lack_thresholds_of(self, terms: Sequence[Hypothesis]) -> bool:
        """Return whether a set may be no member only because of the thresholds that were chosen."""
        search = self._search
        if not search.chooses_from_data or len(terms) > self.terms:
            return False
        bounds = ([c for c in term.conditions or () if c.is_bound] for term in terms)
        if all(search.shortlist.body_of(own) is not None for own in bounds):
            return False
        return search.costs.examples.weight(self._wrong_rows(terms)) <= self._census().max_mistakes

    # Verdicts

    @computed_once
    def _threshold_play(self) -> ThresholdPlay | None:
        """What makes verdicts hold for all thresholds; None if that is impossible or not needed."""
        shortlist, data = self._search.shortlist, self.data
        columns = [data.columns[column] for column in continuous_columns(data)]
        tests_presence = data.bias.missing or any(column.missing for column in columns)
        if not columns or tests_presence or shortlist.thinned or shortlist.constrained:
            return None
        families = self._search.families
        if not isinstance(families, ListedFamilies) or families.terms.is_by_programs:
            return None
        return ThresholdPlay(self._voters(), families)

    @property
    def _depends_on_tried_thresholds(self) -> bool:
        """Whether a rule set with other thresholds might fit too, and give other verdicts."""
        if self._search.shortlist.thinned:
            return True
        return bool(continuous_columns(self.data)) and self._threshold_play is None

    def _verdicts(self, instances: Sequence[TableRow]) -> Iterator[Verdict]:
        play, is_limited = self._threshold_play, self._depends_on_tried_thresholds
        for start in range(0, len(instances), self._batch):
            batch = instances[start : start + self._batch]
            verdicts = list(super()._verdicts(batch))
            unsettled = play.is_unsettled(batch) if play else [False] * len(batch)
            for verdict, is_unsettled in zip(verdicts, unsettled, strict=True):
                if verdict.verdict == "undecided":
                    yield verdict
                elif is_unsettled:
                    yield _ThresholdCouldMove("undecided", verdict.votes_for, verdict.votes_against)
                else:
                    yield _AtTriedThresholds(*verdict) if is_limited else verdict

    @property
    def converged(self) -> bool:
        """Whether it is certain that exactly one rule set fits, whatever thresholds are allowed.

        So it is False for one member with a threshold that could move, or if some were not tried.
        """
        if not super().converged or self._depends_on_tried_thresholds:
            return False
        play = self._threshold_play
        return play is None or all(map(play.is_fixed, self.members[0]))

    def disagreement(self, rows: Any = None) -> float:
        """Return the share of some rows whose verdict is undecided.

        Parameters
        ----------
        rows : iterable, data frame or Dataset, optional
            The rows, in any form that `verdicts` takes. By default they are the examples.
        """
        self._need_members()
        instances = list(self.data.rows()) if rows is None else self._read_instances(rows)
        undecided = sum(verdict.verdict == "undecided" for verdict in self._verdicts(instances))
        return undecided / max(1, len(instances))

    def _best_split(self) -> Split[TableRow]:
        voters, data = self._voters(), self.data
        starts = map(data.row, range(0, data.size, 1 + data.size // _QUERY_STARTS))
        effort = self._effort().allowing(2 * QUERY_STEPS)  # for the climb, and then for every row
        search = QuerySearch(voters, effort, self._batch, _STEPS_PER_INSTANCE)
        return search.anywhere(voters.domains(data), starts)

    # What the members rely on

    def reliance(self) -> dict[str, Reliance]:
        """Return how much the good rule sets rely on each attribute.

        For an attribute that every member uses, this searches for the best rule set without it.

        Returns
        -------
        dict of str to Reliance
            An entry for each attribute, ranked by `increase` from the largest down.
        """
        self._need_members()
        return dict(self._reliance)

    @computed_once
    def _reliance(self) -> dict[str, Reliance]:
        return attribute_reliance(self._voters(), self._search)

    def _reliance_table(self) -> Sequence[Sequence[str]]:
        best = "lowest cost" if self._has_costs else "fewest mistakes"
        return reliance_table(self.reliance(), self.count(), self.least or 0, self.errors, best)

    def conditions(self) -> Usage[Condition]:
        """Return which conditions are in all members (`always`), in some or in none (`never`)."""
        self._need_members()
        return condition_usage(self._voters())

    # Display

    def __repr__(self) -> str:
        return f"<DisjunctiveSpace: up to {counted(self.terms, 'term')}; {self.members!r}>"

    def _repr_html_(self) -> str:
        unit = "cost" if self._has_costs else "mistakes"
        best = (
            [amount(one.mistakes), " OR ".join(conjunction(term.conditions or ()) for term in one)]
            for one in self.members.head(_SHOWN).items
        )
        size = f"{self.size_text()} with {self._mistakes_text(self.errors)} or less."
        html = html_table(best, [unit, "the best members"], f"{size} {self.claim}")
        if self.is_empty:
            return html
        if not self._has_costs:  # with costs, nearly every member has its own
            html += html_table(self.by_errors.items(), [unit, "members"], "")
        with suppress(LimitError):
            headings, *lines = self._reliance_table()
            html += html_table(lines, headings, "")
        return html
