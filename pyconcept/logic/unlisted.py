"""The negative examples of a closed or partial world that is too large to list.

In such a world nearly every tuple of the right types is negative: among 5,000 people there are 25
million pairs. `Unlisted` acts as the sequence of those tuples, but stores only the constants of
each argument and the few tuples that are left out. `evaluate/world_counter.py` counts how many of
them a rule derives.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, filterfalse, product
from math import prod
from typing import overload

from pyconcept.errors import InputError, option
from pyconcept.logic.clause import Row

MAX_LISTED = 2_000_000  # tuples, for work that has no way but to list them


@dataclass(frozen=True, repr=False)
class Unlisted(Sequence[Row]):
    """The negatives that the data states, followed by those that the world implies.

    The implied ones are the product of the columns, in order, without the labelled tuples. A
    tuple's position in that whole product is called its rank.

    It is a read-only sequence of tuples, which `Task.negatives` holds in a large world. Iterating
    over more than 2,000,000 is refused, but `len`, `in` and indexing always work.
    """

    columns: Sequence[Sequence[str]]  # the constants that each argument of the target can take
    labelled: Sequence[Row]  # the positives, the known facts and the stated negatives
    stated: Sequence[Row] = ()

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{value: place for place, value in enumerate(column)} for column in self.columns]

    def _is_in_product(self, row: Row) -> bool:
        return all(map(dict.__contains__, self._places, row))

    @cached_property
    def holes(self) -> dict[Row, None]:
        """The tuples of the product that are not implied negatives, as an ordered set."""
        return dict.fromkeys(filter(self._is_in_product, self.labelled))

    @property
    def size(self) -> int:
        """The number of implied negatives."""
        return prod(map(len, self.columns)) - len(self.holes)

    def about(self, subjects: Iterable[str]) -> Unlisted:
        """Return the negatives whose first argument is one of some constants.

        Parameters
        ----------
        subjects : iterable of str
            The constants.
        """
        wanted = set(subjects)
        first = [value for value in self.columns[0] if value in wanted]
        stated = [row for row in self.stated if row[0] in wanted]
        return replace(self, columns=[first, *self.columns[1:]], stated=stated)

    def __len__(self) -> int:
        return len(self.stated) + self.size

    @cached_property
    def _stated(self) -> frozenset[Row]:
        return frozenset(self.stated)

    def __contains__(self, row: object) -> bool:
        if not isinstance(row, tuple) or len(row) != len(self.columns):
            return False
        return row in self._stated or (self._is_in_product(row) and row not in self.holes)

    def __iter__(self) -> Iterator[Row]:
        if self.size > MAX_LISTED:
            raise InputError(
                f"this needs every negative listed: there are {len(self):,}, "
                f"and the limit is {MAX_LISTED:,}",
                smaller_world_advice(),
            )
        return chain(self.stated, filterfalse(self.holes.__contains__, product(*self.columns)))

    @cached_property
    def _before_holes(self) -> list[int]:
        """For each hole in order, the number of implied negatives that come before it."""
        return [rank - earlier for earlier, rank in enumerate(self._hole_ranks)]

    @cached_property
    def _hole_ranks(self) -> list[int]:
        return sorted(map(self._rank, self.holes))

    def _rank(self, row: Row) -> int:
        """Return a tuple's position in the product, by reading it as a mixed-radix number."""
        rank = 0
        for places, value in zip(self._places, row, strict=True):
            rank = rank * len(places) + places[value]
        return rank

    def position(self, row: Row) -> int:
        """Return the index of an implied negative in this sequence.

        Parameters
        ----------
        row : tuple of str
            The negative.
        """
        rank = self._rank(row)
        return len(self.stated) + rank - bisect_right(self._hole_ranks, rank)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        rank = range(len(self))[index] - len(self.stated)
        if rank < 0:
            return self.stated[rank]
        rank += bisect_right(self._before_holes, rank)  # skip the holes that come before it
        values = []
        for column in reversed(self.columns):
            rank, place = divmod(rank, len(column))
            values.append(column[place])
        return tuple(reversed(values))

    def __repr__(self) -> str:
        return f"<{len(self):,} negatives>"


def smaller_world_advice() -> str:
    """Return the suggestion for an error about a world with too many negatives."""
    open_world = option("world", "open")
    return f"List some negative examples and use {open_world}, or declare narrower types."
