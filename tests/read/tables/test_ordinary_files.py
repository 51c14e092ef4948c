"""No row, cell or header line is lost or misread in silence, and each guess is named."""

import gzip
import random

import pytest
from locations import TESTS

from pyconcept import learn_rules
from pyconcept.errors import InputError
from pyconcept.read import source
from pyconcept.read.files import from_frame, load, parse

FILES = TESTS / "faults" / "files"
NEW = FILES.parent / "new-data"
TEXT = "Größe,Temp,Play\ngroß,21.5,yes\nklein,8,no\ngroß,-3,no\n"


def as_csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def table(options=None, **columns):
    return parse(as_csv(**columns), source="t.csv", **options or {})


def drawn(values, rows=120, seed=0):
    return random.Random(seed).choices(list(values), k=rows)


SKY, PLAY = drawn("abc", seed=1), drawn(["yes", "no"], seed=2)


@pytest.mark.parametrize(
    ("name", "rows", "names", "target"),
    [
        ("plants.tab", 12, ["light", "soil"], "thrives"),
        ("sizes.tab", 120, ["height", "soil"], "thrives"),
        ("pumps.dat", 4, ["Flow", "Seal"], "State"),
        ("unicode.txt", 3, ["Größe", "Farbe"], "Reif"),
        ("twin.csv", 3, ["Size", "Score.1"], "Kept"),
        ("fence.csv", 4, ["Tag", "N"], "Y"),
        ("apostrophes.csv", 3, ["name", "note"], "ok"),
        ("tickets.csv", 36, [], "Urgent"),
    ],
)
def test_files_from_other_programs(name, rows, names, target, cli):
    data = load(FILES / name)
    assert (data.size, data.names, data.target.name) == (rows, names, target)
    assert cli("learn", FILES / name).status == 0


def test_orange_declares_types_and_roles():
    text = (
        "who\tcode\tkind\tsize\tw\tshade\tnote\n"
        "s\td\tb\\ 1 a\tcontinuous\tc\tdiscrete\td\n"
        "\t\tclass\t\tweight\t\tmeta\n"
        "ann\t1\ta\t1\t1\t~\tx\nbob\t2\tb 1\t2\t1\tdark\tx\ncy\t3\ta\t1\t1\tdark\ty\n"
    )
    for data in (parse(text), parse(text.replace("\t", ","), source="t.csv")):
        assert list(map(str, data.attributes)) == [
            "attribute code: 1, 2, 3",
            "attribute size: number",
            "attribute shade: dark",
        ]
        assert (data.classes, data.row(0)) == (("b 1", "a"), ("1", 1, None))
        assert data.notes == ("Left out who, w, note, as the file says (keep).",)
    assert parse(text, target="note", keep="who").names == ["who", "code", "kind", "size", "shade"]
    assert parse("a\tb\nd\td\n\nx\tyes\n", source="t.tab").size == 1


@pytest.mark.parametrize(
    "head",
    [
        "My plants\n\nsun\tok\nd\td\n\tclass",
        "sun\tok\nd\td\n \n\tclass",
        "sun\tok\t\nd\td\t\n\tclass\t",
        "sun\tok\n\t\n\tclass",
        "sun\tok\ndiscrete\tdiscrete",
    ],
)
def test_orange_declarations_in_untidy_files(head):
    data = parse(f"{head}\nmuch\tyes\nlittle\tno\n", source="t.tab")
    assert (data.names, list(data.labels)) == (["sun"], ["yes", "no"])


def test_letters_that_could_be_declarations_are_rows():
    assert parse("Scale,Class\ndiscrete,a b\ncontinuous,c\n", source="t.csv").size == 2
    assert parse("A,B,Class\nd,c,t\nm,i,c\nd,i,t\n", source="t.csv").size == 3
    assert parse("A\tB\tClass\nd\tc\tt\nd\tt\tc\n", source="t.tab").size == 2


def test_keel_names_its_inputs_and_outputs():
    head = "@relation r\n@attribute C{a,b}\n@attribute X integer[1,5]\n@attribute Z real [0, 1]\n"
    data = parse(head + "@inputs X\n@output C\n@data\na, 1, 0.5\nb, <null>, 1\n")
    assert (data.target.name, data.ignored, list(data.column("X"))) == ("C", ("Z",), [1, None])
    two = head + "@inputs X\n@outputs C, Z\n@data\na, 1, 0\n"
    with pytest.raises(InputError, match="several columns as the class: C, Z"):
        parse(two)
    assert parse(two, target="Z").names == ["X"]
    with pytest.raises(InputError, match=r"(?s):5: .*Q"):
        parse(head + "@inputs Q\n@data\n")


