"""From examples to the facts of `consistent.lp`, shrunk as far as is sound under any constraint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import compress, count
from operator import and_, call, itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.effort import Effort
from pyconcept.errors import InputError
from pyconcept.languages.table.choice import Menu, coverage_facts
from pyconcept.languages.table.constraints import (
    constrained,
    constraint_facts,
    constraint_programs,
    watched_marks,
)
from pyconcept.languages.table.scale import usable_columns
from pyconcept.model.bits import bitset, first, flags, members
from pyconcept.model.dataset import Dataset
from pyconcept.solving.facts import facts
from pyconcept.solving.question import Question
from pyconcept.solving.solver import MAX_FACTS, Solver
from pyconcept.space.axis import EVERY_ROW, Axis, Cell, Ordered, Unordered

if TYPE_CHECKING:
    from pyconcept.solving.extension import Extension

_SPLIT_GROUPS = 6  # with fewer independent groups of negatives, splitting saves little
_CACHED_CELLS = 32  # for each attribute; each holds a set of rows
_WORK = 400_000_000  # the default effort of one question: conflicts times facts


class Batch(NamedTuple):
    """Rows on which a member makes at most `errors` mistakes; or, with `breach`, more."""

    rows: int
    errors: int = 0
    breach: bool = False

    @property
    def strict(self) -> bool:
        return not self.errors and not self.breach


class Problem:
    """Which hypotheses fit some batches of a dataset's rows. It holds no solver, so it pickles."""

    def __init__(
        self,
        data: Dataset,
        positives: int,
        batches: Sequence[Batch],
        extension: Extension | None,
        effort: Effort,
        unfold: bool = False,  # make each bound a choice of its own
    ) -> None:
        self.data, self.extension = data, extension
        allowances = [(b.rows & positives, b.errors) for b in batches if not b.breach]
        self.may_be_empty = all(rows.bit_count() <= errors for rows, errors in allowances)
        self.axes = _axes(data, [a for a in allowances if a[0]], extension, effort)
        self.loose = [batch for batch in batches if not batch.strict]
        strict = told_apart = 0
        for batch in batches:
            strict |= batch.rows if batch.strict else 0
            told_apart |= 0 if batch.strict else batch.rows
        self._covered = strict & positives
        self.negatives = strict ^ self._covered
        if self._covered:
            self.negatives = self._essential(self.negatives, effort)
        self.menu = Menu()
        self._examples: dict[tuple[Cell, ...], int] = {}
        cells = []
        for axis in self.axes:
            effort.check()
            if unfold and isinstance(axis, Ordered):
                self._check_size(3 * axis.bounds)
                axis.unfold()
            cells.append(axis.add_to(self.menu, told_apart | self.negatives))
        self._negatives = self._merge(self.negatives, cells, effort)
        text = facts("negative", self._negatives)
        for k, batch in enumerate(self.loose):
            errors = min(batch.errors, data.size)
            text += facts("breach" if batch.breach else "tolerance", [(k, errors)])
            for name, rows in (("positives", positives), ("negatives", ~positives)):
                merged = self._merge(batch.rows & rows, cells, effort)
                text += facts(name, ((k, example, n) for example, n in merged.items()))
        self.facts = (
            self.menu.facts(data.bias.max_conditions)
            + "may_be_empty.\n" * self.may_be_empty
            + coverage_facts(list(self._examples))
            + constraint_facts(self.menu.choices, data, extension)
            + text
        )
        self.programs = ["hypothesis", "coverage", "consistent"]
        self.programs += constraint_programs(data, extension)

    @property
    def examples(self) -> list[tuple[Cell, ...]]:
        """The merged examples: for each, one cell for each axis."""
        return list(self._examples)

    @property
    def convex(self) -> bool:
        """Whether `general.lp` applies: what lies between two members is one, step by step."""
        bias = self.data.bias
        limited = constrained(self.data, self.extension) or bias.max_conditions is not None
        return not (self.loose or self.may_be_empty or limited or (bias.negation and not bias.sets))

    def halves(self, effort: Effort) -> list[Problem]:
        """Two problems whose negatives no attribute excludes in common, if there are such.

        In a convex space, each member of G is then one member of each half's G, joined.
        """
        groups: dict[int, int] = {}  # from a set of axes to the negatives that need them
        # After the presolve no two negatives are alike, so they match the examples one to one.
        for row, cells in zip(members(self.negatives), self._examples, strict=True):
            effort.check()
            axes, rows = bitset(compress(count(), cells)), 1 << row
            for other in [other for other in groups if other & axes]:
                axes, rows = axes | other, rows | groups.pop(other)
            groups[axes] = rows
        if len(groups) < _SPLIT_GROUPS:
            return []
        parts = [groups[axes] for axes in sorted(groups)]
        sides = (sum(parts[: len(parts) // 2]), sum(parts[len(parts) // 2 :]))
        batches = ([Batch(self._covered | side)] for side in sides)
        return [Problem(self.data, self._covered, own, None, effort) for own in batches]

    def _essential(self, negatives: int, effort: Effort) -> int:
        """Drop each negative that is excluded whenever some other one is."""
        columns = [axis.column.codes for axis in self.axes]
        lookups = [lru_cache(_CACHED_CELLS)(axis.excluded_with) for axis in self.axes]
        kept = picks = 0
        while negatives:
            effort.check()
            self._check_size(picks * len(self.axes) // 4)
            # Picking all over the table keeps sorted data from being the worst case.
            start = (picks * 2654435761) % negatives.bit_length()
            row, picks = start + first(negatives >> start), picks + 1
            excluded = map(call, lookups, map(itemgetter(row), columns))
            implied = reduce(and_, filter(EVERY_ROW.__ne__, excluded), negatives | kept)
            negatives ^= negatives & implied
            kept ^= kept & implied | 1 << row
        return kept

    def _merge(
        self, rows: int, cells: Sequence[Callable[[int], Cell]], effort: Effort
    ) -> dict[int, int]:
        """Number the distinct examples among some rows; give how many rows each stands for."""
        wanted, columns, size = flags(rows), [], 0
        for axis, cell in zip(self.axes, cells, strict=True):
            effort.check()
            codes = list(compress(axis.column.codes, wanted))
            for code in set(codes):
                self._check_size(size := size + len(cell(code)))
            columns.append(map(cell, codes))
        counts = Counter(zip(*columns, strict=True) if columns else [()] * rows.bit_count())
        self._check_size(sum(len(row) - row.count(()) for row in counts))
        numbers = self._examples
        return {numbers.setdefault(row, len(numbers)): n for row, n in counts.items()}

    def _check_size(self, size: int) -> None:
        if size > MAX_FACTS:
            raise InputError(
                f"the version space needs more than {MAX_FACTS:,} facts",
                "Use fewer rows, leave out columns of names (--ignore), or allow fewer errors.",
            )

    def solver(
        self, effort: Effort, *more: str, options: Sequence[str] = (), **keywords: Any
    ) -> Solver:
        """The ground problem, with more programs. An extension's own guesses add no answers."""
        options = [*options] or ["--project"] * (self.extension is not None)
        question = Question([*self.programs, *more], self.facts, options, self.extension)
        return question.ground(effort, **keywords)

    def conflicts(self, effort: Effort) -> int | None:
        """The default budget of one question."""
        return effort.steps(_WORK // (self.facts.count("\n") + 2000))


def _axes(
    data: Dataset,
    allowances: Sequence[tuple[int, int]],
    extension: Extension | None,
    effort: Effort,
) -> list[Axis]:
    axes: list[Axis] = []
    for index, scale in usable_columns(data):
        effort.check()
        if scale:
            axes.append(Ordered(scale, allowances, watched_marks(scale, data, extension)))
        else:
            axes.append(Unordered(data, index, allowances))
    return [axis for axis in axes if axis]
