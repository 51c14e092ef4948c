"""Active learning: the search for the instance that splits a version space most evenly.

Whichever label such an instance has, it removes about half of the members. Every kind of space uses
this one search, which needs nothing but the members' votes. Among given candidates it simply tries
each. Among all the instances of a table it first climbs a hill, changing one attribute at a time,
and then searches exhaustively for as long as its budget lasts.

Here a *query* is an instance to ask the user about. It has nothing to do with `--where`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import prod
from random import Random
from typing import Generic, NamedTuple, Protocol, TypeVar

from pyconcept.core import row_sets
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.text import Value
from pyconcept.errors import NoAnswerError
from pyconcept.tables.table import TableRow

H = TypeVar("H")  # a member
X = TypeVar("X")  # an instance
Asked = TypeVar("Asked", contravariant=True)  # the same, in a protocol

# The default budget for finding an instance, in steps. Raising it proves more queries optimal.
QUERY_STEPS = 30_000_000


class Voters(Protocol[Asked]):
    """All the members of a space, in a form that can count their votes."""

    total: int

    def votes(self, instances: Sequence[Asked]) -> Iterable[int]:
        """Return how many members cover each instance."""


class Listed(Generic[H, X]):
    """Members that are held in a list, and vote one by one.

    `coverage(instances)` gives, for each member, the set of the instances that it covers.
    """

    def __init__(
        self, members: Sequence[H], coverage: Callable[[Sequence[X]], Iterable[int]]
    ) -> None:
        self.members = members
        self.total = len(members)
        self._coverage = coverage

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


class Split(NamedTuple, Generic[X]):
    """An instance, and how it divides the members."""

    instance: X
    votes_for: int
    votes_against: int
    optimal: bool  # whether it is proved that no other instance divides them more evenly
    position: int  # among the instances that were tried, from 0


class QueryDomain(NamedTuple):
    """The values that the search may give to one attribute.

    A scale that is too long to try whole has only a grid in `values`. Then `shifted(value, n)`
    gives the values n positions from a value on either side, and `width` is the number of
    positions.
    """

    values: Sequence[Value | None]
    shifted: Callable[[Value, int], Iterable[Value]] | None = None
    width: int = 0


class QuerySearch(Generic[X]):
    """Keeps the most even split among the instances that it has tried.

    The votes of `batch` instances are asked for at once, and each instance costs `cost` steps.
    """

    def __init__(self, voters: Voters[X], effort: Effort, batch: int, cost: int = 0) -> None:
        self._voters = voters
        self._effort = effort
        self._batch = batch
        self._cost = cost
        self._best: Split[X] | None = None

    def among(self, candidates: Iterable[X], *, are_all: bool = True) -> Split[X]:
        """Return the first candidate that splits best. `are_all` says that no others exist."""
        with keeping(lambda: self._best):
            self._try(candidates)
            return self._result(is_exhausted=are_all)
        return self._result(is_exhausted=False)

    def anywhere(
        self: QuerySearch[TableRow],
        domains: Sequence[QueryDomain],
        starts: Iterable[TableRow] = (),
        most_votes: Callable[[TableRow], int] | None = None,
    ) -> Split[TableRow]:
        """Return the best split among the rows that have a value from each domain.

        The climb begins at the best of `starts` and the row of each domain's first value.
        `most_votes(prefix)` is an upper bound on the votes of the rows that begin with some
        values. Without it nothing can be pruned, so only a search that can end is begun.
        """
        with keeping(lambda: self._best):
            self._try([tuple(domain.values[0] for domain in domains), *starts])
            while self._try(self._neighbours(domains)):
                pass
            cost = prod(len(domain.values) for domain in domains) * self._cost
            if most_votes or cost <= QUERY_STEPS:
                self._try(self._promising(domains, most_votes))
                return self._result(is_exhausted=not any(domain.shifted for domain in domains))
        return self._result(is_exhausted=False)

    @property
    def _smaller_side(self) -> int:
        """The fewest members that the best instance so far is sure to remove."""
        return -1 if self._best is None else min(self._best.votes_for, self._best.votes_against)

    @property
    def _halves(self) -> bool:
        """Whether the best instance so far splits the members in half, which nothing can beat."""
        return self._smaller_side == self._voters.total // 2

    def _result(self, *, is_exhausted: bool) -> Split[X]:
        """Return the best split. It is optimal if every instance was tried, or if it halves."""
        if self._best is None:
            raise NoAnswerError("there are no candidate rows", "Give at least one.")
        return self._best._replace(optimal=is_exhausted or self._halves)

    def _try(self, instances: Iterable[X]) -> bool:
        """Try instances until one halves the space, and return whether any was an improvement."""
        total = self._voters.total
        before = self._smaller_side
        numbered = enumerate(instances)
        while not self._halves and (batch := list(islice(numbered, self._batch))):
            tally = self._voters.votes([instance for _, instance in batch])
            for (position, instance), votes in zip(batch, tally, strict=True):
                if min(votes, total - votes) > self._smaller_side:
                    self._best = Split(instance, votes, total - votes, False, position)
                if self._halves:
                    break
                self._effort.spend(self._cost)
        return self._smaller_side > before

    def _neighbours(
        self: QuerySearch[TableRow], domains: Sequence[QueryDomain]
    ) -> Iterator[TableRow]:
        """Yield the rows that differ in one value from the best row, as that is at the time."""

        def changed(column: int, values: Iterable[Value | None]) -> Iterator[TableRow]:
            for value in values:
                row = current()
                if value != row[column]:
                    yield (*row[:column], value, *row[column + 1 :])

        def current() -> TableRow:
            assert self._best is not None
            return self._best.instance

        for column, (values, shifted, width) in enumerate(domains):
            yield from changed(column, values)
            # On a long scale, it also tries jumps from the best value that get shorter each time.
            distance = width // 2
            while shifted and distance and (value := current()[column]) is not None:
                yield from changed(column, shifted(value, distance))
                distance = distance * 2 // 3

    def _promising(
        self, domains: Sequence[QueryDomain], most_votes: Callable[[TableRow], int] | None
    ) -> Iterator[TableRow]:
        """Yield every row, depth first, except those with too few votes to beat the best one."""
        prefixes: list[TableRow] = [()]
        while prefixes:
            prefix = prefixes.pop()
            if len(prefix) == len(domains):
                yield prefix
                continue
            values = domains[len(prefix)].values
            if most_votes and len(values) > 1:
                self._effort.spend(self._cost)
                if most_votes(prefix) <= self._smaller_side:
                    continue
            prefixes += [(*prefix, value) for value in reversed(values)]
