"""A version space as a binary decision diagram: counts, votes and samples at any size."""

from __future__ import annotations

import mmap
import os
from collections import Counter
from collections.abc import Callable
from functools import partial, reduce
from heapq import heapify, heappop, heappush
from operator import and_
from typing import TYPE_CHECKING, TypeVar

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from pyconcept.core.effort import Effort
from pyconcept.core.text import Value
from pyconcept.errors import LimitError
from pyconcept.solver.circuit import Circuit, NotACircuit
from pyconcept.solver.solver import Solver
from pyconcept.solver.worker import in_worker
from pyconcept.spaces.conjunctions.axis import Ordered
from pyconcept.spaces.conjunctions.coding import coding
from pyconcept.spaces.conjunctions.masks import MaskCensus
from pyconcept.spaces.conjunctions.problem import SpaceProblem
from pyconcept.tables.hypothesis import Hypothesis

if TYPE_CHECKING:
    from random import Random

T = TypeVar("T")

_FIRST_NODES = 150_000  # a small manager starts faster, and is nearly always enough
_MOST_NODES = 1_000_000_000  # the library numbers its nodes in 32 bits
_NODE_BYTES = 56  # of address space for each node of the limit, with its share of the tables
_LEVEL_BYTES = 512  # of stack for each variable, as the library recurses down a diagram
_SHALLOW = 1000  # variables that any thread's stack can take


class _TooManyNodes(Exception):
    pass


class Diagram(MaskCensus):
    """A census whose masks are Boolean functions."""

    def __init__(
        self, problem: SpaceProblem, circuit: Circuit, solver: Solver, effort: Effort, nodes: int
    ) -> None:
        self._stack = _stack(problem)
        self._manager = manager = _manager(nodes, self._stack)
        self._attributes, self._nodes = problem.data.attributes, nodes
        empty = manager.var(manager.add_vars(1)[0]) if problem.may_be_empty else manager.false()
        inputs, valid = {solver.literal(("empty",)): empty}, manager.true()
        self._may_be_empty = problem.may_be_empty
        axes = [problem.axes[k] for k in _variable_order(problem)]
        codings = {axis: coding(axis, manager) for axis in axes}
        self._codings = {k: [codings[a] for a in own] for k, own in problem.columns.items()}
        for axis in reversed(axes):
            effort.check()
            code = codings[axis]
            valid &= code.valid
            inputs.update(
                zip((solver.literal(("chosen", k)) for k in axis.numbers), code.chosen, strict=True)
            )
        steps = 0

        def check() -> None:
            nonlocal steps
            effort.check()
            steps += 1
            if manager.approx_num_inner_nodes() + steps > nodes:
                raise _TooManyNodes

        self._members = circuit.compile(inputs, valid, check)
        self._variables = manager.num_vars()
        self._counts: dict[BDDFunction, int] = {}
        self.covering, self.columns = ~empty, sorted(self._codings)
        self.total = self._members.sat_count(self._variables)

    @property
    def cost(self) -> int:
        return self._deeply(self._members.node_count) // 10

    def accepting(self, column: int, value: Value | None) -> BDDFunction:
        if self._manager.approx_num_inner_nodes() > self._nodes:
            self._manager.gc()
        return reduce(and_, (code.accepting(value) for code in self._codings[column]))

    def count(self, mask: BDDFunction) -> int:
        if self._manager.approx_num_inner_nodes() > self._nodes:
            self._manager.gc()
        try:
            return self._deeply(lambda: (self._members & mask).sat_count(self._variables))
        except DDMemoryError:
            raise _past(self._nodes) from None

    def draw(self, random: Random) -> Hypothesis:
        assignment = [bool(random.getrandbits(1)) for _ in range(self._variables)]
        node = self._members
        while (branches := node.cofactors()) and (variable := node.node_var()) is not None:
            high, low = map(self._weight, branches)
            assignment[variable] = random.randrange(high + low) < high
            node = branches[not assignment[variable]]
        if self._may_be_empty and assignment[0]:
            return Hypothesis(self._attributes, None)
        codings = (code for column in self.columns for code in self._codings[column])
        return Hypothesis(
            self._attributes, tuple(c for code in codings for c in code.read(assignment))
        )

    def _weight(self, node: BDDFunction) -> int:
        if node not in self._counts:
            self._counts[node] = self._deeply(lambda: node.sat_count(self._variables))
        return self._counts[node]

    def _deeply(self, job: Callable[[], T]) -> T:
        """Run a recursion over the diagram on a stack that can take it."""
        if self._variables <= _SHALLOW:
            return job()
        return in_worker(job, lambda: None, Effort(), self._stack)


