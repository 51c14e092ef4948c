"""Whether the bias and an extension allow a rule over a table, and if not, what it lacks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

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

_ATTRIBUTE, _OPERATOR, _VALUE = 1, 2, 3  # how much of a condition a constraint looks at
_SHRUNK_SINGLY = 64  # conditions in a core; a larger one is shrunk by whole attributes only


class TableChecker:
    """Asks clingo about rules made of some numbered conditions."""

    def __init__(
        self,
        conditions: Sequence[Condition] | Menu,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
    ) -> None:
        menu = conditions if isinstance(conditions, Menu) else _menu(conditions, data)
        self._setting, self._conditions = (
            (data, extension, effort),
            [c.condition for c in menu.choices],
        )
        text = menu.facts(data.bias.max_conditions) + constraint_facts(
            menu.choices, data, extension
        )
        programs = ["hypothesis", *constraint_programs(data, extension)]
        self._solver = Question(programs, text, (), extension).ground(effort)
        self._depths = _depths(data, extension)
        self._allowed: dict[tuple[frozenset[int], bool], bool] = {}
        self._of_kind = {self._kind(c): number for number, c in enumerate(self._conditions)}
        self._cores: list[tuple[set[int], set[int]]] = []

    def allows(self, numbers: Iterable[int], *, exactly: bool = True) -> bool:
        """Whether the rule is allowed; or, unless `exactly`, some rule with these and more."""
        chosen = frozenset(numbers)
        if (chosen, exactly) not in self._allowed:
            others = (k for k in range(len(self._conditions)) if exactly and k not in chosen)
            self._allowed[chosen, exactly] = self._possible(chosen, others)
        return self._allowed[chosen, exactly]

    def allows_rule(self, conditions: Sequence[Condition]) -> bool:
        """The same for any conditions. One of each kind stands in, so most questions repeat."""
        kinds = {kind for condition in conditions if (kind := self._kind(condition))}
        if self._of_kind.keys() >= kinds:
            return self.allows(map(self._of_kind.__getitem__, kinds))
        return TableChecker(conditions, *self._setting).allows(range(len(conditions)))

    def needs(self, body: Collection[int]) -> set[int] | None:
        """None for an allowed rule. Otherwise the conditions of which it must gain one.

        Each refusal is shrunk by deletion to a core, which then answers for many other rules.
        """
        for having, needs in self._cores:
            if having.issubset(body) and needs.isdisjoint(body):
                return needs
        if self.allows_rule([self._conditions[number] for number in body]):
            return None
        having, needs = set(body), set()
        if self._possible(having, ()):
            needs = set(range(len(self._conditions))) - having
        for number in sorted(having):
            if not self._possible(having - {number}, needs):
                having.remove(number)
        for name in dict.fromkeys(self._conditions[k].attribute for k in sorted(needs)):
            fewer = {k for k in needs if self._conditions[k].attribute != name}
            needs = needs if self._possible(having, fewer) else fewer
        for number in sorted(needs) if len(needs) <= _SHRUNK_SINGLY else ():
            if not self._possible(having, needs - {number}):
                needs.remove(number)
        self._cores.append((having, needs))
        return needs

    def _possible(self, having: Iterable[int], lacking: Iterable[int]) -> bool:
        assume = [(("chosen", k), True) for k in sorted(having)]
        assume += [(("chosen", k), False) for k in sorted(lacking)]
        return self._solver.first(assume) is not None

    def _kind(self, condition: Condition) -> tuple[object, ...]:
        """As much of a condition as the constraints can see."""
        return (condition.attribute, condition.op, condition)[: self._depths[condition.attribute]]


def _menu(conditions: Sequence[Condition], data: Dataset) -> Menu:
    """A list's rules may hold any conditions together, but none beside a required one."""
    menu = Menu()
    slots: dict[object, int] = {}
    for number, condition in enumerate(conditions):
        required = required_on(condition.on, data.bias)
        paired = condition.is_bound and all(c.is_bound for c in required)
        upper = paired and condition.op in UPPER
        beside = any(not paired or (c.op in UPPER) == upper for c in required)
        slot = (condition.attribute, upper) if beside else number
        menu.add(Choice(condition, 2 * slots.setdefault(slot, number)))
    return menu


def _depths(data: Dataset, extension: Extension | None) -> dict[str, int]:
    """For each attribute, how closely the constraints look at its conditions."""
    depths = dict.fromkeys(data.names, 0)
    for item in (*data.bias.forbidden, *data.bias.required):
        name, depth = (item, _ATTRIBUTE) if isinstance(item, str) else (item.attribute, _VALUE)
        depths[name] = max(depths.get(name, 0), depth)
    for use in extension.uses if extension else ():
        if (use.name, len(use.arguments)) in (("uses", 1), ("condition", 3)):
            blind = use.arguments[-1] == "_" and not data.bias.sets
            depth = _ATTRIBUTE if use.name == "uses" else _OPERATOR if blind else _VALUE
            for name in data.names:
                if use.arguments[0][0] != '"' or use.arguments[0] == string(name):
                    depths[name] = max(depths[name], depth)
    return depths
