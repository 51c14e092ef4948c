"""Learn a relational program."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pyconcept.errors import Interrupted, LimitError
from pyconcept.languages.clauses.checker import ClauseChecker, Extend
from pyconcept.languages.clauses.prepare import (
    flattened,
    limited,
    search_effort,
    stated_limits,
    unconfirmed,
)
from pyconcept.learners.programs.explain import check_coverable, nothing_fits
from pyconcept.learners.programs.incumbent import Incumbent
from pyconcept.learners.programs.portfolio import Portfolio
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.model.claim import Claim

_SKIPPED = (
    "Some rules, or invented relations, have too many tuples to try, so more time would not help. "
    "Lower --max-variables, or declare narrower types."
)


class Learned(NamedTuple):
    program: Program
    rivals: Iterable[Clause]  # the other rules among which clingo selected


def learn_program(task: Task, **options: Any) -> Program:
    """The smallest program that fits or, with `noise`, the one of least size plus mistakes.

    Options: `max_conditions`, `max_variables`, `max_rules`, `recursion`, `invent`, `noise`,
    `negation`, `extend`, `time_limit`, and `progress`, which gets each better program and its cost.
    """
    return learn(task, **options).program


def learn(
    task: Task,
    *,
    recursion: bool | None = None,
    invent: bool | None = None,
    negation: bool | None = None,
    noise: bool = False,
    extend: Extend = None,
    time_limit: float | None = None,
    progress: Callable[[Program, int], object] | None = None,
    **limits: Any,
) -> Learned:
    effort = search_effort(task, time_limit)
    task = limited(task, **limits)
    bias = replace(
        task.bias,
        recursion=task.bias.recursion if recursion is None else recursion,
        negation=task.bias.negation if negation is None else negation,
        invention=task.bias.invention if invent is None else invent,
    )
    task = replace(task, bias=bias)
    flat = flattened(task, effort)
    checker = ClauseChecker(flat, extend)
    if not noise:
        check_coverable(task, flat)

    def written(rules: Sequence[Clause]) -> Program:
        tidy = tuple(readable(rule, bias.inputs) for rule in rules)
        return Program(tidy, needed(task.background, tidy), task.kinds, head=task.head)

    def checked(rules: Sequence[Clause], advice: str) -> Program:
        program = written(rules)
        score = best.score or program.score(task)
        if score.mistakes + program.size != best.cost:
            raise unconfirmed()
        pairs = zip(program.rules, score.rules, strict=True)
        recorded = tuple(replace(rule, correct=r.correct, wrong=r.wrong) for rule, r in pairs)
        claim = _claim(flat, noise, extend is not None, advice)
        return replace(program, rules=recorded, claim=claim, mistakes=score.mistakes)

    best = Incumbent(
        improved=(lambda rules, cost: progress(written(rules), cost)) if progress else None
    )
    names = [name for name, _ in (task.head, *task.facts, *task.types)]
    try:
        advice = "" if Portfolio(checker, effort, noise, names).run(flat, best) else _SKIPPED
    except LimitError as limit:
        advice = f"There is no proof, because {limit.cause}. {limit.mend}"
    except KeyboardInterrupt:
        stopped = "There is no proof, because the search was interrupted."
        raise Interrupted(None if best.rules is None else checked(best.rules, stopped)) from None
    if best.rules is None:
        raise nothing_fits(task, flat, best.uncovered, advice, extend, effort)
    return Learned(checked(best.rules, advice), best.rivals)


def _claim(task: Task, noise: bool, extended: bool, advice: str) -> Claim:
    """The claim of a search. It is proved unless there is `advice`, which names what stopped it."""
    limits = [stated_limits(task), "recursion" if task.bias.recursion else "no recursion"]
    if task.bias.invention:
        limits.append("one invented relation, of up to 2 arguments, that doesn't call the target")
    if extended:
        limits.append("under the extension")
    what = f"optimal: the {'cheapest' if noise else 'smallest'} program with"
    otherwise = f"Not proved optimal among programs with {'; '.join(limits)}"
    return Claim(what, tuple(limits), not advice, otherwise, advice)
