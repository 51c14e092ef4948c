"""Comparisons, arithmetic and the other kinds of literal, from text to answer and to exports."""

import subprocess
import sys
from fractions import Fraction
from random import Random

import pytest
from locations import ROOT, TESTS
from prolog_tasks import needs_swipl, swipl

import pyconcept as pc
from pyconcept.errors import InputError, LimitError
from pyconcept.logic.builtins import BUILTINS, Builtin
from pyconcept.logic.evaluate import least_model as evaluate

FAULTS = TESTS / "faults" / "relations"
ANSWERS = {
    "boxes.concept": ["IF Height(x, y) AND y > 10 THEN Tall(x)"],
    "head-constant.concept": [
        'IF Late(x) THEN Status(x, "bad")',
        'IF Paid(x) THEN Status(x, "good")',
    ],
    "none.concept": ["IF Node(x) AND NOT Edge(x, _) THEN Sink(x)"],
    "twice.concept": ["IF Edge(x, x) THEN Loop(x)"],
    "known-target": ["IF married(y, x) THEN married(x, y)"],
    "class-argument": [
        'IF paint(x, "blue") THEN pace(x, "slow")',
        'IF paint(x, "red") THEN pace(x, "quick")',
    ],
}


def texts(rules):
    return sorted(map(str, rules))


def derived(rules, facts):
    return [found.row for found in pc.parse(rules).predict(pc.parse(facts))]


@pytest.mark.parametrize("name", ANSWERS)
def test_each_kind_of_literal_is_learned_saved_and_applied(cli, tmp_path, name):
    words = ["--constants"] if name == "class-argument" else []
    answer = cli("learn", FAULTS / name, *words, "--json").json
    assert (sorted(r["text"] for r in answer["rules"]), answer["optimal"]) == (ANSWERS[name], True)
    cli("learn", FAULTS / name, *words, "-o", saved := tmp_path / "rules.concept")
    assert cli("score", saved, FAULTS / name, "--json").json["accuracy"] == 1
    small = (
        "--max-conditions",
        2,
        "--max-variables",
        2,
        "--asp",
        ROOT / "asp",
    )
    assert cli("learn", FAULTS / name, *words, *small, "--json").json["size"] == answer["size"]


def test_a_known_fact_never_proves_itself():
    rules = "IF Knows(x, y) AND Friend(x, z) THEN Friend(x, y)\nallow observed"
    facts = "Knows(a, b). Knows(a, c). Friend(a, b)."
    (found,) = pc.parse(rules).predict(pc.parse(facts))
    assert (found.row, found.bindings["z"]) == (("a", "c"), "b")


@pytest.mark.parametrize(
    ("facts", "compared"),
    [
        ("Age(a, 30). Age(b, 2.5).\n+ T(a)", ["Age"]),
        ("Age(a, 30). Age(b, old).\n+ T(a)", []),
        ("relation Age(person, code)\nAge(a, 30). Age(b, 2).\n+ T(a)", []),
        ("relation Age(person, years)\nallow numbers of years\nAge(a, 3).\n+ T(a)", ["Age"]),
        ("disallow numbers\nAge(a, 30). Age(b, 2).\n+ T(a)", []),
        ("".join(f"Age({n}, {18 + n % 63}).\n" for n in range(1, 101)) + "+ T(1)", ["Age"]),
        ("".join(f"Boss({n}, {n // 2}).\n" for n in range(2, 101)) + "+ T(2)", []),
        ("Car(1, 4). Car(1, 5). Car(2, 6). Car(2, 7). Long(4). Open(6).\n+ T(1)", []),
        ("Edge(1, 2). Edge(2, 3). Edge(3, 4).\n+ T(1)", []),
        ("Stars(1, 2). Stars(2, 1). Stars(9, 2). Boss(1, 9). Boss(9, 1).\n+ T(1)", ["Stars"]),
    ],
)
def test_only_numbers_that_are_no_keys_are_compared(facts, compared):
    task = pc.parse(facts)
    assert [
        key[0] for key, kinds in task.types.items() if {*kinds} & {*task.bias.numbers}
    ] == compared


def parcels(seed, count, flipped=0):
    random, lines = Random(seed), []
    for n in range(count):
        weight, size = round(random.uniform(0, 50), 2), random.randrange(1000)
        lines += [f"Weight(p{n}, {weight}). Size(p{n}, {size})."]
        lines += [f"{'-+'[(weight > 20 and size <= 700) != (n < flipped)]} Late(p{n})"]
    return pc.parse("\n".join(lines))


