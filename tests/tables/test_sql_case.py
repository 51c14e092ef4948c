"""A rule list that is exported as SQL says what `predict` says, on SQLite and on DuckDB."""

import sqlite3
from random import Random

import duckdb
import pytest

import pyconcept as pc
from pyconcept.core.text import quoted

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")

WORDS = ["Red", "O'Brien", '5" disk', "'); DROP TABLE t; --", "Écosse", "Straße", "ΟΔΟΣ", "a\\b%_"]
WORDS += ["A", "a", "Y", "two\nlines", "NULL", "01", "1.50"]
FLOATS = [-2.5, 0, 0.1, 0.1 + 0.2, 0.3, 1e-7, 1e22, 123456.78901234567]
DAYS = ["1999-12-31", "2014-04-01", "2014-04-02"]
# Each column's type in SQL, its declaration, the values that rules name, and other cells.
COLUMNS = {
    'say "it"': ("TEXT", "text", WORDS, ["RED", " red ", "ÉCOSSE", "STRASSE", "οδος", "y", "1.5"]),
    "select": ("TEXT", "mPa, MPa, bar, B", ["mPa", "MPa", "bar", "B"], ["mpa", "BAR", "b", "?"]),
    "Size": ("TEXT", "small < M < large", ["small", "M", "large"], ["LARGE", "m", "huge", ""]),
    "Shape": ("TEXT", "polygon(square, kite), disc", ["polygon", "kite", "disc"], ["Square", "x"]),
    "Flag": ("BOOLEAN", "text", ["True"], [True, False]),
    "Code": ("INTEGER", "text", [0, 1, 7], [2]),
    "Level": ("DOUBLE", "text", [1.0, 2.5], [3.0]),
    "a b": ("DOUBLE", "number", FLOATS, [0.2]),
    "Count": ("BIGINT", "number", [-1, 0, 3, 2**53 + 1], [2, 2**53]),
    "Day": ("DATE", "date", DAYS, ["2014-04-03"]),
    "Time": ("TIMESTAMP", "date", DAYS, ["2014-04-01 23:59:59", "2014-04-02 00:00:01"]),
    "Noted": ("TEXT", "date", DAYS, ["2014-04-01T12:00:00+09:00", " 2014-04-02", "", "?"]),
}
CLASSES = ["yes", "it's", '"no"', "1"]


def random_rules(random):
    def condition():
        name = random.choice(list(COLUMNS))
        _, declared, values, _ = COLUMNS[name]
        ordered = (
            ["<", "<=", ">", ">="] if declared in ("number", "date") or "<" in declared else []
        )
        op = random.choice(["=", "!=", "IN", "IS", *ordered])
        if op == "IS":
            return f"{quoted(name)} IS {random.choice(['MISSING', 'KNOWN'])}"
        named = [quoted(str(random.choice(values))) for _ in range(2)]
        operand = "{" + ", ".join(named) + "}" if op == "IN" else named[0]
        return f"{quoted(name)} {op} {operand}"

    def conclusion():
        return f"Class = {quoted(random.choice(CLASSES))}"

    lines = [f"attribute {quoted(name)}: {column[1]}" for name, column in COLUMNS.items()]
    for _ in range(random.randrange(4)):
        body = " AND ".join(condition() for _ in range(random.choice([0, *[1, 1, 2] * 5])))
        lines.append(f"IF {body or 'TRUE'} THEN {conclusion()}")
    lines += [f"ELSE {conclusion()}"] if random.random() < 0.8 else []
    return pc.parse("\n".join(lines), rules=True)


def random_rows(random):
    def cell(kind, _, named, others):
        return random.choice([None, *others, *(() if kind == "BOOLEAN" else named)])

    return [{name: cell(*column) for name, column in COLUMNS.items()} for _ in range(80)]


@pytest.mark.parametrize("engine", [sqlite3, duckdb], ids=["sqlite", "duckdb"])
def test_sql_agrees_with_predict(engine):
    random, database = Random(0), engine.connect(":memory:")
    rows = random_rows(random)
    columns = (f'"{name.replace(chr(34), 2 * chr(34))}" {c[0]}' for name, c in COLUMNS.items())
    database.execute(f"CREATE TABLE t (k INTEGER, {', '.join(columns)})")
    database.executemany(
        f"INSERT INTO t VALUES (?{', ?' * len(COLUMNS)})",
        [(k, *row.values()) for k, row in enumerate(rows)],
    )
    for _ in range(250):
        rules = random_rules(random)
        sql = rules.export("sql")
        said = [row[0] for row in database.execute(f"SELECT {sql} FROM t ORDER BY k").fetchall()]
        assert said == rules.predict(rows), f"{rules!r}\n{sql}"
    database.close()


def test_learn_and_check_print_the_same_expression(cli, examples, tmp_path):
    learned = cli("learn", examples / "gym.csv", "--export", "sql")
    cli("learn", examples / "gym.csv", "-o", tmp_path / "gym.concept")
    assert learned.out == cli("check", tmp_path / "gym.concept", "--export", "sql").out
    assert learned.out.startswith("CASE\n")
    assert learned.out.endswith("\nEND\n")
    assert "rows learned from" in learned.err


def test_what_can_not_be_written_is_refused(cli, examples):
    run = cli("learn", examples / "gym.csv", "--export", "prolog")
    assert run.status == 2
    assert "Choose sql" in run.err
    with pytest.raises(pc.InputError, match="control character"):
        pc.parse('IF A = "\\u001b[2J" THEN B = c').export("sql")
