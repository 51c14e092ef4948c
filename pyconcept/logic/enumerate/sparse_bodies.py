"""Evaluation of bodies where a set of examples for each constant would not fit in memory.

`bodies.py` keeps such sets in its factors, which takes examples times constants bits. On a large
graph that is far more than the facts take. This evaluator keeps no factors. It evaluates each body
anew in NumPy (see `evaluate/elimination.py`), on the examples that the body's parent covers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

import numpy as np

from pyconcept.core.effort import TooWide
from pyconcept.core.row_sets import bitset, row_set
from pyconcept.logic.clause import Clause, Literal, Row, Signature
from pyconcept.logic.enumerate.bodies import (
    BindingGroup,
    BodyEvaluator,
    BodyNode,
    Templates,
    joint_scope,
)
from pyconcept.logic.enumerate.joins import Factor
from pyconcept.logic.enumerate.templates import MAX_CELLS, Template
from pyconcept.logic.evaluate.coded_examples import CodedExamples
from pyconcept.logic.evaluate.elimination import CodedFacts


class SparseEvaluator(BodyEvaluator):
    """Each public method returns what the one that it overrides does."""

    @cached_property
    def _examples(self) -> CodedExamples:
        """The examples and facts as arrays, which the trees of all heads share."""
        alphabet, task = self.alphabet, self.alphabet.task
        if alphabet.coded_examples is None:
            computed: dict[Signature, list[Row]] = {}
            for view in (view for view in alphabet.views if view.computes):
                computed.setdefault(_stored(alphabet.blank(view)).signature, []).extend(view.rows)
            facts = CodedFacts({**task.facts, **computed}, alphabet.effort)
            alphabet.coded_examples = CodedExamples(
                facts, alphabet.examples, task.head, task.bias.observed
            )
        return alphabet.coded_examples

    def _satisfying(self, literals: Sequence[Literal], among: int) -> int:
        return self._examples.covered(Clause(self.alphabet.head, tuple(literals)), among)

    def screen(self, body: BodyNode, templates: Sequence[Template]) -> int:
        return 0  # no child is cheap here

    def child(self, body: BodyNode, template: Template, ask_idle: bool) -> tuple[int, bool]:
        """Return what a body covers with one more literal, and whether that literal is idle.

        Only the part of the body that shares variables with the literal is evaluated again.
        """
        alphabet = self.alphabet
        to_exclude = body.covered & self.to_exclude
        last = _stored(alphabet.numbered(template, alphabet.arity + len(body.types)))
        if not template.scope:  # it reads only the head's variables, so its examples can be kept
            if template.table is None:
                template.table = Factor(0, {0: self._satisfying([last], alphabet.everything)})
            covered = body.covered & template.table.rows[0]
            return covered, ask_idle and covered & to_exclude == to_exclude
        part = _linked_part(body.literals, template.scope)
        covered = self._satisfying([*part, last], body.covered)
        # A known fact of the target may not be the example itself, so its negation is no opposite.
        is_known_fact = alphabet.task.bias.observed and last.signature == alphabet.task.head
        if is_known_fact or not ask_idle or covered & to_exclude != to_exclude:
            return covered, False
        # The literal removes a binding exactly if some binding satisfies its opposite.
        opposite = replace(last, negated=not last.negated)
        return covered, not self._satisfying([*part, opposite], to_exclude)

    def child_with_tests(self, body: BodyNode, literals: Templates) -> tuple[int, Templates]:
        tests = [literal for literal in literals if literal.view.is_test]
        bound = joint_scope([literal for literal in literals if not literal.view.is_test])
        must_wait = self._awaits_link(literals)
        untried = (*body.pending, literals[-1])
        pending = tuple(t for t in tests if t in untried and (must_wait or t.scope & ~bound))
        ready = [_stored(template) for template in literals if template not in pending]
        return self._satisfying(ready, body.covered), pending

    def bindings(self, body: BodyNode, scope: int) -> Factor:
        """Only thresholds ask for this here, so `scope` has at most one variable."""
        if not scope:
            return Factor(0, {0: body.covered})
        alphabet = self.alphabet
        rows = dict[int, list[int]]()
        variable = next(v for v in count(alphabet.arity) if alphabet.field(v) == scope)
        clause = Clause(alphabet.head, tuple(_linked_part(body.literals, scope)))
        for examples, codes in self._examples.values(clause, body.covered, variable):
            alphabet.effort.spend(2 * len(examples))
            values = self._examples.constants(codes)
            for example, value in zip(examples.tolist(), values, strict=True):
                rows.setdefault(alphabet.key(variable, value), []).append(example)
            if len(rows) * len(alphabet.examples) > MAX_CELLS:
                raise TooWide
        return Factor(scope, {key: bitset(examples) for key, examples in rows.items()})

    def binding_groups(self, body: BodyNode, over: BodyNode) -> list[BindingGroup]:
        """There is one group for each binary digit of the examples' counts."""
        alphabet = self.alphabet
        clause = Clause(alphabet.head, tuple(map(_stored, body.literals)))
        variables = range(alphabet.arity, alphabet.arity + len(over.types))
        counts = np.zeros(len(alphabet.examples), np.int64)
        for examples, *_ in self._examples.values(clause, body.covered, *variables):
            counts += np.bincount(examples, minlength=len(counts))
        digits = [1 << bit for bit in range(int(counts.max()).bit_length())]
        return [BindingGroup(digit, row_set(counts & digit > 0)) for digit in digits]


def _stored(template: Template) -> Literal:
    """Return a template's literal. One that computes is renamed, to read its table as facts."""
    literal = template.literal
    return replace(literal, relation=f"\0{literal.relation}") if template.view.computes else literal


def _linked_part(literals: Templates, scope: int) -> list[Literal]:
    """Return the literals that are linked to some variables, other than through the head."""
    for _ in literals:
        scope |= joint_scope([template for template in literals if template.scope & scope])
    return [_stored(template) for template in literals if template.scope & scope]
