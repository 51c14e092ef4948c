"""Cross-validation: how well a method's rules do on rows that it has not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from random import Random
from typing import Any

from pyconcept.effort import Effort
from pyconcept.errors import InputError, check_count
from pyconcept.model.dataset import Dataset
from pyconcept.rulesets.job import spread
from pyconcept.rulesets.learn import learn_rules


@dataclass(frozen=True, repr=False)
class Validation:
    accuracy: float  # over all rows, each predicted by the rules learned without its fold
    baseline: float  # the same for always predicting the commonest class
    accuracies: tuple[float, ...]  # of each fold

    def __repr__(self) -> str:
        return (
            f"{len(self.accuracies)}-fold cross-validated accuracy: {self.accuracy:.1%} "
            f"(folds: {min(self.accuracies):.1%} to {max(self.accuracies):.1%}); "
            f"majority-class baseline: {self.baseline:.1%}"
        )

    def to_json(self) -> dict[str, Any]:
        totals = {"accuracy": self.accuracy, "baseline": self.baseline}
        return {"folds": len(self.accuracies), **totals, "accuracies": list(self.accuracies)}


def check_folds(data: Dataset, folds: int) -> None:
    check_count("folds", folds, 2)
    if folds > data.size:
        raise InputError(f"{folds:,} folds need as many rows", f"Use at most {data.size:,}.")


def cross_validate(
    data: Dataset,
    folds: int,
    *,
    jobs: int | None = None,
    time_limit: float | None = None,
    progress: Callable[[str], object] = lambda _: None,
    **options: Any,
) -> Validation:
    """Folds are stratified, and the same on every run. They share the time limit equally."""
    check_folds(data, folds)
    effort, order = Effort(time_limit), list(range(data.size))
    Random(0).shuffle(order)
    order.sort(key=data.labels.codes.__getitem__)

    def task(fold: int) -> tuple[Any, ...]:
        progress(f"Fold {fold + 1} of {folds}")
        left = effort.seconds_left()
        seconds = None if left is None else left / (folds - fold if jobs in (None, 1) else folds)
        return data, order[fold::folds], seconds, options

    results = list(spread(_fold, map(task, range(folds)), jobs))
    right, usual, _ = map(sum, zip(*results, strict=True))
    return Validation(right / data.size, usual / data.size, tuple(r / n for r, _, n in results))


def _fold(
    data: Dataset, held: list[int], seconds: float | None, options: dict[str, Any]
) -> tuple[int, int, int]:
    """How many held-out rows the rules get right, how many the commonest class, and of how many."""
    effort, kept = Effort(seconds), bytearray([1]) * data.size
    for row in held:
        kept[row] = 0
    train, test = data.take(list(compress(range(data.size), kept))), data.take(held)
    if (weights := options.get("weights")) is not None:
        options = {**options, "weights": list(compress(weights, kept))}
    rules = learn_rules(train, time_limit=effort.seconds_left(), **options)
    commonest = Counter(train.labels.codes).most_common(1)[0][0]
    decided = zip(rules.decided(test), rules.labels, strict=True)
    right = sum((rows & test.rows_of(str(label))).bit_count() for rows, label in decided)
    return right, test.labels.codes.count(commonest), test.size
