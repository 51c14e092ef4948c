"""What every version space answers, whether its members are conjunctions or clauses."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from random import Random
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from pyconcept.core import row_sets as bits
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.text import Json, Value, counted
from pyconcept.errors import InputError, LimitError, NoAnswerError, check_count
from pyconcept.spaces.listing import Listing
from pyconcept.tables.table import show_row

H = TypeVar("H")  # a member
X = TypeVar("X")  # an instance
C = TypeVar("C")  # a condition
Shown = TypeVar("Shown", bound=dict[str, Value | None] | str)  # a query's row, or its atom
Member = TypeVar("Member", covariant=True)
Instance = TypeVar("Instance", contravariant=True)


class Verdict(NamedTuple):
    """The votes are None when the members could not be counted. The verdict is exact even then."""

    verdict: Literal["positive", "negative", "undecided"]
    votes_for: int | None
    votes_against: int | None

    @staticmethod
    def of(votes_for: int, votes_against: int) -> Verdict:
        if not votes_for and not votes_against:
            raise NoAnswerError(
                "the version space is empty, so it can't classify",
                "Allow mistakes with --errors min, and several rules with --terms K.",
            )
        if votes_for and votes_against:
            return Verdict("undecided", votes_for, votes_against)
        return Verdict("positive" if votes_for else "negative", votes_for, votes_against)

    def __repr__(self) -> str:
        votes = f" ({self.votes_for} for, {self.votes_against} against)"
        return self.verdict + ("" if self.votes_for is None else votes)

    def to_json(self) -> dict[str, Json]:
        return {"verdict": self.verdict, "for": self.votes_for, "against": self.votes_against}


class Query(NamedTuple, Generic[Shown]):
    """`optimal` says that no instance of known values splits the members more evenly."""

    instance: Shown
    votes_for: int
    votes_against: int
    optimal: bool
    row: int | None = None  # among candidates: its position, from 0

    def __repr__(self) -> str:
        return f"{instance_text(self.instance)}  {self.votes_for} for, {self.votes_against} against"

    def to_json(self) -> dict[str, Json]:
        votes = {"for": self.votes_for, "against": self.votes_against}
        row = {} if self.row is None else {"row": self.row + 1}
        return {"instance": self.instance, **votes, "optimal": self.optimal, **row}


def instance_text(instance: dict[str, Value | None] | str) -> str:
    return instance if isinstance(instance, str) else show_row(instance.values())


class Usage(NamedTuple, Generic[C]):
    """Conditions as members state them. Under `allow sets`, `A != v` says that a set drops v."""

    always: Listing[C]
    sometimes: Listing[C]
    never: Listing[C]


class Voters(Protocol[Instance]):
    """All the members, in a form that can be counted."""

    total: int

    def votes(self, instances: Sequence[Instance]) -> Iterable[int]:
        """How many members cover each instance."""


class Census(Voters[Instance], Protocol[Member, Instance]):
    """Members that can be drawn, too."""

    def draw(self, random: Random) -> Member:
        """One member, drawn uniformly."""


class Space(ABC, Generic[H, X, Shown]):
    """A version space in any language. It never changes. Examples are numbered from 1."""

    time_limit: float | Effort | None
    _batch = 500  # instances whose votes are asked for at once

    def effort(self) -> Effort:
        """The allowance for one question."""
        return self.time_limit if isinstance(self.time_limit, Effort) else Effort(self.time_limit)

    @property
    @abstractmethod
    def census(self) -> Voters[X]:
        """The members, ready to count. Raises `LimitError` when they are too many."""

    @property
    @abstractmethod
    def members(self) -> Listing[H]: ...

    @abstractmethod
    def row(self, instance: object) -> X:
        """An instance, from its text or its values."""

    @abstractmethod
    def shown(self, instance: X) -> Shown:
        """An instance as a query gives it."""

    def __iter__(self) -> Iterator[H]:
        return iter(self.members)

    @property
    def is_empty(self) -> bool:
        return not self.members

    def __bool__(self) -> bool:
        return not self.is_empty

    @property
    def converged(self) -> bool:
        """Whether exactly one member is left."""
        return len(list(islice(self.members.budgeted(), 2))) == 1

    def size_text(self) -> str:
        try:
            return counted(self.count(), "hypothesis", "hypotheses")
        except LimitError:
            return "too many hypotheses to count"

    def count(self) -> int:
        """The exact number of members. Raises `LimitError` when they can't all be counted."""
        return self.census.total

    def classify(self, instance: object) -> Verdict:
        """The members' verdict and votes. An empty space raises `NoAnswerError`."""
        (votes,) = self.census.votes([self.row(instance)])
        return Verdict.of(votes, self.census.total - votes)

    def verdicts(self, instances: Sequence[object]) -> Iterator[Verdict]:
        """`classify` for each of some instances, which may be much faster than one at a time."""
        return map(cache(self.classify), map(self.row, instances))

    def _need_members(self) -> None:
        if self.is_empty:
            mend = "Allow mistakes with --errors min; `pyconcept space` says more."
            raise NoAnswerError("the version space is empty", mend)

    def _need_rivals(self) -> None:
        self._need_members()
        if self.census.total == 1:
            raise NoAnswerError(
                "one hypothesis is left, so there is nothing to ask", "See `space`."
            )

    def _most_even(self, candidates: Iterable[X], *, whole: bool = True) -> Query[Shown]:
        """The first candidate that splits the members best. `whole`: there are no others."""
        effort, total, numbered = self.effort(), self.census.total, enumerate(candidates)
        best: list[Query[Shown]] = []
        with keeping(lambda: best[-1] if best else None):
            while batch := list(islice(numbered, self._batch)):
                tally = self.census.votes([instance for _, instance in batch])
                for (number, instance), votes in zip(batch, tally, strict=True):
                    effort.check()
                    if not best or min(votes, total - votes) > min(best[-1][1:3]):
                        best.append(
                            Query(self.shown(instance), votes, total - votes, False, number)
                        )
                    if min(votes, total - votes) == total // 2:
                        return best[-1]._replace(optimal=True)
            if not best:
                raise NoAnswerError("there are no candidate rows", "Give at least one.")
            return best[-1]._replace(optimal=whole)
        return best[-1]