@pytest.mark.parametrize("flipped", [0, 4])
def test_two_cuts_among_many_values_hold_on_new_data(flipped):
    task = parcels(1, 100, flipped)
    program = pc.learn_rules(task, noise=bool(flipped), max_variables=3, max_conditions=4)
    assert (program.size, program.optimal) == (5, True)
    assert program.mistakes <= flipped and "any threshold" in program.within
    assert pc.parse(str(program)).score(parcels(2, 400)).accuracy > 0.96


def test_two_numbers_of_different_things_are_compared():
    ages = dict(zip("abcdef", [50, 20, 35, 35, 61, 8], strict=True))
    bosses = dict(zip("abcdef", "cfdeac", strict=True))
    lines = [f"Age({p}, {ages[p]}). Boss({p}, {bosses[p]})." for p in ages]
    lines += [f"+ Senior({p})" for p in ages if ages[p] > ages[bosses[p]]]
    lines += [
        "Age(g, 70). Age(h, 80). Boss(g, h). Age(i, 3). Age(j, 1). Boss(i, j).",
        "+ Senior(i)",
    ]
    program = pc.learn_rules(pc.parse("\n".join(lines)))
    assert (program.size, program.optimal) == (5, True) and " < " in str(program)


def test_a_proof_that_leaves_out_comparisons_says_so(tune):
    tune(first_round=0, patience=0, share_per_feature=1)
    random = Random(0)
    lines = [f"Age(p{n}, {random.random()}). A(p{n // 2}). B(p{n + 50})." for n in range(200)]
    lines += [f"C(p{2 * n})." for n in range(100)] + [f"+ T(p{2 * n})" for n in range(25, 50)]
    program = pc.learn_rules(pc.parse("\n".join(lines)))
    assert (program.size, program.optimal) == (4, True)
    assert "no comparison" in program.within and "with comparisons" not in program.within


@pytest.mark.parametrize(("rule", "expected"), [("", "y > 10"), ('">"', "y <= 7")])
def test_constraints_see_comparisons(rule, expected):
    text = (
        FAULTS / "boxes.concept"
    ).read_text() + "Gap(b1, 6). Gap(b2, 1). Gap(b3, 2). Gap(b4, 8)."
    extend = f":- comparison(_, {rule}, (_, cut))." if rule else ':- uses("Gap").'
    assert expected in str(pc.learn_rules(pc.parse(text), extend=extend))


VALUES = ["0", "3", "-2", "0.1", "0.2", "0.3", "2.5", "7000000000", "none"]
FORMULAS = {
    "a + b = 0.3": lambda a, b: a + b == Fraction(3, 10),
    "a * b > 2147483647": lambda a, b: a * b > 2**31 - 1,
    "c = (a - b) / 3 AND c * 3 + b = a": lambda a, b: True,
    "a / b >= 1.5": lambda a, b: b != 0 and a / b >= Fraction(3, 2),
    "-a < b <= 2.5": lambda a, b: -a < b <= Fraction(5, 2),
    "c = a AND c > b AND b != 0.1": lambda a, b: a > b != Fraction(1, 10),
}


def pairs_case(formula, values=VALUES):
    pairs = [(a, b) for a in values for b in values]
    holds = FORMULAS.get(formula) or eval(f"lambda a, b: {formula}")
    true = [n for n, p in enumerate(pairs) if "none" not in p and holds(*map(Fraction, p))]
    return pc.parse(f"IF Pair(n, a, b) AND {formula} THEN Good(n)"), pairs, true


def pair_facts(pairs, spell=str):
    return "\n".join(f"pair({n},{spell(a)},{spell(b)})." for n, (a, b) in enumerate(pairs))


@pytest.mark.parametrize("formula", FORMULAS)
def test_arithmetic_is_exact_and_is_read_back(formula):
    program, pairs, true = pairs_case(formula)
    for model in (program, pc.parse(str(program))):
        assert sorted(int(p.row[0]) for p in model.predict(pc.parse(pair_facts(pairs)))) == true


@needs_swipl
def test_arithmetic_means_the_same_in_prolog(tmp_path):
    cases = [
        pairs_case(formula, VALUES if "/ 3" not in formula else VALUES[:7]) for formula in FORMULAS
    ]
    asked = [([pair_facts(pairs), model.export("prolog")], "good(I)") for model, pairs, _ in cases]
    assert swipl(tmp_path, asked) == [str(true).replace(" ", "") for _, _, true in cases]


