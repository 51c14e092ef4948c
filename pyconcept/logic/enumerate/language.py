"""Clauses without recursion, as a language for the searches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import comb, prod

from pyconcept.core.effort import Effort
from pyconcept.core.examples import Examples
from pyconcept.core.result import BindingCounts
from pyconcept.core.row_sets import RowGroups, members
from pyconcept.core.weights import Weights
from pyconcept.errors import LimitError
from pyconcept.logic.checks import needed
from pyconcept.logic.clause import Clause, Literal, Signature
from pyconcept.logic.enumerate.bodies import Bodies, BodyNode
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.enumeration import JoinedRule, Rules, tree_kind
from pyconcept.logic.enumerate.joins import TooWide
from pyconcept.logic.enumerate.numbers import centred
from pyconcept.logic.enumerate.prepare import flattened, goes_beyond_plain, stated_limits
from pyconcept.logic.enumerate.templates import Alphabet
from pyconcept.logic.forms import canonical, is_linked_without_tests, is_plain, readable
from pyconcept.logic.task import Task
from pyconcept.search.language import TOLD_APART, Candidate, Rank
from pyconcept.search.ranking import Goal, Ranking
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer, Assumptions
from pyconcept.solver.strategy import SHIPPED, Extend, Strategy

_PER_LITERAL = 400  # steps to write out one literal of a candidate
_GLANCE = 12_000_000  # steps for a search of all rules, where there are tests
_AT_ONCE = 200  # candidates in one question to edited programs


@dataclass(frozen=True)
class ClauseEncoding:
    """Some clauses, of which an answer set picks one. Without `groups`, each row is an example."""

    clauses: Sequence[Clause]
    question: Question
    groups: RowGroups | None = None

    def tally(self, rows: int) -> dict[int, int]:
        return self.groups.tally(rows) if self.groups else dict.fromkeys(members(rows), 1)

    def body(self, answer: Answer) -> Clause:
        (number,) = (atom[1] for atom in answer if atom[0] == "picked")
        return self.clauses[int(number)]

    def stating(self, body: Clause) -> Assumptions:
        return [(("picked", self.clauses.index(body)), True)]


class ClauseLanguage:
    """The rules for a task's target. A body is a whole clause, in its canonical form."""

    labels: Sequence[str] = ("positive",)

    def __init__(
        self,
        task: Task,
        effort: Effort,
        extend: Extend = None,
        strategy: Strategy = SHIPPED,
        weights: Weights | None = None,
    ) -> None:
        self.task, self.effort, self.strategy, self._extend = task, effort, strategy, extend
        self._flat = flattened(task, effort)
        self._definition = ClauseDefinition(self._flat, extend, strategy, effort)
        self._checker = self._definition.checker
        positives = (1 << len(task.positives)) - 1
        negatives = (1 << len(task.negatives)) - 1 << len(task.positives)
        self.examples = Examples({"positive": positives, "negative": negatives}).weighted(weights)
        self.start = Clause(Literal(task.head[0], tuple(range(task.head[1]))), ())
        self._covered = {self.start: self.examples.everyone}
        self._nodes: dict[Clause, BodyNode] = {}  # those that a beam has met

    @cached_property
    def _tree(self) -> Bodies:
        alphabet = Alphabet(self._flat, self.effort, pruned=False)
        tree = tree_kind(alphabet)(alphabet, 0, parts=False, consistent=False)
        self._nodes[self.start], self._allows = tree.root, self._checker.test(alphabet)
        return tree

    def covered(self, body: Clause) -> int:
        if body not in self._covered:
            (self._covered[body],) = self._definition.covered([body])
        return self._covered[body]

    def _rows(self, body: Clause, listed: int) -> int:
        """All that a body covers, given the examples that the enumeration has."""
        return listed

    def size(self, body: Clause) -> int:
        return len(body.body)

    def order(self, body: Clause) -> tuple[int, str]:
        return len(body.variables), str(body)

    def allows(self, body: Clause, *, exactly: bool = True) -> bool:
        """A body that no beam has met comes from a search that has tested it."""
        if not body.body or body not in self._nodes:
            return bool(body.body) or not exactly
        node = self._nodes[body]
        is_safe = node.marks == self._tree.language.all_marks
        return (is_safe or not exactly) and self._allows([node], 0 if exactly else None)

    def refinements(
        self, body: Clause, rows: int, rank: Rank[Clause]
    ) -> Iterator[Candidate[Clause]]:
        tree = self._tree
        if len(body.body) >= self.task.bias.conditions:
            return
        for child in tree.refinements(self._nodes[body]):
            if child.positives & rows and not child.waiting:
                self.effort.spend(_PER_LITERAL * len(child.literals))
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
        sets, node, weight = self._tree.binding_sets, self._nodes[child], self.examples.weight
        start = node if parent == child else node.parent

        def count(found: list[tuple[int, int]], rows: int) -> int:
            return sum(times * weight(examples & rows) for times, examples in found)

        kept, both = count(sets(node, start), goal.right), (sets(start, start), sets(node, node))
        was, now = ((count(f, goal.right), count(f, goal.wrong), kept) for f in both)
        return BindingCounts(*was), BindingCounts(*now)

    def branch_and_bound(self, goals: Sequence[Goal], ranking: Ranking[Clause]) -> bool:
        """A rule's refinements can at best keep its positives and lose all its negatives."""
        task, goal = self._flat, goals[0]
        links, is_wide = task.bias.has_tests and task.bias.tests_link, goes_beyond_plain(task)
        if not (links or is_wide):
            return self._passes(task, self.effort, goal, ranking)
        # Rules that only a test links are dear, and so are those that aren't plain. If they can't
        # all be tried, that becomes a limit.
        glance = Effort(self.effort.share(2)).allowing(_GLANCE)
        with suppress(LimitError):
            if self._passes(task, glance, goal, ranking):
                return True
        self.effort.spend(glance.spent if links else 0)
        plain = is_wide and all(is_plain(entry.body) for entry in ranking.best)
        narrow = replace(task, bias=replace(task.bias, tests_link=not links, plain=plain))
        proved = self._passes(narrow, self.effort, goal, ranking)
        if proved and all(is_linked_without_tests(entry.body) for entry in ranking.best):
            self._flat = narrow
        return self._flat is narrow

    def _passes(self, task: Task, effort: Effort, goal: Goal, ranking: Ranking[Clause]) -> bool:
        exact = ranking.takes_worse or ranking.min_coverage > 1
        for pruned in self._pruning():
            rules = Rules(task, self._checker, effort, pruned=pruned, consistent=False, exact=exact)
            proved = self._bounded(rules, goal, ranking)
        return proved

    def _pruning(self) -> Iterator[bool]:
        return self._checker.passes()

    def _may_enter(
        self, rules: Rules, found: JoinedRule, goal: Goal, ranking: Ranking[Clause]
    ) -> bool:
        return ranking.admits(goal, found.covered, found.size - 1)

    def _bounded(self, rules: Rules, goal: Goal, ranking: Ranking[Clause]) -> bool:
        @cache
        def longest(p: int) -> int:
            if not p or (bar := ranking.bar) is None:
                return rules.most if p else 0
            hope, reached = (goal.scorer.exact(p, 0), p), (bar.score, bar.p)
            return rules.most if hope > reached else bar.size if hope == reached else 0

        def limit(positives: int) -> int:
            return longest(weight(positives))

        weight = self.examples.weight
        for level in range(3, max(3, rules.top_level) + 1):
            for found in rules.search(level, limit):
                if found and found.size <= limit(found.covered & goal.right):
                    self.effort.spend(30 + len(ranking.best))
                    if self._may_enter(rules, found, goal, ranking):
                        if rules.allows(found):
                            clause = canonical(rules.clause(found))
                            self._covered[clause] = self._rows(clause, found.covered)
                            ranking.offer(goal, clause)
                            longest.cache_clear()
                        self.effort.spend(_PER_LITERAL * found.size)
            if not rules.cut:
                break
        return not rules.skipped

    def encoding(self, bodies: Sequence[Clause]) -> ClauseEncoding:
        definition = ClauseDefinition(self._flat, self._extend, self.strategy, Effort())
        definition.check(bodies)
        covered = definition.derived(bodies)
        if self.task.prolog:
            from pyconcept.logic.prolog.execution import confirm_rules

            inputs = self._flat.bias.inputs
            confirm_rules([readable(body, inputs) for body in bodies], covered, self.task)
        groups = RowGroups(int(self.examples.everyone), covered)
        derived = ((rule, k) for k, met in enumerate(groups.signatures) for rule in members(met))
        question = Question(["clause_coverage", "candidate"], "").given("derives", derived)
        question = question.given("rule", enumerate(body.size for body in bodies))
        return ClauseEncoding(bodies, question.given("example", groups.numbers), groups)

    def encodings(self) -> Iterator[tuple[int, ClauseEncoding]]:
        for conditions in range(1, self.task.bias.conditions + 1):
            clauses = self._definition.proposed(conditions)
            for start in range(0, len(clauses), _AT_ONCE):
                some, is_last = clauses[start : start + _AT_ONCE], start + _AT_ONCE >= len(clauses)
                encoding = ClauseEncoding(some, self._definition.question(some))
                yield conditions if is_last else conditions - 1, encoding

    def rule(self, body: Clause, label: str, right: int, wrong: int) -> Clause:
        body = centred(body, self._flat) if self.strategy.is_shipped else body
        return replace(readable(body, self._flat.bias.inputs), correct=right, wrong=wrong)

    def context(self, rules: Sequence[Clause]) -> tuple[str, ...]:
        background = [f"background {rule}" for rule in needed(self.task.background, rules)]
        calls = any(t.signature == self.task.head for rule in rules for t in rule.body)
        return ("allow observed", *background) if calls else tuple(background)

    def rivals(self, body: Clause) -> int:
        """The sets of as many literals, or fewer, over its own variables and a new one."""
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
        stated = stated_limits(self._flat) if self.strategy.is_shipped else self.task.bias.limits()
        limits = [f"with {stated}", "no recursion"]
        return [*limits, "under the extension"] if self._extend is not None else limits
