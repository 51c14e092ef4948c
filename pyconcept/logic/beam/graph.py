"""A task's facts as a graph of arrays, and bodies as trees over it.

A body is a tree when each variable is reached from the head by one path. Whether a value satisfies
a subtree then doesn't depend on the example, so one semijoin for each literal evaluates the body
on all of them (Yannakakis' algorithm).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyconcept.core.arrays import Mask
from pyconcept.core.effort import Effort
from pyconcept.logic.bias import NUMBER
from pyconcept.logic.builtins import spelled
from pyconcept.logic.clause import Clause, Literal, Row, Signature, Term
from pyconcept.logic.constants import number_of
from pyconcept.logic.evaluate.arrays import Codes, Index, Ints
from pyconcept.logic.literal import ANY
from pyconcept.logic.task import Task

Floats = NDArray[np.float64]

CELLS_A_STEP = 10  # array cells that take as long as one step of an `Effort`
STEPS_A_CALL = 150  # for a handful of calls to NumPy
_CUTS = 30  # a cut is priced as one of so many, since its neighbours say nearly the same
_REMEMBERED = 200  # subtrees whose values are kept

# The kinds of branch.
SOME, NONE, IS, IS_NOT, ABOVE, UP_TO = range(6)


@dataclass(eq=False)
class Domain:
    """The values of a variable: the constants of a type, or the facts of a wide relation."""

    constants: Sequence[str] = ()
    size: int = 0
    named: bool = False  # rules may name its constants
    numbers: Floats | None = None  # if rules compare them: rising, then NaN for any that is none
    wide: bool = False  # it is of facts, so it is no variable
    edges: list[Edge] = field(default_factory=list)


@dataclass(eq=False)
class Edge:
    """A relation read from one argument to another. A missing one is the fact as a whole."""

    number: int
    relation: Signature
    places: tuple[int | None, int | None]
    start: Domain
    end: Domain
    starts: Ints
    ends: Ints

    @cached_property
    def index(self) -> Index:
        return Index(self.starts)

    @cached_property
    def is_function(self) -> bool:
        return bool(np.bincount(self.starts).max(initial=0) <= 1)

    @cached_property
    def is_total(self) -> bool:
        return bool(np.bincount(self.starts, minlength=self.start.size).all())

    @cached_property
    def function(self) -> Ints:
        """Where each value leads, or -1, if none leads to two."""
        ends = np.full(self.start.size, -1)
        ends[self.starts] = self.ends
        return ends


class Branch(NamedTuple):
    """One condition on a variable: an edge to a subtree or a constant, its negation, or a cut."""

    kind: int
    edge: int = -1
    value: float = 0  # a constant's code, or a cut
    below: Tree = ()


Tree = tuple[Branch, ...]  # sorted, so that equal bodies are equal trees


class Size(NamedTuple):
    """`nats` is the length of a description, which the evidence for it must exceed."""

    literals: int = 0
    variables: int = 0
    nats: float = 0

    def plus(self, other: Size) -> Size:
        return Size(self[0] + other[0], self[1] + other[1], self[2] + other[2])


class Graph:
    """The relations that a flattened task's rules may use. Its target has one argument."""

    def __init__(self, task: Task, effort: Effort) -> None:
        self.task, self.effort = task, effort
        self.edges: list[Edge] = []
        self._codes: dict[str, Codes] = defaultdict(Codes)
        self._types: dict[str, Domain] = defaultdict(Domain)
        (kind,) = task.types[task.head]
        self.root = self._types[kind]
        self.examples = self._codes[kind].of(row[0] for row in (*task.positives, *task.negatives))
        for relation in task.bias.relations:
            effort.check()
            self._add(relation, task.facts.get(relation, ()))
        for kind, domain in self._types.items():
            domain.constants = list(self._codes[kind].numbers)
            domain.size = len(domain.constants)
            domain.named = task.bias.may_name(kind)
        self.satisfying = lru_cache(_REMEMBERED)(self._satisfying)

    def _add(self, relation: Signature, rows: Sequence[Row]) -> None:
        columns = [self._column(rows, *pair) for pair in enumerate(self.task.types[relation])]
        inputs = self.task.bias.inputs.get(relation, ())
        needed = {place for place, is_input in enumerate(inputs) if is_input}
        whole = Domain(size=len(rows), wide=True), np.arange(len(rows))
        for place, start in enumerate(columns):
            is_number = start[0].numbers is not None or self.task.types[relation][place] == NUMBER
            if not is_number and needed <= {place}:
                other = 1 - place if len(columns) == 2 else None
                end = whole if other is None else columns[other]
                self._join(relation, (place, other), start, end)
            if len(columns) > 2:
                self._join(relation, (None, place), whole, start)

    def _join(
        self,
        relation: Signature,
        places: tuple[int | None, int | None],
        start: tuple[Domain, Ints],
        end: tuple[Domain, Ints],
    ) -> None:
        self.edges.append(
            Edge(len(self.edges), relation, places, start[0], end[0], start[1], end[1])
        )
        start[0].edges.append(self.edges[-1])

    def _column(self, rows: Sequence[Row], place: int, kind: str) -> tuple[Domain, Ints]:
        """An argument's domain and codes. Each column of numbers has a domain of its own."""
        if kind not in self.task.bias.numbers:
            return self._types[kind], self._codes[kind].of([row[place] for row in rows])
        own = Codes()
        codes = own.of([row[place] for row in rows])
        numbers = np.array(list(map(number_of, own.numbers)), float)
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return Domain(size=len(distinct), numbers=distinct), ranks[codes]

    def _satisfying(self, domain: Domain, tree: Tree) -> Mask:
        """Which of a domain's values satisfy a tree."""
        if len(tree) != 1:
            masks = [self.satisfying(domain, (branch,)) for branch in tree]
            return np.logical_and.reduce(masks) if masks else np.ones(domain.size, bool)
        ((kind, number, value, below),) = tree
        if domain.numbers is not None:
            return domain.numbers > value if kind == ABOVE else domain.numbers <= value
        edge, found = self.edges[number], np.zeros(domain.size, bool)
        self.effort.spend(STEPS_A_CALL + len(edge.ends) // (3 * CELLS_A_STEP))
        if kind in (IS, IS_NOT):
            found[edge.starts[edge.ends == value]] = True
        else:
            found[edge.starts[self.satisfying(edge.end, below)[edge.ends]]] = True
        return ~found if kind in (NONE, IS_NOT) else found

    def covered(self, trees: Sequence[Tree], codes: Ints) -> Mask:
        """Which of some examples any of the trees covers."""
        masks = [self.satisfying(self.root, tree)[codes] for tree in trees]
        return np.logical_or.reduce([np.zeros(len(codes), bool), *masks])  # type: ignore[no-any-return]

    def mistakes(self, trees: Sequence[Tree]) -> tuple[int, int]:
        """The positives that are missed, and the negatives that are covered."""
        is_positive = np.arange(len(self.examples)) < len(self.task.positives)
        wrong = self.covered(trees, self.examples) != is_positive
        return int(wrong[is_positive].sum()), int(wrong[~is_positive].sum())

    def size(self, tree: Tree) -> Size:
        total = Size()
        for branch in tree:
            edge = self.edges[branch.edge]
            total = total.plus(self.size_of(branch.kind, edge)).plus(self.size(branch.below))
        return total

    @staticmethod
    def size_of(kind: int, edge: Edge) -> Size:
        """The size of one branch. For a cut, the edge is the one that leads to its variable."""
        if kind in (ABOVE, UP_TO):
            return Size(1, 0, log(2 * min(_CUTS, edge.end.size)))
        choices = len(edge.start.edges) * (edge.end.size if kind in (IS, IS_NOT) else 1)
        nats = log(choices * (3 if kind in (NONE, IS_NOT) else 1.5))
        if edge.start.wide:  # an argument, which has been paid for as a variable
            return Size(0, -(kind == IS), nats)
        return Size(1, edge.relation[1] - 1 if kind == SOME else 0, nats)

    def clause(self, tree: Tree) -> Clause:
        body = list(self._literals(tree, 0, count(1)))
        if self.binder and not any(literal.binds for literal in body):
            body.insert(0, Literal(self.binder[0], (0,)))
        return Clause.of(Literal(self.task.head[0], (0,)), body)

    @cached_property
    def binder(self) -> Signature | None:
        """A relation that holds every example, so that a body of negations alone can be safe."""
        unary = (edge for edge in self.root.edges if edge.relation[1] == 1)
        return next((e.relation for e in unary if e.index.counts(self.examples).all()), None)

    def _cut(self, edge: int, value: float) -> str:
        """Among decimals a cut keeps its point, which tells an export that integers won't do."""
        numbers, cut = self.edges[edge].end.numbers, spelled(value)
        has_decimals = numbers is not None and (numbers % 1 > 0).any()
        return f"{cut}.0" if has_decimals and cut.lstrip("-").isdigit() else cut

    def everything(self) -> list[Tree]:
        """A program that covers every example, or none if the bias has no such literal."""
        if self.binder:
            return [()]
        for edge in self.root.edges:
            fits = edge.relation[1] <= self.task.bias.variables
            if fits and edge.index.counts(self.examples).all():
                return [(Branch(SOME, edge.number),)]
        return []

    def _literals(self, tree: Tree, variable: int, fresh: Iterator[int]) -> Iterator[Literal]:
        for kind, number, value, below in tree:
            if kind in (ABOVE, UP_TO):
                yield Literal(">" if kind == ABOVE else "<=", (variable, self._cut(number, value)))
                continue
            edge = self.edges[number]
            terms: list[Term] = [
                ANY if kind == NONE else next(fresh) for _ in range(edge.relation[1])
            ]
            terms[edge.places[0] or 0] = variable
            parts = below if edge.end.wide else (Branch(kind, number, value, below),)
            subtrees = []
            for part in parts:
                inner = self.edges[part.edge]
                place = inner.places[1] or 0
                if part.kind in (IS, IS_NOT):
                    terms[place] = inner.end.constants[int(part.value)]
                elif part.kind == SOME:
                    subtrees.append((part.below, int(terms[place])))
            yield Literal(edge.relation[0], tuple(terms), kind in (NONE, IS_NOT))
            for subtree, child in subtrees:
                yield from self._literals(subtree, child, fresh)
