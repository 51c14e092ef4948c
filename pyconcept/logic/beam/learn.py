"""A program for noisy or large data, from the search over trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, OutOfTime, keeping
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.exact.learn import learn_program
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.search.job import Job

_FEW_EXAMPLES = 200  # too few for much evidence, so a program that fits them all is tried for
_EXACT_STEPS = 4_000_000  # for that
_SEED_STEPS = 20_000_000  # for a first program, which an exact search then tries to beat
_NOTHING = "No rule has enough evidence to tell the classes apart. `pyconcept rule` gives the best."
_BALANCED = (
    "The program with the fewest mistakes gives every row one class, so this one is for "
    "--cost balanced. For that program: --cost equal"
)


def suits_trees(task: Task, job: Job[Task]) -> bool:
    """Whether every tree within the limits on size is a rule that is allowed."""
    bias = task.bias
    restricted = bias.required or bias.max_of_type or bias.constraints or job.options["extend"]
    calls = bias.recursion or bias.invention or bias.observed
    is_listed = task.head[1] == 1 and not task.unlisted
    return is_listed and job.strategy.is_shipped and not (restricted or calls)


def _search(
    flat: Task,
    weights: Weights,
    effort: Effort,
    found: Callable[[list[Clause], int], object],
    noisy: bool = False,
) -> None:
    """`found` gets each better program, with its size plus mistakes."""
    from pyconcept.logic.beam.graph import Graph
    from pyconcept.logic.beam.price import search_at_best_price
    from pyconcept.logic.beam.search import TreeSearch

    graph = Graph(flat, effort)

    def improved(trees: Sequence[Any]) -> None:
        rules = [readable(graph.clause(tree), flat.bias.inputs) for tree in trees]
        found(rules, flat.bias.costs.of(sum(rule.size for rule in rules), *graph.mistakes(trees)))

    if noisy:
        search_at_best_price(graph, weights, improved)
    else:
        TreeSearch(graph, weights, improved).run()


def seed(flat: Task, best: Incumbent, effort: Effort) -> None:
    """Offer programs to a search for the least size plus mistakes, on a task that `suits_trees`."""
    weights = Weights({"positive": flat.bias.costs.missed, "negative": flat.bias.costs.wrong})
    with suppress(NoAnswerError):
        _search(flat, weights, effort.capped(_SEED_STEPS), best.offer)


def learn_trees(
    task: Task,
    weights: Weights | None,
    effort: Effort,
    job: Job[Task],
) -> Program:
    """The rules that the evidence supports or, on a few examples, a short program that fits.

    Under `noise`, cross-validation sets the price of a literal.
    """
    noise = job.options["noise"]
    task = replace(task, bias=replace(task.bias, min_coverage=job.min_coverage))
    program = _supported(task, weights or Weights(), effort, job)
    if len(task) <= _FEW_EXAMPLES and weights is None and not noise:
        brief, quiet = effort.capped(_EXACT_STEPS), job.with_options(progress=None)
        with suppress(NoAnswerError):
            exact = learn_program(task, brief, quiet)
            if len(exact) == 1 or exact.size <= program.size + (program.mistakes or 0) + 1:
                return exact
    if _tells_apart(program, task):
        return program
    if job.may_balance:
        with suppress(LimitError):
            even = replace(weights or Weights(), by_class=BALANCED)
            if _tells_apart(balanced := _supported(task, even, effort, job), task):
                return replace(balanced, notes=(_BALANCED,), balanced_by_default=True)
    advice = OutOfTime().mend if effort.seconds_left() == 0 else _NOTHING
    return replace(program, claim=replace(program.claim, advice=advice))


def _tells_apart(program: Program, task: Task) -> bool:
    covered = [(rule.correct or 0) + (rule.wrong or 0) for rule in program.rules]
    return 0 < max(covered, default=0) < len(task)


def _supported(task: Task, weights: Weights, effort: Effort, job: Job[Task]) -> Program:
    flat, rules = flattened(task, effort), list[Clause]()
    noisy = bool(job.options["noise"])
    how = "Found by a beam search that was cut short; not proved"

    def found(better: list[Clause], cost: int) -> None:
        rules[:] = better
        if job.options["progress"]:
            job.progress(Program.of(task, rules), cost // task.bias.costs.literal)

    def answer() -> Program:
        ClauseDefinition(flat, None, job.strategy, Effort()).check(rules)
        program, limits = Program.of(task, rules), task.bias.limits()
        claim = Claim(limits=(limits,), otherwise=f"{how} ({limits})" if noisy else how)
        return replace(program.recorded(program.score(task)), claim=claim)

    with keeping(answer, lambda: noisy or bool(rules)):
        _search(flat, weights, effort, found, noisy)
        how = "Found by a beam search; not proved"
    return answer()
