"""The few small examples that the search on demand works on, and the trial of a program on all.

Small examples have short derivations, and usually refute a wrong program as well as large ones do.
The sample starts with the smallest of each sign, and gains each example that refutes a program.
Under noise no single example refutes one, so the sample is larger and stays as it is.

This is counterexample-guided search: `search.py` proposes programs that fit the sample, and
`try_program` either accepts one or finds an example that it gets wrong. An *atom* is an example as
the numbers of its input and output terms.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import reduce
from operator import or_
from typing import NamedTuple

from pyconcept.core.row_sets import bitset
from pyconcept.logic.clause import Clause
from pyconcept.logic.constants import number_of
from pyconcept.logic.exact.problem import Incumbent, cost_of
from pyconcept.logic.forms import in_running_order
from pyconcept.logic.on_demand.derivations import GroundAtom, Reach
from pyconcept.logic.on_demand.skeletons import CALL_LIMITS, Subgoal, modes_of
from pyconcept.logic.prolog.execution import Execution
from pyconcept.logic.prolog.session import PrologSession
from pyconcept.logic.task import Task

# Raising either of these sends fewer wrong programs to SWI-Prolog, and slows every evaluation.
_FIRST = 3  # examples of each sign that the sample starts with
_WITH_NOISE = 20  # examples of each sign; it must be below 128, since a byte counts the mistakes

# These stop programs that never end. Raising one allows more programs, and slows the search.
_LEAST_DEPTH = 100  # nested calls; a longer list or a larger number in an example raises it
_MOST_DEPTH = 2000
_EXTRA_ITEMS = 4  # by which a list may be longer than all of its example's together

_CELLS_PER_ITEM = 3  # what one item adds to the size of a list


class TrialResult(Enum):
    """What came of running a program on all the examples."""

    SAMPLE_GREW = auto()  # it got an example wrong, which has joined the sample
    REFUSED = auto()  # it did not end, or answered otherwise than the search had worked out
    OFFERED = auto()  # it has been offered to the incumbent


class _BestOnSample(NamedTuple):
    mistakes: int
    cost: int  # of its rules, without its mistakes


class SmallExamples:
    """The sample of one search.

    Attributes
    ----------
    atoms, positives
        The sample's examples, with the positives first, and those positives.
    confirmed
        The best program, exactly as SWI-Prolog has run it.
    """

    def __init__(self, task: Task, session: PrologSession, noise: bool) -> None:
        self._task = task
        self._session = session
        self.noise = noise
        self._rows, (mode, _) = [*task.positives, *task.negatives], modes_of(task)
        cells = [cell for row in self._rows for cell in row]
        session.numbers(cells)  # one request numbers them all
        goals = (Subgoal.of(mode, session.numbers(row)) for row in self._rows)
        self._atoms = [(goal.inputs, goal.outputs) for goal in goals]
        self._smallest_first = sorted(
            range(len(task)), key=lambda row: self._size(self._atoms[row])
        )
        items = max(map(self._size, self._atoms)) // _CELLS_PER_ITEM
        counts = [abs(n) for n in map(number_of, cells) if isinstance(n, int)]
        self._depth = min(_MOST_DEPTH, max(_LEAST_DEPTH, items, *counts))
        many = _WITH_NOISE if noise else _FIRST
        self._members = [row for row in self._smallest_first if self._is_positive(row)][:many]
        self._members += [row for row in self._smallest_first if not self._is_positive(row)][:many]
        self._list_atoms()
        self.confirmed: tuple[Clause, ...] = ()
        self._best = _BestOnSample(mistakes=len(self.positives), cost=0)

    def _is_positive(self, row: int) -> bool:
        return row < len(self._task.positives)

    def _size(self, atom: GroundAtom) -> int:
        return sum(map(self._session.process.sizes.__getitem__, atom[0] + atom[1]))

    def _list_atoms(self) -> None:
        self._members.sort(key=lambda row: not self._is_positive(row))
        self.atoms = [self._atoms[row] for row in self._members]
        self.positives = self.atoms[: sum(map(self._is_positive, self._members))]

    def reach(self, atoms: Sequence[GroundAtom]) -> Reach:
        """Return how far derivations of some examples may go."""
        return Reach(self._depth, max(map(self._size, atoms)) + _EXTRA_ITEMS * _CELLS_PER_ITEM)

    def bounds(self) -> list[str]:
        """Return the limits of the search, in words."""
        return [
            CALL_LIMITS,
            f"calls nested at most {self._depth:,} deep",
            f"terms no larger than their example plus {_EXTRA_ITEMS} list items",
        ]

    @property
    def is_enough(self) -> bool:
        """Whether a program that does badly on the sample is sure not to be the best."""
        return not self.noise or len(self._members) == len(self._rows)

    def mistakes_allowed(self, size: int) -> int:
        """Return the most mistakes on the sample with which a program of a size is worth a trial.

        It must make fewer than the best program, by enough to pay for its extra literals.
        """
        if not self.noise:
            return 0
        costs = self._task.bias.costs
        sampled = len(self._members)
        to_pay = (costs.of(size) - self._best.cost) * sampled // (len(self._rows) * costs.missed)
        return min(sampled, max(0, self._best.mistakes - to_pay - 1))

    def try_program(self, found: Sequence[Clause], best: Incumbent) -> TrialResult:
        """Have SWI-Prolog run a program on every example, from the smallest up."""
        rules = [in_running_order(rule, self._task.bias.inputs) for rule in found]
        faults = self._session.faults.copy()
        covers = [0] * len(rules)
        execution = Execution(self._session, rules, self._task.head)
        try:
            for row in self._smallest_first:
                numbers = execution.deriving(self._rows[row])
                if execution.endless:
                    return TrialResult.REFUSED
                if bool(numbers) != self._is_positive(row) and not self.noise:
                    if row in self._members:
                        return TrialResult.REFUSED
                    self._members.append(row)
                    self._list_atoms()
                    return TrialResult.SAMPLE_GREW
                for number in numbers:
                    covers[number] |= 1 << row
        finally:
            self._session.faults = faults  # those of a mere candidate are not worth a note
        mistakes = reduce(or_, covers) ^ ((1 << len(self._task.positives)) - 1)
        if (cost := cost_of(self._task, rules, covers)) < best.cost:
            on_sample = (mistakes & bitset(self._members)).bit_count()
            self._best = _BestOnSample(on_sample, self._task.bias.costs.of_rules(rules))
            self.confirmed = tuple(rules)
            best.offer(rules, cost, covers)
        return TrialResult.OFFERED
