"""A corrected line keeps the user's values, and a suggestion keeps the meaning of the text."""

import re
from itertools import product

import pytest
from guesses import EXAMPLE, FAMILY, PLAY, ROWS, SKY, WIND

import pyconcept as pc
from pyconcept.errors import Faults
from pyconcept.read.dsl.corrections.correction import CorrectableError

VALUES = [
    *("1.4", "-3", "-0.5", ".5", "1e-3", "7", "2024-12-23", "23.12.2024", "1/2", "18:30"),
    *("07:15:59", "v1.2", "a.b", "ex-smoker", "case", "top", "A-", '"a, b"', '"this is: it"'),
]
TEXTS = "attribute X: text\nattribute Y: text\n" + PLAY + "+ <a, b>\n"
ROW_FORMS = [
    *("{}, {}, yes", "+ {}, {}", "{}, {} -> yes", "{}, {}: yes", "1. {}, {}, yes", "({}, {}, yes)"),
    *("2) <{}, {}, yes>", "example 3: {}, {}, yes", "yes: <{}, {}>", "+ <{}, {}", "pos({}, {})."),
    *("X={}, Y={}, Play=yes", "positive: {}, {}", "+ <{}, {}, yes>", "{}; {}; yes", "{},{},yes"),
]
RULE_FORMS = [
    *("IF X is {} AND Y is {} THEN yes", "X = {} AND Y = {} -> yes", "IF X = {}, Y = {} THEN yes"),
    *("IF X = {} AND Y = {}: yes", "1. IF X = {} AND Y = {} THEN Play = yes"),
    *("IF X = {} OR Y = {} THEN Play = yes", "IF X IN ({}, {}) THEN yes", "IF X = {} AND Y = {}"),
]
FLU = "attribute Temp: {}\ntarget Illness: healthy, cold, flu\n<37, cold>\n"
TABLE = SKY + WIND + PLAY + ROWS


def errors_of(text):
    try:
        pc.parse(text, source="a.concept")
    except pc.InputError as error:
        return list(error.args) if isinstance(error, Faults) else [error]
    return []


def suggested(text):
    """Return the lines that the errors of a text say to write."""
    corrections = [e.correction for e in errors_of(text) if isinstance(e, CorrectableError)]
    return [line for correction in corrections for line in correction.edits.values()]


@pytest.fixture
def check(cli, tmp_path):
    def run(text):
        (path := tmp_path / "a.concept").write_text(text, encoding="utf-8")
        result = cli("check", path)
        return result.err + result.out

    return run


@pytest.mark.parametrize("form", ROW_FORMS + RULE_FORMS)
def test_a_corrected_line_has_every_value_that_was_written(form):
    for value, is_first in product(VALUES, (True, False)):
        line = form.format(*((value, "2.5") if is_first else ("2.5", value)))
        if lines := suggested(TEXTS + line):
            for kept in (value, "2.5"):
                whole = rf"(?<![\w.:/-]){re.escape(kept)}(?![\w.:/-])"
                assert re.search(whole, "\n".join(lines)), (line, lines)


@pytest.mark.parametrize("value", VALUES)
def test_a_row_without_brackets_only_gets_its_brackets(value):
    assert suggested(f"{TEXTS}{value}, 0.2, yes") == [f"<{value}, 0.2, yes>"]


