"""The questions that every version space answers.

`Space` is the public face of all three kinds of space: conjunctions, rule sets and clauses. It
states each question once. A subclass supplies the members, and private methods for the steps that
depend on the kind: reading a user's input, counting votes, and applying a query (`where/tree.py`).
The types of the answers are in `answers.py`.

Most explanations are queries underneath. For example, a simplest member that covers an instance is
the simplest member of the space that is filtered by `covers`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

from pyconcept.core import row_sets
from pyconcept.core.effort import Effort
from pyconcept.core.text import counted
from pyconcept.errors import (
    InputError,
    Interrupted,
    LimitError,
    NoAnswerError,
    check_count,
    option,
)
from pyconcept.spaces.answers import ExplainedVerdict, H, Query, Shown, Verdict
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import QuerySearch, Split, Voters

if TYPE_CHECKING:  # these are imported when they are first needed, to keep start-up short
    from pyconcept.spaces.explanations import Examiner, Explanation
    from pyconcept.spaces.where.parser import OperandReaders
    from pyconcept.spaces.where.tree import Formula

X = TypeVar("X")  # an instance, as the engine holds it

MAX_FRAME_ROWS = 1_000_000  # members that `to_frame` lists unasked


class _AsGiven:
    """The default label of an added example. None can't serve, since it is a missing label."""

    def __repr__(self) -> str:
        return "<as given>"


AS_GIVEN = _AsGiven()


