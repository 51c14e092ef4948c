"""Skeletons: rules with their recursive calls, and only the literals that the directions need.

Every rule is a skeleton with more literals, its guard, which can only take derivations away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.task import Task

_MOST_CALLS = 2  # in a rule: enough for a binary tree, and each more multiplies the derivations
CALL_LIMITS = (
    f"at most {_MOST_CALLS} recursive calls a rule, on inputs that differ from the head's and "
    "each other's and come from no such call"
)
_PER_BODY = 40  # steps
_PER_SKELETON = 200  # steps


class Mode(NamedTuple):
    """A relation with the type and the direction of each argument."""

    name: str
    types: tuple[str, ...]
    inputs: tuple[bool, ...]


class Subgoal(NamedTuple):
    """A literal by its directions."""

    mode: Mode
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    written: Literal | None = None  # for a test with a constant, or a comparison

    @staticmethod
    def of(mode: Mode, variables: Sequence[int]) -> Subgoal:
        outputs = compress(variables, map(not_, mode.inputs))
        return Subgoal(mode, tuple(compress(variables, mode.inputs)), tuple(outputs))

    @property
    def literal(self) -> Literal:
        if self.written:
            return self.written
        sides = iter(self.outputs), iter(self.inputs)
        return Literal(self.mode.name, tuple([next(sides[given]) for given in self.mode.inputs]))


class Skeleton(NamedTuple):
    """`body` is in an order that can be run, and `types` has the type of each variable."""

    head: Subgoal
    body: tuple[Subgoal, ...]
    types: tuple[str, ...]

    @property
    def size(self) -> int:
        return 1 + len(self.body)

    @property
    def calls(self) -> list[Subgoal]:
        return [goal for goal in self.body if goal.mode == self.head.mode]

    def loose(self, guard: Sequence[Subgoal] = ()) -> set[int]:
        """The variables that keep the rule from being safe and linked."""
        goals = (goal for goal in (*self.body, *guard) if goal.mode.name)  # not comparisons
        groups = [{*goal.inputs, *goal.outputs} for goal in goals]
        linked, used = {*self.head.inputs, *self.head.outputs}, set[int]().union(*groups)
        unused = linked - used
        while reached := [group for group in groups if group & linked and not group <= linked]:
            linked.update(*reached)
        return unused | used - linked

    def clause(self, guard: Sequence[Subgoal] = ()) -> Clause:
        return Clause(self.head.literal, tuple(goal.literal for goal in (*self.body, *guard)))


# Whether some rule has a skeleton's literals, these, and so many more (None: any number).
Permits = Callable[[Skeleton, tuple[Subgoal, ...], int | None], bool]


def modes_of(task: Task) -> tuple[Mode, list[Mode]]:
    """The target's, whose arguments are inputs unless it has directions, and the background's."""
    inputs = task.bias.inputs
    head = Mode(task.head[0], task.types[task.head], inputs.get(task.head, (True,) * task.head[1]))
    return head, [
        Mode(key[0], task.types[key], inputs.get(key, (False,) * key[1]))
        for key in task.bias.relations
    ]


def runnable(head: Subgoal, body: Sequence[Subgoal]) -> list[Subgoal]:
    """As much of a body as can be run, in an order that puts off the recursive calls."""
    valued, order = set(head.inputs), list[Subgoal]()
    left = sorted(body, key=lambda goal: goal.mode == head.mode)
    while goal := next((goal for goal in left if valued.issuperset(goal.inputs)), None):
        left.remove(goal)
        order.append(goal)
        valued.update(goal.outputs)
    return order


def placings(
    mode: Mode, types: tuple[str, ...], most: int, new_inputs: bool
) -> Iterator[tuple[Subgoal, tuple[str, ...]]]:
    """Each literal of a mode with no variable twice, and the types with its new variables'."""
    partial: list[tuple[tuple[int, ...], tuple[str, ...]]] = [((), types)]
    for kind, is_input in zip(mode.types, mode.inputs, strict=True):
        old = [variable for variable, own in enumerate(types) if own == kind]
        longer = [((*done, v), wide) for done, wide in partial for v in old if v not in done]
        if new_inputs or not is_input:
            longer += [((*d, len(wide)), (*wide, kind)) for d, wide in partial if len(wide) < most]
        partial = longer
    return ((Subgoal.of(mode, variables), wide) for variables, wide in partial)


