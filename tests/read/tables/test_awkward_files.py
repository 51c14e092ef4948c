"""Footers, late cells, other sheets, packed files, and saved rules under any name."""

import bz2
import datetime
import lzma
import subprocess
import sys
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.read.tables import delimited

FILES = TESTS / "faults" / "files"
TABLE = "Rain,Wind,Burnt\n" + "".join(
    f"{k % 7},{k % 5},{'yes' if k % 3 else 'no'}\n" for k in range(400)
)


@pytest.mark.parametrize("row", [1, 100, 251])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_cell_in_an_otherwise_empty_column_is_read_in_any_row(row, side):
    lines = [f",{['junk', 'ok'][k % 2]},note {k % 4},," for k in range(251)]
    lines.insert(row - 1, ",ok,one,two," if side == "right" else "two,ok,one,,")
    data = pc.parse("\n".join([",kind,text,,", *lines]), target="kind")
    assert (data.size, data.names) == (252, ["text", "A3"] if side == "right" else ["A1", "text"])
    assert pc.load(FILES / "spill.csv", target="kind").size == 251


@pytest.mark.parametrize(
    "footer",
    [
        "\nSource: field office",
        "Source: field office\n",
        ",,\nSource: field office,,\n,,\n* Wind is in knots,,\n",
        "\nConfidential\nPrinted by Ann, 3 May\n",
        "(400 rows)\n\n",
        "\nSources: one, two, three, four\n",
    ],
)
@pytest.mark.parametrize("passage", [2**19, 1200])
def test_a_footer_is_skipped_with_a_note(footer, passage, monkeypatch):
    monkeypatch.setattr(delimited, "_PASSAGE", passage)
    data = pc.parse(TABLE + footer)
    assert data == pc.parse(TABLE)
    assert data.notes[-1].startswith("Left out the footer on line")
    assert pc.load(FILES / "footer.csv").size == 4


@pytest.mark.parametrize("ending", ["3,4", "\n3", "oops", "Source: x\n1,2,no\n"])
def test_a_row_that_is_cut_short_is_no_footer(ending):
    with pytest.raises(pc.InputError, match="not 3"):
        pc.parse(TABLE + ending)


def test_the_sheet_that_has_the_named_column_is_read(cli, tmp_path):
    path = FILES / "notes-first.xlsx"
    assert pc.load(path, target="Left").names == ["Age", "Plan"]
    cli("learn", path, "--target", "Left", "-o", tmp_path / "rules")
    assert cli("score", tmp_path / "rules", path, "--json").json["accuracy"] == 1
    book = openpyxl.load_workbook(path)
    book["Data"].insert_rows(1, 2)
    book["Data"]["A1"] = "Our members"
    book.save(tmp_path / "titled.xlsx")
    assert pc.load(tmp_path / "titled.xlsx", target="left") == pc.load(path, target="Left")


def test_a_last_column_whose_values_seldom_repeat_is_not_guessed(cli):
    run = cli("learn", FILES / "few-repeats.csv")
    assert run.status == 2 and "--target" in run.err
    assert len(pc.load(FILES / "few-repeats.csv", target="Record").classes) == 21


@pytest.mark.parametrize(("name", "separator"), [("t.tab", "\t"), ("t.csv", ",")])
def test_orange_s_header_of_one_line(cli, write, name, separator):
    path = write(name, (FILES / "one-line-header.tab").read_text().replace("\t", separator))
    data = pc.load(path)
    assert (data.names, data.target.name, data.ignored) == (["sky", "temp"], "play", ("name",))
    # The last release kept the flags in the names.
    old = write("rules", 'IF "D#sky" = sunny THEN "cD#play" = yes\nELSE "cD#play" = no')
    assert cli("score", old, path, "--json").json["accuracy"] == 1
    assert pc.load(old).predict(data) == ["yes", "no", "yes", "no"]


def test_one_name_with_a_hash_is_no_orange_header():
    assert pc.parse("C#years,Hired\n1,no\n2,no\n5,yes").names == ["C#years"]


@pytest.mark.parametrize("module", [bz2, lzma])
def test_packed_files(module, tmp_path):
    path = tmp_path / ("t.csv.bz2" if module is bz2 else "t.csv.xz")
    path.write_bytes(packed := module.compress(TABLE.encode()))
    assert pc.load(path) == pc.parse(TABLE)
    for damaged in (packed[:-9], b"not packed"):
        path.write_bytes(damaged)
        with pytest.raises(pc.InputError, match="can't be read"):
            pc.load(path)
    assert pc.load(FILES / "plans.csv.bz2").size > 0


