"""The questions about a version space of conjunctions that need no other space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.core.text import Value
from pyconcept.errors import InputError, LimitError
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.spaces.base import Listed, Query, SingleRuleSpace, Usage, Verdict
from pyconcept.spaces.census import MAX_LISTED, MAX_NODES, few_members, take_census
from pyconcept.spaces.conjunctions.answers import Which, column_order, coverage, hypotheses
from pyconcept.spaces.conjunctions.hypothesis_space import free_size
from pyconcept.spaces.conjunctions.masks import MaskCensus
from pyconcept.spaces.conjunctions.oracle import Oracle
from pyconcept.spaces.conjunctions.problem import Batch, SpaceProblem
from pyconcept.spaces.listing import Listing
from pyconcept.tables.candidates.constraints import constrained
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow, read_row

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.spaces.conjunctions.diagram import Diagram

_CENSUS_SHARE = 0.6  # of a time limit; the rest is spared for the answers that need no count
_CONFIRMED = 20  # members of a sample that are put to the programs
_MOST_VOTES = 2_000_000  # members times instances that a query puts to a researcher's programs


@dataclass(frozen=True, eq=False, repr=False)
class ConjunctionEngine(SingleRuleSpace[Hypothesis, TableRow, dict[str, Value | None]]):
    """The conjunctions that fit some batches of a table's rows."""

    data: Dataset
    positives: int  # the set of rows to cover
    batches: tuple[Batch, ...]
    extension: Extension | None = None
    time_limit: float | Effort | None = None
    max_nodes: int = MAX_NODES
    strategy: Strategy = SHIPPED

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def problem(self) -> SpaceProblem:
        examples = self.data, self.positives, self.batches
        return SpaceProblem(*examples, self.extension, self.effort(), self.strategy)

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.problem)

    @cached_property
    def _census(self) -> Listed[Hypothesis, TableRow] | Diagram | LimitError:
        problem, left = self.problem, self.effort().seconds_left()
        effort = Effort(left and left * _CENSUS_SHARE)
        try:
            if self.strategy.is_shipped:
                return take_census(self.oracle, effort, self.max_nodes)
            if (found := few_members(problem, effort, MAX_LISTED)) is None:
                cause = f"your programs' members are counted one by one, up to {MAX_LISTED:,}"
                raise LimitError(cause, "Use fewer attributes, or `max conditions` in the bias.")
            return Listed(found, partial(self.coverage, found))
        except LimitError as error:
            return error.with_traceback(None)  # kept, so that no later question waits for it again

    @property
    def census(self) -> Listed[Hypothesis, TableRow] | Diagram:
        if isinstance(self._census, LimitError):
            raise LimitError(self._census.cause, self._census.mend)
        return self._census

    @cached_property
    def _covered(self) -> dict[tuple[TableRow, ...], dict[Hypothesis, int]]:
        return {}  # the last answer, since each part of a disjunctive space asks the same

    def coverage(self, some: Sequence[Hypothesis], rows: Sequence[TableRow]) -> list[int]:
        """For each of some members, the set of the rows that a researcher's programs cover."""
        if self._covered.get(key := tuple(rows)) is None:
            self._covered.clear()
            self._covered[key] = coverage(self.problem, rows, self.effort())
        covered = self._covered[key]
        if not all(member in covered for member in some):
            mend = "Let constraints count positive/1 and negative/1, not example/1."
            raise InputError("an instance with no sign changes the programs' members", mend)
        return [covered[member] for member in some]

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        return sum(batch.errors for batch in self.batches)

    @property
    def authority(self) -> str:
        """What may rule a hypothesis out, besides the examples."""
        return "the bias and the extension" if self.strategy.is_shipped else "your programs"

    def tolerating(self, errors: int) -> Self:
        return replace(self, batches=(Batch(self.data.everyone, errors),))

    def among(self, rows: int) -> Self:
        """The space of only a set of the rows, in the language of them all."""
        return replace(self, batches=tuple(b._replace(rows=b.rows & rows) for b in self.batches))

    # Lists

    def _listing(self, which: Which) -> Listing[Hypothesis]:
        return Listing(partial(self._hypotheses, which), column_order(self.data.names))

    def _hypotheses(self, which: Which, budget: bool) -> Iterator[Hypothesis]:
        return hypotheses(self.problem, which, self.effort(), budget)

    @property
    def specific(self) -> Listing[Hypothesis]:
        """S: the members that are more general than no other."""
        return self._listing("specific")

    @property
    def general(self) -> Listing[Hypothesis]:
        """G: the members that are more specific than no other."""
        return self._listing("general")

    @property
    def members(self) -> Listing[Hypothesis]:
        return self._listing("members")

    # Questions that list nothing

    @cached_property
    def is_empty(self) -> bool:
        return self.oracle.member(self.effort()) is None

    @property
    def is_free(self) -> bool:
        """Whether any constraint on one attribute goes with any on another."""
        return not constrained(self.data, self.extension) and self.data.bias.max_conditions is None

    def count(self) -> int:
        """The exact number of members. Raises `LimitError` past `max_nodes`."""
        if (
            self.strategy.is_shipped
            and self.is_free
            and not any(batch.rows for batch in self.batches)
        ):
            self.confirmed(not self.is_empty, "the count")
            return free_size(self.data)
        return self.census.total

    def hypothesis_count(self) -> int:
        """The size of the whole hypothesis space."""
        return self.among(0).count()

    def hypothesis(self, text: str) -> Hypothesis:
        """Read a hypothesis as it prints, such as `<sunny, ?, ?>`."""
        from pyconcept.read.dsl.hypotheses import parse_hypothesis

        return parse_hypothesis(text, self.data.attributes)

    def __contains__(self, hypothesis: object) -> bool:
        if isinstance(hypothesis, str):
            hypothesis = self.hypothesis(hypothesis)
        return isinstance(hypothesis, Hypothesis) and self.oracle.contains(
            hypothesis, self.effort()
        )

    def row(self, instance: object) -> TableRow:
        """An instance: text such as `<sunny, warm>`, a list of values, a dict or an example."""
        if isinstance(instance, str):
            from pyconcept.read.instances import parse_instance

            return parse_instance(instance, self.data.attributes)
        return read_row(instance, self.data.attributes)

    def shown(self, instance: TableRow) -> dict[str, Value | None]:
        return dict(zip(self.data.names, instance, strict=True))

    def confirmed(self, accepted: bool, what: str) -> None:
        """Raise `Rejected` unless the programs accepted something that Python computed."""
        if not accepted:
            raise self.problem.rejection(what)

    def classify(self, instance: object) -> Verdict:
        """The members' verdict and votes. An empty space raises `NoAnswerError`."""
        if not isinstance(self._census, LimitError):
            return super().classify(instance)
        row = self.row(instance)
        some = [self.oracle.some(row, self.effort(), covers=covers) for covers in (True, False)]
        return Verdict.of(*some)._replace(votes_for=None, votes_against=None)

    def verdicts(self, instances: Any) -> Iterator[Verdict]:
        return map(self.classify, instances)

    def sample(self, n: int, seed: int | None = 0) -> list[Hypothesis]:
        """`n` members, each drawn uniformly and independently."""
        drawn = super().sample(n, seed)
        self.confirmed(all(member in self for member in drawn[:_CONFIRMED]), "the sample")
        return drawn

    def conditions(self) -> Usage[Condition]:
        """Which conditions are in all members (`always`), in some (`sometimes`) or in none."""
        from pyconcept.spaces.conjunctions.usage import usage

        self._need_members()
        return usage(self.problem, self.effort())

    def next_query(self, candidates: object = None) -> Query[dict[str, Value | None]]:
        """The instance, or the row of `candidates`, that splits the members most evenly."""
        self._need_rivals()
        if candidates is not None:
            from pyconcept.read.instances import to_table

            return self._most_even(to_table(candidates, self.data.attributes).rows())
        query = self._best_instance(missing=False)
        if not query.votes_for or not query.votes_against:
            # Members such as `strong` and `?`, with no other value known, differ on a missing one.
            query = self._best_instance(missing=True)
        return query

    def _best_instance(self, *, missing: bool) -> Query[dict[str, Value | None]]:
        from pyconcept.spaces.conjunctions.active_learning import QuerySearch, instances

        if isinstance(census := self.census, MaskCensus):
            return QuerySearch(self.problem, census, self.effort(), missing).run()
        most = self.effort().steps(_MOST_VOTES // census.total) or _MOST_VOTES
        rows, whole = instances(self.problem, most, missing)
        return self._most_even(rows, whole=whole)._replace(row=None)

    def mistakes(self, hypothesis: Hypothesis) -> list[int]:
        """The examples that a hypothesis gets wrong."""
        if not self.strategy.is_shipped:
            covered = self.oracle.covered(hypothesis, list(self.data.rows()), self.effort())
        else:
            conditions = hypothesis.conditions
            covered = 0 if conditions is None else self.data.covered(conditions)
        return [row + 1 for row in members(covered ^ self.positives)]
