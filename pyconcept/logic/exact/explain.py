"""Why no program fits: which positives have no rule, and which wider bias would cover them.

The advice is found by experiment. Each way to widen the bias gets a short search, and those that
find a program are named.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from pyconcept.core.claim import limit_lines
from pyconcept.core.effort import Effort
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import LimitError, NoAnswerError, listing, option, printable
from pyconcept.logic import tuning
from pyconcept.logic.clause import Clause, Row, show_fact
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.prepare import (
    MAX_CONDITIONS,
    MAX_VARIABLES,
    flattened,
)
from pyconcept.logic.exact.algorithms import exact_search
from pyconcept.logic.exact.problem import Incumbent, ProgramProblem
from pyconcept.logic.features import allowing
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.modes import given_places
from pyconcept.logic.task import Task
from pyconcept.search.job import Job

_NAMED = 6  # positives or constants that a message lists
_MORE_CONDITIONS, _MORE_VARIABLES = 4, 3  # that the trial of larger rules allows
_LARGER = "with larger rules"


class NothingFits(NoAnswerError):
    """No program covers every positive and no negative. `uncovered` has the positives at fault."""

    uncovered: Sequence[Row] = ()
    limits = ""  # of the search, in words

    def within(self, limits: str) -> NothingFits:
        """Return this error, with the limits of the search listed at the end of its message."""
        self.limits = limits
        return self

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *map(printable, limit_lines(self.limits))])


class Trial(NamedTuple):
    """The program that a short search found, if any, and whether it ended within its budget."""

    rules: Sequence[Clause] | None
    is_complete: bool


def _error(cause: str, suggestion: str, task: Task, rows: Sequence[Row]) -> NothingFits:
    """Return an error whose cause ends with a list of positives, if there are any."""
    if rows:
        shown = listing((show_fact(task.head[0], row) for row in rows), _NAMED)
        cause += f" {counted(len(rows), 'positive')}: {shown}"
    error = NothingFits(cause, suggestion)
    error.uncovered = rows
    return error


def _noise_advice() -> str:
    return f"{option('noise', True)} allows mistakes."


def plainly_uncoverable(given: Task, flat: Task) -> NothingFits | None:
    """Return the error for positives that no rule of any length could cover, if there are any.

    `flat` has only the facts that rules may use, and `given` has all the user's.
    """
    cause = "no rule can cover"
    if both := sorted(set(flat.positives).intersection(flat.listed.negatives)):
        suggestion = f"Each is also a negative. Remove one sign; {_noise_advice()}"
        return _error(cause, suggestion, flat, both)
    # A variable of the head gets its value from some fact, unless the head may name the constant
    # or a built-in may compute it.
    computed = flat.bias.numbers if flat.bias.computes else ()
    kinds = enumerate(flat.types[flat.head])
    places = [p for p, kind in kinds if not (flat.bias.may_name(kind) or kind in computed)]
    places = [place for place in places if place not in given_places(flat)]
    unknown = {row[place] for row in flat.positives for place in places}
    for facts in flat.facts.values():
        if unknown:
            unknown.difference_update(chain.from_iterable(facts))
    rows = [row for row in flat.positives if any(row[place] in unknown for place in places)]
    if not rows:
        return None
    advice = [
        f"No relation that rules may use mentions {listing(map(show, sorted(unknown)), _NAMED)}."
    ]
    if len(unknown) < len(rows) and flat.head[1] > 1:  # they repeat, as classes do
        advice.append(f"With {option('constants', True)}, a rule's head can name them.")
    if flat.bias.unsafe and flat.head[1] == 1:
        advice.append(f"With {option('negation', True)}, a rule needs no fact about them.")
    advice.append(_why_unmentioned(given, places, unknown))
    return _error(cause, " ".join(advice), flat, rows)


def _why_unmentioned(task: Task, places: list[int], unknown: set[str]) -> str:
    """Return the likeliest reason why no usable fact has some constants of the positives."""
    bias, types = task.bias, task.types[task.head]
    if holders := [name for (name, _), facts in task.facts.items() if unknown & {*chain(*facts)}]:
        return f"The bias leaves out {listing(map(show_name, holders))}, which would."
    if bias.dropped_modes:
        return _dropped_modes_advice(task)
    if not (bias.unsafe or bias.unsafe_when_narrower) and _fill_one_argument(task, places, unknown):
        if any(types[place] in bias.numbers for place in places):
            return f"To compare a number of the head itself, try {_unsafe_advice(task)}."
        if len(types) > 1:
            return f"If that argument does not matter, try {_unsafe_advice(task)}."
    return f"A relation or some facts are missing, or a name is misspelled; {_noise_advice()}"


def _fill_one_argument(task: Task, places: list[int], unknown: set[str]) -> bool:
    """Return whether the unknown constants fill one of the places, and occur in no other."""
    columns = [{row[place] for row in task.positives} for place in places]
    return [column for column in columns if column & unknown] == [unknown]


def _unsafe_advice(task: Task) -> str:
    """Return, in the terms of the task's format, how to allow unsafe rules."""
    return "`non_datalog.` in bias.pl" if os.path.isdir(task.source) else "`allow unsafe`"


def _dropped_modes_advice(task: Task) -> str:
    return f"Rules may need {listing(task.bias.dropped_modes)}, whose mode could not be used."


