"""Clauses, which are relational rules, and θ-subsumption, which orders them by generality.

The names of `literal.py` can be imported from here too, since most code needs both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pyconcept.core.coverage import examples_covered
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
    conditions,
    evaluation_order,
    printed_first,
    show_fact,
    unnested,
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


_Substitution = dict[int, Term]


@dataclass(frozen=True, repr=False)
class Clause:
    """One relational rule: if every literal of the body holds, so does the head.

    ``a >= b`` says that `a` is at least as general as `b` (see `subsumes`).

    Parameters
    ----------
    head : Literal
        What the rule derives.
    body : tuple of Literal
        Its conditions.
    correct, wrong : int, optional
        How many positive and how many negative examples it covers, if that is known. They do not
        count for equality.

    Examples
    --------
    >>> import pyconcept as pc
    >>> (rule,) = pc.parse("IF Mother(y, x) AND Female(y) THEN Daughter(x, y)")
    >>> rule.head, rule.body, rule.size
    (Daughter(x, y), (Mother(y, x), Female(y)), 3)
    """

    head: Literal
    body: tuple[Literal, ...]
    correct: int | None = field(default=None, compare=False)
    wrong: int | None = field(default=None, compare=False)

    @staticmethod
    def of(head: Literal, body: Iterable[Literal]) -> Clause:
        """Make a clause whose variables are numbered in order of appearance, from the head on.

        Parameters
        ----------
        head : Literal
            What the rule derives.
        body : iterable of Literal
            Its conditions, with any numbers for the variables.

        Returns
        -------
        Clause
            The same rule, renumbered.
        """
        literals = [head, *body]
        order = printed_first(literals[1:], head.variables)
        mapping = {variable: number for number, variable in enumerate(order)}
        first, *rest = (literal.renamed(mapping) for literal in literals)
        return Clause(first, tuple(rest))

    @property
    def size(self) -> int:
        """The number of literals, with the head."""
        return 1 + len(self.body)

    @property
    def variables(self) -> list[int]:
        """The different variables of the clause, in rising order."""
        return sorted({v for literal in (self.head, *self.body) for v in literal.variables})

    @property
    def conditions(self) -> list[str]:
        """The text of each condition. An aggregate and its only comparison are one condition."""
        return conditions(self.body, self.head.variables)

    def subsumes(self, other: Clause, spend: Callable[[int], object] = int) -> bool:
        """Test θ-subsumption: whether some substitution turns this clause into a part of another.

        A clause with `x > 5` counts as having `x > 3`, and one with `NOT Edge(x, _)` as having
        `NOT Edge(x, y)`.

        Parameters
        ----------
        other : Clause
            The clause that may be more specific.
        spend : callable, optional
            The test can take exponential time, so this is called with each number of literals
            that are about to be tried. It can raise an exception to stop the test.

        Returns
        -------
        bool
            Whether this clause is at least as general as `other`.
        """
        flipped = [Literal(UNEQUAL, t.arguments[::-1]) for t in other.body if t.relation == UNEQUAL]
        images = [*other.body, *flipped]

        def maps_the_rest(done: int, theta: _Substitution | None) -> bool:
            """Backtrack over the images of the body's literals, from number `done` on."""
            if theta is None or done == len(self.body):
                return theta is not None
            spend(len(images))
            literal = self.body[done]
            alike = [image for image in images if image.relation == literal.relation]
            return any(maps_the_rest(done + 1, _match(literal, image, theta)) for image in alike)

        return maps_the_rest(0, _match(self.head, other.head, {}))

    def __ge__(self, other: Clause) -> bool:
        return self.subsumes(other)

    def _coverage(self, overall: float | None = None) -> str:
        """Return the coverage counts as they are printed, or "" if they are not known."""
        if self.correct is None:
            return ""
        return examples_covered(self.correct, self.wrong or 0, overall)

    def to_json(self) -> dict[str, Json]:
        """Return the rule's `text`, its counts `correct` and `wrong`, and its ASP `clause`."""
        written = AspWriter([self]).clause(self)
        return {"text": str(self), "correct": self.correct, "wrong": self.wrong, "clause": written}

    def __repr__(self) -> str:
        return f"IF {' AND '.join(self.conditions) or 'TRUE'} THEN {self.head}"


def relations_read(clauses: Iterable[Clause]) -> list[Signature]:
    """Return the relations whose facts some bodies read, inside their aggregates too."""
    literals = (literal for clause in clauses for literal in unnested(clause.body))
    return list(dict.fromkeys(literal.signature for literal in literals if not literal.builtin))


def without_aggregates(clause: Clause) -> Clause:
    """Return the clause with its body `unnested`, for working out types and what it reads."""
    return Clause(clause.head, tuple(unnested(clause.body)))


def unbound_variables(clause: Clause) -> list[int]:
    """Return the variables to which no literal of the body gives a value."""
    _, bound = evaluation_order(clause.body)
    return [variable for variable in clause.variables if variable not in bound]


def _match(literal: Literal, image: Literal, theta: _Substitution) -> _Substitution | None:
    """Extend a substitution so that `image` implies `literal`, or return None if none does."""
    if (literal.signature, literal.negated) != (image.signature, image.negated):
        return None
    theta = dict(theta)
    for term, target in zip(literal.arguments, image.arguments, strict=True):
        if target == ANY:  # what is true of no value is not true of this one either
            continue
        if isinstance(term, int):
            if theta.setdefault(term, target) != target:
                return None
        elif term != target and not _is_looser(literal, term, target):
            return None
    return theta


def _is_looser(literal: Literal, threshold: str, other: Term) -> bool:
    """Return whether a comparison with a threshold follows from the same one with another."""
    is_bound = literal.relation in ("<", "<=", ">", ">=") and literal.arguments[1] == threshold
    if not (is_bound and isinstance(other, str)):
        return False
    return bool(outcome(literal.relation, (other, threshold)))
