"""Lists that are computed only as far as they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar, overload

from pyconcept.core.effort import keeping
from pyconcept.core.text import html_table
from pyconcept.errors import check_count

T = TypeVar("T")
U = TypeVar("U")

_SORTED = 64  # a list this short comes in a tidy order; a longer one as clingo finds it
_SORTED_HEAD = 2000
_SHOWN = 10


class Prefix(NamedTuple, Generic[T]):
    """The start of a list, and whether it is the whole."""

    items: list[T]
    complete: bool


class Listing(Generic[T]):
    """A list that is computed as far as it is read. `len` reads all of it."""

    def __init__(
        self, source: Callable[[bool], Iterator[T]], key: Callable[[T], Any] | None = None
    ) -> None:
        self._source, self._key = source, key  # the source is told whether to keep to a budget
        self._all: list[T] | None = None

    @staticmethod
    def of(items: Sequence[U]) -> Listing[U]:
        return Listing(lambda _: iter(items))

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._parts())

    def _parts(self) -> Iterator[Sequence[T] | Iterator[T]]:
        if self._all is None:
            rest = self._source(False)
            if len(start := list(islice(rest, _SORTED + 1))) > _SORTED:
                yield from (start, rest)
                return
            self._all = sorted(start, key=self._key) if self._key else start
        yield self._all

    def __len__(self) -> int:
        if self._all is None:
            self._all = list(iter(self))
        return len(self._all)

    def budgeted(self) -> Iterator[T]:
        """The items as they are found, within the default effort."""
        return self._source(True)

    def __bool__(self) -> bool:
        return any(True for _ in self.budgeted())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        return list(islice(self, index + 1 if isinstance(index, int) and index >= 0 else None))[
            index
        ]

    def head(self, limit: int = 0) -> Prefix[T]:
        """The first `limit` (0: all), or as many as were found before the effort ran out."""
        return self.converted(limit, lambda item: item)

    def converted(self, limit: int, shown: Callable[[T], U]) -> Prefix[U]:
        """`head`, with each item converted as it comes, so that a time limit covers that too."""
        check_count("limit", limit)
        found: list[tuple[T, U]] = []
        complete = False

        def so_far() -> Prefix[U]:
            kept, key = found[: limit or None], self._key
            if key and len(kept) <= _SORTED_HEAD:
                kept.sort(key=lambda pair: key(pair[0]))
            return Prefix([pair[1] for pair in kept], complete)

        with keeping(so_far):
            for item in islice(self._source(bool(limit)), limit + 1 if limit else None):
                found.append((item, shown(item)))
            complete = not limit or len(found) <= limit
        return so_far()

    def __repr__(self) -> str:
        items, complete = self.head(_SHOWN)
        return "[" + ", ".join([*map(repr, items), *([] if complete else ["…"])]) + "]"

    def _repr_html_(self) -> str:
        items, complete = self.head(5 * _SHOWN)
        return html_table([[item] for item in items], [], "" if complete else "The list is cut")


def lazy_product(sources: Sequence[Callable[[], Iterator[T]]]) -> Iterator[tuple[T, ...]]:
    """`itertools.product` for factors too long to hold. Each source starts its factor anew."""
    if not sources:
        yield ()
        return
    open_ = [sources[0]()]
    current: list[T] = []
    while open_:
        for item in open_[-1]:
            if len(open_) == len(sources):
                yield (*current, item)
            else:
                current.append(item)
                open_.append(sources[len(open_)]())
                break
        else:
            open_.pop()
            del current[-1:]
