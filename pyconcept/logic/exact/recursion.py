"""Programs of two or more rules in which the target may call itself, any number of times.

What a recursive rule derives depends on the other rules, so rules can't be judged one at a time as
they are without recursion. But there is a test that each must pass. A program that fits derives all
the positives. So if a rule derives a negative when its calls read the positives as facts, it is in
no such program. For example, `IF Path(y, x) THEN Path(x, y)` is ruled out by the positive
Path(a, b) and the negative Path(b, a).

The enumerator lists the rules that pass this test, level by level. clingo then gets them as real
ASP rules, and `program.lp` selects the cheapest set whose least model fits the examples. A
rule's *level* is its size, plus its new variables, plus a delay for each expensive literal (see
`enumerate/body_tree.py`). So the low levels are quick to list, and have the simplest rules.

Up to three searches run side by side. They share the best program so far, so each only looks for a
cheaper one:

| Search                     | Its job                      | When it runs                     |
|----------------------------|------------------------------|----------------------------------|
| `_cover`                   | find a first program quickly | if no mistakes are allowed       |
| `_by_levels(pruned=True)`  | find programs, and prove the | unless the negatives are counted |
|                            | best one if pruning is sound |                                  |
| `_by_levels(pruned=False)` | prove the best program       | if pruning is not sound          |

Each is a generator that yields where it can pause, and returns whether it has a proof. `take_turns`
(in `scheduler.py`) alternates between such searches, each of which is wrapped in a `Strand`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import prod

from pyconcept.core.effort import Effort
from pyconcept.errors import LimitError
from pyconcept.logic import tuning
from pyconcept.logic.bias import ProgramCosts
from pyconcept.logic.clause import Clause, Literal
from pyconcept.logic.enumerate.choose import counted_world
from pyconcept.logic.enumerate.definition import derived_together
from pyconcept.logic.enumerate.enumeration import Rules
from pyconcept.logic.evaluate.least_model import MAX_DERIVED, Numbering
from pyconcept.logic.exact.problem import (
    SMALLEST_RULE,
    UNBOUNDED,
    ProgramProblem,
    cost_of,
    with_target_as_facts,
)
from pyconcept.logic.exact.set_cover import (
    BY_CORES,
    FIRST_CONFLICTS,
    conflict_steps,
    program_question,
)
from pyconcept.logic.forms import canonical
from pyconcept.logic.scheduler import Pace, PausingSearch, Strand, take_turns
from pyconcept.logic.unlisted import MAX_LISTED
from pyconcept.logic.world import columns_of
from pyconcept.solver.facts import facts
from pyconcept.solver.rule_counter import BATCH, RuleCounter

# With up to so many candidates, a selection is never put off. Raising it selects more often.
_FEW_CANDIDATES = 40
# A grounding that can't have more rules than this runs to its end with no check of the budget.
_UNWATCHED = 2_000_000
# clingo's core-guided optimisation, without the option that shrinks each core to a minimal one.
_BY_UNSHRUNK_CORES = BY_CORES[:1]

_STEPS_PER_LITERAL = 250  # to write out a candidate
_STEPS_PER_SELECTION = 30_000
_STEPS_PER_CANDIDATE = 1500
_STEPS_PER_GROUND_RULE = 70
_GROUND_RULES_PER_CANDIDATE = 50  # so many slow a conflict as much as one rule of a set cover


class RecursionSearch:
    """The search for one problem.

    `is_closed` says that every tuple of the target is labelled and no mistake is allowed. The
    least model then has to be exactly the positives.
    """

    def __init__(self, problem: ProgramProblem) -> None:
        self._problem = problem
        self._best = problem.best
        self._effort = problem.effort
        self._task = task = problem.task
        # Negatives that are too many to list are counted instead.
        self._is_counted = len(task) > MAX_LISTED and task.world == "closed" and not problem.noise
        labelled = len(task) if self._is_counted else len({*task.positives, *task.negatives})
        self._tuples = prod(map(len, columns_of(task, task.facts)))
        self.is_closed = labelled >= self._tuples and not problem.noise

    def search(self) -> PausingSearch:
        """Return the whole search: covering and the proof, taking turns."""
        if self._is_counted:  # neither covering nor pruning can do without listed negatives
            return self._by_levels(pruned=False)
        tuned = tuning.current
        # Covering starts at once in a large world, and in a small one if the proof drags on.
        delay = tuned.covering_delay if self._tuples <= tuned.many_tuples else 0
        # With a ratio of 0, covering gets every turn from then on, until it or its budget ends.
        pace = Pace(delay=delay, ratio=0)
        # The proof does not need covering, so the search ends when `_prove` does.
        covering = Strand(self._cover(), pace, is_needed=False, budget=tuned.covering_steps)
        return take_turns([covering, Strand(self._prove())], self._effort)

    def _cover(self) -> PausingSearch:
        """Look for a first program by sequential covering. That is no proof, so return False."""
        if not self._has_room() or self._problem.noise:
            return False
        from pyconcept.logic.exact.recursive_covering import RecursiveCovering

        return (yield from RecursiveCovering(self._problem).search())

    def _has_room(self) -> bool:
        """Return whether a program of two rules could be cheaper than the best."""
        two_rules = 2 * self._problem.costs.of(SMALLEST_RULE)
        return self._best.cost > two_rules and self._task.bias.max_rules != 1

    def _prove(self) -> PausingSearch:
        """Search by levels, with or without pruning, and return whether the best program is proved.

        Pruning drops a literal that excludes no negative. But such a literal may exclude an
        unlabelled tuple, from which a later call would derive a negative. So where some tuples are
        unlabelled, only the unpruned search is a proof, and the pruned one just finds programs.

        Even sound pruning may drop a rule for the sake of one that the user's constraints forbid.
        So `checker.passes()` yields True, for a pruned pass, and then False, for an unpruned one,
        if the constraints refused any rule. The second pass is made because the first proved
        nothing, so only the last result counts.
        """
        task = self._task
        # With no negatives, a more general rule can do no harm. Declared input arguments are an
        # exception, since a literal may then be needed just to give another its input.
        anything_fits = not (task.negatives or self._problem.noise or task.bias.inputs)
        pruning_is_sound = self.is_closed or anything_fits
        passes = self._problem.checker.passes() if pruning_is_sound else [False]
        for pruned in passes:
            strands = [Strand(self._by_levels(pruned))]
            if not pruned:  # A pruned search runs beside it, as it finds programs sooner.
                strands.insert(0, Strand(self._by_levels(pruned=True), is_needed=False))
            proved = yield from take_turns(strands, self._effort)
        return proved

    def _by_levels(self, pruned: bool) -> PausingSearch:
        """Add each level's rules to a pool, and have clingo select a program from the pool.

        Return whether that is a proof, which it is unless the enumerator had to skip some rule.
        """
        if not self._has_room():
            return True
        best = self._best
        effort = self._effort
        costs = self._problem.costs
        another_rule = costs.of(SMALLEST_RULE)
        # In this task, a recursive call reads the positives as facts.
        calling = with_target_as_facts(self._task, self._task.positives)
        world = counted_world(calling, effort) if self._is_counted else None
        rules = Rules(
            calling.listed if world else calling,
            self._problem.checker,
            effort,
            pruned=pruned,
            consistent=self._problem.is_consistent,
        )

        def bound(positives: int) -> int:
            """Return the largest useful size of a rule that covers this set of positives."""
            # Unless the world is closed, a rule may serve only to derive unlabelled tuples.
            if self.is_closed and not positives:
                return 0
            return min(rules.max_size, costs.longest(best.cost - 1 - another_rule))

        def derives_unlisted_negative(clause: Clause) -> bool:
            """Check the negatives that the enumerator can't see. Counting stops at the first."""
            return world is not None and world.size(clause, most=0) > 0

        pool: dict[Clause, None] = {}  # This is a set that keeps its order.

        def collect(level: int) -> Iterator[int]:
            """Add a level's candidates to the pool. Yield the steps taken, at each pause."""
            start = effort.spent
            for found in rules.search(level, bound):
                wrong = (found.covered & rules.alphabet.negatives).bit_count() if found else 0
                if found and costs.of(found.size, wrong=wrong) < best.cost:
                    effort.spend(_STEPS_PER_LITERAL * found.size)
                    clause = canonical(rules.clause(found))
                    is_candidate = clause not in pool and not derives_unlisted_negative(clause)
                    if is_candidate and rules.allows(found):
                        pool[clause] = None
                yield effort.spent - start
                start = effort.spent

        selected_among = steps = 0  # the pool's size at the last selection, and the steps since
        for level in range(SMALLEST_RULE, rules.top_level + 1):
            for spent in collect(level):
                steps += spent
                yield
            # Selecting among many costs far more than a low level does. So once there is a
            # program, levels go by until they have cost as much as a selection would.
            is_expensive = len(pool) > max(_FEW_CANDIDATES, steps // _STEPS_PER_CANDIDATE)
            can_wait = best.rules and is_expensive and rules.has_more_levels
            if len(pool) > selected_among and not can_wait:
                candidates = _affordable(list(pool), selected_among, best.cost, costs)
                selected_among = len(pool)
                steps = 0
                if candidates:
                    yield from self._select(candidates)
            if not rules.has_more_levels:
                break
        return not rules.skipped

    def _select(self, pool: list[Clause]) -> PausingSearch:
        """Offer the cheapest program that the candidates make, if it beats the best.

        clingo gets a limited number of conflicts. If those give no proof, the search pauses, and
        then tries again with twice as many.
        """
        effort = self._effort
        numbering = Numbering()
        effort.spend(_STEPS_PER_SELECTION + _STEPS_PER_CANDIDATE * len(pool))
        grounded = 0

        def count_rules(rules: int) -> None:
            """Charge the budget for more ground rules, and stop a grounding that is too large."""
            nonlocal grounded
            effort.spend(_STEPS_PER_GROUND_RULE * rules)
            if (grounded := grounded + rules) > MAX_DERIVED:
                cause = "the recursive candidates derive too many tuples"
                raise LimitError(cause, "Give more negative examples, or lower the limits.")

        sizes = [rule.size for rule in pool]
        question = program_question(self._task, sizes, (), self._problem.noise)
        text = question.facts + self._as_asp(pool, numbering)
        functions = numbering.functions(effort)
        question = replace(question, facts=text, options=_BY_UNSHRUNK_CORES, functions=functions)
        # A `RuleCounter` watches a grounding, so that it can be stopped part way. That triples its
        # time, so the rules of a grounding that is sure to be small are counted afterwards.
        is_small = self._most_ground_rules(pool, len(numbering.constants)) <= _UNWATCHED
        is_watched = bool(functions or effort.deadline) or not is_small
        solver = question.ground(effort, observer=RuleCounter(count_rules) if is_watched else None)
        conflicts = FIRST_CONFLICTS
        while True:
            answer, proved = solver.optimum(conflicts=conflicts)
            if answer is not None:
                self._best.rivals = pool  # `pyconcept facts` shows the rules that lost, too.
                self._offer([pool[atom[1]] for atom in answer])
            if not (is_watched or grounded):
                count_rules(solver.rules() // BATCH * BATCH)  # as a watched one would have been
            if proved:
                return True
            effort.spend(conflict_steps(conflicts, grounded // _GROUND_RULES_PER_CANDIDATE))
            conflicts *= 2
            yield

    def _offer(self, rules: list[Clause]) -> None:
        """Evaluate a program on the examples, and make it the best if it is cheaper."""
        rules = base_cases_first(rules)
        task = self._task.listed if self._is_counted else self._task
        derived = derived_together(task, rules, Effort())
        self._best.offer(rules, cost_of(task, rules, derived), derived)

    def _most_ground_rules(self, pool: list[Clause], constants: int) -> int:
        """Return an upper bound on the number of ground rules that the candidates make."""
        task, total = self._task, 0
        sizes = {key: len(rows) for key, rows in task.facts.items()}
        sizes[task.head] = len(task.positives) if self.is_closed else constants ** task.head[1]
        for rule in pool:
            uses = Counter(v for literal in (rule.head, *rule.body) for v in literal.variables)
            shared = sum(times > 1 for times in uses.values())  # the others are projected away
            joined = prod(sizes.get(t.signature, 0) for t in rule.body if t.binds)
            total += min(joined, constants**shared)
        return total

    def _as_asp(self, pool: list[Clause], numbering: Numbering) -> str:
        """Return the data and the candidates for `program.lp`. A call reads from `holds/1`."""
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
        # Among programs of one cost, prefer few calls, and none that Prolog would loop on at once.
        penalties = [sum(2 if may_loop(call) else 1 for call in calls_in(rule)) for rule in pool]
        lines.append(facts("tie_break", enumerate(penalties)))
        if self._best.cost < UNBOUNDED:
            lines.append(facts("cheaper_than", [self._best.cost]))
        return "\n".join(lines)


def _affordable(
    pool: list[Clause], selected_among: int, cost: int, costs: ProgramCosts
) -> list[Clause]:
    """Return the rules that can be in a new program of several rules that costs less than `cost`.

    Such a program has a base case, which is a rule with no call. It also has a rule that came after
    the first `selected_among`, since the programs of those alone have been tried.
    """
    own = {rule: costs.of(rule.size) for rule in pool}
    least = costs.of(SMALLEST_RULE)
    base = min((own[rule] for rule in pool if not calls_in(rule)), default=cost)
    fits = [own[rule] + (base if calls_in(rule) else least) < cost for rule in pool]
    new = list(compress(pool[selected_among:], fits[selected_among:]))
    room = cost - min((own[rule] for rule in new), default=cost)
    return [rule for rule in compress(pool[:selected_among], fits) if own[rule] < room] + new


def calls_in(rule: Clause) -> list[Literal]:
    """Return a rule's recursive calls."""
    return [literal for literal in rule.body if literal.signature == rule.head.signature]


def may_loop(call: Literal) -> bool:
    """Return whether a call is left recursive: it has the head's first variable first."""
    return call.arguments[0] == 0


def base_cases_first(rules: Sequence[Clause]) -> list[Clause]:
    """Return rules in the order in which they are printed."""
    return sorted(rules, key=lambda rule: (bool(calls_in(rule)), rule.size))