def nothing_fits(job: Job[Task], flat: Task, uncovered: Sequence[Row], stopped: str) -> NothingFits:
    """Return the error for a search of `flat` that found no program, with advice.

    `stopped` says what kept the search from a proof, and is "" if it has one.
    """
    limits = stated_limits(flat)
    if job.options["extend"] is not None:
        limits += "; under the extension"
    cause = f"no program {'was found' if stopped else 'fits'} within the limits"
    if uncovered:
        rule = "No rule without recursion" if flat.bias.recursion else "No rule"
        cause += f". {rule} {'was found that covers' if stopped else 'covers'}"
    trials = {advice: _trial_on(wider, uncovered) for advice, wider in _widenings(job)}
    if helpful := sorted(_helpful_widenings(job.data, trials), key=itemgetter(0)):
        suggestion = f"A program fits {', or '.join(advice for _, advice in helpful)}."
    elif flat.bias.dropped_modes:
        suggestion = _dropped_modes_advice(flat)
    elif stopped or job.effort.seconds_left() == 0:  # nothing shows that the data is at fault
        suggestion = _noise_advice()
    elif _LARGER in trials and not trials[_LARGER].is_complete:
        suggestion = (
            "The limits on variables and conditions may be the cause, since a short trial could "
            f"not rule out larger rules. Raise them; {_noise_advice()}"
        )
    else:
        suggestion = (
            "No wider bias helped in a short trial, so a relation may be missing or a label "
            f"wrong; {_noise_advice()}"
        )
    return _error(cause, f"{stopped} {suggestion}".lstrip(), flat, uncovered).within(limits)


def short_trial(job: Job[Task]) -> Trial:
    """Look briefly for any program that makes no mistake."""
    best = Incumbent()
    with suppress(LimitError):
        job.effort.check()
        flat, effort = (
            flattened(job.data, job.effort),
            Effort().allowing(tuning.current.trial_steps),
        )
        checker = ClauseChecker(flat, job.options["extend"], job.strategy)
        for _ in exact_search(ProgramProblem.of(job, flat, best, effort, checker)):
            if best.rules:
                break
        return Trial(best.rules, is_complete=True)
    return Trial(best.rules, is_complete=False)


def _trial_on(job: Job[Task], uncovered: Sequence[Row]) -> Trial:
    """Return a short trial, on only the uncovered positives if the others can't matter."""
    bias = job.data.bias
    if uncovered and not bias.recursion and bias.min_coverage < 2:
        job = replace(job, data=replace(job.data, positives=uncovered))
    return short_trial(job)


def _helpful_widenings(task: Task, trials: dict[str, Trial]) -> Iterator[tuple[int, str]]:
    """Yield the advice for each wider bias that covers the positives, after a rank to sort it by.

    Advice that gives short rules comes first. Heads that name constants come last, since they can
    fit anything.
    """
    bias, arity = task.bias, task.head[1]
    for advice, (rules, _) in trials.items():
        if not rules:
            continue
        conditions = max(len(rule.body) for rule in rules)
        if advice == _LARGER:
            variables = max(len(rule.variables) for rule in rules)
            raised = [counted(variables, "variable")] if variables > bias.variables else []
            raised += [counted(conditions, "condition")] if conditions > bias.conditions else []
            advice = f"with {' and '.join(raised)} a rule" if raised else "after a longer search"
        memorises = any(len(rule.head.variables) < arity for rule in rules)
        yield conditions + (MAX_CONDITIONS if memorises else 0), advice


def _widenings(job: Job[Task]) -> Iterator[tuple[str, Job[Task]]]:
    """Yield each change that would widen this job's bias, in words and as the changed job.

    Options work on every source of data. A statement is named only if the bias shows one.
    """
    task, bias = job.data, job.data.bias
    if job.options["extend"] is not None:
        yield "without the extension", job.with_options(extend=None)
    known = dict.fromkeys([*task.facts, *(clause.head.signature for clause in task.background)])
    unused = [key for key in known if key in task.types and key not in bias.relations]
    if task.schema:  # a database leaves out only the columns that would fit by memorising
        unused = []
    may_be_unsafe = task.head[1] > 1 and not (bias.recursion or bias.invention or task.unlisted)
    or_minpos = "minpos or " if bias.is_from_aleph else ""
    biases = {
        "with more rules": replace(bias, max_rules=None),
        f"with a lower {or_minpos}{option('min_coverage')}": replace(
            bias, min_coverage=min(1, bias.min_coverage)
        ),
        "without the constraints of bias.pl": replace(bias, constraints=None),
        "without the directions": replace(bias, inputs={}),
        "without `require`": replace(bias, required=()),
        "without the limits on variables of a type": replace(bias, max_of_type={}),
        f"if rules may use {listing(show_name(name) for name, _ in unused)}": replace(
            bias, relations=(*bias.relations, *unused)
        ),
        f"with {option('recursion', True)}": (
            replace(bias, recursion=True, unsafe=False) if bias.min_coverage < 2 else bias
        ),
        f"with {option('negation', True)}": replace(bias, negation=True),
        f"with {_unsafe_advice(task)}": replace(bias, unsafe=bias.unsafe or may_be_unsafe),
        _LARGER: replace(
            bias,
            max_conditions=min(MAX_CONDITIONS, bias.conditions + _MORE_CONDITIONS),
            max_variables=min(MAX_VARIABLES, bias.variables + _MORE_VARIABLES),
        ),
    }
    tasks = {advice: replace(task, bias=wider) for advice, wider in biases.items()}
    for feature in ("inequality", "constants", "numbers"):
        tasks[f"with {option(feature, True)}"] = allowing(task, **{feature: True})
    for advice, wider in tasks.items():
        if wider.bias != bias:
            yield advice, replace(job, data=wider)
