"""The presolve for the best rule: bound combinations of conditions, and drop the hopeless ones.

A longer rule gets no more rows right, so a combination with too few can't lead past the bar.
The look ahead has a budget, and whatever it can't rule out is left open for clingo.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from fractions import Fraction
from itertools import accumulate, pairwise, takewhile
from operator import and_, itemgetter
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.search.ranking import Goal, Ranking, weight_needed
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.encoding import Body

_BUNDLES = 8  # for each side of an ordered attribute
_GATE_STEPS = 300
_NO_LIMIT = 10**9


class Bundle(NamedTuple):
    """Adjacent thresholds on one attribute, bounded together; or one other condition.

    None gets more rows right than the loosest, or fewer wrong than the tightest. If even that
    pair of counts can't reach the bar, the whole bundle is skipped.
    """

    right: int
    wrong: int
    wide: int  # the rows that the weakest gets wrong
    slot: int
    part: bool
    numbers: range
    narrow: int  # the rows that the tightest gets right


Child = tuple[int, int, int, int, Bundle]  # p, n, the rows right, the rows wrong, the last bundle
BundleRule = tuple[Bundle, ...]
BundleCover = tuple[BundleRule, int, int, int]  # a rule of bundles, and its three sets of rows


class _OutOfSteps(Exception):
    pass


class Lookahead:
    """Bounds the rules for one class, raising the ranking's bar as it meets good ones."""

    def __init__(
        self,
        goal: Goal,
        ranking: Ranking[Body],
        catalog: Catalog,
        limit: int | None,
        effort: Effort,
    ) -> None:
        self.goal, self.ranking, self.effort = goal, ranking, effort
        self.catalog, self.weight = catalog, ranking.language.examples.weight
        self.limit = _NO_LIMIT if limit is None else limit
        self.steps = 0
        self.is_cut = False  # the limit has kept some rule from growing
        self._has_parts = catalog.data.bias.sets
        # A condition that removes nothing wrong is idle, unless a constraint may need it
        # or a list may have room for a worse rule.
        self.drop_idle = not catalog.constrained
        self.drop_harmful = self.drop_idle and not ranking.takes_worse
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

    def limited(self, limit: int) -> Lookahead:
        """The same search over what is still open, for shorter rules only."""
        other = copy(self)
        other.limit, other.open, other.is_cut = limit, list(self.open), False
        return other

    def _bundle(self, numbers: range, slot: int, part: bool = False) -> Bundle:
        rows, goal = self.catalog.rows, self.goal
        weakest, tightest = rows(numbers[0]), rows(numbers[-1])
        right, wrong = goal.right, goal.wrong
        return Bundle(
            weakest & right,
            tightest & wrong,
            weakest & wrong,
            slot,
            part,
            numbers,
            tightest & right,
        )

    def _offer(self, numbers: Iterable[int]) -> bool:
        return self.ranking.offer(self.goal, tuple(sorted(numbers)))

    def _aim(self) -> None:
        """Turn the bar into tests on whole numbers."""
        bar, scorer = self.ranking.bar, self.goal.scorer
        self.needed = weight_needed(self.goal, bar)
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
        path: BundleRule = ()
        right, wrong, tail = self.goal.right, self.goal.wrong, self.open
        rough = self.goal.scorer.rough
        while wrong and len(path) < self.limit:
            children = self._children(right, wrong, wrong, tail)
            if not (useful := [child for child in children if child[3] != wrong]):
                return
            _, _, right, wrong, bundle = max(useful, key=lambda child: rough(child[0], child[1]))
            path += (bundle,)
            self._offer(b.numbers[len(b.numbers) // 2] for b in path)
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
            self._descend((), goal.wrong, children)
        except _OutOfSteps:
            self.open = [b for b in self.open if self.weight(b.right) >= self.needed]

    def candidates(self) -> Iterator[int]:
        """The open conditions, without bounds that a neighbour is as good as in any rule."""
        rows, goal = self.catalog.rows, self.goal
        for bundle in self.open:
            numbers = bundle.numbers
            if len(numbers) == 1 or not self.drop_harmful or self.ranking.min_coverage > 1:
                yield from numbers
                continue
            self.effort.check()
            steps = [rows(weaker) ^ rows(tighter) for weaker, tighter in pairwise(numbers)]
            # A bound counts when it has shut out a wrong row, and the next would lose a right one.
            gained = True
            for number, step in zip(numbers, [*steps, goal.right], strict=True):
                if gained and step & goal.right:
                    yield number
                    gained = False
                gained = gained or bool(step & goal.wrong)

    def _children(self, right: int, wrong: int, wide: int, tail: list[Bundle]) -> list[Child]:
        """The bundles that keep enough rows right, fewest first."""
        self.effort.check()
        self.steps -= len(tail) + 5
        needed, least, weight = self.needed, self.ranking.min_coverage, self.weight
        children = []
        for bundle in tail:
            kept = right & bundle[0]
            if (p := weight(kept)) >= needed:
                if len(bundle[5]) > 1:
                    bundle = self._shrunk(bundle, right)
                left = wrong & bundle[1]
                if left == wrong and self._idle(bundle, wide, kept == right):
                    continue
                if least < 2 or (kept | wide & bundle.wide).bit_count() >= least:
                    children.append((p, weight(left), kept, left, bundle))
        children.sort(key=itemgetter(0))
        return children

    def _shrunk(self, bundle: Bundle, right: int) -> Bundle:
        """Without its tighter half, for as long as that keeps too few rows right."""
        numbers, rows = bundle.numbers, self.catalog.rows
        while (half := len(numbers) // 2) and self.weight(
            right & rows(numbers[half])
        ) < self.needed:
            numbers = numbers[:half]
            self.steps -= 1
        self.steps -= 1
        return bundle if numbers is bundle.numbers else self._bundle(numbers, bundle.slot)

    def _idle(self, bundle: Bundle, wide: int, keeps_all: bool) -> bool:
        useless = self.drop_harmful or (self.drop_idle and keeps_all and len(bundle.numbers) == 1)
        return useless and wide & bundle.wrong == wide

    def _descend(self, path: BundleRule, wide: int, children: list[Child]) -> None:
        """Meet the children's rules. The weakest child gets the most partners, so dies soonest."""
        x, y, z = self.line
        for p, n, _, _, bundle in reversed(children):
            if x * p - y * n >= z and p >= self.needed:
                self._refine((*path, bundle))
                x, y, z = self.line
        slots = {bundle.slot for bundle in path}
        self.is_cut |= len(slots) + 1 >= self.limit and len(children) > 1
        if len(slots) + 1 >= self.limit and not self._has_parts:
            del self.open[: 0 if path else None]
            return
        # A row that a child and all its partners get wrong stays wrong, whatever is added.
        lefts = accumulate((child[3] for child in reversed(children)), and_)
        floors = list(map(self.weight, takewhile(bool, lefts)))
        for k, child in enumerate(children):
            partners = len(children) - 1 - k
            if partners and self._reaches(
                child[0], floors[partners] if partners < len(floors) else 0
            ):
                self._extend(path, slots, wide, child, children[k + 1 :])
            if not path:
                del self.open[0]

    def _extend(
        self, path: BundleRule, slots: set[int], wide: int, child: Child, later: list[Child]
    ) -> None:
        """Meet the rules that add some of the later children to one."""
        p, n, right, wrong, bundle = child
        room = min(self.limit, self.tie_size) if p == self.needed else self.limit
        tail = [o for *_, o in later if o.slot != bundle.slot or (o.part and bundle.part)]
        if len(slots | {bundle.slot}) >= room:
            tail = [other for other in tail if other.slot in slots or other.slot == bundle.slot]
        path, wide = (*path, bundle), wide & bundle.wide
        # While a rule of bundles only seems to reach the bar, so would every longer one.
        seeming = tail and wide != wrong and self._reaches(p, n)
        for piece, kept, left, most in (
            self._refine(path) if seeming else [(path, right, wrong, wide)]
        ):
            if self.steps < 0:
                raise _OutOfSteps
            can_improve = tail and (most or not self.drop_harmful)
            if can_improve and (below := self._children(kept, left, most, tail)):
                self._descend(piece, most, below)

    def _refine(self, path: BundleRule) -> list[BundleCover]:
        """Meet the real rules inside a rule of bundles, halving the widest each time.

        Gives the pieces that it falls into, but for those with too few rows.
        """
        stack = [path]
        pieces: list[BundleCover] = []
        while stack:
            path = stack.pop()
            right, wrong, wide = path[0][:3]
            for bundle in path[1:]:
                right, wrong, wide = right & bundle.right, wrong & bundle.wrong, wide & bundle.wide
            self.steps -= len(path) + 5
            p, least = self.weight(right), self.ranking.min_coverage
            if p < self.needed or (right | wide).bit_count() < least:
                continue
            if not self._may_enter(path, p, self.weight(wrong)) or self._are_copies(
                path, right | wide
            ):
                pieces.append((path, right, wrong, wide))
                continue
            self.effort.check()
            if self.steps < 0:
                raise _OutOfSteps
            if (k := self._widest(path, right, wide)) is None:
                self.steps -= _GATE_STEPS if self.catalog.constrained else 20
                if self._offer(bundle.numbers[0] for bundle in path):
                    self._aim()
                pieces.append((path, right, wrong, wide))
                continue
            numbers, half = path[k].numbers, len(path[k].numbers) // 2
            self.steps -= 3 * len(path) + 5
            for piece in (numbers[half:], numbers[:half]):
                stack.append((*path[:k], self._bundle(piece, path[k].slot), *path[k + 1 :]))
        return pieces

    def _widest(self, path: BundleRule, right: int, wide: int) -> int | None:
        """The bundle whose bounds differ on most of these rows; None if the rules are all alike."""
        spreads = [
            ((right & ~bundle.narrow | wide & ~bundle.wrong).bit_count(), k)
            for k, bundle in enumerate(path)
            if len(bundle.numbers) > 1
        ]
        rows, k = max(spreads, default=(0, None))
        return k if rows or self.catalog.constrained else None

    def _may_enter(self, path: BundleRule, p: int, n: int) -> bool:
        """Whether a rule inside a rule of bundles may beat the bar, if only on the tie-breaks."""
        if not self._reaches(p, n):
            return False
        (x, y, z), bar = self.line, self.ranking.bar
        if bar is None or x * p - y * n > z or self.goal.scorer.ratio is None:
            return True
        weakest, language = tuple(sorted(b.numbers[0] for b in path)), self.ranking.language
        return (-p, language.size(weakest), self.goal.order, language.order(weakest)) < bar.key[1:]

    def _are_copies(self, path: BundleRule, most: int) -> bool:
        """Whether each rule inside a rule of bundles is a near copy of an earlier one."""
        if not self.ranking.earlier:
            return False
        fewest = self.catalog.covered((bundle.numbers[-1] for bundle in path), most)
        return not self.ranking.is_distinct(fewest, most)

    def _reaches(self, p: int, n: int) -> bool:
        x, y, z = self.line
        if p < self.needed or x * p - y * n < z:
            return False
        bar, scorer = self.ranking.bar, self.goal.scorer
        return bar is None or scorer.ratio is not None or scorer.exact(p, n) >= bar.score
