"""Choose between listed examples and an unlisted world (see `logic/unlisted.py`).

The classes for an unlisted world need NumPy, so these functions import them only when they apply.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.weights import Weights
from pyconcept.logic.task import Task
from pyconcept.solver.shortcuts import COUNTED_NEGATIVES
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

if TYPE_CHECKING:
    from pyconcept.logic.enumerate.counted import CountedWorld
    from pyconcept.logic.enumerate.language import ClauseLanguage


def counted_world(task: Task, effort: Effort) -> CountedWorld | None:
    """Return a counter for the unlisted negatives of a task of plain facts, if it has any."""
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
    """Return the language in which single rules are searched for.

    Edited programs and weights for single examples need every example to be listed.
    """
    if task.unlisted and strategy.allows(COUNTED_NEGATIVES) and not (weights and weights.by_row):
        from pyconcept.logic.enumerate.world_language import WorldLanguage

        return WorldLanguage(task, task.unlisted, effort, extend, strategy, weights)
    from pyconcept.logic.enumerate.language import ClauseLanguage

    return ClauseLanguage(task, effort, extend, strategy, weights)
