"""What defines a version space of clauses, and the questions that are about one given rule.

`ClauseEngine` holds the task and the options. `members.py` lists its members, and `witness.py`
searches for a single one. Here each question takes one evaluation of a rule and one call of the
programs, so it is exact however many members there are.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from pyconcept.core.effort import Effort
from pyconcept.core.lazy import computed_once
from pyconcept.core.row_sets import members
from pyconcept.logic.clause import Clause, Row
from pyconcept.logic.enumerate.definition import ClauseDefinition, derived_negatives
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.enumerate.views import form_of, heads_of, views_of
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.task import Task
from pyconcept.solver.question import Question, Rejected
from pyconcept.solver.shortcuts import CLAUSE_SPACE_SEARCH
from pyconcept.solver.strategy import Extend, Strategy


@dataclass(frozen=True, eq=False, repr=False)
class ClauseEngine:
    """The single rules that make at most `errors` mistakes on a task's examples."""

    data: Task
    extend: Extend
    strategy: Strategy
    time_limit: float | Effort | None
    errors: int = 0

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def effort(self) -> Effort:
        """Return the budget for one question."""
        return Effort.of(self.time_limit)

    @property
    def can_search(self) -> bool:
        """Whether Python's enumerator may find the rules. If not, `clause.lp` proposes each one."""
        return self.strategy.allows(CLAUSE_SPACE_SEARCH)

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

    def contains(self, rule: Clause) -> bool:
        """Return whether `clause.lp` allows a rule, and it fits the examples."""
        if self.can_search and not self._has_forms_of(rule):
            return False
        definition = self.definition(self.effort())
        try:
            definition.check([rule])
        except Rejected:
            return False
        if self.can_search and self.data.unlisted:
            return len(self.mistakes(rule)) <= self.errors
        question = definition.question([rule], "consistent")
        return bool(fitting(definition, question, [rule], self.errors))

    def _has_forms_of(self, rule: Clause) -> bool:
        """Return whether a rule has constants and repeated variables only where `limits` allow."""
        effort = self.effort()
        forms = {view.form for view in views_of(self.flat, effort, pruned=False)}
        return form_of(rule.head) in heads_of(self.flat, effort) and all(
            literal.builtin or form_of(literal) in forms for literal in rule.body
        )


def fitting(
    definition: ClauseDefinition, question: Question, clauses: Sequence[Clause], errors: int
) -> list[Clause]:
    """Return those of the clauses in a question that `consistent.lp` accepts with some mistakes."""
    positives, examples = len(definition.task.positives), len(definition.examples)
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
