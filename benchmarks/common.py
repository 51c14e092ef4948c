"""Timing and printing for every suite."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

COMMAND = str(Path(sys.executable).with_name("pyconcept"))
EXAMPLES = Path(__file__).parent.parent / "examples"
# A child starts with its parent's peak memory, so a small process has to launch it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Timed(NamedTuple):
    seconds: float
    result: Any


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    output: str


def side_by_side(*jobs: Callable[[], Any], seconds: float = 1.5) -> list[Timed]:
    """Each job's median time. They take turns, so that a busy moment falls on all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    results = [None] * len(jobs)
    while (
        not times[0]
        or (len(times[0]) < 3 and sum(map(sum, times)) < 10)
        or (sum(map(sum, times)) < seconds and len(times[0]) < 41)
    ):
        for k, job in enumerate(jobs):
            start = perf_counter()
            results[k] = job()
            times[k].append(perf_counter() - start)
    return [Timed(median(own), result) for own, result in zip(times, results, strict=True)]


def whole_command(*argv: object) -> Finished:
    """Run pyconcept as a user would, with its peak memory."""
    return measured(COMMAND, *argv)


def measured(*argv: object) -> Finished:
    words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, argv)]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    seconds, peak, status = done.stderr.split()[-3:]
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    return Finished(float(seconds), megabytes, int(status), done.stdout)


def installed(module: str, package: str) -> bool:
    if find_spec(module) is None:
        print(f"{package} is not installed")
    return find_spec(module) is not None


def row(name: str, *cells: object, widths: Sequence[int] = (44, 11)) -> None:
    shown = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(name.ljust(widths[0]) + "".join(cell.rjust(widths[1]) for cell in shown), flush=True)


def compare(name: str, ours: Timed, peer: Timed, same: bool) -> float:
    """Print one comparison, and stop if the two sides answered differently."""
    row(name, ours.seconds, peer.seconds, peer.seconds / ours.seconds)
    if not same:
        raise SystemExit(f"{name}: the answers differ")
    return peer.seconds / ours.seconds
