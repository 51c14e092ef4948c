"""Clauses without recursion, as a language for the searches for a single rule.

Learn-One-Rule, the best rule and sequential covering are written once for tables and relations, in
`search/`. They need what `search/language.py` lists, and `ClauseLanguage` provides it from the
enumerator: refinements for a beam, a branch and bound, and encodings that clingo can confirm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import comb, prod

from pyconcept.core.effort import Effort, TooWide
from pyconcept.core.examples import Examples
from pyconcept.core.result import BindingCounts
from pyconcept.core.row_sets import RowGroups, members
from pyconcept.core.weights import Weights
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause, Literal, Signature, unbound_variables
from pyconcept.logic.enumerate.bodies import BindingGroup, BodyNode
from pyconcept.logic.enumerate.body_tree import BodyTree
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules
from pyconcept.logic.enumerate.number_line import centred
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.forms import canonical, readable
from pyconcept.logic.limits import stated_limits
from pyconcept.logic.scheduler import PausingSearch, Stage, own_budget, run_stages
from pyconcept.logic.task import Task
from pyconcept.logic.widening import Kinds, cheaper_forms, expensive_kinds_in, kinds_of, restricted
from pyconcept.search.language import TOLD_APART, Candidate, MakeCandidate
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import CLAUSE_ENUMERATION
from pyconcept.solver.solver import Answer, Assumptions
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

_FIRST_LEVEL = 3
_AT_ONCE = 200  # candidates in one question to edited programs; raising it makes fewer questions

_STEPS_PER_LITERAL = 400  # to write out a candidate
_STEPS_PER_CANDIDATE = 30
_STEPS_PER_LISTED_RULE = 5000  # to write one out, and have clingo evaluate it


@dataclass(frozen=True)
class ClauseEncoding:
    """Some clauses as ASP, in which each answer set picks one.

    With `groups`, the examples that the same clauses cover have been merged.
    """

    clauses: Sequence[Clause]
    question: Question
    groups: RowGroups | None = None

    def tally(self, rows: int) -> dict[int, int]:
        """Return how many of some rows each of the question's examples stands for."""
        return self.groups.tally(rows) if self.groups else dict.fromkeys(members(rows), 1)

    def body(self, answer: Answer) -> Clause:
        """Return the clause that an answer set picks."""
        (number,) = (atom[1] for atom in answer if atom[0] == "picked")
        return self.clauses[int(number)]

    def stating(self, body: Clause) -> Assumptions:
        """Return the assumptions under which this clause is picked."""
        return [(("picked", self.clauses.index(body)), True)]


class _RuleStage(Stage):
    """The branch and bound for the best rules, in one language. All stages share one ranking."""

    def __init__(
        self,
        kinds: Kinds,
        effort: Effort,
        ranking: Ranking[Clause],
        search: Callable[[Kinds, Effort], PausingSearch],
    ) -> None:
        super().__init__(kinds, effort)
        self._ranking, self._start = ranking, search

    def search(self) -> PausingSearch:
        return (yield from self._start(self.kinds, self.effort))

    def has_answer(self) -> bool:
        return bool(self._ranking.best)

    def is_beaten_by(self, wider: Stage) -> bool:
        return not all(expensive_kinds_in(entry.body) <= self.kinds for entry in self._ranking.best)

    def may_go_on(self) -> bool:
        """While the ranking has a rule from outside this language, its proof is of no use."""
        return super().may_go_on() and not self.is_beaten_by(self)


