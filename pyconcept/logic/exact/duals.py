"""Dual values: a lower bound on the size of every program that covers the positives.

Give each positive a value, and call the sum over the positives that a rule covers its worth.
Suppose that no consistent rule is worth more than its size. A program covers every positive, so its
size is at least the sum of its rules' worths, and that is at least the sum of all the values.

For example, let a rule of size 3 cover a and b, and one of size 4 cover c. Values of 1.5 for a and
b and 4 for c add up to 7. So a program smaller than 7 needs a rule that is worth more than its
size, such as one of size 5 that covers a and c. A body that covers only a and b is worth 3, and can
be dropped as soon as its rule has 3 literals.

The same sum shows that if a program is at most `slack` larger than the bound, then none of its
rules is more than `slack` larger than its worth. This is the duality of linear programming, for set
cover. Any values give a sound bound, and good ones make `column_generation.py` quick.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members, partition

UNIT = 1 << 14  # the value of one literal; values are whole numbers, so that bounds are exact

_ROUNDS = 60  # of multiplicative weights; more gets nearer to the greatest sum, and takes longer
_ROUNDS_PER_CHECK = 10  # after so many, the values are made feasible and compared with the best
_DAMPING = 0.7  # an exponent below 1; raising it converges faster, but can oscillate
_TINY = 1e-9  # it keeps weights and values above zero
_ROUNDING = 1e-6  # taken off before rounding down, so that an error of floats can't raise a value

_STEPS_PER_GROUP = 20  # in each round


class DualValues:
    """A whole number for each positive. `groups` has sets of positives, each with their value.

    The numbers are stored as one set of positives for each binary digit, so the worth of any set
    takes a few ANDs and counts of bits. `total` is the worth of all the positives.
    """

    def __init__(self, groups: Sequence[tuple[int, int]]) -> None:
        self._groups = groups
        digits = [0] * max((value.bit_length() for _, value in groups), default=0)
        for rows, value in groups:
            for digit in members(value):
                digits[digit] |= rows
        self._digits = [(digit, rows) for digit, rows in enumerate(digits) if rows]
        self.total = self.worth(-1)

    def worth(self, rows: int) -> int:
        """Return the sum of the values of a set of positives."""
        return sum([(rows & having).bit_count() << digit for digit, having in self._digits])

    def scaled_down(self, literals: float) -> DualValues:
        """Return the values, scaled down if their sum is more than so many literals."""
        if self.total <= literals * UNIT:
            return self
        return DualValues(
            [(rows, int(value * literals * UNIT / self.total)) for rows, value in self._groups]
        )


def even_dual_values(
    positives: int, covers: Sequence[int], sizes: Sequence[int], effort: Effort
) -> DualValues:
    """Return values with nearly the greatest sum under which no given rule is worth over its size.

    The rules have these sets of positives and these sizes, and together cover every positive.

    The method is multiplicative weights. A rule's load is its worth over its size. Overloaded rules
    gain weight, and the positives of heavy rules lose value. This spreads the values evenly. The
    simplex method would put them all on a few positives, and that prunes much less.
    """
    # Positives that the same rules cover form one group. Each `values` list has a group's sum.
    partitioned = partition(positives, covers)
    groups = list(partitioned.values())
    rules_of_group = [list(members(rules)) for rules in partitioned]
    groups_of_rule: list[list[int]] = [[] for _ in covers]
    for group, rules in enumerate(rules_of_group):
        for rule in rules:
            groups_of_rule[rule].append(group)
    steps_per_round = sum(map(len, groups_of_rule)) + _STEPS_PER_GROUP * len(groups)
    effort.spend(len(groups) * len(covers) + _ROUNDS * steps_per_round)

    def loads(values: list[float]) -> list[float]:
        value_of = values.__getitem__
        pairs = zip(groups_of_rule, sizes, strict=True)
        return [sum(map(value_of, own)) / size for own, size in pairs]

    def feasible(values: list[float]) -> list[float]:
        """Divide each value by the greatest load among its rules. Then no load is above 1."""
        load_of = loads(values).__getitem__
        pairs = zip(values, rules_of_group, strict=True)
        return [value / max(map(load_of, rules)) for value, rules in pairs]

    values = best = feasible([float(group.bit_count()) for group in groups])
    weights = [1 / max(map(len, rules_of_group))] * len(covers)
    for done in range(1, _ROUNDS + 1):
        rule_loads = loads(values)
        weights = [weight * load + _TINY for weight, load in zip(weights, rule_loads, strict=True)]
        pressures = [weight * load for weight, load in zip(weights, rule_loads, strict=True)]
        values = [
            value / sum(map(pressures.__getitem__, rules)) ** _DAMPING + _TINY
            for value, rules in zip(values, rules_of_group, strict=True)
        ]
        if done % _ROUNDS_PER_CHECK == 0:
            # Each further division raises the values whose rules all have room left.
            best = max(best, feasible(feasible(feasible(values))), key=sum)
    return DualValues(
        [
            (group, int(value * UNIT / group.bit_count() - _ROUNDING))
            for value, group in zip(best, groups, strict=True)
        ]
    )
