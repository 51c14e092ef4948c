"""A program's SQL returns the keys that `predict` derives, in each of three databases."""

import csv
import os
import sqlite3
from contextlib import closing
from random import Random

import pytest
from locations import TESTS
from sql_engines import engine  # noqa: F401

import pyconcept as pc
from pyconcept.core.text import quoted, to_number

FAULTS = TESTS / "faults"
SEEDS = int(os.environ.get("PROPERTY_SEEDS", "0")) // 20 or 3
DAYS = ["2013-12-31", "2014-04-01", "2014-04-02", "2016-02-29"]


def random_rule(random, task, head, helper=False):
    """Return a rule about a user `x`, in which each other variable is a row of `orders`."""
    relations = {name: rows for (name, arity), rows in task.facts.items() if arity == 2}
    usable = [name for name, _ in task.bias.relations if name in relations]

    def about(table, row, new):
        name = random.choice([n for n in usable if n.startswith(table) and n != "orders.user"])
        value = random.choice(relations[name])[1]
        is_number = task.types[name, 2][1] == "number" and to_number(value) is not None
        atom, constant = quoted(name), value if is_number else quoted(value)
        forms = [f"{atom}({row}, {constant})", f"NOT {atom}({row}, {constant})"]
        forms += [f"NOT {atom}({row}, _)", f"{atom}({row}, {new}) AND {new} != {constant}"]
        if is_number:
            op = random.choice(["<", "<=", ">", ">=", "="])
            forms += [f"{atom}({row}, {new}) AND {new} {op} {value}"] * 4
        if table == "orders" and "utc" not in name:
            other = f"orders.user(v, x) AND v != y AND {atom}(y, {new})"
            forms += [f"{other} AND {atom}(v, {new})", f"{other} AND NOT {atom}(v, {new})"]
        return random.choice(forms)

    body = random.choice(
        [
            [about("users", "x", "z")],
            ["orders.user(y, x)", about("orders", "y", "z")],
            ["orders.user(y, x)", about("orders", "y", "z"), about("users", "x", "w")],
            ["NOT orders.user(_, x)"],
            *[["orders.user(y, x)", about("orders", "y", "z")]] * 3,
            *([[random.choice(["Helper(x)", "NOT Helper(x)"])]] * 2 if helper else []),
        ]
    )
    return f"IF users(x) AND {' AND '.join(body)} THEN {head}(x)"


def check_random_programs(engine, random, load, count):  # noqa: F811
    task, answers = load(target="users.good"), set()
    fresh = load(target="")
    for _ in range(count):
        lines = [*task.schema.lines(), random_rule(random, task, "users.good_is_yes", helper=True)]
        lines += ["background " + random_rule(random, task, "Helper") for _ in range(2)]
        program = pc.parse("\n".join(lines))
        saved = pc.parse(str(program))
        query = saved.export("sql")
        assert query == program.export("sql")
        predicted = sorted(found.row[0] for found in saved.predict(fresh))
        assert sorted(str(key) for (key,) in engine.rows(query)) == predicted, f"{saved}\n{query}"
        answers.add(tuple(predicted))
    assert len(answers) > count / 4


