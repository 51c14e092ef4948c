"""What a rule list and a program share: what is known of them, and how that prints."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import pyconcept
from pyconcept.core.claim import Claim
from pyconcept.core.text import Json
from pyconcept.errors import printable

if TYPE_CHECKING:
    from pyconcept.core.result import AnyRule, RuleResult
    from pyconcept.core.scorecard import Validation

R_co = TypeVar("R_co", bound="AnyRule", covariant=True)

_COMMENT_COLUMN = 72  # records line up, unless a rule is longer than this


@dataclass(frozen=True, kw_only=True, repr=False)
class LearnedModel(Generic[R_co]):
    """Rules that are printed, saved and applied. None of these fields counts for equality."""

    claim: Claim = field(default=Claim(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # what is claimed, and what was cut
    validation: Validation | None = field(default=None, compare=False)
    trace: tuple[RuleResult[R_co], ...] = field(default=(), compare=False)  # covering's searches
    balanced_by_default: bool = field(default=False, compare=False)  # no cost was asked for

    @property
    def optimal(self) -> bool:
        return self.claim.proved

    def lines(self) -> list[str]:
        """The rules with their records, and any statement that their meaning needs."""
        raise NotImplementedError

    def summary(self) -> list[str]:
        """The size and the record of the whole, if it was learned."""
        raise NotImplementedError

    def export(self, language: str) -> str:
        """The rules in another tool's language."""
        raise NotImplementedError

    def saved(self, language: str | None = None) -> str:
        """The text of its file, in this language or another."""
        raise NotImplementedError

    def remarks(self, mark: str = "#") -> list[str]:
        """Comments on the whole model."""
        validated = self.validation.lines() if self.validation else []
        return [f"{mark} {printable(line)}" for line in (*self.summary(), *self.notes, *validated)]

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as the saved text, so that a pickle does not depend on where classes live."""
        return pyconcept._unpickle_rules, (self._pickled_text(),), self.__getstate__()

    def _pickled_text(self) -> str:
        return str(self)

    def __getstate__(self) -> dict[str, Any]:
        """Return what the saved text leaves out, in Python's own types. The trace is not kept."""
        return {
            "claim": asdict(self.claim),
            "notes": self.notes,
            "validation": self.validation and self.validation.state(),
            "balanced_by_default": self.balanced_by_default,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        from pyconcept.core.scorecard import Validation

        validation = state["validation"] and Validation.from_state(state["validation"])
        vars(self).update(state, claim=Claim(**state["claim"]), validation=validation)

    def __copy__(self) -> Self:
        return self  # it never changes

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Json]:
        more: dict[str, Json] = {
            "notes": list(self.notes),
            "cross_validation": self.validation.to_json() if self.validation else None,
            "trace": [result.to_json().get("trace", []) for result in self.trace],
        }
        return {"optimal": self.optimal} | {key: value for key, value in more.items() if value}


def recorded_lines(rules: Iterable[tuple[str, str]]) -> list[str]:
    """Each rule's text, with its record as a comment."""
    listed = list(rules)
    width = max((len(text) for text, _ in listed if len(text) <= _COMMENT_COLUMN), default=0)
    return [f"{text:{width}}    # {record}" if record else text for text, record in listed]
