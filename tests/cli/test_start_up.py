"""What keeps a relational run short changes none of its answers."""

import subprocess
import sys

import pyconcept as pc

BIAS = "head_pred(f,1). body_pred(p,1).\n"


def folder(path, background):
    (path / "bias.pl").write_text(BIAS)
    (path / "exs.pl").write_text("pos(f(a1)).\nneg(f(b)).\n")
    (path / "bk.pl").write_text(background)
    return path


def test_a_long_run_of_facts_is_read_whole_and_in_order(tmp_path):
    rows = [(f"a{n}", "c") if n == 7000 else (f"a{n}",) for n in range(12_000)]
    task = pc.load(folder(tmp_path, "".join(f"p({', '.join(row)}).\r\n" for row in rows)))
    assert list(task.facts["p", 1]) == [row for row in rows if len(row) == 1]


def test_a_relational_run_imports_no_tables_and_no_parser(tmp_path):
    command = ["-X", "importtime", "-m", "pyconcept", "learn", str(folder(tmp_path, "p(a1).\n"))]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Proved optimal" in done.stdout
    assert "clingo" in imported
    assert not imported & {"pyconcept.read.tables.datasets", "lark", "numpy"}
