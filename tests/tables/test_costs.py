"""Costs and weights, the balanced default, rules for one class, and the least coverage."""

from fractions import Fraction
from itertools import combinations, product
from random import Random

import numpy as np
import pytest
from locations import ROOT

import pyconcept as pc
from pyconcept.errors import InputError, NoAnswerError
from pyconcept.sklearn import RuleClassifier

RARE = "Motor,Fault\n" + "hot,yes\n" * 4 + "hot,no\n" * 6 + "cool,no\n" * 50


def claims(seed, rows=1500, signal=True):
    """One row in eleven is a fraud, and none is likelier to be one than not."""
    random = np.random.default_rng(seed)
    columns = {name: random.random(rows).round(3) for name in "ABCD"}
    columns["Kind"] = random.choice(["car", "home", "travel"], rows)
    risk = 0.02 + 0.25 * (columns["A"] > 0.8) + 0.1 * (columns["B"] < 0.2)
    fraud = random.random(rows) < (risk if signal else risk.mean())
    columns["Amount"] = random.lognormal(6, 1, rows).round(2)
    return columns | {"Fraud": np.where(fraud, "yes", "no")}


def table(*args, **options):
    return pc.from_frame(claims(*args, **options))


def small(seed, rows=14):
    random = Random(seed)
    cells = [[random.choice("ab") for _ in "PQRS"] for _ in range(rows)]
    labels = ["yes", "no", *random.choices(["yes", "no"], k=rows - 2)]
    return cells, labels


def dataset(cells, labels):
    return pc.from_frame(dict(zip("PQRS", zip(*cells, strict=True), strict=True)) | {"Y": labels})


def covers(cells):
    """The rows of every conjunction, with its length."""
    for body in product("ab?", repeat=4):
        rows = [
            k
            for k, row in enumerate(cells)
            if all(b in (c, "?") for b, c in zip(body, row, strict=True))
        ]
        yield frozenset(rows), 4 - body.count("?")


@pytest.fixture
def rare(tmp_path):
    (path := tmp_path / "rare.csv").write_text(RARE)
    return path


def test_a_list_that_would_never_say_yes_is_balanced(cli, rare):
    run = cli("learn", rare, "--folds", 2)
    assert run.out.startswith("IF Motor = hot THEN Fault = yes")
    assert "--cost equal" in run.out
    assert "recall 100.0%" in run.out
    assert cli("learn", rare, "--cost", "equal", "--json").json["rules"] == []
    assert "--cost" not in cli("learn", rare, "--cost", "balanced").out


def test_the_estimator_keeps_the_fewest_mistakes():
    X, y = zip(*(line.split(",") for line in RARE.split()[1:]), strict=True)
    X = [[cell] for cell in X]
    assert RuleClassifier().fit(X, y).predict([["hot"]]) == ["no"]
    assert RuleClassifier(class_weight={"yes": 3}).fit(X, y).predict([["hot"]]) == ["yes"]
    assert RuleClassifier(class_weight={"no": 0}).fit(X, y).predict([["cool"]]) == ["yes"]


@pytest.mark.parametrize("method", ["best", "covering", "optimal"])
@pytest.mark.parametrize(("cost", "said"), [("yes=1.2", "no"), ("yes=3", "yes"), ("no=0.2", "yes")])
def test_a_cost_moves_the_decision_and_not_the_records(rare, method, cost, said):
    rules = pc.learn_rules(pc.load(rare), method=method, cost=cost)
    assert rules.predict([["hot"], ["cool"]]) == [said, "no"]
    if said == "yes":
        assert rules.probabilities([["hot"]])[0]["yes"] == pytest.approx(5 / 12)


def test_a_balanced_list_finds_the_risks_and_ranks_them():
    rules = pc.learn_rules(table(0, 4000), cost="balanced")
    card = rules._scorecard(table(1, 4000))
    assert {a.name for a in rules._used} >= {"A", "B"}
    assert rules.size <= 10
    assert card.balanced_accuracy > 0.74
    assert card.auc > card.balanced_accuracy + 0.01


@pytest.mark.parametrize("cost", [None, "balanced", "yes=10"])
def test_random_labels_seldom_give_a_rule(cost):
    lists = [pc.learn_rules(table(seed, 400, signal=False), cost=cost) for seed in range(10)]
    assert sum(bool(rules.rules) for rules in lists) <= 1


