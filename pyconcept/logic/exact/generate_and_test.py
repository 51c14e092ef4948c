"""The best program under ASP programs that a researcher has edited, by generate and test.

The usual search prunes by what a program costs, so it proves nothing once `program.lp` may mean
something else. This search assumes nothing about costs. It lists every rule of 1, 2, 3, …
conditions, and after each length the edited `program.lp` selects among all the rules so far.

Three things make that practical:

- Unless the definition of a clause is edited too, the rules come from the enumerator, without
  pruning. Otherwise `clause.lp` proposes them, which is far slower.
- The rules of the usual search are candidates from the start, so a good program comes early.
- After each length, `longer_rules.lp` adds stand-ins for the longer rules, which may derive
  whatever would suit the program best. If even those do not help, the answer is proved.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, tightest
from pyconcept.core.row_sets import members
from pyconcept.core.text import counted
from pyconcept.errors import Interrupted, LimitError, option
from pyconcept.logic import tuning
from pyconcept.logic.answer import (
    INTERRUPTED,
    only_without_recursion,
    program_limits,
    program_search,
)
from pyconcept.logic.clause import Clause
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.exact.explain import NothingFits
from pyconcept.logic.exact.set_cover import (
    FIRST_CONFLICTS,
    ExampleGroup,
    conflict_steps,
    program_question,
)
from pyconcept.logic.forms import readable
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.program import Program, learned_program
from pyconcept.logic.task import Task
from pyconcept.search.job import Job
from pyconcept.solver.question import Question
from pyconcept.solver.rule_counter import RuleCounter
from pyconcept.solver.shortcuts import CLAUSE_ENUMERATION, LONGER_RULES
from pyconcept.solver.solver import MAX_FACTS, Answer

_STAND_INS = 12  # longer rules in one program that a proof covers; raising it slows the proof
_STAND_IN_STEPS = 20_000_000  # for one try at that proof; raising it delays the next length
_FIRST_CANDIDATES = 200  # that the usual search supplies besides its program

_STEPS_PER_LITERAL = 250  # to write out a rule
_STEPS_PER_GROUND_RULE = 40


class _RuleFacts(NamedTuple):
    """All that `program.lp` is told about a rule. The pool has one rule for each."""

    size: int
    derived: int  # a set of examples


def learn_by_edited_programs(job: Job[Task]) -> Program:
    """Return the optimum of the job's `program.lp`, or the best program found within the budget."""
    if job.data.bias.recursion or job.data.bias.invention:
        raise only_without_recursion(f"an edit to the relational programs in {option('asp')}")
    search = _GenerateAndTest(job)
    advice = ""
    try:
        search.run()
    except LimitError as limit:
        advice = f"There is no proof, because {limit.cause}. {limit.mend}"
    except KeyboardInterrupt:
        raise Interrupted(search.program(INTERRUPTED)) from None
    if (program := search.program(advice)) is None:
        found = f"was found; {search.progress()}" if advice else "fits"
        error = NothingFits(f"no program {found}", advice or "Widen the bias.")
        raise error.within(search.claim(advice).within)
    return program


