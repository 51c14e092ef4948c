"""A wider language or a longer time limit never gives a worse program, even with no proof."""

import os
import runpy
import shutil
from dataclasses import replace
from itertools import combinations, count
from math import inf
from random import Random

import pytest
import relational_oracle as oracle
from locations import ROOT

import pyconcept as pc
from pyconcept.core import effort
from pyconcept.logic.enumerate import prepare
from pyconcept.logic.scheduler import Stage, run_stages
from pyconcept.logic.widening import SHAPES

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))
FEATURES = ("constants", "negation", "inequality", "recursion", "invent")
SHOPS = runpy.run_path(ROOT / "benchmarks" / "shops.py")


def trains(seed, many=40, flipped=()):
    """Trains that go east if they have one of two kinds of car. Constants can memorise them."""
    random, facts, examples = Random(seed), [], []
    for train in range(many):
        cars = [set(random.sample("ABCDEF", 3)) for _ in range(random.randint(1, 3))]
        for number, car in enumerate(cars):
            facts.append(f"Has(t{train}, c{train}_{number}).")
            facts += [f"{name}(c{train}_{number})." for name in sorted(car)]
        is_east = any(car >= {"A", "B"} or car == {"C", "D", "E"} for car in cars)
        examples.append(f"{'+' if is_east != (train in flipped) else '-'} East(t{train})")
    return pc.parse("\n".join(facts + examples))


def cost(task, **options):
    try:
        return pc.learn_rules(task, **options).cost
    except pc.NoAnswerError:
        return inf


@pytest.fixture(autouse=True)
def small_rounds(tune):
    tune(turn=2000, first_round=10_000, patience=10**9, beam_delay=10_000, trial_steps=0)


@pytest.fixture
def step_clock(monkeypatch):
    """Make the clock count steps, at a million a second, so that a time limit is repeatable."""
    steps, spend = [0], effort.Effort.spend

    def counted(self, more):
        steps[0] += more
        spend(self, more)

    monkeypatch.setattr(effort.Effort, "spend", counted)
    monkeypatch.setattr(effort, "monotonic", lambda: steps[0] / 10**6)


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_a_wider_language_is_never_worse(seed, monkeypatch):
    random, task = Random(seed), trains(seed)
    monkeypatch.setattr(prepare, "STEPS", random.choice([40_000, 80_000, 160_000]))
    features = random.sample(FEATURES, 2 if seed % 4 else 3)
    costs = {
        frozenset(some): cost(task, noise=seed % 3 == 0, **dict.fromkeys(some, True))
        for size in range(len(features) + 1)
        for some in combinations(features, size)
    }
    assert [(a, b) for a in costs for b in costs if a < b and costs[a] < costs[b]] == []


BIG = "relation Big(number)\nallow unsafe\n+ Big(7)\n+ Big(12)\n- Big(3)"


