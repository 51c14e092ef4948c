"""Policies of counts, sums and means are learned, saved, applied to new data and exported."""

import sqlite3
from contextlib import closing
from importlib import import_module
from random import Random

import pytest
from locations import ROOT, TESTS

import pyconcept as pc

LATE = (TESTS / "faults" / "relations" / "late-payments.db", "--target", "customers.blocked")
THREE_LATE = 'COUNT(y: payments.customer_id(y, x) AND payments.status(y, "late")) >= 3'


@pytest.fixture
def write_database(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.policies").write_database


def test_three_late_payments_are_counted_by_default(cli):
    learned = cli("learn", *LATE)
    assert f"IF customers(x) AND {THREE_LATE} THEN" in learned.out and "mistake" not in learned.out
    assert "aggregates of up to 2 links and 3 filters" in learned.out
    assert "COUNT" not in cli("learn", *LATE, "--no-aggregates").out


def test_a_proof_names_the_aggregates_that_it_covers(cli):
    best = cli("rule", *LATE, "--json").json
    assert best["optimal"] and best["rules"][0]["wrong"] == 0
    assert "count, sum or mean over one link" in best["limits"]
    without = cli("rule", *LATE, "--no-aggregates", "--max-conditions", 2, "--json").json
    assert "no aggregates" in without["limits"]


def test_a_file_can_allow_aggregates():
    text = (ROOT / "examples" / "trains.concept").read_text()
    program = pc.learn_rules(pc.parse(f"{text}\nallow aggregates\n"))
    assert program.optimal and "COUNT(z: HasCar(x, z)) >= 3" in str(program)


def test_a_member_with_an_aggregate_is_known_by_its_text():
    cars = [f"HasCar(t{train}, c{train}{car})." for train in (1, 2, 3) for car in range(train)]
    task = pc.parse("\n".join([*cars, "+ East(t2)", "+ East(t3)"]), aggregates=True)
    space = pc.version_space(task, max_conditions=3)
    assert "IF HasCar(x, y) AND COUNT(z: HasCar(x, z)) > 1 THEN East(x)" in space
    assert "IF HasCar(x, y) AND COUNT(z: HasCar(x, z)) > 2 THEN East(x)" not in space


@pytest.mark.parametrize("policy", ["sum, through a link", "count, by a threshold"])
def test_a_planted_policy_is_found_through_noise(write_database, tmp_path, policy):
    noisy = write_database(tmp_path / "noisy.db", 1000, policy, 0.05, seed=5)
    fresh = write_database(tmp_path / "fresh.db", 500, policy, 0, seed=6)
    saved = pc.parse(str(pc.learn_rules(pc.load(noisy, target="customers.good"))))
    assert saved.size <= 4 and saved.score(pc.load(fresh)).accuracy >= 0.98
    with closing(sqlite3.connect(fresh)) as db:
        selected = {str(key) for (key,) in db.execute(saved.export("sql"))}
    assert selected == {found.row[0] for found in saved.predict(pc.load(fresh))}


def test_with_costs_the_rules_also_rank(tmp_path):
    """The risk rises with each fine, but one rule is enough for the cheapest mistakes."""
    random, path = Random(0), tmp_path / "risk.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, bad TEXT)")
        db.execute("CREATE TABLE fines (id INTEGER PRIMARY KEY, user REFERENCES users)")
        for user in range(1200):
            fines, risk = random.choice([(0, 0.02), (1, 0.02), (2, 0.4), (3, 0.9)])
            db.execute("INSERT INTO users VALUES (?, ?)", (user, "ny"[random.random() < risk]))
            db.executemany("INSERT INTO fines VALUES (NULL, ?)", [(user,)] * fines)
    task = pc.load(path, target="users.bad", positive="y")
    ranking, single = (pc.learn_rules(task, cost={"y": 5}, max_rules=n) for n in (None, 1))
    assert [rule.conditions[-1][-4:] for rule in ranking] == [">= 3", ">= 2"]
    assert ranking.mistakes == single.mistakes
    assert ranking.score(task).auc > single.score(task).auc + 0.03


def test_an_aggregate_needs_evidence_even_on_few_examples(write_database, tmp_path):
    chance = write_database(tmp_path / "chance.db", 25, "count", 0.5, seed=0)
    rules = pc.learn_rules(pc.load(chance, target="customers.good"))
    assert not any(literal.aggregate for rule in rules for literal in rule.body)
    planted = write_database(tmp_path / "planted.db", 40, "count", 0, seed=0)
    program = pc.learn_rules(pc.load(planted, target="customers.good"))
    assert [rule.conditions[-1] for rule in program] == ["COUNT(y: orders.customer(y, x)) >= 4"]
