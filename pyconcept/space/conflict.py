"""Why a version space is empty, and how many mistakes would mend it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pyconcept.effort import Effort
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.model.bits import bitset, first, members
from pyconcept.model.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

Fits = Callable[[int], bool]  # whether some hypothesis fits a set of rows


def minimal_conflict(rows: int, fits: Fits) -> int:
    """Rows that nothing fits, although something fits them with any one left out."""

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


def suspects(covered: int, positives: int, exclusions: Callable[[int], list[int]]) -> int:
    """A small conflict, when every member of S covers the negative rows in `covered`.

    `exclusions` gives, for each condition that would exclude a row, the positives that it fails.
    """
    best = 0
    for _ in range(8):
        if not covered:
            break
        rows = 1 << (negative := first(covered))
        covered ^= rows
        obstacles = [failed & positives for failed in exclusions(negative)] or [positives]
        while obstacles and all(obstacles):
            witnesses = obstacles[0]
            for other in obstacles:
                witnesses = witnesses & other or witnesses
            rows |= (witness := witnesses & -witnesses)
            obstacles = [failed for failed in obstacles if not failed & witness]
        if not obstacles and (not best or rows.bit_count() < best.bit_count()):
            best = rows
    return best


def least_errors(
    data: Dataset, extension: Extension | None, effort: Effort, allows: Callable[[int], bool]
) -> int:
    """The fewest mistakes that a hypothesis makes. That is the most accurate rule's number."""
    from pyconcept.rules.search import RuleSearch

    label = data.find_class()
    P = data.rows_of(label).bit_count()
    try:
        best = RuleSearch(data, effort, measure="accuracy", extension=extension).best(
            labels=[label]
        )
    except LimitError:
        raise
    except NoAnswerError:
        errors = data.size + 1
    else:
        errors = P - (best.rule.correct or 0) + (best.rule.wrong or 0)
        if not best.optimal:
            raise LimitError(
                f"the fewest mistakes could not be proved; the best found is {min(errors, P)}",
                f"Use --errors {min(errors, P)}, or give it longer with --time-limit.",
            )
    if errors <= P:
        return errors
    # What is left are the hypotheses that cover no positive, which make at least P mistakes.
    errors = P if allows(P) else P + bisect_left(range(P, errors), True, key=allows)
    if errors > data.size:
        raise NoAnswerError("the bias and the extension allow no hypothesis at all", "Loosen them.")
    return errors
