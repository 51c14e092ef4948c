"""The cheapest program over a background that is called on demand, by iterative deepening on size.

A rule is split into a *skeleton*, which has its recursive calls and the literals that compute their
inputs and the head's outputs, and a *guard*, which has the rest and can only make it fail. In

    IF tail(x, z) AND last(z, y) AND nonempty(z) THEN last(x, y)

the guard is `nonempty(z)`. A *plan* is a compiled skeleton, and an *instance* is one use of it in a
derivation. A *pool* is the guards that one rule may have.

For each size, `run` goes through the sets of skeletons that fit in it. It runs each set once, with
no guards, on a sample of small examples, and keeps all the derivations. A guard can only take
derivations away, so a choice of guards is then judged with no further call to Prolog.

Many choices are judged at once, as in SIMD. One integer has a byte, or *lane*, for each program,
and an AND or an OR of two such integers is one step of evaluation in all those programs.

SWI-Prolog runs each program that fits the sample on all the examples. If it gets one wrong, that
example joins the sample, and the set of skeletons is tried again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import chain, count, product
from operator import or_
from typing import NamedTuple

from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.grounding import ConstraintFile, GroundClauses, well_typed_literals
from pyconcept.logic.exact.problem import SMALLEST_RULE, ProgramProblem
from pyconcept.logic.on_demand.derivations import Derivations, JoinPlan, Resolution, TooManyBindings
from pyconcept.logic.on_demand.guards import Guard, Guards
from pyconcept.logic.on_demand.sample import SmallExamples, TrialResult
from pyconcept.logic.on_demand.skeletons import Permits, Skeleton, Skeletons, Subgoal
from pyconcept.logic.prolog.session import PrologSession

# Raising either of these saves time and takes more memory.
_REMEMBERED_STEPS = 150_000_000  # the derivations and guards of so many steps are kept
_LANES = 2000  # programs that are judged at once

_STEPS_PER_SET = 10
_STEPS_PER_INSTANCE = 20  # to record one
_STEPS_PER_EVALUATION = 50
_LANES_PER_STEP = 200  # for each instance in an evaluation
_STEPS_PER_QUESTION = 100  # to put a rule to the constraints, if the answer is remembered

Plans = tuple[JoinPlan, ...]  # a set of skeletons, which are known by their positions in it
GuardedRules = list[tuple[int, Guard]]  # for each rule, the position of its skeleton, and its guard


class _SkeletonPlace(NamedTuple):
    """Where a skeleton stands among all. A set has its skeletons in this order."""

    is_recursive: bool
    least_size: int  # This is the size of the smallest rule that has the skeleton.
    position: int  # This orders the skeletons that agree on the other two fields.


class _PoolKey(NamedTuple):
    """What decides a pool: the guards of `length` literals for one skeleton of a set."""

    skeleton: int
    length: int
    is_alone: bool  # If true, no other rule of the program has this skeleton.
    allowed_mistakes: int


class _Grounded(NamedTuple):
    """A set of skeletons that has been run on the sample."""

    plans: Plans
    derivations: Derivations
    guards: list[Guards]  # Only the skeletons that have an instance get an item.
    pools: dict[_PoolKey, list[Guard]]


class _LaneMistakes(NamedTuple):
    """The positives that many programs miss, and the negatives that they derive.

    Both fields have a byte for each program. Under noise that is a count, and otherwise 0 or 1.
    """

    missed: int
    wrong: int


class DemandSearch:
    """The search for one problem.

    Attributes
    ----------
    reached
        The size up to which every program has been tried.
    skipped
        The least size at which some program could not be tried, if there is one.
    """

    def __init__(
        self, problem: ProgramProblem, sample: SmallExamples, session: PrologSession
    ) -> None:
        self._bias = problem.task.bias
        self._effort = problem.effort
        self._best = problem.best
        self._sample, self._session = sample, session
        self._permits = _constraints(problem)
        self._skeletons = Skeletons(problem.task, self._effort, self._permits)
        self._skeletons_of_size = cache(self._skeletons.of_size)
        self._plans = cache(self._make_plans)
        self._grounded: dict[Plans, _Grounded] = {}
        self._useless: set[Plans] = set()
        self._remembered_since = self.reached = 0
        self.skipped: int | None = None

    def run(self) -> Iterator[None]:
        """Search until no program of the next size can be cheaper than the best. Yield to pause."""
        largest_rule = self._bias.conditions + 1
        for size in count(SMALLEST_RULE):
            if size > self._most_rules(size) * largest_rule:
                return
            # Programs whose longest rule is short come first, since long rules are expensive.
            for longest in range(SMALLEST_RULE, min(size, largest_rule) + 1):
                for plans in self._sets(size, longest):
                    while self._try(plans, size, longest):
                        self._grounded.clear()  # they were run on the smaller sample
                    if not self._most_rules(size):
                        return
                    yield
                yield
            self.reached = size

    def _most_rules(self, size: int) -> int:
        """Return the most rules that a program of this size can have, and beat the best."""
        costs = self._bias.costs
        most = self._bias.max_rules or size
        room = self._best.cost - 1 - costs.of(size, rules=0)
        if room < 0:
            return 0
        return min(most, room // costs.rule) if costs.rule else most

    # Sets of skeletons

    def _make_plans(self, least_size: int, is_recursive: bool) -> list[JoinPlan]:
        """Return the skeletons whose smallest rule may have this size.

        One with loose variables needs a guard of at least one literal to be a rule.
        """
        if is_recursive and not self._bias.recursion:
            return []
        of_size = self._skeletons_of_size
        found = [s for s in of_size(least_size - 1, is_recursive) if s.loose_variables()]
        found += [s for s in of_size(least_size, is_recursive) if not s.loose_variables()]
        allowed = (s for s in found if not self._permits or self._permits(s, (), None))
        return [JoinPlan(skeleton, self._session) for skeleton in allowed]

    def _sets(self, size: int, longest: int) -> Iterator[Plans]:
        """Yield the sets of skeletons that have a base case and fit in a size, smallest first."""
        for total in range(SMALLEST_RULE, size + 1):
            self._effort.spend(_STEPS_PER_SET * size)
            yield from self._sets_after(None, total, longest, self._most_rules(size))

    def _sets_after(
        self, last: _SkeletonPlace | None, total: int, longest: int, most_rules: int
    ) -> Iterator[Plans]:
        """Yield the sets of skeletons after `last` whose least sizes add up to `total`."""
        if not total:
            yield ()
        if not most_rules:
            return
        for group in product((False, True), range(SMALLEST_RULE, min(total, longest) + 1)):
            is_recursive, least_size = group
            may_come = group >= last[:2] if last else not is_recursive  # a base case comes first
            if not may_come or 0 < total - least_size < SMALLEST_RULE:
                continue
            start = last.position + 1 if last and group == last[:2] else 0
            for position, plan in enumerate(self._plans(least_size, is_recursive)[start:], start):
                self._effort.spend(_STEPS_PER_SET)
                place = _SkeletonPlace(is_recursive, least_size, position)
                for rest in self._sets_after(place, total - least_size, longest, most_rules - 1):
                    yield (plan, *rest)

    def _try(self, plans: Plans, size: int, longest: int) -> bool:
        """Try the programs of one size on just these skeletons. Return whether the sample grew."""
        if plans in self._useless:
            return False
        if self._effort.spent > self._remembered_since + _REMEMBERED_STEPS:
            self._grounded, self._remembered_since = {}, self._effort.spent
        try:
            grounded = self._grounded.get(plans) or self._ground(plans, size)
        except TooManyBindings:
            grounded = None
            self._skip(size)
        if grounded is None:
            self._useless.add(plans)
            return False
        for choice in self._fitting(grounded, size, longest):
            rules = [plans[number].skeleton.clause(guard.goals) for number, guard in choice]
            result = self._sample.try_program(rules, self._best)
            if result is TrialResult.SAMPLE_GREW:
                return True
            if result is TrialResult.REFUSED:
                self._skip(size)
            elif not self._most_rules(size):
                break
        if any(guards.skipped for guards in grounded.guards):
            self._skip(size)
        return False

    def _skip(self, size: int) -> None:
        """Note that a program of this size could not be tried. Only the first size is kept."""
        if not self.skipped:
            self.skipped = size

    def _ground(self, plans: Plans, size: int) -> _Grounded | None:
        """Run skeletons on the sample. Return None if they miss too much even without guards."""
        sample, session = self._sample, self._session
        allowed = sample.mistakes_allowed(size)
        # Most sets already fail on the smallest positives, so those are run first.
        for atoms in (sample.positives[: allowed + 1], sample.positives, sample.atoms):
            resolution = Resolution(plans, atoms, sample.reach(atoms), session)
            if sum(not resolution.derives(a) for a in atoms[: len(sample.positives)]) > allowed:
                return None
        derivations = Derivations(plans, resolution, sample.atoms)
        self._effort.spend(_STEPS_PER_INSTANCE * len(derivations.instances))
        guards = [
            Guards(plan, bindings, self._skeletons.modes, self._bias, session, self._permits)
            for plan, bindings in zip(plans, derivations.bindings, strict=True)
            if bindings
        ]
        self._grounded[plans] = _Grounded(plans, derivations, guards, {})
        return self._grounded[plans]

    # Choices of guards

    def _fitting(self, grounded: _Grounded, size: int, longest: int) -> Iterator[GuardedRules]:
        """Yield the programs of a size that make few enough mistakes on the sample."""
        sizes = [plan.skeleton.size for plan in grounded.plans]
        if len(grounded.guards) < len(sizes):  # some skeleton takes part in no derivation
            return
        for layout in _layouts(sizes, size, longest, self._most_rules(size)):
            self._effort.spend(_STEPS_PER_SET * size)
            if max(sizes[number] + length for number, length in layout) != longest:
                continue
            pools: list[GuardedRules] = []  # the choices for each rule
            for number, length in sorted(layout, key=lambda rule: rule[1]):  # short ones are cheap
                is_alone = sum(other == number for other, _ in layout) == 1
                key = _PoolKey(number, length, is_alone, self._sample.mistakes_allowed(size))
                pools.append([(number, guard) for guard in self._pool(grounded, key)])
                if not pools[-1]:
                    break
            else:
                yield from self._fitting_choices(grounded, pools, size)

    def _fitting_choices(
        self, grounded: _Grounded, pools: list[GuardedRules], size: int
    ) -> Iterator[GuardedRules]:
        """Yield each choice of one rule from every pool that makes few enough mistakes.

        The choices from the smaller pools are tried one by one. For each, the guards of the largest
        pool are judged together, one in each lane.
        """
        *others, largest = sorted(pools, key=len)
        number = largest[0][0]
        for start in range(0, len(largest), _LANES):
            guards = [guard for _, guard in largest[start : start + _LANES]]
            lanes = _transposed(guards)
            for chosen in product(*others):
                kept = [0] * len(grounded.plans)
                for other, guard in chosen:
                    kept[other] |= int.from_bytes(guard.kept)
                missed, wrong = self._mistakes(grounded, kept, number, lanes, len(guards))
                mistakes = bytearray((missed + wrong).to_bytes(len(guards)))
                while (fewest := min(mistakes)) <= self._sample.mistakes_allowed(size):
                    lane = mistakes.index(fewest)
                    yield sorted([*chosen, (number, guards[lane])], key=lambda rule: rule[0])
                    mistakes[lane] = 255  # so that it is not chosen again

    def _pool(self, grounded: _Grounded, key: _PoolKey) -> list[Guard]:
        """Return the guards of one rule that are not ruled out whatever the other rules are."""
        number, bindings = key.skeleton, grounded.derivations.bindings

        def mistakes_beside(others: bytes, pool: list[Guard]) -> _LaneMistakes:
            """Judge each guard when the other skeletons keep all their instances, or none."""
            kept = [int.from_bytes(others * len(instances)) for instances in bindings]
            kept[number] = 0
            return self._mistakes(grounded, kept, number, _transposed(pool), len(pool))

        def few_enough(pool: list[Guard], mistakes: int) -> list[Guard]:
            pairs = zip(pool, mistakes.to_bytes(len(pool)), strict=True)
            return [guard for guard, made in pairs if made <= key.allowed_mistakes]

        if key not in grounded.pools:
            pool = grounded.guards[number].of_length(key.length)
            if pool and not grounded.plans[number].calls:  # it derives these negatives by itself
                pool = few_enough(pool, mistakes_beside(b"\0", pool).wrong)
            if pool and key.is_alone:  # it misses these positives with all the help there is
                pool = few_enough(pool, mistakes_beside(b"\1", pool).missed)
            grounded.pools[key] = pool
        return grounded.pools[key]

    def _mistakes(
        self, grounded: _Grounded, kept: list[int], number: int, lanes: list[int], width: int
    ) -> _LaneMistakes:
        """Judge `width` programs at once.

        For each skeleton, `kept` has the set of instances that all the programs keep. For each
        instance of skeleton `number`, `lanes` has the programs that keep it besides.
        """
        derivations = grounded.derivations
        every_lane = int.from_bytes(b"\1" * width)
        steps = len(derivations.instances) * (1 + width // _LANES_PER_STEP)
        self._effort.spend(_STEPS_PER_EVALUATION + steps)
        programs = [
            list(map((0, every_lane).__getitem__, instances.to_bytes(len(bindings))))
            for instances, bindings in zip(kept, derivations.bindings, strict=True)
        ]
        programs[number] = list(map(or_, programs[number], lanes))
        derived = derivations.least_models(programs)
        positives = len(self._sample.positives)
        missed = [every_lane ^ some for some in derived[:positives]]
        wrong = derived[positives:]
        if self._sample.noise:
            return _LaneMistakes(sum(missed), sum(wrong))
        return _LaneMistakes(reduce(or_, missed, 0), reduce(or_, wrong, 0))


def _transposed(guards: Sequence[Guard]) -> list[int]:
    """Return, for each instance, the lanes of the guards that keep it."""
    instances = len(guards[0].kept)
    joined = b"".join(guard.kept for guard in guards)
    return [int.from_bytes(joined[place::instances]) for place in range(instances)]


def _layouts(
    sizes: Sequence[int], total: int, longest: int, most_rules: int, shortest_guard: int = 0
) -> Iterator[list[tuple[int, int]]]:
    """Yield each way to reach a total size with rules on all the skeletons of these sizes.

    A way has, for each rule, the position of its skeleton and the length of its guard. A skeleton
    may serve several rules. Each of those then has a guard, and they come in rising length.
    """
    if not sizes:
        if not total:
            yield []
    elif len(sizes) <= most_rules and total <= most_rules * longest:
        *others, size = sizes
        for length in range(shortest_guard, min(longest, total - sum(others)) - size + 1):
            left = total - size - length
            moving_on = _layouts(others, left, longest, most_rules - 1)
            again = _layouts(sizes, left, longest, most_rules - 1, length) if length else ()
            yield from ([*rest, (len(others), length)] for rest in chain(moving_on, again))


def _constraints(problem: ProgramProblem) -> Permits | None:
    """Return a test by `clause.lp`, or None if the search keeps to the whole bias by itself."""
    task = problem.task
    effort = problem.effort
    bias = problem.task.bias
    if not (problem.checker.files or bias.max_of_type or bias.required or bias.limits_calls):
        return None
    head = Literal(task.head[0], tuple(range(task.head[1])))

    @cache
    def groundings(is_recursive: bool) -> list[GroundClauses]:
        relations = (*bias.relations, task.head) if is_recursive else bias.relations
        own = replace(task, bias=replace(bias, relations=relations))
        forms = [Literal(name, tuple(range(arity))) for name, arity in relations]
        files = problem.checker.files or [ConstraintFile()]
        literals = list(well_typed_literals(own, head, forms, effort))
        return [GroundClauses(own, head, literals, file, effort) for file in files]

    @cache
    def allows(is_recursive: bool, clause: Clause, more: int | None) -> bool:
        return all(ground.allows(clause.body, more) for ground in groundings(is_recursive))

    @cache
    def permits(skeleton: Skeleton, guard: tuple[Subgoal, ...], more: int | None) -> bool:
        effort.spend(_STEPS_PER_QUESTION)
        clause = skeleton.clause(guard)  # it is renumbered, so that more answers are remembered
        return allows(bool(skeleton.calls), Clause.of(clause.head, clause.body), more)

    return permits
