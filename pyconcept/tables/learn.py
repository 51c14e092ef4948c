"""Learn a rule list from a table: check the job, run its method, and finish the list.

`api.learn_rules` comes here. The methods `best` and `covering` are heuristics, in `tables/lists/`.
`smallest` and `optimal` give proofs, and are in `tables/exact/`. Each returns a `Draft`, even if it
is stopped early, and `finished` turns that into a `RuleList`.

A list is *one-sided* if the user named the positive one of two classes: its rules then all predict
that class, and ELSE the other. An *operating point* is a least recall, or a most rows to flag. The
*start* is a list that the user gave to be revised.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

from pyconcept.core.effort import keeping
from pyconcept.core.examples import Examples
from pyconcept.core.text import show
from pyconcept.core.weights import BALANCED, EQUAL, Weights
from pyconcept.errors import InputError, Interrupted, LimitError, NoAnswerError, option
from pyconcept.search.job import COVERING_OPTIONS, Job
from pyconcept.solver.shortcuts import RULE_RANKING, TABLE_CONJUNCTIONS
from pyconcept.tables.candidates.conditions import centred, plainest
from pyconcept.tables.candidates.constraints import constrained, read_extension
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.operating_point import OperatingPoint
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList
from pyconcept.tables.start import restated, with_revision
from pyconcept.tables.training import positive_first

MAX_CLASSES = 1000
METHODS = {  # each with the options that only it has
    "best": ("min_recall", "max_flagged", "start"),
    "covering": COVERING_OPTIONS,
    "smallest": (),
    "optimal": ("price", "cuts"),
}
_HEURISTICS = ("best", "covering")
_STOPPED = "Stopped early: these are the best rules found by then."


class Method(Protocol):
    """A way to learn a list."""

    def run(self) -> None:
        """Search. This raises `LimitError` if the effort runs out."""

    def draft(self) -> Draft | None:
        """Return the best rules so far, or None if there are none yet."""


def learn_list(job: Job[Dataset]) -> RuleList:
    """Return the list that the job's method learns.

    If no cost was given, and the default method's list would never predict one of two classes, the
    list for balanced costs is returned instead.
    """
    job.check_method(METHODS)
    data = job.data
    weights = job.weights
    options = job.options
    if not data.size:
        raise InputError("there are no examples to learn from", "Add some rows.")
    if len(data.classes) > MAX_CLASSES:
        raise InputError(
            f"{data.target.name} has {len(data.classes):,} classes; the limit is {MAX_CLASSES:,}",
            f"Name the column of classes with {option('target')}, or merge some of them.",
        )
    job = replace(
        job,
        weights=None if weights and weights.is_even(data.classes) else weights,
        extension=read_extension(options["extend"], data),
        one_sided=options["positive"] is not None and len(data.classes) == 2,
    )
    if (options["min_recall"] or options["max_flagged"]) and data.positive is None:
        job = replace(job, data=_with_rarer_positive(data))
    if options["start"] is not None:
        job = _with_start(job, options["start"])
    rules = _learned(job)
    if OperatingPoint.of(job):
        return rules
    absent = [label for label in data.classes if label not in rules._labels and data.rows_of(label)]
    if job.may_balance and options["method"] == "best" and len(data.classes) == 2 and absent:
        return _balanced(rules, absent[0], job)
    return rules


def _with_rarer_positive(data: Dataset) -> Dataset:
    """Return a dataset whose positive class is the rarer of its two, as `score` takes it to be."""
    classes = {label: data.rows_of(label) for label in data.classes}
    return replace(data, positive=next(iter(positive_first(classes, None))))


def _with_start(job: Job[Dataset], given: object) -> Job[Dataset]:
    """Return the job with its starting list. If that has rules for both classes, so may others."""
    assert isinstance(given, RuleList)
    start = restated(given, job.data, job.min_coverage)
    positive = job.data.positive
    is_one_sided = start.default != positive and all(rule.label == positive for rule in start)
    return replace(job, start=start, one_sided=job.one_sided and is_one_sided)


def _balanced(cheapest: RuleList, absent: str, job: Job[Dataset]) -> RuleList:
    """Return the list for balanced costs if it has a rule, and otherwise the `cheapest` one."""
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
        f"The list with the fewest mistakes never predicts {show(absent)}, so this one is for "
        f"{option('cost', BALANCED)}. For that list: {option('cost', EQUAL)}"
    )
    return replace(rules, notes=(note, *rules.notes), balanced_by_default=True)


def _learned(job: Job[Dataset]) -> RuleList:
    """Run the method. If a limit stops it, the list is its best so far, with a note."""
    point = OperatingPoint.of(job)
    start = job.start
    unchanged = None
    if start is not None:  # this also gives it an ELSE, if it has none
        unchanged = finished(Draft(start.rules, default=start.default, is_final=True), job, "best")
    search = _method(replace(job, start=unchanged), point)
    stopped = [_STOPPED]

    def result() -> RuleList | None:
        draft = search.draft()
        rules = draft and finished(draft, job, job.options["method"])
        if unchanged is not None and not point:  # an operating point's search compares them itself
            is_no_worse = rules is not None and not _is_worse(rules, unchanged, job)
            rules = rules if is_no_worse else unchanged
        if rules is None:
            return None
        if point:
            rules = replace(rules, notes=(point.achieved(rules), *rules.notes))
        if unchanged is not None:
            rules = with_revision(rules, start, unchanged, job.data)
        return replace(rules, notes=(*rules.notes, *stopped))

    with keeping(result):
        search.run()
        stopped.clear()
    if (rules := result()) is None:
        raise NoAnswerError(f"no list was found with {point}", "Loosen one of the limits.")
    return rules


def _is_worse(rules: RuleList, other: RuleList, job: Job[Dataset]) -> bool:
    """Return whether the mistakes of one list cost more than another's, on the whole table."""
    classes, weight = _classes_and_weight(job)

    def right(one: RuleList) -> int:
        decided = zip(one._decided(job.data), one._labels, strict=True)
        return weight(sum(rows & classes[str(label)] for rows, label in decided))

    return right(rules) < right(other)


