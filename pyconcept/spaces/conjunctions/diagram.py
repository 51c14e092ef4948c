"""A version space as a binary decision diagram (BDD): counts, votes and samples at any size.

Each attribute's constraint is coded in a few Boolean variables (`coding.py`). clingo grounds the
programs, and the ground rules are compiled into one Boolean function of those variables
(`solver/circuit.py`), so the `.lp` files stay the only definition of a member. The members are the
assignments that satisfy the function, which a BDD counts in time linear in its size.

`build_diagram` first tries a small limit on the nodes, and then the user's. The size of a diagram
depends greatly on the order of its variables, which `_variable_order` chooses. An *axis* is a group
of conditions on one attribute (`axis.py`), and a *choice* is one condition as clingo numbers it.
"""

from __future__ import annotations

import mmap
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial, reduce
from heapq import heapify, heappop, heappush
from operator import and_
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from pyconcept.core.effort import Effort
from pyconcept.core.text import Value
from pyconcept.errors import LimitError, option
from pyconcept.solver.circuit import Circuit, NotACircuit
from pyconcept.solver.solver import Solver
from pyconcept.solver.worker import in_worker
from pyconcept.spaces.conjunctions.axis import Ordered
from pyconcept.spaces.conjunctions.census import MaskCensus
from pyconcept.spaces.conjunctions.coding import coding
from pyconcept.spaces.conjunctions.enumeration import choices_in, consequences
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.hypothesis import Hypothesis

if TYPE_CHECKING:
    from random import Random

T = TypeVar("T")

# The node limit of the first attempt, which is nearly always enough. A small manager starts faster.
_FIRST_NODES = 150_000
_QUICK_CHOICES = 100  # with up to this many, the first attempt is too short to need a worker
# If the average example fails more than this share of the axes, no order keeps related axes
# together, and a simpler one is used.
_DENSE = 0.2

# These are facts about the library, and not for tuning.
_MOST_NODES = 1_000_000_000  # it numbers its nodes in 32 bits
_NODE_BYTES = 56  # of address space for each node of the limit, with its share of the tables
_LEVEL_BYTES = 512  # of stack for each variable, as it recurses down a diagram
_SHALLOW = 1000  # variables that the stack of any thread can take
_STACK_SETTING = "OXIDD_STACK_SIZE"

_environment_lock = Lock()


class _TooManyNodes(Exception):
    """The diagram has outgrown the node limit of this attempt."""