@pytest.mark.parametrize("feature", ["recursion", "invent", "aggregates"])
def test_a_feature_that_needs_safe_rules_loses_no_unsafe_program(feature):
    program = pc.learn_rules(pc.parse(BIG), **{feature: True})
    assert (list(map(str, program)), program.optimal) == (["IF x > 5 THEN Big(x)"], True)
    assert "safe except in the head's argument 1; only safe rules in a program" in program.within


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_unsafe_rules_and_recursion_give_the_better_of_their_programs(seed, tmp_path):
    world = oracle.world(seed, arity=2, variables=3, conditions=2, features=False)
    world = replace(world, constraint=":- body_size(_, 3)." if seed % 4 == 0 else "")
    safe, unsafe = (pc.parse(replace(world, unsafe=flag).text()) for flag in (False, True))
    world.saved(tmp_path)
    options = {
        "noise": seed % 3 == 0,
        "extend": (world.constraint and tmp_path / "extend.lp") or None,
    }
    apart = cost(safe, recursion=True, **options), cost(unsafe, **options)
    assert cost(unsafe, recursion=True, **options) == min(apart)


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_recursion_over_a_prolog_background_loses_no_unsafe_program(tmp_path):
    files = {
        "bk.pl": "even(N) :- 0 is N mod 2.",
        "bias.pl": "head_pred(f,2). body_pred(even,1). direction(f,(in,in)). "
        "direction(even,(in,)). non_datalog.",
        "exs.pl": "pos(f(2,1)). pos(f(4,7)). neg(f(3,1)). neg(f(5,2)).",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    program = pc.learn_rules(pc.load(tmp_path), recursion=True)
    assert (list(map(str, program)), program.optimal) == (["IF even(x) THEN f(x, y)"], True)


def test_constants_do_not_hide_the_short_program(monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 300_000)
    task = trains(0, many=120)
    narrow, wide = pc.learn_rules(task), pc.learn_rules(task, constants=True)
    assert (narrow.size, narrow.optimal, wide.size, wide.optimal) == (9, True, 9, False)
    assert "It is proved for those with no constants." in str(wide.claim)


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_a_longer_time_limit_only_continues_the_same_search(seed, step_clock):
    task, options = trains(seed), dict.fromkeys(Random(seed).sample(FEATURES, 2), True)
    histories, costs = [], []
    for seconds in (0.03, 0.1, 0.3, 1.2):
        histories.append(history := [])
        options["progress"] = lambda program, _, history=history: history.append(str(program))
        costs.append(cost(task, noise=seed % 2 == 0, time_limit=seconds, **options))
    assert costs == sorted(costs, reverse=True) and costs[-1] < inf
    assert all(histories[-1][: len(history)] == history for history in histories)


def test_a_side_search_leaves_the_rest_of_the_time_to_the_answer(tmp_path, tune, step_clock):
    """The try at an exact fit can't end here, and the rule for balanced costs comes after it."""
    tune(few_examples_steps=100_000)
    planted = "plan = 'pro' AND age > 45 AND id % 5 < 2"
    path = SHOPS["write_database"](tmp_path / "shop.db", 800, planted)
    task = pc.load(path, target="good")
    untimed, timed = pc.learn_rules(task), pc.learn_rules(task, time_limit=20)
    assert untimed.balanced_by_default and untimed.rules == timed.rules != ()


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_a_program_that_was_found_is_given_whenever_the_time_ends(seed, noise, monkeypatch):
    """The clock stands still until it has been read so many times, and is then past any limit."""
    task = trains(seed, flipped=range(0, 40, 5) if noise else ())

    def run(readings):
        clock, costs = count(), [inf]
        monkeypatch.setattr(effort, "monotonic", lambda: 0 if next(clock) < readings else 100)
        given = cost(task, noise=noise, time_limit=1, progress=lambda _, cost: costs.append(cost))
        assert given <= min(costs)
        return next(clock)

    in_all = run(inf)
    for readings in (*range(in_all - 6, in_all), *Random(seed).sample(range(1, in_all), 6)):
        run(readings)


class ScriptedStage(Stage):
    """It finds the best program after `finds_at` steps, and proves it after `proves_at`."""

    def __init__(self, kinds, finds_at, proves_at):
        super().__init__(frozenset(kinds), effort.Effort().capped(200_000))
        self.finds_at, self.proves_at = finds_at, proves_at

    def search(self):
        while self.effort.spent < self.proves_at:
            self.effort.spend(1000)
            yield
        return True

    def has_answer(self):
        return self.effort.spent >= self.finds_at

    def is_beaten_by(self, wider):
        return wider.has_answer() and not self.has_answer()


def test_a_tie_that_expensive_rules_find_first_does_not_cost_the_proof(tune):
    tune(patience=10_000)
    plain, shapes = ScriptedStage((), 50_000, 90_000), ScriptedStage({SHAPES}, 1000, inf)
    plain.cheaper_form_of = shapes
    run_stages([plain, shapes], shapes)
    assert shapes.proof() is plain
