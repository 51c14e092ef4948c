"""Programs with one invented relation, of one or two arguments.

The rules of the invented relation read the background and, with recursion, the relation itself, but
never the target. So its tuples can be computed first, and it is then just one more background
relation for the target's rules. In

    IF Mother(x, y) THEN inv1(x, y)
    IF Father(x, y) THEN inv1(x, y)
    IF inv1(x, z) AND inv1(z, y) THEN Grandparent(x, y)

the definition has size 4, and the rest is an ordinary problem whose answer has size 3.

The search tries total sizes in rising order. For each, it goes through the definitions that leave
room for the target's rules, and solves the ordinary problem with that much room. Of definitions
with the same tuples only the smallest is tried, which removes nearly all of them.
"""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, count, product
from math import prod
from typing import NamedTuple

from pyconcept.core.row_sets import members
from pyconcept.core.text import fold
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.evaluate.least_model import least_model
from pyconcept.logic.exact.problem import (
    SMALLEST_RULE,
    Incumbent,
    ProgramProblem,
    ProgramSolver,
    with_target_as_facts,
)
from pyconcept.logic.forms import canonical
from pyconcept.logic.scheduler import PausingSearch
from pyconcept.logic.world import domains

MAX_TUPLES = 40_000  # that an invented relation could have; types with more leave no proof

_STEPS_PER_PROBLEM = 4_000
_STEPS_PER_FACT = 10  # of the invented relation, in such a problem
_STEPS_PER_MODEL = 12_000
_STEPS_PER_TUPLE = 100  # that such a model reads or derives
_STEPS_PER_LITERAL = 250  # to write out a rule


class Invention(NamedTuple):
    """A definition of the invented relation, and the tuples that it derives."""

    rules: tuple[Clause, ...]
    rows: frozenset[Row]


