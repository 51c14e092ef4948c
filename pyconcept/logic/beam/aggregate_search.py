"""Hill climbing for the aggregates that best tell some examples apart.

There are far too many aggregates to try them all at each step of the beam search, since a filter
may have any threshold. So `search.py` asks for a few at a time, and adds them to its graph as if
they were columns of numbers. This is feature construction.

The climb starts from the best simple aggregates, which have no filter or only count what passes
one. A move changes the function and the column, adds or drops a filter, or shifts a filter's
threshold. An aggregate is scored as a test is in the beam search: by the evidence for its best
comparison, less its description length.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from math import inf, log
from typing import NamedTuple

import numpy as np

from pyconcept.core.thresholds import shortest
from pyconcept.logic.beam.aggregates import (
    AggregateCatalog,
    AggregatePlan,
    Groups,
    Path,
    PathFilter,
)
from pyconcept.logic.beam.graph import (
    ABOVE,
    IS,
    SOME,
    UP_TO,
    Edge,
    Floats,
    Graph,
    evidence,
)
from pyconcept.logic.evaluate.arrays import Ints, run_starts

# Raising any of these finds more aggregates, and takes longer.
MOST_LINKS = 2  # in a route, and again from a thing to the row that a filter or a column reads
MOST_FILTERS = 3  # in one aggregate
_STARTS = 3  # simple aggregates from which a climb may start
_CONSTANTS = 8  # of one column, that are tried as filters
_QUANTILES = (0.2, 0.5, 0.8)  # of a column, at which a new filter may have its threshold
_SHIFTS = (1 / 8, 1 / 32, 1 / 128, 1 / 512)  # shares of the things, by which a threshold is moved
_MOST_OF_A_CLASS = 2000  # examples on which aggregates are scored
_MOST_STEPS = 20_000_000  # for all the climbs of one search

_START_SHARE = 0.7  # of its length, that a start needs as evidence; more makes fewer climbs
_NATS_PER_DIGIT = 1.0  # of a filter's threshold; more gives rounder thresholds
_NATS_PER_LINK = 1.0  # of a route or a column; more favours plain counts of the nearest rows
_STEPS_PER_SCORE = 1200


class _ScoredAggregate(NamedTuple):
    """An aggregate with its best comparison. `is_plain` says that a rule can do without it."""

    plan: AggregatePlan
    evidence: float
    nats: float
    is_plain: bool = False

    @property
    def surplus(self) -> float:
        return self.evidence - self.nats


class AggregateFinder:
    """Finds aggregates for one search, and keeps the graph's aggregate edges up to date."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._catalog = AggregateCatalog(graph)
        self._steps_left = _MOST_STEPS
        self._edges: dict[AggregatePlan, Edge] = {}
        # Each route, with the link from the head to its subjects, or None if the head is that.
        self._routes: dict[Path, Edge | None] = {}
        # An aggregate may also be about a linked row, such as one of a customer's accounts. That is
        # tried for links that lead to several rows, and not for those to constants or facts.
        for link in graph.root.edges:
            if not (link.is_function or link.end.is_nameable or link.end.is_of_facts):
                self._routes |= dict.fromkeys(self._catalog.routes(link.end, 1), link)
        self._routes |= dict.fromkeys(self._catalog.routes(graph.root, MOST_LINKS))

    def propose(
        self, codes: Ints, right: Floats, wrong: Floats, known: Sequence[Edge]
    ) -> list[Edge]:
        """Return edges for the best aggregates on some examples. Climbs also start from `known`.

        The three arrays have one entry for each example: its code in the head's domain, its weight
        as a positive, and its weight as a negative.
        """
        if self._steps_left <= 0 or not (self._routes and right.any() and wrong.any()):
            return []
        spent = self._graph.effort.spent
        kept = np.sort(np.concatenate([_spread(np.flatnonzero(w)) for w in (right, wrong)]))
        examples = (codes[kept], right[kept], wrong[kept])
        climbers = {
            route: _Climber(self._graph, self._catalog, route, link, len(self._routes), *examples)
            for route, link in self._routes.items()
        }
        simple = [start for climber in climbers.values() for start in climber.starts()]
        simple.sort(key=lambda start: -start.surplus)
        starts = [plan for plan, edge in self._edges.items() if edge in known]
        starts += [s.plan for s in simple[:_STARTS] if s.evidence > _START_SHARE * s.nats]
        peaks = dict.fromkeys(climbers[plan.route].climb(plan) for plan in starts)
        self._steps_left -= self._graph.effort.spent - spent
        return [self._edge(peak) for peak in peaks if peak.surplus > 0 and not peak.is_plain]

    def _edge(self, found: _ScoredAggregate) -> Edge:
        plan, graph = found.plan, self._graph
        if plan not in self._edges:
            subjects = graph.edges[plan.route[0]].start
            values = Groups(graph, plan.route, np.arange(subjects.size)).values(plan)
            aggregate = self._catalog.definition(plan)
            self._edges[plan] = graph.aggregate_edge(aggregate, subjects, values, found.nats)
        return self._edges[plan]


