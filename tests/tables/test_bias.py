"""Bias and extensions mean the same to every command, or are refused with the mend."""

import random
import time

import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.errors import InputError, NoAnswerError

FAULTS = TESTS / "faults"
PLAIN = (FAULTS / "conditions" / "plain.concept").read_text()
METHODS = ["best", "covering", "smallest"]


def rules_of_every_command(data, **options):
    found = [pc.best_rule(data, **options).rule]
    for method in METHODS:
        rules = pc.learn_rules(data, method=method, **options)
        assert len(rules) > 0
        found += rules
    return [{str(condition) for condition in rule.conditions} for rule in found]


@pytest.mark.parametrize(
    ("name", "condition"),
    [("beyond", "W <= 99"), ("bound", "W <= 5"), ("unequal", "Sky != rainy")],
)
def test_a_required_condition_is_printed_as_stated(name, condition):
    data = pc.load(FAULTS / "conditions" / f"{name}.concept")
    assert all(condition in rule for rule in rules_of_every_command(data))
    members = list(pc.version_space(data))
    assert members
    assert all(condition in map(str, member.conditions) for member in members)


@pytest.mark.parametrize(
    ("stated", "in_rules", "in_spaces"),
    [
        ("W < 6.9", "W < 6.9", "W < 6.9"),
        ("W < 7", "W < 7", "W < 7"),
        ("W <= 4", "W <= 4", "W <= 4"),
        ("W >= -3", "W >= -3", "W >= -3"),
        ("W > 0.5", "W > 0.5", "W > 0.5"),
        ("N < 6", "N <= 5", "N <= 5"),
    ],
)
def test_a_stated_cut_has_one_spelling(stated, in_rules, in_spaces):
    data = pc.parse(f"{PLAIN}require {stated}")
    assert all(in_rules in rule for rule in rules_of_every_command(data))
    space = pc.version_space(data)
    assert space.count() == len(list(space)) > 0
    assert all(in_spaces in map(str, member.conditions) for member in space)
    assert all(member in space for member in space)


def test_a_required_number_is_both_its_bounds():
    data = pc.parse("attribute W: number\nrequire W = 4\n+ <4>\n+ <4>\n+ <4>\n- <2>\n- <7>\n- <8>")
    assert rules_of_every_command(data) == [{"W >= 4", "W <= 4"}] * 4
    space = pc.version_space(data)
    assert [str(member) for member in space if member in space] == ["<4>"]


def test_unequal_is_the_set_of_the_other_values():
    data = pc.parse(f"{PLAIN}allow sets\nrequire Sky != rainy")
    same = {"Sky != rainy", "Sky IN {sunny, cloudy}"}
    assert all(rule & same for rule in rules_of_every_command(data))
    assert {member.cells()[0] for member in pc.version_space(data)} == {"{sunny, cloudy}"}


@pytest.mark.parametrize("seed", range(25))
def test_every_command_allows_the_same_single_conditions(seed):
    """With one condition to a rule, a required one is the only rule. The labels follow it."""
    draw = random.Random(seed)
    rows = [(draw.choice("abc"), draw.choice("pq"), draw.randrange(0, 20, 2)) for _ in range(30)]
    number = draw.randrange(3, 16)
    stated, holds = draw.choice(
        [
            ("A != a", lambda row: row[0] != "a"),
            ("B != p", lambda row: row[1] != "p"),
            (f"X < {number}", lambda row: row[2] < number),
            (f"X >= {number}", lambda row: row[2] >= number),
        ]
    )
    kind, allow = draw.choice(["number", "0..20"]), draw.choice(["", "allow sets"])
    lines = [f"attribute A: a, b, c\nattribute B: p, q\nattribute X: {kind}\n{allow}"]
    lines += [f"{'-+'[holds(row)]} <{row[0]}, {row[1]}, {row[2]}>" for row in rows]
    data = pc.parse("\n".join([*lines, "max conditions 1", f"require {stated}"]))
    assert pc.version_space(data).count() == 1
    assert pc.best_rule(data).rule.wrong == 0
    for method in METHODS:
        assert pc.learn_rules(data, method=method).score(data).accuracy == 1


