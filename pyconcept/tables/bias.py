"""The declared bias of a table: which conditions a hypothesis or a rule may use."""

from __future__ import annotations

from dataclasses import dataclass

from pyconcept.core.text import show_name
from pyconcept.tables.condition import Condition


@dataclass(frozen=True)
class Bias:
    """The restrictions that a dataset's bias statements make. It prints as those statements.

    Parameters
    ----------
    forbidden, required : tuple of str or Condition
        What a rule may never use, and what it must use. A string names a whole attribute.
    max_conditions, max_rules : int, optional
        The most conditions in a rule, and the most rules in a model.
    negation : bool, optional
        Whether `!=` is allowed on attributes of three or more values. None leaves it to the method.
    sets : bool, default False
        Whether `IN {...}` is allowed on those attributes.
    missing : bool, optional
        Whether `IS MISSING` and `IS KNOWN` are allowed. None allows them in rules but not in
        version spaces, on columns that have missing values.
    """

    forbidden: tuple[str | Condition, ...] = ()
    required: tuple[str | Condition, ...] = ()
    max_conditions: int | None = None
    max_rules: int | None = None
    negation: bool | None = None
    sets: bool = False
    missing: bool | None = None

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
