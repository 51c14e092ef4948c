"""Negated modes, thresholds on the head, unused arguments, and the settings for noise."""

import itertools
import random
import shutil
import subprocess

import clingo
import pytest
from locations import ROOT

import pyconcept as pc

FAULTS = ROOT / "tests" / "faults" / "prolog"
needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")


@pytest.fixture
def aleph(tmp_path):
    def loaded(b, f, n=""):
        for suffix, text in (("b", b), ("f", f), ("n", n)):
            (tmp_path / f"task.{suffix}").write_text(text)
        return pc.load(tmp_path / "task.b")

    return loaded


def texts(program):
    return sorted(map(str, program))


def test_a_threshold_on_the_heads_number_is_learned_saved_and_applied(cli, aleph, tmp_path):
    saved = tmp_path / "saved.concept"
    assert cli("learn", FAULTS / "head-number.b", "-o", saved).status == 0
    program = pc.load(saved)
    assert texts(program) == ["IF x > 5 THEN big(x)"]
    fresh = aleph((FAULTS / "head-number.b").read_text(), "big(100). big(6).", "big(-3).")
    assert program.score(fresh).accuracy == 1
    assert list(map(str, program.predict(fresh))) == ["big(6)", "big(100)"]
    assert str(pc.best_rule(fresh).rule).startswith("IF x > ")
    assert len(pc.learn_rules(pc.load(FAULTS / "head-number.b"), noise=True)) == 1


def test_an_unsafe_rule_is_a_member_of_its_version_space():
    space = pc.version_space(pc.load(FAULTS / "head-number.b"), max_conditions=1)
    assert "IF x > 5 THEN big(x)" in space and "IF x > 9 THEN big(x)" not in space


def test_a_number_in_the_head_is_named_as_the_cause():
    with pytest.raises(pc.NoAnswerError, match="number of the head itself, try `allow unsafe`"):
        pc.learn_rules(pc.parse("relation Big(number)\nOdd(1).\n+ Big(7)\n+ Big(9)\n- Big(3)"))


def test_an_unsafe_rule_needs_its_statement_and_some_examples():
    with pytest.raises(pc.InputError, match="nothing gives the variable x a value"):
        pc.parse("IF x > 5 THEN Big(x)")
    with pytest.raises(pc.InputError, match="no examples"):
        pc.parse("IF x > 5 THEN Big(x)\nallow unsafe").predict(pc.parse("Size(a, 7)."))


def test_an_unsafe_rule_is_exported_to_asp():
    control = clingo.Control()
    exported = pc.parse("IF x > 5 THEN Big(x)\nallow unsafe").export("asp")
    control.add(exported + "example(3; 9).")
    control.ground()
    assert [str(atom.symbol) for atom in control.symbolic_atoms.by_signature("big", 1)] == [
        "big(9)"
    ]


@needs_swipl
def test_an_unsafe_rule_is_exported_to_prolog(tmp_path):
    (path := tmp_path / "big.pl").write_text(
        pc.parse("IF x > 5 THEN Big(x)\nallow unsafe").export("prolog")
    )
    command = ["swipl", "-q", "-g", "big(9), \\+ big(3)", "-t", "halt", path]
    assert subprocess.run(command, check=False).returncode == 0


@needs_swipl
def test_non_datalog_allows_an_unused_argument():
    task = pc.load(FAULTS / "unused-argument")
    program = pc.learn_rules(task)
    assert texts(program) == ["IF add(y, z, w) THEN total(x, y, z, w)"]
    assert program.optimal
    assert pc.parse(str(program)).score(task).accuracy == 1


def test_an_unused_argument_is_named_as_the_cause(cli, tmp_path):
    (tmp_path / "bias.pl").write_text("head_pred(f,2). body_pred(p,1).")
    (tmp_path / "bk.pl").write_text("p(a).")
    (tmp_path / "exs.pl").write_text("pos(f(mon,a)). pos(f(tue,a)). neg(f(mon,b)).")
    run = cli("learn", tmp_path)
    assert run.status == 1
    assert "non_datalog" in run.err and "misspelled" not in run.err
    (tmp_path / "bias.pl").write_text("head_pred(f,2). body_pred(p,1). non_datalog.")
    assert texts(pc.learn_rules(pc.load(tmp_path))) == ["IF p(y) THEN f(x, y)"]


