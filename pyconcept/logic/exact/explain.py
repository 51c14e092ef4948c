"""Why no program fits: which positives are left, and what would most likely cover them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import itemgetter

from pyconcept.core.effort import Effort
from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import LimitError, NoAnswerError, listing
from pyconcept.logic.clause import Clause, Row, show_fact
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.prepare import (
    MAX_CONDITIONS,
    MAX_VARIABLES,
    flattened,
    stated_limits,
)
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.exact.portfolio import Portfolio
from pyconcept.logic.features import allowing
from pyconcept.logic.task import Task
from pyconcept.solver.strategy import Extend

_TRIAL_STEPS = 2_500_000
_LARGER = "with larger rules"
_NOISE = "--noise allows mistakes."


class NothingFits(NoAnswerError):
    """No program covers every positive and no negative. `uncovered` has the positives at fault."""

    uncovered: Sequence[Row] = ()


def _error(task: Task, rows: Sequence[Row], cause: str, mend: str) -> NothingFits:
    shown = listing((show_fact(task.head[0], row) for row in rows), 6)
    error = NothingFits(cause.replace("{}", f"{counted(len(rows), 'positive')}: {shown}", 1), mend)
    error.uncovered = rows
    return error


def check_coverable(task: Task, flat: Task) -> None:
    """Refuse at once the positives that no rule of any length could cover."""
    if both := sorted(set(task.positives).intersection(task.listed.negatives)):
        cause = "no rule can cover {}"
        raise _error(task, both, cause, f"Each is also a negative. Remove one sign; {_NOISE}")
    places = [p for p, kind in enumerate(task.types[task.head]) if not task.bias.may_name(kind)]
    wanted = {row[place] for row in task.positives for place in places}  # a head can't name these
    for rows in flat.facts.values():
        if wanted:
            wanted.difference_update(chain.from_iterable(rows))
    if rows := [row for row in task.positives if any(row[place] in wanted for place in places)]:
        holders = [name for (name, _), r in task.facts.items() if wanted & {*chain(*r)}]
        mend = (
            f"The bias leaves out {listing(map(show_name, holders))}, which would."
            if holders
            else f"A relation or some facts are missing, or a name is misspelled; {_NOISE}"
        )
        if len(wanted) < len(rows) and task.head[1] > 1:  # they repeat, as classes do
            mend = f"With --constants, a rule's head can name them. {mend}"
        strangers = listing(map(show, sorted(wanted)), 6)
        mend = f"No relation that rules may use mentions {strangers}. {mend}"
        raise _error(task, rows, "no rule can cover {}", mend)


def nothing_fits(
    task: Task, flat: Task, rows: Sequence[Row], stopped: str, extend: Extend, effort: Effort
) -> NothingFits:
    """Tries each way to widen the bias for a moment, and names those that help.

    `stopped` says what cut the search short, if anything did.
    """
    limits, proved = stated_limits(flat), not stopped
    if extend is not None:
        limits += "; under the extension"
    cause = f"no program {'fits' if proved else 'was found'} ({limits})"
    if rows:
        alone = " without recursion" * task.bias.recursion
        cause += f". No rule{alone} {'covers' if proved else 'was found that covers'} {{}}"
    helpful = sorted(_trials(task, rows, extend, effort), key=itemgetter(0))
    if helpful:
        mend = f"A program fits {', or '.join(advice for _, advice in helpful)}."
    elif effort.seconds_left() == 0 or not proved:  # nothing shows that the data is at fault
        mend = _NOISE
    else:
        mend = "No wider bias helped in a short trial, so a relation may be missing or a label "
        mend += f"wrong; {_NOISE}"
    return _error(task, rows, cause, f"{stopped} {mend}".lstrip())


def short_trial(task: Task, extend: Extend, effort: Effort) -> Sequence[Clause] | None:
    """Any program that fits, if one is found at once."""
    best = Incumbent()
    with suppress(LimitError):
        effort.check()
        flat, trial = flattened(task, effort), Effort().allowing(_TRIAL_STEPS)
        Portfolio(ClauseChecker(flat, extend), trial).run(flat, best, any_will_do=True)
    return best.rules


def _trials(
    task: Task, rows: Sequence[Row], extend: Extend, effort: Effort
) -> Iterator[tuple[int, str]]:
    """Each way to widen the bias that covers the rows, with a rank: short rules first.

    Heads that name constants come last, since they can fit anything.
    """
    for advice, wider, extension in _widenings(task, extend):
        bias = wider.bias
        if rows and not bias.recursion and bias.min_coverage < 2:
            wider = replace(wider, positives=rows)
        if rules := short_trial(wider, extension, effort):
            conditions = max(len(rule.body) for rule in rules)
            variables = max(len(rule.variables) for rule in rules)
            if advice == _LARGER:
                sizes = ((variables, "variable"), (conditions, "condition"))
                limits = zip(sizes, (task.bias.variables, task.bias.conditions), strict=True)
                raised = [counted(*size) for size, limit in limits if size[0] > limit]
                advice = (
                    f"with {' and '.join(raised)} a rule" if raised else "after a longer search"
                )
            by_heart = any(len(rule.head.variables) < task.head[1] for rule in rules)
            yield conditions + (MAX_CONDITIONS if by_heart else 0), advice


def _widenings(task: Task, extend: Extend) -> Iterator[tuple[str, Task, Extend]]:
    """Options work on every source. A statement is named only where the bias shows one."""
    bias = task.bias
    known = dict.fromkeys([*task.facts, *(clause.head.signature for clause in task.background)])
    unused = [key for key in known if key in task.types and key not in bias.relations]
    unused = [] if task.schema else unused  # a database leaves out what would fit by heart
    if extend is not None:
        yield "without the extension", task, None
    longest, widest = (
        min(MAX_CONDITIONS, bias.conditions + 4),
        min(MAX_VARIABLES, bias.variables + 3),
    )
    options = {
        "with more rules": replace(bias, max_rules=None),
        "with a lower --min-coverage": replace(bias, min_coverage=min(1, bias.min_coverage)),
        "without the constraints of bias.pl": replace(bias, constraints=None),
        "without the directions": replace(bias, inputs={}),
        "without `require`": replace(bias, required=()),
        "without the limits on variables of a type": replace(bias, max_of_type={}),
        f"if rules may use {listing(show_name(name) for name, _ in unused)}": replace(
            bias, relations=(*bias.relations, *unused)
        ),
        "with --recursion": replace(bias, recursion=True) if bias.min_coverage < 2 else bias,
        "with --negation": replace(bias, negation=True),
        _LARGER: replace(bias, max_conditions=longest, max_variables=widest),
    }
    tasks = {advice: replace(task, bias=wider) for advice, wider in options.items()}
    for feature in ("inequality", "constants", "numbers"):
        tasks[f"with --{feature}"] = allowing(task, **{feature: True})
    yield from ((advice, wider, extend) for advice, wider in tasks.items() if wider.bias != bias)
