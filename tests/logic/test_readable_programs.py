"""What makes a database's rules easy to read and to rank: words, equalities and probabilities."""

import pickle
import sqlite3
from random import Random

import pytest

import pyconcept as pc


def shop(path, policy, seed=0, users=400, flipped=0.0):
    """Write users with orders, whose label follows a policy of their row and their orders."""
    random = Random(seed)
    with sqlite3.connect(path) as db:
        db.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, plan TEXT, floor INT, churn TEXT)")
        db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id REFERENCES users, kind)")
        for user in range(users):
            plan, floor = random.choice(["basic", "plus", "pro"]), random.randint(1, 8)
            kinds = random.choices(["toy", "book", "food", "tool"], k=random.randint(0, 2))
            churn = policy(plan, floor, kinds) != (random.random() < flipped)
            row = (user, plan, floor, "yes" if churn else "no")
            db.execute("INSERT INTO users VALUES (?, ?, ?, ?)", row)
            db.executemany("INSERT INTO orders VALUES (NULL, ?, ?)", [(user, k) for k in kinds])
    db.close()
    return path


def either(plan, floor, kinds):
    return plan == "basic" or "toy" in kinds


@pytest.mark.parametrize("users", [60, 400])
def test_two_thresholds_around_one_whole_number_are_an_equality(users, tmp_path):
    path = shop(tmp_path / "shop.db", lambda plan, floor, kinds: floor == 5, users=users)
    task = pc.load(path, target="users.churn")
    program = pc.learn_rules(task)
    assert repr(program.rules[0]) == "IF users.floor(x, y) AND y = 5 THEN users.churn_is_yes(x)"
    assert program.size == (4 if program.optimal else 3)
    assert pc.parse(str(program)).score(task).accuracy == 1
    selected = sqlite3.connect(path).execute(program.export("sql")).fetchall()
    assert len(selected) == len(task.positives)


def test_thresholds_on_decimals_stay():
    facts = "".join(f"W(e{k}, {k / 2}). " for k in range(16))
    task = pc.parse(f"{facts}\n+ T(e9)\n+ T(e10)\n+ T(e11)")
    (rule,) = pc.learn_rules(task)
    assert {">", "<="} <= {literal.relation for literal in rule.body}