@pytest.mark.parametrize("cost", [None, "balanced"])
def test_tossed_coins_seldom_give_a_rule(cost):
    coins = (np.random.default_rng(seed).random(200) < 0.5 for seed in range(50, 60))
    tables = (claims(seed, 200) | {"Fraud": labels} for seed, labels in enumerate(coins))
    lists = [pc.learn_rules(pc.from_frame(columns), cost=cost) for columns in tables]
    assert sum("better than chance" in " ".join(rules.notes) for rules in lists) >= 9


@pytest.mark.parametrize("cost", [None, "balanced"])
def test_columns_that_tell_only_together_beat_chance(cost):
    cells = list(product("ab", repeat=4)) * 10
    labels = [(row[0] == row[1]) ^ (k >= 144) for k, row in enumerate(cells)]
    rules = pc.learn_rules(data := dataset(cells, labels), cost=cost)
    assert rules.score(data).accuracy == 0.9


def test_with_no_rule_a_balanced_list_says_the_commonest_class():
    assert pc.learn_rules(table(0), cost="balanced", max_rules=0).default == "no"


def test_the_sample_of_a_long_table_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr("pyconcept.tables.lists.sample.MAX_ROWS", 200)
    columns = claims(8, 4000)
    fraud = (columns["A"] > 0.9) & (np.random.default_rng(0).random(4000) < 0.03)
    data = pc.from_frame(columns | {"Fraud": np.where(fraud, "yes", "no")})
    assert pc.learn_rules(data, cost="balanced").score(data).balanced_accuracy > 0.9


def test_costs_leave_a_clean_policy_alone():
    columns = claims(0)
    columns["Fraud"] = np.where((columns["A"] > 0.93) & (columns["Kind"] == "car"), "yes", "no")
    rules = pc.learn_rules(data := pc.from_frame(columns), cost="balanced", weight="Amount")
    assert (rules.size, rules.score(data).mistakes) == (2, 0)


def test_balanced_costs_find_a_rare_class_among_several():
    columns, random = claims(0), np.random.default_rng(1)
    labels = np.where(columns["B"] > 0.5, "high", "low")
    columns["Fraud"] = np.where((columns["A"] > 0.9) & (random.random(1500) < 0.3), "odd", labels)
    rules = pc.learn_rules(pc.from_frame(columns), cost="balanced")
    assert rules.predict([columns_at(columns, A=0.95)]) == ["odd"]
    assert rules.size <= 6


def columns_at(columns, **cells):
    return {name: column[0] for name, column in columns.items()} | cells


@pytest.mark.parametrize("method", ["best", "covering", "optimal"])
def test_scaling_weights_changes_nothing(method):
    columns = claims(2, 300)
    amounts, data = columns.pop("Amount"), pc.from_frame(columns)
    options = {"method": method, "cost": "yes=8", "max_rules": 2, "max_conditions": 2}
    lists = [pc.learn_rules(data, weights=amounts * by, **options) for by in (1, 100, 1e-7)]
    assert lists[0].rules
    assert lists[0] == lists[1] == lists[2]


def test_rounding_money_leaves_the_size_about_the_same():
    columns = claims(3)
    rounded = columns | {"Amount": columns["Amount"].round()}
    lists = [pc.learn_rules(pc.from_frame(c), weight="Amount") for c in (columns, rounded)]
    assert 0 < lists[0].size <= 12
    assert abs(lists[0].size - lists[1].size) <= 2
    assert all(a.name != "Amount" for rules in lists for a in rules._used)


