"""How time and memory grow: to a million rows, to 5,000 columns, and over many small queries."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyconcept as pc
from benchmarks.common import measured, row, side_by_side, whole_command
from benchmarks.generated import Shape, haussler, write_table

TALL = {
    "nominal": Shape(0, 20, 4, rules=1),
    "nominal, noisy": Shape(0, 20, 8, 0.1),
    "numeric": Shape(0, 20, 0, rules=1),
}


def small_queries(count: int) -> None:
    for k in range(count):
        data = pc.parse(haussler(2 + k % 5).replace("t", f"value{k}"))
        pc.best_rule(data) if k % 2 else pc.version_space(data).count()


def _beside_pandas(path: Path) -> None:
    """The whole command, beside one call of an already imported pandas."""
    import pandas as pd

    ours, peer = side_by_side(lambda: whole_command("learn", path), lambda: len(pd.read_csv(path)))
    row("A million noisy rows of 20 numbers", "learn (s)", "read_csv (s)", "times", "MB")
    row("", ours.seconds, peer.seconds, ours.seconds / peer.seconds, ours.result.megabytes)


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
        _beside_pandas(write_table(Path(folder, "numbers.csv"), Shape(10**6, 20, 0, 0.05)))
        row("1,000 rows x 5,000 columns", "seconds", "MB", "status")
        wide = write_table(Path(folder, "wide.csv"), Shape(1000, 5000, 3, rules=1))
        for command in ("space", "rule", "learn"):
            row(command, *whole_command(command, wide)[:3])
    row("Small queries in one process", "seconds", "MB", "status")
    for count in (1000, 10_000):
        script = f"from benchmarks.scale import small_queries; small_queries({count})"
        row(f"{count:,}", *measured(sys.executable, "-c", script)[:3])