TABLES = """
table users key id
table orders key id
table items key id
table likes key user, item
target users.churn: yes
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            'orders.user_id(y, x) AND orders.sum(y, z) AND z > 5 AND users.plan(x, "pro")',
            "its plan is pro, and it has a row in orders whose sum is over 5",
        ),
        (
            "users(x) AND NOT orders.payer(_, x) AND NOT users.age(x, _)",
            "it has no row in orders (as its payer), and its age is missing",
        ),
        (
            'orders.user_id(y, x) AND orders.item(y, z) AND items.kind(z, "toy") '
            "AND orders.on.yyyymmdd(y, w) AND w <= 20240131",
            "it has a row in orders (whose on is on or before 2024-01-31 and whose item is a row "
            "of items whose kind is toy)",
        ),
        (
            'likes(x, y) AND items.kind(y, "toy")',
            "it has a row in likes whose item is a row of items whose kind is toy",
        ),
        (
            "users.debt(x, y) AND users.pay(x, z) AND z < y",
            "its debt is known, and its pay is under the debt in users",
        ),
        (
            'users(x) AND COUNT(y: orders.user_id(y, x) AND orders.kind(y, "toy")) >= 3',
            "it has at least 3 rows in orders (whose kind is toy)",
        ),
        (
            "users(x) AND SUM(z, y: orders.user_id(y, x) AND orders.sum(y, z)) > 500",
            "the sum of sum over its rows in orders is over 500",
        ),
        (
            "users(x) AND SUM(w, z: orders.user_id(y, x) AND items.order(z, y) "
            'AND items.price(z, w) AND orders.kind(y, "toy")) > 9',
            "the sum of price over the rows in items across its rows in orders (whose kind is toy) "
            "is over 9",
        ),
        (
            'users(x) AND COUNT(y: likes(x, y) AND items.kind(y, "toy")) <= 0',
            "it has no rows in likes (whose item is a row of items whose kind is toy)",
        ),
        (
            "users(x) AND MEAN(z, y: likes(x, y) AND items.price(y, z)) > 9",
            "the mean of price over its rows in likes is over 9",
        ),
        (
            "users(x) AND COUNT(w: orders.user_id(y, x) AND orders.item(y, z) "
            "AND items.kind(z, w)) >= 2",
            "it has at least 2 different values of kind over its rows in orders",
        ),
        (
            "users(x) AND COUNT(z: users.team(x, y) AND orders.team(z, y)) >= 2",
            "it has at least 2 rows in orders with the same team",
        ),
        (
            "users(x) AND MAX(z, y: orders.user_id(y, x) AND orders.day.yyyymmdd(y, z)) > 20240131",
            "the latest day over its rows in orders is after 2024-01-31",
        ),
        (
            "orders.user_id(y, x) AND orders.payer(y, x)",
            "it has a row in orders, and orders.payer(y, x)",
        ),
    ],
)
def test_a_rule_in_words(body, words):
    program = pc.parse(f"{TABLES}IF {body} THEN users.churn_is_yes(x)")
    sentence = f"A row of users has churn = yes if {words}."
    assert program.to_json()["rules"][0]["words"] == sentence
    assert f"# {sentence}\nIF " in str(program)


def test_probabilities_are_saved_and_give_the_auc(cli, tmp_path):
    from sklearn.metrics import roc_auc_score

    train = shop(tmp_path / "train.db", either, flipped=0.1)
    fresh = shop(tmp_path / "fresh.db", either, seed=1, flipped=0.1)
    rules = tmp_path / "rules.concept"
    learned = cli("learn", train, "--target", "users.churn", "-o", rules, "--json").json
    saved = pc.load(rules)
    assert len(saved) == 2
    assert [(r.correct, r.wrong) for r in saved] == [
        (rule["correct"], rule["wrong"]) for rule in learned["rules"]
    ]
    answer = cli("predict", rules, fresh, "--probability", "--json").json
    labels = dict(sqlite3.connect(fresh).execute("SELECT id, churn = 'yes' FROM users"))
    truth = [labels.pop(int(key)) for (key,) in answer["tuples"]]
    estimates = [classes["positive"] for classes in answer["probabilities"]]
    assert (labels, len(set(estimates))) == ({}, 3)
    assert cli("score", rules, fresh, "--json").json["auc"] == pytest.approx(
        roc_auc_score(truth, estimates)
    )
    header = cli("predict", rules, fresh, "--probability").out.splitlines()[0]
    assert header == "id,p(positive),p(negative),rule,bindings"
    data = pc.load(fresh, target="users.churn")
    for copy in (pc.parse(str(saved)), pickle.loads(pickle.dumps(saved))):
        assert copy.probabilities(data) == saved.probabilities(data)


def test_each_example_counts_for_the_first_rule_that_derives_it(cli, tmp_path):
    data, rules = tmp_path / "data.concept", tmp_path / "rules.concept"
    data.write_text("A(a). A(b). A(c). B(c). B(d). C(e).\n+ T(a)\n+ T(b)\n+ T(c)\n+ T(d)\n- T(e)")
    cli("learn", data, "-o", rules)
    assert rules.read_text().endswith("record 1: 3, 0\nrecord 2: 1, 0 (2, 0)\nrecord ELSE: 0, 1\n")
    estimates = pc.load(rules).probabilities(pc.load(data))
    by_key = {key: classes["positive"] for (key,), classes in estimates.items()}
    assert by_key == pytest.approx({"a": 0.8, "b": 0.8, "c": 0.8, "d": 2 / 3, "e": 1 / 3})

    rules.write_text(rules.read_text().replace("IF B(x)", "IF C(x)"))
    refused = cli("predict", rules, data, "--probability")
    assert refused.status == 2 and "edited" in refused.err and "score RULES DATA" in refused.err
    cli("score", rules, data, "-o", rules)
    assert rules.read_text().endswith("record 1: 3, 0\nrecord 2: 0, 1\nrecord ELSE: 1, 0\n")
    assert cli("predict", rules, data, "--probability").status == 0
