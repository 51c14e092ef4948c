"""The candidate conditions of the searches that try every short conjunction.

Those searches (rule sets, and the method `optimal`) take time that grows with a high power of the
number of conditions, so they can't try every threshold on a numeric column. A `Shortlist` is a
`Catalog` that keeps only a few: either quantiles, or those that were chosen from the data by
`tables/exact/discretisation.py`. It also knows what a claim has to say about that.

For example, a column with 500 different incomes has 499 thresholds, and the shortlist may keep
those at 34, 48 and 52. The claim then says "thresholds chosen from the data (Income at 34, 48,
52)".

The catalog's terms apply here too. Each condition has a number, and a *body* is a tuple of those. A
*chain* is the lower or the upper bounds on a column, and any other condition is a *single*. A rule
has at most one condition in each *slot*, which is a column or one of its sides.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, combinations
from typing import TYPE_CHECKING, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.text import Value, counted, show, show_name
from pyconcept.core.thresholds import midway, quantile_intervals, shortest
from pyconcept.tables.attribute import Attribute
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.candidates.conditions import Scale, bounds_on, is_negatable, kinds_left_out
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.condition import LOWER, UPPER, Condition, Op
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

# The defaults. For each rule of a model, the work grows with THRESHOLDS ** MAX_CONDITIONS.
THRESHOLDS = 3  # for each numeric column, on average
MAX_CONDITIONS = 2  # in each rule


class _Exclusion(Choice):
    """A `!=` that may stand beside another on its attribute, as in the default learner's rules.

    A rule has at most one condition in a slot. So each of these gets a slot of its own, after the
    columns' slots, and keeps its column's usual slot empty. `span` holds the column.
    """

    @property
    def column(self) -> int:
        return self.span[0]

    @property
    def blocked(self) -> int:
        return 2 * self.column


class _Slot(NamedTuple):
    """The numbers of the conditions that can go in one slot."""

    listed: list[int]
    parts: list[int]  # under `allow sets`; each drops one value, and several make one condition
    bounds: range


class Shortlist(Catalog):
    """The conditions of a table, with only some thresholds on each numeric column.

    With `cuts`, the thresholds are that many quantiles. With `chosen`, they are the thresholds in
    those conjunctions, and every other condition in them is a candidate too. With neither, every
    threshold is kept. A threshold that the bias requires is always kept.

    `for_hypotheses` gives the conditions of a version space instead of those of a rule list: both
    kinds of bound are inclusive, and IS MISSING is not a candidate unless the bias allows it.
    """

    def __init__(
        self,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
        *,
        for_hypotheses: bool,
        cuts: int | None = None,
        chosen: Sequence[Sequence[Condition]] | None = None,
    ) -> None:
        self._for_hypotheses = for_hypotheses
        self._cuts = cuts
        self._chosen = chosen
        self.thinned: list[int] = []  # the columns that lack some of their thresholds
        self.added: list[Condition] = []  # chosen ones that would not be candidates otherwise
        super().__init__(data, extension, effort, midway if for_hypotheses else shortest)

    # Making the list; `Catalog.__init__` calls these for each column

    def _bias(self, index: int) -> Bias:
        return self.data.bias if self._for_hypotheses else super()._bias(index)

    def _add_singles(self, index: int) -> None:
        """Add a column's usual singles, and then any others that the `chosen` conjunctions use."""
        first = self._size
        super()._add_singles(index)
        attribute = self.data.attributes[index]
        usual = {self.singles[number].condition: number for number in range(first, self._size)}
        has_sets = self.data.bias.sets and is_negatable(attribute)  # they can say any `!=`
        for conjunction in self._chosen or ():
            own = [c for c in conjunction if c.on.name == attribute.name and not c.is_bound]
            # Two `!=` on one column could not share a rule if they shared the column's slot.
            is_repeated = sum(condition.op == "!=" for condition in own) > 1
            for condition in (c for c in own if c.tests_presence or not has_sets):
                if condition not in usual:
                    usual[condition] = self._size
                    self.singles[self._size] = Choice(condition, 2 * index)
                    self._size += 1
                    self.added.append(condition)
                if is_repeated:
                    own_slot = 2 * (len(self.data.attributes) + usual[condition])
                    exclusion = _Exclusion(condition, own_slot, span=(index, index))
                    self.singles[usual[condition]] = exclusion

    def _add_chains(self, scale: Scale, marks: Sequence[int]) -> None:
        """Add a column's two chains, with only the thresholds that are kept."""
        kept = self._thresholds(scale)
        if len(kept) < scale.last - scale.first:
            self.thinned.append(scale.index)
            above: Sequence[int] = [position + 1 for position in kept]
        else:  # a range may be too wide to list
            above = range(scale.first + 1, scale.last + 1)
        weakest_first: list[tuple[Op, Sequence[int]]] = [(">=", above), ("<=", kept[::-1])]
        if not kept:
            return
        for op, positions in weakest_first:
            numbers = range(self._size, self._size + len(positions))
            self.chains.append(Chain(scale, op, positions, numbers, bool(marks)))
            self._size += len(positions)

    def _thresholds(self, scale: Scale) -> Sequence[int]:
        """Return the thresholds to keep, each as the position on the scale just below it."""
        every = range(scale.first, scale.last)
        attribute = scale.attribute
        keeps_all = self._cuts is None and self._chosen is None
        if keeps_all or not attribute.numeric or len(every) <= (self._cuts or THRESHOLDS):
            return every
        chosen = (condition for conjunction in self._chosen or () for condition in conjunction)
        bounds = bounds_on(attribute, [*self.data.bias.required, *chosen])
        kept = {
            scale.edge(bound) - 1 if bound.op in LOWER else scale.edge(bound) for bound in bounds
        }
        if self._cuts is not None:
            rows_by_code = scale.column.tally(scale.column.known)
            codes = sorted(rows_by_code)
            running_totals = list(accumulate(rows_by_code[code] for code in codes))
            kept |= {
                scale.position(codes[k]) for k in quantile_intervals(running_totals, self._cuts)
            }
        return sorted(position for position in kept if position in every)

    def choice(self, number: int) -> Choice:
        choice = super().choice(number)
        if number in self.singles or not self._for_hypotheses:
            return choice
        chain = self.chain(number)
        return chain.scale.choice(chain.op, *choice.span)

    def numbers_on(self, column: int) -> set[int]:
        """Return the numbers of the conditions on a column."""
        listed = {number for number, choice in self.singles.items() if choice.column == column}
        return listed.union(
            *(chain.numbers for chain in self.chains if chain.scale.index == column)
        )

    # Conjunctions

    @cached_property
    def _slots(self) -> list[_Slot]:
        """The conditions of each slot that has any, in the order of the columns."""
        bounds = {self.slot(chain.numbers.start): chain.numbers for chain in self.chains}
        listed: dict[int, list[int]] = defaultdict(list)
        parts: dict[int, list[int]] = defaultdict(list)
        for number, choice in self.singles.items():
            (parts if choice.part else listed)[choice.slot].append(number)
        slots = sorted({*bounds, *listed, *parts})
        return [_Slot(listed[slot], parts[slot], bounds.get(slot, range(0))) for slot in slots]

    def bodies_by_slot(self) -> list[list[Body]]:
        """Return, for each slot, every condition that can fill it.

        A condition is one number, except for a set of values. That drops at least one value and
        keeps at least two, since a set of one value is listed as `=`.
        """
        by_slot = []
        for listed, parts, bounds in self._slots:
            sets = (body for size in range(1, len(parts) - 1) for body in combinations(parts, size))
            by_slot.append([*((number,) for number in (*listed, *bounds)), *sets])
        return by_slot

    def conjunction_count(self, max_conditions: int | None) -> int:
        """Return how many conjunctions of up to so many conditions there are, useful or not."""
        by_length = [1]  # how many conjunctions of each length the slots so far can make
        for listed, parts, bounds in self._slots:
            sets = max(0, 2 ** len(parts) - len(parts) - 2)
            choices = len(listed) + len(bounds) + sets
            pairs = zip([*by_length, 0], [0, *by_length], strict=True)
            by_length = [without + choices * shorter for without, shorter in pairs]
            by_length = by_length if max_conditions is None else by_length[: max_conditions + 1]
        return sum(by_length)

    def body_of(self, conditions: Iterable[Condition]) -> Body | None:
        """Return the candidates that mean the same as some conditions, or None if there are none.

        A threshold stands for every one that lies between the same two values of its column.
        """
        by_attribute: dict[Attribute, list[Condition]] = defaultdict(list)
        for condition in conditions:
            by_attribute[condition.on].append(condition)
        body: list[int] = []
        for attribute, own in by_attribute.items():
            is_interval = all(condition.is_bound for condition in own)
            column = self.data.names.index(attribute.name)
            numbers = (
                self._bounds_for(column, own) if is_interval else self._listed_for(column, own)
            )
            if numbers is None:
                return None
            body += numbers
        return tuple(sorted(body))

    def _bounds_for(self, column: int, bounds: Sequence[Condition]) -> list[int] | None:
        """Return the tightest candidate on each side for some bounds on one column."""
        scale = Scale(self.data, column)
        numbers: dict[bool, int] = {}  # by whether it is the upper bound
        chains = {c.op in UPPER: c for c in self.chains if c.scale.index == column}
        for bound in bounds:
            is_upper = bound.op in UPPER
            edge = scale.edge(bound)
            end_of_scale = scale.last if is_upper else scale.first
            if edge == end_of_scale:
                continue  # every known value meets it
            if is_upper not in chains or edge not in chains[is_upper].positions:
                return None
            number = chains[is_upper].numbers[chains[is_upper].positions.index(edge)]
            numbers[is_upper] = max(number, numbers.get(is_upper, number))
        if not numbers and scale.column.missing:
            return self._listed_for(column, [Condition(scale.attribute, "known")])
        return list(numbers.values())

    def _listed_for(self, column: int, conditions: Sequence[Condition]) -> list[int] | None:
        """Return the candidates for some conditions on one column that are not bounds."""
        own = {k: choice for k, choice in self.singles.items() if choice.column == column}
        whole = {choice.condition: k for k, choice in own.items() if not choice.part}
        if all(condition in whole for condition in conditions):
            return [whole[condition] for condition in conditions]
        if any(condition.tests_presence or condition.is_bound for condition in conditions):
            return None
        # Otherwise look for one condition, or one set, that accepts the same values.
        values = self.data.attributes[column].values
        accepted = {value for value in values if all(c.accepts(value) for c in conditions)}
        for condition, number in whole.items():
            if not condition.tests_presence and set(filter(condition.accepts, values)) == accepted:
                return [number]
        parts = [k for k, c in own.items() if c.part and c.condition.value not in accepted]
        return parts if parts and accepted else None

    # What a claim has to say

    def thresholds(self) -> dict[str, list[Value]]:
        """Return the thresholds that were kept, in rising order, on each column that lacks some."""
        kept: dict[str, list[Value]] = {self.data.names[column]: [] for column in self.thinned}
        for chain in self.chains:
            if chain.op == "<=" and chain.scale.index in self.thinned:
                bounds = (self.choice(number).condition for number in reversed(chain.numbers))
                kept[chain.scale.attribute.name] = [bound.values[0] for bound in bounds]
        return kept

    def thresholds_text(self) -> str:
        """Return `thresholds` in words, such as "Age at 30, 45; Income at 12"."""
        return "; ".join(
            f"{show_name(name)} at {', '.join(map(show, values)) or 'none'}"
            for name, values in self.thresholds().items()
        )

    def limits(self) -> list[str]:
        """Return what a claim has to say about the conditions, besides the bias."""
        data = self.data
        if self._for_hypotheses:  # what a hypothesis may say is stated by the bias alone
            data = replace(data, bias=replace(data.bias, missing=bool(data.bias.missing)))
        limits = ["without the rarest values of a column"] if self.set_aside else []
        limits += kinds_left_out(data, in_rules=True)
        if self.added:
            limits.append(f"but with {', '.join(map(str, self.added))}")
        if self.thinned and self._cuts is None:
            limits.append(f"thresholds chosen from the data ({self.thresholds_text()})")
        elif self.thinned:
            quantiles = counted(self._cuts or 0, "quantile")
            limits.append(f"numbers cut at {quantiles} ({self.thresholds_text()})")
        return limits