class Diagram(MaskCensus):
    """A census whose masks are Boolean functions. It may use up to `nodes` nodes.

    `unused` are the numbers of choices that are known to be in no member.
    """

    def __init__(
        self,
        problem: SpaceProblem,
        circuit: Circuit,
        solver: Solver,
        effort: Effort,
        nodes: int,
        unused: Collection[int],
    ) -> None:
        self._attributes, self._nodes = problem.data.attributes, nodes
        self._stack = _stack_size(problem)
        self._manager = manager = _new_manager(nodes, self._stack)
        # If the empty hypothesis can be a member, variable 0 stands for it.
        self._may_be_empty = problem.may_be_empty
        empty = manager.var(manager.add_vars(1)[0]) if problem.may_be_empty else manager.false()
        axes = [problem.axes[k] for k in _variable_order(problem)]
        codings = {axis: coding(axis, manager) for axis in axes}
        self._codings = {k: [codings[a] for a in own] for k, own in problem.columns.items()}

        # `inputs` gives the function of each atom that the programs guess.
        inputs = {solver.literal(("empty",)): empty}
        valid = manager.true()
        for axis in reversed(axes):  # bottom up, so that each `&` only puts nodes on top
            effort.check()
            valid &= codings[axis].valid
            for number, chosen in zip(axis.numbers, codings[axis].chosen, strict=True):
                if number in unused:
                    valid = chosen.imp_strict(valid)
                    chosen = manager.false()
                inputs[solver.literal(("chosen", number))] = chosen
        operations = 0

        def check(more: int) -> None:
            # Operations count too, so that work which builds no new node also comes to an end.
            nonlocal operations
            effort.check()
            operations += more
            if manager.approx_num_inner_nodes() + operations > nodes:
                raise _TooManyNodes

        self._members = circuit.compile(inputs, valid, check)
        self._variables = manager.num_vars()
        self._weights: dict[BDDFunction, int] = {}
        self.covering, self.columns = ~empty, sorted(self._codings)
        self.total = self._members.sat_count(self._variables)

    @property
    def cost(self) -> int:
        return self.run(self._members.node_count)

    def run(self, job: Callable[[], T]) -> T:
        """Run a job on a stack that is deep enough for the library's recursion."""
        if self._manager.approx_num_inner_nodes() > self._nodes:
            self._manager.gc()
        try:
            if self._variables <= _SHALLOW:
                return job()
            return in_worker(job, lambda: None, Effort(), self._stack)
        except DDMemoryError:
            raise _past_the_limit(self._nodes) from None

    def accepting(self, column: int, value: Value | None) -> BDDFunction:
        return reduce(and_, (code.accepting(value) for code in self._codings[column]))

    def count(self, mask: BDDFunction) -> int:
        inside = self._members & mask
        # Most instances get a unanimous verdict, and comparing two diagrams takes no time.
        return self.total if inside == self._members else inside.sat_count(self._variables)

    def draw(self, random: Random) -> Hypothesis:
        """Walk from the root, taking each branch in proportion to the members below it."""
        # A variable that the path skips is free, and keeps its random value.
        assignment = [bool(random.getrandbits(1)) for _ in range(self._variables)]
        node = self._members
        while (branches := node.cofactors()) and (variable := node.node_var()) is not None:
            if_true, if_false = map(self._weight, branches)
            assignment[variable] = random.randrange(if_true + if_false) < if_true
            node = branches[0] if assignment[variable] else branches[1]
        if self._may_be_empty and assignment[0]:
            return Hypothesis(self._attributes, None)
        codings = (code for column in self.columns for code in self._codings[column])
        conditions = tuple(condition for code in codings for condition in code.read(assignment))
        return Hypothesis(self._attributes, conditions)

    def _weight(self, node: BDDFunction) -> int:
        """Return the number of assignments that satisfy a node."""
        if node not in self._weights:
            self._weights[node] = self.run(lambda: node.sat_count(self._variables))
        return self._weights[node]


def build_diagram(problem: SpaceProblem, effort: Effort, max_nodes: int) -> Diagram:
    """Return the diagram of a problem's members, or raise `LimitError` if it can't be built."""
    circuit = Circuit()
    solver = problem.solver(effort, observer=circuit, facts_first=True)
    # A query on the size takes a few nodes for each choice and each number of conditions so far.
    query_nodes = 3 * len(problem.menu.choices) ** 2 if problem.language.formula else 0
    first_nodes = _FIRST_NODES + query_nodes

    def attempt(nodes: int) -> Diagram:
        """Build the diagram under one limit on its nodes."""
        if nodes <= first_nodes and len(problem.menu.choices) <= _QUICK_CHOICES:
            return Diagram(problem, circuit, solver, effort, nodes, ())
        unused = _unused_choices(problem, effort) if nodes > first_nodes else set()
        # One operation on a large diagram can take seconds, during which Ctrl-C must still work.
        own = Effort(effort.seconds_left())
        job = partial(Diagram, problem, circuit, solver, own, nodes, unused)
        return in_worker(job, own.end, effort, _stack_size(problem))

    for nodes in sorted({min(first_nodes, max_nodes), min(max_nodes, _MOST_NODES)}):
        try:
            return attempt(nodes)
        except (_TooManyNodes, DDMemoryError):
            continue
        except (MemoryError, OSError):
            suggestion = f"Lower {option('max_nodes')}, or use fewer attributes."
            raise LimitError("counting needs more memory than there is", suggestion) from None
        except NotACircuit:
            raise LimitError(
                "there are too many members to count one by one, as this extension requires",
                "Write it without choice rules and recursion.",
            ) from None
    raise _past_the_limit(max_nodes)


