"""The default method: grow first lists by covering, then improve the best by local search."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.text import counted
from pyconcept.search.job import Job
from pyconcept.search.parallel import spread
from pyconcept.tables.candidates.checker import TableChecker
from pyconcept.tables.candidates.constraints import constrained, named_conditions
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.lists.beam_covering import Cover
from pyconcept.tables.lists.local_search import Polisher, RulePool
from pyconcept.tables.lists.matrix import BitMatrix
from pyconcept.tables.lists.offer import Offer
from pyconcept.tables.lists.penalties import (
    CodedList,
    CodedRule,
    ListLimits,
    Prices,
    mistakes,
    with_default,
)
from pyconcept.tables.lists.permutation_test import beats_chance, compresses
from pyconcept.tables.lists.sample import MAX_ROWS, Sample
from pyconcept.tables.lists.thresholds import placed
from pyconcept.tables.lists.windowing import exact_list
from pyconcept.tables.rule import Rule

FIRST_NOISE = 0.1  # the share of wrong labels that is assumed until a pass has measured it
_CLEAN = 0.01  # rows are not blurred when a list gets all but this share right
_BLURRED_DISCOUNT = 0.6  # of prices: blurring already keeps out much that fits by chance
_LAST_DISCOUNT = 0.1  # of prices: what paid on the blurred rows need only help on the real ones
_M_BY_CLASS = 22  # the m-estimate's m, in rows, for one class at a time; more gives broader rules
_M_MIXED = 8  # the same, for all classes at once
_ROWS_PER_M = (
    1000  # of the classes that a stage predicts; with more, m grows, and covering is quicker
)
_MIXED_CLASSES = 50  # with more classes, that pass is left out
_STEPS = 6 * 10**9  # words counted in one pass of covering

CoverStage = tuple[int, Sequence[int], float]  # the rows in play, the classes to predict, and m


class Best:
    """One run of the method."""

    def __init__(self, job: Job[Dataset]) -> None:
        self.job = job
        self.notes: list[str] = []
        self.plan: CodedList | None = None
        self._met: list[CodedRule] = []
        self._taken: list[CodedRule] = []

    def draft(self) -> Draft | None:
        """The best so far."""
        if self.plan is None and not self._taken:
            return None
        rules = self.plan.rules if self.plan else self._taken[: self.limits.rules]
        target, classes = self.job.data.target.name, self.sample.classes
        kept = self.limits.covering_enough(rules)
        made = [Rule(self.offer.conditions(body), target, classes[k]) for body, k in kept]
        return Draft(made, list(dict.fromkeys(self.notes)))

    def run(self) -> None:
        self._prepare()
        self._search()
        if not self._make_exact() and not self._is_convincing() and not self._is_telling():
            self._give_up()

    def _is_telling(self) -> bool:
        """Whether some column beats chance by itself. A textbook's table is taken on trust."""
        return self.job.data.size <= TEXTBOOK_ROWS or beats_chance(self.matrix, self.job.effort)

    def _is_convincing(self) -> bool:
        """Whether the list is its own evidence, as where columns tell only together."""
        assert self.plan is not None
        is_perfect = not mistakes(self.matrix, self.plan)
        return is_perfect or compresses(self.plan, self.matrix, self.offer.bits)

    def _give_up(self) -> None:
        self.plan = with_default(self.matrix, ())
        if self.limits.rules and self.limits.conditions:
            self.notes.append("No rule was found that does better than chance.")

    def _make_exact(self) -> bool:
        """Take a short list with no mistake, if there is one. Says whether it did."""
        assert self.plan is not None
        wrong = int(mistakes(self.matrix, self.plan) / self.matrix.unit)
        if exact := exact_list(self.plan, self.whole, self.limits, wrong):
            self.plan, self.notes = exact, []
        return exact is not None

    def _search(self) -> None:
        matrix, job = self.matrix, self.job
        if not matrix.counted:
            self.plan = with_default(matrix, ())
            return
        noise, plans = self._first_plans()
        if not self._met:
            return
        if job.data.size > MAX_ROWS:  # among so many rows, coarse cuts hide which list is best
            plans = [self._without_patches(self._placed(matrix, p, noise), noise) for p in plans]
            plans = list(map(self._polisher(matrix, noise).pruned, plans))
            plans.sort(key=self._polisher(matrix, noise).prices.total)
        self.plan = plan = self._placed(matrix, plans[0], noise)
        noisy = self.sample.can_blur and mistakes(matrix, plan) > _CLEAN * matrix.size
        job.progress("Improving the list")
        if noisy:
            blurred = self._matrix_of(self.sample.blurred())
            polisher = self._polisher(blurred, noise, _BLURRED_DISCOUNT)
            plan = min(map(polisher.pruned, plans), key=polisher.prices.total)
        else:
            polisher = self._polisher(matrix, noise)
        pool = RulePool(polisher.prices, [*(r for p in plans for r in p.rules), *self._met])
        self.plan = plan = polisher.thinned(polisher.polished(plan, pool))
        self.plan = plan = self._without_patches(self._placed(matrix, plan, noise), noise)
        polisher = self._polisher(matrix, noise, _LAST_DISCOUNT if noisy else 1)
        self.plan = polisher.pruned(plan)
        if matrix.default is not None:  # with no rule, ELSE may say either class
            commonest = max((0, 1), key=lambda k: matrix.classes[k].bit_count())
            total = self._polisher(matrix, noise).prices.total
            self.plan = min(CodedList((), commonest), self.plan, key=total)

    def _prepare(self) -> None:
        job, data, effort = self.job, self.job.data, self.job.effort
        sample = Sample.of(data, job.one_sided, job.weights is not None, effort)
        self.offer = offer = Offer(sample, named_conditions(data, job.extension), effort)
        self.whole = sample
        searched = {block.column for block in offer.blocks}
        self.sample = replace(sample, codes={k: sample.codes[k] for k in searched})
        self.matrix = self._matrix_of(self.sample)
        if data.size > MAX_ROWS:
            kind = "an even" if job.weights is None else "a stratified"
            self.notes.append(f"Searched on {kind} sample of {counted(MAX_ROWS, 'row')}.")
        if len(offer.columns) < len(sample.codes):
            self.notes.append(f"Searched the {len(offer.columns)} most telling columns.")
        checker = None
        if constrained(data, job.extension):
            offered = list(map(offer.condition, range(len(offer.tests))))
            checker = TableChecker(offered, data, job.extension, effort)
        most = (data.bias.max_conditions, data.bias.max_rules)
        conditions, rules = (sys.maxsize if limit is None else limit for limit in most)
        self.limits = ListLimits(conditions, rules, job.min_coverage, checker, offer, effort)

    def _matrix_of(self, sample: Sample) -> BitMatrix:
        return BitMatrix(sample, self.offer.tests, self.offer.blocks, self.job.effort)

    def _polisher(self, matrix: BitMatrix, noise: float, discount: float = 1) -> Polisher:
        return Polisher(Prices(matrix, self.offer.bits, noise, discount), self.limits)

    def _placed(self, matrix: BitMatrix, plan: CodedList, noise: float) -> CodedList:
        """As if there were no noise, when that leaves no mistake."""
        place = partial(placed, plan, matrix, self.limits)
        sure = place(1e-9)
        return place(min(max(noise, 0.01), 0.35)) if mistakes(matrix, sure) else sure

    def _without_patches(self, plan: CodedList, noise: float) -> CodedList:
        """A rule that differs from an earlier one only in its thresholds may just mend them."""
        uncut = [test._replace(code=0) if test.kind == "<=" else test for test in self.offer.tests]
        shapes = [(label, {str(uncut[number]) for number in body}) for body, label in plan.rules]
        for k in reversed(range(len(shapes))):
            if shapes[k] in shapes[:k]:
                rest = plan._replace(rules=plan.rules[:k] + plan.rules[k + 1 :])
                rest = self._placed(self.matrix, rest, noise)
                plan = min(plan, rest, key=self._polisher(self.matrix, noise).prices.total)
        return plan

    def _first_plans(self) -> tuple[float, list[CodedList]]:
        """How often a list will be wrong, and a list from each pass, the cheapest first."""
        noise, plans = FIRST_NOISE, []
        for stages in self._passes(self.matrix):
            polisher = self._polisher(self.matrix, noise)
            plans.append(polisher.pruned(self._cover(polisher.prices, stages)))
            self.plan = min(plans, key=polisher.prices.total)
            noise = polisher.prices.total(self.plan) / self.matrix.size
        return noise, sorted(plans, key=self._polisher(self.matrix, noise).prices.total)

    def _passes(self, matrix: BitMatrix) -> Iterator[list[CoverStage]]:
        """Class by class, rarest first; all classes at once; and of two classes, the commoner."""
        classes, sizes = matrix.classes, [rows.bit_count() for rows in self.matrix.classes]
        order = sorted(range(len(classes)), key=sizes.__getitem__)
        order = [k for k in order if classes[k]]

        def by_class(order: list[int]) -> list[CoverStage]:
            rows, stages = matrix.everyone, list[CoverStage]()
            for label in order[:-1]:
                stages.append((rows, [label], _M_BY_CLASS))
                rows ^= classes[label]
            return stages

        if matrix.default is not None:
            yield by_class([0, 1])
            return
        yield by_class(order)
        if 1 < len(order) <= _MIXED_CLASSES:
            yield [(matrix.everyone, order, _M_MIXED)]
        if len(order) == 2:
            yield by_class(order[::-1])

    def _cover(self, prices: Prices, stages: list[CoverStage]) -> CodedList:
        job = self.job
        steps = job.effort.steps(_STEPS // max(1, len(stages)))
        jobs = (
            None if self.limits.checker or len(stages) < 2 else job.options["jobs"]
        )  # a solver can't be sent
        self._taken = []
        work = [
            (Cover(prices, self.limits, labels, m * self._breadth(labels), steps), rows)
            for rows, labels, m in stages
        ]
        if jobs in (None, 1):
            for cover, rows in work:
                for rule in cover.run(rows):
                    self._taken.append(rule)
                    job.progress(f"Growing rules: {len(self._met) + len(cover.met):,} candidates")
                self._keep(cover.met, cover.cut)
        else:
            for rules, met, cut in spread(_covered, work, jobs):
                self._taken += rules
                self._keep(met, cut)
        return with_default(prices.matrix, self._taken)

    def _breadth(self, labels: Sequence[int]) -> float:
        """By how much m grows in a sampled table, where a small m finds many boxes of pure luck."""
        rows = sum(self.matrix.classes[k].bit_count() for k in labels)
        return max(1, min((self.job.data.size / MAX_ROWS) ** 2, rows / _ROWS_PER_M))

    def _keep(self, met: list[CodedRule], cut: bool) -> None:
        self._met += met
        if cut:
            self.notes.append("The search ran out of steps; a time limit lets it go on.")


def _covered(cover: Cover, rows: int) -> tuple[list[CodedRule], list[CodedRule], bool]:
    return list(cover.run(rows)), cover.met, cover.cut
