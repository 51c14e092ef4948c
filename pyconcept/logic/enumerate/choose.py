"""The engines that suit a task's examples. Those of an unlisted world import NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.weights import Weights
from pyconcept.logic.task import Task
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

if TYPE_CHECKING:
    from pyconcept.logic.enumerate.counted import CountedWorld
    from pyconcept.logic.enumerate.language import ClauseLanguage


def counted_world(task: Task, effort: Effort) -> CountedWorld | None:
    """The counter of a `flattened` task's unlisted negatives, if it has any."""
    if task.unlisted is None:
        return None
    from pyconcept.logic.enumerate.counted import CountedWorld

    return CountedWorld(task, task.unlisted, effort)


def clause_language(
    task: Task,
    effort: Effort,
    extend: Extend = None,
    strategy: Strategy = SHIPPED,
    weights: Weights | None = None,
) -> ClauseLanguage:
    """Edited programs and weights for rows need every example listed."""
    if task.unlisted and strategy.is_shipped and not (weights and weights.by_row):
        from pyconcept.logic.enumerate.world_language import WorldLanguage

        return WorldLanguage(task, task.unlisted, effort, extend, weights)
    from pyconcept.logic.enumerate.language import ClauseLanguage

    return ClauseLanguage(task, effort, extend, strategy, weights)