def _unused_choices(problem: SpaceProblem, effort: Effort) -> set[int]:
    """Return the choices that no member makes, if that is worth finding and can be found.

    With mistakes allowed, the presolve leaves many of them. The sum of the mistakes is a far
    smaller diagram without them.
    """
    with suppress(LimitError):
        if problem.loose:
            used = choices_in(consequences(problem, "brave", effort))
            return set(range(len(problem.menu.choices))) - used
    return set()


def _past_the_limit(nodes: int) -> LimitError:
    suggestion = f"Raise it with {option('max_nodes')}."
    return LimitError(f"counting passed its limit of {nodes:,} nodes", suggestion)


def _stack_size(problem: SpaceProblem) -> int:
    """Return the bytes of stack that a problem's diagram may need, in whole MiB."""
    most_variables = sum(
        2 * (axis.scale.last - axis.scale.first).bit_length()
        if isinstance(axis, Ordered)
        else len(axis.choices)
        for axis in problem.axes
    )
    return (8 + most_variables * _LEVEL_BYTES // 2**20) * 2**20


def _new_manager(nodes: int, stack: int) -> BDDManager:
    """Return the library's store of nodes. Raises `OSError` if it would not fit in memory."""
    # The library aborts the process when it can't allocate, so the allocation is tried here first.
    mmap.mmap(-1, nodes * _NODE_BYTES + 2 * stack).close()
    # Its thread reserves 1 GiB of stack, unless the environment says otherwise as it starts.
    with _environment_lock:
        usual = os.environ.get(_STACK_SETTING)
        try:
            os.environ[_STACK_SETTING] = str(stack)
            # It gets twice the room, so that its own collector, whose timing varies, never starts
            # before the limit is met. The same input then always counts, or never does.
            capacity = 2 * nodes + 2**17
            cache_size = max(1024, nodes // 8)
            threads = 1
            return BDDManager(capacity, cache_size, threads)
        finally:
            os.environ.pop(_STACK_SETTING, None)
            os.environ.update({} if usual is None else {_STACK_SETTING: usual})


def _variable_order(problem: SpaceProblem) -> list[int]:
    """Return the positions of the axes, in the order that their variables take in the diagram.

    A diagram stays small when the axes that can exclude the same example lie side by side.
    """
    axes_of = [[k for k, cell in enumerate(cells) if cell] for cells in problem.examples]
    examples_of: dict[int, list[int]] = {}
    for example, axes in enumerate(axes_of):
        for axis in axes:
            examples_of.setdefault(axis, []).append(example)
    every_axis = range(len(problem.axes))
    if sum(map(len, axes_of)) > _DENSE * len(axes_of) * len(examples_of):
        # An example that few axes can exclude constrains those axes most, so they go first.
        load = {k: sum(len(axes_of[n]) ** -2 for n in own) for k, own in examples_of.items()}
        return sorted(every_axis, key=lambda axis: -load.get(axis, 0))
    placed = _example_by_example(axes_of, examples_of)
    return [*placed, *(axis for axis in every_axis if axis not in placed)]


def _example_by_example(
    axes_of: Sequence[Sequence[int]], examples_of: dict[int, list[int]]
) -> dict[int, None]:
    """Return axes in a greedy order, which finishes one example's axes before it starts another's.

    The next example is always the one that has the fewest axes left to place. An example that has
    some of its axes placed comes before one that has none.
    """
    placed: dict[int, None] = {}
    placed_count: Counter[int] = Counter()  # for each example, how many of its axes are placed
    # Each entry holds: whether the example is untouched, the axes that it lacks, and its number.
    queue = [(True, len(axes), example) for example, axes in enumerate(axes_of)]
    heapify(queue)
    while queue and len(placed) < len(examples_of):
        *_, example = heappop(queue)
        lacking = set(axes_of[example]) - placed.keys()
        for axis in sorted(lacking, key=lambda k: (-len(examples_of[k]), k)):
            placed[axis] = None
            for other in examples_of[axis]:
                placed_count[other] += 1
                heappush(queue, (False, len(axes_of[other]) - placed_count[other], other))
    return placed
