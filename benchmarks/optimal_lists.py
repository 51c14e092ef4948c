"""Optimal rule lists beside CORELS, which runs in the Python that --corels names.

Both are timed from the loaded table, on the same yes/no columns and their negations.
"""

from __future__ import annotations

import subprocess
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

import pyconcept as pc
from benchmarks.binary import as_dataset, binary_table
from benchmarks.common import row, side_by_side

PROBLEMS = [
    ("compas14", 0.01),
    ("compas14", 0.005),
    ("compas27", 0.015),
    ("vote", 0.01),
    ("breast-w", 0.015),
    ("mushroom", 0.02),
    ("kr-vs-kp", 0.04),
    ("diabetes", 0.025),
    ("credit-a", 0.02),
]
_SECONDS = 60
_CORELS = """
import signal, sys, time
import numpy as np
from corels import CorelsClassifier
table, price = np.load(sys.argv[1]), float(sys.argv[2])
x, y = table[:, :-1], table[:, -1]
model = CorelsClassifier(c=price, n_iter=2**31 - 1, max_card=2, min_support=0.0, verbosity=[])
signal.alarm(int(sys.argv[3]))
start = time.perf_counter()
model.fit(x, y)
seconds = time.perf_counter() - start
print(seconds, (model.predict(x) != y).mean() + price * (len(model.rl().rules) - 1))
"""


def corels(python: str, table: np.ndarray, price: float) -> tuple[float, float] | None:
    """Its seconds and objective, or None if it was stopped."""
    with TemporaryDirectory() as folder:
        np.save(path := Path(folder, "table.npy"), table.astype(np.uint8))
        words = [python, "-c", _CORELS, path, str(price), str(_SECONDS)]
        done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode < 0:  # by the alarm, or for want of memory
        return None
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, objective = done.stdout.split()[-2:]
    return float(seconds), float(objective)


def _compare(args: Namespace, name: str, price: float) -> tuple[bool, float | None]:
    columns, labels = binary_table(args.data, name)
    data = as_dataset(columns, labels)
    [(ours, rules)] = side_by_side(
        lambda: pc.learn_rules(data, method="optimal", price=price, time_limit=_SECONDS)
    )
    cells, ratio = [f"{rules.objective:.6f}", f"{rules.bound:.6f}", ours], None
    if args.corels and (peer := corels(args.corels, np.column_stack([columns, labels]), price)):
        if peer[1] < rules.objective - 1e-9:
            raise SystemExit(f"{name}: CORELS reaches {peer[1]:.6f}")
        cells += [peer[0], ratio := peer[0] / ours]
    elif args.corels:
        cells.append(f"over {_SECONDS}")
    row(f"{name}, price {price}", *cells, widths=(28, 11))
    return rules.optimal, ratio


def run(args: Namespace) -> None:
    if not args.corels:
        print("CORELS is left out: name a Python that has it with --corels")
    row("", "objective", "bound", "ours", "CORELS", "ratio", widths=(28, 11))
    results = [_compare(args, *one) for one in PROBLEMS if not args.only or one[0] in args.only]
    print(f"proved: {sum(proved for proved, _ in results)} of {len(results)}")
    if ratios := [ratio for _, ratio in results if ratio]:
        print(f"geometric mean, where CORELS ends: {geometric_mean(ratios):.1f}")
