"""What a search for a single rule gives back."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

from pyconcept.model.claim import Claim
from pyconcept.model.text import Json, html_table


class AnyRule(Protocol):
    """A rule of any language."""

    @property
    def correct(self) -> int | None: ...

    @property
    def wrong(self) -> int | None: ...

    def record(self) -> str: ...

    def to_json(self) -> dict[str, Json]: ...


R = TypeVar("R", bound=AnyRule)
R_co = TypeVar("R_co", bound=AnyRule, covariant=True)


class BindingCounts(NamedTuple):
    """The ways to give a body's variables values, on positive and on negative examples."""

    positive: int
    negative: int
    kept: int  # the positive ones of the body before it that are still there

    def __str__(self) -> str:
        return f"bindings {self.positive}+ {self.negative}-, t = {self.kept}"


class Scored(NamedTuple, Generic[R_co]):
    """A rule with its score. In a trace, `kept` says that it stayed in the beam."""

    rule: R_co
    score: float
    kept: bool = False
    bindings: BindingCounts | None = None  # under FOIL's gain

    def to_json(self) -> dict[str, Json]:
        counts = {"bindings": {**self.bindings._asdict()}} if self.bindings else {}
        return {**self.rule.to_json(), "score": self.score, **counts}


@dataclass(frozen=True, repr=False)
class RuleResult(Generic[R_co]):
    """The best rules, best first. `optimal` is true only when that is proved."""

    ranked: tuple[Scored[R_co], ...]
    measure: str
    claim: Claim
    context: tuple[str, ...] = ()  # the declarations or background rules that they need
    bodies: tuple[Hashable, ...] = field(default=(), compare=False)  # as the language holds them
    levels: tuple[tuple[Scored[R_co], ...], ...] = field(default=(), compare=False)  # a trace

    @property
    def optimal(self) -> bool:
        return self.claim.proved

    @property
    def rule(self) -> R_co:
        return self.ranked[0].rule

    @property
    def score(self) -> float:
        return self.ranked[0].score

    @property
    def rules(self) -> list[R_co]:
        return [scored.rule for scored in self.ranked]

    @property
    def scores(self) -> list[float]:
        return [scored.score for scored in self.ranked]

    def __repr__(self) -> str:
        lines = (
            f"{one.rule}    # {one.rule.record()}, {self.measure} {one.score:.6g}"
            for one in self.ranked
        )
        return "\n".join([*lines, *self.context])

    def _repr_html_(self) -> str:
        rows = [(s.rule, s.rule.correct, s.rule.wrong, f"{s.score:.6g}") for s in self.ranked]
        return html_table(rows, ["Rule", "Right", "Wrong", self.measure], str(self.claim))

    def to_json(self) -> dict[str, Json]:
        answer: dict[str, Json] = {"rules": [scored.to_json() for scored in self.ranked]}
        answer |= {"measure": self.measure, "optimal": self.optimal, "limits": self.claim.within}
        if self.levels:
            answer["trace"] = [[s.to_json() | {"kept": s.kept} for s in row] for row in self.levels]
        return answer
