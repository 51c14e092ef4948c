"""Learn-One-Rule over literals: a general-to-specific beam search."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from math import log2
from typing import TYPE_CHECKING, Any

from pyconcept.languages.clauses.bodies import Bodies, Body
from pyconcept.languages.clauses.joins import Factor, TooWide
from pyconcept.languages.clauses.templates import FRESH, Alphabet
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import canonical, readable
from pyconcept.search.beam import beam_search

if TYPE_CHECKING:
    from pyconcept.languages.clauses.best import Entry, RuleQuery

FOIL = "foil"
_PER_CANDIDATE = 400


class LearnOneRule:
    """Candidates may lack a head variable for a while, but the answer has them all."""

    def __init__(self, question: RuleQuery, trace: bool) -> None:
        self._question, self._trace = question, trace
        self._language = Alphabet(question.flat, question.effort, lean=False)
        self._bodies = Bodies(self._language, 0, parts=False, consistent=False)
        self._allows = question.gate.test(self._language)
        self._met: dict[Clause, tuple[Body, Clause, float]] = {}  # by canonical form
        self._bar: tuple[Any, ...] | None = None
        self.best: list[Entry] = []
        self.levels: list[list[Entry]] = []

    def run(self, width: int) -> bool:
        """Says whether every candidate could be scored."""
        question, root = self._question, self._bodies.root
        start = self._record(root)
        self._met[start] = (root, start, 0.0)
        if self._trace:
            p, n = start.correct or 0, start.wrong or 0
            self.levels.append([(start, 0.0 if question.by_gain else question.score(p, n), True)])
        effort = question.effort
        for ranks, beam in beam_search(start, self._specialise, width, effort, self._promising):
            ordered = sorted(ranks, key=ranks.__getitem__)
            if self._trace:
                self.levels.append([(*self._met[form][1:], form in beam) for form in ordered])
            finished = [self._consider(*self._met[form]) and form in beam for form in ordered]
            if question.by_gain and any(finished):
                break
        return not self._bodies.skipped

    def _record(self, body: Body) -> Clause:
        wrong = body.covered.bit_count() - body.support
        return replace(self._bodies.clause([body]), correct=body.support, wrong=wrong)

    def _consider(self, body: Body, rule: Clause, score: float) -> bool:
        """Keep the rule if it is the best so far. Says whether FOIL would stop at it."""
        question, p, n = self._question, body.support, rule.wrong or 0
        rank = (-question.scorer.exact(p, n), -p, rule.size)
        whole = body.marks == self._language.all_marks and question.qualifies(p, n)
        better = self._bar is None or rank < self._bar
        if not (whole and (better or not n) and self._allows([body], 0)):
            return False
        if better:
            tidy = readable(rule, question.task.bias.inputs)
            self._bar, self.best = rank, [(replace(tidy, correct=p, wrong=n), score, False)]
        return not n

    def _promising(self, form: Clause, _: object) -> bool:
        """Whether some specialisation might beat the best rule so far."""
        question, p = self._question, self._met[form][0].support
        if self._bar is None or question.by_gain or not question.scorer.monotone:
            return True
        return (-question.scorer.exact(p, 0), -p) < self._bar[:2]

    def _specialise(self, form: Clause) -> Iterator[tuple[Clause, Any]]:
        question, language, body = self._question, self._language, self._met[form][0]
        if len(body.literals) >= question.task.bias.conditions:
            return
        for view in language.views:
            blank = language.template(view, (FRESH,) * len(view.types))
            for template in language.instances(blank, 0, language.head_types + body.types):
                fits = template.ready and self._bodies.fits(body.types + template.fresh)
                if not fits or template in body.literals:
                    continue
                child = self._bodies.child(body, template)
                if child and child.support and not child.waiting and self._allows([child], None):
                    question.effort.spend(_PER_CANDIDATE * len(child.literals))
                    rule = self._record(child)
                    try:
                        yield from self._ranked(child, rule)
                    except TooWide:
                        self._bodies.skipped = True

    def _ranked(self, child: Body, rule: Clause) -> Iterator[tuple[Clause, Any]]:
        question, p, n = self._question, child.support, rule.wrong or 0
        if p + n >= question.min_coverage:
            score = self._gain(child) if question.by_gain else question.score(p, n)
            form = canonical(rule)
            if form not in self._met or score > self._met[form][2]:
                self._met[form] = (child, rule, score)
            _, rule, score = self._met[form]
            merit = score if question.by_gain else question.scorer.exact(p, n)
            yield form, (-merit, -p, len(rule.variables), str(rule))

    def _gain(self, child: Body) -> float:
        """FOIL's gain, which counts bindings of all the variables, not examples."""
        before, after = self._bindings(child.parent), self._bindings(child)
        (p0, n0), (p1, n1) = self._counts(before), self._counts(after)
        kept, _ = self._counts(self._language.algebra.project(after, before.scope))
        return kept * (log2(p1 / (p1 + n1)) - log2(p0 / (p0 + n0))) + 0.0

    def _bindings(self, body: Body) -> Factor:
        examples = Factor(0, {0: body.covered})
        join = self._language.algebra.join
        tables = self._bodies.tables(body)
        return join(reduce(join, tables), examples) if tables else examples

    def _counts(self, table: Factor) -> tuple[int, int]:
        self._language.algebra.spend(3 * len(table.rows))
        positives = self._language.positives
        p = sum((examples & positives).bit_count() for examples in table.rows.values())
        return p, sum(examples.bit_count() for examples in table.rows.values()) - p
