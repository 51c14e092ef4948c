"""The engine behind a version space of conjunctions: it turns each question into solver calls.

There are two engines, and `conjunction_engine` is the one place that chooses between them.
`ConjunctionEngine` assumes nothing about the ASP programs, so it serves a researcher's edited copy:
it asks clingo everything, and counts the members one by one. `PresolvedEngine` takes the shortcuts
that are sound for the shipped programs. Users see neither; they see `VersionSpace`.

An engine builds three things when they are first needed: its `language` (the candidate conditions),
its `problem` (the facts for clingo) and its `census` (the members in a form that can be counted).

A bound on a number can lie only at the *points* of that attribute's number line, which at first are
the examples' values (`number_scales.py`). A question about another value may need that value as a
point too. It is then put to a related engine, from `with_points`.

An engine never changes, and `dataclasses.replace` makes a related one. Threads may share it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import prod
from typing import TYPE_CHECKING, ClassVar, Self

from pyconcept.core.effort import Effort
from pyconcept.core.lazy import PicklesOnlyFields, computed_once
from pyconcept.core.text import counted
from pyconcept.errors import InputError, LimitError
from pyconcept.solver.shortcuts import BOUNDARY_PRESOLVE, SPACE_PRESOLVE
from pyconcept.solver.solver import Answer, Assumptions, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.spaces.conjunctions import enumeration
from pyconcept.spaces.conjunctions.axis import Axis, Ordered
from pyconcept.spaces.conjunctions.census import BitCensus, MaskCensus
from pyconcept.spaces.conjunctions.enumeration import Which, column_order
from pyconcept.spaces.conjunctions.hypothesis_space import HypothesisSpace, Point, Thresholds
from pyconcept.spaces.conjunctions.number_scales import ExactScale
from pyconcept.spaces.conjunctions.presolve import Batch
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import Listed
from pyconcept.tables.candidates.constraints import read_extension
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis, Interval
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.solver.strategy import Extend
    from pyconcept.spaces.where.tree import Formula

MAX_NODES = 6_000_000  # in a diagram, by default; raising it counts more spaces, in more memory
MAX_LISTED = 50_000  # members that are counted one by one; raising it makes a refusal come later
_FEW = 128  # members; listing this many takes less time than importing the diagram library
_CENSUS_SHARE = 0.6  # of a time limit; the rest is kept for the answers that need no count

Census = MaskCensus | Listed[Hypothesis, TableRow]


def conjunction_engine(
    data: Dataset,
    extend: Extend,
    strategy: Strategy,
    time_limit: float | Effort | None,
    max_nodes: int | None,
) -> ConjunctionEngine:
    """Return the engine for the conjunctions that fit every row, with midway thresholds."""
    data = replace(data, positive=data.find_class())
    positives = data.rows_of(data.find_class())
    extension = read_extension(extend, data)
    kind = PresolvedEngine if strategy.allows(SPACE_PRESOLVE) else ConjunctionEngine
    batches = (Batch(data.everyone),)
    return kind(data, positives, batches, extension, time_limit, max_nodes or MAX_NODES, strategy)


@dataclass(frozen=True, eq=False, repr=False)
class ConjunctionEngine(PicklesOnlyFields):
    """The conjunctions that fit some batches of a table's rows, by the programs alone."""

    data: Dataset
    positives: int  # the set of rows to cover
    batches: tuple[Batch, ...]  # sets of rows, each with the mistakes that are allowed on it
    extension: Extension | None = None
    time_limit: float | Effort | None = None
    max_nodes: int = MAX_NODES
    strategy: Strategy = SHIPPED
    thresholds: Thresholds = Thresholds()  # noqa: RUF009 (a named tuple can't change)
    formula: Formula | None = None  # the query that members must satisfy

    is_presolved: ClassVar[bool] = False
    _solver_programs: ClassVar[tuple[str, ...]] = ()  # loaded beside the problem, for `member`

    def effort(self) -> Effort:
        """Return the budget for one question."""
        return Effort.of(self.time_limit)

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        return sum(batch.errors for batch in self.batches)

    @property
    def authority(self) -> str:
        """The words for whatever can rule a hypothesis out, besides the examples."""
        return "the bias and the extension" if self.is_presolved else "your programs"

    @computed_once
    def language(self) -> HypothesisSpace:
        """The candidate conditions."""
        return HypothesisSpace(self.data, self.extension, self.thresholds, self.formula)

    @computed_once
    def problem(self) -> SpaceProblem:
        """The facts for clingo."""
        return self._plain_problem()

    def _plain_problem(self) -> SpaceProblem:
        """Return the facts without any presolve."""
        examples = self.positives, self.batches
        return SpaceProblem(self.language, *examples, self.effort(), edited=self.strategy)

    def confirm(self, accepted: bool, what: str) -> None:
        """Raise `Rejected` unless the programs accepted something that Python worked out."""
        if not accepted:
            raise self.problem.rejection(what)

    # Related engines

    def tolerating(self, errors: int) -> Self:
        """Return the engine that allows so many mistakes on all the rows."""
        return replace(self, batches=(Batch(self.data.everyone, errors),))

    def among(self, rows: int) -> Self:
        """Return the engine for only a set of the rows, with the conditions of them all."""
        return replace(self, batches=tuple(b._replace(rows=b.rows & rows) for b in self.batches))

    def filtered(self, formula: Formula) -> Self:
        """Return the engine for the members that satisfy a query."""
        from pyconcept.spaces.where.tree import both

        return replace(self, formula=both(self.formula, formula))

    @property
    def unfiltered(self) -> Self:
        """The engine without any query."""
        return replace(self, formula=None) if self.formula else self

    def with_points(self, points: Iterable[Point]) -> Self:
        """Return the engine whose number lines have more points, to hold thresholds."""
        thresholds = self.thresholds._replace(points=self.thresholds.points.union(points))
        return self if thresholds == self.thresholds else replace(self, thresholds=thresholds)

    @computed_once
    def _grouped(self) -> ConjunctionEngine:
        grouped = replace(self, thresholds=Thresholds("grouped"))
        # Constraints may allow only hypotheses that have no midway form.
        loses_all_members = self.needs_points and bool(self) and not grouped
        return self if loses_all_members else grouped

    @property
    def grouped(self) -> ConjunctionEngine:
        """The engine with one member for each group that the examples can't tell apart."""
        return self._grouped if self.thresholds.kind == "exact" and self.language.numbers else self

    @property
    def needs_points(self) -> bool:
        """Whether a question about a value needs that value as a point on its number line.

        Usually the two extremes of an interval speak for every threshold in it. That fails if
        constraints or edited programs can treat the thresholds differently.
        """
        language = self.language
        return bool(language.numbers) and (language.constrains_numbers or not self.is_presolved)

    def new_points(self, rows: Iterable[TableRow]) -> set[Point]:
        """Return the values in some rows that are not points of their number lines."""
        lines = [s for s in self.language.scales.values() if isinstance(s, ExactScale)]
        cells = ((line, row[line.index]) for row in rows for line in lines)
        return {
            (line.attribute.name, v) for line, v in cells if v is not None and not line.has_point(v)
        }

    # Lists

    def listing(self, which: Which) -> Listing[Hypothesis]:
        """Return the members, G or S, as a lazy list."""

        def source(budgeted: bool) -> Iterator[Hypothesis]:
            return enumeration.hypotheses(self._problem_for(which), which, self.effort(), budgeted)

        return Listing(source, column_order(self.data.names))

    def _problem_for(self, which: Which) -> SpaceProblem:
        """Return the problem from which the members, G or S are listed."""
        return self.problem

    def __iter__(self) -> Iterator[Hypothesis]:
        return iter(self.listing("members"))

    def _few_members(self, most: int, effort: Effort) -> list[Hypothesis] | None:
        """Return the members in order, or None if there are more than `most`."""
        found = enumeration.hypotheses(self.problem, "members", effort, budgeted=True)
        members = list(islice(found, most + 1))
        return sorted(members, key=column_order(self.data.names)) if len(members) <= most else None

    # Questions that take one solver call, whatever the size of the space

    @computed_once
    def _idle_solvers(self) -> list[Solver]:
        return []

    def member(self, effort: Effort, assume: Assumptions = ()) -> Answer | None:
        """Return the answer set of some member that meets the assumptions, or None."""
        # Each thread takes a solver of its own. One that was stopped may still be at work, so a
        # solver is put back only after it has answered.
        try:
            solver = self._idle_solvers.pop()
        except IndexError:
            solver = self.problem.solver(effort, *self._solver_programs, options=["--models=1"])
        solver.effort = effort
        answer = solver.first(assume, self.problem.conflicts(effort))
        self._idle_solvers.append(solver)
        return answer

    @computed_once
    def _has_members(self) -> bool:
        return self.member(self.effort()) is not None

    def __bool__(self) -> bool:
        """Return whether there is any member. The first call asks clingo."""
        return self._has_members

    def contains(self, hypothesis: Hypothesis) -> bool:
        """Return whether a hypothesis is a member. Its thresholds may lie anywhere."""
        engine = self._for_thresholds_of(hypothesis)
        assume = engine.problem.assumed(hypothesis)
        return assume is not None and engine.member(self.effort(), assume) is not None

    def _for_thresholds_of(self, hypothesis: Hypothesis) -> Self:
        """Return an engine in which some choice can stand for each bound of a hypothesis."""
        points = []
        for bound in hypothesis.conditions or ():
            if bound.is_bound and bound.on.has_cuts:
                line = self.language.scales.get(self.data.names.index(bound.attribute))
                threshold = bound.values[0]
                if isinstance(line, ExactScale) and not line.has_point(threshold):
                    is_inside = line.first < line.locate(threshold) < line.last
                    if self.needs_points or not is_inside:
                        points.append((bound.attribute, threshold))
        return self.with_points(points)

    def some_member(self, row: TableRow, *, covers: bool) -> bool:
        """Return whether some member covers a row or, if not `covers`, some member does not."""
        problem = self.problem
        effort = self.effort()
        wanted = [(("excluded", len(problem.examples)), not covers)]
        solver = problem.about([row]).ground(effort)
        return solver.first(wanted, problem.conflicts(effort)) is not None

    def covered_examples(self, hypothesis: Hypothesis) -> int:
        """Return the set of the dataset's rows that a hypothesis covers, member or not."""
        problem = self._for_thresholds_of(hypothesis).problem
        question = problem.about(list(self.data.rows()))
        assume = problem.assumed(hypothesis)
        programs = [name for name in question.programs if name != "consistent"]
        solver = replace(question, programs=programs).ground(self.effort())
        if assume is None or (answer := solver.first(assume)) is None:
            raise InputError(f"the programs do not allow {hypothesis}", "Give one that they do.")
        return enumeration.covered_in(answer)

    # Counting

    def count(self) -> int:
        """Return the exact number of members. Raises `LimitError` if that can't be found."""
        return self.census.total

    def size_text(self, count: int) -> str:
        """Return a count with its noun. On numbers and dates, what is counted is groups."""
        if self.language.numbers:
            return counted(count, "group of hypotheses", "groups of hypotheses")
        return counted(count, "hypothesis", "hypotheses")

    @property
    def census(self) -> Census:
        """The members, ready to be counted. Raises `LimitError` if they can't be."""
        if isinstance(self._census, LimitError):
            raise LimitError(self._census.cause, self._census.mend)
        return self._census

    @property
    def is_countable(self) -> bool:
        """Whether there is a `census`."""
        return not isinstance(self._census, LimitError)

    @computed_once
    def _census(self) -> Census | LimitError:
        _ = self.problem  # it is built first, so that the share below is of the time that is left
        seconds = self.effort().seconds_left()
        try:
            return self._take_census(Effort(seconds and seconds * _CENSUS_SHARE))
        except LimitError as error:
            return error.with_traceback(None)  # kept, so that no later question waits for it again

    def _take_census(self, effort: Effort) -> Census:
        """Return the members in a list, since edited programs allow no faster way to count."""
        if (members := self._few_members(MAX_LISTED, effort)) is None:
            cause = f"your programs' members are counted one by one, up to {MAX_LISTED:,}"
            raise LimitError(cause, "Use fewer attributes, or `max conditions` in the bias.")
        return Listed(members, partial(self._coverage, members))

    def _coverage(self, members: Sequence[Hypothesis], rows: Sequence[TableRow]) -> list[int]:
        """Return, for each member, the set of `rows` that it covers according to the programs."""
        covered = enumeration.coverage(self.problem, rows, self.effort())
        if not all(member in covered for member in members):
            suggestion = "Let constraints count positive/1 and negative/1, not example/1."
            raise InputError("an instance with no sign changes the programs' members", suggestion)
        return [covered[member] for member in members]


