"""The few small examples that the search works on, and the trial of a program on them all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Literal

from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Clause
from pyconcept.logic.constants import number_of
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.forms import in_running_order
from pyconcept.logic.on_demand.derivations import GroundAtom, Reach
from pyconcept.logic.on_demand.skeletons import CALL_LIMITS, Subgoal, modes_of
from pyconcept.logic.prolog.execution import Execution
from pyconcept.logic.prolog.session import PrologSession
from pyconcept.logic.task import Task

_FIRST = 3  # examples of each sign that the sample starts with
_WITH_NOISE = 20  # examples of each sign; below 128, since a byte counts the mistakes
_LEAST_DEPTH = 100  # nested calls; a longer list or a larger number in an example raises it
_MOST_DEPTH = 2000
_SPARE_ITEMS = 4  # by which a list may be longer than all of its example's together
_CELLS_AN_ITEM = 3


class SmallExamples:
    """`atoms` has the positives, smallest first, and then the negatives."""

    def __init__(self, task: Task, session: PrologSession, noise: bool) -> None:
        self._task, self._session, self.noise = task, session, noise
        self._rows, (mode, _) = [*task.positives, *task.negatives], modes_of(task)
        cells = [cell for row in self._rows for cell in row]
        session.numbers(cells)
        goals = (Subgoal.of(mode, session.numbers(row)) for row in self._rows)
        self._atoms = [(goal.inputs, goal.outputs) for goal in goals]
        self._order = sorted(range(len(task)), key=lambda row: self._size(self._atoms[row]))
        items = max(map(self._size, self._atoms)) // _CELLS_AN_ITEM
        counts = [abs(n) for n in map(number_of, cells) if isinstance(n, int)]
        self._depth = min(_MOST_DEPTH, max(_LEAST_DEPTH, items, *counts))
        many = _WITH_NOISE if noise else _FIRST
        self._members = [row for row in self._order if self._is_positive(row)][:many]
        self._members += [row for row in self._order if not self._is_positive(row)][:many]
        self._list()
        self.confirmed: Sequence[Clause] = ()  # the best program, in the order in which it was run
        self._bar = len(self.positives), 0  # the best program's mistakes here, and its size

    def _is_positive(self, row: int) -> bool:
        return row < len(self._task.positives)

    def _size(self, atom: GroundAtom) -> int:
        return sum(map(self._session.process.sizes.__getitem__, atom[0] + atom[1]))

    def _list(self) -> None:
        self._members.sort(key=lambda row: not self._is_positive(row))
        self.atoms = [self._atoms[row] for row in self._members]
        self.positives = self.atoms[: sum(map(self._is_positive, self._members))]

    def reach(self, atoms: Sequence[GroundAtom]) -> Reach:
        return Reach(self._depth, max(map(self._size, atoms)) + _SPARE_ITEMS * _CELLS_AN_ITEM)

    def bounds(self) -> list[str]:
        """The limits of `reach`, in words."""
        return [
            CALL_LIMITS,
            f"calls nested at most {self._depth:,} deep",
            f"terms no larger than their example and {_SPARE_ITEMS} more list items",
        ]

    @property
    def is_enough(self) -> bool:
        """Whether a program that does badly here can't be the best."""
        return not self.noise or len(self._members) == len(self._rows)

    def mistakes_allowed(self, size: int) -> int:
        """The most that a program of some size may make here, to be worth a trial."""
        if not self.noise:
            return 0
        (mistakes, smaller), here, total = self._bar, len(self._members), len(self._rows)
        return max(0, mistakes - (size - smaller) * here // total - 1)

    def offer(self, found: Sequence[Clause], best: Incumbent) -> Literal["grown", "refused", "run"]:
        """Run a program in SWI-Prolog. It is refused if it doesn't end, or acts otherwise there."""
        rules = [in_running_order(rule, self._task.bias.inputs) for rule in found]
        faults, covers = self._session.faults.copy(), [0] * len(rules)
        execution = Execution(self._session, rules, self._task.head)
        try:
            for row in self._order:
                numbers = execution.deriving(self._rows[row])
                if execution.endless:
                    return "refused"
                if bool(numbers) != self._is_positive(row) and not self.noise:
                    if row in self._members:
                        return "refused"
                    self._members.append(row)
                    self._list()
                    return "grown"
                for number in numbers:
                    covers[number] |= 1 << row
        finally:
            self._session.faults = faults
        mistakes = reduce(or_, covers) ^ (1 << len(self._task.positives)) - 1
        size = sum(rule.size for rule in rules)
        if size + mistakes.bit_count() < best.cost:
            self._bar = (mistakes & bitset(self._members)).bit_count(), size
            self.confirmed = rules
            best.offer(rules, size + mistakes.bit_count(), covers)
        return "run"
