"""Good rules from the search over trees, for the exact search for one rule to beat."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from pyconcept.core.effort import Effort
from pyconcept.core.weights import BALANCED, Weights
from pyconcept.errors import NoAnswerError
from pyconcept.logic.beam.graph import Graph, Tree
from pyconcept.logic.beam.learn import suits_trees
from pyconcept.logic.beam.search import TreeSearch
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.prepare import STEPS, flattened
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.search.job import Job


def first_rules(task: Task, weights: Weights, effort: Effort, min_coverage: int) -> list[Clause]:
    """The rules of `learn`'s program, if half of the time is enough. None if trees don't suit."""
    if not suits_trees(task, Job(task)):
        return []
    task = replace(task, bias=replace(task.bias, min_coverage=min_coverage))
    own, programs = Effort(effort.share(2)).allowing(STEPS), list[list[Tree]]()
    with suppress(NoAnswerError):
        graph = Graph(flattened(task, own), own)
        for costs in (weights, replace(weights, by_class=BALANCED)):
            TreeSearch(graph, costs, programs.append).run()
            if programs and programs[-1] and programs[-1] != graph.everything():
                break
    return [canonical(graph.clause(tree)) for program in programs[-1:] for tree in program]
