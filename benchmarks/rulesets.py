"""Rule lists beside Weka's JRip, on the same five folds: accuracy, conditions and time to fit."""

from __future__ import annotations

import argparse
import subprocess
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, mean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np

import pyconcept as pc
from benchmarks.common import installed, row
from pyconcept.read.tables.frames import from_arrays
from pyconcept.tables.dataset import Dataset

TABLES = (
    "vote", "tic-tac-toe", "car", "breast-w", "mushroom", "kr-vs-kp", "diabetes",
    "credit-a", "credit-g", "splice", "soybean", "nursery", "adult",
)  # fmt: skip
WEKA_EXAMPLES = Path("/usr/share/doc/weka/examples")
WEKA_TABLES = ("glass", "ionosphere", "segment-challenge", "breast-cancer", "labor")
WIDTHS = (20, 9)


class Result(NamedTuple):
    percent: float
    conditions: float
    seconds: float


def run(args: argparse.Namespace) -> None:
    if not installed("sklearn", "scikit-learn"):
        return
    if args.weka is None:
        print("Weka is not installed")
    paths = (args.data / "tables" / f"{name}.csv" for name in TABLES)
    for title, tables in (("Reference tables", _files(paths)), ("Other tables", _others())):
        print(f"\n{title}")
        heads = ("%", "JRip %", "lead", "size", "JRip", "seconds", "JRip", "ratio")
        row("", *heads, widths=WIDTHS)
        results = []
        for name, data in tables:
            if not args.only or name in args.only:
                folds = stratified_folds(data)
                peer = [_jrip(data, folds, args.weka)] if args.weka else []
                results.append([_ours(data, folds), *peer])
                _print(name, *results[-1])
        if results:
            _print("mean, geometric", *map(_summary, zip(*results, strict=True)))


def _files(paths: Iterator[Path]) -> Iterator[tuple[str, Dataset]]:
    return ((path.stem, pc.load(path)) for path in paths if path.exists())


def _others() -> Iterator[tuple[str, Dataset]]:
    from sklearn import datasets

    yield from _files(WEKA_EXAMPLES / f"{name}.arff" for name in WEKA_TABLES)
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, from_arrays(*getattr(datasets, f"load_{name}")(return_X_y=True))
    for rows, columns, classes, flipped in (
        (400, 10, 2, 0.2),
        (1000, 20, 2, 0.1),
        (1500, 12, 5, 0.1),
    ):
        X, y = datasets.make_classification(
            rows, columns, n_informative=5, n_classes=classes, flip_y=flipped, random_state=7
        )
        yield f"clusters-{rows}", from_arrays(X.round(4), y)
    yield "moons", from_arrays(*datasets.make_moons(800, noise=0.3, random_state=7))
    random = np.random.default_rng(7)
    flips = random.random(1200) < 0.1
    X = random.random((1200, 10)).round(4)
    yield "planted", from_arrays(X, ((X[:, 0] > 0.6) & (X[:, 1] < 0.5) | (X[:, 2] > 0.8)) ^ flips)
    X = random.integers(0, 15, (1200, 8))
    y = ((X[:, 0] < 4) & (X[:, 1] > 2) | (X[:, 2] == 5)) ^ flips
    yield "many-valued", from_arrays(X, y, nominal="all")
    y = random.integers(0, 2, 1200)
    yield "twonorm", from_arrays(random.normal(size=(1200, 20)) + y[:, None] * 4 / 20**0.5, y)
    y, mix = random.integers(0, 3, 1200), random.random((1200, 1))
    waves = np.maximum(6 - abs(np.arange(21) - np.array([[6], [14], [10]])), 0)
    X = mix * waves[y] + (1 - mix) * waves[(y + 1) % 3] + random.normal(size=(1200, 21))
    yield "waveform", from_arrays(X, y)


def stratified_folds(data: Dataset) -> np.ndarray:
    """Each row's fold."""
    from sklearn.model_selection import StratifiedKFold

    labels, folds = np.array(list(data.labels)), np.zeros(data.size, int)
    with warnings.catch_warnings(action="ignore"):  # a class may have fewer than five rows
        splits = StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels)
        for fold, (_, held) in enumerate(splits):
            folds[held] = fold
    return folds


def _ours(data: Dataset, folds: np.ndarray) -> Result:
    """Through `RuleClassifier.fit` on a data frame, so the time includes reading its cells."""
    import pandas as pd

    from pyconcept.sklearn import RuleClassifier

    X = pd.DataFrame(dict(zip(data.names, map(list, data.columns), strict=True)))
    y, results = np.array(list(data.labels)), []
    nominal = [attribute.name for attribute in data.attributes if not attribute.numeric]
    for fold in range(5):
        held = folds == fold
        train, labels, start = X[~held], y[~held], perf_counter()
        model = RuleClassifier(nominal=nominal).fit(train, labels)
        seconds = perf_counter() - start
        with warnings.catch_warnings(action="ignore", category=pc.DriftWarning):
            results.append((100 * model.score(X[held], y[held]), model.rules_.size, seconds))
    return Result(*np.mean(results, 0).tolist())


def _jrip(data: Dataset, folds: np.ndarray, jar: Path) -> Result:
    """One JVM for the table. Its start is not timed."""
    lines, cells = ["@relation table"], []
    typed = zip((*data.attributes, data.target), (*data.columns, data.labels), strict=True)
    for k, (attribute, column) in enumerate(typed):
        values = column.values if attribute.numeric else range(len(column.values))
        spelled = ["?", *map(str, values)]
        kind = "numeric" if attribute.numeric else "{" + ",".join(spelled[1:]) + "}"
        lines.append(f"@attribute a{k} {kind}")
        cells.append(map(spelled.__getitem__, column.codes))
    with TemporaryDirectory() as folder:
        table, listed = Path(folder, "table.arff"), Path(folder, "folds.txt")
        table.write_text("\n".join([*lines, "@data", *map(",".join, zip(*cells, strict=True))]))
        listed.write_text("\n".join(map(str, folds)))
        command = ["java", "-cp", jar, Path(__file__).with_name("JRipFolds.java"), table, listed]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    accuracy, conditions, seconds = np.loadtxt(output.splitlines()).mean(0).tolist()
    return Result(100 * accuracy, conditions, seconds)


def _summary(results: tuple[Result, ...]) -> Result:
    percents, sizes, seconds = zip(*results, strict=True)
    sizes = [max(1, size) for size in sizes]
    return Result(mean(percents), geometric_mean(sizes), geometric_mean(seconds))


def _print(name: str, ours: Result, peer: Result | None = None) -> None:
    peer = peer or Result(*[float("nan")] * 3)
    accuracy = f"{ours.percent:.2f}", f"{peer.percent:.2f}", f"{ours.percent - peer.percent:+.2f}"
    times = f"{ours.seconds:.3f}", f"{peer.seconds:.3f}", f"{peer.seconds / ours.seconds:.1f}"
    row(name, *accuracy, ours.conditions, peer.conditions, *times, widths=WIDTHS)
