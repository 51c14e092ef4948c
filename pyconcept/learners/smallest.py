"""The fewest rules, then the fewest conditions, that cover the positive class and nothing else.

Clingo sees only some of the rows. What is too few rules for those is too few for all, and the
smallest answer for those is the smallest for all as soon as it makes no mistake on the others.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from pyconcept.effort import out_of_steps
from pyconcept.errors import NoAnswerError
from pyconcept.languages.table.choice import coverage_facts
from pyconcept.learners.job import Draft, Job
from pyconcept.learners.lists.guide import Guide
from pyconcept.learners.pure_rules import Exact
from pyconcept.learners.rounding import rounded
from pyconcept.model.bits import bitset, members
from pyconcept.model.rule import Rule
from pyconcept.model.text import counted, show
from pyconcept.search.ranking import Body
from pyconcept.solving.facts import facts
from pyconcept.solving.question import Question

_CONFLICTS = 60_000  # for one call of clingo
_CELLS = 6_000_000  # rules times cells, over all calls
_CELLS_AT_ONCE = 1_000_000
_NEW_ROWS = 3  # mistakes that are shown to clingo: of each rule, and of those left uncovered


class Smallest:
    def __init__(self, job: Job) -> None:
        self.job, self.exact = job, Exact(job)
        self.catalog, self.limit = self.exact.catalog, job.data.bias.max_rules
        self.rules: list[Rule] | None = None  # the smallest found
        self.needed = 0  # proved: no fewer rules will do
        self.proved = False
        self._guide: Guide | None = None

    def draft(self) -> Draft | None:
        if self.rules is None:
            return None
        label = show(self.exact.label)
        bias = self.job.data.bias
        if self.catalog.constrained or bias.forbidden or bias.max_conditions is not None:
            label += " under the constraints"
        proved = self.proved and not self.catalog.set_aside
        if proved:
            note = f"Proved smallest for {label}: no fewer rules fit, nor as many that are shorter."
        elif self.needed == len(self.rules) and not self.catalog.set_aside:
            note = f"No fewer rules fit {label}, but that they are the shortest is not proved."
        else:
            least = "" if self.catalog.set_aside else f"; it needs {self.needed} or more rules"
            note = f"The smallest found for {label}, not proved{least}."
        covered = self.job.data.covered
        rules = sorted(self.rules, key=lambda rule: -covered(rule.conditions).bit_count())
        notes = [note if proved else f"{note} A longer --time-limit may help."]
        if len(self.job.data.classes) > 2:
            notes.append("The other classes are not told apart, so ELSE makes mistakes.")
        return Draft(rounded(rules, self.job), notes, proved)

    def run(self) -> None:
        exact = self.exact
        exact.check_rows()
        found = exact.greedy()
        if self.limit is None or len(found) <= self.limit:
            self.rules = found
        anchors = exact.apart(found)
        self.needed = len(anchors)
        self._prove(anchors)

    def _prove(self, anchors: list[int]) -> None:
        exact, effort = self.exact, self.job.effort
        seeds, foils = list(anchors), list[int]()
        steps = effort.steps(_CELLS)
        while True:
            if self.limit is not None and self.needed > self.limit:
                cause = f"no set of {counted(self.limit, 'rule')} fits {show(exact.label)} exactly"
                raise NoAnswerError(cause, "Raise the limit on rules, or use --method best.")
            self.job.progress(f"Trying {counted(self.needed, 'rule')} on {len(seeds + foils)} rows")
            numbers = exact.numbers(seeds)
            cells = self.needed * (len(seeds + foils) * len(self.job.data.columns) + len(numbers))
            steps = (
                None if steps is None else steps - cells - len(numbers) * len(seeds + foils) // 8
            )
            if cells > _CELLS_AT_ONCE or (steps is not None and steps < 0):
                raise out_of_steps()
            bodies = self._solve(numbers, seeds, foils, len(anchors))
            if bodies is None:
                self.needed += 1
                continue
            if self._refused(bodies, numbers):
                continue
            wrong = [self.catalog.covered(body, exact.negatives) for body in bodies]
            foils += dict.fromkeys(row for rows in wrong for row in _some(rows))
            bodies = list(map(exact.loosened, bodies))
            missed = exact.positives
            for body in bodies:
                missed ^= self.catalog.covered(body, missed)
            seeds += _some(missed)
            if not missed and not any(wrong):
                self.rules = list(map(exact.rule, bodies))
            size = sum(len(self.catalog.slots(body)) for body in bodies)
            if self.rules is not None and _size(self.rules) == (self.needed, size):
                self.proved = True
                return

    def _solve(
        self, numbers: Sequence[int], seeds: list[int], foils: list[int], anchored: int
    ) -> list[Body] | None:
        """The shortest rules that fit the rows given, or None when none do."""
        catalog, effort, rows = self.catalog, self.job.effort, seeds + foils
        menu, shown, places = catalog.menu(numbers), bitset(rows), dict.fromkeys(rows, 0)
        for k, number in enumerate(numbers):
            effort.check()
            for row in members(catalog.rows(number) & shown):
                places[row] |= 1 << k
        refusals = list(enumerate(self._guide.refusals)) if self._guide else []
        text = (
            menu.facts(self.job.data.bias.max_conditions)
            + coverage_facts(menu.cells(places.values()))
            + facts("rule", range(self.needed))
            + facts("positive", range(len(seeds)))
            + facts("anchor", ((k, k) for k in range(anchored)))
            + facts("refusal", range(len(refusals)))
            + facts("having", ((n, k) for n, one in refusals for k in sorted(one.having)))
            + facts("lacking", ((n, k) for n, one in refusals for k in sorted(one.needs)))
        )
        solver = Question(["smallest"], text, ["--opt-strategy=usc"]).ground(effort)
        answer, proved = solver.optimum(conflicts=effort.steps(_CONFLICTS))
        if not proved:
            raise out_of_steps()
        if answer is None:
            return None
        chosen = [[numbers[k] for _, own, k in answer if own == r] for r in range(self.needed)]
        return [tuple(sorted(body)) for body in chosen]

    def _refused(self, bodies: Sequence[Body], numbers: Sequence[int]) -> bool:
        """Whether a constraint refuses one of the rules. The guide then remembers why."""
        if all(map(self.catalog.allows, bodies)):
            return False
        self._guide = self._guide or Guide(self.catalog.menu(numbers), self.job)
        for body in bodies:
            self._guide.refusal([numbers.index(number) for number in body])
        return True


def _size(rules: Sequence[Rule]) -> tuple[int, int]:
    return len(rules), sum(rule.size for rule in rules)


def _some(rows: int) -> Iterator[int]:
    """A few of the rows, far apart."""
    return islice(members(rows), 0, None, max(1, -(-rows.bit_count() // _NEW_ROWS)))
