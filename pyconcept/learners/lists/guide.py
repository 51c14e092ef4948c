"""Why the bias or an extension refuses a rule, in a form that a search can steer by."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from pyconcept.languages.table.choice import Menu
from pyconcept.languages.table.constraints import Gate
from pyconcept.learners.job import Job
from pyconcept.model.condition import LOWER, UPPER, Condition, Op
from pyconcept.model.text import to_number
from pyconcept.solving.facts import string

_ATTRIBUTE, _OPERATOR, _VALUE = 1, 2, 3


class Refusal(NamedTuple):
    """A rule that has all of `having` must also have one of `needs`."""

    having: frozenset[int]
    needs: frozenset[int]


class Guide(Gate):
    def __init__(self, conditions: Sequence[Condition] | Menu, job: Job) -> None:
        super().__init__(conditions, job.data, job.extension, job.effort)
        if isinstance(conditions, Menu):
            conditions = [choice.condition for choice in conditions.choices]
        self._job = job
        self.refusals: list[Refusal] = []
        self._by_attribute: dict[str, list[int]] = {}
        for number, condition in enumerate(conditions):
            self._by_attribute.setdefault(condition.attribute, []).append(number)
        # Clingo is asked about one of each kind, which makes most questions repeat.
        kinds = _kinds(conditions, job)
        firsts = {kind: number for number, kind in reversed(list(enumerate(kinds)))}
        self._standing_in = [firsts[kind] if kind else None for kind in kinds]
        self._watched = [len(kind) == _VALUE for kind in kinds]
        self._origins: dict[int, int] = {}

    def allows_new(self, body: Sequence[Condition]) -> bool:
        """Whether a rule is allowed whose conditions need not be among the known ones."""
        job = self._job
        return Gate(body, job.data, job.extension, job.effort).allows(range(len(body)))

    def watches(self, number: int) -> bool:
        """Whether a constraint may depend on the condition's very value."""
        return self._watched[self._origins.get(number, number)]

    def treat_alike(self, new: int, number: int) -> None:
        """Take in a condition that differs from a known one only in a value that is not watched."""
        self._origins[new] = self._origins.get(number, number)

    def refusal(self, body: Collection[int]) -> Refusal | None:
        """None for an allowed rule. Otherwise a reason, which holds for as many as can be."""
        body = [self._origins.get(number, number) for number in body]
        for known in self.refusals:
            if known.having.issubset(body) and known.needs.isdisjoint(body):
                return known
        if self.allows(k for number in body if (k := self._standing_in[number]) is not None):
            return None
        having = set(body)
        needs = {k for numbers in self._by_attribute.values() for k in numbers} - having
        if not self._possible(having, ()):
            needs = set()
        for number in sorted(having):
            if not self._possible(having - {number}, needs):
                having.remove(number)
        for numbers in self._by_attribute.values() if needs else ():
            if not self._possible(having, fewer := needs.difference(numbers)):
                needs = fewer
        self.refusals.append(Refusal(frozenset(having), frozenset(needs)))
        return self.refusals[-1]

    def _possible(self, having: Iterable[int], lacking: Iterable[int]) -> bool:
        assume = [(("chosen", k), True) for k in sorted(having)]
        assume += [(("chosen", k), False) for k in sorted(lacking)]
        return self._solver.first(assume) is not None


def _kinds(conditions: Sequence[Condition], job: Job) -> list[tuple[object, ...]]:
    """As much of each condition as the constraints can see: attribute, operator and value."""
    seen: dict[str | None, int] = {None: 0}  # under None, of every attribute
    for item in (*job.data.bias.forbidden, *job.data.bias.required):
        name = string(item if isinstance(item, str) else item.attribute)
        seen[name] = max(seen.get(name, 0), _ATTRIBUTE if isinstance(item, str) else _VALUE)
    for use in job.extension.uses if job.extension else ():
        if (use.name, len(use.arguments)) in (("uses", 1), ("condition", 3)):
            about = use.arguments[0] if use.arguments[0][0] == '"' else None
            blind = use.arguments[-1] == "_" and not job.data.bias.sets
            depth = _ATTRIBUTE if use.name == "uses" else _OPERATOR if blind else _VALUE
            seen[about] = max(seen.get(about, 0), depth)
    depths = (max(seen[None], seen.get(string(c.attribute), 0)) for c in conditions)
    return [(c.attribute, c.op, c)[:depth] for c, depth in zip(conditions, depths, strict=True)]


def stated(job: Job) -> list[str | Condition]:
    """The attributes and conditions that a rule may have to hold, so they must be on offer."""
    data = job.data
    items = list(data.bias.required)
    for item in data.bias.required:
        if isinstance(item, Condition) and item.on.ordered and item.op == "=":
            items += [replace(item, op=">="), replace(item, op="<=")]
    attributes = {string(attribute.name): attribute for attribute in data.attributes}
    for use in job.extension.uses if job.extension else ():
        if use.arguments and (attribute := attributes.get(use.arguments[0])):
            items.append(attribute.name)
            op, value = (text.strip('"') for text in (*use.arguments[1:], "", "")[:2])
            number = to_number(value)
            if use.name == "condition" and op in LOWER + UPPER and attribute.numeric:
                items += [] if number is None else [Condition(attribute, cast(Op, op), number)]
    return [i for i in items if isinstance(i, str) or not (i.on.ordered and i.op == "=")]
