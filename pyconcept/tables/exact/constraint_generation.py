"""The fewest rules, then the fewest conditions, that cover the positive class and nothing else.

This is constraint generation. Clingo sees only some of the rows. What is too few rules for those
is too few for all, and the smallest answer for those is the smallest for all as soon as it makes
no mistake on the others.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from pyconcept.core.claim import ANY_LENGTH, Claim
from pyconcept.core.effort import out_of_steps
from pyconcept.core.row_sets import members
from pyconcept.core.text import counted, show
from pyconcept.errors import NoAnswerError
from pyconcept.search.job import Job
from pyconcept.solver.question import Question
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.exact.pure_rules import PureRules

_CONFLICTS = 60_000  # for one call of clingo
_CELLS = 6_000_000  # rules times cells, over all calls
_PLAIN_CELLS = 500_000  # the same under edited programs, where every call has all the rows
_CELLS_AT_ONCE = 1_000_000
_NEW_ROWS = 3  # mistakes that are shown to clingo: of each rule, and of those left uncovered


class SmallestSet:
    """The method `smallest`."""

    def __init__(self, job: Job[Dataset]) -> None:
        self.job, self.pure = job, PureRules(job)
        self.language, self.limit = self.pure.language, job.data.bias.max_rules
        self.bodies: list[Body] | None = None  # the smallest found
        self.needed = 0  # proved: no fewer rules will do
        self.proved = False

    def draft(self) -> Draft | None:
        if self.bodies is None:
            return None
        language, label = self.language, self.pure.label
        bodies = sorted(self.bodies, key=lambda body: -language.covered(body).bit_count())
        rules = [language.rule(body, label, 0, 0) for body in bodies]
        claim = self._claim(len(bodies))
        notes = [str(claim)]
        if len(self.job.data.classes) > 2:
            notes.append("The other classes are not told apart, so ELSE makes mistakes.")
        return Draft(rules, notes, claim, covers=list(map(language.covered, bodies)))

    def _claim(self, rules: int) -> Claim:
        limits = [*self.language.limits(), *self.job.limits]
        label, is_whole = show(self.pure.label), not self.language.catalog.set_aside
        if limits != [ANY_LENGTH]:
            label += f" (among rules {'; '.join(limits)})"
        otherwise = f"The smallest found for {label}, not proved"
        if is_whole and self.needed == rules:
            otherwise = f"No fewer rules fit {label}, but that they are the shortest is not proved"
        elif is_whole:
            otherwise += f"; it needs {self.needed} or more rules"
        what = f"smallest for {label}: no fewer rules fit, nor as many that are shorter"
        advice = "A longer --time-limit may help."
        return Claim(what, (), self.proved and is_whole, otherwise, advice)

    def run(self) -> None:
        pure = self.pure
        if not self.job.strategy.is_shipped:
            self._prove(
                [], list(members(pure.positives)), list(members(pure.negatives)), _PLAIN_CELLS
            )
            self.proved = True
            return
        pure.check_rows()
        found = pure.greedy()
        if self.limit is None or len(found) <= self.limit:
            self.bodies = found
        anchors = pure.apart(found)
        self.needed = len(anchors)
        # Coverage can be counted only with every positive in sight.
        counted_rows = members(pure.positives) if self.job.min_coverage > 1 else ()
        self._prove(anchors, list(dict.fromkeys([*anchors, *counted_rows])), [], _CELLS)
        self._confirm(self.bodies or [])

    def _prove(self, anchors: list[int], seeds: list[int], foils: list[int], steps: int) -> None:
        """`seeds` and `foils` are the positive and the negative rows that clingo sees."""
        pure, language, effort = self.pure, self.language, self.job.effort.allowing(steps)
        while True:
            if self.needed > (pure.positives.bit_count() if self.limit is None else self.limit):
                size = "rules" if self.limit is None else counted(self.limit, "rule")
                cause = [
                    f"no set of {size} fits {show(pure.label)} exactly",
                    *self.job.limits,
                ]
                raise NoAnswerError(", ".join(cause), "Loosen the limits, or use --method best.")
            rows, numbers = seeds + foils, pure.numbers(seeds)
            self.job.progress(f"Trying {counted(self.needed, 'rule')} on {len(rows)} rows")
            cells = self.needed * (len(rows) * len(self.job.data.columns) + len(numbers))
            effort.spend(cells + len(numbers) * len(rows) // 8)
            if cells > _CELLS_AT_ONCE:
                raise out_of_steps()
            if (bodies := self._solve(language.encoded(numbers, rows), seeds, anchors)) is None:
                self.needed += 1
                continue
            wrong = [language.covered(body) & pure.negatives for body in bodies]
            foils += dict.fromkeys(row for some in wrong for row in _some(some))
            bodies, missed = list(map(pure.loosened, bodies)), pure.positives
            for body in bodies:
                missed &= ~language.covered(body)
            seeds += _some(missed)
            if not (missed or any(wrong)) or not self.job.strategy.is_shipped:
                self.bodies = bodies
            if self.bodies is not None and self._size(self.bodies) == self._size(bodies):
                return

    def _size(self, bodies: Sequence[Body]) -> tuple[int, int]:
        return len(bodies), sum(map(self.language.size, bodies))

    def _question(self, encoding: TableEncoding, rules: int, anchors: Sequence[int]) -> Question:
        question = encoding.question.for_each_rule("smallest", options=["--opt-strategy=usc"])
        question = question.given("rule", range(rules)).given("anchor", enumerate(anchors))
        question = question.given("positive", positives := encoding.tally(self.pure.positives))
        if self.job.min_coverage > 1:
            question = question.given("min_coverage", [self.job.min_coverage])
            question = question.given("rows", positives.items())
        return question.given("negative", encoding.tally(self.pure.negatives))

    def _solve(
        self, encoding: TableEncoding, seeds: list[int], anchors: list[int]
    ) -> list[Body] | None:
        """The shortest rules that fit the rows shown, or None when none do."""
        effort = self.job.effort
        question = self._question(encoding, self.needed, list(map(seeds.index, anchors)))
        answer, proved = question.optimum(effort, effort.steps(_CONFLICTS))
        if not proved:
            raise out_of_steps()
        if answer is None:
            return None
        return [encoding.body([a for a in answer if a[1] == k]) for k in range(self.needed)]

    def _confirm(self, bodies: Sequence[Body]) -> None:
        """Put the set to the programs, with all of the rows."""
        encoding, covered = self.language.encoding(bodies), self.language.covered
        anchors = [min(encoding.tally(covered(body))) for body in bodies]
        stated = [
            ((name, k, *rest), truth)
            for k, body in enumerate(bodies)
            for (name, *rest), truth in encoding.stating(body)
        ]
        question = self._question(encoding, len(bodies), anchors)
        if question.ground(self.job.effort).first(stated) is None:
            raise question.rejection("the rule set")
        self.proved = True


def _some(rows: int) -> Iterator[int]:
    """A few of the rows, far apart."""
    return islice(members(rows), 0, None, max(1, -(-rows.bit_count() // _NEW_ROWS)))
