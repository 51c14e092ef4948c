"""`--report` writes one page that states the answer, loads nothing, and keeps names as text."""

import csv
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from random import Random

import pytest

import pyconcept as pc
from pyconcept.write.html.bars import Bar, BarChart

HOSTILE = "\"><script>alert(1)</script><img src=x onerror='y'>&amp;"
ELEMENTS = {
    *("html", "head", "meta", "title", "style", "body", "main", "header", "section", "div"),
    *("h1", "h2", "h3", "p", "b", "strong", "small", "span", "pre", "dl", "dt", "dd", "img"),
    *("table", "caption", "thead", "tbody", "tr", "th", "td", "svg", "rect", "line", "text"),
}


class Parsed(HTMLParser):
    """A page's elements and its visible text. It fails on anything that could run or load."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.pieces = [], []
        self.feed(html)
        self.text = " ".join("".join(self.pieces).split())
        assert "url(" not in html.partition("</style>")[0] and "@import" not in html

    def handle_starttag(self, tag, attributes):
        assert tag in ELEMENTS
        for name, value in attributes:
            assert not name.startswith("on") and name != "href"
            assert name != "src" or value.startswith("data:image/svg+xml;base64,")
        self.elements.append((tag, dict(attributes)))
        self.pieces.append("" if tag == "b" else " ")

    def handle_data(self, data):
        self.pieces.append(data if self.lasttag != "style" else "")

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


@pytest.fixture
def page(cli, tmp_path):
    def made(*words):
        run = cli(*words, "--report", tmp_path / "r.html")
        assert run.status == 0, run.err
        assert run.out == cli(*words).out
        return Parsed((tmp_path / "r.html").read_text("utf-8"))

    return made


@pytest.fixture
def hostile(tmp_path):
    """A table whose names, values and classes are all markup."""
    random, path = Random(0), tmp_path / "<b>&.csv"
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([f"A{HOSTILE}", f"N{HOSTILE}", f"Y{HOSTILE}"])
        for k in range(60):
            value = random.choice([f"p{HOSTILE}", "q\x1b[31m"])
            writer.writerow([value, k % 7 + 0.5, HOSTILE if value[0] == "p" else "no"])
    return path


def test_a_list_is_told_in_words_with_its_validation(page, cli, examples):
    words = ["learn", examples / "orders.csv", "--positive", "yes", "--cost", "balanced"]
    found, answer = page(*words, "--folds", 2), cli(*words, "--folds", 2, "--json").json
    assert "and Rating is missing, then Unpaid is yes." in found.text
    for rule in answer["rules"]:
        assert f"{rule['correct']} of {rule['correct'] + rule['wrong']}" in found.text
    assert f"Recall {answer['cross_validation']['recall']:.0%}" in found.text
    for part in ("5.1%", "orders.csv", "--cost balanced", pc.__version__, "Nothing is proved"):
        assert part in found.text
    assert len(found.all("rect")) == len(answer["rules"]) + 1


def test_a_score_has_its_groups_and_any_drift(page, cli, write, examples):
    rules = write("r", "IF 100 < Amount <= 200 AND Payment = cheque THEN Unpaid = yes")
    found = page("score", rules, examples / "orders.csv", "--by", "Payment")
    assert "If Amount is over 100 and at most 200 and Payment is cheque" in found.text
    assert "Results by Payment" in found.text and "invoice 574" in found.text
    assert "No rule matches" in found.text
    assert {"class": "warning"} in found.all("p")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("space enjoysport.concept", "S sunny warm ? strong ? ?"),
        ("space enjoysport.concept --json", "6 hypotheses"),
        ("space enjoysport.concept --where size<=2", "of conditions; where size <= 2."),
        ("space enjoysport.concept --max-conditions 2", "of conditions; max conditions 2."),
        ("space daughter.concept --max-conditions 3 --where size<=2", "; where size <= 2."),
        ("space playtennis.concept", "No member was found"),
        ("space playtennis.concept --terms 3", "If Outlook is Overcast"),
        ("space daughter.concept --max-conditions 3", "Mother(y, x)"),
        ("rule playtennis.concept --top 3", "Proved optimal"),
        ("rule playtennis.concept --beam 2", "not proved"),
        ("rule daughter.concept --max-conditions 2", "then Daughter(x, y)"),
        ("rule orders.csv --target Amount --max-conditions 1 --lowest", "of the total shortfall"),
        ("learn playtennis.concept --method smallest", "Proved smallest"),
        ("learn gym.csv --min-recall 0.9", "a recall of at least 90%"),
        ("learn cars.concept", "Mistakes in training"),
        ("learn ancestor.concept --recursion", "If parent(x, y), then ancestor(x, y)."),
    ],
)
def test_every_kind_of_answer_has_a_report(page, examples, words, said):
    command, name, *options = words.split()
    assert said in page(command, examples / name, *options).text


def test_a_database_s_rules_are_in_words(page, cli, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "t.db")) as db, db:
        db.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, plan TEXT, area TEXT, gone TEXT)")
        rows = [([HOSTILE, "b"][k % 2], "nsw"[k % 3], ["yes", "no"][k % 2]) for k in range(40)]
        db.executemany("INSERT INTO t VALUES (NULL, ?, ?, ?)", rows)
    found = page("learn", path, "--target", "t.gone", "-o", tmp_path / "r")
    assert "A row of t has gone = yes if its plan is" in found.text and "20 of 20" in found.text
    assert "Results by t.area" in page("score", tmp_path / "r", path, "--by", "area").text


@pytest.mark.parametrize(
    "words", ["space", "space --terms 1", "rule", "rule --target 2", "learn --folds 2", "score"]
)
def test_hostile_names_stay_text(page, cli, hostile, tmp_path, words):
    command, *options = words.split()
    options += [] if "--target" in options else ["--positive", HOSTILE]
    if command == "score":
        cli("learn", hostile, *options, "-o", tmp_path / "r")
        found = page("score", tmp_path / "r", hostile, "--by", f"A{HOSTILE}")
    else:
        found = page(command, hostile, *options)
    assert HOSTILE in found.text and "<b>&.csv" in found.text and "\x1b" not in found.text


def test_a_report_replaces_no_input_and_loses_no_answer(cli, write, examples):
    data, rules = examples / "gym.csv", write("rules.html", "ELSE Left = no")
    assert "ends in .html" in cli("learn", data, "--report", "gym.csv").err
    assert cli("score", rules, data, "--report", rules).status == 2
    assert rules.read_text() == "ELSE Left = no"
    run = cli("learn", data, "--report", rules.parent / "absent" / "r.html")
    assert run.status == 2 and "THEN" in run.out and "can't be written" in run.err


def test_python_writes_the_same_page(examples, tmp_path):
    data = pc.load(examples / "gym.csv")
    rules = pc.learn_rules(data)
    options = {"score": rules.score(data, by="Plan"), "title": HOSTILE, "about": {"Who": "me"}}
    page = pc.report(rules, tmp_path / "r.html", **options)
    assert (tmp_path / "r.html").read_text("utf-8") == str(page)
    assert all(part in Parsed(str(page)).text for part in (HOSTILE, "Results by Plan", "Who me"))
    assert page._repr_html_().count("<") == 2  # only the frame's own tags
    assert "not been counted" in str(pc.report(pc.parse("IF Cat(x) THEN Purrs(x)")))
    with pytest.raises(pc.InputError, match="not of these rules"):
        pc.report(pc.parse("IF Months > 3 THEN Left = no"), score=options["score"])
    with pytest.raises(pc.InputError, match="no report on a Scorecard"):
        pc.report(options["score"])


@pytest.mark.parametrize(
    ("bar", "x", "width", "overall"),
    [
        (Bar(0.3, 0.1, (0.2, 0.5)), "0.00%", "60.00%", "20.00%"),
        (Bar(-30, 20), "0.00%", "60.00%", "100.00%"),
        (Bar(-30, -50), "40.00%", "60.00%", "0.00%"),
        (Bar(0, 0), "0.00%", "0.00%", "0.00%"),
    ],
)
def test_a_bar_is_drawn_to_scale(bar, x, width, overall):
    drawn = Parsed(BarChart([bar], str).draw(bar))
    assert [(rect["x"], rect["width"]) for rect in drawn.all("rect")] == [(x, width)]
    assert drawn.all("line")[-1]["x1"] == overall
