"""A body in the search tree, and how a child's coverage is computed from its parent's factors.

`body_tree.py` decides which bodies to make. This module evaluates them with the operations of
`joins.py`. Most children are leaves, so a child's coverage comes from a small table of its parent's
bindings, and its own factors are made only if it gets children too.

For the body `HasCar(x, y)`, that table says which trains have each car y. The children that add
`Long(y)`, `Short(y)` or `Closed(y)` all look their cars up in it, and none of them needs a join.

A test is a literal that gives its variables no values: `NOT`, `!=` or a comparison. A test may
bring a new variable, as in `Person(x) AND NOT Passed(x, y)`. It is then pending, and has no effect
until a later literal such as `Required(y)` binds that variable.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import NamedTuple

from pyconcept.core.effort import TooWide
from pyconcept.logic.clause import Literal
from pyconcept.logic.enumerate.comparisons import satisfying
from pyconcept.logic.enumerate.joins import Factor, Factors
from pyconcept.logic.enumerate.templates import Alphabet, Template
from pyconcept.logic.enumerate.views import View

# How a search tells the enumerator which rules it wants. Given the positives that a body covers,
# it returns the largest size, counting the head, of a wanted rule that covers only those. Since
# adding literals can only lose positives, it must never rise as the set shrinks.
SizeBound = Callable[[int], int]

Templates = tuple[Template, ...]


class BodyNode:
    """A body, with the examples that it covers. A new node is the empty body of a head.

    Attributes
    ----------
    literals
        Its templates, with the new variables numbered.
    parent, template
        The body without the last literal, and that literal as it was before numbering.
    types
        The types of its variables outside the head.
    covered, positives, support
        The set of examples that it covers, the positives among them, and how many those are.
    meets
        The requirements that it meets; see `Alphabet.requirements`.
    levels
        The levels that its literals add, besides one each.
    is_idle
        Its last literal removes nothing, and is of use only if another reads its new variables.
    pending
        The tests that can't be evaluated yet.
    unbound
        The set of variables that the modes, or a pending test, still leave without a value.
    least_size
        A lower bound on the size of a finished rule that contains it.
    children, coverage, factors
        What has been computed so far. A child is None if it was pruned. `coverage` has the
        examples that some children cover, most of which never become nodes.
    exhausted_for
        The size bound, if any, under which every body below it has been visited.
    """

    __slots__ = (
        "children",
        "coverage",
        "covered",
        "exhausted_for",
        "factors",
        "head",
        "is_idle",
        "least_size",
        "levels",
        "literals",
        "meets",
        "parent",
        "pending",
        "positives",
        "support",
        "template",
        "types",
        "unbound",
    )

    def __init__(self, alphabet: Alphabet, head: Literal, covered: int) -> None:
        self.head, self.covered = head, covered
        self.positives = covered & alphabet.positives
        self.support = self.positives.bit_count()
        self.literals: Templates = ()
        self.types: tuple[str, ...] = ()
        self.meets = self.levels = self.unbound = self.least_size = 0
        self.is_idle = False
        self.pending: Templates = ()
        self.children: dict[Template, BodyNode | None] = {}
        self.coverage: dict[Template, int] = {}
        self.factors: Factors | None = None
        self.exhausted_for: SizeBound | None = None
        self.parent: BodyNode
        self.template: Template


class BindingGroup(NamedTuple):
    """Some examples, each of which has so many bindings. Groups may overlap, and then add up."""

    bindings: int
    examples: int


class BodyEvaluator:
    """Evaluates the bodies of one tree. Any method may raise `TooWide`.

    `to_exclude` is the set of examples that the search wants literals to exclude.
    """

    def __init__(self, alphabet: Alphabet, to_exclude: int) -> None:
        self.alphabet, self.to_exclude = alphabet, to_exclude
        self._algebra = alphabet.algebra
        self._has_tests = alphabet.task.bias.has_tests
        # Siblings are evaluated one after another, so only one body's marginals are kept.
        self._marginals: dict[int, Factor | None] = {}
        self._marginals_of: BodyNode | None = None

    def screen(self, body: BodyNode, templates: Sequence[Template]) -> int:
        """Put in `body.coverage` what some children cover, and return how many were added.

        Literals over the same variables are evaluated as a batch. Those that would be expensive
        are left out, since the caller may be able to prune them unseen.
        """
        if body.pending:
            return 0
        coverage = body.coverage
        known = body.children
        batches = defaultdict(list)
        for template in templates:
            if template not in coverage and template not in known and template.is_lookup:
                batches[template.scope].append(template)
        before = len(coverage)
        covered = body.covered
        table = self.alphabet.table
        for scope, batch in batches.items():
            with suppress(TooWide):
                if marginal := self._marginal(body, scope, even_if_large=False):
                    tables = [template.table or table(template) for template in batch]
                    found = self._algebra.satisfied_by_each(marginal, tables)
                    coverage.update(zip(batch, map(covered.__and__, found), strict=True))
        return len(coverage) - before

    def child(self, body: BodyNode, template: Template, ask_idle: bool) -> tuple[int, bool]:
        """Return what a body covers with one more literal, and whether that literal is idle.

        A literal is idle if it removes no binding of any example to exclude. That is worked out
        only if `ask_idle`, and False is always a safe answer. The body has no pending test.
        """
        algebra, is_test = self._algebra, template.view.is_test
        to_exclude = body.covered & self.to_exclude
        if template.view.compares:
            before = self.bindings(body, template.scope)
            after = satisfying(self.alphabet, template, before)
            is_idle = ask_idle and not algebra.removes_binding(before, after, False, to_exclude)
            return reduce(or_, after.rows.values(), 0), is_idle

        table = self.alphabet.table(template)
        if not template.scope:  # it reads only the head's variables
            holds = table.rows.get(0, 0)
            covered = body.covered & (~holds if is_test else holds)
            return covered, ask_idle and covered & to_exclude == to_exclude

        marginal = self._marginal(body, template.scope, even_if_large=is_test)
        if marginal is None:
            return self._covered(body, (*self._factors(body), table)), False
        if (covered := body.coverage.get(template, -1)) < 0:
            covered = body.covered & algebra.satisfied(marginal, table, is_test)
        if not ask_idle or covered & to_exclude != to_exclude:
            return covered, False
        return covered, not algebra.removes_binding(marginal, table, is_test, to_exclude)

    def child_with_tests(self, body: BodyNode, literals: Templates) -> tuple[int, Templates]:
        """Return what a child of a body with pending tests covers, and the tests still pending."""
        factors, pending = self._extended(body, literals)
        return self._covered(body, factors), pending

    def bindings(self, body: BodyNode, scope: int) -> Factor:
        """Return the body's factor over some variables, with only the examples that it covers."""
        covered = Factor(0, {0: body.covered})
        marginal = self._marginal(body, scope, even_if_large=True) if scope else None
        return self._algebra.join(marginal, covered) if marginal else covered

    def binding_groups(self, body: BodyNode, over: BodyNode) -> list[BindingGroup]:
        """Count the body's bindings of the variables of `over`, which is itself or its parent."""
        algebra = self._algebra
        joint = Factor(0, {0: body.covered})
        if factors := self._factors(body):
            joint = algebra.join(reduce(algebra.join, factors), joint)
        joint = algebra.project(joint, joint_scope(over.literals))
        algebra.spend(2 * len(joint.rows))
        return [BindingGroup(1, examples) for examples in joint.rows.values()]

    def _covered(self, parent: BodyNode, factors: Factors) -> int:
        return parent.covered & self._algebra.marginal(factors, 0).rows.get(0, 0)

    def _marginal(self, body: BodyNode, scope: int, even_if_large: bool) -> Factor | None:
        """Return the body's factor over some variables, or None if that may be a large product."""
        if body is not self._marginals_of:
            self._marginals, self._marginals_of = {}, body
        if scope not in self._marginals or (even_if_large and self._marginals[scope] is None):
            factors = self._factors(body)
            is_wanted = even_if_large or self._algebra.is_small(factors, scope)
            self._marginals[scope] = self._algebra.marginal(factors, scope) if is_wanted else None
        return self._marginals[scope]

    def _factors(self, body: BodyNode) -> Factors:
        """Return the factors whose join is the body's bindings."""
        if body.factors is None:
            body.factors, _ = self._extended(body.parent, body.literals)
        return body.factors

    def _extended(self, parent: BodyNode, literals: Templates) -> tuple[Factors, Templates]:
        """Return the factors of the child that has these literals, and its pending tests."""
        algebra, table = self._algebra, self.alphabet.table
        factors = self._factors(parent)
        last = literals[-1]
        tests = parent.pending
        if last.scope and last.view.is_test:
            tests += (last,)
        elif last.scope:
            factors = algebra.extended(factors, table(last))
        must_wait = bool(tests) and self._awaits_link(literals)
        pending = []
        for test in tests:
            if must_wait or test.scope & ~joint_scope(factors):
                pending.append(test)
            elif test.view.compares:
                factors = self._compared(factors, test)
            else:
                factors = algebra.without(factors, table(test))
        return factors, tuple(pending)

    def _awaits_link(self, literals: Templates) -> bool:
        """Return whether comparisons must wait until their variables are linked to the head.

        Evaluating them before that would pair every value with every example.
        """
        return not self._has_tests and bool(unlinked_variables(literals, self.alphabet))

    def _compared(self, factors: Factors, test: Template) -> Factors:
        """Apply a comparison. Unless one factor has all its variables, they are all joined."""
        inside = [factor for factor in factors if not test.scope & ~factor.scope]
        if inside and min(test.arguments) >= self.alphabet.arity:
            others = (factor for factor in factors if factor is not inside[0])
            return (*others, satisfying(self.alphabet, test, inside[0]))
        joint = self._algebra.marginal(factors, joint_scope(factors))
        return (satisfying(self.alphabet, test, joint),)


