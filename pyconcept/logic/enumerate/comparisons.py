"""Comparisons in a body: which thresholds are worth trying, and which bindings a comparison keeps.

`x > THRESHOLD` stands for one literal in each interval between two values. `useful_thresholds`
finds them all in one sorted pass over the body's bindings of x. Each binding has a set of examples,
and a threshold covers the union of the sets that it keeps. (`core/thresholds.py` sweeps by adding
up weights instead, which is right only where an example has a single value.)

For example, let x be 1 in the example a, 5 in b, and 9 in a again. From the top, `x > 7` covers a,
and `x > 3` covers a and b.

A variable may have thousands of useful thresholds. So a few evenly spaced ones are tried at once,
and finer ones wait for later levels of the search.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pyconcept.core.row_sets import bitset, members
from pyconcept.logic.builtins import BUILTINS, Exact, exact
from pyconcept.logic.clause import Literal
from pyconcept.logic.enumerate.joins import Factor
from pyconcept.logic.enumerate.templates import Alphabet, Template
from pyconcept.logic.enumerate.views import View

# Raising `_COARSE` or `_FINER` reaches exact thresholds sooner, and long rules later.
_COARSE = 8  # thresholds of one variable, at most, that are tried without delay
_FINER = 4  # times as many thresholds come with each further level
LONGEST_DELAY = 6  # levels after which all the remaining thresholds come

_STEPS_PER_VALUE = 6
_STEPS_PER_TEST = 12


class ThresholdInterval(NamedTuple):
    """An interval in which a threshold can lie, and what the body covers with that threshold."""

    low: int  # the ranks of its two ends on the `NumberLine`
    high: int
    covered: int
    delay: int = 0  # levels for which the search puts it off


class ThresholdView(View):
    """A comparison such as `x > 500`. Few are ever printed, so the number is chosen only then."""

    def __init__(self, family: View, low: int, high: int, alphabet: Alphabet) -> None:
        super().__init__(family.form, family.types, ())
        self.low = low
        self._high = high
        self._line = alphabet.line

    def literal(self, variables: Sequence[int]) -> Literal:
        return Literal(self.relation[0], (variables[0], self._line.threshold(self.low, self._high)))


def threshold_template(
    alphabet: Alphabet, family: Template, interval: ThresholdInterval
) -> Template:
    """Return the template `x > THRESHOLD` or `x <= THRESHOLD` with its threshold in an interval."""
    key = (family.view, interval.low, interval.high)
    if key not in alphabet.threshold_views:
        alphabet.threshold_views[key] = ThresholdView(*key, alphabet)
    return alphabet.template(alphabet.threshold_views[key], family.arguments)


def useful_thresholds(
    alphabet: Alphabet, family: Template, table: Factor, to_exclude: int | None
) -> list[ThresholdInterval]:
    """Return the thresholds of a family, from the one that keeps least to the one that keeps most.

    `table` has the body's bindings of the compared variable. If `to_exclude` is None, every
    interval of the variable's type is returned. Otherwise a threshold is left out if a tighter one
    keeps the same bindings of positives, or a looser one keeps the same bindings of the examples
    `to_exclude`. If those are all the examples, only thresholds with equal bindings are left out.
    """
    ranks = alphabet.line.ranks
    examples_at: dict[int, int] = {}  # by rank
    not_numbers = 0  # the examples with a value that is no number, which every threshold drops
    for code, examples in alphabet.values_of(family.arguments[0], table):
        if code < len(ranks):
            examples_at[ranks[code]] = examples_at.get(ranks[code], 0) | examples
        else:
            not_numbers |= examples

    scale = alphabet.line.scales[family.view.types[0]]
    order = scale if to_exclude is None else sorted(examples_at)
    if to_exclude is not None and not_numbers and order:
        # Even a threshold that keeps all these numbers drops something, so add one on each side.
        start = bisect_left(scale, order[0])
        end = bisect_right(scale, order[-1])
        order = [*scale[max(0, start - 1) : start], *order, *scale[end : end + 1]]
    if family.view.relation[0] == ">":
        order = order[::-1]
    alphabet.algebra.spend(_STEPS_PER_VALUE * len(order))

    to_keep = alphabet.everything if to_exclude == alphabet.everything else alphabet.positives
    intervals, covered = [], 0
    has_gained = False  # a binding worth keeping has come since the last threshold
    for kept, dropped in pairwise(order):
        examples = examples_at.get(kept, 0)
        covered |= examples
        has_gained = has_gained or bool(examples & to_keep)
        if to_exclude is None or (
            has_gained and examples_at.get(dropped, not_numbers) & to_exclude
        ):
            intervals.append(ThresholdInterval(min(kept, dropped), max(kept, dropped), covered))
            has_gained = False
    return _with_delays(intervals, alphabet)


def _with_delays(intervals: list[ThresholdInterval], alphabet: Alphabet) -> list[ThresholdInterval]:
    """Give each threshold its delay.

    Two more come at once because they could end a rule: the one that covers the most positives
    less negatives, and the loosest one that covers no negative.
    """
    if len(intervals) <= _COARSE:
        return intervals
    alphabet.algebra.spend(_STEPS_PER_VALUE * len(intervals))
    wrong = [(one.covered & alphabet.negatives).bit_count() for one in intervals]
    gains = [one.covered.bit_count() - 2 * n for one, n in zip(intervals, wrong, strict=True)]
    promising = {gains.index(max(gains)), bisect_right(wrong, 0) - 1}
    spacing = _FINER  # between the thresholds that come at once
    while spacing * _COARSE < len(intervals):
        spacing *= _FINER

    def delay(place: int) -> int:
        """Return the first level whose spacing, which shrinks by `_FINER`, has this place."""
        levels = (d for d in range(LONGEST_DELAY) if (place + 1) * _FINER**d % spacing == 0)
        return 0 if place in promising else next(levels, LONGEST_DELAY)

    return [
        ThresholdInterval(low, high, covered, delay(place))
        for place, (low, high, covered, _) in enumerate(intervals)
    ]


def satisfying(alphabet: Alphabet, test: Template, table: Factor) -> Factor:
    """Return the part of a factor in which a comparison is true. The factor has its variables."""
    line = alphabet.line
    view = test.view
    arity = alphabet.arity
    builtin, places = BUILTINS[view.relation[0]], view.form.variables
    threshold = [line.values[view.low]] if isinstance(view, ThresholdView) else []

    def holds(key: int, example: Sequence[str] = ()) -> bool:
        values: list[Exact | None] = []
        for variable in test.arguments:
            if variable < arity:
                values.append(exact(example[variable]))
            else:
                code = alphabet.code_in(key, variable)
                values.append(line.values[code] if code < len(line.values) else None)
        return None not in values and builtin.holds(*map(values.__getitem__, places), *threshold)

    if min(test.arguments) >= arity:
        alphabet.algebra.spend(_STEPS_PER_TEST * len(table.rows))
        return Factor(table.scope, {key: e for key, e in table.rows.items() if holds(key)})
    # A variable of the head has its own value in each example, so each is tested by itself.
    rows = {}
    for key, examples in table.rows.items():
        alphabet.algebra.spend(2 * _STEPS_PER_TEST * examples.bit_count())
        if kept := bitset(e for e in members(examples) if holds(key, alphabet.examples[e])):
            rows[key] = kept
    return Factor(table.scope, rows)
