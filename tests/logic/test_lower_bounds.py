"""A search for a program that is cut short says up to which size none fits, and is right."""

import os
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import relational_oracle as oracle

import pyconcept as pc
from pyconcept.logic import stages
from pyconcept.logic.enumerate import prepare
from pyconcept.logic.exact import recursion, relaxation

SCALE = int(os.environ.get("PYCONCEPT_ORACLE_SCALE", "1"))
CHAIN = "".join(f"Edge(n{k}, n{k + 1}).\n" for k in range(5))
PATHS = CHAIN + "".join(f"+ Path(n{j}, n{k})\n" for k in range(6) for j in range(k))
PAIRS = """
A(a). A(n1). B(a). B(n2). C(b). C(n1). D(b). D(n2).
+ T(a)
+ T(b)
- T(n1)
- T(n2)
"""


@pytest.fixture(autouse=True)
def cut_short(monkeypatch, tune):
    tune(trial_steps=0, partial_steps=0)
    monkeypatch.setattr(prepare, "STEPS", 1)


@pytest.fixture
def rounds(tune):
    """Let the deepening have so many rounds."""

    def allow(many):
        tune(lower_bound_round=10**9, lower_bound_ratio=Fraction(1, (many + 1) * 10**9 - 1))

    return allow


@pytest.fixture
def learn(cli, tmp_path):
    def learned(text, *words):
        (tmp_path / "task.concept").write_text(text)
        return cli("learn", tmp_path / "task.concept", *words)

    return learned


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_the_bound_stays_below_the_least_cost(cli, tmp_path, rounds, seed, noise):
    world = oracle.world(seed, arity=2, variables=3, features=False, closed=True)
    world = replace(world, positives=world.positives[:6], negatives=world.negatives[:4])
    rounds(most := 2 + seed % 6)
    result = cli("learn", *world.saved(tmp_path), "--json", *(["--noise"] if noise else []))
    if result.status:
        if bound := re.search(r"No program of size (\d+) or less fits", result.err):
            least = oracle.least_cost(world, result.err, noise)
            assert int(bound[1]) == most and (least is None or least > most)
        else:
            assert "no rule can cover" in result.err
    elif result.json["optimal"]:
        assert result.json["cost"] == oracle.least_cost(world, result.json["limits"], noise)
    else:
        least = oracle.least_cost(world, result.json["limits"], noise)
        assert result.json["proved_up_to"] == most < least


def test_the_bound_is_printed_without_a_program(learn, rounds):
    rounds(5)
    assert "No program of size 5 or less fits. There is no proof" in learn(PAIRS).err
    rounds(6)
    assert learn(PAIRS, "--json").json["optimal"]


@pytest.mark.parametrize("words", [["--recursion"], ["--recursion", "--invent"]])
def test_the_bound_covers_recursion(learn, rounds, words):
    rounds(4)
    assert "No program of size 4 or less fits" in learn(PATHS, *words).err
    rounds(5)
    assert learn(PATHS, "--json", *words).json["size"] == 5


def test_the_bound_is_on_the_cost_under_noise(learn, rounds):
    rounds(3)
    assert ", but no program costs 3 or less." in learn(PATHS, "--noise").out


def test_under_a_clock_the_bound_takes_turns(learn, monkeypatch):
    def endless(self, problem):
        while True:
            problem.effort.spend(100_000)
            yield

    monkeypatch.setattr(stages.Engine, "search", endless)
    answer = learn(PAIRS, "--json", "--time-limit", 60).json
    assert answer["optimal"] and answer["size"] == 6


def random_closure(seed):
    """A closed world whose positives are the least model of a few random rules."""
    random = Random(seed)
    nodes = [f"n{k}" for k in range(5)]
    pairs = list(product(nodes, nodes))
    facts = {name: random.sample(pairs, random.randint(3, 5)) for name in "pq"}
    steps = [
        [("f", (1, 0), False)],
        [("q", (0, 2), False), ("f", (2, 1), False)],
        [("f", (2, 0), False), ("q", (2, 1), False)],
        [("f", (0, 2), False), ("f", (2, 1), False)],
        [("q", (2, 0), False), ("f", (1, 2), False)],
    ]
    model = oracle.fixpoint([[("p", (0, 1), False)], *random.sample(steps, 2)], "f", 2, facts)
    lines = [f"{name.upper()}({a}, {b})." for name in facts for a, b in facts[name]]
    return "\n".join([*lines, *(f"+ F({a}, {b})" for a, b in sorted(model))])


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_the_relaxation_changes_no_optimum(seed, monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 10**9)
    task, options = pc.parse(random_closure(seed)), {"max_variables": 3, "max_conditions": 2}
    relaxed = pc.learn_rules(task, recursion=True, **options)
    monkeypatch.setattr(relaxation.Relaxation, "search", lambda self: iter(()))
    exact = pc.learn_rules(task, recursion=True, **options)
    assert relaxed.optimal and exact.optimal and relaxed.size == exact.size


def test_the_relaxation_alone_proves_a_recursive_program(monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 10**6)
    monkeypatch.setattr(recursion.RecursionSearch, "_by_levels", None)
    leads = "".join(f"+ Leads(n{k}, {end})\n" for k in range(6) for end in ("ab" if k < 3 else "a"))
    program = pc.learn_rules(pc.parse(f"{CHAIN}Exit(n5, a). Exit(n2, b).\n{leads}"), recursion=True)
    assert program.optimal and program.size == 5


def test_positives_that_only_support_each_other_are_no_proof(monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 10**8)
    linked = "".join(f"+ Link(n{k}, n{k + 1})\n+ Link(n{k + 1}, n{k})\n" for k in range(5))
    program = pc.learn_rules(pc.parse(CHAIN + linked), recursion=True)
    assert program.optimal and program.size == 4
