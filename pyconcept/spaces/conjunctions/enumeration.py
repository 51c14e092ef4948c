"""Listing a version space with clingo: its members, its boundaries S and G, and its conditions.

`problem.py` gives clingo the conditions as numbered *choices*, and this module decodes each answer
set into a hypothesis. One choice may stand for a *span* of bounds that no example tells apart, such
as `X >= 2` to `X >= 4`. It is then unfolded: into all three bounds for the members, into the
weakest (`X >= 2`) for G, and into the tightest (`X >= 4`) for S.

S and G are the answer sets that demand most and least, which clingo's `domRec` mode enumerates. In
the textbook's case (see `is_convex`), `general.lp` states G directly, which is much faster. G may
then also fall into two independent halves, which are listed separately and joined in Python.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice
from typing import Any, Literal

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset, members
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer
from pyconcept.spaces.answers import Usage
from pyconcept.spaces.conjunctions.presolve import Batch
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.listing import Listing, lazy_product
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.candidates.conditions import Scale
from pyconcept.tables.condition import LOWER, Condition
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

Which = Literal["members", "general", "specific"]

# Independent groups of negatives, from which G is listed in parts. With fewer, that saves little.
_SPLIT_GROUPS = 6
# Enumeration meets many easy conflicts, and keeping the learned clauses costs more than it saves.
_FEW_CONDITIONS_FIRST = ["--heuristic=Domain", "--dom-mod=5,16", "--restarts=no", "--del-max=100"]
_SUBSET_MINIMAL = ["--heuristic=Domain", "--enum-mode=domRec"]


def column_order(names: Sequence[str]) -> Callable[[Hypothesis], Any]:
    """Return a sort key for hypotheses: fewer conditions first, and then earlier columns."""
    position = {name: k for k, name in enumerate(names)}

    def key(hypothesis: Hypothesis) -> Any:
        conditions = hypothesis.conditions or ()
        columns = sorted(position[condition.attribute] for condition in conditions)
        return hypothesis.conditions is None, len(conditions), columns, repr(hypothesis)

    return key


def is_convex(problem: SpaceProblem) -> bool:
    """Return whether S is one hypothesis, and everything from it up to G is a member.

    A member is then in G exactly when none of its conditions can be weakened by one step, which is
    what `general.lp` tests. Allowed mistakes and constraints spoil this, since they leave
    hypotheses between S and G that are no members. So do `!=` and tests for missing values: `Sky =
    sunny` then implies other conditions on Sky, such as `Sky != rainy`, and can't be given up in
    one step.
    """
    bias = problem.data.bias
    has_holes = problem.loose or not problem.language.is_free
    has_implied_conditions = (bias.negation and not bias.sets) or bias.missing
    return bool(problem.positives) and not has_holes and not has_implied_conditions


def listing_question(problem: SpaceProblem, which: Which) -> Question:
    """Return the question whose answer sets are the members, G or S."""
    if which == "members":
        return problem.question()
    # `general.lp` is valid only beside the shipped meaning of a member.
    only_edit_is_general = problem.strategy.edited & {*problem.programs, "general"} == {"general"}
    if which == "general" and is_convex(problem) and (problem.is_presolved or only_edit_is_general):
        return problem.question("general", options=_FEW_CONDITIONS_FIRST)
    return problem.question("generality", f"most_{which}", options=_SUBSET_MINIMAL)


def hypotheses(
    problem: SpaceProblem, which: Which, effort: Effort, budgeted: bool
) -> Iterator[Hypothesis]:
    """Return an iterator over the members, G or S. If `budgeted`, its steps are limited."""
    can_split = which == "general" and problem.is_presolved and is_convex(problem)
    if not (can_split and (halves := _halves(problem, effort))):
        return _decoded_answers(problem, which, effort, budgeted)
    joined = _joined(effort, *(_decoded_answers(half, which, effort, budgeted) for half in halves))
    first = list(islice(joined, 1))
    for assume in map(problem.assumed, first):  # the programs must accept what Python joined
        if assume is None or problem.solver(effort, "general").first(assume) is None:
            raise problem.rejection("the general boundary")
    return chain(first, joined)


def _halves(problem: SpaceProblem, effort: Effort) -> list[SpaceProblem]:
    """Return two problems such that no attribute excludes negatives of both, or else none.

    In a convex space, each member of G is then a member of one half's G joined to a member of the
    other's. So clingo lists two short lists, where it would have listed their product.
    """
    groups: dict[int, int] = {}  # from a set of columns to the negatives that they can exclude
    columns_of_axes = [axis.index for axis in problem.axes]
    # After the presolve no two negatives are alike, so they are the first examples, in order.
    for row, cells in zip(members(problem.negatives), problem.examples, strict=False):
        effort.check()
        columns = bitset(compress(columns_of_axes, cells))
        rows = 1 << row
        for overlapping in [other for other in groups if other & columns]:
            columns = columns | overlapping
            rows = rows | groups.pop(overlapping)
        groups[columns] = rows
    if len(groups) < _SPLIT_GROUPS:
        return []
    parts = [groups[columns] for columns in sorted(groups)]
    positives = problem.positives
    sides = (sum(parts[: len(parts) // 2]), sum(parts[len(parts) // 2 :]))
    return [
        SpaceProblem(problem.language, positives, [Batch(positives | s)], effort) for s in sides
    ]


def _joined(
    effort: Effort, outer: Iterator[Hypothesis], inner: Iterator[Hypothesis]
) -> Iterator[Hypothesis]:
    """Yield the conjunction of each of `outer` with each of `inner`.

    `inner` can be read only once, so its items are stored as they arrive.
    """
    seen: list[tuple[Condition, ...]] = []
    for one in outer:
        effort.check()
        attributes = one.attributes
        own = one.conditions or ()
        for other in seen:
            yield Hypothesis(attributes, own + other)
        for new in inner:
            seen.append(new.conditions or ())
            yield Hypothesis(attributes, own + seen[-1])


def _decoded_answers(
    problem: SpaceProblem, which: Which, effort: Effort, budgeted: bool
) -> Iterator[Hypothesis]:
    """Yield the hypotheses that clingo's answer sets stand for."""
    attributes = problem.data.attributes
    conflicts = problem.conflicts(effort) if budgeted else None
    for answer in listing_question(problem, which).answers(effort, conflicts):
        chosen = _chosen(problem, answer)
        if chosen is None:
            yield Hypothesis(attributes, None)
        elif which == "general" or all(choice.span[0] == choice.span[1] for choice in chosen):
            yield Hypothesis(attributes, join(chosen))  # a choice's own condition is its weakest
        else:
            for conditions in _unfolded(problem, chosen, tightest=which == "specific"):
                effort.check()
                yield Hypothesis(attributes, conditions)


