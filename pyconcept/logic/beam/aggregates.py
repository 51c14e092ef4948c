"""The aggregates that can be learned from a `Graph`, and their values as NumPy arrays.

A learned aggregate has four parts. Those of "the sum of the amounts of a customer's orders whose
product is a toy" are:

    route       the links from the subject to the things that are added up: customer to orders
    function    SUM
    column      the links from a thing to its number: order to amount
    filters     tests on each thing: its product has the category "toys"

A count needs no column. If it has one, it counts the different values in that column, such as the
different products of a customer's orders.

An `AggregatePlan` holds those parts as edges of the graph. `AggregateCatalog` lists the choices for
each part, and writes a plan as an `Aggregate` for a rule. `Groups` computes a plan's values.

In the graph (`graph.py`), a *domain* holds the values of one type, and an *edge* reads a relation
from one argument to another. The example uses these edges:

    customer --> order --> amount                    the route, and then the column
                 order --> product --> category      the path of the filter

An edge *is a function* if it leads from each value to at most one. A route must lead to several
things, whereas a column and a filter's path use only functions. A domain is *nameable* if rules may
name its constants, as they do "toys". It is *of facts* if it stands for the facts of a relation
with three or more arguments; edges lead from each argument to such a fact, and back.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Mask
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
)
from pyconcept.logic.days import AS_DAY, with_real_days
from pyconcept.logic.evaluate.arrays import Ints, run_starts
from pyconcept.logic.literal import ANY, Aggregate, AggregateQuery, Literal, Term, aggregate_literal

Path = tuple[int, ...]  # the numbers of some edges, each of which starts where the last one ends

# A route of two links may pair subjects with this many things, or else with this many times the
# rows of its longer link. Raising either tries more such routes, and takes more memory.
_FEW_PAIRS, _PAIRS_PER_ROW = 300_000, 2
_SIGNIFICANT_DIGITS = 12  # kept of a sum or a mean, so that rounding errors split no equal values


class PathFilter(NamedTuple):
    """A test on a thing: `path` leads to one value, and `branch` is a condition on that."""

    path: Path
    branch: Branch


class AggregatePlan(NamedTuple):
    """An aggregate in terms of the graph. Its `filters` are sorted."""

    route: Path
    function: str = "COUNT"
    column: Path = ()
    filters: tuple[PathFilter, ...] = ()


class Groups:
    """Some subjects with the things that a route leads to, as pairs in the order of the subjects.

    Attributes
    ----------
    owners, things
        For each pair, the subject's position among `size` subjects, and the thing's code.
    """

    def __init__(self, graph: Graph, route: Path, subjects: Ints) -> None:
        self._graph = graph
        self.size = len(subjects)
        owners = np.arange(len(subjects))
        things = subjects
        for edge in map(graph.edges.__getitem__, route):
            positions, facts = edge.index.follow(things)
            owners, things = owners[positions], edge.ends[facts]
            graph.effort.spend(2 * STEPS_PER_CALL + 3 * len(things) // CELLS_PER_STEP)
        self._domain = edge.end
        if len(route) > 1:  # a thing counts once, in however many ways it is reached
            cells = np.sort(owners * edge.end.size + things)
            owners, things = np.divmod(cells[run_starts(cells)], edge.end.size)
        self.owners, self.things = owners, things
        self._starts = run_starts(owners)
        self.reached, self.numbers = cache(self._reached), cache(self._numbers)
        self._cells = cache(self._number_cells)

    def _reached(self, path: Path) -> Ints:
        """Return the code that a path leads to from each thing, or -1 if it leads nowhere."""
        if not path:
            return self.things
        codes = self.reached(path[:-1])
        return np.where(codes >= 0, self._graph.edges[path[-1]].function[codes], -1)

    def _numbers(self, path: Path) -> Floats:
        """Return the number that a path leads to from each thing, or NaN."""
        domain = self._graph.edges[path[-1]].end if path else self._domain
        numbers = domain.numbers
        if numbers is None:  # it is a flag, whose constants are 0 and 1
            numbers = np.array([constant == "1" for constant in domain.constants], float)
        return np.append(numbers, np.nan)[self.reached(path)]

    def _number_cells(self, path: Path) -> tuple[Ints, Ints]:
        """Give one number, its cell, to all the pairs that have the same subject and the same code.

        The result is each cell's subject, and each pair's cell.
        """
        width = self._graph.edges[path[-1]].end.size + 1  # with room for "nowhere"
        keys, cells = np.unique(self.owners * width + self.reached(path) + 1, return_inverse=True)
        return keys // width, cells

    def passing(self, filters: Sequence[PathFilter]) -> Mask:
        """Return which pairs pass all the filters."""
        kept = np.ones(len(self.things), bool)
        for path, branch in filters:
            if branch.kind in (ABOVE, UP_TO):
                numbers = self.numbers(path)
                kept &= numbers > branch.value if branch.kind == ABOVE else numbers <= branch.value
            else:
                satisfying = self._graph.satisfying(self._graph.edges[branch.edge].start, (branch,))
                codes = self.reached(path)
                kept &= satisfying[codes] & (codes >= 0)
        return kept

    def values(self, plan: AggregatePlan) -> Floats:
        """Return an aggregate's value for each subject, or NaN where it has none."""
        self._graph.effort.spend(3 * STEPS_PER_CALL + len(self.things) // CELLS_PER_STEP)
        kept = self.passing(plan.filters)
        if plan.function == "COUNT" and plan.column:
            owners, cells = self._cells(plan.column)
            kept &= self.reached(plan.column) >= 0
            occurs = np.bincount(cells[kept], minlength=len(owners)) > 0
            return np.bincount(owners[occurs], minlength=self.size).astype(float)
        if plan.function == "COUNT":
            return self._reduced(np.add, kept.astype(float), 0)
        numbers = self.numbers(plan.column)
        if plan.function in ("MIN", "MAX"):
            extreme = np.fmin if plan.function == "MIN" else np.fmax
            return self._reduced(extreme, np.where(kept, numbers, np.nan), np.nan)
        kept &= np.isfinite(numbers)
        totals = self._reduced(np.add, np.where(kept, numbers, 0), 0)
        if plan.function == "MEAN":
            counts = self._reduced(np.add, kept.astype(float), 0)
            totals /= np.where(counts > 0, counts, np.nan)
        return _rounded(totals)

    def _reduced(self, operation: np.ufunc, cells: Floats, of_nothing: float) -> Floats:
        values = np.full(self.size, float(of_nothing))
        if len(cells):
            values[self.owners[self._starts]] = operation.reduceat(cells, self._starts)
        return values


def _rounded(values: Floats) -> Floats:
    """Round off the errors of adding floats, so that 0.1 + 0.2 is 0.3 as it is in a rule."""
    if not (largest := np.fmax.reduce(np.abs(values), initial=0)):
        return values
    decimals = _SIGNIFICANT_DIGITS - int(np.ceil(np.log10(largest)))
    return np.round(values, min(max(decimals, 0), 300))


class AggregateCatalog:
    """The choices for each part of an aggregate over one graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._edges = graph, graph.edges
        self.measures, self.paths = cache(self._measures), cache(self._paths)
        self.definition = cache(self._definition)

    def routes(self, subject: Domain, links: int) -> list[Path]:
        """Return the routes of one link, or of up to two, whose last link can lead to several."""
        routes: list[Path] = []
        for first in self._links_from(subject):
            if not first.is_function:
                routes.append((first.number,))
            if links > 1 and not first.end.is_nameable:
                seconds = self._links_from(first.end)
                routes += [(first.number, s.number) for s in seconds if _is_route(first, s)]
        return routes

    def _links_from(self, domain: Domain) -> list[Edge]:
        """Return the edges that lead on from a domain, apart from empty ones and the target's."""
        links = []
        for edge in domain.edges:
            _, arity = edge.relation
            if arity > 1 and edge.relation != self._graph.task.head and len(edge.ends):
                links.append(edge)
        return links

    def end_of(self, path: Path) -> Domain:
        """Return the domain that a path, which must not be empty, leads to."""
        return self._edges[path[-1]].end

    def _paths(self, route: Path, links: int) -> list[Path]:
        """Return the paths that lead from a thing to one value, by up to `links` other rows.

        From an order, the path to its amount passes no other row, and the path to its product's
        category passes one. The first path is the empty one. No path returns to the subject.
        """
        paths: list[Path] = [()]
        for path in paths:  # This is a breadth-first search, and the list is its queue.
            domain = self.end_of(route + path)
            if domain.is_nameable and path:  # A constant such as "toys" ends a path.
                continue
            for edge in self._links_from(domain):
                longer = (*path, edge.number)
                rows = sum(not self._is_value(self._edges[number]) for number in longer)
                if edge.is_function and rows <= links and not self._returns(route, longer):
                    paths.append(longer)
        return paths

    @staticmethod
    def _is_value(edge: Edge) -> bool:
        """Return whether an edge leads to a number, a constant or a fact, and not to a row."""
        return edge.end.numbers is not None or edge.end.is_nameable or edge.end.is_of_facts

    def _returns(self, route: Path, path: Path) -> bool:
        """Return whether a path retraces the whole route, or its own last link."""
        edges = [self._edges[number] for number in path]
        if len(edges) > 1 and edges[-1].reverses(edges[-2]):
            return True
        pairs = zip(edges, reversed(route), strict=False)
        return len(path) == len(route) and all(e.reverses(self._edges[n]) for e, n in pairs)

    def _measures(self, route: Path, links: int) -> list[tuple[str, Path]]:
        """Return each function with each column that it can take."""
        measures: list[tuple[str, Path]] = [("COUNT", ())]
        for column in self.paths(route, links):
            functions = _functions_for(self._edges[(route + column)[-1]], is_column=bool(column))
            measures += [(function, column) for function in functions]
        return list(dict.fromkeys(measures))

    def columns(self, route: Path, links: int) -> list[Path]:
        """Return the paths from a thing to a number."""
        paths = self.paths(route, links)
        return [path for path in paths if self.end_of(route + path).numbers is not None]

    def tested_edges(self, route: Path, links: int) -> Iterator[tuple[Path, Edge]]:
        """Yield each edge that a filter can test for a constant or for a fact, after its path."""
        for path in self.paths(route, links):
            domain = self.end_of(route + path)
            if domain.is_nameable and path:
                continue
            for edge in domain.edges:
                is_back = edge.reverses(self._edges[(route + path)[-1]])
                if not is_back and edge.relation != self._graph.task.head:
                    yield path, edge

    def filters_on(self, path: Path, edge: Edge, constants: Sequence[int]) -> Iterator[PathFilter]:
        """Yield the tests of one edge: whether it leads anywhere, and to each of some constants."""
        is_literal = not edge.start.is_of_facts  # or else it is only an argument of one
        may_negate = self._graph.task.bias.negation and is_literal
        if is_literal and not edge.is_total:
            kinds = (SOME, NONE) if may_negate else (SOME,)
            yield from (PathFilter(path, Branch(kind, edge.number)) for kind in kinds)
        has_others = may_negate and edge.is_function and edge.end.size > 2
        comparisons = (IS, IS_NOT) if has_others else (IS,)
        for kind in comparisons:
            yield from (PathFilter(path, Branch(kind, edge.number, code)) for code in constants)

    def threshold_filter(
        self, route: Path, column: Path, kind: int, threshold: float
    ) -> PathFilter:
        """Return the test that a thing's number is `ABOVE` a threshold, or `UP_TO` it."""
        return PathFilter(column, Branch(kind, (route + column)[-1], threshold))

    def _definition(self, plan: AggregatePlan) -> Aggregate:
        """Return a plan as the aggregate of a rule, whose one input is the subject."""
        body = _BodyBuilder(self._graph)
        thing = body.follow(0, plan.route)
        value = body.follow(thing, plan.column)
        for path, branch in plan.filters:
            body.test(body.follow(thing, path), branch)
        is_count = plan.function == "COUNT"
        terms = body.identity(value) if is_count else [value, *body.identity(thing)]
        query = AggregateQuery(tuple(dict.fromkeys(terms)), body.literals())
        # Only the aggregate is kept from this literal, so any variable will do for its result.
        subject, unused_result = 0, -1
        aggregate = aggregate_literal(plan.function, query, [subject], unused_result).aggregate
        assert aggregate
        return aggregate

    def fits(self, plan: AggregatePlan) -> bool:
        """Return whether a plan keeps to the limits on size, and no filter fixes its column."""
        if any(b.kind == IS and (*path, b.edge) == plan.column for path, b in plan.filters):
            return False
        body = self.definition(plan).query.body
        bias = self._graph.task.bias
        variables = {variable for literal in body for variable in literal.variables}
        return len(body) <= bias.conditions and len(variables) <= bias.variables


def _functions_for(edge: Edge, is_column: bool) -> Sequence[str]:
    """Return the functions that make sense for the values that an edge leads to.

    `is_column` is false if those values are the things themselves.
    """
    if edge.relation[0].endswith(AS_DAY):
        return ("COUNT", "MIN", "MAX")
    if edge.end.numbers is not None:
        return ("SUM", "MEAN", "MIN", "MAX")
    if not is_column or edge.end.is_of_facts:
        return ()
    is_flag = edge.end.is_nameable and set(edge.end.constants) == {"0", "1"}
    return ("COUNT", "MEAN") if is_flag else ("COUNT",)  # the mean of a flag is a share


def _is_route(first: Edge, second: Edge) -> bool:
    """Return whether a second link leads on to several things, and not to too many."""
    if second.is_function or second.end.numbers is not None or second.leads_back(first):
        return False
    pairs = int(second.index.counts(first.ends).sum())
    most = max(_FEW_PAIRS, _PAIRS_PER_ROW * max(len(first.ends), len(second.ends)))
    return pairs <= most


class _DraftLiteral(NamedTuple):
    """A literal whose arguments can still be replaced by constants."""

    relation: str
    arguments: list[Term]
    negated: bool = False


class _BodyBuilder:
    """The body of an aggregate, as it is put together by walking along paths of the graph.

    The walk goes from node to node. A *node* is a number that stands for a variable, and variable 0
    is the subject. For the example at the top of this module, the calls add these literals:

        follow(0, route)        returns 1, and adds orders.customer(1, 0)
        follow(1, column)       returns 2, and adds orders.amount(1, 2)
        follow(1, path)         returns 3, and adds orders.product(1, 3)
        test(3, IS toys)        adds products.category(3, toys)

    In a domain of facts, a node stands for a whole literal instead, and the next edge only picks
    one of its arguments. A link that leads to one value is stated once, however many parts use it.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._fresh = count(1)  # Variables and other nodes take their numbers from one sequence.
        self._atoms: list[_DraftLiteral] = []
        self._literal_at: dict[int, _DraftLiteral] = {}  # for each node that stands for a literal
        self._reached: dict[tuple[int, int], int] = {}  # where an edge leads, from a node

    def follow(self, node: int, path: Path) -> int:
        """Return the node that a path leads to, and add the literals that are still lacking."""
        for edge in map(self._graph.edges.__getitem__, path):
            if (node, edge.number) not in self._reached:
                end = self._reached[node, edge.number] = self._step(node, edge)
                # Going back along the same link needs no new literal, if it can only lead here.
                for back in edge.end.edges:
                    if back.is_function and back.reverses(edge):
                        self._reached[end, back.number] = node
            node = self._reached[node, edge.number]
        return node

    def _step(self, node: int, edge: Edge) -> int:
        """Follow one edge for the first time, and return the node at its end."""
        atom = self._atom(node, edge, negated=False)
        _, end_argument = edge.places
        if end_argument is not None:
            return int(atom.arguments[end_argument])
        # The edge leads to the fact as a whole.
        fact_node = next(self._fresh)
        self._literal_at[fact_node] = atom
        return fact_node

    def _atom(self, node: int, edge: Edge, negated: bool) -> _DraftLiteral:
        """Return the literal that states an edge from a node. It is added, if it is a new one."""
        if node in self._literal_at:
            return self._literal_at[node]
        name, arity = edge.relation
        start_argument, _ = edge.places
        assert start_argument is not None  # Only an edge from a fact starts at no argument.
        arguments: list[Term] = [ANY if negated else next(self._fresh) for _ in range(arity)]
        arguments[start_argument] = node
        self._atoms.append(_DraftLiteral(name, arguments, negated))
        return self._atoms[-1]

    def test(self, node: int, branch: Branch) -> None:
        """Add a condition on a node. `graph.py` lists the kinds of branch."""
        edge = self._graph.edges[branch.edge]
        if branch.kind in (ABOVE, UP_TO):
            comparison = self._graph.comparison(node, branch)
            self._atoms.append(_DraftLiteral(comparison.relation, list(comparison.arguments)))
        elif branch.kind == SOME:
            self.follow(node, (edge.number,))
        else:
            atom = self._atom(node, edge, negated=branch.kind != IS)
            if branch.kind != NONE:  # It is IS or IS_NOT, which name a constant.
                _, end_argument = edge.places
                assert end_argument is not None
                atom.arguments[end_argument] = edge.end.constants[int(branch.value)]

    def identity(self, thing: int) -> list[int]:
        """Return the variables that tell one thing from another."""
        arguments = self._literal_at[thing].arguments if thing in self._literal_at else [thing]
        return [term for term in arguments if isinstance(term, int) and term != 0]

    def literals(self) -> tuple[Literal, ...]:
        """Return the finished body."""
        literals = [Literal(name, tuple(terms), negated) for name, terms, negated in self._atoms]
        return tuple(with_real_days(literals))
