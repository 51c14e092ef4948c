"""Tables as people save them give the clean result, or a message that names the cause."""

import io
import subprocess
import sys

import pytest

from pyconcept.core.text import plain
from pyconcept.errors import InputError
from pyconcept.read.files import load, parse

CLEAN = """Sky,Temp,Wind,Play
sunny,21.5,weak,yes
rainy,8,strong,no
sunny,-3.25,strong,no
rainy,8,weak,yes
"""


def csv(text, **options):
    return parse(text, source="t.csv", **options)


def column(cells, **options):
    """The values of the middle column of a table, or its error."""
    lines = (f"a\t{cell}\t{'yes' if k % 2 else 'no'}" for k, cell in enumerate(cells))
    return list(csv("S\tX\tC\n" + "\n".join(lines), **options).column("X"))


def joined(separator, cell="{}", line="{}", end="\n"):
    def save(table):
        return "".join(line.format(separator.join(map(cell.format, row))) + end for row in table)

    return save


commas = joined(",")


def markdown(table):
    return joined(" | ", line="| {} |")([table[0], ["---"] * len(table[0]), *table[1:]])


def numbered(table, name, prefix="", start=1):
    return [[name, *table[0]], *([f"{prefix}{k}", *row] for k, row in enumerate(table[1:], start))]


def arff(table):
    names, *body = table
    columns = zip(names, zip(*body, strict=True), strict=True)
    kinds = {n: "{" + ",".join(dict.fromkeys(cells)) + "}" for n, cells in columns}
    kinds |= {name: "REAL" for name, cell in zip(names, body[0], strict=True) if cell[0].isdigit()}
    head = "".join(f"@ATTRIBUTE '{name}'\t{kind}\n" for name, kind in kinds.items())
    return f"% it's a comment\n@relation t\n{head}\n@DATA\n" + joined(", ", "'{}'")(body)


WAYS = {
    "semicolons": joined(";"),
    "tabs": joined("\t"),
    "bars": joined("|"),
    "spaces": joined("   ", line=" {} "),
    "aligned with tabs": lambda t: (
        joined("\t")(t[:2]) + joined("\t\t")(t[2:4]) + joined("\t")(t[4:])
    ),
    "sep line": lambda t: "sep=:\n" + joined(":")(t),
    "crlf": joined(",", end="\r\n"),
    "cr": joined(",", end="\r"),
    "bom": lambda t: "\ufeff" + commas(t),
    "double quotes": joined(" , ", '"{}"'),
    "single quotes": joined(",", "'{}'"),
    "curly quotes": joined(",", "“{}”"),
    "stray spaces": joined(",", " {}\u00a0"),
    "empty rows": lambda t: "\n" + joined(",", end="\n,,\n\n")(t),
    "trailing separator": joined(";", line="{};"),
    "empty first column": joined(",", line=",{}"),
    "title": lambda t: "My data, 2024\n\n" + joined(";")(t),
    "padded title": lambda t: "Results" + "," * (len(t[0]) - 1) + "\n" + commas(t),
    "comment": lambda t: "# saved by hand\n" + commas(t),
    "comment with commas": lambda t: commas([["# a", *"bcdefgh"][: len(t[0])], *t]),
    "row numbers": lambda t: commas(numbered(t, "Example")),
    "day numbers": lambda t: commas(numbered(t, "Day", "D")),
    "pandas index": lambda t: commas(numbered(t, "", start=0)),
    "R row names": lambda t: joined(" ", '"{}"')([t[0], *numbered(t, "")[1:]]),
    "decimal commas": lambda t: joined(";")(t).replace(".", ","),
    "decimal commas and spaces": lambda t: joined(" ")(t).replace(".", ","),
    "quoted decimal commas": lambda t: joined(",", '"{}"')(t).replace(".", ","),
    "repeated header": lambda t: commas(t[:3]) + "\ufeff" + commas([t[0], *t[3:]]),
    "markdown": markdown,
    "markdown in a page": lambda t: f"# Data\n\nSee below.\n\n```\n{markdown(t)}```\n\nThe end.\n",
    "markdown in bold": lambda t: markdown([[f"**{name}**" for name in t[0]], *t[1:]]),
    "arff": arff,
}


def content(data):
    return data.names, data.target.name, data.positive, list(data)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [None, "enjoysport", "badminton", "playtennis", "rectangles"])
