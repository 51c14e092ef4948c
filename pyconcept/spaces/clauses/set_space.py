"""`ClauseSetSpace`: the small sets of relational rules that fit a task, as users see them.

It joins the questions about rule sets (`rule_sets/base.py`) to the reading of atoms and examples
(`task_space.py`). `set_search.py` supplies the terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from pyconcept.core.claim import Claim
from pyconcept.core.effort import tightest
from pyconcept.core.text import counted
from pyconcept.errors import InputError, LimitError, option
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.program import Program, learned_program
from pyconcept.logic.task import Task
from pyconcept.options import SpaceOptions
from pyconcept.search.parallel import silent
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.answers import Verdict
from pyconcept.spaces.clauses.engine import ClauseEngine
from pyconcept.spaces.clauses.reading import read_rules
from pyconcept.spaces.clauses.set_search import ClauseSetSearch
from pyconcept.spaces.clauses.task_space import TaskSpace, VotersSummary, has_threshold
from pyconcept.spaces.queries import Split
from pyconcept.spaces.rule_sets.base import Disjunction, RemarkedVerdict, RuleSetSpace
from pyconcept.spaces.where.tree import Formula


class _AmongShorterRules(RemarkedVerdict):
    """A unanimous verdict, which a set of longer rules might not share."""

    remark = "over the lengths listed"


class ClauseSetSpace(RuleSetSpace[Clause, Row, str], TaskSpace[Disjunction[Clause]]):
    """Every small set of relational rules that fits a task, or is nearly as good as the best set.

    `version_space` makes one when it is given a `Task` and `terms`. A member is a `Disjunction` of
    up to that many rules, each of which derives a positive example that no other does. No rule is
    recursive. Examples are numbered from 1, the positives first.

    Attributes
    ----------
    data : Task
        The facts, the examples and the bias.
    terms : int
        The most rules that a member may have.
    """

    _noun = "relation"
    _search: ClauseSetSearch

    def __init__(self, search: ClauseSetSearch, formula: Formula | None = None) -> None:
        super().__init__(search, formula)
        self.data = search.engine.data

    @property
    def max_conditions(self) -> int:
        """The most conditions in a rule: the bias's limit, or else the most that were listed."""
        return self._search.max_conditions

    @property
    def within(self) -> str:
        """Every limit on what a rule of a member may be, in words."""
        return "; ".join(self._search.limits()).removeprefix("with ")

    @property
    def notes(self) -> list[str]:
        """A sentence on the length of the rules, if longer ones were too many to list."""
        if self.complete:
            return []
        return [
            f"This holds for rules of up to {counted(self.max_conditions, 'condition')}, since "
            f"longer ones are too many to list. To try them, give {option('max_conditions')} and "
            f"{option('time_limit')}."
        ]

    @property
    def complete(self) -> bool:
        """Whether `max_conditions` is the bias's limit, so that no longer rule was left out."""
        return not self._search.is_shortened

    @property
    def is_empty(self) -> bool:
        """Whether it has no member. Raises `LimitError` if only longer rules could fit."""
        if not self.complete and not self._search.census.count:
            length = counted(self.max_conditions, "condition")
            rules = f"{counted(self.terms, 'rule')} of up to {length}"
            raise LimitError(
                f"no set of up to {rules} fits, and longer rules are too many to list",
                f"Allow more mistakes with {option('errors', 'min')}, or give "
                f"{option('max_conditions')} and a longer {option('time_limit')}.",
            )
        return super().is_empty

    @property
    def converged(self) -> bool:
        """Whether it is certain that exactly one set fits, even with longer rules."""
        is_one = super().converged and self.complete
        return is_one and not any(map(has_threshold, self.members[0]))

    def rules(self, member: object = None) -> Program:
        """Return a rule set as a program that can be printed, saved and applied.

        Parameters
        ----------
        member : Disjunction, str or list, optional
            The rule set, in any form that `mistakes` takes. By default it is the best member.
        """
        search = self._search
        covered = {rule: search.rows_covered(rule) for rule in self._given_or_best(member)}
        rules = sorted(covered, key=lambda rule: -(covered[rule] & search.positives).bit_count())
        return learned_program(self.data, rules, [covered[rule] for rule in rules], Claim())

    # What `RuleSetSpace` and `TaskSpace` ask of it

    def _read_terms(self, given: object) -> list[Clause]:
        return read_rules(given, self.data)

    def _on(self, task: Task) -> ClauseSetSpace:
        search = replace(self._search, engine=replace(self._search.engine, data=task))
        return ClauseSetSpace(search, self._formula)

    def _verdicts(self, instances: Sequence[Row]) -> Iterator[Verdict]:
        for verdict in super()._verdicts(instances):
            is_limited = not self.complete and verdict != "undecided"
            yield _AmongShorterRules(*verdict) if is_limited else verdict

    def _voters_summary(self) -> VotersSummary:
        return VotersSummary(self.size_text(), self.complete, self.notes)

    def _best_split(self) -> Split[Row]:
        voters = self._voters()
        rules = sum(voters.census.form_counts[family] for family in voters.census.used_terms)
        return self._best_atom(voters, rules or 1)


def clause_set_space(task: Task, options: SpaceOptions, strategy: Strategy) -> ClauseSetSpace:
    """Return the space for checked options. The task's bias already holds their limits."""
    for name in ("cost", "weights"):
        if options.get(name) is not None:
            cause = f"{option(name)} is for rule sets over a table"
            raise InputError(cause, "Leave it out. On relations, each mistake counts as 1.")
    task = replace(task, bias=replace(task.bias, recursion=False, invention=False))
    engine = ClauseEngine(task, options["extend"], strategy, options["time_limit"])
    engine.definition(engine.effort())  # a bad extension is refused now, not at the first question
    search = ClauseSetSearch(
        engine=engine,
        max_terms=tightest(options["terms"], task.bias.max_rules) or 0,
        errors=options["errors"],
        jobs=options["jobs"],
        progress=cast("Callable[[str], object]", options["progress"] or silent),
    )
    return ClauseSetSpace(search)
