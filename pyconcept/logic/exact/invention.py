"""Programs with one invented relation of one or two arguments.

Its rules read the background and, with recursion, the relation itself, but not the target. So
its tuples can be computed first; it is then one more background relation for the target's rules.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, count, product
from math import prod
from typing import NamedTuple

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import members
from pyconcept.core.text import fold
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.evaluate.least_model import least_model
from pyconcept.logic.exact.incumbent import Incumbent, PausingSearch
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.logic.world import domains

MAX_TUPLES = 40_000  # that an invented relation could have
_PER_MODEL = 12_000
_PER_TASK = 4_000


class Invention(NamedTuple):
    rules: tuple[Clause, ...]
    rows: frozenset[Row]


class Inventor:
    """Tries each distinct definition with `solve`, in order of the whole program's cost."""

    def __init__(
        self,
        task: Task,
        best: Incumbent,
        checker: ClauseChecker,
        effort: Effort,
        solve: Callable[[Task, Incumbent], PausingSearch],
        taken: Sequence[str],
    ) -> None:
        self._task, self._best, self._effort, self._solve = task, best, effort, solve
        self._checker = checker
        folded = set(map(fold, taken))
        name = next(name for number in count(1) if (name := f"inv{number}") not in folded)
        constants = domains(task.facts, task.types)
        kinds = sorted({kind for key in task.bias.relations for kind in task.types[key]})
        shapes = [s for arity in (2, 1) for s in combinations_with_replacement(kinds, arity)]
        shapes = [shape for shape in shapes if len(shape) <= task.bias.variables]
        columns = {shape: [constants[kind] for kind in shape] for shape in shapes}
        narrow = [shape for shape in shapes if prod(map(len, columns[shape])) <= MAX_TUPLES]
        self._complete = len(narrow) == len(shapes)
        self._shapes: list[_Inventions] = []
        self._unopened = (
            _Inventions(task, name, shape, list(product(*columns[shape])), checker, effort)
            for shape in narrow
        )

    def search(self) -> PausingSearch:
        task, best = self._task, self._best
        for shape in self._unopened:
            self._shapes.append(shape)
            yield
        # One rule of one condition would only rename the invention, unless it drops an argument.
        free = self._checker.is_open and not (task.bias.required or task.bias.inputs)
        least = 3 if task.head[1] > 1 and free else 2
        for total in count(least + 2):
            for size, shape in product(range(total - least, 1, -1), self._shapes):
                for definition in shape.of_size(size):
                    if total >= best.cost:
                        break
                    if definition:
                        self._complete &= yield from self._try(shape, definition, total - size)
                    yield
                if total >= best.cost:
                    break
            self._effort.spend(_PER_TASK)
            if total + 1 >= best.cost or not self._shapes:
                break
        skipped = any(shape.skipped for shape in self._shapes)
        return self._complete and not skipped

    def _try(self, shape: _Inventions, definition: Invention, most: int) -> PausingSearch:
        task, key = self._task, shape.task.head
        left = None if task.bias.max_rules is None else task.bias.max_rules - len(definition.rules)
        if left is not None and left < 1:
            return True
        self._effort.spend(_PER_TASK + 10 * len(definition.rows))
        wider = replace(
            task,
            facts={**task.facts, key: sorted(definition.rows)},
            types=shape.task.types,
            bias=replace(task.bias, relations=(*task.bias.relations, key), max_rules=left),
        )

        def improved(rules: Sequence[Clause], cost: int) -> None:
            if any(literal.signature == key for rule in rules for literal in rule.body):
                size = sum(rule.size for rule in definition.rules)
                self._best.offer([*rules, *definition.rules], cost + size)

        return (yield from self._solve(wider, Incumbent(most + 1, improved)))


