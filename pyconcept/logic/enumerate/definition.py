"""What the ASP programs say that a clause is, and which examples it covers.

Normally the enumerator finds the rules, and `ClauseDefinition` has clingo confirm those that are
printed. If a researcher has edited `clause.lp` or `clause_coverage.lp`, the enumerator can't be
trusted, and `ClauseDefinition.proposed` takes its place.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress, count, permutations
from math import inf, prod
from operator import itemgetter

from pyconcept.core.effort import Effort
from pyconcept.core.row_sets import bitset, members
from pyconcept.logic.checks import EXAMPLES, on_examples
from pyconcept.logic.clause import Clause, Literal, Row
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.grounding import ConstraintFile, GroundClauses, well_typed_literals
from pyconcept.logic.enumerate.number_line import NumberLine
from pyconcept.logic.enumerate.views import View, form_of, heads_of, views_of
from pyconcept.logic.evaluate.least_model import firings
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.logic.types import infer_types
from pyconcept.logic.unlisted import Unlisted
from pyconcept.solver.facts import facts
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import CLAUSE_ENUMERATION
from pyconcept.solver.strategy import Extend, Strategy

_BATCH = 200  # clauses that are evaluated between two looks at the budget

_STEPS_PER_LITERAL = 100
_STEPS_PER_CLAUSE = 1500
_STEPS_PER_DERIVED_TUPLE = 40

_SUBJECT = " "  # a relation that no data can have


class ClauseDefinition:
    """The programs of a strategy, applied to a task whose background is plain facts.

    Examples are numbered from 0, with the positives first, and a set of them is a bitset.
    """

    def __init__(
        self,
        task: Task,
        extend: Extend,
        strategy: Strategy,
        effort: Effort,
        checker: ClauseChecker | None = None,  # for the constraints, if they have been read already
    ) -> None:
        self.task = task
        self.strategy = strategy
        self.effort = effort
        self.checker = checker or ClauseChecker(task, extend, strategy)
        self._files = self.checker.files or [ConstraintFile()]

    @cached_property
    def examples(self) -> list[Row]:
        return [*self.task.positives, *self.task.negatives]

    @cached_property
    def _views(self) -> list[View]:
        return list(views_of(self.task, self.effort, pruned=False))

    @cached_property
    def _whole(self) -> list[list[GroundClauses]]:
        """For each head and each file of constraints, a grounding over every possible literal.

        Even literals that the shipped `clause.lp` would refuse are given, since an edit may not.
        """
        task = self.task
        effort = self.effort
        literals = []
        for view in self._views:
            for variables in permutations(range(task.bias.variables), len(view.types)):
                effort.spend(_STEPS_PER_LITERAL)
                literals.append(view.literal(variables))
        return [
            [
                GroundClauses(task, head, literals, file, effort, self.strategy)
                for file in self._files
            ]
            for head in heads_of(task, effort)
        ]

    def proposed(self, conditions: int) -> list[Clause]:
        """Return every allowed clause of that many conditions, in canonical form."""
        line = NumberLine(self.task, self._views, self.effort)
        found = set[Clause]()
        for first, *others in self._whole:
            for form in set(map(canonical, first.clauses(conditions))):
                if all(other.allows(form.body, 0) for other in others):
                    for clause in line.with_every_threshold(form, self.task, self.effort):
                        found.add(form if clause == form else canonical(clause))
        return sorted(found, key=str)

    def check(self, clauses: Iterable[Clause]) -> None:
        """Raise `Rejected` unless `clause.lp` and the constraints accept each clause.

        This is done for answers, so it works even after the budget has run out.
        """
        rules = [Clause.of(rule.head, rule.body) for rule in clauses]
        effort = Effort()
        for head in dict.fromkeys(rule.head for rule in rules):
            task = self._task_of(head, rules)
            bodies = [rule.body for rule in rules if rule.head == head]
            literals = [literal for body in bodies for literal in body]
            if self.checker.files:  # a constraint may want another numbering of the variables
                literals += well_typed_literals(
                    task, head, dict.fromkeys(map(form_of, literals)), effort
                )
            for file in self._files:
                ground = GroundClauses(task, head, literals, file, effort, self.strategy)
                if not all(ground.allows(body, 0) for body in bodies):
                    raise ground.question("completion").rejection("a rule")

    def _task_of(self, head: Literal, rules: Sequence[Clause]) -> Task:
        """Return the task for one head of a program, with the learned relations that it calls."""
        task, bias = self.task, self.task.bias
        invented = {rule.head.signature for rule in rules} - {task.head}
        called = [head.signature] if bias.recursion else []
        if bias.invention and head.signature == task.head:
            called += invented
        types = infer_types({}, rules, task.types) if invented else task.types
        bias = replace(bias, relations=(*bias.relations, *called))
        return replace(task, target=head.signature, types=types, bias=bias)

    def covered(self, clauses: Sequence[Clause], rows: Sequence[Row] | None = None) -> list[int]:
        """Return the set of `rows` that each clause covers by itself. By default, examples."""
        text = _derives_facts(self.derived(clauses, rows)) + "#show covers/2."
        question = Question(["clause_coverage"], text, strategy=self.strategy)
        found: list[list[int]] = [[] for _ in clauses]
        for name, *pair in question.confirm("the coverage of a rule", self.effort):
            if name == "covers":
                found[pair[0]].append(pair[1])
        return list(map(bitset, found))

    def question(self, clauses: Sequence[Clause], *programs: str) -> Question:
        """Return a question whose answer sets each pick a clause and say what it excludes."""
        text = facts("rule", enumerate(clause.size for clause in clauses))
        text += facts("example", range(len(self.examples))) + _derives_facts(self.derived(clauses))
        return Question(["clause_coverage", "candidate", *programs], text, strategy=self.strategy)

    def derived(self, clauses: Sequence[Clause], rows: Sequence[Row] | None = None) -> list[int]:
        """Return the set of `rows` that each clause derives, before `clause_coverage.lp` applies.

        The head's variables take their values from the rows, so a clause need not be safe.
        """
        rows = self.examples if rows is None else rows
        found = list[int]()
        given = {**self.task.facts, (EXAMPLES, self.task.head[1]): rows}
        bound = [Clause(c.head, (Literal(EXAMPLES, c.head.arguments), *c.body)) for c in clauses]
        observed = self.task.head if self.task.bias.observed else None
        for start in range(0, len(bound), _BATCH):
            fired = firings(bound[start : start + _BATCH], given, self.effort, observed=observed)
            found += _among(rows, fired)
            # With the enumerator, this only confirms work that a search has already paid for.
            if not self.strategy.allows(CLAUSE_ENUMERATION):
                steps = _STEPS_PER_DERIVED_TUPLE * sum(map(len, fired))
                self.effort.spend(_STEPS_PER_CLAUSE * len(fired) + steps)
        return found


def derived_together(task: Task, rules: Sequence[Clause], effort: Effort) -> list[int]:
    """Return the set of examples that each rule derives in the least model of them all."""
    examples = [*task.positives, *task.negatives]
    observed = task.head if task.bias.observed else None
    # Giving clingo the examples takes longer than deriving a few times as many tuples does.
    is_bounded = all(_most_tuples(rule, task, rules) <= 2 * len(examples) for rule in rules)
    asked = None if is_bounded else (task.head, examples)
    given = {**task.facts, (EXAMPLES, task.head[1]): examples}
    fired = firings(list(map(on_examples, rules)), given, effort, asked, observed)
    pairs = zip(rules, fired, strict=True)
    own = (rows if rule.head.signature == task.head else () for rule, rows in pairs)
    return list(_among(examples, own))


def _most_tuples(rule: Clause, task: Task, program: Sequence[Clause]) -> float:
    """Return an upper bound on the tuples that a rule derives, from its variables' values."""
    defined = {other.head.signature for other in program}
    values = dict.fromkeys(rule.head.variables, inf)
    for literal in rule.body:
        if literal.binds and literal.signature in task.facts.keys() - defined:
            for place, term in enumerate(literal.arguments):
                if isinstance(term, int) and term in values:
                    column = set(map(itemgetter(place), task.facts[literal.signature]))
                    values[term] = min(values[term], len(column))
    return prod(values.values())


