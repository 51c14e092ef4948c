"""The grids of `grid_search.py`: histograms of a table's rows, and the coverage that they give.

A grid has one axis for each condition of a rule. An axis puts each row in a bin, and lists some
options, each a single condition or a range of neighbouring thresholds. A cell of the grid takes one
option from each axis. A 0/1 matrix says which bins each option covers, so multiplying the histogram
by the matrix of each axis gives the weight that every cell covers.

For example, with the bins `Age < 30`, `30..49` and `50 or more`, one option is "a lower bound
somewhere in 30..49". Its loosest threshold covers the last two bins, and its tightest at least the
last one. A row's *level* among some thresholds is how many of them it meets.

Conditions are numbers in the table's `Catalog`. There, a *chain* is the lower or the upper bounds
on one column, loosest first, and any other condition is a *single*. A *code* is the position of a
cell's value among its column's sorted values, with 0 for a missing value.

The classes, in the order of use:

- `Grids` bins each column, once, and yields a `WholeGrid` for each combination of columns.
- `RuleGrid` turns a histogram into the coverage of each cell, and gathers promising cells into
  boxes.
- `BoxGrid` zooms in on one such box, with finer bins.

A *box* is a block of neighbouring cells, given as one range of conditions for each axis.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf, prod
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array, Mask
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.row_sets import mask_of
from pyconcept.core.thresholds import sweep
from pyconcept.search.ranking import is_near_copy
from pyconcept.tables.best_rule.tuning import RuleTuning
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.encoding import Body

SLACK = 1e-9  # more than the relative error of any sum of floats here

# How much of each kind of work takes one step.
_ROWS_PER_STEP = 50  # rows put in a histogram
_BINNED_ROWS_PER_STEP = 12  # rows that are given their bins on a new axis
_PRODUCTS_PER_STEP = 2000  # multiplications in a matrix product
_CELLS_PER_STEP = 80  # cells written and compared
_STEPS_PER_PRODUCT = 100  # to start a product, whatever its size


class Options(NamedTuple):
    """The options of one axis. Option k is the catalog's conditions `range(starts[k], stops[k])`.

    The first of those is the option's loosest condition, and the last is its tightest.
    """

    starts: Array
    stops: Array
    # Options from one chain have the same group number, so a box can join them. The numbers rise.
    groups: Array
    loosest: Array  # [k, b] is 1 if the rows of bin b meet option k's loosest condition
    tightest: Array  # [k, b] is 1 if all the rows of bin b meet option k's tightest condition

    @staticmethod
    def of_singles(numbers: Array, covered_bins: Mask) -> Options:
        """Return one option for each of some conditions."""
        return Options(numbers, numbers + 1, numbers, 1.0 * covered_bins, 1.0 * covered_bins)

    @staticmethod
    def of_thresholds(numbers: range, edges: Array, lowest: Array, highest: Array) -> Options:
        """Return some thresholds, split at `edges`, given each bin's lowest and highest level."""
        first = numbers.start
        groups = np.full(len(edges) - 1, numbers.start)
        loosest, tightest = highest > edges[:-1, None], lowest >= edges[1:, None]
        return Options(first + edges[:-1], first + edges[1:], groups, 1.0 * loosest, 1.0 * tightest)


@dataclass(frozen=True, eq=False)
class GridAxis:
    """Each row's bin, and the options over those bins."""

    bins: Array
    options: Options

    @property
    def size(self) -> int:
        """The number of bins."""
        return int(self.options.loosest.shape[1])

    @cached_property
    def is_single(self) -> Mask:
        """For each option, whether all its conditions cover the same rows."""
        return np.asarray((self.options.loosest == self.options.tightest).all(1))


class _ColumnAxes(NamedTuple):
    """The ways to use a whole column in a grid. A way that it does not have is empty."""

    one_condition: tuple[GridAxis, ...]  # one axis, with all its conditions
    interval: tuple[GridAxis, ...]  # one axis for the lower bounds, and one for the upper


