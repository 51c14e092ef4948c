"""From a database to rules, and from saved rules to another database and to SQL."""

import random
import runpy
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from locations import ROOT

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic import Program
from pyconcept.logic.beam.graph import Graph
from pyconcept.logic.beam.refinements import Refiner
from pyconcept.logic.clause import ANY, Clause, Literal
from pyconcept.logic.features import allowing
from pyconcept.logic.program import program_for

SHOPS = runpy.run_path(ROOT / "benchmarks" / "shops.py")
PLANTED, write_database = SHOPS["PLANTED"], SHOPS["write_database"]
ODD = """
CREATE TABLE "the ""shop"" " ("key col" TEXT PRIMARY KEY, "select" TEXT, size TEXT, "good?" INT);
CREATE TABLE days (
    shop REFERENCES "the ""shop"" ", day INT, takings REAL, mood, PRIMARY KEY (shop, day)
);
CREATE TABLE sales (s, d, price INT, FOREIGN KEY (s, d) REFERENCES days);
CREATE TABLE near (a REFERENCES "the ""shop"" ", b REFERENCES "the ""shop"" ");
"""


def odd_database(path, rng):
    """Nulls, links to nowhere, numbers as text, and names and values that need quoting."""
    shops = ["a", "A", "it's", "x, y", "7", "; --", None]
    cells = {
        '"the ""shop"" "': [
            shops,
            ["o'k", '"', "", None],
            ["1", "2.50", "10", "9", "", None],
            [0, 1],
        ],
        "days": [[*shops, "gone"], [1, 2], [0.5, 2.0, 3, 1e-7, None], [1, "1", "calm", None]],
        "sales": [shops, [1, 2, 3, None], [1, 2, 3, 4, 5, 6, "n/a", None]],
        "near": [shops, shops],
    }
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(ODD)
        for table, choices in cells.items():
            rows = [list(map(rng.choice, choices)) for _ in range(24)]
            db.executemany(
                f"INSERT OR IGNORE INTO {table} VALUES (?{',?' * (len(choices) - 1)})", rows
            )
    return pc.load(path, target="good?", positive=1, keep="select")


def random_clause(rng, task, head, more=()):
    kinds, body = [task.types[task.head][0]], []
    types = {**{key: task.types[key] for key in task.bias.relations}, **dict(more)}
    while len(body) < rng.randint(2, 5) or not any(t.binds and 0 in t.variables for t in body):
        key, negated = rng.choice(list(types)), rng.random() < 0.3
        terms, new = [], []
        for place, kind in enumerate(types[key]):
            old = [v for v, own in enumerate(kinds) if own == kind != "number"]
            if kind in task.bias.constants and task.facts[key] and rng.random() < 0.7:
                terms.append(rng.choice(task.facts[key])[place])
            elif old and rng.random() < 0.8:
                terms.append(rng.choice(old))
            else:
                terms.append(ANY if negated else len(kinds) + len(new))
                new += [] if negated else [kind]
        if any(isinstance(term, int) and term < len(kinds) for term in terms):
            body.append(Literal(key[0], tuple(terms), negated))
            kinds += new
    numbers = [v for v, kind in enumerate(kinds) if kind == "number"]
    for variable in numbers[: rng.randint(0, 2)]:
        other = rng.choice([*numbers, "2", "2.5", "3"])
        body.append(Literal(rng.choice(["<", "<=", ">", ">="]), (variable, other)))
    return Clause.of(Literal(head, (0,)), body)


def selected(path, query):
    with closing(sqlite3.connect(path)) as db:
        return sorted(tuple(map(str, row)) for row in db.execute(query))


def test_the_query_returns_the_keys_that_are_predicted(tmp_path):
    answers = set()
    for seed in range(8):
        rng, path = random.Random(seed), tmp_path / f"{seed}.db"
        task = odd_database(path, rng)
        helper = [(("helper", 1), task.types[task.head])]
        for _ in range(15):
            rules = [
                random_clause(rng, task, task.head[0], helper) for _ in range(rng.randint(1, 2))
            ]
            background = (random_clause(rng, task, "helper"),)
            saved = pc.parse(str(Program(tuple(rules), background, schema=task.schema)))
            predicted = [prediction.row for prediction in saved.predict(pc.load(path))]
            assert selected(path, saved.export("sql")) == predicted, saved.export("sql")
            answers.add(tuple(predicted))
    assert len(answers) > 20


def wide_task(rng):
    """A relation of four arguments, with constants and numbers among them."""
    atoms = [(rng.randrange(12), k, rng.choice("cho"), rng.randrange(9)) for k in range(30)]
    facts = [f"Atom(m{m}, a{a}, {element}, {charge})." for m, a, element, charge in atoms]
    facts += [f"Bond(a{rng.randrange(30)}, a{rng.randrange(30)})." for _ in range(25)]
    facts += [f"{rng.choice('+-')} Active(m{m})" for m in range(12)]
    declared = "relation Atom(mol, atom, element, number)\nallow negation, constants of element"
    return pc.parse("\n".join([declared, *facts]))


