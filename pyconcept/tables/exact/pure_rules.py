"""Rules that cover no negative row: whether there are any, a first set, and a lower bound."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate, combinations
from operator import or_
from typing import cast

from pyconcept.core.row_sets import first, members
from pyconcept.core.text import counted, show
from pyconcept.core.thresholds import shortest
from pyconcept.errors import LimitError, NoAnswerError
from pyconcept.search.best_rule import RuleSearch
from pyconcept.search.covering import if_any, sequential_covering
from pyconcept.search.job import Job
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.candidates.catalog import Chain
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.table import show_row

_ANCHOR_ROWS = 120
_SEARCHES = 150  # the default effort for a first set; after that, rows are covered one by one


class PureRules:
    """The shortcuts to the smallest set, which assume what the shipped programs mean."""

    def __init__(self, job: Job[Dataset]) -> None:
        self.job, self.data = job, job.data
        self.label = job.data.find_class()
        self.positives = job.data.rows_of(self.label)
        self.negatives = job.data.everyone ^ self.positives
        self.language = TableLanguage(
            job.data, job.effort, job.extension, job.strategy, name_cut=shortest
        )
        self.search = RuleSearch(self.language, "precision", min_coverage=job.min_coverage)
        self.catalog = self.language.catalog

    def check_rows(self) -> None:
        """Refuse at once when a positive and a negative row are the same."""
        usable = zip(self.data.names, self.data.columns, strict=True)
        columns = [column.codes for name, column in usable if name not in self.data.bias.forbidden]
        keys = list(map(hash, zip(*columns, strict=True))) or [0] * self.data.size
        negative = set(map(keys.__getitem__, members(self.negatives)))
        for row in members(self.positives):
            if keys[row] in negative:
                self._check_row(row)

    def _check_row(self, row: int) -> None:
        if alike := self.catalog.covered(self.shared(1 << row), self.negatives):
            data = self.data
            one, other = (
                f"row {k + 1} {show_row(data.row(k))} is {show(data.labels[k])}"
                for k in (row, first(alike))
            )
            raise NoAnswerError(
                f"rows {row + 1} and {first(alike) + 1} contradict each other: {one}, {other}",
                "Every rule that covers the first covers the second. "
                "Correct one of them, or use --method best, which allows mistakes.",
            )

    def shared(self, rows: int) -> list[int]:
        """The tightest conditions that all of the rows meet."""
        self.job.effort.check()
        catalog = self.catalog
        met = [number for number in catalog.singles if catalog.rows(number) & rows == rows]
        return met + [k for chain in catalog.chains for k in self._met(chain, rows)[-1:]]

    def _met(self, chain: Chain, rows: int) -> range:
        """The bounds of a chain that all of the rows meet."""
        missed = bisect_left(chain.numbers, True, key=lambda k: self.catalog.rows(k) & rows != rows)
        return chain.numbers[:missed]

    def numbers(self, seeds: Iterable[int]) -> Sequence[int]:
        """Enough conditions for the shortest rules that cover these positive rows."""
        if self.catalog.constrained or not self.job.strategy.is_shipped:
            return range(len(self.catalog))
        return sorted({number for row in seeds for number in self.shared(1 << row)})

    def loosened(self, body: Body) -> Body:
        """With each bound moved out to take in more rows, and then set midway in its gap."""
        catalog, moved = self.catalog, list(body)
        for k, number in enumerate(body if self.job.strategy.is_shipped else ()):
            if number in catalog.singles or catalog.chain(number).watched:
                continue
            rows = catalog.covered(moved[:k] + moved[k + 1 :], self.data.everyone)
            weaker, wrong = (
                range(catalog.chain(number).numbers.start, number),
                rows & self.negatives,
            )
            loosest = weaker.start + bisect_left(
                weaker, True, key=lambda n: not catalog.rows(n) & wrong
            )
            alike = self._met(catalog.chain(number), rows & catalog.rows(loosest))
            moved[k] = (loosest + max(loosest, alike.stop - 1)) // 2
        return tuple(moved)

    def greedy(self) -> list[Body]:
        """Some set that fits, by sequential covering."""
        rules, searches = list[Body](), self.job.effort.steps(_SEARCHES)

        def learn(left: int) -> tuple[Body, int]:
            self.job.progress(f"{counted(len(rules), 'rule')}, {left.bit_count():,} rows to cover")
            body = self._pure(left) if searches is None or len(rules) < searches else None
            body = self._covering(first(left)) if body is None else body
            return body, self.language.covered(body)

        for body in sequential_covering(self.positives, learn):
            rules.append(body)
        # A rule may have become needless: the earlier ones that stay and all later ones do its job.
        covers = [self.language.covered(rule) for rule in rules]
        later = list(accumulate(reversed(covers), or_, initial=0))[::-1]
        kept, earlier = [], 0
        for rule, rows, others in zip(rules, covers, later[1:], strict=True):
            if earlier | others != self.positives:
                kept.append(rule)
                earlier |= rows
        return kept

    def _pure(self, rows: int) -> Body | None:
        goals = self.search.goals(rows | self.negatives, [self.label])
        result = if_any(lambda: self.search.beam(goals, 3))
        self.job.effort.check()
        return cast(Body, result.bodies[0]) if result and not result.rule.wrong else None

    def _covering(self, row: int) -> Body:
        """A rule for one positive row, or the reason why there is none."""
        self._check_row(row)
        if (body := self._pure(1 << row)) is not None:
            return body
        search, rows, rule = self.search, 1 << row | self.negatives, "rule"
        mend = "Loosen --max-conditions, the bias or the extension, or use --method best."
        if (least := self.job.min_coverage) > 1:
            # Of pure rules the heaviest wins, so this row outweighs all the others.
            language, rows = copy(self.language), self.data.everyone
            strata = ((1, rows), (self.data.size, 1 << row))
            language.examples = replace(language.examples, strata=strata)
            search = RuleSearch(language, "precision", min_coverage=least)
            rule, mend = f"rule for {least:,} rows or more", "Lower --min-coverage."
        cause = f"no allowed {rule} covers row {row + 1} without a row of another class"
        result = if_any(lambda: search.best(search.goals(rows, [self.label])))
        if result and not result.rule.wrong:
            body = cast(Body, result.bodies[0])
            if self.language.covered(body) >> row & 1:
                return body
        if result and not result.optimal:
            raise LimitError(f"no rule was found for row {row + 1}", f"Give a time limit. {mend}")
        raise NoAnswerError(cause, mend)

    def apart(self, rules: Sequence[Body]) -> list[int]:
        """Positive rows of which no two can share a rule, so that each needs its own."""
        once = twice = 0
        for rule in rules:
            rows = self.language.covered(rule)
            once, twice = once | rows, twice | (once & rows)
        share = max(1, _ANCHOR_ROWS // max(1, len(rules)))
        candidates: list[int] = []
        for rule in rules[:_ANCHOR_ROWS]:
            own = list(members(self.language.covered(rule) & ~twice))
            candidates += own[:: max(1, -(-len(own) // share))]
        catalog, meets = self.catalog, {row: set(self.shared(1 << row)) for row in candidates}
        chains = {
            row: {catalog.slot(k): k for k in met if k not in catalog.singles}
            for row, met in meets.items()
        }
        friends = {row: {row} for row in candidates}
        for one, other in combinations(candidates, 2):
            self.job.effort.check()
            bounds = [
                min(k, chains[other][s]) for s, k in chains[one].items() if s in chains[other]
            ]
            if not catalog.covered([*(meets[one] & meets[other]), *bounds], self.negatives):
                friends[one].add(other)
                friends[other].add(one)
        anchors, left = [], set(candidates)
        while left:
            anchors.append(min(sorted(left), key=lambda row: len(friends[row] & left)))
            left -= friends[anchors[-1]]
        return anchors
