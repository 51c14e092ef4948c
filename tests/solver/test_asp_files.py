"""Each file in `tests/asp` is facts for some programs, beside the models that they should give.

`% load:` names the programs, the one under test first, and `% options:` are clingo's.
Each `% model:` lists the shown atoms of one answer set, or of one optimum.
"""

import clingo
import pytest
from locations import ROOT, TESTS

PROGRAMS = ROOT / "asp"
CASES = sorted((TESTS / "asp").glob("*.lp"))


def stated(case, key):
    lines = case.read_text().splitlines()
    return [line.split()[2:] for line in lines if line.startswith(f"% {key}:")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_models(case):
    (names,), warnings = stated(case, "load"), []
    options = [word for line in stated(case, "options") for word in line]
    control = clingo.Control(["0", "--opt-mode=optN", *options], lambda _, m: warnings.append(m))
    for file in (*(PROGRAMS / name for name in names), case):
        control.load(str(file))
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        best = (model for model in models if model.optimality_proven or not model.cost)
        found = [sorted(map(str, model.symbols(shown=True))) for model in best]
    assert sorted(found) == sorted(map(sorted, stated(case, "model")))
    assert not warnings


def test_every_shipped_program_has_a_test_of_its_own():
    tested = {stated(case, "load")[0][0] for case in CASES}
    assert tested == {file.name for file in PROGRAMS.glob("*.lp")}
