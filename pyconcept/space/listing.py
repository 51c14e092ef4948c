"""Members and boundaries, listed lazily from clingo's answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pyconcept.effort import Effort, keeping
from pyconcept.errors import check_count
from pyconcept.languages.table.choice import Choice, join
from pyconcept.model.condition import Condition
from pyconcept.model.hypothesis import Hypothesis
from pyconcept.model.text import html_table
from pyconcept.space.axis import Ordered
from pyconcept.space.problem import Problem

T = TypeVar("T")
Which = Literal["members", "general", "specific"]

# Enumeration meets many easy conflicts, and keeping their lessons costs more than it saves.
_FEW_CONDITIONS_FIRST = ["--heuristic=Domain", "--dom-mod=5,16", "--restarts=no", "--del-max=100"]
_SORTED = 64  # a list this short comes in a tidy order; a longer one as clingo finds it
_SORTED_HEAD = 2000
_SHOWN = 10


class Head(NamedTuple, Generic[T]):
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

    def __bool__(self) -> bool:
        return any(True for _ in self._source(True))

    def __getitem__(self, index: int) -> T:
        return list(islice(self, None if index < 0 else index + 1))[index]

    def head(self, limit: int = 0, shown: Callable[[T], Any] | None = None) -> Head[Any]:
        """The first `limit` (0: all), or as many as were found before the effort ran out.

        `shown` converts each as it comes, so that a time limit covers that work too.
        """
        check_count("limit", limit)
        found: list[tuple[T, Any]] = []
        complete = False

        def so_far() -> Head[Any]:
            kept, key = found[: limit or None], self._key
            if key and len(kept) <= _SORTED_HEAD:
                kept.sort(key=lambda pair: key(pair[0]))
            return Head([pair[1] for pair in kept], complete)

        with keeping(so_far):
            for item in islice(self._source(bool(limit)), limit + 1 if limit else None):
                found.append((item, shown(item) if shown else item))
            complete = not limit or len(found) <= limit
        return so_far()

    def __repr__(self) -> str:
        items, complete = self.head(_SHOWN)
        return "[" + ", ".join([*map(repr, items), *["…"] * (not complete)]) + "]"

    def _repr_html_(self) -> str:
        items, complete = self.head(5 * _SHOWN)
        return html_table([[item] for item in items], [], "" if complete else "The list is cut")


def column_order(names: Sequence[str]) -> Callable[[Hypothesis], Any]:
    """A sort key: fewer conditions first, then earlier columns."""
    position = {name: k for k, name in enumerate(names)}

    def key(hypothesis: Hypothesis) -> Any:
        conditions = hypothesis.conditions or ()
        columns = sorted(position[condition.attribute] for condition in conditions)
        return hypothesis.conditions is None, len(conditions), columns, repr(hypothesis)

    return key


def question(problem: Problem, which: Which) -> tuple[list[str], list[str]]:
    """The programs and options that list the members or a boundary."""
    if which == "members":
        return [], []
    if which == "general" and problem.convex:
        return ["general"], _FEW_CONDITIONS_FIRST
    return ["generality", f"most_{which}"], ["--heuristic=Domain", "--enum-mode=domRec"]


def hypotheses(
    problem: Problem, which: Which, effort: Effort, budget: bool
) -> Iterator[Hypothesis]:
    if which == "general" and problem.convex and (halves := problem.halves(effort)):
        return _joined(effort, *(_answered(half, which, effort, budget) for half in halves))
    return _answered(problem, which, effort, budget)


def _joined(
    effort: Effort, outer: Iterator[Hypothesis], inner: Iterator[Hypothesis]
) -> Iterator[Hypothesis]:
    """Each of one list with each of another, which is kept as far as it has been read."""
    seen: list[tuple[Condition, ...]] = []
    for one in outer:
        effort.check()
        attributes, own = one.attributes, one.conditions or ()
        for other in seen:
            yield Hypothesis(attributes, own + other)
        for new in inner:
            seen.append(new.conditions or ())
            yield Hypothesis(attributes, own + seen[-1])


def _answered(problem: Problem, which: Which, effort: Effort, budget: bool) -> Iterator[Hypothesis]:
    programs, options = question(problem, which)
    solver = problem.solver(effort, *programs, options=options)
    attributes, choices = problem.data.attributes, problem.menu.choices
    for answer in solver.answers(conflicts=problem.conflicts(effort) if budget else None):
        if ("empty",) in answer:
            yield Hypothesis(attributes, None)
            continue
        chosen = [choices[k] for k in sorted(atom[1] for atom in answer)]
        if which == "general" or all(start == end for *_, (start, end) in chosen):
            yield Hypothesis(attributes, join(chosen))
            continue
        for conditions in _unfolded(problem, chosen, which == "specific"):
            effort.check()
            yield Hypothesis(attributes, conditions)


def _unfolded(
    problem: Problem, chosen: Sequence[Choice], tightest: bool
) -> Iterator[tuple[Condition, ...]]:
    """The hypotheses that an answer stands for, when some choices are whole runs of bounds."""
    scales = {axis.index: axis.scale for axis in problem.axes if isinstance(axis, Ordered)}
    columns: dict[int, list[Choice]] = {}
    for choice in chosen:
        columns.setdefault(choice.column, []).append(choice)

    def constraints(column: int) -> Iterator[tuple[Condition, ...]]:
        own = columns[column]
        if column not in scales:
            yield join(own)
            return
        spans = [range(choice.span[0], choice.span[1] + 1) for choice in own]
        picks: Iterator[tuple[int, ...]]
        if len(own) == 2 and spans[0] == spans[1]:
            span = spans[0]
            picks = ((a, b) for a in span for b in range(a, a + 1 if tightest else span.stop))
        elif tightest:
            picks = product(*([span[c.slot % 2 - 1]] for c, span in zip(own, spans, strict=True)))
        else:
            picks = lazy_product([span.__iter__ for span in spans])
        for pick in picks:
            yield tuple(map(scales[column].bound, (c.condition.op for c in own), pick))

    for parts in lazy_product([partial(constraints, column) for column in columns]):
        yield tuple(chain.from_iterable(parts))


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
