"""A rule list's SQL gives what `predict` gives, on a file that a database loaded by itself."""

import csv
import datetime
import os
from decimal import Decimal
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from locations import TESTS
from sql_engines import DuckDB, engine  # noqa: F401

import pyconcept as pc
from pyconcept.core.text import quoted

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")

FAULTS = TESTS / "faults" / "sql"
SEEDS = int(os.environ.get("PROPERTY_SEEDS", "0")) // 20 or 3


class Kind(NamedTuple):
    """A column's cells, and the types that PostgreSQL can give it besides text."""

    cells: list[str]
    types: tuple[str, ...] = ()


DAYS = ["2013-12-31", "2014-04-01", "2014-04-02", "2014-04-13", "2016-02-29"]
TIMES = ["00:00:00", "03:30:00", "20:00:00", "23:59:59"]
KINDS = {
    "yes": Kind(["yes", "no", "Yes", ""], ("boolean",)),
    "t": Kind(["t", "f", ""], ("boolean",)),
    "True": Kind(["True", "False", "TRUE"], ("boolean",)),
    "bit": Kind(["0", "1", ""], ("boolean", "integer", "real", "numeric(4, 2)")),
    "answer": Kind(["yes", "no", "maybe", "true", "?"]),
    "time": Kind(["10:30", "09:15", "23:00", ""], ("time",)),
    "New\u00a0town": Kind(["New\u00a0York", "New York", "\u00a0Rome", "Rome ", "\u00a0", "'Oslo'"]),
    "cafe\u0301": Kind(["cafe\u0301", "café", "CAFÉ", "Straße", "tea\t", "it's", 'a "b"', "*/"]),
    "case": Kind(["Ab", "AB", "Red", "RED", "a"]),
    "dose": Kind(["9.90", "9.9", "7", "7.00", ""], ("numeric", "numeric(6, 3)", "real", "float8")),
    "tiny": Kind(["1e-07", "0.3"], ("numeric", "real", "float8")),
    "long": Kind(["1.0759999752044678", "0.00001234567890123456", ""], ("numeric", "float8")),
    "huge": Kind(["1e22", "100000000000000.02"], ("float8",)),
    "code": Kind(["007", "012", ""], ("integer",)),
    "doors": Kind(["2", "3", "4.0", "5more", "10.0.1", "more"]),
    "real": Kind(["0.1", "0.3", "0.7", "-2.5", "16.1", "NaN", ""], ("real", "numeric", "float8")),
    "close": Kind(["0.3", "0.30000000000000004", "0.30000001192092896", "1e22"], ("float8",)),
    "count": Kind(["-1", "0", "12", "100", ""], ("integer", "bigint", "real", "numeric(9, 2)")),
    "big": Kind([str(2**53 + k) for k in range(4)], ("bigint", "numeric")),
    "gaps": Kind(["1.5", "+2", ".5", " 30 ", "NA", "?", "-", "n/a", "NULL", ""]),
    "euro": Kind(["1,5", "12,25", "1.200,50", "-3", "80", ""]),
    "money": Kind(["$1,200.50", "$3.25", "($40)", "$1,000", "−$7", "N/A"]),
    "share": Kind(["6%", "52 %", "7.5%", "0", ""]),
    "spaced": Kind(["1 200", "12\u00a0000", "1'500", "30"]),
    "day": Kind([*DAYS, ""], ("date", "timestamp", "timestamptz")),
    "lost day": Kind([*DAYS, "NaT", "0000-00-00", "?"]),
    "stamp": Kind([f"{d} {t}" for d in DAYS for t in TIMES], ("timestamp", "timestamptz")),
    "two days": Kind([f"{d}T{t}" for d in DAYS[:2] for t in TIMES[:2]], ("timestamp",)),
    "utc": Kind([*(f"{d}T{t}Z" for d in DAYS for t in TIMES), ""], ("timestamptz", "timestamp")),
    "tokyo": Kind([f"{d} {t}+09:00" for d in DAYS for t in TIMES], ("timestamptz", "date")),
    "british": Kind(["31/12/2013", "01/04/2014", "13/04/2014", "02/04/2014", ""]),
    "american": Kind(["12/31/2013", "4/1/2014", "4/13/2014", "10/2/2014"], ("date",)),
    "german": Kind(["31.12.2013 10:00", "1.4.2014 09:30", "13.4.2014 23:59", "?"]),
    "japanese": Kind([day.replace("-", "/") for day in DAYS], ("date",)),
}
AFFINITIES = ["TEXT", "TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM", "NUMERIC", "INTEGER", ""]


def write_table(path, random, kinds, rows=60):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["k", *kinds, "Class"])
        for k in range(rows):
            cells = (kind.cells for kind in kinds.values())
            row = [own[k] if k < len(own) else random.choice(own) for own in cells]
            writer.writerow([k, *row, random.choice(["high", "low"])])
    return path


