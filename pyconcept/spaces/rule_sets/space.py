"""`DisjunctiveSpace`: the small rule sets that fit a table, as users see them.

`base.py` has the questions that rule sets over relations answer too. This module adds what only a
table has: costs, thresholds and what they mean for verdicts, and members as rule lists.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from pyconcept.core.effort import tightest
from pyconcept.core.lazy import computed_once
from pyconcept.core.text import Value
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, option
from pyconcept.options import SpaceOptions
from pyconcept.search.parallel import silent
from pyconcept.spaces.answers import Usage, Verdict
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.queries import QUERY_STEPS, QuerySearch, Split
from pyconcept.spaces.rule_sets.base import Disjunction, RemarkedVerdict, RuleSetSpace
from pyconcept.spaces.rule_sets.reliance import condition_usage
from pyconcept.spaces.rule_sets.table_families import TableFamilies
from pyconcept.spaces.rule_sets.table_search import TableSetSearch
from pyconcept.spaces.rule_sets.votes import MovableThresholds, continuous_columns, query_domains
from pyconcept.spaces.table_space import TableSpace
from pyconcept.spaces.where import tree
from pyconcept.spaces.where.tree import Formula
from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS
from pyconcept.tables.condition import Condition, conjunction
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.spaces.where.parser import OperandReaders

_STEPS_PER_INSTANCE = 1500  # charged to a query; lowering it tries more instances exhaustively
_QUERY_STARTS = 500  # examples, from the best of which the search for a query climbs


class _AtTriedThresholds(RemarkedVerdict):
    """A unanimous verdict, which a rule set with other thresholds might not share."""

    remark = "over the thresholds tried"


class _ThresholdCouldMove(RemarkedVerdict):
    """An undecided verdict, although the votes at the printed thresholds are unanimous."""

    remark = "a threshold could lie on either side"


class DisjunctiveSpace(
    RuleSetSpace[Hypothesis, TableRow, dict[str, Value | None]], TableSpace[Disjunction[Hypothesis]]
):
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
    _search: TableSetSearch

    def __init__(self, search: TableSetSearch, formula: Formula | None = None) -> None:
        super().__init__(search, formula)
        self.data = search.space.data

    @classmethod
    def _of(
        cls, space: ConjunctionEngine, options: SpaceOptions, weights: Weights | None
    ) -> DisjunctiveSpace:
        """Return the space for checked options. `space` has the table and the strategy."""
        bias = space.data.bias
        search = TableSetSearch(
            space=space,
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

    @property
    def cuts(self) -> dict[str, list[Value]]:
        """The thresholds that were tried on each numeric column, unless all of its were."""
        return self._search.shortlist.thresholds()

    @property
    def balanced_by_default(self) -> bool:
        """Whether the two classes were given equal weight although no cost was asked for."""
        return self._search.costs.balanced_by_default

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
        data = self.data
        positive = self.data.find_class()
        bodies = [c for term in self._given_or_best(member) if (c := term.conditions) is not None]
        bodies.sort(key=lambda body: -(data.covered(body) & data.rows_of(positive)).bit_count())
        rules = tuple(Rule(body, data.target.name, positive) for body in bodies)
        others = [label for label in data.classes if label != positive]
        default = max(others, key=lambda label: data.rows_of(label).bit_count(), default=positive)
        model = RuleList(rules, data.target.name, default, data.attributes)
        classes = {label: data.rows_of(label) for label in (positive, *others)}
        return model._trained(data, classes, model._decided(data))

    # What `RuleSetSpace` and `Space` ask of a space over a table

    def _read_terms(self, given: object) -> list[Hypothesis]:
        from pyconcept.read.hypotheses import read_rule_set

        return read_rule_set(given, self.data)

    def _term_text(self, term: Hypothesis) -> str:
        return conjunction(term.conditions or ())

    def _operand_readers(self) -> OperandReaders:
        """Return the readers of a query, which refuse a threshold that was not tried."""
        readers = super()._operand_readers()
        shortlist = self._search.shortlist

        def tried_conditions(text: str) -> tuple[Condition, ...]:
            conditions = readers.conditions(text)
            for bound in (c for c in conditions if c.is_bound and c.attribute in self.cuts):
                if shortlist.body_of([bound]) is None:
                    suggestion = f"The thresholds tried are: {shortlist.thresholds_text()}."
                    raise InputError(f"the search did not try {bound}", suggestion)
            return conditions

        return readers._replace(conditions=tried_conditions)

    def _added(self, instance: object, label: object) -> DisjunctiveSpace:
        from pyconcept.spaces.conjunctions import algebra

        search = self._search
        if search.weights and search.weights.by_row:
            raise InputError("the new example has no weight", "Add it to the table instead.")
        space = algebra.added(search.space, *self._read_example(instance, label))
        return self._on(replace(search, space=space))

    def _retracted(self, position: int) -> DisjunctiveSpace:
        from pyconcept.spaces.conjunctions import algebra

        search = self._search
        kept = [k for k in range(self.data.size) if k != position]
        space = algebra.retracted(search.space, position)
        return self._on(
            replace(search, space=space, weights=search.weights and search.weights.take(kept))
        )

    def _on(self, search: TableSetSearch) -> DisjunctiveSpace:
        """Return the space with the same query over other examples."""
        from pyconcept.read.hypotheses import read_hypothesis

        def restated(test: tree.MemberTest) -> Formula:  # undeclared domains may have changed
            if not isinstance(test, tree.Generalizes | tree.Specializes):
                return test
            terms = (read_hypothesis(term, search.space.data) for term in test.hypothesis)
            return replace(test, hypothesis=Disjunction(frozenset(terms)))

        return DisjunctiveSpace(search, self._formula and tree.rewritten(self._formula, restated))

    # Verdicts

    @computed_once
    def _movable_thresholds(self) -> MovableThresholds | None:
        """The check of verdicts against all thresholds; None if it is impossible or not needed."""
        shortlist, data = self._search.shortlist, self.data
        columns = [data.columns[column] for column in continuous_columns(data)]
        tests_presence = data.bias.missing or any(column.missing for column in columns)
        is_constrained = shortlist.constrained or self._formula is not None
        if not columns or tests_presence or shortlist.thinned or is_constrained:
            return None
        families = self._voters().families
        if not isinstance(families, TableFamilies) or families.terms.is_by_programs:
            return None
        return MovableThresholds(self._voters(), families)

    @property
    def _depends_on_tried_thresholds(self) -> bool:
        """Whether a rule set with other thresholds might fit too, and give other verdicts."""
        if self._search.shortlist.thinned:
            return True
        return bool(continuous_columns(self.data)) and self._movable_thresholds is None

    def _verdicts(self, instances: Sequence[TableRow]) -> Iterator[Verdict]:
        """Yield each verdict, with a remark if other thresholds could change it."""
        movable, is_limited = self._movable_thresholds, self._depends_on_tried_thresholds
        for start in range(0, len(instances), self._batch):
            batch = instances[start : start + self._batch]
            verdicts = list(super()._verdicts(batch))
            unsettled = movable.is_unsettled(batch) if movable else [False] * len(batch)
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
        movable = self._movable_thresholds
        return movable is None or all(map(movable.is_fixed, self.members[0]))

    def _best_split(self) -> Split[TableRow]:
        voters = self._voters()
        data = self.data
        starts = map(data.row, range(0, data.size, 1 + data.size // _QUERY_STARTS))
        effort = self._effort().allowing(2 * QUERY_STEPS)  # for the climb, and then for every row
        search = QuerySearch(voters, effort, self._batch, _STEPS_PER_INSTANCE)
        return search.anywhere(query_domains(voters, data), starts)

    def conditions(self) -> Usage[Condition]:
        """Return which conditions are in all members (`always`), in some or in none (`never`)."""
        self._need_members()
        return condition_usage(self._voters())
