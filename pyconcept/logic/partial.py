"""The best partial program, for when no program fits or none is found in time.

It derives no negative and as many positives as possible. Of such programs, it is the cheapest.
There are three ways to it, and the first that applies is followed:

- If the positives that have no rule are known, the usual search runs again without them.
- With recursion or a limit on the number of rules, which positives to give up is part of the
  problem. The search for noisy data then runs, with a derived negative forbidden and a missed
  positive costing more than any program's literals.
- With no time left, the rules that the failed search had collected are put together greedily.

For example, if no rule covers 2 of 50 positives, the partial program is the smallest that fits the
other 48. `flat` is the task with its background as plain facts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.errors import listing
from pyconcept.logic import tuning
from pyconcept.logic.answer import cheapest_program, program_claim, program_limits, why_unproved
from pyconcept.logic.clause import Clause, show_fact
from pyconcept.logic.enumerate.definition import (
    ClauseDefinition,
    derived_together,
    with_derived_negatives,
)
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.program import Program, learned_program
from pyconcept.logic.stages import Engine, ProgramSearch
from pyconcept.logic.task import Task
from pyconcept.logic.widening import restricted

_NAMED = 20  # missed positives that the text lists; JSON has them all


class _Attempt(NamedTuple):
    rules: Sequence[Clause] = ()
    is_proved: bool = False


def best_partial(failed: ProgramSearch) -> Program:
    """Return the best partial program, given a search that has found no program that fits."""
    job = failed.job
    engine = failed.widest_engine_with_facts()
    flat = engine.task if engine else job.data
    attempts = [_Attempt()]
    if engine:
        searched = _searched(failed, engine) if job.effort.seconds_left() != 0 else _Attempt()
        attempts = [searched] if searched.is_proved else [searched, _collected(failed, engine)]

    def program(attempt: _Attempt) -> Program:
        rules = attempt.rules
        only_positives = replace(flat, negatives=())
        derived = derived_together(only_positives, rules, Effort()) if rules else []
        is_proved = attempt.is_proved and engine is failed.whole.engine
        left = (1 << len(flat.positives)) - 1
        for rows in derived:
            left &= ~rows
        missed = tuple(flat.positives[row] for row in members(left))
        named = listing((show_fact(flat.head[0], row) for row in missed), _NAMED)
        claim = _claim(failed, flat, bool(missed), is_proved)
        found = learned_program(job.data, rules, derived, claim)
        return replace(found, missed=missed, notes=(f"Missed: {named}",) if missed else ())

    return min(map(program, attempts), key=lambda found: (len(found.missed), found.cost))


def _claim(failed: ProgramSearch, flat: Task, is_partial: bool, is_proved: bool) -> Claim:
    if not is_partial:  # the second search has found a fit after all
        return program_claim(failed, flat, why_unproved(failed) or "There is no proof.")
    limits = program_limits(failed.job, flat, stated_limits(flat))
    verdict = "Within the limits, it is proved to miss the fewest positives at the least cost"
    unproved = "It is not proved to miss the fewest positives"
    otherwise = (
        f"A partial program, which derives no negative. {verdict if is_proved else unproved}"
    )
    return Claim(limits=limits, otherwise=otherwise)


def _searched(failed: ProgramSearch, engine: Engine) -> _Attempt:
    """Search for the partial program, on a small budget of its own."""
    flat, bias = engine.task, engine.task.bias
    if bias.recursion or bias.max_rules is not None:
        costs = bias.costs.for_partial(len(flat.positives))
        task = replace(flat, bias=replace(bias, costs=costs, invention=False))
        attempt = _attempt(_search(failed, engine, task, noise=True))
        return attempt._replace(is_proved=attempt.is_proved and not bias.invention)
    search = failed
    task = flat
    is_proved = True
    # A search may end as soon as it has seen that some positives are hopeless, so this repeats.
    while hopeless := set(search.uncovered()):
        is_proved = is_proved and search.whole.proved
        task = replace(task, positives=[row for row in task.positives if row not in hopeless])
        if not task.positives:
            return _Attempt((), is_proved)
        search = _search(failed, engine, task, noise=False)
        if (attempt := _attempt(search)).rules:
            return attempt._replace(is_proved=attempt.is_proved and is_proved)
    return _Attempt()


def _search(failed: ProgramSearch, engine: Engine, task: Task, noise: bool) -> ProgramSearch:
    effort = failed.job.effort.capped(tuning.current.partial_steps)
    job = replace(failed.job, data=task, effort=effort).with_options(noise=noise, progress=None)
    return ProgramSearch(job, task, lambda kinds, _: type(engine)(restricted(task, kinds), task))


def _attempt(search: ProgramSearch) -> _Attempt:
    program = cheapest_program(search)
    return _Attempt(program.rules, program.optimal) if program else _Attempt()


def _collected(failed: ProgramSearch, engine: Engine) -> _Attempt:
    """Return rules that the failed search had. On a sample, it may have had some that are wrong."""
    task, job = engine.task, failed.job
    rules = list(map(engine.written, failed.partial_cover()))
    if not rules:
        return _Attempt()
    # The rules may come from a narrower stage, which can have unsafe ones.
    bias = replace(task.bias, unsafe=task.bias.unsafe or task.bias.unsafe_when_narrower)
    task = replace(task, bias=bias)
    ClauseDefinition(task, None, job.strategy, Effort(), failed.checker).check(rules)
    if task.unlisted:
        task = with_derived_negatives(task, task.unlisted, rules)
    pairs = zip(rules, derived_together(task, rules, Effort()), strict=True)
    consistent = [rule for rule, rows in pairs if not rows >> len(task.positives)]
    return _Attempt(consistent[: task.bias.max_rules])
