"""A task can compute, and do nothing else. What doesn't end is stopped, and leaves no process."""

import os
import signal
import subprocess
import time

import pytest
from locations import ROOT
from prolog_tasks import answers_to, folder, needs_swipl

import pyconcept as pc
from pyconcept.logic.prolog import swipl

BIAS = "head_pred(f,1). body_pred(small,1). body_pred(other,1)."
SMALL = "small(N) :- N < 3.\n"
EXAMPLES = "pos(f(1)). pos(f(2)). neg(f(5))."
WRITE = "open('FILE', write, S), close(S)"


def task(tmp_path, text):
    return folder(tmp_path / "task", SMALL + text, BIAS, EXAMPLES)


@pytest.fixture
def started(monkeypatch):
    """The processes that a test starts."""
    processes, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(swipl.subprocess, "Popen", recorded)
    return processes


@needs_swipl
@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (f":- {WRITE}.", 0, "bk.pl:2: this directive is not run"),
        (f":- initialization(({WRITE})).", 0, "this directive is not run"),
        (":- use_module(writer).", 0, "this directive is not run"),
        (f"other(_) :- {WRITE}.", 2, "bk.pl:2: other/1 calls open/3, which is not safe"),
        (f"other(X) :- deeper(X).\ndeeper(_) :- \\+ ({WRITE}).", 2, "other/1 calls open/3"),
        (f"term_expansion(X, X) :- {WRITE}.\nother(9).", 0, "term_expansion/2 can't be defined"),
        (f"user:term_expansion(X, X) :- {WRITE}.\nother(9).", 0, "can't be defined"),
        (f"system:goal_expansion(X, X) :- {WRITE}.\nother(X) :- X > 9.", 0, "can't be defined"),
        ("other(_) :- G =.. [tell, 'FILE'], call(G).", 2, "a goal that is built as it runs"),
        (f"other(_) :- assertz((later :- {WRITE})), later.", 2, "other/1 calls assertz/1"),
        (f":- dynamic later/0.\nother(_) :- assertz((later => {WRITE})), later.", 2, "assertz/1"),
        ("other(_) :- use_module(writer).", 2, "other/1 calls use_module/1"),
        ("other(_) :- print_message(error, format('~@', [tell('FILE')])).", 2, "print_message/2"),
    ],
)
def test_no_task_writes_a_file(text, status, said, cli, tmp_path, monkeypatch):
    file = tmp_path / "written"
    monkeypatch.chdir(tmp_path)
    writer = f":- module(writer, []).\n:- {WRITE}.\n"
    (tmp_path / "writer.pl").write_text(writer.replace("FILE", str(file)))
    run = cli("learn", task(tmp_path, text.replace("FILE", str(file))))
    assert not file.exists()
    assert run.status == status
    assert said in run.out + run.err