class Space(ABC, Generic[H, X, Shown]):
    """A version space: every hypothesis that fits some examples. It never changes."""

    data: Any  # the examples: a `Dataset` or a `Task`
    _batch = 500  # instances whose votes are asked for at once; raising it takes more memory

    # What each kind of space supplies

    @property
    @abstractmethod
    def members(self) -> Listing[H]:
        """The members, which are found only as far as they are read."""

    @abstractmethod
    def _effort(self) -> Effort:
        """Return the budget for one question."""

    @abstractmethod
    def _voters(self) -> Voters[X]:
        """Return the members, ready to vote. Raises `LimitError` if they can't be counted."""

    @abstractmethod
    def _read_instance(self, given: object) -> X:
        """Return the instance that a user means, or raise `InputError`."""

    @abstractmethod
    def _read_instances(self, given: object) -> Sequence[X]:
        """Return the instances in a user's collection, or raise `InputError`."""

    @abstractmethod
    def _show(self, instance: X) -> Shown:
        """Return an instance as a query gives it."""

    @abstractmethod
    def _best_split(self) -> Split[X]:
        """Return the instance that splits the members most evenly, of all that there are."""

    @abstractmethod
    def _draw(self, n: int, random: Random) -> list[H]:
        """Return `n` members of a space that is not empty, drawn uniformly."""

    @abstractmethod
    def _read_member(self, given: object) -> H:
        """Return the hypothesis that a user means, member or not, or raise `InputError`."""

    @abstractmethod
    def _operand_readers(self) -> OperandReaders:
        """Return the functions that read the names, conditions and so on in a query."""

    @abstractmethod
    def _filtered(self, formula: Formula) -> Self:
        """Return the space of the members that satisfy a formula, as well as any earlier one."""

    @abstractmethod
    def _simplest(self) -> H | None:
        """Return a member with the fewest conditions, or None if the space is empty."""

    @abstractmethod
    def _violations(self, hypothesis: H) -> list[str]:
        """Return each bias statement that a hypothesis breaks, and "where X" for a query's."""

    def _boundaries_of(self, member: H) -> list[str]:
        """Return which of "S" and "G" a member is in."""
        return []

    @abstractmethod
    def _examiner(self, unwanted: Formula | None) -> Examiner | None:
        """Return what finds intruders: the hypotheses that only a subset of the examples lets in.

        If `unwanted` is given, only the hypotheses that satisfy it count. It is None for a kind of
        space in which fewer examples need not let in more hypotheses.
        """

    @abstractmethod
    def _added(self, instance: object, label: object) -> Self:
        """Return the space with one more example, which is as the user gave it."""

    @abstractmethod
    def _retracted(self, position: int) -> Self:
        """Return the space without the example at a position, which is valid and counts from 0."""

    @abstractmethod
    def _intersected(self, other: Self) -> Self:
        """Return the space of the hypotheses that are members of both."""

    @abstractmethod
    def _without(self, other: Self) -> Self:
        """Return the space of the members that are not members of another space."""

    def _frame_row(self, member: H) -> dict[str, object]:
        """Return the cells of a member's row in `to_frame`, by column."""
        return {"member": str(member), "mistakes": len(self.mistakes(member))}

    @abstractmethod
    def __contains__(self, hypothesis: object) -> bool: ...

    @abstractmethod
    def mistakes(self, hypothesis: object, /) -> list[int]:
        """Return the numbers of the examples that a hypothesis gets wrong."""

    # The questions

    def __iter__(self) -> Iterator[H]:
        return iter(self.members)

    def __bool__(self) -> bool:
        return not self.is_empty

    @property
    def is_empty(self) -> bool:
        """Whether no hypothesis fits."""
        return not self.members

    @property
    def converged(self) -> bool:
        """Whether exactly one hypothesis fits."""
        return len(list(islice(self.members.budgeted(), 2))) == 1

    @property
    def notes(self) -> list[str]:
        """Sentences that say what the space leaves out, and how to read its answers."""
        return []

    def count(self) -> int:
        """Return the exact number of members.

        Raises
        ------
        LimitError
            If they can't all be counted.
        """
        return self._voters().total

    def size_text(self) -> str:
        """Return the size in words, such as "6 hypotheses", even if it can't be counted."""
        try:
            return self._size_text(self.count())
        except LimitError:
            return "too many hypotheses to count"

    def _size_text(self, count: int) -> str:
        return counted(count, "hypothesis", "hypotheses")

    @overload
    def classify(self, instance: object, *, why: Literal[True]) -> ExplainedVerdict[H]: ...
    @overload
    def classify(self, instance: object, *, why: bool = False) -> Verdict: ...
    def classify(self, instance: object, *, why: bool = False) -> Verdict:
        """Return the members' verdict on an instance, with their votes.

        Parameters
        ----------
        instance : str, sequence, dict or Example
            Text such as `<sunny, warm>`, a value for each attribute, or a dict by attribute. On
            relations it is an atom such as `Daughter(ann, mary)`, or a list of its arguments.
        why : bool, default False
            Whether to return an `ExplainedVerdict`, which has a simplest member on each side and
            the examples that force a unanimous verdict.

        Raises
        ------
        NoAnswerError
            If the space is empty.
        """
        read = self._read_instance(instance)
        (verdict,) = self._verdicts([read])
        return self._explained(read, verdict) if why else verdict

    def verdicts(self, instances: object, *, why: bool = False) -> Iterator[Verdict]:
        """Return an iterator over the verdict on each of many instances.

        This can be much faster than calling `classify` on each.

        Parameters
        ----------
        instances : iterable, data frame or Dataset
            The instances, each in any form that `classify` takes.
        why : bool, default False
            Whether each is an `ExplainedVerdict`. That takes a few searches for each instance.
        """
        read = self._read_instances(instances)
        verdicts = self._verdicts(read)
        return map(self._explained, read, verdicts) if why else verdicts

    def next_query(self, candidates: object = None) -> Query[Shown]:
        """Return the instance that splits the members most evenly.

        Parameters
        ----------
        candidates : iterable, data frame or Dataset, optional
            The instances to choose from. By default, any instance may be chosen.

        Raises
        ------
        NoAnswerError
            If fewer than two hypotheses fit.
        """
        self._need_rivals()
        has_row = candidates is not None
        try:
            if candidates is None:
                return self._query(self._best_split(), has_row)
            search = QuerySearch(self._voters(), self._effort(), self._batch)
            return self._query(search.among(self._read_instances(candidates)), has_row)
        except Interrupted as stop:
            best = self._query(stop.best, has_row) if isinstance(stop.best, Split) else None
            raise Interrupted(best) from None

    def sample(self, n: int, seed: int | None = 0) -> list[H]:
        """Return members that are drawn uniformly and independently, so one can repeat.

        Parameters
        ----------
        n : int
            How many to draw.
        seed : int or None, default 0
            The same seed gives the same sample. None gives a new one each time.
        """
        check_count("the size of a sample", "missing" if n is None else n)
        self._need_members()
        return self._draw(n, Random(seed))

    def to_frame(self, limit: int | None = None) -> Any:
        """Return a pandas data frame with a row for each member.

        Parameters
        ----------
        limit : int, optional
            The most members to list. Without it, a space of over a million is refused.
        """
        import pandas as pd

        check_count("limit", limit)
        if limit is None and self.count() > MAX_FRAME_ROWS:
            cause = f"the space has more than {MAX_FRAME_ROWS:,} members"
            raise LimitError(cause, "Give a limit, or narrow the space with where().")
        return pd.DataFrame(map(self._frame_row, islice(self.members, limit or None)))

    # Related spaces

    def where(self, query: str) -> Self:
        """Return the space of the members that satisfy a query.

        Parameters
        ----------
        query : str
            Tests that are joined by AND, OR, NOT and brackets. The tests are `uses ATTRIBUTE`,
            `has CONDITION`, `covers INSTANCE`, `size <= N`, `mistakes <= N`, `generalizes H` and
            `specializes H`. In place of `<=` there may be `<`, `=`, `>=` or `>`.

        Raises
        ------
        InputError
            If the query can't be read, or names something that the data does not have.

        Examples
        --------
        >>> import pyconcept as pc
        >>> space = pc.version_space(pc.parse("+ <sunny, warm>\\n- <rainy, cold>"))
        >>> space.where("size = 1 AND NOT has A1 = sunny").members
        [<?, warm>]
        """
        from pyconcept.spaces.where.parser import parse_query

        return self._filtered(parse_query(query, self._operand_readers()))

    def add(self, instance: object, label: object = AS_GIVEN) -> Self:
        """Return the space with one more example.

        Parameters
        ----------
        instance : str, sequence, dict or Example
            The example, in any form that `classify` takes. It may hold its own label: a sign, as
            in `- <rainy, cold>`, or a value for the target.
        label : bool or class, optional
            True for positive, False for negative, or one of the classes. By default it is the
            instance's own label or, if that has none, True.
        """
        return self._added(instance, label)

    def retract(self, number: int) -> Self:
        """Return the space without one of its examples.

        Parameters
        ----------
        number : int
            The example's number, from 1.
        """
        check_count("the example's number", "missing" if number is None else number, 1)
        if number > len(self.data):
            raise InputError(f"there is no example {number}", f"There are {len(self.data)}.")
        return self._retracted(int(number) - 1)

    def __and__(self, other: Self) -> Self:
        return self._intersected(other) if type(other) is type(self) else NotImplemented

    def __sub__(self, other: Self) -> Self:
        return self._without(other) if type(other) is type(self) else NotImplemented

    # Explanations

    def explain(self, hypothesis: object) -> Explanation:
        """Return whether a hypothesis is a member, and what rules it out.

        Parameters
        ----------
        hypothesis : member, str or dict
            Anything that `in` takes, such as the text `<sunny, ?>` or a rule.
        """
        from pyconcept.spaces.explanations import Explanation

        read = self._read_member(hypothesis)
        if read in self:
            return Explanation(True, self.mistakes(read), [], self._boundaries_of(read))
        return Explanation(False, self.mistakes(read), self._violations(read), [])

    def simplest(self) -> H:
        """Return a member with the fewest conditions.

        Raises
        ------
        NoAnswerError
            If the space is empty.
        """
        if (member := self._simplest()) is None:
            raise _empty_space()
        return member

    def teaching_set(self) -> list[int]:
        """Return the numbers of a smallest subset of the examples that leaves the same members.

        The hypothesis space stays as it is, with the values and thresholds of all the examples.

        Raises
        ------
        LimitError
            If no subset can be proved the smallest within the budget.
        """
        from pyconcept.spaces.explanations import smallest_subset

        return _numbers(smallest_subset(self._needed_examiner("teaching set")))

    def redundant(self) -> list[int]:
        """Return the number of each example whose removal alone leaves the same members.

        Removing two of them may change the members, as when one example repeats another.
        """
        from pyconcept.spaces.explanations import needed_examples

        everyone = (1 << len(self.data)) - 1
        examiner = self._needed_examiner("redundant examples")
        return _numbers(everyone ^ needed_examples(examiner))

    def _needed_examiner(self, what: str) -> Examiner:
        """Return the examiner, or raise `NoAnswerError` to say that the space has no `what`."""
        if (examiner := self._examiner(None)) is None:
            raise NoAnswerError(
                f"this space has no {what}, because its members with fewer examples need not "
                "include its members with more",
                "Ask a space of single rules, with one allowance of mistakes.",
            )
        return examiner

    def _explained(self, instance: X, verdict: Verdict) -> ExplainedVerdict[H]:
        """Return a verdict with its reasons."""
        from pyconcept.spaces.where.tree import Covers, Not

        covers = Covers(instance)  # type: ignore[arg-type]
        explained: ExplainedVerdict[H] = ExplainedVerdict(*verdict)
        explained._unexplained = verdict
        explained.member_for = explained.member_against = explained.forced_by = None
        if verdict.verdict != "negative":
            explained.member_for = self._filtered(covers)._simplest()
        if verdict.verdict != "positive":
            explained.member_against = self._filtered(Not(covers))._simplest()
        dissent = Not(covers) if verdict.verdict == "positive" else covers
        if verdict.verdict != "undecided":
            try:
                explained.forced_by = self._forcing_examples(dissent)
            except LimitError:
                explained.complete = False
        return explained

    def _forcing_examples(self, dissent: Formula) -> list[int] | None:
        """Return a minimal set of examples that rules out every hypothesis that would dissent."""
        from pyconcept.spaces.explanations import minimal_subset

        examiner = self._examiner(dissent)
        return None if examiner is None else _numbers(minimal_subset(examiner))

    # Steps that the questions share

    def _verdicts(self, instances: Sequence[X]) -> Iterator[Verdict]:
        """Return an iterator over the verdict on each instance."""
        return self._counted_verdicts(self._voters(), instances)

    def _counted_verdicts(self, voters: Voters[X], instances: Sequence[X]) -> Iterator[Verdict]:
        """Yield verdicts with their votes. An instance that repeats is voted on only once."""
        known: dict[X, int] = {}
        for start in range(0, len(instances), self._batch):
            batch = instances[start : start + self._batch]
            new = [instance for instance in dict.fromkeys(batch) if instance not in known]
            tally = iter(voters.votes(new) if new else ())
            for instance in batch:
                if instance not in known:
                    known[instance] = next(tally)
                yield Verdict.of(known[instance], voters.total - known[instance])

    def _query(self, split: Split[X], has_row: bool) -> Query[Shown]:
        """Return a split as users see it. `has_row` says that it came from given candidates."""
        instance, votes_for, votes_against, optimal, position = split
        row = position if has_row else None
        return Query(self._show(instance), votes_for, votes_against, optimal, row)

    def _need_members(self) -> None:
        """Raise `NoAnswerError` if the space is empty."""
        if self.is_empty:
            raise _empty_space()

    def _need_rivals(self) -> None:
        """Raise `NoAnswerError` unless there are at least two members."""
        self._need_members()
        if self._voters().total == 1:
            cause = "one hypothesis is left, so there is nothing to ask"
            raise NoAnswerError(cause, "That hypothesis is both S and G.")


def _empty_space() -> NoAnswerError:
    suggestion = f"Allow mistakes with {option('errors', 'min')}, or loosen any query."
    return NoAnswerError("the version space is empty", suggestion)


def _numbers(examples: int) -> list[int]:
    """Return the numbers, from 1, of the examples in a row set."""
    return [row + 1 for row in row_sets.members(examples)]
