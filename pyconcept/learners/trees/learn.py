"""A program for noisy or large data, from the search over trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyconcept.effort import Effort, keeping
from pyconcept.errors import NoAnswerError
from pyconcept.languages.clauses.definition import ClauseDefinition
from pyconcept.languages.clauses.prepare import flattened
from pyconcept.learners.programs.incumbent import Incumbent
from pyconcept.learners.programs.learn import learn_program
from pyconcept.learners.settings import Settings
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.model.claim import Claim
from pyconcept.model.weights import Weights

_FEW_EXAMPLES = 200  # too few for much evidence, so a program that fits them all is tried for
_EXACT_STEPS = 4_000_000  # for that
_SEED_STEPS = 20_000_000  # for a first program, which an exact search then tries to beat
_NOTHING = (
    "No rule with enough evidence is right more often than wrong. "
    "`pyconcept rule` gives the best all the same; for a rare class, try --cost balanced."
)


def suits_trees(task: Task, settings: Settings) -> bool:
    """Whether every tree within the limits on size is a rule that is allowed."""
    bias = task.bias
    restricted = bias.required or bias.max_of_type or bias.constraints or settings.extend
    calls = bias.recursion or bias.invention or bias.observed
    return task.head[1] == 1 and settings.folder.is_shipped and not (restricted or calls)


def _search(
    flat: Task,
    weights: Weights | None,
    effort: Effort,
    found: Callable[[list[Clause], int], object],
) -> None:
    """`found` gets each better program, with its size plus mistakes."""
    from pyconcept.learners.trees.graph import Graph
    from pyconcept.learners.trees.search import TreeSearch

    graph = Graph(flat, effort)

    def improved(trees: Sequence[Any]) -> None:
        rules = [readable(graph.clause(tree), flat.bias.inputs) for tree in trees]
        found(rules, sum(rule.size for rule in rules) + graph.mistakes(trees))

    positives, everyone = (1 << len(flat.positives)) - 1, (1 << len(flat)) - 1
    classes = {"positive": positives, "negative": everyone ^ positives}
    TreeSearch(graph, weights.each(classes) if weights else None, improved).run()


def seed(flat: Task, best: Incumbent, effort: Effort) -> None:
    """Offer programs to a search for the least size plus mistakes, on a task that `suits_trees`."""
    with suppress(NoAnswerError):
        _search(flat, None, effort.allowing(_SEED_STEPS), best.offer)


def learn_trees(
    task: Task, weights: Weights | None, effort: Effort, settings: Settings, min_coverage: int = 0
) -> Program:
    """The rules that the evidence supports or, on a few examples, a short program that fits."""
    task = replace(task, bias=replace(task.bias, min_coverage=min_coverage))
    flat, rules = flattened(task, effort), list[Clause]()
    how = "Found by a beam search that was cut short; not proved"

    def written() -> Program:
        return Program.of(task, rules)

    def found(better: list[Clause], cost: int) -> None:
        rules[:] = better
        if settings.progress:
            settings.progress(written(), cost)

    def answer() -> Program:
        ClauseDefinition(flat, None, settings.folder, Effort()).check(rules)
        claim = Claim(limits=(task.bias.limits(),), otherwise=how, advice="" if rules else _NOTHING)
        return replace(written().recorded(written().score(task)), claim=claim)

    with keeping(answer, lambda: bool(rules)):
        _search(flat, weights, effort, found)
        how = "Found by a beam search; not proved"
    program = answer()
    if len(task) <= _FEW_EXAMPLES and weights is None:
        brief = effort.allowing(_EXACT_STEPS)
        brief.limit = _EXACT_STEPS
        with suppress(NoAnswerError):
            exact = learn_program(
                task, brief, replace(settings, progress=None), False, min_coverage
            )
            if exact.size <= program.size + (program.mistakes or 0) + 1:
                return exact
    return program