class SingleRuleSpace(Space[H, X, Shown]):
    """A version space whose members are one conjunction or one clause."""

    @abstractmethod
    def hypothesis_count(self) -> int:
        """The size of the whole hypothesis space."""

    def pac_bound(self, epsilon: float = 0.1, delta: float = 0.05) -> int:
        """Enough random examples that, but for a chance `delta`, no fitting hypothesis errs by
        more than `epsilon`."""
        if not (0 < epsilon < 1 and 0 < delta < 1):
            raise InputError("epsilon and delta are probabilities", "Give each between 0 and 1.")
        return math.ceil((math.log(self.hypothesis_count() or 1) - math.log(delta)) / epsilon)

    @property
    @abstractmethod
    def census(self) -> Census[H, X]: ...

    def sample(self, n: int, seed: int | None = 0) -> list[H]:
        """`n` members, each drawn uniformly and independently."""
        check_count("the size of a sample", n)
        self._need_members()
        random, effort, drawn = Random(seed), self.effort(), []
        for _ in range(n):
            effort.check()
            drawn.append(self.census.draw(random))
        return drawn


class Listed(Generic[H, X]):
    """A census that holds the members one by one.

    `coverage` gives, for some instances, the set of them that each member covers.
    """

    def __init__(
        self, members: Sequence[H], coverage: Callable[[Sequence[X]], Iterable[int]]
    ) -> None:
        self.members, self.total, self._coverage = members, len(members), coverage

    def votes(self, instances: Sequence[X]) -> Iterable[int]:
        tally = [0] * len(instances)
        for covered, times in Counter(self._coverage(instances)).items():
            for k in bits.members(covered):
                tally[k] += times
        return tally

    def draw(self, random: Random) -> H:
        return random.choice(self.members)
