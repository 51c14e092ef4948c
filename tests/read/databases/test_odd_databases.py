"""SQLite files with unusual schemas, and columns of text that hold numbers or dates."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from locations import TESTS

import pyconcept as pc

FAULTS = TESTS / "faults" / "databases"
USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, churn TEXT);" + "".join(
    f"INSERT INTO users VALUES ({k}, '{'yes' if k % 2 else 'no'}');" for k in range(1, 9)
)


@pytest.fixture
def database(tmp_path):
    def make(script, name="data.db"):
        with closing(sqlite3.connect(tmp_path / name)) as db:
            db.create_function("secret", 1, abs, deterministic=True)
            db.create_collation("own", lambda a, b: (a < b) - (a > b))
            db.executescript(script)
        return tmp_path / name

    return make


@pytest.fixture
def column(database):
    def make(cells, name="data.db", classes=None):
        path = database("CREATE TABLE t (id INTEGER PRIMARY KEY, x TEXT, y TEXT)", name)
        rows = zip(cells, classes or ["yes", "no"] * len(cells), strict=False)
        with closing(sqlite3.connect(path)) as db, db:
            db.executemany("INSERT INTO t (x, y) VALUES (?, ?)", rows)
        return path

    return make


def usable(task):
    return {name: task.types[name, arity] for name, arity in task.bias.relations}


def derived(program, path):
    return sorted(int(found.row[0]) for found in program.predict(pc.load(path)))


@pytest.mark.parametrize(
    ("name", "target", "positives"),
    [
        ("fts.db", "customers.churn", 20),
        ("unique-pair.db", "shipments.broken", None),
        ("rowid.db", "users.churn", 20),
        ("generated-link.db", "users.churn", 20),
        ("generated.db", "users.churn", 20),
        ("collation.db", "users.churn", None),
        ("wal.db", "users.churn", 20),
        ("own-id.db", "ports.busy", None),
    ],
)
def test_a_perfect_rule_is_learned_and_saved(name, target, positives):
    task = pc.load(FAULTS / name, target=target)
    program = pc.learn_rules(task)
    (rule,) = program.rules
    assert (rule.correct, rule.wrong) == (positives or len(task.positives), 0)
    assert pc.parse(str(program)).score(pc.load(FAULTS / name)).accuracy == 1


def test_one_table_gives_one_rule_from_each_source():
    table = pc.learn_rules(data := pc.load(FAULTS / "european.csv"))
    assert table.score(data).accuracy == 1
    names = ("european.concept", "european.db")
    keyed, stored = (pc.learn_rules(pc.load(FAULTS / name, target="t.good")) for name in names)
    assert keyed.rules == stored.rules and keyed.mistakes == 0
    columns = {t.relation.split(".")[1] for t in keyed.rules[0].body if not t.builtin}
    assert columns == {condition.attribute for condition in table[0].conditions}


@pytest.mark.parametrize("module", ["fts4(a)", "fts5(a)", "fts5(a, content='')", "rtree(id, a, b)"])
def test_only_a_virtual_table_s_own_tables_are_hidden(database, module):
    more = f"CREATE VIRTUAL TABLE v USING {module}; CREATE TABLE v_tags (id INTEGER PRIMARY KEY);"
    task = pc.load(database(USERS + more), target="churn")
    assert [table.name for table in task.schema.tables] == ["users", "v_tags"]


def test_links_to_a_unique_pair_agree_whatever_their_order(database):
    more = """CREATE TABLE item (id INTEGER PRIMARY KEY, a, b, UNIQUE (a, b));
        CREATE TABLE one (id INTEGER PRIMARY KEY, p, q, FOREIGN KEY (q, p) REFERENCES item (b, a));
        INSERT INTO item VALUES (1, 5, 6); INSERT INTO one VALUES (9, 5, 6);"""
    task = pc.load(database(USERS + more), target="churn")
    assert task.rows("item.a+b")[0][1] == task.rows("one.p+q")[0][1] == "5, 6"
    assert usable(task)["one.p+q"] == ("one", "item.a+b")


@pytest.mark.parametrize("names", ["ROWID", "rowid, _rowid_", "rowid, _rowid_, oid"])
def test_a_column_with_the_name_of_the_row_number_is_no_key(database, names):
    zeros = ", 0" * len(names.split())
    script = f"CREATE TABLE t (y, {names}); INSERT INTO t VALUES ('yes'{zeros}), ('no'{zeros});"
    task = pc.load(database(script), target="y")
    assert (task.positives, task.negatives) == ([("1",)], [("2",)])


def test_a_generated_link_is_followed_unless_it_could_restate_the_target(database):
    assert usable(pc.load(FAULTS / "generated.db", target="churn"))["ev.user"] == ("ev", "users")
    more = "ALTER TABLE users ADD twin AS (1 + (churn = 'yes')) REFERENCES users;"
    assert "users.twin" not in usable(pc.load(path := database(USERS + more), target="churn"))
    assert "users.twin" in usable(pc.load(path, target="churn", keep="twin"))


def test_functions_and_collations_of_another_program_are_not_needed(database):
    more = """CREATE TABLE e (tag TEXT COLLATE own PRIMARY KEY, n CHECK (secret(n) >= 0),
            user AS (secret(n)) REFERENCES users, other AS (secret(n))) WITHOUT ROWID;
        CREATE INDEX i ON e (secret(n)); INSERT INTO e VALUES ('a', 1), ('b', 2);"""
    task = pc.load(database(USERS + more), target="churn")
    assert sorted(task.rows("e.n")) == [("a", "1"), ("b", "2")]
    assert any(note.startswith("Left out e.user") for note in task.notes)


@pytest.mark.parametrize("left", [[], ["-wal"], ["-wal", "-shm"]])
def test_a_write_ahead_log_is_read_and_nothing_is_left_behind(database, tmp_path, left):
    path, folder = database("PRAGMA journal_mode = WAL;" + USERS), tmp_path / "copy"
    folder.mkdir()
    with closing(sqlite3.connect(path)) as writer:
        with writer:
            writer.execute("INSERT INTO users VALUES (9, 'yes')")
        assert len(pc.load(path, target="churn")) == 9
        for ending in ("", *left):
            shutil.copy(f"{path}{ending}", folder)
    before = sorted(os.listdir(folder))
    folder.chmod(0o555)
    assert len(pc.load(folder / path.name, target="churn")) == (9 if left else 8)
    assert sorted(os.listdir(folder)) == before
    folder.chmod(0o755)


@pytest.mark.parametrize(
    ("name", "values", "is_link"),
    [
        ("Port_ID", "id + 1", False),
        ("port_id", "11 - id", False),
        ("old_port_id", "id + 100", False),
        ("legacy_port_id", "id", False),
        ("next_port_id", "NULLIF(id + 1, 11)", True),
        ("parent_port_id", "1 + id / 4", True),
    ],
)
def test_a_second_identifier_is_no_link(database, name, values, is_link):
    rows = ", ".join(f"({k}, NULL, {k % 2})" for k in range(1, 11))
    script = f"""CREATE TABLE ports (id INTEGER PRIMARY KEY, {name}, busy);
        INSERT INTO ports VALUES {rows}; UPDATE ports SET {name} = {values};"""
    assert bool(pc.load(database(script), target="busy").schema.tables[0].links) == is_link
    assert not pc.load(FAULTS / "own-id.db", target="busy").schema.tables[0].links


@pytest.mark.parametrize(
    ("cells", "relation", "read"),
    [
        (["1,5", "1.200,25", "3", ""], "t.x", ["1.5", "1200.25", "3"]),
        (["$1,200.50", "($4)", "$3"], "t.x", ["1200.5", "-4", "3"]),
        (["6%", "7%", "8%", "n/a"], "t.x", ["6", "7", "8"]),
        (
            ["4/13/2014", "4/1/2014", "1/2/2014"],
            "t.x.yyyymmdd",
            ["20140413", "20140401", "20140102"],
        ),
        (
            ["1 May 2015", "2 May 2015", "3 May 2015"],
            "t.x.yyyymmdd",
            ["20150501", "20150502", "20150503"],
        ),
    ],
)
def test_text_is_typed_as_in_a_table(column, cells, relation, read):
    task = pc.load(column(cells), target="y")
    assert [value for _, value in task.rows(relation)] == read
    assert usable(task)[relation] == ("t", "number")


def test_ambiguous_text_gets_a_note_and_an_option_settles_it(column):
    path = column(["01/02/2020", "03/04/2020", "05/06/2020"])
    assert 'dates="day-first"' in " ".join(pc.load(path, target="y").notes)
    assert pc.load(path, target="y", dates="month-first").rows("t.x.yyyymmdd")[0][1] == "20200102"


def test_classes_that_look_like_numbers_are_found_in_new_data(column):
    path = column(["a", "b", "c"] * 4, classes=["5%", "10%", "20%"] * 4)
    program = pc.learn_rules(pc.load(path, target="y", positive="10%"))
    assert pc.parse(str(program)).score(pc.load(path)).accuracy == 1


def test_a_link_to_a_unique_pair_is_said_in_words(cli):
    run = cli("learn", FAULTS / "unique-pair.db", "--target", "shipments.broken")
    assert "its ord+pos is the ord+pos of a row of items whose kind is glass." in run.out
