"""An ordered list of rules: the model that is printed, saved and applied."""

from __future__ import annotations

from dataclasses import dataclass, field

from pyconcept.model.attribute import Attribute
from pyconcept.model.rule import Rule


@dataclass(frozen=True, repr=False)
class RuleList:
    """The first rule that matches decides; with no match, `default` does."""

    rules: tuple[Rule, ...]
    target: str
    default: str | None = None
    attributes: tuple[Attribute, ...] = field(default=(), compare=False)  # as declared, in order
