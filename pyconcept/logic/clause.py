"""Clauses: relational rules, and their order of generality."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pyconcept.core.text import Json
from pyconcept.logic.builtins import outcome
from pyconcept.logic.export.asp import AspWriter
from pyconcept.logic.literal import (
    ANY,
    PRINTED_VARIABLE,
    UNEQUAL,
    Facts,
    Literal,
    Row,
    Signature,
    Term,
    in_order,
    show_fact,
    variable_name,
)

__all__ = [
    "ANY",
    "PRINTED_VARIABLE",
    "UNEQUAL",
    "Clause",
    "Facts",
    "Literal",
    "Row",
    "Signature",
    "Term",
    "show_fact",
    "variable_name",
]


@dataclass(frozen=True, repr=False)
class Clause:
    """One relational rule. `correct` and `wrong` are its record on the examples, when known."""

    head: Literal
    body: tuple[Literal, ...]
    correct: int | None = field(default=None, compare=False)
    wrong: int | None = field(default=None, compare=False)

    @staticmethod
    def of(head: Literal, body: Iterable[Literal]) -> Clause:
        """The clause with its variables numbered in order of appearance, from the head on."""
        literals = [head, *body]
        order = dict.fromkeys(v for literal in literals for v in literal.variables)
        mapping = {variable: number for number, variable in enumerate(order)}
        first, *rest = (literal.renamed(mapping) for literal in literals)
        return Clause(first, tuple(rest))

    @property
    def size(self) -> int:
        """The literals, head included."""
        return 1 + len(self.body)

    @property
    def variables(self) -> list[int]:
        return sorted({v for literal in (self.head, *self.body) for v in literal.variables})

    def unbound(self) -> list[int]:
        """The variables to which no literal of the body gives a value."""
        _, bound = in_order(self.body)
        return [variable for variable in self.variables if variable not in bound]

    def subsumes(self, other: Clause, spend: Callable[[int], object] = int) -> bool:
        """θ-subsumption: some substitution turns this clause into a part of the other.

        `x > 5` counts as having `x > 3`, and `NOT Edge(x, _)` as having `NOT Edge(x, y)`.
        It can take exponential time, so `spend` is told of the literals that are tried.
        """

        def match(mine: Literal, theirs: Literal, theta: dict[int, Term]) -> dict[int, Term] | None:
            if (mine.signature, mine.negated) != (theirs.signature, theirs.negated):
                return None
            theta = dict(theta)
            for term, image in zip(mine.arguments, theirs.arguments, strict=True):
                if image == ANY:  # true of no value, so not of this one
                    continue
                if isinstance(term, int):
                    if theta.setdefault(term, image) != image:
                        return None
                elif term != image and not _is_looser(mine, term, image):
                    return None
            return theta

        flipped = [Literal(UNEQUAL, t.arguments[::-1]) for t in other.body if t.relation == UNEQUAL]
        images = [*other.body, *flipped]

        def extend(done: int, theta: dict[int, Term] | None) -> bool:
            if theta is None or done == len(self.body):
                return theta is not None
            spend(len(images))
            mine = self.body[done]
            like = [t for t in images if t.relation == mine.relation]
            return any(extend(done + 1, match(mine, theirs, theta)) for theirs in like)

        return extend(0, match(self.head, other.head, {}))

    def __ge__(self, other: Clause) -> bool:
        """More general than or equal to."""
        return self.subsumes(other)

    def record(self) -> str:
        return "" if self.correct is None else f"{self.correct} right, {self.wrong} wrong"

    def to_json(self, writer: AspWriter | None = None) -> dict[str, Json]:
        """`writer` keeps the names in the ASP form the same across a program's clauses."""
        written = (writer or AspWriter([self])).clause(self)
        return {"text": str(self), "correct": self.correct, "wrong": self.wrong, "clause": written}

    def __repr__(self) -> str:
        return f"IF {' AND '.join(map(str, self.body)) or 'TRUE'} THEN {self.head}"


def _is_looser(literal: Literal, cut: str, other: Term) -> bool:
    """Whether a comparison with a number follows from the same one with another number."""
    is_bound = literal.relation in ("<", "<=", ">", ">=") and literal.arguments[1] == cut
    return is_bound and isinstance(other, str) and bool(outcome(literal.relation, (other, cut)))