def _spread(positions: Ints) -> Ints:
    """Return at most `_MOST_OF_A_CLASS` of some positions, evenly spaced."""
    size = min(len(positions), _MOST_OF_A_CLASS)
    return positions[np.arange(size) * len(positions) // size]


class _Climber:
    """Scores the aggregates of one route on some examples, and climbs among them.

    With a `link`, an example has several subjects, and passes a test if any of them does.
    `routes` is the number of routes that there are to choose from.
    """

    def __init__(
        self,
        graph: Graph,
        catalog: AggregateCatalog,
        route: Path,
        link: Edge | None,
        routes: int,
        codes: Ints,
        right: Floats,
        wrong: Floats,
    ) -> None:
        self._graph = graph
        self._catalog = catalog
        self._route = route
        self._link = link
        self._totals = float(right.sum()), float(wrong.sum())
        examples = np.arange(len(codes))
        if link:
            examples, facts = link.index.follow(codes)
            codes = link.ends[facts]
        self._firsts = run_starts(examples)  # of each example's subjects
        self._right, self._wrong = right[examples[self._firsts]], wrong[examples[self._firsts]]
        self._groups = Groups(graph, route, codes)
        # How far each thing's example is from the average, in its share of positive weight.
        self._residuals = (right - (right + wrong) * right.sum() / sum(self._totals))[examples]
        self._measures = catalog.measures(route, MOST_LINKS)
        self._sorted_numbers = cache(self._sort_numbers)
        self._filters = list(self._first_filters())
        first = graph.size_of(SOME, graph.edges[route[0]])
        self._least_nats = first.nats + log(routes * len(self._measures))
        self._scored, self._filter_nats = cache(self._score), cache(self._length_of)

    def starts(self) -> list[_ScoredAggregate]:
        """Return the best count for each path to a filter, and the best use of each column."""
        plans = [AggregatePlan(self._route, *measure) for measure in self._measures]
        plans += [AggregatePlan(self._route, filters=(test,)) for test in self._filters]
        best: dict[tuple[bool, Path], _ScoredAggregate] = {}
        for scored in sorted(map(self._scored, plans), key=lambda one: -one.surplus):
            plan = scored.plan
            column = plan.filters[0].path if plan.filters else plan.column
            counts_things = plan.function == "COUNT" and not plan.column
            best.setdefault((counts_things, column), scored)
        return [scored for scored in best.values() if self._catalog.fits(scored.plan)]

    def climb(self, plan: AggregatePlan) -> _ScoredAggregate:
        """Return the aggregate at which no move gives an improvement."""
        best = self._scored(plan)
        while True:
            start = best = self._with_best_thresholds(best)
            best = self._best(
                best, (best.plan._replace(function=f, column=c) for f, c in self._measures)
            )
            best = self._best(best, self._with_other_filters(best.plan))
            if best is start:
                return best

    def _best(self, best: _ScoredAggregate, plans: Iterable[AggregatePlan]) -> _ScoredAggregate:
        for scored in map(self._scored, plans):
            if scored.surplus > best.surplus and self._catalog.fits(scored.plan):
                best = scored
        return best

    def _with_other_filters(self, plan: AggregatePlan) -> Iterator[AggregatePlan]:
        """Yield the plan without each of its filters, and with each other one."""
        for dropped in plan.filters:
            yield plan._replace(filters=tuple(t for t in plan.filters if t != dropped))
        # There is one test of a kind on each edge, and a constant leaves no room for any other.
        taken = {(path, branch.edge, branch.kind) for path, branch in plan.filters}
        if len(plan.filters) >= MOST_FILTERS:
            return
        for test in self._filters:
            kinds = (IS, test.branch.kind)
            if taken.isdisjoint((test.path, test.branch.edge, kind) for kind in kinds):
                yield plan._replace(filters=tuple(sorted((*plan.filters, test))))

    def _with_best_thresholds(self, best: _ScoredAggregate) -> _ScoredAggregate:
        """Move the threshold of each filter in turn, by ever smaller shifts."""
        for place, (path, branch) in enumerate(best.plan.filters):
            if branch.kind not in (ABOVE, UP_TO):
                continue
            for shift in _SHIFTS:
                plan = best.plan
                numbers = self._sorted_numbers(path)
                below = np.searchsorted(numbers, plan.filters[place].branch.value, "right")
                shares = (below / max(1, len(numbers)) + shift * k for k in range(-3, 4))
                moved = (
                    PathFilter(path, branch._replace(value=threshold))
                    for threshold in self._thresholds(path, shares, shift / 2)
                )
                before = plan.filters[:place]
                after = plan.filters[place + 1 :]
                best = self._best(
                    best, (plan._replace(filters=(*before, t, *after)) for t in moved)
                )
        return best

    def _sort_numbers(self, column: Path) -> Floats:
        numbers = self._groups.numbers(column)
        return np.sort(numbers[np.isfinite(numbers)])

    def _thresholds(self, column: Path, shares: Iterable[float], slack: float) -> list[float]:
        """Return the roundest threshold within `slack` of each of some quantiles of a column."""
        numbers = self._sorted_numbers(column)
        thresholds = []
        has_two_values = len(numbers) > 0 and numbers[0] < numbers[-1]
        if not has_two_values:
            return []
        for share in shares:
            ends = (min(max(0, share + by), 1) * (len(numbers) - 1) for by in (-slack, slack))
            low, high = (float(numbers[round(end)]) for end in ends)
            if low == high == numbers[-1]:
                low = float(numbers[np.searchsorted(numbers, high) - 1])
            elif low == high:
                high = float(numbers[np.searchsorted(numbers, low, "right")])
            thresholds.append(float(shortest(low, high)))
        return list(dict.fromkeys(thresholds))

    def _first_filters(self) -> Iterator[PathFilter]:
        """Yield the filters that a move may add."""
        catalog, route = self._catalog, self._route
        for path, edge in catalog.tested_edges(route, MOST_LINKS):
            yield from catalog.filters_on(path, edge, self._informative_constants(path, edge))
        for column in catalog.columns(route, MOST_LINKS):
            for threshold in self._thresholds(column, _QUANTILES, _SHIFTS[0] / 2):
                for kind in (ABOVE, UP_TO):
                    yield catalog.threshold_filter(route, column, kind, threshold)

    def _informative_constants(self, path: Path, edge: Edge) -> list[int]:
        """Return the constants of an edge whose things belong most unevenly to the two classes."""
        if not edge.end.is_nameable:
            return []
        codes = self._groups.reached(path)
        pairs = np.flatnonzero(codes >= 0)
        positions, facts = edge.index.follow(codes[pairs])
        residuals = self._residuals[self._groups.owners[pairs[positions]]]
        counts = np.bincount(edge.ends[facts])
        unevenness = np.abs(np.bincount(edge.ends[facts], residuals)) / np.sqrt(counts + 1)
        ranked = np.argsort(-unevenness, kind="stable")
        return [int(code) for code in ranked[counts[ranked] > 0][:_CONSTANTS]]

    def _length_of(self, test: PathFilter) -> float:
        """Return a filter's description length, in nats, with that of the links before it."""
        edges, (kind, number, value, _) = self._graph.edges, test.branch
        nats = sum(self._graph.size_of(SOME, edges[link]).nats for link in test.path)
        nats += self._graph.size_of(kind, edges[number]).nats
        digits = len(Decimal(repr(value)).normalize().as_tuple().digits)
        return nats + (_NATS_PER_DIGIT * (digits - 1) if kind in (ABOVE, UP_TO) else 0)

    def _score(self, plan: AggregatePlan) -> _ScoredAggregate:
        """Compute an aggregate, and score it by its best threshold and its description length."""
        self._graph.effort.spend(_STEPS_PER_SCORE + len(self._right) // 2)
        nats = self._least_nats + sum(map(self._filter_nats, plan.filters))
        nats += _NATS_PER_LINK * (len(plan.route) + len(plan.column) - 1)
        values = self._groups.values(plan)
        if self._link and len(values):
            highest, lowest = (e.reduceat(values, self._firsts) for e in (np.fmax, np.fmin))
            splits = [self._split(highest, [ABOVE]), self._split(lowest, [UP_TO])]
        else:
            splits = [self._split(values, [ABOVE, UP_TO])]
        most, kind, threshold = max(splits)
        # Each of these says only that some thing passes a test.
        is_plain = (plan.function, kind) in (("MAX", ABOVE), ("MIN", UP_TO))
        is_plain |= (plan.function, kind, threshold) == ("COUNT", ABOVE, 0)
        return _ScoredAggregate(plan, most, nats, is_plain)

    def _split(self, values: Floats, kinds: Sequence[int]) -> tuple[float, int, float]:
        """Return the most evidence for a comparison of some values, its kind, and its threshold."""
        order = np.argsort(values)[: np.count_nonzero(values == values)]  # NaN sorts last
        rising = values[order]
        if not len(ends := np.flatnonzero(rising[:-1] < rising[1:])):
            return -inf, ABOVE, 0
        right, wrong = (weights[order].cumsum() for weights in (self._right, self._wrong))
        sides = {UP_TO: (right[ends], wrong[ends])}
        sides[ABOVE] = (right[-1] - right[ends], wrong[-1] - wrong[ends])
        right, wrong = (np.concatenate([sides[kind][k] for kind in kinds]) for k in (0, 1))
        evidences = evidence(right, wrong, *self._totals)
        side, place = divmod(int(evidences.argmax()), len(ends))
        return float(evidences.max()), kinds[side], float(rising[ends[place]])
