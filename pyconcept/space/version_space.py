"""The version space: every hypothesis that fits the examples, as an object to question."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from pyconcept.effort import Effort
from pyconcept.errors import InputError, LimitError, NoAnswerError, check_count
from pyconcept.languages.table.constraints import constrained, read_extension
from pyconcept.model.bits import members
from pyconcept.model.dataset import Dataset
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.table import Row, read_row
from pyconcept.model.text import counted, html_table
from pyconcept.space.census import MAX_NODES, Census, take_census
from pyconcept.space.language import free_size
from pyconcept.space.listing import Listing, Which, column_order, hypotheses
from pyconcept.space.oracle import Oracle
from pyconcept.space.problem import Batch, Problem
from pyconcept.space.verdict import Verdict

if TYPE_CHECKING:
    from pyconcept.languages.table.constraints import Extend
    from pyconcept.solving.extension import Extension
    from pyconcept.space.query import Query
    from pyconcept.space.trace import Trace
    from pyconcept.space.usage import Usage

_CENSUS_SHARE = 0.6


def version_space(
    data: Dataset,
    *,
    positive: object = None,
    errors: int | str = 0,
    extend: Extend = None,
    time_limit: float | Effort | None = None,
    max_nodes: int = MAX_NODES,
) -> VersionSpace:
    """`time_limit` holds for each question by itself; an `Effort` is shared by all of them."""
    check_count("max_nodes", max_nodes, 1)
    data = replace(data, positive=data.find_class(positive))
    positives, extension = data.rows_of(data.find_class()), read_extension(extend, data)
    space = VersionSpace(data, positives, (Batch(data.everyone),), extension, time_limit, max_nodes)
    if errors == "min":
        errors = space.least_errors()
    check_count("errors", errors)
    return space.tolerating(int(errors)) if errors else space


@dataclass(frozen=True, eq=False, repr=False)
class VersionSpace:
    """It is lazy, never changes, and pickles. Examples are numbered from 1."""

    data: Dataset
    positives: int  # the set of rows to cover
    batches: tuple[Batch, ...]
    extension: Extension | None = None
    time_limit: float | Effort | None = None
    max_nodes: int = MAX_NODES

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def effort(self) -> Effort:
        """The allowance for one question."""
        return self.time_limit if isinstance(self.time_limit, Effort) else Effort(self.time_limit)

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.data, self.positives, self.batches, self.extension, self.effort())

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.problem)

    @cached_property
    def _census(self) -> Census | LimitError:
        problem, left = self.problem, self.effort().seconds_left()
        try:  # some time is spared for the answers that need no count
            return take_census(problem, Effort(left and left * _CENSUS_SHARE), self.max_nodes)
        except LimitError as error:
            return error.with_traceback(None)  # kept, so that no later question waits for it again

    @property
    def census(self) -> Census:
        if isinstance(self._census, LimitError):
            raise LimitError(self._census.cause, self._census.mend)
        return self._census

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        return sum(batch.errors for batch in self.batches)

    def tolerating(self, errors: int) -> VersionSpace:
        return replace(self, batches=(Batch(self.data.everyone, errors),))

    def among(self, rows: int) -> VersionSpace:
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

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(self.members)

    def trace(self, limit: int = 50) -> Trace:
        """Candidate Elimination step by step. Each boundary is cut at `limit` (0: never)."""
        from pyconcept.space.trace import Trace

        return Trace(self, limit)

    # Questions that list nothing

    @cached_property
    def is_empty(self) -> bool:
        return self.oracle.member(self.effort()) is None

    def __bool__(self) -> bool:
        return not self.is_empty

    @property
    def converged(self) -> bool:
        """Whether exactly one member is left."""
        return len(list(islice(self._hypotheses("members", True), 2))) == 1

    @property
    def is_free(self) -> bool:
        """Whether any constraint on one attribute goes with any on another."""
        return not constrained(self.data, self.extension) and self.data.bias.max_conditions is None

    def count(self) -> int:
        """The exact number of members. Raises `LimitError` past `max_nodes`."""
        if self.is_free and not any(batch.rows for batch in self.batches):
            return free_size(self.data)
        return self.census.total

    def hypothesis_count(self) -> int:
        """The size of the whole hypothesis space."""
        return self.among(0).count()

    def pac_bound(self, epsilon: float = 0.1, delta: float = 0.05) -> int:
        """Enough random examples that, but for a chance `delta`, no fitting hypothesis errs by
        more than `epsilon`."""
        if not (0 < epsilon < 1 and 0 < delta < 1):
            raise InputError("epsilon and delta are probabilities", "Give each between 0 and 1.")
        return math.ceil((math.log(self.hypothesis_count() or 1) - math.log(delta)) / epsilon)

    def hypothesis(self, text: str) -> Hypothesis:
        """Read a hypothesis as it prints, such as `<sunny, ?, ?>`."""
        from pyconcept.reading.instances import parse_hypothesis

        return parse_hypothesis(text, self.data.attributes)

    def __contains__(self, hypothesis: object) -> bool:
        if isinstance(hypothesis, str):
            hypothesis = self.hypothesis(hypothesis)
        return isinstance(hypothesis, Hypothesis) and self.oracle.contains(
            hypothesis, self.effort()
        )

    def row(self, instance: object) -> Row:
        """An instance: text such as `<sunny, warm>`, a list of values, a dict or an example."""
        if isinstance(instance, str):
            from pyconcept.reading.instances import parse_instance

            return parse_instance(instance, self.data.attributes)
        return read_row(instance, self.data.attributes)

    def classify(self, instance: object) -> Verdict:
        """The members' verdict and votes. An empty space raises `NoAnswerError`."""
        from pyconcept.space.query import votes_for

        row = self.row(instance)
        if not isinstance(self._census, LimitError):
            votes = votes_for(self.problem, self._census, row)
            return Verdict.of(votes, self._census.total - votes)
        some = [self.oracle.some(row, self.effort(), covers=covers) for covers in (True, False)]
        return Verdict.of(*some)._replace(votes_for=None, votes_against=None)

    def sample(self, n: int, seed: int | None = 0) -> list[Hypothesis]:
        """`n` members, each drawn uniformly and independently."""
        from random import Random

        check_count("the size of a sample", n)
        self._need_members()
        random, effort, drawn = Random(seed), self.effort(), []
        for _ in range(n):
            effort.check()
            drawn.append(self.census.draw(random))
        return drawn

    def conditions(self) -> Usage:
        """Which conditions are in all members (`always`), in some (`sometimes`) or in none."""
        from pyconcept.space.usage import usage

        self._need_members()
        return usage(self.problem, self.effort())

    def next_query(self, candidates: object = None) -> Query:
        """The instance, or the row of `candidates`, that splits the members most evenly."""
        from pyconcept.space.query import best_query

        self._need_members()
        return best_query(self.problem, self.census, self.effort(), candidates)

    def _need_members(self) -> None:
        if self.is_empty:
            mend = "Allow mistakes with --errors min; `pyconcept space` shows the conflict."
            raise NoAnswerError("the version space is empty", mend)

    # When nothing fits

    def conflict(self) -> list[int]:
        """A minimal set of examples that nothing fits; none when the space is not empty."""
        from pyconcept.space.conflict import conflict

        return [row + 1 for row in members(conflict(self))] if self.is_empty else []

    def least_errors(self) -> int:
        """The fewest mistakes that any hypothesis makes."""
        from pyconcept.space.conflict import least_errors

        return least_errors(self)

    def mistakes(self, hypothesis: Hypothesis) -> list[int]:
        """The examples that a hypothesis gets wrong."""
        covered = 0 if hypothesis.conditions is None else self.data.covered(hypothesis.conditions)
        return [row + 1 for row in members(covered ^ self.positives)]

    # Algebra

    def add(self, instance: object, label: object = True) -> VersionSpace:
        """The space with one more example. The label is True, False or a class."""
        from pyconcept.space.algebra import added

        return added(self, self.row(instance), label)

    def retract(self, number: int) -> VersionSpace:
        """The space without one of its examples."""
        from pyconcept.space.algebra import retracted

        return retracted(self, number)

    def __and__(self, other: VersionSpace) -> VersionSpace:
        from pyconcept.space.algebra import intersection

        return intersection(self, other) if isinstance(other, VersionSpace) else NotImplemented

    def __le__(self, other: VersionSpace) -> bool:
        from pyconcept.space.algebra import is_subset

        return is_subset(self, other) if isinstance(other, VersionSpace) else NotImplemented

    def __lt__(self, other: VersionSpace) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, VersionSpace) and {*self.data.names} == {*other.data.names}
        return alike and isinstance(other, VersionSpace) and self <= other <= self

    # Display

    def size_text(self) -> str:
        try:
            return counted(self.count(), "hypothesis", "hypotheses")
        except LimitError:
            return "too many hypotheses to count"

    def __repr__(self) -> str:
        return f"<VersionSpace: {self.size_text()}; S = {self.specific!r}; G = {self.general!r}>"

    def _repr_html_(self) -> str:
        rows: list[list[str]] = []
        for name, boundary in (("G", self.general), ("S", self.specific)):
            shown, complete = boundary.head(20)
            rows += [[name, *h.cells()] for h in shown] + [[name, "… (cut)"]] * (not complete)
        why = f"; examples {self.conflict()} conflict" if self.is_empty else ""
        return html_table(rows, ["", *self.data.names], f"Version space: {self.size_text()}{why}")