class _GenerateAndTest:
    """The search for one job. It keeps the best program so far, in case it is stopped."""

    def __init__(self, job: Job[Task]) -> None:
        self._job, self._effort = job, job.effort
        self._task = task = flattened(job.data, job.effort)
        self._definition = ClauseDefinition(task, job.options["extend"], job.strategy, job.effort)
        self._may_enumerate = job.strategy.allows(CLAUSE_ENUMERATION)
        self._may_stand_in = job.strategy.allows(LONGER_RULES)
        self._pool: dict[_RuleFacts, Clause] = {}
        self._best: list[_RuleFacts] | None = None
        self._reached = 0  # conditions up to which every rule has been a candidate

    def run(self) -> None:
        """Search until the best program is proved. Raises `LimitError` if the budget ends first."""
        most = self._task.bias.conditions
        if self._may_enumerate:
            self._add(self._first_candidates())
            self._select()
        for conditions in self._lengths():
            self._select()
            self._reached = conditions
            if conditions < most and self._longer_rules_are_useless():
                return

    def _add(self, clauses: Sequence[Clause]) -> None:
        for clause, rows in zip(clauses, self._definition.derived(clauses), strict=True):
            self._pool.setdefault(_RuleFacts(clause.size, rows), clause)

    def _first_candidates(self) -> list[Clause]:
        """Return the rules that the usual search finds under the usual costs."""
        effort = self._effort.capped(tuning.current.first_candidates_steps)
        search = program_search(replace(self._job, data=self._task, effort=effort))
        search.run()
        rivals = islice(search.whole.finder.best.rivals, _FIRST_CANDIDATES)
        return [*(search.whole.best.rules or ()), *rivals]

    def _lengths(self) -> Iterator[int]:
        """Add the rules of each length to the pool, and yield that length."""
        lengths = range(1, self._task.bias.conditions + 1)
        if not self._may_enumerate:
            for conditions in lengths:
                self._add(self._definition.proposed(conditions))
                yield conditions
            return
        checker = self._definition.checker
        rules = Rules(self._task, checker, self._effort, pruned=False, consistent=False)
        for conditions in lengths:
            for found in rules.of_size(conditions + 1):
                key = _RuleFacts(found.size, found.covered)
                if key not in self._pool and rules.allows(found):
                    self._effort.spend(_STEPS_PER_LITERAL * found.size)
                    self._pool[key] = rules.clause(found)
            yield conditions

    # Selecting

    def _question(self) -> Question:
        """Return `program.lp` over the pool. No examples are merged, as an edit may count them."""
        task, job = self._task, self._job
        if sum(1 + rule.derived.bit_count() for rule in self._pool) + len(task) >= MAX_FACTS:
            cause = f"the candidates need more than {MAX_FACTS:,} facts"
            raise LimitError(
                cause, f"Lower {option('max_conditions')} or {option('max_variables')}."
            )
        rules_of: list[list[int]] = [[] for _ in range(len(task))]
        for number, rule in enumerate(self._pool):
            for example in members(rule.derived):
                rules_of[example].append(number)
        positives = len(task.positives)
        examples = [ExampleGroup(rules, 1, 0) for rules in rules_of[:positives]]
        examples += [ExampleGroup(rules, 0, 1) for rules in rules_of[positives:]]
        sizes = [rule.size for rule in self._pool]
        question = program_question(task, sizes, examples, job.options["noise"], job.strategy)
        return question.given("min_coverage", [task.bias.min_coverage])

    def _optimum(self, question: Question, effort: Effort) -> Answer | None:
        """Return the best answer set, if there is one. All the work is counted on `effort`."""
        counter = RuleCounter(lambda rules: effort.spend(_STEPS_PER_GROUND_RULE * rules))
        solver = question.ground(effort, observer=counter)
        conflicts = FIRST_CONFLICTS
        while not (outcome := solver.optimum(conflicts=conflicts)).proved:
            effort.spend(conflict_steps(conflicts, len(self._pool)))
            conflicts *= 2
        return outcome.answer

    def _select(self) -> None:
        answer = self._optimum(self._question(), self._effort)
        candidates = list(self._pool)
        picked = sorted(atom[1] for atom in answer or () if atom[0] == "picked")
        self._best = None if answer is None else [candidates[number] for number in picked]

    def _stand_ins(self) -> int:
        """Return how many longer rules a program may have, in the proof that they do not help."""
        return tightest(_STAND_INS, self._task.bias.max_rules) or 0

    def _longer_rules_are_useless(self) -> bool:
        """Return True if stand-ins for the longer rules can't give a better program."""
        if not self._may_stand_in:
            return False
        first = len(self._pool)
        sizes = range(self._reached + 2, self._task.bias.conditions + 2)
        question = self._question().loading("longer_rules").given("stand_in_size", sizes)
        question = question.given("stand_in", range(first, first + self._stand_ins()))
        effort = self._effort.capped(_STAND_IN_STEPS)
        self._may_stand_in = False  # unless this try ends: an edit may make it explode
        with suppress(LimitError):
            answer = self._optimum(question, effort)
            if answer is None and self._best is not None:
                raise question.rejection("the program")
            self._may_stand_in = True
            if not any(atom[0] == "standing_in" for atom in answer or ()):
                return True
        self._effort.spend(effort.spent)
        return False

    # The answer

    def program(self, advice: str) -> Program | None:
        """Return the best program with its claim, which is a proof if there is no `advice`."""
        if self._best is None:
            return None
        job, task = self._job, self._task
        rules = [readable(self._pool[key], task.bias.inputs) for key in self._best]
        definition = ClauseDefinition(task, None, job.strategy, Effort(), self._definition.checker)
        covered = definition.covered(rules)
        if self._may_enumerate:  # then the rules have not been through clingo yet
            definition.check(rules)
            if covered != [key.derived for key in self._best]:
                raise definition.question(rules).rejection("the coverage of a rule")
        return learned_program(job.data, rules, covered, self.claim(advice))

    def progress(self) -> str:
        return f"every rule of up to {counted(self._reached, 'condition')} was tried"

    def claim(self, advice: str) -> Claim:
        """Return what was proved. `advice` says how to get a proof, or is empty with one."""
        task, bias = self._task, self._task.bias
        words = [stated_limits(task, counting=True) if self._may_enumerate else bias.limits()]
        words.append("no two rules of one size that derive the same examples")
        used_stand_ins = not advice and self._reached < bias.conditions
        if used_stand_ins and self._stand_ins() != bias.max_rules:
            longer = counted(self._reached, "condition")
            words.append(f"at most {self._stand_ins()} rules of more than {longer}")
        limits = program_limits(self._job, task, "; ".join(words))
        unproved = f"Not proved optimal, but {self.progress()}"
        return Claim(
            what="optimal: the best program with",
            limits=limits,
            proved=not advice,
            otherwise=unproved,
            advice=advice,
            lists_limits=True,
        )
