"""A table's conditions with each number cut at a few quantiles, for searches that try them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from typing import TYPE_CHECKING

from pyconcept.core.effort import Effort
from pyconcept.core.text import Value, counted, show, show_name
from pyconcept.core.thresholds import midway, quantile_gaps, shortest
from pyconcept.tables.bias import Bias
from pyconcept.tables.candidates.catalog import Catalog, Chain
from pyconcept.tables.candidates.choice import Choice
from pyconcept.tables.candidates.conditions import Scale, bounds_on, kinds_left_out
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.condition import LOWER, Op
from pyconcept.tables.dataset import Dataset

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

CUTS = 3  # by default; the work grows with its square for each term
MAX_CONDITIONS = 2  # by default


class QuantileCatalog(Catalog):
    """With `cuts` None, it has every bound. `inclusive` gives the conditions of hypotheses."""

    def __init__(
        self,
        data: Dataset,
        extension: Extension | None,
        effort: Effort,
        cuts: int | None,
        *,
        inclusive: bool,
    ) -> None:
        self.cuts, self._inclusive = cuts, inclusive
        self.thinned: list[int] = []  # the columns that have lost some of their bounds
        super().__init__(data, extension, effort, midway if inclusive else shortest)

    def _bias(self, index: int) -> Bias:
        return self.data.bias if self._inclusive else super()._bias(index)

    def _add_chains(self, scale: Scale, marks: Sequence[int]) -> None:
        uppers: Sequence[int] = range(scale.first, scale.last)
        lowers: Sequence[int] = range(scale.first + 1, scale.last + 1)
        if self.cuts is not None and scale.attribute.numeric and len(uppers) > self.cuts:
            self.thinned.append(scale.index)
            uppers = self._quantiles(scale, self.cuts)
            lowers = [position + 1 for position in uppers]
        sides: list[tuple[Op, Sequence[int]]] = [(">=", lowers), ("<=", uppers[::-1])]
        for op, side in sides:
            if side:
                numbers = range(self._size, self._size + len(side))
                self.chains.append(Chain(scale, op, side, numbers, bool(marks)))
                self._size += len(side)

    def _quantiles(self, scale: Scale, cuts: int) -> list[int]:
        """The position below each cut. One that the bias requires is always among them."""
        tally = scale.column.tally(scale.column.known)
        codes = sorted(tally)
        gaps = quantile_gaps(list(accumulate(map(tally.__getitem__, codes))), cuts)
        below = {scale.position(codes[gap]) for gap in gaps}
        for stated in bounds_on(scale.attribute, self.data.bias.required):
            below.add(scale.edge(stated) - (stated.op in LOWER))
        return sorted(position for position in below if scale.first <= position < scale.last)

    def choice(self, number: int) -> Choice:
        choice = super().choice(number)
        if number in self.singles or not self._inclusive:
            return choice
        chain = self.chain(number)
        return chain.scale.choice(chain.op, *choice.span)

    def _slots(self) -> list[tuple[list[int], list[int], range]]:
        """Each slot's listed conditions, the parts that its sets are made of, and its bounds."""
        bounds = {self.slot(chain.numbers.start): chain.numbers for chain in self.chains}
        whole: dict[int, list[int]] = defaultdict(list)
        parts: dict[int, list[int]] = defaultdict(list)
        for number, choice in self.singles.items():
            (parts if choice.part else whole)[choice.slot].append(number)
        slots = sorted({*bounds, *whole, *parts})
        return [(whole[slot], parts[slot], bounds.get(slot, range(0))) for slot in slots]

    def fillings(self) -> Iterator[list[Body]]:
        """For each slot, the ways to fill it. A set keeps two or more values, and drops some."""
        for whole, parts, bounds in self._slots():
            sets = (combinations(parts, dropped) for dropped in range(1, len(parts) - 1))
            yield [(k,) for k in (*whole, *bounds)] + [body for some in sets for body in some]

    def conjunctions(self, max_conditions: int | None) -> int:
        """How many ways there are to fill up to so many slots, whatever they cover."""
        ways = [1]  # by the number of slots filled
        for whole, parts, bounds in self._slots():
            fillings = len(whole) + len(bounds) + max(0, 2 ** len(parts) - len(parts) - 2)
            ways = [a + fillings * b for a, b in zip([*ways, 0], [0, *ways], strict=True)]
            ways = ways if max_conditions is None else ways[: max_conditions + 1]
        return sum(ways)

    def cut_values(self) -> dict[str, list[Value]]:
        """For each column that has lost some of its bounds, the upper ones that it keeps."""
        values: dict[str, list[Value]] = {self.data.names[k]: [] for k in self.thinned}
        for chain in self.chains:
            if chain.op == "<=" and chain.scale.index in self.thinned:
                bounds = (self.choice(k).condition for k in reversed(chain.numbers))
                values[chain.scale.attribute.name] = [bound.values[0] for bound in bounds]
        return values

    def limits(self) -> list[str]:
        """What a claim has to say of the conditions, besides the bias."""
        limits = ["without the rarest values of a column"] if self.set_aside else []
        limits += kinds_left_out(self.data, in_rules=not self._inclusive)
        if values := self.cut_values():
            cuts = (f"{show_name(name)} at {', '.join(map(show, v))}" for name, v in values.items())
            quantiles = counted(self.cuts or 0, "quantile")
            limits.append(f"numbers cut at {quantiles} ({'; '.join(cuts)})")
        return limits
