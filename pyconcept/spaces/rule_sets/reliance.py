"""How much the good rule sets rely on each attribute, and on each condition.

The share of the members that use an attribute is a poor guide, since a column of noise can be
added to a good rule set in very many harmless ways. What the attribute is worth is its `increase`:
how many more mistakes the best rule set makes without it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pyconcept.core.text import Json, digits, show_name
from pyconcept.errors import LimitError, option
from pyconcept.spaces.answers import Usage
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.rule_sets.families import ListedFamilies
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.rule_sets.votes import SetVoters
from pyconcept.tables.condition import Condition


class Reliance(NamedTuple):
    """How much a space of rule sets relies on one attribute.

    Where mistakes have costs, they are counted by their cost.

    Attributes
    ----------
    members : int
        How many members have a condition on the attribute.
    least_without : int, float or None
        The fewest mistakes of a member that has none. It is None if every member has one.
    increase : int, float or None
        How many more mistakes the best rule set makes without the attribute, whether or not that
        rule set is a member. It is None only if the search for it was too long to finish.
    """

    members: int
    least_without: float | None
    increase: float | None

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys `increase`, `members` and `least_without`."""
        return {name: getattr(self, name) for name in ("increase", "members", "least_without")}


def attribute_reliance(voters: SetVoters, search: RuleSetSearch) -> dict[str, Reliance]:
    """Return the reliance on each attribute, the largest increase first."""
    families, census, shown = _listed(voters), voters.census, search.costs.shown
    names, least = search.space.data.names, min(census.by_mistakes)
    numbers = families.conditions(census.used_terms)
    columns = np.array([families.shortlist.choice(number).column for number in numbers], int)
    is_elsewhere = columns[:, None] != np.arange(len(names))
    avoiding = list(families.having(census.used_terms, is_elsewhere))
    members_without = voters.count_having(avoiding)
    effort = voters.effort()
    fewest = [n for part in avoiding for n in census.fewest_mistakes_having(part, effort)]

    found, ranks = {}, {}
    for column, name in enumerate(names):
        of_member = fewest[column]
        of_any_set = search.fewest_mistakes_without(column) if of_member is None else of_member
        found[name] = Reliance(
            members=voters.total - members_without[column],
            least_without=None if of_member is None else shown(of_member),
            increase=None if of_any_set is None else shown(of_any_set - least),
        )
        # An increase that is not known is at least more than any member's.
        ranks[name] = of_any_set or (census.max_mistakes + 1 if of_member is None else 0)
    ranked = sorted(names, key=lambda name: (-ranks[name], -found[name].members))
    return {name: found[name] for name in ranked}


def condition_usage(voters: SetVoters) -> Usage[Condition]:
    """Return which conditions are in all members, in some and in none."""
    families, used = _listed(voters), voters.census.used_terms
    numbers = families.conditions(used)
    is_another = ~np.eye(len(numbers), dtype=bool)
    members_without = voters.count_having(families.having(used, is_another))
    in_all = {number for number, n in zip(numbers, members_without, strict=True) if not n}
    in_none = set(range(len(families.shortlist))) - set(numbers)

    def listing(some: set[int]) -> Listing[Condition]:
        return Listing(lambda _: (families.shortlist.choice(k).condition for k in sorted(some)))

    return Usage(listing(in_all), listing(set(numbers) - in_all), listing(in_none))


def _listed(voters: SetVoters) -> ListedFamilies:
    if not isinstance(voters.families, ListedFamilies):
        raise LimitError("the terms are too many to list", f"Give {option('max_conditions')}.")
    return voters.families


def amount(mistakes: float) -> str:
    """Return a number of mistakes, or their cost, as text. A cost is rounded for reading."""
    if isinstance(mistakes, int):
        return f"{mistakes:,}"
    return f"{mistakes:,.1f}" if mistakes >= 100 else f"{mistakes:.3g}"


def increase_text(own: Reliance, slack: float) -> str:
    """Return an increase as text. `slack` is how much worse than the best a member may be."""
    return f"over +{amount(slack)}" if own.increase is None else f"+{amount(own.increase)}"


def reliance_table(
    reliance: Mapping[str, Reliance], count: int, least: float, errors: float, unit: str
) -> Sequence[Sequence[str]]:
    """Return the headings and then a line of cells for each attribute.

    The space has `count` members, with from `least` to `errors` mistakes. `unit` names the best
    of those, as in "fewest mistakes".
    """
    table = [["attribute", "increase", f"{unit} without it", "members that use it"]]
    for name, own in reliance.items():
        best = f"over {amount(errors)}" if own.increase is None else amount(least + own.increase)
        percent = min(max(0.1, 100 * own.members / count), 99.9)  # never rounded to none or all
        users = {0: "none", count: "all"}.get(
            own.members, f"{digits(own.members)} ({percent:.1f}%)"
        )
        table.append([show_name(name), increase_text(own, errors - least), best, users])
    return table
