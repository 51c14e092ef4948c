"""The questions that every version space answers, and the types of their answers.

`Space` is the public face of all three kinds of space: conjunctions, rule sets and clauses. It
states each question once. A subclass supplies the members, and the private methods that read a
user's instances and count the members' votes.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Generic, Literal, NamedTuple, TypeVar

from pyconcept.core import row_sets
from pyconcept.core.effort import Effort
from pyconcept.core.text import Json, Value, counted
from pyconcept.errors import Interrupted, LimitError, NoAnswerError, check_count, option
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.queries import QuerySearch, Split, Voters
from pyconcept.tables.table import show_row

H = TypeVar("H")  # a member
X = TypeVar("X")  # an instance, as the engine holds it
C = TypeVar("C")  # a condition
Shown = TypeVar("Shown", bound=dict[str, Value | None] | str)  # an instance, as a user sees it


class Verdict(NamedTuple):
    """What the members of a version space say about one instance.

    It is true if the verdict is positive and false if it is negative. Testing the truth of an
    undecided one raises `NoAnswerError`. It also compares equal to its word, such as "positive".

    Attributes
    ----------
    verdict : str
        "positive" if every member covers the instance, "negative" if none does, and otherwise
        "undecided".
    votes_for, votes_against : int or None
        How many members cover it, and how many do not. They are None if the members could not be
        counted. The verdict is exact even then.
    """

    verdict: Literal["positive", "negative", "undecided"]
    votes_for: int | None
    votes_against: int | None

    @staticmethod
    def of(votes_for: int, votes_against: int) -> Verdict:
        """Return the verdict that some votes give. With no votes at all, raise `NoAnswerError`.

        Parameters
        ----------
        votes_for, votes_against : int
            How many members cover the instance, and how many do not.
        """
        if not votes_for and not votes_against:
            raise NoAnswerError(
                "the version space is empty, so it can't classify",
                f"Allow mistakes with {option('errors', 'min')}, and several rules with "
                f"{option('terms', placeholder='K')}.",
            )
        if votes_for and votes_against:
            return Verdict("undecided", votes_for, votes_against)
        return Verdict("positive" if votes_for else "negative", votes_for, votes_against)

    def __bool__(self) -> bool:
        if self.verdict == "undecided":
            raise NoAnswerError(
                "the verdict is undecided, so it is neither true nor false",
                'Compare its .verdict with "positive", "negative" or "undecided".',
            )
        return self.verdict == "positive"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return self.verdict == other
        return bool(self) == other if isinstance(other, bool) else tuple(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        votes = f" ({self.votes_for} for, {self.votes_against} against)"
        return self.verdict + ("" if self.votes_for is None else votes)

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys `verdict`, `for` and `against`."""
        return {"verdict": self.verdict, "for": self.votes_for, "against": self.votes_against}


class Query(NamedTuple, Generic[Shown]):
    """The instance whose label is most worth asking for.

    Attributes
    ----------
    instance : dict or str
        A value for each attribute or, on relations, an atom.
    votes_for, votes_against : int
        How many members cover it, and how many do not.
    optimal : bool
        Whether it is proved that no instance of known values splits the members more evenly.
    row : int or None
        Its position, from 0, if it was chosen among candidates.
    """

    instance: Shown
    votes_for: int
    votes_against: int
    optimal: bool
    row: int | None = None

    def __repr__(self) -> str:
        return f"{instance_text(self.instance)}  {self.votes_for} for, {self.votes_against} against"

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys that the command prints. Its `row` counts from 1."""
        votes = {"for": self.votes_for, "against": self.votes_against}
        row = {} if self.row is None else {"row": self.row + 1}
        return {"instance": self.instance, **votes, "optimal": self.optimal, **row}


def instance_text(instance: dict[str, Value | None] | str) -> str:
    """Return a query's instance as the language writes it."""
    return instance if isinstance(instance, str) else show_row(instance.values())


class Usage(NamedTuple, Generic[C]):
    """The conditions of the language, by how many members state them.

    Under `allow sets`, `A != v` stands for every set that leaves out v.

    Attributes
    ----------
    always, sometimes, never : Listing
        The conditions that all the members state, that only some do, and that none does.
    """

    always: Listing[C]
    sometimes: Listing[C]
    never: Listing[C]


class Space(ABC, Generic[H, X, Shown]):
    """A version space: every hypothesis that fits some examples. It never changes."""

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
            return counted(self.count(), "hypothesis", "hypotheses")
        except LimitError:
            return "too many hypotheses to count"

    def classify(self, instance: object) -> Verdict:
        """Return the members' verdict on an instance, with their votes.

        Parameters
        ----------
        instance : str, sequence, dict or Example
            Text such as `<sunny, warm>`, a value for each attribute, or a dict by attribute. On
            relations it is an atom such as `Daughter(ann, mary)`, or a list of its arguments.

        Raises
        ------
        NoAnswerError
            If the space is empty.
        """
        (verdict,) = self._verdicts([self._read_instance(instance)])
        return verdict

    def verdicts(self, instances: object) -> Iterator[Verdict]:
        """Return an iterator over the verdict on each of many instances.

        This can be much faster than calling `classify` on each.

        Parameters
        ----------
        instances : iterable, data frame or Dataset
            The instances, each in any form that `classify` takes.
        """
        return self._verdicts(self._read_instances(instances))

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
        instance, votes_for, votes_against, optimal, position = split
        row = position if has_row else None
        return Query(self._show(instance), votes_for, votes_against, optimal, row)

    def _need_members(self) -> None:
        if self.is_empty:
            suggestion = f"Allow mistakes with {option('errors', 'min')}."
            raise NoAnswerError("the version space is empty", suggestion)

    def _need_rivals(self) -> None:
        self._need_members()
        if self._voters().total == 1:
            cause = "one hypothesis is left, so there is nothing to ask"
            raise NoAnswerError(cause, "That hypothesis is both S and G.")


class Listed(Generic[H, X]):
    """Members that are held in a list, and vote one by one.

    `coverage(instances)` gives, for each member, the set of the instances that it covers.
    """

    def __init__(
        self, members: Sequence[H], coverage: Callable[[Sequence[X]], Iterable[int]]
    ) -> None:
        self.members, self.total, self._coverage = members, len(members), coverage

    def votes(self, instances: Sequence[X]) -> Iterable[int]:
        """Return how many members cover each instance."""
        tally = [0] * len(instances)
        for covered, times in Counter(self._coverage(instances)).items():
            for position in row_sets.members(covered):
                tally[position] += times
        return tally

    def draw(self, random: Random) -> H:
        """Return one member, drawn uniformly."""
        return random.choice(self.members)