def test_a_table_saved_in_another_way_reads_the_same(way, name, examples, tmp_path):
    clean = load(examples / f"{name}.concept") if name else csv(CLEAN)
    body = [[*map(plain, values), label] for values, label in clean]
    path = tmp_path / "table.txt"
    path.write_bytes(WAYS[way]([[*clean.names, clean.target.name], *body]).encode())
    assert content(load(path)) == content(clean)


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("rainy,cold,no\nsunny,warm,yes\nsunny,hot,yes", False),
        ("Sky,Temp,Play\nsunny,warm,yes", True),
        ("5.1,3.5,cat\n4.9,3,dog\n6,2,dog\n7,1,dog", False),
        ("x1,x2,y\n1,0,1\n0,0,0", True),
        ("1,0,1\n0,0,0\n1,1,0", False),
        ("0,1,2\n7,5,1\n8,5,0\n8,6,1", True),
        ("2019,2020,Kind\n1,2,a\n4,3,b\n2,2,a\n5,1,b", True),
        ("a,x,cat\na,x,cat\nb,y,dog", False),
        ("A,B,C\n+,-,+\n-,-,-".replace(",", " | "), True),
        ("?,x,cat\na,y,dog\nb,y,dog", False),
        ("bruises,odor,class\nbruises,none,e\nno,foul,p\nno,none,e\nbruises,foul,p", True),
    ],
)
def test_the_header_is_guessed(text, header):
    assert len(csv(text)) == text.count("\n") + (not header)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a;b,yes\nc;d,no", ("a;b",)),
        ("1,5;0\n2,5;1\n3,5;1", (1.5,)),
        ("Ann Lee,very tall,yes\nBob Day,not tall,no", ("Ann Lee", "very tall")),
        (
            "Air Temp  Wind  Play\nvery hot  a bit weak  yes\ncold   strong  no",
            ("very hot", "a bit weak"),
        ),
        ("Sky | Play\n-- | --\n-- | -\na | +", ("--",)),
    ],
)
def test_the_separator_is_guessed(text, first):
    assert csv(text).row(0) == first


def test_guesses_are_one_line_and_each_has_an_option():
    text = "Survey\nid,Sky,Wind,Play\n1,a,x,No\n2,b,x,Yes\n3,b,y,\n4,a,y,?\n"
    assert csv(text).notes == (
        "Guessed: title on line 1 (skip); header on line 2 (header=False); "
        "target Play (the last column; target); positive class Yes (positive); "
        "left out id (it counts the rows; keep).",
        "Left out 2 rows with no class (lines 5, 6).",
    )
    data = csv(text, skip=1, header=True, target="sky", positive="b", nominal="id")
    assert (data.names, data.positive, data.notes) == (["id", "Wind", "Play"], "b", ())
    assert len(csv(text, skip=1, header=False, target=3, nominal=1)) == 5


def test_lists_of_columns():
    assert csv(CLEAN, ignore="Sky, wind").names == ["Temp"]
    assert csv(CLEAN, ignore=["Sky", 3]).names == ["Temp"]
    assert csv(CLEAN, ignore="Play").target.name == "Wind"
    assert csv(CLEAN, nominal="all").attributes[1].values == ("21.5", "8", "-3.25")
    assert csv('"a,b",c,d\nx,y,yes\nz,y,no', ignore="a,b").names == ["c"]


def test_columns_without_a_header_go_by_number():
    text = CLEAN.partition("\n")[2]
    assert (csv(text).names, csv(text).target.name) == (["A1", "A2", "A3"], "Class")
    assert csv("Title,,,\n" + text) == csv(text)
    assert csv(text, target=1).names == csv(text, target="A1").names == ["A2", "A3", "A4"]
    assert csv(text, target="4") == csv(text, target="Class") == csv(text)


@pytest.mark.parametrize(
    ("name", "cells", "left_out"),
    [
        ("X", "1 2 3", True),
        ("X", "D3 D1 D2", True),
        ("ID", "17 4 90", True),
        ("X", "2 1 3", False),
        ("Year", "2001 2002 2003", False),
        ("ID", "1 2 2", False),
        ("X", "0 1", False),
    ],
)
def test_a_first_column_that_counts_the_rows(name, cells, left_out):
    data = csv(f"{name},S,C\n" + "".join(f"{cell},a,yes\n" for cell in cells.split()))
    assert data.ignored == ((name,) if left_out else ())


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ("No YES yes", "YES"),
        ("n y", "y"),
        ("FALSE TRUE", "TRUE"),
        ("- +", "+"),
        ("-1 1", "1"),
        ("0.0 1.0", "1.0"),
        ("N P", "P"),
        ("maybe no yes", "yes"),
        ("No No", "Yes"),
        ("e p", None),
        ("1 2", None),
        ("0 1 2", None),
        ("a c g t", None),
    ],
)
def test_the_obvious_positive_class(labels, positive):
    text = "S,Class\n" + "".join(f"a,{label}\n" for label in labels.split())
    assert csv(text).positive == positive


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["00202", "1e3", "+.5", "−2"], [202, 1000, 0.5, -2]),
        (["1", "2", "3", "NA", "n/a", "NaN", "?", ""], [1, 2, 3, *[None] * 5]),
        (["None", "NA", "no", "01", "?", ""], ["None", "NA", "no", "01", None, None]),
        (["01", "1", "2"], ["01", "1", "2"]),
        (["2", "3", "4", "5more", "5more"], ["2", "3", "4", "5more", "5more"]),
        (["Café", "CAFE\u0301 ", "AA", "Aa", "NO", "no"], ["Café", "Café", "AA", "Aa", "NO", "NO"]),
        (["1,5", "1.200", "3"], [1.5, 1200, 3]),
        (["1,200", "2,500,000", "3.5"], [1200, 2500000, 3.5]),
        (["1 200,5", "1'000", "(3)"], [1200.5, 1000, -3]),
        (["1.200", "2.500", "3.125"], [1.2, 2.5, 3.125]),
        (["$1,200.50", "$3", "-$4", "0"], [1200.5, 3, -4, 0]),
        (["9007199254740993", "1", "2"], [9007199254740993, 1, 2]),
    ],
)
def test_cells(cells, values):
    assert column(cells) == values


