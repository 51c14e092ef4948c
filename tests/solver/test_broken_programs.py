"""Every shipped program has a say: without it, a command fails or gives another answer."""

import shutil

import pytest
from locations import ROOT

from pyconcept.core import shipped
from pyconcept.solver import strategy as programs
from pyconcept.spaces.rule_sets import table_search as rule_sets

SPACE = "space examples/enjoysport.concept"
RULE = "rule examples/playtennis.concept"
SMALLEST = "learn examples/playtennis.concept --method smallest"
OPTIMAL = "learn examples/playtennis.concept --method optimal --max-rules 2"
NEAR_BEST = "space examples/playtennis.concept --terms 2 --errors min"
CLAUSES = "examples/daughter.concept --max-variables 2 --max-conditions 2"
BANS = "tests/faults/claims/bad-body"
EXTENSION = ':- uses("Sky"), not uses("Wind").'

# The commands whose answers each program defines. EXTEND stands for the extension's option.
COMMANDS = {
    "bad_body": [f"learn {BANS}", f"rule {BANS}"],
    "best_rule": [RULE, f"{RULE} --top 3", f"rule {CLAUSES}"],
    "bias": [f"{SPACE} EXTEND", "rule examples/enjoysport.concept EXTEND"],
    "candidate": [f"rule {CLAUSES}"],
    "clause": [f"{command} {CLAUSES}" for command in ("space", "rule", "learn")],
    "clause_coverage": [f"{command} {CLAUSES}" for command in ("space", "rule", "learn")],
    "completion": [f"rule {CLAUSES}", f"learn {CLAUSES}"],
    "consistent": [SPACE, f"space {CLAUSES}"],
    "coverage": [SPACE, RULE, SMALLEST, OPTIMAL, NEAR_BEST],
    "excluded": [RULE, SMALLEST],
    "general": [SPACE],
    "generality": [f"{SPACE} EXTEND"],
    "hypothesis": [SPACE, RULE, SMALLEST, OPTIMAL, NEAR_BEST],
    "legend": ["facts examples/enjoysport.concept"],
    "longer_rules": [],  # it only shortens a proof under another edit
    "most_general": [f"{SPACE} EXTEND"],
    "most_specific": [f"{SPACE} EXTEND"],
    "optimal_list": [OPTIMAL],
    "patterns": [f"{SPACE} --terms 2"],
    "probe": [SPACE],
    "program": [f"learn {CLAUSES}", f"learn {CLAUSES} --noise"],
    "smallest": [SMALLEST],
    "simplest": [f"{SPACE} --stats"],
    "teaching": [f"{SPACE} --teach"],
    "terms": [f"{SPACE} --terms 2", NEAR_BEST],
    "vocabulary": [f"{SPACE} EXTEND", "learn examples/enjoysport.concept --method smallest EXTEND"],
    "votes": ["classify examples/enjoysport.concept <sunny,warm,high,weak,warm,same>"],
    "where": [f"{SPACE} --where size<2"],
    "where_conjunction": [f"{SPACE} --where size<2"],
}
ONLY_FOR_SHORTCUTS = {"completion", "legend", "patterns", "probe"}
ONLY_FOR_EDITS = {"excluded", "votes"}


def cases(without):
    return [(n, line) for n, lines in COMMANDS.items() if n not in without for line in lines]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run a command line, with a copy of the programs standing in for the shipped ones."""
    for name in ("asp", "grammars"):
        shutil.copytree(ROOT / name, tmp_path / "package" / name)
    shutil.copytree(ROOT / "asp", tmp_path / "mine")
    (tmp_path / "extend.lp").write_text(EXTENSION)
    monkeypatch.setattr(shipped, "_PACKAGE", tmp_path / "package")
    monkeypatch.setattr(rule_sets, "FEW_CONJUNCTIONS", 0)  # so that patterns.lp is needed
    monkeypatch.chdir(ROOT)

    def run(line, *more):
        programs._shipped.cache_clear()
        words = [f"--extend={tmp_path}/extend.lp" if w == "EXTEND" else w for w in line.split()]
        return cli(*words, *more)

    yield run
    programs._shipped.cache_clear()


def check_breaking(file, command):
    whole = command()
    assert whole.status == 0, whole.err
    file.write_text(file.read_text() + "\n:- #true.\n")
    broken = command()
    assert broken.out != whole.out
    assert "Proved" not in broken.out
    assert broken.out or (broken.status and broken.err)
    file.unlink()
    missing = command()
    assert (missing.status, missing.out) == (2, "")
    assert file.name in missing.err


def test_every_program_is_listed():
    assert set(COMMANDS) == {file.stem for file in (ROOT / "asp").glob("*.lp")}


@pytest.mark.parametrize(("name", "line"), cases(without=ONLY_FOR_EDITS))
def test_a_shipped_program_that_is_broken_or_missing(run, tmp_path, name, line):
    check_breaking(tmp_path / "package" / "asp" / f"{name}.lp", lambda: run(line))


@pytest.mark.parametrize(("name", "line"), cases(without=ONLY_FOR_SHORTCUTS))
def test_a_copy_that_is_broken_or_missing(run, tmp_path, name, line):
    check_breaking(tmp_path / "mine" / f"{name}.lp", lambda: run(line, "--asp", tmp_path / "mine"))
