"""A written aggregate means the same in `predict`, in each export, and in plain Python."""

import operator
import pickle
import sqlite3
from contextlib import closing
from fractions import Fraction
from random import Random
from statistics import mean

import clingo
import clingo.script
import pytest
from prolog_tasks import needs_swipl, swipl
from sql_engines import engine  # noqa: F401

import pyconcept as pc

COLUMNS = {"users": ["id", "age"], "orders": ["id", "buyer", "kind", "amount"]}
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS |= {"=": operator.eq}
FUNCTIONS = {"SUM": sum, "MEAN": mean, "MIN": min, "MAX": max}
FILTERS = {
    "": lambda kind, amount, age: True,
    ' AND orders.kind(y, "web")': lambda kind, amount, age: kind == "web",
    ' AND NOT orders.kind(y, "web")': lambda kind, amount, age: kind != "web",
    " AND orders.amount(y, b) AND b > 1": lambda kind, amount, age: (amount or 0) > 1,
    " AND orders.amount(y, b) AND b < age": lambda _, amount, age: (amount or 99) < age,
}
ORDERS = "COUNT(y: orders.buyer(y, {}))"


def shop(random, decimals):
    amounts = [0.1, 0.2, 0.3, 2.5, 7] if decimals else [-2, 1, 2, 3, 7]
    users = [(key, random.randint(1, 4)) for key in range(1, 9)]
    kinds, amounts = ["web", "shop", None], [*amounts, None]
    orders = [
        (key, random.randint(1, 7), random.choice(kinds), random.choice(amounts))
        for key in range(1, 21)
    ]
    return {"users": users, "orders": orders}


def value_of(function, distinct, passes, user, orders):
    own = [(k, a and Fraction(str(a))) for _, buyer, k, a in orders if buyer == user[0]]
    amounts = [amount for kind, amount in own if passes(kind, amount, user[1])]
    if function == "COUNT":
        return len(amounts)
    numbers = [amount for amount in amounts if amount is not None]
    numbers = set(numbers) if distinct else numbers
    return FUNCTIONS[function](numbers) if numbers or function == "SUM" else None


def random_case(seed):
    """Return some tables, a program, and the users that it should derive."""
    random = Random(seed)
    tables = shop(random, decimals := seed % 2)
    users, orders = tables.values()
    counts = {key: value_of("COUNT", False, FILTERS[""], (key, 0), orders) for key, _ in users}
    if seed % 8 == 6:  # nested, and with no input
        text = f"IF users(x) AND {ORDERS.format('x')} >= MAX(n, u: users(u) AND n = "
        text += f"{ORDERS.format('u')}) THEN good(x)"
        return tables, text, [key for key in counts if counts[key] == max(counts.values())]
    function, test = random.choice(["COUNT", *FUNCTIONS]), random.choice(list(FILTERS))
    distinct, sign = random.random() < 0.2, random.choice(list(SIGNS))
    values = {user[0]: value_of(function, distinct, FILTERS[test], user, orders) for user in users}
    bound = round(random.choice([value or 0 for value in values.values()]), decimals)
    written = f"{float(bound):.{decimals}f}"
    inside = (
        "y: " if function == "COUNT" else f"a{'' if distinct else ', y'}: orders.amount(y, a) AND "
    )
    call = f"{function}({inside}orders.buyer(y, x){test})"
    text = f"IF users.age(x, age) AND {call} {sign} {written} THEN good(x)"
    if seed % 3 == 0:
        text = f"background IF users.age(x, age) AND m = {call} THEN total(x, m)\n"
        text += f"IF total(x, m) AND m {sign} {written} THEN good(x)"
    holds = [key for key, v in values.items() if v is not None and SIGNS[sign](v, bound)]
    return tables, text, holds


def program_of(text):
    program = pc.parse(f"table users key id\ntable orders key id\n{text}")
    assert pc.parse(str(program)) == program == pickle.loads(pickle.dumps(program))
    return program


def facts_of(tables):
    lines = [f"users({key}). users_age({key},{age})." for key, age in tables["users"]]
    for key, *cells in tables["orders"]:
        pairs = zip(COLUMNS["orders"][1:], cells, strict=True)
        lines += [f"orders_{name}({key},{cell})." for name, cell in pairs if cell is not None]
    return "\n".join(sorted(" ".join(lines).split()))


@pytest.mark.parametrize("seed", range(30))
def test_predict_agrees_with_python(seed, tmp_path):
    tables, text, expected = random_case(seed)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db, db:
        db.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, age)")
        db.execute(
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer REFERENCES users, kind, amount)"
        )
        db.executemany("INSERT INTO users VALUES (?, ?)", tables["users"])
        db.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", tables["orders"])
    found = program_of(text).predict(pc.load(tmp_path / "shop.db"))
    assert [int(prediction.row[0]) for prediction in found] == expected
    assert all(len(prediction.bindings) > 1 for prediction in found)


