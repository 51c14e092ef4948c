"""Literals and clauses. A variable is a number from 0 up, and a constant is a string."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pyconcept.model.text import quoted, show, show_name

if TYPE_CHECKING:
    from pyconcept.logic.export import Writer

Term = int | str
Row = tuple[str, ...]
Signature = tuple[str, int]  # a relation's name and its number of arguments
Facts = Mapping[Signature, Sequence[Row]]

UNEQUAL = "!="
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")
_LETTERS = "xyzwvuts"
PRINTED_VARIABLE = re.compile(f"[{_LETTERS}]|x[0-9]+")


def variable_name(variable: int) -> str:
    return _LETTERS[variable] if variable < len(_LETTERS) else f"x{variable + 1}"


def show_fact(relation: str, row: Row) -> str:
    """A fact or an example, where constants need no quotes."""
    return f"{show_name(relation)}({', '.join(map(show, row))})"


def _show_term(term: Term) -> str:
    if isinstance(term, int):
        return variable_name(term)
    return term if WHOLE_NUMBER.fullmatch(term) else quoted(term)


@dataclass(frozen=True, repr=False, slots=True)
class Literal:
    """`Mother(y, x)`, `NOT Male(y)` or `x != y`."""

    relation: str
    arguments: tuple[Term, ...]
    negated: bool = False

    @property
    def signature(self) -> Signature:
        return self.relation, len(self.arguments)

    @property
    def variables(self) -> list[int]:
        return [term for term in self.arguments if isinstance(term, int)]

    @property
    def binds(self) -> bool:
        """Whether it gives its variables values, where the other kinds only test them."""
        return not self.negated and self.relation != UNEQUAL

    def renamed(self, mapping: Mapping[int, Term]) -> Literal:
        terms = tuple(mapping[t] if isinstance(t, int) else t for t in self.arguments)
        return Literal(self.relation, terms, self.negated)

    def __repr__(self) -> str:
        terms = map(_show_term, self.arguments)
        if self.relation == UNEQUAL:
            return " != ".join(terms)
        return f"{'NOT ' * self.negated}{show_name(self.relation)}({', '.join(terms)})"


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
        bound = {v for literal in self.body if literal.binds for v in literal.variables}
        return [variable for variable in self.variables if variable not in bound]

    def subsumes(self, other: Clause, spend: Callable[[int], object] = int) -> bool:
        """θ-subsumption: some substitution turns this clause into a part of the other.

        It can take exponential time, so `spend` is told of the literals that are tried.
        """

        def match(mine: Literal, theirs: Literal, theta: dict[int, Term]) -> dict[int, Term] | None:
            if (mine.signature, mine.negated) != (theirs.signature, theirs.negated):
                return None
            theta = dict(theta)
            for term, image in zip(mine.arguments, theirs.arguments, strict=True):
                if (theta.setdefault(term, image) if isinstance(term, int) else term) != image:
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

    def to_json(self, writer: Writer | None = None) -> dict[str, Any]:
        from pyconcept.logic.export import Writer

        record = {"correct": self.correct, "wrong": self.wrong}
        return {"text": str(self), **record, "clause": (writer or Writer.of([self])).clause(self)}

    def __repr__(self) -> str:
        return f"IF {' AND '.join(map(str, self.body)) or 'TRUE'} THEN {self.head}"
