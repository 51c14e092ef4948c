"""A user's own ASP: mistakes are reported by line, and it can do nothing but constrain."""

import pytest

import pyconcept as pc
from pyconcept.solver import extension


@pytest.fixture
def extended(cli, examples, tmp_path):
    def run(text, command="space"):
        (tmp_path / "mine.lp").write_text(text, "utf-8")
        return cli(
            command, examples / "enjoysport.concept", "--extend", tmp_path / "mine.lp", "--json"
        )

    return run


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (':- uses("Sky")', "syntax error"),
        (':- use("Sky").', 'Did you mean "uses/1"'),
        (':- uses("Skye").', 'Did you mean "Sky"'),
        (":- uses(sky).", "quotes"),
        (':- condition("Sky", "==", "sunny").', "not an operator"),
        (':- condition("Sky", "=", "suny").', 'Did you mean "sunny"'),
        (":- not uses(A).", "A is unsafe"),
        ('uses("Sky").', "can be read but not derived"),
        (":- uses(A), A + 1 > 2.", "undefined"),
        (":- uses(“Sky”).", "straight quotes"),
        ('#include "other.lp".', "#include is not allowed"),
        ("#script (python) print(1) #end.", "#script is not allowed"),
        ("#minimize { 1, A : uses(A) }.", "only rules"),
        ("p(" + "f(" * 5000 + "1" + ")" * 5001 + ".", "nest"),
        (":- 0 > " + "+".join(["1"] * 200_000) + ".", "nest"),
        (":- 0 > " + "-" * 200_000 + "1.", "nest"),
        ("a :- X = -2147483648 / -1. :- not a.", "beyond clingo's integers"),
        ("b(~2147483647). :- b(X), X / -1 > 0.", "beyond clingo's integers"),
        (":- 3000000000 < 0.", "beyond clingo's integers"),
        (":- 0xFFFFFFFF < 0.", "beyond clingo's integers"),
        ("b(100000). :- b(X), X * X < 0.", "beyond clingo's integers"),
        ("b(2147483647). :- b(X), X + 1 < 0.", "beyond clingo's integers"),
        (":- #sum { 2000000000, A : uses(A) } < 0.", "beyond clingo's integers"),
        (":- 1 / 0 = 1.", "undefined"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_line(extended, text, cause):
    run = extended("% é\n\n" + text)
    assert run.status == 2
    assert "mine.lp:3" in run.err
    assert cause in run.err


def test_its_own_words_do_not_touch_ours(extended):
    text = "\ufeff#const set = 1. chosen(1..9). empty. #show holds/1."
    text += ' holds(A) :- uses(A). :- holds("Sky").'
    answer = extended(text).json
    assert (answer["count"], answer["general"]) == (2, [{"AirTemp": "warm"}])


@pytest.mark.parametrize(
    "text",
    [
        ":- -7 / 2 != -3. :- -7 \\ 2 != -1. :- 2 ** -1 != 0. :- (-2) ** 3 != -8.",
        "p(3). q(X) :- p(X + 100). :- not q(-97).",
        "#const k = 2 * 3. :- #sum { k, A : uses(A) } > 18. :- 2147483647 < 0.",
        ":- 0 > " + "+".join(["1"] * 99) + ".",
    ],
    ids=lambda text: text[:20],
)
def test_arithmetic_within_the_limits_is_clingos(extended, text):
    assert extended(text).json["count"] == 6


def test_a_grounding_without_end_is_refused(extended, monkeypatch):
    monkeypatch.setattr(extension, "MAX_GROUND_RULES", 1000)
    run = extended("p(0). p(N + 1) :- p(N).")
    assert (run.status, "more than 1,000 rules" in run.err) == (2, True)


def test_names_stay_text():
    name, value = 'a"). :- 1=1. %', "#script \\ é"
    rows = [{name: value, "b": "x", "c": "yes"}, {name: "other", "b": "y", "c": "no"}]
    data = pc.from_frame(rows)
    assert pc.version_space(data, extend=':- uses("b").').count() == 1
    assert pc.best_rule(data, extend=':- uses("b").').rule.conditions[0].value == value