class Skeletons:
    """Built backwards: each literal gives a value to a variable that still needs one."""

    def __init__(self, task: Task, effort: Effort, permits: Permits | None) -> None:
        self._bias, self._effort, self._permits = task.bias, effort, permits
        mode, self.modes = modes_of(task)
        self.head = Subgoal.of(mode, range(len(mode.types)))
        self._producers = cache(self._producing)

    def of_size(self, size: int, recursive: bool) -> list[Skeleton]:
        found: dict[frozenset[Subgoal], Skeleton] = {}
        most = min(_MOST_CALLS, size - 2) if recursive else 0
        if size - 1 <= self._bias.conditions:
            starts = self._calls((), self.head.mode.types, most)
            for calls, types in sorted(starts, key=lambda start: len(start[0])):
                if bool(calls) == recursive:
                    sources = dict.fromkeys(self.head.inputs, frozenset[int]())
                    for skeleton in self._completed(calls, types, sources, size - 1 - len(calls)):
                        found.setdefault(frozenset(skeleton.body), skeleton)
        return list(found.values())

    def _calls(
        self, calls: tuple[Subgoal, ...], types: tuple[str, ...], most: int
    ) -> Iterator[tuple[tuple[Subgoal, ...], tuple[str, ...]]]:
        """A call with the head's own inputs would never end in plain Prolog."""
        yield calls, types
        if len(calls) < most:
            for call, wide in placings(self.head.mode, types, self._bias.variables, True):
                if all(call.inputs != other.inputs for other in (self.head, *calls)):
                    yield from self._calls((*calls, call), wide, most)

    def _producing(
        self, variable: int, types: tuple[str, ...]
    ) -> list[tuple[Subgoal, tuple[str, ...]]]:
        placed = (placings(mode, types, self._bias.variables, True) for mode in self.modes)
        return [pair for pair in chain.from_iterable(placed) if variable in pair[0].outputs]

    def _completed(
        self,
        body: tuple[Subgoal, ...],
        types: tuple[str, ...],
        sources: dict[int, frozenset[int]],
        more: int,
    ) -> Iterator[Skeleton]:
        """`sources` has each variable whose literal is chosen, with all that it depends on."""
        self._effort.spend(_PER_BODY)
        needed = set(self.head.outputs).union(*(goal.inputs for goal in body)).difference(sources)
        if not needed:
            if not more and self._is_minimal(body):
                yield Skeleton(self.head, tuple(runnable(self.head, body)), types)
            return
        orphans = needed.difference(*(goal.outputs for goal in body))
        if len(orphans) > more * self._widest or more > self._bias.variables - len(sources):
            return
        variable = min(needed)
        options = [(goal, types) for goal in body if variable in goal.outputs]
        options += [
            pair for pair in self._producers(variable, types) if more and pair[0] not in body
        ]
        for goal, wide in options:
            below = frozenset(goal.inputs).union(*(sources.get(v, ()) for v in goal.inputs))
            if variable not in below and (goal in body or self._may_join(body, goal)):
                wider = {v: own | below if variable in own else own for v, own in sources.items()}
                longer = body if goal in body else (*body, goal)
                left = more - (goal not in body)
                yield from self._completed(longer, wide, {**wider, variable: below}, left)

    def _may_join(self, body: tuple[Subgoal, ...], goal: Subgoal) -> bool:
        """Constraints are asked about a few literals at a time, since those answers recur."""
        if not self._permits:
            return True
        call = tuple(other for other in body[:1] if other.mode == self.head.mode)
        parts = [call, *((*call, other) for other in body[len(call) :])]
        return all(self._permits(Skeleton(self.head, part, ()), (goal,), None) for part in parts)

    @cached_property
    def _widest(self) -> int:
        return max((mode.inputs.count(False) for mode in self.modes), default=0)

    def _is_minimal(self, body: tuple[Subgoal, ...]) -> bool:
        self._effort.spend(_PER_SKELETON)
        outputs = [variable for goal in body for variable in goal.outputs]
        shared = {v for v in outputs if outputs.count(v) > 1}.union(self.head.inputs)
        spare = [g for g in body if g.mode != self.head.mode and shared.intersection(g.outputs)]
        others = ([goal for goal in body if goal != without] for without in spare)
        return self._can_run(body) and not any(map(self._can_run, others))

    def _can_run(self, body: Sequence[Subgoal]) -> bool:
        """Whether every variable gets a value, and each call's inputs without any call."""
        head = self.head
        before = runnable(head, [goal for goal in body if goal.mode != head.mode])
        early = set(head.inputs).union(*(goal.outputs for goal in before))
        return (
            all(early.issuperset(goal.inputs) for goal in body if goal.mode == head.mode)
            and len(runnable(head, body)) == len(body)
            and early.union(*(goal.outputs for goal in body)).issuperset(head.outputs)
        )
