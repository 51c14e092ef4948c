"""Skeletons: rules with their recursive calls, and only the literals that the directions need.

Every rule is a skeleton with more literals, its guard, which can only take derivations away. A
skeleton must compute the head's outputs and the inputs of its calls, and has no literal besides.

Skeletons are built backwards from what they must compute. For `length(x, y)` with y as the output,
start from the call `length(z, w)`. Then y and z need values. `succ(w, y)` gives y one, from the
call's output w, and `tail(x, z)` gives z one, from the head's input. Nothing more is needed.

A *direction*, or *mode*, says which arguments of a relation are inputs. A variable is *loose* if
the skeleton alone leaves it unused or unconnected to the head, so that a guard must mention it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.task import Task

_MOST_CALLS = 2  # in a rule: enough for a binary tree, and each more multiplies the derivations
CALL_LIMITS = (
    f"at most {_MOST_CALLS} recursive calls a rule; "
    "no two of those calls, nor one and the head, with the same inputs; "
    "no input of a recursive call that comes from another"
)

_STEPS_PER_BODY = 40
_STEPS_PER_SKELETON = 200


class Mode(NamedTuple):
    """A relation with the type and the direction of each argument."""

    name: str
    types: tuple[str, ...]
    inputs: tuple[bool, ...]


COMPARISON = Mode("", (), ())  # it stands for any comparison of numbers


class Subgoal(NamedTuple):
    """A literal, with its variables split into inputs and outputs."""

    mode: Mode
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    written: Literal | None = None  # for a test with a constant, or a comparison

    @staticmethod
    def of(mode: Mode, variables: Sequence[int]) -> Subgoal:
        """Return the subgoal that has these arguments, in the relation's own order."""
        outputs = compress(variables, map(not_, mode.inputs))
        return Subgoal(mode, tuple(compress(variables, mode.inputs)), tuple(outputs))

    @property
    def literal(self) -> Literal:
        if self.written:
            return self.written
        inputs, outputs = iter(self.inputs), iter(self.outputs)
        arguments = [next(inputs if is_input else outputs) for is_input in self.mode.inputs]
        return Literal(self.mode.name, tuple(arguments))


class Skeleton(NamedTuple):
    """A skeleton. Its `body` is in an order that can be run; `types` has each variable's type."""

    head: Subgoal
    body: tuple[Subgoal, ...]
    types: tuple[str, ...]

    @property
    def size(self) -> int:
        return 1 + len(self.body)

    @property
    def calls(self) -> list[Subgoal]:
        """Its recursive calls."""
        return [goal for goal in self.body if goal.mode == self.head.mode]

    def loose_variables(self, guard: Sequence[Subgoal] = ()) -> set[int]:
        """Return the variables that keep the rule with a guard from being safe and linked."""
        goals = (goal for goal in (*self.body, *guard) if goal.mode is not COMPARISON)
        groups = [{*goal.inputs, *goal.outputs} for goal in goals]
        linked = {*self.head.inputs, *self.head.outputs}
        used = set[int]().union(*groups)
        unused = linked - used
        while reached := [group for group in groups if group & linked and not group <= linked]:
            linked.update(*reached)
        return unused | (used - linked)

    def clause(self, guard: Sequence[Subgoal] = ()) -> Clause:
        """Return the rule that is the skeleton with a guard."""
        return Clause(self.head.literal, tuple(goal.literal for goal in (*self.body, *guard)))


# Given a skeleton, more literals, and a number of further ones or None for any number, it returns
# whether the constraints allow some such rule.
Permits = Callable[[Skeleton, tuple[Subgoal, ...], int | None], bool]


def modes_of(task: Task) -> tuple[Mode, list[Mode]]:
    """Return the target's mode and the background's.

    Without directions, the target's arguments are inputs, and a background relation's are outputs.
    """
    inputs = task.bias.inputs
    head = Mode(task.head[0], task.types[task.head], inputs.get(task.head, (True,) * task.head[1]))
    return head, [
        Mode(key[0], task.types[key], inputs.get(key, (False,) * key[1]))
        for key in task.bias.relations
    ]


def runnable(head: Subgoal, body: Sequence[Subgoal]) -> list[Subgoal]:
    """Return as much of a body as can be run, in an order that puts off the recursive calls."""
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
    """Yield each literal of a mode, with the types of all the variables once it is added.

    `types` has those of the present variables, and there may be `most` in all. No variable comes
    twice. An input may be a new variable only with `new_inputs`.
    """
    partial: list[tuple[tuple[int, ...], tuple[str, ...]]] = [((), types)]  # the first arguments
    for kind, is_input in zip(mode.types, mode.inputs, strict=True):
        old = [variable for variable, own in enumerate(types) if own == kind]
        longer = [((*done, v), wider) for done, wider in partial for v in old if v not in done]
        if new_inputs or not is_input:
            with_room = [(done, wider) for done, wider in partial if len(wider) < most]
            longer += [((*done, len(wider)), (*wider, kind)) for done, wider in with_room]
        partial = longer
    return ((Subgoal.of(mode, variables), wider) for variables, wider in partial)


