"""Dates as an order of days: from each source and spelling, to rules and on to new rows."""

import datetime
import random

import openpyxl
import pandas as pd
import polars as pl
import pytest

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")

# Every other day, so that one day lies in the gap between the classes.
DAYS = [datetime.date(2014, 2, 1) + datetime.timedelta(2 * k) for k in range(60)]
random.Random(0).shuffle(DAYS)
LATE = ["yes" if day > datetime.date(2014, 4, 1) else "no" for day in DAYS]
RULES = {"IF Opened > 2014-04-01 THEN Late = yes", "IF Opened <= 2014-04-01 THEN Late = no"}


def table(cells, labels=LATE):
    return "Opened;Late\n" + "".join(f"{c};{y}\n" for c, y in zip(cells, labels, strict=False))


def spelled(pattern):
    return table(day.strftime(pattern) for day in DAYS)


def learned(data, **options):
    (rule,) = pc.learn_rules(data, **options)
    return str(rule)


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"),
        *("%d %B %Y", "%b %d, %Y", "%a, %d %b %Y 08:00:00 GMT", "%Y-%m-%dT23:%d:00.5-08:00"),
        *("%Y-%m-%d 00:%d:00Z", "%m/%d/%Y 1:%d PM"),
    ],
)
def test_every_spelling_gives_the_same_days(pattern, write):
    data = pc.load(write("d.csv", spelled(pattern)))
    assert list(data.columns[0]) == list(map(str, DAYS))
    assert "dates in Opened (nominal)" in data.notes[0]
    assert ("times of day dropped" in data.notes[0]) == (":" in pattern)
    assert pc.parse(str(data)) == data


def test_typed_dates(tmp_path, write):
    moments = [datetime.datetime.combine(day, datetime.time(k % 24)) for k, day in enumerate(DAYS)]
    frame = pd.DataFrame({"Opened": moments, "Late": LATE})
    frame.to_parquet(tmp_path / "d.parquet")
    book = openpyxl.Workbook()
    for row in [("Opened", "Late"), *zip(moments, LATE, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    rows = "".join(f"{day:%d/%m/%Y},{late}\n" for day, late in zip(DAYS, LATE, strict=True))
    head = '@relation r\n@attribute Opened date "dd/MM/yyyy"\n@attribute Late {yes,no}\n@data\n'
    zoned = frame.assign(Opened=frame.Opened.dt.tz_localize("Asia/Tokyo"))
    frames = (frame, zoned, pl.DataFrame({"Opened": DAYS, "Late": LATE}))
    files = (tmp_path / "d.parquet", tmp_path / "d.xlsx", write("d.arff", head + rows))
    for data in (*map(pc.from_frame, frames), *map(pc.load, files)):
        assert list(data.columns[0]) == list(map(str, DAYS))
    model = RuleClassifier().fit(frame[["Opened"]], LATE)
    assert str(model.rules_[0]).replace("Class", "Late") in RULES
    new = pd.DataFrame({"Opened": pd.to_datetime(["2014-04-01 23:59", "2014-04-02 00:00"])})
    assert list(model.predict(new)) == ["no", "yes"]


@pytest.mark.parametrize("method", ["best", "covering", "smallest"])
def test_each_method_cuts_at_a_day(method, write):
    assert learned(pc.load(write("d.csv", spelled("%d/%m/%Y"))), method=method) in RULES


def test_cuts_are_days_in_json(cli, write):
    path = write("d.csv", spelled("%Y-%m-%d"))
    (condition,) = cli("learn", path, "--method", "smallest", "--json").json["rules"][0]["if"]
    assert condition == {"attribute": "Opened", "op": ">", "value": "2014-04-01"}
    assert cli("space", path, "--json").json["general"] == [{"Opened": {"min": "2014-04-01"}}]
    assert "Opened at 2014-" in cli("learn", path, "--method", "optimal").out
    assert "2014-02-01 to 2014-05-30" in cli("check", path).out


def test_day_and_month_that_could_be_swapped_get_a_question(cli, write):
    path = write("d.csv", table(["01/04/2014", "02/03/2014", "05/06/2014"], ["yes", "no", "no"]))
    run = cli("check", path, "--header")
    assert run.status == 2
    assert "d.csv:2" in run.err
    assert "2014-04-01 or 2014-01-04" in run.err
    assert "--dates day-first or --dates month-first" in run.err
    assert "2014-03-02 to 2014-06-05" in cli("check", path, "--header", "--dates", "day-first").out
    assert pc.load(path, dates="month-first").columns[0][0] == "2014-01-04"
    assert pc.load(path, nominal="Opened").columns[0][0] == "01/04/2014"
    frame = {"Opened": ["01/04/2014", "02/03/2014"], "Late": ["yes", "no"]}
    assert pc.from_frame(frame, dates="day-first").columns[0][0] == "2014-04-01"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["25/04/2014", "26/04/2014", "04/27/2014"], "does not have the day first"),
        (["25/04/2014", "04/27/2014", "01/02/2014"], "does not have|could be"),
        (["25/04/14", "26/04/14", "27/05/14"], "year-first"),
        (["25-Apr-55", "26-Apr-71", "27-May-99"], "century"),
        (["2014-01-01", "2014-01-02", "2014-01-03", "2014-02-30"], "is not a date"),
    ],
)
def test_doubtful_dates_are_refused(cells, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.from_frame({"Opened": cells, "Late": ["yes", "no", "no", "no"][: len(cells)]})


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "1.2.11", "1.3.12"],
        ["10-20", "20-30", "30-40"],
        ["May", "June", "July"],
        ["2014-01", "2014-02", "2014-03"],
        ["2014-01-01 10:30", "2014-01-01 11:30", "2014-01-01 12:30"],
    ],
)
def test_what_is_not_an_order_of_days_stays_nominal(cells):
    assert pc.from_frame({"X": cells, "Y": ["yes", "no", "no"]}).attributes[0].kind == "nominal"


