"""The version space of single rules, ordered by θ-subsumption."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pyconcept.effort import Effort, keeping
from pyconcept.errors import Interrupted, LimitError
from pyconcept.languages.clauses.bodies import SizeBound
from pyconcept.languages.clauses.checker import ClauseChecker, Extend
from pyconcept.languages.clauses.enumeration import JoinedRule, Rules
from pyconcept.languages.clauses.prepare import (
    flattened,
    limited,
    search_effort,
    stated_limits,
    unconfirmed,
)
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.model.text import counted

_PER_LITERAL = 250
_PER_MATCH = 12


@dataclass(frozen=True, repr=False)
class ClauseSpace:
    """The rules that cover every positive and no negative, each once up to renaming.

    It is exact for rules of up to `conditions` conditions. That is the bias's limit when it is
    `complete`, and otherwise as far as the search came. Of rules that subsume each other, S and
    G hold the shortest.
    """

    members: tuple[Clause, ...]
    specific: tuple[Clause, ...]
    general: tuple[Clause, ...]
    conditions: int
    complete: bool
    within: str = field(default="", compare=False)

    def count(self) -> int:
        if not self.complete:
            raise LimitError(
                f"only rules of up to {counted(self.conditions, 'condition')} were all tried",
                "Lower --max-conditions or --max-variables, or give a longer --time-limit.",
            )
        return len(self.members)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self.members)

    def __contains__(self, rule: object) -> bool:
        if not isinstance(rule, Clause):
            return False
        form = canonical(Clause.of(rule.head, rule.body))
        return any(canonical(member) == form for member in self if member.size == rule.size)

    def __repr__(self) -> str:
        reach = "" if self.complete else f" of up to {counted(self.conditions, 'condition')}"
        sizes = f"{len(self.specific)} in S, {len(self.general)} in G"
        return f"<ClauseSpace: {counted(len(self.members), 'rule')}{reach}, {sizes}>"


def clause_space(
    task: Task, *, extend: Extend = None, time_limit: float | None = None, **limits: Any
) -> ClauseSpace:
    """Options: `max_conditions`, `max_variables`, `extend` and `time_limit`."""
    task, effort = limited(task, **limits), search_effort(task, time_limit)
    flat = flattened(task, effort)
    checker = ClauseChecker(flat, extend)
    within = stated_limits(flat) + "; under the extension" * (extend is not None)
    space = ClauseSpace((), (), (), 0, False, within)
    rules = Rules(flat, checker, effort, pruned=False, consistent=True)
    everyone = rules.language.positives
    try:
        with keeping(lambda: space if space.conditions else None):
            for size in range(2, rules.most + 1):
                forms: dict[Clause, JoinedRule] = {}
                for found in rules.search(rules.top_level, _only(everyone, size)):
                    if found and found.size == size:
                        effort.spend(_PER_LITERAL * size)
                        forms[canonical(rules.clause(found))] = found
                if rules.skipped:
                    raise LimitError("some rules have too many bindings", "Lower --max-variables.")
                effort.spend(_PER_LITERAL * size * len(forms))
                allowed = [form for form, found in forms.items() if rules.allows(found)]
                added = sorted((readable(form, task.bias.inputs) for form in allowed), key=str)
                space = _grown(space, added, size - 1, size == rules.most, effort)
    except Interrupted as stop:
        raise Interrupted(stop.best and _confirmed(space, task)) from None
    return _confirmed(space, task)


def _only(everyone: int, size: int) -> SizeBound:
    return lambda positives: size if positives == everyone else 0


def _grown(
    space: ClauseSpace, added: list[Clause], conditions: int, last: bool, effort: Effort
) -> ClauseSpace:
    def subsumes(one: Clause, other: Clause) -> bool:
        return one.subsumes(other, lambda tries: effort.spend(_PER_MATCH * tries))

    specific, general = list(space.specific), list(space.general)
    for rule in added:
        if not any(subsumes(other, rule) for other in general):
            general = [other for other in general if not subsumes(rule, other)] + [rule]
        if not any(subsumes(rule, other) for other in reversed(specific)):
            specific = [other for other in specific if not subsumes(other, rule)] + [rule]
    members = (*space.members, *added)
    return ClauseSpace(members, tuple(specific), tuple(general), conditions, last, space.within)


def _confirmed(space: ClauseSpace, task: Task) -> ClauseSpace:
    """Every member lies between S and G, so it is enough for clingo to confirm those."""
    rules = (*space.specific, *space.general)
    for rule in Program(rules, needed(task.background, rules)).score(task).records[:-1]:
        if (rule.correct, rule.wrong) != (len(task.positives), 0):
            raise unconfirmed()
    return space