@pytest.mark.parametrize(
    ("bias", "cause"),
    [
        ("require N <= 10", "does not split"),
        ("forbid N >= 0", "does not split"),
        ("forbid W != 3", "no rule has != on W"),
        ("require Sky != rainy\ndisallow negation", "negation is disallowed"),
        ("require W <= 5, W < 8", "no rule holds both"),
    ],
)
@pytest.mark.parametrize("command", [pc.version_space, pc.best_rule, pc.learn_rules])
def test_a_statement_that_can_never_apply_is_refused(command, bias, cause):
    with pytest.raises(InputError, match=cause):
        command(pc.parse(PLAIN + bias))


@pytest.mark.parametrize(
    ("extend", "cause"),
    [
        (FAULTS / "conditions" / "cmp.lp", "compares a value of W as a number"),
        (':- condition("W", _, V), "6" > V.', "as a number"),
        (":- condition(A, _, V), rank(A, _, R), V < R.", "as a number"),
        (':- p(V), V > 6. p(V) :- condition("N", _, V).', "as a number"),
        (':- condition("W", _, V), rank("W", V, R), R < "6".', "not an integer"),
        (':- uses(A), A = "Skye".', 'Did you mean "Sky"'),
        ('#const a = "Skye". :- uses(a).', 'Did you mean "Sky"'),
        (':- condition("W", "=", _).', "not an operator on W"),
        (':- condition("N", ">", _).', "not an operator on N"),
        (':- condition("Sky", "in", _).', "not an operator on Sky"),
        (':- uses("Sky"), rank("Sky", _, _).', "not an ordered attribute"),
    ],
)
def test_a_constraint_that_can_never_apply_is_refused(extend, cause):
    with pytest.raises(InputError, match=cause):
        pc.best_rule(pc.parse(PLAIN), extend=extend)


def test_either_lower_bound_names_a_cut_on_a_number():
    data, extend = pc.parse(PLAIN), FAULTS / "conditions" / "ge.lp"
    found = [pc.best_rule(data, extend=extend).rule, *pc.learn_rules(data, extend=extend)]
    assert {c.attribute for rule in found for c in rule.conditions} == {"Sky"}
    assert pc.version_space(data, extend=':- condition("W", "<", _). :- uses("N").').count() == 0


def test_a_number_in_an_extension_stands_for_its_cut():
    data = pc.parse(f"{PLAIN}only W")
    assert pc.version_space(data, extend=':- condition("W", "<=", "5").').count() == 0
    rules = rules_of_every_command(data, extend=':- not condition("W", "<=", "4.25").')
    assert rules == [{"W <= 4.25"}] * 4


def test_a_constant_may_name_an_attribute():
    rules = rules_of_every_command(pc.parse(PLAIN), extend=FAULTS / "conditions" / "const.lp")
    assert not any(condition.startswith("W") for rule in rules for condition in rule)


@pytest.mark.parametrize("verb", ["require", "forbid"])
def test_a_stated_cut_on_a_column_without_values(verb):
    text = (FAULTS / "crashes" / "all-missing.concept").read_text()
    data = pc.parse(text.replace("require", verb))
    assert pc.version_space(data).count() == (verb == "forbid")
    if verb == "require":
        assert len(pc.learn_rules(data)) == 0
        with pytest.raises(NoAnswerError):
            pc.best_rule(data)


def test_time_does_not_grow_with_the_square_of_a_taxonomy():
    groups = [f"g{g}({', '.join(f'v{g}_{k}' for k in range(100))})" for g in range(40)]
    rows = [f"{'-' if g else '+'} <v{g}_{k}>" for g in range(40) for k in range(100)]
    data = pc.parse("\n".join([f"attribute A: {', '.join(groups)}", *rows]))
    start = time.process_time()
    assert str(pc.best_rule(data).rule.conditions[0]) == "A = g0"
    assert time.process_time() - start < 5  # a scan of every leaf for each took 30 s
