"""How time and memory grow: to a million rows, to 5,000 columns, and over many small queries."""

from __future__ import annotations

import resource
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pyconcept as pc
from benchmarks.common import row, whole_command
from benchmarks.generated import Shape, haussler, write_table

TALL = {
    "nominal": Shape(0, 20, 4, rules=1),
    "nominal, noisy": Shape(0, 20, 8, 0.1),
    "numeric": Shape(0, 20, 0, rules=1),
}


def _many_queries() -> list[float]:
    """Peak megabytes after each 2,000 queries."""
    peaks = []
    for k in range(1, 10_001):
        data = pc.parse(haussler(2 + k % 5).replace("t", f"value{k}"))
        pc.best_rule(data) if k % 2 else pc.version_space(data).count()
        if k % 2000 == 0:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return peaks


def run(args: Namespace) -> None:
    with TemporaryDirectory() as folder:
        row("20 columns", "100k (s)", "1M (s)", "times", "MB", "status")
        for name, shape in TALL.items():
            paths = [
                write_table(Path(folder, f"{n}.csv"), shape._replace(rows=n))
                for n in (10**5, 10**6)
            ]
            for command in ("space", "learn"):
                small, large = (whole_command(command, path) for path in paths)
                growth = large.seconds / small.seconds
                row(
                    f"{command}, {name}",
                    small.seconds,
                    large.seconds,
                    growth,
                    large.megabytes,
                    large.status,
                )
        row("1,000 rows x 5,000 columns", "seconds", "MB", "status")
        wide = write_table(Path(folder, "wide.csv"), Shape(1000, 5000, 3, rules=1))
        for command in ("space", "rule", "learn"):
            row(command, *whole_command(command, wide)[:3])
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        row("MB after each 2,000 small queries", *fresh.submit(_many_queries).result())
