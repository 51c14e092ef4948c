"""Rules that are written by hand are checked against the declarations of the data."""

import pytest
from locations import TESTS

import pyconcept as pc

FAULTS = TESTS / "faults" / "rules"


def test_rules_take_the_taxonomy_of_the_data(cli, examples):
    rules, data = FAULTS / "taxonomy.rules", examples / "shapes.concept"
    assert cli("score", rules, data, "--json").json["accuracy"] == 0.75
    assert cli("predict", rules, data, "--json").json["predictions"] == ["yes", "yes", "no", "yes"]
    assert pc.load(rules).score(pc.load(data)).accuracy == 0.75
    assert pc.load(rules)[0].rows(pc.load(data)) == [0, 1, 3]


@pytest.mark.parametrize(
    ("condition", "predictions"),
    [
        ("Size >= medium", "no yes no yes"),
        ("tiny < Size <= small", "yes no yes no"),
        ("Shape != quadrilateral", "no no yes no"),
        ("shape IN {Round, rhombus}", "no yes yes no"),
    ],
)
def test_every_kind_of_condition_follows_the_declarations(
    condition, predictions, cli, write, examples
):
    rules = write("rules.concept", f"IF {condition} THEN Class = yes\nELSE Class = no\n")
    data = examples / "shapes.concept"
    assert cli("predict", rules, data, "--json").json["predictions"] == predictions.split()
    assert pc.load(rules).predict(pc.load(data)) == predictions.split()


def test_counting_rules_anew_saves_the_declaration_that_they_took(cli, examples, tmp_path):
    saved = tmp_path / "saved.concept"
    cli("score", FAULTS / "taxonomy.rules", examples / "shapes.concept", "-o", saved)
    assert pc.load(saved).predict([{"Shape": "square"}]) == ["yes"]
    assert pc.load(saved)._records.rows == ((2, 1), (0, 1))


@pytest.mark.parametrize("command", ["score", "predict"])
def test_a_value_that_the_data_does_not_declare_is_refused_at_its_place(command, cli, examples):
    run = cli(command, FAULTS / "typo.rules", examples / "enjoysport.concept")
    assert run.status == 2
    assert 'typo.rules:1:10: "suny" is not a value of Sky' in run.err
    assert 'Did you mean "sunny"' in run.err


def test_python_refuses_that_value_too(examples):
    with pytest.raises(pc.InputError, match='"suny" is not a value of Sky'):
        pc.load(FAULTS / "typo.rules").score(pc.load(examples / "enjoysport.concept"))


def test_a_near_miss_in_an_undeclared_column_or_class_gets_a_note(cli, write):
    data = write("days.csv", "Sky,Play\nsunny,yes\nrainy,no\nsunny,yes\n")
    rules = write("rules.concept", "IF Sky = suny THEN Play = yess\nELSE Play = no\n")
    notes = cli("score", rules, data).err
    assert "No row has Sky = suny. Did you mean sunny?" in notes
    assert 'No row has the class yess. Did you mean "yes"?' in notes


def test_learned_rules_may_name_a_value_that_later_data_does_not_declare():
    rules = pc.learn_rules(pc.parse("+ <sunny>\n- <rainy>\n- <foggy>"), method="smallest")
    later = pc.parse("attribute A1: rainy, foggy\n- <rainy>")
    assert pc.parse(str(rules)).predict(later) == ["no"]


def test_score_says_how_many_rows_match_no_rule(cli, examples):
    words = ("score", FAULTS / "perfect.rules", examples / "badminton.concept")
    assert "4 rows match no rule, and there is no ELSE" in cli(*words).out
    assert cli(*words, "--json").json["unmatched"] == 4
