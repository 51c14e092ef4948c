"""Learn a rule list from a table, by one of three methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol

from pyconcept.effort import Effort, keeping
from pyconcept.errors import (
    InputError,
    Interrupted,
    NoAnswerError,
    check_count,
    did_you_mean,
    listing,
)
from pyconcept.languages.table.constraints import read_extension
from pyconcept.learners.folds import cross_validate
from pyconcept.learners.job import Draft, Job, silent
from pyconcept.model.bias import tightest
from pyconcept.model.bits import members
from pyconcept.model.dataset import Dataset
from pyconcept.reading.rule_list import RuleList

if TYPE_CHECKING:
    from pyconcept.languages.table.constraints import Extend

MAX_CLASSES = 1000
OWN_OPTIONS = {
    "best": ("weights",),
    "covering": ("beam", "trace", "measure", "m", "min_coverage"),
    "smallest": (),
}


class Method(Protocol):
    def run(self) -> None: ...

    def draft(self) -> Draft | None:
        """The best so far."""


def learn_rules(
    data: Dataset,
    *,
    method: str = "best",
    positive: object = None,
    max_rules: int | None = None,
    max_conditions: int | None = None,
    negation: bool | None = None,
    extend: Extend = None,
    time_limit: float | None = None,
    folds: int | None = None,
    jobs: int | None = None,
    progress: Callable[[str], object] | None = None,
    **own: Any,
) -> RuleList:
    """`own` are the options of one method: see `OWN_OPTIONS`."""
    effort, jobs = Effort(time_limit), own.pop("n_jobs", jobs)
    own = {name: value for name, value in own.items() if value is not None and value is not False}
    _check(data, method, own, jobs)
    check_count("max_rules", max_rules)
    check_count("max_conditions", max_conditions)
    if negation not in (None, True, False):
        raise InputError(f"negation is {negation!r}", "Give True or False.")
    bias = replace(
        data.bias,
        max_rules=tightest(max_rules, data.bias.max_rules),
        max_conditions=tightest(max_conditions, data.bias.max_conditions),
        negation=data.bias.negation if negation is None else bool(negation),
    )
    named = data.positive if positive is None else data.find_class(positive)
    data, weights = _weighed(replace(data, bias=bias, positive=named), own.pop("weights", None))
    job = Job(data, read_extension(extend, data), effort, weights, jobs, progress or silent)
    learn = partial(_learn, method, own)
    if folds is None:
        return learn(job)
    check_count("folds", folds, 2)
    if folds > data.size:
        raise InputError(f"{folds:,} folds need as many rows", f"Use at most {data.size:,}.")
    rules = learn(replace(job, effort=Effort(job.share(folds + 1))))
    try:
        return replace(rules, validation=cross_validate(learn, job, folds))
    except NoAnswerError as error:
        return replace(rules, notes=(*rules.notes, f"Not cross-validated: {error.cause}."))
    except KeyboardInterrupt:
        raise Interrupted(rules) from None


def _learn(method: str, own: dict[str, Any], job: Job) -> RuleList:
    search = _start(method, job, own)
    stopped = ["Stopped early: these are the best rules found by then."]

    def result() -> RuleList | None:
        draft = search.draft()
        return draft and _finished(draft._replace(notes=[*draft.notes, *stopped]), job, method)

    with keeping(result):
        search.run()
        stopped.clear()
    rules = result()
    assert rules is not None
    return rules


def _check(data: Dataset, method: str, own: dict[str, Any], jobs: int | None) -> None:
    if not isinstance(method, str) or method not in OWN_OPTIONS:
        mend = f"{did_you_mean(str(method), OWN_OPTIONS)}There are: {listing(OWN_OPTIONS)}."
        raise InputError(f'there is no method "{method}"', mend)
    for name in own:
        if name not in OWN_OPTIONS[method]:
            owner = next((m for m, names in OWN_OPTIONS.items() if name in names), None)
            if owner is None:
                raise InputError(f"{name} is not an option for a table", "Leave it out.")
            cause = f"{name} is an option of the method {owner}, not of {method}"
            raise InputError(cause, f"Leave it out, or use --method {owner}.")
    if jobs is not None and (not isinstance(jobs, Integral) or not jobs):
        raise InputError(f"jobs is {jobs!r}", "Give a number of workers, or -1 for all cores.")
    if not data.size:
        raise InputError("there are no examples to learn from", "Add some rows.")
    if len(data.classes) > MAX_CLASSES:
        raise InputError(
            f"{data.target.name} has {len(data.classes):,} classes; the limit is {MAX_CLASSES:,}",
            "Name the column of classes with --target, or merge some of them.",
        )


def checked_weights(given: Any, rows: int) -> Any:
    import numpy as np

    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (rows,) or not np.isfinite(weights.sum()) or weights.min() < 0:
        mend = f"Give {rows:,} numbers, each 0 or more."
        raise InputError("the weights are not one number for each row", mend)
    if not weights.any():
        raise InputError("all weights are zero", "Give at least one row a weight above zero.")
    return weights


def _weighed(data: Dataset, given: Any) -> tuple[Dataset, Any]:
    """The rows that have weight, and their weights."""
    weights = None if given is None else checked_weights(given, data.size)
    if weights is None or weights.all():
        return data, weights
    return data.take(weights.nonzero()[0].tolist()), weights[weights > 0]


def _start(method: str, job: Job, own: dict[str, Any]) -> Method:
    if method == "covering":
        from pyconcept.learners.covering import Covering

        return Covering(job, **own)
    if method == "smallest":
        from pyconcept.learners.smallest import Smallest

        return Smallest(job)
    from pyconcept.learners.lists.best import Best

    return Best(job)


def _finished(draft: Draft, job: Job, method: str) -> RuleList:
    """The rules with their default and their records on every row."""
    data = job.data
    classes = {label: data.rows_of(label) for label in data.classes}

    def weight(rows: int) -> float:
        return rows.bit_count() if job.weights is None else job.weights[list(members(rows))].sum()

    rules = list(draft.rules)
    while True:
        *decided, left = RuleList(tuple(rules), data.target.name).decided(data)
        default = max(
            sorted(classes),
            key=lambda c: (weight(left & classes[c]), c != data.positive, weight(classes[c])),
        )
        if method != "best" or not rules or (left and rules[-1].label != default):
            break
        rules.pop()  # the default can say the same

    def record(rows: int, label: str) -> tuple[int, int]:
        right = (rows & classes[label]).bit_count()
        return right, rows.bit_count() - right

    records: Sequence[tuple[int, int]] = list(map(record, decided, (r.label for r in rules)))
    return RuleList(
        tuple(replace(r, correct=p, wrong=n) for r, (p, n) in zip(rules, records, strict=True)),
        data.target.name,
        default,
        data.attributes,
        record(left, default),
        optimal=draft.optimal,
        notes=tuple(draft.notes),
        trace=tuple(draft.trace),
    )
