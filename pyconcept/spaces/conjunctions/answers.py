"""Members, boundaries and coverage, read from clingo's answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import Any, Literal

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset
from pyconcept.solver.solver import Answer
from pyconcept.spaces.conjunctions.axis import Ordered
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.spaces.listing import lazy_product
from pyconcept.tables.candidates.choice import Choice, join
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

Which = Literal["members", "general", "specific"]

# Enumeration meets many easy conflicts, and keeping their lessons costs more than it saves.
_FEW_CONDITIONS_FIRST = ["--heuristic=Domain", "--dom-mod=5,16", "--restarts=no", "--del-max=100"]


def column_order(names: Sequence[str]) -> Callable[[Hypothesis], Any]:
    """A sort key: fewer conditions first, then earlier columns."""
    position = {name: k for k, name in enumerate(names)}

    def key(hypothesis: Hypothesis) -> Any:
        conditions = hypothesis.conditions or ()
        columns = sorted(position[condition.attribute] for condition in conditions)
        return hypothesis.conditions is None, len(conditions), columns, repr(hypothesis)

    return key


def question(problem: SpaceProblem, which: Which) -> tuple[list[str], list[str]]:
    """The programs and options that list the members or a boundary."""
    if which == "members":
        return [], []
    if which == "general" and (problem.convex or problem.general_is_edited):
        return ["general"], _FEW_CONDITIONS_FIRST
    return ["generality", f"most_{which}"], ["--heuristic=Domain", "--enum-mode=domRec"]


def hypotheses(
    problem: SpaceProblem, which: Which, effort: Effort, budget: bool
) -> Iterator[Hypothesis]:
    if which == "general" and problem.convex and (halves := problem.halves(effort)):
        joined = _joined(effort, *(_answered(half, which, effort, budget) for half in halves))
        first = list(islice(joined, 1))
        for assume in map(problem.assumed, first):
            if assume is None or problem.solver(effort, "general").first(assume) is None:
                raise problem.rejection("the general boundary")
        return chain(first, joined)
    return _answered(problem, which, effort, budget)


def _joined(
    effort: Effort, outer: Iterator[Hypothesis], inner: Iterator[Hypothesis]
) -> Iterator[Hypothesis]:
    """Each of one list with each of another, which is kept as far as it has been read."""
    seen: list[tuple[Condition, ...]] = []
    for one in outer:
        effort.check()
        attributes, own = one.attributes, one.conditions or ()
        for other in seen:
            yield Hypothesis(attributes, own + other)
        for new in inner:
            seen.append(new.conditions or ())
            yield Hypothesis(attributes, own + seen[-1])


def _answered(
    problem: SpaceProblem, which: Which, effort: Effort, budget: bool
) -> Iterator[Hypothesis]:
    programs, options = question(problem, which)
    solver = problem.solver(effort, *programs, options=options)
    attributes = problem.data.attributes
    for answer in solver.answers(conflicts=problem.conflicts(effort) if budget else None):
        if (chosen := _chosen(problem, answer)) is None:
            yield Hypothesis(attributes, None)
            continue
        if which == "general" or all(start == end for *_, (start, end) in chosen):
            yield Hypothesis(attributes, join(chosen))
            continue
        for conditions in _unfolded(problem, chosen, which == "specific"):
            effort.check()
            yield Hypothesis(attributes, conditions)


def _chosen(problem: SpaceProblem, answer: Answer) -> list[Choice] | None:
    """The choices of an answer, or None for the empty hypothesis."""
    numbers = sorted(atom[1] for atom in answer if atom[0] == "chosen")
    return None if ("empty",) in answer else [problem.menu.choices[k] for k in numbers]


def coverage(
    problem: SpaceProblem, rows: Sequence[TableRow], effort: Effort
) -> dict[Hypothesis, int]:
    """Each member, with the set of the rows that the programs say it covers."""
    found = {}
    for answer in problem.about(rows).answers(effort, problem.conflicts(effort)):
        chosen = _chosen(problem, answer)
        member = Hypothesis(problem.data.attributes, None if chosen is None else join(chosen))
        found[member] = covered_in(answer)
    return found


def covered_in(answer: Answer) -> int:
    """The set of instances that an answer of `votes.lp` covers."""
    return bitset(atom[1] for atom in answer if atom[0] == "covers")


def _unfolded(
    problem: SpaceProblem, chosen: Sequence[Choice], tightest: bool
) -> Iterator[tuple[Condition, ...]]:
    """The hypotheses that an answer stands for, when some choices are whole runs of bounds."""
    scales = {axis.index: axis.scale for axis in problem.axes if isinstance(axis, Ordered)}
    columns: dict[int, list[Choice]] = {}
    for choice in chosen:
        columns.setdefault(choice.column, []).append(choice)

    def constraints(column: int) -> Iterator[tuple[Condition, ...]]:
        own = columns[column]
        if not own[0].condition.is_bound:
            yield join(own)
            return
        spans = [range(choice.span[0], choice.span[1] + 1) for choice in own]
        picks: Iterator[tuple[int, ...]]
        if len(own) == 2 and spans[0] == spans[1]:
            span = spans[0]
            picks = ((a, b) for a in span for b in range(a, a + 1 if tightest else span.stop))
        elif tightest:
            picks = product(*([span[c.slot % 2 - 1]] for c, span in zip(own, spans, strict=True)))
        else:
            picks = lazy_product([span.__iter__ for span in spans])
        for pick in picks:
            yield tuple(map(scales[column].bound, (c.condition.op for c in own), pick))

    for parts in lazy_product([partial(constraints, column) for column in columns]):
        yield tuple(chain.from_iterable(parts))
