"""How much the good rule sets rely on each attribute, and on each condition.

The share of the members that use an attribute is a poor guide, since a column of noise can be
added to a good rule set in very many harmless ways. What the attribute is worth is its `increase`:
how many more mistakes the best rule set makes without it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyconcept.core.text import Json, digits, show_name
from pyconcept.spaces.answers import Usage
from pyconcept.spaces.listing import Listing
from pyconcept.spaces.rule_sets.families import too_many_to_list
from pyconcept.spaces.rule_sets.search import RuleSetSearch, SetVoters
from pyconcept.spaces.rule_sets.table_families import TableFamilies
from pyconcept.tables.condition import Condition


class Reliance(NamedTuple):
    """How much a space of rule sets relies on one attribute, or on one relation.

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


def attribute_reliance(
    voters: SetVoters[Any, Any], search: RuleSetSearch[Any]
) -> dict[str, Reliance]:
    """Return the reliance of some members on each attribute or relation, ranked by increase."""
    members_without, fewest = _doing_without(voters)
    # A query changes the members, but not what the best rule set without an attribute can do.
    unfiltered = fewest if voters is search.voters else _doing_without(search.voters)[1]
    census, shown = search.voters.census, search.shown
    found, ranks = {}, {}
    for k, name in enumerate(search.names):
        of_member, of_any_set = fewest[k], unfiltered[k]
        if of_any_set is None:
            of_any_set = search.fewest_mistakes_without(name)
        found[name] = Reliance(
            members=voters.total - members_without[k],
            least_without=None if of_member is None else shown(of_member),
            increase=None if of_any_set is None else shown(of_any_set - min(census.by_mistakes)),
        )
        # An increase that is not known is at least more than any member's.
        ranks[name] = census.max_mistakes + 1 if of_any_set is None else of_any_set
    ranked = sorted(found, key=lambda name: (-ranks[name], -found[name].members))
    return {name: found[name] for name in ranked}


def _doing_without(voters: SetVoters[Any, Any]) -> tuple[list[int], list[int | None]]:
    """Return how many members do without each attribute, and the fewest mistakes among those."""
    census = voters.census
    effort = voters.effort()
    avoiding = list(voters.families.not_using(census.used_terms))
    fewest = [n for part in avoiding for n in census.fewest_mistakes_having(part, effort)]
    return voters.count_having(avoiding), fewest


def condition_usage(voters: SetVoters[Any, Any]) -> Usage[Condition]:
    """Return which conditions are in all members, in some and in none."""
    families, used = voters.families, voters.census.used_terms
    if not isinstance(families, TableFamilies):
        raise too_many_to_list()
    numbers = families.conditions(used)
    # A term does without condition k if each of its conditions is another one than k.
    is_another = ~np.eye(len(numbers), dtype=bool)
    members_without = voters.count_having(families.having(used, is_another))
    in_all = {number for number, n in zip(numbers, members_without, strict=True) if not n}
    in_none = set(range(len(families.shortlist))) - set(numbers)

    def listing(some: set[int]) -> Listing[Condition]:
        return Listing(lambda _: (families.shortlist.choice(k).condition for k in sorted(some)))

    return Usage(listing(in_all), listing(set(numbers) - in_all), listing(in_none))


def amount(mistakes: float) -> str:
    """Return a number of mistakes, or their cost, as text. A cost is rounded for reading."""
    if isinstance(mistakes, int):
        return f"{mistakes:,}"
    return f"{mistakes:,.1f}" if mistakes >= 100 else f"{mistakes:.3g}"


def increase_text(own: Reliance, slack: float) -> str:
    """Return an increase as text. `slack` is how much worse than the best a member may be."""
    return f"over +{amount(slack)}" if own.increase is None else f"+{amount(own.increase)}"


def reliance_table(
    reliance: Mapping[str, Reliance], count: int, least: float, errors: float, noun: str, unit: str
) -> Sequence[Sequence[str]]:
    """Return the headings and then a line of cells for each attribute.

    The space has `count` members, with from `least` to `errors` mistakes. `noun` is
    "attribute" or "relation", and `unit` is "fewest mistakes" or "lowest cost".
    """
    table = [[noun, "increase", f"{unit} without it", "members that use it"]]
    for name, own in reliance.items():
        best = f"over {amount(errors)}" if own.increase is None else amount(least + own.increase)
        percent = min(max(0.1, 100 * own.members / count), 99.9)  # never rounded to none or all
        some = f"{digits(own.members)} ({percent:.1f}%)"
        users = {0: "none", count: "all"}.get(own.members, some)
        table.append([show_name(name), increase_text(own, errors - least), best, users])
    return table
