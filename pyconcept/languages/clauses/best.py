"""The best single rule by a measure: proved, or by Learn-One-Rule."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter
from typing import Any, cast

from pyconcept.effort import keeping
from pyconcept.errors import InputError, Interrupted, NoAnswerError, check_count
from pyconcept.languages.clauses.enumeration import Rules
from pyconcept.languages.clauses.gate import Extend, Gate
from pyconcept.languages.clauses.learn_one import FOIL, LearnOneRule
from pyconcept.languages.clauses.prepare import (
    flattened,
    limited,
    search_effort,
    stated_limits,
    unconfirmed,
)
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.search.measures import Measure, Score, Scorer, negative_entropy
from pyconcept.search.result import RuleResult, Scored

Rank = tuple[Score, int, int]  # lowest first: minus the score, minus the rows right, the size
Entry = tuple[Clause, float, bool]


@dataclass(frozen=True, repr=False)
class ClauseResult(RuleResult):
    """Its rules are clauses."""

    stopped: bool = False  # the steps, the time or the memory ran out first


class RuleQuery:
    """The task and options of a search for single rules."""

    def __init__(
        self,
        task: Task,
        *,
        measure: str | Measure = "laplace",
        m: float = 2,
        min_coverage: int = 1,
        extend: Extend = None,
        time_limit: float | None = None,
        **limits: Any,
    ) -> None:
        check_count("min_coverage", min_coverage)
        self.effort = search_effort(task, time_limit)
        self.task = limited(task, **limits)
        self.flat = flattened(self.task, self.effort)
        self.gate = Gate(self.flat, extend)
        self.by_gain = isinstance(measure, str) and measure.lower() == FOIL
        sizes = len(task.positives), len(task.negatives)
        self.scorer = Scorer("precision" if self.by_gain else measure, *sizes, m=m)
        self.name = FOIL if self.by_gain else self.scorer.name
        self.min_coverage = min_coverage
        self.finished = False

    def qualifies(self, p: int, n: int) -> bool:
        majority = p >= n or self.name != "entropy"
        return p > 0 and p + n >= self.min_coverage and majority

    def score(self, p: int, n: int) -> float:
        return (
            negative_entropy([p, n]) if self.name == "entropy" else float(self.scorer.exact(p, n))
        )

    def result(
        self, ranked: Sequence[Entry], optimal: bool, levels: Iterable[Iterable[Entry]] = ()
    ) -> ClauseResult:
        """The answer, once clingo has confirmed each rule's record."""
        if not ranked:
            cause = f"no allowed rule covers a positive ({stated_limits(self.flat)})"
            raise NoAnswerError(cause, "Loosen the limits, or see `pyconcept learn` for the cause.")
        rules = tuple(rule for rule, _, _ in ranked)
        confirmed = Program(rules, needed(self.task.background, rules)).score(self.task).rules
        if [rule.record() for rule in rules] != [rule.record() for rule in confirmed]:
            raise unconfirmed()

        def scored(entries: Iterable[Entry]) -> tuple[Scored, ...]:
            return tuple(Scored(cast(Any, rule), score, kept) for rule, score, kept in entries)

        trace = tuple(map(scored, levels))
        return ClauseResult(scored(ranked), self.name, optimal, trace, stopped=not self.finished)


def best_clause(task: Task, *, top: int = 1, **options: Any) -> ClauseResult:
    """The `top` best rules that cover different examples. Ties go to more right, then shorter."""
    check_count("top", top, 1)
    question = RuleQuery(task, **options)
    if question.by_gain:
        raise InputError("FOIL's gain scores a step, not a rule", "Use it with --beam K.")
    if not question.scorer.monotone:
        return _by_beam(question, 5, False)
    search, proved = _BranchAndBound(question, top), False
    try:
        with keeping(lambda: search.ranked or None):
            proved = search.run(lean=True)
            if question.gate.refusals:
                proved = False
                proved = search.run(lean=False)
    except Interrupted:
        raise Interrupted(search.result(False) if search.ranked else None) from None
    question.finished = proved
    return search.result(proved)


def learn_one_clause(
    task: Task, k: int = 5, *, trace: bool = False, **options: Any
) -> ClauseResult:
    """Learn-One-Rule over literals, with a beam of `k`. `measure` may also be "foil"."""
    check_count("the beam's width", k, 1)
    return _by_beam(RuleQuery(task, **options), k, trace)


def _by_beam(question: RuleQuery, width: int, trace: bool) -> ClauseResult:
    search = LearnOneRule(question, trace)
    try:
        with keeping(lambda: search.best or None):
            question.finished = search.run(width)
    except Interrupted as stop:
        raise Interrupted(
            stop.best and question.result(search.best, False, search.levels)
        ) from None
    return question.result(search.best, False, search.levels)


class _BranchAndBound:
    """A rule's specialisations can at best keep its positives and lose all its negatives."""

    def __init__(self, question: RuleQuery, top: int) -> None:
        self._question, self._top = question, top
        self.ranked: list[tuple[Rank, int, Clause]] = []  # with the examples that each covers

    def run(self, lean: bool) -> bool:
        question, ranked, top = self._question, self.ranked, self._top
        exact = top > 1 or question.min_coverage > 1
        setting = (question.flat, question.gate, question.effort)
        rules = Rules(*setting, lean=lean, consistent=False, exact=exact)
        score = cache(question.scorer.exact)

        @cache
        def longest(p: int) -> int:
            if not p or len(ranked) < top:
                return rules.most if p else 0
            hope, (*bar, size) = [-score(p, 0), -p], ranked[-1][0]
            return rules.most if hope < bar else size - 1 if hope == bar else 0

        def limit(positives: int) -> int:
            return longest(positives.bit_count())

        for level in range(3, max(3, rules.top_level) + 1):
            for found in rules.search(level, limit):
                p = (found.covered & rules.language.positives).bit_count() if found else 0
                if found and found.size <= longest(p):
                    question.effort.spend(30)
                    n = found.covered.bit_count() - p
                    rank = (-score(p, n), -p, found.size)
                    if question.qualifies(p, n) and self._enters(rank, found.covered):
                        rule = readable(rules.clause(found), question.task.bias.inputs)
                        if rules.allows(found):
                            ranked[:] = [entry for entry in ranked if entry[1] != found.covered]
                            entry = (rank, found.covered, replace(rule, correct=p, wrong=n))
                            insort(ranked, entry, key=itemgetter(0))
                            del ranked[top:]
                            longest.cache_clear()
                        question.effort.spend(400 * found.size)
            if not rules.cut:
                break
        return not rules.skipped

    def _enters(self, rank: Rank, covered: int) -> bool:
        if len(self.ranked) == self._top and rank >= self.ranked[-1][0]:
            return False
        self._question.effort.spend(len(self.ranked))
        return not any(rows == covered and other <= rank for other, rows, _ in self.ranked)

    def result(self, proved: bool) -> ClauseResult:
        score = self._question.score
        ranked = [(r, score(r.correct or 0, r.wrong or 0), False) for _, _, r in self.ranked]
        return self._question.result(ranked, proved)
