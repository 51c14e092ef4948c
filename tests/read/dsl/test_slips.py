"""`check` points out what is allowed but probably not meant, and keeps quiet otherwise."""

import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.read.dsl.slips import read_with_slips
from pyconcept.read.options import reading_options
from pyconcept.read.source import TextSource

FAULTS = TESTS / "faults" / "language"
ROWS = "\n+ <sunny>\n- <rainy>"


def slips(text):
    return read_with_slips(TextSource("a.concept", text, None, None), reading_options()).slips


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("misspelt-value", "A1 has suny in 1 row. Is it sunny?"),
        ("misspelt-relation", "Parnet has 1 fact. Is it Parent?"),
        ("undeclared-numbers", "add the line: attribute A2: number"),
    ],
)
def test_first_attempts_with_a_slip(name, finding, cli):
    run = cli("check", FAULTS / f"{name}.concept")
    assert (run.status, finding in run.out) == (0, True)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("attribute Sky: ordered(sunny, rainy)" + ROWS, "attribute Sky: sunny < rainy"),
        ("attribute Sky: sunny, rainy (ordered)\n+ <sunny>", "attribute Sky: sunny < rainy"),
        ("attribute Sky: enum(sunny, rainy)" + ROWS, "attribute Sky: sunny, rainy"),
        ("attribute Sky ordered: sunny, rainy" + ROWS, "attribute Sky: sunny < rainy"),
        ("attribute X: numeric", "attribute X: number"),
        ("attribute X: 0-10", "attribute X: 0..10"),
        ("target Play: no, yes" + ROWS, "target Play: yes, no"),
        ("target Play: [yes, no]" + ROWS, "target Play: yes, no"),
        ("target Play: yes, no // classes" + ROWS, "target Play: yes, no  # classes"),
        ("~Old(bob)\nAge(ann, 9). Age(bob, 1).\n+ Old(ann)", "- Old(bob)"),
        (
            "+ Old(mray)\nP(mary, bob). P(mary, cy). P(bob, mary)",
            "+ Old(mary)",
        ),
        ("IF Sky = suny THEN Class = yes\nattribute Sky: sunny, rainy" + ROWS, "IF Sky = sunny"),
        ("IF Skye = a THEN C = y\nattribute Sky: a, b", "IF Sky = a"),
        ("+ <1>\n+ <2>\n- <3>", "attribute A1: number\n+ <1>"),
    ],
)
def test_a_slip_has_its_fix(text, meant, cli, tmp_path):
    (slip,) = slips(text)
    assert slip.error.correction.edits[1].startswith(meant)
    assert not slips("\n".join([slip.error.correction.edits[1], *text.split("\n")[1:]]))
    (tmp_path / "a.concept").write_text(text)
    assert slip.error.cause in cli("check", tmp_path / "a.concept").out


@pytest.mark.parametrize(
    "text",
    [
        "+ <cat>\n+ <cat>\n+ <cat>\n- <car>",
        "+ <room1>\n+ <room1>\n+ <room1>\n- <room2>",
        "attribute A: sunny, suny\n+ <sunny>\n+ <sunny>\n- <suny>",
        "+ <0>\n- <1>",
        "attribute City: New York, real estate, order form\n+ <New York>",
        "attribute Food: Fish & Chips, x-large, Thai\n+ <Thai>",
        "attribute Band: 0-10, 11-20\n+ <0-10>",
        "attribute Pet: mammal (dog, cat), bird\n+ <dog>",
        'Born(a, "2001-02-03"). Type(a, b).\n+ Old(a)',
        "P(a).\ntarget T\ntarget T\n+ T(a)",
        "IF X > 1.5 AND Day < 2014-04-01 AND Size > small THEN C = y",
        "Mother(a, b). Father(c, b). Father(c, d). Father(c, e).\n+ Parent(a, b)",
    ],
)
def test_no_false_alarm(text):
    assert slips(text) == []


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("5 < X", "5 is read as the name"),
        ("X > 2 * Y", '"2 * Y" is read as'),
        ("X > 1O", '"1O" is read as a word'),
    ],
)
def test_a_condition_that_is_not_read_as_it_was_meant(condition, cause):
    (slip,) = slips(f"IF {condition} THEN C = y")
    assert slip.error.cause.startswith(cause)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("num(0..6).", "Write one for each number"),
        ("max_vars(3).", "max variables 3"),
        ("max_body(2).", "max conditions 2"),
        ("head_pred(T, 1).", "target T"),
        ("body_pred(P, 1).", "only P"),
        ("Born(a, 2001-02-03).\nBorn(b, 04/05/2001).", "write each as a number"),
        ("Pay(a, $900).", "plain numbers"),
        ("Likes(a, [tea, jam]).", "no lists"),
        ("Mark(a, 70). Mark(b, ?).", "no missing values"),
        ("- T(b). T(c).", "one example a line"),
    ],
)
def test_a_misread_fact_is_a_slip_and_a_note(line, advice):
    text = f"P(a).\n+ T(a)\n{line}"
    (slip,) = slips(text)
    assert (slip.error.place.line, advice in slip.error.mend) == (3, True)
    assert sum(advice in note for note in pc.parse(text).notes) == 1


def test_check_does_not_call_a_file_flawless_after_a_note(cli, tmp_path):
    text = "attribute A: a, b\nattribute Risk: low < high\ntarget Risk\n<a, low>\n<b, high>"
    (tmp_path / "a.concept").write_text(text)
    run = cli("check", tmp_path / "a.concept")
    assert "The order of Risk is not used" in run.err
    assert run.out.endswith("No errors, but see the note above.\n")


def test_numbers_in_a_csv_file_need_no_declaration(cli, tmp_path):
    (tmp_path / "a.csv").write_text("1,yes\n2,no\n3,yes\n")
    assert pc.load(tmp_path / "a.csv", nominal="all").attributes[0].kind == "nominal"
    assert "add the line" not in cli("check", tmp_path / "a.csv", "--nominal", "all").out
