"""The method `smallest`: the fewest rules, then the fewest conditions, that fit the positive class.

The rules must cover every positive row and no other. `smallest.lp` defines the answer, but clingo
is slow on a whole table, so this module uses constraint generation. It shows clingo only a few
rows, adds some of the rows that the answer gets wrong, and asks again. If so many rules can't fit
the rows shown, they can't fit the table. And the smallest answer for the rows shown is the smallest
for the table as soon as it makes no mistake on the others.

`pure_rules.py` supplies a first answer, and a lower bound on the number of rules. If a researcher
has edited the programs, none of this applies, and clingo is shown every row.

A *body* is a rule's conditions, as their numbers in the table's `Catalog`. A rule is *pure* if it
covers only positive rows. Work is estimated in *cells*: the rows shown, times the columns, times
the rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import ceil

from pyconcept.core.claim import ANY_LENGTH, Claim
from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.core.row_sets import members
from pyconcept.core.text import counted, show
from pyconcept.core.thresholds import shortest
from pyconcept.errors import NoAnswerError, option
from pyconcept.search.job import Job
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import CONSTRAINT_GENERATION
from pyconcept.solver.strategy import SHIPPED
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.exact.pure_rules import PureRules

# Raising either budget proves larger sets. They are in steps, over all the calls of clingo.
_STEPS = 600_000_000
_STEPS_UNDER_EDITS = 50_000_000  # every call then has all the rows
_STEPS_PER_CELL = 100  # to ground and solve one cell of the table for one rule, as measured
_PAIRS_PER_CELL = 8  # testing this many pairs of a row and a condition costs as much as a cell
_MAX_CELLS = 1_000_000  # in one call, since grounding can't be interrupted
_CONFLICTS = 60_000  # in one call; raising it lets harder calls finish
_NEW_ROWS = 3  # wrong rows added for each rule; raising it makes fewer but larger calls


@dataclass
class _ShownRows:
    """The rows that clingo sees, by their numbers."""

    positives: list[int]
    negatives: list[int] = field(default_factory=list)
    # Positives of which no two can share a rule. Giving each its own rule breaks symmetry.
    anchors: list[int] = field(default_factory=list)


class SmallestSet:
    """One run of the method."""

    def __init__(self, job: Job[Dataset]) -> None:
        self._job, self._max_rules = job, job.data.bias.max_rules
        self._label = job.data.find_class()
        self._positives = job.data.rows_of(self._label)
        self._negatives = job.data.everyone ^ self._positives
        self._has_shortcuts = job.strategy.allows(CONSTRAINT_GENERATION)
        strategy = SHIPPED if self._has_shortcuts else job.strategy
        self._language = TableLanguage(
            job.data, job.effort, job.extension, strategy, name_cut=shortest
        )
        self._best: list[Body] | None = None  # the smallest set found that fits
        self._rules_needed = 0  # it is proved that no fewer will do
        self._is_proved = False

    def run(self) -> None:
        """Search for the set. `draft` gives the smallest so far, even if this is stopped."""
        if self._has_shortcuts:
            self._generate_constraints()
        else:
            every_row = _ShownRows(list(members(self._positives)), list(members(self._negatives)))
            every_condition = range(len(self._language.catalog))
            effort = self._job.effort.allowing(_STEPS_UNDER_EDITS)
            self._best = self._smallest_for(every_row, every_condition, effort)
        self._is_proved = True

    def draft(self) -> Draft | None:
        """Return the smallest set so far, with its broadest rule first."""
        if self._best is None:
            return None
        language = self._language
        bodies = sorted(self._best, key=lambda body: -language.covered(body).bit_count())
        rules = [language.rule(body, self._label, 0, 0) for body in bodies]
        claim = self._claim(len(bodies))
        notes = [str(claim)]
        if len(self._job.data.classes) > 2:
            notes.append("The other classes are not told apart, so ELSE makes mistakes.")
        return Draft(rules, notes, claim, covers=list(map(language.covered, bodies)))

    def _claim(self, rule_count: int) -> Claim:
        """Return what was proved: the whole answer, its number of rules, or only a lower bound."""
        limits = [*self._language.limits(), *self._job.limits]
        subject = show(self._label)
        if limits != [ANY_LENGTH]:
            subject += f" (among rules {'; '.join(limits)})"
        # If rare values were left out of the catalog, nothing that clingo proved holds for them.
        has_every_value = not self._language.catalog.set_aside
        otherwise = f"The smallest found for {subject}, not proved"
        if has_every_value and self._rules_needed == rule_count:
            otherwise = (
                f"No fewer rules fit {subject}, but that they are the shortest is not proved"
            )
        elif has_every_value:
            otherwise += f"; it needs {self._rules_needed} or more rules"
        what = f"smallest for {subject}: no fewer rules fit, nor as many that are shorter"
        advice = f"A longer {option('time_limit')} may help."
        return Claim(what, (), self._is_proved and has_every_value, otherwise, advice)

    # Constraint generation

    def _generate_constraints(self) -> None:
        """Solve for the rows shown, and show more of them, until `_best` is proved smallest.

        A greedy set gives the first `_best`, and clingo is at first shown only the anchors. Each
        round adds a few of the negatives that its answer covers, and of the positives that it
        misses.
        """
        job, language = self._job, self._language
        pure = PureRules(job, language)
        pure.refuse_contradictions()
        first_set = pure.covering_set()
        if self._max_rules is None or len(first_set) <= self._max_rules:
            self._best = first_set
        anchors = pure.incompatible_rows(first_set)
        self._rules_needed = len(anchors)
        # The program can count the rows that a rule covers only if it sees every positive.
        to_count = members(self._positives) if job.min_coverage > 1 else ()
        shown = _ShownRows(list(dict.fromkeys([*anchors, *to_count])), anchors=anchors)
        effort = job.effort.allowing(_STEPS)
        while True:
            bodies = self._smallest_for(shown, pure.conditions_for(shown.positives), effort)
            wrongly_covered = [language.covered(body) & self._negatives for body in bodies]
            bodies = list(map(pure.loosened, bodies))
            missed = self._positives
            for body in bodies:
                missed &= ~language.covered(body)
            if not missed and not any(wrongly_covered):
                self._best = bodies
            # The answer for the rows shown is a lower bound, so a set of its size is the smallest.
            if self._best is not None and self._size(self._best) == self._size(bodies):
                self._confirm(self._best)
                return
            shown.negatives += dict.fromkeys(r for rows in wrongly_covered for r in _a_few(rows))
            shown.positives += _a_few(missed)

    def _size(self, bodies: Sequence[Body]) -> tuple[int, int]:
        """Return the number of rules and of conditions, which are minimised in that order."""
        return len(bodies), sum(map(self._language.size, bodies))

    # Questions to `smallest.lp`

    def _smallest_for(
        self, shown: _ShownRows, numbers: Sequence[int], effort: Effort
    ) -> list[Body]:
        """Return the smallest set that fits the rows shown, with the conditions of some `numbers`.

        It tries one more rule at a time, from the number that is known to be needed.
        """
        job = self._job
        rows = shown.positives + shown.negatives
        anchors = list(map(shown.positives.index, shown.anchors))  # as clingo numbers them
        max_rules = self._positives.bit_count() if self._max_rules is None else self._max_rules
        while (rule_count := self._rules_needed) <= max_rules:
            job.progress(f"Trying {counted(rule_count, 'rule')} on {len(rows)} rows")
            cells = rule_count * (len(rows) * len(job.data.columns) + len(numbers))
            effort.spend((cells + len(numbers) * len(rows) // _PAIRS_PER_CELL) * _STEPS_PER_CELL)
            if cells > _MAX_CELLS:
                raise out_of_steps()
            encoding = self._language.encoded(numbers, rows)
            question = self._question(encoding, rule_count, anchors)
            answer, is_proved = question.optimum(job.effort, job.effort.steps(_CONFLICTS))
            if not is_proved:
                raise out_of_steps()
            if answer is not None:
                by_rule = ([atom for atom in answer if atom[1] == k] for k in range(rule_count))
                return list(map(encoding.body, by_rule))
            self._rules_needed += 1
        rules = "rules" if self._max_rules is None else counted(self._max_rules, "rule")
        cause = ", ".join([f"no set of {rules} fits {show(self._label)} exactly", *job.limits])
        raise NoAnswerError(cause, f"Loosen the limits, or use {option('method', 'best')}.")

    def _question(self, encoding: TableEncoding, rules: int, anchors: Sequence[int]) -> Question:
        """Return the question for a set of exactly `rules` rules that fits the encoded examples.

        Rule k must cover the example `anchors[k]`.
        """
        positives = encoding.tally(self._positives)
        question = encoding.question.for_each_rule("smallest", options=["--opt-strategy=usc"])
        question = question.given("rule", range(rules)).given("anchor", enumerate(anchors))
        question = question.given("positive", positives)
        if self._job.min_coverage > 1:
            question = question.given("min_coverage", [self._job.min_coverage])
            question = question.given("rows", positives.items())
        return question.given("negative", encoding.tally(self._negatives))

    def _confirm(self, bodies: Sequence[Body]) -> None:
        """Raise `Rejected` unless the programs accept a set on all of the rows."""
        encoding = self._language.encoding(bodies)
        covered = self._language.covered
        # With an anchor for each rule, the program does not ask for the rules in any one order.
        anchors = [min(encoding.tally(covered(body))) for body in bodies]
        stated = [
            ((name, rule, *arguments), truth)
            for rule, body in enumerate(bodies)
            for (name, *arguments), truth in encoding.stating(body)
        ]
        question = self._question(encoding, len(bodies), anchors)
        if question.ground(self._job.effort).first(stated) is None:
            raise question.rejection("the rule set")


def _a_few(rows: int) -> Iterator[int]:
    """Yield up to `_NEW_ROWS` of some rows, spread evenly over them."""
    return islice(members(rows), 0, None, max(1, ceil(rows.bit_count() / _NEW_ROWS)))
