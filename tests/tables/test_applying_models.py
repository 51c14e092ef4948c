"""Rows that come later than the data, and are spelled or laid out a little differently."""

import numpy as np
import pandas as pd
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier


@pytest.fixture
def run(cli, tmp_path):
    def ran(command, first, rows, *options):
        (tmp_path / "first.concept").write_text(first)
        (tmp_path / "rows.csv").write_text(rows)
        return cli(command, tmp_path / "first.concept", tmp_path / "rows.csv", "--json", *options)

    return ran


def test_a_whole_number_is_one_value_with_or_without_its_point(run):
    rules = "attribute a: text\nIF a = 1 THEN y = 1\nELSE y = 0"
    assert run("score", rules, "a,y\n1.00,1.0\n0.0,0.0\n,0.0\n01,0.0\n").json["accuracy"] == 1
    assert pc.parse("a,y\n1,yes\n1.0,yes\n0,no\n").attributes[0].values == ("1", "0")


@pytest.mark.parametrize(("fitted", "given"), [(bool, int), (bool, float), (int, bool)])
def test_truth_values_are_ones_and_zeros(fitted, given):
    y = [1, 0] * 10
    X = pd.DataFrame({"member": y})
    assert RuleClassifier().fit(X.astype(fitted), y).predict(X.astype(given)).tolist() == y


def test_a_spare_column_must_hold_classes(run):
    rules = "IF a > 0 AND c > 5 THEN y = yes\nELSE y = no"
    refused = run("predict", rules, "1,2,9\n1,8,3\n")
    assert refused.status == 2 and "no header" in refused.err + refused.out
    assert run("predict", rules, "1,9,no\n1,3,no\n").json["predictions"] == ["yes", "no"]


@pytest.mark.parametrize("rows", ["9,1\n1,9\n", "no,9,1\nno,1,9\n"])
def test_a_first_class_column_may_be_absent(run, rows):
    rules = "IF A2 > 5 THEN A1 = yes\nELSE A1 = no"
    assert run("predict", rules, rows).json["predictions"] == ["yes", "no"]


def test_rows_to_classify_need_no_class_under_target(run):
    data = "Play | Sky | Air\nyes | sunny | warm\nno | rainy | warm\n"
    answer = run("classify", data, "Sky,Air\nsunny,warm\n", "--target", "Play").json
    assert answer["results"][0]["verdict"] == "positive"


def test_an_instance_of_one_value_needs_no_brackets(cli, tmp_path):
    (tmp_path / "one.csv").write_text("Sky,Play\nsunny,yes\nrainy,no\n")
    answer = cli("classify", tmp_path / "one.csv", "rainy", "--json").json
    assert answer["results"][0]["verdict"] == "negative"


def test_cells_in_single_quotes_leave_double_quotes_their_meaning():
    data = pc.parse("""Word,Size,Good\n'a',"5"" disk",yes\n'b',big,no\n'c',big,no\n""")
    assert data.row(0) == ("a", '5" disk')


def test_a_frame_with_numbered_labels_is_read_by_them():
    frame = pd.DataFrame([["a", "x", "yes"], ["b", "z", "no"]])
    data = pc.from_frame(frame, target=2, ignore=[0])
    assert (data.classes, list(data.rows())) == (("yes", "no"), [("x",), ("z",)])


def test_scikit_learn_counts_columns_from_zero():
    X = np.array([[5, 1], [5, 2], [5, 3]] * 8)
    model = RuleClassifier(nominal=np.array([0, 1])).fit(X, X[:, 1] == 2)
    assert [a.kind for a in model.rules_._used] == ["nominal"]


def test_rows_may_come_from_a_generator():
    rules = pc.parse("IF a = x THEN y = yes\nELSE y = no")
    assert rules.predict({"a": value} for value in "xz") == ["yes", "no"]


def test_negation_is_true_or_false():
    with pytest.raises(pc.InputError, match="negation"):
        pc.learn_rules(pc.parse("+ <a>\n- <b>"), negation="no")


@pytest.mark.parametrize(("yes", "no", "right"), [("Y", "N", 2), ("1", "0", 2), ("1", "2", 0)])
def test_rows_may_have_their_own_words_for_yes_and_no(run, yes, no, right):
    rules = "IF a = x THEN Play = yes\nELSE Play = no"
    assert run("score", rules, f"a,Play\nx,{yes}\nz,{no}\n").json["correct"] == right


def test_an_instance_may_give_truth_values_for_ones_and_zeros():
    space = pc.version_space(pc.parse("a,y\n1,yes\n0,no\n1,yes"))
    assert [space.classify([cell]).verdict for cell in (True, False)] == ["positive", "negative"]
