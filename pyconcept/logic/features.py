"""The options `aggregates`, `constants`, `inequality`, `numbers` and `observed`, applied to a task.

Each does what an `allow` statement does in a `.concept` file, but for a task from any source. Some
change more than the bias: `numbers` may split a type, and `observed` adds facts.
"""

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
    aggregates: bool | None = None,
) -> Task:
    """Return the task with each feature allowed or not. None leaves it as the source has it."""
    # An aggregate is a number that is compared, so it goes when numbers do.
    if aggregates is not None or (numbers is False and task.bias.aggregates):
        task = replace(task, bias=replace(task.bias, aggregates=bool(aggregates)))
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
    """Return the task with comparisons allowed on each type that holds only numbers.

    If all arguments have one type, as in an untyped Popper task, the numeric arguments first get a
    type of their own.
    """
    if task.schema:
        return replace(task, bias=replace(task.bias, numbers=(NUMBER,)))
    if task.prolog:  # which types those are is known only once the background has been run
        return replace(task, bias=replace(task.bias, numbers=(*task.bias.numbers, EVERY_TYPE)))
    facts = {key: rows for key, rows in task.known(Effort()).items() if key in task.types}
    if task.target:
        facts[task.target] = [*task.positives, *task.listed.negatives]
    numeric = number_arguments(facts)
    type_of = {(key, p): kind for key, row in task.types.items() for p, kind in enumerate(row)}
    if len(set(type_of.values())) == 1:
        type_of |= dict.fromkeys(numeric, NUMBER)
    with_numbers = {type_of[argument] for argument in numeric}
    with_others = {
        kind for (key, p), kind in type_of.items() if facts.get(key) and (key, p) not in numeric
    }
    numbers = sorted({*task.bias.numbers, *(with_numbers - with_others)})
    types = {key: tuple(type_of[key, p] for p in range(key[1])) for key in task.types}
    return replace(task, types=types, bias=replace(task.bias, numbers=tuple(numbers)))


def _observing(task: Task, observed: bool) -> Task:
    """Return the task with the target's known facts usable in a body, or not.

    If the source has no facts of the target besides its examples, the positives are those facts.
    """
    target = task.head
    facts = dict(task.facts)
    relations = tuple(key for key in task.bias.relations if key != target)
    if observed:
        facts.setdefault(target, task.positives)
        relations += (target,)
    bias = replace(task.bias, observed=observed, relations=relations)
    return replace(task, facts=facts, bias=bias)
