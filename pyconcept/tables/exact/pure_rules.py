"""Pure rules, which cover positive rows and no others: what Python works out for `smallest`.

`constraint_generation.py` has clingo prove which set of pure rules is the smallest. This module
makes that quick. It refuses a table that no rules can fit, finds a first set by sequential
covering, and finds positive rows that can't share a rule, which give a lower bound on the size.

Most of it rests on one fact. Every rule that covers some rows is at least as general as the most
specific rule for them, which has all the conditions that they share. So if that rule covers a
negative row, no pure rule covers them all.

A *body* is a rule's conditions, as their numbers in the table's `Catalog`. There, a *chain* is the
lower or the upper bounds on one column, loosest first, and any other condition is a *single*. A set
of rows is an integer with one bit for each row, so `1 << row` is one row.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate, combinations
from math import ceil
from operator import or_
from typing import cast

from pyconcept.core.row_sets import first, members
from pyconcept.core.text import counted, show
from pyconcept.errors import LimitError, NoAnswerError, option
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.covering import if_any, sequential_covering
from pyconcept.search.job import Job
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.catalog import Chain
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import show_row

_BEAM_WIDTH = 3  # raising it gives a smaller first set, more slowly
_BEAM_RULES = 150  # without a time limit, later rules are each found for one row, which is quicker
_COMPARED_ROWS = 120  # for the lower bound; raising it may tighten that, at a quadratic cost


class PureRules:
    """The pure rules of one table, in a language that has the shipped meaning."""

    def __init__(self, job: Job[Dataset], language: TableLanguage) -> None:
        self._job = job
        self._data = job.data
        self._label = job.data.find_class()
        self._positives = job.data.rows_of(self._label)
        self._negatives = job.data.everyone ^ self._positives
        self._language, self._catalog = language, language.catalog
        self._search = RuleSearch(language, "precision", min_coverage=job.min_coverage)

    # The most specific rule for some rows

    def _most_specific(self, rows: int) -> list[int]:
        """Return the conditions that all of some rows meet, with only the tightest bounds."""
        self._job.effort.check()
        catalog = self._catalog
        listed = [number for number in catalog.singles if catalog.rows(number) & rows == rows]
        return listed + [k for chain in catalog.chains for k in self._bounds_met(chain, rows)[-1:]]

    def _bounds_met(self, chain: Chain, rows: int) -> range:
        """Return the bounds of a chain that all of some rows meet, weakest first."""

        def misses_a_row(number: int) -> bool:
            return self._catalog.rows(number) & rows != rows

        return chain.numbers[: bisect_left(chain.numbers, True, key=misses_a_row)]

    def conditions_for(self, rows: Iterable[int]) -> Sequence[int]:
        """Return enough conditions for the smallest set of rules that covers some positive rows."""
        if self._catalog.constrained:  # a constraint may forbid the tightest bound
            return range(len(self._catalog))
        return sorted({number for row in rows for number in self._most_specific(1 << row)})

    def loosened(self, body: Body) -> Body:
        """Return a rule with each bound moved out as far as it goes without adding a negative row.

        Of the bounds that then cover the same rows, the middle one is taken.
        """
        catalog = self._catalog
        loose = list(body)
        for position, number in enumerate(body):
            if number in catalog.singles or (chain := catalog.chain(number)).watched:
                continue
            reached = catalog.covered(loose[:position] + loose[position + 1 :], self._data.everyone)
            weakest = self._weakest_excluding(range(chain.numbers.start, number), reached)
            covering_the_same = self._bounds_met(chain, reached & catalog.rows(weakest))
            loose[position] = (weakest + max(weakest, covering_the_same.stop - 1)) // 2
        return tuple(loose)

    def _weakest_excluding(self, bounds: range, rows: int) -> int:
        """Return the first bound that keeps out the negatives among some rows, or `bounds.stop`."""
        negatives = rows & self._negatives
        first_pure = bisect_left(bounds, True, key=lambda k: not self._catalog.rows(k) & negatives)
        return bounds.start + first_pure

    # Tables that no rules fit

    def refuse_contradictions(self) -> None:
        """Raise `NoAnswerError` at once if a positive and a negative row have the same values."""
        data = self._data
        named = zip(data.names, data.columns, strict=True)
        usable = [column.codes for name, column in named if name not in data.bias.forbidden]
        hashes = list(map(hash, zip(*usable, strict=True))) or [0] * data.size
        of_negatives = {hashes[row] for row in members(self._negatives)}
        for row in members(self._positives):
            if hashes[row] in of_negatives:
                self._refuse_if_contradicted(row)

    def _refuse_if_contradicted(self, row: int) -> None:
        data = self._data
        if alike := self._catalog.covered(self._most_specific(1 << row), self._negatives):
            one, other = (
                f"row {k + 1} {show_row(data.row(k))} is {show(data.labels[k])}"
                for k in (row, first(alike))
            )
            raise NoAnswerError(
                f"rows {row + 1} and {first(alike) + 1} contradict each other: {one}, {other}",
                "Every rule that covers the first covers the second. Correct one of them, or use "
                f"{option('method', 'best')}, which allows mistakes.",
            )

    # A first set

    def covering_set(self) -> list[Body]:
        """Return some set of pure rules that covers every positive row, by sequential covering."""
        rules: list[Body] = []
        beam_rules = self._job.effort.steps(_BEAM_RULES)

        def learn(uncovered: int) -> tuple[Body, int]:
            news = f"{counted(len(rules), 'rule')}, {uncovered.bit_count():,} rows to cover"
            self._job.progress(news)
            may_use_beam = beam_rules is None or len(rules) < beam_rules
            body = self._by_beam(uncovered) if may_use_beam else None
            if body is None:
                body = self._rule_for(first(uncovered))
            return body, self._language.covered(body)

        for body in sequential_covering(self._positives, learn):
            rules.append(body)  # one at a time, since `learn` looks at how many there are
        return self._without_redundant(rules)

    def _without_redundant(self, rules: Sequence[Body]) -> list[Body]:
        """Drop each rule whose rows the earlier rules that stay, and all later ones, cover too."""
        covers = list(map(self._language.covered, rules))
        from_here_on = list(accumulate(reversed(covers), or_, initial=0))[::-1]
        kept, earlier = [], 0
        for rule, rows, later in zip(rules, covers, from_here_on[1:], strict=True):
            if earlier | later != self._positives:
                kept.append(rule)
                earlier |= rows
        return kept

    def _by_beam(self, positives: int) -> Body | None:
        """Return a pure rule for some of these rows, if a beam search finds one."""
        goals = self._search.goals(positives | self._negatives, [self._label])
        result = if_any(lambda: self._search.beam(goals, _BEAM_WIDTH))
        self._job.effort.check()
        return cast(Body, result.bodies[0]) if result and not result.rule.wrong else None

    def _rule_for(self, row: int) -> Body:
        """Return a pure rule for one positive row, or raise an error that says why none exists."""
        self._refuse_if_contradicted(row)
        if (body := self._by_beam(1 << row)) is not None:
            return body
        search = self._search
        rows = 1 << row | self._negatives
        wanted = "rule"
        suggestion = (
            f"Loosen {option('max_conditions')}, the bias or the extension, or use "
            f"{option('method', 'best')}."
        )
        if (min_coverage := self._job.min_coverage) > 1:
            # The search must see the other positives to count them. Of the pure rules it gives the
            # heaviest, so this row is made to outweigh all the others.
            language = copy(self._language)
            rows = self._data.everyone
            strata = ((1, rows), (self._data.size, 1 << row))
            language.examples = replace(language.examples, strata=strata)
            search = RuleSearch(language, "precision", min_coverage=min_coverage)
            wanted = f"rule for {min_coverage:,} rows or more"
            suggestion = f"Lower {option('min_coverage')}."
        result = if_any(lambda: search.best(search.goals(rows, [self._label])))
        if result and not result.rule.wrong:
            body = cast(Body, result.bodies[0])
            if self._language.covered(body) >> row & 1:
                return body
        if result and not result.optimal:
            cause = f"no rule was found for row {row + 1}"
            raise LimitError(cause, f"Give a time limit. {suggestion}")
        cause = f"no allowed {wanted} covers row {row + 1} without a row of another class"
        raise NoAnswerError(cause, suggestion)

    # A lower bound

    def incompatible_rows(self, rules: Sequence[Body]) -> list[int]:
        """Return positive rows of which no two can share a pure rule, so each needs its own.

        They are an independent set, chosen greedily, in the graph that links compatible rows.
        """
        compatible = self._compatibility(self._privately_covered(rules))
        chosen = []
        left = set(compatible)
        while left:
            chosen.append(min(sorted(left), key=lambda row: len(compatible[row] & left)))
            left -= compatible[chosen[-1]]
        return chosen

    def _privately_covered(self, rules: Sequence[Body]) -> list[int]:
        """Return, for each rule, a few rows that no other covers. They are likely to differ."""
        once = twice = 0
        for rows in map(self._language.covered, rules):
            once, twice = once | rows, twice | (once & rows)
        per_rule = max(1, _COMPARED_ROWS // max(1, len(rules)))
        sample: list[int] = []
        for rule in rules[:_COMPARED_ROWS]:
            own = list(members(self._language.covered(rule) & ~twice))
            sample += own[:: max(1, ceil(len(own) / per_rule))]
        return sample

    def _compatibility(self, rows: Sequence[int]) -> dict[int, set[int]]:
        """Return, for each row, itself and the others whose joint most specific rule is pure."""
        catalog = self._catalog
        conditions = {row: set(self._most_specific(1 << row)) for row in rows}
        bounds = {
            row: {catalog.slot(k): k for k in own if k not in catalog.singles}
            for row, own in conditions.items()
        }
        compatible = {row: {row} for row in rows}
        for one, other in combinations(rows, 2):
            self._job.effort.check()
            # Both rows meet the weaker of their two bounds in a slot, which has the lower number.
            slots = bounds[one].keys() & bounds[other].keys()
            weaker = [min(bounds[one][slot], bounds[other][slot]) for slot in slots]
            shared = [*(conditions[one] & conditions[other]), *weaker]
            if not catalog.covered(shared, self._negatives):
                compatible[one].add(other)
                compatible[other].add(one)
        return compatible
