"""All the ways in which some skeletons derive some examples, by tabled resolution.

A rule is split into a *skeleton*, which has its recursive calls and the literals that compute their
inputs and the head's outputs, and a *guard*, which has the rest and can only make it fail. A *plan*
is a skeleton that has been compiled into joins.

`Resolution` starts from the examples' inputs, and runs every skeleton on them. A recursive call
opens a further goal, and its caller waits for that goal's answers. Each goal is solved only once,
so loops end. Bindings advance a whole set at a time, so that SWI-Prolog gets its calls in batches.

`Derivations` then keeps the steps that lead to an example, as a ground program. For the example
`length([a], 1)` it may have two instances: one derives `length([], 0)` by the base case, and one
derives the example from that. Guards can only delete instances, so this is all that they need.

Terms are known by their numbers in the session, and a binding is a tuple of such numbers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from pyconcept.logic.on_demand.skeletons import Skeleton
from pyconcept.logic.prolog.session import Answers, Numbers, PrologSession

MAX_BINDINGS = 300_000  # in one evaluation; past it, the skeletons are skipped

_STEPS_PER_ROUND = 30
_STEPS_PER_BINDING = 12

GroundAtom = tuple[Numbers, Numbers]  # An atom of the target is its inputs and its outputs.
_Getter = Callable[[Numbers], Numbers]


class TooManyBindings(Exception):
    """An evaluation has more than `MAX_BINDINGS` bindings."""


class Reach(NamedTuple):
    """How far evaluation goes from an example: in nested calls, and in the size of a term."""

    depth: int
    size: int


class _Join(NamedTuple):
    """One literal of a skeleton, as an operation on bindings."""

    answers: Answers | None  # This is None for a recursive call, which Prolog does not answer.
    inputs: _Getter
    outputs: _Getter
    equal: list[tuple[int, int]]  # places that must agree, because an output already had a value


class _Waiting(NamedTuple):
    """A binding that waits for the answers of a recursive call."""

    plan: int
    done: int  # So many literals have been evaluated, counting that call.
    binding: Numbers


class RuleInstance(NamedTuple):
    """One step of a derivation. Atoms are known by their numbers."""

    plan: int
    position: int  # This is the index of its binding among the plan's bindings.
    head: int
    calls: list[int]


def _getter(places: Sequence[int]) -> _Getter:
    """Return a function that takes some places of a binding, always as a tuple."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class JoinPlan:
    """A skeleton, compiled. A binding has the head's inputs, and then each literal's outputs.

    Attributes
    ----------
    places
        The first place of each variable in a binding.
    joins, calls
        The operation for each literal, and those among them that are recursive calls.
    inputs, outputs
        Functions that take the head's inputs, and its outputs, from a binding.
    passes_outputs_up
        Each recursive call has the head's own outputs.
    """

    def __init__(self, skeleton: Skeleton, session: PrologSession) -> None:
        head = skeleton.head
        self.skeleton = skeleton
        self.joins = list[_Join]()
        self.places = {variable: place for place, variable in enumerate(head.inputs)}
        width = len(head.inputs)
        for mode, inputs, outputs, _ in skeleton.body:
            answers = None if mode == head.mode else session.answers(mode.name, mode.inputs)
            new = range(width, width + len(outputs))
            width += len(outputs)
            pairs = [(self.places.setdefault(v, p), p) for v, p in zip(outputs, new, strict=True)]
            equal = [(first, place) for first, place in pairs if first != place]
            given = _getter([self.places[variable] for variable in inputs])
            self.joins.append(_Join(answers, given, _getter(new), equal))
        self.calls = [join for join in self.joins if join.answers is None]
        self.passes_outputs_up = all(call.outputs == head.outputs for call in skeleton.calls)
        self.inputs = _getter(range(len(head.inputs)))
        self.outputs = _getter([self.places[variable] for variable in head.outputs])


