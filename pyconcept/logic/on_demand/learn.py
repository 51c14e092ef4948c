"""Learn a program over a Prolog background: from its tables if it can be tabled, or on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pyconcept.core.effort import Effort
from pyconcept.errors import Interrupted, LimitError
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.prepare import stated_limits
from pyconcept.logic.exact.explain import NothingFits, check_coverable
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.exact.learn import learn_program
from pyconcept.logic.forms import in_running_order
from pyconcept.logic.on_demand.sample import SmallExamples
from pyconcept.logic.on_demand.search import DemandSearch
from pyconcept.logic.on_demand.values import CONSTANT_LIMITS
from pyconcept.logic.program import Program
from pyconcept.logic.prolog.background import PrologBackground
from pyconcept.logic.prolog.execution import Execution, disagreement
from pyconcept.logic.prolog.session import PrologSession
from pyconcept.logic.prolog.tabling import Tabling, TooManyCalls, bounded, call_bounds
from pyconcept.logic.task import Task
from pyconcept.search.job import Job

_DISTINCT = "no variable twice in a literal"
_SAMPLED = "Under --noise, programs are compared on the smallest examples first, which is no proof."
_PASSED_OVER = (
    "Some smaller programs had too many derivations to try, or did not end or answered otherwise "
    "when SWI-Prolog ran them, so more time would not help."
)


def learn_in_prolog(
    task: Task,
    weights: object,
    effort: Effort,
    job: Job[Task],
    from_facts: Callable[[Task], Program],
) -> Program:
    """`from_facts` is the learner for a task whose background is plain facts."""
    background = task.prolog
    assert background
    with background.session(effort) as session:
        tabling, noise = Tabling(task, session), bool(job.options["noise"])
        task, flat = tabling.task, None
        is_plain = _is_plain(task, job) and weights is None
        if not (is_plain and task.bias.recursion):
            with suppress(TooManyCalls):
                flat = tabling.tabled(whole=is_plain and not noise)
        try:
            if flat is None:
                return _on_demand(task, session, job, noise)
            return _from_tables(flat, background, session, from_facts)
        except NothingFits as error:
            error.mend = " ".join([error.mend, *session.notes()])
            raise


def _is_plain(task: Task, job: Job[Task]) -> bool:
    """Whether the search on demand has all that the bias and the options ask for."""
    bias = task.bias
    constrained = bias.constraints or bias.max_of_type or bias.required or job.options["extend"]
    values = (bias.constants or bias.numbers) and (constrained or not bias.recursion)
    extras = (values, bias.negation, bias.inequality, bias.invention)
    is_exact = job.options["method"] != "covering" and job.min_coverage < 2
    return is_exact and job.strategy.is_shipped and not any(extras)


def _finished(program: Program, session: PrologSession, rules: Iterable[Clause]) -> Program:
    """The program, with its rules written as given."""
    pairs = zip(program.rules, rules, strict=True)
    recorded = tuple(replace(old, head=new.head, body=new.body) for old, new in pairs)
    notes = (*program.notes, *session.notes())
    return replace(program, rules=recorded, in_prolog=True, notes=notes)


def _from_tables(
    task: Task,
    background: PrologBackground,
    session: PrologSession,
    from_facts: Callable[[Task], Program],
) -> Program:
    """A program that doesn't end is learned again, without the relations that looped."""

    def finished(program: Program) -> Program:
        rules = (in_running_order(rule, task.bias.inputs) for rule in program.rules)
        return _finished(program, session, rules)

    session.process.effort = Effort()  # an answer is confirmed after the budget has run out too
    while True:
        try:
            program = finished(from_facts(task))
        except Interrupted as stop:
            if stop.best is not None:
                stop.best = finished(stop.best)
                with background.session(Effort()) as again:  # Ctrl-C ends SWI-Prolog too
                    _confirm(stop.best, task, again)
            raise
        used = {literal.relation for rule in program.rules for literal in rule.body}
        faulty = sorted(used.intersection(session.faulty()))
        if _confirm(program, task, session, may_loop=bool(faulty)):
            return program
        others = tuple(key for key in task.bias.relations if key[0] not in faulty)
        facts = {key: task.facts[key] for key in others}
        task = replace(task, facts=facts, bias=replace(task.bias, relations=others))
        task = bounded(task, f"without {', '.join(faulty)}, with which a program did not end")


def _confirm(program: Program, task: Task, session: PrologSession, may_loop: bool = False) -> bool:
    """Whether the program ends. Raises `NoAnswerError` if SWI-Prolog gives another record."""
    execution, positives = Execution(session, program.rules, task.head), len(task.positives)
    derived = 0
    for rows in execution.covered([*task.positives, *task.negatives]):
        derived |= rows
    if execution.endless and may_loop:
        return False
    if execution.endless or (derived ^ (1 << positives) - 1).bit_count() != program.mistakes:
        raise disagreement(program.rules)
    return True


def _on_demand(task: Task, session: PrologSession, job: Job[Task], noise: bool) -> Program:
    sample = SmallExamples(task, session, noise)
    bounds = sample.bounds() if task.bias.recursion else []
    task = replace(task, prolog=None, bias=replace(task.bias, plain=not task.bias.numbers))
    bounds += [CONSTANT_LIMITS] if task.bias.constants else []
    bounds += [] if _DISTINCT in stated_limits(task) else [_DISTINCT]
    task = bounded(task, *bounds, *call_bounds(session))
    engine = partial(_search, sample, session)
    try:
        program = learn_program(task, session.process.effort, job, engine=engine)
    except Interrupted as stop:
        if stop.best is not None:
            stop.best = _finished(stop.best, session, sample.confirmed)
        raise
    return _finished(program, session, sample.confirmed)


def _search(
    sample: SmallExamples, session: PrologSession, definition: ClauseDefinition, best: Incumbent
) -> str:
    """Search to the end, and say what keeps the answer from being proved, if anything."""
    task = definition.task
    if sample.noise:
        best.offer([], len(task.positives))
    else:
        check_coverable(task, replace(task, facts={task.head: task.positives}))
    search, limits = DemandSearch(definition, best, sample, session), stated_limits(task)
    try:
        search.run()
    except LimitError as limit:
        if best.rules is not None:
            raise
        cause = f"no program was found up to size {search.reached} ({limits}), and {limit.cause}"
        raise NothingFits(cause, f"{limit.mend} --noise allows mistakes.") from None
    if best.rules is None:
        found = "was found" if search.skipped else "fits"
        raise NothingFits(f"no program {found} ({limits})", "Allow more rules, or use --noise.")
    if search.skipped and search.skipped < best.cost:
        return _PASSED_OVER
    return "" if sample.is_enough else _SAMPLED
