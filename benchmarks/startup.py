"""The smallest whole run, beside importing the two libraries that it needs."""

from __future__ import annotations

import subprocess
import sys
from argparse import Namespace
from functools import partial

from benchmarks.common import COMMAND, EXAMPLES, row, side_by_side


def run(args: Namespace) -> None:
    quietly = partial(subprocess.run, check=True, capture_output=True)
    ours, floor = side_by_side(
        partial(quietly, [COMMAND, "space", EXAMPLES / "enjoysport.concept"]),
        partial(quietly, [sys.executable, "-c", "import clingo, lark"]),
        seconds=10,
    )
    row("", "ours (s)", "imports (s)", "times")
    row(
        "pyconcept space enjoysport.concept",
        ours.seconds,
        floor.seconds,
        ours.seconds / floor.seconds,
    )
