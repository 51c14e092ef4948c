"""Every way to give a tree one more test, with the weight of each class that it would cover.

A link alone, such as "x has some order", seldom tells the classes apart. So a refinement looks
ahead: it may follow a few new links, and it ends in a test at the variable that they reach.

No refined tree is evaluated by itself. The walk carries the pairs of an example and a value of the
present variable, and one tally of those pairs counts a whole family of tests: every constant, or
every threshold. A tree is built only for the few tests that the search chooses.

For example, to refine the empty tree for customers, the walk starts with the pairs (customer,
customer). It follows the edge to orders, giving (customer, order), and then to amounts, giving
(customer, amount). Each customer's greatest amount then tells, for every threshold at once, who has
an order above it.

Trees, edges and domains are defined in `graph.py`. A *graft* is a function that the walk carries
along: given a new branch at the present variable, it returns the whole refined tree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
from pyconcept.core.thresholds import Sweep, occurring, shortest, sweep
from pyconcept.logic.beam.graph import (
    ABOVE,
    CELLS_PER_STEP,
    IS,
    IS_NOT,
    NONE,
    SOME,
    STEPS_PER_CALL,
    UP_TO,
    Branch,
    Domain,
    Edge,
    Floats,
    Graph,
    Tree,
    TreeSize,
)
from pyconcept.logic.evaluate.arrays import Ints, run_starts

_MOST_PAIRS = 1_500_000  # of an example and a value, in one join; more follows more links

_shortest = lru_cache(4096)(shortest)  # sibling trees choose the same thresholds again and again

# A function that returns the whole tree, with one more branch at the variable that the walk is at.
Graft = Callable[[Branch], Tree]


class TestFamily(NamedTuple):
    """Alternative tests of one size. The arrays have one entry for each test."""

    right: Floats  # the weight of the positives that the refined tree covers
    wrong: Floats  # and of the negatives
    size: TreeSize  # of the refined tree
    tree: Callable[[int], Tree]  # builds the tree for the test at a position


class _Tally(NamedTuple):
    """The codes that occur in some pairs, and the weight of each class at each of them."""

    codes: Ints
    right: Sweep
    wrong: Sweep


class _Pairs(NamedTuple):
    """The values that a variable takes for each example, in the order of the examples."""

    examples: Ints
    values: Ints
    single: bool = True  # no example has two values

    def where(self, kept: Mask) -> _Pairs:
        return _Pairs(self.examples[kept], self.values[kept], self.single)

    def reduced(self, extreme: np.ufunc) -> _Pairs:
        """Keep one value for each example: its least or its greatest."""
        if self.single or not len(self.values):
            return self
        starts = run_starts(self.examples)
        return _Pairs(self.examples[starts], extreme.reduceat(self.values, starts))


class Refiner:
    """Counts refinements on some examples.

    Parameters
    ----------
    codes, right, wrong
        Each example's code, its weight as a positive, and its weight as a negative.
    links
        How many new links may come before a test.
    aggregates
        The edges of the aggregates that a test may compare.
    """

    def __init__(
        self,
        graph: Graph,
        codes: Ints,
        right: Floats,
        wrong: Floats,
        links: int,
        aggregates: Sequence[Edge] = (),
    ) -> None:
        self._aggregates = aggregates
        self._graph = graph
        self._bias = graph.task.bias
        self._links = links
        self._codes = codes
        self._right = right
        self._wrong = wrong

    def coverage(self, tree: Tree) -> tuple[float, float]:
        """Return the weights of the positives and of the negatives that a tree covers."""
        covered = self._graph.covered([tree], self._codes)
        return float(self._right @ covered), float(self._wrong @ covered)

    def tests(self, tree: Tree) -> Iterator[TestFamily]:
        """Yield the families of a tree's refinements that are within the limits on size."""
        graph = self._graph
        pairs = _Pairs(np.arange(len(self._codes)), self._codes)
        pairs = pairs.where(graph.covered([tree], self._codes))
        is_safe = graph.binds(tree)
        size = graph.size(tree).plus(TreeSize(variables=1))  # with the head's variable
        for family in self._within(tree, graph.root, None, pairs, size, lambda whole: whole):
            if not len(family.right):
                continue
            most_added = 2 if self._aggregates else 1  # literals, by a test that binds nothing
            may_stay_unsafe = not is_safe and family.size.literals <= size.literals + most_added
            if may_stay_unsafe and not graph.binds(family.tree(0)):
                # It needs one more literal, to give the head's variable values.
                if graph.binder and self._fits(family.size.plus(graph.size_of(SOME, graph.binder))):
                    yield family
            elif self._fits(family.size):
                yield family

    def _fits(self, size: TreeSize) -> bool:
        return size.literals <= self._bias.conditions and size.variables <= self._bias.variables

    def _is_once(self, edge: Edge) -> bool:
        """Return whether a second branch along an edge would be useless or forbidden."""
        return edge.is_function or self._bias.recall.get(edge.relation) == 1

    def _within(
        self,
        tree: Tree,
        domain: Domain,
        came: Edge | None,
        pairs: _Pairs,
        size: TreeSize,
        whole: Callable[[Tree], Tree],
    ) -> Iterator[TestFamily]:
        """Yield the tests at each variable that a subtree already has.

        The subtree is about a variable of `domain`, which the edge `came` led to, and which has
        the values in `pairs`. `whole` returns the whole tree for a changed subtree.
        """
        edges = self._graph.edges
        taken = {b.edge for b in tree if b.kind in (SOME, IS) and self._is_once(edges[b.edge])}
        graft = partial(_grafted, whole, tree)
        yield from self._at(domain, came, pairs, size, graft, self._links, taken)
        for place, branch in enumerate(tree):
            if branch.kind == SOME:
                edge = edges[branch.edge]
                rest = tree[:place] + tree[place + 1 :]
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
        size: TreeSize,
        graft: Graft,
        links: int,
        taken: set[int],
    ) -> Iterator[TestFamily]:
        """Yield the tests on one variable, and on those that up to `links` new links lead to.

        The edges that are `taken` at this variable are not followed again.
        """
        graph = self._graph
        if not len(pairs.values):
            return
        if came and domain.numbers is not None:
            yield from self._thresholds(came, domain.numbers, pairs, size, graft)
        for edge in self._aggregates:
            is_open = edge.start is domain and edge.number not in taken
            if is_open and (values := self._followed(edge, pairs)) is not None:
                linked = size.plus(graph.size_of(SOME, edge))
                under = partial(_alone_under, graft, edge)
                yield from self._at(edge.end, edge, values, linked, under, 0, set())
        for edge in domain.edges:
            if edge.number in taken or (came and edge.leads_back(came)):
                continue
            linked = size.plus(graph.size_of(SOME, edge))
            is_literal = not domain.is_of_facts  # or else it is only an argument of one
            if linked.literals > self._bias.conditions:
                continue
            if self._bias.negation and is_literal and not edge.is_total:
                empty = pairs.where(edge.index.counts(pairs.values) == 0)
                yield from self._single(empty, size, graft, Branch(NONE, edge.number))
            if (below := self._followed(edge, pairs)) is None:
                continue
            if is_literal and not edge.is_total:
                yield from self._single(below, size, graft, Branch(SOME, edge.number))
            if edge.end.is_nameable:
                yield self._constants(edge, below, size, graft)
                if self._bias.negation and is_literal and edge.is_function and edge.end.size > 2:
                    yield self._other_constants(edge, pairs, size, graft)
            is_number = edge.end.numbers is not None  # which costs no link, as it leads no further
            is_dead_end = edge.end.is_nameable and len(edge.end.edges) < 2
            if is_number or (links and not is_dead_end):
                put: Graft = partial(_alone_under, graft, edge)
                left = links if edge.end.is_of_facts else links - 1
                yield from self._at(edge.end, edge, below, linked, put, left, set())

    def _followed(self, edge: Edge, pairs: _Pairs) -> _Pairs | None:
        """Return the pairs at the end of an edge, or None if they are too many."""
        self._graph.effort.spend(2 * STEPS_PER_CALL + len(pairs.values) // CELLS_PER_STEP)
        if edge.is_function:
            ends = pairs._replace(values=edge.function[pairs.values])
            return ends if edge.is_total else ends.where(ends.values >= 0)
        if (total := int(edge.index.counts(pairs.values).sum())) > _MOST_PAIRS:
            return None
        self._graph.effort.spend(2 * STEPS_PER_CALL + 3 * total // CELLS_PER_STEP)
        positions, facts = edge.index.follow(pairs.values)
        return _Pairs(pairs.examples[positions], edge.ends[facts], single=False)

    def _single(
        self, pairs: _Pairs, size: TreeSize, graft: Graft, branch: Branch
    ) -> Iterator[TestFamily]:
        """Yield the family of one test, which the examples in `pairs` pass."""
        if len(examples := pairs.reduced(np.minimum).examples):
            right, wrong = (w[examples].sum(keepdims=True) for w in (self._right, self._wrong))
            more = self._graph.size_of(branch.kind, self._graph.edges[branch.edge])
            yield TestFamily(right, wrong, size.plus(more), lambda _: graft(branch))

    def _tally(self, pairs: _Pairs, size: int) -> _Tally:
        """Add up the examples' weights by value. The values are codes below `size`."""
        self._graph.effort.spend(4 * STEPS_PER_CALL + 2 * len(pairs.values) // CELLS_PER_STEP)
        codes, positions = occurring(pairs.values, size)
        right = sweep(positions, len(codes), self._right[pairs.examples])
        return _Tally(codes, right, sweep(positions, len(codes), self._wrong[pairs.examples]))

    def _constants(self, edge: Edge, pairs: _Pairs, size: TreeSize, graft: Graft) -> TestFamily:
        """Return the tests that an edge leads to some constant."""
        if not pairs.single:  # an example must count only once for each constant
            cells = np.sort(pairs.examples * edge.end.size + pairs.values)
            pairs = _Pairs(*np.divmod(cells[run_starts(cells)], edge.end.size))
        codes, right, wrong = self._tally(pairs, edge.end.size)
        size = size.plus(self._graph.size_of(IS, edge))
        return TestFamily(right.at, wrong.at, size, partial(_with_constant, graft, IS, edge, codes))

    def _other_constants(
        self, edge: Edge, pairs: _Pairs, size: TreeSize, graft: Graft
    ) -> TestFamily:
        """Return the tests that an edge, which is a function, does not lead to some constant.

        An example fails such a test only if all its values lead to that constant.
        """
        ends = pairs._replace(values=edge.function[pairs.values])
        least = ends.reduced(np.minimum)
        most = ends.reduced(np.maximum)
        alike = least.where((least.values == most.values) & (least.values >= 0))
        codes, right, wrong = self._tally(alike, edge.end.size)
        return TestFamily(
            self._right[least.examples].sum() - right.at,
            self._wrong[least.examples].sum() - wrong.at,
            size.plus(self._graph.size_of(IS_NOT, edge)),
            partial(_with_constant, graft, IS_NOT, edge, codes),
        )

    def _thresholds(
        self, edge: Edge, numbers: Floats, pairs: _Pairs, size: TreeSize, graft: Graft
    ) -> Iterator[TestFamily]:
        """Yield the tests `>` and `<=`, each with a threshold after every value but the last.

        An example's greatest value decides every `>`, and its least value every `<=`.
        """
        if np.isnan(numbers[-1]):  # text fails every comparison
            pairs = pairs.where(pairs.values < len(numbers) - 1)
        for kind, extreme in ((ABOVE, np.maximum), (UP_TO, np.minimum)):
            if kind == ABOVE or not pairs.single:  # with single values, one tally serves both
                codes, *sweeps = self._tally(pairs.reduced(extreme), len(numbers))
            if len(codes) > 1:
                right, wrong = ((s.above if kind == ABOVE else s.at_most)[:-1] for s in sweeps)
                tree = partial(_with_threshold, graft, kind, edge, numbers[codes])
                yield TestFamily(right, wrong, size.plus(self._graph.size_of(kind, edge)), tree)


# The walk composes these functions as it goes down. Calling the result builds the refined tree,
# from the new test up to the root.


def _grafted(whole: Callable[[Tree], Tree], subtree: Tree, branch: Branch) -> Tree:
    """Add a branch to a subtree, and put that back in the whole tree."""
    if branch.kind in (ABOVE, UP_TO):  # it is tighter than any such threshold that is there
        subtree = tuple(other for other in subtree if other.kind != branch.kind)
    return whole(tuple(sorted({*subtree, branch})))


def _under(graft: Graft, edge: Edge, below: Tree) -> Tree:
    """Add a link along an edge, with a subtree below it."""
    return graft(Branch(SOME, edge.number, 0, below))


def _alone_under(graft: Graft, edge: Edge, branch: Branch) -> Tree:
    """Add a link along an edge, with a single branch below it."""
    return _under(graft, edge, (branch,))


def _with_threshold(graft: Graft, kind: int, edge: Edge, numbers: Floats, position: int) -> Tree:
    threshold = _shortest(float(numbers[position]), float(numbers[position + 1]))
    return graft(Branch(kind, edge.number, float(threshold)))


def _with_constant(graft: Graft, kind: int, edge: Edge, codes: Ints, position: int) -> Tree:
    return graft(Branch(kind, edge.number, int(codes[position])))