def test_no_sentence_of_a_hint_is_repeated():
    (error,) = errors_of(TEXTS + "1. a, b, yes")
    assert str(error).count("Write an example as") == 1


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("1.4, 0.2, setosa", ["<1.4, 0.2, setosa>"]),
        ("-1.4, 18:30, setosa", ["<-1.4, 18:30, setosa>"]),
        (
            "attribute x1: number\nattribute x2: number\n" + PLAY + "x1 = 3, x2 = 4, Play = no",
            ["<3, 4, no>"],
        ),
        (SKY + "target Out: 1, 0\n<rainy, 1>\n0: <sunny>", ["<sunny, 0>"]),
        (
            "attribute Road: no entry, open\n" + WIND + PLAY + "no entry, weak, yes",
            ["<no entry, weak, yes>"],
        ),
        (FLU.format("number") + "flu(39.4)", ["<39.4, flu>"]),
        (FLU.format("number") + "IF Temp > 38 THEN -", []),
        (FLU.format("35.0..42.0") + "<36.6, cold>\n<39.4, flu>", ["attribute Temp: number"]),
        ("attribute X:\n  -1\n  - A-\n" + PLAY + "+ <-1>", ["attribute X: -1, A-", "", ""]),
        ("attribute X = .5, .7\n" + PLAY + "+ <.5>", ["attribute X: .5, .7"]),
        ("attribute X = in stock, sold\n" + PLAY + "+ <sold>", ["attribute X: in stock, sold"]),
        (TEXTS + "IF X IN (100,200) THEN Play = yes", ["IF X IN {100,200} THEN Play = yes"]),
        (TABLE + "IF NOT (Sky = sunny AND Wind = weak) THEN Play = yes", []),
        (TABLE + "IF NOT (Sky = sunny OR Wind = weak) THEN Play = yes", []),
        (TEXTS + "IF X not between 1 and 5 THEN Play = yes", []),
        (TEXTS + "IF X > 1,5 THEN Play = yes", ["IF X > 1.5 THEN Play = yes"]),
        (
            FAMILY + "Old(X) :- Age(X, A), \\+ A < 60.\nAge(ann, 70).",
            ["background IF Age(X, A) AND A >= 60 THEN Old(X)"],
        ),
        (TABLE + "IF Sky != sunny OR rainy THEN Play = yes", []),
        ("attribute A: 0, 1\ntarget Out: 0, 1\nhypothesis <1>", ["IF A = 1 THEN Out = 1"]),
        ("attribute A: 0, 1\ntarget Out: false, true\nIF A THEN -", ["IF A = 1 THEN Out = false"]),
        ("/* one,\n * Male(tom)\n   two */\n" + TABLE, ["# one,", "# Male(tom)", "# two"]),
        (FAMILY + EXAMPLE + "Size: .5, .7", ["Size(.5). Size(.7)."]),
        (FAMILY + EXAMPLE + "relation Parent: x, y", ["relation Parent(x, y)"]),
        (FAMILY + "+ Kids(ann, 2)\n<bob, 0>", []),
        (FAMILY + "IF EXISTS y Parent(x,y) THEN Old(x)", ["IF Parent(x,y) THEN Old(x)"]),
        (FAMILY + "IF EXISTS y: Parent(x,y) THEN Old(x)", ["IF Parent(x,y) THEN Old(x)"]),
        (
            FAMILY + "IF Parent(z,x) AND NOT EXISTS y Parent(x,y) THEN Young(x)",
            ["IF Parent(z,x) AND NOT Parent(x,_) THEN Young(x)"],
        ),
    ],
)
def test_a_suggestion_means_what_was_written(text, lines):
    assert errors_of(text)
    assert suggested(text) == lines


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FLU.format("35..42") + "+ <39.4, flu>", "both a sign and a class"),
        (FLU.format("35..42") + "+ <39.4, flu>", "   <39.4, flu>"),
        (FLU.format("number") + "+ <39>", "+ stands for healthy, the first of the 3 classes"),
        (FLU.format("36..42") + "<34, cold>", "attribute Temp: 34..42"),
        (FLU.format("36..42") + "<34.5, cold>", "attribute Temp: number"),
        (SKY + "target Out: 0, 1\n<sunny, 0>\n<rainy, 1>", "target Out: 1, 0"),
        (SKY + "target Out: false, true\n<sunny, false>\n<rainy, true>", "target Out: true, false"),
        ("attribute T: time\n" + PLAY + "+ <18:30>\n- <7:15>", 'an order: "7:15" < "18:30"'),
        (FAMILY + EXAMPLE + "- Grandparnt(ann, bob)", 'Did you mean "Grandparent"?'),
        (
            "target Grandparent\n" + FAMILY + EXAMPLE + "- Grandparnt(ann, bob)",
            'mean "Grandparent"?',
        ),
        (FAMILY + "IF FORALL y Parent(x, y) THEN Old(x)", "a rule has no quantifiers"),
        (FAMILY + EXAMPLE + "max_vars(3).", "Write instead: max variables 3"),
    ],
)
def test_check_says_it_once(text, said, check):
    assert check(text).count(said) == 1


def test_a_name_before_a_row_with_its_class_becomes_a_comment():
    assert suggested(FLU.format("number") + "ann lee: <39, flu>") == ["<39, flu>  # ann lee"]


def test_a_named_row_with_an_undeclared_class_gets_both_fixes(check):
    printed = check(FLU.format("number") + "ann: <39, mumps>")
    assert "<39, mumps>  # ann" in printed and "add it to the classes" in printed


def test_an_undeclared_class_after_a_sign_is_named(check):
    assert 'If "mumps" is its class, remove the sign' in check(
        FLU.format("number") + "+ <39, mumps>"
    )


def test_a_range_of_times_becomes_a_number_of_hours(check):
    text = "attribute Time: 00:00..23:59\ntarget Busy: yes, no\n<08:30, yes>\n<17:45, no>\n"
    assert suggested(text) == ["attribute Time: number", "<8.5, yes>", "<17.75, no>"]
    assert "Use a number of hours" in check(text)