def test_equal_weights_are_none():
    data = table(4, 400)
    assert pc.learn_rules(data, weights=[70] * 400, cost="yes=2,no=2") == pc.learn_rules(
        data, cost="equal"
    )
    options = {"max_conditions": 1, "top": 3}
    assert pc.best_rule(data, weights=[70] * 400, **options).scores == (
        pc.best_rule(data, **options).scores
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_best_rule_under_costs_is_that_of_brute_force(seed):
    """Laplace's two imagined rows cost what real ones do."""
    (cells, labels), price = small(seed), Fraction(Random(seed).choice(["10", "2.5", "0.2"]))
    scores = []
    for rows, _ in covers(cells):
        yes = sum(labels[k] == "yes" for k in rows)
        stakes = (price * (yes + 1), len(rows) - yes + 1)
        scores += [
            own / sum(stakes) for own, n in zip(stakes, (yes, len(rows) - yes), strict=True) if n
        ]
    found = pc.best_rule(dataset(cells, labels), cost={"yes": float(price)})
    assert (found.optimal, found.score) == (True, pytest.approx(float(max(scores))))


def test_score_says_what_the_mistakes_cost(cli, tmp_path):
    (rules := tmp_path / "r.concept").write_text("IF Motor = hot THEN Fault = yes\nELSE Fault = no")
    rows = "Loss,Motor,Fault\n100,hot,yes\n30,cool,yes\n20,hot,no\n50,cool,no\n0,cool,no\n"
    (data := tmp_path / "d.csv").write_text(rows)

    def scored(*options):
        answer = cli("score", rules, data, *options, "--json").json
        return pytest.approx((answer["cost"], answer["weighted_accuracy"]))

    assert scored("--cost", "yes=10") == (11, 12 / 23)
    assert scored("--cost", "YES=10", "--cost", "no=2") == (12, 14 / 26)
    assert scored("--weight", "loss") == (50, 0.75)
    assert scored("--weight", "Loss", "--cost", "yes=2") == (80, 250 / 330)
    assert scored("--cost", "balanced") == (25 / 12, 7 / 12)
    assert "The mistakes cost 11;" in cli("score", rules, data, "--cost", "yes=10").out
    frame = {"Loss": [3, 1], "Motor": ["hot", "hot"], "Fault": ["yes", "no"]}
    assert pc.load(rules).score(frame, weight="Loss").weighted_accuracy == 0.75


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--cost", "balance", "Give balanced, equal"),
        ("--cost", "yes=0", "the cost of yes is 0"),
        ("--cost", "yes=ten", "the cost of yes is ten"),
        ("--cost", "yes=2,no", "Give balanced, equal"),
        ("--cost", "yse=2", "is not a class of Fault"),
        ("--cost", "yes=2,Yes=3", "two costs"),
        ("--weight", "Motor", "the weight Motor is hot in row 1"),
        ("--weight", "Moter", "there is no column"),
    ],
)
def test_a_bad_cost_or_weight_is_named(cli, rare, option, value, message):
    for command in ("rule", "learn"):
        run = cli(command, rare, option, value)
        assert (run.status, message in run.err) == (2, True), run.err


def test_a_missing_or_negative_weight_is_refused():
    for cell, found in ((None, "missing"), (-1, "-1")):
        data = pc.from_frame({"W": [1.5, cell, 2], "Y": ["yes", "no", "no"]})
        with pytest.raises(InputError, match=f"the weight W is {found} in row 2"):
            pc.learn_rules(data, weight="W")


@pytest.mark.parametrize("method", ["best", "covering"])
@pytest.mark.parametrize("positive", ["yes", "no"])
def test_rules_describe_the_class_that_is_asked_for(method, positive):
    options = {"method": method, "cost": "balanced", "max_conditions": 2, "max_rules": 3}
    rules = pc.learn_rules(table(5, 600), positive=positive, **options)
    assert {rule.label for rule in rules} == {positive}
    assert rules.default != positive


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_clean_policy_is_told_from_either_side(positive):
    columns = claims(6, 500)
    columns["Fraud"] = np.where((columns["A"] > 0.6) & (columns["B"] > 0.3), "yes", "no")
    rules = pc.learn_rules(data := pc.from_frame(columns), positive=positive)
    assert [rule.label for rule in rules] == [positive] * (1 if positive == "yes" else 2)
    assert (rules.size, rules.score(data).mistakes) == (2, 0)