def test_a_negated_mode_gives_a_negated_literal():
    program = pc.learn_rules(pc.load(FAULTS / "not-mode.b"))
    assert texts(program) == ["IF pet(x) AND NOT swims(x) THEN walks(x)"]


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("modes", ["not(p(+t)) q(+t)", "p(+t) not(q(+t))", "\\+(p(+t)) p(+t)"])
def test_each_relation_keeps_the_signs_of_its_modes(aleph, modes, noise):
    b = ":- modeh(1, good(+t)), modeb(1, any(+t)).\n"
    b += "".join(f":- modeb(1, {mode}).\n" for mode in modes.split())
    b += " ".join(f"any({k}). {'pq'[k % 2]}({k})." for k in range(40))
    f, n = (" ".join(f"good({k})." for k in range(side, 40, 2)) for side in (1, 0))
    task = aleph(b, f, n)  # the positives are those with q, and without p
    if modes == "p(+t) not(q(+t))":
        with pytest.raises(pc.NoAnswerError):
            pc.learn_rules(task)
        assert pc.learn_rules(task, noise=True).mistakes == 20
    else:
        wanted = "IF q(x)" if "q" in modes else "IF any(x) AND NOT p(x)"
        assert texts(pc.learn_rules(task, noise=noise)) == [f"{wanted} THEN good(x)"]


def test_a_mode_that_can_not_be_used_is_named_as_the_cause(aleph):
    b = ":- modeh(1, good(+t)), modeb(1, p(+t)), modeb(1, q([+t])).\np(a). p(b). q(f(a))."
    with pytest.raises(pc.NoAnswerError) as raised:
        pc.learn_rules(aleph(b, "good(a).", "good(b)."))
    assert "q/1" in str(raised.value) and "label" not in str(raised.value)


def test_a_task_for_a_tree_gives_rules_for_each_class(aleph):
    b = """:- set(tree_type, classification), set(dependent, 2).
    :- modeh(1, class(+pet, -class)), modeb(1, coat(+pet, #coat)).
    coat(rex, fur). coat(tib, fur). coat(pol, down)."""
    program = pc.learn_rules(aleph(b, "class(rex, beast). class(tib, beast). class(pol, bird)."))
    assert texts(program) == [
        'IF coat(x, "down") THEN class(x, "bird")',
        'IF coat(x, "fur") THEN class(x, "beast")',
    ]


def flags(seed, examples):
    """Three random flags, and labels that follow `p OR (q AND r)` with some flipped."""
    draw = random.Random(seed)
    has = {name: {k for k in range(examples) if draw.random() < 0.45} for name in "pqr"}
    policy = has["p"] | has["q"] & has["r"]
    positives = {k for k in range(examples) if (k in policy) != (draw.random() < 0.12)}
    b = ":- modeh(1, good(+t)), modeb(1, p(+t)), modeb(1, q(+t)), modeb(1, r(+t)).\n"
    b += " ".join(f"{name}({k})." for name in has for k in has[name])
    sides = (positives, set(range(examples)) - positives)
    return has, positives, (b, *(" ".join(f"good({k})." for k in side) for side in sides))


@pytest.mark.parametrize("seed", range(8))
def test_the_cheapest_program_within_noise_minpos_and_minacc(aleph, seed):
    has, positives, (b, f, n) = flags(seed, 40)
    noise, minpos, minacc = 1 + seed % 3, [1, 6][seed % 2], [0, 0.85][seed // 4]
    b += f"\n:- set(noise, {noise}), set(minpos, {minpos}), set(minacc, {minacc})."
    program = pc.learn_rules(aleph(b, f, n), method="smallest", noise=True)

    def subsets(items):
        return (some for n in range(len(items) + 1) for some in itertools.combinations(items, n))

    rules = []
    for body in filter(None, subsets("pqr")):
        rows = set.intersection(*map(has.get, body))
        right = len(rows & positives)
        if right >= minpos and len(rows) - right <= noise and right >= minacc * len(rows):
            rules.append((1 + len(body), rows))
    assert program.optimal and "each rule covering" in program.within
    assert program.cost == min(
        sum(size for size, _ in some) + len(positives ^ set().union(*(rows for _, rows in some)))
        for some in subsets(rules)
    )


@pytest.mark.parametrize("noise", [12, 1000])
def test_the_setting_noise_needs_no_option_and_limits_each_rule(aleph, noise):
    _, _, (b, f, n) = flags(0, 300)
    program = pc.learn_rules(aleph(f"{b}\n:- set(noise, {noise}), set(minacc, 0.7).", f, n))
    assert program.rules and all(rule.wrong <= noise for rule in program)
    assert ("IF p(x) THEN good(x)" in texts(program)) == (noise == 1000)


def test_minpos_leaves_a_lone_positive_without_a_rule(aleph):
    b = ":- modeh(1, good(+t)), modeb(1, p(+t)), modeb(1, q(+t)), set(minpos, 2).\n"
    b += "p(a). p(b). q(c)."
    with pytest.raises(pc.NoAnswerError, match="minpos") as raised:
        pc.learn_rules(aleph(b, "good(a). good(b). good(c).", "good(d)."))
    assert texts(raised.value.partial) == ["IF p(x) THEN good(x)"]
    assert raised.value.partial.missed == (("c",),)
