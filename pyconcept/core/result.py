"""The result of a search for single rules, on a table or on relations.

`best_rule` and `learn_one_rule` both return a `RuleResult`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Generic, NamedTuple, Protocol, TypeVar

from pyconcept.core.claim import Claim
from pyconcept.core.finding import Finding
from pyconcept.core.statistics import TEXTBOOK_ROWS
from pyconcept.core.text import Json, html_table
from pyconcept.errors import listing


class AnyRule(Protocol):
    """What a result needs of a rule. `Rule`, on tables, and `Clause`, on relations, both fit."""

    @property
    def correct(self) -> int | None: ...

    @property
    def wrong(self) -> int | None: ...

    def _coverage(self, overall: float | None = None) -> str: ...

    def to_json(self) -> dict[str, Json]: ...


R = TypeVar("R", bound=AnyRule)
R_co = TypeVar("R_co", bound=AnyRule, covariant=True)


class BindingCounts(NamedTuple):
    """The counts behind FOIL's gain, which scores variable bindings and not examples.

    Attributes
    ----------
    positive, negative : int
        The ways to bind the body's variables, for positive and for negative examples.
    kept : int
        FOIL's t: the positive bindings from before the last literal that still hold after it.
    """

    positive: int
    negative: int
    kept: int

    def __str__(self) -> str:
        return f"bindings {self.positive}+ {self.negative}-, t = {self.kept}"


class Scored(NamedTuple, Generic[R_co]):
    """A rule with its score.

    Attributes
    ----------
    rule : Rule or Clause
        The rule.
    score : float
        Its value under the measure.
    kept : bool
        In a trace of a beam search, whether it stayed in the beam.
    bindings : BindingCounts or None
        Under FOIL's gain, the counts that the score comes from.
    parent : int or None
        In a trace, the position in the level before of the rule that it was refined from.
    """

    rule: R_co
    score: float
    kept: bool = False
    bindings: BindingCounts | None = None
    parent: int | None = None

    def to_json(self) -> dict[str, Json]:
        """Return the rule and its score as a dict, with the keys that the command prints."""
        counts = {"bindings": {**self.bindings._asdict()}} if self.bindings else {}
        return {**self.rule.to_json(), "score": self.score, **counts}


class PrintedRule(NamedTuple):
    """The three texts on a rule's line of output."""

    rule: str
    coverage: str
    score: str


@dataclass(frozen=True, repr=False)
class RuleResult(Generic[R_co]):
    """The best rules that a search found, best first, and what it proved about them.

    Attributes
    ----------
    ranked : tuple of Scored
        The rules with their scores.
    measure : str
        The name of the measure that scored them.
    claim : Claim
        What was proved, with the limits of the search.
    context : tuple of str
        The declarations or background rules that are needed to read the rules back.
    levels : tuple of tuple of Scored
        With `trace`, the candidates at each level of the beam search.
    findings : tuple of Finding
        The statistics of each rule.
    distinct : bool
        Whether near copies of better rules were left out.
    near_copies : bool
        Whether some of the rules share most of their rows.
    """

    ranked: tuple[Scored[R_co], ...]
    measure: str
    claim: Claim
    context: tuple[str, ...] = ()  # the declarations or background rules that they need
    bodies: tuple[Hashable, ...] = field(default=(), compare=False)  # as the language holds them
    levels: tuple[tuple[Scored[R_co], ...], ...] = field(default=(), compare=False)  # a trace
    findings: tuple[Finding, ...] = field(default=(), compare=False)  # of each rule
    distinct: bool = False  # no rule was to be a near copy of one before it
    near_copies: bool = False  # some rules share most of their rows

    @property
    def optimal(self) -> bool:
        """Whether the rules are proved to be the best within the limits of `claim`."""
        return self.claim.proved

    @property
    def rule(self) -> R_co:
        """The best rule."""
        return self.ranked[0].rule

    @property
    def score(self) -> float:
        """The score of the best rule."""
        return self.ranked[0].score

    @property
    def rules(self) -> list[R_co]:
        """All the rules, best first."""
        return [scored.rule for scored in self.ranked]

    @property
    def scores(self) -> list[float]:
        """The score of each rule."""
        return [scored.score for scored in self.ranked]

    @property
    def _shown(self) -> Sequence[Finding]:
        """The findings to print. On a textbook's few rows the plain counts are enough."""
        return [f for f in self.findings if self.distinct or f.P + f.N > TEXTBOOK_ROWS]

    def _due_to_chance(self) -> Sequence[bool]:
        """Return, for each finding that is printed, whether chance could explain it."""
        return [finding.by_chance for finding in self._shown]

    def _statistics(self) -> Sequence[dict[str, Json]]:
        """Return the JSON of each rule's statistics."""
        return [finding.to_json() for finding in self.findings]

    def remarks(self) -> list[str]:
        """Return sentences on what is proved, and on which rules could be due to chance."""
        weak = [k for k, is_weak in enumerate(self._due_to_chance(), 1) if is_weak]
        if not weak:
            return [str(self.claim)]
        which = f"as good as {'rules' if len(weak) > 1 else 'rule'} {listing(weak, len(weak))}"
        which = "this good" if len(weak) == len(self.ranked) else which
        chance = f"A rule {which} could be expected by chance, among so many that were searched."
        return [str(self.claim), chance]

    def _described(self) -> Iterator[PrintedRule]:
        """Yield each rule, with its coverage and its statistics in words."""
        for one, finding in zip_longest(self.ranked, self._shown):
            coverage = one.rule._coverage(finding.base_rate if finding else None)
            score = f"{self.measure} {one.score:.6g}"
            yield PrintedRule(str(one.rule), coverage, f"{score}, {finding}" if finding else score)

    def __repr__(self) -> str:
        lines = (f"{rule}    # {coverage}; {score}" for rule, coverage, score in self._described())
        return "\n".join([*lines, *self.context])

    def _repr_html_(self) -> str:
        header = ["Rule", "Coverage", "Score"]
        return html_table(self._described(), header, " ".join(self.remarks()))

    def to_json(self) -> dict[str, Json]:
        """Return what `pyconcept rule --json` prints, as a dict."""
        pairs = zip(self.ranked, self._statistics(), strict=True)
        answer: dict[str, Json] = {"rules": [s.to_json() | found for s, found in pairs]}
        answer |= {"measure": self.measure, "optimal": self.optimal, "limits": self.claim.within}
        if not self.optimal:
            answer["proved_up_to"] = self.claim.up_to
        if self.levels:
            answer["trace"] = [[s.to_json() | {"kept": s.kept} for s in row] for row in self.levels]
        return answer