@pytest.mark.parametrize("cost", ["equal", "balanced"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_each_rule_decides_enough_rows(cost, noise):
    columns = claims(7, 1500)
    policy = (columns["A"] > 0.7) & (columns["B"] > 0.3) | (columns["C"] > 0.94)
    flipped = np.random.default_rng(0).random(1500) < noise
    data = pc.from_frame(columns | {"Fraud": np.where(policy ^ flipped, "yes", "no")})
    assert min(r.correct + r.wrong for r in pc.learn_rules(data, cost=cost)) < 150
    rules = pc.learn_rules(data, cost=cost, min_coverage=150)
    assert min(rule.correct + rule.wrong for rule in rules) >= 150
    assert rules.score(data).accuracy > 0.9 - noise


@pytest.mark.parametrize("seed", range(12))
def test_the_smallest_set_of_broad_rules_is_that_of_brute_force(seed):
    cells, _ = small(seed, 16)
    labels = ["yes" if row.count("a") > 2 or row[:2] == ["b", "b"] else "no" for row in cells]
    wanted, least = {k for k, label in enumerate(labels) if label == "yes"}, 2 + seed % 2
    pure = [(rows, size) for rows, size in covers(cells) if rows <= wanted and len(rows) >= least]
    data, options = dataset(cells, labels), {"method": "smallest", "min_coverage": least}
    if set().union(*(rows for rows, _ in pure)) != wanted:
        with pytest.raises(NoAnswerError, match=f"no allowed rule for {least} rows or more"):
            pc.learn_rules(data, **options)
        return
    for count in range(1, len(pure) + 1):
        sets = (s for s in combinations(pure, count) if set().union(*(r for r, _ in s)) == wanted)
        if sizes := [sum(size for _, size in some) for some in sets]:
            break
    rules = pc.learn_rules(data, **options)
    assert (len(rules), rules.size, rules.optimal) == (count, min(sizes), True)
    assert f"covering at least {least} rows" in str(rules.claim)


@pytest.mark.parametrize("seed", range(10))
def test_the_optimal_list_for_one_class_is_that_of_brute_force(seed):
    (cells, labels), least, price = small(seed, 24), 1 + 2 * (seed % 4), 1 + seed % 3
    costs = [price if label == "yes" else 1 for label in labels]
    terms = {rows for rows, size in covers(cells) if size <= 2 and len(rows) >= least}

    def objective(flagged, rules):
        wrong = (cost for k, cost in enumerate(costs) if (k in flagged) != (labels[k] == "yes"))
        return sum(wrong) / sum(costs) + 0.02 * rules

    sets = (some for count in range(4) for some in combinations(terms, count))
    best = min(objective(range(24), 0), *(objective(set().union(*s), len(s)) for s in sets))
    options = {"cost": {"yes": price}, "min_coverage": least, "max_rules": 3, "price": 0.02}
    rules = pc.learn_rules(dataset(cells, labels), method="optimal", positive="yes", **options)
    assert (rules.optimal, rules.objective) == (True, pytest.approx(best))
    assert all(rule.label == "yes" != rules.default for rule in rules)


def test_a_list_that_misses_most_of_a_class_points_to_costs(cli, rare):
    rare.write_text(RARE + "burnt,yes\n" * 3)
    assert "find 3 of 7 rows of yes. For more: --cost balanced" in cli("learn", rare).err
    assert "For more" not in cli("learn", rare, "--cost", "equal").err


def test_a_very_costly_miss_flags_everyone(cli):
    path = ROOT / "tests/faults/rules/costly.csv"
    answer = cli("learn", path, "--positive", "yes", "--cost", "yes=100", "--json").json
    assert (answer["rules"], answer["default"]) == ([], "yes")
    rules = pc.learn_rules(pc.load(path), positive="yes", cost="yes=20")
    assert rules.predict([["high"], ["low"]]) == ["yes", "no"]


@pytest.mark.parametrize("seed", range(24))
def test_no_list_costs_more_than_one_class_and_recall_does_not_collapse(seed):
    """Groups of different risk, under a rising cost of a miss."""
    random, method = np.random.default_rng(seed), ["best", "best", "covering", "optimal"][seed % 4]
    size = random.choice([25, 150, 600])
    groups, level = random.integers(0, random.integers(2, 5), size), random.integers(0, 4, size)
    is_yes = random.random(size) < random.choice([0.01, 0.05, 0.2, 0.6], 4)[groups] + level / 50
    labels = np.where(is_yes, "yes", random.choice(["no", "other"][: 1 + (seed % 5 == 0)], size))
    labels[:2] = "yes", "no"
    data = pc.from_frame({"Group": [f"g{k}" for k in groups], "Level": level, "Y": labels})
    weights = random.lognormal(0, 1, size).round(2) + 1 if seed % 3 == 0 else np.ones(size)
    options = {"method": method, "positive": [None, "yes", "yes", "no"][random.integers(4)]}
    options |= [{}, {"max_rules": 1}, {"min_coverage": 12}][random.integers(3)]
    options |= {"max_conditions": 1} if method == "optimal" else {}
    recalls = []
    for cost in (0.01, 1, 4, 15, 60, 300, 10**5):
        rules = pc.learn_rules(data, cost={"yes": cost}, weights=weights, **options)
        wrong, each = rules.predict(data) != labels, weights * np.where(labels == "yes", cost, 1)
        one_class = min(each[labels != label].sum() for label in set(labels))
        assert each[wrong].sum() <= one_class * (1 + 1e-9)
        recalls.append(np.average(~wrong, weights=weights * (labels == "yes")))
    assert all(later >= earlier - 0.25 for earlier, later in combinations(recalls, 2))
    assert recalls[-1] == 1
