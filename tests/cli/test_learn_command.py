import csv

import pytest

RULES = """
attribute Age: number
IF Town = Oslo AND 20 < Age <= 40 THEN Buys = Yes
IF Town != Oslo THEN Buys = No
"""


def test_smallest_proves_playtennis(cli, examples):
    answer = cli("learn", examples / "playtennis.concept", "--method", "smallest", "--json").json
    assert (len(answer["rules"]), answer["size"], answer["optimal"]) == (3, 5, True)
    assert answer["default"] == "No"


def test_smallest_names_contradicting_rows(cli, write):
    text = "disallow missing\n+ <a, x>\n+ <b, ?>\n- <b, y>"
    run = cli("learn", write("d.concept", text), "--method", "smallest")
    assert run.status == 1
    assert "rows 2 and 3 contradict" in run.err


def test_a_trace_is_still_a_file_of_rules(cli, examples, write):
    data = examples / "playtennis.concept"
    run = cli("learn", data, "--method", "covering", "--beam", 2, "--trace")
    assert "# Search 3" in run.out
    assert cli("score", write("r.concept", run.out), data, "--json").json["accuracy"] == 1


def test_learn_save_and_score(cli, examples, tmp_path):
    data, saved = examples / "gym.csv", tmp_path / "gym.concept"
    learned = cli("learn", data, "-o", saved, "--folds", 4, "--json").json
    scored = cli("score", saved, data, "--json").json
    assert [r["correct"] for r in scored["rules"]] == [r["correct"] for r in learned["rules"]]
    assert learned["cross_validation"]["accuracy"] > learned["cross_validation"]["baseline"] + 0.1
    assert not learned["optimal"]


def test_a_failed_run_leaves_files_whole(cli, write):
    data, saved = write("d.concept", "+ <a>\n- <a>"), write("r.concept", "kept")
    assert cli("learn", data, "--method", "smallest", "-o", saved).status == 1
    assert cli("learn", data, "-o", data).status == 2
    assert (saved.read_text(), data.read_text()) == ("kept", "+ <a>\n- <a>")


@pytest.mark.parametrize(
    "options",
    ["--beam 2", "--trace", "--limit 3", "--folds 1", "--folds 99", "--noise"],
)
def test_options_that_do_not_apply_are_refused(cli, examples, options):
    assert cli("learn", examples / "playtennis.concept", *options.split()).status == 2


def test_predict_finds_columns_by_name(cli, write):
    data = write("d.csv", "Other,Age,Town\nq,30,oslo\nq,50,Oslo\nq,,Rome\n")
    rules = write("r.concept", RULES)
    rows = list(csv.reader(cli("predict", rules, data).out.splitlines()))
    assert [row[:3] for row in rows[1:]] == [["1", "Yes", "1"], ["2", "?", ""], ["3", "No", "2"]]
    assert cli("predict", rules, data, "--json").json["predictions"] == ["Yes", "?", "No"]


def test_score_compares_spellings_as_the_data_does(cli, write):
    data = write("d.csv", "Age,Town,Buys\n30,Oslo,YES\n50,Oslo,no\n9,Rome,maybe\n9,Rome,\n")
    answer = cli("score", write("r.concept", RULES), data, "--rows", "--json").json
    assert answer["confusion"] == {"Yes": {"Yes": 1}, "maybe": {"No": 1}, "No": {"?": 1}}
    assert answer["accuracy"] == 1 / 3
    assert [rule["rows"] for rule in answer["rules"]] == [[1], [3, 4]]


@pytest.mark.parametrize(
    ("label", "cell"),
    [("=1+1", "'=1+1"), ("@x", "'@x"), ("-2+3", "'-2+3"), ("-2.5", "-2.5"), ("+", "+")],
)
def test_no_prediction_is_a_formula(cli, write, label, cell):
    rules = write("r.concept", f'IF A = a THEN "=T" = "{label}"')
    head, row = csv.reader(cli("predict", rules, write("d.csv", "A,B\na,b\n")).out.splitlines())
    assert (head[1], row[1]) == ("'=T", cell)
