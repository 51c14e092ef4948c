"""The presolve for the best rule: bound combinations of conditions, and drop the hopeless ones.

A longer rule gets no more rows right, so a combination with too few can't lead past the bar.
The look ahead has a budget, and whatever it can't rule out is left open for clingo.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from pyconcept.effort import Effort
from pyconcept.rules.ranking import Goal, Ranking, rows_needed

_BUNDLES = 8  # for each side of an ordered attribute
_GATE_STEPS = 300
_NO_LIMIT = 10**9


class Bundle(NamedTuple):
    """Neighbouring bounds at their best: right as often as the weakest, wrong as the tightest.

    A single condition is a bundle of one.
    """

    right: int
    wrong: int
    wide: int  # the rows that the weakest gets wrong
    slot: int
    part: bool
    numbers: range


Child = tuple[int, int, int, int, Bundle]  # p, n, the rows right, the rows wrong, the last bundle


class _OutOfSteps(Exception):
    pass


class Lookahead:
    """Bounds the rules for one class, raising the ranking's bar as it meets good ones."""

    def __init__(self, goal: Goal, ranking: Ranking, limit: int | None, effort: Effort) -> None:
        self.goal, self.ranking, self.effort = goal, ranking, effort
        self.catalog = catalog = ranking.catalog
        self.limit = _NO_LIMIT if limit is None else limit
        self.steps = 0
        # A condition that removes nothing wrong is idle, unless a constraint may need it
        # or a list may have room for a worse rule.
        self.drop_idle = not catalog.constrained
        self.drop_harmful = self.drop_idle and ranking.top == 1
        self._aim()
        bundles = [
            self._bundle(range(k, k + 1), choice.slot, choice.part)
            for k, choice in catalog.singles.items()
        ]
        for chain in catalog.chains:
            effort.check()
            numbers, slot = chain.numbers, catalog.slot(chain.numbers.start)
            cuts = sorted({len(numbers) * k // _BUNDLES for k in range(_BUNDLES + 1)})
            bundles += [self._bundle(numbers[a:b], slot) for a, b in pairwise(cuts)]
        self.open: list[Bundle] = bundles  # only these can be in a rule that is still to be met
        ranking.offer(goal, ())

    def _bundle(self, numbers: range, slot: int, part: bool = False) -> Bundle:
        rows, goal = self.catalog.rows, self.goal
        weakest, tightest = rows(numbers[0]), rows(numbers[-1])
        return Bundle(
            weakest & goal.right, tightest & goal.wrong, weakest & goal.wrong, slot, part, numbers
        )

    def _aim(self) -> None:
        """Turn the bar into tests on whole numbers."""
        bar, scorer = self.ranking.bar, self.goal.scorer
        self.needed = rows_needed(self.goal, bar)
        self.line = (0, 0, 0)
        self.tie_size = (
            _NO_LIMIT  # a rule with just `needed` right can at best tie, up to this size
        )
        if bar and scorer.ratio:
            self.line = scorer.ratio.at_least(Fraction(bar.score))
        if bar and bar.p == self.needed <= scorer.P and scorer.exact(bar.p, 0) == bar.score:
            self.tie_size = bar.size

    def dive(self) -> None:
        """Follow the best-scoring condition down, for a first bar."""
        self._aim()
        self.steps = _NO_LIMIT
        path: tuple[Bundle, ...] = ()
        right, wrong, tail = self.goal.right, self.goal.wrong, self.open
        rough = self.goal.scorer.rough
        while wrong and len(path) < self.limit:
            children = self._children(right, wrong, wrong, tail)
            if not (useful := [child for child in children if child[3] != wrong]):
                return
            _, _, right, wrong, bundle = max(useful, key=lambda child: rough(child[0], child[1]))
            path += (bundle,)
            self.ranking.offer(self.goal, tuple(b.numbers[len(b.numbers) // 2] for b in path))
            self._aim()
            tail = [child[4] for child in children if child[4].slot != bundle.slot]

    def explore(self, steps: int) -> None:
        """Close as much as the steps allow. A later call goes on with what is open."""
        self._aim()
        self.steps = steps
        goal = self.goal
        children = (
            self._children(goal.right, goal.wrong, goal.wrong, self.open) if self.limit else []
        )
        self.open = [child[4] for child in children]
        try:
            self._descend((), 0, goal.wrong, children)
        except _OutOfSteps:
            self.open = [b for b in self.open if b.right.bit_count() >= self.needed]

    def _children(self, right: int, wrong: int, wide: int, tail: list[Bundle]) -> list[Child]:
        """The bundles that keep enough rows right, fewest first."""
        self.effort.check()
        self.steps -= len(tail) + 5
        needed, least = self.needed, self.ranking.min_coverage
        children = []
        for bundle in tail:
            kept = right & bundle[0]
            if (p := kept.bit_count()) >= needed:
                left = wrong & bundle[1]
                n = left.bit_count()
                if left == wrong and self._idle(bundle, wide, kept == right):
                    continue
                if p + n >= least or p + (wide & bundle.wide).bit_count() >= least:
                    children.append((p, n, kept, left, bundle))
        children.sort(key=itemgetter(0))
        return children

    def _idle(self, bundle: Bundle, wide: int, keeps_all: bool) -> bool:
        useless = self.drop_harmful or (self.drop_idle and keeps_all and len(bundle.numbers) == 1)
        return useless and wide & bundle.wrong == wide

    def _descend(
        self, path: tuple[Bundle, ...], size: int, wide: int, children: list[Child]
    ) -> None:
        """Meet the children's rules. The weakest child gets the most partners, so dies soonest."""
        slots = {bundle.slot for bundle in path}
        x, y, z = self.line
        for p, n, _, _, bundle in reversed(children):
            if x * p - y * n >= z and p >= self.needed:
                self._refine((*path, bundle))
                x, y, z = self.line
        for k, (p, _, right, wrong, bundle) in enumerate(children):
            grown = size + (bundle.slot not in slots)
            room = min(self.limit, self.tie_size) if p == self.needed else self.limit
            full = grown >= room
            if p >= self.needed and (not full or self._has_parts):
                if self.steps < 0:
                    raise _OutOfSteps
                tail = [
                    other
                    for *_, other in children[k + 1 :]
                    if (other.slot != bundle.slot or (other.part and bundle.part))
                    and (not full or other.slot in slots or other.slot == bundle.slot)
                ]
                left = wide & bundle.wide
                can_improve = tail and (left or not self.drop_harmful)
                if can_improve and (below := self._children(right, wrong, left, tail)):
                    self._descend((*path, bundle), grown, left, below)
            if not path:
                del self.open[0]

    @property
    def _has_parts(self) -> bool:
        return self.catalog.data.bias.sets

    def _refine(self, path: tuple[Bundle, ...]) -> None:
        """Meet the real rules inside a rule of bundles, halving the widest until none is left."""
        stack = [path]
        while stack:
            path = stack.pop()
            right, wrong, wide = path[0][:3]
            for bundle in path[1:]:
                right, wrong, wide = right & bundle.right, wrong & bundle.wrong, wide & bundle.wide
            self.steps -= len(path) + 5
            p, least = right.bit_count(), self.ranking.min_coverage
            if not self._reaches(p, wrong.bit_count()) or p + wide.bit_count() < least:
                continue
            self.effort.check()
            if self.steps < 0:
                raise _OutOfSteps
            widths = [len(bundle.numbers) for bundle in path]
            if max(widths) == 1:
                self.steps -= _GATE_STEPS if self.catalog.constrained else 10
                if self.ranking.offer(self.goal, tuple(bundle.numbers[0] for bundle in path)):
                    self._aim()
                continue
            k = widths.index(max(widths))
            numbers, half = path[k].numbers, widths[k] // 2
            for piece in (numbers[half:], numbers[:half]):
                stack.append((*path[:k], self._bundle(piece, path[k].slot), *path[k + 1 :]))

    def _reaches(self, p: int, n: int) -> bool:
        x, y, z = self.line
        if p < self.needed or x * p - y * n < z:
            return False
        bar, scorer = self.ranking.bar, self.goal.scorer
        return bar is None or scorer.ratio is not None or scorer.exact(p, n) >= bar.score
