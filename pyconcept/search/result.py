"""What a search for a single rule gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pyconcept.model.rule import Rule
from pyconcept.model.text import html_table


class Scored(NamedTuple):
    rule: Rule
    score: float
    kept: bool = False  # in a trace: it stayed in the beam


@dataclass(frozen=True, repr=False)
class RuleResult:
    """The best rules, best first. `optimal` is true only when that is proved."""

    ranked: tuple[Scored, ...]
    measure: str
    optimal: bool
    levels: tuple[tuple[Scored, ...], ...] = field(default=(), compare=False)  # a beam's trace

    @property
    def rule(self) -> Rule:
        return self.ranked[0].rule

    @property
    def score(self) -> float:
        return self.ranked[0].score

    @property
    def rules(self) -> list[Rule]:
        return [scored.rule for scored in self.ranked]

    @property
    def scores(self) -> list[float]:
        return [scored.score for scored in self.ranked]

    def __repr__(self) -> str:
        return "\n".join(
            f"{rule}    # {rule.record()}, {self.measure} {score:.6g}"
            for rule, score, _ in self.ranked
        )

    def _repr_html_(self) -> str:
        rows = [(rule, rule.correct, rule.wrong, f"{score:.6g}") for rule, score, _ in self.ranked]
        caption = "Proved optimal" if self.optimal else "Best found, not proved"
        return html_table(rows, ["Rule", "Right", "Wrong", self.measure], caption)

    def to_json(self) -> dict[str, Any]:
        def listed(scored: Scored) -> dict[str, Any]:
            return {**scored.rule.to_json(), "score": scored.score}

        answer: dict[str, Any] = {"rules": list(map(listed, self.ranked))}
        answer |= {"measure": self.measure, "optimal": self.optimal}
        if self.levels:
            answer["trace"] = [[listed(s) | {"kept": s.kept} for s in row] for row in self.levels]
        return answer