class ClauseLanguage:
    """The rules for a task's target. What the searches call a body is a clause in canonical form.

    The methods are those of the protocol `Language`, which explains each.
    """

    labels: Sequence[str] = ("positive",)
    shortcut = CLAUSE_ENUMERATION

    def __init__(
        self,
        task: Task,
        effort: Effort,
        extend: Extend = None,
        strategy: Strategy = SHIPPED,
        weights: Weights | None = None,
    ) -> None:
        self.task = task
        self.effort = effort
        self.strategy = strategy
        self._extend = extend
        self._flat = flattened(task, effort)
        self._proved_for = self._flat  # a search may have to leave out expensive kinds of rule
        self._definition = ClauseDefinition(self._flat, extend, strategy, effort)
        self._checker = self._definition.checker
        positives = (1 << len(task.positives)) - 1
        negatives = ((1 << len(task.negatives)) - 1) << len(task.positives)
        self.examples = Examples({"positive": positives, "negative": negatives}).weighted(weights)
        self.start = Clause(Literal(task.head[0], tuple(range(task.head[1]))), ())
        self._covered = {self.start: self.examples.everyone}
        self._nodes: dict[Clause, BodyNode] = {}  # those that a beam has met

    @cached_property
    def _tree(self) -> BodyTree:
        """The unpruned tree in which beam searches refine bodies."""
        alphabet = Alphabet(self._flat, self.effort, pruned=False)
        tree = BodyTree(alphabet, 0, in_parts=False, consistent=False)
        self._nodes[self.start], self._allows = tree.root, self._checker.test(alphabet)
        return tree

    def covered(self, body: Clause) -> int:
        if body not in self._covered:
            (self._covered[body],) = self._definition.covered([body])
        return self._covered[body]

    def _rows(self, body: Clause, listed: int) -> int:
        """Return all that a body covers, given the listed examples that it covers."""
        return listed

    def size(self, body: Clause) -> int:
        return len(body.body)

    def order(self, body: Clause) -> tuple[int, str]:
        aggregates = sum(literal.aggregate is not None for literal in body.body)
        return len(body.variables) + aggregates, str(body)

    def allows(self, body: Clause, *, exactly: bool = True) -> bool:
        if not body.body:
            return not exactly
        if body not in self._nodes:  # it comes from a search that has tested it
            return True
        node = self._nodes[body]
        is_safe = node.meets == self._tree.alphabet.requirements
        return (is_safe or not exactly) and self._allows([node], 0 if exactly else None)

    def refinements(
        self, body: Clause, rows: int, rank: MakeCandidate[Clause]
    ) -> Iterator[Candidate[Clause]]:
        """Yield the safe clauses with one more literal that cover a positive among `rows`."""
        tree = self._tree
        if len(body.body) >= self.task.bias.conditions:
            return
        for child in tree.refinements(self._nodes[body]):
            if child.positives & rows and not child.unbound:
                self.effort.spend(_STEPS_PER_LITERAL * len(child.literals))
                form = canonical(tree.clause([child]))
                self._nodes[form], self._covered[form] = child, self._rows(form, child.covered)
                try:
                    candidate = rank(form, self._covered[form] & rows)
                except TooWide:
                    continue
                if candidate:
                    yield candidate

    def bindings(
        self, parent: Clause, child: Clause, goal: Goal
    ) -> tuple[BindingCounts, BindingCounts]:
        """Return the weighted bindings that FOIL's gain counts, for the parent and for the child.

        Both also have the number of the parent's positive bindings that the child keeps.
        """
        groups_of, node = self._tree.evaluator.binding_groups, self._nodes[child]
        start = node if parent == child else node.parent

        def count(groups: list[BindingGroup], rows: int) -> int:
            return sum(times * self.examples.weight(examples & rows) for times, examples in groups)

        kept = count(groups_of(node, start), goal.right)
        before, after = (
            BindingCounts(count(groups, goal.right), count(groups, goal.wrong), kept)
            for groups in (groups_of(start, start), groups_of(node, node))
        )
        return before, after

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[Clause]) -> bool:
        """The scheduler runs it on the whole language and on its cheaper forms."""
        task = self._proved_for

        def search(kinds: Kinds, effort: Effort) -> PausingSearch:
            return self._fill(restricted(task, kinds), effort, goals[0], ranking)

        forms = cheaper_forms(kinds_of(task))
        stages = [_RuleStage(kinds, own_budget(self.effort), ranking, search) for kinds in forms]
        whole = stages[-1]
        run_stages(stages, whole)
        self.effort.spent += max(stage.effort.spent for stage in stages)
        if proof := whole.proof():
            self._proved_for = restricted(task, proof.kinds)
        elif limit := whole.stopped_by():
            raise limit
        return proof is not None

    def _fill(
        self, task: Task, effort: Effort, goal: Goal, ranking: Ranking[Clause]
    ) -> PausingSearch:
        """Offer the ranking every rule of a task that could enter it."""
        # A rule with more negatives may be wanted, as a runner-up or in order to cover enough.
        exact = ranking.takes_worse or ranking.min_coverage > 1
        for pruned in self._pruning():
            rules = Rules(task, self._checker, effort, pruned=pruned, consistent=False, exact=exact)
            yield from self._by_levels(rules, goal, ranking)
        return not rules.skipped

    def _pruning(self) -> Iterator[bool]:
        """Yield whether each pass may prune."""
        return self._checker.passes()

    def _may_enter(
        self, rules: Rules, found: JoinedRule, goal: Goal, ranking: Ranking[Clause]
    ) -> bool:
        """Return whether a rule is good enough for the ranking, before it is written out."""
        return ranking.admits(goal, found.covered, found.size - 1)

    def _by_levels(self, rules: Rules, goal: Goal, ranking: Ranking[Clause]) -> Iterator[None]:
        """Run passes of rising level, each bounded by the rule that the ranking has to beat."""
        weight, effort = self.examples.weight, rules.alphabet.effort

        @cache
        def longest(p: int) -> int:
            """Return the largest size at which a rule with `p` positives could enter the ranking.

            At best, a longer body keeps all these positives and loses every negative.
            """
            if not p or (to_beat := ranking.to_beat) is None:
                return rules.max_size if p else 0
            at_best = (goal.scorer.exact(p, 0), p)
            needed = (to_beat.score, to_beat.p)
            if at_best == needed:  # a tie goes to the shorter rule
                return to_beat.size
            return rules.max_size if at_best > needed else 0

        def bound(positives: int) -> int:
            return longest(weight(positives))

        last_to_beat = ranking.to_beat
        for level in range(_FIRST_LEVEL, max(_FIRST_LEVEL, rules.top_level) + 1):
            for found in rules.search(level, bound):
                if found and found.size <= bound(found.covered & goal.right):
                    effort.spend(_STEPS_PER_CANDIDATE + len(ranking.best))
                    if self._may_enter(rules, found, goal, ranking):
                        if rules.allows(found):
                            clause = canonical(rules.clause(found))
                            self._covered[clause] = self._rows(clause, found.covered)
                            ranking.offer(goal, clause)
                        effort.spend(_STEPS_PER_LITERAL * found.size)
                yield
                if ranking.to_beat is not last_to_beat:  # this stage or another has raised it
                    last_to_beat = ranking.to_beat
                    longest.cache_clear()
            if not rules.has_more_levels:
                break

    def encoding(self, bodies: Sequence[Clause]) -> ClauseEncoding:
        """Check some clauses against their definition, and return them as candidates for clingo.

        Examples that the same clauses derive are merged into one group, to keep the question small.
        """
        definition = ClauseDefinition(self._flat, None, self.strategy, Effort(), self._checker)
        definition.check(bodies)
        covered = definition.derived(bodies)
        if self.task.prolog:
            from pyconcept.logic.prolog.execution import confirm_rules

            inputs = self._flat.bias.inputs
            confirm_rules([readable(body, inputs) for body in bodies], covered, self.task)
        groups = RowGroups(int(self.examples.everyone), covered)
        derived = ((rule, k) for k, met in enumerate(groups.signatures) for rule in members(met))
        question = Question(["clause_coverage", "candidate"], "", strategy=self.strategy)
        question = question.given("derives", derived)
        question = question.given("rule", enumerate(body.size for body in bodies))
        return ClauseEncoding(bodies, question.given("example", groups.numbers), groups)

    def encodings(self) -> Iterator[tuple[int, ClauseEncoding]]:
        for conditions in range(1, self.task.bias.conditions + 1):
            clauses = self._of_length(conditions)
            for start in range(0, len(clauses), _AT_ONCE):
                some = clauses[start : start + _AT_ONCE]
                is_last = start + _AT_ONCE >= len(clauses)
                encoding = ClauseEncoding(some, self._definition.question(some))
                yield conditions if is_last else conditions - 1, encoding

    def _of_length(self, conditions: int) -> list[Clause]:
        """Return every rule of a length. `clause.lp` proposes them only if it has been edited."""
        if not self.strategy.allows(CLAUSE_ENUMERATION):
            return self._definition.proposed(conditions)
        rules = Rules(self._flat, self._checker, self.effort, pruned=False, consistent=False)
        clauses = set()
        for found in rules.of_size(conditions + 1):
            self.effort.spend(_STEPS_PER_LISTED_RULE)
            if rules.allows(found):
                clauses.add(canonical(rules.clause(found)))
        return sorted(clauses, key=str)

    def rule(self, body: Clause, label: str, right: int, wrong: int) -> Clause:
        if self.strategy.allows(CLAUSE_ENUMERATION):  # an edit may tell two thresholds apart
            body = centred(body, self._flat)
        return replace(readable(body, self._flat.bias.inputs), correct=right, wrong=wrong)

    def context(self, rules: Sequence[Clause]) -> tuple[str, ...]:
        background = [f"background {rule}" for rule in needed(self.task.background, rules)]
        calls = any(t.signature == self.task.head for rule in rules for t in rule.body)
        allowed = {"observed": calls, "unsafe": any(map(unbound_variables, rules))}
        return (*(f"allow {name}" for name, is_used in allowed.items() if is_used), *background)

    def rivals(self, body: Clause) -> int:
        """Return about how many rules a search could have found in this one's place.

        Those are the sets of at most as many literals, over its own variables and a new one.
        """
        task, bias = self._flat, self._flat.bias
        literals = (one for one in (body.head, *body.body) if one.signature in task.types)
        typed = (zip(one.arguments, task.types[one.signature], strict=True) for one in literals)
        kinds = Counter(
            {v: kind for pairs in typed for v, kind in pairs if isinstance(v, int)}.values()
        )
        choices = sum(2 * TOLD_APART * kinds[kind] for kind in bias.numbers)
        choices += sum(comb(count, 2) for count in kinds.values()) if bias.inequality else 0
        for key, constants in self._nameable.items():
            ways = prod(kinds[t] + 1 + c for t, c in zip(task.types[key], constants, strict=True))
            choices += 2 * ways if bias.negation else ways
        return sum(comb(choices, size) for size in range(len(body.body) + 1))

    @cached_property
    def _nameable(self) -> dict[Signature, list[int]]:
        """For each relation, how many constants a rule may name in each argument."""
        task, may_name = self._flat, self._flat.bias.may_name
        return {
            key: [
                len({row[k] for row in task.facts.get(key, ())}) if may_name(t) else 0
                for k, t in enumerate(task.types[key])
            ]
            for key in task.bias.relations
        }

    def limits(self) -> list[str]:
        is_enumerated = self.strategy.allows(CLAUSE_ENUMERATION)
        stated = stated_limits(self._proved_for) if is_enumerated else self.task.bias.limits()
        limits = [f"with {stated}", "no recursion"]
        return [*limits, "under the extension"] if self._extend is not None else limits
