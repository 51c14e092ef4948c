"""Lists that are computed only as far as they are read.

G alone can have exponentially many members, so a version space never returns a Python list of
them. It returns a `Listing`, which runs the solver when it is read and stops it when reading stops.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar, overload

from pyconcept.core.effort import keeping
from pyconcept.core.text import html_table
from pyconcept.errors import InputError, LimitError, check_count, option

T = TypeVar("T")
U = TypeVar("U")

# A list of up to this many items is sorted, and a longer one comes as the solver finds it. Raising
# it delays the first item.
_SORTED = 64
_SORTED_HEAD = 2000  # the same for what `head` returns, which has been read in any case
_SHOWN = 10  # items, when a listing is printed
_SHOWN_IN_NOTEBOOK = 50


class Prefix(NamedTuple, Generic[T]):
    """The start of a list.

    Attributes
    ----------
    items : list
        The first items.
    complete : bool
        Whether they are the whole list.
    """

    items: list[T]
    complete: bool


class Listing(Generic[T]):
    """A list that is computed as far as it is read.

    It can be iterated, indexed and sliced. `len`, `==` and a negative index read all of it, and so
    can `in`.

    Parameters
    ----------
    source : callable
        Returns a new iterator over the items. Its argument says whether to stop, with
        `LimitError`, when the default budget runs out.
    key : callable, optional
        The order in which a short list is given.
    read : callable, optional
        Turns what a user gives to `in` into an item, or raises `InputError`.
    truncation : LimitError, optional
        Says that the source gives only some of the items, and why. `head` then reports that it is
        not complete, and a question whose answer could depend on the rest raises this error.
    """

    def __init__(
        self,
        source: Callable[[bool], Iterator[T]],
        key: Callable[[T], Any] | None = None,
        read: Callable[[object], T] | None = None,
        truncation: LimitError | None = None,
    ) -> None:
        self._source = source
        self._key = key
        self._read = read
        self._truncation = truncation
        self._all: list[T] | None = None  # the items, once they have all been read

    @staticmethod
    def of(items: Sequence[U], truncation: LimitError | None = None) -> Listing[U]:
        """Return a listing of items that are already known.

        Parameters
        ----------
        items : sequence
            The items, in order.
        truncation : LimitError, optional
            Why they are only some of the items, if that is so.
        """
        return Listing(lambda _: iter(items), truncation=truncation)

    def reading(self, read: Callable[[object], T]) -> Listing[T]:
        """Return the same listing, with a reader for what users give to `in`.

        Parameters
        ----------
        read : callable
            Turns an object into an item, or raises `InputError`.
        """
        return Listing(self._source, self._key, read, self._truncation)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._parts())

    def _parts(self) -> Iterator[Sequence[T] | Iterator[T]]:
        """Yield the items in one or two runs, so that no Python code runs for each item."""
        if self._all is None:
            rest = self._source(False)
            start = list(islice(rest, _SORTED + 1))
            if len(start) > _SORTED:
                yield from (start, rest)
                return
            self._all = sorted(start, key=self._key) if self._key else start
        yield self._all

    def __len__(self) -> int:
        if self._all is None:
            self._all = list(iter(self))
        return len(self._all)

    def __bool__(self) -> bool:
        if any(True for _ in self.budgeted()):
            return True
        self._need_all()
        return False

    def _need_all(self) -> None:
        """Raise `LimitError` if the source gives only some of the items."""
        if self._truncation:
            raise LimitError(self._truncation.cause, self._truncation.mend)

    def __contains__(self, wanted: object) -> bool:
        self._need_all()  # even an item that is listed may not be in the whole S or G
        if self._read:
            return self._read(wanted) in iter(self)
        if isinstance(wanted, str):
            return wanted.strip() in map(str, self)
        for item in self:
            if not isinstance(wanted, type(item)):
                cause = f"a {type(wanted).__name__} is not a {type(item).__name__}"
                raise InputError(cause, "Give one, or its text.")
            if item == wanted:
                return True
        return False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Listing | list | tuple):
            return NotImplemented
        self._need_all()
        theirs = list(map(self._read, other) if self._read else other)
        return list(islice(self, len(theirs) + 1)) == theirs

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        needed = None  # how many items must be read; None stands for all
        if isinstance(index, int) and index >= 0:
            needed = index + 1
        elif isinstance(index, slice) and all((n or 0) >= 0 for n in (index.start, index.step)):
            needed = index.stop if (index.stop or 0) >= 0 else None
        return list(islice(self, needed))[index]

    def budgeted(self) -> Iterator[T]:
        """Return an iterator that raises `LimitError` when the default budget runs out."""
        return self._source(True)

    def head(self, limit: int = 0) -> Prefix[T]:
        """Return the first items, and whether they are all. Fewer come if the budget runs out.

        Parameters
        ----------
        limit : int, default 0
            The most items to return. 0 returns them all.
        """
        return self.converted(limit, lambda item: item)

    def converted(self, limit: int, shown: Callable[[T], U]) -> Prefix[U]:
        """Return `head(limit)` with each item converted, which a time limit then covers too.

        Parameters
        ----------
        limit : int
            The most items to return. 0 returns them all.
        shown : callable
            Converts an item, for example to its text.
        """
        check_count("limit", limit)
        found: list[tuple[T, U]] = []
        complete = False

        def so_far() -> Prefix[U]:
            kept = found[: limit or None]
            key = self._key
            if key and len(kept) <= _SORTED_HEAD:
                kept.sort(key=lambda pair: key(pair[0]))
            return Prefix([converted for _, converted in kept], complete)

        with keeping(so_far):
            # One item more than the limit tells whether the list is complete.
            most = limit + 1 if limit else None
            for item in islice(self._source(bool(limit)), most):
                found.append((item, shown(item)))
            complete = (not limit or len(found) <= limit) and not self._truncation
        return so_far()

    def __repr__(self) -> str:
        items, complete = self.head(_SHOWN)
        return "[" + ", ".join([*map(repr, items), *([] if complete else ["…"])]) + "]"

    def _repr_html_(self) -> str:
        items, complete = self.head(_SHOWN_IN_NOTEBOOK)
        return html_table([[item] for item in items], [], "" if complete else "There are more.")


def and_more(count: int | None = None) -> str:
    """Return the words that stand for the rest of a list, whose length may not be known."""
    rest = "the list is cut short" if count is None else f"and {count:,} more"
    return f"… {rest}; {option('limit', 0)} shows all"


def lazy_product(sources: Sequence[Callable[[], Iterator[T]]]) -> Iterator[tuple[T, ...]]:
    """Yield what `itertools.product` would, for factors that are too long to hold in memory.

    Each source is a function that starts its factor again. There is no recursion, since there may
    be thousands of factors.
    """
    if not sources:
        yield ()
        return
    iterators = [sources[0]()]  # one for each factor, up to the one that is being advanced
    picked: list[T] = []  # the current item of each of those but the last
    while iterators:
        for item in iterators[-1]:
            if len(iterators) == len(sources):
                yield (*picked, item)
            else:
                picked.append(item)
                iterators.append(sources[len(iterators)]())
                break
        else:
            iterators.pop()
            del picked[-1:]