def test_a_percent_sign_starts_a_comment_in_arff():
    data = load(FILES / "comments.arff", target="passed")
    assert list(data.rows()) == [("matt", "a"), ("gloss", "a")]
    text = "@relation r\n@attribute a {'5%',x}%it's\n@attribute c {y}\n@data\n'5%',y%z\n"
    assert list(parse(text)) == [(("5%",), "y")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["t.csv", "t.CSV.GZ", "t.gz"])
def test_marked_and_packed_files_read_as_plain_ones(name, encoding, tmp_path):
    content = ("\ufeff" + TEXT).encode(encoding)
    (tmp_path / name).write_bytes(content if name == "t.csv" else gzip.compress(content))
    assert load(tmp_path / name) == parse(TEXT)


def test_a_packed_file_must_be_whole_and_within_the_limit(tmp_path, monkeypatch):
    path, packed = tmp_path / "t.csv.gz", gzip.compress(TEXT.encode() * 100)
    for damaged in (packed[:-20], packed[:12] + bytes(20) + packed[32:], TEXT.encode()):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="can't be read"):
            load(path)
    path.write_bytes(packed)
    monkeypatch.setattr(source, "MOST_BYTES", 2 * len(packed))
    with pytest.raises(InputError, match="more than 1 GiB"):
        load(path)


def test_repeated_names_are_numbered():
    data = parse("X,X.1,X,X,Class\na,b,c,d,yes\n")
    assert data.names == ["X", "X.1", "X.1_", "X.2"]
    assert "Numbered the names that repeat: X.1_, X.2." in data.notes


def test_only_a_bare_fence_is_passed_over():
    assert load(FILES / "fence.csv").row(1) == ("```x", 2)
    data = parse('```csv\nTag,Play\n"a\n```\nb",yes\nc,no\n```\n', source="t.csv")
    assert list(data.column("Tag")) == ["a\n```\nb", "c"]


def test_a_comment_between_rows_is_named():
    assert "Left out the comment on line 5." in parse(TEXT + "# 5,no\n", source="t.csv").notes


def test_apostrophes_are_no_quotes():
    rows = [("'t Hart", "x"), ("b", "y"), ("'s-Gravenhage", "boys'")]
    assert list(load(FILES / "apostrophes.csv").rows()) == rows
    assert parse("name,note,ok\nb,y,no\n'80s,boys',yes\n").row(1) == ("'80s", "boys'")
    assert parse("name,note,ok\nb,y,no\n'a,b',c,yes\n").row(1) == ("a,b", "c")


def test_a_first_row_like_the_few_others_is_asked_about():
    with pytest.raises(InputError, match="the header or an example"):
        load(FILES / "tiny.csv")
    assert load(FILES / "tiny.csv", header=False).size == 4
    assert parse("Hue,Size,Pet\n" + (FILES / "tiny.csv").read_text()).size == 4


def test_merged_spellings_are_named_and_can_stay_apart(cli, tmp_path):
    path, rules = FILES / "mpa.csv", tmp_path / "rules"
    assert "one value for mPa and MPa in Unit (--keep keeps them apart)" in cli("check", path).err
    assert "one value" not in cli("learn", path, "--keep", "Unit", "-o", rules).err
    assert cli("score", rules, path, "--json").json["accuracy"] == 1
    apart = load(path, keep="Unit")
    assert parse(str(apart)) == apart
    assert "Yes and yes in Y" in from_frame({"X": [*"aab"], "Y": ["Yes", "yes", "no"]}).notes[0]


def test_columns_read_as_numbers_are_named(cli):
    assert "numbers in Wheel (--nominal)" in cli("space", FILES / "bikes.csv").err
    assert "numbers" not in cli("space", FILES / "bikes.csv", "--nominal", "Wheel").err
    data = table(Pay=[*range(500, 610), *["secret"] * 10], Play=PLAY)
    assert data.names == ["Pay"]
    assert "Pay is nominal, because of secret" in data.notes[0]


SHUFFLED = random.Random(0).sample(range(10**6), 120)
IDENTIFIERS = {
    "Record": range(1, 121),
    "Invoice": range(50_001, 50_121),
    "CustomerID": SHUFFLED,
    "patient_id": [*SHUFFLED[:115], *SHUFFLED[:5]],
    "Code": [f"{k:x}-z" for k in SHUFFLED],
    "Remark": [f"seen by {k} today" if k % 2 else "" for k in SHUFFLED],
    "Note": [f"call {k} back" if k % 4 else "none" for k in SHUFFLED],
}


