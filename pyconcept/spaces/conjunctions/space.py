"""`VersionSpace`: the conjunctions that fit a table, as users see them.

Each question is passed to an engine (`engine.py`). If the table has numbers or dates, there are two
engines (see `number_scales.py`). The exact one gives S, G, membership, verdicts, votes and queries,
which hold over the whole line. The grouped one gives the count, the list of members and samples,
with one hypothesis for each group that the examples can't tell apart.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import log
from random import Random
from typing import TYPE_CHECKING, Any

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.core.text import Value, html_table, show_name
from pyconcept.errors import LimitError, listing
from pyconcept.spaces.allowance import Allowance
from pyconcept.spaces.answers import Usage, Verdict
from pyconcept.spaces.base import Space
from pyconcept.spaces.conjunctions.census import MaskCensus, VoteCounter
from pyconcept.spaces.conjunctions.conflict import conflict
from pyconcept.spaces.conjunctions.engine import Census, ConjunctionEngine
from pyconcept.spaces.conjunctions.enumeration import Which, usage
from pyconcept.spaces.conjunctions.hypothesis_space import Thresholds
from pyconcept.spaces.conjunctions.trace import Trace
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import QUERY_STEPS, QuerySearch, Split
from pyconcept.spaces.single_rule import SingleRuleSpace
from pyconcept.spaces.table_space import TableSpace
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.spaces.explanations import Examiner
    from pyconcept.spaces.where.tree import Formula

_CONFIRMED = 20  # members of a sample that are put to the programs; raising it takes longer
_SHOWN = 20  # members of each boundary, in a notebook
_STEPS_PER_ROW = 200  # to build an instance and its mask, besides the count
_STEPS_PER_VOTE = 15  # for clingo to say whether one listed member covers one instance


class VersionSpace(
    TableSpace[Hypothesis], SingleRuleSpace[Hypothesis, TableRow, dict[str, Value | None]]
):
    """Every conjunction that fits a table's examples. `version_space` makes one.

    It is lazy, so work is done only when a question is asked. It never changes, it pickles, and
    threads may share it. Examples are numbered from 1.

    `h in space` tests membership, of anything that `hypothesis` can read. `a & b` is the space of
    the hypotheses in both, and `a - b` that of the members of `a` that are not in `b`. `<=`, `<`
    and `==` compare the members of two spaces.

    Attributes
    ----------
    data : Dataset
        The examples, with the bias.

    Examples
    --------
    >>> import pyconcept as pc
    >>> space = pc.version_space(pc.parse("attribute Age: number\\n- <2>\\n+ <60>"))
    >>> space.specific, space.general, space.classify([30]).verdict
    ([<60>], [<2<..>], 'undecided')
    """

    def __init__(self, engine: ConjunctionEngine) -> None:
        is_exact = engine.thresholds.kind == "exact"
        self._engine = engine if is_exact else replace(engine, thresholds=Thresholds("exact"))
        self.data = engine.data

    @property
    def errors(self) -> int:
        """The most mistakes that a member may make."""
        return self._engine.errors

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the space leaves out, and how to read its answers."""
        language = self._engine.language
        # More kinds of condition are worth suggesting only if these do not fit every example.
        notes = self._left_out_notes() if self.errors or not self._engine.unfiltered else []
        if language.numbers:
            names = listing((show_name(a.name) for a in language.numbers.values()), 6)
            notes.append(
                f"A bound on {names} can lie anywhere, so hypotheses that the examples can't tell "
                "apart are counted and listed as one group. Votes are cast by the hypotheses whose "
                "bounds lie at the examples' values."
            )
        if self._engine.needs_points:
            notes.append(
                "Under these constraints, S and G are taken among the hypotheses whose bounds lie "
                "at the values that the examples and the constraints name."
            )
        if self._engine.needs_points and self._engine.grouped is self._engine:
            notes.append(
                "No hypothesis with midway bounds meets the constraints, so the groups are divided "
                "further, at the values that the examples and the constraints name. The count can "
                "therefore be higher than without the constraints, although no member was added."
            )
        elif language.numbers and language.formula:
            notes.append("A group is counted if the member that is listed for it meets the query.")
        return notes

    def _left_out_notes(self) -> list[str]:
        """Return a sentence on the kinds of condition that the bias does not allow, if any."""
        left_out = self._engine.language.kinds_left_out()
        kinds = " or ".join(left_out.values())
        features = ", ".join(left_out)
        return [f"The hypotheses have no {kinds}; `allow {features}` adds them."] if kinds else []

    # Lists

    @property
    def specific(self) -> Listing[Hypothesis]:
        """S: the members that are more general than no other."""
        return self._listing(self._engine, "specific")

    @property
    def general(self) -> Listing[Hypothesis]:
        """G: the members that are more specific than no other."""
        return self._listing(self._engine, "general")

    @property
    def members(self) -> Listing[Hypothesis]:
        """The members. On numbers and dates, one of each group, with midway thresholds."""
        return self._listing(self._engine.grouped, "members")

    def _listing(self, engine: ConjunctionEngine, which: Which) -> Listing[Hypothesis]:
        return engine.listing(which).reading(self.hypothesis)

    def conditions(self) -> Usage[Condition]:
        """Return the conditions that are in all of `members`, in some of them, and in none."""
        self._need_members()
        return usage(self._engine.grouped.problem, self._effort())

    def trace(self, limit: int = 50) -> Trace:
        """Return the steps of Candidate Elimination, from step 0.

        Parameters
        ----------
        limit : int, default 50
            The most members of each boundary that a step shows. 0 shows them all.
        """
        return Trace(self._engine, limit)

    # Size

    @property
    def is_empty(self) -> bool:
        """Whether no hypothesis fits."""
        return not self._engine

    @property
    def converged(self) -> bool:
        """Whether exactly one hypothesis fits. One group of several does not count."""
        return len(list(islice(self._engine.listing("members").budgeted(), 2))) == 1

    def count(self) -> int:
        """Return the exact number of members or, on numbers and dates, of their groups.

        Raises
        ------
        LimitError
            If counting needs more than `max_nodes`, or more than the time limit.
        """
        return self._engine.grouped.count()

    def _size_text(self, count: int) -> str:
        return self._engine.size_text(count)

    def hypothesis_count(self) -> int:
        """Return the size of the whole hypothesis space, counted as `count` counts."""
        return self._engine.unfiltered.among(0).grouped.count()

    def _log_labellings(self, examples: int) -> float | None:
        language = self._engine.language
        if not language.numbers:
            return None
        if not self._engine.is_presolved:
            cause = "there is no bound for numbers under edited programs"
            raise LimitError(cause, "Declare the numbers as ranges.")
        # The conditions on one number pick out at most (n + 1) ** 2 subsets of n values.
        others = language.free_size(without=language.numbers)
        return log(others) + 2 * len(language.numbers) * log(examples + 1)

    # Hypotheses

    def hypothesis(self, text: object) -> Hypothesis:
        """Return a hypothesis over the attributes of this space, whether or not it is a member.

        Parameters
        ----------
        text : str, dict, Hypothesis, Rule or Condition
            A hypothesis as it prints, such as `<sunny, ?, 4..6>`, or its JSON; a rule for the
            positive class, or its text; or conditions such as `Sky = sunny AND X > 3`.

        Raises
        ------
        InputError
            If it is none of these, or names an attribute or a value that can't be meant.
        """
        if isinstance(text, Hypothesis) and text.attributes is self.data.attributes:
            return text
        from pyconcept.read.hypotheses import read_hypothesis

        return read_hypothesis(text, self.data)

    def __contains__(self, hypothesis: object) -> bool:
        # None is the JSON of the empty hypothesis, but far more often it is a mistake. So it is
        # taken for that only where the answer is True, and elsewhere it is refused.
        if hypothesis is None and self._engine.contains(Hypothesis(self.data.attributes, None)):
            return True
        return self._engine.contains(self.hypothesis(hypothesis))

    def mistakes(self, hypothesis: object) -> list[int]:
        """Return the numbers of the examples that a hypothesis gets wrong.

        Parameters
        ----------
        hypothesis : Hypothesis, str, dict or Rule
            Anything that the method `hypothesis` can read. It need not be a member.
        """
        covered = self._engine.covered_examples(self.hypothesis(hypothesis))
        return [row + 1 for row in members(covered ^ self._engine.positives)]

    # When nothing fits

    def conflict(self) -> list[int]:
        """Return the numbers of a minimal set of examples that nothing fits, if there is one."""
        return [row + 1 for row in members(conflict(self._engine))] if self.is_empty else []

    def _is_emptied_by_query(self) -> bool:
        """Return whether the space is empty only because of its query."""
        return self.is_empty and bool(self._engine.unfiltered)

    def least_errors(self) -> int:
        """Return the fewest mistakes that any hypothesis makes, whether or not it meets a query.

        Raises
        ------
        LimitError
            If that can't be proved within the budget.
        """
        from pyconcept.spaces.conjunctions.least_errors import least_errors

        return least_errors(self._engine.unfiltered)

    # Algebra

    def _added(self, instance: object, label: object) -> VersionSpace:
        from pyconcept.spaces.conjunctions import algebra

        return VersionSpace(algebra.added(self._engine, *self._read_example(instance, label)))

    def _retracted(self, position: int) -> VersionSpace:
        from pyconcept.spaces.conjunctions import algebra

        return VersionSpace(algebra.retracted(self._engine, position))

    def _intersected(self, other: VersionSpace) -> VersionSpace:
        from pyconcept.spaces.conjunctions import algebra

        return VersionSpace(algebra.intersection(self._engine, other._engine))

    def _without(self, other: VersionSpace) -> VersionSpace:
        from pyconcept.spaces.conjunctions import algebra

        return VersionSpace(algebra.difference(self._engine, other._engine))

    def __le__(self, other: VersionSpace) -> bool:
        if not isinstance(other, VersionSpace):
            return NotImplemented
        from pyconcept.spaces.conjunctions import algebra

        return algebra.is_subset(self._engine, other._engine)

    def __lt__(self, other: VersionSpace) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, VersionSpace) or {*self.data.names} != {*other.data.names}:
            return False
        return self <= other <= self

    # Display

    def __repr__(self) -> str:
        return f"<VersionSpace: {self.size_text()}; S = {self.specific!r}; G = {self.general!r}>"

    def _repr_html_(self) -> str:
        rows: list[list[str]] = []
        for name, boundary in (("S", self.specific), ("G", self.general)):
            shown, complete = boundary.head(_SHOWN)
            rows += [[name, *h.cells()] for h in shown] + ([] if complete else [[name, "…"]])
        why = ""
        if self._is_emptied_by_query():
            why = "; none of those that fit satisfies the query"
        elif numbers := self.conflict():
            why = f"; examples {listing(numbers)} conflict"
        return html_table(rows, ["", *self.data.names], f"Version space: {self.size_text()}{why}")

    # What `Space` asks of each kind of space

    def _read_member(self, given: object) -> Hypothesis:
        return self.hypothesis(given)

    def _filtered(self, formula: Formula) -> VersionSpace:
        return VersionSpace(self._engine.filtered(formula))

    def _simplest(self) -> Hypothesis | None:
        from pyconcept.spaces.conjunctions.explanations import simplest

        exact = simplest(self._engine)
        grouped = self._engine.grouped
        if exact is None or grouped is self._engine:
            return exact
        # Midway thresholds are the ones that `members` shows, but constraints may rule them out.
        midway = simplest(grouped)
        is_as_simple = midway and len(midway.conditions or ()) == len(exact.conditions or ())
        return midway if is_as_simple else exact

    def _violations(self, hypothesis: Hypothesis) -> list[str]:
        from pyconcept.spaces.conjunctions.explanations import violations

        return list(violations(self._engine, hypothesis))

    def _examiner(self, unwanted: Formula | None) -> Examiner | None:
        from pyconcept.spaces.conjunctions.explanations import examiner

        return examiner(self._engine, unwanted)

    def _frame_row(self, member: Hypothesis) -> dict[str, object]:
        cells = dict(zip(self.data.names, member.cells(), strict=True))
        wrong = self._engine.covered_examples(member) ^ self._engine.positives if self.errors else 0
        own = {"size": len(member.conditions or ()), "mistakes": wrong.bit_count()}
        return cells | {f"({name})" if name in cells else name: n for name, n in own.items()}

    def _effort(self) -> Effort:
        return self._engine.effort()

    def _voters(self) -> Census:
        return self._engine.census

    def _draw(self, n: int, random: Random) -> list[Hypothesis]:
        census = self._engine.grouped.census
        effort = self._effort()
        drawn = []
        for _ in range(n):
            effort.check()
            drawn.append(census.draw(random))
        self._engine.confirm(
            all(map(self._engine.grouped.contains, drawn[:_CONFIRMED])), "the sample"
        )
        return drawn

    def _verdicts(self, instances: Sequence[TableRow]) -> Iterator[Verdict]:
        """Yield the verdict on each instance, which holds for thresholds anywhere on the line.

        A unanimous vote is checked against a finer engine, in which the instance's own values can
        be thresholds. That is needed only if constraints treat some thresholds differently.
        """
        engine = self._engine
        for start in range(0, len(instances), self._batch):
            batch = instances[start : start + self._batch]
            finer = engine.with_points(engine.new_points(batch)) if engine.needs_points else engine
            for row, verdict in zip(batch, self._plain_verdicts(batch), strict=True):
                # Under constraints, a dissenter may need a threshold just beside the row's value.
                may_dissent = finer is not engine and verdict != "undecided"
                if may_dissent and finer.some_member(row, covers=verdict == "negative"):
                    own = VersionSpace(engine.with_points(engine.new_points([row])))
                    (verdict,) = own._plain_verdicts([row])
                yield verdict

    def _plain_verdicts(self, rows: Sequence[TableRow]) -> Iterator[Verdict]:
        """Yield the verdicts of the engine's members; without votes if they can't be counted."""
        if self._engine.is_countable:
            yield from super()._verdicts(rows)
            return
        for row in rows:
            sides = (self._engine.some_member(row, covers=covers) for covers in (True, False))
            yield Verdict.of(*sides)._replace(votes_for=None, votes_against=None)

    def _best_split(self) -> Split[TableRow]:
        split = self._search_instances(with_missing=False)
        if split.votes_for and split.votes_against:
            return split
        # Members such as `strong` and `?`, with no other value known, differ on a missing one.
        return self._search_instances(with_missing=True)

    def _search_instances(self, *, with_missing: bool) -> Split[TableRow]:
        """Return the row that splits the members most evenly, with or without missing values."""
        from pyconcept.spaces.conjunctions.query_domains import query_domains

        census = self._voters()
        effort = self._effort().allowing(QUERY_STEPS)
        domains = query_domains(self._engine.problem, with_missing=with_missing)
        if not isinstance(census, MaskCensus):
            cost = _STEPS_PER_VOTE * census.total
            return QuerySearch(census, effort, self._batch, cost).anywhere(domains)
        counter = VoteCounter(census)
        search = QuerySearch(counter, effort, 1, _STEPS_PER_ROW + census.cost)
        return search.anywhere(domains, most_votes=counter.most_votes)