def _chosen(problem: SpaceProblem, answer: Answer) -> list[Choice] | None:
    """Return the choices of an answer set, or None if it is the empty hypothesis."""
    numbers = sorted(choices_in(answer))
    return None if ("empty",) in answer else [problem.menu.choices[k] for k in numbers]


def weakest_in(problem: SpaceProblem, answer: Answer) -> Hypothesis:
    """Return the most general of the hypotheses that an answer set stands for."""
    chosen = _chosen(problem, answer)
    return Hypothesis(problem.data.attributes, None if chosen is None else join(chosen))


def _unfolded(
    problem: SpaceProblem, chosen: Sequence[Choice], *, tightest: bool
) -> Iterator[tuple[Condition, ...]]:
    """Yield the conditions of each hypothesis that some choices stand for, or of the tightest."""
    by_column: dict[int, list[Choice]] = {}
    for choice in chosen:
        by_column.setdefault(choice.column, []).append(choice)

    def constraints(column: int) -> Iterator[tuple[Condition, ...]]:
        own, scale = by_column[column], problem.language.scales[column]
        if scale and own[0].condition.is_bound:
            return _intervals(scale, own, tightest)
        return iter([join(own)])

    for parts in lazy_product([partial(constraints, column) for column in by_column]):
        yield tuple(chain.from_iterable(parts))


