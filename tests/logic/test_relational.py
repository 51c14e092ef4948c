"""Relational data, as its users meet it."""

import json
from dataclasses import replace
from random import Random

import clingo
import pytest

import pyconcept as pc
from pyconcept.logic import stages
from pyconcept.logic.enumerate import prepare

DAUGHTER = "IF Mother(y, x) AND Female(y) THEN Daughter(x, y)"
COLORS = """
relation Color(thing, color)
Color(a, red). Color(b, red). Color(c, blue). Color(d, "sea green").
+ Hot(a)
+ Hot(b)
"""


def shown(text):
    """The atoms of clingo's last model."""
    control, atoms = clingo.Control(["--warn=none"]), []
    control.add(text)
    control.ground()
    control.solve(on_model=lambda model: atoms.append(sorted(map(str, model.symbols(shown=True)))))
    return atoms[-1]


def family(seed, people):
    """Facts of a random family tree, with each person's parents."""
    random, parents, lines = Random(seed), {}, []
    for person in range(people):
        lines.append(f"{'Female' if person % 2 else 'Male'}(p{person}).")
        if person > 5:
            earlier = range(max(0, person - 12) // 2, person // 2 - 1)
            mother, father = 2 * random.choice(earlier) + 1, 2 * random.choice(earlier)
            parents[person] = {mother, father}
            lines += [f"Mother(p{mother}, p{person}).", f"Father(p{father}, p{person})."]
    return "\n".join(lines), parents


def relatives(seed, relation, people=26):
    facts, parents = family(seed, people)
    pairs = set()
    for person, above in parents.items():
        grandparents = {old for parent in above for old in parents.get(parent, ())}
        ancestors = above | {old for old, young in pairs if young in above}
        found = {"Ancestor": ancestors, "Grandparent": grandparents}
        found["Grandmother"] = {old for old in grandparents if old % 2}
        pairs |= {(old, person) for old in found[relation]}
    return pc.parse(facts + "".join(f"\n+ {relation}(p{a}, p{b})" for a, b in sorted(pairs)))


@pytest.mark.parametrize(
    ("relation", "options", "size"),
    [
        ("Grandmother", {}, 6),
        ("Grandparent", {"invent": True}, 7),
        ("Ancestor", {"recursion": True}, 7),
    ],
)
def test_a_program_from_one_family_is_right_on_another(relation, options, size):
    program = pc.learn_rules(relatives(1, relation), max_variables=3, max_conditions=3, **options)
    assert (program.size, program.optimal) == (size, True)
    assert program.score(relatives(2, relation)).accuracy == 1
    assert pc.parse(str(program)) == program


@pytest.mark.parametrize(("name", "options"), [("daughter", []), ("ancestor", ["--recursion"])])
def test_textbook_answers(cli, examples, name, options):
    expected = json.loads((examples.parent / "tests" / "answers.json").read_text())[name]
    answer = cli("learn", examples / f"{name}.concept", "--json", *options).json
    assert [rule["text"] for rule in answer["rules"]] == expected["program"]
    assert (answer["size"], answer["optimal"]) == (expected["size"], True)
    atoms = shown(cli("facts", examples / f"{name}.concept", *options).out)
    assert {atom.strip('"') for atom in atoms if "IF" in atom} == set(expected["program"])


def test_the_tutorials_spelling_of_a_rule_is_read():
    assert str(pc.parse("IF Mother(y, x) and Female(y), THEN Daughter(x, y).")) == DAUGHTER


def test_the_world_is_closed_only_without_negatives(examples):
    task = pc.load(examples / "daughter.concept")
    assert len(task.negatives) == 46
    assert "Closed world" in task.notes[0]
    assert not pc.load(examples / "daughter.concept", world="open").negatives
    assert len(pc.load(examples / "ancestor.concept").negatives) == 7
    assert len(pc.load(examples / "ancestor.concept", world="closed").negatives) == 81 - 9


def test_types_are_inferred_and_bound_the_closed_world():
    task = pc.parse("Owns(al, rex). Owns(bo, tom). Dog(rex).\n+ Walks(al, rex)")
    assert task.types["Walks", 2] == task.types["Owns", 2] == ("type1", "type2")
    assert len(task.negatives) == 3


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (COLORS + "allow constants of color", 'IF Color(x, "red") THEN Hot(x)'),
        ("P(a). P(b). Q(b).\n+ T(a)\nallow negation", "IF P(x) AND NOT Q(x) THEN T(x)"),
        (
            "Has(a, k). Has(a, l). Has(b, m).\n+ Two(a)\nallow inequality",
            "IF Has(x, y) AND Has(x, z) AND y != z THEN Two(x)",
        ),
        ("P(a). Q(a). R(b).\n+ T(a)\n- T(b)\nforbid P", "IF Q(x) THEN T(x)"),
        ("P(a). Q(a). R(b).\n+ T(a)\n- T(b)\nonly Q", "IF Q(x) THEN T(x)"),
        ("P(a). Q(a). Q(b).\n+ T(a)\nrequire Q", "IF P(x) AND Q(x) THEN T(x)"),
    ],
)
def test_bias_statements(text, rule):
    program = pc.learn_rules(pc.parse(text))
    assert list(map(str, program)) == [rule]
    assert pc.parse(str(program)) == program


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COLORS, "with constants=True"),
        ("P(a). P(b). Q(b).\n+ T(a)", "with negation=True"),
        ("P(a). P(b). Q(a).\n+ T(a)\nforbid Q", "if rules may use Q"),
        ("P(a). P(b). Q(a). Q(c).\n+ T(a)\nmax conditions 1", "with 2 conditions a rule"),
        ("P(a). Q(b). R(c).\n+ T(a)\n+ T(b)\n- T(c)\nmax rules 1", "with more rules"),
        ("P(a).\n+ T(a)\n- T(a)", "also a negative"),
        ("P(a).\n+ T(b)", "mentions b"),
        ("P(a). P(b).\n+ T(a)", "a relation may be missing"),
    ],
)
def test_when_nothing_fits_the_cause_is_named(text, message):
    with pytest.raises(pc.NoAnswerError, match=message):
        pc.learn_rules(pc.parse(text))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("P(a).\nP(a, b).", 2, "has 2 arguments here"),
        ("P(a, red).\nIF P(x, red) THEN T(x)", 2, 'write "red" in quotes'),
        ("IF NOT P(x) THEN T(x)", 1, "nothing gives the variable x a value"),
        ("P(a).\nbackground IF P(x) AND NOT Q(x) THEN Q(x)", 2, "own negation"),
        ("P(a).\n+ T(a)\nbackground IF T(x) THEN Q(x)", 3, "to be learned"),
        ("Mother(a).\nbackground IF Mothr(x) THEN Q(x)", 2, 'Did you mean "Mother"'),
        ("P(a).\n+ T(a)\n+ U(a)", 3, "several relations"),
        ("P(a).\nforbid Q", 2, 'no relation "Q"'),
        ("P(a).\nmax variables 1 of train", 2, 'no type "train"'),
        ("P(a).\n+ <sunny, warm>", 2, "for tables"),
        ('relation P(a) from "absent.csv"', 1, "no file"),
    ],
)
def test_bad_texts_are_refused_by_line(text, line, message):
    with pytest.raises(pc.InputError, match=message) as raised:
        pc.parse(text)
    assert raised.value.place.line == line