# Each column of a CSV file: its cells, and the types that PostgreSQL can give it.
IN_FILES = {
    "paid": (["yes", "no", ""], ["boolean", "text"]),
    "bit": (["0", "1"], ["boolean", "integer", "real"]),
    "time": (["10:30", "09:15"], ["time", "text"]),
    "New\u00a0town": (["New\u00a0York", "New York", " Rome", "ROME", "NULL", "\u00a0"], ["text"]),
    "dose": (["9.90", "7"], ["numeric", "real", "text"]),
    "code": (["007", "V45", "250.0"], ["text"]),
    "doors": (["2", "2.0", "3", "5more", "NA"], ["text"]),
    "amount": (["0.1", "0.3", "0.7", "16.1", "", "NaN"], ["real", "numeric", "float8", "text"]),
    "price": (["1,5", "12,25", "1.200,50", "80", "n/a"], ["text"]),
    "share": (["6%", "52%", "7%"], ["text"]),
    "day": ([*DAYS, ""], ["date", "timestamp", "timestamptz", "text"]),
    "british": (["31/12/2013", "1/4/2014", "13/04/2014", "?"], ["text"]),
    "utc": ([f"{d}T{t}Z" for d in DAYS for t in ("00:30:00", "23:59:59")], ["timestamptz", "text"]),
}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sql_agrees_with_predict_on_csv_files(engine, seed, tmp_path):  # noqa: F811
    random = Random(seed)
    links = random.choice([["{}"], ["{}.0"], ["{}", " {} "]])
    tables = {"users": [["id", "good", *IN_FILES]], "orders": [["id", "user", *IN_FILES]]}
    for name, rows in tables.items():
        for k in range(30):
            user = random.choice([random.choice(links).format(random.randrange(33))] * 9 + [""])
            second = ["yes", "no"][k % 2] if name == "users" else user
            cells = (own[k] if k < len(own) else random.choice(own) for own, _ in IN_FILES.values())
            rows.append([k, second, *cells])
        with open(tmp_path / f"{name}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
        if engine.name == "postgres":
            types = [random.choice(choices) for _, choices in IN_FILES.values()]
            second = "text" if name == "users" else random.choice(["numeric", "real", "text"])
        else:
            choices = ["TEXT", "TEXT COLLATE NOCASE", "NUMERIC", "REAL", ""]
            second, *types = (random.choice(choices) for _ in range(1 + len(IN_FILES)))
        engine.load_csv(name, tmp_path / f"{name}.csv", ["integer", second, *types])
    text = 'table users from "users.csv" key id\n'
    text += 'table orders from "orders.csv" key id link user to users'
    check_random_programs(engine, random, lambda **more: pc.parse(text, base=tmp_path, **more), 25)


# Each column of an SQLite file: its declaration, its cells, and its type in a copy elsewhere.
IN_SQLITE = {
    "state": ("TEXT COLLATE NOCASE", ["late", "LATE", "ok", None], "text"),
    "padded": ("TEXT COLLATE RTRIM", ["a", "a ", "b"], "text"),
    "code": ("TEXT", ["250.0", "008", "8", "V45"], "text"),
    "plain": ("TEXT", ["2.50", "2.5", "10", "9", "", "n/a", None], "text"),
    "mixed": ("", [1, "1", 1.5, "calm", "5more", None], "text"),
    "stray": ("REAL", [0.3, 0.7, 2, 3, 4, 5, "", "1-2"], "text"),
    "amount": ("REAL", [0.1, 0.3, 0.7, 16.1, None], "real"),
    "price": ("TEXT", ["69,90", "1.200,50", "80", "", None], "text"),
    "active": ("BLOB", [b"\0", b"\x10", b"ab'\xff", None], "bytea"),
    "flag": ("BOOLEAN", [0, 1], "boolean"),
    "day": ("DATE", [*DAYS, *(f"{day} 10:00" for day in DAYS), "2015-02-29", None], "text"),
    "german": ("TEXT", ["31.12.2013", "01.04.2014", "13.04.2014", ""], "text"),
    "utc": ("TEXT", [f"{day} 23:00:00-02:00" for day in DAYS], "timestamptz"),
}
# The key's declaration and spelling, and the link's declaration and spellings.
LINKS = [
    ("TEXT COLLATE NOCASE", "u{}@x", "TEXT", ["u{}@x", "U{}@X"]),
    ("INTEGER", "{}", "TEXT", ["{}", "{}.0"]),
    ("TEXT", "u{}", "TEXT COLLATE NOCASE", ["u{}", "U{}"]),
    ("TEXT COLLATE RTRIM", "u{}", "", ["u{}", "u{}  "]),
    ("TEXT", "{}", "INTEGER", ["{}"]),
    ("INTEGER", "{}", "REAL", ["{}"]),
]


def copy_table(engine, path, table, types):  # noqa: F811
    with closing(sqlite3.connect(path)) as db:
        cursor = db.execute(f"SELECT * FROM {table}")
        engine.create(table, [column[0] for column in cursor.description], types)
        as_given = (type(None), bytes)
        engine.insert(
            table, [[c if isinstance(c, as_given) else str(c) for c in r] for r in cursor]
        )


def attach(engine, path, types):  # noqa: F811
    """Give an engine the tables of an SQLite file: the file itself, or a copy of these types."""
    if engine.name == "sqlite":
        engine.connection.execute("ATTACH ? AS file", (str(path),))
    for table in () if engine.name == "sqlite" else types:
        copy_table(engine, path, table, types[table])


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_sql_agrees_with_predict_on_an_sqlite_file(engine, seed, tmp_path):  # noqa: F811
    random, path = Random(seed), tmp_path / "shop.db"
    key_type, key, link_type, links = LINKS[seed % len(LINKS)]
    columns = ", ".join(f"{name} {declared}" for name, (declared, _, _) in IN_SQLITE.items())
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE users (id {key_type} PRIMARY KEY, good TEXT, {columns})")
        link = f"user {link_type} REFERENCES users"
        db.execute(f"CREATE TABLE orders (id INT PRIMARY KEY, {link}, {columns})")
        for k in range(24):
            user = random.choice([random.choice(links).format(random.randrange(26))] * 9 + [None])
            for name, start in (
                ("users", [key.format(k), ["yes", "no"][k % 2]]),
                ("orders", [k, user]),
            ):
                cells = (c[k] if k < len(c) else random.choice(c) for _, c, _ in IN_SQLITE.values())
                marks = ", ".join("?" * (2 + len(IN_SQLITE)))
                db.execute(f"INSERT INTO {name} VALUES ({marks})", [*start, *cells])
    copied = [copy for _, _, copy in IN_SQLITE.values()]
    own = {"INTEGER": "integer", "REAL": "real"}
    types = {
        "users": [own.get(key_type, "text"), "text", *copied],
        "orders": ["integer", own.get(link_type, "text"), *copied],
    }
    attach(engine, path, types)
    check_random_programs(engine, random, lambda **options: pc.load(path, **options), 12)


@pytest.mark.parametrize(
    ("name", "target", "types"),
    [
        ("sql/codes.db", "c.y", {"c": "integer text text"}),
        ("sql/blob.db", "users.churn", {"users": "integer text bytea"}),
        ("sql/nocase.db", "users.churn", {"users": "text text", "tickets": "integer text text"}),
        ("sql/affinity.db", "users.churn", {"users": "int text", "tickets": "int text text"}),
        ("databases/european.db", "t.good", {"t": "integer text text text text"}),
        (
            "databases/unique-pair.db",
            "shipments.broken",
            {"items": "int int int text", "shipments": "int int int text"},
        ),
    ],
)
def test_a_learned_query_finds_every_row(cli, engine, name, target, types, tmp_path):  # noqa: F811
    path, saved = FAULTS / name, tmp_path / "rules"
    program = pc.learn_rules(pc.load(path, target=target))
    saved.write_text(program._saved())
    query = cli("check", saved, "--export", "sql").out
    assert query == program.export("sql")
    attach(engine, path, {table: own.split() for table, own in types.items()})
    keys = sorted([str(key)] for (key,) in engine.rows(query))
    assert keys == sorted(cli("predict", saved, path, "--json").json["tuples"])
    assert keys == sorted(map(list, pc.load(path, target=target).positives))


def test_bytes_that_spell_a_number_and_bits_that_became_booleans(engine, tmp_path):  # noqa: F811
    with closing(sqlite3.connect(path := tmp_path / "t.db")) as db, db:
        db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, x BLOB, y TEXT)")
        rows = [(k, [b"\x10", b"\xab"][k % 2], ["yes", "no"][k % 2]) for k in range(8)]
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    attach(engine, path, {"t": ["integer", "bytea", "text"]})
    query = pc.learn_rules(pc.load(path, target="t.y")).export("sql")
    assert sorted(engine.rows(query)) == [(0,), (2,), (4,), (6,)]

    (path := tmp_path / "u.csv").write_text("id,x,y\na,1,yes\nb,0,no\nc,1,yes\nd,0,no\n")
    engine.load_csv("u", path, ["text", "boolean", "text"])
    task = pc.parse('table u from "u.csv" key id', base=tmp_path, target="u.y")
    assert sorted(engine.rows(pc.learn_rules(task).export("sql"))) == [("a",), ("c",)]


