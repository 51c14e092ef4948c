"""The entry points have types that a user's checker can follow, and examples that run."""

import doctest
import runpy
import subprocess
import sys
from importlib.util import find_spec

import pytest
from locations import ROOT, TESTS

import pyconcept as pc

SCRIPT = TESTS / "typed_script.py"


@pytest.mark.skipif(not find_spec("mypy"), reason="needs mypy")
def test_a_script_passes_strict_checking_with_no_any():
    options = ["--strict", "--disallow-any-expr", "--follow-imports=silent"]
    options += ["--cache-dir", ROOT / ".mypy_cache" / "script"]
    command = [sys.executable, "-m", "mypy", *options, SCRIPT]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_that_script_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert runpy.run_path(str(SCRIPT))["program"].optimal


@pytest.mark.parametrize("name", ["version_space", "best_rule", "learn_one_rule", "learn_rules"])
def test_an_entry_point_has_an_example_that_runs(name):
    (test,) = doctest.DocTestFinder().find(getattr(pc, name), globs={})
    failed, tried = doctest.DocTestRunner().run(test)
    assert (failed, tried > 1) == (0, True)
