"""The tree of bodies where a set of examples for each constant would not fit in memory.

It keeps no factors. Each body is evaluated anew in NumPy, on the examples that its parent covers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import count
from operator import or_

import numpy as np

from pyconcept.core.arrays import row_set
from pyconcept.core.effort import TooWide
from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.bodies import Bodies, BodyNode, unlinked_in
from pyconcept.logic.enumerate.joins import Factor
from pyconcept.logic.enumerate.templates import MAX_CELLS, Alphabet, Template
from pyconcept.logic.evaluate.coverage import CodedExamples
from pyconcept.logic.evaluate.elimination import CodedFacts


class SparseBodies(Bodies):
    """The same bodies, with the same examples."""

    @cached_property
    def _examples(self) -> CodedExamples:
        return _coded(self.language)

    def _covered(self, literals: Sequence[Literal], among: int) -> int:
        return self._examples.covered(Clause(self.language.head, tuple(literals)), among)

    def child(self, body: BodyNode, template: Template) -> BodyNode | None:
        is_last = len(body.literals) + 1 >= self.language.task.bias.conditions
        if is_last and self.all_marks & ~(body.marks | template.marks):
            return None  # it could never be safe
        return super().child(body, template)

    def _evaluate(self, body: BodyNode, template: Template, ask_idle: bool) -> tuple[int, bool]:
        language, care = self.language, body.covered & self.care
        last = language.filled(template, language.arity + len(body.types))
        if not template.scope:
            if template.table is None:
                held = self._covered([last.literal], language.everything)
                template.table = Factor(0, {0: held})
            covered = body.covered & template.table.rows[0]
            return covered, ask_idle and covered & care == care
        part = _part(body.literals, template.scope)
        covered = self._covered([*part, last.literal], body.covered)
        is_own = language.task.bias.observed and template.view.relation == language.task.head
        if is_own or not (ask_idle and covered & care == care):
            return covered, False
        opposite = replace(last.literal, negated=not last.literal.negated)
        return covered, not self._covered([*part, opposite], care)

    def _with_tests(
        self, body: BodyNode, literals: Sequence[Template]
    ) -> tuple[int, tuple[Template, ...]]:
        tests = [literal for literal in literals if literal.view.negated]
        bound = reduce(or_, [literal.scope for literal in literals if literal not in tests], 0)
        is_apart = not self._tests and unlinked_in(literals, self.language.arity)
        waiting = (*body.pending, literals[-1])
        pending = tuple(t for t in tests if t in waiting and (is_apart or t.scope & ~bound))
        return self._covered(
            [t.literal for t in literals if t not in pending], body.covered
        ), pending

    def _bindings(self, body: BodyNode, scope: int) -> Factor:
        """It is asked only for a cut, and so for one variable."""
        language, rows = self.language, dict[int, list[int]]()
        if not scope:
            return Factor(0, {0: body.covered})
        variable = next(v for v in count(language.arity) if language.field(v) == scope)
        clause = Clause(language.head, tuple(_part(body.literals, scope)))
        for examples, values in self._examples.values(clause, body.covered, variable):
            language.effort.spend(2 * len(examples))
            for example, (value,) in zip(
                examples.tolist(), self._examples.named(values), strict=True
            ):
                rows.setdefault(language.key(variable, value), []).append(example)
            if len(rows) * len(language.examples) > MAX_CELLS:
                raise TooWide
        return Factor(scope, {key: bitset(examples) for key, examples in rows.items()})

    def binding_sets(self, body: BodyNode, over: BodyNode) -> list[tuple[int, int]]:
        language = self.language
        clause = Clause(language.head, tuple(t.literal for t in body.literals))
        variables = range(language.arity, language.arity + len(over.types))
        counts = np.zeros(len(language.examples), np.int64)
        for examples, *_ in self._examples.values(clause, body.covered, *variables):
            counts += np.bincount(examples, minlength=len(counts))
        planes = [1 << bit for bit in range(int(counts.max()).bit_length())]
        return [(plane, row_set(counts & plane > 0)) for plane in planes]


def _coded(language: Alphabet) -> CodedExamples:
    """The trees of all heads share one coding."""
    if language.coded is None:
        task = language.task
        facts = CodedFacts(task.facts, language.effort)
        language.coded = CodedExamples(facts, language.examples, task.head, task.bias.observed)
    return language.coded


def _part(literals: Sequence[Template], scope: int) -> list[Literal]:
    """The literals that are linked to some variables, other than through the head."""
    for _ in literals:
        scope |= reduce(or_, [t.scope for t in literals if t.scope & scope], 0)
    return [t.literal for t in literals if t.scope & scope]
