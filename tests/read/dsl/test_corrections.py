"""A natural guess is accepted, or its error shows lines that make the text mean what was meant."""

import pickle

import pytest
from guesses import GUESSES, PLAY, ROWS, SKY, WIND
from locations import TESTS

import pyconcept as pc
from pyconcept.errors import Faults
from pyconcept.read.dsl.corrections.correction import CorrectableError

FAULTS = TESTS / "faults" / "language"


def errors_of(text):
    try:
        pc.parse(text, source="a.concept")
    except Faults as faults:
        return list(faults.args)
    except pc.InputError as error:
        return [error]
    return []


def corrected(text):
    """Follow every message once, as a user would."""
    lines = dict(enumerate(text.split("\n"), 1))
    for error in errors_of(text):
        assert isinstance(error, CorrectableError), str(error)
        lines |= error.correction.edits
        shown = [part for new in error.correction.edits.values() for part in new.split("\n")]
        assert not error.correction.is_shown or all(part in str(error) for part in shown)
    return "\n".join(lines.values())


@pytest.mark.parametrize(("guess", "right"), [pytest.param(*g[1:], id=g[0]) for g in GUESSES])
def test_a_guess_is_accepted_or_corrected_at_the_first_try(guess, right):
    meant = pc.parse(right, source="a.concept")
    assert pc.parse(corrected(guess), source="a.concept") == meant


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("numeric", ["number", "number"]),
        ("int-and-real", ["number", "number"]),
        ("braced-taxonomy", ["taxonomy", "nominal"]),
        ("class-after-row", ["nominal", "nominal"]),
        ("class-after-arrow", ["nominal", "nominal"]),
    ],
)
def test_first_attempts_that_are_accepted(name, kinds):
    data = pc.load(FAULTS / f"{name}.concept")
    assert [attribute.kind for attribute in data.attributes] == kinds
    assert data.labels[0] in ("yes", "apple")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("dash-range", "attribute y: 0..10"),
        ("bracket-range", "attribute x: 0..10"),
        ("taxonomy-statement", "attribute Animal: mammal(dog, cat), sparrow, eagle"),
        ("indented-taxonomy", "attribute Animal: mammal(dog, cat), bird(sparrow, eagle)"),
        ("target-with-arguments", "target grandparent"),
        ("row-for-relation", "- Grandparent(ann, bob)"),
        ("bare-class", "if Sky == sunny and Wind != strong then Play = yes"),
    ],
)
def test_first_attempts_that_show_their_corrected_line(name, line, cli):
    run = cli("check", FAULTS / f"{name}.concept")
    assert run.status == 2
    assert f"   {line}" in run.err.splitlines()
    assert not errors_of(corrected((FAULTS / f"{name}.concept").read_text()))


@pytest.mark.parametrize("path", sorted(FAULTS.iterdir()), ids=lambda path: path.stem)
def test_every_first_attempt_is_accepted_or_says_what_to_write(path):
    for error in errors_of(path.read_text()):
        assert isinstance(error, CorrectableError) or "Give one for each of" in error.mend


def test_every_error_is_reported_in_the_order_of_the_lines():
    found = errors_of((FAULTS / "three-errors.concept").read_text())
    assert [error.place.line for error in found] == [5, 6, 7]
    text = SKY + WIND + "forbid Moon\n" + PLAY + "+ <suny, waek>\nwhat now?\n- <rainy>\nmax rules\n"
    places = [error.place[1:3] for error in errors_of(text)]
    assert places == [(3, 8), (5, 4), (5, 10), (6, 0), (7, 0), (8, 10)]


@pytest.mark.parametrize(
    "line",
    [
        "constraint Sky != rainy",
        "+ <sunny, weak> x3",
        "S: <sunny, ?>",
        "+ <sunny|rainy, weak>",
        "allow disjunction",
        "use Sky Wind",
    ],
)
def test_no_line_is_shown_that_would_not_help(line):
    (error,) = errors_of(SKY + WIND + PLAY + ROWS + line)
    assert (error.place.line, isinstance(error, CorrectableError)) == (6, False)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (SKY + WIND + "+ <weak, sunny>", "values in this order: Sky, Wind"),
        ("attribute X: number\n" + SKY + "+ <52,000, sunny>", "write a number as 52000"),
        ("attribute X: s < m\n+ <huge>", "add it to the order on line 1"),
        (SKY + "+ <sunny> * 2", "Remove the rest"),
        ("IF A = a THEN C != yes", "ends with one conclusion"),
        ("IF A = a THEN C = yes AND D = no", "ends with one conclusion"),
        ("P(a).\n+ T(a)\n- P(b)", "leave out those that are false"),
        (SKY + "h1 = <sunny>\n+ <rainy>", "pyconcept explain"),
        (SKY + "X >= 4 and Y > 100", "IF Sky = sunny AND Wind > 5 THEN"),
        (SKY + "constraint Sky != rainy", "forbid Sky = rainy"),
        ("IF COUNT(P(x, y)) > 2 THEN T(x)", "COUNT(y: Parent(x, y))"),
        ("P(a).\n+ T(a)\nuse recursion", "allow recursion"),
        ("attribute Age: <30, >30\n+ <<30>", "needs quotes"),
        (SKY + "target", "For example: target Play: yes, no"),
        (SKY + "max depth 3", "For example: max conditions 3"),
        (SKY + "bias: conjunctive", "a conjunction by default"),
        (SKY + "target Risk: low < high", "Classes have no order"),
        ("P(a).\n+ T(a), T(b)", "one example a line"),
        ("P(a).\n+ T(a)\n?- T(X).", "holds no questions"),
        ("P(a).\n+ T(a)\n:- P(X).", "no directives or constraints"),
        ("attribute X: number\nIF X > 1O THEN C = y", "Compare it with a plain number"),
    ],
)
def test_an_error_with_no_single_correction_says_what_to_do(text, advice):
    assert advice in errors_of(text)[0].mend


def test_an_unreadable_declaration_does_not_make_the_rows_wrong():
    text = 'attribute Sky: "sunny, rainy\n' + WIND + ROWS + "forbid Sky > 3\n- <rainy, waek>"
    assert [error.place.line for error in errors_of(text)] == [1, 6]


def test_the_odd_row_is_blamed_even_if_it_comes_first():
    assert [error.place.line for error in errors_of("+ <a>\n+ <a, b>\n- <b, b>\n- <b, a>")] == [1]


def test_a_very_long_word_is_refused_like_any_other():
    (error,) = errors_of("attribute X: " + "not" * 600 + " <")
    assert error.place.line == 1


def test_the_errors_end_after_fifty():
    found = errors_of(SKY + "+ <foggy>\n" * 500)
    assert (len(found), str(found[-1])) == (51, "Stopped after 50 errors. There may be more.")
    assert "attribute Sky: sunny, rainy, foggy" in found[0].mend


def test_a_correction_keeps_the_comment_and_survives_pickling():
    (error,) = errors_of("attribute X: 0-10  # metres\n+ <3>")
    assert str(error).endswith("\n   attribute X: 0..10  # metres")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize("value", ["numeric", "real", "0-10", "a b c", "x/y"])
def test_a_value_that_looks_like_a_guess_keeps_its_meaning(value):
    for rows in ("", f"+ <{value}>", "+ <?>"):
        assert pc.parse(f"attribute X: {value}\n{rows}").attributes[0].values == (value,)
    (error,) = errors_of(f"attribute X: {value}\n+ <{value}>\nforbid Y")
    assert error.place.line == 3
