"""SQLite files and CSV tables with keys, from the file to the relations that rules may use."""

import sqlite3
from contextlib import closing

import pytest

import pyconcept as pc
from pyconcept.errors import InputError

PEOPLE = "CREATE TABLE people (id INTEGER PRIMARY KEY, age INT, good TEXT);" + "".join(
    f"INSERT INTO people VALUES ({k}, {20 + 7 * k % 30}, '{'yes' if k % 2 else 'no'}');"
    for k in range(1, 13)
)


@pytest.fixture
def database(tmp_path):
    def make(script, name="data.db"):
        with closing(sqlite3.connect(tmp_path / name)) as db:
            db.executescript(script)
        return tmp_path / name

    return make


@pytest.fixture
def tables(tmp_path):
    def read(text, **files):
        for name, rows in files.items():
            (tmp_path / f"{name}.csv").write_text(rows.replace(";", "\n"))
        return pc.parse(text, base=tmp_path)

    return read


def usable(task):
    return {name: task.types[name, arity] for name, arity in task.bias.relations}


def test_columns_are_relations_and_keys_are_neither_numbers_nor_constants(database, examples):
    task = pc.load(database((examples / "shop.sql").read_text()), target="customers.returns")
    assert usable(task) == {
        "products.category": ("products", "products.category"),
        "customers": ("customers",),
        "customers.city": ("customers", "customers.city"),
        "customers.age": ("customers", "number"),
        "orders.customer": ("orders", "customers"),
        "orders.product": ("orders", "products"),
        "orders.amount": ("orders", "number"),
    }
    assert set(task.bias.constants) == {"products.category", "customers.city"}
    assert (len(task.positives), len(task.negatives)) == (7, 7)
    assert len(task.rows("customers.city")) == 15 and not task.rows("customers.returns")
    assert "customers.name" in task.notes[0] and "2 rows with no class" in task.notes[1]


def test_the_file_is_not_changed_and_any_name_will_do(database):
    path = database(PEOPLE, "what? #1 100%.txt")
    before = path.read_bytes()
    assert len(pc.load(path, target="GOOD")) == 12
    assert path.read_bytes() == before and len(list(path.parent.iterdir())) == 1


def test_views_and_generated_columns_cannot_leak_the_target(database):
    more = """CREATE VIEW best AS SELECT id FROM people WHERE good = 'yes';
        ALTER TABLE people ADD flag GENERATED ALWAYS AS (good = 'yes');"""
    assert set(usable(pc.load(database(PEOPLE + more), target="good"))) == {"people", "people.age"}


def test_link_tables_composite_keys_and_shared_keys(database):
    more = """CREATE TABLE knows (a REFERENCES people, b REFERENCES PEOPLE(ID), PRIMARY KEY (a, b));
        CREATE TABLE cards (owner INT PRIMARY KEY REFERENCES people, gold INT);
        CREATE TABLE visits (who REFERENCES people, nth INT, cost REAL, PRIMARY KEY (who, nth));
        CREATE TABLE notes (id INT PRIMARY KEY, n, p,
            FOREIGN KEY (n, p) REFERENCES visits(nth, who));
        INSERT INTO knows VALUES (1, 2); INSERT INTO cards VALUES (1, 0), (2, 1);
        INSERT INTO visits VALUES (1, 1, 2.5), (1, 2, 3), (2, 3, 9);
        INSERT INTO notes VALUES (7, 2, 1);"""
    task = pc.load(database(PEOPLE + more), target="good")
    assert usable(task)["knows"] == ("people", "people")
    assert usable(task)["cards.gold"] == ("people", "cards.gold")
    assert "visits.nth" not in usable(task)
    assert task.rows("notes.p+n") == [("7", "1, 2")] and ("1, 2", "3") in task.rows("visits.cost")


