"""What a hypothesis or rule over a table may say."""

from __future__ import annotations

from dataclasses import dataclass

from pyconcept.core.text import show_name
from pyconcept.tables.condition import Condition


@dataclass(frozen=True)
class Bias:
    """It prints as its statements. A string in `forbidden` or `required` names an attribute."""

    forbidden: tuple[str | Condition, ...] = ()
    required: tuple[str | Condition, ...] = ()
    max_conditions: int | None = None
    max_rules: int | None = None
    negation: bool | None = None  # offer != on attributes of three or more values; None: unstated
    sets: bool = False  # offer IN {...} on them
    missing: bool | None = None  # offer IS MISSING and IS KNOWN; None: in rules, where gaps are

    def __str__(self) -> str:
        lines = [
            f"{verb} {show_name(item) if isinstance(item, str) else item}"
            for verb, items in (("forbid", self.forbidden), ("require", self.required))
            for item in items
        ]
        limits = (("conditions", self.max_conditions), ("rules", self.max_rules))
        lines += [f"max {what} {limit}" for what, limit in limits if limit is not None]
        stated = {"negation": self.negation, "sets": self.sets or None, "missing": self.missing}
        lines += [
            f"{'allow' if allowed else 'disallow'} {what}"
            for what, allowed in stated.items()
            if allowed is not None
        ]
        return "\n".join(lines)