@pytest.mark.parametrize("header", ["", "child,mother\n", "person;person\n"])
def test_a_relation_from_a_csv_file(tmp_path, header):
    rows = "mary,ann\ntom,ann\neve,Mary\n".replace(",", ";" if ";" in header else ",")
    (tmp_path / "m.csv").write_text(header + rows)
    (tmp_path / "d.concept").write_text('relation Mother(person, person) from "m.csv"')
    rows = pc.load(tmp_path / "d.concept").rows("Mother")
    assert rows == [("mary", "ann"), ("tom", "ann"), ("eve", "Mary")]


def test_a_saved_program_carries_its_background(cli, tmp_path):
    data, rules, new = (tmp_path / f"{name}.concept" for name in ("data", "rules", "new"))
    data.write_text(
        "P(a). P(b). Q(b).\nbackground IF P(x) AND NOT Q(x) THEN R(x)\n"
        "background IF Q(x) THEN Unused(x)\n+ T(a)"
    )
    new.write_text('P("=1+1"). P(d). Q(d).')
    assert cli("learn", data, "-o", rules).status == 0
    assert "Unused" not in rules.read_text()
    assert cli("predict", rules, new).out.splitlines()[1].startswith("'=1+1,1,")
    assert cli("predict", rules, new, "--json").json["bindings"] == [{"x": "=1+1"}]
    assert cli("score", rules, data, "--json").json["accuracy"] == 1
    assert cli("learn", data, "-o", data).status == 2


def test_exports_keep_names_apart_and_text_inert():
    program = pc.parse('IF Big(x, "a). b(c") AND NOT "big one"(x) AND big_one(x) THEN Hit(x)')
    facts = 'big(1,"a). b(c"). big_one(1). #show hit/1.'
    assert shown(program.export("asp") + facts) == ["hit(1)"]
    assert program.export("prolog").splitlines() == [
        ":- multifile big/2, big_one_2/1, big_one/1.",
        "hit(A) :- big(A,'a). b(c'), big_one(A), \\+ big_one_2(A).",
    ]


def test_foil_gain_counts_bindings(cli, examples):
    options = ("--beam", 1, "--measure", "foil", "--trace", "--json")
    answer = cli("rule", examples / "daughter.concept", *options).json
    assert answer["rules"][0]["text"] == DAUGHTER
    assert answer["optimal"] is False
    gains = [level[0]["score"] for level in answer["trace"][1:]]
    assert gains == pytest.approx([9.8783, 2.2109], abs=1e-4)  # 3·log2(49/5), then 3·log2(5/3)


