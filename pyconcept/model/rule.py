"""One IF … THEN … rule over a table."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pyconcept.model.bits import members
from pyconcept.model.condition import Condition, conjunction
from pyconcept.model.table import Table, read_row
from pyconcept.model.text import html_table, show, show_name


@dataclass(frozen=True, repr=False)
class Rule:
    """`correct` and `wrong` are its record on the data that it was learned from, when known."""

    conditions: tuple[Condition, ...]
    target: str
    label: str
    correct: int | None = field(default=None, compare=False)
    wrong: int | None = field(default=None, compare=False)

    @property
    def size(self) -> int:
        return len(self.conditions)

    def covers(self, instance: object) -> bool:
        """Whether an instance, given as a dict by attribute, satisfies every condition."""
        row = read_row(instance, [condition.on for condition in self.conditions])
        return all(map(Condition.accepts, self.conditions, row))

    def rows(self, data: Table) -> list[int]:
        """The rows that satisfy every condition, numbered from 0."""
        return list(members(data.covered(self.conditions)))

    def record(self) -> str:
        return "" if self.correct is None else f"{self.correct} right, {self.wrong} wrong"

    def __repr__(self) -> str:
        then = f"{show_name(self.target)} = {show(self.label)}"
        return f"IF {conjunction(self.conditions)} THEN {then}"

    def _repr_html_(self) -> str:
        row = [conjunction(self.conditions), show(self.label), self.record()]
        return html_table([row], ["IF", f"THEN {self.target}", ""])

    def to_json(self) -> dict[str, Any]:
        return {
            "text": str(self),
            "correct": self.correct,
            "wrong": self.wrong,
            "if": [condition.to_json() for condition in self.conditions],
            "then": self.label,
        }
