"""Explaining a version space: why a hypothesis is out, and which examples matter.

The algorithms here serve every kind of space, because they ask only one question of it. They use an
`Examiner`, which finds an intruder: a hypothesis that some subset of the examples lets in, although
all of the examples together rule it out. A subset that lets in no intruder teaches as much as the
whole.

Both subsets are found by implicit hitting sets (Moreno-Centeno and Karp, 2013). Each intruder gives
a constraint: the subset must hold more of the examples that it gets wrong than a member may. A
subset is chosen for the constraints so far, and this is repeated until it lets in no intruder.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.core.row_sets import bitset, members, partition
from pyconcept.core.text import Json, counted
from pyconcept.errors import listing
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question

# The default budget of one search for a smallest teaching set, in clingo's conflicts. Raising it
# proves the answer in more spaces.
_CONFLICTS = 500_000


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
    known: Sequence[int] = ()  # the wrong sets of some intruders, to start from


def minimal_subset(examiner: Examiner) -> int:
    """Return a set of examples that lets in no intruder, and from which none can be dropped."""
    return _hitting_set(examiner, lambda wrong_sets: _irredundant(wrong_sets, examiner.errors + 1))


def smallest_subset(examiner: Examiner) -> int:
    """Return a set of examples that lets in no intruder, and is proved to be a smallest one."""
    return _hitting_set(examiner, lambda wrong_sets: _smallest(wrong_sets, examiner))


def needed_examples(examiner: Examiner, everyone: int) -> int:
    """Return the set of the examples whose removal alone lets in an intruder."""
    # A needed example is in every subset that teaches as much as the whole, so one is enough.
    suspects = members(minimal_subset(examiner))
    return bitset(row for row in suspects if examiner.intruders(everyone ^ (1 << row)))


def _hitting_set(examiner: Examiner, choose: Callable[[list[int]], int]) -> int:
    """Return the first subset that `choose` gives, for the intruders so far, that lets in none."""
    wrong_sets = list(examiner.known)
    subset = choose(wrong_sets) if wrong_sets else 0
    while found := examiner.intruders(subset):
        examiner.effort.check()
        wrong_sets += found
        subset = choose(wrong_sets)
    return subset


def _irredundant(sets: Sequence[int], needed: int) -> int:
    """Return a set that has `needed` rows of each of some sets, and no row that it can spare."""
    chosen = 0
    for own in sorted(sets, key=int.bit_count):
        while (lacking := needed - (own & chosen).bit_count()) > 0:
            # Prefer the rows that also serve as many as possible of the other unmet sets.
            best = own & ~chosen
            for other in sets:
                if best & other and (other & chosen).bit_count() < needed:
                    best &= other
            chosen |= _first_rows(best, lacking)
    surplus = [(own & chosen).bit_count() - needed for own in sets]
    for signature, rows in partition(chosen, sets).items():
        holders = list(members(signature))
        spare = min(rows.bit_count(), *(surplus[k] for k in holders))
        chosen ^= _first_rows(rows, spare)
        for k in holders:
            surplus[k] -= spare
    return chosen


def _first_rows(rows: int, most: int) -> int:
    return bitset(row for row, _ in zip(members(rows), range(most), strict=False))


def _smallest(sets: Sequence[int], examiner: Examiner) -> int:
    """Return a smallest set with more rows of each set than the allowed mistakes, by clingo."""
    needed, union = examiner.errors + 1, 0
    for own in sets:
        union |= own
    # Rows that are in the same sets can stand for each other, so `needed` of them are enough.
    kept = [
        (row, signature)
        for signature, rows in partition(union, sets).items()
        for row in members(_first_rows(rows, needed))
    ]
    text = facts("wrong", ((k, row) for row, signature in kept for k in members(signature)))
    question = Question(["teaching"], text + facts("needed", [needed]), ["--opt-strategy=usc"])
    answer, proved = question.optimum(examiner.effort, examiner.effort.steps(_CONFLICTS))
    if answer is None or not proved:
        raise out_of_steps()
    return bitset(atom[1] for atom in answer)
