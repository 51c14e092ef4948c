"""Conjunctions of conditions on a table, as a language for the searches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from pyconcept.core.claim import ANY_LENGTH
from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.result import BindingCounts
from pyconcept.core.text import counted
from pyconcept.core.thresholds import midway
from pyconcept.core.weights import Weights
from pyconcept.search.language import TOLD_APART, Candidate, Rank
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.tables.best_rule.branch_and_bound import BranchAndBound
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.conditions import NameCut, kinds_left_out, plainest
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule, declarations

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

_GRID = 64  # a longer chain of thresholds is tried on a grid, then closer around the best


class TableLanguage:
    """The rules over one dataset, whose bias holds the limits."""

    start: Body = ()

    def __init__(
        self,
        data: Dataset,
        effort: Effort,
        extension: Extension | None = None,
        strategy: Strategy = SHIPPED,
        weights: Weights | None = None,
        name_cut: NameCut = midway,
    ) -> None:
        self.data, self.effort, self.extension, self.strategy = data, effort, extension, strategy
        self.catalog = Catalog(data, extension, effort, name_cut)
        labels = sorted(data.classes, key=lambda label: label != data.positive)
        classes = {label: rows for label in labels if (rows := data.rows_of(label))}
        self.examples = Examples(classes).weighted(weights)
        self.labels: Sequence[str] = list(classes)
        self._slots = cache(self.catalog.slot)

    @cached_property
    def _whole(self) -> TableEncoding:
        return self.encoded(range(len(self.catalog)))

    def covered(self, body: Body) -> int:
        if self.strategy.is_shipped:
            return self.catalog.covered(body, self.examples.everyone)
        return self._whole.covered(body)

    def size(self, body: Body) -> int:
        return len(set(map(self._slots, body)))

    def order(self, body: Body) -> tuple[Body, Body]:
        return tuple(map(self._slots, body)), body

    def allows(self, body: Body, *, exactly: bool = True) -> bool:
        """Under edited programs, every body comes from those, so they have allowed it."""
        return not self.strategy.is_shipped or self.catalog.allows(body, exactly=exactly)

    def refinements(self, body: Body, rows: int, rank: Rank[Body]) -> Iterator[Candidate[Body]]:
        catalog, limit = self.catalog, self.data.bias.max_conditions
        slots = catalog.slots(body)
        joinable = {c.slot for k in body if (c := catalog.singles.get(k)) and c.part}
        has_room = limit is None or len(slots) < limit

        def extended(number: int) -> Candidate[Body] | None:
            kept = rows & catalog.rows(number)
            is_idle = kept == rows and not catalog.constrained
            return None if is_idle else rank(tuple(sorted((*body, number))), kept)

        for number, choice in catalog.singles.items():
            joins = choice.part and choice.slot in joinable and number not in body
            if (joins or (has_room and choice.slot not in slots)) and (one := extended(number)):
                yield one
        for chain in catalog.chains if has_room else ():
            self.effort.check()
            if catalog.slot(chain.numbers.start) not in slots:
                yield from _thresholds(chain, extended)

    def bindings(
        self, parent: Body, child: Body, goal: Goal
    ) -> tuple[BindingCounts, BindingCounts]:
        """A row is its own one binding."""

        def counts(body: Body) -> BindingCounts:
            rows, weight = self.covered(body), self.examples.weight
            return BindingCounts(p := weight(rows & goal.right), weight(rows & goal.wrong), p)

        return counts(parent), counts(child)

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[Body]) -> bool:
        return BranchAndBound(self, self.catalog, self.encoded, ranking).run(goals)

    def encoded(self, numbers: Sequence[int], rows: Sequence[int] | None = None) -> TableEncoding:
        """Every body that can be made of some conditions, given in rising order."""
        return TableEncoding(self.catalog, numbers, self.extension, self.strategy, rows)

    def encoding(self, bodies: Sequence[Body]) -> TableEncoding:
        return self.encoded(sorted({number for body in bodies for number in body}))

    def encodings(self) -> Iterator[tuple[int, TableEncoding]]:
        yield 0, self._whole

    def rule(self, body: Body, label: str, right: int, wrong: int) -> Rule:
        data, conditions = self.data, self.catalog.conditions(body)
        if self.strategy.is_shipped and not self.catalog.constrained:
            conditions = plainest(conditions, data, data.everyone)
        return Rule(conditions, data.target.name, label, right, wrong, data.attributes)

    def context(self, rules: Sequence[Rule]) -> tuple[str, ...]:
        return tuple(declarations(rules))

    def rivals(self, body: Body) -> int:
        """The ways to fill as many slots, or fewer, with one condition each."""
        choices = Counter((c.slot, c.part) for c in self.catalog.singles.values())
        slots = [2**count if part else count for (_, part), count in choices.items()]
        slots += [min(len(chain.numbers), TOLD_APART) for chain in self.catalog.chains]
        ways = [1] + [0] * self.size(body)  # by the number of slots that are filled
        for count in slots:
            ways[1:] = [own + count * fewer for fewer, own in pairwise(ways)]
        return sum(ways)

    def limits(self) -> list[str]:
        limits = stated_limits(self.data.bias, self.extension)
        limits += kinds_left_out(self.data, in_rules=True)
        if self.catalog.set_aside and not self.strategy.is_shipped:
            limits.append("without the rarest values of a column")
        return limits


def stated_limits(bias: Bias, extension: Extension | None) -> list[str]:
    """Which rules the user allows, in words that follow "all rules"."""
    most = bias.max_conditions
    limits = [ANY_LENGTH if most is None else f"of up to {counted(most, 'condition')}"]
    if bias.forbidden or bias.required:
        limits.append("under the bias")
    if extension:
        limits.append("under the extension")
    return limits


def _thresholds(
    chain: Chain, rank: Callable[[int], Candidate[Body] | None]
) -> list[Candidate[Body]]:
    """The candidates that one chain gives, without those that only repeat a weaker one's cut."""
    tried: dict[int, Candidate[Body]] = {}
    numbers = chain.numbers
    while numbers:
        step = 1 if chain.watched else -(-len(numbers) // _GRID)
        tried.update((k, one) for k in numbers[::step] if (one := rank(k)))
        if step == 1 or not tried:
            break
        best = min(tried, key=tried.__getitem__)
        numbers = range(max(numbers.start, best - step + 1), min(numbers.stop, best + step))
    if chain.watched:
        return list(tried.values())
    # The middle one of those that make the same cut is furthest from the rows on both sides.
    cuts: dict[int, list[Candidate[Body]]] = {}
    for _, one in sorted(tried.items()):
        cuts.setdefault(one.p + one.n, []).append(one)
    return [alike[len(alike) // 2] for alike in cuts.values()]
