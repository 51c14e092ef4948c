"""Learn a rule list from a table."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

from pyconcept.core.effort import keeping
from pyconcept.core.examples import Examples
from pyconcept.core.text import show
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import InputError, Interrupted, LimitError
from pyconcept.search.job import COVERING_OPTIONS, Job
from pyconcept.tables.candidates.conditions import plainest
from pyconcept.tables.candidates.constraints import constrained, read_extension
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.training import positive_first

MAX_CLASSES = 1000
METHODS = {  # with their own options
    "best": (),
    "covering": COVERING_OPTIONS,
    "smallest": (),
    "optimal": ("price", "cuts"),
}
_STOPPED = "Stopped early: these are the best rules found by then."


class Method(Protocol):
    """A way to learn a list."""

    def run(self) -> None: ...

    def draft(self) -> Draft | None:
        """The best so far."""


def learn_list(job: Job[Dataset]) -> RuleList:
    """The method's list; by default a balanced one, if it would never name one of two classes."""
    job.check_method(METHODS)
    data, weights, options = job.data, job.weights, job.options
    if not data.size:
        raise InputError("there are no examples to learn from", "Add some rows.")
    if len(data.classes) > MAX_CLASSES:
        raise InputError(
            f"{data.target.name} has {len(data.classes):,} classes; the limit is {MAX_CLASSES:,}",
            "Name the column of classes with --target, or merge some of them.",
        )
    job = replace(
        job,
        weights=None if weights and weights.is_even(data.classes) else weights,
        extension=read_extension(options["extend"], data),
        one_sided=options["positive"] is not None and len(data.classes) == 2,
    )
    rules = _learned(job)
    unsaid = [label for label in data.classes if label not in rules.labels and data.rows_of(label)]
    if job.may_balance and options["method"] == "best" and len(data.classes) == 2 and unsaid:
        return _balanced(rules, unsaid[0], job)
    return rules


def _balanced(cheapest: RuleList, unsaid: str, job: Job[Dataset]) -> RuleList:
    """The list for balanced costs, if it has a rule; or else the one with the fewest mistakes."""
    weights = replace(job.weights or Weights(), by_class=BALANCED)
    try:
        rules = _learned(replace(job, weights=weights))
    except LimitError:
        return replace(cheapest, notes=tuple(dict.fromkeys([*cheapest.notes, _STOPPED])))
    except Interrupted:
        raise Interrupted(cheapest) from None
    if not rules.rules:
        return cheapest
    note = (
        f"The list with the fewest mistakes never predicts {show(unsaid)}, so this one is for "
        "--cost balanced. For that list: --cost equal"
    )
    return replace(rules, notes=(note, *rules.notes), balanced_by_default=True)


def _learned(job: Job[Dataset]) -> RuleList:
    search = _start(job)
    stopped = [_STOPPED]

    def result() -> RuleList | None:
        draft = search.draft()
        draft = draft and draft._replace(notes=[*draft.notes, *stopped])
        return draft and finished(draft, job, job.options["method"])

    with keeping(result):
        search.run()
        stopped.clear()
    rules = result()
    assert rules is not None
    return rules


def _start(job: Job[Dataset]) -> Method:
    if job.options["method"] == "smallest":
        from pyconcept.tables.exact.constraint_generation import SmallestSet

        return SmallestSet(job)
    if job.options["method"] == "optimal":
        from pyconcept.tables.exact.optimal_list import OptimalList

        return OptimalList(job)
    job.need_shortcuts()
    if job.options["method"] == "covering":
        from pyconcept.tables.lists.textbook import CoveredList

        return CoveredList(job)
    if job.weights is not None:
        from pyconcept.tables.lists.costed import CostedBest

        return CostedBest(job, job.weights)
    from pyconcept.tables.lists.default import Best

    return Best(job)


def finished(draft: Draft, job: Job[Dataset], method: str) -> RuleList:
    """The rules with their default and their records on every row."""
    data, rules = job.data, list(draft.rules)
    classes = {label: data.rows_of(label) for label in data.classes}
    covers = draft.covers or [data.covered(rule.conditions) for rule in rules]
    weight = Examples(classes).weighted(job.weights).weight

    reach = [data.everyone]  # the rows that get as far as each rule
    for rows in covers:
        reach.append(reach[-1] & ~rows)
    while True:
        left = reach[len(rules)]
        stakes = {
            label: (weight(left & rows), label != data.positive, weight(rows))
            for label, rows in sorted(classes.items())
            if not (job.one_sided and rules and label == data.positive)
        }
        default = draft.default or max(stakes, key=stakes.__getitem__)
        if method != "best" or not rules:
            break
        said = {rule.label for rule in (rules if draft.ranks else rules[-1:])}
        if left and said != {default}:
            break
        rules.pop()  # the default can say the same

    if not rules and job.weights and job.weights.by_class == BALANCED:  # so all classes tie
        default = max(sorted(classes), key=lambda c: (classes[c].bit_count(), c != data.positive))
    if job.strategy.is_shipped and not constrained(data, job.extension):
        rules = [
            replace(rule, conditions=plainest(rule.conditions, data, rows))
            for rule, rows in zip(rules, reach, strict=False)
        ]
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