def _classes_and_weight(job: Job[Dataset]) -> tuple[dict[str, int], Callable[[int], int]]:
    """Return the row set of each class, and the function from a row set to its exact cost."""
    classes = {label: job.data.rows_of(label) for label in job.data.classes}
    return classes, Examples(classes).weighted(job.weights, max_total=None).weight


def _method(job: Job[Dataset], point: OperatingPoint | None) -> Method:
    """Return the job's method. Each is imported only here, since most of them need NumPy."""
    if job.options["method"] == "smallest":
        from pyconcept.tables.exact.constraint_generation import SmallestSet

        return SmallestSet(job)
    if job.options["method"] == "optimal":
        from pyconcept.tables.exact.optimal_list import OptimalList

        return OptimalList(job, learn_list)
    job.need_shortcuts(TABLE_CONJUNCTIONS, RULE_RANKING)
    if job.options["method"] == "covering":
        from pyconcept.tables.lists.textbook_covering import TextbookCovering

        return TextbookCovering(job)
    if point:
        from pyconcept.tables.lists.cost_sweep import CostSweep

        return CostSweep(job, point)
    if job.weights is not None:
        from pyconcept.tables.lists.cost_sensitive import CostSensitiveMethod

        return CostSensitiveMethod(job, job.weights)
    from pyconcept.tables.lists.default_method import DefaultMethod

    return DefaultMethod(job)


