"""The constants of each type, and the closed world that they span."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import prod

from pyconcept.effort import Effort
from pyconcept.errors import InputError, Place
from pyconcept.logic.clause import Facts, Row
from pyconcept.logic.task import Task, Types
from pyconcept.model.text import counted, show_name

MAX_TUPLES = 2_000_000


def domains(facts: Facts, types: Types) -> dict[str, list[str]]:
    """The constants of each type, in order of appearance."""
    found: dict[str, dict[str, None]] = {kind: {} for kinds in types.values() for kind in kinds}
    for key, rows in facts.items():
        for kind, column in zip(types.get(key, ()), zip(*rows, strict=True), strict=False):
            found[kind].update(dict.fromkeys(column))
    return {kind: list(constants) for kind, constants in found.items()}


def columns_of(task: Task, facts: Facts) -> list[Sequence[str]]:
    """The constants that each argument of the target can take."""
    constants = domains({**facts, task.head: [*task.positives, *task.negatives]}, task.types)
    return [constants[kind] for kind in task.types[task.head]]


def closed_world(task: Task) -> Task:
    """The task with every tuple of the right types that is not a positive as a negative."""
    columns = columns_of(task, task.known(Effort()))
    if (total := prod(map(len, columns))) > MAX_TUPLES:
        raise InputError(
            f"a closed world has {total:,} tuples here, and the limit is {MAX_TUPLES:,}",
            "List some negative examples and use --world open, or declare narrower types.",
            Place(task.source),
        )
    labelled = {*task.positives, *task.negatives}
    others: list[Row] = [row for row in product(*columns) if row not in labelled]
    note = (
        f"Closed world: every other {show_name(task.head[0])} tuple of the right types is "
        f"negative ({counted(len(others), 'tuple')}). Use --world open to leave them unlabelled."
    )
    negatives = [*task.negatives, *others]
    return replace(task, negatives=negatives, closed=True, notes=(*task.notes, note))
