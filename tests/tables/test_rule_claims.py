"""What a claim about rules says was left out, their printed thresholds, and edited programs."""

import random

import pytest
from locations import ROOT
from oracle import random_world, ranked_rules
from rule_searches import edited

import pyconcept as pc
from pyconcept.solver.shortcuts import RULE_RANKING, TABLE_CONJUNCTIONS

ALL_BUT_ONE = ROOT / "tests/faults/rules/all-but-one.csv"
KINDS = {"negation": "without !=", "sets": "without sets", "missing": "without IS MISSING"}


@pytest.mark.parametrize(
    ("values", "bias", "limit"),
    [
        ("pet(dog, cat), wolf", "", "without !="),
        ("pet(dog, cat), wolf", "allow negation", "with != only on nominal columns"),
        ("dog < cat < wolf", "allow sets", "with != and sets only on nominal columns"),
    ],
)
def test_a_claim_says_that_a_taxonomy_or_an_order_got_no_negation(values, bias, limit):
    data = pc.parse(f"attribute A: {values}\n{bias}\n+ <dog>\n- <cat>\n+ <wolf>")
    assert limit in pc.best_rule(data).claim.limits
    assert limit in str(pc.learn_rules(data, method="smallest").claim)


def test_a_claim_says_that_negation_was_left_out(cli):
    options = (ALL_BUT_ONE, "--positive", "yes", "--measure", "wracc")
    assert "any length; without !=; without sets of values; for yes." in cli("rule", *options).out
    answer = cli("rule", *options, "--negation", "--json").json
    assert answer["rules"][0]["if"] == [{"attribute": "Plan", "op": "!=", "value": "yearly"}]
    assert (answer["rules"][0]["score"], answer["optimal"]) == (0.25, True)
    assert "!=" not in answer["limits"]
    assert "without !=" in cli("learn", ALL_BUT_ONE, "--method", "smallest").out


@pytest.mark.parametrize("seed", range(60))
def test_no_kind_that_a_claim_does_not_name_has_a_better_rule(seed):
    rng = random.Random(seed)
    world = random_world(rng, rows=(8, 16), constraints=False, most=150)
    world.language, world.missing = "", rng.choice([None, False])
    negation = rng.choice([None, True, False])
    result = pc.best_rule(pc.parse(world.text()), measure="wracc", negation=negation)
    world.language = "negation" if negation else ""
    assert round(result.score, 10) == ranked_rules(world, "wracc")[0][0]
    named = {kind for kind, phrase in KINDS.items() if phrase in str(result.claim)}
    assert not (negation and "negation" in named)
    if "missing" not in named:
        world.missing = None
    if "negation" not in named:
        world.language = "negation" if "sets" in named else "sets"
    assert round(result.score, 10) == ranked_rules(world, "wracc")[0][0]


@pytest.mark.parametrize("seed", range(12))
def test_every_method_prints_the_same_thresholds_for_the_same_split(seed):
    rng = random.Random(seed)
    columns = {name: [round(rng.uniform(0, 50), seed % 3) for _ in range(60)] for name in "AB"}
    uses_both = seed % 2
    rows = zip(*columns.values(), strict=True)
    labels = ["yes" if a > 21 and (b < 33 or not uses_both) else "no" for a, b in rows]
    data, options = pc.from_frame(columns | {"Y": labels}), {"positive": "yes"}
    best = pc.best_rule(data, **options).rule
    assert (best.size, best.wrong) == (1 + uses_both, 0)
    found = [pc.learn_one_rule(data, 30, measure="wracc", **options).rule]
    methods = {"best": {}, "smallest": {}, "covering": {"beam": 30, "measure": "wracc"}}
    if not uses_both:  # it must keep the thresholds that its claim lists
        methods["optimal"] = {"cuts": 100, "max_conditions": 1}
    for method, own in methods.items():
        found += pc.learn_rules(data, method=method, **options, **own).rules
    same_rows = [rule for rule in found if rule.rows(data) == best.rows(data)]
    assert len(same_rows) >= len(methods)
    assert {rule.conditions for rule in same_rows if rule.size == best.size} == {best.conditions}


def test_programs_that_the_shortcuts_do_not_name_play_no_part(examples, tmp_path):
    folder = edited(tmp_path / "asp")
    named = {*TABLE_CONJUNCTIONS.assumes, *RULE_RANKING.assumes}
    for file in folder.glob("*.lp"):
        if file.stem not in named:
            file.write_text(":- #true.\n")
    data, options = pc.load(examples / "gym.csv"), {"top": 3, "extend": ':- uses("Fee").'}
    ours, usual = (
        pc.best_rule(data, asp=asp, max_conditions=2, **options) for asp in (folder, None)
    )
    assert (ours.ranked, ours.optimal) == (usual.ranked, True)
    assert pc.learn_one_rule(data, 2, asp=folder).rule == pc.learn_one_rule(data, 2).rule


@pytest.mark.parametrize("name", ["coverage", "best_rule"])
def test_a_heuristic_refuses_an_edit_that_it_would_ignore(examples, tmp_path, name):
    data, folder = pc.load(examples / "playtennis.concept"), edited(tmp_path / "asp", name)
    for search in (pc.learn_one_rule, pc.learn_rules):
        with pytest.raises(pc.InputError, match="so asp can't apply"):
            search(data, asp=folder)