def engine_of(space: VersionSpace) -> ConjunctionEngine:
    """Return the engine behind a space, for the modules that report on it and draw it."""
    return space._engine


def positive_shares(space: Space[Any, Any, Any], rows: Sequence[TableRow]) -> Iterator[float]:
    """Yield the share of the votes that is for each row, for `VersionSpaceClassifier`.

    It is 0 or 1 only for a decided verdict, and a half for an undecided one without votes. On
    numbers, the extreme hypotheses are evenly divided on any value beyond the examples', even in
    an attribute that does not matter. So there the midway hypotheses get half of the say.
    """
    engine = engine_of(space) if isinstance(space, VersionSpace) else None
    has_numbers = engine is not None and engine.grouped is not engine
    for row, (verdict, yes, no) in zip(rows, space.verdicts(rows), strict=True):
        if yes is None or no is None:
            yes, no = verdict != "negative", verdict != "positive"
        share = yes / (yes + no)
        if yes and no and engine and has_numbers and engine.grouped.is_countable:
            midway = engine.grouped.census
            (votes,) = midway.votes([row])
            share = (share + votes / midway.total) / 2
        yield share


def tolerant_space(engine: ConjunctionEngine, allowance: Allowance) -> VersionSpace:
    """Return the space that allows so many mistakes, or so many more than the fewest possible."""
    exact = engine_of(VersionSpace(engine))
    least = VersionSpace(exact).least_errors() if allowance.above_least else 0
    errors = least + allowance.mistakes
    return VersionSpace(exact.tolerating(errors) if errors else exact)