@pytest.mark.parametrize("seed", range(4))
def test_the_counts_of_each_refinement_are_those_of_its_clause(tmp_path, seed):
    rng = random.Random(seed)
    task = wide_task(rng) if seed % 2 else odd_database(tmp_path / "odd.db", rng)
    graph = Graph(task, Effort())
    right = 1.0 * (np.arange(len(task)) < len(task.positives))
    refiner, tree = Refiner(graph, graph.examples, right, 1 - right, 3), ()
    for _ in range(3):
        families = list(refiner.tests(tree))
        for tests in rng.sample(families, min(12, len(families))):
            k = rng.randrange(len(tests.right))
            clause = graph.clause(child := tests.tree(k))
            card = program_for(task, [clause]).score(task)
            assert card.records[0][1:] == (tests.right[k], tests.wrong[k]), clause
            assert clause.size <= 2 + tests.size.literals
            assert len(clause.variables) <= tests.size.variables
            tree = child if tests.right[k] + tests.wrong[k] > 2 else tree


@pytest.mark.parametrize("name", ["three tables, 7", "two rules, 5", "no order, 3"])
def test_a_planted_rule_is_found_through_noise(cli, tmp_path, name):
    noisy = write_database(tmp_path / "noisy.db", 4000, PLANTED[name], 0.05, seed=5)
    fresh, rules = write_database(tmp_path / "fresh.db", 2000, PLANTED[name]), tmp_path / "r.rules"
    learned = cli("learn", noisy, "--target", "customers.good", "-o", rules, "--json").json
    assert not learned["optimal"] and learned["size"] <= 10
    assert cli("score", rules, fresh, "--json").json["accuracy"] >= 0.98
    with closing(sqlite3.connect(fresh)) as db:
        db.execute("ALTER TABLE customers DROP good")
    derived = cli("predict", rules, fresh, "--target", "customers.good", "--json").json["tuples"]
    assert selected(fresh, cli("check", rules, "--export", "sql").out) == sorted(
        map(tuple, derived)
    )


def test_labels_that_are_pure_chance_give_no_rule(cli, tmp_path):
    path = write_database(tmp_path / "chance.db", 3000, "0", 0.4)
    run = cli("learn", path, "--target", "good", "-o", tmp_path / "none.rules")
    assert "No rules" in run.out and "evidence" in run.err
    assert selected(path, cli("check", tmp_path / "none.rules", "--export", "sql").out) == []
    assert 0.5 < cli("score", tmp_path / "none.rules", path, "--json").json["accuracy"] < 0.7


def test_limits_are_kept(tmp_path):
    path = write_database(tmp_path / "a.db", 2000, PLANTED["two rules, 5"])
    task = pc.load(path, target="good")
    (rule,) = pc.learn_rules(task, max_rules=1, max_conditions=2, negation=False).rules
    assert len(rule.body) <= 2 and not any(literal.negated for literal in rule.body)
    assert all(len(r.variables) <= 2 for r in pc.learn_rules(task, max_variables=2).rules)
    assert all(r.correct >= 80 for r in pc.learn_rules(task, min_coverage=80).rules)
    assert ">" not in str(pc.learn_rules(allowing(task, numbers=False)))


def test_rules_that_need_what_the_data_lacks_are_refused(cli, tmp_path):
    path, rules = write_database(tmp_path / "a.db", 1000, PLANTED["one cut, 3"]), tmp_path / "r"
    cli("learn", path, "--target", "good", "-o", rules)
    assert "are for customers.good = yes" in cli("score", rules, path, "--positive", "no").err
    with closing(sqlite3.connect(path)) as db:
        db.execute("ALTER TABLE orders RENAME amount TO amounts")
    for command in ("predict", "score"):
        run = cli(command, rules, path)
        assert run.status == 2 and "need orders.amount(_, _)" in run.err
        assert 'Did you mean "orders.amounts"' in run.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IF P(x) THEN Q(x)", "name no tables"),
        ("table t key id\nIF t.up(x, y) AND Q(y) THEN Q(x)", "depends on itself"),
        ("table t key id\nIF P(x) THEN Q(x)", "P is no table or column"),
    ],
)
def test_what_has_no_query(text, message):
    with pytest.raises(pc.InputError, match=message):
        pc.parse(text).export("sql")


def test_a_rare_class_gets_the_balanced_rules(tmp_path):
    path = write_database(tmp_path / "a.db", 6000, "plan = 'pro' AND age > 60 AND id % 3 = 0")
    task = pc.load(path, target="good", ignore="orders.customer")
    (rule,) = (program := pc.learn_rules(task)).rules
    assert '"pro"' in str(rule) and rule.correct < rule.wrong and "balanced" in program.notes[0]
    assert not pc.learn_rules(task, cost="equal").rules
