"""The numbers that rules compare: their order, and the cuts between them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product

from pyconcept.core.effort import Effort
from pyconcept.core.thresholds import shortest
from pyconcept.logic.builtins import Exact, exact, spelled
from pyconcept.logic.clause import Clause, Literal, Row
from pyconcept.logic.enumerate.views import CUT, uncut
from pyconcept.logic.evaluate.least_model import firings
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains

_PER_NUMBER = 30  # steps to read and sort one
_PER_CLAUSE = 1000
_EXAMPLE, _VALUED = "", " "  # relations that no data can have


class NumberLine:
    """The numbers of the compared types, sorted. A place in `constants` stands for its number.

    `ranks` gives the first place of the same value, so 2 and 2.0 have one rank.
    """

    def __init__(self, task: Task, effort: Effort) -> None:
        compared = task.bias.compared
        facts = {**task.facts, task.head: _given(task)} if compared else {}
        found = domains(facts, task.types)
        self._of_type = {kind: found.get(kind, []) for kind in compared}
        read = {c: exact(c) for constants in self._of_type.values() for c in constants}
        effort.spend(_PER_NUMBER * len(read))
        # Floats are quick to compare, and the exact values settle their ties.
        ordered = sorted((_rounded(v), v, c) for c, v in read.items() if v is not None)
        self.constants = [constant for _, _, constant in ordered]
        self.values = [value for _, value, _ in ordered]
        first: dict[Exact, int] = {}
        self.ranks = [first.setdefault(value, place) for place, value in enumerate(self.values)]

    @cached_property
    def scales(self) -> dict[str, list[int]]:
        """The ranks that each type has, in order."""
        rank = dict(zip(self.constants, self.ranks, strict=True))
        of_type = self._of_type.items()
        return {kind: sorted({rank[c] for c in own if c in rank}) for kind, own in of_type}

    def cut(self, low: int, high: int) -> str:
        """The cut between two ranks."""
        return cut_between(self.values[low], self.values[high])

    def every_cut(self, clause: Clause, task: Task, effort: Effort) -> Iterator[Clause]:
        """The clause with each `CUT` in each gap of its variable's type."""
        kinds = {
            term: kind
            for literal in clause.body
            for term, kind in zip(
                literal.arguments, task.types.get(literal.signature, ()), strict=False
            )
        }

        def choices(literal: Literal) -> list[Literal]:
            if literal.arguments[-1] != CUT:
                return [literal]
            variable = literal.arguments[0]
            gaps = pairwise(self.scales.get(kinds.get(variable, ""), []))
            return [Literal(literal.relation, (variable, self.cut(*gap))) for gap in gaps]

        for body in product(*map(choices, clause.body)):
            effort.spend(0 if body == clause.body else _PER_CLAUSE)
            yield Clause(clause.head, body)


def _given(task: Task) -> list[Row]:
    return [*task.positives, *task.negatives, *task.facts.get(task.head, ())]


def _rounded(value: Exact) -> int | float:
    return value if isinstance(value, int) else float(value)


def cut_between(low: Exact, high: Exact) -> str:
    """The number with the fewest digits from `low` up to but not `high`.

    Beside a decimal it keeps a point, which tells an export that whole numbers won't do.
    """
    cut = spelled(Fraction(str(shortest(_rounded(low), _rounded(high)))))
    cut = cut if low <= (exact(cut) or 0) < high else spelled(low)
    needs_point = (low.denominator, high.denominator) != (1, 1) and cut.lstrip("-").isdigit()
    return f"{cut}.0" if needs_point else cut


def centred(clause: Clause, task: Task) -> Clause:
    """The clause with each cut as far from the examples as it can be, and covering the same ones.

    A search leaves a cut beside some value that the other conditions may have made irrelevant.
    """
    if task.unlisted or any(
        t.signature == task.head or not (t.builtin or t.signature in task.facts)
        for t in clause.body
    ):
        return clause
    for place, literal in enumerate(clause.body):
        if uncut(literal) != literal:
            body = list(clause.body)
            body[place] = _centred(clause, literal, task)
            clause = replace(clause, body=tuple(body))
    return clause


def _centred(clause: Clause, cut: Literal, task: Task) -> Literal:
    variable, number = cut.arguments
    facts = {**task.facts, (_EXAMPLE, task.head[1]): [*task.positives, *task.negatives]}
    others = [Literal(_EXAMPLE, clause.head.arguments), *(t for t in clause.body if t != cut)]
    valued = Clause(Literal(_VALUED, (*clause.head.arguments, variable)), tuple(others))
    extreme = max if cut.relation == ">" else min  # the value that decides for its example
    deciding: dict[Row, Exact] = {}
    for row in firings([valued], facts, Effort())[0]:
        if (value := exact(row[-1])) is not None:
            deciding[row[:-1]] = extreme(value, deciding.get(row[:-1], value))
    at = exact(str(number)) or 0
    below = [value for value in deciding.values() if value <= at]
    above = [value for value in deciding.values() if value > at]
    if not (below and above):
        return cut
    return Literal(cut.relation, (variable, cut_between(max(below), min(above))))
