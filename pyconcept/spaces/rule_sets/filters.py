"""A `--where` query on a space of rule sets, answered without listing the members.

The search finds sets of *families*, each of which is all the single rules (*terms*) that cover the
same examples. A query can tell the terms of one family apart. But nearly every test on a rule set
asks whether *some* term has a property, or adds up the terms' sizes. So a query can see no more of
a term than its `Profile`.

Each family is therefore split into *parts* by profile, and each set that the search found is
replaced by the combinations of those parts that satisfy the query. For example, `uses Wind` splits
the families A and B into the terms with Wind and those without. Of the four combinations that
replace {A, B}, three pass. The result is a census like any other (`census.py`), so counts, votes
and samples stay exact.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import floor
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from pyconcept.core.arrays import Array
from pyconcept.search.term_matrix import TooLarge
from pyconcept.spaces.rule_sets.branch_and_bound import SetBlock
from pyconcept.spaces.where import tree
from pyconcept.spaces.where.judge import Judge
from pyconcept.spaces.where.tree import COMPARISONS, AllOf, AnyOf, Formula, MemberTest, Not

if TYPE_CHECKING:
    from pyconcept.spaces.rule_sets.search import RuleSetSearch

# Combinations of parts that are tested at once. Raising it takes about 100 bytes for each.
_COMBINATIONS = 2**20
_NO_FAMILY = -2  # for a term that another search does not have; -1 is the term of the empty set


@dataclass(frozen=True)
class SomeTerm:
    """True of a rule set in which some term, taken as a single rule, satisfies a formula."""

    formula: Formula


@dataclass(frozen=True)
class SetOf:
    """True of an irredundant set of another search's terms, whose mistakes there pass a test.

    `a & b` and `a - b` add this test, since b may have other examples and other terms than a.
    """

    search: RuleSetSearch[Any]
    mistakes: tree.Mistakes

    def __str__(self) -> str:
        return f"{self.mistakes} in the other space"


class Profile(NamedTuple):
    """All that a query can tell about one term."""

    satisfies: tuple[bool, ...]  # each of the query's `term_formulas`
    size: int  # its conditions, counted no further than the query's `size_cap`
    elsewhere: tuple[int, ...] = ()  # its family in each of the query's `other_searches`


def membership(search: RuleSetSearch[Any], formula: Formula | None) -> Formula:
    """Return the formula that holds, in another space, for the members of a filtered search."""

    def restated(test: MemberTest) -> Formula:
        return cast("Formula", SetOf(search, test)) if isinstance(test, tree.Mistakes) else test

    is_good_enough = tree.Mistakes("<=", search.shown(search.max_mistakes))
    return tree.rewritten(AllOf((is_good_enough, *tree.conjuncts(formula))), restated)


def _about_terms(test: MemberTest) -> Formula:
    """Return a test on a rule set as a formula whose tests are `SomeTerm`, or about amounts."""

    def some_term(formula: Formula) -> Formula:
        return cast("Formula", SomeTerm(formula))

    match test:
        case tree.Uses() | tree.Has() | tree.Covers():
            return some_term(test)
        case tree.Generalizes(rule_set):
            return AllOf(tuple(some_term(tree.Generalizes(term)) for term in rule_set))
        case tree.Specializes(rule_set):
            return Not(some_term(Not(AnyOf(tuple(map(tree.Specializes, rule_set))))))
    return test


class SetFilter:
    """One query, ready to be put to the sets of a search."""

    def __init__(self, formula: Formula, search: RuleSetSearch[Any]) -> None:
        self._search = search
        self._judge = Judge(tree.rewritten(formula, _about_terms), search.strategy)
        tests: Sequence[object] = self._judge.tests
        self.term_formulas = [test.formula for test in tests if isinstance(test, SomeTerm)]
        self.other_searches = list({t.search: None for t in tests if isinstance(t, SetOf)})
        # Every size from this one up compares alike with each limit of the query.
        self.size_cap = max(
            (floor(test.limit) + 1 for test in tests if isinstance(test, tree.Size)), default=0
        )

    def profiles(self, terms: Sequence[Any]) -> list[Profile]:
        """Return the profile of each of some terms."""
        search = self._search
        everyone = np.ones(len(terms), bool)

        def outcomes(test: MemberTest) -> Array:
            return np.array(search.outcomes(terms, test), bool)

        truths = [tree.evaluated(one, outcomes, everyone).tolist() for one in self.term_formulas]
        found = [list(map(other.find_foreign, terms)) for other in self.other_searches]
        return [
            Profile(
                tuple(truth[k] for truth in truths),
                min(search.size(term), self.size_cap) if self.size_cap else 0,
                tuple(_NO_FAMILY if (family := own[k]) is None else family for own in found),
            )
            for k, term in enumerate(terms)
        ]

    def accepts(self, terms: Sequence[Any], mistakes: int) -> bool:
        """Return whether one rule set satisfies the query, be it a member or not."""
        block = SetBlock.of([range(len(terms))], [mistakes])
        return bool(self.accepted(block, self.table(self.profiles(terms)))[0])

    def table(self, profiles: Sequence[Profile]) -> Array:
        """Return a line of numbers for each profile, and a last line for the term -1."""
        no_term = Profile((False,) * len(self.term_formulas), 0, (-1,) * len(self.other_searches))
        return np.array([(p.size, *p.satisfies, *p.elsewhere) for p in (*profiles, no_term)], int)

    def accepted(self, block: SetBlock, table: Array) -> Array:
        """Return which sets of a block satisfy the query. `table` has the profiles of its terms."""
        sizes, *columns = table.T
        truths = dict(zip(self.term_formulas, columns, strict=False))
        families = dict(zip(self.other_searches, columns[len(truths) :], strict=True))

        def outcome(test: object) -> Array:
            match test:
                case SomeTerm(formula):
                    return block.totals(truths[formula]) > 0
                case tree.Size(op, limit):
                    return np.asarray(COMPARISONS[op](block.totals(sizes), limit))
                case SetOf(other, mistakes):
                    return _is_set_of(other, families[other][block.lines()], mistakes)
            return _passes(self._search, block.mistakes, cast("tree.Mistakes", test))

        outcomes = {test: outcome(test) for test in self._judge.tests}
        return self._judge.accepted(outcomes, len(block.last))


def _passes(search: RuleSetSearch[Any], weights: Array, test: tree.Mistakes) -> Array:
    """Return which of some whole weights pass a test, which is in the units that users see."""
    distinct, position = np.unique(weights, return_inverse=True)
    shown = np.array([search.shown(weight) for weight in distinct.tolist()], float)
    return np.asarray(COMPARISONS[test.op](shown, test.limit)[position])


def _is_set_of(search: RuleSetSearch[Any], sets: Array, test: tree.Mistakes) -> Array:
    """Return which lines of families are sets of a search, with mistakes that pass a test."""
    is_set: Array = (sets != _NO_FAMILY).all(axis=1)
    is_allowed, mistakes = search.assessed(sets[is_set])
    is_set[is_set] = is_allowed & _passes(search, mistakes, test)
    return is_set


@dataclass(frozen=True)
class FamilyParts:
    """The parts into which a query splits the families. Those of one family are consecutive."""

    query: SetFilter
    table: Array  # the profiles of the parts
    first: Array  # for each family, its first part; the last entry is for the term -1
    counts: Array  # for each family, how many parts it has

    @classmethod
    def of(
        cls, query: SetFilter, families: int, used: Array, profiles: Sequence[Sequence[Profile]]
    ) -> FamilyParts:
        """Return the parts, given the profile of each part of each `used` family."""
        counts = np.zeros(families + 1, np.int64)
        counts[used], counts[-1] = list(map(len, profiles)), 1
        first = np.cumsum(counts) - counts
        first[-1] = -1
        return cls(query, query.table([p for own in profiles for p in own]), first, counts)

    def selected(self, block: SetBlock) -> Iterator[SetBlock]:
        """Yield the sets of parts that satisfy the query, in place of a block's sets."""
        per_prefix = self.counts[block.prefixes].prod(axis=1, dtype=float)
        combinations = per_prefix[block.prefix_of] @ self.counts[block.last]
        if combinations <= _COMBINATIONS:
            parts = self._combinations(block)
            if (is_accepted := self.query.accepted(parts, self.table)).any():
                yield parts.only(is_accepted)
        elif len(block.last) > 1:
            is_early = np.arange(len(block.last)) < len(block.last) // 2
            yield from self.selected(block.only(is_early))
            yield from self.selected(block.only(~is_early))
        else:
            raise TooLarge("the query tells too many equivalent rule sets apart")

    def _combinations(self, block: SetBlock) -> SetBlock:
        """Return the block of every way to choose one part of each term of each set."""
        # Each prefix is split first, and only then each set, since the prefixes are far fewer.
        prefixes = block.prefixes.astype(np.int32)
        origin = np.arange(len(block.prefixes))
        for position in range(prefixes.shape[1]):
            line, part = _each_choice(self.counts[prefixes[:, position]])
            prefixes, origin = prefixes[line], origin[line]
            prefixes[:, position] = self.first[prefixes[:, position]] + part
        per_prefix = np.bincount(origin, minlength=len(block.prefixes))
        per_last = self.counts[block.last]
        index, choice = _each_choice(per_prefix[block.prefix_of] * per_last)
        prefix_choice, last_choice = np.divmod(choice, per_last[index])
        prefix_of = (np.cumsum(per_prefix) - per_prefix)[block.prefix_of[index]] + prefix_choice
        last = self.first[block.last[index]] + last_choice
        return SetBlock(prefixes, prefix_of, last.astype(np.int32), block.mistakes[index])


def _each_choice(counts: Array) -> tuple[Array, Array]:
    """Return every pair of a position k and a number below `counts[k]`, as two arrays.

    For example, [2, 1] gives the positions [0, 0, 1] and the numbers [0, 1, 0].
    """
    position = np.repeat(np.arange(len(counts)), counts)
    return position, np.arange(len(position)) - (np.cumsum(counts) - counts)[position]
