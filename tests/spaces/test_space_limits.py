"""Version spaces at the edges: little memory, many columns, wide ranges, cuts and Ctrl-C."""

import itertools
import os
import random
import subprocess
import sys
import threading

import pytest
from locations import TESTS

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.solver import worker

FAULTS = TESTS / "faults"


def capped(*argv, stack=8192):
    """Run Python with 1 GB of address space, and `stack` KiB of stack."""
    shell = f'ulimit -v 1000000 && ulimit -s {stack} && exec "$@"'
    command = ["sh", "-c", shell, "sh", sys.executable, *map(str, argv)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs a cap on address space")


@linux
def test_every_command_runs_in_a_gigabyte(tmp_path):
    data, rules = str(FAULTS / "crashes/two-rows.csv"), str(tmp_path / "r")
    commands = [[name, data] for name in ("space", "ask", "rule", "check", "facts")]
    commands += [["classify", data, data], ["learn", data, "-o", rules]]
    commands += [[name, rules, data] for name in ("predict", "score")]
    run = capped("-c", f"from pyconcept.cli.main import main; exit(any(map(main, {commands})))")
    assert run.returncode == 0, run.stderr
    assert "1,048,575 of" in run.stdout


@linux
def test_a_diagram_deeper_than_the_stack_is_counted():
    script = """
import pyconcept as pc
space = pc.version_space(pc.parse(f"+ <{'x,' * 4000}x>\\n- <{'z,' * 4000}z>"))
assert space.count() == 2**4001 - 1
assert space.classify(["x"] * 4000 + ["z"]).votes_against == 2**4000
"""
    run = capped("-c", script, stack=256)
    assert run.returncode == 0, run.stderr


def test_counting_leaves_the_process_as_it_was():
    assert pc.version_space(pc.load(FAULTS / "crashes/two-rows.csv")).count() == 2**20 - 1
    assert ("OXIDD_STACK_SIZE" in os.environ, threading.stack_size()) == (False, 0)


def test_the_statistics_of_a_wide_range_skip_what_members_use(cli):
    answer = cli("space", FAULTS / "crashes/wide-range.concept", "--stats", "--json").json
    assert answer["conditions"]["never"][0]["value"] == 999_999_991


def test_a_query_may_lie_between_the_values_seen(cli):
    answer = cli("ask", FAULTS / "spaces/two-numbers.concept", "--json").json
    assert (answer["instance"], answer["for"], answer["against"]) == ({"Age": 31}, 2, 2)
    answer = cli("ask", FAULTS / "claims/query-on-cut.concept", "--errors", 1, "--json").json
    assert (answer["for"], answer["against"], answer["optimal"]) == (60, 93, True)


def test_the_trace_shows_what_s_tried(cli):
    steps = cli("space", FAULTS / "files/collapse.concept", "--trace").out.split("\n\n")
    assert "rejected  <?, ?>: it covers example 2" in steps[3]


@linux
def test_ctrl_c_in_a_tight_loop_leaves_the_space_usable(examples):
    script = f"""
import signal, pyconcept as pc
space = pc.version_space(pc.load({str(examples / "enjoysport.concept")!r}))
member = space.general[0]
assert member in space
signal.signal(signal.SIGALRM, signal.default_int_handler)
for k in range(150):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.002 + k * 1e-5)
        for _ in range(100):
            assert member in space
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        assert member in space
"""
    run = capped("-c", script)
    assert run.returncode == 0, run.stderr


def test_ctrl_c_at_any_point_of_starting_a_worker_is_only_ctrl_c():
    """A tracer raises it before each instruction in turn, as a signal could."""

    def interrupted_at(instruction):
        left = instruction

        def trace(frame, event, _):
            nonlocal left
            frame.f_trace_opcodes = True
            if event == "opcode" and (left := left - 1) == 0:
                raise KeyboardInterrupt
            return trace

        usual = sys.gettrace()
        sys.settrace(trace)
        try:
            worker.in_worker(int, lambda: None, Effort())
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(usual)
        return False

    assert len(list(itertools.takewhile(interrupted_at, itertools.count(1)))) > 50
    assert (worker.in_worker(int, lambda: None, Effort()), worker.still_working()) == (0, False)


def wide_table(columns):
    """Three positives that agree in every column, and a negative that differs in the first."""
    cells = {f"c{k}": ["a", "a", "a", "a" if k else "b"] for k in range(columns)}
    return pc.from_frame({**cells, "y": ["yes", "yes", "yes", "no"]})


def test_a_wide_space_that_cannot_be_counted_is_not_listed_in_vain(monkeypatch):
    rng = random.Random(0)
    cells = {f"c{k}": rng.choices("ab", k=20) for k in range(600)}
    data = pc.from_frame({**cells, "y": ["yes", "no"] * 10})
    monkeypatch.setattr("pyconcept.spaces.conjunctions.engine.ConjunctionEngine._few_members", None)
    with pytest.raises(pc.LimitError, match="limit of 500 nodes"):
        pc.version_space(data, errors=6, max_nodes=500).count()


@pytest.mark.parametrize("columns", [7, 8, 12, 40])
def test_a_wide_space_is_counted_exactly(columns):
    assert pc.version_space(wide_table(columns), errors=1).count() == 2**columns
