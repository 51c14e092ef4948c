"""Lists that must reach a recall, or may flag only a share of the rows."""

from itertools import product

import numpy as np
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier
from pyconcept.tables.lists import sample

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")


def risky_table(seed, size):
    """A table whose risk rises with two numbers and a group, from no noise to pure noise."""
    random = np.random.default_rng(seed)
    a, b, group = (
        random.random(size).round(3),
        random.integers(0, 9, size),
        random.integers(0, 4, size),
    )
    score = 3 * a + b / 4 + (group == 1)
    score = [
        score + random.logistic(0, 0.5, size),
        5 * (a > 0.7) * (b > 2),
        5 * random.random(size),
    ]
    is_yes = score[[0, 0, 1, 2][seed % 4]] > 3.8
    is_yes[:2] = True, False
    columns = {"A": np.where(random.random(size) < 0.05, np.nan, a), "B": b}
    return columns | {"Group": [f"g{k}" for k in group]}, is_yes


def dataset(columns, is_yes):
    return pc.from_frame(columns | {"Y": np.where(is_yes, "yes", "no")})


def flagged_by(rules, data):
    return np.array(rules.predict(data)) == "yes"


@pytest.mark.parametrize("seed", range(48))
def test_every_limit_is_kept(seed, monkeypatch):
    random = np.random.default_rng(seed)
    columns, is_yes = risky_table(seed, random.choice([14, 90, 700]))
    if seed % 5 == 0:
        monkeypatch.setattr(sample, "MAX_ROWS", 300)
    data, share = dataset(columns, is_yes), random.choice([0.08, 0.3, 0.9, 1])
    point = {["min_recall", "max_flagged"][random.integers(2)]: share}
    limits = [{}, {"max_rules": 1}, {"max_conditions": 1}, {"min_coverage": 9}, {"positive": "yes"}]
    limits = [*limits, {"extend": ':- uses("B").'}, {"max_rules": 0}][seed % 7]
    rules = pc.learn_rules(data, **point, **limits)
    flagged = flagged_by(rules, data)
    assert flagged[is_yes].mean() >= point.get("min_recall", 0)
    assert flagged.mean() <= point.get("max_flagged", 1)
    assert f"it flags {flagged.sum()} row" in rules.notes[0]
    assert len(rules) <= limits.get("max_rules", 99)
    for rule, rows in zip(rules, rules.rows(data), strict=False):
        assert rule.size <= limits.get("max_conditions", 99)
        assert len(rows) >= limits.get("min_coverage", 1)
        assert rule.label == limits.get("positive", rule.label)
        assert "extend" not in limits or "B" not in [c.attribute for c in rule.conditions]
    assert pc.parse(str(rules)).predict(data) == rules.predict(data)


@pytest.mark.parametrize("positive", [None, "yes"])
@pytest.mark.parametrize("share", [0.25, 0.45, 0.7, 0.9])
def test_the_best_choice_of_groups_is_found(share, positive):
    rates, groups = [80, 45, 20, 6, 1], np.repeat(range(5), 400)
    is_yes = np.arange(2000) % 100 < np.repeat(rates, 400)
    data = dataset({"Group": [f"g{k}" for k in groups]}, is_yes)
    choices = [np.array(chosen)[groups] for chosen in product([False, True], repeat=5)]
    flagged = flagged_by(pc.learn_rules(data, min_recall=share, positive=positive), data)
    enough = [rows for rows in choices if rows[is_yes].mean() >= share]
    assert is_yes[flagged].mean() == max(is_yes[rows].mean() for rows in enough)
    flagged = flagged_by(pc.learn_rules(data, max_flagged=share, positive=positive), data)
    most = max(rows[is_yes].mean() for rows in choices if rows.mean() <= share)
    assert flagged[is_yes].mean() == most


