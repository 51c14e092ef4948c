"""Votes of rule sets on a table's rows: which rows to ask about, and when a vote can mislead.

`query_domains` gives the values from which the most informative row is built (`spaces/queries.py`).

`MovableThresholds` checks unanimous votes. Each threshold of a member stands for every threshold
between the same two values of its column, since the examples can't tell those apart. Votes take it
as printed. For example, if the nearest ages in the table are 30 and 40, every member may say `Age >
35` and so cover an age of 37. But `Age > 39` fits just as well, so that verdict is really
undecided.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pyconcept.core.text import Value
from pyconcept.spaces.queries import QueryDomain
from pyconcept.spaces.rule_sets.search import SetVoters
from pyconcept.spaces.rule_sets.table_families import TableFamilies
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

TableVoters = SetVoters[Hypothesis, TableRow]


def query_domains(voters: TableVoters, data: Dataset) -> list[QueryDomain]:
    """Return the values to try on each attribute, in the search for the best query.

    Of values that meet the same conditions of the members, only the first is kept.
    """
    families, choices = voters.families, None
    if isinstance(families, TableFamilies):
        numbers = families.conditions(voters.census.used_terms)
        choices = list(map(families.shortlist.choice, numbers))
    domains = []
    for column, attribute in enumerate(data.attributes):
        own = [choice for choice in choices or () if choice.column == column]
        values = _known_values(attribute, data.columns[column].values, own)
        if data.bias.missing or any(choice.condition.tests_presence for choice in own):
            values.append(None)
        distinct: dict[object, Value | None] = {}
        for value in values:
            signature = value if choices is None else tuple(c.accepts(value) for c in own)
            distinct.setdefault(signature, value)
        domains.append(QueryDomain(list(distinct.values()) or [None]))
    return domains


def _known_values(
    attribute: Attribute, seen: Sequence[Value], choices: Sequence[Choice]
) -> list[Value | None]:
    """Return the values of an attribute that a query may have, given the conditions on it."""
    values: list[Value | None] = [*(attribute.values or seen)]
    if attribute.kind == "taxonomy":  # only its leaves
        groups = {group for value in attribute.values for group in [*attribute.lineage(value)][1:]}
        return [value for value in values if value not in groups]
    if attribute.kind == "range":  # also the integers around each bound, seen or not
        bounds = [int(c.condition.values[0]) for c in choices if c.condition.is_bound]
        values += [attribute.low, *(bound + step for bound in bounds for step in (-1, 0, 1))]
    return values


def continuous_columns(data: Dataset) -> list[int]:
    """Return the usable columns of numbers and dates, on which a threshold can lie anywhere."""
    usable = (k for k, name in enumerate(data.names) if name not in data.bias.forbidden)
    return [column for column in usable if data.attributes[column].has_cuts]


class MovableThresholds:
    """What the members could say if their thresholds moved as far as the examples let them.

    A threshold can move anywhere between two neighbouring values of its column. And a term that
    has room for another condition can take a bound beyond all the values, which no example
    notices. This is exact if every threshold was tried, no constraint applies, and no number is
    missing, since a bound beyond all the values would keep out the rows that lack one.
    """

    def __init__(self, voters: TableVoters, families: TableFamilies) -> None:
        self._voters, self._families = voters, families
        data = families.shortlist.data
        self._seen = {column: data.columns[column].values for column in continuous_columns(data)}
        limit = data.bias.max_conditions
        self._full_length = 2 * len(data.attributes) + 1 if limit is None else limit

    def is_unsettled(self, instances: Sequence[TableRow]) -> list[bool]:
        """Return, for each instance, whether one rule set could cover it and another reject it."""
        voters, families = self._voters, self._families
        used = voters.census.used_terms
        effort = voters.effort()
        may_meet = families.conditions_met(used, instances, self._meets(any), effort)
        must_meet = families.conditions_met(used, instances, self._meets(all), effort)
        # Beyond the values seen, only a term with no room for a further bound is sure to cover it.
        lengths = [self._full_length if self._is_beyond(row) else 0 for row in instances]
        must_reject = voters.count_having(families.lacking(used, may_meet))
        may_reject = voters.count_having(families.lacking(used, must_meet, np.array(lengths)))
        pairs = zip(must_reject, may_reject, strict=True)
        return [surely < voters.total and possibly > 0 for surely, possibly in pairs]

    def is_fixed(self, term: Hypothesis) -> bool:
        """Return whether a term has no threshold that could move, and no room for a new one."""
        conditions = term.conditions or ()
        has_threshold = any(condition.on.has_cuts for condition in conditions)
        return len(conditions) >= self._full_length and not has_threshold

    def _meets(
        self, combine: Callable[[Iterable[bool]], bool]
    ) -> Callable[[Choice, Value | None], bool]:
        """Return a test of whether `any` or `all` of a value's two neighbours meet a condition."""

        def meets(choice: Choice, value: Value | None) -> bool:
            seen = self._seen.get(choice.column)
            if seen is None or value is None:
                return choice.accepts(value)
            below = bisect_right(seen, value) - 1
            above = bisect_left(seen, value)
            neighbours = seen[max(below, 0)], seen[min(above, len(seen) - 1)]
            return combine(map(choice.accepts, neighbours))

        return meets

    def _is_beyond(self, row: TableRow) -> bool:
        """Return whether a bound that every example meets could keep a row out."""
        for column, seen in self._seen.items():
            value = row[column]
            if value is None:
                return True
            is_below_all = bisect_right(seen, value) == 0
            is_above_all = bisect_left(seen, value) == len(seen)
            if is_below_all or is_above_all:
                return True
        return False