def finished(draft: Draft, job: Job[Dataset], method: str) -> RuleList:
    """Return a draft as a rule list, with its ELSE, and with its coverage counts on every row."""
    data = job.data
    notes = list(draft.notes)
    classes, weight = _classes_and_weight(job)
    by_rule = _DecidedRows(job, draft, classes, weight)
    if method == "best" and not draft.is_final:
        by_rule.drop_rules_like_else(ranks=draft.ranks)
    if method in _HEURISTICS and not draft.is_final and by_rule.costs_more_than_no_rules():
        by_rule.rules.clear()
    default = draft.default or by_rule.default()
    if not by_rule.rules and draft.rules and job.weights:
        notes.append(f"At these costs, no rule does better than always predicting {show(default)}.")
    rules = by_rule.rules
    decided = by_rule.decided()
    # A constraint or an edited program might forbid an equivalent form of the conditions.
    is_edited = method not in _HEURISTICS and job.strategy.edited
    if not (is_edited or constrained(data, job.extension)):
        # The other methods centre their own thresholds, or must keep the ones that they state. On
        # noisy rows, `best` has placed each by its posterior, which predicts a little better.
        may_centre = method == "best" and job.start is None and not draft.is_final
        centres = may_centre and by_rule.right() == data.everyone
        pairs = zip(rules, by_rule.reach, strict=False)
        rules = [_tidied(rule, data, rows, centres=centres) for rule, rows in pairs]
    if job.start is not None:  # a rule that is kept stays as it was written
        written = {(frozenset(rule.conditions), rule.label): rule for rule in job.start}
        both = zip(by_rule.rules, rules, strict=True)
        rules = [written.get((frozenset(old.conditions), old.label), new) for old, new in both]
    return RuleList(
        tuple(rules),
        data.target.name,
        default,
        data.attributes,
        objective=draft.objective,
        bound=draft.bound,
        claim=draft.claim,
        notes=tuple(notes),
        trace=tuple(draft.trace),
    )._trained(data, positive_first(classes, data.positive), decided)


def _tidied(rule: Rule, data: Dataset, reach: int, *, centres: bool) -> Rule:
    """Return a rule in its usual form. It covers the same ones of the rows that reach it."""
    conditions = plainest(rule.conditions, data, reach)
    return replace(rule, conditions=centred(conditions, data, reach) if centres else conditions)


class _DecidedRows:
    """Which rows each of a draft's rules decides. Rules may be dropped from the end of `rules`."""

    def __init__(
        self, job: Job[Dataset], draft: Draft, classes: dict[str, int], weight: Callable[[int], int]
    ) -> None:
        self.job = job
        self.classes = classes
        self.weight = weight
        self.rules = list(draft.rules)
        self.reach = [job.data.everyone]  # the rows that get as far as each rule, and then ELSE
        for rows in draft.covers or (job.data.covered(rule.conditions) for rule in self.rules):
            self.reach.append(self.reach[-1] & ~rows)

    def decided(self) -> Sequence[int]:
        """Return the rows that each rule decides, and last those of ELSE."""
        return [
            before ^ after for before, after in pairwise([*self.reach[: len(self.rules) + 1], 0])
        ]

    def default(self) -> str:
        """Return the class of ELSE: the costliest one to miss among the rows that are left."""
        job = self.job
        positive = self.job.data.positive
        left = self.reach[len(self.rules)]
        # With balanced costs and no rule, all classes tie, and then the rows decide.
        all_tie = not self.rules and job.weights and job.weights.by_class == BALANCED
        weight = int.bit_count if all_tie else self.weight
        allowed = [c for c in self.classes if not (job.one_sided and self.rules and c == positive)]

        def suitability(label: str) -> tuple[int, bool, int]:
            """A tie goes to a class that is not the positive one, and then to the heavier."""
            return (
                weight(left & self.classes[label]),
                label != positive,
                weight(self.classes[label]),
            )

        return max(sorted(allowed), key=suitability)

    def drop_rules_like_else(self, *, ranks: bool) -> None:
        """Drop rules from the end for as long as ELSE can make the same predictions.

        In a list that `ranks`, such a rule is there for its different rate. So it stays, unless
        every rule predicts what ELSE does.
        """
        while self.rules:
            if self.reach[len(self.rules)]:
                compared = self.rules if ranks else self.rules[-1:]
                if {rule.label for rule in compared} != {self.default()}:
                    return
            elif self.job.one_sided:
                # Every row is predicted positive, and ELSE may do that only if it stands alone.
                self.rules.clear()
                return
            self.rules.pop()

    def right(self) -> int:
        """Return the set of rows that the list predicts correctly."""
        labels = [*(rule.label for rule in self.rules), self.default()]
        return sum(rows & self.classes[c] for rows, c in zip(self.decided(), labels, strict=True))

    def costs_more_than_no_rules(self) -> bool:
        """Return whether always predicting one class is cheaper than the list.

        A heuristic can end there, because it searches a sample or smoothed labels, or because it
        may not choose the class of ELSE.
        """
        return self.weight(self.right()) < max(map(self.weight, self.classes.values()))
