"""The best rules found so far, and the bar that they set for the rest."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

from pyconcept.languages.table.catalog import Catalog
from pyconcept.search.measures import Score, Scorer

Body = tuple[int, ...]


class Goal(NamedTuple):
    """One class to predict, among the rows in play."""

    order: int  # ties go to the lowest
    label: str
    right: int  # the set of its rows
    wrong: int  # the set of the others
    scorer: Scorer
    majority: bool = False  # the rule must get at least as many right as wrong


class Found(NamedTuple):
    key: tuple[Score, int, int, int, Body, Body]  # the lowest is the best
    goal: Goal
    body: Body
    rows: int
    p: int
    n: int

    @property
    def score(self) -> Score:
        return -self.key[0]

    @property
    def size(self) -> int:
        return self.key[2]


class Ranking:
    """Keeps the `top` best allowed rules, no two covering the same rows."""

    def __init__(self, catalog: Catalog, top: int, min_coverage: int) -> None:
        self.catalog, self.top, self.min_coverage = catalog, top, min_coverage
        self.best: list[Found] = []

    @property
    def bar(self) -> Found | None:
        """The rule to beat, once the list is full."""
        return self.best[-1] if len(self.best) == self.top else None

    def judge(self, goal: Goal, body: Body) -> Found | None:
        """A rule with its exact record; None when it covers too little."""
        rows = self.catalog.covered(body, goal.right | goal.wrong)
        p = (rows & goal.right).bit_count()
        n = rows.bit_count() - p
        if not p or p + n < self.min_coverage or (goal.majority and p < n):
            return None
        slots = self.catalog.slots(body)
        key = (-goal.scorer.exact(p, n), -p, len(slots), goal.order, slots, body)
        return Found(key, goal, body, rows, p, n)

    def offer(self, goal: Goal, body: Body) -> bool:
        """Consider a rule, and say whether it entered the list."""
        found, bar = self.judge(goal, tuple(sorted(body))), self.bar
        if found is None or (bar and found.key >= bar.key):
            return False
        if any(old.rows == found.rows and old.key <= found.key for old in self.best):
            return False
        if not self.catalog.allows(found.body):
            return False
        others = [old for old in self.best if old.rows != found.rows]
        self.best = sorted([*others, found], key=lambda one: one.key)[: self.top]
        return True


def rows_needed(goal: Goal, bar: Found | None) -> int:
    """The fewest rows that a rule must get right to reach the bar, even with none wrong."""
    if bar is None:
        return 1
    scorer, reach = goal.scorer, (bar.score, bar.p)
    return 1 + bisect_left(range(1, scorer.P + 1), reach, key=lambda p: (scorer.exact(p, 0), p))
