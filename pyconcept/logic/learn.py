"""Learn a program for a task, by one of the methods."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.prepare import search_effort
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.search.job import COVERING_OPTIONS, Job

_EXACT_OPTIONS = ("noise",)
_NOISY = "No exact fit was found at once, so mistakes are allowed, as with --noise."
_NO_RULES = (
    "No rule was found that saves more mistakes than it has literals. "
    "`pyconcept rule` gives the best one; if positives are rare, try --cost balanced."
)
METHODS = {"best": _EXACT_OPTIONS, "smallest": _EXACT_OPTIONS, "covering": COVERING_OPTIONS}


def learn_clauses(job: Job[Task]) -> Program:
    """The best program is the smallest, but for a database, whose labels are taken to be noisy."""
    job.check_method(METHODS)
    task, weights = job.data, job.weights
    effort = search_effort(task, job.effort.seconds_left())
    if weights is not None:
        sizes = len(task.positives), len(task.negatives)
        factors = weights.factors(dict(zip(("positive", "negative"), sizes, strict=True)))
        costs = ProgramCosts.at_ratio(factors["positive"] / factors["negative"], *sizes)
        task = replace(task, bias=replace(task.bias, costs=costs))
    if task.prolog:
        from pyconcept.logic.on_demand.learn import learn_in_prolog

        from_facts = partial(_learn, weights=weights, effort=effort, job=job)
        return learn_in_prolog(task, weights, effort, job, from_facts)
    return _learn(task, weights, effort, job)


def _learn(task: Task, weights: Weights | None, effort: Effort, job: Job[Task]) -> Program:
    if job.options["method"] == "covering":
        return _by_covering(task, weights, effort, job)
    from pyconcept.logic.beam.learn import learn_trees, seed, suits_trees
    from pyconcept.logic.exact.learn import learn_program

    if task.schema and job.options["method"] == "best" and not job.options["noise"]:
        if suits_trees(task, job):
            return learn_trees(task, weights, effort, job)
        job = job.with_options(noise=bool(task.schema.outcome))
    is_priced = task.bias.priced and job.options["method"] == "best" and job.options["noise"]
    if is_priced and suits_trees(task, job):
        return learn_trees(task, weights, effort, job)
    if weights and weights.by_row and job.options["noise"]:
        raise InputError("--noise takes no weights for single examples", "Use --method covering.")
    if _expects_mistakes(task, effort, job):
        program = learn_program(task, effort, job.with_options(noise=True))
        return replace(program, notes=(*program.notes, _NOISY)) if program.mistakes else program
    first = seed if suits_trees(task, job) and task.listed is task else None
    program = learn_program(task, effort, job, seed=first)
    if program.rules or weights is not None:
        return program
    return replace(program, notes=(*program.notes, _NO_RULES))


def _expects_mistakes(task: Task, effort: Effort, job: Job[Task]) -> bool:
    """The negatives of a partial world are only assumed, so few such tasks have an exact fit."""
    if task.world != "partial" or job.options["method"] != "best" or job.options["noise"]:
        return False
    from pyconcept.logic.exact.explain import short_trial

    bias = replace(task.bias, min_coverage=job.min_coverage)
    plain = replace(task, bias=replace(bias, recursion=bias.recursion and not bias.observed))
    return job.strategy.is_shipped and not short_trial(plain, job.options["extend"], effort)


def _by_covering(task: Task, weights: Weights | None, effort: Effort, job: Job[Task]) -> Program:
    from pyconcept.logic.enumerate.choose import clause_language
    from pyconcept.search.covering import Covering

    job.need_shortcuts()
    if task.bias.recursion or task.bias.invention:
        raise InputError("covering learns no recursion or invention", "Leave out --method.")
    language = clause_language(task, effort, job.options["extend"], weights=weights)
    covering = Covering(language, job.options, task.bias.max_rules, ordered=False)
    rules, how = list[Clause](), "Found by sequential covering, and cut short; not proved"

    def program() -> Program:
        found = Program.of(task, rules)
        claim = Claim(limits=tuple(language.limits()), otherwise=" ".join([*covering.notes, how]))
        return replace(found.recorded(found.score(task)), claim=claim, trace=covering.trace)

    with keeping(program, lambda: bool(rules)):
        for rule in covering.rules(language.labels):
            rules.append(rule)
        how = "Found by sequential covering; not proved"
    return program()