def test_new_files_are_read_as_the_training_file_was(cli, write, tmp_path):
    saved, new = tmp_path / "rules.concept", write("new.csv", "Opened\n03/04/2014\n04/03/2014\n")
    printed = cli("learn", write("d.csv", spelled("%d/%m/%Y")), "-o", saved).out
    assert "seen Opened (0 missing): 2014-02-01 .. 2014-05-30" in saved.read_text()
    assert printed.startswith("attribute Opened: date with day first\n")
    assert cli("predict", saved, new, "--json").json["predictions"] == ["yes", "no"]
    told = cli("predict", saved, new, "--json", "--dates", "month-first")
    assert told.json["predictions"] == ["no", "yes"]
    rows = [{"Opened": day} for day in ("03/04/2014", "2014-03-04", datetime.date(2015, 1, 1))]
    assert pc.parse(printed).predict(rows) == ["yes", "no", "yes"]
    run = cli("predict", saved, write("us.csv", "Opened\n03/04/2014\n04/25/2014\n"))
    assert (run.status, "--dates month-first" in run.err) == (2, True)
    cli("learn", write("iso.csv", spelled("%Y-%m-%d")), "-o", saved)
    assert "could be 2014-04-03 or 2014-03-04" in cli("predict", saved, new).err


def test_rules_by_hand_need_no_declaration():
    rules = pc.parse("IF 2014-04-01 < Opened <= 2014-05-01 THEN Late = yes\nELSE Late = no")
    days = ["2014-04-01 18:00", "2 April 2014", "2014-05-02", "NaT"]
    assert rules.predict([{"Opened": day} for day in days]) == ["no", "yes", "no", "no"]


def test_what_the_first_release_saved_keeps_its_meaning(write):
    words = pc.parse('attribute Opened: text\nIF Opened = "02/04/2014" THEN Late = yes')
    assert words.predict(pc.load(write("d.csv", spelled("%d/%m/%Y")))).count("yes") == 1
    data = pc.parse("attribute Fruit: date\ntarget Ripe: yes, no\n<date, yes>\n<?, no>")
    assert data.attributes[0].values == ("date",)
    assert pc.parse(str(data)) == data
    rules = pc.parse("attribute Fruit: date\nIF Fruit = date THEN Ripe = yes")
    assert rules.predict([["date"], ["fig"]]) == ["yes", None]
