"""The best rules under exact weights, on numbers, against brute force with fractions."""

import os
import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from locations import ROOT
from rule_searches import edited, only_clingo, only_grids, stall, tune

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.search.best_rule import RuleSearch

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 60)))
WEIGHTS = [
    lambda rng: 1,
    lambda rng: rng.choice([1, 2, 5]),
    lambda rng: rng.choice([1, 1000 + rng.randrange(9), 10**9]),
    lambda rng: rng.lognormvariate(0, 1),
    lambda rng: rng.lognormvariate(0, 15),
]


def table(rng, size):
    """Two numeric columns with ties and missing values, and a nominal one."""
    spread = rng.choice([6, 14])
    columns = {name: rng.choices([None, *range(spread)], k=size) for name in "AB"}
    columns["C"] = rng.choices("pqr", k=size)
    chances = [0.8 if a is not None and 1 < a < 5 else 0.3 for a in columns["A"]]
    labels = ["yes" if rng.random() < chance else "no" for chance in chances]
    return columns, ["yes", "no", *labels[2:]]


def covers(columns, most):
    """Map the rows of every rule of up to `most` conditions to its least length."""

    def where(cells, test):
        return frozenset(k for k, cell in enumerate(cells) if test(cell))

    slots = [[where(columns["C"], value.__eq__) for value in "pqr"]]
    for cells in (columns["A"], columns["B"]):
        known, inner = where(cells, lambda c: c is not None), sorted(set(cells) - {None})[:-1]
        below = [where(cells, lambda c, t=t: c is not None and c <= t) for t in inner]
        presence = [known, where(cells, lambda c: c is None)] if None in cells else []
        slots += [[known - rows for rows in below] + presence, below]
    everyone, found = frozenset(range(len(columns["C"]))), {}
    for length in range(most + 1):
        for chosen in combinations(slots, length):
            for sets in product(*chosen):
                found.setdefault(everyone.intersection(*sets), length)
    return found


def scored(rows, labels, weights, measure):
    """Return the score and p of a rule for `yes`."""
    yes = {k for k, label in enumerate(labels) if label == "yes"}
    no = set(range(len(labels))) - yes
    p, n, P, N = (sum(weights[k] for k in some) for some in (rows & yes, rows & no, yes, no))
    if not p:
        return None
    if measure == "laplace":
        own, other = (sum(weights[k] ** 2 for k in s) / total for s, total in ((yes, P), (no, N)))
        return (p + own) / (p + n + own + other), p
    scores = {"precision": p / (p + n), "accuracy": (p + N - n) / (P + N)}
    return (scores | {"wracc": (p * N - n * P) / (P + N) ** 2})[measure], p


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_rules_under_any_weights(seed, monkeypatch, tmp_path):
    rng, engine = (
        random.Random(seed),
        ["grids", "grids", "bounds", "clingo", "all", "asp"][seed % 6],
    )
    columns, labels = table(rng, 12 if engine in ("clingo", "asp") else 36)
    weights = [WEIGHTS[seed % 5](rng) for _ in labels]
    measure = rng.choice(["laplace", "precision", "accuracy", "wracc"])
    most, least, distinct = rng.choice([2, 2, 3]), rng.choice([1, 1, 4]), rng.random() < 0.5
    if engine == "grids":
        only_grids(monkeypatch, rng)
    elif engine == "clingo":
        only_clingo(monkeypatch)
    elif engine == "bounds":
        tune(monkeypatch, bundles=2, weight_precision=rng.choice([2, 1024]), head_start=10**9)
    else:
        tune(monkeypatch, head_start=0, turn=100)
    data = pc.from_frame(columns | {"Y": labels})
    asp = (
        edited(tmp_path / "asp", rng.choice(["best_rule", "coverage"])) if engine == "asp" else None
    )
    options = {"measure": measure, "max_conditions": most, "min_coverage": least, "asp": asp}
    result = pc.best_rule(
        data, weights=weights, positive="yes", top=3, distinct=distinct, **options
    )
    assert result.optimal
    assert "rounded" not in str(result.claim)
    exact = list(map(Fraction, weights))
    left = {
        rows: (*score, -length)
        for rows, length in covers(columns, most).items()
        if len(rows) >= least and (score := scored(rows, labels, exact, measure))
    }
    for rule, score, *_ in result.ranked:
        rows = frozenset(rule.rows(data))
        assert (*left[rows][:2], -rule.size) == max(left.values())
        assert score == pytest.approx(float(left.pop(rows)[0]), rel=1e-13, abs=0)
        if distinct:
            left = {
                other: v for other, v in left.items() if 2 * len(other & rows) <= len(other | rows)
            }
    assert len(result.rules) == 3 or not left