def _intervals(
    scale: Scale, bounds: Sequence[Choice], tightest: bool
) -> Iterator[tuple[Condition, ...]]:
    """Yield the intervals, or the tightest ones, that one or two spans of bounds stand for."""
    spans = list(map(_weakest_first, bounds))
    positions: Iterator[tuple[int, ...]]
    if len(bounds) == 2 and bounds[0].span == bounds[1].span:
        # The two bounds must not cross, and the tightest intervals are the single positions.
        span = spans[0]
        positions = ((a, b) for a in span for b in range(a, a + 1 if tightest else span.stop))
    elif tightest:
        positions = iter([tuple(span[-1] for span in spans)])
    else:
        positions = lazy_product([span.__iter__ for span in spans])
    ops = [choice.condition.op for choice in bounds]
    return (tuple(map(scale.bound, ops, ends)) for ends in positions)


def _weakest_first(bound: Choice) -> range:
    """Return the positions of the bounds that a choice stands for."""
    positions = range(bound.span[0], bound.span[1] + 1)
    return positions if bound.condition.op in LOWER else positions[::-1]


def coverage(
    problem: SpaceProblem, rows: Sequence[TableRow], effort: Effort
) -> dict[Hypothesis, int]:
    """Map each member to the set of `rows` that it covers, according to the programs."""
    found = {}
    for answer in problem.about(rows).answers(effort, problem.conflicts(effort)):
        found[weakest_in(problem, answer)] = covered_in(answer)
    return found


def covered_in(answer: Answer) -> int:
    """Return the set of instances that an answer set of `votes.lp` covers."""
    return bitset(atom[1] for atom in answer if atom[0] == "covers")


def consequences(
    problem: SpaceProblem,
    mode: Literal["brave", "cautious"],
    effort: Effort,
    rows: Sequence[TableRow] | None = None,
) -> Answer:
    """Return the atoms that hold for some member ("brave"), or for all of them ("cautious").

    They are the members' choices and, if `rows` are given, which of those rows they cover.
    """
    options = [f"--enum-mode={mode}"]
    question = problem.question(options=options) if rows is None else problem.about(rows, options)
    last: Answer = []  # each answer improves on the one before, and an empty space has none
    for answer in question.answers(effort, problem.conflicts(effort)):
        last = answer
    return last


def choices_in(answer: Answer) -> set[int]:
    """Return the numbers of the choices that an answer set makes."""
    return {atom[1] for atom in answer if atom[0] == "chosen"}


def usage(problem: SpaceProblem, effort: Effort) -> Usage[Condition]:
    """Return the conditions that are in all, some and none of the members of a space."""
    choices = problem.menu.choices

    def unfolded(choice: Choice) -> Iterator[Condition]:
        scale = problem.language.scales[choice.column]
        if not (scale and choice.condition.is_bound):
            return iter([choice.condition])
        return (scale.bound(choice.condition.op, position) for position in _weakest_first(choice))

    def listing(numbers: set[int]) -> Listing[Condition]:
        return Listing(lambda _: (c for k in sorted(numbers) for c in unfolded(choices[k])))

    possible = choices_in(consequences(problem, "brave", effort))
    # If a choice stands for several bounds, none of them is in every member.
    in_all = choices_in(consequences(problem, "cautious", effort))
    certain = {k for k in in_all if choices[k].span[0] == choices[k].span[1]}
    never = Listing(lambda _: problem.language.other_conditions(choices[k] for k in possible))
    return Usage(listing(certain), listing(possible - certain), never)