def clingo(text):
    command = [sys.executable, "-m", "clingo", "--enable-python", "-V0"]
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("formula", ["a + b = 0.3", "a / b >= 1.5", "a * b - 1 > b"])
def test_arithmetic_means_the_same_in_asp(formula):
    program, pairs, true = pairs_case(formula, VALUES if "." in formula else VALUES[:3])
    facts = pair_facts(pairs, lambda v: v if len(v) < 3 or v == "none" else f'"{v}"')
    exported = program.export("asp")
    assert ("#script" in exported) == ("." in formula)
    assert set(clingo(f"{facts}\n{exported}#show good/1.")[:-1]) == {f"good({n})" for n in true}


@pytest.mark.parametrize("name", ["decimals", "known-target", "none.concept"])
def test_plain_clingo_selects_the_same_program(cli, tmp_path, name):
    (data := tmp_path / "decimals.concept").write_text(
        "Height(a, 100.5). Height(b, 12). Height(c, 8). Height(d, 2.5).\n+ Tall(a)\n+ Tall(b)"
    )
    source = data if name == "decimals" else FAULTS / name
    size = cli("learn", source, "--json").json["size"]
    assert clingo(cli("facts", source).out)[-5:-2] == ["Optimization:", str(size), "0"]


def test_asp_without_decimals_refuses_them():
    exported = pc.parse("IF Height(x, h) AND h > 10 THEN Tall(x)").export("asp")
    assert "tall(a)" in clingo(f"height(a,12).\n{exported}")
    assert clingo(f'height(a,"2.5").\n{exported}') == ["UNSATISFIABLE"]


@needs_swipl
def test_exports_keep_blanks_and_known_facts(tmp_path):
    rule = "IF edge(x, y) AND tie(x, z) AND NOT edge(y, _) THEN tie(x, y)\nallow observed"
    facts = "edge(1,2). edge(1,3). edge(1,4). edge(4,1). tie(1,2)."
    assert derived(rule, facts) == [("1", "3")]
    program = pc.parse(rule)
    atoms = clingo(f"{facts}\n{program.export('asp')}#show predicted_tie/2.")
    assert atoms[:-1] == ["predicted_tie(1,3)"]
    assert swipl(tmp_path, [([facts, program.export("prolog")], "predicted_tie(1,I)")]) == ["[3]"]


def test_background_arithmetic_gives_numbers_to_compare():
    lines = ["background IF Debt(x, d) AND Income(x, i) AND r = d / i THEN Ratio(x, r)"]
    for n, (debt, income) in enumerate([(1, 3), (20, 30), (5, 6), (10, 70), (90, 100), (40, 300)]):
        lines += [f"Debt(c{n}, {debt}). Income(c{n}, {income})."]
        lines += [f"+ Risky(c{n})"] if 2 * debt > income else []
    program = pc.learn_rules(pc.parse("\n".join(lines)))
    assert texts(program) == ["IF Ratio(x, y) AND y > 0.5 THEN Risky(x)"]
    assert derived(str(program), "Debt(n, 2). Income(n, 3). Debt(z, 1). Income(z, 0).") == [("n",)]


@pytest.mark.parametrize("step", ["x + 1", "x * x"])
def test_endless_arithmetic_is_stopped(monkeypatch, step):
    monkeypatch.setattr(evaluate, "MAX_COMPUTED", 100)
    with pytest.raises(LimitError, match="comput"):
        derived(f"IF N(x) THEN T(x)\nbackground IF N(x) AND y = {step} THEN N(y)", "N(2).")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("h > limit", "nothing gives the variable limit"),
        ('h > "tall"', "compares numbers"),
        ("h + > 3", "not a formula"),
        ("h = a + b", "nothing gives the variable a"),
        ("h = tall", "nothing gives the variable tall"),
        ("h IN {1, 2}", "can't use IN"),
    ],
)
def test_a_bad_comparison_names_its_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        pc.parse(f"IF Height(x, h) AND {body} THEN Tall(x)")


def test_a_new_builtin_is_read_learned_and_exported(monkeypatch):
    forms = ("Divides({0}, {1})", "{1} \\ {0} = 0", "{1} mod {0} =:= 0")
    monkeypatch.setitem(
        BUILTINS, "Divides", Builtin(2, lambda a, b: b % a == 0, *forms, learned=True)
    )
    pairs = [(3, 9), (4, 9), (7, 21), (8, 21), (5, 5), (0, 5), (2, 7), (2, 30)]
    lines = [f"Pack(o{n}, {a}, {b})." for n, (a, b) in enumerate(pairs)]
    task = pc.parse("\n".join([*lines, *(f"+ Even(o{n})" for n in (0, 2, 4, 7))]))
    program = pc.learn_rules(task)
    assert texts(program) == ["IF Pack(x, y, z) AND Divides(y, z) THEN Even(x)"]
    assert pc.parse(str(program)).score(task).mistakes == 0
    assert "C \\ B = 0" in program.export("asp")