@pytest.mark.parametrize("name", ["r", "r.csv", "r.tsv", "r.json", "r.xlsx", "r.db", "r.ttl"])
@pytest.mark.parametrize("data", [FILES / "comma-target.csv", FILES / "footer.csv"])
def test_saved_rules_load_under_any_name(cli, name, data, tmp_path):
    assert cli("learn", data, "--header", "-o", tmp_path / name).status == 0
    assert cli("predict", tmp_path / name, data, "--header").status == 0
    assert cli("check", tmp_path / name, "--json").json["kind"] == "rules"


def test_wide_decimals_stay_apart():
    data = pc.load(FILES / "wide-decimal.parquet")
    assert list(data.columns[0].values) == [10**19 + k for k in range(40)]
    assert pc.learn_rules(data).score(data).accuracy == 1


def test_parquet_needs_no_pandas():
    script = (
        "import sys; sys.modules['pandas'] = None; import pyconcept as pc;"
        "print(pc.load(sys.argv[1]).columns[0].values[0])"
    )
    argv = [sys.executable, "-c", script, FILES / "nanoseconds.parquet"]
    assert subprocess.run(argv, capture_output=True, text=True).stdout == "2020-09-13\n"


def test_parquet_reads_as_its_frame_does(tmp_path):
    day = datetime.datetime(1969, 12, 28, 23, 59, 59)
    columns = {
        "int": pa.array([5, None, -7, 9]),
        "huge": pa.array([2**60, None, 2**60 + 1, 2**60 + 2]),
        "float": pa.array([0.1, None, 0.7, float("nan")], pa.float32()),
        "decimal": pa.array([Decimal("0.29"), None, Decimal("1.10"), 7], pa.decimal128(5, 2)),
        "text": pa.array(["b", None, " a", "B "]),
        "numbers": pa.array(["1,5", "", "2", "30"]),
        "flag": pa.array([False, None, True, True]),
        "stamp": pa.array([day + datetime.timedelta(k) for k in range(4)], pa.timestamp("ns")),
        "order": pa.DictionaryArray.from_arrays([2, 0, None, 1], ["s", "m", "l"], ordered=True),
        "list": pa.array([[1], [1], None, [2]]),
        "nothing": pa.nulls(4),
        "y": pa.array(["yes", "no", "no", "yes"]),
    }
    table = pa.table(columns)
    table = pa.concat_tables(
        [table, table.slice(1, 1).set_column(11, "y", pa.nulls(1, pa.string())), table]
    )
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=3)
    data = pc.load(tmp_path / "t.parquet")
    expected = table.drop_columns("order").to_pydict()
    expected["float"] = [cell and round(cell, 1) for cell in expected["float"]]
    assert pc.load(tmp_path / "t.parquet", ignore="order") == pc.from_frame(expected)
    assert data == pc.from_frame(table)
    assert str(data.attributes[8]) == "attribute order: s < m < l"
    assert data.notes[-1] == "Left out 1 row with no class (row 5)."


@pytest.mark.parametrize(("separator", "inside"), [",;", ";,", ",|", ",\t"])
def test_a_mark_inside_every_quoted_cell_is_no_separator(separator, inside):
    rows = (f'"a{inside}{k % 2}{inside}x"{separator}"b{inside}{k % 2}"\n' for k in range(6))
    data = pc.parse("".join(rows), header=False)
    assert (data.separator, data.row(1)) == (separator, (f"a{inside}1{inside}x",))


@pytest.mark.parametrize("rows", [12, 249, 600])
@pytest.mark.parametrize("ending", ["Total;;{}", "Grand total:;;{}\n\nSource: field office"])
def test_a_row_of_totals_is_no_example(rows, ending):
    table = "Kind;Site;Cost\n" + "".join(f"{'ab'[k % 2]};x;{k},5\n" for k in range(rows))
    total = f"{rows * rows / 2:.2f}".replace(".", ",")
    data = pc.parse(table + ending.format(total), target="Cost")
    assert data == pc.parse(table, target="Cost") and "Left out the footer" in data.notes[-1]
    assert len(pc.parse(f"{table}total;x;7,5", target="Cost")) == rows + 1
