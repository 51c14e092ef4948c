"""Every way to give a tree one more test, looking ahead along the links that lead to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
from pyconcept.core.thresholds import shortest
from pyconcept.logic.beam.graph import (
    ABOVE,
    CELLS_A_STEP,
    IS,
    IS_NOT,
    NONE,
    SOME,
    STEPS_A_CALL,
    UP_TO,
    Branch,
    Domain,
    Edge,
    Floats,
    Graph,
    Size,
    Tree,
)
from pyconcept.logic.evaluate.arrays import Ints

_MOST_PAIRS = 1_500_000  # of an example and a value; a longer join is not followed
_MOST_SIBLINGS = 20  # on average, for a link to be followed back to the other rows that have it
_DENSE = 8  # values of a domain for each one that is counted; a sparser tally sorts them

Graft = Callable[[Branch], Tree]  # the whole tree, with one more branch at some variable


class Tests(NamedTuple):
    """Alternative tests of one size, with the weight of each class that each leaves covered."""

    right: Floats
    wrong: Floats
    size: Size
    tree: Callable[[int], Tree]


class _Pairs(NamedTuple):
    """The values that a variable takes for each example, in the order of the examples."""

    examples: Ints
    values: Ints
    single: bool = True  # no example has two

    def where(self, kept: Mask) -> _Pairs:
        return _Pairs(self.examples[kept], self.values[kept], self.single)

    def reduced(self, extreme: np.ufunc) -> _Pairs:
        """Each example with just its least value, or its greatest."""
        if self.single or not len(self.values):
            return self
        starts = np.flatnonzero(np.diff(self.examples, prepend=-1))
        return _Pairs(self.examples[starts], extreme.reduceat(self.values, starts))


class Refiner:
    """Counts on some examples, given as codes with their weights as positives and as negatives.

    A test may come after so many new `links`.
    """

    def __init__(self, graph: Graph, codes: Ints, right: Floats, wrong: Floats, links: int) -> None:
        self._graph, self._bias, self._links = graph, graph.task.bias, links
        self._codes, self._right, self._wrong = codes, right, wrong

    def record(self, tree: Tree) -> tuple[float, float]:
        covered = self._graph.covered([tree], self._codes)
        return float(self._right @ covered), float(self._wrong @ covered)

    def tests(self, tree: Tree) -> Iterator[Tests]:
        graph = self._graph
        pairs = _Pairs(np.arange(len(self._codes)), self._codes)
        pairs = pairs.where(graph.covered([tree], self._codes))
        # A body of negations needs one more literal, to give the head's variable its values.
        bound = any(branch.kind in (SOME, IS) for branch in tree)
        size = graph.size(tree).plus(Size(0, 1))
        for tests in self._within(tree, graph.root, None, pairs, size, lambda whole: whole):
            is_bare = not bound and tests.size.literals == size.literals + 1
            if not len(tests.right):
                continue
            if is_bare and all(branch.kind in (NONE, IS_NOT) for branch in tests.tree(0)):
                if graph.binder and tests.size.literals < self._bias.conditions:
                    yield tests
            elif self._fits(tests.size):
                yield tests

    def _fits(self, size: Size) -> bool:
        return size.literals <= self._bias.conditions and size.variables <= self._bias.variables

    def _is_once(self, edge: Edge) -> bool:
        return edge.is_function or self._bias.recall.get(edge.relation) == 1

    def _within(
        self,
        tree: Tree,
        domain: Domain,
        came: Edge | None,
        pairs: _Pairs,
        size: Size,
        whole: Callable[[Tree], Tree],
    ) -> Iterator[Tests]:
        """The tests at a subtree's variables. `whole` puts a changed subtree in its place."""
        edges = self._graph.edges
        taken = {b.edge for b in tree if b.kind in (SOME, IS) and self._is_once(edges[b.edge])}
        graft = partial(_grafted, whole, tree)
        yield from self._at(domain, came, pairs, size, graft, self._links, taken)
        for place, branch in enumerate(tree):
            if branch.kind == SOME:
                edge, rest = edges[branch.edge], tree[:place] + tree[place + 1 :]
                if (below := self._followed(edge, pairs)) is not None:
                    below = below.where(
                        self._graph.satisfying(edge.end, branch.below)[below.values]
                    )
                    put = partial(_under, partial(_grafted, whole, rest), edge)
                    yield from self._within(branch.below, edge.end, edge, below, size, put)

    def _at(
        self,
        domain: Domain,
        came: Edge | None,
        pairs: _Pairs,
        size: Size,
        graft: Graft,
        links: int,
        taken: set[int],
    ) -> Iterator[Tests]:
        """The tests on one variable, and on those that up to so many new links lead to."""
        graph = self._graph
        if not len(pairs.values):
            return
        if came and domain.numbers is not None:
            yield from self._cuts(came, domain.numbers, pairs, size, graft)
        for edge in domain.edges:
            if edge.number in taken or _leads_back(came, edge):
                continue
            linked, deniable = size.plus(graph.size_of(SOME, edge)), not domain.wide
            if linked.literals > self._bias.conditions:
                continue
            if self._bias.negation and deniable and not edge.is_total:
                empty = pairs.where(edge.index.counts(pairs.values) == 0)
                yield from self._one(empty, size, graft, Branch(NONE, edge.number))
            if (below := self._followed(edge, pairs)) is None:
                continue
            if deniable and not edge.is_total:
                yield from self._one(below, size, graft, Branch(SOME, edge.number))
            if edge.end.named:
                yield self._constants(edge, below, size, graft)
                if self._bias.negation and deniable and edge.is_function and edge.end.size > 2:
                    yield self._other_constants(edge, pairs, size, graft)
            is_leaf = edge.end.numbers is not None
            if is_leaf or (links and not (edge.end.named and len(edge.end.edges) < 2)):
                put: Graft = partial(_alone_under, graft, edge)
                left = links - (not edge.end.wide)
                yield from self._at(edge.end, edge, below, linked, put, left, set())

    def _followed(self, edge: Edge, pairs: _Pairs) -> _Pairs | None:
        self._graph.effort.spend(2 * STEPS_A_CALL + len(pairs.values) // CELLS_A_STEP)
        if edge.is_function:
            ends = pairs._replace(values=edge.function[pairs.values])
            return ends if edge.is_total else ends.where(ends.values >= 0)
        if (total := int(edge.index.counts(pairs.values).sum())) > _MOST_PAIRS:
            return None
        self._graph.effort.spend(2 * STEPS_A_CALL + 3 * total // CELLS_A_STEP)
        positions, facts = edge.index.follow(pairs.values)
        return _Pairs(pairs.examples[positions], edge.ends[facts], single=False)

    def _one(self, pairs: _Pairs, size: Size, graft: Graft, branch: Branch) -> Iterator[Tests]:
        if len(examples := pairs.reduced(np.minimum).examples):
            right, wrong = (w[examples].sum(keepdims=True) for w in (self._right, self._wrong))
            more = self._graph.size_of(branch.kind, self._graph.edges[branch.edge])
            yield Tests(right, wrong, size.plus(more), lambda _: graft(branch))

    def _tally(self, pairs: _Pairs, size: int) -> tuple[Ints, Floats, Floats]:
        """The values that occur, with the weight of each class that has each."""
        self._graph.effort.spend(4 * STEPS_A_CALL + 2 * len(pairs.values) // CELLS_A_STEP)
        seen, codes = np.arange(size), pairs.values
        if size > _DENSE * len(codes):
            seen, codes = np.unique(codes, return_inverse=True)
        weights = (self._right, self._wrong)
        right, wrong = (np.bincount(codes, w[pairs.examples], len(seen)) for w in weights)
        met = np.flatnonzero(right + wrong)
        return seen[met], right[met].astype(float), wrong[met].astype(float)

    def _constants(self, edge: Edge, pairs: _Pairs, size: Size, graft: Graft) -> Tests:
        if not pairs.single:
            cells = np.sort(pairs.examples * edge.end.size + pairs.values)
            pairs = _Pairs(*np.divmod(cells[np.diff(cells, prepend=-1) > 0], edge.end.size))
        seen, right, wrong = self._tally(pairs, edge.end.size)
        more = self._graph.size_of(IS, edge)
        return Tests(right, wrong, size.plus(more), partial(_naming, graft, IS, edge, seen))

    def _other_constants(self, edge: Edge, pairs: _Pairs, size: Size, graft: Graft) -> Tests:
        """`NOT` a constant fails for an example only if each of its rows has that constant."""
        ends = pairs._replace(values=edge.function[pairs.values])
        least, most = ends.reduced(np.minimum), ends.reduced(np.maximum)
        alike = least.where((least.values == most.values) & (least.values >= 0))
        seen, right, wrong = self._tally(alike, edge.end.size)
        right = self._right[least.examples].sum() - right
        wrong = self._wrong[least.examples].sum() - wrong
        more = self._graph.size_of(IS_NOT, edge)
        return Tests(right, wrong, size.plus(more), partial(_naming, graft, IS_NOT, edge, seen))

    def _cuts(
        self, edge: Edge, numbers: Floats, pairs: _Pairs, size: Size, graft: Graft
    ) -> Iterator[Tests]:
        """An example's greatest value decides every `>`, and its least every `<=`."""
        if np.isnan(numbers[-1]):
            pairs = pairs.where(pairs.values < len(numbers) - 1)
        for kind, extreme in ((ABOVE, np.maximum), (UP_TO, np.minimum)):
            if kind == ABOVE or not pairs.single:
                seen, *weights = self._tally(pairs.reduced(extreme), len(numbers))
            if len(seen) > 1:
                sums = map(np.cumsum, weights)
                right, wrong = (s[-1] - s[:-1] if kind == ABOVE else s[:-1] for s in sums)
                tree = partial(_cut, graft, kind, edge, numbers[seen])
                yield Tests(right, wrong, size.plus(self._graph.size_of(kind, edge)), tree)


def _leads_back(came: Edge | None, edge: Edge) -> bool:
    """Whether an edge returns along the last one: to the same row, or to a crowd of others."""
    if not came or came.relation != edge.relation or came.places != edge.places[::-1]:
        return False
    return (
        edge.is_function or len(edge.starts) > _MOST_SIBLINGS * edge.start.size or edge.start.named
    )


def _grafted(whole: Callable[[Tree], Tree], tree: Tree, branch: Branch) -> Tree:
    return whole(tuple(sorted({*tree, branch})))


def _under(graft: Graft, edge: Edge, below: Tree) -> Tree:
    return graft(Branch(SOME, edge.number, 0, below))


def _alone_under(graft: Graft, edge: Edge, branch: Branch) -> Tree:
    return _under(graft, edge, (branch,))


def _cut(graft: Graft, kind: int, edge: Edge, numbers: Floats, gap: int) -> Tree:
    cut = shortest(float(numbers[gap]), float(numbers[gap + 1]))
    return graft(Branch(kind, edge.number, float(cut)))


def _naming(graft: Graft, kind: int, edge: Edge, constants: Ints, position: int) -> Tree:
    return graft(Branch(kind, edge.number, int(constants[position])))
