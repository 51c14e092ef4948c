"""What defines a version space of clauses, and the questions that are about one given rule.

`ClauseEngine` holds the task and the options. It says what a rule covers, which examples it gets
wrong, and whether it is a member. Each such question takes one evaluation of the rule and one call
of the ASP programs, so it is exact however many members there are. `members.py` lists the members,
and `witness.py` searches for a single one.

The engine sees its task in three forms. `data` is the task as it was given. `flat` has the
background rules worked out into plain facts. `explicit` is `flat` with only the examples that are
listed one by one: a closed world can have billions of negatives, which are then `unlisted`, and are
only counted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pyconcept.core.effort import Effort, tightest
from pyconcept.core.lazy import PicklesOnlyFields, computed_once
from pyconcept.core.row_sets import bitset, members
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.definition import ClauseDefinition, derived_negatives
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.enumerate.views import form_of, heads_of, views_of
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.task import Task
from pyconcept.solver.question import Question, Rejected
from pyconcept.solver.shortcuts import CLAUSE_SPACE_SEARCH
from pyconcept.solver.strategy import Extend, Strategy
from pyconcept.spaces.clauses.filters import Demands, MemberOf, states
from pyconcept.spaces.where.judge import Judge
from pyconcept.spaces.where.tree import COMPARISONS, Covers, Formula, Mistakes, both


@dataclass(frozen=True, eq=False, repr=False)
class ClauseEngine(PicklesOnlyFields):
    """The single rules that make at most `errors` mistakes on a task's examples."""

    data: Task
    extend: Extend
    strategy: Strategy
    time_limit: float | Effort | None
    errors: int = 0
    formula: Formula | None = None  # the query that members must satisfy

    def effort(self) -> Effort:
        """Return the budget for one question."""
        return Effort.of(self.time_limit)

    @property
    def can_search(self) -> bool:
        """Whether Python's enumerator may find the rules. If not, `clause.lp` proposes each one."""
        return self.strategy.allows(CLAUSE_SPACE_SEARCH)

    def filtered(self, formula: Formula) -> ClauseEngine:
        """Return the engine of the members that also satisfy a formula."""
        narrower = replace(self, formula=both(self.formula, formula))
        vars(narrower)["flat"] = self.flat  # fills the cache, since it is slow and the same
        return narrower

    @computed_once
    def demands(self) -> Demands:
        """The parts of the query that narrow the search. Under edited programs there are none."""
        return Demands.of(self.formula if self.can_search else None)

    @property
    def max_conditions(self) -> int:
        """The most conditions of a member, by the bias and the query."""
        return max(0, tightest(self.data.bias.conditions, self.demands.max_conditions) or 0)

    def without_unused(self, task: Task) -> Task:
        """Return a task whose bias lacks the relations that the query rules out, if it can."""
        bias, unused = task.bias, self.demands.unused
        kept = tuple(key for key in bias.relations if key[0] not in unused or key in bias.required)
        return task if kept == bias.relations else replace(task, bias=replace(bias, relations=kept))

    @computed_once
    def flat(self) -> Task:
        """The task with its background as plain facts."""
        return flattened(self.data, self.effort())

    @property
    def explicit(self) -> Task:
        """The flat task with the examples that get a row each.

        The enumerator only counts the negatives of a large closed world, but edited programs need
        to see them all.
        """
        return self.flat.listed if self.can_search else self.flat

    def definition(self, effort: Effort) -> ClauseDefinition:
        """Return the programs, applied to the `explicit` examples."""
        return ClauseDefinition(self.explicit, self.extend, self.strategy, effort)

    @property
    def limits(self) -> str:
        """Every limit on what a member may be, in words."""
        own = stated_limits(self.flat, counting=True) if self.can_search else None
        extension = ["under the extension"] if self.extend else []
        return "; ".join([own or self.data.bias.limits(), *self.strategy.limits, *extension])

    def facts_about(self, rows: Sequence[Row]) -> Task:
        """Return a flat task whose facts are enough to decide the examples and some more rows."""
        if not self.data.prolog:
            return self.flat
        # A Prolog background is tabled only as far as it can be reached from the examples.
        positives = list(dict.fromkeys([*self.data.positives, *rows]))
        reached = flattened(replace(self.data, positives=positives), self.effort())
        return replace(reached, positives=self.flat.positives)

    def covered(self, rules: Sequence[Clause], rows: Sequence[Row]) -> list[int]:
        """Return, for each rule, the set of `rows` that it covers."""
        definition = ClauseDefinition(self.facts_about(rows), None, self.strategy, self.effort())
        return definition.covered(rules, rows)

    def mistakes(self, rule: Clause) -> list[int]:
        """Return the positions of the examples that a rule gets wrong. Positives come first."""
        task = self.explicit
        (covered,) = self.definition(self.effort()).covered([rule])
        wrong = list(members(covered ^ ((1 << len(task.positives)) - 1)))
        if self.can_search and (world := self.data.unlisted):
            (rows,) = derived_negatives(task, world, [rule])
            wrong += sorted(len(task.positives) + world.position(row) for row in rows)
        return wrong

    def wrong_sets(self, rules: Sequence[Clause]) -> list[int]:
        """Return the set of the examples that each rule gets wrong."""
        if self.can_search and self.data.unlisted:
            return [bitset(self.mistakes(rule)) for rule in rules]
        positives = (1 << len(self.explicit.positives)) - 1
        return [covered ^ positives for covered in self.definition(self.effort()).covered(rules)]

    def members_among(self, rules: Sequence[Clause]) -> list[Clause]:
        """Return the rules that `clause.lp` allows, that fit, and that satisfy the query."""
        rules = self.allowed(rules)
        definition = self.definition(self.effort())
        if self.can_search and self.data.unlisted:
            rules = [rule for rule in rules if len(self.mistakes(rule)) <= self.errors]
        elif rules:
            question = definition.question(rules, "consistent")
            rules = fitting(definition, question, rules, self.errors)
        return self.satisfying(rules)

    def allowed(self, rules: Sequence[Clause]) -> list[Clause]:
        """Return the rules that the bias and the extension allow."""
        effort = self.effort()
        definition = self.definition(effort)

        def accepted(some: Sequence[Clause]) -> Iterator[Clause]:
            """Yield the rules that clingo accepts.

            Nearly all are, so they are checked together, and by halves only after a refusal.
            """
            effort.check()
            try:
                definition.check(some)
                yield from some
            except Rejected:
                if len(some) > 1:
                    half = len(some) // 2
                    yield from accepted(some[:half])
                    yield from accepted(some[half:])

        return list(accepted(self._with_known_forms(rules) if self.can_search else rules))

    def _with_known_forms(self, rules: Sequence[Clause]) -> list[Clause]:
        """Return the rules that have constants and repeated variables only where `limits` allow."""
        effort = self.effort()
        forms = {view.form for view in views_of(self.flat, effort, pruned=False)}
        heads = heads_of(self.flat, effort)
        return [
            rule
            for rule in rules
            if form_of(rule.head) in heads
            and all(literal.builtin or form_of(literal) in forms for literal in rule.body)
        ]

    def satisfying(self, rules: Sequence[Clause], formula: Formula | None = None) -> list[Clause]:
        """Return the rules that satisfy a formula, which by default is the space's query."""
        formula = formula or self.formula
        if formula is None or not rules:
            return list(rules)
        judge = Judge(formula, self.strategy)
        outcomes = {test: self.outcomes(rules, test) for test in judge.tests}
        each = ({test: own[k] for test, own in outcomes.items()} for k in range(len(rules)))
        return [r for r, own in zip(rules, each, strict=True) if judge.accepts(own.__getitem__)]

    def outcomes(self, rules: Sequence[Clause], test: object) -> list[bool]:
        """Return whether each rule passes one test of a query."""
        match test:
            case Covers(row):
                return list(map(bool, self.covered(rules, [row])))
            case Mistakes(op, limit):
                return [COMPARISONS[op](own.bit_count(), limit) for own in self.wrong_sets(rules)]
            case MemberOf(other):
                return list(map(set(other.members_among(rules)).__contains__, rules))
        return [states(rule, test) for rule in rules]


def fitting(
    definition: ClauseDefinition, question: Question, clauses: Sequence[Clause], errors: int
) -> list[Clause]:
    """Return those of the clauses in a question that `consistent.lp` accepts with some mistakes."""
    positives = len(definition.task.positives)
    examples = len(definition.examples)
    for sign, numbers in (("positive", range(positives)), ("negative", range(positives, examples))):
        if errors:  # all the examples are in batch 0, and each stands for one row
            question = question.given(f"{sign}s", ((0, example, 1) for example in numbers))
        else:
            question = question.given(sign, numbers)
    if errors:
        question = question.given("tolerance", [(0, min(errors, examples))])
    answers = question.answers(definition.effort)
    picked = {atom[1] for answer in answers for atom in answer if atom[0] == "picked"}
    return [clauses[k] for k in sorted(picked)]
