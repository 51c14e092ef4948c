"""Every command and Python entry point, on generated tables that nothing was tuned to.

Each figure is seconds. A * marks a best rule that is not proved, and a ! a run with no answer.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import pyconcept as pc
from benchmarks.common import row, whole_command
from benchmarks.generated import Shape, write_table

SHAPES = {
    "small": Shape(40, 8, 3, rules=1),
    "large": Shape(100_000, 20, 4, rules=1),
    "wide": Shape(300, 2000, 2, rules=1),
    "values": Shape(20_000, 10, 300, 0.02),
    "numeric": Shape(20_000, 10, 0, rules=1),
    "noisy": Shape(5000, 15, 5, 0.3),
    "noisy-num": Shape(2000, 10, 0, 0.2),
    "classes": Shape(10_000, 12, 12, 0.05, 24),
}


def _commands(path: Path) -> Iterator[tuple[str, str]]:
    model, positive = path.with_suffix(".concept"), ("--positive", "yes")
    instance = "<" + ",".join(map(str, pc.load(path).row(0))) + ">"
    for name, *argv in (
        ("check", path),
        ("space", path, *positive),
        ("space --errors 2", path, *positive),
        ("space --terms 2 --errors min", path, *positive),
        ("classify", path, instance, *positive),
        ("ask", path, *positive),
        ("facts", path, *positive),
        ("rule", path),
        ("rule --beam 5", path),
        ("rule --top 5 --distinct", path),
        ("learn --cost balanced", path),
        ("learn --method optimal --time-limit 5", path),
        ("learn --folds 5", path),
        ("learn", path, "-o", model),
        ("check --export sql", model),
        ("predict --probability", model, path),
        ("predict", model, path),
        ("score", model, path),
    ):
        done = whole_command(*name.split(), *argv)
        unproved = "--beam" not in name and name.startswith("rule") and "not proved" in done.output
        yield f"pyconcept {name}", f"{done.seconds:.2f}" + ("!" if done.status else "*" * unproved)


def _functions(path: Path) -> Iterator[tuple[str, str]]:
    import pandas as pd

    from pyconcept.sklearn import RuleClassifier

    frame, made = pd.read_csv(path), {}
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    jobs: dict[str, Callable[[], Any]] = {
        "load": lambda: pc.load(path),
        "from_frame": lambda: pc.from_frame(frame),
        "version_space, count": lambda: pc.version_space(made["load"], positive="yes").count(),
        "best_rule, 3 conditions": lambda: pc.best_rule(made["load"], max_conditions=3),
        "learn_one_rule": lambda: pc.learn_one_rule(made["load"]),
        "learn_rules": lambda: pc.learn_rules(made["load"]),
        "RuleList.predict": lambda: made["learn_rules"].predict(frame),
        "RuleClassifier.fit": lambda: RuleClassifier().fit(X, y),
        "RuleClassifier.predict": lambda: made["RuleClassifier.fit"].predict(X),
        "RuleClassifier.predict_proba": lambda: made["RuleClassifier.fit"].predict_proba(X),
    }
    for name, job in jobs.items():
        start, mark = perf_counter(), ""
        try:
            made[name] = job()
            mark = "*" * (name.startswith("best") and not made[name].optimal)
        except pc.NoAnswerError:
            mark = "!"
        yield name, f"{perf_counter() - start:.2f}{mark}"


def run(args: Namespace) -> None:
    shapes = {name: shape for name, shape in SHAPES.items() if not args.only or name in args.only}
    table: dict[str, list[str]] = {}
    with TemporaryDirectory() as folder:
        for name, shape in shapes.items():
            path = write_table(Path(folder, f"{name}.csv"), shape, seed=1)
            for job, figure in (*_commands(path), *_functions(path)):
                table.setdefault(job, []).append(figure)
    row("", *shapes, widths=(40, 11))
    row("", *(f"{shape.rows}x{shape.columns}" for shape in shapes.values()), widths=(40, 11))
    for job, figures in table.items():
        row(job, *figures, widths=(40, 11))