def test_sql_agrees_with_python(engine):  # noqa: F811
    for seed in range(40):
        tables, text, expected = random_case(seed)
        amount = ["INTEGER", "REAL", "INTEGER", "DOUBLE PRECISION"][seed % 4]
        engine.create("users", COLUMNS["users"], ["INTEGER"] * 2)
        engine.create("orders", COLUMNS["orders"], ["INTEGER", "INTEGER", "TEXT", amount])
        for name, rows in tables.items():
            engine.insert(name, rows)
        query = program_of(text).export("sql")
        assert sorted(key for (key,) in engine.rows(query)) == expected, f"{text}\n{query}"


def answer_sets(text):
    clingo.script.enable_python()
    control = clingo.Control(["--warn=none"])
    control.add(f"{text}\n#show good/1.")
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [sorted(s.arguments[0].number for s in m.symbols(shown=True)) for m in models]


def test_asp_agrees_with_python():
    for seed in range(60):
        tables, text, expected = random_case(seed)
        facts = facts_of(tables)
        for decimal in ("0.1", "0.2", "0.3", "2.5"):
            facts = facts.replace(decimal, f'"{decimal}"')
        exported = program_of(text).export("asp")
        assert ("#script" in exported) == bool(seed % 2 or "MEAN" in text)
        assert answer_sets(f"{facts}\n{exported}") == [expected], exported


@pytest.mark.parametrize("amount", ['"2.5"', "2000000000"])
def test_asp_refuses_numbers_that_it_would_add_wrongly(amount):
    rule = pc.parse("IF user(x) AND SUM(a, y: order(y, x, a)) > 5 THEN good(x)").export("asp")
    assert answer_sets(f"user(1). order(1,1,9). {rule}") == [[1]]
    assert answer_sets(f"user(1). order(1,1,{amount}). order(2,1,{amount}). {rule}") == []


@needs_swipl
def test_prolog_agrees_with_python(tmp_path):
    cases = list(map(random_case, range(60)))
    asked = [([facts_of(t), program_of(text).export("prolog")], "good(I)") for t, text, _ in cases]
    assert swipl(tmp_path, asked) == [str(true).replace(" ", "") for _, _, true in cases]


def test_a_relation_may_be_named_count():
    program = pc.parse('IF Count(x, "12:30") AND Sum(x, y) AND y > 1 THEN Good(x)')
    assert str(program.predict(pc.parse('Count(a, "12:30"). Sum(a, 2).'))) == "[Good(a)]"


def test_an_aggregate_in_a_recursive_rule():
    program = pc.parse(
        "IF Start(x) THEN Reached(x)\n"
        "IF Reached(y) AND Edge(y, x) AND COUNT(z: Edge(x, z) AND z != y) > 0 THEN Reached(x)"
    )
    graph = pc.parse("Start(a). Edge(a, b). Edge(b, c). Edge(c, d). Edge(d, c).")
    assert [found.row[0] for found in program.predict(graph)] == ["a", "b", "c"]


def test_a_background_aggregate_is_a_number_to_learn_from():
    orders = "Order(a, 1). Order(a, 2). Order(a, 4). Order(b, 1). Order(b, 3). Order(c, 5)."
    task = pc.parse(
        f"relation Order(user, number)\n{orders}\nforbid Order\n+ Big(a)\n- Big(b)\n+ Big(c)\n"
        "background IF Order(x, _) AND m = MEAN(n: Order(x, n)) THEN Typical(x, m)"
    )
    program = pc.parse(str(pc.learn_rules(task)))
    assert str(program.rules[0]).startswith("IF Typical(x, y) AND y > 2")
    assert str(program.predict(pc.parse("Order(d, 9). Order(e, 1)."))) == "[Big(d)]"


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("IF COUNT(y: P(y, x)) > 1 THEN T(x)", "nothing gives the variable x a value"),
        ("IF Q(x) AND COUNT(y: Q(z)) > 1 THEN T(x)", "nothing gives the variable y a value"),
        ("IF P(y, x) AND COUNT(y: Q(y)) > 1 THEN T(x)", "also uses outside"),
        ("IF Q(x) AND SUM(1, y: Q(y)) > 1 THEN T(x)", "a constant can't stand before the colon"),
        ("IF Q(x) AND COUNT(y: T(y)) > 1 THEN T(x)", "depends on an aggregate over itself"),
        ("IF COUNT(y: Q(y)) > 1 THEN Play = yes", "is for relational rules"),
        ("forbid COUNT(y: Q(y)) > 1", "is for relational rules"),
        (f"IF Q(x) AND {'COUNT(y: Q(y) AND ' * 30}Q(x){') > 1' * 30} THEN T(x)", "nested more"),
    ],
)
def test_a_faulty_aggregate_is_refused(rule, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.parse(rule)