@pytest.mark.parametrize("name", IDENTIFIERS)
@pytest.mark.parametrize("position", range(3))
def test_identifiers_are_left_out_wherever_they_stand(name, position):
    pairs = [("Sky", SKY), ("Play", PLAY)]
    pairs.insert(position, (name, list(IDENTIFIERS[name])))
    for data in (table({"target": "Play"}, **dict(pairs)), from_frame(dict(pairs), target="Play")):
        assert (data.names, data.ignored) == (["Sky"], (name,))
        assert f"left out {name} (" in data.notes[0]
    kept = table({"target": "Play", "keep": name}, **dict(pairs))
    assert name in kept.names
    assert parse(str(kept)) == kept


@pytest.mark.parametrize(
    "cells",
    [
        drawn(f"town {k}" for k in range(100)),
        SHUFFLED,
        range(1900, 2020),
        [f"locker {k}" if label == "yes" else "" for k, label in enumerate(PLAY)],
        ["refund" if label == "yes" and k < 50 else f"t{k}x" for k, label in enumerate(PLAY)],
    ],
)
def test_a_column_with_many_values_stays_if_it_can_tell_something(cells):
    assert table(Sky=SKY, X=cells, Play=PLAY).names == ["Sky", "X"]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("name", "target"), [("loans.csv", "Share"), ("few.csv", "Answer")])
def test_a_measurement_or_a_label_that_never_repeats_is_no_class(name, target, named):
    with pytest.raises(InputError, match=rf"(?s){target}, .*target=.*nominal=\"{target}"):
        learn_rules(load(FILES / name, target=target if named else None))
    assert load(FILES / name, nominal=target).target.name == target


@pytest.mark.parametrize(
    "cells",
    [drawn(range(18, 80), 3000), drawn([k / 10 for k in range(15)]), [f"${k}" for k in SHUFFLED]],
)
def test_measurements_of_other_kinds(cells):
    with pytest.raises(InputError, match="is a measurement"):
        learn_rules(from_frame({"Sky": ["a"] * len(cells), "y": cells}, target="y"))


def test_the_name_class_excuses_only_codes_that_the_file_calls_so():
    with pytest.raises(InputError, match="is a measurement"):
        learn_rules(parse("".join(f"a,{k % 40}\n" for k in range(400)), source="t.csv"))
    with pytest.raises(InputError, match="is a measurement"):
        learn_rules(table(Sky=SKY, Class=[*range(0, 400, 10)] * 3))


def test_codes_are_classes_and_a_printed_dataset_opens():
    assert len(table(Sky=SKY, Code=[*range(30)] * 4).classes) == 30
    assert len(table(Sky=SKY, Label=[*range(40)] * 3).classes) == 40
    data = load(FILES / "loans.csv", nominal="Share")
    assert parse(str(data)) == data


def predictions(cli, rules, rows):
    return cli("predict", rules, rows, "--json").json["predictions"]


@pytest.mark.parametrize("name", ["sky", "city"])
def test_a_file_of_one_column_gets_an_answer_for_each_line(name, cli):
    expected = {"sky": ["yes", "no", "no", "yes"], "city": ["yes", "no", "yes", "no"]}[name]
    assert predictions(cli, NEW / f"{name}.concept", NEW / f"{name}.csv") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Sky\n\nsunny\n""\n\n', "no yes no"),
        ("Sky,Wind\nsunny,a\n,\n\nsunny,b\n,\n", "yes no yes"),
        ("Sky\n1,5\nsunny\n", "no yes"),
        ("Sky\nWind Sky\na sunny\nb rainy\n", "yes no"),
    ],
)
def test_empty_rows_keep_their_place(text, expected, cli, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    assert predictions(cli, NEW / "sky.concept", tmp_path / "t.csv") == expected.split()


def test_an_empty_row_of_a_sheet_keeps_its_place(cli, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["Sky"], ["sunny"], [], ["sunny"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert predictions(cli, NEW / "sky.concept", tmp_path / "t.xlsx") == ["yes", "no", "yes"]


def test_parquet_reads_as_its_frame_does(cli, tmp_path):
    import pandas as pd

    columns = {
        "Sky": ["sunny", None, "rainy", "sunny"],
        "Dose": pd.array([1.125, 2.25, None, 0.1], dtype="float32"),
        "Size": pd.Categorical(["big", "small", "big", None], ["small", "big"], ordered=True),
        "Code": pd.Categorical(["5", "7", "9", "5"]),
        "Day": pd.to_datetime(["2020-01-02", "2020-01-03", None, "2020-01-02"]),
        "Good": [True, False, False, True],
    }
    frame, path = pd.DataFrame(columns).set_axis([4, 9, 2, 7]), tmp_path / "t.parquet"
    frame.to_parquet(path)
    assert load(path) == from_frame(frame)
    assert predictions(cli, NEW / "sky.concept", path) == ["yes", "no", "no", "yes"]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="Parquet file can't be read"):
        load(path)
