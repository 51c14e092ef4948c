"""What a `--where` query means for a clause, and which parts of one a search can use.

Some tests look only at a rule's text, and `states` decides those. The others need its coverage, so
`engine.py` and `witness.py` decide them.

`Demands` picks out the parts of a query that every member must meet and that narrow the search. For
example, `size <= 3 AND NOT uses Male AND has Parent(x, y)` lets the search stop at three conditions
and leave out the relation Male. Only the last test has to be tried on each rule that it finds.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.logic.clause import Clause, Row
from pyconcept.spaces.where.tree import (
    COMPARISONS,
    Covers,
    Formula,
    Generalizes,
    Has,
    Mistakes,
    Not,
    Size,
    Specializes,
    Uses,
    conjuncts,
)

if TYPE_CHECKING:
    from pyconcept.spaces.clauses.engine import ClauseEngine


@dataclass(frozen=True, eq=False)
class MemberOf:
    """The test that `a & b` and `a - b` add to a query. It is true of the members of b."""

    other: ClauseEngine

    def __str__(self) -> str:
        return "in the other space"


def states(rule: Clause, test: object) -> bool:
    """Return the outcome of a test that depends only on the text of a rule."""
    from pyconcept.spaces.where.relations import has_literals

    match test:
        case Uses(name):
            return any(literal.relation == name for literal in rule.body)
        case Has(literals):
            return has_literals(rule, literals)
        case Size(op, limit):
            return bool(COMPARISONS[op](len(rule.body), limit))
        case Generalizes(other):
            return rule.subsumes(other)
        case Specializes(other):
            return bool(other.subsumes(rule))
    raise TypeError(f"{test} depends on more than a rule's text")


class Demands(NamedTuple):
    """What a query requires of every member, in the forms that a search can keep to."""

    covered: list[Row]  # the atoms that it must cover
    excluded: list[Row]  # the atoms that it must not cover
    unused: set[str]  # the relations that it must not use
    max_conditions: int | None
    max_mistakes: int | None
    rest: list[Formula]  # the other parts, which have to be tested on each rule that is found

    @staticmethod
    def of(formula: Formula | None) -> Demands:
        """Sort the parts that a formula joins by AND."""
        found = Demands([], [], set(), None, None, [])
        upper_limits: dict[type, list[int]] = {Size: [], Mistakes: []}
        for part in conjuncts(formula):
            match part:
                case Covers(row):
                    found.covered.append(row)
                case Not(Covers(row)):
                    found.excluded.append(row)
                case Not(Uses(name)):
                    found.unused.add(name)
                case Size(op, limit) | Mistakes(op, limit) if op in ("<", "<=", "="):
                    upper_limits[type(part)].append(ceil(limit) - 1 if op == "<" else floor(limit))
                    found.rest.extend([part] if op == "=" else [])
                case _:
                    found.rest.append(part)
        sizes, mistakes = (min(limits, default=None) for limits in upper_limits.values())
        return found._replace(max_conditions=sizes, max_mistakes=mistakes)
