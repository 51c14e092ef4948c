"""Relations read from files, and the tuples that are predicted for them."""

import sqlite3

import pytest

import pyconcept as pc


def load(folder, **files):
    lines = []
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
        types = ", ".join(["thing"] * len(text.split()[0].split(",")))
        lines.append(f'relation {name}({types}) from "{name}.csv"')
    (folder / "data.concept").write_text("\n".join(lines))
    return pc.load(folder / "data.concept")


def test_first_rows_that_share_values_with_a_fact_are_facts(tmp_path):
    task = load(
        tmp_path,
        Wanted="oslo\n",
        Ships="figs,oslo\nnuts,rome\n",
        Product="1,figs\n2,nuts\n",
    )
    assert task.rows("Wanted") == [("oslo",)]
    assert task.rows("Ships") == [("figs", "oslo"), ("nuts", "rome")]
    assert not task.notes


def test_headers_that_share_a_name_stay_headers(tmp_path):
    task = load(tmp_path, Lives="who,town\nann,oslo\n", Likes="who,food\nann,figs\n")
    assert (task.rows("Lives"), task.rows("Likes")) == ([("ann", "oslo")], [("ann", "figs")])


@pytest.mark.parametrize(
    ("first", "facts"),
    [("part9,bin4", 3), ("part9,attic", 3), ("part,bin", 2), ("part1,bin2", 2), ("ipv4,md5", 2)],
)
def test_a_first_row_with_codes_like_the_rest_is_a_fact(tmp_path, first, facts):
    assert len(load(tmp_path, Kept=f"{first}\npart5,bin7\npart6,bin8\n").rows("Kept")) == facts


def test_predictions_and_mistakes_list_numbers_by_value():
    data = pc.parse("P(10). P(b). P(9). P(-1.5). P(a).\n+ T(a)\n- T(10)\n- T(9)")
    rules = pc.parse("IF P(x) THEN T(x)")
    assert [one.row[0] for one in rules.predict(data)] == ["-1.5", "9", "10", "a", "b"]
    assert list(rules.score(data).wrong) == [("9",), ("10",)]


def test_predictions_on_a_database_are_headed_by_its_key(cli, tmp_path):
    data, rules = tmp_path / "club.db", tmp_path / "club.rules"
    database = sqlite3.connect(data)
    database.executescript(
        "CREATE TABLE members (card INTEGER PRIMARY KEY, plan TEXT, gone TEXT);"
        "INSERT INTO members VALUES (10, 'a', 'yes'), (9, 'a', 'yes'),"
        "(1, 'b', 'no'), (2, 'b', 'no')"
    )
    database.close()
    assert cli("learn", data, "--target", "gone", "-o", rules).status == 0
    lines = cli("predict", rules, data).out.splitlines()
    assert [line.split(",")[0] for line in lines] == ["card", "9", "10"]


def test_saved_rules_choose_their_own_among_several_targets(cli, tmp_path):
    data, rules = tmp_path / "data.concept", tmp_path / "t.rules"
    data.write_text("P(a). Q(b).\n+ U(b)\n- U(a)\n+ T(a)\n- T(b)")
    assert cli("learn", data, "--target", "T", "-o", rules).status == 0
    assert cli("score", rules, data, "--json").json["accuracy"] == 1
    assert cli("predict", rules, data, "--json").json["tuples"] == [["a"]]