class InventionSearch:
    """The search for one problem. `solve` searches a problem without invention."""

    def __init__(self, problem: ProgramProblem, solve: ProgramSolver) -> None:
        self._problem, self._solve = problem, solve
        self._is_complete = True  # nothing has been skipped

    def search(self) -> PausingSearch:
        """Try each total size in rising order, and return whether the best program is proved."""
        problem, bias = self._problem, self._problem.task.bias
        families = []
        for family in self._families():
            families.append(family)
            yield
        # If the target's one rule had one condition, it would only rename the invention, unless it
        # drops an argument or the constraints forbid the direct rule. So it needs two conditions.
        is_unconstrained = problem.checker.allows_all and not (bias.required or bias.inputs)
        needs_two = problem.task.head[1] > 1 and is_unconstrained
        least_room = SMALLEST_RULE + 1 if needs_two else SMALLEST_RULE
        for total in count(least_room + SMALLEST_RULE):
            yield from self._of_total(total, least_room, families)
            problem.effort.spend(_STEPS_PER_PROBLEM)
            if not (self._may_be_cheaper(total + 1) and families):
                break
        return self._is_complete and not any(family.skipped for family in families)

    def _may_be_cheaper(self, total: int) -> bool:
        """Return whether so many literals and mistakes, in two rules, cost less than the best."""
        return self._problem.costs.of(total, rules=2) < self._problem.best.cost

    def _families(self) -> Iterator[_Definitions]:
        """Yield the definitions for each choice of types for the invented relation's arguments."""
        task = self._problem.task
        taken = set(map(fold, self._problem.names))
        name = next(name for number in count(1) if (name := f"inv{number}") not in taken)
        constants = domains(task.facts, task.types)
        kinds = sorted({kind for key in task.bias.relations for kind in task.types[key]})
        for arity in range(min(2, task.bias.variables), 0, -1):
            for types in combinations_with_replacement(kinds, arity):
                columns = [constants[kind] for kind in types]
                if prod(map(len, columns)) > MAX_TUPLES:
                    self._is_complete = False
                else:
                    yield _Definitions(self._problem, name, types, list(product(*columns)))

    def _of_total(
        self, total: int, least_room: int, families: Sequence[_Definitions]
    ) -> Iterator[None]:
        """Try the programs with so many literals and mistakes, the largest definitions first."""
        sizes = range(total - least_room, SMALLEST_RULE - 1, -1)
        for size, family in product(sizes, families):
            for definition in family.of_size(size):
                if not self._may_be_cheaper(total):
                    return
                if definition:
                    self._is_complete &= yield from self._try(family, definition, total - size)
                yield

    def _try(self, family: _Definitions, definition: Invention, room: int) -> PausingSearch:
        """Search for the target's rules with `room` literals and mistakes, given one definition."""
        problem = self._problem
        task = self._problem.task
        invented = family.task.head
        most_rules = task.bias.max_rules
        if most_rules is not None and (most_rules := most_rules - len(definition.rules)) < 1:
            return True
        costs = problem.costs
        conditions = min(task.bias.conditions, room - 1)
        own_cost = costs.of_rules(definition.rules)
        most_cost = costs.of(room, rules=room // 2)
        problem.effort.spend(_STEPS_PER_PROBLEM + _STEPS_PER_FACT * len(definition.rows))
        relations = (*task.bias.relations, invented)
        wider = replace(
            task,
            facts={**task.facts, invented: sorted(definition.rows)},
            types=family.task.types,
            bias=replace(
                task.bias, relations=relations, max_rules=most_rules, max_conditions=conditions
            ),
        )

        def offer(rules: Sequence[Clause], cost: int, _: object) -> None:
            # A program that does not use the invention is found by the search without one.
            if any(literal.signature == invented for rule in rules for literal in rule.body):
                problem.best.offer([*rules, *definition.rules], cost + own_cost)

        bounded = Incumbent(min(most_cost + 1, problem.best.cost - own_cost), offer)
        return (yield from self._solve(replace(problem, task=wider, best=bounded)))


class _Definitions:
    """The definitions of a relation with given types, by size.

    They come from the enumerator, on a `task` whose target is the invented relation and whose
    positives are all its possible tuples. What a rule covers there is what it derives.
    """

    def __init__(
        self, problem: ProgramProblem, name: str, types: tuple[str, ...], tuples: list[Row]
    ) -> None:
        key = (name, len(types))
        checker = problem.checker
        self._effort = problem.effort
        all_types = {**problem.task.types, key: types}
        self.task = replace(
            problem.task, target=key, positives=tuples, negatives=(), types=all_types
        )
        self._has_one_type = len(set(types)) == 1
        self._plain_rules = Rules(
            self.task, checker, self._effort, pruned=True, consistent=False, exact=True
        )
        calling = with_target_as_facts(self.task, tuples)
        self._calling_rules = Rules(calling, checker, self._effort, pruned=False, consistent=False)
        # Each of these is by size.
        self._one_rule: dict[int, list[Invention]] = {}
        self._without_recursion: dict[int, list[Invention]] = {}  # of one or more rules
        self._recursive_rules: dict[int, list[Clause]] = {}
        self._distinct: dict[int, list[Invention]] = {}  # what `of_size` gives
        # The identities of those in `_without_recursion`, and of those in `_distinct`.
        self._seen_without_recursion: set[Hashable] = set()
        self._seen: set[Hashable] = set()

    @property
    def skipped(self) -> bool:
        """Whether the enumerator may have missed some rule."""
        return self._plain_rules.skipped or self._calling_rules.skipped

    def of_size(self, size: int) -> Iterator[Invention | None]:
        """Yield the definitions of a size whose tuples are new, and None at each pause.

        Each size must first be asked for after all smaller ones.
        """
        if size in self._distinct:
            yield from self._distinct[size]
            return
        self._distinct[size] = found = []
        for definition in self._candidates(size):
            if definition and definition.rows and self._identity(definition) not in self._seen:
                self._seen.add(self._identity(definition))
                if self._has_one_type:  # a rule can get the converse by swapping the arguments
                    converse = frozenset(row[::-1] for row in definition.rows)
                    self._seen.add(self._identity(definition._replace(rows=converse)))
                found.append(definition)
                yield definition
            yield None

    def _identity(self, definition: Invention) -> Hashable:
        """Return what makes two definitions alike. Rules count if they are limited or priced."""
        self._effort.spend(20 + 3 * len(definition.rows))
        counts_rules = self.task.bias.max_rules or self.task.bias.costs.rule
        return definition.rows, len(definition.rules) if counts_rules else None

    def _candidates(self, size: int) -> Iterator[Invention | None]:
        """Yield every definition of a size. Those of one rule help least, so they come last."""
        self._without_recursion[size], self._one_rule[size] = [], []
        added_sizes = range(SMALLEST_RULE, size - SMALLEST_RULE + 1)
        for added in added_sizes:
            for old, new in product(self._without_recursion[size - added], self._one_rule[added]):
                yield self._if_new(Invention(old.rules + new.rules, old.rows | new.rows), size)
        if self.task.bias.recursion and added_sizes:
            yield from self._recursive_candidates(size, added_sizes)
        for clause, covered in (yield from self._clauses(self._plain_rules, size)):
            rows = frozenset(self.task.positives[row] for row in members(covered))
            if definition := self._if_new(Invention((clause,), rows), size):
                self._one_rule[size].append(definition)
            yield definition

    def _recursive_candidates(self, size: int, added_sizes: range) -> Iterator[Invention | None]:
        """Yield each definition without recursion, together with recursive rules up to the size."""
        longest = size - SMALLEST_RULE
        key = self.task.head
        clauses = yield from self._clauses(self._calling_rules, longest)
        calling = [rule for rule, _ in clauses if any(t.signature == key for t in rule.body)]
        self._recursive_rules[longest] = list(dict.fromkeys(map(canonical, calling)))
        every = [rule for rules in self._recursive_rules.values() for rule in rules]
        for added in added_sizes:
            for base in self._without_recursion[size - added]:
                for more in _sets_of_size(every, added):
                    yield self._evaluated(base.rules + more)

    def _if_new(self, definition: Invention, size: int) -> Invention | None:
        """Keep and return a definition without recursion, unless an earlier one is like it."""
        identity = self._identity(definition)
        if identity in self._seen_without_recursion:
            return None
        self._seen_without_recursion.add(identity)
        self._without_recursion[size].append(definition)
        return definition

    def _clauses(self, rules: Rules, size: int) -> Generator[None, None, list[tuple[Clause, int]]]:
        """Return the allowed rules of one size that derive something, each with its tuples."""
        clauses = []
        most = min(size, rules.max_size)

        def size_bound(tuples: int) -> int:
            return most if tuples else 0

        for found in rules.search(rules.top_level, size_bound):
            if found and found.size == size:
                self._effort.spend(_STEPS_PER_LITERAL * size)
                if rules.allows(found):
                    clauses.append((rules.clause(found), found.covered))
            yield
        return clauses

    def _evaluated(self, rules: tuple[Clause, ...]) -> Invention:
        rows = least_model(rules, self.task.facts, self._effort)[self.task.head]
        tuples = len(rows) + sum(map(len, self.task.facts.values()))
        self._effort.spend(_STEPS_PER_MODEL + _STEPS_PER_TUPLE * tuples)
        return Invention(rules, frozenset(rows))


def _sets_of_size(rules: Sequence[Clause], size: int) -> Iterator[tuple[Clause, ...]]:
    """Yield the sets of rules that have this size together. The rules come smallest first."""
    for place, rule in enumerate(rules):
        if rule.size == size:
            yield (rule,)
        elif 2 * rule.size <= size:
            for more in _sets_of_size(rules[place + 1 :], size - rule.size):
                yield (rule, *more)
