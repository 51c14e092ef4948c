"""What a relational proof says is true of every rule that its printed limits allow."""

from dataclasses import replace
from random import Random

import pytest
import relational_oracle as oracle
from locations import TESTS

import pyconcept as pc
from pyconcept.logic.enumerate import joins, prepare, templates
from pyconcept.logic.evaluate import least_model as evaluate
from pyconcept.logic.literal import ANY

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
def test_a_proof_that_leaves_those_out_says_so(cli, tune, name):
    tune(first_round=1, patience=1, turn=1)
    only_linked = [] if "unequal" in name else ["--max-conditions", 3]
    answer = cli("learn", FAULTS / name, "--json", *only_linked).json
    assert answer["optimal"]
    if "unequal" in name:  # it has a longer program, so the wider search is given up
        assert (answer["size"], "linked only by NOT or !=" in answer["limits"]) == (6, True)
    else:
        assert (answer["size"], "linked only" in answer["limits"]) == (4, False)


def test_a_best_rule_among_the_others_says_so(cli, tune):
    tune(first_round=1, patience=1, turn=1)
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


ALL_RED = """
Train(t1). Train(t2). Train(t3). Train(t4).
Has(t1, a). Has(t1, b). Has(t2, c). Has(t3, d). Has(t3, e). Has(t4, f).
Red(a). Red(b). Red(c). Red(d).
+ AllRed(t1)
+ AllRed(t2)
"""
FEATURES = ("constants", "negation", "inequality", "recursion", "invent")


def contradicted(program):
    """The limits of a program's claim that the program itself breaks."""
    heads, body = [rule.head for rule in program], [t for rule in program for t in rule.body]

    def names(literal):
        return any(isinstance(term, str) and term != ANY for term in literal.arguments)

    used = {
        "no variable twice": any(len(set(t.variables)) < len(t.variables) for t in heads + body),
        "no constant in a head": any(map(names, heads)),
        "no constants": any(names(t) for t in heads + body if not t.builtin),
        "no _ under NOT": any(ANY in t.arguments for t in body),
        "no negation": any(t.negated for t in body),
        "no inequality": any(t.relation == "!=" for t in body),
        "no recursion": any(t.signature == r.head.signature for r in program for t in r.body),
        "no invented relation": len({head.signature for head in heads}) > 1,
    }
    return [limit for limit, is_used in used.items() if is_used and limit in program.within]


def test_an_invented_head_with_a_variable_twice_agrees_with_the_claim():
    program = pc.learn_rules(pc.parse(ALL_RED), negation=True, invent=True)
    assert (program.size, program.optimal, contradicted(program)) == (6, True, [])
    assert "invented tuple has a value twice" in program.within


@pytest.mark.parametrize("seed", range(12))
def test_no_answer_breaks_a_limit_of_its_claim(seed, tmp_path, monkeypatch, tune):
    monkeypatch.setattr(prepare, "STEPS", 300_000)
    tune(first_round=20_000, patience=40_000)
    world = oracle.world(seed, arity=2, variables=3, features=False, closed=True)
    world = replace(
        world, positives=world.positives + world.negatives[:5], negatives=world.negatives[5:]
    )
    options = dict.fromkeys(Random(seed).sample(FEATURES, 2), True)
    program = pc.learn_rules(pc.load(world.saved(tmp_path)[0]), noise=True, **options)
    assert contradicted(program) == []


@pytest.mark.parametrize("feature", FEATURES)
def test_a_claim_names_each_kind_that_was_left_out(feature):
    task, words = pc.parse("P(a). Q(b).\n+ T(a)"), f"no {feature}"
    assert words in pc.learn_rules(task).within
    assert words not in pc.learn_rules(task, **{feature: True}).within


def test_a_long_claim_leads_with_its_point_and_loses_no_limit(cli, tmp_path):
    (data := tmp_path / "data.concept").write_text(ALL_RED)
    words = ("learn", data, "--negation", "--invent")
    point, *others = cli(*words).out.partition("Confirmed by clingo.\n")[2].splitlines()
    assert point.startswith("# Proved optimal: the smallest program with at most 6 variables")
    assert all(line.startswith("#") and len(line) <= 100 for line in (point, *others))
    for limit in cli(*words, "--json").json["limits"].split("; "):
        assert any(limit in line for line in (point, *others))