def random_condition(random, attribute, column):
    values = list(column.values)
    op = random.choice(["=", "!=", "IN", "IS", *(["<", "<=", ">", ">="] * attribute.ordered)])
    if op == "IS":
        return f"{quoted(attribute.name)} IS {random.choice(['MISSING', 'KNOWN'])}"
    named = [quoted(str(value)) for value in random.sample(values, 2)]
    return (
        f"{quoted(attribute.name)} {op} {'{' + ', '.join(named) + '}' if op == 'IN' else named[0]}"
    )


def random_rules(random, data, position):
    """Return saved rules on one column, with what `score -o` records of the data."""
    attribute, column = data.attributes[position], data.columns[position]
    domain = attribute.domain() if attribute.ordered else "text"
    lines = [f"attribute {quoted(attribute.name)}: {domain}{attribute.spelling()}"]
    lines += [f"IF {random_condition(random, attribute, column)} THEN Class = {k}" for k in "ab"]
    rules = pc.parse("\n".join([*lines, "ELSE Class = c"])).recorded(data)
    saved = pc.parse(str(rules))
    assert saved.export("sql") == rules.export("sql")
    return saved


def check(engine, rules, data, order="ORDER BY CAST(k AS INTEGER)"):  # noqa: F811
    query = rules.export("sql")
    said = [label for (label,) in engine.rows(f"SELECT {query} FROM t {order}")]
    assert said == rules.predict(data), f"{rules}\n{query}"
    return said


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sql_agrees_with_predict_on_a_csv_file(engine, seed, tmp_path):  # noqa: F811
    random = Random(seed)
    path = write_table(tmp_path / "t.csv", random, KINDS)
    data = pc.load(path, keep="big")
    assert len(data.attributes) == len(KINDS)
    if engine.name == "postgres":
        types = [random.choice(kind.types * 3 + ("text",)) for kind in KINDS.values()]
    else:
        types = [random.choice(AFFINITIES) for _ in KINDS]
    engine.load_csv("t", path, ["integer", *types, "text"])
    for position in range(len(KINDS)):
        answers = [check(engine, random_rules(random, data, position), data) for _ in range(3)]
        assert len({label for said in answers for label in said}) > 1 or seed >= 3


MOMENTS = [datetime.datetime.fromisoformat(f"{d} {t}") for d in DAYS for t in TIMES]
TYPED = {
    "flag": ([True, False], pa.bool_()),
    "two decimals": ([Decimal("9.90"), Decimal("100.00")], pa.decimal128(5, 2)),
    "decimals": ([Decimal(k) / 10 for k in (1, 3, 7, 161)], pa.decimal128(20, 4)),
    "float": ([0.1, 0.3, 0.7, 16.1, float("nan")], pa.float32()),
    "two floats": ([0.1, 0.3], pa.float32()),
    "byte": ([0, 7, 255], pa.uint8()),
    "time": ([datetime.time(10, 30), datetime.time(9)], pa.time64("us")),
    "day": ([moment.date() for moment in MOMENTS], pa.date32()),
    "stamp": (MOMENTS, pa.timestamp("ns")),
    "utc": (MOMENTS, pa.timestamp("us", "UTC")),
    "tokyo": (MOMENTS, pa.timestamp("ms", "+09:00")),
    " cafe\u0301": (["cafe\u0301", " Tea", "tea", "\u00a0", "?"], pa.large_string()),
    "category": (["low", "High", "high"], pa.dictionary(pa.int8(), pa.string())),
}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sql_agrees_with_predict_on_a_parquet_file(seed, tmp_path):
    random, columns = Random(seed), {"k": pa.array(range(50))}
    for name, (cells, kind) in TYPED.items():
        columns[name] = pa.array([*cells, *random.choices([*cells, None], k=50 - len(cells))], kind)
    columns["Class"] = pa.array(random.choices(["high", "low"], k=50))
    pq.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    (duck := DuckDB()).load_parquet("t", path)
    data = pc.load(path)
    assert len(data.attributes) == len(TYPED)
    for position in list(range(len(TYPED))) * 3:
        check(duck, random_rules(random, data, position), data)


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("yes-no.csv", ["boolean", "text"]),
        ("no-break.csv", ["text", "text"]),
        ("no-break-header.csv", ["real", "text"]),
        ("decimal.parquet", None),
        ("decomposed.parquet", None),
    ],
)
def test_learned_and_saved_rules_find_every_row(cli, engine, name, types, tmp_path):  # noqa: F811
    path, saved = FAULTS / name, tmp_path / "rules"
    if types:
        engine.load_csv("t", path, types)
    elif engine.name == "duckdb":
        engine.load_parquet("t", path)
    else:
        table = pq.read_table(path)
        engine.create("t", table.column_names, ["text" if "decom" in name else "numeric", "text"])
        engine.insert("t", [tuple(map(str, row.values())) for row in table.to_pylist()])
    query = cli("learn", path, "--export", "sql").out
    cli("learn", path, "-o", saved)
    assert cli("check", saved, "--export", "sql").out == query
    said = [label for (label,) in engine.rows(f"SELECT {query} FROM t")]
    assert said == cli("predict", saved, path, "--json").json["predictions"]
    assert len(set(said)) == 2


