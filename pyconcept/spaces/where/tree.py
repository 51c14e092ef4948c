"""The syntax tree of a query, such as `uses Wind AND NOT has Sky = sunny`.

A query is a `Formula`: some tests on a member, joined by AND, OR and NOT. `parser.py` builds one
from text, with every name already checked against the data. `asp/where.lp` defines what the
connectives mean, from the facts that `formula_facts` writes. `evaluated` is the same definition for
members that Python has at hand. Each kind of space decides the tests themselves.
"""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import Any, TypeVar

from pyconcept.core.text import plain, show_name
from pyconcept.solver.facts import facts

Truth = TypeVar("Truth")  # a bool, a set of members as bits, or a NumPy array of bools

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Uses:
    """True of a member with a condition on an attribute, or with a literal of a relation."""

    name: str

    def __str__(self) -> str:
        return f"uses {show_name(self.name)}"


@dataclass(frozen=True)
class Has:
    """True of a member that states all of some conditions, or literals, in one rule.

    There is usually one. On an ordered attribute, `X = 5` and `2 <= X <= 5` are two bounds.
    """

    conditions: tuple[Any, ...]

    def __str__(self) -> str:
        text = " AND ".join(map(str, self.conditions))
        return f"has ({text})" if len(self.conditions) > 1 else f"has {text}"


@dataclass(frozen=True)
class Covers:
    """True of a member that covers an instance: a table's row, or the arguments of an atom."""

    instance: tuple[Any, ...]
    text: str = ""  # the instance as it was written

    def __str__(self) -> str:
        return f"covers {self.text or self.instance}"


@dataclass(frozen=True)
class Size:
    """True of a member whose number of conditions compares so with a limit."""

    op: str  # a key of `COMPARISONS`
    limit: float

    def __str__(self) -> str:
        return f"size {self.op} {plain(self.limit)}"


@dataclass(frozen=True)
class Mistakes:
    """True of a member whose number of mistakes compares so with a limit.

    They are its mistakes on the space's own examples, unless `examples` gives others, each as an
    instance and whether it is positive. Only `a - b` and `a & b` make such a test.
    """

    op: str  # a key of `COMPARISONS`
    limit: float
    examples: tuple[tuple[tuple[Any, ...], bool], ...] | None = None

    def __str__(self) -> str:
        where = "" if self.examples is None else f" on {len(self.examples):,} given examples"
        return f"mistakes {self.op} {plain(self.limit)}{where}"


@dataclass(frozen=True)
class Generalizes:
    """True of a member that is at least as general as a hypothesis of the same kind."""

    hypothesis: Any

    def __str__(self) -> str:
        return f"generalizes {self.hypothesis}"


@dataclass(frozen=True)
class Specializes:
    """True of a member that is at least as specific as a hypothesis of the same kind."""

    hypothesis: Any

    def __str__(self) -> str:
        return f"specializes {self.hypothesis}"


@dataclass(frozen=True)
class AllOf:
    """AND. With no parts it is true."""

    parts: tuple[Formula, ...]

    def __str__(self) -> str:
        return " AND ".join(map(_bracketed, self.parts))


@dataclass(frozen=True)
class AnyOf:
    """OR. With no parts it is false."""

    parts: tuple[Formula, ...]

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.parts))


@dataclass(frozen=True)
class Not:
    """NOT."""

    part: Formula

    def __str__(self) -> str:
        return f"NOT {_bracketed(self.part)}"


MemberTest = Uses | Has | Covers | Size | Mistakes | Generalizes | Specializes
Formula = MemberTest | AllOf | AnyOf | Not


def _bracketed(formula: Formula) -> str:
    return f"({formula})" if isinstance(formula, AllOf | AnyOf) else str(formula)


def conjuncts(formula: Formula | None) -> tuple[Formula, ...]:
    """Return the parts of a formula that are joined by AND at its top. None has no parts."""
    if isinstance(formula, AllOf):
        return tuple(inner for part in formula.parts for inner in conjuncts(part))
    return () if formula is None else (formula,)


def both(one: Formula | None, other: Formula | None) -> Formula | None:
    """Return the AND of two formulas, where None stands for having no query."""
    return AllOf(conjuncts(one) + conjuncts(other)) if one and other else one or other


def tests_in(formula: Formula | None) -> Iterator[MemberTest]:
    """Yield every test in a formula, from left to right."""
    if isinstance(formula, AllOf | AnyOf):
        for part in formula.parts:
            yield from tests_in(part)
    elif isinstance(formula, Not):
        yield from tests_in(formula.part)
    elif formula is not None:
        yield formula


def rewritten(formula: Formula, rewrite: Callable[[MemberTest], Formula]) -> Formula:
    """Return a formula with each of its tests replaced."""
    if isinstance(formula, AllOf | AnyOf):
        return type(formula)(tuple(rewritten(part, rewrite) for part in formula.parts))
    return Not(rewritten(formula.part, rewrite)) if isinstance(formula, Not) else rewrite(formula)


def evaluated(formula: Formula, outcome: Callable[[MemberTest], Truth], true: Truth) -> Truth:
    """Return the truth of a formula, given the outcome of each test.

    The outcomes may be bools, with `true` being True. To test many members at once they may be
    sets of members as bits, or NumPy arrays; `true` then stands for all of the members.
    """
    everything: Any = true
    if isinstance(formula, AllOf | AnyOf):
        parts = (evaluated(part, outcome, true) for part in formula.parts)
        if isinstance(formula, AllOf):
            return reduce(operator.and_, parts, true)
        return reduce(operator.or_, parts, everything ^ true)  # type: ignore[no-any-return]
    if isinstance(formula, Not):
        return everything ^ evaluated(formula.part, outcome, true)  # type: ignore[no-any-return]
    return outcome(formula)


def formula_facts(formula: Formula, test_facts: Callable[[int, MemberTest], str]) -> str:
    """Return the facts for `where.lp`. `test_facts` gives those of a test, from its number."""
    numbers = count()
    texts = []

    def written(node: Formula) -> int:
        """Write the facts of a node and of its parts, and return its number."""
        number = next(numbers)
        if isinstance(node, AllOf | AnyOf):
            texts.append(facts("all_of" if isinstance(node, AllOf) else "any_of", [number]))
            texts.append(facts("operand", [(number, written(part)) for part in node.parts]))
        elif isinstance(node, Not):
            texts.append(facts("opposite", [(number, written(node.part))]))
        else:
            texts.append(test_facts(number, node))
        return number

    root = written(formula)
    return "".join(texts) + facts("query", [root])


def range_facts(number: int, test: Size | Mistakes, most: int) -> str:
    """Return the fact `within/3` for a test on an amount that is a whole number up to `most`.

    For example, `size < 3` becomes the range from 0 to 2.
    """
    amounts = range(most + 1)
    below = bisect_left(amounts, test.limit)
    up_to = bisect_right(amounts, test.limit)
    low = {"=": below, ">=": below, ">": up_to}.get(test.op, 0)
    high = {"<": below - 1, "<=": up_to - 1, "=": up_to - 1}.get(test.op, most)
    return facts("within", [(number, low, high)])