class Resolution:
    """Solves some goals with some plans, as it is made. Raises `TooManyBindings`.

    `proofs[inputs][outputs]` has each way to derive that atom: a plan's number and a binding.
    """

    def __init__(
        self,
        plans: Sequence[JoinPlan],
        goals: Sequence[GroundAtom],
        reach: Reach,
        session: PrologSession,
    ) -> None:
        self._plans = plans
        self._reach = reach
        self._process = session.process
        self.proofs: dict[Numbers, dict[Numbers, list[tuple[int, Numbers]]]] = {}
        self._depths: dict[Numbers, int] = {}
        self._waiting: dict[Numbers, list[_Waiting]] = {}  # The key is the awaited call.
        # The bindings that are ready to go on, by their plan and the number of literals done.
        self._pending: dict[tuple[int, int], list[Numbers]] = defaultdict(list)
        # If outputs are only passed up, then those that no example has are of no use.
        are_passed_up = all(plan.passes_outputs_up for plan in plans)
        self._wanted = {outputs for _, outputs in goals} if are_passed_up else None
        for call, _ in goals:
            self._open(call, 0)
        bindings = 0
        while self._pending:
            number, done = next(iter(self._pending))
            work = self._advance(number, done, self._pending.pop((number, done)))
            self._process.effort.spend(_STEPS_PER_ROUND + _STEPS_PER_BINDING * work)
            if (bindings := bindings + work) > MAX_BINDINGS:
                raise TooManyBindings

    def _open(self, call: Numbers, depth: int) -> None:
        """Start every plan on a call. If it is reached again by a shorter way, it can go deeper."""
        if depth < self._depths.get(call, self._reach.depth + 1):
            self._depths[call] = depth
            self.proofs.setdefault(call, {})
            for number in range(len(self._plans)):
                self._pending[number, 0].append(call)

    def _advance(self, number: int, done: int, bindings: list[Numbers]) -> int:
        """Evaluate a plan's literals on some bindings, up to its next recursive call or its end.

        `number` says which plan it is, and the bindings already satisfy its first `done` literals.
        Return the number of bindings that were made, as a measure of the work.
        """
        plan = self._plans[number]
        work = len(bindings)
        while bindings:
            must_agree = plan.joins[done - 1].equal if done else ()
            for one, other in must_agree:
                bindings = [binding for binding in bindings if binding[one] == binding[other]]
            if done == len(plan.joins):
                self._conclude(number, bindings)
                break
            join = plan.joins[done]
            done = done + 1
            if (answers := join.answers) is None:
                self._suspend(number, done, join, bindings)
                break
            calls = list(map(join.inputs, bindings))
            answers.fetch(calls)
            work += sum(map(len, map(answers.__getitem__, calls)))
            if work > MAX_BINDINGS:
                raise TooManyBindings
            bindings = [
                b + more for b, c in zip(bindings, calls, strict=True) for more in answers[c]
            ]
        return work

    def _suspend(self, number: int, done: int, join: _Join, bindings: list[Numbers]) -> None:
        """Have bindings wait for their recursive calls, and take the answers that are known."""
        size = self._process.sizes.__getitem__
        most = self._reach.size
        caller = self._plans[number]
        for binding in bindings:
            if max(map(size, call := join.inputs(binding)), default=0) <= most:
                self._open(call, self._depths[caller.inputs(binding)] + 1)
                self._waiting.setdefault(call, []).append(_Waiting(number, done, binding))
                if known := self.proofs.get(call):
                    self._pending[number, done] += [binding + outputs for outputs in known]

    def _conclude(self, number: int, bindings: list[Numbers]) -> None:
        """Record finished bindings as proofs, and pass each new answer to those that wait."""
        size = self._process.sizes.__getitem__
        most = self._reach.size
        plan = self._plans[number]
        if self._wanted is not None:
            bindings = [binding for binding in bindings if plan.outputs(binding) in self._wanted]
        for binding in bindings:
            proofs = self.proofs[call := plan.inputs(binding)]
            outputs = plan.outputs(binding)
            if outputs in proofs:
                proofs[outputs].append((number, binding))
            elif not outputs or max(map(size, outputs)) <= most:
                proofs[outputs] = [(number, binding)]
                for caller, done, waiting in self._waiting.get(call, ()):
                    self._pending[caller, done].append(waiting + outputs)

    def derives(self, atom: GroundAtom) -> bool:
        return atom[1] in self.proofs[atom[0]]


class Derivations:
    """The rule instances that take part in deriving some examples, as a ground program.

    `bindings` has the bindings of each plan's instances.
    """

    def __init__(
        self, plans: Sequence[JoinPlan], resolution: Resolution, examples: Sequence[GroundAtom]
    ) -> None:
        self.bindings: list[list[Numbers]] = [[] for _ in plans]
        self._numbers: dict[GroundAtom, int] = {}
        # For each atom, its proofs: the plan, the binding, and the atoms that it calls.
        found: dict[GroundAtom, list[tuple[int, Numbers, list[GroundAtom]]]] = {}
        stack = [(atom, False) for atom in examples]
        while stack:  # atoms are numbered in postorder, so that one pass of evaluation is enough
            atom, is_done = stack.pop()
            if is_done:
                self._numbers[atom] = len(self._numbers)
            elif atom not in found:
                stack.append((atom, True))
                found[atom] = []
                for number, binding in dict.fromkeys(resolution.proofs[atom[0]].get(atom[1], ())):
                    body = [(c.inputs(binding), c.outputs(binding)) for c in plans[number].calls]
                    if atom not in body:
                        found[atom].append((number, binding, body))
                        stack += [(called, False) for called in body]
        self.instances: list[RuleInstance] = []
        for atom, head in self._numbers.items():
            for number, binding, body in found[atom]:
                called = list(map(self._numbers.__getitem__, body))
                position = len(self.bindings[number])
                self.instances.append(RuleInstance(number, position, head, called))
                self.bindings[number].append(binding)
        self._is_cyclic = any(max(body, default=0) > head for _, _, head, body in self.instances)
        self._examples = list(map(self._numbers.__getitem__, examples))

    def least_models(self, kept: Sequence[Sequence[int]]) -> list[int]:
        """Evaluate many programs at once. A set of programs is an integer with a bit for each.

        `kept` has, for each plan and each of its instances, the programs that have that instance.
        The result has, for each example, the programs that derive it.
        """
        holds = [0] * len(self._numbers)
        before = None
        while holds != before:
            before = holds.copy() if self._is_cyclic else holds  # only cycles need a second pass
            for number, place, head, body in self.instances:
                if programs := kept[number][place]:
                    for atom in body:
                        programs &= holds[atom]
                    holds[head] |= programs
        return [holds[atom] for atom in self._examples]
