"""Thresholds with the fewest digits that make the same cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pyconcept.effort import Effort
from pyconcept.languages.cuts import shortest
from pyconcept.languages.table.checker import TableChecker
from pyconcept.languages.table.conditions import usable_columns
from pyconcept.languages.table.constraints import constrained, named_conditions
from pyconcept.learners.job import Job
from pyconcept.model.condition import UPPER, Condition
from pyconcept.model.rule import Rule


def rounded(rules: Sequence[Rule], job: Job) -> list[Rule]:
    """The rules with round thresholds, but for those that a constraint wants as they are."""
    data, stated = job.data, named_conditions(job.data, job.extension)
    scales = {
        scale.attribute: scale for _, scale in usable_columns(data, shortest, stated) if scale
    }

    def round_one(condition: Condition) -> Condition:
        scale = scales.get(condition.on)
        return scale.threshold(condition.op in UPPER, scale.edge(condition)) if scale else condition

    new = [replace(rule, conditions=tuple(map(round_one, rule.conditions))) for rule in rules]
    if not constrained(data, job.extension):
        return new
    checker = TableChecker((), data, job.extension, Effort())
    return [a if checker.allows_rule(a.conditions) else b for a, b in zip(new, rules, strict=True)]
