"""Supervised discretisation: the thresholds that an exact search tries by default.

An exact search can afford about three thresholds on each numeric column, and quantiles often miss
the one that matters. So it first takes the conditions of some good models, which always include
the default learner's under the same limits. Since that model is then among those searched, the
best one can't be worse. The rest of the thresholds are the splits that tell most about the class,
found as a decision tree on one column would find them.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.option import checked
from pyconcept.core.thresholds import sweep
from pyconcept.errors import Interrupted, NoAnswerError
from pyconcept.options import LearnOptions
from pyconcept.search.job import Job
from pyconcept.solver.strategy import SHIPPED
from pyconcept.tables.candidates.conditions import bounds_on
from pyconcept.tables.candidates.shortlist import THRESHOLDS
from pyconcept.tables.condition import Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule_list import RuleList

Conditions = tuple[Condition, ...]  # one conjunction
# This is `tables.learn.learn_list`. It is passed in, since that module imports the exact methods.
ListLearner = Callable[[Job[Dataset]], RuleList]

_LEARNER_SHARE = 2  # under a time limit, the default learner gets one part in so many of the rest


def default_list(job: Job[Dataset], learn_list: ListLearner) -> RuleList | None:
    """Return the list that the default learner finds within the limits of some other job.

    Return None if it finds none, which a time limit or the user's constraints can cause.
    """
    limits = {
        "positive": job.data.positive if job.one_sided else None,
        "extend": job.extension,
        "min_coverage": job.min_coverage,
    }
    options = checked(LearnOptions, limits)
    effort = Effort(job.effort.share(_LEARNER_SHARE))
    try:
        return learn_list(replace(job, options=options, effort=effort, strategy=SHIPPED))
    except NoAnswerError:
        return None
    except Interrupted:
        raise KeyboardInterrupt from None  # its best list is not an answer to the other job


def columns_to_thin(data: Dataset) -> list[int]:
    """Return the usable numeric columns that have more thresholds than a search can try."""
    columns = []
    for index, (attribute, column) in enumerate(zip(data.attributes, data.columns, strict=True)):
        is_range = attribute.kind == "range"
        thresholds = attribute.high - attribute.low if is_range else len(column.values) - 1
        is_usable = attribute.numeric and attribute.name not in data.bias.forbidden
        if is_usable and thresholds > THRESHOLDS:
            columns.append(index)
    return columns


def with_best_splits(
    chosen: Sequence[Conditions], data: Dataset, weights: Array, average: int, effort: Effort
) -> list[Conditions]:
    """Return the `chosen` conjunctions, and then one for each further threshold worth trying.

    Each column gets at least one threshold. After that the best split of any column is added,
    until the columns have so many each on `average`. `weights` is rows by classes.
    """
    stated = [condition for conjunction in chosen for condition in conjunction]
    columns = []
    for index in columns_to_thin(data):
        effort.check()
        columns.append(_ColumnSplits(data, index, weights, stated))
    added = [column.split() for column in columns if not column.count and column.best_gain]
    while sum(column.count for column in columns) < average * len(columns):
        with_room = [column for column in columns if column.count < THRESHOLDS and column.best_gain]
        if not with_room:
            break
        added.append(max(with_room, key=lambda column: column.best_gain).split())
    return [*chosen, *((bound,) for bound in added)]


class _ColumnSplits:
    """The thresholds of one column so far, and the one that would next lower Gini impurity most.

    A threshold is held as the number of the column's distinct values that lie below it.
    """

    def __init__(
        self, data: Dataset, index: int, weights: Array, stated: Sequence[Condition]
    ) -> None:
        self._attribute, column = data.attributes[index], data.columns[index]
        self._values = column.values
        codes = np.asarray(column.codes)
        sweeps = (sweep(codes, len(self._values) + 1, own).known.at_most for own in weights.T)
        # Line k has the weight of each class among the k lowest values.
        self._below = np.pad(np.column_stack(list(sweeps)), ((1, 0), (0, 0)))
        self._edges = {0, len(self._values)}
        for bound in bounds_on(self._attribute, stated):
            find = bisect_right if bound.op in ("<=", ">") else bisect_left
            self._edges.add(find(self._values, bound.values[0]))
        self._find_best()

    @property
    def count(self) -> int:
        """The number of thresholds so far."""
        return max(0, len(self._edges) - 2)

    def split(self) -> Condition:
        """Add the best further threshold, and return it as an upper bound."""
        bound = Condition(self._attribute, "<=", self._values[self._best - 1])
        self._edges.add(self._best)
        self._find_best()
        return bound

    def _find_best(self) -> None:
        self.best_gain, self._best = 0.0, 0
        for start, end in pairwise(sorted(self._edges)):
            if end - start > 1:
                whole = self._below[end] - self._below[start]
                left = self._below[start + 1 : end] - self._below[start]
                gains = _purity(left) + _purity(whole - left) - _purity(whole)
                if gains.max() > self.best_gain:
                    self.best_gain = float(gains.max())
                    self._best = start + 1 + int(gains.argmax())


def _purity(class_weights: Array) -> Array:
    """Return the total weight times one minus the Gini impurity, so that parts can be added."""
    total = class_weights.sum(axis=-1)
    return np.asarray((class_weights**2).sum(axis=-1) / np.maximum(total, 1))