class _Inventions:
    """The definitions of one shape, by size. Of those with the same tuples, only the first."""

    def __init__(
        self,
        task: Task,
        name: str,
        shape: tuple[str, ...],
        rows: list[Row],
        checker: ClauseChecker,
        effort: Effort,
    ) -> None:
        key = (name, len(shape))
        types = {**task.types, key: shape}
        self.task = replace(task, target=key, positives=rows, negatives=(), types=types)
        self._effort = effort
        bias = replace(task.bias, relations=(*task.bias.relations, key))
        calling = replace(self.task, facts={**task.facts, key: rows}, bias=bias)
        self._plain = Rules(self.task, checker, effort, pruned=True, consistent=False, exact=True)
        self._calling = Rules(calling, checker, effort, pruned=False, consistent=False)
        self._singles: dict[int, list[Invention]] = {}
        self._unions: dict[int, list[Invention]] = {}
        self._recursive: dict[int, list[Clause]] = {}
        self._distinct: dict[int, list[Invention]] = {}
        self._plain_seen: set[Hashable] = set()
        self._seen: set[Hashable] = set()

    @property
    def skipped(self) -> bool:
        return self._plain.skipped or self._calling.skipped

    def of_size(self, size: int) -> Iterator[Invention | None]:
        """Sizes are first asked for in rising order. None is a pause."""
        if size in self._distinct:
            yield from self._distinct[size]
            return
        self._distinct[size] = found = []
        for definition in self._candidates(size):
            if definition and definition.rows and self._identity(definition) not in self._seen:
                self._seen.add(self._identity(definition))
                if len(set(self.task.types[self.task.head])) == 1:  # the same, read backwards
                    flipped = frozenset(row[::-1] for row in definition.rows)
                    self._seen.add(self._identity(definition._replace(rows=flipped)))
                found.append(definition)
                yield definition
            yield None

    def _identity(self, definition: Invention) -> Hashable:
        self._effort.spend(20 + 3 * len(definition.rows))
        return definition.rows, self.task.bias.max_rules and len(definition.rules)

    def _candidates(self, size: int) -> Iterator[Invention | None]:
        """Those of several rules come first, since one rule can only shorten what is said."""
        self._unions[size], self._singles[size] = [], []
        for part in range(2, size - 1):
            for one, other in product(self._unions[size - part], self._singles[part]):
                union = Invention(one.rules + other.rules, one.rows | other.rows)
                yield self._kept(union, size)
        if self.task.bias.recursion and size >= 4:
            clauses = yield from self._clauses(self._calling, size - 2)
            key = self.task.head
            calling = [c for c, _ in clauses if any(t.signature == key for t in c.body)]
            self._recursive[size - 2] = list(dict.fromkeys(map(canonical, calling)))
            steps = [rule for rules in self._recursive.values() for rule in rules]
            for part in range(2, size - 1):
                for base in self._unions[size - part]:
                    for more in _summing(steps, part):
                        yield self._closure(base.rules + more)
        for clause, covered in (yield from self._clauses(self._plain, size)):
            rows = frozenset(self.task.positives[row] for row in members(covered))
            if single := self._kept(Invention((clause,), rows), size):
                self._singles[size].append(single)
            yield single

    def _kept(self, definition: Invention, size: int) -> Invention | None:
        identity = self._identity(definition)
        if identity in self._plain_seen:
            return None
        self._plain_seen.add(identity)
        self._unions[size].append(definition)
        return definition

    def _clauses(self, rules: Rules, size: int) -> Generator[None, None, list[tuple[Clause, int]]]:
        clauses = []
        most = min(size, rules.most)
        for found in rules.search(rules.top_level, lambda rows: most if rows else 0):
            if found and found.size == size:
                self._effort.spend(250 * size)
                if rules.allows(found):
                    clauses.append((rules.clause(found), found.covered))
            yield
        return clauses

    def _closure(self, rules: tuple[Clause, ...]) -> Invention:
        rows = least_model(rules, self.task.facts, self._effort)[self.task.head]
        self._effort.spend(_PER_MODEL + 100 * (len(rows) + sum(map(len, self.task.facts.values()))))
        return Invention(rules, frozenset(rows))


def _summing(rules: Sequence[Clause], size: int) -> Iterator[tuple[Clause, ...]]:
    """The sets of rules, given smallest first, that have this size together."""
    for place, rule in enumerate(rules):
        if rule.size == size:
            yield (rule,)
        elif 2 * rule.size <= size:
            for more in _summing(rules[place + 1 :], size - rule.size):
                yield (rule, *more)
