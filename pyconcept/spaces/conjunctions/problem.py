"""From examples to the facts of `consistent.lp`.

With the shipped programs they are shrunk as far as is sound under any constraint. With a
researcher's copy nothing is assumed: every condition is a choice, and every row an example.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache, reduce
from itertools import compress, count, repeat
from operator import and_, call, itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset, first, flags, members
from pyconcept.core.text import Value
from pyconcept.errors import InputError
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question, Rejected
from pyconcept.solver.solver import MAX_FACTS, Assumptions, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.spaces.conjunctions.axis import EVERY_ROW, Axis, FailedChoices, Ordered, listed_axes
from pyconcept.tables.candidates.choice import Menu, coverage_facts
from pyconcept.tables.candidates.conditions import link_kinds, usable_columns
from pyconcept.tables.candidates.constraints import (
    constrained,
    constraint_facts,
    constraint_programs,
    watched_marks,
)
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

if TYPE_CHECKING:
    from pyconcept.solver.extension import Extension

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


class SpaceProblem:
    """Which hypotheses fit some batches of a dataset's rows. It holds no solver, so it pickles."""

    def __init__(
        self,
        data: Dataset,
        positives: int,
        batches: Sequence[Batch],
        extension: Extension | None,
        effort: Effort,
        strategy: Strategy = SHIPPED,
        unfold: bool = False,  # make each bound a choice of its own
    ) -> None:
        self.data, self.extension, self.strategy = data, extension, strategy
        presolve = strategy.is_shipped
        allowances = [(b.rows & positives, b.errors) for b in batches if presolve and not b.breach]
        self.may_be_empty = all(rows.bit_count() <= errors for rows, errors in allowances)
        self.axes = _axes(data, [a for a in allowances if a[0]], extension, effort)
        self.columns: dict[int, list[Axis]] = {}  # the axes of each column that has any
        for axis in self.axes:
            self.columns.setdefault(axis.index, []).append(axis)
        self._named = {data.attributes[k].name: own for k, own in self.columns.items()}
        self.loose = [batch for batch in batches if not batch.strict]
        strict = told_apart = 0
        for batch in batches:
            strict |= batch.rows if batch.strict else 0
            told_apart |= 0 if batch.strict else batch.rows
        self._covered = strict & positives
        self.negatives = strict ^ self._covered
        if self._covered and presolve:
            self.negatives = self._essential(self.negatives, effort)
        self.menu = Menu()
        self.examples: list[tuple[FailedChoices, ...]] = []  # each has a cell for each axis
        self._numbers: dict[Hashable, int] = {}
        cells = []
        for axis in self.axes:
            effort.check()
            if (unfold or not presolve) and isinstance(axis, Ordered):
                self._check_size(3 * axis.bounds)
                axis.unfold()
            cells.append(axis.add_to(self.menu, told_apart | self.negatives))
        link_kinds(self.menu)
        text = facts("negative", self._merge(self.negatives, cells, effort))
        # The presolve leaves no condition that a positive fails, so there one stands for all.
        stated = self._covered & -self._covered if presolve else self._covered
        text += facts("positive", self._merge(stated, cells, effort))
        for k, batch in enumerate(self.loose):
            errors = min(batch.errors, data.size)
            text += facts("breach" if batch.breach else "tolerance", [(k, errors)])
            for name, rows in (("positives", positives), ("negatives", ~positives)):
                merged = self._merge(batch.rows & rows, cells, effort)
                text += facts(name, ((k, example, n) for example, n in merged.items()))
        self._other_facts = (
            self.menu.facts(data.bias.max_conditions)
            + ("may_be_empty.\n" if self.may_be_empty else "")
            + constraint_facts(self.menu.choices, data, extension, self.strategy)
            + text
        )
        self.facts = self._other_facts + coverage_facts(self.examples)
        self.programs = ["hypothesis", "coverage", "consistent"]
        self.programs += constraint_programs(data, extension, self.strategy)

    @property
    def _is_stepwise(self) -> bool:
        bias = self.data.bias
        limited = constrained(self.data, self.extension) or bias.max_conditions is not None
        # A choice that others of its slot imply can't be dropped from them in one step.
        layered = (bias.negation and not bias.sets) or bias.missing
        return bool(self._covered) and not (self.loose or limited or layered)

    @property
    def convex(self) -> bool:
        """Whether `general.lp` applies: what lies between two members is one, step by step."""
        return self.strategy.is_shipped and self._is_stepwise

    @property
    def general_is_edited(self) -> bool:
        """Whether `general.lp` is edited, and the programs that make it valid are not."""
        names = [*self.programs, "general"]
        edited = [name for name in names if self.strategy.text(name) != SHIPPED.text(name)]
        return self._is_stepwise and edited == ["general"]

    def halves(self, effort: Effort) -> list[SpaceProblem]:
        """Two problems whose negatives no attribute excludes in common, if there are such.

        In a convex space, each member of G is then one member of each half's G, joined.
        """
        groups: dict[int, int] = {}  # from a set of axes to the negatives that need them
        # After the presolve no two negatives are alike, so they are the first examples, in order.
        for row, cells in zip(members(self.negatives), self.examples, strict=False):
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
        return [SpaceProblem(self.data, self._covered, own, None, effort) for own in batches]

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
        self, rows: int, cells: Sequence[Callable[[int], FailedChoices]], effort: Effort
    ) -> dict[int, int]:
        """Number the distinct examples among some rows; give how many rows each stands for."""
        wanted, columns, size = flags(rows), [], 0
        for axis, cell in zip(self.axes, cells, strict=True):
            effort.check()
            codes = list(compress(axis.column.codes, wanted))
            for code in set(codes):
                self._check_size(size := size + len(cell(code)))
            columns.append(map(cell, codes))
        found = zip(*columns, strict=True) if columns else [()] * rows.bit_count()
        apart = repeat(None) if self.strategy.is_shipped else members(rows)
        merged, size = {}, 0
        for key, n in Counter(zip(found, apart, strict=False)).items():
            self._check_size(size := size + len(key[0]) - key[0].count(()))
            if key not in self._numbers:
                self._numbers[key] = len(self.examples)
                self.examples.append(key[0])
            merged[self._numbers[key]] = n
        return merged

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
        return self._question(more, self.facts, options).ground(effort, **keywords)

    def about(self, rows: Sequence[TableRow]) -> Question:
        """The members, each with the instances that it covers, when each bound is a choice."""

        @cache
        def cell(k: int, value: Value | None) -> FailedChoices:
            choices = self.menu.choices
            return self.menu.weakest(
                n for n in self.axes[k].numbers if not choices[n].accepts(value)
            )

        asked = [[cell(k, row[axis.index]) for k, axis in enumerate(self.axes)] for row in rows]
        text = self._other_facts + coverage_facts([*self.examples, *asked])
        numbers = enumerate(range(len(self.examples), len(self.examples) + len(rows)))
        return self._question(["votes"], text, ()).given("instance", numbers)

    def _question(self, more: Sequence[str], text: str, options: Sequence[str]) -> Question:
        if self.extension or not self.strategy.is_shipped:
            options = [*(options or ["--project"]), "--opt-mode=ignore"]
        return Question([*self.programs, *more], text, options, self.extension, self.strategy)

    def assumed(self, hypothesis: Hypothesis) -> Assumptions | None:
        """A hypothesis as assumptions; None when the examples have ruled a condition out."""
        chosen: set[int] = set()
        for condition in hypothesis.conditions or ():
            found = (axis.find(condition) for axis in self._named.get(condition.attribute, ()))
            if (numbers := next(filter(None, found), None)) is None:
                return None
            chosen.update(numbers)
        assume = [(("chosen", k), k in chosen) for k in range(len(self.menu.choices))]
        return [*assume, (("empty",), hypothesis.conditions is None)]

    def rejection(self, what: str) -> Rejected:
        """The error for an answer of Python's that the programs contradict."""
        return self._question((), "", ()).rejection(what)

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
        axes += listed_axes(data, index, allowances)
        if scale:
            axes.append(Ordered(scale, allowances, watched_marks(scale, data, extension)))
    return [axis for axis in axes if axis]
