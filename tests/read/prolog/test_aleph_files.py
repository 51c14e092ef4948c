"""Aleph's NAME.b, NAME.f and NAME.n, from the files to an answer."""

import random
import shutil

import pytest

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.modes import keeps_modes
from pyconcept.solver.strategy import SHIPPED

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")

MODES = """
:- modeh(1, good(+box)).
:- modeb(*, has(+box, -item)), modeb(1, color(+item, #color)).
:- modeb(1, weight(+item, -grams)).
:- modeb(1, gteq(+grams, #int)).
gteq(X, Y) :- number(Y), !, X >= Y.
gteq(X, X).
"""


@pytest.fixture
def aleph(tmp_path):
    def made(b, f="good(a).", n="good(b).", name="task"):
        for suffix, text in (("b", b), ("f", f), ("n", n)):
            (tmp_path / f"{name}.{suffix}").write_text(text)
        return tmp_path / f"{name}.b"

    return made


def boxes(
    seed, many, flipped=0.0, is_good=lambda items: any(c == "red" and w > 50 for c, w in items)
):
    draw, facts, sides = random.Random(seed), [], ([], [])
    for box in range(many):
        items = [(draw.choice(["red", "blue", "tan"]), 10 * draw.randint(1, 9)) for _ in range(3)]
        for k, (color, weight) in enumerate(items):
            item = f"i{box}_{k}"
            facts += [
                f"has(b{box},{item}).",
                f"color({item},{color}).",
                f"weight({item},{weight}).",
            ]
        sides[is_good(items) == (draw.random() < flipped)].append(f"good(b{box}).")
    return MODES + "\n".join(sorted(facts)), *map("\n".join, sides)


def test_modes_give_constants_and_cuts_without_prolog(aleph, cli, tmp_path):
    path, saved = aleph(*boxes(0, 40)), tmp_path / "saved.concept"
    assert pc.load(path).prolog is None
    assert cli("learn", path, "-o", saved).status == 0
    assert 'has(x, y) AND color(y, "red") AND weight(y, z) AND z > 50' in saved.read_text()
    fresh = aleph(*boxes(1, 60), name="fresh")
    assert cli("score", saved, fresh, "--json").json["accuracy"] == 1
    assert len(cli("predict", saved, fresh, "--json").json["tuples"]) == len(
        pc.load(fresh).positives
    )
    assert cli("check", path).status == 0


def test_noise_is_not_learned(aleph):
    program = pc.learn_rules(pc.load(aleph(*boxes(2, 200, 0.1))), noise=True)
    assert not program.optimal
    assert program.score(pc.load(aleph(*boxes(3, 300)))).accuracy > 0.97


def test_costs_and_folds_reach_the_noisy_search(aleph):
    task = pc.load(aleph(*boxes(4, 60, 0.2)))
    plain = pc.learn_rules(task, noise=True, folds=2)
    eager = pc.learn_rules(task, noise=True, cost={"positive": 10})
    assert len(plain.validation.cards) == 2
    assert len(eager.score(task).missed) < len(plain.score(task).missed)


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(("limit", "fits"), [("*", True), ("2", True), ("1", False)])
def test_recall_limits_the_literals_with_one_input(aleph, limit, fits, noise):
    b, f, n = boxes(5, 40, is_good=lambda items: {"red", "tan"} <= {color for color, _ in items})
    b = b.replace("modeb(*", f"modeb({limit}").replace(":- modeb(1, weight", "% ")
    try:
        program = pc.learn_rules(
            pc.load(aleph(b, f, n)), noise=noise, max_conditions=4, max_variables=3
        )
    except pc.NoAnswerError:
        assert not fits
    else:
        assert (program.mistakes == 0) == fits


@pytest.mark.parametrize("setting", ["i, 2", "clauselength, 4", "newvars, 1"])
def test_settings_limit_a_rule(aleph, setting):
    b, f, n = boxes(6, 60)
    program = pc.learn_rules(pc.load(aleph(f":- set({setting}).\n{b}", f, n)), noise=True)
    assert program.rules
    assert not any('"red"' in str(rule) and " > " in str(rule) for rule in program)


