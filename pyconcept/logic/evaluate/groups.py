"""A program's results by group: `score --by` on relations.

The groups come from a relation of two arguments, which gives a value for each example's first
argument. In a database, every column of the target's table is such a relation.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from pyconcept.core.groups import NO_VALUE, GroupScore, check_group_count
from pyconcept.core.scorecard import Scorecard
from pyconcept.core.text import fold, show_name
from pyconcept.errors import InputError, did_you_mean, listing, option
from pyconcept.logic.constants import sorted_rows
from pyconcept.logic.task import Task


def with_groups(card: Scorecard, data: Task, by: str) -> Scorecard:
    """Return a program's scorecard with its groups. An example with two values is in both."""
    if data.unlisted:
        cause = f"{option('by')} needs a list of the negatives, and this world has too many"
        raise InputError(cause, f"List the negative examples, and use {option('world', 'open')}.")
    relation = _relation(data, by)
    values = defaultdict[str, set[str]](set)
    for subject, value in data.facts[relation, 2]:
        values[subject].add(value)
    confusions = defaultdict[str, Counter[tuple[str, str | None]]](Counter)
    for rows, mistakes, actual, other in (
        (data.positives, set(card.missed), "positive", "negative"),
        (data.negatives, set(card.wrong), "negative", "positive"),
    ):
        for row in rows:
            for value in (row and values.get(row[0])) or [NO_VALUE]:
                confusions[value][actual, other if row in mistakes else actual] += 1
    if set(confusions) == {NO_VALUE}:
        cause = f"{show_name(relation)} gives no value for any example"
        raise InputError(cause, "Name a relation that starts with an example's first argument.")
    check_group_count(relation, len(confusions))
    order = sorted_rows([(value,) for value in confusions])
    groups = {value: GroupScore._of(confusions[value], "positive") for (value,) in order}
    return replace(card, by=relation, groups=groups)


def _relation(data: Task, by: str) -> str:
    """Return the relation that a user means. A column needs no table if it is the target's."""
    names = [name for name, arity in data.facts if arity == 2]
    meant = [by, *([f"{data.schema.outcome.table}.{by}"] if data.schema.outcome else [])]
    by_spelling = {fold(name): name for name in names} | {name: name for name in names}
    for spelling in (*meant, *map(fold, meant)):
        if spelling in by_spelling:
            return by_spelling[spelling]
    suggestion = f"{did_you_mean(meant[-1], names)}There are: {listing(names) or 'none'}."
    raise InputError(f'there is no column or relation of two arguments "{by}"', suggestion)
