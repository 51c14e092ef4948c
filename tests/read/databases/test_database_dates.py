"""Dates in databases: from learning to saved rules, new rows and SQL."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

import pyconcept as pc
from pyconcept.logic.days import latest_day

DAYS = [date(2022, 10, 1) + timedelta(9 * k) for k in range(24)]
TIMES = ["", " 23:59:59", "T00:00:00.123Z", "T23:30-08:00"]
CELLS = [f"{day}{TIMES[k % 4]}" for k, day in enumerate(DAYS)]
NO_DAYS = [None, "", "soon", "0000-00-00", "0000-01-01", "2023-02-30", "2023-1-5", 20230105, b"x"]
LATE = "IF m.joined.yyyymmdd(x, y) AND y > 20221231 THEN m.gone_is_yes(x)"
HEADING = "table m key id\ntarget m.gone: yes\n"


def members(path, cells):
    rows = [(cell, "yes" if str(cell) > "2023" and cell else "no") for cell in cells]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE m (id INTEGER PRIMARY KEY, joined DATE, gone TEXT)")
        db.executemany("INSERT INTO m (joined, gone) VALUES (?, ?)", rows)
    return path


def predicted(program, path):
    keys = sorted(int(found.row[0]) for found in program.predict(pc.load(path)))
    with closing(sqlite3.connect(path)) as db:
        assert sorted(key for (key,) in db.execute(program.export("sql"))) == keys
    return keys


@pytest.mark.parametrize("learn", [pc.learn_rules, pc.best_rule])
def test_a_cut_on_dates_is_a_real_day(tmp_path, learn):
    task = pc.load(members(tmp_path / "m.db", [*CELLS, None, ""]), target="m.gone")
    assert LATE in str(learn(task))


def test_the_beam_cuts_dates_and_its_saved_rule_reads_new_rows(tmp_path):
    program = pc.learn_rules(pc.load(members(tmp_path / "m.db", CELLS * 9), target="m.gone"))
    assert program.mistakes == 0
    saved = pc.parse(str(program))
    cells = ["2022-12-31 23:59:59", "2023-01-01", *NO_DAYS]
    assert predicted(saved, members(tmp_path / "new.db", cells)) == [2]
    assert predicted(saved, members(tmp_path / "gaps.db", [None, ""])) == []


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        ("m.joined.yyyymmdd(x, y) AND y <= 20221231", [1]),
        ("m.joined.yyyymmdd(x, 20230101)", [2, 3]),
        ("m(x) AND NOT m.joined.yyyymmdd(x, _)", list(range(4, 13))),
        ("m.joined.yyyymmdd(x, y) AND m.joined.yyyymmdd(z, w) AND w < y", [2, 3]),
    ],
)
def test_sql_and_predict_agree_on_what_is_a_day(tmp_path, body, keys):
    cells = ["2022-12-31T23:30-08:00", "2023-01-01", "2023-01-01 10:00", *NO_DAYS]
    program = pc.parse(f"{HEADING}IF {body} THEN m.gone_is_yes(x)")
    assert predicted(program, members(tmp_path / "m.db", cells)) == keys


@pytest.mark.parametrize(
    ("options", "usable"),
    [
        ({}, ["m.joined.yyyymmdd"]),
        ({"nominal": ["joined"]}, ["m.joined"]),
        ({"ignore": ["joined"]}, []),
    ],
)
def test_options_name_the_column_of_dates(tmp_path, options, usable):
    task = pc.load(members(tmp_path / "m.db", CELLS), target="m.gone", **options)
    assert [name for name, _ in task.bias.relations] == ["m", *usable]


def test_the_latest_day_agrees_with_the_calendar():
    real = {int(f"{date(2023, 1, 1) + timedelta(k):%Y%m%d}") for k in range(800)}
    for number in range(20230101, 20250301):
        if number in real:
            latest = number
        assert latest_day(number) == latest
