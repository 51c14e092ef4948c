"""What the searches for single rules need from a hypothesis language.

Learn-One-Rule, the best rule and sequential covering are written once, against the protocol
`Language`. `tables/best_rule/language.py` implements it for conjunctions over a table, and
`logic/enumerate/language.py` for clauses over relations.

A *body* is the IF part of a rule, in whatever form suits the language. A set of rows is an integer
with one bit for each example. "The programs" are the ASP programs in `asp/`, which define each
exact answer and which a researcher may edit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol

from pyconcept.core.effort import Effort
from pyconcept.core.result import BindingCounts, R
from pyconcept.search.ranking import B, BodyTraits, Goal, Ranking
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import Shortcut
from pyconcept.solver.solver import Answer, Assumptions
from pyconcept.solver.strategy import Strategy

# A test of significance corrects for how many rules were tried (`Language.rivals`). Neighbouring
# thresholds give much the same rule, so an attribute's lower or upper bounds count as at most this
# many. Raising it puts more rules down to chance.
TOLD_APART = 12


class Candidate(NamedTuple, Generic[B]):
    """A body in a beam search. The fields are in the order of sorting, and the lowest is best."""

    invalid: bool  # entropy scores only rules that predict the most frequent class of their rows
    loss: float  # minus the score
    minus_p: int  # minus the weight that it gets right
    size: int
    goal: int  # the `order` of the goal that it predicts
    order: tuple[Any, ...]  # the language's last tie-break
    body: B
    n: int  # the weight that it gets wrong
    bindings: BindingCounts | None = None  # under FOIL's gain

    @property
    def p(self) -> int:
        return -self.minus_p


# Scores a body, given the rows that it covers. It returns None if the body covers too little.
MakeCandidate = Callable[[B, int], Candidate[B] | None]


class Encoding(Protocol[B]):
    """Some bodies as an ASP program. Each answer set is one body, with `excluded/1` examples.

    Rows that all these bodies treat alike may be merged into one example.
    """

    @property
    def question(self) -> Question:
        """The programs and facts that generate the bodies."""

    def tally(self, rows: int) -> dict[int, int]:
        """Map each example that stands for some of `rows` to how many of them it stands for."""

    def body(self, answer: Answer) -> B:
        """Return the body that an answer set chose."""

    def stating(self, body: B) -> Assumptions:
        """Return assumptions that hold only in the answer set of this body."""


class Language(BodyTraits[B], Protocol[B, R]):
    """The rules that may be learned from some examples. Bodies have the type `B`, and rules `R`."""

    effort: Effort
    strategy: Strategy
    labels: Sequence[str]  # the classes that a rule may predict
    start: B  # the most general body

    @property
    def shortcut(self) -> Shortcut:
        """What `refinements` and `branch_and_bound` assume. Without it, `encodings` is used."""

    def refinements(self, body: B, rows: int, rank: MakeCandidate[B]) -> Iterable[Candidate[B]]:
        """Yield the bodies with one more condition. `rows` are the rows in play that `body` has."""

    def bindings(self, parent: B, child: B, goal: Goal) -> tuple[BindingCounts, BindingCounts]:
        """Return what FOIL's gain counts, before and after a refinement."""

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[B]) -> bool:
        """Offer the ranking each rule that may enter it, and return whether none was missed."""

    def encoding(self, bodies: Sequence[B]) -> Encoding[B]:
        """Return a small encoding that has at least these bodies."""

    def encodings(self) -> Iterator[tuple[int, Encoding[B]]]:
        """Yield encodings that together have every body.

        Each comes with the length up to which all bodies have been yielded by then.
        """

    def rule(self, body: B, label: str, right: int, wrong: int) -> R:
        """Return a body as a rule for a class, with the rows that it gets right and wrong."""

    def context(self, rules: Sequence[R]) -> tuple[str, ...]:
        """Return the statements, such as declarations, that are needed to read the rules back."""

    def rivals(self, body: B) -> int:
        """Return about how many bodies are no longer than this one, for Bonferroni's correction."""

    def limits(self) -> list[str]:
        """Return which rules the language has, as phrases that can follow "all rules"."""
