"""Whole weights, against sums of fractions."""

import random
from fractions import Fraction

import pytest

from pyconcept.core.examples import Examples, whole_numbers
from pyconcept.core.row_sets import LONG, bitset
from pyconcept.core.weights import Weights

WEIGHTS = {
    "few": lambda rng: rng.choice([0.5, 2, 7]),
    "money": lambda rng: round(rng.lognormvariate(3, 3), 2) + 1,
    "floats": lambda rng: rng.lognormvariate(0, 8),
}


@pytest.mark.parametrize(
    ("numbers", "whole"),
    [
        ([0.1, 0.25, 0.1], [2, 5, 2]),
        ([1 / 3, 1 / 7], [7, 3]),
        ([0.1 * 3, 0.1], [3, 1]),
        ([1e15, 1e15 + 1], [10**15, 10**15 + 1]),
        ([2.0**-200, 1], [1, 2**200]),
    ],
)
def test_whole_numbers_keep_the_ratios_that_were_meant(numbers, whole):
    assert whole_numbers(numbers) == whole


@pytest.mark.parametrize("cost", ["equal", "balanced", {"yes": 2.5}])
@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("size", [5, 200, LONG + 3])
def test_a_row_set_weighs_the_sum_of_its_rows(size, kind, cost):
    rng = random.Random(size)
    by_row = [WEIGHTS[kind](rng) for _ in range(size)]
    classes = {"yes": bitset(range(0, size, 3))}
    classes["no"] = ((1 << size) - 1) ^ classes["yes"]
    examples = Examples(classes).weighted(Weights(cost, by_row), max_total=None)
    costs = Weights(cost, by_row).each(classes)
    total, some = examples.weight(examples.everyone), rng.sample(range(size), size // 2)
    share = Fraction(examples.weight(bitset(some)), total)
    assert float(share) == pytest.approx(sum(costs[k] for k in some) / sum(costs), rel=1e-11)
    lightest = costs.index(min(costs))
    assert examples.weight(1 << lightest) / total == pytest.approx(
        min(costs) / sum(costs), 1e-11, 0
    )
    shares = [each / sum(costs) for each in costs[:50]]
    assert list(examples.shares[:50]) == pytest.approx(shares, 1e-11, 0)
    if cost == "balanced":
        assert examples.weight(classes["yes"]) == examples.weight(classes["no"])
    assert examples.limits == ["with the given costs"]


def test_weights_that_are_rounded_to_fit_say_so():
    weights = Weights(by_row=[0.001, 5000.5, 70000.25])
    examples = Examples({"yes": 0b001, "no": 0b110}).weighted(weights, max_total=3000)
    assert examples.weight(0b001) == 1
    assert examples.weight(0b111) <= 3000
    assert examples.limits == ["with weights rounded to 1/999 of their mean"]
