"""Ask clingo whether the bias and an extension allow a rule, and if not, what the rule lacks.

Searches in Python can't read an extension, so they put their candidates to a `TableChecker`. It
grounds the constraints once, without any examples, and answers each question by solving under
assumptions. Answers are remembered, and conditions that the constraints can't tell apart share one.

The *bias* is the dataset's `forbid` and `require` statements. An *extension* is a user's file of
ASP constraints, such as `:- uses("Age"), uses("Sex").`
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.solver.facts import string
from pyconcept.solver.question import Question
from pyconcept.tables.candidates.choice import Choice, Menu
from pyconcept.tables.candidates.conditions import required_on
from pyconcept.tables.candidates.constraints import constraint_facts, constraint_programs
from pyconcept.tables.condition import UPPER, Condition
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

# How much of a condition the constraints look at: its attribute, also its operator, or all of it.
_ATTRIBUTE, _OPERATOR, _VALUE = 1, 2, 3
# Conditions. A larger core is shrunk by whole attributes only. Raising it takes more solver calls.
_SHRUNK_SINGLY = 64


class _Core(NamedTuple):
    """A reason for a refusal: each allowed rule with all of `having` also has one of `needs`."""

    having: set[int]
    needs: set[int]


class TableChecker:
    """Checks rules that are made of some conditions, which are numbered by their position."""

    def __init__(
        self,
        conditions: Sequence[Condition] | Menu,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
    ) -> None:
        menu = conditions if isinstance(conditions, Menu) else _menu(conditions, data)
        self._data = data
        self._extension = extension
        self._effort = effort
        self._conditions = [choice.condition for choice in menu.choices]
        text = menu.facts(data.bias.max_conditions)
        text += constraint_facts(menu.choices, data, extension)
        programs = ["hypothesis", *constraint_programs(data, extension)]
        self._solver = Question(programs, text, (), extension).ground(effort)
        self._detail = _detail(data, extension)
        self._allowed: dict[tuple[frozenset[int], bool], bool] = {}
        self._of_kind = {self._kind(c): number for number, c in enumerate(self._conditions)}
        self._cores: list[_Core] = []

    def allows(self, numbers: Iterable[int], *, exactly: bool = True) -> bool:
        """Return whether a rule is allowed. Unless `exactly`, a longer one with these will do."""
        chosen = frozenset(numbers)
        if (chosen, exactly) not in self._allowed:
            others = (k for k in range(len(self._conditions)) if exactly and k not in chosen)
            self._allowed[chosen, exactly] = self._possible(chosen, others)
        return self._allowed[chosen, exactly]

    def allows_rule(self, conditions: Sequence[Condition]) -> bool:
        """Return whether a rule is allowed, even if its conditions are not among the numbered ones.

        A numbered condition that looks the same to the constraints stands in for each of them.
        """
        kinds = {kind for condition in conditions if (kind := self._kind(condition))}
        if self._of_kind.keys() >= kinds:
            return self.allows(map(self._of_kind.__getitem__, kinds))
        checker = TableChecker(conditions, self._data, self._extension, self._effort)
        return checker.allows(range(len(conditions)))

    def needs(self, body: Collection[int]) -> set[int] | None:
        """Return None for an allowed rule, or else the conditions of which it must gain one.

        If that set is empty, no longer rule is allowed either. For example, under `require Age`,
        a rule without Age needs one of the conditions on Age.

        The reason for a refusal starts as "has these conditions, and lacks all the others". It is
        shrunk to an unsatisfiable core, by deleting each part that the refusal does not depend on.
        That core then answers for many other rules, without a call to clingo.
        """
        for having, needs in self._cores:
            if having.issubset(body) and needs.isdisjoint(body):
                return needs
        if self.allows_rule([self._conditions[number] for number in body]):
            return None
        having, needs = set(body), set()
        if self._possible(having, ()):  # some longer rule is allowed
            needs = set(range(len(self._conditions))) - having
        for number in sorted(having):
            if not self._possible(having - {number}, needs):
                having.remove(number)
        for name in dict.fromkeys(self._conditions[k].attribute for k in sorted(needs)):
            fewer = {k for k in needs if self._conditions[k].attribute != name}
            needs = needs if self._possible(having, fewer) else fewer
        if len(needs) <= _SHRUNK_SINGLY:
            for number in sorted(needs):
                if not self._possible(having, needs - {number}):
                    needs.remove(number)
        self._cores.append(_Core(having, needs))
        return needs

    def _possible(self, having: Iterable[int], lacking: Iterable[int]) -> bool:
        """Return whether some allowed rule has all of `having`, and none of `lacking`."""
        assume = [(("chosen", k), True) for k in sorted(having)]
        assume += [(("chosen", k), False) for k in sorted(lacking)]
        return self._solver.first(assume) is not None

    def _kind(self, condition: Condition) -> tuple[object, ...]:
        """Return as much of a condition as the constraints can see, which may be nothing.

        If they only ask whether a rule uses Age, every condition on Age has the kind ("Age",).
        """
        return (condition.attribute, condition.op, condition)[: self._detail[condition.attribute]]


def _menu(conditions: Sequence[Condition], data: Dataset) -> Menu:
    """Return a menu for the rules of a list, which may hold several conditions on one attribute.

    So each condition gets a slot of its own. The exception is one that would repeat or contradict a
    required condition: those share a slot, which the required one must then take.
    """
    menu = Menu()
    slots: dict[object, int] = {}
    for number, condition in enumerate(conditions):
        required = required_on(condition.on, data.bias)
        all_bounds = condition.is_bound and all(c.is_bound for c in required)
        is_upper = all_bounds and condition.op in UPPER
        competes = any(not all_bounds or (c.op in UPPER) == is_upper for c in required)
        slot = (condition.attribute, is_upper) if competes else number
        menu.add(Choice(condition, 2 * slots.setdefault(slot, number)))
    return menu


def _detail(data: Dataset, extension: Extension | None) -> dict[str, int]:
    """Return, for each attribute, how much of its conditions the constraints look at."""
    detail = dict.fromkeys(data.names, 0)
    for item in (*data.bias.forbidden, *data.bias.required):
        name, depth = (item, _ATTRIBUTE) if isinstance(item, str) else (item.attribute, _VALUE)
        detail[name] = max(detail.get(name, 0), depth)
    uses = extension.uses if extension else ()
    for use in uses:
        if (use.name, len(use.arguments)) in (("uses", 1), ("condition", 3)):
            attribute, value = use.arguments[0], use.arguments[-1]
            ignores_value = value == "_" and not data.bias.sets
            if use.name == "uses":
                depth = _ATTRIBUTE
            elif ignores_value:
                depth = _OPERATOR
            else:
                depth = _VALUE
            is_variable = not attribute.startswith('"')
            for name in data.names:
                if is_variable or attribute == string(name):
                    detail[name] = max(detail[name], depth)
    return detail
