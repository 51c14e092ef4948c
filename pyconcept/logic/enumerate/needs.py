"""What an unfinished body still needs, as a lower bound on the rules that contain it.

A need is something that one literal of every wanted rule must do. There are two kinds:

- A requirement of the language: to bind a variable of the head, or to use a required relation.
- To tell a positive from a near miss, which is a negative that differs from it in one argument.
  Let Next(s1, white) be positive and Next(s1, black) negative. A consistent rule that covers the
  first must have a literal on y that can hold for white and fail for black. `Control(x, y)` can.
  `Role(y)` can't, and nor can `MayMark(y, z)` if both players may mark the same cells.

The literal that supplies a need adds to the rule's size, and the rule can cover only the positives
that this literal covers by itself. Suppose that each literal that tells white from black covers
only half of the positives. Then no single rule covers them all, and the search knows that before it
has evaluated any longer body. `body_tree.py` applies this look-ahead to every body.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import chain
from operator import itemgetter, or_
from typing import NamedTuple

from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Row
from pyconcept.logic.enumerate.templates import Alphabet, Template
from pyconcept.logic.enumerate.views import View

# Sets of positives that are kept apart, for one way to complete a body. The rest are merged.
# Raising it prunes more, and makes each look-ahead slower.
_MOST_SETS = 8
# The share of the positives above which a pair of values is a need of its own. Raising it gives
# fewer needs, which prune less and are quicker to combine.
_COMMON = 0.2

_STEPS_PER_SET = 10
_STEPS_PER_FACT = 3


class Completion(NamedTuple):
    """With so many more literals a body may have all it needs, and covers at most these."""

    literals: int
    positives: int


class NearMisses(NamedTuple):
    """Some near misses in one argument of the head.

    `positives` is the set of the positives that have one of them. For each of them, `values`
    has its own value of that argument and the value in its near miss.
    """

    place: int
    positives: int
    values: set[tuple[str, str]]


class NearMissIndex:
    """Finds a negative that differs from a row only in one place."""

    def __init__(self, negatives: Sequence[Row], place: int) -> None:
        arity = len(negatives[0]) if negatives else 0
        others = [k for k in range(arity) if k != place]
        # With one argument no other place is left, so `len` gives every row the same key.
        self._rest: Callable[[Row], object] = itemgetter(*others) if others else len
        self._by_rest = dict(zip(map(self._rest, negatives), negatives, strict=True))

    def of(self, row: Row) -> Row | None:
        return self._by_rest.get(self._rest(row))


def near_misses(alphabet: Alphabet) -> list[NearMisses]:
    """Return the near misses in groups, each of which is one need.

    Each common pair of values has a group of its own. A literal that can tell white from black
    is then not taken to tell black from white. The other pairs of one place form one group.
    """
    positives = alphabet.task.positives
    negatives = alphabet.task.negatives
    found = []
    for place in range(alphabet.arity):
        index = NearMissIndex(negatives, place)
        having = defaultdict(list)
        for number, row in enumerate(positives):
            if miss := index.of(row):
                having[row[place], miss[place]].append(number)
        common = [pair for pair in having if len(having[pair]) > _COMMON * len(positives)]
        found += [NearMisses(place, bitset(having.pop(pair)), {pair}) for pair in common]
        if having:
            found.append(NearMisses(place, bitset(chain(*having.values())), set(having)))
    return found


class Needs:
    """The needs of one tree's rules. A set of needs is a bitset, with the requirements lowest.

    Parameters
    ----------
    requirements
        See `Alphabet.requirements`.
    misses
        The near misses that every rule must exclude.
    templates
        Every literal of the tree is an instance of one of these. They have only the head's
        variables and new ones.
    coverage
        It returns a set of examples that includes all those that one of these templates covers.

    Attributes
    ----------
    everything
        The set of all the needs, which the empty body lacks.
    supplied_by
        A function from a template to the set of needs that it supplies.
    completions
        A function from a set of needs to the ways to supply them, with the shortest first.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        requirements: int,
        misses: Sequence[NearMisses],
        templates: Sequence[Template],
        coverage: Callable[[Template], int],
    ) -> None:
        self._alphabet, self._requirements = alphabet, requirements
        first_bit = alphabet.requirements.bit_length()
        self._misses = {1 << bit: some for bit, some in enumerate(misses, first_bit)}
        self._places = {some.place for some in misses}
        self.everything = requirements | sum(self._misses)
        self.supplied_by = cache(self._supplied_by)
        self.completions = cache(self._completions)
        self._told_apart = cache(self._needs_told_apart)

        covers: dict[int, list[int]] = defaultdict(list)  # by the set of needs that is supplied
        for template in templates:
            if supplied := self.supplied_by(template):
                covers[supplied].append(coverage(template) & alphabet.positives)
        self._suppliers = {supplied: self._few_supersets(sets) for supplied, sets in covers.items()}

        def suppliers_of(need: int) -> int:
            return sum(len(sets) for supplied, sets in covers.items() if supplied & need)

        bits = range(self.everything.bit_length())
        needs = [1 << bit for bit in bits if self.everything >> bit & 1]
        self.scarcest = min(needs, key=suppliers_of, default=0)

    def _supplied_by(self, template: Template) -> int:
        supplied = template.meets & self._requirements
        for column, variable in enumerate(template.arguments):
            if variable in self._places:
                supplied |= self._told_apart(template.view, column, variable)
        return supplied

    def _needs_told_apart(self, view: View, column: int, place: int) -> int:
        """Return the needs that a view supplies if one column has the variable of a head's place.

        It supplies one if some fact stops being a fact when a near miss's value replaces its own.
        """
        needs = {need: some.values for need, some in self._misses.items() if some.place == place}
        if view.is_test or view.form.builtin:
            return sum(needs)
        self._alphabet.effort.spend(_STEPS_PER_FACT * len(view.rows))
        columns = view.columns
        others = zip(*columns[:column], *columns[column + 1 :], strict=True)
        facts_with: dict[str, set[Row]] = defaultdict(set)
        for value in columns[column]:
            facts_with[value].add(next(others, ()))
        return sum(
            need
            for need, pairs in needs.items()
            if any(not facts_with[own] <= facts_with[other] for own, other in pairs)
        )

    def _completions(self, lacking: int) -> list[Completion]:
        """Return the ways to supply a set of needs, with the fewest literals first.

        The lowest need is met in each possible way, and the others are completed recursively. A way
        is dropped if one that is no longer can cover all its positives.
        """
        if not lacking:
            return [Completion(0, self._alphabet.positives)]
        need = lacking & -lacking  # This is the lowest bit.
        covers: dict[int, list[int]] = defaultdict(list)  # The key is the number of literals.
        if need in self._misses:  # a rule can do without it if its positives have no near miss
            for rest in self.completions(lacking ^ need):
                covers[rest.literals].append(rest.positives & ~self._misses[need].positives)
        for supplied, sets in self._suppliers.items():
            if supplied & need:
                for rest in self.completions(lacking & ~supplied):
                    covers[rest.literals + 1] += [rest.positives & rows for rows in sets]
        found: list[Completion] = []
        for literals in sorted(covers):
            for rows in self._few_supersets(covers[literals]):
                if all(rows & ~shorter.positives for shorter in found):
                    found.append(Completion(literals, rows))
        return found

    def _few_supersets(self, sets: list[int]) -> list[int]:
        """Return at most `_MOST_SETS` sets, such that each given set lies within one of them."""
        self._alphabet.effort.spend(_STEPS_PER_SET * len(sets))
        kept: list[int] = []
        for rows in sorted(sets, key=int.bit_count, reverse=True):
            if all(rows & ~larger for larger in kept):
                kept.append(rows)
                if len(kept) > _MOST_SETS:
                    kept[-2:] = [reduce(or_, kept[-2:])]
        return kept