def test_an_ambiguous_decimal_mark_is_asked_for():
    cells = ["1,200", "3,400", "5"]
    with pytest.raises(InputError, match=r'2:3: "1,200" in X could be 1200 or 1\.2'):
        column(cells)
    assert column(cells, decimal=".") == [1200, 3400, 5]
    assert column(cells, decimal=",") == [1.2, 3.4, 5]
    text = "X;Y;C\n980;{};yes\n1.200;7;no\n4.500;8;no"
    assert list(csv(text.format("0,5")).column("X")) == [980, 1200, 4500]
    with pytest.raises(InputError, match="decimal="):
        csv(text.format("6"))


def test_stray_words_in_numbers():
    numbers = [str(k) for k in range(300)]
    with pytest.raises(InputError, match=r't\.csv:302:3: "oops" is not a number'):
        column([*numbers, "oops", "oops", "x"])
    assert column([*numbers, *["oops"] * 4])[0] == "0"
    assert column(["1", "2", "3", "oops"], nominal="X")[-1] == "oops"


@pytest.mark.parametrize("mark", ".,")
def test_long_columns_of_numbers_read_as_short_ones_do(mark):
    values = [None if k % 1000 == 7 else (k * 7919 % 30011) / 4 - 5 for k in range(40_000)]
    cells = ["NA" if value is None else str(value).replace(".", mark) for value in values]
    found = column(cells)
    assert found == values
    assert {type(value) for value in found if value is not None and value % 1 == 0} == {int}
    for word in ("inf", "1_0", "x"):
        with pytest.raises(InputError, match=f':40002:3: "{word}" is not a number'):
            column([*cells, word])


@pytest.mark.parametrize("odd", [".5", "-.5", "+2", "3.", "1e-05", " 4 ", "", "NULL", "-0", "true"])
def test_long_columns_take_every_spelling_of_a_number(odd):
    cells = [repr(k / 7) for k in range(15_000)]
    if odd == "true":
        with pytest.raises(InputError, match='"true" is not a number'):
            column([*cells, odd])
    else:
        assert column([*cells, odd]) == [*map(float, cells), column([*cells[:9], odd])[-1]]


