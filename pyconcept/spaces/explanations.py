"""Explaining a version space: why a hypothesis is out, and which examples matter.

The algorithms here serve every kind of space, because they ask only one question of it. They use an
`Examiner`, which finds an intruder: a hypothesis that some subset of the examples lets in, although
all of the examples together rule it out. A subset that lets in no intruder teaches as much as the
whole.

Both subsets are found by implicit hitting sets (Moreno-Centeno and Karp, 2013). Each intruder gives
a constraint: the subset must hold more of the examples that it gets wrong than a member may. A
subset is chosen for the constraints so far, and this is repeated until it lets in no intruder.

For example, let a member make no mistakes. If one intruder gets the examples {1, 4} wrong and
another {4, 7}, then the subset {4} rules out both. Such a set of examples is an intruder's *wrong
set*.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.core.text import Json, counted
from pyconcept.errors import NoAnswerError, listing
from pyconcept.solver.strategy import Strategy
from pyconcept.spaces.multicover import irredundant_cover, smallest_cover

# The default budget of all the searches for one teaching set, in steps. Raising it proves the
# answer in more spaces.
_TEACHING_STEPS = 300_000_000


class Explanation(NamedTuple):
    """Why a hypothesis is, or is not, a member of a version space.

    Attributes
    ----------
    member : bool
        Whether it is a member.
    ruled_out_by : list of int
        The numbers of the examples that it gets wrong. If the space allows mistakes, a member may
        have some too.
    violates : list of str
        The bias statements that it breaks, and any part of the space's query that it fails.
    boundary : list of str
        It has "S" if the hypothesis is in S, and "G" if it is in G.
    """

    member: bool
    ruled_out_by: list[int]
    violates: list[str]
    boundary: list[str]

    def __repr__(self) -> str:
        facts = ["a member" if self.member else "not a member"]
        if self.boundary:
            facts.append(f"in {' and '.join(self.boundary)}")
        if wrong := self.ruled_out_by:
            facts.append(f"gets {counted(len(wrong), 'example')} wrong ({listing(wrong)})")
        if self.violates:
            facts.append(f"violates {listing(self.violates)}")
        return "; ".join(facts)

    def to_json(self) -> dict[str, Json]:
        """Return a dict with the keys `member`, `ruled_out_by`, `violates` and `boundary`."""
        return self._asdict()


class Examiner(NamedTuple):
    """What the algorithms need to know about a space. Sets of examples are row sets."""

    # For a subset of the examples, it returns the set of all the examples that an intruder gets
    # wrong, for each of one or more intruders. It returns none if the subset lets in none.
    intruders: Callable[[int], Sequence[int]]
    errors: int  # the most mistakes that a member may make
    effort: Effort
    strategy: Strategy  # it has `teaching.lp`
    known: Sequence[int] = ()  # the wrong sets of some intruders, to start from
    # It returns what `needed_examples` does, or None if it has no quicker way to find that.
    needed: Callable[[], int | None] = lambda: None


def minimal_subset(examiner: Examiner) -> int:
    """Return a set of examples that lets in no intruder, and from which none can be dropped."""
    return _hitting_set(examiner, list(examiner.known), irredundant_cover) or 0


def smallest_subset(examiner: Examiner) -> int:
    """Return a set of examples that lets in no intruder, and is proved to be a smallest one."""
    wrong_sets = list(examiner.known)
    # The greedy choice meets most of the intruders that matter, and is much faster than clingo's.
    _hitting_set(examiner, wrong_sets, irredundant_cover)
    budget = examiner.effort.allowing(_TEACHING_STEPS)
    choose = partial(smallest_cover, effort=budget, strategy=examiner.strategy)
    return _hitting_set(examiner, wrong_sets, choose) or 0


def needed_examples(examiner: Examiner) -> int:
    """Return the set of the examples whose removal alone lets in an intruder.

    They are the examples that are in every subset which teaches as much as the whole. So each
    example of one such subset is a suspect, until another subset is found that does without it.
    """
    if (needed := examiner.needed()) is not None:
        return needed
    wrong_sets = list(examiner.known)
    suspects = _hitting_set(examiner, wrong_sets, irredundant_cover) or 0
    for row in members(suspects):
        if suspects >> row & 1:
            other = _hitting_set(examiner, wrong_sets, irredundant_cover, without=1 << row)
            suspects &= suspects if other is None else other
    return suspects


def _hitting_set(
    examiner: Examiner,
    wrong_sets: list[int],
    choose: Callable[[Sequence[int], int], int],
    without: int = 0,
) -> int | None:
    """Return the first subset that `choose` gives which lets in no intruder.

    The subset may not use the examples `without`, and the result is None if it would have to. The
    wrong sets of any new intruders are added to `wrong_sets`.
    """
    needed = examiner.errors + 1
    while True:
        examiner.effort.check()
        usable = [rows & ~without for rows in wrong_sets]
        if any(rows.bit_count() < needed for rows in usable):
            return None
        subset = choose(usable, needed) if usable else 0
        if not (found := examiner.intruders(subset)):
            return subset
        if set(found).issubset(wrong_sets):  # only an edited `teaching.lp` can ignore a constraint
            cause = "the chosen examples do not rule out a hypothesis that they were chosen for"
            raise NoAnswerError(cause, "Check teaching.lp.")
        wrong_sets += found
