"""Thresholds with the fewest digits that make the same cut."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from pyconcept.effort import Effort
from pyconcept.languages.table.constraints import Gate, constrained
from pyconcept.learners.job import Job
from pyconcept.model.condition import UPPER, Condition
from pyconcept.model.rule import Rule
from pyconcept.model.text import Value, to_number


def shortest(low: Value, high: Value) -> Value:
    """The roundest number from `low` up to but not `high`; of several, the nearest their middle."""
    start, end = Decimal(str(low)), Decimal(str(high))
    middle, place = (start + end) / 2, max(abs(start), abs(end)).adjusted() + 1
    for power in range(place, place - 20, -1):
        steps = (middle.scaleb(-power).to_integral_value(r) for r in (ROUND_FLOOR, ROUND_CEILING))
        for near in sorted((s.scaleb(power) for s in steps), key=lambda near: abs(near - middle)):
            number = to_number(str(near))
            if number is not None and low <= number < high:  # type: ignore[operator]
                return number
    return low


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
