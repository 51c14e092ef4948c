"""What the searches need of a hypothesis language. Tables and clauses each implement it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol

from pyconcept.core.effort import Effort
from pyconcept.core.result import BindingCounts, R
from pyconcept.search.ranking import B, BodyTraits, Goal, Ranking
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer, Assumptions
from pyconcept.solver.strategy import Strategy

# Neighbouring thresholds give much the same rule, so those of one side count as at most so many
# tries. With more, more rules are put down to chance.
TOLD_APART = 12


class Candidate(NamedTuple, Generic[B]):
    """A body in a beam, with the weights that it gets right and wrong. The lowest is the best."""

    invalid: bool  # entropy scores only rules that predict their most frequent class
    loss: float
    minus_p: int
    size: int
    goal: int  # its `order`
    order: tuple[Any, ...]
    body: B
    n: int
    bindings: BindingCounts | None = None

    @property
    def p(self) -> int:
        return -self.minus_p


Rank = Callable[[B, int], Candidate[B] | None]  # from a body and its rows


class Encoding(Protocol[B]):
    """Some bodies as ASP: each answer set is one, and says which examples are `excluded/1`."""

    @property
    def question(self) -> Question: ...

    def tally(self, rows: int) -> dict[int, int]:
        """How many of some rows each example stands for. Rows that are alike may be merged."""

    def body(self, answer: Answer) -> B: ...

    def stating(self, body: B) -> Assumptions:
        """What holds in the answer set of just this body."""


class Language(BodyTraits[B], Protocol[B, R]):
    """The rules that may be learned from some examples. Its bodies are `B`, and its rules `R`."""

    effort: Effort
    strategy: Strategy  # unless they are the shipped ones, `covered` asks them
    labels: Sequence[str]  # the classes that a rule may predict
    start: B  # the most general body

    def refinements(self, body: B, rows: int, rank: Rank[B]) -> Iterable[Candidate[B]]:
        """The bodies that have one more condition. `rows` are those in play that this one has."""

    def bindings(self, parent: B, child: B, goal: Goal) -> tuple[BindingCounts, BindingCounts]:
        """What FOIL's gain counts, before and after a refinement."""

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """Offer each rule that may reach the ranking's bar, and say whether none was missed."""

    def encoding(self, bodies: Sequence[B]) -> Encoding[B]:
        """As little as holds these bodies."""

    def encodings(self) -> Iterator[tuple[int, Encoding[B]]]:
        """Every body, in turns. Each comes with the length up to which all have now come."""

    def rule(self, body: B, label: str, right: int, wrong: int) -> R:
        """A body as a rule for a class, with its record."""

    def context(self, rules: Sequence[R]) -> tuple[str, ...]:
        """The statements without which the printed rules are no whole model."""

    def rivals(self, body: B) -> int:
        """About how many bodies are no longer than this one. Chance has so many tries."""

    def limits(self) -> list[str]:
        """Which rules it has, in words that follow "all rules"."""
