"""From a table's examples to the facts that `hypothesis.lp` and `consistent.lp` read.

clingo is never told about attributes or values. `SpaceProblem` numbers the candidate conditions,
which are then called *choices*, and describes each example by the choices that it fails. For
example, let choice 0 be `Sky = sunny` and choice 1 be `Wind = strong`. The negative example
`<rainy, strong>` fails only choice 0, so every member must make that choice.

The choices come in *axes*, each of which holds related conditions on one attribute (`axis.py`). An
example has one *cell* for each axis, with the choices of that axis that it fails. The rows come in
*batches* (`presolve.py`). A member must get a *strict* batch wholly right. Any other batch is
*loose*: it allows some mistakes (a *tolerance*), or it demands more than so many (a *breach*, which
is how one space is compared with another).

On an ordered axis, one choice can stand for a *span* of neighbouring bounds, such as `X > 3` to
`X > 5`. The loosest of them is the *weakest*.

Each answer set of the programs on these facts is a member of the version space. If a choice stands
for several bounds that no example tells apart, it is several members.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import compress, repeat
from operator import or_
from typing import Any

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import first, flags, members
from pyconcept.core.text import Value
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question, Rejected
from pyconcept.solver.solver import Assumptions, Solver
from pyconcept.solver.strategy import SHIPPED, Strategy
from pyconcept.spaces.conjunctions.axis import Axis, FailedChoices, Ordered
from pyconcept.spaces.conjunctions.hypothesis_space import HypothesisSpace
from pyconcept.spaces.conjunctions.presolve import Batch, check_size, presolved, unreduced
from pyconcept.tables.candidates.choice import Menu, coverage_facts
from pyconcept.tables.candidates.conditions import link_kinds
from pyconcept.tables.candidates.constraints import constraint_facts, constraint_programs
from pyconcept.tables.condition import Condition
from pyconcept.tables.hypothesis import Hypothesis
from pyconcept.tables.table import TableRow

# The default budget of one solver call, in steps. Raising it lets harder questions be answered.
_SOLVER_STEPS = 400_000_000
_STEPS_PER_CONFLICT = 2000  # and one more for each fact


class SpaceProblem:
    """The question of which hypotheses fit some batches of a dataset's rows.

    With `edited` programs nothing is assumed about their meaning: every bound is a choice, and
    every row is an example. Without them the problem is presolved, and `every_bound` only keeps
    bounds from being merged. To *presolve* is to drop the conditions and examples that can't affect
    the answer, such as each condition that a positive fails.

    Attributes
    ----------
    axes, columns
        The axes that are left, in a list and by the number of their column.
    positives, negatives
        The sets of rows that every member must cover, and must exclude. The argument `positives`
        is different: it has every positive row, including those of loose batches.
    loose
        The loose batches.
    may_be_empty
        Whether the hypothesis that covers nothing can be a member.
    menu
        The choices of all the axes, numbered.
    examples
        The cells of each example. Rows with equal cells are one example, after a presolve.
    programs, facts
        The names of the `.lp` files, and the text that they read.
    """

    def __init__(
        self,
        language: HypothesisSpace,
        positives: int,
        batches: Sequence[Batch],
        effort: Effort,
        *,
        edited: Strategy | None = None,
        every_bound: bool = False,
    ) -> None:
        self.language = language
        self.data = language.data
        self.extension = language.extension
        self.is_presolved = edited is None
        self.strategy = edited or SHIPPED
        self._all_positives = positives
        self._strict_rows = reduce(or_, (batch.rows for batch in batches if batch.strict), 0)

        # First, find the conditions and the rows that matter.
        reduce_problem = unreduced if edited else presolved
        reduced = reduce_problem(language, positives, batches, effort)
        self.axes = reduced.axes
        self.positives = reduced.positives
        self.negatives = reduced.negatives
        self.loose = reduced.loose
        self.may_be_empty = reduced.may_be_empty
        self.columns: dict[int, list[Axis]] = {}  # the axes of each column that has any
        for axis in self.axes:
            self.columns.setdefault(axis.index, []).append(axis)
        self._named = {self.data.attributes[k].name: own for k, own in self.columns.items()}

        # Second, number the choices, and then describe the examples by them.
        self.menu = Menu()
        self._effort = effort
        self._cells = self._fill_menu(every_bound or not self.is_presolved, effort)
        self.examples: list[tuple[FailedChoices, ...]] = []  # each has a cell for each axis
        self._example_numbers: dict[Hashable, int] = {}
        self._failures: dict[tuple[int, Value | None], FailedChoices] = {}  # by axis and value
        label_facts = self._label_facts(effort)

        # Third, write the facts. A query may add examples, so their cells are written last.
        self.programs = ["hypothesis", "coverage", "consistent"]
        self.programs += constraint_programs(self.data, self.extension, self.strategy)
        query_facts, asked = self._add_query()
        self._facts_without_cells = (
            self.menu.facts(self.data.bias.max_conditions)
            + ("may_be_empty.\n" if self.may_be_empty else "")
            + constraint_facts(self.menu.choices, self.data, self.extension, self.strategy, asked)
            + label_facts
            + query_facts
        )
        self.facts = self._facts_without_cells + coverage_facts(self.examples)

    def _add_query(self) -> tuple[str, Sequence[str | Condition]]:
        """Add the programs of any query. Return its facts, and the items that it asks for."""
        if self.language.formula is None:
            return "", ()
        from pyconcept.spaces.conjunctions.filters import QueryFacts

        # It reads the menu, and calls `add_instance` for each instance that the query names.
        query = QueryFacts(self.language.formula, self)
        needed = ["where", "where_conjunction", *(["vocabulary", "bias"] if query.items else [])]
        self.programs = list(dict.fromkeys(self.programs + needed))
        return query.text, query.items

    @property
    def _fallible_rows(self) -> int:
        """The set of the rows that a member may get wrong, if the query counts its mistakes."""
        if self.language.formula is None:
            return 0
        from pyconcept.spaces.conjunctions.filters import counts_own_mistakes

        surely_right = self._strict_rows if self.is_presolved else 0
        are_counted = counts_own_mistakes(self.language.formula)
        return self.data.everyone ^ surely_right if are_counted else 0

    def add_fallible_examples(self) -> dict[tuple[int, bool], int]:
        """Add the rows that a member may get wrong. Map each example and sign to its row count."""
        rows, positives = self._fallible_rows, self._all_positives
        return {
            (example, is_positive): count
            for is_positive, own in ((True, rows & positives), (False, rows & ~positives))
            for example, count in self._weigh_examples(own, self._effort).items()
        }

    def add_instance(self, row: TableRow) -> int:
        """Add an instance as an example with no sign, and return its number."""
        cells = self._cells_of(row)
        return self._numbered((cells, None), cells)

    def _cells_of(self, row: TableRow) -> tuple[FailedChoices, ...]:
        """Return the cells of an instance. None of its values may lie inside a span of bounds."""
        keys = [(k, row[axis.index]) for k, axis in enumerate(self.axes)]
        for k, value in (key for key in keys if key not in self._failures):
            failed = self.axes[k].failed_by(value, weakest=True)
            # clingo derives that a value which fails `X > 3` fails `X > 5`, so that is left out.
            self._failures[k, value] = self.menu.weakest(failed)
        return tuple(map(self._failures.__getitem__, keys))

    def _numbered(self, key: Hashable, cells: tuple[FailedChoices, ...]) -> int:
        """Return the number of the example with a key, after adding it if it is new."""
        if key not in self._example_numbers:
            self._example_numbers[key] = len(self.examples)
            self.examples.append(cells)
        return self._example_numbers[key]

    def _fill_menu(self, every_bound: bool, effort: Effort) -> list[Callable[[int], FailedChoices]]:
        """Add each axis to the menu, and return each one's function from a code to a cell."""
        # Only these rows can fail a choice, so only they can tell two bounds apart.
        rows = self.negatives | self._fallible_rows
        for batch in self.loose:
            rows |= batch.rows
        cells = []
        for axis in self.axes:
            effort.check()
            if every_bound and isinstance(axis, Ordered):
                check_size(3 * len(axis))  # a bound is a choice, implies one and clashes with one
                axis.keep_bounds_apart()
            cells.append(axis.add_to(self.menu, rows))
        link_kinds(self.menu)
        return cells

    def _label_facts(self, effort: Effort) -> str:
        """Number the examples, and return the facts that say what a member must do with each."""
        text = facts("negative", self._add_examples(self.negatives, effort))
        # The presolve leaves no condition that a positive fails, so then one stands for them all.
        first_positive = self.positives & -self.positives  # This is the lowest bit.
        stated = first_positive if self.is_presolved else self.positives
        text += facts("positive", self._add_examples(stated, effort))
        for k, batch in enumerate(self.loose):
            errors = min(batch.errors, self.data.size)
            text += facts("breach" if batch.breach else "tolerance", [(k, errors)])
            positives = batch.rows & self._all_positives
            for name, rows in (("positives", positives), ("negatives", batch.rows ^ positives)):
                weights = self._weigh_examples(rows, effort)
                text += facts(name, ((k, example, n) for example, n in weights.items()))
        return text

    def _weigh_examples(self, rows: int, effort: Effort) -> dict[int, int]:
        """Return what `_add_examples` does, but quickly if most of the rows fail no condition."""
        if not self.is_presolved:
            return self._add_examples(rows, effort)
        excludable = rows & reduce(or_, (axis.excludable() for axis in self.axes), 0)
        weights = self._add_examples(excludable, effort)
        if always_covered := rows ^ excludable:
            (example,) = self._add_examples(1 << first(always_covered), effort)
            weights[example] = always_covered.bit_count()
        return weights

    def _add_examples(self, rows: int, effort: Effort) -> dict[int, int]:
        """Add some rows as examples, and map each example's number to its number of rows.

        In a presolved problem, the rows that fail the same choices are one example.
        """
        if not rows:
            return {}
        wanted = flags(rows)
        columns = []
        fact_count = 0
        for axis, cell in zip(self.axes, self._cells, strict=True):
            effort.check()
            codes = list(compress(axis.column.codes, wanted))
            for code in set(codes):
                fact_count += len(cell(code))
                check_size(fact_count)
            columns.append(map(cell, codes))
        described = zip(*columns, strict=True) if columns else [()] * rows.bit_count()
        # Rows with the same cells are merged, unless each has its row number as an identity.
        identities = repeat(None) if self.is_presolved else members(rows)
        weights, fact_count = {}, 0
        for key, count in Counter(zip(described, identities, strict=False)).items():
            cells = key[0]
            fact_count += len(cells) - cells.count(())
            check_size(fact_count)
            weights[self._numbered(key, cells)] = count
        return weights

    def question(self, *more: str, options: Sequence[str] = ()) -> Question:
        """Return the question for clingo, with more programs."""
        return self._question(more, self.facts, options)

    def solver(
        self, effort: Effort, *more: str, options: Sequence[str] = (), **keywords: Any
    ) -> Solver:
        """Return the ground problem, with more programs. `keywords` go to `Question.ground`."""
        return self.question(*more, options=options).ground(effort, **keywords)

    def about(self, rows: Sequence[TableRow], options: Sequence[str] = ()) -> Question:
        """Return the question of which instances each member covers. No bounds may be merged."""
        asked = list(map(self._cells_of, rows))
        text = self._facts_without_cells + coverage_facts([*self.examples, *asked])
        numbers = enumerate(range(len(self.examples), len(self.examples) + len(rows)))
        return self._question(["votes"], text, options).given("instance", numbers)

    def _question(self, more: Sequence[str], text: str, options: Sequence[str]) -> Question:
        """Return the question with some more programs, on a given text of facts."""
        if self.extension or not self.is_presolved:
            # A user's own guesses and optimisation must not add or remove answers.
            options = [*(options or ["--project"]), "--opt-mode=ignore"]
        return Question([*self.programs, *more], text, options, self.extension, self.strategy)

    def assumed(self, hypothesis: Hypothesis) -> Assumptions | None:
        """Return the assumptions that state a hypothesis, or None if a condition is no choice."""
        chosen: set[int] = set()
        for condition in hypothesis.conditions or ():
            found = (axis.find(condition) for axis in self._named.get(condition.attribute, ()))
            if (numbers := next(filter(None, found), None)) is None:
                return None
            chosen.update(numbers)
        assume = [(("chosen", k), k in chosen) for k in range(len(self.menu.choices))]
        return [*assume, (("empty",), hypothesis.conditions is None)]

    def rejection(self, what: str) -> Rejected:
        """Return the error for an answer from Python that the programs contradict."""
        return self.question().rejection(what)

    def conflicts(self, effort: Effort) -> int | None:
        """Return how many conflicts one solver call may meet; None under a time limit."""
        return effort.steps(_SOLVER_STEPS // (self.facts.count("\n") + _STEPS_PER_CONFLICT))
