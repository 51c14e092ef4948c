"""Votes and reliance in a version space of rule sets. Each is a sum of products over families."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.text import Json, Value, digits
from pyconcept.errors import LimitError
from pyconcept.spaces.base import Usage
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.rule_sets.families import Families, SpelledFamilies
from pyconcept.spaces.rule_sets.near_best import SetCensus
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.condition import Condition
from pyconcept.tables.table import TableRow

RELIANCE_HEADINGS = ("members that use it", "fewest mistakes without it")


class Reliance(NamedTuple):
    """How many members use an attribute, and the fewest mistakes of those that don't, if any."""

    members: int
    least_without: int | None

    def cells(self, total: int, least: int, errors: int) -> list[str]:
        """In words, for a space of `total` members with `least` to `errors` mistakes."""
        percent = min(max(0.1, 100 * self.members / total), 99.9)  # never rounded to none or all
        share = f"{digits(self.members)} ({percent:.1f}%)"
        users = "all" if self.members == total else share if self.members else "none"
        if self.least_without is None:
            return [users, f"over {errors:,}"]
        return [users, f"{self.least_without:,} (+{self.least_without - least:,})"]

    def to_json(self) -> dict[str, Json]:
        return {"members": self.members, "least_without": self.least_without}


class SetVotes:
    """A rule set votes against an instance when each of its terms does."""

    def __init__(self, sets: SetCensus, families: Families, effort: Callable[[], Effort]) -> None:
        self.sets, self.families, self.effort, self.total = sets, families, effort, sets.count

    def votes(self, instances: Sequence[TableRow]) -> list[int]:
        effort, distinct = self.effort(), list(dict.fromkeys(instances))
        parts = self.families.missing(self.sets.used, distinct, effort) if distinct else ()
        counts = [count for part in parts for count in self.sets.how_many(part, effort)]
        against = dict(zip(distinct, counts, strict=True))
        return [self.total - against[row] for row in instances]

    def spelled(self) -> SpelledFamilies:
        if not isinstance(self.families, SpelledFamilies):
            raise LimitError("the terms are too many to list", "Give --max-conditions.")
        return self.families

    def without(self, flags: Array) -> list[Reliance]:
        """For each column of flags on the conditions in use, the reliance on those flagged."""
        sets, effort, found = self.sets, self.effort(), []
        for lacking in self.spelled().having(sets.used, ~flags):
            others = sets.how_many(lacking, effort), sets.fewest_mistakes(lacking, effort)
            found += [Reliance(self.total - n, least) for n, least in zip(*others, strict=True)]
        return found


def reliance(votes: SetVotes) -> dict[str, Reliance]:
    catalog, numbers = votes.spelled().catalog, votes.spelled().conditions(votes.sets.used)
    columns = np.array([catalog.choice(number).column for number in numbers], int)
    flags = columns[:, None] == np.arange(len(catalog.data.names))
    return dict(zip(catalog.data.names, votes.without(flags), strict=True))


def usage(votes: SetVotes) -> Usage[Condition]:
    catalog, numbers = votes.spelled().catalog, votes.spelled().conditions(votes.sets.used)
    uses = dict(zip(numbers, votes.without(np.eye(len(numbers), dtype=bool)), strict=True))
    always = [k for k in numbers if uses[k].members == votes.total]
    sometimes = [k for k in numbers if uses[k].members < votes.total]
    never = [k for k in range(len(catalog)) if k not in uses]

    def listing(some: list[int]) -> Listing[Condition]:
        return Listing(lambda _: (catalog.choice(number).condition for number in some))

    return Usage(listing(always), listing(sometimes), listing(never))


def domains(votes: SetVotes, catalog: Catalog) -> list[list[Value | None]]:
    """For each attribute, one of each kind of its known values that the members tell apart."""
    listed = isinstance(votes.families, SpelledFamilies)
    numbers = votes.spelled().conditions(votes.sets.used) if listed else ()
    choices = list(map(catalog.choice, numbers))
    domains: list[list[Value | None]] = []
    for k, attribute in enumerate(catalog.data.attributes):
        own = [choice for choice in choices if choice.column == k]
        values: list[Value | None] = [*(attribute.values or catalog.data.columns[k].values)]
        if attribute.kind == "taxonomy":
            inner = {
                node for value in attribute.values for node in list(attribute.lineage(value))[1:]
            }
            values = [value for value in values if value not in inner]
        if attribute.kind == "range":
            edges = (
                int(c.condition.values[0]) + step
                for c in own
                if c.condition.is_bound
                for step in (-1, 0, 1)
            )
            values += [attribute.low, *edges]
        values += [None] if catalog.data.bias.missing else []
        kinds = {tuple(c.accepts(v) for c in own) if listed else v: v for v in values[::-1]}
        domains.append([*reversed(kinds.values())] if kinds else [None])
    return domains
