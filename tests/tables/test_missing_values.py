"""IS MISSING and IS KNOWN: their syntax, where they are on offer, and what claims say of them."""

import random
from itertools import combinations

import pandas as pd
import pytest
from oracle import random_world

import pyconcept as pc
from pyconcept.sklearn import RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::pyconcept.DriftWarning")

METHODS = ["best", "covering", "smallest", "optimal"]
# Members have a locker, each their own. So has one who is no member.
LOCKERS = {
    "Shift": ["am", "pm", "pm"] * 8,
    "Locker": [f"L{k:02}" for k in range(11)] + [None] * 13,
    "Member": ["yes"] * 10 + ["no"] * 14,
}
AGES = "attribute Age: number\nattribute Sex: m, f\n+ <?, m>\n+ <?, f>\n- <20, m>\n- <30, f>\n"


def bodies(rules):
    return [str(condition) for rule in rules for condition in rule.conditions]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("Cabin IS MISSING", "Cabin IS MISSING"),
        ("Cabin no is known AND X = a", '"Cabin no" IS KNOWN AND X = a'),
        ('("a, b" IS NOT MISSING)', '"a, b" IS KNOWN'),
        ("Status = data is missing", 'Status = "data is missing"'),
        ("Part is missing = yes", '"Part is missing" = yes'),
    ],
)
def test_syntax(written, printed):
    (rule,) = pc.parse(f"IF {written} THEN Y = yes")
    assert str(rule) == f"IF {printed} THEN Y = yes"
    assert pc.parse(str(rule)).rules == (rule,)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_tests_a_number_for_gaps(method):
    rules = pc.learn_rules(pc.parse(AGES + "+ <?, m>\n- <40, f>\n" * 10), method=method)
    assert bodies(rules) in (["Age IS MISSING"], ["Age IS KNOWN"])
    new = [{"Age": age} for age in (None, "NA", 99)]
    assert pc.parse("\n".join(rules._lines())).predict(new) == ["yes", "yes", "no"]


@pytest.mark.parametrize("seed", range(25))
def test_smallest_agrees_with_brute_force_on_tables_with_gaps(seed):
    chance = random.Random(seed)
    world = random_world(chance, rows=(4, 8), constraints=False, most=60)
    world.rows = [[None if chance.random() < 0.3 else v for v in row] for row in world.rows]
    world.labels[0], world.in_rules = "yes", True
    wanted = {k for k, label in enumerate(world.labels) if label == "yes"}
    sizes = {}
    for h in sorted(filter(None, world.hypotheses()), key=lambda h: -sum(map(len, h))):
        rows = frozenset(k for k, row in enumerate(world.rows) if world.covers(h, row))
        sizes |= {rows: sum(map(len, h))} if rows <= wanted else {}
    data = pc.parse(world.text())
    if set().union(*sizes) != wanted:
        with pytest.raises(pc.NoAnswerError):
            pc.learn_rules(data, method="smallest")
        return
    sets = (some for count in range(len(wanted)) for some in combinations(sizes, count + 1))
    least = min((len(s), sum(map(sizes.get, s))) for s in sets if set().union(*s) == wanted)
    rules = pc.learn_rules(data, method="smallest")
    assert (len(rules), rules.size, rules.optimal) == (*least, True)


def test_json():
    (condition,) = pc.best_rule(pc.parse(AGES), positive="yes").rule.to_json()["if"]
    assert condition == {"attribute": "Age", "op": "missing", "value": None}


@pytest.mark.parametrize("method", ["best", "optimal"])
def test_an_identifier_is_kept_for_its_gaps_alone(method):
    data = pc.from_frame(LOCKERS)
    assert "only whether Locker is missing" in data.notes[0]
    assert pc.parse(str(data)) == data
    rules = pc.learn_rules(data, method=method)
    assert bodies(rules) in (["Locker IS KNOWN"], ["Locker IS MISSING"])
    new = [{"Locker": "L10"}, {"Locker": "new"}, {"Locker": ""}]
    assert pc.parse(str(rules)).predict(new) == ["yes", "yes", "no"]
    assert rules.drift(new) == []


