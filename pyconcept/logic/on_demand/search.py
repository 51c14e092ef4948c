"""The cheapest program, by iterative deepening on its size.

For each set of skeletons, the derivations of a sample of the examples are found once, with no
guards. A choice of guards keeps some of those derivations, and many choices are tested at once.
What fits the sample is run by SWI-Prolog, and an example that it gets wrong joins the sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import chain, count, product
from operator import or_
from typing import NamedTuple

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.grounding import ConstraintFile, GroundClauses, plausible
from pyconcept.logic.exact.incumbent import Incumbent
from pyconcept.logic.on_demand.derivations import Derivations, JoinPlan, Resolution, TooMany
from pyconcept.logic.on_demand.guards import Guard, Guards
from pyconcept.logic.on_demand.sample import SmallExamples
from pyconcept.logic.on_demand.skeletons import Permits, Skeleton, Skeletons, Subgoal
from pyconcept.logic.prolog.session import PrologSession

_PER_SET = 10  # steps
_PER_INSTANCE = 1  # steps for each pass over the derivations
_PER_QUESTION = 100  # steps to put a rule to the constraints, if the answer is remembered
_REMEMBERED = 150_000_000  # steps' worth of derivations and guards that are kept in memory
_LANES = 2000  # programs that are tested at once

GuardedRules = list[tuple[int, Guard]]  # for each rule, the position of its skeleton, and its guard


class _Grounded(NamedTuple):
    plans: Sequence[JoinPlan]
    derivations: Derivations
    guards: list[Guards]
    pools: dict[tuple[int, int, bool, int], list[Guard]]


class DemandSearch:
    """`reached` is the size up to which every program has been tried."""

    def __init__(
        self,
        definition: ClauseDefinition,
        best: Incumbent,
        sample: SmallExamples,
        session: PrologSession,
    ) -> None:
        self._task, self._effort, self._best = definition.task, definition.effort, best
        self._sample, self._session = sample, session
        self._permits = _constraints(definition)
        self._skeletons = Skeletons(self._task, self._effort, self._permits)
        self._plans = cache(self._of_floor)
        self._of_size = cache(self._skeletons.of_size)
        self._grounded: dict[tuple[JoinPlan, ...], _Grounded] = {}
        self._hopeless: set[tuple[JoinPlan, ...]] = set()
        self._remembered_since = self.reached = 0
        self.skipped: int | None = None  # the least size at which some program was passed over

    def run(self) -> None:
        """Search until no program of the next size can be cheaper than the best."""
        bias = self._task.bias
        for size in count(2):
            most = bias.max_rules
            if size >= self._best.cost or (most and size > most * (bias.conditions + 1)):
                return
            for longest in range(2, min(size, bias.conditions + 1) + 1):  # long rules are dear
                for plans in self._sets(size, longest):
                    while self._try(plans, size, longest):
                        self._grounded.clear()
                    if size >= self._best.cost:
                        return
            self.reached = size

    def _of_floor(self, floor: int, recursive: bool) -> list[JoinPlan]:
        """The skeletons whose smallest rules have at least this size, and may have no more."""
        if recursive and not self._task.bias.recursion:
            return []
        found = [s for s in self._of_size(floor - 1, recursive) if s.loose()]
        found += [s for s in self._of_size(floor, recursive) if not s.loose()]
        allowed = (s for s in found if not self._permits or self._permits(s, (), None))
        return [JoinPlan(skeleton, self._session) for skeleton in allowed]

    def _sets(self, size: int, longest: int) -> Iterator[tuple[JoinPlan, ...]]:
        """The sets of skeletons that have a base case and fit in a size, the smallest first."""

        def sets(
            left: int, last: tuple[bool, int, int], rules: int
        ) -> Iterator[tuple[JoinPlan, ...]]:
            if not left:
                yield ()
            for kind in product((False, True), range(2, min(left, longest) + 1)) if rules else ():
                recursive, floor = kind
                if kind >= last[:2] and (last[1] or not recursive) and left - floor != 1:
                    start = last[2] + 1 if kind == last[:2] else 0
                    for place, plan in enumerate(self._plans(floor, recursive)[start:], start):
                        self._effort.spend(_PER_SET)
                        for rest in sets(left - floor, (*kind, place), rules - 1):
                            yield (plan, *rest)

        for total in range(2, size + 1):
            self._effort.spend(_PER_SET * size)
            yield from sets(total, (False, 0, 0), self._task.bias.max_rules or size)

    def _try(self, plans: tuple[JoinPlan, ...], size: int, longest: int) -> bool:
        """Try the programs of one size on just these skeletons. True if the sample has grown."""
        if plans in self._hopeless:
            return False
        if self._effort.spent > self._remembered_since + _REMEMBERED:
            self._grounded, self._remembered_since = {}, self._effort.spent
        try:
            grounded = self._grounded.get(plans) or self._ground(plans, size)
        except TooMany:
            self._hopeless.add(plans)
            self._skip(size)
            return False
        for choice in self._fitting(grounded, size, longest) if grounded else ():
            rules = [plans[number].skeleton.clause(guard.goals) for number, guard in choice]
            match self._sample.offer(rules, self._best):
                case "grown":
                    return True
                case "refused":
                    self._skip(size)
                case _ if size >= self._best.cost:
                    break
        if grounded and any(guards.skipped for guards in grounded.guards):
            self._skip(size)
        return False

    def _skip(self, size: int) -> None:
        self.skipped = self.skipped or size

    def _ground(self, plans: tuple[JoinPlan, ...], size: int) -> _Grounded | None:
        """None if even without guards the skeletons miss too much, or one has no use."""
        sample, session = self._sample, self._session
        spare = sample.mistakes_allowed(size)
        for atoms in (sample.positives[: spare + 1], sample.positives, sample.atoms):
            resolution = Resolution(plans, atoms, sample.reach(atoms), session)
            if sum(not resolution.derives(a) for a in atoms[: len(sample.positives)]) > spare:
                self._hopeless.add(plans)
                return None
        derivations = Derivations(plans, resolution, sample.atoms)
        self._effort.spend(20 * len(derivations.instances))
        setting = (self._skeletons.modes, self._task.bias, session, self._permits)
        pairs = zip(plans, derivations.bindings, strict=True)
        guards = [Guards(plan, bindings, *setting) for plan, bindings in pairs if bindings]
        self._grounded[plans] = _Grounded(plans, derivations, guards, {})
        return self._grounded[plans]

    def _fitting(self, grounded: _Grounded, size: int, longest: int) -> Iterator[GuardedRules]:
        """The programs of a size that make few enough mistakes on the sample."""
        sizes = [plan.skeleton.size for plan in grounded.plans]
        if len(grounded.guards) < len(sizes):
            return
        for shape in _shapes(sizes, size, longest, self._task.bias.max_rules or size):
            self._effort.spend(_PER_SET * size)
            if max(sizes[number] + length for number, length in shape) != longest:
                continue
            pools: list[GuardedRules] = []
            for number, length in sorted(shape, key=lambda rule: rule[1]):
                alone = sum(other == number for other, _ in shape) == 1
                pool = self._pool(grounded, number, length, alone, size)
                pools.append([(number, guard) for guard in pool])
                if not pool:
                    break
            *firsts, last = sorted(pools, key=len)
            number, guards = last[0][0] if last else 0, [guard for _, guard in last]
            for start in range(0, len(guards), _LANES) if all(firsts) else ():
                some = guards[start : start + _LANES]
                lanes = _transposed(some)
                for chosen in product(*firsts):
                    kept = [0] * len(sizes)
                    for other, guard in chosen:
                        kept[other] |= int.from_bytes(guard.kept)
                    missed, wrong = self._mistakes(grounded, kept, number, lanes, len(some))
                    mistakes = (missed + wrong).to_bytes(len(some))
                    while (least := min(mistakes)) <= self._sample.mistakes_allowed(size):
                        lane = mistakes.index(least)
                        yield sorted([*chosen, (number, some[lane])], key=lambda rule: rule[0])
                        mistakes = mistakes[:lane] + b"\xff" + mistakes[lane + 1 :]

    def _pool(
        self, grounded: _Grounded, number: int, length: int, alone: bool, size: int
    ) -> list[Guard]:
        """The guards that are not ruled out whatever the other rules are."""
        spare, bindings = self._sample.mistakes_allowed(size), grounded.derivations.bindings

        def within(pool: list[Guard], others: bytes, kind: int) -> list[Guard]:
            kept = [int.from_bytes(others * len(instances)) for instances in bindings]
            kept[number] = 0
            mistakes = self._mistakes(grounded, kept, number, _transposed(pool), len(pool))[kind]
            return [
                g for g, n in zip(pool, mistakes.to_bytes(len(pool)), strict=True) if n <= spare
            ]

        if (key := (number, length, alone, spare)) not in grounded.pools:
            pool = grounded.guards[number].of_length(length)
            if pool and not grounded.plans[number].calls:
                pool = within(pool, b"\0", 1)  # the negatives that it derives by itself
            if pool and alone:
                pool = within(pool, b"\1", 0)  # the positives that it misses with all help
            grounded.pools[key] = pool
        return grounded.pools[key]

    def _mistakes(
        self, grounded: _Grounded, kept: list[int], number: int, lanes: list[int], many: int
    ) -> tuple[int, int]:
        """The positives missed and the negatives derived, a byte for each of many programs.

        All have the instances that are `kept`, and each has its own of one skeleton's.
        """
        derivations, everyone = grounded.derivations, int.from_bytes(b"\1" * many)
        self._effort.spend(50 + len(derivations.instances) * (_PER_INSTANCE + many // 200))
        programs = [
            list(map((0, everyone).__getitem__, instances.to_bytes(len(bindings))))
            for instances, bindings in zip(kept, derivations.bindings, strict=True)
        ]
        programs[number] = list(map(or_, programs[number], lanes))
        derived, positives = derivations.least_models(programs), len(self._sample.positives)
        missed, wrong = [everyone ^ some for some in derived[:positives]], derived[positives:]
        if self._sample.noise:
            return sum(missed), sum(wrong)
        return reduce(or_, missed, 0), reduce(or_, wrong, 0)


def _transposed(guards: Sequence[Guard]) -> list[int]:
    """For each instance, the guards that keep it."""
    height, joined = len(guards[0].kept), b"".join(guard.kept for guard in guards)
    return [int.from_bytes(joined[place::height]) for place in range(height)]


def _shapes(
    sizes: Sequence[int], left: int, longest: int, rules: int, least: int = 0
) -> Iterator[list[tuple[int, int]]]:
    """Each way to reach a size with all the skeletons: each rule's, and its guard's length.

    A skeleton that is used again has a guard each time, of at least the last one's length.
    """
    if not sizes:
        yield from [] if left else [[]]
    elif len(sizes) <= rules and left <= rules * longest:
        *others, size = sizes
        for length in range(least, min(longest, left - sum(others)) - size + 1):
            after = left - size - length, longest, rules - 1
            rests = _shapes(others, *after), _shapes(sizes, *after, length) if length else ()
            yield from ([*rest, (len(others), length)] for rest in chain(*rests))


def _constraints(definition: ClauseDefinition) -> Permits | None:
    """`clause.lp`'s verdict, where the bias has more than the search keeps to by itself."""
    task, effort, bias = definition.task, definition.effort, definition.task.bias
    if not (definition.checker.files or bias.max_of_type or bias.required or bias.limits_calls):
        return None
    head = Literal(task.head[0], tuple(range(task.head[1])))

    @cache
    def grounded(recursive: bool) -> list[GroundClauses]:
        relations = (*bias.relations, task.head) if recursive else bias.relations
        own = replace(task, bias=replace(bias, relations=relations))
        forms = [Literal(name, tuple(range(arity))) for name, arity in relations]
        files = definition.checker.files or [ConstraintFile()]
        literals = list(plausible(own, head, forms, effort))
        return [GroundClauses(own, head, literals, file, effort) for file in files]

    @cache
    def allows(recursive: bool, clause: Clause, more: int | None) -> bool:
        return all(ground.allows(clause.body, more) for ground in grounded(recursive))

    @cache
    def permits(skeleton: Skeleton, guard: tuple[Subgoal, ...], more: int | None) -> bool:
        effort.spend(_PER_QUESTION)
        clause = skeleton.clause(guard)
        return allows(bool(skeleton.calls), Clause.of(clause.head, clause.body), more)

    return permits
