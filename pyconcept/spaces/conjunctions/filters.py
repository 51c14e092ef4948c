"""A query on conjunctions, as the facts that `where.lp` and `where_conjunction.lp` read.

The query becomes one more constraint of the version space's problem. So S, G, the count, votes and
samples all hold for the filtered space, and none of them needs a list of its members.

Each test of the query is a numbered `node`, and clingo knows each candidate condition as a numbered
*choice* (`problem.py`). For example, `covers <sunny, warm>` adds that row as an example with no
sign, and the fact `covering(node, example)`.

The presolve merges neighbouring bounds that no example tells apart, such as `X >= 2` and `X >= 3`.
A query such as `covers <2>` does tell them apart. So `named_values` and `query_marks` say where on
each scale the bounds must be kept separate.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyconcept.core.text import Value
from pyconcept.solver.facts import facts
from pyconcept.spaces.where import tree
from pyconcept.tables.candidates.choice import Choice, value_set
from pyconcept.tables.candidates.conditions import Scale
from pyconcept.tables.condition import LOWER, Condition
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.spaces.conjunctions.problem import SpaceProblem


def _instances(formula: tree.Formula) -> Iterator[TableRow]:
    """Yield the instances that a query names."""
    for test in tree.tests_in(formula):
        if isinstance(test, tree.Covers):
            yield test.instance
        elif isinstance(test, tree.Mistakes):
            yield from (row for row, _ in test.examples or ())


def _bounds(formula: tree.Formula, name: str, *kinds: type) -> Iterator[Condition]:
    """Yield the bounds on an attribute that some kinds of test name."""
    for test in tree.tests_in(formula):
        if isinstance(test, tree.Has | tree.Generalizes | tree.Specializes) and type(test) in kinds:
            holder = test if isinstance(test, tree.Has) else test.hypothesis
            yield from (c for c in holder.conditions or () if c.attribute == name and c.is_bound)


def named_values(formula: tree.Formula, data: Dataset, index: int) -> set[Value]:
    """Return the values of a number or date at which the truth of a query can change."""
    attribute = data.attributes[index]
    values = {row[index] for row in _instances(formula)}
    # `has` is left out. Like a bias statement, it is about all the bounds that cover the same rows.
    for bound in _bounds(formula, attribute.name, tree.Generalizes, tree.Specializes):
        threshold = bound.values[0]
        if attribute.kind == "date":  # the bound may just exclude an example's day
            outside = (attribute.rank(threshold) or 0) + (-1 if bound.op in LOWER else 1)
            if attribute.ranked(int(outside)) in data.columns[index].values:
                continue
        values.add(threshold)
    return {value for value in values if value is not None}


def query_marks(formula: tree.Formula, scale: Scale) -> list[int]:
    """Return the positions on a scale whose bounds a query may tell from their neighbours'."""
    bounds = _bounds(formula, scale.attribute.name, tree.Has, tree.Generalizes, tree.Specializes)
    values = {row[scale.index] for row in _instances(formula)}
    marks = [scale.edge(bound) + step for bound in bounds for step in (-1, 0, 1)]
    return marks + [position for value in values for position in scale.reach(value)]


def counts_own_mistakes(formula: tree.Formula) -> bool:
    """Return whether a query tests the mistakes on the space's own examples."""
    tests = tree.tests_in(formula)
    return any(isinstance(test, tree.Mistakes) and test.examples is None for test in tests)


