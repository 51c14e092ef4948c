"""Accuracy beside Aleph's, on five folds of each NAME.b under a folder."""

from __future__ import annotations

import shutil
import subprocess
from argparse import Namespace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import pyconcept as pc
from benchmarks.common import row, whole_command

_FOLDS = 5
_SECONDS = 5
_WIDTHS = (18, 12)
# Aleph learns with settings that suit noise, says when it has done, and then counts what is right.
_GOAL = """
    get_time(Start), read_all(train),
    set(minpos, 3), set(minacc, 0.75), set(noise, 1000), set(verbosity, 0), induce, get_time(End),
    read_file_to_terms('test.f', Pos, []), read_file_to_terms('test.n', Neg, []),
    include(call, Pos, Found), exclude(call, Neg, Spared), append(Found, Spared, Right),
    append(Pos, Neg, All), length(Right, Some), length(All, Many),
    Seconds is End - Start, Accuracy is 100 * Some / Many,
    format('~n~4f ~4f~n', [Accuracy, Seconds])
"""


def run(args: Namespace) -> None:
    if not (args.aleph and args.aleph_tasks):
        return print("Give --aleph and --aleph-tasks")
    titles = ("Aleph %", "Aleph (s)", f"limit {_SECONDS} %", "whole (s)", "half %", "whole (s)")
    row("task", *titles, widths=_WIDTHS)
    results = []
    for path in sorted(args.aleph_tasks.rglob("*.b")):
        if not args.only or path.stem in args.only:
            results.append(_means([_fold(path, k, args.aleph.resolve()) for k in range(_FOLDS)]))
            row(path.stem, *results[-1], widths=_WIDTHS)
    return row("mean", *_means(results), widths=_WIDTHS)


def _means(rows: list[list[float]]) -> list[float]:
    return [mean(column) for column in zip(*rows, strict=True)]


def _fold(path: Path, fold: int, aleph: Path) -> list[float]:
    """Accuracy and seconds: of Aleph, of a fixed limit, and of half its time or one second."""
    with TemporaryDirectory() as name:
        folder = Path(shutil.copytree(path.parent, Path(name, "task")))
        for part in ("train", "test"):
            shutil.copy(path, folder / f"{part}.b")
            for suffix in (".f", ".n"):
                lines = [line for line in path.with_suffix(suffix).read_text().split("\n") if line]
                own = [e for k, e in enumerate(lines) if (k % _FOLDS == fold) == (part == "test")]
                (folder / (part + suffix)).write_text("\n".join(own) + "\n")
        command = ["swipl", "-q", "-g", f"consult('{aleph}'), {_GOAL}", "-t", "halt"]
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=True)
        accuracy, seconds = map(float, done.stdout.split()[-2:])
        test, limits = pc.load(folder / "test.b"), (_SECONDS, max(1, seconds / 2))
        return [accuracy, seconds, *(cell for s in limits for cell in _ours(folder, test, s))]


def _ours(folder: Path, test: Any, limit: float) -> tuple[float, float]:
    rules = folder / "learned.concept"
    rules.unlink(missing_ok=True)
    ours = whole_command("learn", folder / "train.b", "--noise", "--time-limit", limit, "-o", rules)
    program: Any = None if ours.status else pc.load(rules, rules=True)
    return 0 if ours.status else 100 * program.score(test).accuracy, ours.seconds
