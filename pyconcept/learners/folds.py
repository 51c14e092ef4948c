"""Cross-validation: how well a method's rules do on rows that it has not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from random import Random

from pyconcept.effort import Effort
from pyconcept.learners.job import Job, silent, spread
from pyconcept.model.scorecard import Validation
from pyconcept.reading.rule_list import RuleList

Learner = Callable[[Job], RuleList]


def cross_validate(learn: Learner, job: Job, folds: int) -> Validation:
    """Folds are stratified, and the same on every run. They share the time that is left."""
    data, order = job.data, list(range(job.data.size))
    Random(0).shuffle(order)
    order.sort(key=data.labels.codes.__getitem__)
    alone = replace(job, jobs=None, progress=silent)

    def task(fold: int) -> tuple[Learner, Job, list[int], float | None]:
        job.progress(f"Fold {fold + 1} of {folds}")
        seconds = job.share(folds - fold if job.jobs in (None, 1) else folds)
        return learn, alone, order[fold::folds], seconds

    results = list(spread(_fold, map(task, range(folds)), job.jobs))
    right, usual, _ = map(sum, zip(*results, strict=True))
    return Validation(right / data.size, usual / data.size, tuple(r / n for r, _, n in results))


def _fold(learn: Learner, job: Job, held: list[int], seconds: float | None) -> tuple[int, int, int]:
    """How many held-out rows the rules get right, how many the commonest class, and of how many."""
    effort, data, kept = Effort(seconds), job.data, bytearray([1]) * job.data.size
    for row in held:
        kept[row] = 0
    rows = list(compress(range(data.size), kept))
    train, test = data.take(rows), data.take(held)
    weights = None if job.weights is None else job.weights[rows]
    rules = learn(replace(job, data=train, weights=weights, effort=effort))
    commonest = Counter(train.labels.codes).most_common(1)[0][0]
    decided = zip(rules.decided(test), rules.labels, strict=True)
    right = sum((own & test.rows_of(str(label))).bit_count() for own, label in decided)
    return right, test.labels.codes.count(commonest), test.size