def test_a_search_that_runs_out_is_not_proved(monkeypatch, tune):
    monkeypatch.setattr(prepare, "STEPS", 1_500_000)
    tune(relaxation_start=-(10**9))
    program = pc.learn_rules(relatives(1, "Ancestor"), recursion=True)
    assert (program.size, program.optimal) == (7, False)


def test_recursion_from_a_few_examples_of_a_large_family(monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 3_000_000)
    whole, sample = relatives(1, "Ancestor", 100), Random(0).sample
    few = replace(
        whole, positives=sample(whole.positives, 60), negatives=sample(whole.negatives, 120)
    )
    assert pc.learn_rules(few, recursion=True).score(relatives(2, "Ancestor")).accuracy == 1


def test_ctrl_c_carries_the_best_program():
    costs = []

    def progress(program, cost):
        costs.append(cost)
        if len(costs) == 2:
            raise KeyboardInterrupt

    with pytest.raises(pc.Interrupted) as raised:
        pc.learn_rules(relatives(1, "Grandparent"), invent=True, progress=progress)
    assert (raised.value.best.size, raised.value.best.optimal) == (costs[0], False)


def test_a_program_that_clingo_does_not_confirm_is_not_given(monkeypatch):
    monkeypatch.setattr(
        stages, "readable", lambda rule, _: type(rule)(rule.head, rule.body[1:] * 2)
    )
    task = pc.parse("P(a). P(b). Q(a). Q(c).\n+ T(a)")
    with pytest.raises(pc.NoAnswerError, match="the programs reject"):
        pc.learn_rules(task)


@pytest.mark.parametrize(
    "words",
    [
        ("space", "--trace"),
        ("learn", "--beam", 3),
        ("learn", "--max-variables", 1),
        ("rule", "--measure", "foil"),
        ("rule", "--trace"),
    ],
)
def test_what_does_not_apply_is_refused(cli, examples, words):
    run = cli(words[0], examples / "daughter.concept", *words[1:])
    assert (run.status, run.out) == (2, "")


def test_a_cut_space_says_so(cli, examples):
    words = ("space", examples / "daughter.concept", "--max-variables", 3, "--all", "--limit", 4)
    answer = cli(*words, "--json").json
    assert (answer["count"], len(answer["members"]), answer["complete"]) == (10, 4, False)
    assert "the list is cut" in cli(*words).out


def test_a_program_of_no_rules_loads_back(cli, tmp_path):
    data, saved = tmp_path / "data.concept", tmp_path / "none.rules"
    data.write_text("P(a, b). P(b, c).\n+ T(a, c)")
    assert cli("learn", data, "--noise", "-o", saved, "--json").json["rules"] == []
    assert cli("predict", saved, data).out.splitlines() == ["T_1,T_2,rule,bindings"]
    assert cli("score", saved, data, "--json").json["missed"] == ["T(a, c)"]
    program = pc.learn_rules(pc.load(data), noise=True)
    assert pc.parse(str(program)) == program


def test_predict_needs_facts(cli, examples, tmp_path):
    (saved := tmp_path / "daughter.rules").write_text(DAUGHTER)
    run = cli("predict", saved, examples / "enjoysport.concept")
    assert (run.status, "holds no facts" in run.err) == (2, True)
    run = cli("predict", saved, examples / "daughter.concept")
    assert (run.status, run.err) == (0, "")


@pytest.mark.parametrize(
    "extend",
    [':- uses("color").', ":- body_literal(_, color, _, _).", ':- var_type(_, _, "things").'],
)
def test_a_misspelled_name_in_an_extension_is_refused(extend):
    with pytest.raises(pc.InputError, match="of this data"):
        pc.learn_rules(pc.parse(COLORS), extend=extend)


def test_prolog_export_avoids_built_ins():
    program = pc.parse("IF Is(x, y) AND Length(x) THEN Length2(x, y)")
    assert program.export("prolog").splitlines()[-1] == "length2(A,B) :- r_is(A,B), length(A)."
    assert program.export("asp") == "length2(A,B) :- is(A,B), length(A).\n"


def test_constraints_that_demand_literals_get_them():
    task = pc.parse("P(a). Q(a). Q(b). R(a). R(b). S(b).\n+ T(a)")
    program = pc.learn_rules(task, extend=':- not uses("Q"). :- not uses("R"). :- not uses("P").')
    assert (program.size, program.optimal) == (4, True)


def test_a_small_open_world_gets_a_recursive_program(monkeypatch, tune):
    monkeypatch.setattr(prepare, "STEPS", 2_000_000)
    tune(covering_delay=100_000)
    task = relatives(4, "Ancestor", people=22)
    task = replace(task, negatives=Random(0).sample(task.negatives, 60), world="open")
    assert pc.learn_rules(task, recursion=True).size <= 8
