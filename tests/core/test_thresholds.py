"""Thresholds among sorted numbers."""

from itertools import accumulate

import numpy as np
import pytest

from pyconcept.core.thresholds import midway, occurring, quantile_intervals, sweep


@pytest.mark.parametrize(
    ("counts", "cuts", "gaps"),
    [
        ([1] * 100, 3, [24, 49, 74]),
        ([5, 1, 1], 3, [0, 1]),
        ([97, 1, 1, 1], 2, [0]),
        ([1, 1, 1, 97], 2, [2]),
        ([4], 2, []),
        ([], 2, []),
    ],
)
def test_quantiles_split_the_rows_evenly(counts, cuts, gaps):
    assert quantile_intervals(list(accumulate(counts)), cuts) == gaps


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(0.1, 0.2, 0.15), (-1, 1, 0), (0.1, 0.10000000000000002, 0.1)]
)
def test_a_midway_cut_splits_its_neighbours(low, high, cut):
    assert midway(low, high) == cut


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (0.19270000457763672, 0.19299999237060547, 0.19285),
        (45000, 45075.7575757576, 45040),
        (1700000000, 1700000001, 1700000000.5),
        (0.123456, 0.123459, 0.1234575),
    ],
)
def test_a_long_middle_is_rounded_near_it(low, high, cut):
    assert midway(low, high) == cut


@pytest.mark.parametrize("size", [6, 1000])
def test_a_sweep_gives_what_each_threshold_covers(size):
    random = np.random.default_rng(size)
    codes, weights = random.integers(0, size, (30, 3)), random.integers(-5, 9, 30)
    swept = sweep(codes, size, weights)
    for column, own in enumerate(codes.T):
        seen, positions = occurring(own, size)
        assert seen.tolist() == sorted(set(own))
        at_most = [weights[own <= code].sum() for code in seen]
        assert swept.at_most[column, seen].tolist() == at_most
        assert sweep(positions, len(seen), weights).at_most.tolist() == at_most
        assert sweep(own, size).above[seen].tolist() == [(own > code).sum() for code in seen]
