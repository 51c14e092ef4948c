"""Learn a rule list from a table."""

from __future__ import annotations

from typing import Any, Protocol

from pyconcept.effort import Effort, keeping
from pyconcept.errors import InputError
from pyconcept.languages.table.constraints import read_extension
from pyconcept.learners.job import Draft, Job, silent
from pyconcept.learners.settings import COVERING_OPTIONS, Settings
from pyconcept.model.bits import members
from pyconcept.model.dataset import Dataset
from pyconcept.model.training import positive_first
from pyconcept.reading.rule_list import RuleList

MAX_CLASSES = 1000
METHODS = {  # with their own options
    "best": (),
    "covering": COVERING_OPTIONS,
    "smallest": (),
    "optimal": ("price", "cuts"),
}


class Method(Protocol):
    """A way to learn a list."""

    def run(self) -> None: ...

    def draft(self) -> Draft | None:
        """The best so far."""


def learn_list(data: Dataset, weights: Any, effort: Effort, settings: Settings) -> RuleList:
    """`weights` is an array with a number above 0 for each row, or None."""
    settings.check(METHODS)
    if not data.size:
        raise InputError("there are no examples to learn from", "Add some rows.")
    if len(data.classes) > MAX_CLASSES:
        raise InputError(
            f"{data.target.name} has {len(data.classes):,} classes; the limit is {MAX_CLASSES:,}",
            "Name the column of classes with --target, or merge some of them.",
        )
    extension, progress = read_extension(settings.extend, data), settings.progress or silent
    job = Job(data, extension, effort, weights, settings.jobs, progress, settings.folder)
    search = _start(job, settings)
    stopped = ["Stopped early: these are the best rules found by then."]

    def result() -> RuleList | None:
        draft = search.draft()
        draft = draft and draft._replace(notes=[*draft.notes, *stopped])
        return draft and finished(draft, job, settings.method)

    with keeping(result):
        search.run()
        stopped.clear()
    rules = result()
    assert rules is not None
    return rules


def _start(job: Job, settings: Settings) -> Method:
    if settings.method == "smallest":
        from pyconcept.learners.smallest import SmallestSet

        return SmallestSet(job)
    if settings.method == "optimal":
        from pyconcept.learners.optimal_list import OptimalList

        return OptimalList(job, **settings.own)
    settings.need_shortcuts()
    if settings.method == "covering":
        from pyconcept.learners.covering import CoveredList

        return CoveredList(job, settings)
    from pyconcept.learners.lists.best import Best

    return Best(job)


def finished(draft: Draft, job: Job, method: str) -> RuleList:
    """The rules with their default and their records on every row."""
    data, rules = job.data, list(draft.rules)
    classes = {label: data.rows_of(label) for label in data.classes}
    covers = draft.covers or [data.covered(rule.conditions) for rule in rules]

    def weight(rows: int) -> float:
        return rows.bit_count() if job.weights is None else job.weights[list(members(rows))].sum()

    reach = [data.everyone]  # the rows that get as far as each rule
    for rows in covers:
        reach.append(reach[-1] & ~rows)
    while True:
        left = reach[len(rules)]
        default = draft.default or max(
            sorted(classes),
            key=lambda c: (weight(left & classes[c]), c != data.positive, weight(classes[c])),
        )
        if method != "best" or not rules or (left and rules[-1].label != default):
            break
        rules.pop()  # the default can say the same

    decided = [*(reach[k] & covers[k] for k in range(len(rules))), left]
    return RuleList(
        tuple(rules),
        data.target.name,
        default,
        data.attributes,
        objective=draft.objective,
        bound=draft.bound,
        claim=draft.claim,
        notes=tuple(draft.notes),
        trace=tuple(draft.trace),
    ).trained(data, positive_first(classes, data.positive), decided)
