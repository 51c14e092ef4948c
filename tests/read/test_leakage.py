"""`check` and `learn` warn about a column that gives the answer away, and about no other."""

import sqlite3
from contextlib import closing
from random import Random

import pytest

import pyconcept as pc
from pyconcept.read.leakage import table_leaks

WARNING = "may give the answer away"
LEAKS = {
    "recoded": lambda random, left: "closed" if left else "open",
    "reason": lambda random, left: random.choice(["price", "moved"]) if left else "none",
    "filled in afterwards": lambda random, left: random.randrange(99) if left else None,
    "mostly filled in": lambda random, left: "x" if left and random.random() < 0.97 else None,
    "days late": lambda random, left: random.randrange(31, 90) if left else random.randrange(31),
    "date": lambda random, left: f"2024-0{random.randrange(1, 9)}-11" if left else None,
}


def customers(cell, rows=600):
    random, table = Random(1), []
    for _ in range(rows):
        age = random.randrange(18, 80)
        left = random.random() < (0.5 if age < 30 else 0.1)
        table.append({"Age": age, "X": cell(random, left), "Left": "yes" if left else "no"})
    return table


def suspects(table, **options):
    return [leak.column for leak in table_leaks(pc.from_frame(table, **options))]


@pytest.mark.parametrize("kind", LEAKS)
def test_each_kind_of_leak_is_found(kind):
    table = customers(LEAKS[kind])
    assert suspects(table) == ["X"]
    (note,) = [note for note in pc.learn_rules(pc.from_frame(table)).notes if WARNING in note]
    assert note.startswith("X ") and "ignore=" in note
    assert WARNING not in str(pc.learn_rules(pc.from_frame(table, ignore="X")))


def test_a_grade_is_given_away_by_its_score():
    table = [{"Score": k % 100, "Z": k % 7, "Grade": "DBCA"[k % 100 // 25]} for k in range(300)]
    assert suspects(table) == ["Score"]


def test_strong_columns_identifiers_and_small_tables_are_not_suspected():
    assert suspects(customers(lambda random, left: left ^ (random.random() < 0.03))) == []
    assert suspects(customers(lambda random, _: f"n{random.random()}"), keep="X") == []
    assert suspects(customers(lambda random, _: random.random())) == []
    assert suspects(customers(LEAKS["recoded"], rows=40)) == []


def test_a_long_table_is_sampled():
    (leak,) = table_leaks(pc.from_frame(customers(LEAKS["recoded"], rows=20_000)))
    assert "10,000 of 10,000 sampled rows" in leak.message


@pytest.mark.parametrize("command", ["check", "learn"])
def test_the_commands_warn_on_a_table_and_on_a_database(cli, write, tmp_path, command):
    rows = [(k, *row.values()) for k, row in enumerate(customers(LEAKS["date"], rows=200))]
    lines = (f"{age},{closed or ''},{left}\n" for _, age, closed, left in rows)
    table = write("t.csv", "Age,Closed,Left\n" + "".join(lines))
    assert f"Closed {WARNING}" in (out := cli(command, table).out) and "--ignore Closed" in out
    with closing(sqlite3.connect(path := tmp_path / "t.db")) as db, db:
        db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, age INT, closed TEXT, gone TEXT)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    assert cli(command, path, "--target", "t.gone").out.count(f"t.closed {WARNING}") == 1
    assert WARNING not in cli(command, path, "--target", "t.gone", "--ignore", "t.closed").out
