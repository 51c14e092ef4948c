"""Which examples matter to a space of rule sets.

Two questions are answered here. `needed` finds the examples whose removal would change the members;
the others are redundant. `intruders` finds rule sets that fit a subset of the examples but not all
of them, from which `spaces/explanations.py` builds a teaching set. Both are about the rule sets
that would be members if some examples were left out. So they run branch and bound again, over every
term and with each example kept separate.

Each rule of a member must cover a positive that no other does. If that positive is left out, the
rule set stops being a member. Leaving examples out can therefore remove members as well as add
them. `needed` allows for that. `intruders` judges each rule on all the examples instead, which
gives the same teaching sets if the fit is exact.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.core.effort import STEPS_PER_SECOND
from pyconcept.core.row_sets import mask_of, row_set, row_set_of_words
from pyconcept.errors import option
from pyconcept.search.term_matrix import TermMatrix, TooLarge
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock, SetSearch, private_positives
from pyconcept.spaces.rule_sets.filters import SetFilter
from pyconcept.spaces.rule_sets.near_best import TUNING, NearBestSearch, TooSlow
from pyconcept.spaces.rule_sets.search import RuleSetSearch
from pyconcept.spaces.where.tree import AllOf, Formula

# The default budget of one question. `--stats` waits this long before it gives the question up.
_STEPS = 2 * STEPS_PER_SECOND
_MAX_BITS = 2**28  # terms times examples; raising it takes more memory
_SETS_AT_ONCE = 1024  # whose wrong examples are worked out; each takes a byte for each example
_EXAMPLES_PER_STEP = 200  # of one set that are compared in a step; raising it allows more sets
_INTRUDERS = 8  # that one search returns; raising it makes fewer rounds, each of them longer


class _JudgedSets(NamedTuple):
    """Some rule sets, with one line for each in every array."""

    terms: Array
    wrong: Array  # a mask of the examples that the set gets wrong
    mistakes: Array  # the weight of those examples


class ExampleSearch:
    """The sets of a search's terms that satisfy a formula, whether or not they are members.

    With `near_misses`, it has only the terms that could be in a member if one example were left
    out. That is enough for `needed`, and they can be far fewer.
    """

    def __init__(
        self, search: RuleSetSearch[Any], formula: Formula | None, *, near_misses: bool = False
    ) -> None:
        weights = search.example_weights
        # A set with more mistakes than this is no member, whichever one example is left out.
        self._near_limit = search.max_mistakes + int(weights.max(initial=0))
        families, coverage = search.every_family(self._near_limit if near_misses else weights.sum())
        self._search = search
        self._effort = search.effort().allowing(_STEPS)
        self._query = SetFilter(formula or AllOf(()), search)
        if len(families.forms) * len(weights) > _MAX_BITS:
            raise TooLarge("there are too many terms and examples to compare")
        self._matrix = TermMatrix.of_groups(list(coverage), weights)
        self._profiles: Array | None = None
        if formula:  # a family serves once for each way in which the query can see its forms
            numbers = np.arange(len(families.forms))
            _, profiles = families.split(numbers, self._query, self._effort)
            self._matrix = self._matrix.only(numbers.repeat(list(map(len, profiles))))
            self._profiles = self._query.table([profile for own in profiles for profile in own])
        self._positives = self._matrix.group_set(weights[:, 0] > 0)

    def needed(self) -> int:
        """Return the set of the examples whose removal alone would change the members."""
        limit = self._search.max_mistakes
        weights = self._matrix.weights.sum(axis=1)
        tuning = replace(TUNING, max_steps=_STEPS)
        search = NearBestSearch(self._matrix, [], self._search.max_terms, tuning=tuning)
        try:
            search.estimated_steps(self._near_limit, self._effort)
        except TooSlow as error:
            raise TooSlow(error.cause, f"It runs under a {option('time_limit')}.") from None
        is_needed = np.zeros(len(weights), bool)
        needed = 0
        for sets, wrong, mistakes in self._sets(self._matrix, self._near_limit):
            # Without an example, a set that gets it wrong may become good enough.
            excess = (mistakes - limit)[:, None]
            is_needed |= (wrong & (excess > 0) & (excess <= weights)).any(axis=0)
            # And a member is lost if that example is the only reason for one of its terms.
            members = sets[mistakes <= limit]
            for private in private_positives(self._matrix, members, self._positives):
                is_alone = np.bitwise_count(private).sum(axis=1) == 1
                needed |= row_set_of_words(np.bitwise_or.reduce(private[is_alone]))
        return needed | row_set(is_needed)

    def intruders(self, subset: int) -> list[int]:
        """Return the wrong examples of some sets that fit a subset, but not all the examples."""
        # The subset's examples get a heavy weight, so that none may be wrong. The other positives
        # keep a slight one, since they too can make a term irredundant.
        is_positive = self._matrix.weights[:, 0] > 0
        heavy = int(is_positive.sum()) + 1
        is_chosen = mask_of(subset, len(is_positive))
        weights = np.where(is_chosen, heavy, is_positive)[:, None] * (self._matrix.weights > 0)
        for _, wrong, mistakes in self._sets(replace(self._matrix, weights=weights), heavy - 1):
            if len(unfit := np.flatnonzero(mistakes)):
                nearest = unfit[np.argsort(mistakes[unfit], kind="stable")[:_INTRUDERS]]
                return [row_set(wrong[k]) for k in nearest]
        return []

    def _sets(self, matrix: TermMatrix, limit: int) -> Iterator[_JudgedSets]:
        """Yield the sets that are within a limit under a matrix's weights, a few at a time.

        Their `mistakes` are by the examples' own weights, and not by those of that matrix.
        """
        positives, negatives = self._matrix.weights.T
        search = SetSearch(matrix, self._search.max_terms, limit, self._effort, TUNING)
        for block in (b for piece in range(search.piece_count()) for b in search.blocks(piece)):
            lines = block.lines()
            for sets in np.split(lines, range(_SETS_AT_ONCE, len(lines), _SETS_AT_ONCE)):
                self._effort.spend(len(sets) * (1 + len(positives) // _EXAMPLES_PER_STEP))
                covered = np.bitwise_or.reduce(matrix.covers[sets], axis=1)
                wrong = replace(matrix, covers=covered).unpacked() != (positives > 0)
                mistakes = wrong @ (positives + negatives)
                is_kept = np.ones(len(sets), bool)
                if self._profiles is not None:
                    part = SetBlock.of(sets.tolist(), mistakes)
                    is_kept = self._query.accepted(part, self._profiles)
                yield _JudgedSets(sets[is_kept], wrong[is_kept], mistakes[is_kept])
