"""Closed and partial worlds: the negative examples that a task implies without stating them.

The constants of each type span the tuples that the target could have. A reader calls `in_world` to
make those that are not known to be true into negatives. A small world gets them as a list, and a
large one as an `Unlisted`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from pyconcept.core.text import counted, show_name
from pyconcept.errors import InputError, Place, option
from pyconcept.logic.clause import Facts
from pyconcept.logic.task import Task, Types
from pyconcept.logic.unlisted import Unlisted, smaller_world_advice

# Raising either of these two lists larger worlds, which takes more memory but prunes better.
LISTED = 100_000  # negatives that are listed, however few the facts are
DENSE_CELLS = 100_000_000  # examples times constants, up to which each constant gets a row set
MAX_TUPLES = 10**18  # of a world, so that its counts fit in 64 bits


def domains(facts: Facts, types: Types) -> dict[str, list[str]]:
    """Return the constants of each type, in order of appearance."""
    found: dict[str, dict[str, None]] = {kind: {} for kinds in types.values() for kind in kinds}
    for key, rows in facts.items():
        for kind, column in zip(types.get(key, ()), zip(*rows, strict=True), strict=False):
            found[kind].update(dict.fromkeys(column))
    return {kind: list(constants) for kind, constants in found.items()}


def columns_of(task: Task, facts: Facts) -> list[Sequence[str]]:
    """Return the constants that each argument of the target can take."""
    own = [*task.positives, *task.listed.negatives, *facts.get(task.head, ())]
    constants = domains({**facts, task.head: own}, task.types)
    return [constants[kind] for kind in task.types[task.head]]


def in_world(task: Task, world: str | None) -> Task:
    """Return the task with the negatives that a `closed` or a `partial` world adds.

    A closed world has every other tuple of the right types. A partial one has only those whose
    first argument has some fact of the target: AMIE's partial completeness assumption.
    """
    if world not in ("closed", "partial"):
        return task
    name, place = show_name(task.head[0]), Place(task.source)
    columns = columns_of(task, task.known())
    true = [*task.positives, *task.facts.get(task.head, ())]
    which = "of the right types"
    if world == "partial":
        if len(columns) < 2:
            cause = f"a partial world has no negatives for {name}, which has one argument"
            suggestion = f"Use {option('world', 'closed')}, or list some negatives."
            raise InputError(cause, suggestion, place)
        columns[0] = list(dict.fromkeys(row[0] for row in true))
        which = "whose first argument has a known one"
    if (total := prod(map(len, columns))) > MAX_TUPLES:
        cause = f"a {world} world has {total:,} tuples here, and the limit is {MAX_TUPLES:,}"
        raise InputError(cause, smaller_world_advice(), place)
    others = Unlisted(columns, [*true, *task.negatives], task.negatives)
    note = (
        f"{world.title()} world: every other {name} tuple {which} is negative "
        f"({counted(others.size, 'tuple')}). "
        f"Use {option('world', 'open')} to leave them unlabelled."
    )
    negatives = list(others) if task.prolog or _is_small(others, task) else others
    return replace(task, negatives=negatives, world=world, notes=(*task.notes, note))


def _is_small(world: Unlisted, task: Task) -> bool:
    """Return whether to list the negatives, which lets a search prune by them."""
    cells = world.size * max(map(len, world.columns))
    return world.size <= max(LISTED, sum(map(len, task.facts.values()))) or cells <= DENSE_CELLS
