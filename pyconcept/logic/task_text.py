"""Relational data as a text in the language, which `parse` reads back as an equal task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from pyconcept.core.text import quoted, show, show_name
from pyconcept.logic.bias import EVERY_TYPE, NUMBER, ClauseBias
from pyconcept.logic.clause import Row
from pyconcept.logic.constants import loose_key, numeral

if TYPE_CHECKING:
    from pyconcept.logic.task import Task

_SWITCHES = (
    *("negation", "inequality", "recursion", "invention"),
    *("observed", "aggregates", "unsafe"),
)
_LIMITS = ("max_variables", "max_conditions", "max_rules")
# The fields of a bias that the language has statements for.
_STATED = ("relations", "required", "constants", "numbers", "max_of_type", *_SWITCHES, *_LIMITS)


def is_writable(task: Task) -> bool:
    """Return whether the language can state a task. It can't state Prolog, modes or files."""
    usual = ClauseBias()
    has_modes = replace(task.bias, **{name: getattr(usual, name) for name in _STATED}) != usual
    is_from_triples = task.is_graph and task.world != "partial"
    is_database = task.stored or task.schema.outcome
    return not (task.prolog or is_database or task.kinds or has_modes or is_from_triples)


def task_lines(task: Task) -> Iterator[str]:
    """Yield the declarations, the bias, the facts, the background rules and the examples."""
    negatives = task.listed.negatives
    rows = chain(*task.facts.values(), task.positives, negatives)
    spellings = Counter(map(loose_key, set(chain.from_iterable(rows))))

    def constant(text: str) -> str:
        # Bare words that differ only in case are one constant, and so are 1.5 and 1.50.
        needs_quotes = spellings[loose_key(text)] > 1 or numeral(text) not in (None, text)
        return quoted(text) if needs_quotes else show(text)

    def atom(name: str, row: Row) -> str:
        return f"{show_name(name)}({', '.join(map(constant, row))})"

    yield from task.schema.lines()
    for (name, _), types in task.types.items():
        yield f"relation {show_name(name)}({', '.join(map(show, types))})"
    if task.target:
        yield f"target {show_name(task.target[0])}"
    yield f"world {task.world}"
    yield from _bias_lines(task)
    yield ""
    for (name, _), facts in task.facts.items():
        yield from (f"{atom(name, row)}." for row in facts)
    yield from (f"background {clause}" for clause in task.background)
    if task.target:
        yield from (f"+ {atom(task.target[0], row)}" for row in task.positives)
        yield from (f"- {atom(task.target[0], row)}" for row in negatives)


def _bias_lines(task: Task) -> Iterator[str]:
    bias = task.bias
    usable = [key for key in task.types if key != task.target or bias.observed]
    yield from (f"forbid {show_name(key[0])}" for key in usable if key not in bias.relations)
    yield from (f"require {show_name(name)}" for name, _ in bias.required)
    for limit in _LIMITS:
        if (most := getattr(bias, limit)) is not None:
            yield f"{limit.replace('_', ' ')} {most}"
    yield from (f"max variables {n} of {show(kind)}" for kind, n in bias.max_of_type.items())
    if NUMBER not in bias.numbers and NUMBER in chain(*task.types.values()):
        yield f"disallow numbers of {NUMBER}"
    yield from (f"allow numbers of {show(kind)}" for kind in bias.numbers if kind != NUMBER)
    for kind in bias.constants:
        yield "allow constants" if kind == EVERY_TYPE else f"allow constants of {show(kind)}"
    yield from (f"allow {switch}" for switch in _SWITCHES if getattr(bias, switch))
    if bias.aggregates is False:  # None leaves the choice to the kind of data
        yield "disallow aggregates"
