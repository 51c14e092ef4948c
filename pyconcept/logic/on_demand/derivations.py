"""All the ways in which some skeletons derive some examples: tabled resolution, a set at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from pyconcept.logic.on_demand.skeletons import Skeleton
from pyconcept.logic.prolog.session import Answers, Numbers, PrologSession

MAX_BINDINGS = 300_000  # in one evaluation; past it, the skeletons are skipped
_PER_ROUND = 30  # steps
_PER_BINDING = 12  # steps

GroundAtom = tuple[Numbers, Numbers]  # of the target: its inputs and its outputs
_Getter = Callable[[Numbers], Numbers]


class TooMany(Exception):
    """An evaluation has more than `MAX_BINDINGS` bindings."""


class Reach(NamedTuple):
    """How far evaluation goes from an example: in nested calls, and in the size of a term."""

    depth: int
    size: int


class _Join(NamedTuple):
    answers: Answers | None  # None for a recursive call
    inputs: _Getter
    outputs: _Getter
    equal: list[tuple[int, int]]


def _getter(places: Sequence[int]) -> _Getter:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class JoinPlan:
    """A skeleton, compiled. A binding is the head's inputs, then each literal's outputs."""

    def __init__(self, skeleton: Skeleton, session: PrologSession) -> None:
        head, self.skeleton, self.joins = skeleton.head, skeleton, list[_Join]()
        self.places = {variable: place for place, variable in enumerate(head.inputs)}
        width = len(head.inputs)
        for mode, inputs, outputs, _ in skeleton.body:
            answers = None if mode == head.mode else session.answers(mode.name, mode.inputs)
            new = range(width, width := width + len(outputs))
            pairs = [(self.places.setdefault(v, p), p) for v, p in zip(outputs, new, strict=True)]
            given = _getter([self.places[variable] for variable in inputs])
            self.joins.append(
                _Join(answers, given, _getter(new), [p for p in pairs if p[0] != p[1]])
            )
        self.calls = [join for join in self.joins if join.answers is None]
        self.hands_up = all(call.outputs == head.outputs for call in skeleton.calls)
        self.inputs = _getter(range(len(head.inputs)))
        self.outputs = _getter([self.places[variable] for variable in head.outputs])


class Resolution:
    """`proofs` has, for each call that was reached and each of its outputs, the rule instances."""

    def __init__(
        self,
        plans: Sequence[JoinPlan],
        goals: Sequence[GroundAtom],
        reach: Reach,
        session: PrologSession,
    ) -> None:
        self._plans, self._reach, self._process = plans, reach, session.process
        self.proofs: dict[Numbers, dict[Numbers, list[tuple[int, Numbers]]]] = {}
        self._depths: dict[Numbers, int] = {}
        self._waiting: dict[Numbers, list[tuple[int, int, Numbers]]] = {}
        # By plan and number of literals done, the bindings that are to go on.
        self._pending: dict[tuple[int, int], list[Numbers]] = defaultdict(list)
        # Where outputs are only handed up, those that no goal has are of no use.
        handed_up = all(plan.hands_up for plan in plans)
        self._wanted = {outputs for _, outputs in goals} if handed_up else None
        for call, _ in goals:
            self._open(call, 0)
        bindings = 0
        while self._pending:
            work = self._advance(*(key := next(iter(self._pending))), self._pending.pop(key))
            self._process.effort.spend(_PER_ROUND + _PER_BINDING * work)
            if (bindings := bindings + work) > MAX_BINDINGS:
                raise TooMany

    def _open(self, call: Numbers, depth: int) -> None:
        """A call is run again if a shorter way to it turns up, since it may then reach further."""
        if depth < self._depths.get(call, self._reach.depth + 1):
            self._depths[call] = depth
            self.proofs.setdefault(call, {})
            for number in range(len(self._plans)):
                self._pending[number, 0].append(call)

    def _advance(self, number: int, done: int, bindings: list[Numbers]) -> int:
        plan, work = self._plans[number], len(bindings)
        while bindings:
            for one, other in plan.joins[done - 1].equal if done else ():
                bindings = [binding for binding in bindings if binding[one] == binding[other]]
            if done == len(plan.joins):
                self._conclude(number, bindings)
                break
            join, done = plan.joins[done], done + 1
            if (answers := join.answers) is None:
                self._suspend(number, done, join, bindings)
                break
            answers.fetch(calls := list(map(join.inputs, bindings)))
            if (work := work + sum(map(len, map(answers.__getitem__, calls)))) > MAX_BINDINGS:
                raise TooMany
            bindings = [
                b + more for b, c in zip(bindings, calls, strict=True) for more in answers[c]
            ]
        return work

    def _suspend(self, number: int, done: int, join: _Join, bindings: list[Numbers]) -> None:
        size, most, caller = self._process.sizes.__getitem__, self._reach.size, self._plans[number]
        for binding in bindings:
            if max(map(size, call := join.inputs(binding)), default=0) <= most:
                self._open(call, self._depths[caller.inputs(binding)] + 1)
                self._waiting.setdefault(call, []).append((number, done, binding))
                if known := self.proofs.get(call):
                    self._pending[number, done] += [binding + outputs for outputs in known]

    def _conclude(self, number: int, bindings: list[Numbers]) -> None:
        size, most, plan = self._process.sizes.__getitem__, self._reach.size, self._plans[number]
        if self._wanted is not None:
            bindings = [binding for binding in bindings if plan.outputs(binding) in self._wanted]
        for binding in bindings:
            proofs, outputs = self.proofs[call := plan.inputs(binding)], plan.outputs(binding)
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

    `bindings` has each plan's instances. `examples` has the number of each example's atom.
    """

    def __init__(
        self, plans: Sequence[JoinPlan], resolution: Resolution, examples: Sequence[GroundAtom]
    ) -> None:
        self.bindings: list[list[Numbers]] = [[] for _ in plans]
        self._numbers: dict[GroundAtom, int] = {}
        found: dict[GroundAtom, list[tuple[int, Numbers, list[GroundAtom]]]] = {}
        stack = [(atom, False) for atom in examples]
        while stack:  # atoms are numbered in postorder, so that one pass is usually enough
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
        self.instances: list[tuple[int, int, int, list[int]]] = []
        for atom, head in self._numbers.items():
            for number, binding, body in found[atom]:
                called = list(map(self._numbers.__getitem__, body))
                self.instances.append((number, len(self.bindings[number]), head, called))
                self.bindings[number].append(binding)
        self._is_cyclic = any(max(body, default=0) > head for _, _, head, body in self.instances)
        self.examples = list(map(self._numbers.__getitem__, examples))

    def least_models(self, kept: Sequence[Sequence[int]]) -> list[int]:
        """Many programs at once, each with a bit of its own.

        `kept` has, for each plan and each of its instances, the programs that have that instance.
        The result has, for each example, the programs that derive it.
        """
        holds, before = [0] * len(self._numbers), None
        while holds != before:
            before = holds.copy() if self._is_cyclic else holds
            for number, place, head, body in self.instances:
                if programs := kept[number][place]:
                    for atom in body:
                        programs &= holds[atom]
                    holds[head] |= programs
        return [holds[atom] for atom in self.examples]
