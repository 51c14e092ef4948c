"""The options that do what an `allow` statement does, for a task from any source."""

from __future__ import annotations

from dataclasses import replace

from pyconcept.core.effort import Effort
from pyconcept.logic.bias import EVERY_TYPE, NUMBER
from pyconcept.logic.task import Task
from pyconcept.logic.types import number_arguments


def allowing(
    task: Task,
    constants: bool | None = None,
    inequality: bool | None = None,
    numbers: bool | None = None,
    observed: bool | None = None,
) -> Task:
    """The task with each feature allowed or disallowed. None leaves it as the source has it."""
    if numbers is not None:
        task = comparing(task) if numbers else replace(task, bias=replace(task.bias, numbers=()))
    if observed is not None and task.target:
        task = _observing(task, observed)
    bias = task.bias
    if constants is not None:
        every = bias.constants if task.schema else (EVERY_TYPE,)  # a key is never a constant
        bias = replace(bias, constants=every if constants else ())
    return replace(task, bias=bias if inequality is None else replace(bias, inequality=inequality))


def comparing(task: Task) -> Task:
    """Compare each type that has only numbers. Of a single type for all, they are split off."""
    if task.schema:
        return replace(task, bias=replace(task.bias, numbers=(NUMBER,)))
    if task.prolog:  # which types those are is known only once it is tabled
        return replace(task, bias=replace(task.bias, numbers=(*task.bias.numbers, EVERY_TYPE)))
    facts = {key: rows for key, rows in task.known(Effort()).items() if key in task.types}
    if task.target:
        facts[task.target] = [*task.positives, *task.listed.negatives]
    found = number_arguments(facts)
    kinds = {(key, p): kind for key, row in task.types.items() for p, kind in enumerate(row)}
    if len(set(kinds.values())) == 1:
        kinds |= dict.fromkeys(found, NUMBER)
    others = {kind for (key, p), kind in kinds.items() if facts.get(key) and (key, p) not in found}
    numbers = sorted({*task.bias.numbers, *{kinds[argument] for argument in found} - others})
    types = {key: tuple(kinds[key, p] for p in range(key[1])) for key in task.types}
    return replace(task, types=types, bias=replace(task.bias, numbers=tuple(numbers)))


def _observing(task: Task, observed: bool) -> Task:
    """Unless the source has facts of the target besides the examples, the positives are those."""
    target, facts = task.head, dict(task.facts)
    relations = tuple(key for key in task.bias.relations if key != target)
    if observed:
        facts.setdefault(target, task.positives)
        relations += (target,)
    bias = replace(task.bias, observed=observed, relations=relations)
    return replace(task, facts=facts, bias=bias)
