"""Data frames, arrays, and rows to classify."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pyconcept.errors import InputError
from pyconcept.read.files import from_frame, parse
from pyconcept.read.instances import load_instances, parse_instance, to_table
from pyconcept.read.tables.frames import from_arrays

TEXT = "Sky,Temp,Legs,Play\nsunny,21.5,2,yes\nRainy,,4,no\n,8,2,no\nrainy ,-3,4,yes\n"
DATA = parse(TEXT)


@pytest.mark.parametrize(
    "frame",
    [
        pd.read_csv(io.StringIO(TEXT)),
        pd.read_csv(io.StringIO(TEXT), dtype=str),
        pd.read_csv(io.StringIO(TEXT)).astype(object),
        pd.read_csv(io.StringIO(TEXT)).convert_dtypes(),
        pd.read_csv(io.StringIO(TEXT)).to_dict("records"),
        pd.read_csv(io.StringIO(TEXT)).to_dict("list"),
        pl.read_csv(io.StringIO(TEXT)),
    ],
)
def test_a_frame_reads_as_its_file(frame):
    assert from_frame(frame) == DATA
    assert to_table(frame, DATA.attributes).columns == DATA.columns


def test_typed_columns():
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3, 4],
            "size": pd.Categorical(["l", "s", "s", "m"], ["s", "m", "l"], ordered=True),
            "code": pd.Categorical([7, 8, 9, 7]),
            "flag": [True, False, True, True],
            "short": np.array([0.1, 0.2, 0.3, 0.4], np.float32),
            "label": [1.0, 0.0, 1.0, None],
        }
    )
    data = from_frame(frame)
    assert [a.kind for a in data.attributes] == ["order", "nominal", "nominal", "number"]
    assert data.attributes[0].values == ("s", "m", "l")
    assert (data.row(0), data.positive) == (("l", "7", "True", 0.1), "1")
    assert data.notes[1] == "Left out 1 row with no class (row 4)."


def test_arrays_keep_every_column_and_each_label():
    data = from_arrays(np.array([[1, 5.0], [2, np.nan], [3, 6.0]]), ["Yes", "yes", "?"])
    assert (data.names, data.classes) == (["A1", "A2"], ("Yes", "yes", "?"))
    assert list(data.rows()) == [(1, "5"), (2, None), (3, "6")]
    assert from_arrays([[1], [2], [3]], [0.0, 1.0, 1.0], nominal="all").row(2) == ("3",)
    dates = np.array([["2020-01-01"], ["NaT"]], "M8[D]")
    assert list(from_arrays(dates, [0, 1]).rows()) == [("2020-01-01",), (None,)]
    assert from_arrays([[1], [2], [3]], [0.0, 1.0, 1.0]).positive == "1"


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.array([[1.0], [np.inf]]), [0, 1], "A1 holds infinity"),
        ([[1], [2]], [0], "2 rows, and y has 1 label"),
        ([[1], [2]], [0, None], "no label in row 2"),
        ([[1, 2], [3]], [0, 1], "not a table"),
        ([1, 2], [0, 1], "not a table"),
        (None, [0], "not a table"),
        ([[1], [2], [3], ["x"]], [0, 1, 0, 1], 'row 4: "x" is not a number'),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "distinct names"),
    ],
)
def test_bad_arrays(X, y, message):
    with pytest.raises(InputError, match=message):
        from_arrays(X, y)


@pytest.mark.parametrize(
    "rows",
    [
        [{"legs": 4.0, "Temp": "7", "Sky": "SUNNY", "Other": 1}, {"Sky": "foggy", "legs": 6}],
        [["sunny", 7, 4], ("foggy", None, "6")],
        np.array([["sunny", "7", "4"], ["foggy", "?", "6"]]),
        parse("Legs,Sky,Temp,C\n4,sunny,7,yes\n6,foggy,?,no"),
    ],
)
def test_rows_take_the_types_of_the_attributes(rows):
    assert list(to_table(rows, DATA.attributes).rows()) == [("sunny", 7, "4"), ("foggy", None, "6")]


@pytest.mark.parametrize(
    "text",
    [
        "Legs,Note,Temp,sky\n4,x,7,Sunny\n2,y,NA,foggy\n",
        "sunny,7,4\nfoggy,?,2\n",
        "1;sunny;7;4;yes\n2;foggy;?;2;\n".replace("1;", "D1;").replace("\n2;", "\nD2;"),
        "<sunny, 7, 4>\n<foggy, ?, 2>\n",
        "+ <sunny, 7, 4>\n- <foggy, ?, 2>\n",
        "attribute Sky: text\nattribute Temp: number\nattribute Legs: text\ntarget Play\n"
        "<sunny, 7, 4>\n<foggy, ?, 2, no>\n",
    ],
)
def test_a_file_of_instances(text, tmp_path):
    (path := tmp_path / "rows.txt").write_text(text)
    table = load_instances(path, DATA.attributes)
    assert list(table.rows()) == [("sunny", 7, "4"), ("foggy", None, "2")]


def test_instances_with_their_class(tmp_path):
    (path := tmp_path / "rows.csv").write_text("play,Sky\nyes,sunny\n,\n,rainy\n,\n")
    table = load_instances(path, DATA.attributes[:1], target="Play")
    assert list(table.rows()) == [("sunny", "yes"), (None, None), ("Rainy", None)]
    assert table.notes[-1] == "Left out line 5, with only empty cells."
    with pytest.raises(InputError, match='no column "Temp"'):
        load_instances(path, DATA.attributes)


def test_columns_without_names_are_not_matched_by_luck(tmp_path):
    (path := tmp_path / "rows.csv").write_text("2,sunny\n4,sunny\n2,rainy\n")
    with pytest.raises(InputError, match="no header"):
        load_instances(path, DATA.attributes[:1])


def test_an_order_that_only_a_rule_shows_can_not_place_other_values():
    model = parse("IF Size <= medium THEN C = yes")
    with pytest.raises(InputError, match="attribute Size: low < high"):
        to_table([{"Size": "small"}], model.attributes)


def test_an_instance():
    assert parse_instance("⟨SUNNY, ?, 4⟩", DATA.attributes) == ("sunny", None, "4")
    assert parse_instance("foggy, 2.0, 4", DATA.attributes) == ("foggy", 2, "4")
    with pytest.raises(InputError, match="2 values, not 3"):
        parse_instance("<sunny, 2>", DATA.attributes)
    with pytest.raises(InputError, match='Did you mean "sunny"'):
        parse_instance("<suny>", parse("attribute Sky: sunny, rainy").attributes)


@pytest.mark.parametrize("head", ["", "attribute Sky: text\n"])
def test_rules_on_an_open_domain_match_other_spellings(head):
    model = parse(head + "IF Sky = Sunny THEN C = Yes\nIF Sky != SUNNY THEN C = YES\nELSE C = no")
    assert model.fired([{"Sky": "sunny "}, {"Sky": "rainy"}, {"Sky": None}]) == [0, 1, 2]
    assert model._labels == ["Yes", "Yes", "no"]