def test_the_query_of_a_table_without_a_key_uses_sqlite_s_own_row_numbers():
    path = FAULTS / "databases" / "rowid.db"
    program = pc.parse(str(pc.learn_rules(task := pc.load(path, target="users.churn"))))
    with closing(sqlite3.connect(path)) as db:
        assert {(str(key),) for (key,) in db.execute(program.export("sql"))} == set(task.positives)


@pytest.mark.parametrize(
    ("cells", "body", "cause"),
    [
        ("a,b,a", "t.x(r, z)", "has no key"),
        ("1 May 2015,2 May 2015,3 May 2015", "t.x.yyyymmdd(r, z) AND z > 1", "dates such as"),
        (
            ",".join(f"2014-04-0{k}T10:00+0{k}:00" for k in (1, 2, 3)),
            "t.x.yyyymmdd(r, z) AND z > 20140401",
            "offset from UTC may vary",
        ),
    ],
)
def test_what_could_differ_in_a_file_is_refused(cells, body, cause, tmp_path):
    rows = (f"{k},{cell},{'yes' if k else 'no'}" for k, cell in enumerate(cells.split(",")))
    first = "n" if cause == "has no key" else "id"
    (tmp_path / "t.csv").write_text("\n".join([f"{first},x,y", *rows]))
    task = pc.parse('table t from "t.csv"\ntarget t.y', base=tmp_path)
    program = pc.parse("\n".join([*task.schema.lines(), f"IF {body} THEN t.y_is_yes(r)"]))
    with pytest.raises(pc.InputError, match=cause):
        program.export("sql")


def test_links_that_sql_could_not_match_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript("""CREATE TABLE u (id INTEGER PRIMARY KEY, y);
            CREATE TABLE o (id INTEGER PRIMARY KEY, u TEXT REFERENCES u);
            INSERT INTO u VALUES (1, 'yes'), (2, 'no'); INSERT INTO o VALUES (1, '01');""")
    program = pc.learn_rules(pc.load(tmp_path / "a.db", target="y"))
    assert program.mistakes == 0
    with pytest.raises(pc.InputError, match="in ways that SQL can't match"):
        program.export("sql")
