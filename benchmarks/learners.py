"""Rule lists beside the other packaged rule learners, on the smaller two-class tables.

Every learner has its default settings and the same five folds. Each cell is percent and seconds.
"""

from __future__ import annotations

import warnings
from argparse import Namespace
from collections.abc import Callable
from statistics import geometric_mean, mean
from time import perf_counter
from typing import Any

import numpy as np

import pyconcept as pc
from benchmarks.common import installed, row
from benchmarks.rulesets import stratified_folds

TABLES = (
    "vote",
    "tic-tac-toe",
    "breast-w",
    "mushroom",
    "kr-vs-kp",
    "diabetes",
    "credit-a",
    "credit-g",
)
_WIDTHS = (16, 17)

# Each takes a frame of training rows and their 0/1 labels, and gives a function that predicts.
Predict = Callable[[Any], Any]


def _ours(X: Any, y: Any) -> Predict:
    from pyconcept.sklearn import RuleClassifier

    return RuleClassifier(nominal=list(X.select_dtypes("category"))).fit(X, y).predict


def _wittgenstein(X: Any, y: Any) -> Predict:
    from wittgenstein import RIPPER

    model = RIPPER(random_state=0)
    model.fit(_spelled(X), y, pos_class=1)
    return lambda rows: model.predict(_spelled(rows))


def _seco(X: Any, y: Any) -> Predict:
    from mlrl.seco.learners import SeCoClassifier

    nominal = [k for k, kind in enumerate(X.dtypes) if kind == "category"]
    model = SeCoClassifier().fit(_coded(X), y[:, None], nominal_feature_indices=nominal)
    return lambda rows: model.predict(_coded(rows))


def _fold(X: Any, y: Any) -> Predict:
    from foldrpp import Foldrpp

    def records(rows: Any) -> Any:  # it wants names in lower case, and missing numbers as words
        return (
            _spelled(rows).astype(object).fillna("?").rename(columns=str.lower).to_dict("records")
        )

    nominal = list(X.select_dtypes("category"))
    model = Foldrpp(nominal, [name for name in X if name not in nominal], "label", 1)
    model.fit(records(X.assign(label=y)))
    return lambda rows: model.predict(records(rows))


def _cn2(X: Any, y: Any) -> Predict:
    from Orange.classification import CN2Learner
    from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

    variables = [
        DiscreteVariable(name, list(kind.categories))
        if kind == "category"
        else ContinuousVariable(name)
        for name, kind in X.dtypes.items()
    ]
    domain = Domain(variables, DiscreteVariable("label", ["0", "1"]))
    model = CN2Learner()(Table.from_numpy(domain, _coded(X), y))
    return lambda rows: model(_coded(rows))


def _rulekit(X: Any, y: Any) -> Predict:
    import pandas as pd
    from rulekit.classification import RuleClassifier

    model = RuleClassifier().fit(_spelled(X), pd.Series(y, X.index, name="label"))
    return lambda rows: model.predict(_spelled(rows))


PEERS = {  # by package: its module, and how to fit it
    "wittgenstein": ("wittgenstein", _wittgenstein),
    "mlrl-seco": ("mlrl", _seco),
    "foldrpp": ("foldrpp", _fold),
    "orange3": ("Orange", _cn2),
    "rulekit": ("rulekit", _rulekit),
}


def _spelled(X: Any) -> Any:
    nominal = X.select_dtypes("category")
    return X.assign(**{name: X[name].astype(object).fillna("?") for name in nominal})


def _coded(X: Any) -> Any:
    codes = {name: X[name].cat.codes.replace(-1, np.nan) for name in X.select_dtypes("category")}
    return X.assign(**codes).to_numpy(float)


def _validated(fit: Callable[[Any, Any], Predict], data: pc.Dataset) -> tuple[float, float]:
    import pandas as pd

    kinds = {a.name: float if a.numeric else "category" for a in data.attributes}
    X = pd.DataFrame(data.rows(), columns=data.names).astype(kinds)
    rarer = min(data.classes, key=lambda label: data.rows_of(label).bit_count())
    y, folds, results = np.array([c == rarer for c in data.labels], int), stratified_folds(data), []
    for held in (folds == fold for fold in range(5)):
        start = perf_counter()
        predict = fit(X[~held], y[~held])
        seconds = perf_counter() - start
        results.append(
            (100 * (np.ravel(predict(X[held])).astype(float) == y[held]).mean(), seconds)
        )
    percents, times = zip(*results, strict=True)
    return mean(percents), float(np.median(times))


def run(args: Namespace) -> None:
    peers = {name: fit for name, (module, fit) in PEERS.items() if installed(module, name)}
    names = [name for name in TABLES if not args.only or name in args.only]
    if not peers or not names:
        return
    row("", "pyconcept", *peers, widths=_WIDTHS)
    table = []
    for name in names:
        data = pc.load(args.data / "tables" / f"{name}.csv")
        with warnings.catch_warnings(action="ignore"):
            table.append([_validated(fit, data) for fit in (_ours, *peers.values())])
        row(name, *(f"{percent:.1f} in {s:.3f}" for percent, s in table[-1]), widths=_WIDTHS)
    columns = [tuple(zip(*column, strict=True)) for column in zip(*table, strict=True)]
    times = [geometric_mean(seconds) for _, seconds in columns]
    row("mean percent", *(mean(percents) for percents, _ in columns), widths=_WIDTHS)
    row("time over ours", *(seconds / times[0] for seconds in times), widths=_WIDTHS)
