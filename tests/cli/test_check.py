"""The check command, and the reading options on the command line."""

import pytest

TABLE = (
    "id,Name,Sky,Site,Temp,Play\n"
    + "".join(f"{k},name{k},sunny,north,{k % 4},{'yes' if k % 2 else 'no'}\n" for k in range(1, 12))
    + "12,other,suny,north,?,no\n"
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def test_it_shows_how_a_table_was_read(cli, table):
    found = cli("check", table, "--keep", "Name", "--json").json
    assert (found["header"], found["separator"], found["ignored"]) == (True, ",", ["id"])
    assert (found["target"], found["positive"], found["rows"]) == ("Play", "yes", 12)
    assert found["classes"] == {"yes": 6, "no": 6}
    temp = {"name": "Temp", "kind": "number", "missing": 1, "distinct": 4, "min": 0, "max": 3}
    assert found["attributes"][-1] == temp
    assert [(p["kind"], p["column"]) for p in found["problems"]] == [
        ("identifier", "Name"),
        ("spelling", "Sky"),
        ("constant", "Site"),
    ]
    assert "Sky has suny in 1 row. Is it sunny?" in cli("check", table).out


def test_reading_options(cli, table):
    options = ["--ignore", "Name,Site", "--ignore", "Sky", "--nominal", "all", "--keep", "id"]
    found = cli("check", table, *options, "--positive", "NO", "--json").json
    assert [(a["name"], a["kind"]) for a in found["attributes"]] == [
        ("id", "nominal"),
        ("Temp", "nominal"),
    ]
    assert found["positive"] == "no"
    found = cli("check", table, "--skip", 1, "--no-header", "--target", 3, "--json").json
    assert (found["target"], found["header"]) == ("A3", False)


def test_contradictions(cli, tmp_path):
    (path := tmp_path / "t.concept").write_text("+ <a, x>\n- <b, y>\n- <a, x>\n+ <a, x>\n- <b, y>")
    (problem,) = cli("check", path, "--json").json["problems"]
    assert (problem["kind"], problem["rows"]) == ("contradiction", [1, 3, 4])


def test_rules(cli, tmp_path):
    (path := tmp_path / "t.concept").write_text(
        "IF S = a THEN C = y\nIF X > 1 AND S = a THEN C = n\n"
        "IF 3 < X <= 3 THEN C = y\nIF 3 <= X <= 3 THEN C = y"
    )
    found = cli("check", path, "--json").json
    assert (found["kind"], found["size"]) == ("rules", 7)
    assert [(p["kind"], p["rows"]) for p in found["problems"]] == [
        ("unreachable", [1, 2]),
        ("impossible", [3]),
        ("no default", []),
    ]


def test_bad_input_exits_with_2_and_escapes_stay_text(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("S\x1b[2J,C\na\x1b[2J,yes\nb,no\n")
    good = cli("check", path)
    path.write_text("S,C\na,yes\nb,no\n\x1b[2J,x,y\n")
    bad = cli("check", path)
    assert (good.status, bad.status) == (0, 2)
    assert "t.csv:4: this row has 3 cells, not 2" in bad.err
    assert "\x1b" not in good.out + good.err + bad.err