@pytest.mark.parametrize("seed", [0, 1, 4])
def test_it_does_as_well_as_sweeping_costs_by_hand(seed):
    columns, is_yes = risky_table(seed, 1500)
    data = dataset(columns, is_yes)
    swept = [flagged_by(pc.learn_rules(data, cost={"yes": 2**k}), data) for k in range(-2, 7)]
    by_hand = max(is_yes[rows].mean() for rows in swept if rows[is_yes].mean() >= 0.9)
    assert is_yes[flagged_by(pc.learn_rules(data, min_recall=0.9), data)].mean() >= by_hand - 0.02
    by_hand = max(rows[is_yes].mean() for rows in swept if rows.mean() <= 0.25)
    assert flagged_by(pc.learn_rules(data, max_flagged=0.25), data)[is_yes].mean() >= by_hand - 0.02


def test_a_list_with_no_mistake_is_kept_or_narrowed():
    level = np.arange(400)
    data = dataset({"Level": level % 97}, is_yes := level % 97 > 60)
    assert (flagged_by(pc.learn_rules(data, min_recall=0.5), data) == is_yes).all()
    flagged = flagged_by(pc.learn_rules(data, max_flagged=0.1), data)
    assert flagged.sum() == flagged[is_yes].sum() == 40


def test_folds_report_what_the_choice_achieves(cli, examples):
    words = ("learn", examples / "orders.csv", "--min-recall", 0.8, "--folds", 3)
    held_out = cli(*words, "--json").json["cross_validation"]
    assert 0.5 < held_out["recall"] <= 1
    base_rate = np.mean([label == "yes" for _, label in pc.load(examples / "orders.csv")])
    assert held_out["flagged"] * held_out["precision"] == pytest.approx(
        base_rate * held_out["recall"]
    )
    assert f"flag {held_out['flagged']:.1%} of the held-out rows" in cli(*words).out
    assert "--folds 5" in cli("learn", examples / "orders.csv", "--min-recall", 0.8).err


def test_the_estimator_takes_an_operating_point():
    columns, is_yes = risky_table(0, 600)
    X = np.column_stack([columns["A"], columns["B"]])
    assert RuleClassifier(min_recall=0.95).fit(X, is_yes).predict(X)[is_yes].mean() >= 0.95
    assert 0.04 < RuleClassifier(max_flagged=0.05).fit(X, is_yes * 1).predict(X).mean() <= 0.05


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--min-recall 1.2", "above 0 and at most 1"),
        ("--min-recall 90", "above 0 and at most 1"),
        ("--max-flagged 0", "above 0 and at most 1"),
        ("--max-flagged 0.0001", "allows 0 rows"),
        ("--min-recall 1 --max-flagged 0.01", "must be flagged"),
        ("--min-recall 0.9 --target Payment", "is for two classes"),
        ("--min-recall 0.9 --cost balanced", "chooses the costs by itself"),
        ("--min-recall 0.9 --weight Amount", "counts rows"),
        ("--min-recall 0.9 --method optimal", "an option of the method best"),
    ],
)
def test_impossible_requests(cli, examples, words, message):
    run = cli("learn", examples / "orders.csv", *words.split())
    assert (run.status, message in run.err) == (2, True), run.err


def test_two_limits_that_no_list_meets(cli, examples):
    run = cli("learn", examples / "orders.csv", "--min-recall", 1, "--max-flagged", 0.06)
    assert (run.status, "no list was found with a recall" in run.err) == (1, True)
    assert "for tables" in cli("learn", examples / "daughter.concept", "--min-recall", 1).err


def test_with_no_obvious_class_the_rarer_one_is_flagged():
    data = pc.from_frame({"A": list(range(200)), "Y": ["cat"] * 170 + ["dog"] * 30})
    card = pc.learn_rules(data, max_flagged=0.2).score(data)
    assert (card.positive, card.recall) == ("dog", 1)


def test_a_long_list_is_fitted_in_a_few_moves(monkeypatch):
    """Repeated noisy rows can be memorised, and such a list has too many moves to try for long."""
    from pyconcept.tables.lists.point_search import PointSearch

    random, values, value = np.random.default_rng(0), [], PointSearch.value
    columns = {name: np.repeat(random.integers(0, 50, 150), 20) for name in "ABC"}
    data = pc.from_frame(columns | {"Y": np.repeat(random.choice(["yes", "no"], 150), 20)})
    monkeypatch.setattr(PointSearch, "value", lambda *args: values.append(1) or value(*args))
    assert pc.learn_rules(data, min_recall=0.8).score(data).recall >= 0.8
    assert len(values) < 2000
