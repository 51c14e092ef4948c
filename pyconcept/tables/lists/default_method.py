"""The default method for rule lists, `best`: few mistakes and few conditions, with no proof.

It looks for the list with the least mistakes plus penalties (`penalties.py`), in these steps:

1. It takes a sample of the rows (`sample.py`) and some candidate conditions (`offer.py`).
2. A few passes of covering (`beam_covering.py`) give first lists, and measure the noise.
3. Local search improves the best of them (`local_search.py`), on jittered rows if they are noisy.
4. Each threshold is placed among all of its column's values (`threshold_placement.py`).
5. If few mistakes are left, it looks for a short list that makes none (`windowing.py`).
6. Otherwise the list has to beat chance (`permutation_test.py`), or there is no rule.
7. If the user gave a list to start from, that one is revised (`revision.py`), with the list of the
   earlier steps as a rival and a source of rules.

`cost_sensitive.py` builds on this class for mistakes of different costs.

*Jitter* adds slightly moved copies of each row, so that a rule which fits only by chance stops
paying. Lists are *coded* (`coded_list.py`): a condition is a position in the offer, and a class is
a number. A `BitMatrix` holds the sample's rows for each candidate condition.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.text import counted
from pyconcept.errors import InputError
from pyconcept.search.job import Job
from pyconcept.search.parallel import spread
from pyconcept.tables.candidates.checker import TableChecker
from pyconcept.tables.candidates.constraints import constrained
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.lists.beam_covering import BeamCovering
from pyconcept.tables.lists.bit_matrix import BitMatrix
from pyconcept.tables.lists.coded_list import (
    CodedList,
    CodedRule,
    ListLimits,
    mistakes,
    with_default,
)
from pyconcept.tables.lists.local_search import LocalSearch, RulePool
from pyconcept.tables.lists.offer import Offer
from pyconcept.tables.lists.penalties import Penalties
from pyconcept.tables.lists.permutation_test import beats_chance, compresses
from pyconcept.tables.lists.revision import Reviser
from pyconcept.tables.lists.sample import Sample
from pyconcept.tables.lists.threshold_placement import believed_noise, placed
from pyconcept.tables.lists.windowing import exact_list
from pyconcept.tables.rule import Rule
from pyconcept.tables.rule_list import RuleList

# Noise, as a share of the labels that are wrong.
FIRST_NOISE = 0.1  # assumed until a pass has measured it; raising it shortens the first list
_CLEAN = 0.01  # up to which rows are not jittered; raising it keeps finer rules on more tables
_NO_NOISE = 1e-9
# Factors of the penalties. Raising either gives shorter lists.
_JITTERED_DISCOUNT = 0.6  # jitter already keeps out much that fits by chance
_LAST_DISCOUNT = 0.1  # what paid on the jittered rows need only help on the real ones
# The m-estimate's m in covering, in rows. Raising it gives broader rules.
_M_ONE_CLASS = 22
_M_ALL_CLASSES = 8
_ROWS_PER_M = 1000  # on a sampled table, m grows by itself for each so many rows to be covered

_MAX_MIXED_CLASSES = 50  # with more, the pass for all classes at once is too slow, and is left out
_STEPS = 60_000_000  # of one pass of covering; raising it lets lists on large tables grow longer


class CoveringStage(NamedTuple):
    """One run of covering, within a pass."""

    rows: int  # the set of rows in play
    labels: Sequence[int]  # the classes that its rules may predict
    m: float


class _StageResult(NamedTuple):
    rules: list[CodedRule]
    met: list[CodedRule]
    is_out_of_steps: bool


class DefaultMethod:
    """One run. `coded` is the best list so far, so that a run which is stopped has a `draft`."""

    def __init__(self, job: Job[Dataset]) -> None:
        self.job = job
        self.notes: list[str] = []
        self.coded: CodedList | None = None
        self._met: list[CodedRule] = []  # every rule that covering has met
        self._covering: list[CodedRule] = []  # the rules of the pass that is under way
        self._has_given_up = False  # since nothing beats chance

    def draft(self) -> Draft | None:
        """Return the best rules so far."""
        if self.coded is None and not self._covering:
            return None
        rules = self.coded.rules if self.coded else self._covering[: self.limits.rules]
        return self._draft_of(rules)

    def _draft_of(self, rules: Sequence[CodedRule]) -> Draft:
        target, classes = self.job.data.target.name, self.sample.classes
        kept = self.limits.covering_enough(rules)
        made = [Rule(self.offer.conditions(body), target, classes[k]) for body, k in kept]
        return Draft(made, list(dict.fromkeys(self.notes)))

    def run(self) -> None:
        """Carry out all the steps."""
        self._prepare()
        self._search()
        if not (self._make_exact() or self._is_convincing() or self._has_informative_column()):
            self._give_up()
        if self.start:
            self._revise(self.start, self.matrix)

    # Step 1

    def _prepare(self) -> None:
        """Take the sample, list the candidate conditions, and gather the limits."""
        job = self.job
        data = self.job.data
        effort = self.job.effort
        self.all_columns = sample = Sample.of(data, job.one_sided, job.weights is not None, effort)
        self.offer = offer = Offer(sample, job.extension, effort)
        self.start = None if job.start is None else self._coded(job.start, sample.classes)
        searched = {test.column for test in offer.tests}
        self.sample = replace(sample, codes={k: sample.codes[k] for k in searched})
        self.matrix = self._matrix_of(self.sample)
        if sample.table_over_limit > 1:
            kind = "an even" if job.weights is None else "a stratified"
            self.notes.append(f"Searched on {kind} sample of {counted(len(sample), 'row')}.")
        if len(offer.columns) < len(sample.codes):
            self.notes.append(f"Searched the {len(offer.columns)} most informative columns.")
        checker = None
        if constrained(data, job.extension):
            candidates = list(map(offer.condition, range(len(offer.tests))))
            checker = TableChecker(candidates, data, job.extension, effort)
        stated = (data.bias.max_conditions, data.bias.max_rules)
        conditions, rules = (sys.maxsize if limit is None else limit for limit in stated)
        self.limits = ListLimits(conditions, rules, job.min_coverage, checker, offer, effort)
        starting_rules = self.start.rules if self.start else ()
        for number, (body, _) in enumerate(starting_rules, 1):
            if not self.limits.allow(body):
                cause = f"in the starting list, rule {number} breaks the bias or the extension"
                raise InputError(cause, "Edit the list, or loosen the limit.")

    def _coded(self, written: RuleList, classes: list[str]) -> CodedList:
        """Return a written list, after adding its conditions to the offer."""
        add = cache(self.offer.add_written)
        rules = ((tuple(sorted(map(add, r.conditions))), classes.index(r.label)) for r in written)
        assert written.default is not None
        return CodedList(tuple(rules), classes.index(written.default))

    def _matrix_of(self, sample: Sample) -> BitMatrix:
        return BitMatrix(sample, self.offer.tests, self.offer.blocks, self.job.effort)

    def _local_search(self, matrix: BitMatrix, noise: float, discount: float = 1) -> LocalSearch:
        """Return a new search, whose penalties include the candidates that were added by now."""
        return LocalSearch(Penalties(matrix, self.offer.bits, noise, discount), self.limits)

    # Steps 2 to 4

    def _search(self) -> None:
        """Find first lists by covering, improve the best, and leave the result in `coded`."""
        matrix = self.matrix
        if not matrix.counted:
            self.coded = with_default(matrix, ())
            return
        noise, lists = self._first_lists()
        if not self._met:
            return
        if self.sample.table_over_limit > 1:
            # Among so many rows, the mistakes of coarse thresholds hide which list is best.
            lists = [self._placed(matrix, coded, noise) for coded in lists]
            search = self._local_search(matrix, noise)
            lists = sorted(map(search.pruned, lists), key=search.objective)
        self.coded = coded = self._placed(matrix, lists[0], noise)
        jitters = self.sample.can_jitter and mistakes(matrix, coded) > _CLEAN * matrix.size
        self.job.progress("Improving the list")
        if jitters:
            jittered = self._matrix_of(self.sample.jittered())
            search = self._local_search(jittered, noise, _JITTERED_DISCOUNT)
            coded = min(map(search.pruned, lists), key=search.objective)
        else:
            search = self._local_search(matrix, noise)
        listed = (rule for first_list in lists for rule in first_list.rules)
        pool = RulePool(search.penalties, [*listed, *self._met])
        self.coded = coded = search.thinned(search.improved(coded, pool))
        self.coded = coded = self._placed(matrix, coded, noise)
        discount = _LAST_DISCOUNT if jitters else 1
        self.coded = self._local_search(matrix, noise, discount).pruned(coded)
        if matrix.default is not None:  # ELSE was fixed, but with no rule it may say either class
            commonest = max((0, 1), key=lambda k: matrix.classes[k].bit_count())
            objective = self._local_search(matrix, noise).objective
            self.coded = min(CodedList((), commonest), self.coded, key=objective)

    def _first_lists(self) -> tuple[float, list[CodedList]]:
        """Return an estimate of the noise, and the pruned list of each pass, best first.

        The estimate is the best objective so far as a share of the rows. The penalties in that make
        up for the mistakes that overfitting hides.
        """
        noise, lists = FIRST_NOISE, []
        for stages in self._passes(self.matrix):
            search = self._local_search(self.matrix, noise)
            lists.append(search.pruned(self._covered(search.penalties, stages)))
            self.coded = min(lists, key=search.objective)
            noise = search.objective(self.coded) / self.matrix.size
        return noise, sorted(lists, key=self._local_search(self.matrix, noise).objective)

    def _passes(self, matrix: BitMatrix) -> Iterator[list[CoveringStage]]:
        """Yield the ways to cover a matrix.

        The first goes class by class, from the rarest, and leaves the commonest to ELSE. The second
        takes all classes at once. Of two classes, a third describes the commoner one.
        """
        sizes = [rows.bit_count() for rows in self.matrix.classes]  # as observed
        order = [k for k in sorted(range(len(sizes)), key=sizes.__getitem__) if matrix.classes[k]]

        def class_by_class(order: list[int]) -> list[CoveringStage]:
            rows, stages = matrix.everyone, []
            for label in order[:-1]:
                stages.append(CoveringStage(rows, [label], _M_ONE_CLASS))
                rows ^= matrix.classes[label]
            return stages

        if matrix.default is not None:
            yield class_by_class([0, 1])
            return
        yield class_by_class(order)
        if 1 < len(order) <= _MAX_MIXED_CLASSES:
            yield [CoveringStage(matrix.everyone, order, _M_ALL_CLASSES)]
        if len(order) == 2:
            yield class_by_class(order[::-1])

    def _covered(self, penalties: Penalties, stages: list[CoveringStage]) -> CodedList:
        """Run one pass. Its stages do not depend on each other, so workers can share them."""
        job = self.job
        steps = _STEPS // max(1, len(stages))
        work = [
            (BeamCovering(penalties, self.limits, labels, m * self._breadth(labels), steps), rows)
            for rows, labels, m in stages
        ]
        self._covering = []
        # A checker holds a solver, which can't be sent to another process.
        if job.options["jobs"] in (None, 1) or self.limits.checker or len(stages) < 2:
            for covering, rows in work:
                for rule in covering.run(rows):
                    self._covering.append(rule)
                    job.progress(
                        f"Growing rules: {len(self._met) + len(covering.met):,} candidates"
                    )
                self._keep(covering.met, covering.is_out_of_steps)
        else:
            for result in spread(_run_stage, work, job.options["jobs"]):
                self._covering += result.rules
                self._keep(result.met, result.is_out_of_steps)
        return with_default(penalties.matrix, self._covering)

    def _breadth(self, labels: Sequence[int]) -> float:
        """Return a factor for m. In a sampled table, a small m finds many rules by pure luck."""
        rows = sum(self.matrix.classes[k].bit_count() for k in labels)
        return max(1, min(self.sample.table_over_limit**2, rows / _ROWS_PER_M))

    def _keep(self, met: list[CodedRule], is_out_of_steps: bool) -> None:
        self._met += met
        if is_out_of_steps:
            self.notes.append("The search ran out of steps; a time limit lets it go on.")

    def _placed(self, matrix: BitMatrix, coded: CodedList, noise: float) -> CodedList:
        """Place the thresholds as if there were no noise, unless that leaves a mistake."""
        exact = placed(coded, matrix, self.limits, _NO_NOISE)
        if not mistakes(matrix, exact):
            return exact
        return placed(coded, matrix, self.limits, believed_noise(noise))

    # Steps 5 and 6

    def _make_exact(self) -> bool:
        """Switch to a short list with no mistake, if there is one, and return whether there is."""
        assert self.coded is not None
        wrong = int(mistakes(self.matrix, self.coded) / self.matrix.unit)
        if exact := exact_list(self.coded, self.all_columns, self.limits, wrong):
            self.coded, self.notes = exact, []  # it was checked on every row and column
        return exact is not None

    def _is_convincing(self) -> bool:
        """Return whether the list is its own evidence, by making no mistake or by compressing."""
        assert self.coded is not None
        is_perfect = not mistakes(self.matrix, self.coded)
        return is_perfect or compresses(self.coded, self.matrix, self.offer.bits)

    def _has_informative_column(self) -> bool:
        """Return whether some column beats chance. A textbook's few rows are taken on trust."""
        return self.job.data.size <= TEXTBOOK_ROWS or beats_chance(self.matrix, self.job.effort)

    def _give_up(self) -> None:
        """Fall back on a list with no rule, since nothing beats chance."""
        self.coded = with_default(self.matrix, ())
        self._has_given_up = True
        if self.limits.rules and self.limits.conditions:
            new = "new " if self.start else ""
            self.notes.append(f"No {new}rule was found that does better than chance.")

    # Step 7

    def _revise(self, start: CodedList, matrix: BitMatrix) -> None:
        """Replace the list by a revision of the user's starting list."""
        assert self.coded is not None
        self.job.progress("Revising the starting list")
        reviser = Reviser(start, self.coded, matrix, self.limits)
        may_add = matrix.counted and not self._has_given_up
        self.coded = reviser.revised(self._met if may_add else None)


def _run_stage(covering: BeamCovering, rows: int) -> _StageResult:
    return _StageResult(list(covering.run(rows)), covering.met, covering.is_out_of_steps)
