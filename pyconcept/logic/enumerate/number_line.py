"""The numbers that rules compare: their order, and the thresholds between them.

Every threshold in the interval between two neighbouring values covers the same examples. So the
search works with the positions of values on a `NumberLine`, and a number is chosen only when a rule
is written out. `centred` then moves it as far from the examples as it can go.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product

from pyconcept.core.effort import Effort
from pyconcept.core.thresholds import shortest
from pyconcept.logic.builtins import Exact, exact, spelled
from pyconcept.logic.clause import Clause, Literal, Row
from pyconcept.logic.enumerate.computed_values import result_type
from pyconcept.logic.enumerate.views import THRESHOLD, View, without_threshold
from pyconcept.logic.evaluate.least_model import firings
from pyconcept.logic.literal import unnested
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains

_STEPS_PER_NUMBER = 30  # to read and sort one
_STEPS_PER_CLAUSE = 1000
_EXAMPLE, _VALUED = "", " "  # names of relations that no data can have


class NumberLine:
    """All the numbers of the compared types, and those that some views compute, in rising order.

    Attributes
    ----------
    constants, values
        Each number as the data spells it, and its exact value.
    ranks
        For each number, the first position that has the same value. So 2 and 2.0 have one rank.
    """

    def __init__(self, task: Task, views: Iterable[View], effort: Effort) -> None:
        compared = task.bias.numbers
        facts = {**task.facts, task.head: _target_tuples(task)} if compared else {}
        found = domains(facts, task.types)
        self._of_type = {kind: found.get(kind, []) for kind in compared}
        for view in views:
            if view.computes:
                self._of_type.setdefault(view.types[-1], []).extend(set(view.columns[-1]))
        read = {c: exact(c) for constants in self._of_type.values() for c in constants}
        effort.spend(_STEPS_PER_NUMBER * len(read))
        # Floats are quick to compare, and the exact values settle their ties.
        ordered = sorted((_rounded(v), v, c) for c, v in read.items() if v is not None)
        self.constants = [constant for _, _, constant in ordered]
        self.values = [value for _, value, _ in ordered]
        first: dict[Exact, int] = {}
        self.ranks = [first.setdefault(value, place) for place, value in enumerate(self.values)]

    @cached_property
    def scales(self) -> dict[str, list[int]]:
        """The ranks of the numbers that each type has, in rising order."""
        rank = dict(zip(self.constants, self.ranks, strict=True))
        of_type = self._of_type.items()
        return {kind: sorted({rank[c] for c in own if c in rank}) for kind, own in of_type}

    def threshold(self, low: int, high: int) -> str:
        """Return the threshold to print for the interval between two ranks."""
        return threshold_between(self.values[low], self.values[high])

    def with_every_threshold(self, clause: Clause, task: Task, effort: Effort) -> Iterator[Clause]:
        """Yield the clause with each `THRESHOLD` set in each interval of its variable's type."""
        kinds = {
            term: kind
            for literal in clause.body
            for term, kind in zip(
                literal.arguments, task.types.get(literal.signature, ()), strict=False
            )
        }
        for literal in clause.body:
            if literal.result is not None and literal.inputs:
                kind = result_type(literal, kinds.get(literal.inputs[0], ""))
                kinds.setdefault(literal.result, kind)

        def choices(literal: Literal) -> list[Literal]:
            if literal.arguments[-1] != THRESHOLD:
                return [literal]
            variable = literal.arguments[0]
            intervals = pairwise(self.scales.get(kinds.get(variable, ""), []))
            return [Literal(literal.relation, (variable, self.threshold(*i))) for i in intervals]

        for body in product(*map(choices, clause.body)):
            effort.spend(0 if body == clause.body else _STEPS_PER_CLAUSE)
            yield Clause(clause.head, body)


def _target_tuples(task: Task) -> list[Row]:
    return [*task.positives, *task.negatives, *task.facts.get(task.head, ())]


def _rounded(value: Exact) -> int | float:
    return value if isinstance(value, int) else float(value)


def threshold_between(low: Exact, high: Exact) -> str:
    """Return the number with the fewest digits that is at least `low` and less than `high`.

    Beside a decimal it keeps its point, which tells an export that whole numbers will not do.
    """
    text = spelled(Fraction(str(shortest(_rounded(low), _rounded(high)))))
    if not low <= (exact(text) or 0) < high:  # the two are too close for floats to tell apart
        text = spelled(low)
    needs_point = (low.denominator, high.denominator) != (1, 1) and text.lstrip("-").isdigit()
    return f"{text}.0" if needs_point else text


def centred(clause: Clause, task: Task) -> Clause:
    """Return a clause that covers the same examples, with each threshold far from all of them.

    The search leaves a threshold beside some value that the other conditions may have made
    irrelevant. Nothing is moved if the examples or the facts that the rule reads are not all
    listed, since the rule's coverage could then change.
    """
    reads_only_facts = all(
        literal.signature != task.head and (literal.builtin or literal.signature in task.facts)
        for literal in unnested(clause.body)
    )
    if task.unlisted or not reads_only_facts:
        return clause
    for place, literal in enumerate(clause.body):
        if without_threshold(literal) != literal:
            body = list(clause.body)
            body[place] = _centred(clause, literal, task)
            clause = replace(clause, body=tuple(body))
    return clause


def _centred(clause: Clause, comparison: Literal, task: Task) -> Literal:
    """Return one comparison of a clause, with its threshold between the values that matter."""
    variable, threshold = comparison.arguments
    # List the values that the variable takes in each example, under the other conditions.
    facts = {**task.facts, (_EXAMPLE, task.head[1]): [*task.positives, *task.negatives]}
    others = [literal for literal in clause.body if literal != comparison]
    head = Literal(_VALUED, (*clause.head.arguments, variable))
    query = Clause(head, (Literal(_EXAMPLE, clause.head.arguments), *others))
    # An example passes `>` if its greatest value does, and `<=` if its least value does.
    extreme = max if comparison.relation == ">" else min
    deciding: dict[Row, Exact] = {}
    for row in firings([query], facts, Effort())[0]:
        if (value := exact(row[-1])) is not None:
            deciding[row[:-1]] = extreme(value, deciding.get(row[:-1], value))
    at = exact(str(threshold)) or 0
    below = [value for value in deciding.values() if value <= at]
    above = [value for value in deciding.values() if value > at]
    if not (below and above):
        return comparison
    return Literal(comparison.relation, (variable, threshold_between(max(below), min(above))))
