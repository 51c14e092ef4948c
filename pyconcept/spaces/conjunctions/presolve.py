"""The presolve of a version space: dropping the conditions and examples that can't matter.

It runs before `problem.py` writes the facts for clingo. Each step keeps the members exactly as they
are, under any bias or extension, because it reasons only about which examples a condition rejects.

1. A condition that misses too many positives is dropped. What is left of each attribute's
   conditions is called an *axis* (`axis.py`).
2. With no mistakes allowed, a negative is dropped if it is excluded whenever another one is. For
   example, let the positives be `<sunny, warm>`. Whatever excludes `<rainy, warm>` must say
   `sunny`, and so it excludes `<rainy, cold>` too.
3. With mistakes allowed, some mistakes are certain. They leave fewer for the rest, which drops more
   conditions, and so on until nothing changes.

Under edited programs none of this is known to be sound, and `unreduced` keeps everything.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_, call, itemgetter, or_
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import first
from pyconcept.errors import InputError, option
from pyconcept.solver.solver import MAX_FACTS
from pyconcept.spaces.conjunctions.axis import EVERY_ROW, Axis, MissBudget, axes_within
from pyconcept.spaces.conjunctions.hypothesis_space import HypothesisSpace

_CACHED_CELLS = 32  # for each axis, each with a set of rows; raising it takes more memory
_MOST_ROUNDS = 12  # of step 3; raising it may drop a little more, and takes longer
_SCATTER = 2654435761  # Knuth's multiplier, whose multiples spread evenly over any range


class Batch(NamedTuple):
    """A set of rows, and the most mistakes that a member may make on them.

    A space has one batch, and the intersection of two spaces has the batches of both. With `breach`
    the demand is reversed: a member must make more than `errors` mistakes. That is how the code
    asks for a hypothesis that is outside some space.
    """

    rows: int
    errors: int = 0
    breach: bool = False

    @property
    def strict(self) -> bool:
        """Whether a member must get every row right."""
        return not self.errors and not self.breach


class Reduced(NamedTuple):
    """The conditions and the examples that are left for clingo."""

    axes: list[Axis]
    positives: int  # the set of rows that every member covers
    negatives: int  # the set of rows that every member excludes
    loose: list[Batch]  # the batches that allow mistakes, or demand some
    may_be_empty: bool  # whether the hypothesis that covers nothing can be a member


def check_size(facts: int) -> None:
    """Refuse a problem as soon as it is known to need too many facts."""
    if facts > MAX_FACTS:
        raise InputError(
            f"the version space needs more than {MAX_FACTS:,} facts",
            f"Use fewer rows, leave out columns of names ({option('ignore')}), or allow fewer "
            "errors.",
        )


def _by_strictness(axes: list[Axis], positives: int, batches: Sequence[Batch]) -> Reduced:
    """Return the problem with its strict batches joined, and every row kept."""
    strict = reduce(or_, (batch.rows for batch in batches if batch.strict), 0)
    loose = [batch for batch in batches if not batch.strict]
    return Reduced(axes, strict & positives, strict & ~positives, loose, may_be_empty=True)


def unreduced(
    language: HypothesisSpace, positives: int, batches: Sequence[Batch], effort: Effort
) -> Reduced:
    """Return the problem with every condition and every example."""
    return _by_strictness(axes_within(language, [], effort), positives, batches)


def presolved(
    language: HypothesisSpace, positives: int, batches: Sequence[Batch], effort: Effort
) -> Reduced:
    """Return a smaller problem that has the same members."""
    budgets = [MissBudget(b.rows & positives, b.errors) for b in batches if not b.breach]
    problem = _by_strictness(axes_within(language, budgets, effort), positives, batches)
    problem = problem._replace(may_be_empty=all(p.bit_count() <= most for p, most in budgets))
    if problem.positives:
        return problem._replace(
            negatives=_essential_negatives(problem.axes, problem.negatives, effort)
        )
    if len(batches) == 1 and problem.loose and not batches[0].breach:
        axes, batch = _without_certain_mistakes(
            language, problem.axes, positives, batches[0], effort
        )
        return problem._replace(axes=axes, loose=[batch])
    return problem


def _essential_negatives(axes: Sequence[Axis], negatives: int, effort: Effort) -> int:
    """Return the negatives without each one that is excluded whenever some other one is."""
    columns = [axis.column.codes for axis in axes]
    lookups = [lru_cache(_CACHED_CELLS)(axis.excluded_with) for axis in axes]
    kept = picks = 0
    while negatives:
        effort.check()
        check_size(picks * len(axes) // 4)  # a kept row needs a fact for about one axis in four
        # Picking from all over the table keeps sorted data from being the worst case.
        start = (picks * _SCATTER) % negatives.bit_length()
        row, picks = start + first(negatives >> start), picks + 1
        on_each_axis = map(call, lookups, map(itemgetter(row), columns))
        implied = reduce(and_, filter(EVERY_ROW.__ne__, on_each_axis), negatives | kept)
        # Whatever excludes this row excludes the implied ones, so only this row is kept of them.
        negatives ^= negatives & implied
        kept = (kept ^ (kept & implied)) | 1 << row
    return kept


def _without_certain_mistakes(
    language: HypothesisSpace, axes: list[Axis], positives: int, batch: Batch, effort: Effort
) -> tuple[list[Axis], Batch]:
    """Return fewer conditions and a smaller batch, by working out which mistakes are certain.

    A negative that no condition rejects is a certain mistake, and the `slack` is what the certain
    mistakes leave of the allowance. If more than `slack` negatives can be rejected by one axis
    only, that axis must reject one of them, and with it a known set of rows. The positives in that
    set are certain mistakes too, and its negatives need no further thought. Only the negatives that
    force the rejection stay in the batch, so that the programs still see why it is forced.
    """
    positives, negatives = batch.rows & positives, batch.rows & ~positives
    excluded = witnesses = 0  # the rows that every member excludes, and the negatives that show it
    budget = MissBudget(positives, batch.errors)  # that which `axes` keep to
    for _ in range(_MOST_ROUNDS):
        excludable = [negatives & axis.excludable() for axis in axes]
        # For each axis, the negatives that the axes before it and those after it can reject.
        before = list(accumulate(excludable, or_, initial=0))
        after = list(accumulate(reversed(excludable), or_, initial=0))[::-1]
        allowance = batch.errors - (negatives ^ before[-1]).bit_count()
        slack = allowance - (positives & excluded).bit_count()
        if slack >= 0:
            for k, axis in enumerate(axes):
                effort.check()
                only_here = excludable[k] & ~(before[k] | after[k + 1])
                for forced in axis.forced(only_here, slack):
                    if newly_excluded := forced.excluded & batch.rows & ~excluded:
                        witnesses |= forced.negatives
                        excluded |= newly_excluded
        missed = positives & excluded
        tighter = MissBudget(positives ^ missed, allowance - missed.bit_count())
        if tighter == budget or tighter.misses < 0:
            break
        budget = tighter
        axes = axes_within(language, [tighter], effort)
    errors = batch.errors - (positives & excluded).bit_count()
    return axes, Batch(batch.rows & ~excluded | witnesses, errors)
