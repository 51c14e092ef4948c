"""Policies of counts, sums and means are learned, saved, applied to new data and exported."""

import sqlite3
from contextlib import closing
from importlib import import_module
from itertools import product
from random import Random

import numpy as np
import pytest
from locations import ROOT, TESTS

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic import Clause, Literal
from pyconcept.logic.beam.aggregates import AggregateCatalog, AggregatePlan, Groups
from pyconcept.logic.beam.graph import Graph
from pyconcept.logic.builtins import exact
from pyconcept.logic.evaluate.least_model import firings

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


@pytest.mark.parametrize(
    "policy", ["sum, through a link", "count, by a threshold", "count of different values"]
)
def test_a_planted_policy_is_found_through_noise(write_database, tmp_path, policy):
    noisy = write_database(tmp_path / "noisy.db", 1000, policy, 0.05, seed=5)
    fresh = write_database(tmp_path / "fresh.db", 500, policy, 0, seed=6)
    saved = pc.parse(str(pc.learn_rules(pc.load(noisy, target="customers.good"))))
    assert saved.size <= 4 and saved.score(pc.load(fresh)).accuracy >= 0.98
    with closing(sqlite3.connect(fresh)) as db:
        selected = {str(key) for (key,) in db.execute(saved.export("sql"))}
    assert selected == {found.row[0] for found in saved.predict(pc.load(fresh))}


def test_the_mean_of_a_flag_is_a_share(tmp_path):
    random, path = Random(0), tmp_path / "share.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, bad TEXT)")
        db.execute("CREATE TABLE bills (id INTEGER PRIMARY KEY, user REFERENCES users, late)")
        for user in range(300):
            flags = random.choices([0, 1], k=random.randint(0, 9))
            db.execute("INSERT INTO users VALUES (?, ?)", (user, "ny"[2 * sum(flags) > len(flags)]))
            db.executemany("INSERT INTO bills VALUES (NULL, ?, ?)", [(user, f) for f in flags])
        db.commit()
        program = pc.learn_rules(pc.load(path, target="users.bad", positive="y"))
        assert program.size == 4 and "MEAN(" in str(program) and not program.mistakes
        bad = set(db.execute("SELECT id FROM users WHERE bad = 'y'"))
        assert set(db.execute(program.export("sql"))) == bad


def test_the_search_computes_each_aggregate_as_its_rule_does():
    """The data has a relation of three arguments, missing values and empty groups."""
    random, lines = Random(0), ["allow constants", "allow negation", "allow aggregates"]
    for k in range(12):
        order, user, item = f"o{k}", f"u{random.randrange(4)}", f"i{random.randrange(3)}"
        facts = [f"Buyer({order}, {user}).", f"Item({order}, {item})."]
        facts += [f"Cost({order}, {random.randint(-3, 6)}).", f"Rated({user}, {item}, {k % 5})."]
        lines += random.sample(facts, 3)
    lines += ["Kind(i0, toy). Kind(i1, toy). Kind(i2, tool).", "+ Good(u0)", "- Good(u9)"]
    task = pc.parse("\n".join(lines))
    graph = Graph(task, Effort())
    catalog, users, plans = AggregateCatalog(graph), graph.root.constants, []
    for route in catalog.routes(graph.root, 2):
        filters = [
            (test,)
            for path, edge in catalog.tested_edges(route, 2)
            for test in catalog.filters_on(path, edge, [1] if edge.end.is_nameable else [])
        ]
        for measure, chosen in product(catalog.measures(route, 2), [(), *filters]):
            plans.append(AggregatePlan(route, *measure, chosen))
    plans = list(filter(catalog.fits, plans))
    assert {plan.function for plan in plans} == {"COUNT", "SUM", "MEAN", "MIN", "MAX"}
    facts = {**task.facts, ("user", 1): [(user,) for user in users]}
    for plan in plans:
        body = (Literal("user", (0,)), Literal(catalog.definition(plan).signature[0], (0, 1)))
        (rows,) = firings([Clause(Literal("value", (0, 1)), body)], facts, Effort())
        values = Groups(graph, plan.route, np.arange(len(users))).values(plan)
        computed = {user: v for user, v in zip(users, values, strict=True) if not np.isnan(v)}
        assert computed == pytest.approx({user: float(exact(v)) for user, v in rows})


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
