"""The programs define what `learn` gives on relations: they refuse it, or with `asp` find it."""

from dataclasses import replace
from itertools import chain, combinations

import pytest
import relational_oracle as oracle

import pyconcept as pc
from pyconcept.logic.enumerate import prepare
from pyconcept.logic.exact import explain
from pyconcept.logic.exact import generate_and_test as exhaustive
from pyconcept.solver import strategy as programs
from pyconcept.solver.question import Rejected

LOOPS = """
Edge(a, a). Edge(a, b). Edge(b, c). Edge(c, a). Big(a). Big(c). Red(a). Red(b).
+ T(a)
- T(b)
- T(c)
max variables 2
max conditions 2
"""
TRAINS = """
Has(t1, a). Has(t1, b). Has(t2, c). Has(t3, d). Has(t3, e). Has(t4, f). Next(a, b). Next(d, e).
Short(a). Short(c). Short(d). Short(f). Closed(a). Closed(b). Closed(c). Closed(e).
+ East(t1)
+ East(t2)
"""


@pytest.fixture(autouse=True)
def no_advice(tune):
    tune(trial_steps=0)


@pytest.fixture
def folder(tmp_path):
    programs.copy_programs(tmp_path / "asp")
    return tmp_path / "asp"


def touch(folder, *names):
    """Edit programs harmlessly, which turns off the shortcuts that assume them."""
    for name in names:
        with (folder / f"{name}.lp").open("a") as file:
            file.write("% An edit.\n")


def edit(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new))


def cost(task, **options):
    try:
        program = pc.learn_rules(task, **options)
    except explain.NothingFits as error:
        assert "was found" not in error.cause
        return None
    assert program.optimal
    return program.size + program.mistakes


@pytest.mark.parametrize("seed", range(12))
def test_the_plain_programs_agree_with_the_search(seed, folder, tmp_path):
    touch(folder, "clause", "program", *["longer_rules"] * (seed % 4 < 2))
    world = oracle.world(seed, variables=3, conditions=2, closed=seed % 2)
    if seed % 2:
        examples = world.positives + world.negatives
        world = replace(world, positives=examples[:-2], negatives=examples[-2:])
    task = pc.load(world.saved(tmp_path)[0])
    options = {"noise": bool(seed % 2), "extend": world.constraint or None}
    options["min_coverage"] = 1 + seed % 3
    assert cost(task, asp=folder, **options) == cost(task, **options)


def test_an_edit_widens_the_language(folder):
    task = pc.parse("Big(a). Red(b). Raining(today).\n+ T(a)\n- T(b)\nrequire Raining")
    limits = {"max_variables": 2, "max_conditions": 2}
    assert cost(task, asp=folder, **limits) is None
    edit(folder, "clause.lp", "not linked(Arguments).", "not linked(Arguments), #false.")
    program = pc.learn_rules(task, asp=folder, **limits)
    assert (list(map(str, program)), program.optimal) == (
        ["IF Big(x) AND Raining(y) THEN T(x)"],
        True,
    )
    assert str(folder) in program.within


def test_an_edit_changes_what_a_mistake_costs(folder):
    assert pc.learn_rules(pc.parse(LOOPS), noise=True, asp=folder).size == 0
    edit(folder, "program.lp", "Rows * Cost, missed", "10 * Rows, missed")
    assert pc.learn_rules(pc.parse(LOOPS), noise=True, asp=folder).rules[0].correct == 1


@pytest.mark.parametrize("name", ["clause", "completion", "clause_coverage", "program"])
def test_a_broken_program_refuses_the_answer(name, monkeypatch):
    shipped = programs._shipped
    monkeypatch.setattr(programs, "_shipped", lambda n: shipped(n) + (":- #true." * (n == name)))
    with pytest.raises(Rejected, match=rf"{name}\.lp"):
        pc.learn_rules(pc.parse(LOOPS))


def test_a_cost_that_the_program_does_not_share_is_an_error(monkeypatch):
    shipped = programs._shipped
    monkeypatch.setattr(programs, "_shipped", lambda n: shipped(n).replace("Size * Cost,", "1,"))
    with pytest.raises(Rejected, match="the cost"):
        pc.learn_rules(pc.parse(LOOPS))


@pytest.mark.parametrize("option", ["recursion", "invent"])
def test_what_no_program_defines_is_refused(folder, option):
    assert pc.learn_rules(pc.parse(LOOPS), asp=folder, **{option: True}).optimal
    touch(folder, "program")
    with pytest.raises(pc.InputError, match="without recursion"):
        pc.learn_rules(pc.parse(LOOPS), asp=folder, **{option: True})


