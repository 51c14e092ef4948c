"""The best rule and Learn-One-Rule, against brute force on random small worlds."""

import operator
import os
import random
from itertools import combinations, product

import pytest
from oracle import random_world, ranked_rules
from rule_searches import only_clingo, only_grids, stall, tune

import pyconcept as pc
from pyconcept.search import dinkelbach as proof

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 120)) * 2)
MEASURES = ["laplace", "precision", "m-estimate", "entropy", "wracc", "accuracy", "f1"]


@pc.monotone
def steep(p, n, P, N):
    return p**2 / (n + 2) - n


def make(seed):
    rng = random.Random(seed)
    world = random_world(rng, rows=(1, 16), classes=rng.choice([2, 2, 3]), most=800)
    options = {
        "measure": rng.choice([*MEASURES, steep]),
        "max_conditions": rng.choice([None, None, 1, 2]),
        "min_coverage": rng.choice([1, 1, 1, 4]),
        "positive": rng.choice([None, "yes"]),
    }
    return rng, world, options


def summary(result):
    return [(round(s, 10), r.correct, r.size, r.label) for r, s, *_ in result.ranked]


@pytest.mark.parametrize("seed", SEEDS)
def test_best_rules(seed, monkeypatch):
    rng, world, options = make(seed)
    if seed % 3 == 1:
        only_clingo(monkeypatch)
        monkeypatch.setattr(proof, "INT_MAX", rng.choice([2**31 - 1, 200]))  # gains are rounded
    elif seed % 3 == 2:  # wide bundles, and a branch and bound that stops half way
        tune(monkeypatch, bundles=rng.choice([1, 2]))
        stall(monkeypatch, rng.choice([200, 1500, 10**7]))
    top = rng.choice([1, 1, 4])
    expected, data = ranked_rules(world, **options)[:top], pc.parse(world.text())
    hard = options["measure"] == "entropy" and len(set(world.labels)) > 2
    if not expected:
        with pytest.raises(pc.NoAnswerError):
            pc.best_rule(data, top=top, extend=world.extend, **options)
        return
    result = pc.best_rule(data, top=top, extend=world.extend, **options)
    assert result.optimal or hard
    if result.optimal:
        assert summary(result) == expected
    assert len({tuple(rule.rows(data)) for rule in result.rules}) == len(result.rules)
    for rule in result.rules:
        labels = [world.labels[k] for k in rule.rows(data)]
        assert (rule.correct, rule.correct + rule.wrong) == (labels.count(rule.label), len(labels))
        assert pc.parse(str(rule)).rules == (rule,)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_grids_find_the_best_short_rules(seed, monkeypatch):
    rng = random.Random(seed)
    world = random_world(rng, rows=(1, 16), classes=2 + seed % 2, constraints=False, most=800)
    world.language = rng.choice(["", "negation"])
    options = {
        "measure": rng.choice(MEASURES[:3] + MEASURES[4:]),
        "max_conditions": 1 + seed % 9 // 3,
    }
    options["min_coverage"] = rng.choice([1, 1, 3])
    top = rng.choice([1, 5])
    only_grids(monkeypatch, rng)
    if expected := ranked_rules(world, **options)[:top]:
        result = pc.best_rule(pc.parse(world.text()), top=top, **options)
        assert result.optimal
        assert summary(result) == expected


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_beam_wide_enough_for_everything_finds_the_best_score(seed):
    _, world, options = make(seed)
    options["positive"] = "yes"
    if expected := ranked_rules(world, **options):
        data = pc.parse(world.text())
        result = pc.learn_one_rule(data, k=5000, trace=True, extend=world.extend, **options)
        assert summary(result)[0][:2] == expected[0][:2]
        assert not result.optimal
        assert all(scored.rule.correct for level in result.levels for scored in level)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_search_that_is_cut_short_holds_up_to_its_length(seed, monkeypatch):
    rng, world, options = make(seed)
    options |= {"measure": rng.choice(["laplace", "wracc", "f1"]), "max_conditions": None}
    steps = rng.choice([100, 400, 1500, 10**6])
    tune(monkeypatch, head_start=0, turn=20, most_steps=steps, max_choices=-1)
    data, top = pc.parse(world.text()), rng.choice([1, 1, 3])
    try:
        result = pc.best_rule(data, top=top, extend=world.extend, **options)
    except pc.NoAnswerError:
        return
    if result.optimal:
        assert summary(result) == ranked_rules(world, **options)[:top]
    elif length := result.to_json()["proved_up_to"]:
        assert f"no rule of up to {length} condition" in str(result.claim)
        short = ranked_rules(world, **options | {"max_conditions": length})[:top]
        assert len(result.rules) >= len(short)
        assert all(ours[:2] >= best[:2] for ours, best in zip(summary(result), short, strict=False))


@pytest.mark.parametrize("seed", range(6))
def test_boxes_among_many_thresholds(seed, monkeypatch):
    tune(monkeypatch, head_start=0, turn=100)
    rng = random.Random(seed)
    rows = [[rng.choice([None, *range(20)]) for _ in range(2)] for _ in range(40)]
    labels = [rng.choice(["yes", "no"]) for _ in rows]
    sides = [
        [{k for k, row in enumerate(rows) if row[column] is not None and test(row[column], cut)}
         for cut in sorted({row[column] for row in rows} - {None})[:-1]]
        for column in range(2)
        for test in (operator.le, operator.gt)
    ]  # fmt: skip
    covers = {
        frozenset(set.intersection(*bounds))
        for size in (1, 2, 3)
        for chosen in combinations(sides, size)
        for bounds in product(*chosen)
    }
    right = {k for k, label in enumerate(labels) if label == "yes"}
    scores = sorted((len(c & right) + 1) / (len(c) + 2) for c in covers if c & right)
    data = pc.from_frame([[*row, label] for row, label in zip(rows, labels, strict=True)])
    result = pc.best_rule(data, top=4, max_conditions=3, positive="yes")
    assert result.optimal
    assert result.scores == pytest.approx(scores[::-1][:4])