def derived_negatives(task: Task, world: Unlisted, rules: Sequence[Clause]) -> list[list[Row]]:
    """Return the unlisted negatives that each rule derives in the least model of them all."""
    given, asked = dict(task.facts), list(rules)
    if task.bias.observed or all(t.signature != task.head for rule in rules for t in rule.body):
        # No rule needs the target's other tuples, so only those of the world's subjects are made.
        given[_SUBJECT, 1] = [(value,) for value in world.columns[0]]
        for number, (head, body) in enumerate((rule.head, rule.body) for rule in rules):
            if head.signature == task.head:
                asked[number] = Clause(head, (*body, Literal(_SUBJECT, head.arguments[:1])))
    fired = firings(asked, given, Effort(), observed=task.head if task.bias.observed else None)
    is_negative = replace(world, stated=()).__contains__
    return [
        list(filter(is_negative, rows)) if rule.head.signature == task.head else []
        for rule, rows in zip(rules, fired, strict=True)
    ]


def with_derived_negatives(task: Task, world: Unlisted, rules: Sequence[Clause]) -> Task:
    """Return the task with only the negatives that are stated, or that some rules derive."""
    derived = chain.from_iterable(derived_negatives(task, world, rules))
    return replace(task, negatives=[*world.stated, *dict.fromkeys(derived)])


def _derives_facts(sets: Sequence[int]) -> str:
    """Return the facts of `derives/2`, given the examples that each rule derives."""
    return facts("derives", ((rule, e) for rule, rows in enumerate(sets) for e in members(rows)))


def _among(rows: Sequence[Row], fired: Iterable[Iterable[Row]]) -> Iterator[int]:
    """Yield, for each collection of tuples, the set of the `rows` that are in it."""
    for found in map(set, fired):
        yield bitset(compress(count(), map(found.__contains__, rows)))