class QueryFacts:
    """Writes the facts of a query, and adds the instances that it names to a problem's examples.

    `items` are then the attributes and conditions whose presence `bias.lp` must decide. Their
    numbers follow those of the bias statements.
    """

    def __init__(self, formula: tree.Formula, problem: SpaceProblem) -> None:
        self._problem = problem
        self._choices = list(enumerate(problem.menu.choices))
        self.items: list[str | Condition] = []
        self.text = tree.formula_facts(formula, self._test_facts)

    def _test_facts(self, node: int, test: tree.MemberTest) -> str:
        """Return the facts for one test of the query."""
        match test:
            case tree.Uses(name):
                return self._item_facts(node, [name])
            case tree.Has(conditions):
                return self._item_facts(node, list(conditions))
            case tree.Covers(instance):
                return facts("covering", [(node, self._problem.add_instance(instance))])
            case tree.Size():
                return facts("sizing", [node]) + tree.range_facts(node, test, len(self._choices))
            case tree.Mistakes():
                return self._mistake_facts(node, test)
            case tree.Generalizes(hypothesis):
                return self._generalizes_facts(node, hypothesis)
        return self._specializes_facts(node, test.hypothesis)

    def _item_facts(self, node: int, items: list[str | Condition]) -> str:
        """Return the facts for `uses` or `has`: the member must have each of some items."""
        bias = self._problem.data.bias
        start = len(bias.forbidden) + len(bias.required) + len(self.items)
        self.items += items
        return facts("asks_for", ((node, start + k) for k in range(len(items))))

    def _mistake_facts(self, node: int, test: tree.Mistakes) -> str:
        """Return the facts for `mistakes`: the examples to judge, and the range of their total."""
        problem = self._problem
        weights: Counter[tuple[int, bool]] = Counter()
        if test.examples is None:
            weights.update(problem.add_fallible_examples())
        else:
            weights.update((problem.add_instance(row), sign) for row, sign in test.examples)
        judged = (
            (node, example, "positive" if is_positive else "negative", rows)
            for (example, is_positive), rows in weights.items()
        )
        return facts("judging", judged) + tree.range_facts(node, test, weights.total())

    def _generalizes_facts(self, node: int, hypothesis: Hypothesis) -> str:
        """Return the facts for `generalizes H`.

        A member passes if H implies each of its conditions. So the facts list the choices that H
        does not imply, as `beyond`.
        """
        if hypothesis.conditions is None:
            return facts("all_of", [node])  # everything generalizes the empty hypothesis
        constraints = hypothesis.constraints()
        beyond = (
            (node, k)
            for k, choice in self._choices
            if not _implies(constraints.get(choice.condition.attribute, []), _meaning(choice))
        )
        return facts("above", [node]) + facts("beyond", beyond)

    def _specializes_facts(self, node: int, hypothesis: Hypothesis) -> str:
        """Return the facts for `specializes H`.

        A member passes if it implies each condition of H. Each of those is a goal, with some ways
        to imply it. A way is a list of choices, its steps, which the member must all make.
        """
        text = facts("below", [node])
        if hypothesis.conditions is None:
            return text + facts("to_imply", [(node, 0)])  # a goal that there is no way to imply
        for goal, condition in enumerate(hypothesis.conditions):
            text += facts("to_imply", [(node, goal)])
            for way, steps in enumerate(self._ways_to_imply(condition)):
                text += facts("way", [(node, goal, way)])
                text += facts("step", ((node, goal, way, k) for k in steps))
        return text

    def _ways_to_imply(self, goal: Condition) -> list[list[int]]:
        """Return the lists of choices that imply a condition together."""
        own = [(k, c) for k, c in self._choices if c.condition.attribute == goal.attribute]
        ways = [[k] for k, choice in own if _implies([_meaning(choice)], goal)]
        # A set implies the condition if it drops every value that the condition rejects.
        parts = {choice.condition.value: k for k, choice in own if choice.part}
        if parts:
            rejected = [v for v in own[0][1].condition.on.values if not goal.accepts(v)]
            if rejected and parts.keys() >= set(rejected):
                ways.append([parts[value] for value in rejected])
        return ways


def _meaning(choice: Choice) -> Condition:
    """Return what a choice means by itself. A part of a set keeps only the other known values."""
    condition = choice.condition
    if not choice.part:
        return condition
    return value_set(condition.on, [v for v in condition.on.values if v != condition.value])


def _implies(constraint: list[Condition], condition: Condition) -> bool:
    """Return whether the constraint on an attribute implies a condition on it."""
    attributes = (condition.on,)
    return Hypothesis(attributes, (condition,)) >= Hypothesis(attributes, tuple(constraint))