def test_python_and_asp_agree_on_recall_and_depth(aleph):
    b = """:- modeh(1, good(+t)), modeb(*, e(+t, -t)), set(newvars, 3), set(clauselength, 4).
    e(a, b). e(a, c). """
    free = pc.load(aleph(b))
    every = ClauseDefinition(free, None, SHIPPED, Effort()).proposed(3)
    for text in (
        b.replace("*", "1"),
        b.replace("*", "2"),
        b + ":- set(i, 1).",
        b + ":- set(i, 2).",
    ):
        task = pc.load(aleph(text))
        kept = ClauseDefinition(task, None, SHIPPED, Effort()).proposed(3)
        assert kept == [rule for rule in every if keeps_modes(rule, task.bias)] != every


def test_what_is_not_honoured_is_named(aleph):
    b = """:- modeh(1, good(+t)), modeb(1, p(+t)), modeb(1, q(+t)), modeb(1, r([+t])).
    :- determination(good/1, p/1), determination(good/1, s/1).
    :- set(evalfn, laplace).  :- lazy_evaluate(p/1).
    p(a). q(a). prune(_) :- fail. false :- hypothesis(_, _, _)."""
    task = pc.load(aleph(b))
    assert task.bias.relations == (("p", 1),)
    for name in ("q/1", "r/1", "s/1", "evalfn", "lazy_evaluate", "hooks not run: false/0, prune/1"):
        assert name in " ".join(task.notes)


def test_all_faults_come_at_once(aleph, cli):
    b = ":- modeh(1, good(+t)).\n:- modeb(p(+t)).\np(a b).\n:- set(i, x).\np(.\n:- [lost].\n"
    run = cli("check", aleph(b, "good(a).\ngood(X).\n", "good(b\n"))
    assert run.status == 2
    for place in ("b:2", "b:3", "b:4", "b:5", "b:6", "f:2", "n:1"):
        assert f"task.{place}" in run.err


def test_only_files_in_the_folder_are_consulted(tmp_path):
    (folder := tmp_path / "task").mkdir()
    (tmp_path / "outside.pl").write_text("p(a).")
    (folder / "link.pl").symlink_to(tmp_path / "outside.pl")
    (folder / "data.pl").write_text(":- [data, 'task.b'], modeb(1, p(+t)).\np(a).")
    (folder / "task.f").write_text("good(a).")
    (path := folder / "task.b").write_text(":- modeh(1, good(+t)).\n:- consult(data).\np(b).")
    assert sorted(pc.load(path).rows("p")) == [("a",), ("b",)]
    for name in ("link", "'../outside'"):
        path.write_text(f":- modeh(1, good(+t)).\n:- [{name}].")
        with pytest.raises(pc.InputError, match="outside the task's folder"):
            pc.load(path)


@needs_swipl
def test_prolog_answers_what_datalog_cannot(aleph):
    b = """:- modeh(1, good(+n)), modeb(1, slow(+n)), modeb(1, rest(+n, #int)).
    slow(X) :- slow(X).
    rest(X, R) :- R is X mod 3."""
    f, n = ("\n".join(f"good({k})." for k in range(60) if (k % 3 == 1) == s) for s in (True, False))
    program = pc.learn_rules(pc.load(aleph(b, f, n)), noise=True)
    assert list(map(str, program)) == ["IF rest(x, 1) THEN good(x)"]
    assert "without slow" in program.within


@needs_swipl
def test_a_determination_of_the_target_allows_recursion(aleph):
    b = """:- mode(*, mem(+item, +list)), modeb(1, first(+list, -item)).
    :- modeb(1, rest(+list, -list)), set(i, 3).
    first([H|_], H). rest([_|T], T)."""
    f, n = (
        "mem(a,[a]). mem(a,[b,a]). mem(c,[a,b,c]). mem(d,[a,b,c,d,e]).",
        "mem(a,[b]). mem(c,[a,b]).",
    )
    assert pc.learn_rules(pc.load(aleph(b, f, n))).size == 5


def test_runs_of_facts_are_read_as_the_parser_reads_them(aleph):
    cells = ["0.50", "-0.0000", "0.00001", "10.0", "'a'", "'1'", "'f(a), b.'", "''", "' '", "a1"]
    rows = [[first, second] for first in cells for second in cells]
    head = ":- modeh(1, good(+t)).\n"
    for some in (rows, [row for row in rows if "'" not in "".join(row)]):
        quick, parsed = (
            pc.load(aleph(head + "\n".join(f"p({gap}{a}, {b})." for a, b in some))).rows("p")
            for gap in ("", " ")
        )
        assert quick == parsed
        assert len(quick) == len(some)
