"""Literals that compute a number which no fact has, tabled so that the enumerator can join them.

There are two sorts: a learned built-in such as `Plus(x, y, z)`, and an aggregate such as
`z = COUNT(y: HasCar(x, y))`. Each becomes a table with a row for every possible input. The result
gets a type of its own, so a rule can compare it but can't look it up in the facts.

The aggregates here are a small family that an exact search can exhaust. Each follows one link that
can lead to several things. It counts those things, or the ones that pass one filter, or it takes
the sum or the mean of one of their numbers. The beam search tries many more (`beam/aggregates.py`).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic.builtins import AGGREGATES, Exact, exact, outcome, spelled
from pyconcept.logic.days import AS_DAY
from pyconcept.logic.literal import AggregateQuery, Literal, Row, aggregate_literal
from pyconcept.logic.task import Task

MAX_INPUTS = 100_000  # of one built-in's table; raising it takes more memory and time

_STEPS_PER_VALUE = 120  # to compute and spell one
_STEPS_PER_PAIR = 5  # of a subject and a thing

_SUBJECT, _THING, _NUMBER = range(3)  # the variables in the body of an aggregate


class ComputedRelation(NamedTuple):
    """A form of literal (see `views.py`), with its arguments' types and its rows."""

    form: Literal
    types: Sequence[str]
    rows: Sequence[Row]


def result_type(literal: Literal, input_type: str) -> str:
    """Return the type of a computed number. All built-ins on one type share their result's type."""
    return f"\0{literal.aggregate or input_type}"


def builtin_table(
    form: Literal, kind: str, numbers: Sequence[str], effort: Effort
) -> ComputedRelation:
    """Return the results of a built-in, for all ways to give its inputs some numbers of a type."""
    places = form.variables[:-1]
    if (total := len(numbers) ** len(set(places))) > MAX_INPUTS:
        cause = f"{form.relation} has {total:,} possible inputs, and the limit is {MAX_INPUTS:,}"
        raise LimitError(cause, "Round the numbers, or compute the value in a background rule.")
    rows = []
    for chosen in product(numbers, repeat=len(set(places))):
        effort.spend(_STEPS_PER_VALUE)
        inputs = [chosen[variable] for variable in places]
        if (value := outcome(form.relation, inputs)) is not None:
            rows.append((*inputs, spelled(value)))
    return ComputedRelation(form, [*[kind] * len(places), result_type(form, kind)], rows)


class _DirectedRelation(NamedTuple):
    """A relation of two arguments, read from one of them to the other."""

    relation: str
    is_forward: bool
    start: str  # the types of the two ends
    end: str
    ends_of: Mapping[str, list[str]]

    def literal(self, start: int, end: int) -> Literal:
        return Literal(self.relation, (start, end) if self.is_forward else (end, start))


def _links(task: Task) -> Iterator[_DirectedRelation]:
    for key in task.bias.relations:
        if key[1] == 2 and key != task.head:
            for start, end in ((0, 1), (1, 0)):
                ends_of = defaultdict(list)
                for row in dict.fromkeys(task.facts.get(key, ())):
                    ends_of[row[start]].append(row[end])
                types = task.types[key]
                yield _DirectedRelation(key[0], start == 0, types[start], types[end], dict(ends_of))


class _Summary(NamedTuple):
    """A function, with the body after the link and the numbers that each thing contributes."""

    function: str
    terms: tuple[int, ...]
    body: tuple[Literal, ...]
    numbers_of: Mapping[str, Sequence[Exact]] | None  # None if every thing counts once


def aggregate_tables(
    task: Task,
    filters: Sequence[ComputedRelation],
    constants: Mapping[str, Sequence[str]],
    effort: Effort,
) -> Iterator[ComputedRelation]:
    """Yield the table of each aggregate in the family.

    `filters` are the positive literals of one variable, and `constants` has those of each type.
    """
    bias = task.bias
    links = list(_links(task))
    values = {*bias.numbers, *(bias.constants if task.schema else ())}  # these types are no things
    for link in links:
        sizes = [len(things) for things in link.ends_of.values()]
        if link.start in values or max(sizes, default=0) < 2:
            continue
        subjects = constants[link.start]
        for summary in _summaries(link, links, filters, bias.numbers):
            effort.spend(_STEPS_PER_VALUE * len(subjects) + _STEPS_PER_PAIR * sum(sizes))
            query = AggregateQuery(summary.terms, (link.literal(_SUBJECT, _THING), *summary.body))
            form = aggregate_literal(summary.function, query, [_SUBJECT], 1)
            rows = list(_rows(summary, link, subjects))
            yield ComputedRelation(form, (link.start, result_type(form, link.start)), rows)


def _summaries(
    link: _DirectedRelation,
    links: Sequence[_DirectedRelation],
    filters: Sequence[ComputedRelation],
    compared: Collection[str],
) -> Iterator[_Summary]:
    """Yield each way to sum up the things that a link leads to."""
    things = {thing for some in link.ends_of.values() for thing in some}
    yield _Summary("COUNT", (_THING,), (), None)
    for form, types, rows in filters:
        place = form.arguments.index(0)
        passing = {row[place] for row in rows}
        # A filter that all things pass, or none, gives nothing new.
        if types[place] == link.end and set() < things & passing < things:
            once = dict.fromkeys(passing, (1,))
            yield _Summary("COUNT", (_THING,), (form.renamed({0: _THING}),), once)

    if link.end in compared:
        own = {thing: _numbers_among([thing]) for thing in things}
        if not link.relation.endswith(AS_DAY):
            yield from (_Summary(function, (_THING,), (), own) for function in ("SUM", "MEAN"))
        return
    for column in links:
        if column.start == link.end and column.end in compared:
            numbers_of = {thing: _numbers_among(cells) for thing, cells in column.ends_of.items()}
            body = (column.literal(_THING, _NUMBER),)
            if not column.relation.endswith(AS_DAY):  # Days are not added up or averaged.
                for function in ("SUM", "MEAN"):
                    yield _Summary(function, (_NUMBER, _THING), body, numbers_of)


def _numbers_among(constants: Sequence[str]) -> list[Exact]:
    return [number for number in map(exact, constants) if number is not None]


def _rows(summary: _Summary, link: _DirectedRelation, subjects: Sequence[str]) -> Iterator[Row]:
    """Yield each subject for which an aggregate has a value, with that value."""
    function = AGGREGATES[summary.function]
    numbers_of = summary.numbers_of
    spell = cache(spelled)
    for subject in subjects:
        things = link.ends_of.get(subject, ())
        if numbers_of is None:
            value = function((), len(things))
        else:
            numbers = [number for thing in things for number in numbers_of.get(thing, ())]
            value = function(numbers, len(numbers))
        if value is not None:
            yield subject, spell(value)
