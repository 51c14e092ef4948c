"""Exit statuses, the interactive dialogue, limits, Ctrl-C and pipes."""

import io
import json
import subprocess
import sys

import pytest
from hard_spaces import haussler

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.tables.best_rule.branch_and_bound import BranchAndBound
from pyconcept.write.report import write_whole

PYCONCEPT = [sys.executable, "-m", "pyconcept"]
# The command, with Ctrl-C sent half a second after it first waits for clingo.
INTERRUPTED = """
import os, signal, threading
from pyconcept.cli.main import script
from pyconcept.solver.worker import Worker

def first_wait(*args):
    Worker._wait = wait
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    return wait(*args)

wait, Worker._wait = Worker._wait, first_wait
script()
"""


@pytest.mark.parametrize(
    ("argv", "status", "words"),
    [
        (["space", "cars"], 0, "conflict"),
        (["classify", "cars", "<Japan, Honda, Red, 1990, Economy>"], 1, "empty"),
        (["classify", "cars", "<Japan, Honda, Red, 1990, Economy>", "--errors", "min"], 0, "for"),
        (["classify", "cars", "<Japan, Honda>"], 2, "2 values, not 5"),
        (["ask", "cars"], 1, "empty"),
        (["ask", "badminton"], 1, "one hypothesis is left"),
        (["rule", "cars", "--min-coverage", "99"], 1, "no rule"),
        (["rule", "cars", "--measure", "lapace"], 2, 'Did you mean "laplace"'),
        (["rule", "cars", "--top", "0"], 2, "1 or more"),
        (["rule", "cars", "--trace"], 2, "--beam"),
        (["rule", "cars", "--time-limit", "0"], 1, "time limit"),
        (["space", "cars", "--errors", "some"], 2, "whole number"),
        (["space", "cars", "--terms", "2", "--trace"], 2, "--terms"),
        (["space", "cars", "--positive", "maybe"], 2, "not a class"),
        (["space", "nowhere"], 2, "nowhere"),
        (["spaces", "cars"], 2, "invalid choice"),
        (["predict", "cars", "rows.csv"], 2, "rules"),
    ],
)
def test_statuses(cli, examples, argv, status, words):
    run = cli(argv[0], examples / f"{argv[1]}.concept", *argv[2:])
    assert run.status == status
    assert words in (run.err if status else run.out)


def test_what_rule_prints_parses_back(cli, examples):
    path = examples / "playtennis.concept"
    assert (
        list(pc.parse(cli("rule", path, "--top", 3).out).rules)
        == pc.best_rule(pc.load(path), top=3).rules
    )
    assert len(pc.parse(cli("rule", path, "--beam", 2, "--trace").out).rules) == 1


def test_a_function_as_the_measure(examples):
    data = pc.load(examples / "playtennis.concept")

    def profit(p, n, P, N):
        return p - 3 * n

    plain, declared = (pc.best_rule(data, measure=m) for m in (profit, pc.monotone(profit)))
    assert (plain.score, plain.optimal, declared.score, declared.optimal) == (4, False, 4, True)


def test_ask_picks_from_a_file_and_classify_reads_one(cli, examples, tmp_path):
    (rows := tmp_path / "rows.csv").write_text(
        "Wind,Sky,AirTemp,Humidity,Water,Forecast\n"
        "strong,sunny,warm,high,warm,same\nstrong,sunny,cold,high,warm,same\n"
    )
    data = examples / "enjoysport.concept"
    assert [cli("ask", data, rows, "--json").json[key] for key in ("row", "for")] == [2, 2]
    assert [r["for"] for r in cli("classify", data, rows, "--json").json["results"]] == [6, 2]


@pytest.mark.parametrize("answer", ["y", "n"])
@pytest.mark.parametrize("name", ["enjoysport", "enjoysport-negative-first", "rectangles"])
def test_the_dialogue_converges_and_saves(cli, examples, tmp_path, monkeypatch, name, answer):
    saved = tmp_path / "answers.concept"

    class User(io.StringIO):
        def readline(self):
            return f"{saved}\n" if "Save" in sys.stderr.getvalue() else answer + "\n"

    monkeypatch.setattr(sys, "stdin", User())
    result = cli("ask", examples / f"{name}.concept", "--interactive", "--json").json
    assert result["count"] == 1
    assert cli("space", saved, "--json").json["general"] == result["general"]


@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt, 130), (pc.LimitError("x"), 0)])
def test_a_stopped_search_prints_its_best_rule(cli, examples, monkeypatch, stop, status):
    def explore(self):
        raise stop

    monkeypatch.setattr(BranchAndBound, "explore", explore)
    run = cli("rule", examples / "playtennis.concept")
    assert run.status == status
    assert "IF " in run.out
    assert "not proved" in run.out


def test_a_time_limit_cuts_a_list_without_end(cli, tmp_path):
    (path := tmp_path / "h.concept").write_text(haussler(40))
    answer = cli("space", path, "--limit", 0, "--time-limit", 1, "--json").json
    assert not answer["complete"]
    assert answer["specific"]


def test_the_clock_replaces_the_steps():
    assert (Effort().steps(5), Effort(60).steps(5)) == (5, None)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_ctrl_c(tmp_path):
    (path := tmp_path / "h.concept").write_text(haussler(40))
    (tmp_path / "x.lp").write_text(
        ":- #count { X, Y, Z : X = 1..9999, Y = 1..9999, Z = 1..9999, X * Y * Z \\ 2 = 2 } > 0."
    )
    for more in (["--limit", "0"], ["--extend", tmp_path / "x.lp"]):
        done = subprocess.run(
            [sys.executable, "-c", INTERRUPTED, "space", path, *more],
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (done.returncode, done.stderr.splitlines()[-1]) == (130, "Interrupted.")


def test_python_exits_cleanly_with_a_list_half_read():
    space = f"pc.version_space(pc.parse({haussler(20)!r}))"
    script = f"import pyconcept as pc; members = iter({space}); next(members)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_ends_quietly(tmp_path):
    (path := tmp_path / "h.concept").write_text(haussler(12))
    argv = [*PYCONCEPT, "space", path, "--limit", "0"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_the_smallest_run_imports_nothing_heavy(examples):
    script = (
        "import sys; from pyconcept.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    argv = [sys.executable, "-c", script, "space", examples / "enjoysport.concept", "--json"]
    answer, modules = subprocess.run(argv, capture_output=True, text=True).stdout.splitlines()
    assert json.loads(answer)["count"] == 6
    assert not {"numpy", "oxidd", "narwhals", "joblib", "pandas"} & set(modules.split())


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    (path := tmp_path / "rules.concept").write_text("old")

    def half(self, data):
        self.write_text("ne")
        raise KeyboardInterrupt

    monkeypatch.setattr(type(path), "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(path, "new")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("rules.concept", "old")]


def test_the_type_stub_lists_the_public_names(examples):
    stub = (examples.parent / "pyconcept" / "__init__.pyi").read_text()
    assert sorted(line.split()[-1] for line in stub.splitlines() if " as " in line) == pc.__all__
    assert all(getattr(pc, name) for name in pc.__all__)
