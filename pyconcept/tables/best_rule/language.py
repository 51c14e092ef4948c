"""Conjunctions of conditions on a table, as a `Language` for the searches in `search/`.

A body is a sorted tuple of numbers in the table's `Catalog`. This class refines bodies for a beam
search, starts the exact search (`schedule.py`), encodes bodies for clingo, and turns them into
rules. The protocol in `search/language.py` says what each method must do.

The catalog (`candidates/catalog.py`) has a *chain* for the lower or the upper bounds on each
ordered column, and calls every other condition a *single*. A rule has at most one condition in each
*slot*, which is a column or one of its sides. The exception is a set of values, whose *parts* each
drop one value.
"""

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
from pyconcept.core.thresholds import shortest
from pyconcept.core.weights import Weights
from pyconcept.search.language import TOLD_APART, Candidate, MakeCandidate
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.shortcuts import RULE_RANKING, TABLE_CONJUNCTIONS
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.tables.best_rule.schedule import Schedule
from pyconcept.tables.best_rule.tuning import RuleTuning
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.conditions import NameCut, centred, kinds_left_out, plainest
from pyconcept.tables.candidates.encoding import Body, TableEncoding
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.rule import Rule, declarations

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension
    from pyconcept.tables.best_rule.histograms import Grids


class TableLanguage:
    """The rules over one dataset. The limits on them are in the dataset's bias.

    `examples` replace the dataset's own classes and the `weights`, as for a numeric target.
    """

    start: Body = ()
    shortcut = TABLE_CONJUNCTIONS
    tuning = RuleTuning()

    def __init__(
        self,
        data: Dataset,
        effort: Effort,
        extension: Extension | None = None,
        strategy: Strategy = SHIPPED,
        weights: Weights | None = None,
        name_cut: NameCut = shortest,
        *,
        examples: Examples | None = None,
    ) -> None:
        self.data = data
        self.effort = effort
        self.extension = extension
        self.strategy = strategy
        self.catalog = Catalog(data, extension, effort, name_cut)
        if examples is None:
            labels = sorted(data.classes, key=lambda label: label != data.positive)
            classes = {label: rows for label in labels if (rows := data.rows_of(label))}
            examples = Examples(classes).weighted(weights, max_total=None)
        self.examples = examples
        self.labels: Sequence[str] = list(examples.classes)
        # Edited programs say which bodies there are, and what they cover.
        self._by_programs = not strategy.allows(TABLE_CONJUNCTIONS)
        self._slot = cache(self.catalog.slot)
        self._rivals = cache(self._bodies_up_to)

    # One body

    def covered(self, body: Body) -> int:
        if self._by_programs:
            return self._whole.covered(body)
        return self.catalog.covered(body, self.examples.everyone)

    def size(self, body: Body) -> int:
        return len(set(map(self._slot, body)))

    def order(self, body: Body) -> tuple[Body, Body]:
        """Earlier columns win a tie, and then earlier values and looser thresholds."""
        return tuple(map(self._slot, body)), body

    def allows(self, body: Body, *, exactly: bool = True) -> bool:
        """Under edited programs, every body comes from them, so they have allowed it already."""
        return self._by_programs or self.catalog.allows(body, exactly=exactly)

    # Beam search

    def refinements(
        self, body: Body, rows: int, rank: MakeCandidate[Body]
    ) -> Iterator[Candidate[Body]]:
        """Yield a candidate for each way to add one condition to a body that covers `rows`.

        A new condition needs a free slot, and room under the limit on length. A further part of a
        set that the body already has needs neither. `rank` scores a body, given the rows it covers.
        """
        catalog, limit = self.catalog, self.data.bias.max_conditions
        slots = catalog.slots(body)
        has_room = limit is None or len(slots) < limit
        set_slots = {
            choice.slot for k in body if (choice := catalog.singles.get(k)) and choice.part
        }

        def extended(number: int) -> Candidate[Body] | None:
            """Score the body with one more condition. Return None if that condition is useless."""
            kept = rows & catalog.rows(number)
            # A condition that removes no row is useless, unless a constraint may require it.
            is_idle = kept == rows and not catalog.constrained
            return None if is_idle else rank(tuple(sorted((*body, number))), kept)

        for number, choice in catalog.singles.items():
            narrows_a_set = choice.part and choice.slot in set_slots and number not in body
            fits = narrows_a_set or (has_room and choice.slot not in slots)
            if fits and (candidate := extended(number)):
                yield candidate
        if not has_room:
            return
        for chain in catalog.chains:
            self.effort.check()
            if catalog.slot(chain.numbers.start) not in slots:
                yield from self._thresholds(chain, extended)

    def _thresholds(
        self, chain: Chain, extended: Callable[[int], Candidate[Body] | None]
    ) -> list[Candidate[Body]]:
        """Return the candidates of one chain, with one for each way to split the rows.

        A long chain is tried at even steps, and then ever more closely around the best of those.
        If a constraint can tell its thresholds apart, each is a candidate.
        """
        if chain.watched:
            return [candidate for k in chain.numbers if (candidate := extended(k))]
        tried: dict[int, Candidate[Body]] = {}
        numbers = chain.numbers
        while numbers:
            step = -(-len(numbers) // self.tuning.beam_thresholds)  # division, rounded up
            tried.update((k, candidate) for k in numbers[::step] if (candidate := extended(k)))
            if step == 1 or not tried:
                break
            best = min(tried, key=tried.__getitem__)
            numbers = range(max(numbers.start, best - step + 1), min(numbers.stop, best + step))
        by_weight: dict[int, list[Candidate[Body]]] = {}
        for _, candidate in sorted(tried.items()):
            by_weight.setdefault(candidate.p + candidate.n, []).append(candidate)
        # Of thresholds that cover the same rows, the middle one is furthest from both sides.
        return [alike[len(alike) // 2] for alike in by_weight.values()]

    def bindings(
        self, parent: Body, child: Body, goal: Goal
    ) -> tuple[BindingCounts, BindingCounts]:
        """On a table, each row is one binding."""

        def counts(body: Body) -> BindingCounts:
            rows = self.covered(body)
            weight = self.examples.weight
            right = weight(rows & goal.right)
            wrong = weight(rows & goal.wrong)
            return BindingCounts(right, wrong, right)

        return counts(parent), counts(child)

    # Exact search

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[Body]) -> bool:
        return Schedule(self, goals, ranking).run()

    @cached_property
    def grids(self) -> Grids:
        """The table's histograms, which the searches for several distinct rules share."""
        from pyconcept.tables.best_rule.histograms import Grids

        return Grids(self.catalog, self.examples, self.effort, self.tuning)

    def encoded(self, numbers: Sequence[int], rows: Sequence[int] | None = None) -> TableEncoding:
        """Return an encoding of every body that some conditions, in rising order, can make.

        Each of `rows` is one example. Without them, rows that are alike are merged, unless edited
        programs might tell them apart.
        """
        if rows is None and self._by_programs:
            rows = range(self.data.size)
        return TableEncoding(self.catalog, numbers, self.extension, self.strategy, rows)

    def encoding(self, bodies: Sequence[Body]) -> TableEncoding:
        return self.encoded(sorted({number for body in bodies for number in body}))

    def encodings(self) -> Iterator[tuple[int, TableEncoding]]:
        yield 0, self._whole

    @cached_property
    def _whole(self) -> TableEncoding:
        """Every body, with each row as an example, as a researcher's programs expect."""
        return self.encoded(range(len(self.catalog)), range(self.data.size))

    # Results

    def rule(self, body: Body, label: str, right: int, wrong: int) -> Rule:
        data = self.data
        conditions = self.catalog.conditions(body)
        # A constraint or an edited program might forbid an equivalent form of the conditions.
        if not (self.catalog.constrained or self._is_edited):
            conditions = centred(plainest(conditions, data, data.everyone), data, data.everyone)
        return Rule(conditions, data.target.name, label, right, wrong, data.attributes)

    @property
    def _is_edited(self) -> bool:
        return self._by_programs or not self.strategy.allows(RULE_RANKING)

    def context(self, rules: Sequence[Rule]) -> tuple[str, ...]:
        return tuple(declarations(rules))

    def rivals(self, body: Body) -> int:
        return self._rivals(self.size(body))

    def _bodies_up_to(self, length: int) -> int:
        """Count the ways to fill up to `length` slots with one condition each."""
        choices = Counter((choice.slot, choice.part) for choice in self.catalog.singles.values())
        per_slot = [2**count if part else count for (_, part), count in choices.items()]
        per_slot += [min(len(chain.numbers), TOLD_APART) for chain in self.catalog.chains]
        ways = [1] + [0] * length  # by the number of slots that are filled
        for count in per_slot:
            ways[1:] = [own + count * fewer for fewer, own in pairwise(ways)]
        return sum(ways)

    def limits(self) -> list[str]:
        limits = stated_limits(self.data.bias, self.extension)
        limits += kinds_left_out(self.data, in_rules=True)
        # Python's search proves that such values can't win, but clingo is not told of them.
        if self.catalog.set_aside and self._is_edited:
            limits.append("without the rarest values of a column")
        return limits


def stated_limits(bias: Bias, extension: Extension | None) -> list[str]:
    """Return which rules the user allows, as phrases that can follow "all rules"."""
    most = bias.max_conditions
    limits = [ANY_LENGTH if most is None else f"of up to {counted(most, 'condition')}"]
    if bias.forbidden or bias.required:
        limits.append("under the bias")
    if extension:
        limits.append("under the extension")
    return limits