class Grids:
    """Makes the first grids of one table, and keeps what several searches of it can share."""

    def __init__(
        self, catalog: Catalog, examples: Examples, effort: Effort, tuning: RuleTuning
    ) -> None:
        self.catalog = catalog
        self.examples = examples
        self.effort = effort
        self.tuning = tuning
        self.size = catalog.data.size
        # A histogram's entries times `unit` are weights. If rows have no weights (no `strata`), an
        # entry counts rows. Otherwise it is a share of the total weight.
        self.unit = examples.weight(examples.everyone) if examples.strata else 1
        self.steps_per_set = 1 + self.size // tuning.rows_per_step  # to intersect and count one
        # The cache of `WholeGrid.histograms`, by axes, row set and whether they are weighted.
        self.kept: dict[tuple[tuple[GridAxis, ...], int, bool], Array] = {}
        self.kept_cells = 0
        self._chains: dict[int, list[Chain]] = {}  # by column
        self._singles: dict[int, list[int]] = {}
        for chain in catalog.chains:
            self._chains.setdefault(chain.scale.index, []).append(chain)
        for number, choice in catalog.singles.items():
            self._singles.setdefault(choice.column, []).append(number)
        self._columns = sorted({*self._chains, *self._singles})
        self._axes: dict[tuple[int, int], _ColumnAxes] = {}  # by column and number of bins
        self._masks: dict[int, Mask] = {}

    def whole(self, length: int, bins: int) -> Iterator[RuleGrid]:
        """Yield grids over all rows, whose cells together hold every rule of a length.

        A column gives a rule either one condition or an interval, which counts as two. There is a
        grid for each choice of columns, and of which of them have the intervals.
        """
        for intervals in range(length // 2 + 1):
            for columns in combinations(self._columns, length - intervals):
                for two_sided in combinations(columns, intervals):
                    parts = []
                    for column in columns:
                        axes = self._column_axes(column, bins)
                        parts.append(axes.interval if column in two_sided else axes.one_condition)
                    if all(parts):  # every column can be used in the way that was chosen for it
                        yield WholeGrid(self, sum(parts, ()))

    def steps_for(self, length: int, bins: int, classes: int) -> float:
        """Estimate the steps that it takes to search the `whole` grids for so many classes."""
        # Entry k counts the grids, or their cells, for k conditions on the columns so far. A column
        # takes 0, 1 or 2 conditions, so adding one is a convolution.
        grids = np.ones(1)
        cells = np.ones(1)
        widest = 1
        for column in self._columns:
            sides = [min(len(chain.numbers), bins + 8) for chain in self._chains.get(column, ())]
            singles = len(self._singles.get(column, ()))
            intervals = prod(sides) if len(sides) == 2 else 0
            grids = np.convolve(grids, [1, 1, min(1, intervals)])[: length + 1]
            cells = np.convolve(cells, [1, sum(sides) + singles, intervals])[: length + 1]
            widest = max(widest, singles, *sides)
        histograms = 1 if classes <= 2 else classes
        per_grid = histograms * self.size / _ROWS_PER_STEP + classes * 3 * _STEPS_PER_PRODUCT
        per_cell = classes * (2 / _CELLS_PER_STEP + 3 * widest / _PRODUCTS_PER_STEP)
        return float(grids[length:].sum() * per_grid + cells[length:].sum() * per_cell)

    def mask(self, rows: int) -> Mask:
        """Return a row set as a Boolean array, which is kept."""
        if (mask := self._masks.get(rows)) is None:
            mask = self._masks[rows] = mask_of(rows, self.size)
        return mask

    def _column_axes(self, column: int, bins: int) -> _ColumnAxes:
        """Return a column's axes. They are made, and their steps spent, only the first time."""
        if (column, bins) not in self._axes:
            self.effort.spend(self.tuning.steps_per_grid + self.size // _BINNED_ROWS_PER_STEP)
            self._axes[column, bins] = self._new_column_axes(column, bins)
        return self._axes[column, bins]

    def _new_column_axes(self, column: int, bins: int) -> _ColumnAxes:
        """Put a column's values in about `bins` bins, and list its conditions as options."""
        catalog = self.catalog
        chains = self._chains.get(column, [])
        codes = np.asarray(catalog.data.columns[column].codes)
        size = len(catalog.data.columns[column].values) + 1
        singles = self._singles.get(column, [])
        # `accepts[s, c]` says whether the value with code c meets single condition s.
        accepts = np.array(list(map(catalog.accepted_codes, singles)), bool).reshape(-1, size)
        # `firsts` and `lasts` are the first and the last code of each bin.
        if chains:
            rows_by_code = sweep(codes, size).at
            firsts = _bin_starts(rows_by_code, bins, self.tuning)
            lasts = np.append(firsts[1:], size) - 1
            bin_of_code = np.repeat(np.arange(len(firsts)), lasts + 1 - firsts)
        else:  # values that no condition tells apart share a bin
            # Each code's column of `accepts` is packed into one byte string, for `np.unique`.
            packed = np.ascontiguousarray(np.packbits(accepts, 0).T)
            patterns = packed.view(f"V{packed.shape[1]}")[:, 0]
            _, firsts, bin_of_code = np.unique(patterns, return_index=True, return_inverse=True)
        bin_of_row = bin_of_code.astype(np.min_scalar_type(len(firsts)))[codes]
        sides = []  # the options for the lower bounds, and those for the upper bounds
        for chain in chains:
            # These are the lowest and the highest level of the values in each bin.
            lowest, highest = np.sort(chain.levels_of_codes()[[firsts, lasts]], 0)
            if highest.any():
                edges = np.unique(highest)
                sides.append(Options.of_thresholds(chain.numbers, edges, lowest, highest))
        listed = Options.of_singles(np.array(singles, int), accepts[:, firsts])
        together = Options._make(map(np.concatenate, zip(listed, *sides, strict=True)))
        one_condition = (GridAxis(bin_of_row, together),) if singles or sides else ()
        interval = tuple(GridAxis(bin_of_row, side) for side in sides) if len(sides) == 2 else ()
        return _ColumnAxes(one_condition, interval)


def _bin_starts(rows_by_code: Array, bins: int, tuning: RuleTuning) -> Array:
    """Return the first code of each bin of an ordered column. Missing values have bin 0.

    Bins hold about equally many rows, and a value that fills a bin gets it to itself. Towards the
    two ends they shrink. The tightest threshold of an end bin may cover nothing, and so nothing
    wrong, which means that such a bin can only be ruled out by having few rows.
    """
    size = len(rows_by_code)
    known = rows_by_code[1:]
    if len(known) <= bins:
        return np.arange(size)
    # `tail` has the ever smaller shares of the rows at which each end is split again.
    tail = tuning.tail_factor ** -np.arange(1.0, 20) / bins
    tail = tail[tail * known.sum() >= tuning.least_tail]
    shares = np.concatenate([np.arange(1, bins) / bins, tail, 1 - tail])
    quantiles = np.searchsorted(known.cumsum(), shares * known.sum()) + 1
    frequent = np.flatnonzero(known * bins > known.sum()) + 1
    starts = np.unique(np.concatenate([[0, 1], quantiles, frequent, frequent + 1]))
    return np.asarray(starts[starts < size])


class RuleGrid:
    """Some axes over some rows. Cells and bins are numbered as in a flat array."""

    grids: Grids
    axes: tuple[GridAxis, ...]
    rows: Array | slice  # the rows that the axes put in bins

    def histograms(self, members: int, *, weighted: bool) -> Array:
        """Return the histogram of the rows outside a row set, and that of the rows inside it."""
        grids = self.grids
        size = prod(axis.size for axis in self.axes)
        has_weights = weighted and bool(grids.examples.strata)
        weights = grids.examples.shares[self.rows] if has_weights else None
        narrowest = np.uint16 if 2 * size < 2**16 else np.intp
        # A row's cell is a number whose digits are its membership and then its bin on each axis.
        bins: Array = grids.mask(members)[self.rows].astype(narrowest)
        for axis in self.axes:
            bins *= axis.size
            bins += axis.bins.astype(bins.dtype, copy=False)
        grids.effort.spend(len(bins) // _ROWS_PER_STEP + size // _CELLS_PER_STEP)
        return sweep(bins, 2 * size, weights).at.reshape(2, size).astype(float, copy=False)

    def loosest(self, histogram: Array) -> Array:
        """Return the weight that each cell's loosest rule covers."""
        return self._covered(histogram, [axis.options.loosest for axis in self.axes])

    def tightest(self, histogram: Array) -> Array:
        """Return, for each cell, a weight that all its rules cover."""
        return self._covered(histogram, [axis.options.tightest for axis in self.axes])

    def _covered(self, histogram: Array, matrices: Sequence[Array]) -> Array:
        """Return the weight that each cell covers, given each axis's matrix of options by bins.

        Each product replaces the bins of the first axis by its options, and moves that axis to the
        end. So after the last product, the axes are in their original order again.
        """
        products = 0
        for matrix in matrices:
            products += histogram.size * len(matrix)
            histogram = histogram.reshape(matrix.shape[1], -1).T @ matrix.T
        steps = products // _PRODUCTS_PER_STEP + histogram.size // _CELLS_PER_STEP
        self.grids.effort.spend(_STEPS_PER_PRODUCT + steps)
        return histogram.ravel()

    def may_copy(self, earlier: int) -> bool:
        """Return False if none of the grid's rules can be a near copy of an earlier rule's rows."""
        return True

    def is_single(self, cells: Array) -> Mask:
        """Return, for each of the cells, whether all its rules cover the same rows."""
        return np.asarray(np.all([axis.is_single[k] for axis, k in self._chosen(cells)], 0))

    def loosest_body(self, cell: Array) -> Body:
        """Return the loosest rule of one cell."""
        return tuple(sorted(int(axis.options.starts[k]) for axis, k in self._chosen(cell)))

    def boxes(self, cells: Array, bounds: Array) -> Iterator[tuple[float, tuple[range, ...]]]:
        """Gather neighbouring cells into boxes. Yield each box's highest bound, and its ranges.

        Each axis is split into tiles of a few options. A box is the smallest that holds the given
        cells of one combination of tiles, so it is always smaller than this grid.
        """
        tuning = self.grids.tuning
        chosen = list(self._chosen(cells))
        tiles = np.zeros(len(cells), int)
        for axis, options in chosen:
            groups = axis.options.groups
            most_bins = tuning.later_bins[len(self.axes) - 1]
            side = max(1, min(len(groups), most_bins) // tuning.zoom)  # options in one tile
            # Tiles are counted from the start of each group, so that none spans two chains.
            first = np.maximum(np.searchsorted(groups, groups[options]), options.min())
            # A tile is named by its first option. Each axis adds one digit to the tiles' numbers.
            tile_start = first + (options - first) // side * side
            tiles = tiles * len(groups) + tile_start
        # Sorted by tile, the cells of each box are a run, which `reduceat` reduces to one number.
        order = np.argsort(tiles, kind="stable")
        box_starts = np.flatnonzero(np.diff(tiles[order], prepend=-1))
        ranges = []
        for axis, options in chosen:
            starts = np.minimum.reduceat(axis.options.starts[options[order]], box_starts)
            stops = np.maximum.reduceat(axis.options.stops[options[order]], box_starts)
            ranges.append(map(range, starts.tolist(), stops.tolist()))
        self.grids.effort.spend(tuning.steps_per_grid + len(cells) + 20 * len(box_starts))
        highest = np.maximum.reduceat(bounds[order], box_starts).tolist()
        return zip(highest, zip(*ranges, strict=True), strict=True)

    def _chosen(self, cells: Array) -> Iterator[tuple[GridAxis, Array]]:
        """Pair each axis with the option that each of the cells takes from it."""
        shape = [len(axis.options.starts) for axis in self.axes]
        return zip(self.axes, np.unravel_index(cells, shape), strict=True)


class WholeGrid(RuleGrid):
    """A first grid, over all rows. Its histograms are kept, for other classes and later places."""

    def __init__(self, grids: Grids, axes: tuple[GridAxis, ...]) -> None:
        self.grids = grids
        self.axes = axes
        self.rows = slice(None)

    def histograms(self, members: int, *, weighted: bool) -> Array:
        grids = self.grids
        others = self.grids.examples.everyone ^ members
        if others < members:  # a row set and its complement share one entry, with halves swapped
            return self.histograms(others, weighted=weighted)[::-1]
        key = (self.axes, members, weighted)
        if (histograms := grids.kept.get(key)) is None:
            histograms = super().histograms(members, weighted=weighted)
            if grids.kept_cells < grids.tuning.kept_cells:
                grids.kept[key] = histograms
                grids.kept_cells += histograms.size
        return histograms


class BoxGrid(RuleGrid):
    """A finer grid for the rules that take one condition from each of some ranges of the catalog.

    Only the rows on which those rules differ are put in bins, and they get fewer at each zoom.
    """

    rows: Array

    def __init__(self, grids: Grids, ranges: Sequence[range]) -> None:
        self.grids, self.ranges = grids, ranges
        catalog, everyone = grids.catalog, grids.examples.everyone
        # These are the row sets that the box's loosest rule and its tightest rule cover.
        self._most = catalog.covered((numbers[0] for numbers in ranges), everyone)
        self._fewest = catalog.covered((numbers[-1] for numbers in ranges), self._most)
        self.rows = np.flatnonzero(mask_of(self._most ^ self._fewest, grids.size))
        per_axis = 3 * grids.steps_per_set + len(self.rows) // _BINNED_ROWS_PER_STEP
        grids.effort.spend(grids.tuning.steps_per_grid + len(ranges) * per_axis)

    @cached_property
    def axes(self) -> tuple[GridAxis, ...]:  # type: ignore[override]
        return tuple(map(self._axis, self.ranges))

    def _levels(self, numbers: range) -> Array:
        """Return the level of each of the grid's rows within a range. It is at least 1."""
        catalog = self.grids.catalog
        levels = catalog.levels[:, catalog.chain_index(numbers.start)][self.rows]
        skipped = numbers.start - catalog.chain(numbers.start).numbers.start
        return np.asarray(np.minimum(levels - skipped, len(numbers)))

    def _axis(self, numbers: range) -> GridAxis:
        """Return an axis that splits a range of thresholds at the levels of some of the rows."""
        if len(numbers) == 1:  # all the rows meet it
            options = Options.of_singles(np.array(numbers), np.ones((1, 1), bool))
            return GridAxis(np.zeros(len(self.rows), np.uint8), options)
        levels, last = self._levels(numbers), len(numbers)
        wide_axes = sum(len(one) > 1 for one in self.ranges)
        most_bins = self.grids.tuning.later_bins[wide_axes - 1]
        # The edges are the levels of evenly spaced rows, so the bins hold about equally many.
        inner = levels[levels < last]
        edges = np.unique(np.concatenate([[0, last], inner[:: 1 + len(inner) // most_bins]]))
        # Bin k has the levels above edge k, up to the next edge. The last level has its own bin.
        bin_of_level = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        bin_of_level[-1] += 1
        bins = bin_of_level[levels - 1]
        highest = np.append(edges[1:], last)
        # A bin is mixed if it has rows below its highest level. It may then have any of its levels.
        lowest = highest.copy()
        mixed_bins = bins[levels < highest[bins]]
        lowest[mixed_bins] = edges[mixed_bins] + 1
        return GridAxis(bins, Options.of_thresholds(numbers, edges, lowest, highest))

    def histograms(self, members: int, *, weighted: bool) -> Array:
        """The rows that all the rules cover go in the last bin, which every cell includes."""
        histograms = super().histograms(members, weighted=weighted)
        histograms[:, -1] += self._always_covered(members, weighted=weighted)
        return histograms

    def _always_covered(self, members: int, *, weighted: bool) -> tuple[float, float]:
        """Return the weight that all the rules cover, outside a row set and inside it."""
        grids = self.grids
        inside = self._fewest & members
        weight, unit = (grids.examples.weight, grids.unit) if weighted else (int.bit_count, 1)
        strata = len(grids.examples.strata) if weighted else 0
        grids.effort.spend((2 + strata // 2) * grids.steps_per_set)
        return weight(self._fewest ^ inside) / unit, weight(inside) / unit

    def may_copy(self, earlier: int) -> bool:
        self.grids.effort.spend(4 * self.grids.steps_per_set)
        # No rule of the box can be more like the earlier one than this row set is.
        most_alike = self._fewest | (self._most & earlier)
        return is_near_copy(most_alike, earlier)

    def interval_bound(self, right: int, reward: float, penalty: float) -> float:
        """Bound the gain of a box that has both sides of some column. Other boxes get infinity.

        The tightest rule of a narrow interval covers nothing, so its cell's bound is useless, and
        there is such a cell at every value of the column. But the best interval is a maximum
        subarray of the rows' gains, which Kadane's algorithm finds in one sweep.
        """
        grids, catalog = self.grids, self.grids.catalog
        wide = [numbers for numbers in self.ranges if len(numbers) > 1]
        columns = [catalog.chain(numbers.start).scale.index for numbers in wide]
        column = next((k for k in columns if columns.count(k) == 2), None)
        if column is None or not len(self.rows):
            return inf
        is_right = grids.mask(right)[self.rows]
        # The bound is optimistic: a wrong row counts only if no other column could remove it.
        is_wrong = ~is_right
        for numbers, own_column in zip(wide, columns, strict=True):
            if own_column != column:
                is_wrong &= self._levels(numbers) == len(numbers)
        gains = float(reward) * is_right - penalty * is_wrong
        if grids.examples.strata:
            gains *= grids.examples.shares[self.rows]
        codes = np.asarray(catalog.data.columns[column].codes)[self.rows]
        # These are the running totals of the gains, by value. The codes are shifted to start at 1,
        # so that the first total is 0.
        totals = sweep(codes - (codes.min() - 1), 0, gains).at_most
        best_run = (totals - np.minimum.accumulate(totals)).max() + SLACK * abs(gains).sum()
        n, p = self._always_covered(right, weighted=True)
        return float(best_run + reward * p - penalty * n)
