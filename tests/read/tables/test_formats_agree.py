"""One random table, saved in each format, gives one model and the same predictions."""

import csv
import gzip
import random

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

NUMBERS = {
    "Dose": [0.125, 1.125, 2.375, 3.5, 4.625],
    "Price": [-20, 980, 1200, 2400.5, 31000],
    "Count": [0, 2, 3, 7, 12],
}
WORDS = {"Sky": ["sun", "light rain", "a, b", "it's", "é"], "Member": ["in", "out"]}
NAMES = [*NUMBERS, *WORDS, "Y"]


def table(seed, size):
    """Rows with gaps, whose class follows a planted policy."""
    chance = random.Random(seed)
    (one, two), sky = chance.sample(range(3), 2), chance.choice(WORDS["Sky"])
    rows = []
    for _ in range(size):
        row = [chance.choice(values) for values in (NUMBERS | WORDS).values()]
        high = [row[k] > values[1 + seed % 2] for k, values in enumerate(NUMBERS.values())]
        good = (high[one] and row[4] == "in") or (row[3] == sky and not high[two])
        row = [None if chance.random() < 0.03 else cell for cell in row]
        rows.append([*row, "yes" if good else "no"])
    return rows


def delimited(separator=",", missing="", number=str, opener=open, encoding="utf-8", **dialect):
    def text(cell):
        return missing if cell is None else cell if isinstance(cell, str) else number(cell)

    def save(path, rows):
        with opener(path, "wt", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter=separator, **dialect)
            writer.writerows([NAMES, *(map(text, row) for row in rows)])

    return save


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def cells(row):
    return ", ".join("?" if c is None else f'"{c}"' if isinstance(c, str) else str(c) for c in row)


def arff(path, rows):
    head = [f"@attribute {name} {'real' if name in NUMBERS else 'string'}" for name in NAMES]
    path.write_text("\n".join(["@relation r", *head, "@data", *map(cells, rows)]), "utf-8")


def concept(path, rows):
    head = [f"attribute {name}: {'number' if name in NUMBERS else 'text'}" for name in NAMES[:-1]]
    path.write_text("\n".join([*head, "target Y", *(f"<{cells(r)}>" for r in rows)]), "utf-8")


def orange(path, rows):
    kinds = ["c" if name in NUMBERS else "d" for name in NAMES]
    delimited("\t", "?")(path, [kinds, [""] * 5 + ["class"], *rows])


def excel(path, rows):
    book = openpyxl.Workbook()
    for row in [NAMES, *rows]:
        book.active.append(row)
    book.save(path)


def pandas(rows):
    return pd.DataFrame(rows, columns=NAMES)


def polars(rows):
    return pl.DataFrame(rows, NAMES, orient="row", infer_schema_length=None)


FILES = {
    "plain.csv": delimited(),
    "quoted.csv": delimited(missing="?", encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "european.csv": delimited(";", number=european),
    "padded.tsv": delimited("\t", number="{:.4f}".format),
    "unicode.txt": delimited("\t", encoding="utf-16"),
    "packed.csv.gz": delimited(opener=gzip.open),
    "weka.arff": arff,
    "orange.tab": orange,
    "book.xlsx": excel,
    "frame.parquet": lambda path, rows: pandas(rows).to_parquet(path),
    "own.concept": concept,
}
FRAMES = {
    "pandas": pandas,
    "nullable": lambda rows: pandas(rows).convert_dtypes(),
    "float32": lambda rows: pandas(rows).astype(dict.fromkeys(NUMBERS, "float32")),
    "polars": polars,
    "arrow": lambda rows: polars(rows).to_arrow(),
    "records": lambda rows: [dict(zip(NAMES, row, strict=True)) for row in rows],
    "dict": lambda rows: pandas(rows).to_dict(),
}


def holds(condition, row):
    """A condition's meaning, from its JSON alone."""
    cell, value = row[NAMES.index(condition["attribute"])], condition["value"]
    if cell is None or value is None:
        return condition["op"] == ("missing" if cell is None else "known")
    order = (cell > value) - (cell < value)
    signs = {"=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}
    return order in signs[condition["op"]]


@pytest.fixture(scope="module", params=range(2))
def case(request):
    """Rows to learn from, new rows, the model, and what it should say of the new rows."""
    rows = table(request.param, 160)
    old, new = rows[:120], rows[120:]
    model = pc.learn_rules(pc.from_frame(FRAMES["records"](old)))
    rules = [*model.to_json()["rules"], {"if": [], "then": model.default}]
    said = [next(r["then"] for r in rules if all(holds(c, row) for c in r["if"])) for row in new]
    assert set(said) == {"yes", "no"}
    return old, new, model, said


@pytest.mark.parametrize("name", FILES)
def test_files(case, name, cli, tmp_path):
    old, new, model, said = case
    train, test, saved = (tmp_path / n for n in (f"old-{name}", f"new-{name}", "rules.concept"))
    FILES[name](train, old)
    FILES[name](test, new)
    printed = cli("learn", train, "-o", saved).out
    assert pc.parse(printed) == pc.load(saved) == model
    assert cli("predict", saved, test, "--json").json["predictions"] == said
    assert model.predict(pc.load(test)) == pc.parse(printed).predict(pandas(new)) == said


@pytest.mark.parametrize("name", FRAMES)
def test_frames(case, name):
    old, new, model, said = case
    assert pc.learn_rules(pc.from_frame(FRAMES[name](old))) == model
    assert model.predict(FRAMES[name](new)) == said


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: pandas(rows).drop(columns="Y"),
        lambda rows: polars(rows).drop("Y"),
        lambda rows: np.array(rows, object)[:, :-1],
        lambda rows: [row[:-1] for row in rows],
    ],
)
def test_scikit_learn(case, make):
    old, new, _, said = case
    fitted = RuleClassifier().fit(make(old), [row[-1] for row in old])
    assert fitted.predict(make(new)).tolist() == fitted.rules_.predict(make(new)) == said


DECLARED = {
    "Shape": ("polygon(triangle, square), round(circle, oval)", "triangle square circle oval"),
    "Size": ("tiny < small < big < huge", "tiny small big huge"),
    "Floor": ("1..6", "1 2 3 4 5 6"),
    "Code": ('"1.1", "1.10", "01", "1", Yes, yes', "1.1 1.10 01 1 Yes yes"),
}


@pytest.mark.parametrize("seed", range(8))
def test_printed_and_saved_rules_predict_as_the_object_does(seed):
    chance = random.Random(seed)
    domains = [values.split() for _, values in DECLARED.values()]
    rows = [[chance.choice(values) for values in domains] for _ in range(150)]
    one, two = seed % 4, (seed + 1 + seed // 4) % 4
    lines = [f"attribute {name}: {domain}" for name, (domain, _) in DECLARED.items()]
    for row in rows[:80]:
        good = row[one] in domains[one][:2] and row[two] in domains[two][1:]
        lines.append(f"{'+' if good else '-'} <{cells(row)}>")
    data = pc.parse("\n".join([*lines, "allow sets" if seed % 2 else ""]))
    rules = pc.learn_rules(data, method=["best", "covering", "smallest"][seed % 3])
    new = [dict(zip(DECLARED, row, strict=True)) for row in rows]
    assert len(set(rules.predict(new))) == 2
    for text in (str(rules), repr(rules)):
        assert pc.parse(text).predict(new) == rules.predict(new)
    assert [rules[0].covers(row) for row in rows] == [k == 0 for k in rules.fired(new)]