def joint_scope(items: Sequence[Template] | Factors) -> int:
    """Return the mask of all the variables outside the head that some literals or factors have."""
    return reduce(or_, [item.scope for item in items], 0)


def combined_literals(
    parts: Sequence[BodyNode], arity: int
) -> Iterator[tuple[View, tuple[int, ...]]]:
    """Yield the view and the arguments of each literal of several bodies.

    The bodies are renumbered so that they share only the `arity` variables of the head.
    This spends no steps, so a rule can still be written out after the time limit has passed.
    """
    shift = 0
    for part in parts:
        for literal in part.literals:
            yield literal.view, tuple(v if v < arity else v + shift for v in literal.arguments)
        shift += len(part.types)


def unlinked_variables(literals: Sequence[Template], alphabet: Alphabet) -> int:
    """Return the set of variables to which no chain of positive literals leads from the head."""
    reached = alphabet.head_variables
    for _ in literals:
        for literal in literals:
            if literal.variables & reached and not literal.view.is_test:
                reached |= literal.variables
    return reduce(or_, [literal.variables for literal in literals]) & ~reached


def variables_without_values(literals: Sequence[Template], given: int) -> int:
    """Return the set of variables that get no value in any order that keeps to the modes.

    `given` is the set of variables that have values from the start.
    """
    while True:
        blocked = [literal for literal in literals if literal.needs & ~given]
        if len(blocked) == len(literals):
            return reduce(or_, [literal.variables for literal in blocked], 0) & ~given
        for literal in literals:
            if literal not in blocked:
                given |= literal.gives
        literals = blocked
