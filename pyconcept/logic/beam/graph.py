"""A task's facts as a graph of NumPy arrays, and rule bodies as trees over that graph.

The graph has a `Domain` for each type, and an `Edge` for each way to read a relation from one
argument to another. A body is a tree if each variable is reached from the head by one path. So
`orders.customer(y, x) AND orders.amount(y, z) AND z > 50` is the tree

    SOME order that links to x
        SOME amount of that order
            ABOVE 50

Whether a value satisfies a subtree does not depend on the example. So one mask for each branch,
computed from the leaves up, evaluates a body on all the examples (Yannakakis' algorithm).

A relation of three or more arguments gets a domain of its own, whose values are its facts. An edge
leads from each argument to the fact, and from the fact to each argument. A relation of one argument
is an edge to its facts too, with nothing beyond. An aggregate is an edge to a domain of numbers.

Values are known by integer *codes*, and a *mask* is a Boolean array with an entry for each value of
a domain. A tree's *length* is what it takes to describe it, in *nats* (natural logarithms of the
number of choices). `search.py` keeps a test only if its evidence exceeds that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyconcept.core.arrays import Mask
from pyconcept.core.effort import Effort
from pyconcept.logic.bias import NUMBER
from pyconcept.logic.builtins import exact, spelled
from pyconcept.logic.clause import Clause, Literal, Row, Signature, Term
from pyconcept.logic.constants import number_of
from pyconcept.logic.evaluate.arrays import Codes, Index, Ints
from pyconcept.logic.literal import ANY, Aggregate
from pyconcept.logic.task import Task

Floats = NDArray[np.float64]

CELLS_PER_STEP = 10  # cells of an array that take as long as one step
STEPS_PER_CALL = 150  # for a handful of calls to NumPy

# What goes into a test's length. Raising one makes that kind of test need more evidence.
_THRESHOLDS = 30  # a threshold counts as one of so many, since its neighbours say nearly the same
_POSITIVE_CHOICES, _NEGATED_CHOICES = 1.5, 3  # two tests in three are expected to be positive

# Rows that link to one row, on average, for that link to be followed back; more follows more links.
_MOST_SIBLINGS = 20
_REMEMBERED = 200  # subtrees whose masks are kept; raising it saves time and takes memory

# The kinds of branch, with what each says about a value. They are integers, so that trees sort.
SOME = 0  # the edge leads to some value that satisfies the subtree
NONE = 1  # the edge leads nowhere
IS = 2  # the edge leads to a given constant
IS_NOT = 3  # it does not
ABOVE = 4  # the value is greater than a threshold
UP_TO = 5  # it is not


@dataclass(eq=False)
class Domain:
    """The values that a variable can take, which are known by their codes from 0 to `size` - 1."""

    constants: Sequence[str] = ()
    size: int = 0
    is_nameable: bool = False  # rules may name its constants
    numbers: Floats | None = None  # if rules compare its values: rising, with NaN last for text
    is_of_facts: bool = False  # its values are the facts of a relation, so it is no variable
    edges: list[Edge] = field(default_factory=list)  # those that start here


@dataclass(eq=False)
class Edge:
    """A relation, read from one argument to another. A place of None is the fact as a whole.

    `starts` and `ends` have the codes of those two arguments, for each fact. `own_nats` is the
    description length of an aggregate, and None for any other edge.
    """

    number: int
    relation: Signature
    places: tuple[int | None, int | None]
    start: Domain
    end: Domain
    starts: Ints
    ends: Ints
    own_nats: float | None = None

    def reverses(self, other: Edge) -> bool:
        """Return whether it is the other edge, read in the opposite direction."""
        return self.relation == other.relation and self.places == other.places[::-1]

    def leads_back(self, came: Edge) -> bool:
        """Return whether it is useless after the edge `came`, because it only goes back along it.

        From an order's customer, going back gives that customer's other orders, which can be
        useful. It is useless if it gives just the same row, or very many unrelated rows.
        """
        gives_many = self.start.is_nameable or len(self.starts) > _MOST_SIBLINGS * self.start.size
        return self.reverses(came) and (self.is_function or gives_many)

    @cached_property
    def index(self) -> Index:
        return Index(self.starts)

    @cached_property
    def is_function(self) -> bool:
        """Whether no value leads to two."""
        return bool(np.bincount(self.starts).max(initial=0) <= 1)

    @cached_property
    def is_total(self) -> bool:
        """Whether every value leads somewhere."""
        return bool(np.bincount(self.starts, minlength=self.start.size).all())

    @cached_property
    def function(self) -> Ints:
        """For an edge that is a function: where each value leads, or -1 for nowhere."""
        ends = np.full(self.start.size, -1)
        ends[self.starts] = self.ends
        return ends


class Branch(NamedTuple):
    """One condition on a variable."""

    kind: int
    edge: int = -1  # its number; for a threshold, that of the edge that leads to the variable
    value: float = 0  # the code of a constant, or a threshold
    below: Tree = ()


Tree = tuple[Branch, ...]  # sorted, so that equal bodies are equal trees


class TreeSize(NamedTuple):
    """The size of a tree. `nats` is its description length, which its evidence must exceed."""

    literals: int = 0
    variables: int = 0
    nats: float = 0

    def plus(self, other: TreeSize) -> TreeSize:
        return TreeSize(
            self.literals + other.literals, self.variables + other.variables, self.nats + other.nats
        )


class _CodedArgument(NamedTuple):
    """One argument of a relation: its domain, and its code in each fact."""

    domain: Domain
    codes: Ints


def evidence(right: Any, wrong: Any, all_right: float, all_wrong: float) -> Any:
    """Return the log-likelihood ratio for a part having a higher share of positives than the rest.

    It is 0 if the share is not higher. `right` and `wrong` may be arrays, for many parts at once.
    """

    def entropy(one: Any, other: Any) -> Any:
        return _x_log_x(one + other) - _x_log_x(one) - _x_log_x(other)

    when_split = entropy(right, wrong) + entropy(all_right - right, all_wrong - wrong)
    is_richer = right * all_wrong > wrong * all_right
    return np.where(is_richer, entropy(all_right, all_wrong) - when_split, 0.0)


def _x_log_x(x: Any) -> Any:
    return x * np.log(np.maximum(x, 1e-9))


class Graph:
    """The graph of a task whose background is plain facts.

    `root` is the domain of the target's first argument, and `examples` has each example's code in
    it, with the positives first. Trees are rules only if the target has no other argument.
    """

    def __init__(self, task: Task, effort: Effort) -> None:
        self.task, self.effort = task, effort
        self.edges: list[Edge] = []
        self._codes: dict[str, Codes] = defaultdict(Codes)
        self.domains: dict[str, Domain] = defaultdict(Domain)  # by type, unless it is of numbers
        kind = task.types[task.head][0]
        self.root = self.domains[kind]
        self.examples = self._codes[kind].of(row[0] for row in (*task.positives, *task.negatives))
        for relation in task.bias.relations:
            effort.check()
            if not isinstance(relation[0], Aggregate):
                self._add(relation, task.facts.get(relation, ()))
        for kind, domain in self.domains.items():
            domain.constants = list(self._codes[kind].numbers)
            domain.size = len(domain.constants)
            domain.is_nameable = task.bias.may_name(kind)
        self.satisfying = lru_cache(_REMEMBERED)(self._satisfying)

    def _add(self, relation: Signature, rows: Sequence[Row]) -> None:
        """Add a relation's edges, except those that start at a number or need a second input."""
        types = self.task.types[relation]
        columns = [self._column(rows, place, kind) for place, kind in enumerate(types)]
        inputs = self.task.bias.inputs.get(relation, ())
        needed = {place for place, is_input in enumerate(inputs) if is_input}
        facts = _CodedArgument(Domain(size=len(rows), is_of_facts=True), np.arange(len(rows)))
        for place, start in enumerate(columns):
            is_number = start.domain.numbers is not None or types[place] == NUMBER
            if not is_number and needed <= {place}:
                other = 1 - place if len(columns) == 2 else None
                end = facts if other is None else columns[other]
                self._add_edge(relation, (place, other), start, end)
            if len(columns) > 2:
                self._add_edge(relation, (None, place), facts, start)

    def _add_edge(
        self,
        relation: Signature,
        places: tuple[int | None, int | None],
        start: _CodedArgument,
        end: _CodedArgument,
    ) -> None:
        number = len(self.edges)
        edge = Edge(number, relation, places, start.domain, end.domain, start.codes, end.codes)
        self.edges.append(edge)
        start.domain.edges.append(edge)

    def _column(self, rows: Sequence[Row], place: int, kind: str) -> _CodedArgument:
        """Return an argument's domain and codes. Each column of numbers has a domain of its own."""
        if kind not in self.task.bias.numbers:
            return _CodedArgument(
                self.domains[kind], self._codes[kind].of([row[place] for row in rows])
            )
        own = Codes()
        codes = own.of([row[place] for row in rows])
        numbers = np.array(list(map(_number, own.numbers)), float)
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return _CodedArgument(Domain(size=len(distinct), numbers=distinct), ranks[codes])

    def aggregate_edge(
        self, aggregate: Aggregate, start: Domain, values: Floats, nats: float
    ) -> Edge:
        """Add an edge for an aggregate, given its value at each code of `start`, or NaN.

        It is not among the edges of `start`, since a search chooses which aggregates to try.
        """
        starts = np.flatnonzero(np.isfinite(values))
        numbers, ends = np.unique(values[starts], return_inverse=True)
        end = Domain(size=len(numbers), numbers=numbers)
        number = len(self.edges)
        self.edges.append(Edge(number, aggregate.signature, (0, 1), start, end, starts, ends, nats))
        return self.edges[-1]

    def aggregates_in(self, tree: Tree) -> list[Edge]:
        """Return the edges of the aggregates that a tree compares."""
        links = [(self.edges[b.edge], b.below) for b in tree if b.kind == SOME]
        below = [edge for _, subtree in links for edge in self.aggregates_in(subtree)]
        return [edge for edge, _ in links if edge.own_nats is not None] + below

    def binds(self, tree: Tree) -> bool:
        """Return whether a tree gives its variable values, as negations and aggregates do not."""
        return any(b.kind in (SOME, IS) and self.edges[b.edge].own_nats is None for b in tree)

    def _satisfying(self, domain: Domain, tree: Tree) -> Mask:
        """Return which of a domain's values satisfy a tree. Call the cached `satisfying`."""
        if len(tree) != 1:
            masks = [self.satisfying(domain, (branch,)) for branch in tree]
            return np.logical_and.reduce(masks) if masks else np.ones(domain.size, bool)
        ((kind, number, value, below),) = tree
        if domain.numbers is not None:
            return domain.numbers > value if kind == ABOVE else domain.numbers <= value
        edge = self.edges[number]
        found = np.zeros(domain.size, bool)
        self.effort.spend(STEPS_PER_CALL + len(edge.ends) // (3 * CELLS_PER_STEP))
        if kind in (IS, IS_NOT):
            found[edge.starts[edge.ends == value]] = True
        else:
            found[edge.starts[self.satisfying(edge.end, below)[edge.ends]]] = True
        return ~found if kind in (NONE, IS_NOT) else found

    def covered(self, trees: Sequence[Tree], codes: Ints) -> Mask:
        """Return which of some examples, given by their codes, any of the trees covers."""
        covered = np.zeros(len(codes), bool)
        for tree in trees:
            covered |= self.satisfying(self.root, tree)[codes]
        return covered

    def mistakes(self, trees: Sequence[Tree]) -> tuple[int, int]:
        """Return how many positives a program misses, and how many negatives it covers."""
        is_positive = np.arange(len(self.examples)) < len(self.task.positives)
        wrong = self.covered(trees, self.examples) != is_positive
        return int(wrong[is_positive].sum()), int(wrong[~is_positive].sum())

    def size(self, tree: Tree) -> TreeSize:
        """Return the size of a tree, without the head's variable."""
        total = TreeSize()
        for branch in tree:
            edge = self.edges[branch.edge]
            total = total.plus(self.size_of(branch.kind, edge)).plus(self.size(branch.below))
        return total

    @staticmethod
    def size_of(kind: int, edge: Edge) -> TreeSize:
        """Return the size of one branch, without its subtree.

        Its length is the logarithm of the number of branches that could have stood in its place.
        """
        if kind in (ABOVE, UP_TO):
            return TreeSize(1, 0, log(2 * min(_THRESHOLDS, edge.end.size)))
        if edge.own_nats is not None:
            return TreeSize(1, 1, edge.own_nats)
        choices = len(edge.start.edges) * (edge.end.size if kind in (IS, IS_NOT) else 1)
        nats = log(choices * (_NEGATED_CHOICES if kind in (NONE, IS_NOT) else _POSITIVE_CHOICES))
        if edge.start.is_of_facts:
            # This is an argument of a literal that has been counted, with a variable in each place.
            return TreeSize(0, -1 if kind == IS else 0, nats)
        return TreeSize(1, edge.relation[1] - 1 if kind == SOME else 0, nats)

    def clause(self, tree: Tree) -> Clause:
        """Return a tree as a rule."""
        if self.binder and not self.binds(tree):
            tree = (Branch(SOME, self.binder.number), *tree)
        body = self._literals(tree, 0, count(1))
        return Clause.of(Literal(self.task.head[0], (0,)), body)

    @cached_property
    def binder(self) -> Edge | None:
        """An edge that every example has, such as `customers(x)`, or None if there is none.

        A body of only negations and aggregates needs it, to give the head's variable its values.
        A relation of several arguments would add a variable that nothing uses. That is accepted
        only if aggregates are allowed, since they could otherwise not be used at all.
        """
        most_arguments = self.task.bias.variables if self.task.bias.aggregates else 1
        edges = sorted(self.root.edges, key=lambda edge: edge.relation[1])
        short = (edge for edge in edges if edge.relation[1] <= most_arguments)
        return next((edge for edge in short if edge.index.counts(self.examples).all()), None)

    def comparison(self, variable: int, branch: Branch) -> Literal:
        """Return the literal for a threshold on a variable.

        Among decimals a threshold keeps its point, which tells an export to expect them.
        """
        numbers = self.edges[branch.edge].end.numbers
        text = spelled(branch.value)
        if numbers is not None and (numbers % 1 > 0).any() and text.lstrip("-").isdigit():
            text += ".0"
        return Literal(">" if branch.kind == ABOVE else "<=", (variable, text))

    def covering_everything(self) -> list[Tree]:
        """Return a program that covers every example, or no rules if no literal does."""
        if self.binder:
            return [()]
        for edge in self.root.edges:
            fits = edge.relation[1] <= self.task.bias.variables
            if fits and edge.index.counts(self.examples).all():
                return [(Branch(SOME, edge.number),)]
        return []

    def _literals(self, tree: Tree, variable: int, fresh: Iterator[int]) -> Iterator[Literal]:
        """Yield the literals of a tree about a variable. `fresh` gives the new variables."""
        for branch in tree:
            if branch.kind in (ABOVE, UP_TO):
                yield self.comparison(variable, branch)
                continue
            edge = self.edges[branch.edge]
            name, arity = edge.relation
            terms: list[Term] = [ANY if branch.kind == NONE else next(fresh) for _ in range(arity)]
            terms[edge.places[0] or 0] = variable
            # Below an edge to a fact, each branch is about one argument of this same literal.
            on_arguments = branch.below if edge.end.is_of_facts else (branch,)
            subtrees = []
            for part in on_arguments:
                inner = self.edges[part.edge]
                place = inner.places[1] or 0
                if part.kind in (IS, IS_NOT):
                    terms[place] = inner.end.constants[int(part.value)]
                elif part.kind == SOME:
                    subtrees.append((part.below, int(terms[place])))
            yield Literal(name, tuple(terms), branch.kind in (NONE, IS_NOT))
            for subtree, child in subtrees:
                yield from self._literals(subtree, child, fresh)


def _number(constant: str) -> float | None:
    """Return a constant's number. One that a background rule computes may be a ratio."""
    number = number_of(constant)
    return float(ratio) if number is None and (ratio := exact(constant)) else number
