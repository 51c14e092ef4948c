"""Learn a program for a task: the entry point on relations, which decides what "best" means.

There are three aims, and the method and the kind of data choose among them:

- The smallest program that fits or, with `noise`, the least size plus mistakes. This is the exact
  search (`answer.py`), or `exact/generate_and_test.py` if its ASP programs have been edited.
- The program that predicts best, by a beam search (`beam/`). It is the default for a database,
  whose labels are taken to be noisy, and for Aleph's files with the option or the setting `noise`.
- Sequential covering, as in the textbook.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import isclose

from pyconcept.core.claim import Claim
from pyconcept.core.effort import OutOfTime, keeping
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import InputError, LimitError, option
from pyconcept.logic import tuning
from pyconcept.logic.answer import cheapest_program, exact_job, failure, program_search
from pyconcept.logic.beam.learn import learn_by_beam, suits_trees
from pyconcept.logic.bias import ProgramCosts, RuleQuality
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.prepare import search_effort
from pyconcept.logic.exact.explain import short_trial
from pyconcept.logic.features import allowing
from pyconcept.logic.modes import given_places
from pyconcept.logic.program import Program, program_for, with_counts, with_short_equalities
from pyconcept.logic.stages import EngineMaker, ProgramSearch
from pyconcept.logic.task import Task
from pyconcept.search.job import COVERING_OPTIONS, Job
from pyconcept.solver.shortcuts import PROGRAM_SEARCH

_COSTS = ("noise", "price")
# Each method, with the options that only it has.
METHODS = {"best": _COSTS, "smallest": _COSTS, "covering": COVERING_OPTIONS}

# A price is an exact fraction, whose terms have to keep the sums of costs within clingo's 32 bits.
_MOST_NUMERATOR, _MOST_DENOMINATOR = 100_000, 1000


def learn_clauses(job: Job[Task]) -> Program:
    """Return the program that the job asks for. Raises `NoAnswerError` if there is none."""
    job.check_method(METHODS)
    job = _prepared(job)
    if not job.data.prolog:
        return with_short_equalities(_learn(job), job.data)
    from pyconcept.logic.with_prolog import learn_with_prolog

    is_exact = job.options["method"] != "covering" and not _wants_beam(job)
    return learn_with_prolog(
        job, _learn, by_stages=is_exact and job.strategy.allows(PROGRAM_SEARCH)
    )


def _prepared(job: Job[Task]) -> Job[Task]:
    """Return the job with its default budget, and with the costs and coverage in the bias."""
    task = job.data
    bias = replace(job.data.bias, min_coverage=job.min_coverage)
    positives = len(task.positives)
    negatives = len(task.negatives)
    ratio = 1.0
    if job.weights is not None:
        factors = job.weights.factors({"positive": positives, "negative": negatives})
        ratio = factors["positive"] / factors["negative"]
    price = _exact_price(job.options["price"] or 0)
    bias = replace(bias, costs=ProgramCosts.scaled(price, ratio, positives, negatives))
    effort = search_effort(task, job.effort.seconds_left())
    return replace(job, data=replace(task, bias=bias), effort=effort)


def _exact_price(given: float) -> Fraction:
    price = Fraction(float(given)).limit_denominator(_MOST_DENOMINATOR)
    if price.numerator > _MOST_NUMERATOR or not isclose(price, given):
        suggestion = f"Give at most five digits and three decimals, as in {option('price', 2.5)}."
        raise InputError(f"{option('price', given)} has too many digits", suggestion)
    return price


def _learn(job: Job[Task], make_engine: EngineMaker | None = None) -> Program:
    if job.options["method"] == "covering":
        return _by_covering(job)
    if _wants_beam(job):
        return _best_predictor(job)
    return _exactly(job, make_engine)


def _wants_beam(job: Job[Task]) -> bool:
    task, bias = job.data, job.data.bias
    is_wanted = (
        bias.is_from_aleph if job.options["noise"] else bool(task.schema) or bias.tolerates_noise
    )
    compares_head = given_places(task) and task.types[task.head][0] in bias.numbers  # no tree can
    return job.options["method"] == "best" and is_wanted and not compares_head and suits_trees(job)


# The exact search


def _exactly(job: Job[Task], make_engine: EngineMaker | None) -> Program:
    """Return the cheapest program that the exact search finds.

    The method `best` allows mistakes by itself if the data is taken to be noisy, or if a quick
    search finds no exact fit. In the second case, a note on a program with mistakes says so.
    """
    task = job.data
    noise_option = option("noise", True)
    may_allow_noise = job.options["method"] == "best" and not job.options["noise"]
    if may_allow_noise and (task.schema.outcome or task.bias.tolerates_noise):
        # The data is taken to be noisy, but its rules can't be the beam search's trees.
        job = job.with_options(noise=True)
        may_allow_noise = False
    if job.options["noise"] and job.weights and job.weights.by_row:
        cause = f"{noise_option} takes no weights for single examples"
        raise InputError(cause, f"Use {option('method', 'covering')}.")
    turned_noisy = may_allow_noise and _has_no_exact_fit(job)
    job = exact_job(job.with_options(noise=True) if turned_noisy else job)

    if job.strategy.allows(PROGRAM_SEARCH):
        search = program_search(job, make_engine)
        if (program := cheapest_program(search)) is None:
            return _despite_failure(search)
    else:
        from pyconcept.logic.exact.generate_and_test import learn_by_edited_programs

        program = learn_by_edited_programs(job)

    if turned_noisy and program.mistakes:
        note = f"No exact fit was found at once, so mistakes are allowed, as with {noise_option}."
    elif not program.rules and job.weights is None:
        note = (
            "No rule was found that saves more mistakes than it has literals. `pyconcept rule` "
            f"gives the best one; if positives are rare, try {option('cost', 'balanced')}."
        )
    else:
        return program
    return replace(program, notes=(*program.notes, note))


def _despite_failure(search: ProgramSearch) -> Program:
    """Raise the error for a failed search, with its partial program, unless that misses nothing."""
    from pyconcept.logic.partial import best_partial

    program = best_partial(search)
    if not program.partial:
        return program
    error = failure(search, program.missed)
    error.partial = program
    raise error


def _has_no_exact_fit(job: Job[Task]) -> bool:
    """The negatives of a partial world are only assumed, so few such tasks have an exact fit."""
    if job.data.world != "partial" or not job.strategy.allows(PROGRAM_SEARCH):
        return False
    return not short_trial(exact_job(job)).rules


# The beam search


def _best_predictor(job: Job[Task]) -> Program:
    """Return the rules that the evidence supports or, on few examples, a short exact fit."""
    program = learn_by_beam(job.with_options(noise=True) if job.data.bias.is_from_aleph else job)
    if (exact := _short_exact_fit(job, program)) is not None:
        return exact
    if _tells_classes_apart(program, job.data):
        return program
    if job.may_balance:
        with suppress(LimitError):
            even = replace(job.weights or Weights(), by_class=BALANCED)
            balanced = learn_by_beam(replace(job, weights=even))
            if _tells_classes_apart(balanced, job.data):
                note = (
                    "The program with the fewest mistakes gives every row one class, so this one "
                    f"is for {option('cost', 'balanced')}. For that program: "
                    f"{option('cost', 'equal')}"
                )
                return replace(balanced, notes=(note,), balanced_by_default=True)
    advice = (
        "No rule has enough evidence to tell the classes apart. `pyconcept rule` gives the best."
    )
    if job.effort.seconds_left() == 0:
        advice = OutOfTime().mend
    return replace(program, claim=replace(program.claim, advice=advice))


def _short_exact_fit(job: Job[Task], rival: Program) -> Program | None:
    """Return the answer of a brief exact search, if the examples are few and it is about as cheap.

    Few examples can't give much evidence for any rule, so the beam search may have kept none. It
    may also have none that is within Aleph's setting `noise`. Only that setting allows mistakes
    here, and an answer with them must be proved cheapest to replace a rival that has rules.
    """
    noise = job.data.bias.tolerates_noise
    is_needed = len(job.data) <= tuning.current.few_examples or (noise and not rival.rules)
    if not is_needed or job.weights or job.options["noise"]:
        return None
    task = job.data
    if task.bias.aggregates and not any(t.aggregate for rule in rival for t in rule.body):
        # Aggregates are so many that one could fit a few examples by chance, so they need evidence.
        task = allowing(task, aggregates=False)
    brief = replace(job, data=task, effort=job.effort.capped(tuning.current.few_examples_steps))
    with suppress(LimitError):
        search = program_search(exact_job(brief.with_options(progress=None, noise=noise)))
        exact = cheapest_program(search)
        if not exact or (noise and rival.rules and not exact.optimal):
            return None
        if len(exact) == 1 or exact.cost <= rival.cost + 1:
            return exact
    return None


def _tells_classes_apart(program: Program, task: Task) -> bool:
    """Return whether some rule covers an example, and no rule covers them all."""
    covered = [(rule.correct or 0) + (rule.wrong or 0) for rule in program.rules]
    return 0 < max(covered, default=0) < len(task)


# Sequential covering


def _by_covering(job: Job[Task]) -> Program:
    """Learn one rule at a time by sequential covering. If the budget ends, return those so far."""
    from pyconcept.logic.enumerate.choose import clause_language
    from pyconcept.search.covering import Covering

    task = job.data
    if not job.strategy.allows(PROGRAM_SEARCH):
        cause = f"no program defines the method covering, so {option('asp')} can't apply"
        raise InputError(
            cause, f"Use {option('method', 'smallest')}, or leave out {option('asp')}."
        )
    if task.bias.recursion or task.bias.invention:
        cause = "covering learns no recursion or invention"
        raise InputError(cause, f"Leave out {option('method')}.")
    if task.bias.quality != RuleQuality():
        cause = "covering does not keep to Aleph's settings noise, minpos and minacc"
        raise InputError(cause, f"Remove those settings, or leave out {option('method')}.")
    language = clause_language(task, job.effort, job.options["extend"], weights=job.weights)
    covering = Covering(language, job.options, task.bias.max_rules, ordered=False)
    rules = list[Clause]()
    how = "Found by sequential covering, and cut short; not proved"

    def program() -> Program:
        found = program_for(task, rules)
        claim = Claim(limits=tuple(language.limits()), otherwise=" ".join([*covering.notes, how]))
        return replace(with_counts(found, found.score(task)), claim=claim, trace=covering.trace)

    with keeping(program, lambda: bool(rules)):
        for rule in covering.rules(language.labels):
            rules.append(rule)
        how = "Found by sequential covering; not proved"
    return program()
