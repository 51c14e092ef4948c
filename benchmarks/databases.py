"""Rules planted in generated databases, and how time and memory grow to a million rows.

No policy here has an aggregate. The column "plain" is the accuracy with `--no-aggregates`.
"""

from __future__ import annotations

import json
import sqlite3
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import row, whole_command
from benchmarks.shops import PLANTED, write_database


def run(args: Namespace) -> None:
    with TemporaryDirectory() as name:
        rules = Path(name, "learned.rules")

        def made(rows: int, planted: str, flipped: float, seed: int) -> Path:
            (path := Path(name, f"{seed}.db")).unlink(missing_ok=True)
            return write_database(path, rows, planted, flipped, seed)

        def learn(data: Path, *options: str) -> tuple[float, float]:
            target = ("--target", "customers.good")
            return whole_command("learn", data, *target, "-o", rules, *options)[:2]

        def tested(planted: str) -> tuple[float, str]:
            """The accuracy on a fresh, clean database, and whether SQL agrees with `predict`."""
            fresh = made(20_000, planted, 0, 2)
            score = json.loads(whole_command("score", rules, fresh, "--json").output)
            derived = json.loads(whole_command("predict", rules, fresh, "--json").output)
            with closing(sqlite3.connect(fresh)) as db:
                keys = db.execute(whole_command("check", rules, "--export", "sql").output)
                same = sorted([str(key)] for (key,) in keys) == sorted(derived["tuples"])
            return 100 * score["accuracy"], "same" if same else "DIFFERENT"

        row("5,000 rows, 5% flipped", "seconds", "accuracy", "SQL", "plain")
        for title, planted in PLANTED.items():
            seconds, _ = learn(data := made(5000, planted, 0.05, 1))
            by_default = tested(planted)
            learn(data, "--no-aggregates")
            row(title, seconds, *by_default, tested(planted)[0])
        row("5% flipped", "100k (s)", "1M (s)", "times", "MB", "accuracy", "SQL")
        planted = PLANTED[title := "three tables, 7"]
        (small, _), (large, memory) = (learn(made(n, planted, 0.05, 1)) for n in (10**5, 10**6))
        row(title, small, large, large / small, memory, *tested(planted))
