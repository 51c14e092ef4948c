"""Thresholds with the fewest digits that make the same cut."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from pyconcept.effort import Effort
from pyconcept.languages.cuts import shortest
from pyconcept.languages.table.constraints import Gate, constrained
from pyconcept.learners.job import Job
from pyconcept.model.condition import UPPER, Condition
from pyconcept.model.rule import Rule


def rounded(rules: Sequence[Rule], job: Job) -> list[Rule]:
    """The rules with round thresholds, but for those that a constraint wants as they are."""
    data = job.data

    def cut(condition: Condition) -> tuple[str, bool, int]:
        find = bisect_right if condition.op in ("<=", ">") else bisect_left
        above = find(data.column(condition.attribute).values, condition.value)
        return condition.attribute, condition.op in UPPER, above

    required = (c for c in data.bias.required if isinstance(c, Condition) and c.op != "=")
    stated = {cut(c): c for c in required if c.on.kind == "number" and c.op != "!="}

    def round_one(condition: Condition) -> Condition:
        if condition.on.kind != "number":
            return condition
        values, (_, _, above) = data.column(condition.attribute).values, cut(condition)
        if cut(condition) in stated or not 0 < above < len(values):
            return stated.get(cut(condition), condition)
        return replace(condition, value=shortest(values[above - 1], values[above]))

    new = [replace(rule, conditions=tuple(map(round_one, rule.conditions))) for rule in rules]
    if not constrained(data, job.extension):
        return new
    numbers = {c: k for k, c in enumerate(dict.fromkeys(c for r in new for c in r.conditions))}
    gate = Gate(list(numbers), data, job.extension, Effort())
    allowed = (gate.allows(map(numbers.__getitem__, rule.conditions)) for rule in new)
    return [a if ok else b for a, b, ok in zip(new, rules, allowed, strict=True)]
