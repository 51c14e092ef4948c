"""`score --by` gives each group what counting its rows one by one gives."""

import sqlite3
from contextlib import closing
from random import Random

import pytest
from scipy.stats import binomtest

import pyconcept as pc

RULES = (
    "IF Amount > 5 AND Pay = card THEN Late = yes\nIF Amount > 8 THEN Late = yes\nELSE Late = no"
)
COLUMNS = {
    "Amount": range(12),
    "Pay": ["card", "cash"],
    "Region": ["north", "south", "far east", None],
    "Late": ["yes", "no", "no"],
}


def orders(seed):
    random = Random(seed)
    return [{name: random.choice(own) for name, own in COLUMNS.items()} for _ in range(120)]


def counted_by_hand(rows, by):
    groups = {}
    for row in rows:
        flagged = row["Amount"] > (5 if row["Pay"] == "card" else 8)
        key = "?" if row[by] is None else str(row[by])
        groups.setdefault(key, []).append((flagged, row["Late"] == "yes"))
    return groups


def check(groups, expected):
    assert groups.keys() == expected.keys()
    for value, pairs in expected.items():
        outcomes = {
            "flag_rate": [flagged for flagged, _ in pairs],
            "accuracy": [flagged == late for flagged, late in pairs],
            "recall": [flagged for flagged, late in pairs if late],
            "precision": [late for flagged, late in pairs if flagged],
        }
        group = groups[value]
        assert (group["total"], group["flagged"]) == (len(pairs), sum(outcomes["flag_rate"]))
        for name, hits in outcomes.items():
            assert group[name] == (sum(hits) / len(hits) if hits else None)
            if hits:
                wilson = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
                assert group["intervals"][name] == pytest.approx(list(wilson), abs=1e-6)


@pytest.mark.parametrize("by", COLUMNS)
@pytest.mark.parametrize("seed", range(3))
def test_groups_agree_with_counting(cli, write, seed, by):
    rows = orders(seed)
    lines = (",".join("" if c is None else str(c) for c in row.values()) for row in rows)
    data = write("t.csv", "\n".join([",".join(COLUMNS), *lines]))
    answer = cli("score", write("r", RULES), data, "--by", by, "--json").json
    check(answer["groups"], counted_by_hand(rows, by))
    for given in (rows, pc.load(data)):
        assert pc.parse(RULES).score(given, by=by).to_json()["groups"] == answer["groups"]


def test_groups_are_printed_in_order_with_intervals(cli, write):
    data = write("t.csv", "Amount,Pay,Size,Late\n9,card,10,yes\n1,card,9,no\n9,cash,,no\n")
    lines = cli("score", write("r", RULES), data, "--by", "size").out.splitlines()[-4:-1]
    assert [line.split()[0] for line in lines] == ["9", "10", "?"]
    assert "0% (0% to 79%)" in lines[0] and "undefined" in lines[0]


def test_three_classes_need_a_named_one_for_recall():
    rules = pc.parse("IF x > 1 THEN y = a\nELSE y = b")
    rows = [{"x": k, "g": "p", "y": "aabc"[k]} for k in range(4)]
    assert rules.score(rows, by="g").groups["p"] == pc.GroupScore(4, 0)
    assert rules.score(rows, by="g", positive="b").groups["p"] == pc.GroupScore(4, 0, 2, 1, 0)


def test_a_wrong_column_is_an_error():
    with pytest.raises(pc.InputError, match='Did you mean "Region"'):
        pc.parse(RULES).score(orders(0), by="Regoin")
    with pytest.raises(pc.InputError, match="has 1,200 values"):
        pc.parse(RULES).score([row | {"k": k} for k, row in enumerate(orders(0) * 10)], by="k")


def test_a_program_is_grouped_by_a_column_of_its_table(cli, write, tmp_path):
    rows = orders(0)
    with closing(sqlite3.connect(path := tmp_path / "t.db")) as db, db:
        db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, Amount INT, Pay, Region, Late)")
        db.executemany("INSERT INTO t VALUES (NULL, :Amount, :Pay, :Region, :Late)", rows)
    rules = write(
        "r",
        "table t key id\ntarget t.Late: yes\n"
        'IF t.Amount(x, y) AND y > 5 AND t.Pay(x, "card") THEN t.Late_is_yes(x)\n'
        "IF t.Amount(x, y) AND y > 8 THEN t.Late_is_yes(x)\n",
    )
    answer = cli("score", rules, path, "--by", "region", "--json").json
    check(answer["groups"], counted_by_hand(rows, "Region"))
    assert "t.Region" in cli("score", rules, path, "--by", "Regoin").err
