"""Run the exact search for a program, and turn what it finds into a confirmed `Program`.

Python's search finds the program, but the ASP programs define it. So before a program is given,
`clause.lp` must allow each rule, and `program.lp` must accept the whole at the same cost. The claim
is then built from the stage that gave the proof, or says what kept the search from one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.errors import InputError, Interrupted, NoAnswerError, option
from pyconcept.logic.bias import RuleQuality
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.definition import (
    ClauseDefinition,
    derived_together,
    with_derived_negatives,
)
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.exact.set_cover import grouped, program_question
from pyconcept.logic.forms import readable
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.program import Program, learned_program, program_for
from pyconcept.logic.stages import Engine, EngineMaker, ProgramSearch, ProgramStage
from pyconcept.logic.task import Task
from pyconcept.logic.widening import KINDS, Kinds, restricted, with_unsafe_rules
from pyconcept.search.job import Job

INTERRUPTED = "There is no proof, because the search was interrupted."
_RIVALS = 200  # rules that lost the selection, which are kept for `pyconcept facts`


def exact_job(job: Job[Task]) -> Job[Task]:
    """Return the job as the exact search takes it. Options that it can't combine are refused."""
    bias = job.data.bias
    bias = replace(
        bias,
        recursion=bias.recursion and not bias.observed,  # a call then reads the known facts
        costs=bias.costs if job.options["noise"] else bias.costs.evened(),
    )
    if not job.options["noise"]:  # every example that a rule covers is then a positive
        min_coverage = max(bias.min_coverage, bias.quality.min_positives)
        bias = replace(bias, min_coverage=min_coverage, quality=RuleQuality())
    if bias.recursion or bias.invention:
        if bias.quality != RuleQuality():
            raise only_without_recursion("each of Aleph's settings noise, minpos and minacc")
        if not bias.costs.is_even:
            options = f"with {option('noise', True)}, {option('cost')}"
            cause = f"{options} needs rules without recursion or invention"
            raise InputError(cause, f"Leave out {option('cost')}.")
        if bias.min_coverage > 1:
            raise only_without_recursion(option("min_coverage"))
    return replace(job, data=replace(job.data, bias=bias))


def only_without_recursion(what: str) -> InputError:
    """Return the error for something that the searches for recursion and invention can't do."""
    cause = f"{what} is for programs without recursion or invention"
    return InputError(cause, "Leave it out, or take those out of the options and the bias.")


def program_search(job: Job[Task], make_engine: EngineMaker | None = None) -> ProgramSearch:
    """Return the search for an `exact_job`. By default its engines search plain facts."""
    if make_engine:
        return ProgramSearch(job, job.data, make_engine)
    flat = flattened(job.data, job.effort)

    def plain_engine(kinds: Kinds, _: Effort) -> Engine:
        return Engine(with_unsafe_rules(restricted(flat, kinds)), job.data)

    return ProgramSearch(job, flat, plain_engine)


def cheapest_program(search: ProgramSearch) -> Program | None:
    """Run a search, and return the smallest program that fits, or None if none was found.

    With `noise` it is the program whose size plus mistakes is least.
    """
    job, bias = search.job, search.job.data.bias

    def report(rules: Sequence[Clause], cost: int) -> None:
        program = program_for(job.data, [readable(rule, bias.inputs) for rule in rules])
        job.progress(program, bias.costs.in_literals(cost))

    if job.options["progress"]:
        search.on_better = report
    try:
        search.run()
    except KeyboardInterrupt:
        raise Interrupted(_program(search, INTERRUPTED)) from None
    return _program(search, why_unproved(search))


def failure(search: ProgramSearch, missed: Sequence[Row]) -> NoAnswerError:
    """Return the error for a search that found no program, with what is known of the cause.

    `missed` has the positives that the partial program misses. A search that was stopped may know
    only some of them, since it may have worked on a sample.
    """
    whole = search.whole
    stopped = why_unproved(search)
    if whole.engine is None:  # the budget ran out while it was being made
        assert whole.limit
        return whole.limit
    if stopped and (most := search.none_up_to()):
        measure = "cost" if search.job.data.bias.costs.rule else "size"
        stopped = f"No program of {measure} {most} or less fits. {stopped}"
    uncovered = search.uncovered()
    if stopped and uncovered:
        uncovered = missed
    return whole.engine.failure(search.job, uncovered, stopped)


def why_unproved(search: ProgramSearch) -> str:
    """Return what kept the search from a proof, or "" if it has one."""
    whole = search.whole
    if whole.proof():
        return ""
    if limit := whole.stopped_by():
        return f"There is no proof, because {limit.cause}. {limit.mend}"
    assert whole.engine
    return whole.engine.obstacle()


