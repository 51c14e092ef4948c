"""The methods `optimal` and `smallest` with default thresholds, with costs, and what they claim."""

import os
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from locations import ROOT
from planted_tables import cost_of, planted_table

import pyconcept as pc
from pyconcept.tables.exact import iterative_deepening

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 24)))
BIASES = ["", "", "allow sets", "disallow negation", "disallow missing", "forbid Region = a"]

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")


@pytest.mark.parametrize("seed", SEEDS)
def test_it_is_never_worse_than_the_default_learner(seed, monkeypatch):
    if seed % 2:  # not even when there is no budget for a search
        none = replace(iterative_deepening.TUNING, first_beam=0, last_beam=0, max_steps=-1)
        monkeypatch.setattr(iterative_deepening, "TUNING", replace(none, estimate_error=-(10**9)))
    data = planted_table(seed, classes=2 + seed % 5 // 4, bias=BIASES[seed // 2 % 6])
    rng = random.Random(seed)
    weights = [rng.choice([1, 1 + seed % 3]) for _ in range(len(data))]
    limits = {"max_rules": None if seed % 2 else 2, "max_conditions": 2, "weights": weights}
    limits |= {"positive": rng.choice([None, "yes"]), "min_coverage": rng.choice([None, 8])}
    default = pc.learn_rules(data, cost="equal", **limits)
    optimal = pc.learn_rules(data, method="optimal", **limits)

    def objective(rules):
        return Fraction(cost_of(rules, data, weights), sum(weights)) + Fraction(len(rules), 100)

    assert optimal.objective == float(objective(optimal))
    assert objective(optimal) <= objective(default)


def test_a_threshold_in_a_tail_is_found():
    data = pc.load(ROOT / "tests" / "faults" / "spaces" / "tail.csv")
    rules = pc.learn_rules(data, method="optimal")
    assert (rules.objective, rules.optimal) == (0.01, True)
    assert "thresholds chosen from the data" in str(rules.claim)
    assert pc.learn_rules(data, method="optimal", cuts=3).objective > 0.07


def test_tiny_weights_beside_huge_ones_are_not_rounded():
    text = "attribute A: a, b, c\ntarget C: yes, no\n<a, yes>\n<b, no>\n<c, yes>\n<c, no>\n<c, no>"
    weights = [10**9, 10**9, 3, 1, 1]
    rules = pc.learn_rules(pc.parse(text), method="optimal", price=0, weights=weights)
    assert rules.predict([["c"]]) == ["yes"] and "rounded" not in str(rules.claim)
    assert (rules.objective, rules.optimal) == (2 / sum(weights), True)


@pytest.mark.parametrize("method", ["optimal", "smallest"])
@pytest.mark.parametrize("seed", SEEDS[:8])
def test_no_list_costs_more_than_predicting_one_class(method, seed):
    data, rng = planted_table(seed, rows=[25], classes=2 + seed % 2), random.Random(seed)
    cost = {label: rng.choice([1, 100, 10**6]) for label in data.classes}
    weights = [rng.choice([0.001, 1, 7.5]) for _ in range(len(data))]
    limits = {"max_rules": 2} if method == "optimal" else {}
    rules = pc.learn_rules(
        data, method=method, positive="yes", cost=cost, weights=weights, **limits
    )
    costs = [Fraction(str(w)) * cost[label] for w, (_, label) in zip(weights, data, strict=True)]
    for label in data.classes:
        constant = sum(c for c, example in zip(costs, data, strict=True) if example.label != label)
        assert cost_of(rules, data, costs) <= constant


def test_a_claim_names_each_kind_of_condition_that_was_left_out():
    text = (
        "attribute A: a, b, c, d\ntarget C: yes, no\n<a, no>\n<b, yes>\n<c, yes>\n<d, yes>\n<?, no>"
    )
    data = pc.parse(f"{text}\ndisallow missing")
    claims = [
        pc.learn_rules(data, method="optimal", negation=False).claim,
        pc.learn_rules(data, method="smallest").claim,
        pc.version_space(data, terms=1, errors="min").claim,
    ]
    for claim in map(str, claims):
        assert "IS MISSING" in claim
    wide = pc.parse(f"{text}\nallow sets")
    assert "without" not in str(pc.learn_rules(wide, method="optimal").claim)
