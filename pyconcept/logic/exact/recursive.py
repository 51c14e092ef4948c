"""Programs of two or more rules in which the target may call itself, any number of times.

A program that fits derives every positive. So each of its rules must derive no negative when the
target is read as the positives, which can be tested one rule at a time. clingo then picks among
those rules, by their real least model.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import reduce
from itertools import compress
from math import prod
from operator import or_

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.checker import ClauseChecker
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.evaluate.least_model import MAX_DERIVED, Numbering
from pyconcept.logic.exact.incumbent import (
    UNBOUNDED,
    Incumbent,
    PausingSearch,
    at_most,
    in_turns,
)
from pyconcept.logic.exact.set_cover import (
    BY_CORES,
    FEW_CONFLICTS,
    conflict_steps,
    program_question,
)
from pyconcept.logic.forms import canonical
from pyconcept.logic.task import Task
from pyconcept.logic.unlisted import MAX_LISTED
from pyconcept.logic.world import columns_of
from pyconcept.solver.facts import facts
from pyconcept.solver.rule_counter import BATCH, RuleCounter
from pyconcept.solver.solver import Answer

_PER_GROUND_RULE = 70
_PER_CANDIDATE = 1500
_FEW = 40
_UNWATCHED = 2_000_000  # ground rules at worst, up to which a grounding need not be stoppable
_MANY_TUPLES = 600  # past this, to ground all candidates is worth putting off
_PATIENCE = 6_000_000  # steps after which a small world gets a program by covering too
_COVERING = 20_000_000  # steps after which covering gives up


class Recursive:
    def __init__(
        self, task: Task, best: Incumbent, checker: ClauseChecker, effort: Effort, noise: bool
    ) -> None:
        self._task, self._best, self._checker, self._effort = task, best, checker, effort
        self._noise = noise
        self._is_counted = len(task) > MAX_LISTED and task.world == "closed" and not noise
        labelled = len(task) if self._is_counted else len({*task.positives, *task.negatives})
        # When every tuple is labelled, the least model has to be just the positives.
        self._tuples = prod(map(len, columns_of(task, task.facts)))
        self.is_closed = labelled >= self._tuples and not noise

    def search(self) -> PausingSearch:
        """Covering goes first in a large world, and in a small one where the search drags on."""
        if self._is_counted:  # neither covering nor pruning can do without listed negatives
            return (yield from self._search(pruned=False))
        search = self._thorough()
        patience = _PATIENCE if self._tuples <= _MANY_TUPLES else 0
        if (proved := (yield from at_most(patience, search, self._effort))) is not None:
            return proved
        if self._best.cost > 4 and not self._noise:
            from pyconcept.logic.exact.greedy import Greedy

            greedy = Greedy(self._task, self._best, self._checker, self._effort)
            yield from at_most(_COVERING, greedy.search(), self._effort)
        return (yield from search)

    def _thorough(self) -> PausingSearch:
        """Rules with no literal to spare are enough, unless unlabelled tuples can mislead."""
        task = self._task
        enough = self.is_closed or not (task.negatives or self._noise or task.bias.inputs)
        for pruned in self._checker.passes() if enough else [False]:
            searches = [self._search(True)] if pruned else [self._head_start(), self._search(False)]
            proved = yield from in_turns(searches, self._effort)
        return proved

    def _head_start(self) -> PausingSearch:
        yield from self._search(pruned=True)
        return True  # the proof is the other search's

    def _search(self, pruned: bool) -> PausingSearch:
        task, best = self._task, self._best
        if best.cost <= 4 or task.bias.max_rules == 1:
            return True
        bias = replace(task.bias, relations=(*task.bias.relations, task.head))
        calling = replace(task, facts={**task.facts, task.head: task.positives}, bias=bias)
        world = counted_world(calling, self._effort) if self._is_counted else None
        calling = calling.listed if world else calling
        rules = Rules(
            calling, self._checker, self._effort, pruned=pruned, consistent=not self._noise
        )

        def limit(positives: int) -> int:  # another rule takes two literals at least
            return min(rules.most, best.cost - 3) if positives or not self.is_closed else 0

        pool: dict[Clause, None] = {}
        known = searched = 0
        for level in range(2, rules.top_level + 1):
            start = self._effort.spent
            for found in rules.search(level, limit):
                wrong = found.covered & rules.language.negatives if found else 0
                if found and found.size + wrong.bit_count() < best.cost:
                    self._effort.spend(250 * found.size)
                    clause = canonical(rules.clause(found))
                    is_new = clause not in pool and not (world and world.size(clause, most=0))
                    if is_new and rules.allows(found):
                        pool[clause] = None
                searched += self._effort.spent - start
                yield
                start = self._effort.spent
            # Selecting among many costs far more than a low level does, so some may go by first.
            early = best.rules and len(pool) > max(_FEW, searched // _PER_CANDIDATE) and rules.cut
            if len(pool) > known and not early:
                candidates = _affordable(list(pool), known, best.cost)
                known, searched = len(pool), 0
                if candidates:
                    yield from self._select(candidates)
            if not rules.cut:
                break
        return not rules.skipped

    def _select(self, pool: list[Clause]) -> PausingSearch:
        task, best, effort = self._task, self._best, self._effort
        effort.spend(30_000 + _PER_CANDIDATE * len(pool))
        grounded = 0

        def counted(rules: int) -> None:
            nonlocal grounded
            effort.spend(_PER_GROUND_RULE * rules)
            if (grounded := grounded + rules) > MAX_DERIVED:
                cause = "the recursive candidates derive too many tuples"
                raise LimitError(cause, "Give more negative examples, or lower the limits.")

        def improved(answer: Answer) -> None:
            rules = sorted((pool[atom[1]] for atom in answer), key=lambda rule: rule.size)
            rules.sort(key=lambda rule: bool(_calls(rule)))
            derived = derived_together(task.listed if self._is_counted else task, rules, Effort())
            mistakes = reduce(or_, derived, 0) ^ (1 << len(task.positives)) - 1
            best.rivals = pool
            best.offer(rules, sum(rule.size for rule in rules) + mistakes.bit_count(), derived)

        question = program_question(task, [rule.size for rule in pool], (), self._noise)
        text = question.facts + self._facts(pool, numbering := Numbering())
        functions = numbering.functions(effort)
        question = replace(question, facts=text, options=BY_CORES[:1], functions=functions)
        # To watch a grounding triples its time, so one that is sure to be small is counted after.
        is_small = self._most_instances(pool, len(numbering.constants)) <= _UNWATCHED
        is_watched = bool(functions or effort.deadline) or not is_small
        solver = question.ground(effort, observer=RuleCounter(counted) if is_watched else None)
        conflicts = FEW_CONFLICTS
        while True:
            answer, proved = solver.optimum(conflicts=conflicts)
            if answer is not None:
                improved(answer)
            if not (is_watched or grounded):
                counted(solver.rules() // BATCH * BATCH)
            if proved:
                return True
            effort.spend(conflict_steps(conflicts, grounded // 50))
            conflicts *= 2
            yield

    def _most_instances(self, pool: list[Clause], constants: int) -> int:
        """A bound on how many ground rules the candidates make."""
        task, total = self._task, 0
        sizes = {key: len(rows) for key, rows in task.facts.items()}
        sizes[task.head] = len(task.positives) if self.is_closed else constants ** task.head[1]
        for rule in pool:
            uses = Counter(v for literal in (rule.head, *rule.body) for v in literal.variables)
            shared = sum(times > 1 for times in uses.values())  # the others are projected away
            joined = prod(sizes.get(t.signature, 0) for t in rule.body if t.binds)
            total += min(joined, constants**shared)
        return total

    def _facts(self, pool: list[Clause], numbering: Numbering) -> str:
        task = self._task
        lines = [numbering.facts_for(pool, task.facts)]
        negatives = () if self.is_closed else task.negatives  # then no candidate can derive one
        for sign, rows in (("positive", task.positives), ("negative", negatives)):
            lines.append(
                facts(sign, ((numbering.atom(Literal(task.head[0], row)), 1) for row in rows))
            )
        for number, rule in enumerate(pool):
            atoms = zip(numbering.body(rule), rule.body, strict=True)
            body = [f"holds({atom})" if t.signature == task.head else atom for atom, t in atoms]
            lines.append(f"derives({number},{numbering.atom(rule.head)}) :- {','.join(body)}.")
        # Among equals, prefer few calls, and none that Prolog would loop on at once.
        penalties = [sum(1 + (call.arguments[0] == 0) for call in _calls(rule)) for rule in pool]
        lines.append(facts("tie_break", enumerate(penalties)))
        if self._best.cost < UNBOUNDED:
            lines.append(facts("cheaper_than", [self._best.cost]))
        return "\n".join(lines)


def _affordable(pool: list[Clause], known: int, cost: int) -> list[Clause]:
    """The rules that can be in a program of two or more that costs less than `cost`.

    Such a program has a rule without a call. It also has one from place `known` on, since those
    before have been selected among.
    """
    base = min((rule.size for rule in pool if not _calls(rule)), default=cost)
    fits = [rule.size + (base if _calls(rule) else 2) < cost for rule in pool]
    new = list(compress(pool[known:], fits[known:]))
    room = cost - min((rule.size for rule in new), default=cost)
    return [rule for rule in compress(pool[:known], fits) if rule.size < room] + new


def _calls(rule: Clause) -> list[Literal]:
    return [literal for literal in rule.body if literal.signature == rule.head.signature]