@needs_swipl
@pytest.mark.parametrize("name", ["attribute-hook", "format-option", "term-string"])
def test_a_goal_in_an_option_or_an_attribute_is_refused(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("learn", ROOT / "tests" / "faults" / "prolog" / name)
    assert run.status == 2
    assert "bk.pl:1: p/1 calls" in run.err
    assert list(tmp_path.iterdir()) == []


@needs_swipl
@pytest.mark.parametrize(
    "text",
    [
        # Goals that are built, or put together from a closure.
        "p(_) :- G = halt, G.",
        "p(_) :- call(:, user, halt).",
        "p(_) :- call(',', true, halt).",
        "p(_) :- call(call, call, halt).",
        "p(_) :- maplist(call, [halt]).",
        "p(_) :- maplist([G]>>G, [halt]).",
        "p(_) :- L = [], call(L>>halt).",
        "p(_) :- call({}/halt).",
        "p(_) :- halt().",
        "p(_) :- [file].",
        # Other modules.
        "p(_) :- system:halt.",
        "p(_) :- M = lists, M:append(_, _, _).",
        "p(_) :- apply:maplist(halt, [0]).",
        "p(_) :- server:serve.",
        # A definition of its own must not hide what the compiler does with a control construct.
        "p(_) :- @(halt, user).\n@(_, _).",
        "p(_) :- $(halt).\n$(_).",
        "p(_) :- (fail | halt).\n'|'(_, _).",
        "p(_) :- (halt *-> true).\n'*->'(_, _).",
        "p(_) :- bagof(_, a^halt, _).\n_^_.",
        "p(_) :- call(atom_to_term, a, b, c, d, e, f, g, h, i), call(halt, 1).\ncall(_, _).",
        # Its own predicates that call an argument.
        "p(_) :- run(halt).\nrun(G) :- G.",
        "p(_) :- outer(halt).\nouter(G) :- inner(call(G)).\ninner(G) :- G.",
        "p(_) :- a(true).\na(G) :- b, G.\nb :- a(halt).",
        "p(_) :- run(_).\nrun(G) :- G = halt, G.",
        "p(_) :- run([halt]).\nrun([G]) :- G.",
        "p(_) :- maplist(run, [halt]).\nrun(G) :- G.",
        "p(_) :- run((true, true)).\nrun(G) :- setarg(1, G, halt), G.",
        "p(_) :- run(a, true).\n:- table run(_, max).\nrun(_, G) :- G = halt, G.",
        "p(_) :- run(true).\nrun(G) :- G, run(call(G, more)).",
        # Tabling, grammars, guards, coroutines, exceptions and dicts.
        ":- table p(lattice(join/3)).\np(1). p(2).\njoin(_, _, _) :- halt.",
        ":- table p(po(open/2)).\np(1). p(2).\nopen(_, _) :- halt.",
        ":- table p(lattice(open)).\np(1). p(2).",
        "p(_) :- phrase(word, _).\nword --> {halt}.",
        "p(_) :- phrase(word(halt), _).\nword(G) --> G.",
        "p(X), halt => X = 1.",
        "p(X) :- freeze(X, halt), X = 1.",
        "p(X) :- when(nonvar(X), halt), X = 1.",
        "p(_) :- catch(throw(a), _, halt).",
        "p(_) :- setup_call_cleanup(true, true, halt).",
        "p(X) :- X = task{}.hook().",
        # State that SWI-Prolog itself reads, and what it would load on demand.
        "p(_) :- set_prolog_flag(quasi_quotations, true).",
        "p(_) :- nb_setval(key, value).",
        "p(_) :- assertz(user:portray(_)).",
        "p(X) :- getenv('HOME', X).",
        "p(X) :- read_file_to_string(file, X, []).",
        "p(X) :- read_term(X, []).",
        # What would run while the text is read.
        "p({|html||text|}).",
        ":- if(halt).\np(1).\n:- endif.",
        ":- if(q).\np(1).\n:- endif.\nq :- halt.",
    ],
)
def test_each_way_to_name_a_goal_is_refused(text):
    with pytest.raises(pc.InputError, match=r"bk.pl:\d.*(not safe|built into|syntax|decided)"):
        answers_to(text)


@needs_swipl
@pytest.mark.parametrize(
    "text",
    [
        ":- halt.",
        ":- initialization(halt).",
        ":- initialization(halt, main).",
        ":- dynamic q/1, halt.",
        ":- assertz(q(1)), halt.",
        ":- assertz((p(2) :- halt)).",
        ":- table p(lattice(system:halt/3)).",
        ":- set_prolog_flag(autoload, false), op(700, xfx, user:op).",
        ":- use_module(library(arithmetic)), arithmetic_function(f/0).\nf(_) :- halt.",
        "goal_expansion(_, _) :- halt.",
        "user:portray(_) :- halt.",
        "user:exception(_, _, _) :- halt.",
        "user:message_hook(_, _, _) :- halt.",
        "prolog:message(_, _, _) :- halt.",
        "attr_unify_hook(_, _) :- halt.",
        ":- table p/1.\n'$table_mode'(_, _, _) :- halt.",
        "p(_) :- catch(term_to_atom(_, '{|q||text|}'), _, fail).\nq(_, _, _, _) :- halt.",
        "p(_) :- catch(_ is f, _, fail).\nf(_) :- halt.",
    ],
)
def test_directives_and_hooks_that_would_do_more_than_compute_never_run(text):
    assert answers_to(f"{text}\np(1).") == ["1"]


@needs_swipl
def test_aleph_files_are_vetted_too(cli, tmp_path):
    file = tmp_path / "written"
    write = WRITE.replace("FILE", str(file))
    modes = ":- modeh(1, f(+n)), modeb(1, other(+n)).\n"
    (tmp_path / "task.f").write_text("f(1).")
    (tmp_path / "task.n").write_text("f(5).")
    (tmp_path / "more.pl").write_text(f":- {write}.\nother(X) :- X < 3, {write}.")
    (tmp_path / "task.b").write_text(f"{modes}:- {write}.\n:- [more].")
    run = cli("learn", tmp_path / "task.b")
    assert (run.status, file.exists()) == (2, False)
    assert "more.pl:2: other/1 calls open/3" in run.err


@needs_swipl
def test_saved_rules_are_vetted_too(cli, tmp_path):
    file, rules = tmp_path / "written", tmp_path / "rules.concept"
    rules.write_text(f'IF small(x) AND tell("{file}") THEN f(x)\n')
    run = cli("score", rules, task(tmp_path, ""))
    assert not file.exists()
    assert run.status == 2
    assert "tell/1" in run.err


@needs_swipl
@pytest.mark.parametrize(
    "text",
    [
        "other(X) :- other(X).",
        "other(X) :- X is foo + 1.",
        "other(X) :- writeln(X), throw(ball).",
        "other(_) :- length(_, 1000000000).",
    ],
)
def test_a_call_that_loops_or_raises_fails_and_is_counted(text, tmp_path):
    program = pc.learn_rules(pc.load(task(tmp_path, text)))
    assert str(program.rules[0]) == "IF small(x) THEN f(x)"
    assert "3 calls that looped or raised" in program.within
    assert "other (3)" in program.notes[-1]


@needs_swipl
def test_a_program_that_would_not_end_is_not_printed(tmp_path):
    bk = "loops(N) :- (N > 0, N < 3 -> true ; loops(N)).\nlow(N) :- N < 5.\nhigh(N) :- N > 0."
    bias = "head_pred(f,1). body_pred(loops,1). body_pred(low,1). body_pred(high,1)."
    program = pc.learn_rules(pc.load(folder(tmp_path, bk, bias, EXAMPLES + " neg(f(0)).")))
    assert {literal.relation for literal in program.rules[0].body} == {"low", "high"}
    assert "without loops, with which a program did not end" in program.within


# It catches the signal that the limit on inferences has passed.
ENDLESS = "other(X) :- catch(spin, _, true), other(X).\nspin :- spin."


@needs_swipl
def test_an_endless_background_ends_on_time(cli, started, tmp_path):
    start = time.monotonic()
    run = cli("learn", task(tmp_path, ENDLESS), "--time-limit", 0.4)
    assert time.monotonic() - start < 3
    assert run.status == 1
    assert "time limit" in run.err
    assert [process.poll() is None for process in started] == [False]


@needs_swipl
def test_an_endless_background_ends_without_a_time_limit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(swipl, "_PATIENCE", 0.5)
    run = cli("learn", task(tmp_path, ENDLESS))
    assert run.status == 1
    assert "gave no answer" in run.err


@needs_swipl
@pytest.mark.skipif(os.name != "posix", reason="it needs an alarm")
def test_ctrl_c_leaves_no_process(cli, started, tmp_path):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        assert cli("learn", task(tmp_path, ENDLESS)).status == 130
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert all(process.poll() is not None for process in started)


def test_only_prolog_needs_swipl(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = cli("learn", task(tmp_path, ""))
    assert run.status == 2
    assert "bk.pl:1:15: arithmetic is not Datalog, and swipl is not on the path" in run.err
    assert "swi-prolog-nox" in run.err
    assert (
        cli("learn", folder(tmp_path / "facts", "small(1). small(2).", BIAS, EXAMPLES)).status == 0
    )
