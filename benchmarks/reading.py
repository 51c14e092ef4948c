"""Loading a Parquet file, beside `from_frame` on the same table. The aim is at most twice."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyconcept as pc
from benchmarks.common import installed, row, side_by_side
from benchmarks.generated import Shape, write_table

TABLES = {
    "200,000 rows of 20 numbers": Shape(200_000, 20, 0, 0.05),
    "200,000 rows of 20 nominal columns": Shape(200_000, 20, 8, 0.05),
}


def run(args: Namespace) -> None:
    if not installed("pyarrow", "pyarrow"):
        return
    import pandas as pd

    row("", "Parquet (s)", "frame (s)", "times", "decode (s)")
    with TemporaryDirectory() as folder:
        for name, shape in TABLES.items():
            frame, path = (
                pd.read_csv(write_table(Path(folder, "t.csv"), shape)),
                Path(folder, "t.parquet"),
            )
            frame.to_parquet(path)
            jobs = (
                partial(pc.load, path),
                partial(pc.from_frame, frame),
                partial(pd.read_parquet, path),
            )
            file, in_memory, decoding = side_by_side(*jobs)
            if file.result.columns != in_memory.result.columns:
                raise SystemExit(f"{name}: the datasets differ")
            ratio = file.seconds / in_memory.seconds
            row(name, file.seconds, in_memory.seconds, ratio, decoding.seconds)