def test_predict_takes_the_booleans_and_times_that_a_database_made(tmp_path):
    path = write_table(
        tmp_path / "t.csv", Random(0), {name: KINDS[name] for name in ("yes", "time")}
    )
    rules = pc.parse('IF yes = yes AND time = "10:30" THEN Class = a\nELSE Class = b')
    (duck := DuckDB()).load_csv("t", path, None)
    held = duck.connection.sql("FROM t").to_arrow_table()
    assert held.schema.types[1:3] == [pa.bool_(), pa.time64("us")]
    assert rules.predict(held) == check(duck, rules, pc.load(path))


def test_score_records_the_spellings_of_new_data(cli, engine, tmp_path):  # noqa: F811
    (rules := tmp_path / "rules").write_text('IF City = "New York" THEN Buys = yes\nELSE Buys = no')
    cli("score", rules, FAULTS / "no-break.csv", "-o", rules)
    assert 'stored City: "New\\u00a0York"' in rules.read_text()
    engine.load_csv("t", FAULTS / "no-break.csv", ["text", "text"])
    assert "yes" in check(engine, pc.load(rules), pc.load(FAULTS / "no-break.csv"), order="")


BERLIN = [moment.replace(tzinfo=ZoneInfo("Europe/Berlin")) for moment in MOMENTS[4:16:4]]


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["1 May 2015", "2 May 2015", "3 May 2015"], {}, 'dates such as "1 May 2015"'),
        (["25/02/14", "26/02/14", "27/02/14"], {"dates": "day-first"}, "dates such as"),
        (["25/02/2014", "26/02/2014", "27/02/2014"], {"nominal": "x"}, "may rewrite"),
        ([f"2014-04-0{k}T10:00+0{k}:00" for k in (1, 2, 3)], {}, "offset from UTC may vary"),
        ([f"2014-04-0{k} 10:00 CET" for k in (1, 2, 3)], {}, "offset from UTC may vary"),
        (BERLIN, {}, "offset from UTC may vary"),
        (["0,5", "980", "1.200"], {}, 'numbers such as "1.200"'),
        ([10**19 + k for k in (0, 2, 4)], {}, "can't hold exactly"),
        (["1.2", "1.1", "1.10"], {"nominal": "x"}, "may store as one value"),
        (["no", "y", "yes"], {}, "may store as one value"),
        ([b"a", b"b", b"c"], {}, "holds bytes"),
        ([datetime.timedelta(k) for k in (1, 2, 3)], {}, "holds durations"),
        ([[1], [2], [3, 4]], {}, "holds lists"),
    ],
)
def test_what_could_differ_is_refused(cells, options, cause):
    rows = [{"x": x, "y": y} for x, y in zip(cells, ["no", "no", "yes"], strict=True)] * 9
    rules = pc.learn_rules(pc.from_frame(rows, **options))
    for model in (rules, pc.parse(str(rules))):
        with pytest.raises(pc.InputError, match=cause):
            model.export("sql")


@pytest.mark.parametrize("header", ["k, Size, y", "k,Size ,y", 'k, "Size",y', 'k," Size",y'])
def test_a_name_with_spaces_around_it_is_refused_until_its_stored_line_is_removed(header):
    rows = "a,big,yes\na,small,no\n" * 9
    saved = str(pc.learn_rules(pc.parse(f"Sizes, this year\n\n{header}\n{rows}")))
    with pytest.raises(pc.InputError, match="Size has spaces around it"):
        pc.parse(saved).export("sql")
    edited = pc.parse(saved.replace("stored Size (spaces around name)", ""))
    clean = pc.learn_rules(pc.parse(f"k ,Size, y\n{rows}"))
    assert edited.export("sql") == clean.export("sql")


def test_a_repeated_name_and_a_spreadsheet_s_percentages_are_refused():
    rules = pc.learn_rules(pc.parse("Size,size,y\n" + "a,p,yes\na,q,no\n" * 9, header=True))
    with pytest.raises(pc.InputError, match="the name of an earlier column"):
        rules.export("sql")
    rules = pc.learn_rules(pc.load(TESTS / "faults" / "new-data" / "rates.xlsx"))
    with pytest.raises(pc.InputError, match="holds percentages"):
        rules.export("sql")
    edited = "\n".join(line for line in str(rules).splitlines() if not line.startswith("stored"))
    assert pc.parse(edited).export("sql").startswith("CASE")


def test_a_stored_line_with_an_unknown_word_is_an_error():
    with pytest.raises(pc.InputError, match='Did you mean "day first"'):
        pc.parse("IF x > 1 THEN y = a\nstored x (day frist)")
