"""Why a version space is empty, and how many mistakes would mend it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from pyconcept.core.row_sets import bitset, first, members
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.solver.question import Rejected
from pyconcept.spaces.conjunctions.engine import ConjunctionEngine
from pyconcept.spaces.conjunctions.hypothesis_space import excluding

_NEGATIVES_TRIED = 8
_MANY_VALUES = 64


def conflict(space: ConjunctionEngine) -> int:
    """A minimal set of rows that nothing fits, for an empty space."""
    space, rows = replace(space, time_limit=space.effort()), space.data.everyone
    if space.problem.convex:
        # Then S has one member, and the trouble is that it covers some negatives.
        specific = list(space.among(space.positives).specific)
        space.confirmed(len(specific) == 1, "the most specific hypothesis")
        tightest = specific[0].conditions or ()
        covered = members(space.data.covered(tightest) & ~space.positives)
        found = (_witnessed(space, row) for row in islice(covered, _NEGATIVES_TRIED))
        rows = min(found, key=int.bit_count, default=0)
        space.confirmed(bool(rows) and not space.among(rows), "the conflict")
    return _quickxplain(rows, lambda some: bool(space.among(some)))


def _witnessed(space: ConjunctionEngine, negative: int) -> int:
    """A negative row, and a few positive ones that rule out every way to exclude it."""
    space.effort().check()
    data, positives = space.data, space.positives
    # One positive rules out nearly every value of a column of names.
    crowded = [
        len(c.values) > _MANY_VALUES and not a.ordered
        for a, c in zip(data.attributes, data.columns, strict=True)
    ]
    example = data.row(first(positives))
    ways = [
        choice
        for choice in excluding(data, data.row(negative))
        if not crowded[choice.column] or choice.accepts(example[choice.column])
    ]
    obstacles = [positives & ~way.condition.rows(data.columns[way.column]) for way in ways]
    obstacles.append(positives & -positives if any(crowded) else positives)
    rows = 1 << negative
    while obstacles:
        witnesses = obstacles[0]
        for other in obstacles:
            witnesses = witnesses & other or witnesses
        rows |= (witness := witnesses & -witnesses)
        obstacles = [failed for failed in obstacles if not failed & witness]
    return rows


def _quickxplain(rows: int, fits: Callable[[int], bool]) -> int:
    """QuickXplain: rows that nothing fits, although something fits them with any one left out."""

    def needed(given: int, candidates: Sequence[int], changed: bool) -> int:
        # Halving finds a few culprits among many rows in a logarithmic number of questions.
        if changed and not fits(given):
            return 0
        if len(candidates) < 2:
            return bitset(candidates)
        front, back = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_back = needed(given | bitset(front), back, True)
        return from_back | needed(given | from_back, front, bool(from_back))

    return needed(0, list(members(rows)), True)


def least_errors(space: ConjunctionEngine) -> int:
    """The fewest mistakes that a hypothesis makes. That is the most accurate rule's number."""
    from pyconcept.search.best_rule import RuleSearch
    from pyconcept.tables.best_rule.language import TableLanguage

    space = replace(space, time_limit=space.effort())
    if space.tolerating(0):
        return 0
    if not space.strategy.is_shipped:
        return _first_tolerance(space, 1, space.data.size + 1)
    data, P = space.data, space.positives.bit_count()
    data = replace(data, bias=replace(data.bias, missing=bool(data.bias.missing)))  # as hypotheses
    search = RuleSearch(TableLanguage(data, space.effort(), space.extension), "accuracy")
    try:
        best = search.best(search.goals(labels=[data.find_class()]))
    except (LimitError, Rejected):
        raise
    except NoAnswerError:
        errors = data.size + 1
    else:
        errors = P - (best.rule.correct or 0) + (best.rule.wrong or 0)
        if not best.optimal:
            raise LimitError(
                f"the fewest mistakes could not be proved; the best found is {min(errors, P)}",
                f"Use --errors {min(errors, P)}, or give it longer with --time-limit. "
                "With --terms 1, or more, only short conjunctions are tried.",
            )
    if errors <= P:
        space.confirmed(bool(space.tolerating(errors)), "the fewest mistakes")
        return errors
    # What is left are the hypotheses that cover no positive, which make at least P mistakes.
    return P if space.tolerating(P) else _first_tolerance(space, P, errors)


def _first_tolerance(space: ConjunctionEngine, start: int, stop: int) -> int:
    """The least number of mistakes from `start` on that leaves a member, by bisection."""
    errors = start + bisect_left(range(start, stop), True, key=lambda n: bool(space.tolerating(n)))
    if errors > space.data.size:
        raise NoAnswerError(f"{space.authority} allow no hypothesis at all", "Loosen them.")
    return errors