def _stack(problem: SpaceProblem) -> int:
    """Bytes of stack for a diagram, in whole MiB. No axis has more variables than these."""
    variables = sum(
        2 * (axis.scale.last - axis.scale.first).bit_length()
        if isinstance(axis, Ordered)
        else len(axis.choices)
        for axis in problem.axes
    )
    return (8 + variables * _LEVEL_BYTES // 2**20) * 2**20


def _manager(nodes: int, stack: int) -> BDDManager:
    """A manager that fits in memory. The library aborts the process when it can't allocate."""
    mmap.mmap(-1, nodes * _NODE_BYTES + 2 * stack).close()
    # Its thread reserves 1 GiB of stack, unless the environment says otherwise as it starts.
    usual = os.environ.get("OXIDD_STACK_SIZE")
    os.environ["OXIDD_STACK_SIZE"] = str(stack)
    try:
        # Twice the room, so that the library's own collector, whose timing varies, never starts
        # before the limit is met. The same input then always counts, or always doesn't.
        return BDDManager(2 * nodes + 2**17, max(1024, nodes // 8), 1)
    finally:
        os.environ.pop("OXIDD_STACK_SIZE", None)
        os.environ.update({} if usual is None else {"OXIDD_STACK_SIZE": usual})


def build_diagram(problem: SpaceProblem, effort: Effort, max_nodes: int) -> Diagram:
    circuit = Circuit()
    solver = problem.solver(effort, observer=circuit, facts_first=True)

    def build(nodes: int) -> Diagram:
        if nodes <= _FIRST_NODES and len(problem.menu.choices) <= _SHALLOW // 10:
            return Diagram(problem, circuit, solver, effort, nodes)
        # One operation on a large diagram can take seconds, during which Ctrl-C must still work.
        own = Effort(effort.seconds_left())
        job = partial(Diagram, problem, circuit, solver, own, nodes)
        return in_worker(job, own.end, effort, _stack(problem))

    for nodes in sorted({min(_FIRST_NODES, max_nodes), min(max_nodes, _MOST_NODES)}):
        try:
            return build(nodes)
        except (_TooManyNodes, DDMemoryError):
            continue
        except (MemoryError, OSError):
            cause = "counting needs more memory than there is"
            raise LimitError(cause, "Lower --max-nodes, or use fewer attributes.") from None
        except NotACircuit:
            raise LimitError(
                "there are too many members to count one by one, as this extension requires",
                "Write it without choice rules and recursion.",
            ) from None
    raise _past(max_nodes)


def _past(nodes: int) -> LimitError:
    return LimitError(f"counting passed its limit of {nodes:,} nodes", "Raise it with --max-nodes.")


def _variable_order(problem: SpaceProblem) -> list[int]:
    """Axes that exclude the same examples go side by side, which keeps the diagram small."""
    examples = [[k for k, cell in enumerate(row) if cell] for row in problem.examples]
    among: dict[int, list[int]] = {}
    for number, axes in enumerate(examples):
        for k in axes:
            among.setdefault(k, []).append(number)
    if 5 * sum(map(len, examples)) > len(examples) * len(among):
        # When most axes meet most others there are no neighbours, and the busiest go first.
        load = {k: sum(len(examples[n]) ** -2 for n in numbers) for k, numbers in among.items()}
        return sorted(range(len(problem.axes)), key=lambda k: -load.get(k, 0))
    placed: dict[int, None] = {}
    touched: Counter[int] = Counter()
    queue = [(True, len(axes), number) for number, axes in enumerate(examples)]
    heapify(queue)
    while queue and len(placed) < len(among):
        *_, number = heappop(queue)
        for k in sorted(set(examples[number]) - placed.keys(), key=lambda k: (-len(among[k]), k)):
            placed[k] = None
            for other in among[k]:
                touched[other] += 1
                heappush(queue, (False, len(examples[other]) - touched[other], other))
    return [*placed, *(k for k in range(len(problem.axes)) if k not in placed)]