def _program(search: ProgramSearch, advice: str) -> Program | None:
    """Return the best program, confirmed and with its claim, or None if there is no program.

    `advice` says why there is no proof, and is "" if there is one.

    Two stages matter here. The claim is about the language of `stage`, which is the stage that gave
    the proof, or else the widest one. But a narrower stage may have found the program and handed it
    on. That stage's `engine` has the facts and the thresholds that the rules refer to, so it writes
    the rules out, and they are checked on its task.
    """
    proof = None if advice else search.proof()
    # A proof's own program is given, since one that ties with it may lie outside its language.
    stage = proof or search.whole
    best = stage.best
    # With noise, a search starts from the program with no rules, which no engine has found.
    engine = stage.finder_engine or stage.engine
    if best.rules is None or engine is None:
        return None

    rules = list(map(engine.written, best.rules))
    task = replace(engine.task, bias=replace(search.job.data.bias, unsafe=engine.task.bias.unsafe))
    ClauseDefinition(task, None, search.job.strategy, Effort(), search.checker).check(rules)
    derived = best.derived
    if task.unlisted:  # only the negatives that the program derives can matter
        task = with_derived_negatives(task, task.unlisted, rules)
        derived = ()
    derived = derived or derived_together(task, rules, Effort())
    _confirm_cost(task, rules, derived, best.cost, search.job.options["noise"])

    # The time may have ended before `stage` made its own engines. `engine` then stands in.
    claimed = stage.engine or engine
    unsafe = stage.unsafe_engine or engine
    claim = program_claim(search, claimed.task, advice, unsafe.task)
    rivals = list(islice(stage.finder.best.rivals, _RIVALS))
    return learned_program(search.job.data, rules, derived, claim, rivals)


def _confirm_cost(
    task: Task, rules: Sequence[Clause], derived: Sequence[int], cost: int, noise: bool
) -> None:
    """Raise `Rejected` unless `program.lp` accepts these rules together, at this cost."""
    groups = grouped(task, derived, (1 << len(task)) - 1)
    question = program_question(task, [rule.size for rule in rules], groups, noise)
    question = replace(question, facts=question.facts + "#show cost/2.")
    question = question.given("min_coverage", [task.bias.min_coverage])
    picked = [("picked", number) for number in range(len(rules))]
    answer = question.confirm("the program", Effort(), picked)
    if sum(atom[1] for atom in answer if atom[0] == "cost") != cost:
        raise question.rejection("the cost")


def program_limits(job: Job[Task], task: Task, on_rules: str) -> tuple[str, ...]:
    """Return the limits of a search for programs of `task`, after those `on_rules`."""
    bias = task.bias
    invention = "one invented relation, of up to 2 arguments, that doesn't call the target"
    limits = [on_rules, "with recursion" if bias.recursion else KINDS["recursion"].absence]
    limits.append(invention if bias.invention else KINDS["invention"].absence)
    if job.options["extend"] is not None:
        limits.append("under the extension")
    return (*limits, *bias.quality.limits(), *bias.costs.limits(), *job.strategy.limits)


def program_claim(
    search: ProgramSearch, task: Task, advice: str, unsafe: Task | None = None
) -> Claim:
    """Return the claim about the language of `task`. It is a proof if there is no `advice`.

    `unsafe` is a narrower task whose unsafe rules were searched too.
    """
    has_costs = search.job.options["noise"] or task.bias.costs.rule
    limits = program_limits(search.job, task, stated_limits(task, unsafe=unsafe))
    otherwise = "Not proved optimal"
    up_to = search.none_up_to() if advice else 0
    if up_to:
        ruled_out = f"costs {up_to} or less" if has_costs else f"of size {up_to} or less fits"
        otherwise += f", but no program {ruled_out}"
    if advice and (narrower := search.narrower_proof()) and (words := _lacking(search, narrower)):
        otherwise += f". It is proved for those with {words}"
    what = f"optimal: the {'cheapest' if has_costs else 'smallest'} program with"
    return Claim(what, limits, not advice, otherwise, advice, up_to, lists_limits=True)


def _lacking(search: ProgramSearch, stage: ProgramStage) -> str:
    """Return, in words, what a stage leaves out that the whole language has."""
    assert stage.engine
    words = [
        kind.absence for name, kind in KINDS.items() if name in search.whole.kinds - stage.kinds
    ]
    known = search.whole.engine.task.bias.bounds if search.whole.engine else ()
    return ", ".join([*words, *(one for one in stage.engine.task.bias.bounds if one not in known)])
