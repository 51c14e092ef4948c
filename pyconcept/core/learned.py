"""The base class of learned models: `RuleList` on tables, and `Program` on relations.

It holds what is known about how a model was learned, and prints that as comments under the rules.
"""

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

_COMMENT_COLUMN = 72  # coverage counts line up, unless a rule is longer than this


@dataclass(frozen=True, kw_only=True, repr=False)
class LearnedModel(Generic[R_co]):
    """A model of several rules. None of the fields declared here counts for equality."""

    claim: Claim = field(default=Claim(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # printed under the rules
    validation: Validation | None = field(default=None, compare=False)
    trace: tuple[RuleResult[R_co], ...] = field(default=(), compare=False)  # covering's searches
    balanced_by_default: bool = field(default=False, compare=False)  # no cost was asked for

    @property
    def optimal(self) -> bool:
        """Whether the model is proved to be the best within the limits of its `claim`."""
        return self.claim.proved

    def _lines(self) -> list[str]:
        """Return the rules with their coverage counts, after any declaration that they need."""
        raise NotImplementedError

    def _summary(self) -> list[str]:
        """Return a sentence on the model's size and training mistakes, if those are known."""
        raise NotImplementedError

    def export(self, language: str) -> str:
        """Return the rules in another tool's language."""
        raise NotImplementedError

    def _saved(self, language: str | None = None) -> str:
        """Return the text of the model's file.

        Parameters
        ----------
        language : str, optional
            Another tool's language, as for `export`. By default it is the `.concept` language.
        """
        raise NotImplementedError

    def _remarks(self, mark: str = "#") -> list[str]:
        """Return the comments on the whole model, each starting with `mark`."""
        validated = self.validation.lines() if self.validation else []
        lines = []
        for remark in (*self._summary(), *self.notes, *validated):
            lines += self.claim.lines() if remark == str(self.claim) else [remark]
        return [f"{mark} {printable(line)}" for line in lines]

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
            "validation": self.validation and self.validation._state(),
            "balanced_by_default": self.balanced_by_default,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        from pyconcept.core.scorecard import Validation

        validation = state["validation"] and Validation._from_state(state["validation"])
        vars(self).update(state, claim=Claim(**state["claim"]), validation=validation)

    def __copy__(self) -> Self:
        return self  # it never changes

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept learn --json` prints, as a dict."""
        more: dict[str, Json] = {
            "notes": list(self.notes),
            "cross_validation": self.validation.to_json() if self.validation else None,
            "trace": [result.to_json().get("trace", []) for result in self.trace],
        }
        return {"optimal": self.optimal} | {key: value for key, value in more.items() if value}


def commented_lines(rules: Iterable[tuple[str, str]]) -> list[str]:
    """Return each rule's text followed by its comment, with the comments lined up."""
    listed = list(rules)
    width = max((len(text) for text, _ in listed if len(text) <= _COMMENT_COLUMN), default=0)
    return [f"{text:{width}}    # {comment}" if comment else text for text, comment in listed]
