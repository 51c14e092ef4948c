"""One IF … THEN … rule over a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace

from pyconcept.core.row_sets import members
from pyconcept.core.text import Json, html_table, plain, show, show_name
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Condition, conjunction
from pyconcept.tables.table import Table, read_row


@dataclass(frozen=True, repr=False)
class Rule:
    """`correct` and `wrong` are its record on the data that it was learned from, when known."""

    conditions: tuple[Condition, ...]
    target: str
    label: str
    correct: int | None = field(default=None, compare=False)
    wrong: int | None = field(default=None, compare=False)
    attributes: tuple[Attribute, ...] = field(default=(), compare=False)  # its table's, in order

    @property
    def size(self) -> int:
        return len(self.conditions)

    def covers(self, instance: object) -> bool:
        """Whether an instance (a list of values, a dict or an example) satisfies it."""
        attributes = used_attributes([self], self.attributes)
        if isinstance(values := getattr(instance, "values", None), tuple):
            instance = values  # an example of a dataset
        named = isinstance(instance, Mapping) or hasattr(instance, "to_dict")
        if not named and isinstance(instance, Sized) and len(instance) != len(attributes):
            attributes = self.attributes or attributes
        cells = dict(zip((a.name for a in attributes), read_row(instance, attributes), strict=True))
        return all(condition.accepts(cells[condition.attribute]) for condition in self.conditions)

    def rows(self, data: Table) -> list[int]:
        """The rows that satisfy every condition, numbered from 0."""
        return list(members(data.covered(self._under(data).conditions)))

    def _under(self, table: Table) -> Rule:
        """Return the rule with the table's declaration of each undeclared attribute."""

        def adopted(condition: Condition) -> Condition:
            if condition.on.written_at is None:
                return condition
            theirs = condition.on.adopting(table.attribute(condition.attribute))
            if theirs is condition.on:
                return condition
            values = tuple(theirs.named(plain(value)) for value in condition.values)
            is_single = not isinstance(condition.value, tuple)
            return Condition(theirs, condition.op, values[0] if is_single else values)

        return replace(self, conditions=tuple(map(adopted, self.conditions)))

    def record(self) -> str:
        return "" if self.correct is None else f"{self.correct} right, {self.wrong} wrong"

    def __repr__(self) -> str:
        then = f"{show_name(self.target)} = {show(self.label)}"
        return f"IF {conjunction(self.conditions)} THEN {then}"

    def _repr_html_(self) -> str:
        row = [conjunction(self.conditions), show(self.label), self.record()]
        return html_table([row], ["IF", f"THEN {self.target}", ""])

    def to_json(self) -> dict[str, Json]:
        return {
            "text": str(self),
            "correct": self.correct,
            "wrong": self.wrong,
            "if": [condition.to_json() for condition in self.conditions],
            "then": self.label,
        }


def rule_name(position: int, rules: int) -> str:
    """A rule's number from 1, or ELSE for the place after the last."""
    return "ELSE" if position == rules else str(position + 1)


def used_attributes(rules: Iterable[Rule], order: Sequence[Attribute]) -> tuple[Attribute, ...]:
    """The attributes that rules look at, in the order of their table."""
    used = {c.attribute: c.on for rule in rules for c in rule.conditions}
    return (*(used.pop(a.name) for a in order if a.name in used), *used.values())


def declarations(rules: Sequence[Rule], every: bool = False) -> list[str]:
    """The declarations that make printed rules a whole model, or those of `every` attribute."""
    needed = {c.attribute for rule in rules for c in rule.conditions if not c.is_self_evident}
    used = used_attributes(rules, rules[0].attributes if rules else ())
    return [declaration(a) for a in used if a.name in needed or (every and a.written_at is None)]


def declaration(attribute: Attribute) -> str:
    """Return the statement that declares an attribute in a file of rules."""
    # Values that nobody declared are left open, so that an edit may name new ones.
    is_open = attribute.kind == "nominal" and not (attribute.declared or attribute.has_lookalikes)
    return str(replace(attribute, values=()) if is_open else attribute) + attribute.spelling()
