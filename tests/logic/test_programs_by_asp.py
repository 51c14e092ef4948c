"""The programs define what `learn` gives on relations: they refuse it, or with `asp` find it."""

from dataclasses import replace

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


@pytest.fixture(autouse=True)
def no_advice(monkeypatch):
    monkeypatch.setattr(explain, "_TRIAL_STEPS", 0)


@pytest.fixture
def folder(tmp_path):
    programs.copy_programs(tmp_path / "asp")
    return tmp_path / "asp"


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
def test_unedited_programs_agree_with_the_search(seed, folder, tmp_path):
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
    with pytest.raises(pc.InputError, match="without recursion"):
        pc.learn_rules(pc.parse(LOOPS), asp=folder, **{option: True})


def test_a_cut_search_says_how_far_it_got(folder, examples, monkeypatch):
    monkeypatch.setattr(prepare, "STEPS", 2_500_000)
    program = pc.learn_rules(pc.load(examples / "daughter.concept"), asp=folder, max_variables=4)
    assert (program.size, program.optimal) == (3, False)
    assert "conditions was tried" in str(program.claim)


def test_ctrl_c_keeps_the_best_so_far(folder, monkeypatch):
    proposed = exhaustive.ClauseDefinition.proposed

    def interrupted(self, conditions):
        if conditions == 2:
            raise KeyboardInterrupt
        return proposed(self, conditions)

    monkeypatch.setattr(exhaustive.ClauseDefinition, "proposed", interrupted)
    with pytest.raises(pc.Interrupted) as raised:
        pc.learn_rules(pc.parse(LOOPS), noise=True, asp=folder)
    assert "up to 1 condition was tried" in str(raised.value.best.claim)