class Skeletons:
    """Lists the skeletons of a task. `modes` are those of its background relations."""

    def __init__(self, task: Task, effort: Effort, permits: Permits | None) -> None:
        self._bias = task.bias
        self._effort = effort
        self._permits = permits
        mode, self.modes = modes_of(task)
        self._head = Subgoal.of(mode, range(len(mode.types)))
        self._most_outputs = max((mode.inputs.count(False) for mode in self.modes), default=0)
        self._producers = cache(self._find_producers)

    def of_size(self, size: int, is_recursive: bool) -> list[Skeleton]:
        """Return the skeletons of a size, with the head, that have recursive calls or none."""
        if size - 1 > self._bias.conditions:
            return []
        most_calls = min(_MOST_CALLS, size - 2) if is_recursive else 0  # a call needs a new input
        starts = self._with_calls((), self._head.mode.types, most_calls)
        found: dict[frozenset[Subgoal], Skeleton] = {}
        for calls, types in sorted(starts, key=lambda start: len(start[0])):
            if bool(calls) == is_recursive:
                sources = dict.fromkeys(self._head.inputs, frozenset[int]())
                for skeleton in self._completed(calls, types, sources, size - 1 - len(calls)):
                    found.setdefault(frozenset(skeleton.body), skeleton)
        return list(found.values())

    def _with_calls(
        self, calls: tuple[Subgoal, ...], types: tuple[str, ...], most: int
    ) -> Iterator[tuple[tuple[Subgoal, ...], tuple[str, ...]]]:
        """Yield these calls, and each way to add more up to `most`, with the variables' types."""
        yield calls, types
        if len(calls) < most:
            for call, wider in placings(
                self._head.mode, types, self._bias.variables, new_inputs=True
            ):
                # A call with the head's own inputs would never end in plain Prolog.
                if all(call.inputs != other.inputs for other in (self._head, *calls)):
                    yield from self._with_calls((*calls, call), wider, most)

    def _find_producers(
        self, variable: int, types: tuple[str, ...]
    ) -> list[tuple[Subgoal, tuple[str, ...]]]:
        """Return the background literals that have a variable as an output, as `placings` does."""
        placed = (
            placings(mode, types, self._bias.variables, new_inputs=True) for mode in self.modes
        )
        return [pair for pair in chain.from_iterable(placed) if variable in pair[0].outputs]

    def _completed(
        self,
        body: tuple[Subgoal, ...],
        types: tuple[str, ...],
        sources: dict[int, frozenset[int]],
        more: int,
    ) -> Iterator[Skeleton]:
        """Yield the skeletons that add exactly `more` literals to a body.

        Each step chooses the literal that gives one needed variable its value. `sources` has the
        variables for which that is done, each with all those that its value is computed from.
        """
        self._effort.spend(_STEPS_PER_BODY)
        needed = set(self._head.outputs).union(*(goal.inputs for goal in body)).difference(sources)
        if not needed:
            if not more and self._is_minimal(body):
                yield Skeleton(self._head, tuple(runnable(self._head, body)), types)
            return
        unproduced = needed.difference(*(goal.outputs for goal in body))
        has_too_few = len(unproduced) > more * self._most_outputs
        has_too_many = more > self._bias.variables - len(sources)  # each must produce a variable
        if has_too_few or has_too_many:
            return
        variable = min(needed)
        options = [(goal, types) for goal in body if variable in goal.outputs]
        if more:
            options += [pair for pair in self._producers(variable, types) if pair[0] not in body]
        for goal, wider in options:
            below = frozenset(goal.inputs).union(*(sources.get(v, ()) for v in goal.inputs))
            if variable in below:  # it would be computed from itself
                continue
            updated = {v: own | below if variable in own else own for v, own in sources.items()}
            updated[variable] = below
            if goal in body:
                yield from self._completed(body, wider, updated, more)
            elif self._may_join(body, goal):
                yield from self._completed((*body, goal), wider, updated, more - 1)

    def _may_join(self, body: tuple[Subgoal, ...], goal: Subgoal) -> bool:
        """Return False if the constraints forbid a literal beside some one literal of the body.

        Asking about a few literals at a time is weaker than asking about all, but the questions
        recur, so their answers are remembered. The first call goes with each, since constraints
        can tell recursive rules from others.
        """
        if not self._permits:
            return True
        call = tuple(other for other in body[:1] if other.mode == self._head.mode)
        parts = [call, *((*call, other) for other in body[len(call) :])]
        return all(self._permits(Skeleton(self._head, part, ()), (goal,), None) for part in parts)

    def _is_minimal(self, body: tuple[Subgoal, ...]) -> bool:
        """Return whether a body can run, and could not without any one background literal."""
        self._effort.spend(_STEPS_PER_SKELETON)
        # A literal can be redundant only if one of its outputs gets a value in another way too.
        outputs = [variable for goal in body for variable in goal.outputs]
        twice = {v for v in outputs if outputs.count(v) > 1}.union(self._head.inputs)
        doubtful = [g for g in body if g.mode != self._head.mode and twice.intersection(g.outputs)]
        shorter = ([goal for goal in body if goal != without] for without in doubtful)
        return self._can_run(body) and not any(map(self._can_run, shorter))

    def _can_run(self, body: Sequence[Subgoal]) -> bool:
        """Return whether every variable gets a value, and each call's inputs without any call."""
        head = self._head
        before_calls = runnable(head, [goal for goal in body if goal.mode != head.mode])
        early = set(head.inputs).union(*(goal.outputs for goal in before_calls))
        return (
            all(early.issuperset(goal.inputs) for goal in body if goal.mode == head.mode)
            and len(runnable(head, body)) == len(body)
            and early.union(*(goal.outputs for goal in body)).issuperset(head.outputs)
        )