class PresolvedEngine(ConjunctionEngine):
    """The same answers, found faster by relying on what the shipped programs mean."""

    is_presolved = True
    _solver_programs = ("probe",)

    @computed_once
    def problem(self) -> SpaceProblem:
        """The facts for clingo, after the presolve."""
        return SpaceProblem(self.language, self.positives, self.batches, self.effort())

    def _problem_for(self, which: Which) -> SpaceProblem:
        is_usual = which == "members" or self.strategy.allows(BOUNDARY_PRESOLVE)
        return self.problem if is_usual else self._plain_problem()

    def contains(self, hypothesis: Hypothesis) -> bool:
        # Two crossed bounds may lie in one span, into which the programs can't see.
        for own in hypothesis.constraints().values():
            if Interval.of(condition for condition in own if condition.is_bound).is_empty:
                return False
        return super().contains(hypothesis)

    def some_member(self, row: TableRow, *, covers: bool) -> bool:
        # `probe.lp` takes the row as assumptions, so one ground program serves for every row. To
        # cover the row a member takes the weakest bound of a span, and otherwise the tightest.
        axes = self.problem.axes
        choices = range(len(self.problem.menu.choices))
        failed = {k for axis in axes for k in axis.failed_by(row[axis.index], weakest=covers)}
        assume = [(("probed", k), k in failed) for k in choices]
        return self.member(self.effort(), [*assume, (("refused",), not covers)]) is not None

    def covered_examples(self, hypothesis: Hypothesis) -> int:
        return 0 if hypothesis.conditions is None else self.data.covered(hypothesis.conditions)

    def count(self) -> int:
        if self.language.is_free and not any(batch.rows for batch in self.batches):
            self.confirm(bool(self), "the count")
            return self.language.free_size()
        return super().count()

    def _take_census(self, effort: Effort) -> Census:
        """Return a list of the members if they are few, and otherwise a decision diagram."""
        problem = self.problem
        # With errors allowed, a space of few members can still need a huge diagram on the way.
        may_be_few = problem.loose or prod(map(_most_constraints, problem.axes)) <= _FEW
        if may_be_few and (census := self._listed(_FEW + 1, effort)):
            return census
        from pyconcept.spaces.conjunctions.diagram import build_diagram

        try:
            return build_diagram(problem, effort, self.max_nodes)
        except LimitError:
            if census := self._listed(min(MAX_LISTED, self.max_nodes), effort):
                return census
            raise

    def _listed(self, most: int, effort: Effort) -> BitCensus | None:
        """Return a census of at most `most` members, or None if there are more."""
        members = None if self._surely_more(most, effort) else self._few_members(most, effort)
        return None if members is None else BitCensus(self.problem, members)

    def _surely_more(self, most: int, effort: Effort) -> bool:
        """Return whether one member shows that there are more than `most`, as in a wide table.

        One attribute for each row is enough to exclude all that the member excludes. Any subset of
        its other attributes can be dropped, and each subset gives another member.
        """
        problem = self.problem
        enough = self.data.size + most.bit_length()
        if len(problem.columns) < enough or self.language.is_constrained:
            return False
        chosen = enumeration.choices_in(self.member(effort) or [])
        return len({problem.menu.choices[k].column for k in chosen}) >= enough


def _most_constraints(axis: Axis) -> int:
    """Return an upper bound on the number of ways in which a member can use an axis."""
    if isinstance(axis, Ordered):
        return (axis.low - axis.scale.first + 1) * (axis.scale.last - axis.high + 1)
    return 1 << len(axis.choices) if axis.choices[0].part else len(axis.choices) + 1