def test_an_identifier_whose_gaps_tell_nothing_is_left_out():
    other = pc.from_frame(LOCKERS | {"Member": ["yes", "no"] * 12})
    assert other.names == ["Shift"]
    assert pc.learn_rules(pc.from_frame(LOCKERS)).predict(other) == ["yes"] * 11 + ["no"] * 13


def test_scikit_learn():
    frame = pd.DataFrame(LOCKERS)
    model = RuleClassifier().fit(frame[["Shift", "Locker"]], frame.Member)
    assert bodies(model.rules_) == ["Locker IS KNOWN"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_negation_does_not_stand_in_for_known(method, seed):
    """The one shelf that is never in the north would serve as well."""
    chance, lines = random.Random(seed), ["attribute Zone: n, s", "attribute Shelf: a, b, c, d"]
    for _ in range(120):
        zone = chance.choice("ns")
        shelf = chance.choice("abc??" if zone == "n" else "abcdd??")
        lines.append(f"{'+' if zone == 'n' and shelf != '?' else '-'} <{zone}, {shelf}>")
    data = pc.parse("\n".join([*lines, "allow negation"]))
    rules = pc.learn_rules(data, method=method)
    assert rules.score(data).accuracy == 1
    assert not any("!=" in body for body in bodies(rules))
    assert "Shelf IS KNOWN" in str(pc.best_rule(data, positive="yes").rule)


def test_negation_of_a_rare_value_is_not_learned_beside_gaps():
    rows = "+ <a>\n+ <b>\n+ <c>\n" * 8 + "- <?>\n" * 30 + "- <z>\n- <a>\n"
    assert not any("!=" in body for body in bodies(pc.learn_rules(pc.parse(rows))))


def test_version_spaces_test_for_gaps_only_when_the_bias_allows(cli, write):
    run = cli("space", write("plain.concept", AGES))
    assert "`allow missing` adds them" in run.err
    assert pc.version_space(pc.parse(AGES)).is_empty
    space = pc.version_space(pc.parse(AGES + "allow missing"))
    assert list(map(str, space)) == ["<IS MISSING, ?>", "<IS MISSING, IS KNOWN>"]
    assert space.hypothesis("<is missing, ?>").to_json() == {"Age": {"op": "missing"}}
    known, older, any_age = map(space.hypothesis, ("<IS KNOWN, ?>", "<25.., ?>", "<?, ?>"))
    assert any_age > known > older
    assert not space.hypothesis("<IS MISSING, ?>") >= older


def test_claims_say_when_they_were_not_on_offer(cli, write):
    limit, rows = "without IS MISSING and IS KNOWN", AGES.replace("+ <?, f>\n", "- <?, f>\n")
    rows = rows.replace("- <20, m>", "+ <20, m>")
    plain, barred = write("a.concept", rows), write("b.concept", rows + "disallow missing")
    for command in (["rule"], ["learn", "--method", "smallest"], ["learn", "--method", "optimal"]):
        assert limit not in cli(*command, plain).out
        assert limit in cli(*command, barred).out
    assert limit in cli("space", plain, "--terms", 2, "--errors", "min").out


def test_bias_and_extensions():
    def best(bias="", extend=None):
        return str(pc.best_rule(pc.parse(AGES + bias), positive="yes", extend=extend).rule)

    assert "IS MISSING" not in best("forbid Age IS MISSING")
    assert "IS MISSING" not in best(extend=':- condition("Age", "missing", _).')
    assert "IF Age IS MISSING AND Sex IS KNOWN" in best("require Sex IS KNOWN")
    with pytest.raises(pc.InputError, match="no rule holds both"):
        best("require Age IS KNOWN, Age <= 25")


def test_check_finds_a_rule_that_wants_a_value_and_a_gap(cli, write):
    text = "IF A IS MISSING AND A > 1 THEN Y = a\nIF A IS KNOWN AND A > 1 THEN Y = b\nELSE Y = c"
    (problem,) = cli("check", write("r.concept", text), "--json").json["problems"]
    assert (problem["kind"], problem["rows"]) == ("impossible", [1])