def test_huge_weights_do_not_hide_small_differences(cli):
    path = ROOT / "tests/faults/rules/weights.csv"
    options = ("--weight", "Amount", "--positive", "yes", "--measure", "precision")
    answer = cli("rule", path, *options, "--json").json
    best, few = answer["rules"][0], sum(range(1000, 1032))
    assert (best["if"][0]["value"], best["score"]) == ("few", few / (few + 2))
    assert answer["optimal"]


@pytest.mark.parametrize("measure", ["laplace", "m-estimate", "entropy", "foil", "f1"])
def test_the_most_extreme_weights_can_be_searched(measure):
    columns, labels = table(random.Random(0), 20)
    data = pc.from_frame(columns | {"Y": labels})
    options = {"weights": [1e-99, 1e99, *[0.7] * 18], "cost": {"yes": 1e-90}, "measure": measure}
    assert pc.learn_one_rule(data, 2, **options).rule.correct
    assert measure == "foil" or pc.best_rule(data, max_conditions=2, **options).optimal


def test_a_short_rule_on_many_thresholds_is_proved_without_branch_and_bound(monkeypatch):
    """The planted interval is far narrower than a bin of the first grid."""
    rng = random.Random(0)
    columns = {name: rng.sample(range(3000), 3000) for name in "AB"}
    labels = ["yes" if 1500 <= a < 1525 or rng.random() < 0.3 else "no" for a in columns["A"]]
    stall(monkeypatch)
    data = pc.from_frame(columns | {"Y": labels})
    result = pc.best_rule(data, max_conditions=2, positive="yes")
    assert (result.optimal, result.rule.wrong) == (True, 0)
    assert {columns["A"][k] for k in result.rule.rows(data)} >= set(range(1500, 1525))


@pytest.mark.parametrize("distinct", [False, True])
def test_a_long_list_ends_at_the_time_limit(monkeypatch, distinct):
    """The clock is made to run out just as the search ends, with many rules still to confirm."""
    effort, confirmed, rng = Effort(1000), RuleSearch._confirmed, random.Random(0)
    monkeypatch.setattr(RuleSearch, "_confirmed", lambda *a: effort.end() or confirmed(*a))
    columns = {name: rng.choices("abcdefgh", k=60) for name in "PQR"}
    data = pc.from_frame(columns | {"Y": rng.choices(["yes", "no"], k=60)})
    options = {"max_conditions": 2, "distinct": distinct, "positive": "yes"}
    result = pc.best_rule(data, top=40, time_limit=effort, **options)
    assert (len(result.rules), result.optimal) == (32, False)
    assert "the time limit ended the list" in str(result.claim)
    assert result.scores == sorted(result.scores, reverse=True)


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.parametrize("checks", [30, 300])
def test_little_is_offered_between_two_looks_at_the_clock(monkeypatch, distinct, checks):
    """Here each rule that is scored takes a millisecond, and nothing else takes any time."""
    now, weigh = [0.0], pc.search.ranking.Ranking._right_and_wrong

    def slow(*arguments):
        now[0] += 0.001
        return weigh(*arguments)

    monkeypatch.setattr("pyconcept.core.effort.monotonic", lambda: now[0])
    monkeypatch.setattr("pyconcept.search.ranking.Ranking._right_and_wrong", slow)
    tune(monkeypatch, head_start=0)
    columns, labels = table(random.Random(1), 200)
    data = pc.from_frame(columns | {"Y": labels})
    result = pc.best_rule(data, top=10_000, distinct=distinct, time_limit=checks / 1000)
    assert result.rules
    assert not result.optimal
    assert now[0] < checks / 1000 + 0.25
