"""The default costs and candidate conditions of a space of rule sets, chosen from the data.

The exact search can try only a few thresholds on each column. To say what a column is worth
(`reliance.py`), it compares the best rule set with the best one that does without that column. Both
must have good thresholds, or else a column would look needed, or unneeded, merely because of the
thresholds that were tried. So this module finds a good set with all the columns, and another
without each column that the first one uses. All of their conditions become candidates.

Each good set starts from the default learner's rules under the same limits, and `hill_climbing.py`
then improves it. The exact search can therefore never do worse than that learner. The same learner
also decides whether the positive class is so rare that the costs should be balanced.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import product
from math import comb, sqrt
from operator import or_
from typing import NamedTuple

from pyconcept.core.arrays import Array
from pyconcept.core.effort import Effort
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.search.job import Job
from pyconcept.search.term_matrix import weights_by_class
from pyconcept.solver.extension import Extension
from pyconcept.spaces.rule_sets.costs import Costs
from pyconcept.spaces.rule_sets.hill_climbing import SetClimber
from pyconcept.tables.candidates.conditions import is_negatable
from pyconcept.tables.candidates.shortlist import THRESHOLDS, Shortlist
from pyconcept.tables.condition import UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.exact.discretisation import (
    Conditions,
    columns_to_thin,
    default_list,
    with_best_splits,
)
from pyconcept.tables.learn import learn_list
from pyconcept.tables.rule_list import RuleList

# A single condition that removes this share of the mistakes, by this many standard deviations, is
# sure to give the default learner a rule. Lowering them skips that learner on more tables.
_CLEAR_SHARE = 0.1
_CLEAR_DEVIATIONS = 6
# Every threshold is tried if there are then at most so many conjunctions, and so many rule sets
# times rows. Such a search takes well under a second. Raising them makes more spaces exact.
_FEW_CONJUNCTIONS = 5000
_FEW_PRODUCTS = 2 * 10**11
_FEWEST_ROWS = 1000  # a rule set on a shorter table takes no less work
# With more than so many conditions, the search for three rules takes seconds. Thresholds are then
# shared even if that adds this part of a standard deviation of the mistakes to an `increase`.
_MANY_CONDITIONS = 80
_TOLERANCE = 0.25
# The share of the total cost that moving one threshold may add. Raising it spreads them further.
_NEARLY_AS_GOOD = 0.01

_OPPOSITE: dict[Op, Op] = {"<=": ">", ">": "<=", ">=": "<", "<": ">="}


class _GoodSet(NamedTuple):
    """A rule set, and the most mistakes that it may make and still match the default learner."""

    terms: list[Conditions]
    learner_mistakes: int


class CandidateChooser:
    """Chooses for a table of two classes, whose bias has the limits on rules and on conditions."""

    def __init__(self, costs: Costs, extension: Extension | None, effort: Effort) -> None:
        data = costs.data
        if data.size <= TEXTBOOK_ROWS:
            # A textbook's exercise is about the language that it states, so nothing is added to it.
            bias = data.bias
            stated = replace(bias, negation=bool(bias.negation), missing=bool(bias.missing))
            data = replace(data, bias=stated)
        self._data = data
        self._costs = costs
        self._extension = extension
        self._effort = effort
        self._positives = data.rows_of(data.find_class())

    @cached_property
    def _usual(self) -> Shortlist:
        """The conditions that the bias gives a hypothesis, with every threshold."""
        return Shortlist(self._data, self._extension, self._effort, for_hypotheses=True)

    def _learned(self, without: str | None = None, may_balance: bool = False) -> RuleList | None:
        """Return the default learner's rules for the positive class, or None if it has none."""
        data = self._data
        if without is not None:
            data = replace(data, bias=replace(data.bias, forbidden=(*data.bias.forbidden, without)))
        job = Job(data, effort=self._effort, weights=self._costs.weights, extension=self._extension)
        return default_list(replace(job, one_sided=True, may_balance=may_balance), learn_list)

    # Costs

    def should_balance(self) -> bool:
        """Return whether the default learner would turn to balanced costs."""
        if self._data.size <= TEXTBOOK_ROWS or self._has_clear_rule():
            return False
        rules = self._learned(may_balance=True)
        return rules is not None and rules.balanced_by_default

    def _has_clear_rule(self) -> bool:
        """Return whether some `A = v` is far better than predicting one class for every row.

        This saves running the learner, which can take longer than the whole search.
        """
        usual = self._usual
        positives = self._positives
        bias = self._data.bias
        if self._costs.weights or usual.constrained or not (bias.max_conditions and bias.max_rules):
            return False
        baseline = min(positives.bit_count(), self._data.size - positives.bit_count())
        for rows in map(usual.rows, usual.singles):
            removed = baseline - (rows ^ positives).bit_count()
            if removed > max(_CLEAR_SHARE * baseline, _CLEAR_DEVIATIONS * sqrt(rows.bit_count())):
                return True
        return False

    # Conditions

    def conjunctions(self) -> list[Conditions]:
        """Return conjunctions that hold the thresholds, and any further conditions, to try.

        They come from four sources: the best set that is found; a good set without each column that
        it uses; thresholds that are nearly as good as its own; and each column's best splits by
        itself.
        """
        data = self._data
        has_missing_values = any(column.missing for column in data.columns)
        has_many_values = any(map(is_negatable, data.attributes))
        takes_every_threshold = not columns_to_thin(data) or self._can_try_every_threshold()
        if takes_every_threshold and not (has_missing_values or has_many_values):
            return self._every_threshold()  # the learner has no other conditions to offer
        best = self._good_set([], without=None).terms
        # Do without each column of the best set in turn. That set may change on the way.
        good_set_without: dict[str, _GoodSet] = {}
        while True:
            used = (condition.attribute for term in best for condition in term)
            column = next((name for name in used if name not in good_set_without), None)
            if column is None:
                break
            found = good_set_without[column] = self._good_set(best, without=column)
            # A set that had to do without a column may lead to a better one with them all.
            best = min(best, found.terms, self._climbed(found.terms, None), key=self._mistakes)
        chosen = [*best, *(self._every_threshold() if takes_every_threshold else ())]
        for found in good_set_without.values():
            chosen += self._sharing_thresholds(found, chosen)
        if not self._is_long_search:
            chosen += self._furthest_thresholds(best)
        return with_best_splits(chosen, data, self._by_class, THRESHOLDS, self._effort)

    @cached_property
    def _is_long_search(self) -> bool:
        """Whether there are so many conditions that each further threshold is expensive."""
        bounds = sum(min(len(chain.numbers), THRESHOLDS) for chain in self._usual.chains)
        return len(self._usual.singles) + bounds > _MANY_CONDITIONS

    def _can_try_every_threshold(self) -> bool:
        """Return whether the exact search would be quick even with every threshold."""
        bias = self._data.bias
        conjunctions = self._usual.conjunction_count(bias.max_conditions)
        if conjunctions > _FEW_CONJUNCTIONS:
            return False
        rule_sets = comb(conjunctions, min(bias.max_rules or 0, conjunctions // 2))
        return rule_sets * max(self._data.size, _FEWEST_ROWS) <= _FEW_PRODUCTS

    def _every_threshold(self) -> list[Conditions]:
        """Return one bound for each threshold of each ordered column."""
        upper_bounds = (chain.numbers for chain in self._usual.chains if chain.op in UPPER)
        return [self._usual.conditions([number]) for numbers in upper_bounds for number in numbers]

    @cached_property
    def _by_class(self) -> Array:
        return weights_by_class(self._costs.examples, self._data.size)

    @cached_property
    def _climber(self) -> SetClimber:
        return SetClimber(self._data, self._by_class[:, 0] - self._by_class[:, 1], self._effort)

    def _mistakes(self, terms: Sequence[Conditions]) -> int:
        """Return the weight of the rows that a rule set gets wrong."""
        covered = reduce(or_, map(self._data.covered, terms), 0)
        return self._costs.examples.weight(covered ^ self._positives)

    def _good_set(self, start: Sequence[Conditions], without: str | None) -> _GoodSet:
        """Return a good set that does without a column. `start` is one that may use it."""
        learned = _as_terms(self._learned(without), self._data)
        climber = self._climber
        starts = learned, start, *climber.narrow_sets(without)
        distinct_starts = dict.fromkeys(map(tuple, starts))
        best = min((self._climbed(terms, without) for terms in distinct_starts), key=self._mistakes)
        if self._mistakes(best) > self._mistakes(learned):
            # Only now are the learner's `!=` and IS MISSING worth adding to the language.
            best = learned if self._usual.constrained else climber.improved(learned, without)
        return _GoodSet(best, self._mistakes(learned))

    def _climbed(self, start: Sequence[Conditions], without: str | None) -> list[Conditions]:
        """Return the set that a climb from `start` ends at, with only the usual conditions."""

        def is_kept(condition: Condition) -> bool:
            is_usual = condition.is_bound or self._usual.body_of([condition]) is not None
            return is_usual and condition.attribute != without

        terms = [tuple(filter(is_kept, term)) for term in start]
        return list(filter(self._is_usual, self._climber.improved(terms, without)))

    def _is_usual(self, term: Conditions) -> bool:
        """Return whether a term is a hypothesis that the bias and the extension allow."""
        body = self._usual.body_of(term)
        return body is not None and self._usual.allows(body)

    def _sharing_thresholds(
        self, found: _GoodSet, chosen: Sequence[Conditions]
    ) -> list[Conditions]:
        """Return a set with its thresholds moved onto `chosen` ones, wherever that does no harm.

        Every new threshold slows the exact search. So if that search is long, a few more mistakes
        are accepted, though never more than the default learner makes.
        """
        if self._usual.constrained:
            return found.terms
        terms, limit = list(found.terms), self._mistakes(found.terms)
        if self._is_long_search:
            deviation = sqrt(limit * self._costs.total / self._data.size)
            limit = min(limit + int(_TOLERANCE * deviation), found.learner_mistakes)
        known = dict.fromkeys(c for term in chosen for c in term if c.is_bound)
        for position, term in enumerate(found.terms):
            for bound in (condition for condition in term if condition.is_bound):
                others = tuple(c for c in terms[position] if c != bound)
                moved = (_facing(bound, other) for other in known if other.on == bound.on)
                trials = [_replaced(terms, position, (*others, new)) for new in moved]
                if trials and self._mistakes(trial := min(trials, key=self._mistakes)) <= limit:
                    terms = trial
        return terms

    def _furthest_thresholds(self, best: Sequence[Conditions]) -> Iterator[Conditions]:
        """Yield, for each threshold of the best set, a nearly as good one on either side.

        With these, the members disagree on the rows near a threshold, as good rule sets really do.
        """
        usual = self._usual
        limit = self._mistakes(best) + _NEARLY_AS_GOOD * self._costs.total
        for position, term in enumerate(best):
            for bound in (condition for condition in term if condition.is_bound):
                others = tuple(c for c in term if c != bound)
                for number, step in product(usual.body_of([bound]) or (), (-1, 1)):
                    if number in usual.singles:
                        continue
                    # The threshold moves 1, 2, 4, … places, until that adds too many mistakes.
                    furthest = None
                    while number + step in usual.chain(number).numbers:
                        moved = usual.conditions([number + step])
                        if self._mistakes(_replaced(best, position, others + moved)) > limit:
                            break
                        furthest = moved
                        step = 2 * step
                    if furthest:
                        yield furthest


def _replaced(terms: Sequence[Conditions], position: int, term: Conditions) -> list[Conditions]:
    return [*terms[:position], term, *terms[position + 1 :]]


def _facing(bound: Condition, other: Condition) -> Condition:
    """Return the bound that has the threshold of `other`, and the direction of `bound`."""
    if (bound.op in UPPER) == (other.op in UPPER):
        return other
    return replace(other, op=_OPPOSITE[other.op])


def _as_terms(rules: RuleList | None, data: Dataset) -> list[Conditions]:
    """Return the rule set that means the same as a list whose rules are for the positive class."""
    if rules is None:
        return []
    if rules.default == data.positive and data.bias.max_rules:
        return [()]  # the term that covers every row
    return [rule.conditions for rule in rules]
