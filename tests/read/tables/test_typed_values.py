"""A value means the same in training and prediction, and whatever its source."""

import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

NEW = TESTS / "faults" / "new-data"
FILES = TESTS / "faults" / "files"
DAYS = [datetime.date(2020, 1, 1), datetime.date(2021, 6, 30)]


@pytest.fixture
def learned(cli, tmp_path):
    def saved(name):
        assert cli("learn", NEW / name, "-o", tmp_path / "saved.concept").status == 0
        return tmp_path / "saved.concept"

    return saved


@pytest.fixture
def sheet(tmp_path):
    def saved(cells, shown="General"):
        book = openpyxl.Workbook()
        book.active.append(["a", "b", "y"])
        for k, cell in enumerate(cells):
            book.active.append([cell, "xz"[k // 2 % 2], ["no", "yes"][k % 2]])
            book.active.cell(k + 2, 1).number_format = shown
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return saved


@pytest.mark.parametrize(("command", "accuracy"), [("learn", 1), ("rule", 0.5)])
def test_printed_rules_are_a_whole_model(cli, command, accuracy):
    data = NEW / "taxonomy.concept"
    card = pc.parse(cli(command, data).out).score(pc.load(data))
    assert (card.accuracy, card.records[0].correct) == (accuracy, 4)  # `rule` has no ELSE


def test_rules_that_need_no_declaration_print_none():
    rules = pc.parse("attribute a: x(p, q), z\nIF a = p AND b > 2 THEN y = yes")
    assert repr(rules) == "IF a = p AND b > 2 THEN y = yes"


def test_values_that_look_alike_stay_apart_in_saved_rules():
    data = pc.parse("v,y\n" + "1.1,no\n1.10,yes\n1.2,no\n" * 5, nominal="v")
    rules = pc.learn_rules(data)
    for text in (str(rules), repr(rules)):
        assert pc.parse(text).predict([{"v": "1.1"}, {"v": "1.10"}]) == ["no", "yes"]


def test_new_rows_have_the_decimal_commas_of_the_training_file(cli, learned, tmp_path):
    rules = learned("prices.csv")
    assert (
        cli("predict", rules, NEW / "prices-new.csv", "--json").json["predictions"] == ["yes"] * 2
    )
    (rows := tmp_path / "rows.csv").write_text("Price,W\n1.200,1\n")
    assert cli("predict", rules, rows, "--json").json["predictions"] == ["no"]
    rows.write_text("Price\tW\n1.200\t1\n")
    assert "could be 1.2 or 1200" in cli("predict", rules, rows).err


def test_a_cell_shown_as_a_percentage_is_that_percentage(cli, learned):
    rules = learned("rates.csv")
    assert cli("score", rules, NEW / "rates.xlsx", "--json").json["accuracy"] == 1
    assert pc.load(NEW / "rates.xlsx") == pc.load(NEW / "rates.csv")
    assert pc.load(rules)[0].covers({"Rate": "25%"})


@pytest.mark.parametrize(
    ("cells", "shown", "values"),
    [
        ([0.07, 0.01125, 0.29], "0.0%", [7, 1.125, 29]),
        ([7, 8, 9.5], '0"%"', [7, 8, 9.5]),
        ([0.25, 0.5, 0.25], "0%", ["25%", "50%", "25%"]),
        ([1234, 2345, 1234], "00000", ["01234", "02345", "01234"]),
        ([1.125, "2,5", 3.375], "General", [1.125, 2.5, 3.375]),
        ([5, "#N/A", 7, None, 9], "0.0", [5, None, 7, None, 9]),
        (DAYS * 2, "dd/mm/yy", ["2020-01-01", "2021-06-30"] * 2),
    ],
)
def test_cells_of_a_spreadsheet(sheet, cells, shown, values):
    assert list(pc.load(sheet(cells, shown), keep="a").column("a")) == values


def test_a_number_finds_its_other_spelling(cli, learned):
    answer = cli("predict", learned("doses.csv"), NEW / "doses-new.csv", "--json").json
    assert answer["predictions"] == ["no", "yes"]
    assert pc.parse("a,y\n0.50,no\n1.5,yes\n1.50,yes").attributes[0].values == ("0.50", "1.5")


def test_a_code_keeps_its_zeros_in_a_loaded_table():
    rules = pc.load(NEW / "zip.concept")
    assert rules.predict(pc.load(NEW / "zip.csv", keep="zip")) == ["yes", "no", "no"]
    both = pc.parse("zip,Y\n01234,yes\n1234,no\n7,no\n8,no", keep="zip")
    assert rules.predict(both) == ["yes", "no", "no", "no"]
    assert rules.predict(pd.read_csv(NEW / "zip.csv")) == ["yes", "no", "no"]


def test_score_says_when_no_class_of_the_file_is_predicted(cli, learned):
    ran = cli("score", learned("bands.csv"), NEW / "bands-new.csv")
    assert "predict none of the data's classes" in ran.err + ran.out


@pytest.mark.parametrize("name", ["typed-numbers.xlsx", "comma.arff"])
def test_a_typed_number_is_never_guessed_at(name):
    assert list(pc.load(FILES / name).columns[0])[:3] == [1.125, 2.375, 3.625]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("uncalculated.xlsx", "B2 holds a formula that was never"), ("error-cells.xlsx", "#DIV/0!")],
)
def test_a_cell_with_no_value_is_named(name, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.load(FILES / name)


def test_a_faulty_column_may_be_ignored():
    assert pc.load(FILES / "uncalculated.xlsx", ignore="b", keep="a").names == ["a"]


@pytest.mark.parametrize("word", ["NULL", "None", "-", "\\N"])
def test_words_for_a_missing_number(word):
    data = pc.parse((FILES / "null.csv").read_text().replace("NULL", word))
    assert list(data.column("Income")).count(None) == 5
    assert f'"{word}" is missing in Income' in data.notes[0]
    assert len(pc.learn_rules(data)) == 1


def test_a_rule_reads_a_list_by_the_attributes_of_its_table():
    (rule,) = pc.parse("attribute A: number\nattribute B: number\nIF 2 < B <= 6.5 THEN y = yes")
    assert [rule.covers(row) for row in ([3, 1], [1, 3], [3], {"B": 3})] == [False, *[True] * 3]
    data = pc.parse("A,B,y\n" + "3,1,no\n3,3,yes\n3,9,no\n" * 3)
    best = pc.best_rule(data, positive="yes").rule
    assert [best.covers(example.values) for example in data] == [False, True, False] * 3


@pytest.mark.parametrize(
    "pair",
    [
        np.float32([0.1, 0.7]),
        pd.to_datetime(DAYS),
        pd.to_datetime(["2020-01-01 10:30", "2020-01-01 11:30"]),
        pd.to_timedelta([1, 2], "D"),
        [Decimal("1.50"), Decimal("2.25")],
    ],
)
@pytest.mark.parametrize("names", [[0, 1], ["A2", "A1"]])
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_classifier_reads_columns_as_it_did_in_training(pair, names):
    y = np.array([0, 1] * 10)
    X = pd.DataFrame(dict(zip(names, [pd.Series(pair)[y].to_numpy(), np.ones(20)], strict=True)))
    model = RuleClassifier().fit(X, y)
    assert model.score(X, y) == model.score(X.values, y) == 1


def test_a_day_is_one_value_in_any_form():
    rules = pc.learn_rules(pc.from_frame(pl.DataFrame({"d": DAYS * 9, "y": ["no", "yes"] * 9})))
    for days in (pd.to_datetime(DAYS), np.array(DAYS, "M8[ns]"), [f"{d} 00:00:00" for d in DAYS]):
        assert rules.predict({"d": days}) == ["no", "yes"]


@pytest.mark.parametrize("make", [list, np.array])
def test_a_mask_marks_the_nominal_columns(make):
    X, y = np.arange(48).reshape(12, 4) % 5, [0, 1] * 6
    model = RuleClassifier(nominal=make([False, False, True, True])).fit(X, y)
    assert [a.kind for a in model.rules_.attributes] == ["number"] * 2 + ["nominal"] * 2
    with pytest.raises(pc.InputError, match="the mask has 2 values, not 4"):
        RuleClassifier(nominal=make([False, True])).fit(X, y)


def test_covering_takes_sample_weights():
    X, y = [["a"]] * 20 + [["b"]] * 20, np.array([0] * 34 + [1] * 6)
    assert RuleClassifier("covering").fit(X, y).predict([["b"]]) == [0]
    assert RuleClassifier("covering").fit(X, y, sample_weight=1 + 9 * y).predict([["b"]]) == [1]


@pytest.mark.parametrize("orient", ["dict", "index", "series"])
def test_row_labels_in_a_dict_are_not_data(orient):
    frame = pd.DataFrame({"a": [7, 7, 5], "y": ["yes", "yes", "no"]}, index=[4, 9, 2])
    assert pc.from_frame(frame.to_dict(orient)) == pc.from_frame(frame)


@pytest.mark.parametrize("kind", [int, float, str])
def test_masked_cells_are_missing(kind):
    X = np.ma.masked_array(np.array([[1], [5], [9], [99]] * 5, kind), [0, 0, 0, 1] * 5)
    y = [0, 1, 1, 0] * 5
    assert list(pc.from_frame({"a": X[:, 0], "y": y}).column("a"))[:4] == [1, 5, 9, None]
    assert RuleClassifier().fit(X, y).predict(X).tolist() == y