def test_many_columns():
    lines = [[f"c{k}" for k in range(5000)], ["a"] * 4999 + ["yes"], ["b"] * 4999 + ["no"]]
    data = csv(commas(lines), nominal="all")
    assert len(data.attributes) == 4999
    assert data.row(1) == ("b",) * 4999


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "file is empty"),
        ("Sky,Play\n", "no rows"),
        ("A,B,Play\nA,B,yes\nB,A,no", "could be the header or an example"),
        ("Sky\nsunny\nrainy", "only one column"),
        (CLEAN + "sunny,1,weak\n", r":6: this row has 3 cells, not 4"),
        (CLEAN + "sunny,1,5,weak,no\n", r":6: this row has 5 cells, not 4"),
        (CLEAN + 'sunny,1,weak,"no\nrainy,2,weak,yes\n', r":6: a quote on this line is not closed"),
        (CLEAN.replace("Wind,", ""), r":1: the header has 3 names, but the rows have 4 cells"),
        (CLEAN.replace("Wind,", "Wind,Rain,"), r":1: the header has 5 names"),
        (CLEAN.replace("Play\n", "Play\n,,Speed,Tennis\n"), r":2: .* rest of the header"),
        ("Weather,Weather2,Air,Goal\n" + CLEAN, r":2: .* rest of the header"),
        (CLEAN.replace(",", ";", 3), r":1: .* another separator"),
        (CLEAN + "sunny,1,weak,Y\n", "classes that seem to be one: yes, Y"),
        ("Play,A,B,Wind\nno,a,x,weak\nyes,b,x,strong\nno,a,y,weak", '"Play", or target='),
        ("A,Play,Note\na,no,ok\nb,yes,ok\nb,yes,ok", "Note, is always ok"),
        ("A,Play,Note\na,no,\nb,yes,odd\nb,yes,", "Note, is mostly empty"),
        ("Kind,X\n" + "".join(f"a,{k}.5\n" for k in range(9)), "9 different values in 9 rows"),
        ("X,C\n$1,yes\n2%,no\n$3,no", "mixes units"),
        ("a,b\n\0,c", "binary"),
        ("|a|b|\n|-|-|\n|x|no|\n\nText\n\n|c|d|\n|-|-|\n|y|no|", "second table"),
        ("a | b | c\n- | - | -\n+ | - | +", "line under the header, or an example"),
        ("|a|b|\n|-|-|\n|x|no|\nText\n|y|no|\n", r":5: this row stands apart"),
        ("@relation r\n@attribute a {x}\n@attribute c {y}\n@data\nz,y", '"z" is not a value of a'),
        ("@relation r\n@attribute a real\n@attribute c {y}\n@data\n{0 1}", "sparse"),
        ("@relation r\n@attribute a relational\n", "not read"),
    ],
)
def test_bad_tables(text, message):
    with pytest.raises(InputError, match=message) as caught:
        csv(text).check_has_classes()
    assert caught.value.mend
    assert caught.value.place.source == "t.csv"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Ply"}, 'Did you mean "Play"'),
        ({"target": 9}, "no column 9"),
        ({"target": "Play", "ignore": "Play"}, "also ignored"),
        ({"positive": "yess"}, 'Did you mean "yes"'),
        ({"separator": "ab"}, "can't separate"),
        ({"sheet": 1}, r"applies to \.xlsx"),
        ({"skip": -1}, "whole number"),
        ({"header": "yes"}, "True or False"),
        ({"world": "open"}, "and world apply"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        csv(CLEAN, **options)


def test_encodings_are_named_and_never_guessed(tmp_path):
    text, path = CLEAN.replace("rainy", "bewölkt"), tmp_path / "t.csv"
    for encoding, line in (("cp1252", 3), ("utf-16-le", 3)):
        path.write_text(text, encoding=encoding)
        with pytest.raises(InputError, match=rf"(?s):{line}: .*not UTF-8.*encoding="):
            load(path)
        assert load(path, encoding=encoding) == csv(text)
    with pytest.raises(InputError, match="not a text encoding"):
        load(path, encoding="zip")
    with pytest.raises(InputError, match="can't be read"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", ["enjoysport", "badminton", "playtennis", "shapes"])
def test_standard_input(name, examples, monkeypatch):
    path = examples / f"{name}.concept"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert load("-") == load(path)


def test_a_table_whose_cells_look_like_keywords_is_a_table():
    assert len(parse("target group, Play\nonly child, yes\nmax rules, no\n<5, no")) == 3


def test_excel(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["My title"])
    for k, row in enumerate(line.split(",") for line in CLEAN.splitlines()):
        book.active.append([None, row[0], float(row[1]) if k else row[1], *row[2:]])
    other = book.create_sheet("Other")
    for row in (["Size", "Good"], ["big", True], ["small", False]):
        other.append(row)
    book.create_sheet("Cover", 0).append(["Read me"])
    book.save(path)
    assert load(path) == csv(CLEAN)
    assert "sheet Sheet (sheet; there are Cover, Sheet, Other)" in load(path).notes[0]
    assert load(path, sheet="other").positive == load(path, sheet=3).positive == "TRUE"
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="workbook can't be read"):
        load(path)


def test_small_files_load_without_heavy_libraries(examples, tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    script = (
        "import sys; from pyconcept.read.files import load; load(sys.argv[1]);"
        "assert 'lark' not in sys.modules; load(sys.argv[2]); assert 'numpy' not in sys.modules"
    )
    files = [tmp_path / "t.csv", examples / "shapes.concept"]
    subprocess.run([sys.executable, "-c", script, *files], check=True)


@pytest.mark.parametrize("header", ["0,1,2,target", "0,1,2,y", "1,2,3,class"])
def test_numbered_names_before_a_named_class_are_a_header(header):
    data = parse(f"{header}\n" + "0,1,2,cat\n1,2,3,dog\n1,1,0,cat\n" * 4)
    assert (data.size, data.classes) == (12, ("cat", "dog"))
