"""The rules with the greatest impact on a numeric target, by the search for rules of a class.

A rule's impact is the rows that it covers, times their mean minus the overall mean. That is the sum
of its rows' deviations from the overall mean. So give each row the class `high` or `low`, by the
sign of its deviation, and the size of its deviation as its weight. The impact is then the weight
that a rule for `high` gets right minus the weight that it gets wrong, and the measure `accuracy`
ranks rules in just that order. The weights are exact whole numbers, so a proof carries over.

For example, the targets 10, 20 and 60 have the mean 30. They become two `low` rows that weigh 20
and 10, and one `high` row that weighs 30. A rule that covers the last two rows has the impact 30 -
10 = 20.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd, log
from operator import mul

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples, Stratum, on_one_scale
from pyconcept.core.finding import Finding
from pyconcept.core.result import RuleResult, Scored
from pyconcept.core.row_sets import members, row_set
from pyconcept.core.segments import ImpactResult, Segment
from pyconcept.core.statistics import bonferroni
from pyconcept.core.text import counted, show, show_name
from pyconcept.core.weights import Weights
from pyconcept.errors import InputError, NoAnswerError, option
from pyconcept.options import BestRuleOptions
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.measures import IMPACT
from pyconcept.search.ranking import Goal
from pyconcept.solver.strategy import Strategy
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.constraints import read_extension
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.cell import as_number, lacks_number
from pyconcept.tables.column import Column, code_array
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule

HIGH, LOW = "high", "low"
_LARGEST = 1e100  # value of a target, so that its sums and their squares stay finite
_TILTS = 8  # tried for Chernoff's bound, each half the last; more fit longer tails


def with_numeric_target(data: Dataset) -> Dataset:
    """Return a dataset whose classes are numbers, such as ratings, with those as a measurement.

    A class such as NA becomes a missing value.
    """
    if data.target.numeric:
        return data
    target = Attribute(data.target.name, "number")
    for label in data.classes:
        if as_number(label) is None and not lacks_number(label):
            raise InputError(
                f"impact needs a numeric target, and {target.name} has the value {show(label)}",
                f"Name a column of numbers with {option('target')}, or choose another measure.",
            )
    distinct = Column.of(target, [None, *map(target.read, data.classes)])
    codes = code_array(map(distinct.codes.__getitem__, data.labels.codes), len(distinct.values))
    return replace(data, target=target, labels=Column(distinct.values, codes), positive=None)


class Deviations:
    """Each row's deviation from the mean of the target, as an exact whole number.

    With `weights`, the mean is weighted, and each deviation is multiplied by its row's weight.
    """

    def __init__(self, data: Dataset, weights: Sequence[float] | None) -> None:
        values = [value for value in data.labels.values if not isinstance(value, str)]
        name = show_name(data.target.name)
        suggestion = f"Name another with {option('target')}."
        if len(values) < 2:
            cause = f"{name} is always {show(values[0])}" if values else f"{name} has no number"
            raise NoAnswerError(cause, suggestion)
        if max(-values[0], values[-1]) > _LARGEST:
            raise InputError(f"{name} has a number beyond {_LARGEST:g}", "Rescale the column.")
        # A group is a set of rows with the same target and the same weight.
        self._group_of_row: Array = np.asarray(data.labels.codes) - 1
        whole, value_unit = on_one_scale(values)
        if weights is None:
            row_weights = [1] * len(whole)
            self._weight_unit = Fraction(1)
            self._weighted = Examples({HIGH: data.everyone})
        else:
            row_weights, self._weight_unit = on_one_scale(weights)
            whole = list(map(whole.__getitem__, self._group_of_row.tolist()))
            self._group_of_row = np.arange(data.size)
            self._weighted = Examples({HIGH: data.everyone}, self._strata(row_weights))
        self._sizes = np.bincount(self._group_of_row, minlength=len(whole))
        group_weights = list(map(mul, row_weights, self._sizes.tolist()))
        total_weight = sum(group_weights)
        total = sum(map(mul, group_weights, whole))
        # This is weight × (value - mean), times the total weight so that it is a whole number.
        scaled = [w * (y * total_weight - total) for w, y in zip(row_weights, whole, strict=True)]
        common = gcd(*scaled)
        self._by_group = [deviation // common for deviation in scaled]
        self.overall_mean = Fraction(total, total_weight) * value_unit
        self._unit = Fraction(common, total_weight) * value_unit  # what a deviation of 1 stands for

    def examples(self, label: str) -> Examples:
        """Return the rows as two weighted classes, of which `label` is the one to describe.

        A row at the mean has no weight, and goes with the other class.
        """
        sign, other = (1, LOW) if label == HIGH else (-1, HIGH)
        is_wanted = np.array([sign * deviation > 0 for deviation in self._by_group])
        wanted = row_set(is_wanted[self._group_of_row])
        classes = {label: wanted, other: self._weighted.everyone ^ wanted}
        examples = Examples(classes, self._strata(list(map(abs, self._by_group))))
        half = examples.weight(wanted)  # the deviations of the two classes balance each other
        units = {name: Fraction(half, rows.bit_count()) for name, rows in classes.items()}
        return replace(examples, units=units)

    def _strata(self, by_group: Sequence[int]) -> tuple[Stratum, ...]:
        """Return one stratum for each binary digit of some weights of the groups."""
        width = (max(by_group).bit_length() + 7) // 8
        packed = b"".join([weight.to_bytes(width, "little") for weight in by_group])
        strata = []
        for k, byte_of_group in enumerate(np.frombuffer(packed, np.uint8).reshape(-1, width).T):
            byte_of_row = byte_of_group.take(self._group_of_row)
            for bit in range(8):
                strata.append(Stratum(2 ** (8 * k + bit), row_set(byte_of_row & (1 << bit))))
        return tuple(stratum for stratum in strata if stratum.rows)

    def segment(self, rows: int, summed: int, total_excess: int, rivals: int) -> Segment:
        """Describe a row set, given the sum of its deviations and that of all the positive ones."""
        count, size = rows.bit_count(), len(self._group_of_row)
        mean = self.overall_mean + summed * self._unit / self._weighted.weight(rows)
        impact = summed * self._unit * self._weight_unit
        chance = bonferroni(self._log_chance(count / size, summed), rivals)
        means = float(mean), float(self.overall_mean)
        return Segment(count, size, *means, float(impact), abs(summed) / total_excess, chance)

    def _log_chance(self, share: float, summed: int) -> float:
        """Bound the log of the chance that a random `share` of the rows deviates by this much.

        This is Chernoff's bound. The normal approximation would take a few outliers for evidence.
        """
        deviations = np.array([deviation / summed for deviation in self._by_group])  # the sum is 1
        # The tilt is the bound's free parameter, often called t or λ.
        # Any tilt gives a bound, and this one would give the best for a normal distribution.
        tilt = 1 / (share * (1 - share) * (deviations**2 @ self._sizes))
        least = 0.0
        for _ in range(_TILTS):
            log_moments = np.logaddexp(log(1 - share), log(share) + tilt * deviations)
            bound = float(log_moments @ self._sizes - tilt)
            if least < 0 and bound > least:
                break
            tilt = tilt / 2
            least = min(least, bound)
        return least


def impact_search(
    data: Dataset, weights: Weights | None, options: BestRuleOptions, strategy: Strategy
) -> ImpactSearch:
    """Return the search for a dataset with a numeric target, without the rows that lack it."""
    effort = Effort.of(options["time_limit"])
    size = data.size
    if data.labels.missing:
        kept = list(members(data.labels.known))
        data = data.take(kept)
        weights = weights and weights.take(kept)
    deviations = Deviations(data, weights.by_row if weights else None)
    examples = deviations.examples(LOW if options["lowest"] else HIGH)
    extension = read_extension(options["extend"], data)
    language = TableLanguage(data, effort, extension, strategy, examples=examples)
    return ImpactSearch(language, deviations, options["min_coverage"] or 1, size - data.size)


class ImpactSearch(RuleSearch[Body, Rule]):
    """The search for the best rules, with its results told as means.

    The language's examples must come from `deviations`. `left_out` rows had no number.
    """

    def __init__(
        self, language: TableLanguage, deviations: Deviations, min_coverage: int, left_out: int
    ) -> None:
        super().__init__(language, "accuracy", min_coverage=min_coverage)
        self._deviations, self._left_out = deviations, left_out
        self._label = language.labels[0]

    def goals(self, rows: int | None = None, labels: Sequence[str] | None = None) -> list[Goal]:
        return super().goals(rows, [self._label])

    def _result(
        self,
        ranked: Sequence[Scored[Rule]],
        bodies: Sequence[Body],
        findings: Sequence[Finding],
        claim: Claim,
    ) -> RuleResult[Rule]:
        """Return the rules whose mean is on the wanted side. They are the first ones."""
        examples = self.language.examples
        sign = 1 if self._label == HIGH else -1
        wanted, weight = examples.classes[self._label], examples.weight
        scored, segments = [], []
        for one, body, finding in zip(ranked, bodies, findings, strict=True):
            rows = self.language.covered(body)
            if (lead := weight(rows & wanted) - weight(rows & ~wanted)) <= 0:
                break
            segments.append(
                self._deviations.segment(rows, sign * lead, weight(wanted), finding.rivals)
            )
            scored.append(Scored(one.rule, segments[-1].impact))
        if not scored:
            verb = "has" if claim.proved else "was found with"
            raise NoAnswerError(
                f"no rule {verb} a mean {'above' if sign > 0 else 'below'} the overall mean "
                f"({claim.within})",
                f"Loosen {option('min_coverage')}, {option('max_conditions')} or the bias.",
            )
        context = self.language.context([one.rule for one in scored])
        kept = bodies[: len(scored)]
        return ImpactResult(
            tuple(scored), IMPACT, claim, context, tuple(kept), segments=tuple(segments)
        )

    def _limits(self, goals: Sequence[Goal]) -> tuple[str, ...]:
        """The user gave no costs and chose no class, so the claim names neither."""
        not_stated = {*self.language.examples.limits, f"for {self._label}"}
        limits = [limit for limit in super()._limits(goals) if limit not in not_stated]
        if self._left_out:
            limits.append(f"without {counted(self._left_out, 'row')} with no number")
        return tuple(limits)
