"""Audits with default settings: the thresholds, the costs, and what each column is worth."""

import os
import random
from collections import Counter
from fractions import Fraction

import pytest
from locations import ROOT
from planted_tables import cost_of, planted_table
from set_oracle import rule_sets

import pyconcept as pc

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 24)))
FAULTS = ROOT / "tests" / "faults" / "spaces"
AUDIT = ("--terms", 3, "--errors", "min+1%", "--stats")
BIASES = ["", "", "allow sets", "allow negation", "disallow missing", "forbid Region = a"]

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_set_is_never_worse_than_the_default_learner(seed):
    data = planted_table(seed, bias=BIASES[seed % 6])
    terms, length = [(2, 2), (3, 2), (1, 3), (3, 1), (1, 2)][seed % 5]
    length = min(length, 2) if data.bias.sets else length
    limits = {"max_conditions": length, "cost": ["equal", {"yes": 4}][seed // 6 % 2]}
    costs = [4 if label == "yes" and limits["cost"] != "equal" else 1 for _, label in data]
    space = pc.version_space(data, terms=terms, errors="min", **limits)
    if len(data) <= 30:  # its space has only the language that it states
        data = pc.parse(f"{data}\ndisallow missing") if data.bias.missing is None else data
        limits["negation"] = bool(data.bias.negation)

    def learner_cost(data):
        return cost_of(pc.learn_rules(data, max_rules=terms, positive="yes", **limits), data, costs)

    assert space.least <= learner_cost(data)
    assert cost_of(space.rules(), data, costs) == space.least
    assert all(len(term.conditions) <= length for term in space.members[0])
    name, own = next(iter(space.reliance().items()))
    if own.increase:
        assert space.least + own.increase <= learner_cost(pc.parse(f"{data}\nforbid {name}"))


def test_a_rule_that_excludes_two_values_is_a_member():
    lines = [f"<{value}, {'no' if value in 'ab' else 'yes'}>" for value in "abcdefgh" * 10]
    data = pc.parse("\n".join(["attribute A: a, b, c, d, e, f, g, h", "target C: yes, no", *lines]))
    space = pc.version_space(data, terms=1, errors="min")
    (member,) = space
    assert (space.least, str(member)) == (0, "<!={a, b}>")
    assert str(member) in space and member.to_json() in space and space.rules() in space
    assert "but with A != a, A != b" in str(space.claim)
    assert pc.version_space(data, terms=1, errors="min", negation=False, cost="equal").least == 20


def test_a_column_is_not_needed_if_a_rare_threshold_on_another_does_as_well():
    """`Senior` says that Age is over 77, which no quantile of Age comes near."""
    rng = random.Random(0)
    rows = [(rng.randint(18, 80), rng.random()) for _ in range(1500)]
    answers = ["yes" if age > 77 else "no" for age, _ in rows]
    lines = [f"<{a}, {age}, {x:.3f}, {a}>" for (age, x), a in zip(rows, answers, strict=True)]
    head = (
        "attribute Senior: yes, no\nattribute Age: number\nattribute X: number\ntarget C: yes, no"
    )
    data = pc.parse("\n".join([head, *lines]))
    chosen = pc.version_space(data, terms=3, errors="min").reliance()
    assert [own.increase for own in chosen.values()] == [0, 0, 0]
    assert pc.version_space(data, terms=3, errors="min", cuts=3).reliance()["Senior"].increase > 50


def test_a_threshold_in_a_tail_is_found(cli):
    space = cli("space", FAULTS / "tail.csv", *AUDIT, "--json").json
    assert space["least"] == 0 and 74.5 in space["cuts"]["Age"]
    assert space["members"][0] == [{"Income": {"max": 44.5}}, {"Age": {"min": 74.5}}][::-1]
    assert "thresholds chosen from the data (Income at " in space["claim"]
    assert {name: own["increase"] for name, own in space["reliance"].items()} == {
        "Income": 470,
        "Age": 123,
        "Sex": 0,
    }
    quantiles = cli("space", FAULTS / "tail.csv", *AUDIT, "--cuts", 3, "--json").json
    assert quantiles["least"] == 123 and "3 quantiles" in quantiles["claim"]


def test_noise_is_ranked_below_the_cause(cli, tmp_path):
    chart = tmp_path / "chart.svg"
    space = cli("space", FAULTS / "noise.csv", *AUDIT, "--plot", chart, "--json").json
    (first, cause), *others = space["reliance"].items()
    assert first == "Score" and cause["increase"] > 300
    assert all(own["increase"] < 10 for _, own in others)
    assert space["reliance"]["Noise"]["members"] > 0.9 * space["count"]
    table = cli("space", FAULTS / "noise.csv", *AUDIT).out.split("\n\n")[1].splitlines()
    assert table[1].split()[:2] == ["Score", f"+{cause['increase']}"]
    assert f"+{cause['increase']}" in chart.read_text() and "mathdefault" not in chart.read_text()


def test_a_rare_class_gets_balanced_costs(cli):
    space = cli("space", FAULTS / "rare.csv", *AUDIT, "--json").json
    assert space["balanced_by_default"] and "balanced costs" in space["claim"]
    assert space["reliance"]["Sex"]["members"] == space["count"]
    assert space["reliance"]["Sex"]["increase"] > 300 > 20 > space["reliance"]["Age"]["increase"]
    asked = cli("space", FAULTS / "rare.csv", *AUDIT, "--cost", "balanced", "--json").json
    assert (asked["least"], asked["count"]) == (space["least"], space["count"])
    assert "--cost equal" in cli("space", FAULTS / "rare.csv", *AUDIT).out
    for options in (("--errors", "min", "--cost", "equal"), ("--errors", 206)):
        plain = cli("space", FAULTS / "rare.csv", "--terms", 2, *options, "--json").json
        assert not plain["balanced_by_default"] and 200 < plain["least"] <= 206


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_costs_are_balanced_when_the_learner_balances_them(seed):
    rng = random.Random(seed)
    rate, common = rng.choice([0.1, 0.3, 0.5, 0.9]), ("yes", "no")[seed % 2]
    rare, lines = "no" if common == "yes" else "yes", []
    for _ in range(600):
        group = rng.choice("abc")
        label = rare if rng.random() < (rate if group == "a" else 0.02) else common
        lines.append(f"<{group}, {rng.randint(0, 50)}, {label}>")
    data = pc.parse(
        "attribute G: a, b, c\nattribute X: number\ntarget C: yes, no\n" + "\n".join(lines)
    )
    rules = pc.learn_rules(data, max_rules=2, max_conditions=2, positive="yes")
    space = pc.version_space(data, terms=2, errors="min", cuts=3)
    assert space.balanced_by_default == rules.balanced_by_default


@pytest.mark.parametrize("seed", SEEDS)
def test_costs_and_weights_match_brute_force(seed):
    rng = random.Random(seed)
    rows = [[rng.choice("ab") for _ in range(3)] for _ in range(16)]
    labels = ["yes", "no", *rng.choices(["yes", "no", "other"][: 2 + seed % 2], k=14)]
    head = [
        *(f"attribute A{k}: a, b" for k in range(3)),
        f"target C: {', '.join(dict.fromkeys(labels))}",
    ]
    lines = [f"<{', '.join(row)}, {label}>" for row, label in zip(rows, labels, strict=True)]
    data = pc.parse("\n".join([*head, *lines]))
    weights = [
        Fraction(rng.choice([[1], [1, 2, 5], ["0.1", "0.25"], ["0.001", 10**7]][seed % 4]))
        for _ in rows
    ]
    positives = {k for k, label in enumerate(labels) if label == "yes"}
    cost = ["equal", {"no": 3}, "balanced"][seed % 3]
    costs = [
        w * (3 if cost == {"no": 3} and y == "no" else 1)
        for w, y in zip(weights, labels, strict=True)
    ]
    if cost == "balanced":
        sides = {True: sum(weights[k] for k in positives)}
        sides[False] = sum(weights) - sides[True]
        costs = [w * sum(weights) / 2 / sides[k in positives] for k, w in enumerate(weights)]

    bodies = [(), *(((k, v),) for k in range(3) for v in "ab")]
    bodies += [(*a, *b) for a in bodies[1:] for b in bodies[1:] if a[0][0] < b[0][0]]
    covers = {
        b: {n for n, row in enumerate(rows) if all(row[k] == v for k, v in b)} for b in bodies
    }
    every = {
        terms: sum(costs[k] for k in set().union(*map(covers.get, terms)) ^ positives)
        for terms in rule_sets(covers, positives, 2)
    }
    least = min(every.values())
    members = Counter(c for c in every.values() if c <= least + sum(costs) / 10)

    options = {"cost": cost, "weights": list(map(float, weights))}
    space = pc.version_space(data, terms=2, errors="min+10%", **options)
    assert space.count() == members.total()
    assert space.least == pytest.approx(float(least), abs=1e-12 * sum(costs))
    for k in range(3):
        without = min(c for terms, c in every.items() if all(a != k for t in terms for a, _ in t))
        increase = space.reliance()[f"A{k}"].increase
        assert increase == pytest.approx(float(without - least), rel=1e-6, abs=1e-6)


def test_a_column_of_weights_is_used_by_no_member(cli, examples):
    options = ("--terms", 2, "--errors", "min+1%", "--stats", "--weight", "Years", "--json")
    space = cli("space", examples / "hiring.csv", *options).json
    assert space["reliance"]["Years"]["members"] == 0 and "cost" in space["claim"]
    assert "rule sets" in cli("space", examples / "hiring.csv", "--cost", "balanced").err


@pytest.mark.parametrize("cuts", [None, *range(2, 11)])
def test_the_findings_of_the_manual_hold_at_any_thresholds(examples, cuts):
    def increases(name):
        space = pc.version_space(pc.load(examples / name), terms=3, errors="min+1%", cuts=cuts)
        return {attribute: own.increase for attribute, own in space.reliance().items()}

    hiring, loans = increases("hiring.csv"), increases("loans.csv")
    assert hiring["Sex"] > 50 and hiring["Office"] == 0
    assert loans["Sex"] <= 3 and min(loans["Income"], loans["Debt"]) > 20


def test_an_increase_that_is_not_found_is_not_made_up(cli, examples, monkeypatch):
    arguments = "space", examples / "playtennis.concept", "--terms", 3, "--stats"
    assert cli(*arguments, "--json").json["reliance"]["Outlook"]["increase"] == 4
    monkeypatch.setattr("pyconcept.spaces.rule_sets.search.EXACT_FIT_STEPS", 0)
    space = cli(*arguments, "--json").json
    assert space["reliance"]["Outlook"]["increase"] is None and not space["complete"]
    assert "over +0" in cli(*arguments).out
