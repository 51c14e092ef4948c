"""The negatives of a closed or partial world, which are counted and never held."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, filterfalse, product
from math import prod
from typing import overload

from pyconcept.errors import InputError
from pyconcept.logic.clause import Row

MAX_LISTED = 2_000_000  # tuples, for work that has no way but to list them


@dataclass(frozen=True, repr=False)
class Unlisted(Sequence[Row]):
    """The `stated` negatives, then each tuple over the `columns` that is not `labelled`."""

    columns: Sequence[Sequence[str]]
    labelled: Sequence[Row]
    stated: Sequence[Row] = ()

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{value: place for place, value in enumerate(column)} for column in self.columns]

    def _spans(self, row: Row) -> bool:
        return all(map(dict.__contains__, self._places, row))

    @cached_property
    def holes(self) -> dict[Row, None]:
        """The tuples over the columns that are left out."""
        return dict.fromkeys(filter(self._spans, self.labelled))

    @property
    def size(self) -> int:
        """How many there are besides the stated ones."""
        return prod(map(len, self.columns)) - len(self.holes)

    def about(self, subjects: Iterable[str]) -> Unlisted:
        """Those whose first argument is one of some constants."""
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
        return row in self._stated or (self._spans(row) and row not in self.holes)

    def __iter__(self) -> Iterator[Row]:
        if self.size > MAX_LISTED:
            raise InputError(
                f"this needs every negative listed: there are {len(self):,}, "
                f"and the limit is {MAX_LISTED:,}",
                "List some negative examples and use --world open, or declare narrower types.",
            )
        return chain(self.stated, filterfalse(self.holes.__contains__, product(*self.columns)))

    @cached_property
    def _before_holes(self) -> list[int]:
        """For each hole in order, the number of negatives over the columns that come before it."""
        return [rank - earlier for earlier, rank in enumerate(self._hole_ranks)]

    @cached_property
    def _hole_ranks(self) -> list[int]:
        return sorted(map(self._rank, self.holes))

    def _rank(self, row: Row) -> int:
        """A tuple's place among all those over the columns."""
        rank = 0
        for places, value in zip(self._places, row, strict=True):
            rank = rank * len(places) + places[value]
        return rank

    def position(self, row: Row) -> int:
        """The index of a negative that is not a stated one."""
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
        rank += bisect_right(self._before_holes, rank)
        values = []
        for column in reversed(self.columns):
            rank, place = divmod(rank, len(column))
            values.append(column[place])
        return tuple(reversed(values))

    def __repr__(self) -> str:
        return f"<{len(self):,} negatives>"
