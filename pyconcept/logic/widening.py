"""The kinds of rule by which one language is wider than another.

A *kind* is something that rules may use, such as constants or negation, and a *language* is a set
of kinds. In the empty language, a rule has only positive literals of background relations, whose
arguments are different variables. The scheduler searches a task's whole language and its narrower
ones (see `scheduler.py`), and a claim names the kinds that its proof left out (see `limits.py`). To
add a kind, add an entry to `KINDS`.

Most kinds are *features*, which the user turns on. For example, a task with constants and negation
is searched in four languages: with neither, with each alone, and with both.

Three kinds come by themselves with some features or data. They are kinds of their own only because
they can make a proof far more expensive:

- `SHAPES` are three special forms of literal: `NOT Owns(x, _)`, a head with a constant such as
  `Colour(x, "red")`, and a variable twice, as in `Edge(x, x)`. A bias without them is `plain`.
- `LINKS` are rules in which only `NOT` or `!=` links a variable to the head. That is so for y in
  `IF Person(x) AND King(y) AND x != y THEN Subject(x)`.
- `COMPUTED` are rules in which a learned built-in computes a number that no fact has.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.clause import ANY, UNEQUAL, Clause, Row
from pyconcept.logic.task import Task

Kinds = frozenset[str]

SHAPES, LINKS, COMPARISONS = "shapes", "links", "comparisons"
AGGREGATES, COMPUTED = "aggregates", "computed"
# A search may give up on these. Its proof is then about the other rules, and says so.
EXPENSIVE: Kinds = frozenset({SHAPES, LINKS, COMPARISONS, AGGREGATES, COMPUTED})


class RuleKind(NamedTuple):
    """How to tell whether a task has a kind of rule, and how to take it away."""

    is_in: Callable[[Task], object]
    removed: dict[str, Any]  # the fields of a bias that lacks it
    absence: str  # in words, for a claim


def _has_shapes(task: Task) -> bool:
    """Over a Prolog background this can't be told before it has been run, so it is assumed."""
    if task.bias.plain:
        return False
    return bool(task.prolog) or has_head_constants(task) or has_blanks(task) or has_repeats(task)


KINDS = {
    "constants": RuleKind(lambda task: task.bias.constants, {"constants": ()}, "no constants"),
    COMPARISONS: RuleKind(lambda task: task.bias.numbers, {"numbers": ()}, "no comparisons"),
    "negation": RuleKind(lambda task: task.bias.negation, {"negation": False}, "no negation"),
    "inequality": RuleKind(
        lambda task: task.bias.inequality, {"inequality": False}, "no inequality"
    ),
    AGGREGATES: RuleKind(lambda task: task.bias.aggregates, {"aggregates": False}, "no aggregates"),
    COMPUTED: RuleKind(
        lambda task: task.bias.computes and task.bias.computed_values,
        {"computed_values": False},
        "no computed number that is only compared",
    ),
    "observed": RuleKind(
        lambda task: task.bias.observed, {"observed": False}, "no known facts of the target"
    ),
    "recursion": RuleKind(lambda task: task.bias.recursion, {"recursion": False}, "no recursion"),
    "invention": RuleKind(
        lambda task: task.bias.invention, {"invention": False}, "no invented relation"
    ),
    SHAPES: RuleKind(
        _has_shapes,
        {"plain": True},
        "no _ under NOT, no constant in a head, no variable twice in a literal",
    ),
    LINKS: RuleKind(
        lambda task: task.bias.has_linking_tests and task.bias.tests_link,
        {"tests_link": False},
        "no variable linked only by NOT or !=",
    ),
}


def kinds_of(task: Task) -> Kinds:
    """Return the task's whole language."""
    return frozenset(name for name, kind in KINDS.items() if kind.is_in(task))


def _without(task: Task, names: Kinds) -> Task:
    """Return the task without some kinds. Without `observed`, the target's known facts go too."""
    fields = {field: value for name in names for field, value in KINDS[name].removed.items()}
    bias: ClauseBias = replace(task.bias, **fields)
    if "observed" not in names:
        return replace(task, bias=bias)
    relations = tuple(key for key in bias.relations if key != task.head)
    facts = {key: rows for key, rows in task.facts.items() if key != task.head}
    return replace(task, facts=facts, bias=replace(bias, relations=relations))


def restricted(task: Task, language: Kinds) -> Task:
    """Return the task with only the kinds of a narrower language.

    Features go first, since shapes and links may vanish with them. The result is then the very
    task that the user gets by not turning those features on.
    """
    task = _without(task, kinds_of(task) - language - {SHAPES, LINKS})
    return _without(task, kinds_of(task) - language)


