"""Depth-first branch and bound over a table's conditions, for the best rules of one class.

A rule gets a weight p right and n wrong. Adding a condition never raises p, and at best takes n to
0. So if p is too low to reach the rule to beat even with n = 0, the rule and all its refinements
are skipped. As in Webb's OPUS, each set of conditions is met once: a child is combined only with
the children after it, and the weakest come first, so that they are ruled out soonest.

A numeric column has thousands of thresholds. Neighbouring ones are bounded together, as a
`Bundle`, and are told apart only where the bundle might hold a better rule. For example, no bound
from `Age > 30` to `Age > 40` gets more right than the first, or less wrong than the last. If even
that p and that n can't reach the rule to beat, all of those bounds are skipped at once.

The search is a generator that pauses at each node, so `schedule.py` can run it in turns with other
searches, and can hand the conditions that are still `open` to clingo.

Conditions are numbers in the table's `Catalog` (`candidates/catalog.py`), which has these terms:

- A *chain* is all the lower, or all the upper, bounds on a column, from loosest to tightest. Any
  other condition is a *single*.
- A rule has at most one condition in each *slot*, so it can't have two lower bounds on Age.
- A set of values is built from *parts*, which each drop one value and which share a slot.

A set of rows is an integer with one bit for each row. To read the search, start at `explore`.
`_descend` and `_extend` call each other to go deeper, `_children` prunes, and `_resolve` splits
bundles into real rules.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile
from operator import and_, itemgetter
from typing import Final, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.search.measures import Inequality
from pyconcept.search.ranking import Goal, Ranking, weight_needed
from pyconcept.tables.best_rule.tuning import RuleTuning
from pyconcept.tables.candidates.catalog import Catalog
from pyconcept.tables.candidates.encoding import Body

_NO_LIMIT = 10**9
# What other work costs, in tries of one bundle.
_TRIES_PER_NODE = 5
_TRIES_PER_OFFER = 20
_TRIES_PER_CHECKED_OFFER = 300  # when clingo has to check the rule against constraints


class Bundle(NamedTuple):
    """Neighbouring thresholds on one side of an attribute, or else a single condition.

    None of them gets more rows right than the loosest, or fewer wrong than the tightest.
    """

    most_right: int  # the row set that the loosest gets right
    fewest_wrong: int  # the row set that the tightest gets wrong
    most_wrong: int  # the row set that the loosest gets wrong
    fewest_right: int  # the row set that the tightest gets right
    numbers: range  # in the catalog, loosest first
    slot: int
    part: bool  # it drops a value from a set, so its slot may hold other parts too


class BundleRule(NamedTuple):
    """A conjunction of bundles. It stands for each rule that takes one condition from each."""

    bundles: tuple[Bundle, ...]
    most_right: int
    fewest_wrong: int
    most_wrong: int


# A rule with one more bundle: its p, its n, the row sets of those two, and the bundle. This is a
# plain tuple because the inner loop makes millions, and a NamedTuple would slow that by half.
Child = tuple[int, int, int, int, Bundle]
_P: Final = 0  # the position of p in a `Child`
_WRONG: Final = 3  # the position of the rows that it gets wrong


class BranchAndBound:
    """The search for one class. It offers the ranking each rule that may enter it."""

    def __init__(
        self,
        goal: Goal,
        ranking: Ranking[Body],
        catalog: Catalog,
        effort: Effort,
        tuning: RuleTuning,
    ) -> None:
        self.goal = goal
        self.ranking = ranking
        self.catalog = catalog
        self.effort = effort
        limit = catalog.data.bias.max_conditions
        self.limit = _NO_LIMIT if limit is None else limit
        self.is_truncated = False  # whether the limit on length has kept some rule from growing
        # Bounds use rounded weights, which are faster. A right row is rounded up, a wrong one down.
        lighter, error = _with_fewer_strata(ranking.language.examples, tuning.weight_precision)
        self._weight_at_least = lighter.weight
        self._weight_at_most = _raised(lighter.weight, error) if error else lighter.weight
        row_steps = catalog.data.size * max(1, len(lighter.strata)) // tuning.rows_per_step
        self._steps_per_try = tuning.steps_per_try + row_steps
        # A condition that removes no row is useless, unless a constraint may require it. So is one
        # that removes only right rows, unless the ranking also has room for worse rules.
        self._skips_idle = not catalog.constrained
        self._skips_harmful = self._skips_idle and not ranking.takes_worse
        self._update_bounds()
        # Every rule that is still to be met consists of these bundles.
        self.open = list(self._first_bundles(tuning.bundles))
        self._root = BundleRule((), goal.right, goal.wrong, goal.wrong)
        ranking.offer(goal, ())

    def limited(self, limit: int) -> BranchAndBound:
        """Return a new search over the bundles that are still open, for shorter rules only."""
        other = copy(self)
        other.limit, other.open, other.is_truncated = limit, list(self.open), False
        return other

    def dive(self) -> None:
        """Greedily add the condition with the best score, for a first rule to beat."""
        self._update_bounds()
        rule = self._root
        bundles = self.open
        score = self.goal.scorer.rough
        while rule.fewest_wrong and len(rule.bundles) < self.limit:
            children = self._children(rule, bundles)
            useful = [child for child in children if child[_WRONG] != rule.fewest_wrong]
            if not useful:
                return
            *_, right, wrong, chosen = max(useful, key=lambda child: score(*child[:2]))
            rule = BundleRule((*rule.bundles, chosen), right, wrong, wrong)
            self._offer(bundle.numbers[len(bundle.numbers) // 2] for bundle in rule.bundles)
            bundles = [bundle for *_, bundle in children if bundle.slot != chosen.slot]

    def explore(self) -> Iterator[None]:
        """Meet or rule out every rule, and pause at each node. At the end, nothing is `open`."""
        self._update_bounds()
        children = self._children(self._root, self.open) if self.limit else []
        self.open = [bundle for *_, bundle in children]
        yield from self._descend(self._root, children)
        self.open = []

    def open_bundles(self) -> list[Bundle]:
        """Return the open bundles that keep enough weight right for the present rule to beat."""
        self._update_bounds()
        return [b for b in self.open if self._weight_at_most(b.most_right) >= self._needed]

    def open_conditions(self) -> Iterator[int]:
        """Yield the conditions of the open bundles, for clingo to search.

        A threshold is left out if a neighbour is at least as good in every rule.
        """
        rows, goal = self.catalog.rows, self.goal
        for bundle in self.open_bundles():
            numbers = bundle.numbers
            if len(numbers) == 1 or not self._skips_harmful or self.ranking.min_coverage > 1:
                yield from numbers
                continue
            self.effort.check()
            # A threshold counts if a wrong row was removed since the last one that did, and the
            # next threshold would remove a right row.
            removed_next = [rows(looser) ^ rows(tighter) for looser, tighter in pairwise(numbers)]
            has_gained = True
            for number, removed in zip(numbers, [*removed_next, goal.right], strict=True):
                if has_gained and removed & goal.right:
                    yield number
                    has_gained = False
                has_gained = has_gained or bool(removed & goal.wrong)

    # Bundles

    def _first_bundles(self, per_chain: int) -> Iterator[Bundle]:
        """Yield a bundle for each single condition, and a few equal ones for each chain."""
        for number, choice in self.catalog.singles.items():
            self._spend(1)
            yield self._bundle(range(number, number + 1), choice.slot, choice.part)
        for chain in self.catalog.chains:
            self._spend(2 * per_chain)
            numbers = chain.numbers
            slot = self.catalog.slot(chain.numbers.start)
            edges = sorted({len(numbers) * k // per_chain for k in range(per_chain + 1)})
            yield from (self._bundle(numbers[a:b], slot) for a, b in pairwise(edges))

    def _bundle(self, numbers: range, slot: int, part: bool = False) -> Bundle:
        """Return the bundle of some neighbouring conditions, with its row sets for this goal."""
        loosest = self.catalog.rows(numbers[0])
        tightest = self.catalog.rows(numbers[-1])
        right, wrong = self.goal.right, self.goal.wrong
        return Bundle(
            loosest & right,
            tightest & wrong,
            loosest & wrong,
            tightest & right,
            numbers,
            slot,
            part,
        )

    def _shrunk(self, bundle: Bundle, right: int) -> Bundle:
        """Drop a bundle's tighter half for as long as that half keeps too little of `right`."""
        numbers, rows = bundle.numbers, self.catalog.rows
        while half := len(numbers) // 2:
            self.effort.spent += self._steps_per_try
            if self._weight_at_most(right & rows(numbers[half])) >= self._needed:
                break
            numbers = numbers[:half]
        return bundle if numbers is bundle.numbers else self._bundle(numbers, bundle.slot)

    # The search

    def _children(self, rule: BundleRule, bundles: list[Bundle]) -> list[Child]:
        """Return the useful ways to add one of the bundles to a rule, with the lowest p first."""
        self._spend(len(bundles) + _TRIES_PER_NODE)
        _, right, wrong, most_wrong = rule
        needed, min_coverage = self._needed, self.ranking.min_coverage
        at_most, at_least = self._weight_at_most, self._weight_at_least
        children = []
        for bundle in bundles:
            still_right = right & bundle.most_right
            if (p := at_most(still_right)) < needed:
                continue
            if len(bundle.numbers) > 1:
                bundle = self._shrunk(bundle, right)
            still_wrong = wrong & bundle.fewest_wrong
            if still_wrong == wrong and self._is_useless(bundle, most_wrong, still_right == right):
                continue
            if min_coverage > 1:
                most_rows = still_right | most_wrong & bundle.most_wrong
                if most_rows.bit_count() < min_coverage:
                    continue
            children.append((p, at_least(still_wrong), still_right, still_wrong, bundle))
        children.sort(key=itemgetter(_P))
        return children

    def _is_useless(self, bundle: Bundle, most_wrong: int, keeps_all_right: bool) -> bool:
        """Return whether a bundle can be skipped because it removes none of the wrong rows."""
        is_idle = keeps_all_right and len(bundle.numbers) == 1
        may_skip = self._skips_harmful or (self._skips_idle and is_idle)
        return may_skip and most_wrong & bundle.fewest_wrong == most_wrong

    def _descend(self, rule: BundleRule, children: list[Child]) -> Iterator[None]:
        """Meet the rules of each child, and then those that combine a child with later ones."""
        # This loop is the quick part of `_reaches`, written out for speed. `_resolve` may find a
        # better rule to beat, so the test is read again after it.
        reward, penalty, least = self._test
        for p, n, _, _, bundle in reversed(children):
            if reward * p - penalty * n >= least and p >= self._needed:
                yield from self._resolve((*rule.bundles, bundle))
                reward, penalty, least = self._test
        slots = {bundle.slot for bundle in rule.bundles}
        if len(slots) + 1 >= self.limit:
            self.is_truncated |= len(children) > 1
            if not self.catalog.data.bias.sets:  # the parts of one set can still share a slot
                return
        # A row that a child and all the later ones get wrong stays wrong, whichever are added.
        # Entry k is the weight of those rows for the child that has k later ones.
        always_wrong = accumulate((wrong for _, _, _, wrong, _ in reversed(children)), and_)
        least_n = list(map(self._weight_at_least, takewhile(bool, always_wrong)))
        for position, child in enumerate(children):
            later = len(children) - 1 - position
            n_at_best = least_n[later] if later < len(least_n) else 0
            if later and self._reaches(child[_P], n_at_best):
                yield from self._extend(rule, slots, child, children[position + 1 :])
            if not rule.bundles:  # at the root, every rule with this child has now been met
                del self.open[0]

    def _extend(
        self, parent: BundleRule, slots: set[int], child: Child, later: list[Child]
    ) -> Iterator[None]:
        """Meet the rules that add some of the `later` children to `child`."""
        p, n, right, wrong, bundle = child
        slot, part = bundle.slot, bundle.part
        # A slot holds one condition, or several parts of one set.
        partners = [o for _, _, _, _, o in later if o.slot != slot or (part and o.part)]
        can_only_tie = p == self._needed
        longest = min(self.limit, self._longest_tie) if can_only_tie else self.limit
        if len(slots | {slot}) >= longest:  # no new slot may be filled
            partners = [other for other in partners if other.slot in slots or other.slot == slot]
        if not partners:
            return
        most_wrong = parent.most_wrong & bundle.most_wrong
        pieces = [BundleRule((*parent.bundles, bundle), right, wrong, most_wrong)]
        if most_wrong != wrong and self._reaches(p, n):
            # The bundles are so wide that this rule only seems good enough, and so would every
            # refinement of it. Splitting them here saves doing that in each of those.
            pieces = yield from self._resolve(pieces[0].bundles)
        for piece in pieces:
            yield
            if self.ranking.to_beat is not self._to_beat:  # another search has found a better rule
                self._update_bounds()
            can_improve = piece.most_wrong or not self._skips_harmful
            if can_improve and (children := self._children(piece, partners)):
                yield from self._descend(piece, children)

    def _resolve(self, bundles: tuple[Bundle, ...]) -> Generator[None, None, list[BundleRule]]:
        """Offer the real rules that a rule of bundles stands for, by halving its widest bundle.

        Returns the pieces that it has fallen into, without those that cover too little.
        """
        stack, pieces = [bundles], []
        while stack:
            bundles = stack.pop()
            self._spend(len(bundles) + _TRIES_PER_NODE)
            rule = self._joined(bundles)
            p = self._weight_at_most(rule.most_right)
            most_rows = rule.most_right | rule.most_wrong
            if p < self._needed or most_rows.bit_count() < self.ranking.min_coverage:
                continue
            n = self._weight_at_least(rule.fewest_wrong)
            if not self._may_enter(bundles, p, n) or self._are_near_copies(bundles, most_rows):
                pieces.append(rule)
            elif (k := self._widest(rule)) is None:
                self._offer(bundle.numbers[0] for bundle in bundles)
                pieces.append(rule)
            else:
                self._spend(3 * len(bundles) + _TRIES_PER_NODE)
                numbers = bundles[k].numbers
                half = len(bundles[k].numbers) // 2
                for some in (numbers[half:], numbers[:half]):
                    narrower = self._bundle(some, bundles[k].slot)
                    stack.append((*bundles[:k], narrower, *bundles[k + 1 :]))
            yield
        return pieces

    @staticmethod
    def _joined(bundles: tuple[Bundle, ...]) -> BundleRule:
        """Return the conjunction of some bundles."""
        right, wrong, most_wrong = bundles[0][:3]
        for bundle in bundles[1:]:
            right &= bundle.most_right
            wrong &= bundle.fewest_wrong
            most_wrong &= bundle.most_wrong
        return BundleRule(bundles, right, wrong, most_wrong)

    def _widest(self, rule: BundleRule) -> int | None:
        """Return the position of the bundle whose ends differ on most rows, or None if none does.

        Constraints can tell apart thresholds that cover the same rows, so then any bundle counts.
        """
        spreads = [
            ((rule.most_right & ~b.fewest_right | rule.most_wrong & ~b.fewest_wrong).bit_count(), k)
            for k, b in enumerate(rule.bundles)
            if len(b.numbers) > 1
        ]
        rows, position = max(spreads, default=(0, None))
        return position if rows or self.catalog.constrained else None

    def _offer(self, numbers: Iterable[int]) -> None:
        """Offer a real rule to the ranking, and tighten the bounds if it is accepted."""
        self._spend(_TRIES_PER_CHECKED_OFFER if self.catalog.constrained else _TRIES_PER_OFFER)
        if self.ranking.offer(self.goal, tuple(sorted(numbers))):
            self._update_bounds()

    def _spend(self, tries: int) -> None:
        self.effort.spend(tries * self._steps_per_try)

    # Bounds

    def _update_bounds(self) -> None:
        """Turn the ranking's rule to beat into quick tests on p and n."""
        to_beat, scorer = self.ranking.to_beat, self.goal.scorer
        # `_needed` is the least p that could tie with the rule to beat, given n = 0.
        self._to_beat, self._needed = to_beat, weight_needed(self.goal, to_beat)
        # A rule passes `_test` if reward * p - penalty * n >= least. Every rule passes this one.
        self._test = Inequality(0, 0, 0)
        self._longest_tie = _NO_LIMIT
        if to_beat and scorer.ratio:
            self._test = scorer.ratio.at_least(to_beat.score)
        if to_beat and to_beat.p == self._needed <= scorer.P:
            # A rule with just the needed p can at best tie, and a longer rule loses a tie.
            is_tie = scorer.exact(to_beat.p, 0) == to_beat.score
            self._longest_tie = to_beat.size if is_tie else _NO_LIMIT

    def _reaches(self, p: int, n: int) -> bool:
        """Return whether a rule with these weights scores at least as well as the rule to beat."""
        reward, penalty, least = self._test
        if p < self._needed or reward * p - penalty * n < least:
            return False
        to_beat, scorer = self._to_beat, self.goal.scorer
        return to_beat is None or scorer.ratio is not None or scorer.exact(p, n) >= to_beat.score

    def _may_enter(self, bundles: tuple[Bundle, ...], p: int, n: int) -> bool:
        """Return whether one of the bundles' rules may win, if only on the tie-breaks."""
        if not self._reaches(p, n):
            return False
        (reward, penalty, least), to_beat = self._test, self._to_beat
        if to_beat is None or self.goal.scorer.ratio is None or reward * p - penalty * n > least:
            return True
        loosest = tuple(sorted(b.numbers[0] for b in bundles))
        language = self.ranking.language
        tie_breaks = (-p, language.size(loosest), self.goal.order, language.order(loosest))
        return tie_breaks < to_beat.key[1:]

    def _are_near_copies(self, bundles: tuple[Bundle, ...], most_rows: int) -> bool:
        """Return whether each of the bundles' rules is a near copy of an earlier rule."""
        if not self.ranking.earlier:
            return False
        self._spend(2 * len(self.ranking.earlier))
        fewest_rows = self.catalog.covered((bundle.numbers[-1] for bundle in bundles), most_rows)
        return not self.ranking.is_distinct(fewest_rows, most_rows)


def _with_fewer_strata(examples: Examples, precision: int) -> tuple[Examples, int]:
    """Return the examples with their weights rounded down, and the most that a row has lost.

    Weights are stored as *strata*: one row set for each binary digit. Exact weights may have 60
    digits, each of which costs an intersection, and bounds need only the first few. The highest
    digit that an eighth of the rows have is taken as the typical weight.
    """
    rows = examples.everyone.bit_count()
    common = (each for each, inside in examples.strata if 8 * inside.bit_count() >= rows)
    smallest = max(common, default=0) // precision
    kept = tuple((each, inside) for each, inside in examples.strata if each >= smallest)
    lost = sum(each for each, _ in examples.strata if each < smallest)
    return (replace(examples, strata=kept) if lost else examples), lost


def _raised(weight: Callable[[int], int], per_row: int) -> Callable[[int], int]:
    """Return a function that weighs a row set with each row a little heavier."""
    return lambda rows: weight(rows) + per_row * rows.bit_count()
