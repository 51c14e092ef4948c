"""One IF … THEN … rule over a table, and the declarations that printed rules need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace

from pyconcept.core.coverage import rows_covered
from pyconcept.core.row_sets import members
from pyconcept.core.text import Json, html_table, plain, show, show_name
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.condition import Condition, conjunction
from pyconcept.tables.table import Table, read_row


@dataclass(frozen=True, repr=False)
class Rule:
    """A rule that predicts a class for the rows that satisfy all its conditions.

    Parameters
    ----------
    conditions : tuple of Condition
        The tests that a row must pass.
    target : str
        The name of the column that is predicted.
    label : str
        The class that is predicted.
    correct, wrong : int, optional
        How many training rows it got right and wrong, if that is known.
    attributes : tuple of Attribute, optional
        The attributes of its table, in order, by which a list of values is read.
    """

    conditions: tuple[Condition, ...]
    target: str
    label: str
    correct: int | None = field(default=None, compare=False)
    wrong: int | None = field(default=None, compare=False)
    attributes: tuple[Attribute, ...] = field(default=(), compare=False)  # its table's, in order

    @property
    def size(self) -> int:
        """The number of conditions."""
        return len(self.conditions)

    def covers(self, instance: object) -> bool:
        """Return whether an instance satisfies every condition.

        Parameters
        ----------
        instance : sequence, dict or Example
            A value for each attribute of the rule's table, or a dict by attribute.
        """
        attributes = used_attributes([self], self.attributes)
        if isinstance(values := getattr(instance, "values", None), tuple):
            instance = values  # an example of a dataset
        named = isinstance(instance, Mapping) or hasattr(instance, "to_dict")
        if not named and isinstance(instance, Sized) and len(instance) != len(attributes):
            attributes = self.attributes or attributes
        cells = dict(zip((a.name for a in attributes), read_row(instance, attributes), strict=True))
        return all(condition.accepts(cells[condition.attribute]) for condition in self.conditions)

    def rows(self, data: Table) -> list[int]:
        """Return the positions, from 0, of the rows that satisfy every condition.

        Parameters
        ----------
        data : Dataset
            The rows to test.
        """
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

    def _coverage(self, overall: float | None = None) -> str:
        """Return its coverage counts as text, or "" if they are not known."""
        if self.correct is None:
            return ""
        return rows_covered(self.correct, self.wrong or 0, self.target, self.label, overall)

    def __repr__(self) -> str:
        then = f"{show_name(self.target)} = {show(self.label)}"
        return f"IF {conjunction(self.conditions)} THEN {then}"

    def _repr_html_(self) -> str:
        row = [conjunction(self.conditions), show(self.label), self._coverage()]
        return html_table([row], ["IF", f"THEN {self.target}", ""])

    def to_json(self) -> dict[str, Json]:
        """Return the rule as a dict, with the keys that the command prints."""
        return {
            "text": str(self),
            "correct": self.correct,
            "wrong": self.wrong,
            "if": [condition.to_json() for condition in self.conditions],
            "then": self.label,
        }


def rule_name(position: int, rules: int) -> str:
    """Return a rule's number from 1, or "ELSE" for the position after the last rule."""
    return "ELSE" if position == rules else str(position + 1)


def used_attributes(rules: Iterable[Rule], order: Sequence[Attribute]) -> tuple[Attribute, ...]:
    """Return the attributes that some rules test, in the order of their table."""
    used = {c.attribute: c.on for rule in rules for c in rule.conditions}
    return (*(used.pop(a.name) for a in order if a.name in used), *used.values())


def declarations(rules: Sequence[Rule], every: bool = False) -> list[str]:
    """Return the declarations without which printed rules would mean something else.

    With `every`, each attribute that the rules use is declared, as in a saved file.
    """
    needed = {c.attribute for rule in rules for c in rule.conditions if not c.is_self_evident}
    used = used_attributes(rules, rules[0].attributes if rules else ())
    # `Size > small` alone implies an order of one value, and no declaration can state that.
    used = tuple(a for a in used if a.kind != "order" or len(a.values) > 1)
    return [declaration(a) for a in used if a.name in needed or (every and a.written_at is None)]


def declaration(attribute: Attribute) -> str:
    """Return the statement that declares an attribute in a file of rules."""
    # Values that nobody declared are left open, so that an edit may name new ones.
    is_open = attribute.kind == "nominal" and not (attribute.declared or attribute.has_lookalikes)
    return str(replace(attribute, values=()) if is_open else attribute) + attribute.spelling()
