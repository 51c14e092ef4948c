"""A noise-free policy of a few conditions comes back from the default learner exactly."""

import numpy as np
import pytest
from locations import TESTS

import pyconcept as pc

FAULTS = TESTS / "faults" / "cutoffs"


def planted(seed, rows=None, width=None):
    """A table labelled by a random rule list, and the number of conditions in that list."""
    draw = np.random.default_rng(seed)
    rows, width = rows or draw.choice([500, 2000, 6000]), width or draw.integers(4, 14)
    makers = [
        lambda: draw.random(rows).round(5),
        lambda: draw.lognormal(3, 1, rows).round(2),
        lambda: draw.integers(0, 100, rows),
        lambda: draw.integers(0, 12, rows),
        lambda: draw.choice(list("abcde"), rows, p=[0.4, 0.3, 0.2, 0.08, 0.02]),
    ]
    columns = [makers[draw.integers(5)]() for _ in range(width)]

    def condition(cells):
        if cells.dtype.kind == "U":
            return (cells == draw.choice(list("abcde"))) ^ (draw.random() < 0.3), 1
        share = draw.choice([0.004, 0.02, 0.1, 0.3, 0.5, 0.7])
        start = draw.choice([0, 1 - share, draw.uniform(0, 1 - share)])
        low, high = np.quantile(cells, [start, min(1, start + share)], method="nearest")
        return (low <= cells) & (cells <= high), int(low > cells.min()) + int(high < cells.max())

    classes = draw.choice([2, 2, 3, 4])
    labels, left, size = np.zeros(rows, int), np.ones(rows, bool), 0
    for _ in range(draw.integers(1, 4)):
        for _ in range(50):
            parts = [condition(columns[k]) for k in draw.permutation(width)[: draw.integers(1, 4)]]
            met, length = np.all([left, *(p[0] for p in parts)], 0), sum(p[1] for p in parts)
            if 2 * length <= met.sum() < left.sum() - 20 and size + length <= 8:
                labels[met] = draw.integers(1 if left.all() else 0, classes)
                left, size = left ^ met, size + length
                break
    table = {f"x{k}": cells for k, cells in enumerate(columns)}
    return pc.from_frame(table | {"y": [f"c{k}" for k in labels]}, target="y"), size


def assert_recovered(data, size):
    rules = pc.learn_rules(data)
    assert rules.predict(data) == list(data.labels)
    assert rules.size <= size
    return rules


@pytest.mark.parametrize("seed", range(40))
def test_a_planted_rule_list_is_recovered(seed):
    assert_recovered(*planted(seed))


@pytest.mark.parametrize("seed", [2, 3])
def test_a_planted_rule_list_is_recovered_from_a_wide_table(seed):
    assert_recovered(*planted(seed, rows=800, width=250))


def test_a_rare_class_gets_the_rule():
    rules = assert_recovered(pc.load(FAULTS / "rare.csv"), 1)
    assert str(rules).count("IF Amount > 986 THEN Fraud = yes") == 1


def test_a_narrow_band_is_one_rule():
    ages = np.arange(10_000) * 37 % 100
    rules = assert_recovered(pc.from_frame({"Age": ages, "Sick": np.isin(ages, [40, 41])}), 2)
    assert [str(condition) for condition in rules[0].conditions] == ["Age > 39", "Age <= 41"]


def test_several_narrow_bands_are_found():
    x, z = np.random.default_rng(0).random((2, 4000)).round(4)
    stripes = (abs(x - 0.3) < 0.012) | (abs(x - 0.6) < 0.012) | (abs(z - 0.6) < 0.012)
    assert_recovered(pc.from_frame({"x": x, "z": z, "y": stripes}), 6)


def test_many_classes_take_one_condition_each():
    assert len(assert_recovered(pc.load(FAULTS / "classes.csv"), 29)) == 29


def test_a_cut_between_bins_is_not_patched_with_other_columns():
    draw = np.random.default_rng(0)
    table = {f"x{k}": draw.normal(50, 25, 9000).round(1) for k in range(10)}
    assert_recovered(pc.from_frame(table | {"y": table["x4"] > 85}), 1)


def test_rows_outside_the_sample_count():
    amounts = np.random.default_rng(0).permutation(250_000)
    table = {"Amount": amounts, "Fraud": (amounts > 70_000) & (amounts <= 70_003)}
    assert assert_recovered(pc.from_frame(table, target="Fraud"), 2).notes == ()


def test_a_rare_value_among_many_is_found():
    shops = [f"s{k % 600}" for k in range(3000)] + ["zz"] * 3
    data = pc.from_frame({"Shop": shops, "y": [shop == "zz" for shop in shops]}, nominal="all")
    assert_recovered(data, 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_few_wrong_labels_get_no_rules(seed):
    draw = np.random.default_rng(seed)
    table = {f"x{k}": draw.random(2000).round(5) for k in range(4)}
    labels = table["x0"] > 0.5
    labels[:3] ^= True
    assert pc.learn_rules(pc.from_frame(table | {"y": labels})).size == 1


@pytest.mark.parametrize("options", [{"max_conditions": 1}, {"extend": ':- uses("Age").'}])
def test_a_policy_that_breaks_a_constraint_is_not_given(options):
    ages = np.arange(2000) % 100
    data = pc.from_frame({"Age": ages, "Day": np.arange(2000) % 7, "Sick": ages == 40})
    assert all(rule.size == 1 for rule in pc.learn_rules(data, **options))