def safe_only_kinds(bias: ClauseBias) -> Kinds:
    """Return the kinds that a language must lack, if it is to have unsafe rules."""
    computing = {COMPARISONS, COMPUTED} if bias.computes else set()
    return frozenset({"recursion", "invention", AGGREGATES, *computing})


def with_unsafe_rules(task: Task) -> Task:
    """Return a `restricted` task with its unsafe rules back, if it is narrow enough for them."""
    if task.bias.needs_safe_rules or not task.bias.unsafe_when_narrower:
        return task
    return replace(task, bias=replace(task.bias, unsafe=True, unsafe_when_narrower=False))


def languages(task: Task) -> Iterator[Kinds]:
    """Yield the language for each subset of the task's features, from none to all of them.

    What a kind of data allows by default does not count as a feature. So every language for a
    database keeps its constants, comparisons, negation and aggregates, and one for a graph its
    known facts.
    """
    whole = kinds_of(task)
    by_default = {"constants", COMPARISONS, "negation", AGGREGATES} if task.schema else set()
    by_default |= {"observed"} if task.is_graph else set()
    features = [name for name in KINDS if name in whole - by_default - {SHAPES, LINKS, COMPUTED}]
    for count in range(len(features), 0, -1):
        for left_out in combinations(features, count):
            yield kinds_of(_without(task, frozenset(left_out)))
    yield whole


def cheaper_forms(language: Kinds) -> list[Kinds]:
    """Return a language without all its expensive kinds, and then with more and more of them.

    The last is the language itself. If that can't be proved, a proof of an earlier one may do.
    """
    left_out = (EXPENSIVE, {LINKS, AGGREGATES, COMPUTED}, {LINKS}, ())
    return list(dict.fromkeys(language.difference(kinds) for kinds in left_out))


def expensive_kinds_in(clause: Clause) -> Kinds:
    """Return those of the `EXPENSIVE` kinds that a rule uses."""
    literals = (clause.head, *clause.body)
    bound = {v for literal in literals if literal.binds for v in literal.variables}
    summaries = {literal.result for literal in clause.body if literal.aggregate}
    builtins = [t for t in clause.body if t.builtin and t.relation != UNEQUAL]
    stored = [literal for literal in literals if not literal.builtin]
    uses = {
        COMPARISONS: any(summaries.isdisjoint(literal.variables) for literal in builtins),
        AGGREGATES: bool(summaries),
        COMPUTED: any(literal.result not in (None, *bound) for literal in builtins),
        SHAPES: len(clause.head.variables) < len(clause.head.arguments)
        or any(ANY in t.arguments or len(set(t.variables)) < len(t.variables) for t in stored),
        LINKS: not _is_linked_without_tests(clause),
    }
    return frozenset(name for name, is_used in uses.items() if is_used)


def _is_linked_without_tests(clause: Clause) -> bool:
    """Return whether positive literals alone lead from the head to every variable of theirs."""
    reached = set(clause.head.variables)
    for _ in clause.body:
        for literal in clause.body:
            if literal.binds and not reached.isdisjoint(literal.variables):
                reached.update(literal.variables)
    return all(reached.issuperset(literal.variables) for literal in clause.body if literal.binds)


# The shapes that a task of plain facts has, unless its bias is `plain`. An invented relation can
# have two arguments of any types, and any tuples, so it brings each shape with it.


def has_head_constants(task: Task) -> bool:
    """Return whether a head could name a constant. It must keep one variable."""
    if task.bias.invention and task.bias.constants:
        return True
    return task.head[1] > 1 and any(map(task.bias.may_name, task.types[task.head]))


def has_blanks(task: Task) -> bool:
    """Return whether a negated literal could have `_`. It must keep one variable."""
    bias = task.bias
    return bias.negation and (bias.invention or any(arity > 1 for _, arity in bias.relations))


def has_repeats(task: Task) -> bool:
    """Return whether a literal with a variable twice would match some fact or positive."""
    tables = [(key, task.facts.get(key, ())) for key in task.bias.relations]
    tables.append((task.head, task.positives))
    return task.bias.invention or any(_repeats(task.types[key], rows) for key, rows in tables)


def _repeats(types: Sequence[str], rows: Sequence[Row]) -> bool:
    """Return whether some row has one value in two arguments of one type."""
    pairs = [(a, b) for a, b in combinations(range(len(types)), 2) if types[a] == types[b]]
    return any(row[one] == row[other] for one, other in pairs for row in rows)