def test_a_cut_search_says_how_far_it_got(folder, examples, monkeypatch):
    touch(folder, "clause", "longer_rules")
    monkeypatch.setattr(prepare, "STEPS", 2_500_000)
    program = pc.learn_rules(pc.load(examples / "daughter.concept"), asp=folder, max_variables=4)
    assert (program.size, program.optimal) == (3, False)
    assert "conditions was tried" in str(program.claim)


def test_ctrl_c_keeps_the_best_so_far(folder, monkeypatch):
    touch(folder, "clause", "longer_rules")
    proposed = exhaustive.ClauseDefinition.proposed

    def interrupted(self, conditions):
        if conditions == 2:
            raise KeyboardInterrupt
        return proposed(self, conditions)

    monkeypatch.setattr(exhaustive.ClauseDefinition, "proposed", interrupted)
    with pytest.raises(pc.Interrupted) as raised:
        pc.learn_rules(pc.parse(LOOPS), noise=True, asp=folder)
    assert "up to 1 condition was tried" in str(raised.value.best.claim)


# Edits to program.lp, each with what a program then costs, or None if it is not allowed. A rule is
# its size and its examples. Each but the first would make some pruning of the usual search wrong.
CHARGE = "cost(10, rule(Rule)) :- picked(Rule)."
COSTS = {
    CHARGE: lambda rules: sum(size + 10 for size, _ in rules),
    "cost(9 - 3 * Size, bonus(Rule)) :- picked(Rule), rule(Rule, Size).": (
        lambda rules: sum(9 - 2 * size for size, _ in rules)
    ),
    ":- #count { Rule : picked(Rule) } != 2.": (
        lambda rules: sum(size for size, _ in rules) if len(rules) == 2 else None
    ),
    "cost(5, twice(E)) :- picked(A), picked(B), A < B, covers(A, E), covers(B, E).": (
        lambda rules: (
            sum(size for size, _ in rules)
            + 5 * sum(len(one & other) for (_, one), (_, other) in combinations(rules, 2))
        )
    ),
}


@pytest.mark.parametrize("seed", range(16))
def test_an_optimum_under_edited_costs_is_that_of_brute_force(seed, folder, tmp_path):
    statement, cost_of = list(COSTS.items())[seed % len(COSTS)]
    edit(folder, "program.lp", "#show picked/1.", f"{statement}\n#show picked/1.")
    world = oracle.world(seed, arity=1, variables=3, features=False, closed=True)
    world = replace(world, max_rules=2)
    examples = {*world.positives, *world.negatives}

    def seen(body):
        return len(body) + 1, oracle.derived(body, 1, world.facts) & examples

    try:
        program = pc.learn_rules(pc.load(world.saved(tmp_path)[0]), asp=folder)
        assert program.optimal
        found, limits = cost_of([seen(oracle.body_of(str(r))) for r in program]), program.within
    except explain.NothingFits as error:
        assert "no program fits" in error.cause
        found, limits = None, error.limits
    rules = set(map(seen, oracle.bodies(world, limits)))
    programs = chain(combinations(rules, 1), combinations(rules, 2))
    fitting = [p for p in programs if set().union(*(rows for _, rows in p)) == {*world.positives}]
    assert found == min((c for c in map(cost_of, fitting) if c is not None), default=None)


def test_a_charge_for_each_rule_is_proved_without_listing_long_rules(folder, monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 3_000_000)
    edit(folder, "program.lp", "#show picked/1.", f"{CHARGE}\n#show picked/1.")
    program = pc.learn_rules(pc.parse(TRAINS), asp=folder)
    assert (len(program), program.size, program.optimal) == (1, 4, True)
    assert "at most 12 rules of more than 2 conditions" in program.within


def test_a_reward_for_length_is_never_called_optimal_too_soon(folder, monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 2_000_000)
    edit(folder, "program.lp", "cost(Size * Cost,", "cost(20 - Size,")
    program = pc.learn_rules(pc.parse(TRAINS), asp=folder)
    assert program.size >= 4 and not program.optimal


def test_edits_to_other_programs_change_nothing(folder, examples):
    relational = {"clause", "completion", "clause_coverage", "program", "bad_body"}
    for file in folder.glob("*.lp"):
        if file.stem not in relational:
            file.write_text(":- #true.\n")
    task = pc.load(examples / "ancestor.concept")
    program = pc.learn_rules(task, recursion=True, asp=folder)
    assert program.optimal and program == pc.learn_rules(task, recursion=True)
