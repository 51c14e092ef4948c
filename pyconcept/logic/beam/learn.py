"""The three uses of the beam search over trees (`search.py`).

It learns a whole program for noisy data. It also gives a head start to the two exact searches, for
a program and for a single rule, which are slow to reach long rules with thresholds. The search
needs NumPy, so it is imported only when it runs.

A *tree* is a rule's body in which each variable is reached from the head by one path (see
`graph.py`). `flat` is the task with its background as plain facts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, keeping
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import NoAnswerError
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.prepare import STEPS, flattened
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.program import Program, program_for, with_counts
from pyconcept.logic.task import Task
from pyconcept.search.job import Job
from pyconcept.solver.shortcuts import PROGRAM_SEARCH

if TYPE_CHECKING:
    from pyconcept.logic.beam.graph import Tree

# It is told of each better program, with that program's cost.
_Listener = Callable[[list[Clause], int], object]
# What a search is for: only a cheap program, one that also ranks the examples, or one whose penalty
# on length has been cross-validated.
_Aim = Literal["cost", "ranking", "validated"]


def suits_trees(job: Job[Task]) -> bool:
    """Return whether the beam search applies: every tree within the size limits is allowed."""
    task, bias = job.data, job.data.bias
    is_constrained = bias.required or bias.max_of_type or bias.constraints or job.options["extend"]
    has_calls = bias.recursion or bias.invention or bias.observed
    has_listed_subjects = task.head[1] == 1 and not task.unlisted
    is_usual = job.strategy.allows(PROGRAM_SEARCH) and not (is_constrained or has_calls)
    return has_listed_subjects and is_usual


def learn_by_beam(job: Job[Task]) -> Program:
    """Return the rules that the evidence supports.

    With `noise`, cross-validation chooses how much evidence a literal needs.
    """
    task, noise = job.data, job.options["noise"]
    flat, rules = flattened(task, job.effort), list[Clause]()
    how = "Found by a beam search that was cut short; not proved"

    def keep(better: list[Clause], cost: int) -> None:
        rules[:] = better
        if job.options["progress"]:
            job.progress(program_for(task, rules), task.bias.costs.in_literals(cost))

    def answer() -> Program:
        ClauseDefinition(flat, None, job.strategy, Effort()).check(rules)
        program = program_for(task, rules)
        program = with_counts(program, program.score(task))
        limits = "; ".join([task.bias.limits(), *task.bias.quality.limits()])
        aggregates = [_aggregates_tried()] if task.bias.aggregates else []
        otherwise = f"{how} ({aggregates[0]})" if aggregates and not noise else how
        claim = Claim(limits=(limits, *aggregates), otherwise=otherwise, lists_limits=noise)
        return replace(program, claim=claim)

    with keeping(answer, lambda: noise or bool(rules)):
        aim: _Aim = "validated" if noise else "ranking"
        _search(flat, job.weights or Weights(), job.effort, keep, aim)
        how = "Found by a beam search; not proved"
    return answer()


def _aggregates_tried() -> str:
    from pyconcept.logic.beam.aggregate_search import MOST_FILTERS, MOST_LINKS

    return f"it tried some aggregates of up to {MOST_LINKS} links and {MOST_FILTERS} filters"


def offer_programs(flat: Task, effort: Effort, offer: _Listener) -> None:
    """Offer programs to the exact search, under its costs, until the search or its budget ends."""
    weights = Weights({"positive": flat.bias.costs.missed, "negative": flat.bias.costs.wrong})
    with suppress(NoAnswerError):
        _search(flat, weights, effort, offer)


def _search(
    flat: Task, weights: Weights, effort: Effort, tell: _Listener, aim: _Aim = "cost"
) -> None:
    """Run the beam search that `aim` names, and `tell` each better program with its cost."""
    from pyconcept.logic.beam.graph import Graph
    from pyconcept.logic.beam.search import TreeSearch, search_with_validated_penalty

    graph = Graph(flat, effort)

    def odds_against(tree: Tree) -> float:
        missed, wrong = graph.mistakes([tree])
        return (wrong + 1) / (len(flat.positives) - missed + 1)

    def on_better(trees: Sequence[Tree]) -> None:
        # An example gets the probability of the first rule that covers it, so the surest go first.
        ordered = trees if aim == "cost" else sorted(trees, key=odds_against)
        rules = [readable(graph.clause(tree), flat.bias.inputs) for tree in ordered]
        tell(rules, flat.bias.costs.of_rules(rules, *graph.mistakes(trees)))

    if aim == "validated":
        search_with_validated_penalty(graph, weights, on_better)
    elif aim == "ranking":
        TreeSearch(graph, weights, on_better).run_and_rank()
    else:
        TreeSearch(graph, weights, on_better).run()


def first_rules(task: Task, weights: Weights, effort: Effort, min_coverage: int) -> list[Clause]:
    """Return the rules of the beam search's program, for the search for one rule to beat.

    It may take half of the time. If its program tells no examples apart, it tries balanced costs.
    """
    if not suits_trees(Job(task)):
        return []
    from pyconcept.logic.beam.graph import Graph
    from pyconcept.logic.beam.search import TreeSearch

    task = replace(task, bias=replace(task.bias, min_coverage=min_coverage))
    own = Effort(effort.share(2)).allowing(STEPS)
    programs: list[list[Tree]] = [[]]  # each is better than the one before
    with suppress(NoAnswerError):
        graph = Graph(flattened(task, own), own)
        for costs in (weights, replace(weights, by_class=BALANCED)):
            TreeSearch(graph, costs, programs.append).run()
            if programs[-1] and programs[-1] != graph.covering_everything():
                break
    return [canonical(graph.clause(tree)) for tree in programs[-1]]