@pytest.mark.parametrize(
    ("more", "note"),
    [
        ("CREATE TABLE log (who REFERENCES people, a, b);", "log has no key"),
        ("CREATE TABLE t (id PRIMARY KEY, s REFERENCES shops);", "shops, which is not there"),
        ("CREATE TABLE t (id PRIMARY KEY, s REFERENCES people(no));", "which has no such key"),
        ("CREATE TABLE t (id PRIMARY KEY);", "t has no link"),
        (
            "CREATE TABLE t (id PRIMARY KEY, s REFERENCES people); INSERT INTO t VALUES (1, 99);",
            "t.s has 1 value that no row of people has: 99",
        ),
        ("UPDATE people SET age = 'old' WHERE id = 1;", "people.age holds numbers, and also old"),
    ],
)
def test_notes(database, more, note):
    assert note in " ".join(pc.load(database(PEOPLE + more), target="good").notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--target TABLE.COLUMN"),
        (["--target", "people.god"], 'Did you mean "people.good"'),
        (["--target", "people.id"], "is a key"),
        (["--target", "people.age"], "--positive"),
        (["--target", "people.good", "--positive", "maybe"], "Its classes are: yes, no"),
    ],
)
def test_a_target_that_will_not_do(cli, database, options, message):
    run = cli("learn", database(PEOPLE), *options)
    assert run.status == 2 and message in run.err


def test_a_file_that_is_no_database(cli, database, tmp_path):
    (tmp_path / "text.db").write_text("a,b\n1,2\n")
    (tmp_path / "cut.db").write_bytes(database(PEOPLE).read_bytes()[:200])
    for name, message in (("text.db", "not an SQLite database"), ("cut.db", "can't be read")):
        run = cli("learn", tmp_path / name, "--target", "t.c")
        assert run.status == 2 and message in run.err


def test_keys_and_links_that_are_not_declared_are_guessed(database):
    script = """CREATE TABLE shops (id, orders, good);
        CREATE TABLE orders (order_id, shop_id, size);
        INSERT INTO shops VALUES (1, 2, 0), (2, 1, 1), (3, 4, 1);
        INSERT INTO orders VALUES (1, 1, 3), (2, 3, 1), (3, 3, 2), (4, 2, 2);"""
    found = usable(pc.load(database(script), target="good"))
    assert found["orders.shop_id"] == ("orders", "shops")
    assert found["shops.orders"][1] == found["orders.size"][1] == "number"


@pytest.mark.parametrize(
    ("column", "keys", "link"),
    [
        ("customer", "1 2 3", ""),
        ("CustomerID", "1 2 3", ""),
        ("cust_id", "1 2 3", ""),
        ("buyer", "c1 c2 c3", ""),
        ("buyer", "1 2 3", ""),
        ("buyer", "1 2 3", "link buyer to customer"),
    ],
)
def test_csv_tables_are_linked(tables, column, keys, link):
    a, b, c = keys.split()
    task = tables(
        f'table Customer from "c.csv" key id\ntable Order from "o.csv" key id {link}\ntarget Good',
        c=f"id,Good;{a},yes;{b},no;{c},no",
        o=f"id,Amount,{column};1,250,{a};2,90,{b};3,,{c};4,7.50,{c}",
    )
    assert usable(task)[f"Order.{column}"] == ("Order", "Customer")
    assert task.rows("Order.Amount") == [("1", "250"), ("2", "90"), ("4", "7.5")]
    assert task.positives == [(a,)]


def test_tables_mix_with_examples_rules_and_bias_by_a_column_s_name(tables):
    text = """table Order from "o.csv" key id
        table Customer from "c.csv" key id
        background IF Amount(y, a) AND a > 100 THEN Large(y)
        forbid Amount
        + Good(1). - Good(2). - Good(3)"""
    task = tables(text, c="id;1;2;3", o="id,customer,Amount;1,2,5;2,1,250;3,3,7;4,1,8")
    assert task.types["Good", 1] == ("Customer",)
    assert (
        repr(pc.learn_rules(task).rules) == "(IF Order.customer(y, x) AND Large(y) THEN Good(x),)"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('table T from "t.csv" key a', "t.csv:4: two rows of T have the key 1"),
        ('table T from "t.csv" key c', 'there is no column "c"'),
        ('table T from "t.csv" key b link a to U', 'there is no table "U"'),
        ('table U from "t.csv"\ntable T', "no file and no key"),
    ],
)
def test_faults_in_a_table_statement(tables, line, message):
    with pytest.raises(InputError, match=message):
        tables(line, t="a,b;1,x;2,y;1,z")
