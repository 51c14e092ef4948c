"""What a relational proof says is true of every rule that its printed limits allow."""

from random import Random

import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.logic.enumerate import joins, language, templates
from pyconcept.logic.evaluate import least_model as evaluate
from pyconcept.logic.exact import incumbent, portfolio

FAULTS = TESTS / "faults" / "claims"
LINKED = {
    "linked-by-not.concept": "IF Person(x) AND Required(y) AND NOT Passed(x, y) THEN Behind(x)",
    "linked-by-unequal.concept": "IF Person(x) AND King(y) AND x != y THEN Subject(x)",
}
SMALLEST = {"types.concept": "IF Pet(x) THEN Fed(x)", "bad-body": "IF r(x) THEN f(x)", **LINKED}


def texts(rules):
    return [rule["text"] for rule in rules]


@pytest.mark.parametrize("name", SMALLEST)
def test_the_smallest_program(cli, name):
    answer = cli("learn", FAULTS / name, "--json").json
    assert (texts(answer["rules"]), answer["optimal"]) == ([SMALLEST[name]], True)


@pytest.mark.parametrize("name", LINKED)
def test_rule_and_space_try_variables_that_only_a_test_links(cli, name):
    assert texts(cli("rule", FAULTS / name, "--json").json["rules"]) == [LINKED[name]]
    space = cli("space", FAULTS / name, "--max-conditions", 3, "--json").json
    assert texts(space["general"]) == [LINKED[name]]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("P(a). Q(b). Raining(today).\nrequire Raining", "linked"),  # P(x) AND Raining(y)
        ("relation P(u)\nrelation T(v)\nP(a).", "typed"),  # P(x)
        ("P(a). Edge(b, c). Edge(c, b).\nallow negation", "no variable twice"),
        ("P(a). P(b). Edge(b, c). Edge(c, b).\nallow negation\nmax conditions 2", "safe"),
        ("P(a). P(b).\nallow constants\nallow inequality", "constants only"),  # x != "b"
    ],
)
def test_a_rule_that_is_left_out_is_named_by_a_limit(cli, tmp_path, text, limit):
    (data := tmp_path / "data.concept").write_text(f"{text}\n+ T(a)\n- T(b)")
    for command in ("learn", "rule", "space"):
        run = cli(command, data, "--max-conditions", 2)
        assert limit in run.out + run.err


@pytest.mark.parametrize("name", LINKED)
def test_a_proof_that_leaves_those_out_says_so(cli, monkeypatch, name):
    monkeypatch.setattr(portfolio, "_GLANCE", 1)
    monkeypatch.setattr(incumbent, "_TURN", 1)
    answer = cli("learn", FAULTS / name, "--json").json
    assert answer["optimal"]
    if "unequal" in name:  # it has a longer program, so the wider search is given up
        assert (answer["size"], "linked only by NOT or !=" in answer["limits"]) == (6, True)
    else:
        assert (answer["size"], "linked only" in answer["limits"]) == (4, False)


def test_a_best_rule_among_the_others_says_so(cli, monkeypatch):
    monkeypatch.setattr(language, "_GLANCE", 1)
    answer = cli("rule", FAULTS / "linked-by-unequal.concept", "--json").json
    assert (answer["optimal"], "linked only by NOT or !=" in answer["limits"]) == (True, True)


def random_labels():
    random = Random(0)
    lines = [f"Age(p{n}, a{random.randrange(30)}). Grade(p{n}, g{n % 5})." for n in range(200)]
    lines += [f"{random.choice('+-')} Ill(p{n})" for n in range(200)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("module", "constant", "limit"),
    [(templates, "MAX_TREE_BYTES", "memory"), (joins, "MAX_BYTES", "too many tuples")],
)
def test_the_limit_that_stopped_a_search_is_named(
    cli, tmp_path, monkeypatch, module, constant, limit
):
    monkeypatch.setattr(module, constant, 1000)
    (data := tmp_path / "data.concept").write_text(random_labels())
    for noise in (["--noise"], []):
        words = ("--max-variables", 4, "--max-conditions", 4, "--time-limit", 50, *noise)
        run = cli("learn", data, *words)
        assert "Proved" not in run.out
        assert limit in run.err
        assert "--time-limit" not in run.err


def test_too_many_derived_facts_are_refused_in_words(monkeypatch):
    monkeypatch.setattr(evaluate, "MAX_DERIVED", 2000)
    facts = " ".join(f"N(n{number})." for number in range(30))
    rule = "background IF N(x) AND N(y) AND N(z) THEN T(x, y, z)"
    with pytest.raises(pc.LimitError) as raised:
        pc.learn_rules(pc.parse(f"{facts}\n{rule}\n+ G(n1)\n- G(n2)"))
    assert "more than 2,000 facts" in str(raised.value)
